"""Lists the parameters of a function, of a class and its methods, or of all that a module offers."""

from __future__ import annotations

import inspect

from tribunal import public, scope, wire
from tribunal.loader import Target
from tribunal.parameters import describe as describe_parameter
from tribunal.parameters import known_signature
from tribunal.values.implementation import Implementation
from tribunal.values.writing import snapshot

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from tribunal.settings import Settings

Parameter = inspect.Parameter


def analyze(settings: Settings) -> dict[str, Any]:
    implementation = Implementation(Target(settings).load(), settings)
    found = {}
    for name, function, takes_self in (*callables(implementation), *other_callables(implementation)):
        signature = known_signature(function)
        if signature is not None:
            found[name] = [describe(it, implementation) for it in parameters(signature, takes_self)]
    return found


def members(implementation: Implementation) -> dict[str, Any]:
    """What calls can name without a dot."""
    if implementation.own_name:
        return {implementation.own_name: implementation.own}
    return {name: getattr(implementation.module, name) for name in public.names(implementation.module)}


def callables(implementation: Implementation) -> Iterator[tuple[str, Any, bool]]:
    """Each function, class and method by its name in calls, and whether its first parameter is `self`."""
    return callables_among(members(implementation))


def callables_among(named: dict[str, Any]) -> Iterator[tuple[str, Any, bool]]:
    for name, member in named.items():
        if callable(member):
            yield name, member, False
        if isinstance(member, type):
            for inner, method, takes_self in methods(member, public_names(member)):
                yield f"{name}.{inner}", method, takes_self


def other_callables(implementation: Implementation) -> Iterator[tuple[str, Any, bool]]:
    """Those of the submodules, and then the methods that only an object leads to, each after a dot."""
    module, named = implementation.module, members(implementation)
    submodules = scope.submodules(module, implementation.settings)
    for submodule in submodules:
        path = submodule.__name__.removeprefix(f"{module.__name__}.")
        if "._" not in f".{path}":
            own = {name: getattr(submodule, name) for name in public.names(submodule)}
            own = {f"{path}.{name}": member for name, member in own.items() if is_from(member, submodule)}
            yield from callables_among(own)
            named.update(own)
    for holder in (module, *submodules):
        for cls in list(vars(holder).values()):
            if isinstance(cls, type) and is_from(cls, holder) and not issubclass(cls, BaseException):
                is_named = any(cls is member for member in named.values())
                names = [
                    name
                    for name in ([] if is_named else public_names(cls)) + ["__call__"]
                    if is_written(cls, name)
                ]
                for name, method, takes_self in methods(cls, names):
                    yield f".{cls.__name__}.{name}", method, takes_self


def is_from(member: object, module: Any) -> bool:
    """Whether the module defines it, or lists it as its own."""
    listed = vars(module).get("__all__", ())
    is_listed = any(vars(module).get(name) is member for name in listed)
    return callable(member) and (is_listed or getattr(member, "__module__", None) == module.__name__)


def is_written(cls: type, name: str) -> bool:
    """Whether the class has it from anything but a built-in type."""
    return any(name in vars(base) for base in cls.__mro__ if base.__module__ != "builtins")


def public_names(cls: type) -> list[str]:
    return [name for name in dir(cls) if not name.startswith("_")]


def methods(cls: type, names: list[str]) -> Iterator[tuple[str, Any, bool]]:
    """Those of the names that are methods, each with the method and whether its first parameter is `self`."""
    for name in names:
        try:
            method = getattr(cls, name)
        except Exception:  # A descriptor may work only on an instance.
            continue
        if callable(method):
            stored = inspect.getattr_static(cls, name, None)
            is_bound = isinstance(stored, staticmethod) or getattr(method, "__self__", None) is not None
            yield name, method, hasattr(type(stored), "__get__") and not is_bound


def parameters(signature: inspect.Signature, takes_self: bool) -> list[Parameter]:
    """The parameters that a call gives, which `self` is not."""
    found = list(signature.parameters.values())
    return found[1:] if takes_self and found and found[0].kind < Parameter.VAR_POSITIONAL else found


def describe(parameter: Parameter, implementation: Implementation) -> dict[str, Any]:
    found = describe_parameter(parameter)
    default = None if parameter.default is parameter.empty else argument(parameter.default, implementation)
    if default is not None:
        found["default"] = default
    return found


def argument(value: object, implementation: Implementation) -> str | None:
    """The wire JSON of a value, if a call can hold it."""
    text = snapshot(value, implementation)
    return None if text is None or holds_object(wire.loads(text.encode())) else text


def holds_object(node: object) -> bool:
    """Whether a wire value holds what only an answer may: an object, or a zone of some other class."""
    if isinstance(node, dict):
        is_object = node.keys() in ({"$object"}, {"class", "offset"})
        return is_object or any(map(holds_object, node.values()))
    return isinstance(node, list) and any(map(holds_object, node))
