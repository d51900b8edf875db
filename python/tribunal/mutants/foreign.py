"""Some of Python's operations as other languages have them. Mutants know this module as `__foreign__`."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def are_numbers(*values: object) -> bool:
    return all(type(it) in (int, float) for it in values)


def divide(left: Any, right: Any) -> Any:
    return -(-left // right) if are_numbers(left, right) and (left < 0) != (right < 0) else left // right


def remainder(left: Any, right: Any) -> Any:
    is_mixed = are_numbers(left, right) and (left < 0) != (right < 0)
    return -(-left % right) if is_mixed and left % right else left % right


def byte_length(value: Any) -> int:
    return len(value.encode(errors="replace") if type(value) is str else value)


def require_plain(value: object) -> None:
    if type(value) is str and (not value.isascii() or "_" in value or value != value.strip()):
        raise ValueError(value)


def plain_int(value: Any = 0, *arguments: Any, **keywords: Any) -> int:
    require_plain(value)
    return int(value, *arguments, **keywords)


def plain_float(value: Any = 0.0) -> float:
    require_plain(value)
    return float(value)


def small_int(*arguments: Any, **keywords: Any) -> int:
    return (int(*arguments, **keywords) + 2**31) % 2**32 - 2**31


def floored_int(value: Any = 0, *arguments: Any, **keywords: Any) -> int:
    number = int(value, *arguments, **keywords)
    return number - 1 if type(value) is float and value < number else number


def round_away(value: Any, *arguments: Any, **keywords: Any) -> Any:
    is_half = type(value) is float and not arguments and not keywords and value % 1 == 0.5
    return int(value + (0.5 if value > 0 else -0.5)) if is_half else round(value, *arguments, **keywords)


def last_min(*values: Any, **keywords: Any) -> Any:
    return min(list(values if len(values) > 1 else values[0])[::-1], **keywords)


def last_max(*values: Any, **keywords: Any) -> Any:
    return max(list(values if len(values) > 1 else values[0])[::-1], **keywords)


def in_ascii(method: Any) -> Any:
    """Call a string's method as the `bytes` method of that name works, which knows only ASCII."""
    text = getattr(method, "__self__", None)
    if type(text) is not str:
        return method()
    name = {"casefold": "lower", "isdecimal": "isdigit", "isnumeric": "isdigit"}.get(method.__name__)
    result = getattr(text.encode(errors="surrogatepass"), name or method.__name__)()
    if type(result) is list:
        return [it.decode(errors="surrogatepass") for it in result]
    return result.decode(errors="surrogatepass") if type(result) is bytes else result
