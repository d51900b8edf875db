"""Finds the mutable parts of a result that an argument, the object or another part holds too.

It runs none of the user's code, so it cannot change what a later step gives.
"""

from __future__ import annotations

import gc
import sys
from _collections import deque  # type: ignore[import-not-found]

from tribunal.values.effects import tell
from tribunal.values.writing import IMMUTABLE, SCALARS, write_str

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from tribunal.values.steps import Watched

    # The way into a result: each move in its wire form, with a comma before it.
    Path = str

# No more than this many parts of one result are told of, and no more objects searched for who holds them.
MAX_TOLD = 256
MAX_SEARCHED = 20_000
MAX_DEPTH = 64

# What an instance of a class is to us. An inert one cannot change, and holds nothing that is of interest.
INERT, CONTAINER, INSTANCE, NATIVE = "inert", "container", "instance", "native"
SEQUENCES = (list, tuple, deque)
CONTAINERS = (*SEQUENCES, dict, set, bytearray)
INERT_CLASSES = (*IMMUTABLE, frozenset, range, slice, type, type(sys))
INERT_MODULES = ("datetime", "decimal", "enum", "fractions", "re", "uuid", "zoneinfo")
HEAP_TYPE = 1 << 9
Slot = type(vars(complex)["real"])

kinds: dict[type, str] = {}


def kind_of(cls: type) -> str:
    if cls not in kinds:
        members = {name for base in cls.__mro__ for name in vars(base)}
        if issubclass(cls, CONTAINERS):
            kinds[cls] = CONTAINER
        elif issubclass(cls, INERT_CLASSES) or "__next__" in members or "__name__" in members:
            kinds[cls] = INERT
        elif any(base.__module__ in INERT_MODULES for base in cls.__mro__):
            kinds[cls] = INERT
        elif "__dict__" in members or "__slots__" in members:
            kinds[cls] = INSTANCE
        else:
            # An extension's class is made at run time, or names its module. Few of Python's own can change.
            is_extension = cls.__flags__ & HEAP_TYPE or cls.__module__ != "builtins"
            kinds[cls] = NATIVE if is_extension or cls.__hash__ is None else INERT
    return kinds[cls]


def is_mutable(value: object) -> bool:
    """By Python's convention, an object that is hashed by its value does not change."""
    hashing: object = type(value).__hash__
    return hashing is None or hashing is object.__hash__


def most_references(box: list[Any], limit: int) -> int:
    """The count of references to the first part of what `box` holds that has more than `limit`, or 0."""
    level = box.copy()
    while not IMMUTABLE.issuperset(map(type, level)):
        holders = []
        for part in level:
            kind = kinds.get(type(part)) or kind_of(type(part))
            if kind is not INERT:
                count = sys.maxsize if kind is NATIVE else sys.getrefcount(part)
                if count > limit:
                    return count
                holders.append(part)
        level = gc.get_referents(*holders)
    return 0


# What is counted for a part that only its container holds. Not every Python counts references.
ALONE = most_references([[]], 0) if sys.implementation.name == "cpython" else None


def tell_of(step: int, box: list[Any], operands: list[Any], watched: list[Watched]) -> None:
    """`box` alone holds the result. The first of any operands is the object, and the others are arguments."""
    if ALONE and not most_references(box, ALONE):
        return
    holders, arguments = operands[:1], operands[1:] + [argument for _, argument, _ in watched]
    parts = Parts(box[0])
    owners: dict[int, str] = {}
    for owner, roots in (('"argument"', arguments), ('"object"', holders)):
        found, is_all = search(roots, parts.first_paths.keys() - owners.keys())
        owners.update(dict.fromkeys(found, owner))
        if not is_all:
            tell(step, "unseen", "[]")
    count, shared = 0, "-"
    for path, key in parts.visits:
        first = parts.first_paths[key]
        # What lies within a shared part goes without saying.
        if (key in owners or first != path) and not path.startswith(shared) and count < MAX_TOLD:
            tell(step, "shared", f"[{path[1:]}]", owners.get(key) or f"[{first[1:]}]")
            count, shared = count + 1, f"{path},"
    for path, names in parts.unseen if len(parts.unseen) <= MAX_TOLD else [("", [])]:
        tell(step, "unseen", f"[{path[1:]}]", f"[{','.join(map(write_str, names))}]")


