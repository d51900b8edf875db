"""Finds the oracle's dataclasses and named tuples, and the objects of a port that may stand for them.

A port's class with a `repr` of its own would be written as that alone. If it has the fields of one of the
oracle's records, those are written too, and the harness compares whichever the oracle's answer has.
"""

from __future__ import annotations

import sys

from tribunal.boot import file_of, is_standard
from tribunal.loader import is_own
from tribunal.values import attributes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType

    from tribunal.wire import Json

IS_HEAP_TYPE = 1 << 9


def describe(oracle: ModuleType) -> Json:
    """The fields of each record that the oracle's modules hold, and the names of their other classes."""
    package, records, others = oracle.__name__.partition(".")[0], set(), set()
    for name, module in [(package, oracle), *sys.modules.items()]:
        path = file_of(module)
        if path and (name.partition(".")[0] == package or is_own(path)):
            for member in list(object.__getattribute__(module, "__dict__").values()):
                if not issubclass(type(member), type):
                    continue
                if names := fields_of(member):
                    records.add(names)
                else:
                    others.add(member.__name__)
    return {"fields": [list(names) for names in sorted(records)], "others": sorted(others) if records else []}


def fields_of(cls: type) -> tuple[str, ...]:
    try:
        names = getattr(cls, "_fields", ()) if issubclass(cls, tuple) else attributes.declared(cls)
        return tuple(name for name in names or () if type(name) is str)
    except Exception:  # Its metaclass makes up any attribute, or refuses to.
        return ()


def matching_fields(value: object, oracle: Json | None) -> list[str]:
    """The fields of each of the oracle's records that this object has in full."""
    records, cls = (oracle or {}).get("records"), type(value)
    if not records or not records["fields"] or cls.__name__ in records["others"] or is_pythons(cls):
        return []
    present = set(dir(value))
    matches = [names for names in records["fields"] if present.issuperset(names)]
    return list(dict.fromkeys(name for names in matches for name in names))


def is_pythons(cls: type) -> bool:
    """A native class that names no module claims to be built in, but it is made at run time."""
    if cls.__module__ == "builtins":
        return not cls.__flags__ & IS_HEAP_TYPE
    path = file_of(sys.modules.get(cls.__module__))
    return path is not None and is_standard(path)
