"""Lists the parameters of a function, of a class and its methods, or of all that a module offers."""

from __future__ import annotations

import inspect
from collections.abc import Iterator
from typing import Any

from tribunal import calls, public, wire
from tribunal.loader import Target
from tribunal.values.implementation import Implementation
from tribunal.values.writing import snapshot

Parameter = inspect.Parameter
KINDS = {
    Parameter.POSITIONAL_ONLY: "positional",
    Parameter.POSITIONAL_OR_KEYWORD: "either",
    Parameter.VAR_POSITIONAL: "rest",
    Parameter.KEYWORD_ONLY: "keyword",
    Parameter.VAR_KEYWORD: "keywords",
}


def analyze(settings: dict[str, Any]) -> dict[str, Any]:
    implementation = Implementation(Target(settings).load(), settings)
    found = {}
    for name, function, takes_self in callables(implementation):
        signature = calls.known_signature(function)
        if signature is not None:
            parameters = list(signature.parameters.values())
            if takes_self and parameters and parameters[0].kind < Parameter.VAR_POSITIONAL:
                del parameters[0]
            found[name] = [describe(parameter, implementation) for parameter in parameters]
    return found


def callables(implementation: Implementation) -> Iterator[tuple[str, Any, bool]]:
    """Each function, class and method by its name in calls, and whether its first parameter is `self`."""
    module = implementation.module
    if implementation.own_name:
        members = {implementation.own_name: implementation.own}
    else:
        members = {name: getattr(module, name) for name in public.names(module)}
    for name, member in members.items():
        if callable(member):
            yield name, member, False
        for inner in dir(member) if isinstance(member, type) else ():
            method = None if inner.startswith("_") else getattr(member, inner, None)
            if callable(method):
                stored = inspect.getattr_static(member, inner, None)
                is_bound = isinstance(stored, staticmethod) or getattr(method, "__self__", None) is not None
                yield f"{name}.{inner}", method, hasattr(type(stored), "__get__") and not is_bound


def describe(parameter: Parameter, implementation: Implementation) -> dict[str, Any]:
    found = {
        "name": parameter.name,
        "kind": KINDS[parameter.kind],
        "is_required": calls.is_required(parameter),
    }
    default = None if parameter.default is parameter.empty else snapshot(parameter.default, implementation)
    if default is not None and not holds_object(wire.loads(default.encode())):
        found["default"] = default
    return found


def holds_object(node: object) -> bool:
    """Whether a wire value holds what only an answer may: an object, or a zone of some other class."""
    if isinstance(node, dict):
        is_object = node.keys() in ({"$object"}, {"class", "offset"})
        return is_object or any(map(holds_object, node.values()))
    return isinstance(node, list) and any(map(holds_object, node))
