"""Finds the attributes, the operators and the fields of a class."""

from __future__ import annotations

import dis
import inspect
import sys

from tribunal.analysis import signatures
from tribunal.analysis.typed.annotations import Alias, Form, Reader, Scope, lazily, scope_of
from tribunal.boot import import_own
from tribunal.public import CONSTANTS, is_standard_module
from tribunal.scope import package_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# The class of a method of an extension type.
METHOD = type(str.join)
# Each special method, and the name of the bridge's `Operator` that calls it.
OPERATORS = {
    **{
        f"__{name}__": name
        for name in """lt le eq ne gt ge contains add sub mul matmul truediv floordiv mod pow and or xor
        lshift rshift neg pos invert getitem setitem delitem len str repr bool""".split()
    },
    "__iter__": "list",
    "__call__": "call",
}
# The other special methods that a caller runs.
OTHER_SPECIAL_METHODS = [
    f"__{name}__"
    for name in """enter aenter aiter anext await next reversed hash copy deepcopy reduce
    format bytes int float complex index abs round trunc floor ceil divmod rdivmod fspath getattr
    setattr delattr radd rsub rmul rmatmul rtruediv rfloordiv rmod rpow rand ror rxor rlshift rrshift
    iadd isub imul imatmul itruediv ifloordiv imod ipow iand ior ixor ilshift irshift""".split()
]
# The special methods that are run in the course of another, and go by its name.
PARTS = {
    **{"__exit__": "__enter__", "__aexit__": "__aenter__"},
    **dict.fromkeys(("__reduce_ex__", "__getstate__", "__setstate__", "__getnewargs__"), "__reduce__"),
}


def operators(cls: type) -> dict[str, str]:
    """The part of `OPERATORS` that a class has from anywhere but `object`. One that is None is turned off."""
    defined = {name: it for base in reversed(cls.__mro__[:-1]) for name, it in vars(base).items()}
    return {method: name for method, name in OPERATORS.items() if defined.get(method) is not None}


def own_bases(cls: type) -> list[type]:
    """The class, and those of its bases that are not the standard library's unless it is too."""
    home = package_of(cls.__module__)
    return [
        it
        for it in cls.__mro__[:-1]
        if package_of(it.__module__) == home or not is_standard_module(sys.modules.get(it.__module__))
    ]


def special_methods(cls: type) -> list[str]:
    """Those of `OTHER_SPECIAL_METHODS` that the class's author has written."""
    names = {PARTS.get(name, name) for name in written(cls)}
    return [name for name in OTHER_SPECIAL_METHODS if name in names]


def written(cls: type) -> dict[str, Any]:
    """What the class's author has put in it and in its bases. No descriptor is run."""
    members = {name: it for base in reversed(own_bases(cls)) for name, it in vars(base).items()}
    is_made = {name for name, it in members.items() if inspect.isfunction(it) and is_made_for(it, cls)}
    return {name: it for name, it in members.items() if it is not None and name not in is_made}


def is_made_for(method: Any, cls: type) -> bool:
    """Whether a decorator or a metaclass has put it there, as `dataclass` and `Enum` do."""
    return is_generated(method) or (
        package_of(method.__module__) != package_of(cls.__module__)
        and is_standard_module(sys.modules.get(method.__module__))
    )


def own_members(cls: type) -> tuple[list[str], list[str]]:
    """The public methods and the properties that the class's author has written."""
    members = {name: it for name, it in written(cls).items() if name[:1] != "_"}
    methods = sorted(name for name, it in members.items() if inspect.isfunction(it) or type(it) is METHOD)
    return methods, sorted(name for name, it in members.items() if isinstance(it, property))


def attributes(cls: type) -> list[str]:
    """The public properties, slots, fields and constants, and the names that `__init__` assigns to `self`."""
    public = signatures.public_names(cls)
    methods = {name for name, _, _ in signatures.methods(cls, public)}
    found = {name for name in public if hasattr(type(inspect.getattr_static(cls, name, None)), "__get__")}
    if enum_signature(cls) is None:  # Not every Python lets a member be read from another.
        found.update(name for base in own_bases(cls) for name, it in vars(base).items() if is_constant(it))
    for base in cls.__mro__[:-1]:
        found.update(assigned_to_self(vars(base).get("__init__")))
        found.update(name for name, it in own_annotations(base).items() if "InitVar" not in str(it))
    return sorted(name for name in found - methods if not name.startswith("_"))


def is_constant(value: object) -> bool:
    """A compiled pattern or another such helper is how the class works, and no part of what it offers."""
    return type(value) in (*CONSTANTS, list, dict, set)


def own_annotations(cls: type) -> dict[str, Any]:
    try:
        if sys.version_info >= (3, 14):
            library = import_own("annotationlib")
            return dict(library.get_annotations(cls, format=library.Format.STRING))
        return dict(vars(cls).get("__annotations__", {}))
    except Exception:  # A class may put anything in their place.
        return {}


def assigned_to_self(function: Any) -> list[str]:
    code = getattr(inspect.unwrap(function), "__code__", None)
    if not inspect.iscode(code) or not code.co_argcount:
        return []
    steps = [it for it in dis.get_instructions(code) if it.opname != "EXTENDED_ARG"]
    # From 3.13 on, one instruction may load two variables.
    loaded = [it.argval[-1] if isinstance(it.argval, tuple) and it.argval else it.argval for it in steps]
    stores = [(holder, it.argval) for holder, it in zip(loaded, steps[1:]) if it.opname == "STORE_ATTR"]
    return [name for holder, name in stores if holder == code.co_varnames[0]]


def constructor(cls: type) -> Any:
    """The nearest `__init__` or `__new__` that is written in Python, if there is one."""
    found = (getattr(it, name) for it in cls.__mro__ for name in ("__init__", "__new__") if name in vars(it))
    return next(filter(inspect.isfunction, found), None)


def is_generated(function: Any) -> bool:
    return function is None or function.__code__.co_filename == "<string>"


def constructor_scope(cls: type) -> Scope:
    function = constructor(cls)
    return scope_of(cls if is_generated(function) else function, cls)


def fields(cls: type) -> dict[str, tuple[Any, Scope]]:
    """The annotation and scope of each field that a dataclass or a named tuple makes a parameter of."""
    if not is_generated(constructor(cls)):
        return {}
    bases = reversed(cls.__mro__[:-1])
    return {name: (it, scope_of(base)) for base in bases for name, it in own_annotations(base).items()}


def enum_signature(cls: Any) -> inspect.Signature | None:
    """An enumeration is called with the value of one of its members."""
    if not any(it.__name__ == "Enum" and it.__module__ == "enum" for it in cls.__mro__):
        return None
    values = Form("Literal", [it.value for it in cls])
    return inspect.Signature(
        [inspect.Parameter("value", inspect.Parameter.POSITIONAL_ONLY, annotation=values)]
    )


def typed_dict(cls: Any, scope: Scope) -> Alias:
    found = []
    for key, it in own_annotations(cls).items():
        is_required = key in cls.__required_keys__
        # The class does not see `Required` or `NotRequired` in an annotation that is text.
        if isinstance(text := getattr(it, "__forward_arg__", it), str):
            is_required = lazily("source").is_required(text, is_required)
        found.append((key, it, is_required))
    variables = [it.__name__ for it in getattr(cls, "__parameters__", ())]
    return Alias(Form("TypedDict", found), Reader.home(cls, scope), variables)
