"""Writes Python's built-in values in their wire form, and keeps every value within the limits."""

from __future__ import annotations

import sys
from _json import encode_basestring

from tribunal import calls
from tribunal.boot import import_own
from tribunal.values.endings import Raised, Stop, is_ordinary

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterable
    from typing import Any

    from tribunal.values.implementation import Implementation
    from tribunal.wire import Reply

MAX_DEPTH = 256
MAX_SIZE = 64 << 20
MAX_ITEMS = 100_000
MAX_DIGITS = 1_000_000
MAX_BITS = 3_321_929  # An integer of MAX_DIGITS digits has no more than this.
FIRST_IN_HEX = 10**4000
# What the deepest value takes of Python's limit on recursion, with room to spare.
MORE_FRAMES = 12 * MAX_DEPTH
# A value that is no deeper than this is written within the limit as it stands.
SHALLOW = 8

STANDARD_TAGS = {"$decimal", "$fraction", "$date", "$time", "$datetime", "$timedelta"}
TAGS = STANDARD_TAGS | {
    *("$int", "$float", "$complex", "$str", "$bytes", "$bytearray", "$tuple", "$set", "$frozenset", "$dict"),
    *("$object", "$iterator", "$variable", "$operation", "$steps"),
}

imported: dict[str, Any] = {}


def lazily(name: str) -> Any:
    """One of this package's modules that most calls do not need."""
    if name not in imported:
        imported[name] = import_own(f"tribunal.values.{name}")
    return imported[name]


def unwritable(why: str) -> Stop:
    return Stop(b"unencodable", f"the answer cannot be written as values: {why}")


def too_large() -> Stop:
    return unwritable(f"it takes more than {MAX_SIZE >> 20} MiB")


def write_int(number: int) -> str:
    if abs(number) < FIRST_IN_HEX:
        try:
            return repr(number)
        except ValueError:  # The user's code has lowered the limit on digits.
            pass
    if number.bit_length() > MAX_BITS:
        raise unwritable(f"an integer has more than {MAX_DIGITS:,} digits")
    return f'{{"$int":"{number:x}"}}'


def write_float(number: float) -> str:
    return repr(number) if number - number == 0 else f'{{"$float":"{number}"}}'


def has_surrogate(text: str) -> bool:
    try:
        text.encode()
    except UnicodeEncodeError:
        return True
    return False


def write_str(text: str) -> str:
    if text.isascii() or not has_surrogate(text):
        return encode_basestring(text)
    return f'{{"$str":{list(map(ord, text))}}}'


SCALARS: dict[type, Callable[[Any], str]] = {
    type(None): lambda value: "null",
    bool: lambda value: "true" if value else "false",
    int: write_int,
    float: write_float,
    complex: lambda value: f'{{"$complex":[{write_float(value.real)},{write_float(value.imag)}]}}',
    str: write_str,
    bytes: lambda value: f'{{"$bytes":"{value.hex()}"}}',
    bytearray: lambda value: f'{{"$bytearray":"{value.hex()}"}}',
}
IMMUTABLE = SCALARS.keys() - {bytearray}


class Writer:
    """Writes one value. For a snapshot it consumes no iterator."""

    scalars = SCALARS

    def __init__(self, implementation: Implementation, is_snapshot: bool) -> None:
        self.implementation, self.is_snapshot = implementation, is_snapshot
        self.size = self.depth = 0
        # The ids of the values that hold the one being written.
        self.holders: set[int] = set()
        # The values that have been written, by id. They are kept so that no other can take their id.
        self.seen: dict[int, object] = {}
        # The text of those that were met again, so that much sharing reaches the limit on size at once.
        self.repeated: dict[int, str] = {}
        self.is_repeating = False

    def write_all(self, values: Iterable[object]) -> list[str]:
        """The items of one container."""
        depth = self.depth = self.depth + 1
        if depth > MAX_DEPTH:
            raise unwritable(f"it is nested more than {MAX_DEPTH} deep")
        if depth == SHALLOW:
            sys.setrecursionlimit(sys.getrecursionlimit() + MORE_FRAMES)
        try:
            texts, size, scalars = [], self.size, self.scalars
            for value in values:
                scalar = scalars.get(type(value))
                if scalar:
                    text = scalar(value)
                else:
                    self.size = size
                    text = self.write_compound(value)
                size += len(text) + 1
                if size > MAX_SIZE:
                    raise too_large()
                texts.append(text)
            return texts
        finally:
            self.depth -= 1
            if depth == SHALLOW:
                sys.setrecursionlimit(sys.getrecursionlimit() - MORE_FRAMES)

    def write_compound(self, value: object) -> str:
        key = id(value)
        if key in self.holders:
            raise unwritable(f"an instance of {type(value).__name__} holds itself")
        if key in self.repeated:
            return self.repeated[key]
        # Only the outermost repeat is kept, or a deep value would be kept once for each of its levels.
        is_kept = key in self.seen and not self.is_repeating
        self.is_repeating |= is_kept
        self.holders.add(key)
        text = self.write_contents(value)
        self.holders.remove(key)
        self.seen[key] = value
        if is_kept:
            self.repeated[key], self.is_repeating = text, False
        return text

    def write_contents(self, value: Any) -> str:
        cls = type(value)
        if cls not in (list, tuple, dict, set, frozenset):
            return lazily("objects").write(value, self)  # type: ignore[no-any-return]
        if 2 * len(value) > MAX_SIZE:
            raise too_large()
        if cls is dict:
            return self.write_pairs(value.items())
        texts = self.write_all(value)
        if cls is list:
            return f"[{','.join(texts)}]"
        # Sorting gives equal sets the same snapshot.
        return f'{{"${cls.__name__}":[{",".join(texts if cls is tuple else sorted(texts))}]}}'

    def write_pairs(self, pairs: Collection[tuple[object, object]]) -> str:
        texts = self.write_all([it for pair in pairs for it in pair])
        keys, values = texts[::2], texts[1::2]
        looks_tagged = len(keys) == 1 and keys[0][1:-1] in TAGS
        if not looks_tagged and all([key[0] == '"' for key in keys]):
            return f"{{{','.join(map(':'.join, zip(keys, values)))}}}"
        return f'{{"$dict":[{",".join([f"[{key},{value}]" for key, value in zip(keys, values)])}]}}'


def write(value: object, implementation: Implementation, is_snapshot: bool = False) -> str:
    scalar = SCALARS.get(type(value))
    if scalar:
        return scalar(value)
    try:
        return Writer(implementation, is_snapshot).write_compound(value)
    except (Raised, Stop):
        raise
    except BaseException as error:
        # Writing an object runs its own code, such as its `__repr__`.
        if is_ordinary(error):
            raise unwritable(f"reading it raised {type(error).__name__}: {calls.text_of(error)}") from None
        raise Raised(error) from None


def snapshot(value: object, implementation: Implementation) -> str | None:
    """What an argument holds now, or None if it cannot be written."""
    try:
        return write(value, implementation, True)
    except Stop:
        return None
    except Raised as raised:
        # The call itself may well work without what its argument's `repr` or properties lack.
        if isinstance(raised.error, (NotImplementedError, RecursionError)):
            return None
        raise


def to_reply(text: str) -> Reply:
    body = text.encode()
    if len(body) > MAX_SIZE:
        raise too_large()
    return b"output", body
