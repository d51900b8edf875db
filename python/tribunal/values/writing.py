"""Writes Python's built-in values in their wire form, and keeps every value within the limits."""

from __future__ import annotations

import sys
from _json import encode_basestring

from tribunal import calls
from tribunal.boot import import_own
from tribunal.values.endings import Raised, Stop, is_ordinary

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterable, Iterator
    from typing import Any

    from tribunal.values.implementation import Implementation
    from tribunal.wire import Reply

    # The position of a value in its container, after that of each container around it.
    Place = tuple[int, ...]

MAX_DEPTH = 256
MAX_SIZE = 64 << 20
MAX_ITEMS = 100_000
MAX_DIGITS = 1_000_000
MAX_REFERENCES = 20_000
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

# The names of the classes that `async def` gives, in Python, in Cython and in PyO3.
COROUTINES = {"coroutine", "Coroutine", "async_generator_asend", "async_generator_athrow"}

imported: dict[str, Any] = {}
# What must be done once the present case has its answer.
at_end_of_case: list[Callable[[], None]] = []


def lazily(name: str) -> Any:
    """One of this package's modules that most calls do not need."""
    if name not in imported:
        imported[name] = import_own(f"tribunal.values.{name}")
    return imported[name]


def unwritable(why: str) -> Stop:
    return Stop(b"unencodable", f"the answer cannot be written as values: {why}")


class TooLarge(Stop):
    def __init__(self) -> None:
        stop = unwritable(f"it takes more than {MAX_SIZE >> 20} MiB")
        super().__init__(stop.kind, stop.text)


def too_large() -> Stop:
    return TooLarge()


def awaited(value: object, is_written: bool) -> Any:
    """What a call has returned or, if that is a coroutine, its result."""
    return lazily("awaiting").finish(value, is_written) if type(value).__name__ in COROUTINES else value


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


def tagged(class_name: str, kind: str, text: str) -> str:
    return f'{{"$object":{{"class":{write_str(class_name)},"{kind}":{text}}}}}'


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

    scalars, tags = SCALARS, TAGS

    def __init__(self, implementation: Implementation, is_snapshot: bool, is_strict: bool = False) -> None:
        self.implementation, self.is_snapshot, self.is_strict = implementation, is_snapshot, is_strict
        self.size = self.depth = self.reference_count = 0
        self.place: Place = ()
        # The places of the values that hold the one being written, by id.
        self.holders: dict[int, Place] = {}
        # Those of the values that were written with a reference in them. Each is written only once.
        self.linked: dict[int, Place] = {}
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
            texts: list[str] = []
            size, scalars = self.size, self.scalars
            for value in values:
                scalar = scalars.get(type(value))
                if scalar:
                    text = scalar(value)
                else:
                    self.size = size
                    text = self.write_compound(value, len(texts))
                size += len(text) + 1
                if size > MAX_SIZE:
                    raise too_large()
                texts.append(text)
            return texts
        finally:
            self.depth -= 1
            if depth == SHALLOW:
                sys.setrecursionlimit(sys.getrecursionlimit() - MORE_FRAMES)

    def write_compound(self, value: object, position: int = 0) -> str:
        key = id(value)
        if key in self.holders:
            return self.write_reference(self.holders[key])
        if key in self.linked:
            return self.write_reference(self.linked[key])
        if key in self.repeated:
            return self.repeated[key]
        # Only the outermost repeat is kept, or a deep value would be kept once for each of its levels.
        is_kept = key in self.seen and not self.is_repeating
        self.is_repeating |= is_kept
        outer, reference_count = self.place, self.reference_count
        self.place = self.holders[key] = (*outer, position)
        try:
            text = self.write_contents(value)
        finally:
            self.place, place = outer, self.holders.pop(key)
            if is_kept:
                self.is_repeating = False
        self.seen[key] = value
        if self.reference_count != reference_count:
            # Whether two equal tuples are one object is up to Python.
            if not isinstance(value, (tuple, frozenset)):
                self.linked[key] = place
        elif is_kept:
            self.repeated[key] = text
        return text

    def write_reference(self, target: Place) -> str:
        """Says how many containers to go up from here, and then which positions lead down to the target."""
        self.require_lenient("a value holds itself")
        self.reference_count += 1
        if self.reference_count > MAX_REFERENCES:
            raise unwritable(f"its parts refer to each other more than {MAX_REFERENCES:,} times")
        shared = min(len(target), len(self.place))
        while target[:shared] != self.place[:shared]:
            shared -= 1
        down = f'["down",{list(target[shared:])}],' if target[shared:] else ""
        return tagged("reference", "attributes", f'[{down}["up",{len(self.place) - shared + 1}]]')

    def require_lenient(self, why: str) -> None:
        """Called before writing what release 0.2.0 could not. `snapshot` says why a strict writer refuses."""
        if self.is_strict:
            raise unwritable(why)

    def forget(self) -> None:
        """What has been written so far may have changed since."""
        self.seen.clear()
        self.repeated.clear()
        self.linked.clear()

    def each_apart(self, items: Iterable[object]) -> Iterator[object]:
        """The items of a set. They come in any order, so none may refer into the text of another."""
        count = len(self.linked)
        for item in items:
            yield item
            while len(self.linked) > count:
                self.linked.popitem()

    def write_contents(self, value: Any) -> str:
        cls = type(value)
        if cls not in (list, tuple, dict, set, frozenset):
            return lazily("objects").write(value, self)  # type: ignore[no-any-return]
        if 2 * len(value) > MAX_SIZE:
            raise too_large()
        if cls is dict:
            return self.write_pairs(value.items())
        texts = self.write_all(value if cls is list or cls is tuple else self.each_apart(value))
        if cls is list:
            return f"[{','.join(texts)}]"
        # Sorting gives equal sets the same snapshot.
        return f'{{"${cls.__name__}":[{",".join(texts if cls is tuple else sorted(texts))}]}}'

    def write_pairs(self, pairs: Collection[tuple[object, object]]) -> str:
        texts = self.write_all([it for pair in pairs for it in pair])
        keys, values = texts[::2], texts[1::2]
        looks_tagged = len(keys) == 1 and keys[0][1:-1] in self.tags
        if not looks_tagged and all([key[0] == '"' for key in keys]):
            return f"{{{','.join(map(':'.join, zip(keys, values)))}}}"
        return f'{{"$dict":[{",".join([f"[{key},{value}]" for key, value in zip(keys, values)])}]}}'


def write(
    value: object, implementation: Implementation, is_snapshot: bool = False, is_strict: bool = False
) -> str:
    scalar = SCALARS.get(type(value))
    if scalar:
        return scalar(value)
    try:
        return Writer(implementation, is_snapshot, is_strict).write_compound(value)
    except (Raised, Stop):
        raise
    except BaseException as error:
        # Writing an object runs its own code, such as its `__repr__`.
        if is_ordinary(error):
            raise unwritable(f"reading it raised {type(error).__name__}: {calls.text_of(error)}") from None
        raise Raised(error) from None


def snapshot(value: object, implementation: Implementation) -> str | None:
    """What an argument holds now, or None if it cannot be written.

    Answers that release 0.2.0 froze show no change to an argument that it could not write, such as one that
    holds itself. So that they stay right, such an argument is watched only in a case that it could not read.
    """
    try:
        return write(value, implementation, True, not implementation.has_recipe)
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
