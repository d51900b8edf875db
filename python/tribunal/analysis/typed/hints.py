"""Builds the JSON of the bridge's `Hint`, and knows the standard types by name.

A hint of None means that nothing is known. That differs from "opaque", which no call can hold a value of.
"""

from __future__ import annotations

import io

from tribunal.values.standard_names import TEMPLATED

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
        "str": "str Text LiteralString",
        "str pathlib.Path": "StrPath",
        "pathlib.Path": "PathLike PosixPath",
        "bytes": "bytes SupportsBytes ReadOnlyBuffer BytesPath",
        "bytes str pathlib.Path": "StrOrBytesPath",
        "bytearray": "bytearray WriteableBuffer",
        "bytes bytearray": "ByteString",
        "bytes bytearray memoryview": "Buffer ReadableBuffer",
        "io.BytesIO": "BinaryIO BufferedIOBase BufferedReader BufferedWriter RawIOBase",
        "io.StringIO": "TextIO TextIOBase TextIOWrapper",
        "re.compile": "Pattern",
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
# The other forms that an abstract container may have. One with a dot or `iter` is made from the usual form.
OTHER_FORMS = table(
    {
        "iter": "Iterable",
        "tupleof": "Sequence Collection Container Reversible Sized",
        "frozenset": "AbstractSet",
        "types.MappingProxyType": "Mapping SupportsKeysAndGetItem",
        "collections.UserDict": "MutableMapping",
    }
)
# The containers that are made from a list or a dict.
MADE_FROM = {
    **dict.fromkeys(("Iterator", "Generator"), ("iter", "list")),
    **dict.fromkeys(("deque", "Deque"), ("collections.deque", "list")),
    **dict.fromkeys(("defaultdict", "DefaultDict"), ("collections.defaultdict", "dict")),
    "OrderedDict": ("collections.OrderedDict", "dict"),
}
# These say in their brackets whether they hold text or bytes.
FILES = ("IO", "IOBase", "SupportsRead", "SupportsReadline", "SupportsNoArgReadline", "SupportsWrite")
# Each other class that the table of standard names has a way to make, by its own name.
MADE = {name.rpartition(".")[2]: name for name in TEMPLATED if not name.startswith("numpy.")}
# What is given for a type, if nothing says which.
TYPES = ("int", "float", "str", "list", "tuple", "dict")
# A hint whose text is longer than this gets no other forms, since each level would double it.
MAX_DOUBLED = 2000
# These mean the same as their first argument.
WRAPPERS = {"Annotated", "Final", "ClassVar", "Required", "NotRequired", "ReadOnly", "InitVar"}


def made(name: str, contents: Hint = None) -> Hint:
    return {"made": [name, contents]}


def standard(name: str, arguments: list[Hint]) -> Hint:
    """The standard type of this name. `arguments` are the hints that stand in its brackets."""
    if name in SCALARS:
        return union([made(word) if word in TEMPLATED else word for word in SCALARS[name].split()])
    if name in CONTAINERS:
        usual, other = container(CONTAINERS[name], arguments), OTHER_FORMS.get(name)
        if other is None or usual == OPAQUE or len(str(usual)) > MAX_DOUBLED:
            return usual
        return union([usual, made(other, usual) if other in TEMPLATED else container(other, arguments)])
    if name in MADE_FROM:
        maker, kind = MADE_FROM[name]
        contents = container(kind, arguments)
        return OPAQUE if contents == OPAQUE else made(maker, contents)
    if name in FILES:
        files = {"bytes": made("io.BytesIO"), "str": made("io.StringIO")}
        named = [files[kind] for kind in files if arguments and kind in members(arguments[0])]
        return union(named or list(files.values()))
    if name in MADE:
        return made(MADE[name])
    if name in ("type", "Type"):
        wanted = members(arguments[0] or ANY) if arguments else [ANY]
        kinds = [kind if isinstance(kind, str) else next(iter(kind)) for kind in wanted]
        return union([{"name": kind} for kind in TYPES if ANY in kinds or kind in kinds]) or OPAQUE
    if name in ("Union", "Optional"):
        # No value can be made of a member whose name cannot be resolved.
        known = union([it or OPAQUE for it in arguments]) if any(arguments) else None
        return known if name == "Union" or known is None else union([known, "none"])
    if name == "Unpack":
        return unpacked(arguments[0])
    if name in WRAPPERS:
        return arguments[0] if arguments else None
    return OPAQUE


def protocol(methods: set[str]) -> str:
    """The name of the standard type that will do for a protocol with these methods, or an empty one."""
    methods = methods - {"__init__", "__subclasshook__"}
    if methods == {"__call__"}:
        return "Callable"
    return "IO" if methods & {"read", "readline", "write"} and methods <= set(dir(io.BytesIO)) else ""


def members(hint: Hint) -> list[Hint]:
    return list(hint.get("union", [hint])) if isinstance(hint, dict) else [hint]


def function(parameters: list[Hint] | None, result: Hint) -> Hint:
    """`parameters` is None if it may be called with any."""
    known = parameters and [hint or ANY for hint in parameters]
    return OPAQUE if result == OPAQUE else {"function": [known, result or ANY]}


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


def union(hints: list[Hint]) -> Hint:
    """A flat union, without repeats and without the members that are unknown."""
    kept: list[Hint] = []
    for hint in hints:
        for it in members(hint):
            if it not in (None, *kept):
                kept.append(it)
    if ANY in kept:
        return ANY
    if not kept:
        return None
    return kept[0] if len(kept) == 1 else {"union": kept}
