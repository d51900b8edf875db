"""Tells what a caller can learn from an exception, apart from its class and its words."""

from __future__ import annotations

import builtins
import sys

from tribunal.boot import file_of, is_standard
from tribunal.values.effects import tell
from tribunal.values.writing import snapshot, write_int, write_str

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from tribunal.values.implementation import Implementation

# How many containers deep an attribute may be, and how many items each may have.
MAX_DEPTH = 4
MAX_ITEMS = 1000
# The modules of the standard types that hold a number or a time.
QUANTITIES = ("datetime", "decimal", "fractions")
# The classes of a slot, and of an attribute of an extension type.
STORED = (type(vars(complex)["real"]), type(vars(BaseException)["args"]))
MISSING = object()

# For each class of exception that has been met: its standard bases as JSON, and the names of its attributes.
known: dict[type, tuple[list[str], list[str]]] = {}


def tell_of(step: int, error: BaseException, implementation: Implementation) -> None:
    cls = type(error)
    if cls not in known:
        known[cls] = list(map(write_str, standard_bases(cls, implementation))), attributes_of(cls)
    bases, names = known[cls]
    for base in bases:
        tell(step, "base", base)
    if isinstance(error, SystemExit):
        tell(step, "exit", value=write_int(exit_status(error.code)))
    for name in sorted({*names, *public(error.__dict__)}) if names or error.__dict__ else ():
        value = read(error, name)
        if type(value) is int and value.bit_length() < 64:  # This is the usual one.
            tell(step, "attribute", write_str(name), repr(value))
        elif type(value) is not str:
            for label, detail in details(cls, name, value):
                if text := snapshot(detail, implementation):
                    tell(step, "attribute", write_str(label), text)


def exit_status(code: object) -> int:
    """A code that is no number is a message, with which Python exits as it does with 1."""
    return int(code) if isinstance(code, int) else int(code is not None)


def is_built_in(cls: type) -> bool:
    return vars(builtins).get(cls.__name__) is cls


def standard_bases(cls: type, implementation: Implementation) -> list[str]:
    """The bases by which a caller can catch it without the implementation. A built-in class needs none."""
    package = implementation.module.__name__.partition(".")[0]

    def is_standard_class(base: type) -> bool:
        home = str(base.__module__)
        path = file_of(sys.modules.get(home))
        is_elsewhere = home.partition(".")[0] != package and not base.__name__.startswith("_")
        return is_built_in(base) or (is_elsewhere and path is not None and is_standard(path))

    bases = () if is_built_in(cls) else cls.__mro__[1:]
    return [base.__name__ for base in bases if base not in Exception.__mro__ and is_standard_class(base)]


def public(names: Any) -> list[str]:
    return [name for name in names if isinstance(name, str) and not name.startswith("_")]


def attributes_of(cls: type) -> list[str]:
    """Those that the class defines, but for the ones of Python's that say nothing of the input."""
    passed_over = (BaseException, SystemExit, AttributeError, ImportError, NameError)
    members = {name: vars(base)[name] for base in cls.__mro__[::-1] for name in public(vars(base))}
    return [
        name
        for name, member in members.items()
        if not callable(member) and not any(vars(base).get(name, MISSING) is member for base in passed_over)
    ]


def read(holder: object, name: str) -> object:
    try:
        return getattr(holder, name)
    except Exception:
        return MISSING


def details(cls: type, name: str, value: object) -> Iterator[tuple[str, object]]:
    """An attribute, if it holds no text. Of one that is an object, such as a mark in a file, its integers."""
    if value is None and any(name in vars(base) and is_built_in(base) for base in cls.__mro__):
        return  # Versions of Python differ in which unset attributes they have.
    if holds_no_text(value, MAX_DEPTH):
        yield name, value
    elif not isinstance(value, (str, bytes, BaseException)) and not callable(value):
        members = [member for base in type(value).__mro__ for member in vars(base).items()]
        stored = [key for key, member in members if isinstance(member, STORED)]
        for part in sorted(public({*stored, *getattr(value, "__dict__", ())})):
            if type(number := read(value, part)) is int:
                yield f"{name}.{part}", number


def holds_no_text(value: object, depth: int) -> bool:
    if isinstance(value, (list, tuple, set, frozenset, dict)):
        items = value.values() if isinstance(value, dict) else value
        return depth > 0 and len(items) <= MAX_ITEMS and all(holds_no_text(item, depth - 1) for item in items)
    numbers = (type(None), int, float, complex, getattr(sys.modules.get("enum"), "Enum", int))
    return isinstance(value, numbers) or type(value).__module__ in QUANTITIES
