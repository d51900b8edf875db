"""Lists what calls can name in an implementation, with the types that hints, stubs and defaults give."""

from __future__ import annotations

import inspect
import sys

from tribunal.analysis import signatures
from tribunal.analysis.typed import hints
from tribunal.analysis.typed.annotations import (
    Reader,
    Scope,
    is_type_form,
    is_typed_dict,
    lazily,
    scope_of,
    stub_file,
)
from tribunal.boot import file_of
from tribunal.loader import Target, is_own
from tribunal.parameters import known_signature, without_options
from tribunal.scope import package_of
from tribunal.values.endings import Raised
from tribunal.values.implementation import Implementation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from types import ModuleType
    from typing import Any

    from tribunal.settings import Settings
    from tribunal.wire import Json

Parameter = inspect.Parameter


def analyze(settings: Settings) -> Json:
    return describe(Target(settings).load(), settings)


def describe(module: ModuleType, settings: Settings) -> Json:
    """The JSON of the bridge's `Interface`."""
    implementation = Implementation(module, settings)
    offered = signatures.members(implementation)
    members = {name: it for name, it in offered.items() if is_worth_calling(it)}
    classes = {name: it for name, it in members.items() if isinstance(it, type)}
    found: Json = {"callables": {}, "attributes": {}, "operators": {}, "special_methods": {}}
    found["other_classes"] = other_classes(module, list(classes.values()))
    found["other_names"] = [name for name in offered if name not in members]
    for name, member in members.items():
        cls = classes.get(name)
        # The implementation's module may know it by another name than calls do.
        exported = (module.__name__, settings["function"] or name)
        reader = Reader(implementation, classes, cls)
        own = found["callables"][name] = Callable(member, False, reader, exported).describe()
        # Functions and constructors get the suite's options, and methods do not.
        own["parameters"] = own["parameters"] and without_options(own["parameters"], settings["options"])
        if cls is None:
            continue
        own["returns"] = {"object": name}
        operators = lazily("classes").operators(cls)
        found["operators"][name] = list(operators.values())
        found["special_methods"][name] = lazily("classes").special_methods(cls)
        found["attributes"][name] = lazily("classes").attributes(cls)
        names = [*signatures.public_names(cls), *operators]
        for inner, method, takes_self in signatures.methods(cls, names):
            if is_worth_calling(method):
                described = Callable(method, takes_self, reader, exported, inner).describe()
                found["callables"][f"{name}.{inner}"] = described
    return found


def other_classes(module: ModuleType, named: list[type]) -> Json:
    """The members of each class of the module's package or of the user's own files, but for those `named`."""
    modules = [(name, it) for name, it in list(sys.modules.items()) if (path := file_of(it)) and is_own(path)]
    modules += [it for it in list(sys.modules.items()) if package_of(it[0]) == package_of(module.__name__)]
    found = {}
    for name, holder in [*modules, (module.__name__, module)]:
        for cls in list(getattr(holder, "__dict__", {}).values()):
            is_defined_here = issubclass(type(cls), type) and cls.__module__ == name
            if is_defined_here and not any(cls is it for it in named) and is_worth_calling(cls):
                found[cls.__name__] = lazily("classes").own_members(cls)
    return found


def is_worth_calling(member: object) -> bool:
    if not callable(member) or is_type_form(member) or inspect.getattr_static(member, "__supertype__", 0):
        return False
    return not is_typed_dict(member) and not (isinstance(member, type) and issubclass(member, BaseException))


def spread(parameters: Iterable[Json]) -> list[Json]:
    """Put the parameters that `*args: *tuple[...]` and `**kwargs: Unpack[...]` stand for in their place."""
    found: list[Json] = []
    for it in parameters:
        if not isinstance(it["hint"], hints.Unpacked):
            found.append(it)
            continue
        inner, plain = it["hint"].inner, {**it, "choices": {}}
        if it["kind"] == "keywords":
            fields = inner.get("record", ()) if isinstance(inner, dict) else ()
            found += [
                {**plain, "kind": "keyword", "name": name, "hint": hint, "is_required": is_required}
                for name, hint, is_required in fields
                if name.isidentifier()
            ]
        elif item := hints.repeated_item(inner):
            found.append({**plain, "hint": item})
        elif all(earlier["is_required"] for earlier in found):
            positional = {**plain, "kind": "positional", "is_required": True}
            found += [{**positional, "hint": hint} for hint in hints.rows_of(inner)[0]]
    return found


