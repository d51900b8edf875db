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
from tribunal.boot import file_of, import_own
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
# Past so many methods of other classes, their parameters are left for the search to find out.
MAX_OTHER_METHODS = 1000
# How many times `**kwargs` is followed from one function into the next.
MAX_FORWARDS = 4


def analyze(settings: Settings) -> Json:
    return describe(Target(settings).load(), settings)


def describe(module: ModuleType, settings: Settings) -> Json:
    """The JSON of the bridge's `Interface`."""
    implementation = Implementation(module, settings)
    offered = signatures.members(implementation)
    members = {name: it for name, it in offered.items() if is_worth_calling(it)}
    classes = {name: it for name, it in members.items() if isinstance(it, type)}
    found: Json = {"callables": {}, "attributes": {}, "operators": {}, "special_methods": {}}
    found["other_classes"] = describe_others(
        other_classes(module, list(classes.values())), implementation, classes
    )
    found["class_names"] = {cls.__name__: name for name, cls in reversed(classes.items())}
    found["package"], found["has_numpy"] = package_of(module.__name__), "numpy" in sys.modules
    if not settings["function"]:
        found["public_names"] = import_own("tribunal.analysis.public_names").of(module)
        found["shared_state"] = import_own("tribunal.analysis.shared_state").pairs(members)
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


def other_classes(module: ModuleType, named: list[type]) -> dict[str, type]:
    """Each class of the module's package or of the user's own files, but for those `named`."""
    modules = [(name, it) for name, it in list(sys.modules.items()) if (path := file_of(it)) and is_own(path)]
    modules += [it for it in list(sys.modules.items()) if package_of(it[0]) == package_of(module.__name__)]
    found = {}
    for name, holder in [*modules, (module.__name__, module)]:
        for cls in list(getattr(holder, "__dict__", {}).values()):
            is_defined_here = issubclass(type(cls), type) and cls.__module__ == name
            if is_defined_here and not any(cls is it for it in named) and is_worth_calling(cls):
                found[cls.__name__] = cls
    return found


def describe_others(others: dict[str, type], implementation: Implementation, named: dict[str, type]) -> Json:
    found, count = {}, 0
    for name, cls in reversed(others.items()):
        classes, reader = lazily("classes"), Reader(implementation, named, cls)
        (names, attributes), written = classes.own_members(cls), classes.written(cls)
        operators = {method: it for method, it in classes.operators(cls).items() if method in written}
        methods = {}
        for inner, method, takes_self in signatures.methods(cls, [*names, *operators]):
            count += 1
            described = Callable(method, takes_self, reader, (cls.__module__, name), inner)
            methods[inner] = described.describe() if count <= MAX_OTHER_METHODS else {}
        found[name] = {"methods": methods, "attributes": attributes, "operators": list(operators.values())}
        found[name]["special_methods"] = classes.special_methods(cls)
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
        self.forwards = 0

    def describe(self) -> Json:
        found: Json = {"parameters": None, "returns": None}
        for step in (self.read_signature, self.read_stub, self.read_docstring, self.follow_keywords):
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

    def follow_keywords(self, found: Json) -> None:
        """Name the keywords that `**kwargs` is there for. It stays only if it may be for others too."""
        *own, rest = found["parameters"]
        if rest["kind"] != "keywords" or self.forwards >= MAX_FORWARDS:
            return
        cls = self.function if isinstance(self.function, type) else self.reader.cls
        function = lazily("classes").constructor(cls) if cls is self.function else self.function
        uses = import_own("tribunal.analysis.forwarding").Uses(function, cls, rest["name"])
        added, is_complete = [], uses.is_complete
        for call in uses.calls:
            reader = Reader(self.reader.implementation, self.reader.classes, cls if call.takes_self else None)
            callee = Callable(call.function, call.takes_self, reader, ("", ""))
            callee.forwards = self.forwards + 1
            theirs = callee.describe()["parameters"]
            is_complete &= theirs is not None and all(it["kind"] != "keywords" for it in theirs)
            for index, it in enumerate(theirs or ()):
                is_left = it["kind"] == "keyword" or (
                    it["kind"] == "either" and index >= call.positional_count
                )
                if is_left and it["name"] not in call.keywords:
                    added.append({**it, "kind": "keyword", "is_required": False})
        for name, default in uses.keys.items():
            if name.isidentifier():
                looked_up = Parameter(name, Parameter.KEYWORD_ONLY, default=default)
                added.append(self.parameter(looked_up, Parameter.empty, scope_of(function)))
        for it in added:
            if not it["name"].startswith("_") and all(it["name"] != other["name"] for other in own):
                own.append(
                    {**it, "hint": it["hint"] or (rest["hint"] if rest["hint"] != hints.ANY else None)}
                )
        # A keyword of just any name would say nothing of those that an unknown function takes.
        rest = {**rest, "hint": hints.OPAQUE} if uses.are_lost else rest
        found["parameters"] = own if is_complete else [*own, rest]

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
