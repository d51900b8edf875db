"""Finds an object's fields and public attributes."""

from __future__ import annotations

from tribunal.values.endings import is_ordinary

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Named = list[tuple[str, object]]

MISSING = object()
# The class of a slot, and of a plain member of an extension type.
MemberType = type(vars(complex)["real"])


class Unreadable:
    """Stands for an attribute that raised when it was read."""

    def __init__(self, error: BaseException) -> None:
        self.class_name = type(error).__name__

    def __repr__(self) -> str:
        return f"raises {self.class_name}"


def read(value: object, names: list[str]) -> Named:
    """Those of the attributes that are set."""
    named: Named = []
    for name in names:
        try:
            named.append((name, getattr(value, name)))
        except AttributeError:
            pass
        except Exception as error:
            if not is_ordinary(error):
                raise
            named.append((name, Unreadable(error)))
    return named


def in_class(cls: type, name: str) -> Any:
    """What a class or one of its bases holds under a name, with no descriptor run."""
    return next((vars(it)[name] for it in cls.__mro__ if name in vars(it)), MISSING)


def is_method(value: object) -> bool:
    """Whether it is a function of any kind. A class, or an object that can be called, is data."""
    return callable(value) and not isinstance(value, type) and hasattr(value, "__name__")


def declared(cls: Any) -> list[str] | None:
    """The names of the fields of a dataclass or an attrs class."""
    if hasattr(cls, "__dataclass_fields__"):
        own = [field for field in cls.__dataclass_fields__.values() if field._field_type.name == "_FIELD"]
        return [field.name for field in own if field.compare or not field.name.startswith("_")]
    if hasattr(cls, "__attrs_attrs__"):
        return [field.name for field in cls.__attrs_attrs__ if field.eq or not field.name.startswith("_")]
    return None


def fields(value: Any) -> Named | None:
    """The fields that its class declares, then whatever else the instance has been given."""
    names = declared(type(value))
    if names is None:
        return None
    named = read(value, names) + [it for it in added(value, object) if it[0] not in names]
    # With no field to show for it, whatever state it has must be found as for any other object.
    return named if named or not getattr(value, "__dict__", None) else None


def added(value: object, base: type) -> Named:
    """The public data that an instance stores beyond what its base class does."""
    cls = type(value)
    # What a cached property has stored shows only that it has been read.
    names = {it for it in getattr(value, "__dict__", ()) if not hasattr(type(in_class(cls, it)), "__get__")}
    for it in cls.__mro__:
        if it not in base.__mro__:
            names.update(name for name, member in vars(it).items() if type(member) is MemberType)
    named = read(value, sorted(name for name in names if not name.startswith("_")))
    return [(name, it) for name, it in named if not callable(it)]


def public(value: object) -> Named:
    """Every public attribute but the methods. It is empty if all are constants of the class."""
    cls, stored = type(value), getattr(value, "__dict__", ())
    names, constants = [], set()
    for name in dir(value):
        if name.startswith("_"):
            continue
        member = MISSING if name in stored else in_class(cls, name)
        if not callable(member):
            names.append(name)
            if member is not MISSING and not hasattr(type(member), "__get__"):
                constants.add(name)
    named = [(name, it) for name, it in read(value, names) if not is_method(it)]
    has_state = any(name not in constants and type(it) is not Unreadable for name, it in named)
    return named if has_state else []
