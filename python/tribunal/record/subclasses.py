"""Spells the program's own subclasses of standard types, and its mappings. None of their code is run."""

from __future__ import annotations

from tribunal.record.recipes import Call, standard_name
from tribunal.values.attributes import MISSING, in_class

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

# What gives the plain value in an instance of a subclass, whatever methods that has.
PLAIN: dict[type, Callable[[Any], object]] = {
    int: int.__index__,
    float: float.conjugate,
    complex: lambda value: complex.conjugate(complex.conjugate(value)),
    str: str.__str__,
    bytes: lambda value: bytes(bytes.__iter__(value)),
    bytearray: bytearray.copy,
    list: list.copy,
    tuple: lambda value: tuple(tuple.__iter__(value)),
    set: lambda value: set(set.__iter__(value)),
    frozenset: lambda value: frozenset(frozenset.__iter__(value)),
    dict: lambda value: dict(dict.items(value)),
}
# What Python gives every class by itself.
IMPLICIT = {
    *"__module__ __dict__ __weakref__ __doc__ __slots__ __firstlineno__ __static_attributes__".split(),
    *"__annotations__ __annotate_func__ __annotations_cache__ __orig_bases__ __match_args__".split(),
}
OF_NAMED_TUPLE = {
    *"_fields _field_defaults _make _replace _asdict __replace__ __new__ __repr__ __getnewargs__".split()
}


def stored(value: object) -> dict[str, Any]:
    try:
        return object.__getattribute__(value, "__dict__")  # type: ignore[no-any-return]
    except AttributeError:
        return {}


def making_class(cls: Any) -> Call | None:
    """A named tuple's class, or a subclass of a built-in type that adds nothing to it."""
    if type(cls) is not type or len(cls.__bases__) != 1 or cls.__base__ not in PLAIN:
        return None
    space = vars(cls)
    members, fields = space.keys() - IMPLICIT, space.get("_fields")
    if not members and "__module__" in space:
        return Call("type", cls.__name__, (cls.__base__,), {})
    if cls.__base__ is tuple and type(fields) is tuple and members - OF_NAMED_TUPLE == set(fields):
        is_usual = cls.__repr__.__module__ == "collections" and not space.get("_field_defaults")
        return Call("collections.namedtuple", cls.__name__, list(fields)) if is_usual else None
    return None


def making_instance(value: Any) -> Call | None:
    """An instance of such a class."""
    cls = type(value)
    maker = making_class(cls)
    if not maker or stored(value):
        return None
    return Call(cls, PLAIN[cls.__bases__[0]](value)) if maker.function == "type" else Call(cls, *value)


def likeness(value: Any) -> Call | None:
    """A standard value with the same contents. It lacks the methods and attributes that the class adds."""
    cls = type(value)
    for base in cls.__mro__:
        if standard_name(base) == "collections.defaultdict":
            return Call(base, vars(base)["default_factory"].__get__(value), PLAIN[dict](value))
        if base in PLAIN:
            return Call(Call("type", cls.__name__, (base,), {}), PLAIN[base](value))
    # A mapping that stores nothing but one dict is taken to hold that.
    contents = list(stored(value).values())
    is_mapping = all(in_class(cls, name) is not MISSING for name in ("keys", "__getitem__"))
    if is_mapping and len(contents) == 1 and type(contents[0]) is dict:
        return Call("collections.UserDict", contents[0])
    return None
