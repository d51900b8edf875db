"""Builds, recognises and writes the standard types that are not built in: numbers, dates and times.

They are the classes that the user's code gets. One that it has not imported cannot be the class of a result.
"""

from __future__ import annotations

import sys

from tribunal import calls, public, wire
from tribunal.values.writing import write_int, write_str

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from tribunal.values.implementation import Implementation

# The module of each class.
HOMES = {
    "Decimal": "decimal",
    "Fraction": "fractions",
    **dict.fromkeys(("date", "time", "datetime", "timedelta", "timezone"), "datetime"),
    "ZoneInfo": "zoneinfo",
}
ZONES = ("timezone", "ZoneInfo")


def own_class(name: str, implementation: Implementation) -> type | None:
    """The class that the implementation offers in place of a standard one, as `_pydecimal` does."""
    found, module = implementation.own, implementation.module
    if name != implementation.own_name:
        # One such class brings its neighbours with it. One function offers no class.
        offers_classes = implementation.own_name is None or implementation.own_name in HOMES
        is_offered = offers_classes and name in vars(module) and public.why_not_public(module, name) is None
        found = vars(module)[name] if is_offered else None
    return found if isinstance(found, type) else None


def name_of(cls: type, implementation: Implementation) -> str | None:
    """The standard type that this very class is, if it is one."""
    name = implementation.own_name if cls is implementation.own else cls.__name__
    if name not in HOMES:
        return None
    is_usual = cls is getattr(sys.modules.get(HOMES[name]), name, None)
    return name if is_usual or cls is own_class(name, implementation) else None


def build(tag: str, content: Any, implementation: Implementation) -> Any:
    def make(name: str, *arguments: object, **keywords: object) -> Any:
        if cls := own_class(name, implementation):
            return cls(*arguments, **keywords)
        return calls.unprobed(getattr(__import__(HOMES[name]), name))(*arguments, **keywords)

    if tag == "$decimal":
        return make("Decimal", content)
    if tag == "$fraction":
        return make("Fraction", *content)
    if tag in ("$date", "$timedelta"):
        return make(tag[1:], *content)
    *numbers, fold, zone = content
    if zone and "key" in zone:
        zone = make("ZoneInfo", zone["key"])
    elif zone and "class" in zone:
        raise ValueError(f"a zone of the class {zone['class']} belongs in an answer, not in a call")
    elif zone:
        zone = make(
            "timezone", make("timedelta", *zone["offset"]), *([zone["name"]] if "name" in zone else [])
        )
    return make(tag[1:], *numbers, tzinfo=zone, fold=fold)


def write(name: str, value: Any, implementation: Implementation) -> str | None:
    """A value of the standard type with this name. None if its class only shares the name."""
    try:
        content = None if name in ZONES else calls.unprobed(contents)(name, value, implementation)
    except (AttributeError, TypeError):
        return None
    return content and f'{{"${name.lower()}":{content}}}'


def contents(name: str, value: Any, implementation: Implementation) -> str | None:
    if name == "Decimal":
        return write_str(plain_decimal(*value.as_tuple()))
    if name == "Fraction":
        top, bottom = integers(value, "numerator denominator")
        return f"[{write_int(top)},{write_int(bottom)}]" if is_in_lowest_terms(value, top, bottom) else None
    if name == "timedelta":
        return str(length(value))
    numbers = integers(value, "year month day") if name != "time" else []
    if name == "date":
        return str(numbers)
    numbers += integers(value, "hour minute second microsecond fold")
    return wire.dumps([*numbers, zone_of(value, implementation)]).decode()


def integers(value: object, names: str) -> list[int]:
    return [int.__index__(getattr(value, name)) for name in names.split()]


def length(delta: object) -> list[int]:
    return integers(delta, "days seconds microseconds")


def is_in_lowest_terms(value: object, top: int, bottom: int) -> bool:
    # The standard class sees to it, and checking takes long for large numbers.
    if type(value).__module__ == HOMES["Fraction"]:
        return True
    return bottom > 0 and __import__("math").gcd(top, bottom) == 1


def plain_decimal(sign: int, digit_list: tuple[int, ...], exponent: int | str) -> str:
    """As `str` gives it in the default context. Another context, or a subclass, may spell it otherwise."""
    digits, minus = "".join(map(str, digit_list)), "-" * sign
    if isinstance(exponent, str):
        return minus + {"F": "Infinity", "n": f"NaN{digits}", "N": f"sNaN{digits}"}[exponent]
    before_point = len(digits) + exponent
    if exponent > 0 or before_point <= -6:
        return f"{minus}{digits[0]}{'.' * (len(digits) > 1)}{digits[1:]}E{before_point - 1:+}"
    if before_point <= 0:
        return f"{minus}0.{'0' * -before_point}{digits}"
    return f"{minus}{digits[:before_point]}{'.' * (exponent < 0)}{digits[before_point:]}"


def zone_of(value: Any, implementation: Implementation) -> object:
    zone = value.tzinfo
    if zone is None:
        return None
    name = name_of(type(zone), implementation)
    if name == "timezone":
        offset, *given_name = zone.__getinitargs__()
        return {"offset": length(offset), **({"name": given_name[0]} if given_name else {})}
    if name == "ZoneInfo" and zone.key is not None:
        return {"key": zone.key}
    offset, dst, label = value.utcoffset(), if_implemented(value.dst), if_implemented(value.tzname)
    return {
        "class": type(zone).__name__,
        "offset": None if offset is None else length(offset),
        **({} if dst is None else {"dst": length(dst)}),
        **({} if label is None else {"name": label}),
    }


def if_implemented(method: Any) -> Any:
    """A class of zone need not say more than its offset."""
    try:
        return method()
    except NotImplementedError:
        return None
