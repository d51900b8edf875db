"""Finds the live functions that a function can reach by name. None of the user's code is run to find them."""

from __future__ import annotations

import gc
import sys
from _io import TextIOWrapper
from opcode import EXTENDED_ARG, opmap

from tribunal.boot import FunctionType
from tribunal.probes.hooks import is_regex_call

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any

ModuleType, FrameType, CodeType = type(sys), type(sys._getframe()), type(sys._getframe().f_code)
# How many objects are looked at in one search.
MAX_OBJECTS = 50_000
# Code that uses one of these can reach any global of its module.
REFLECTION = frozenset(("globals", "eval", "modules"))
# The instructions that read a global or an attribute, each with how many low bits of its argument are flags.
GLOBAL_READS = {opmap["LOAD_NAME"]: 0, opmap["LOAD_GLOBAL"]: int(sys.version_info >= (3, 11))}
ATTRIBUTE_READS = {opmap[name]: 0 for name in ("IMPORT_FROM", "LOAD_METHOD") if name in opmap}
ATTRIBUTE_READS[opmap["LOAD_ATTR"]] = int(sys.version_info >= (3, 12))


def codes_in(code: Any) -> Iterator[Any]:
    yield code
    for constant in code.co_consts:
        if type(constant) is CodeType:
            yield from codes_in(constant)


def names_read(code: Any, instructions: dict[int, int]) -> Iterator[str]:
    """The names that these instructions read. So `text.encode` is not taken for a global called `encode`."""
    for it in codes_in(code):
        high = 0
        for operation, low in zip(it.co_code[::2], it.co_code[1::2]):
            if operation in instructions:
                yield it.co_names[(high | low) >> instructions[operation]]
            high = (high | low) << 8 if operation == EXTENDED_ARG else 0


def namespace(module: Any) -> dict[str, Any]:
    """It is read in a way that wakes no lazy module."""
    found: dict[str, Any] = object.__getattribute__(module, "__dict__")
    return found


def used_by(code: Any, space: dict[str, Any], imported: Iterable[Any] = ()) -> list[Any]:
    """The values that code names among its globals, and in the modules that it names or imports."""
    own, attributes = set(names_read(code, GLOBAL_READS)), set(names_read(code, ATTRIBUTE_READS))
    if not REFLECTION.isdisjoint(own | attributes):
        own.update(name for name in space if not name.startswith("__"))
    values, seen = [], set()
    pending = [(own, space), *((attributes, namespace(module)) for module in imported)]
    for wanted, holder in pending:
        for name in sorted(wanted.intersection(holder)):
            value = holder[name]
            if not issubclass(type(value), ModuleType):
                values.append(value)
            elif id(value) not in seen and value is not sys:
                seen.add(id(value))
                pending.append((attributes, namespace(value)))
    return values


class Search:
    """Looks into tables, objects, classes and decorators for functions. It gives each only once."""

    def __init__(self) -> None:
        self.seen: dict[int, object] = {}
        # The attributes that hold a function such as `PATTERN.match`.
        self.regex_names: set[str] = set()

    def functions_in(self, values: Iterable[Any]) -> list[Any]:
        found, pending = [], list(values)
        for count, value in enumerate(pending):
            cls = type(value)
            # A stream, which any thread or logger holds, would lead to the code of its encoding.
            if id(value) in self.seen or issubclass(cls, (ModuleType, FrameType)) or cls is TextIOWrapper:
                continue
            if count > MAX_OBJECTS:
                break
            self.seen[id(value)] = value
            if cls is FunctionType:
                found.append(value)
                held = [value.__closure__, value.__defaults__, value.__kwdefaults__, value.__dict__]
            elif issubclass(cls, type):
                attributes = dict(type.__dict__["__dict__"].__get__(value))
                held = [attributes, *type.__dict__["__bases__"].__get__(value)]
                self.regex_names.update(name for name, it in attributes.items() if is_regex_call(it))
            elif cls is dict and "__builtins__" in value:  # These are the globals of a module.
                continue
            else:
                held = gc.get_referents(value)
            pending += filter(gc.is_tracked, held)
        return found
