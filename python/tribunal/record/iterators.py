"""Writes an iterator as `iter([...])` of its items, and takes none of them from the program."""

from __future__ import annotations

from _weakref import ref
from types import FunctionType, GeneratorType

from tribunal.record.listening import Watch, has_returned, instruction
from tribunal.record.recipes import Call, spell_arguments, spell_recipe
from tribunal.record.recorder import Unwritable
from tribunal.values.attributes import in_class

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

    from tribunal.record.arguments import Later

MAX_ITEMS = 10_000
RAISES = "an iterator that it is given raises, which `iter([...])` cannot"
SEQUENCES = (list, tuple, str, bytes, bytearray, range)


def too_many() -> Unwritable:
    return Unwritable(f"an iterator that it is given has more than {MAX_ITEMS:,} items")


def making_iterator(iterator: Any) -> Call | None:
    """The items that lie ahead of an iterator over a built-in container. A copy of it is read."""
    cls = type(iterator)
    if cls.__module__ != "builtins" or not (cls.__name__.endswith("iterator") or cls is reversed):
        return None
    function, arguments, *position = iterator.__reduce__()
    if len(arguments) != 1 or type(arguments[0]) not in SEQUENCES:
        return None
    copy = function(*arguments)
    if position and position[0] is not None:
        copy.__setstate__(*position)
    items = [item for _, item in zip(range(MAX_ITEMS + 1), copy)]
    if len(items) > MAX_ITEMS:
        raise too_many()
    return Call("iter", items)


def watching(iterator: Any, later: Later) -> Watch | None:
    """For an iterator that runs Python code, which the hook can hear."""
    if type(iterator) is GeneratorType:
        return Generator(iterator, later)
    function = in_class(type(iterator), "__next__")
    is_heard = type(function) is FunctionType and function.__code__.co_argcount
    return OwnIterator(iterator, function, later) if is_heard else None


class Taken(Watch):
    """The items that are taken from an iterator."""

    def __init__(self, later: Later) -> None:
        self.later = later
        self.items: list[str] = []

    def add(self, item: object) -> None:
        if len(self.items) == MAX_ITEMS:
            raise too_many()
        self.items.append(self.later.write(item))

    def spell(self) -> str:
        return spell_recipe("iter", spell_arguments([f"[{','.join(self.items)}]"]))


class Generator(Taken):
    def __init__(self, generator: Any, later: Later) -> None:
        super().__init__(later)
        self.code, self.generator = generator.gi_code, ref(generator)

    def leave(self, frame: FrameType, result: object, raised: type | None) -> None:
        if getattr(self.generator(), "gi_frame", None) is not frame or has_returned(frame):
            return
        # A generator that is closed leaves from a `yield` too.
        if raised is GeneratorExit:
            return
        # Versions of Python differ in which instruction a frame is at as it yields.
        if instruction(frame) in ("YIELD_VALUE", "RESUME") or instruction(frame, 1) == "YIELD_FROM":
            self.add(result)
        else:
            raise Unwritable(RAISES)


class OwnIterator(Taken):
    """An instance of a class with a `__next__` method."""

    def __init__(self, iterator: object, function: FunctionType, later: Later) -> None:
        super().__init__(later)
        self.code, self.identity = function.__code__, id(iterator)

    def leave(self, frame: FrameType, result: object, raised: type | None) -> None:
        if id(frame.f_locals.get(frame.f_code.co_varnames[0])) != self.identity:
            return
        if has_returned(frame):
            self.add(result)
        elif raised not in (None, StopIteration):
            raise Unwritable(RAISES)