class Callable:
    """A function, a constructor, or the method of the reader's class that has the name `method`."""

    def __init__(
        self, function: Any, takes_self: bool, reader: Reader, exported: tuple[str, str], method: str = ""
    ) -> None:
        self.function, self.takes_self, self.reader = function, takes_self, reader
        self.exported, self.method = exported, method

    def describe(self) -> Json:
        found: Json = {"parameters": None, "returns": None}
        for step in (self.read_signature, self.read_stub, self.read_docstring):
            try:
                step(found)
            except (Exception, Raised):  # Looking at an odd object runs its code, which may raise anything.
                continue
        for it in found["parameters"] or ():
            if it["hint"] is not None and it.get("default") == "null":
                it["hint"] = hints.union([it["hint"], "none"])
                for choices in it["choices"].values():
                    choices[:] = [hints.union([hint, "none"]) for hint in choices]
        return found

    def read_signature(self, found: Json) -> None:
        signature = known_signature(self.function)
        if signature is None:
            return
        scope, fields = scope_of(self.function, self.reader.cls), {}
        if isinstance(self.function, type):
            classes = lazily("classes")
            scope, fields = classes.constructor_scope(self.function), classes.fields(self.function)
            signature = classes.enum_signature(self.function) or signature
        found["parameters"] = spread(
            self.parameter(it, *fields.get(it.name, (it.annotation, scope)))
            for it in signatures.parameters(signature, self.takes_self)
        )
        if signature.return_annotation is not signature.empty:
            found["returns"] = self.reader.hint(signature.return_annotation, scope)

    def parameter(self, parameter: Parameter, annotation: object, scope: Scope) -> Json:
        try:
            found = signatures.describe(parameter, self.reader.implementation)
        except Raised:  # The default's own code has failed, so it is no standard value.
            found = signatures.describe(parameter.replace(default=...), self.reader.implementation)
        found["hint"], found["choices"] = (
            (None, {}) if annotation is parameter.empty else self.reader.hint_and_choices(annotation, scope)
        )
        return found

    def read_stub(self, found: Json) -> None:
        parameters = found["parameters"]
        has_result = found["returns"] is not None or isinstance(self.function, type)
        if parameters is not None and has_result and all(it["hint"] for it in parameters):
            return
        for module, name in self.homes():
            if stub_file(module) is None:
                continue
            overloads = lazily("stubs").overloads(module, name, self.method)
            if overloads:
                self.fill_in(found, overloads)
                return

    def homes(self) -> list[tuple[str, str]]:
        """Each module whose stub may declare the function or its class, and its name there."""
        cls = self.reader.cls
        found = [self.exported]
        for holder in cls.__mro__[:-1] if cls else [self.function]:
            module, name = getattr(holder, "__module__", None), getattr(holder, "__qualname__", "")
            while module:
                found.append((module, name))
                module = module.rpartition(".")[0]
        return found

    def read_docstring(self, found: Json) -> None:
        if found["parameters"] is None and "(" in (self.function.__doc__ or ""):
            name = self.method or self.function.__name__
            self.fill_in(found, lazily("stubs").in_docstring(self.function.__doc__, name, self.exported[0]))

    def fill_in(self, found: Json, overloads: list[tuple[inspect.Signature, Scope]]) -> None:
        """Add what these declarations say to what is known."""
        if not overloads:
            return
        declared = [
            spread(self.parameter(it, it.annotation, scope) for it in signature.parameters.values())
            for signature, scope in overloads
        ]
        found["parameters"] = lazily("stubs").complete(found["parameters"], declared)
        results = [(it.return_annotation, scope) for it, scope in overloads]
        hinted = [self.reader.hint(*it) for it in results if it[0] is not Parameter.empty]
        found["returns"] = found["returns"] or hints.union(hinted)
