"""Builds the JSON of the bridge's `Hint`, and knows the standard types by name.

A hint of None means that nothing is known. That differs from "opaque", which no call can hold a value of.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Hint = Any

ANY, OPAQUE = "any", "opaque"
# How often the part of a tuple that has any length is repeated, if other parts stand beside it.
REPEATS = (0, 1, 2, 3, 8)


class Unpacked(str):
    """The hint for `*X`. It is opaque anywhere but in a tuple, `*args` or `**kwargs`, which read `inner`."""

    inner: Hint


def unpacked(inner: Hint) -> Unpacked:
    hint = Unpacked(OPAQUE)
    hint.inner = inner
    return hint


def table(names_by_meaning: dict[str, str]) -> dict[str, str]:
    return {name: meaning for meaning, names in names_by_meaning.items() for name in names.split()}


# Where a meaning has several words, it is their union.
SCALARS = table(
    {
        ANY: "Any object Hashable Incomplete",
        "none": "None NoneType",
        "bool": "bool TypeGuard TypeIs",
        "int": "int SupportsIndex Integral",
        "float": "float",
        "complex": "complex",
        "int float": "SupportsInt SupportsFloat SupportsAbs SupportsRound Real Number",
        "int float complex": "SupportsComplex Complex",
        "int fraction": "Rational",
        "str": "str Text LiteralString StrPath",
        "bytes": "bytes SupportsBytes ReadOnlyBuffer BytesPath",
        "bytes str": "StrOrBytesPath",
        "bytearray": "bytearray WriteableBuffer",
        "bytes bytearray": "ByteString Buffer ReadableBuffer",
        "decimal": "Decimal",
        "fraction": "Fraction",
        "date": "date",
        "time": "time",
        "datetime": "datetime",
        "timedelta": "timedelta",
    }
)
CONTAINERS = table(
    {
        "list": "list List Sequence MutableSequence Iterable Collection Container Reversible Sized",
        "set": "set Set AbstractSet MutableSet",
        "frozenset": "frozenset FrozenSet",
        "tupleof": "tuple Tuple",
        "dict": "dict Dict Mapping MutableMapping SupportsKeysAndGetItem",
    }
)
# These mean the same as their first argument.
WRAPPERS = {"Annotated", "Final", "ClassVar", "Required", "NotRequired", "ReadOnly", "InitVar"}


def standard(name: str, arguments: list[Hint]) -> Hint:
    """The standard type of this name. `arguments` are the hints that stand in its brackets."""
    if name in SCALARS:
        return union(SCALARS[name].split())
    if name in CONTAINERS:
        return container(CONTAINERS[name], arguments)
    if name in ("Union", "Optional"):
        # No value can be made of a member whose name cannot be resolved.
        known = union([it or OPAQUE for it in arguments]) if any(arguments) else None
        return known if name == "Union" or known is None else union([known, "none"])
    if name == "Unpack":
        return unpacked(arguments[0])
    if name in WRAPPERS:
        return arguments[0] if arguments else None
    return OPAQUE


def container(kind: str, arguments: list[Hint]) -> Hint:
    items = [it or ANY for it in arguments]
    if OPAQUE in items:
        return OPAQUE
    if kind == "tuple":
        return {kind: items}
    items += [ANY, ANY]
    return {kind: items[:2] if kind == "dict" else items[0]}


def tuple_of(items: list[Hint]) -> Hint:
    """A tuple of these items, of which some may be unpacked tuples."""
    if len(items) == 1 and isinstance(items[0], Unpacked) and (item := repeated_item(items[0].inner)):
        return container("tupleof", [item])
    rows: list[list[Hint]] = [[]]
    for it in items:
        rows = [
            row + more for row in rows for more in (rows_of(it.inner) if type(it) is Unpacked else [[it]])
        ]
    return union([container("tuple", row) for row in rows])


def rows_of(hint: Hint) -> list[list[Hint]]:
    """The hints of the items in each of the forms that an unpacked tuple can take."""
    if item := repeated_item(hint):
        return [[item] * count for count in REPEATS]
    return [it["tuple"] for it in hint.get("union", [hint])]


def repeated_item(hint: Hint) -> Hint:
    """The item of an unpacked tuple of any length. What is no tuple at all is a `TypeVarTuple`."""
    if not isinstance(hint, dict):
        return OPAQUE if hint == OPAQUE else ANY
    is_fixed = all(isinstance(it, dict) and "tuple" in it for it in hint.get("union", [hint]))
    return None if is_fixed else hint.get("tupleof", ANY)


def record(fields: list[tuple[str, Hint, bool]]) -> Hint:
    """`fields` has each key, its hint, and whether it is required."""
    if any(hint == OPAQUE and is_required for _, hint, is_required in fields):
        return OPAQUE
    return {"record": [[key, it or ANY, is_required] for key, it, is_required in fields if it != OPAQUE]}


def union(members: list[Hint]) -> Hint:
    """A flat union, without repeats and without the members that are unknown."""
    kept: list[Hint] = []
    for member in members:
        for it in member.get("union", [member]) if isinstance(member, dict) else [member]:
            if it not in (None, *kept):
                kept.append(it)
    if ANY in kept:
        return ANY
    if not kept:
        return None
    return kept[0] if len(kept) == 1 else {"union": kept}
