"""Writes an instance of any class that is not built in, so that what a caller could tell apart differs."""

from __future__ import annotations

import sys

from tribunal.values import attributes, iterators, records, reprs, standard
from tribunal.values.endings import Raised, Stop
from tribunal.values.implementation import INTERNALS
from tribunal.values.writing import COROUTINES, MAX_SIZE, lazily, tagged, too_large, unwritable, write_str

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from tribunal.values.attributes import Named
    from tribunal.values.implementation import Implementation
    from tribunal.values.writing import Writer


def items_of(container: Any) -> list[Any]:
    """A container's items, in the order in which it gives them."""
    length = len(container)
    if 2 * length > MAX_SIZE:
        raise too_large()
    items = [item for _, item in zip(range(length + 1), container)]
    if len(items) > length:
        raise unwritable(f"an instance of {type(container).__name__} gives more items than its length")
    return items


def dict_of(mapping: Any) -> dict[Any, Any]:
    return {key: mapping[key] for key in items_of(mapping)}


# What gives the plain value in an instance of each of these classes, or of a subclass.
PLAIN: dict[type, Callable[[Any], object]] = {
    int: int.__index__,
    float: lambda value: float.__mul__(value, 1.0),
    complex: lambda value: complex(value.real, value.imag),
    str: str.__str__,
    bytes: lambda value: bytes(memoryview(value)),
    bytearray: lambda value: bytearray(memoryview(value)),
    list: items_of,
    tuple: lambda value: tuple(items_of(value)),
    set: set,
    frozenset: frozenset,
    dict: dict_of,
    type(vars(object)): dict_of,
    **dict.fromkeys((type({}.keys()), type({}.values()), type({}.items())), items_of),
}
# What tells arrays and tables with the same items apart.
ARRAY_TRAITS = ("columns", "dtype", "dtypes", "format", "index", "name", "shape", "typecode")


def write(value: Any, writer: Writer) -> str:
    cls = type(value)
    if isinstance(value, INTERNALS):
        raise unwritable(f"it holds a {cls.__name__}")
    if isinstance(value, type):
        # A class's own repr names its module, which a port cannot share.
        return tagged("type", "repr", write_str(value.__name__))
    if is_asynchronous(cls):
        return write_asynchronous(value, writer)
    if isinstance(value, getattr(sys.modules.get("enum"), "Enum", ())):
        return write_member(value, writer)
    if isinstance(value, tuple) and len(getattr(cls, "_fields", ())) == tuple.__len__(value) > 0:
        fields = list(zip(cls._fields, tuple.__iter__(value)))
        return write_named(cls, "fields", fields + attributes.added(value, tuple), writer)
    if (text := write_standard(value, writer)) is not None:
        return text
    # A file in memory is an iterator too, but over only the lines that lie ahead.
    if hasattr(cls, "getvalue") and hasattr(cls, "tell"):
        return write_named(cls, "fields", file_fields(value, writer), writer)
    if hasattr(cls, "__next__"):
        return iterators.write(value, writer)
    if (declared := attributes.fields(value)) is not None:
        return write_named(cls, "fields", declared, writer)
    if hasattr(cls, "tolist") or hasattr(cls, "__array__"):
        try:
            return write_named(cls, "fields", array_fields(value, writer), writer)
        except ModuleNotFoundError:  # It only offers to become an array, and numpy is not installed.
            pass
    return write_other(value, writer)


def write_named(
    cls: type, kind: str, named: Named, writer: Writer, written: dict[str, str] | None = None
) -> str:
    """An object by its fields or attributes, of which some may be `written` already."""
    pairs = list(zip([name for name, _ in named], writer.write_all([value for _, value in named])))
    pairs += (written or {}).items()
    texts = [f"[{write_str(name)},{text}]" for name, text in (pairs if kind == "fields" else sorted(pairs))]
    return tagged(cls.__name__, kind, f"[{','.join(texts)}]")


def write_member(member: Any, writer: Writer) -> str:
    (text,) = writer.write_all([member._value_])
    return tagged(type(member).__name__, "member", f"[{write_str(member_name(member))},{text}]")


def member_name(member: Any) -> str:
    """Versions of Python differ in how they name a mix of flags, so here it is named by the bits in it."""
    members, bits = type(member).__members__, member._value_
    if members.get(member._name_) is member or not isinstance(member, sys.modules["enum"].Flag):
        return member._name_ or ""
    flags = {it._name_: it._value_ for it in members.values()}
    return "|".join(name for name, bit in flags.items() if bit & bits and bit & (bit - 1) == 0)


def write_standard(value: Any, writer: Writer) -> str | None:
    """An instance of a standard type, or of a subclass of one. None for any other."""
    cls, deque = type(value), getattr(sys.modules.get("_collections"), "deque", None)
    for base in cls.__mro__:
        if base in PLAIN or base is deque:
            added = attributes.added(value, base)
            if base is deque and value.maxlen is not None:
                added.append(("maxlen", value.maxlen))
            plain = PLAIN.get(base, items_of)(value)
            if added:
                return write_named(cls, "attributes", [*added, ("_base", plain)], writer)
            return tagged(cls.__name__, "base", writer.write_all([plain])[0])
        name = standard.name_of(base, writer.implementation)
        if name and (text := standard.write(name, value, writer.implementation)):
            if base is cls:
                return text
            if added := attributes.added(value, base):
                return write_named(cls, "attributes", added, writer, {"_base": text})
            return tagged(cls.__name__, "base", text)
    return None


def is_asynchronous(cls: type) -> bool:
    if cls.__name__ in COROUTINES:
        return hasattr(cls, "__await__")
    return cls.__name__ == "async_generator" or cls.__module__ == "tribunal.values.awaiting"


