"""Reads the signatures that stubs and docstrings declare, and merges overloads."""

from __future__ import annotations

import ast
import re
from inspect import Parameter, Signature

from tribunal.analysis import signatures
from tribunal.analysis.typed import hints, source
from tribunal.analysis.typed.annotations import Scope, is_standard_name, module_scope
from tribunal.parameters import KINDS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Json = dict[str, Any]
    # Statements, and the scope that they are in.
    Declared = tuple[list[Any], Scope]

BY_POSITION, VARIADIC = ("positional", "either"), ("rest", "keywords")


def overloads(module: str, dotted_name: str, method: str) -> list[tuple[Signature, Scope]]:
    """The signatures of a function, a constructor or a method in a module's stub, without `self`."""
    first, *inner = dotted_name.split(".")
    nodes, scope = declarations(first, source.declaring_scope(module))
    for name in [*inner, method] if method else inner:
        nodes, scope = in_class(name, nodes, scope)
    is_method = bool(inner or method)
    if nodes and isinstance(nodes[0], ast.ClassDef):
        initializer = in_class("__init__", nodes, scope)
        (nodes, scope), is_method = initializer if initializer[0] else in_class("__new__", nodes, scope), True
    found = []
    for node in nodes:
        if isinstance(node, ast.FunctionDef):
            takes_self = is_method and "staticmethod" not in map(source.last_name, node.decorator_list)
            found.append((signature_of(node, takes_self), source.with_type_parameters(node, scope)))
    return found


def declarations(name: str, scope: Scope, imports: int = 0) -> Declared:
    """The statements that define a name, in this stub or in the one that it takes the name from."""
    for module, original in source.imports_of(name, scope) if imports < source.MAX_IMPORTS else ():
        if not is_standard_name(module):
            found = declarations(original, source.declaring_scope(module), imports + 1)
            if found[0]:
                return found
    nodes = source.statements(scope.path).get(name, [])
    if nodes and isinstance(getattr(nodes[0], "value", None), ast.Name) and imports < source.MAX_IMPORTS:
        return declarations(nodes[0].value.id, scope, imports + 1)
    return [it for it in nodes if isinstance(it, (ast.FunctionDef, ast.ClassDef))], scope


def in_class(name: str, nodes: list[Any], scope: Scope) -> Declared:
    """The statements that define a name in a class, or else in its bases."""
    for cls in (it for it in nodes if isinstance(it, ast.ClassDef)):
        if own := [node for bound, node in source.bindings(cls.body) if bound == name]:
            return own, source.with_type_parameters(cls, scope)
        for base in map(source.last_name, cls.bases):
            if base != cls.name and (found := in_class(name, *declarations(base, scope)))[0]:
                return found
    return [], scope


def signature_of(node: ast.FunctionDef, takes_self: bool) -> Signature:
    """Its annotations are text. A default that is no literal is `...`, which calls cannot hold."""

    def text(annotation: ast.expr | None) -> Any:
        return Parameter.empty if annotation is None else ast.unparse(annotation)

    def parameter(it: ast.arg, kind: Any, default: ast.expr | None = None) -> Parameter:
        try:
            value = Parameter.empty if default is None else ast.literal_eval(default)
        except (ValueError, TypeError):
            value = ...
        return Parameter(it.arg, kind, default=value, annotation=text(it.annotation))

    given = node.args
    ordered = given.posonlyargs + given.args
    defaults = [None] * (len(ordered) - len(given.defaults)) + given.defaults
    # Older stubs mark a parameter that has no keyword with two underscores.
    marked = [index + 1 for index, it in enumerate(ordered) if it.arg.startswith("__")]
    unnamed = max([len(given.posonlyargs), *marked])
    found = [
        parameter(
            it, Parameter.POSITIONAL_ONLY if index < unnamed else Parameter.POSITIONAL_OR_KEYWORD, value
        )
        for index, (it, value) in enumerate(zip(ordered, defaults))
    ]
    found += [parameter(given.vararg, Parameter.VAR_POSITIONAL)] if given.vararg else []
    found += [
        parameter(it, Parameter.KEYWORD_ONLY, to) for it, to in zip(given.kwonlyargs, given.kw_defaults)
    ]
    found += [parameter(given.kwarg, Parameter.VAR_KEYWORD)] if given.kwarg else []
    found = signatures.parameters(Signature(found), takes_self)
    return Signature(found, return_annotation=text(node.returns))


def in_docstring(docstring: str, name: str, module: str) -> list[tuple[Signature, Scope]]:
    """The signature on a docstring's first line, as in `f(a, b=1) -> int` or `S.find(sub[, start])`."""
    line = docstring.strip().partition("\n")[0]
    match = re.match(rf"(?:\w+\.)*{re.escape(name)}\((.*?)\)\s*(?:->(.*)|--.*|:?)$", line)
    if match is None:
        return []
    written = match[1]
    if brackets := re.fullmatch(r"([\w\s,]*)(\[[][\w\s,]*)", written):
        required, optional = (re.findall(r"\w+", it) for it in brackets.groups())
        written = ", ".join([*required, *(f"{it}=..." for it in optional), "/"])
    found = []
    for node in source.parse(f"def f({written}): ...").body[:1]:
        assert isinstance(node, ast.FunctionDef)
        signature = signature_of(node, re.match(r"self\b", written) is not None)
        # Many a native function takes no keywords, whatever its docstring calls its parameters.
        parameters = [
            it.replace(kind=it.POSITIONAL_ONLY)
            if it.kind == it.POSITIONAL_OR_KEYWORD and it.default is it.empty
            else it
            for it in signature.parameters.values()
        ]
        found.append(
            (Signature(parameters, return_annotation=match[2] or Signature.empty), module_scope(module))
        )
    return found


def counterpart(index: int, parameter: Json, others: list[Json]) -> Json | None:
    """The same parameter in another signature of the same function."""
    kind = parameter["kind"]
    for it in others:
        if it["kind"] == kind if {kind, it["kind"]} & set(VARIADIC) else it["name"] == parameter["name"]:
            return it
    is_placed = index < len(others) and kind in BY_POSITION and others[index]["kind"] in BY_POSITION
    return others[index] if is_placed else None


def complete(known: list[Json] | None, declared: list[list[Json]]) -> list[Json]:
    """The parameters that are known, with the hints of these overloads. If none are known, it is theirs."""
    if known is None or (known and all(it["kind"] in VARIADIC and not it["hint"] for it in known)):
        known = merge(declared)
    for index, it in enumerate(known):
        others = list(filter(None, (counterpart(index, it, overload) for overload in declared)))
        if not it["hint"]:
            # A type variable ties the parameters of one overload together, and not those of several.
            it["choices"] = others[0]["choices"] if others and len(declared) == 1 else {}
        it["hint"] = it["hint"] or hints.union([other["hint"] for other in others])
    return known


def merge(declared: list[list[Json]]) -> list[Json]:
    """Every parameter of any overload, without its hint. One is required only if every overload needs it."""
    found: list[Json] = []
    for overload in sorted(declared, key=lambda it: -sum(each["kind"] in BY_POSITION for each in it)):
        new = [it for index, it in enumerate(overload) if counterpart(index, it, found) is None]
        found += [{**it, "hint": None} for it in new]
    for index, it in enumerate(found):
        others = [counterpart(index, it, overload) for overload in declared]
        it["is_required"] = all(other and other["is_required"] for other in others)
    return sorted(found, key=lambda it: KINDS.index(it["kind"]))