class Parts:
    """The mutable parts of a result that a caller reaches by index, by key or by a stored attribute."""

    def __init__(self, result: object) -> None:
        # The path and the id of each, in order.
        self.visits: list[tuple[Path, int]] = []
        self.first_paths: dict[int, Path] = {}
        # Each object that may have other attributes than these, which we cannot read.
        self.unseen: list[tuple[Path, list[str]]] = []
        self.room = MAX_SEARCHED
        self.visit(result, "", MAX_DEPTH)

    def visit(self, value: Any, path: Path, depth: int) -> None:
        cls = type(value)
        kind = kind_of(cls)
        if kind is INERT or not depth or not self.room:
            return
        self.room -= 1
        if is_mutable(value):
            self.visits.append((path, id(value)))
            if self.first_paths.setdefault(id(value), path) != path:
                return
        if kind is CONTAINER:
            moves = moves_into(value)
        else:
            named = sorted(pair for pair in stored(value).items() if not pair[0].startswith("_"))
            moves = [(write_str(name), part) for name, part in named]
            if kind is NATIVE or has_properties(cls):
                self.unseen.append((path, [name for name, _ in named]))
        for move, part in moves:
            self.visit(part, f"{path},{move}", depth - 1)


def items_of(container: Any) -> list[Any]:
    """What a container holds, whatever a subclass would make of that."""
    if issubclass(type(container), dict):
        return list(dict.values(container))
    bases: list[Any] = [base for base in SEQUENCES if issubclass(type(container), base)]
    return list(bases[0].__iter__(container)) if bases else []


def moves_into(container: Any) -> list[tuple[object, Any]]:
    """The items, each with its move. Those of a dict are sorted, since its order may be of no account."""
    items = items_of(container)
    if IMMUTABLE.issuperset(map(type, items)):
        return []
    if issubclass(type(container), dict):
        pairs = [pair for pair in dict.items(container) if type(pair[0]) in IMMUTABLE]
        by_move = {f"[{SCALARS[type(key)](key)}]": item for key, item in pairs}
        return [(move, by_move[move]) for move in sorted(by_move)]
    fields = getattr(type(container), "_fields", None)
    return list(zip(map(write_str, fields), items) if type(fields) is tuple else enumerate(items))


def stored(instance: object) -> dict[str, Any]:
    """What an instance has in its dict and in its slots."""
    try:
        own = object.__getattribute__(instance, "__dict__")
    except AttributeError:
        own = {}
    found = {name: value for name, value in own.items() if type(name) is str}
    for base in type(instance).__mro__:
        for name, member in vars(base).items() if "__slots__" in vars(base) else ():
            if type(member) is Slot:
                try:
                    found[name] = member.__get__(instance)
                except AttributeError:
                    pass
    return found


def has_properties(cls: type) -> bool:
    return any(
        name == "__getattr__"
        or (name[:1] != "_" and type(member) is not Slot and hasattr(type(member), "__set__"))
        for base in cls.__mro__
        for name, member in vars(base).items()
    )


def search(roots: list[Any], wanted: set[int]) -> tuple[set[int], bool]:
    """Those of the `wanted` ids that the roots hold, however privately, and whether there can be no more."""
    pending, seen, missing, is_all = list(roots), set(), set(wanted), True
    for value in pending:
        kind = kind_of(type(value))
        if kind is INERT or id(value) in seen:
            continue
        seen.add(id(value))
        missing.discard(id(value))
        if not missing or len(pending) > MAX_SEARCHED:
            return wanted - missing, not missing
        is_all &= kind is not NATIVE
        parts = items_of(value) if kind is CONTAINER else []
        if type(value) not in CONTAINERS:
            parts += stored(value).values()
        pending += [part for part in parts if type(part) not in IMMUTABLE]
    return wanted - missing, is_all