def write_asynchronous(value: Any, writer: Writer) -> str:
    """A coroutine as its result, or an async iterator as its items."""
    writer.require_lenient("it holds a coroutine")
    if writer.is_snapshot:
        return tagged("coroutine", "repr", '"unread"')
    awaiting = lazily("awaiting")
    if hasattr(type(value), "__anext__"):
        return tagged("async_iterator", "base", writer.write_all([awaiting.items_of(value)])[0])
    result = value.result if type(value) is awaiting.Awaited else awaiting.run(value)
    writer.forget()
    return tagged("coroutine", "base", writer.write_all([result])[0])


def file_fields(file: Any, writer: Writer) -> Named:
    try:
        return [("value", file.getvalue()), ("position", file.tell())]
    except ValueError:
        if getattr(file, "closed", None) is not True:
            raise
    writer.require_lenient("it holds a closed file")
    return [("closed", True)]


def view_items(view: memoryview, writer: Writer) -> object:
    try:
        return view.tolist()
    except NotImplementedError:  # Python can unpack only the simplest formats.
        writer.require_lenient("it holds a memoryview of an unusual format")
        return view.tobytes()


def array_items(array: Any, writer: Writer) -> object:
    items = (array if hasattr(type(array), "tolist") else array.__array__()).tolist()
    if type(items) is type(array) and getattr(array, "shape", None) == ():
        # No number of Python's is as wide as numpy's `longdouble`, whose text is exact.
        writer.require_lenient("it holds a number that is wider than a float")
        return str(array)
    return items


def array_fields(array: Any, writer: Writer) -> Named:
    """An array's repr leaves out items and rounds numbers, so it is never used."""
    cls = type(array)
    if cls is memoryview and "released" in repr(array):
        writer.require_lenient("it holds a released memoryview")
        return [("released", True)]
    size = getattr(array, "size", None)
    if isinstance(size, int) and 2 * size > MAX_SIZE:
        raise too_large()
    fields: Named = [("items", (view_items if cls is memoryview else array_items)(array, writer))]
    for name in ARRAY_TRAITS:
        trait = getattr(array, name, None) if hasattr(cls, name) else None
        if name == "dtypes" and hasattr(cls, "dtype"):
            continue
        if trait is not None and not callable(trait):
            fields.append((name, str(trait) if name == "dtype" else trait))
    return fields


def contents_of(value: Any) -> object:
    """The items of a container of any class. What has no length is left alone, as reading may use it up."""
    cls = type(value)
    if not hasattr(cls, "__len__"):
        return None
    if hasattr(cls, "__iter__"):
        if not (hasattr(cls, "items") and hasattr(cls, "keys") and hasattr(cls, "__getitem__")):
            return items_of(value)
        # A mapping such as the headers of a message may have a key twice.
        mapping = dict_of(value)
        return mapping if len(mapping) == len(value) else list(value.items())
    try:
        return items_of(value) if hasattr(cls, "__getitem__") else None
    except (KeyError, TypeError):  # It is not indexed by position.
        return None


def write_as_record(value: Any, text: str, writer: Writer) -> str | None:
    """A port's object by its fields as well as its repr, if it may stand for one of the oracle's records."""
    names = records.matching_fields(value, writer.implementation.settings.get("oracle"))
    if not names:
        return None
    try:
        return write_named(
            type(value), "attributes", [*attributes.read(value, names), ("_repr", text)], writer
        )
    except (Raised, Stop, NotImplementedError):  # Its repr may be all that is wanted.
        return None


def may_be_blank(cls: type, implementation: Implementation) -> bool:
    """A search goes on to an object's methods if it knows them, as it does for the implementation's own."""
    settings, home = implementation.settings, implementation.module
    if not settings.get("shows_blanks"):
        return False
    if cls.__module__ == "builtins":  # A port's native class need not say where it is from.
        return not settings["is_oracle"] and cls is not object
    is_in_package = str(cls.__module__).partition(".")[0] == home.__name__.partition(".")[0]
    holder = home if cls.__module__ == home.__name__ else sys.modules.get(cls.__module__)
    return is_in_package and getattr(holder, cls.__name__, None) is cls


def write_other(value: Any, writer: Writer) -> str:
    cls = type(value)
    text = reprs.own_repr(value)
    if text is not None and not reprs.is_partial(text, value):
        return write_as_record(value, text, writer) or tagged(cls.__name__, "repr", write_str(text))
    # The public attributes of Cython's functions are only other names for a function's private ones.
    named = [] if hasattr(cls, "func_code") else attributes.public(value)
    # The names that are added here start with an underscore, so that no public attribute has them.
    if (items := contents_of(value)) is not None:
        named.append(("_items", items))
    if not named and hasattr(cls, "__anext__"):
        return write_asynchronous(value, writer)
    if not named and attributes.is_method(value):
        writer.require_lenient("it holds a function")
        return tagged("function", "attributes", "[]")
    if not named and may_be_blank(cls, writer.implementation):
        writer.require_lenient("it holds an object that shows nothing")
    elif not named:
        lack = "no repr of its own" if text is None else "a repr that leaves something out"
        raise unwritable(
            f"an instance of {cls.__name__} has {lack}, and no public attribute; "
            "bind it to a name and ask for what its methods give"
        )
    shown = {"_repr": text, "_str": reprs.own_str(value)}
    named += [(name, it) for name, it in shown.items() if it is not None]
    # The attributes of a hash say only what kind it is.
    if hasattr(cls, "hexdigest"):
        named.append(("_hexdigest", value.hexdigest()))
    return write_named(cls, "attributes", named, writer)
