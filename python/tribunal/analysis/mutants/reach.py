"""Finds the top-level statements that a function can reach by name, in its own file and in its neighbours."""

from __future__ import annotations

import ast
import os
from collections.abc import Iterator
from types import ModuleType

from tribunal.analysis.mutants.source import DEFINITIONS, FUNCTIONS, Source
from tribunal.loader import find_file, is_own

EVERYTHING = "*"
NEVER_TRUE = ("__name__ == '__main__'", "'__main__' == __name__", "TYPE_CHECKING", "typing.TYPE_CHECKING")
SCOPES = (*FUNCTIONS, ast.Lambda)


def is_out_of_bounds(node: ast.AST) -> bool:
    """Whether no frozen case can ever run it, or show what it does."""
    if not isinstance(node, ast.If):
        return False
    test, first = ast.unparse(node.test), node.body[0]
    abstains = isinstance(first, ast.Raise) and first.exc and root_name(first.exc) == "NotImplementedError"
    return bool(abstains) or test in NEVER_TRUE


def children(node: ast.AST) -> Iterator[ast.AST]:
    """A node's children, without annotations and without what is out of bounds."""
    for field, value in ast.iter_fields(node):
        is_barred = field in ("test", "body") and is_out_of_bounds(node)
        if field not in ("annotation", "returns", "type_params") and not is_barred:
            yield from (
                it for it in (value if isinstance(value, list) else [value]) if isinstance(it, ast.AST)
            )


def own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """The node and all below it, but for the insides of the functions and classes that it defines."""
    yield node
    if not isinstance(node, (*DEFINITIONS, ast.Lambda)):
        for child in children(node):
            yield from own_nodes(child)


def root_name(node: ast.AST) -> str:
    """The `a` of `a.b[c](d)`."""
    while isinstance(node, (ast.Attribute, ast.Subscript, ast.Call)):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else ""


def bound_names(statement: ast.AST) -> set[str]:
    nodes = list(own_nodes(statement))
    stored = {it.id for it in nodes if isinstance(it, ast.Name) and isinstance(it.ctx, ast.Store)}
    return stored | {it.name for it in nodes if isinstance(it, DEFINITIONS)}


def used_names(node: ast.AST) -> set[tuple[str, ...]]:
    """The dotted names that it reads from outside itself."""
    if isinstance(node, (ast.Name, ast.Attribute)) and root_name(node):
        parts = ast.unparse(node).split(".")
        if all(map(str.isidentifier, parts)):
            return {tuple(parts)}
    used = {name for child in children(node) for name in used_names(child)}
    if isinstance(node, SCOPES):
        local = {it.arg for it in ast.iter_child_nodes(node.args) if isinstance(it, ast.arg)}
        local.update(*map(bound_names, children(node)))
        local.difference_update(*(it.names for it in ast.walk(node) if isinstance(it, ast.Global)))
        # Defaults are read outside the function.
        return {name for name in used if name[0] not in local} | used_names(node.args)
    return used


def changed_names(nodes: Iterator[ast.AST]) -> set[str]:
    """The names whose objects these nodes fill in, as `a[b] = c`, `a.update(b)` and `@a.register` do."""
    names = set()
    for node in nodes:
        if isinstance(node, (ast.Attribute, ast.Subscript)) and not isinstance(node.ctx, ast.Load):
            names.add(root_name(node))
        elif isinstance(node, ast.Global):
            names.update(node.names)
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            names.add(root_name(node.value) if isinstance(node.value.func, ast.Attribute) else "")
        elif isinstance(node, DEFINITIONS):
            names.update(root_name(it) for it in node.decorator_list if "." in ast.unparse(it).split("(")[0])
    return names


class Module(Source):
    """One of the oracle's own files, and what is reached in it."""

    def __init__(self, name: str, package: str, path: str) -> None:
        super().__init__(name, package, path)
        self.reached: set[ast.stmt] = set()
        self.imports = list(self.find_imports())
        self.definitions = {it.name: it for it in self.tree.body if isinstance(it, DEFINITIONS)}
        self.makers = [(statement, self.names_made_by(statement)) for statement in self.tree.body]

    def find_imports(self) -> Iterator[tuple[str, tuple[str, ...]]]:
        """Each imported name, with the full dotted name that it stands for."""
        for node in ast.walk(self.tree):
            if isinstance(node, ast.Import):
                for alias in node.names:
                    parts = tuple(alias.name.split("."))
                    yield (alias.asname, parts) if alias.asname else (parts[0], parts[:1])
            elif isinstance(node, ast.ImportFrom):
                base = self.package.rsplit(".", node.level - 1)[0] if node.level else ""
                parts = tuple(filter(None, f"{base}.{node.module or ''}".split(".")))
                yield from ((alias.asname or alias.name, (*parts, alias.name)) for alias in node.names)

    def names_made_by(self, statement: ast.stmt) -> set[str]:
        """The names that it binds or fills in, by itself or through a helper that it calls."""
        nodes = list(own_nodes(statement))
        calls: list[ast.expr] = [it.value for it in nodes if isinstance(it, ast.Expr)]
        calls += [call for it in nodes if isinstance(it, DEFINITIONS) for call in it.decorator_list]
        changed = changed_names(iter(nodes))
        for helper in filter(None, (self.definitions.get(root_name(call)) for call in calls)):
            changed |= changed_names(ast.walk(helper))
        return bound_names(statement) | (changed - {name for name, _ in self.imports})


class Reach:
    """Follows names from one function, or from all of a module if that is `EVERYTHING`."""

    def __init__(self, entry: ModuleType, path: str, function: str) -> None:
        self.entry = Module(entry.__name__, entry.__package__ or "", path)
        self.modules = {path: self.entry}
        self.pending = [(self.entry, tuple(function.split(".")))]
        seen = set()
        while self.pending:
            step = self.pending.pop()
            if step not in seen:
                seen.add(step)
                self.follow(*step)

    def belongs(self, name: str, path: str) -> bool:
        """Whether a module is part of the oracle: the user's own, or in the function's package."""
        is_in_package = self.entry.package and name.split(".")[0] == self.entry.package.split(".")[0]
        return bool(is_in_package) or is_own(path)

    def follow(self, module: Module, name: tuple[str, ...]) -> None:
        first, rest = name[0], name[1:]
        for statement, names in module.makers:
            if statement not in module.reached and names and (first in names or first == EVERYTHING):
                module.reached.add(statement)
                self.pending += [(module, used) for used in used_names(statement)]
        for alias, target in module.imports:
            if alias == EVERYTHING:
                self.follow_import((*target[:-1], *name))
            elif first in (alias, EVERYTHING):
                self.follow_import((*target, *rest))

    def follow_import(self, name: tuple[str, ...]) -> None:
        for length in range(1, len(name) + 1):
            if module := self.own_module(".".join(name[:length])):
                self.pending.append((module, name[length:] or (EVERYTHING,)))

    def own_module(self, name: str) -> Module | None:
        path = find_file(name)
        if not path or not path.endswith(".py") or not self.belongs(name, path):
            return None
        path = os.path.normpath(path)
        if path not in self.modules:
            package = name if path.endswith("/__init__.py") else name.rpartition(".")[0]
            self.modules[path] = Module(name, package, path)
        return self.modules[path]
