"""Finds the live functions that a function can reach by name. None of the user's code is run to find them."""

from __future__ import annotations

import gc
import sys

from tribunal.probes.hooks import is_regex_call

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any

FunctionType, ModuleType, FrameType = type(lambda: None), type(sys), type(sys._getframe())
CodeType = type(sys._getframe().f_code)
# How many objects are looked at in one search.
MAX_OBJECTS = 50_000
# Code that uses one of these can reach any global of its module.
REFLECTION = frozenset(("globals", "eval", "modules"))


def codes_in(code: Any) -> Iterator[Any]:
    yield code
    for constant in code.co_consts:
        if type(constant) is CodeType:
            yield from codes_in(constant)


def names_in(code: Any) -> set[str]:
    return {name for it in codes_in(code) for name in it.co_names}


def namespace(module: Any) -> dict[str, Any]:
    """It is read in a way that wakes no lazy module."""
    found: dict[str, Any] = object.__getattribute__(module, "__dict__")
    return found


def named_values(names: set[str], spaces: list[dict[str, Any]]) -> list[Any]:
    """What the names stand for in these namespaces, and in the modules that they name there."""
    values, seen = [], set()
    for space in spaces:
        for name in sorted(names.intersection(space)):
            value = space[name]
            if not issubclass(type(value), ModuleType):
                values.append(value)
            elif id(value) not in seen and value is not sys:
                seen.add(id(value))
                spaces.append(namespace(value))
    return values


def used_by(function: Any, imported: list[Any]) -> list[Any]:
    """The values that a function names. `imported` are the modules that it imports as it runs."""
    names, space = names_in(function.__code__), function.__globals__
    if not REFLECTION.isdisjoint(names):
        names.update(it for it in space if not it.startswith("__"))
    return named_values(names, [space, *map(namespace, imported)])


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
            if id(value) in self.seen or issubclass(cls, (ModuleType, FrameType)):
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
