"""Reads the text of an annotation, and finds its names in source files and stubs. Nothing here is run."""

from __future__ import annotations

import ast
import builtins
import sys
from functools import cache

from tribunal.analysis.typed import hints
from tribunal.analysis.typed.annotations import (
    HINTED_MODULES,
    UNKNOWN,
    Alias,
    Form,
    Scope,
    is_standard_name,
    module_scope,
    stub_file,
)
from tribunal.loader import find_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

MAX_IMPORTS = 8  # A longer chain of imports of one name is taken for a cycle.
TYPING_NAMES = {
    *(*hints.SCALARS, *hints.CONTAINERS, *hints.WRAPPERS, *hints.MADE_FROM, *hints.FILES),
    *("AnyStr", "Callable", "Type", "Literal", "Optional", "Self", "Union", "Unpack"),
}

# From 3.14 on, the first call imports a module, and that must happen while only our own imports are possible.
ast.unparse(ast.Pass())


class Module:
    """A module that an annotation names. It need not be loaded."""

    def __init__(self, name: str) -> None:
        self.name = name


def parse(text: str | bytes) -> ast.Module:
    """Text that is not Python gives no statements."""
    try:
        return ast.parse(text)
    except (SyntaxError, ValueError):
        return ast.Module([], [])


def bindings(body: list[Any]) -> Iterator[tuple[str, Any]]:
    """Each name that these statements bind, under any condition, and the statement that binds it."""
    for node in body:
        if isinstance(node, (ast.If, ast.Try)):
            yield from bindings(node.body + node.orelse)
        elif isinstance(node, (ast.Import, ast.ImportFrom)):
            yield from ((it.asname or it.name.partition(".")[0], node) for it in node.names)
        elif isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            yield node.name, node
        else:
            targets = getattr(node, "targets", [getattr(node, "target", getattr(node, "name", None))])
            yield from ((it.id, node) for it in targets if isinstance(it, ast.Name))


@cache
def statements(path: str | None) -> dict[str, list[Any]]:
    """The statements of a file, by the names that they bind."""
    found: dict[str, list[Any]] = {}
    if path is not None and path.endswith((".py", ".pyi")):
        with open(path, "rb") as file:
            for name, node in bindings(parse(file.read()).body):
                found.setdefault(name, []).append(node)
    return found


@cache
def declaring_scope(module: str) -> Scope:
    """A module as a type checker sees it: its stub, or else its source."""
    if stub := stub_file(module):
        return Scope(module, stub, {})
    return module_scope(module) if module in sys.modules else Scope(module, find_file(module), {})


def imported_module(node: ast.ImportFrom, scope: Scope) -> str:
    if not node.level:
        return node.module or ""
    parts = scope.module.split(".") + [""] * ("/__init__." in (scope.path or ""))
    return ".".join(filter(None, [*parts[: -node.level], node.module]))


def imports_of(name: str, scope: Scope) -> Iterator[tuple[str, str]]:
    """Each module that a `from` statement may take this name from, and what it is called there."""
    for node in statements(scope.path).get(name) or statements(scope.path).get("*", []):
        for it in node.names if isinstance(node, ast.ImportFrom) else ():
            if (it.asname or it.name) in (name, "*"):
                yield imported_module(node, scope), name if it.name == "*" else it.name


def look_up(name: str, scope: Scope, imports: int = 0) -> Any:
    """What a module means by a name, even one that it has only for a type checker."""
    if name in scope.names:
        return scope.names[name]
    for module, original in imports_of(name, scope) if imports < MAX_IMPORTS else ():
        if name in statements(scope.path) or not is_standard_name(module):
            found = member(module, original, imports + 1)
            if found is not UNKNOWN:
                return found
    for node in statements(scope.path).get(name, ()):
        if isinstance(node, ast.Import):
            return Module(next((it.name for it in node.names if it.asname == name), name))
        if isinstance(node, ast.ImportFrom):
            return Module(".".join(next(imports_of(name, scope))))
        return definition(name, node, scope)
    return UNKNOWN


def member(module: str, name: str, imports: int = 0) -> Any:
    if (module, name) == ("collections", "abc"):
        return Module("collections.abc")
    if module.partition(".")[0] == "numpy":
        return Module("numpy.typing") if name == "typing" else Form(name)
    if is_standard_name(module):
        return Form(name if module in HINTED_MODULES else "")
    return look_up(name, declaring_scope(module), imports)


@cache
def definition(name: str, node: Any, scope: Scope) -> Any:
    if isinstance(node, ast.ClassDef):
        return class_definition(node, scope)
    value = getattr(node, "value", None)
    if value is None:
        return UNKNOWN
    scope = with_type_parameters(node, scope)
    maker = last_name(value.func) if isinstance(value, ast.Call) else None
    if maker == "TypeVar":
        return type_variable(
            name, value.args[1:] + [it.value for it in value.keywords if it.arg == "bound"], scope
        )
    if maker == "NewType":
        value = value.args[1]
    variables = [it.name for it in getattr(node, "type_params", ())]
    names = [it for it in ast.walk(value) if isinstance(it, ast.Name)]
    for it in sorted(names, key=lambda it: (it.lineno, it.col_offset)):
        made = [getattr(node, "value", None) for node in statements(scope.path).get(it.id, ())]
        if any(isinstance(call, ast.Call) and last_name(call.func) == "TypeVar" for call in made):
            variables.append(it.id)
    return Alias(ast.unparse(value), scope, list(dict.fromkeys(variables)))


def last_name(node: Any) -> str:
    """The last part of `a.b` or `a.b[c]`, or nothing if it is some other expression."""
    node = node.value if isinstance(node, ast.Subscript) else node
    return str(getattr(node, "attr", getattr(node, "id", "")))


def type_variable(name: str, limits: list[Any], scope: Scope) -> Form:
    texts = [ast.unparse(it) for it in limits] or ["object"]
    return Form("TypeVar", [name, *(Alias(it, scope) for it in texts)])


def with_type_parameters(node: Any, scope: Scope) -> Scope:
    variables = {}
    for it in getattr(node, "type_params", ()):
        bound = getattr(it, "bound", None)
        variables[it.name] = type_variable(it.name, items(bound) if bound else [], scope)
    return scope.including(variables)


def type_statement(alias: Any) -> Alias:
    """What `type X = ...` says. Its source is preferred, because asking for its value runs that."""
    scope = module_scope(alias.__module__)
    for node in statements(scope.path).get(alias.__name__, ()):
        if type(node).__name__ == "TypeAlias":
            found: Alias = definition(alias.__name__, node, scope)
            return found
    return Alias(alias.__value__, scope, [it.__name__ for it in alias.__type_params__])


def class_definition(node: ast.ClassDef, scope: Scope) -> Any:
    """The class as it is at run time, unless it is a `TypedDict` or does not exist then."""
    bases = [evaluate(it, scope) for it in node.bases if last_name(it) != node.name]
    records = [it for it in bases if isinstance(it, Form) and it.origin == "TypedDict"]
    if records or "TypedDict" in map(last_name, node.bases):
        is_total = not any(it.arg == "total" and ast.unparse(it.value) == "False" for it in node.keywords)
        fields = [field for it in records for field in it.arguments or ()]
        for name, it in bindings(node.body):
            text = ast.unparse(it.annotation)
            fields.append((name, Alias(text, scope), is_required(text, is_total)))
        return Form("TypedDict", fields)
    if "Protocol" in map(last_name, node.bases) and (name := hints.protocol(set(dict(bindings(node.body))))):
        return Form(name)
    package = scope.module.partition(".")[0]
    return {**module_scope(package).names, **module_scope(scope.module).names}.get(node.name, Form(""))


def is_required(text: str, otherwise: bool) -> bool:
    """Whether a `TypedDict` must have the key that has this annotation."""
    return "NotRequired[" not in text and ("Required[" in text or otherwise)


def evaluate_text(text: str, scope: Scope) -> Any:
    # In a list, the text may have line breaks, or start with a `*`.
    body = parse(f"[{text}\n]").body
    found = getattr(getattr(body[0], "value", None), "elts", []) if len(body) == 1 else []
    return evaluate(found[0], scope) if len(found) == 1 else UNKNOWN


def evaluate(node: Any, scope: Scope) -> Any:
    """An annotation that `Reader` can read, with the same meaning as this expression."""
    found = resolve(node, scope)
    # A name that is taken from a module which cannot be read is some class that calls cannot name.
    return Form("") if isinstance(found, Module) else found


def resolve(node: Any, scope: Scope) -> Any:
    if isinstance(node, ast.Constant):
        return node.value
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitOr):
        return Form("Union", [evaluate(node.left, scope), evaluate(node.right, scope)])
    if isinstance(node, ast.List):
        return [evaluate(item, scope) for item in node.elts]
    if isinstance(node, ast.Starred):
        return Form("Unpack", [evaluate(node.value, scope)])
    if isinstance(node, ast.Name):
        # This spares most modules the reading of their source.
        if node.id in vars(builtins) and node.id not in scope.names:
            return Form(node.id)
        found = look_up(node.id, scope)
        if found is UNKNOWN and node.id in TYPING_NAMES:
            return Form(node.id)
        return Module(node.id) if found is UNKNOWN and node.id in sys.modules else found
    if isinstance(node, ast.Attribute):
        holder = resolve(node.value, scope)
        if isinstance(holder, (Module, type(sys))):
            module = holder.name if isinstance(holder, Module) else holder.__name__
            found = Module("collections.abc") if node.attr == "abc" else member(module, node.attr)
            return Module(f"{module}.{node.attr}") if found is UNKNOWN else found
        return vars(holder).get(node.attr, UNKNOWN) if isinstance(holder, type) else UNKNOWN
    if isinstance(node, ast.Subscript):
        origin = evaluate(node.value, scope)
        is_literal = getattr(origin, "origin", getattr(origin, "_name", None)) == "Literal"
        read = literal if is_literal else evaluate
        return Form(origin, [read(it, scope) for it in items(node.slice)])
    return UNKNOWN


def items(node: ast.expr) -> list[ast.expr]:
    return node.elts if isinstance(node, ast.Tuple) else [node]


def literal(node: ast.expr, scope: Scope) -> Any:
    try:
        return ast.literal_eval(node)
    except ValueError:
        return Alias(ast.unparse(node), scope)
