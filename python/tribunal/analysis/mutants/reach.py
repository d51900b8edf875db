"""Finds the top-level statements to mutate: those with probes, and those that make what they name."""

from __future__ import annotations

import ast
import functools
import os
import sys
from collections.abc import Iterable, Iterator

from tribunal.analysis.mutants.source import DEFINITIONS, Source
from tribunal.loader import find_file
from tribunal.probes.nodes import SCOPES
from tribunal.probes.program import Program
from tribunal.probes.reach import REFLECTION

EVERYTHING = "*"
NEVER_TRUE = ("__name__ == '__main__'", "'__main__' == __name__", "TYPE_CHECKING", "typing.TYPE_CHECKING")


@functools.cache
def is_out_of_bounds(node: ast.AST) -> bool:
    """Whether no frozen case can ever run it, or show what it does."""
    if not isinstance(node, ast.If):
        return False
    first, is_simple = node.body[0], isinstance(node.test, (ast.Name, ast.Attribute, ast.Compare))
    abstains = isinstance(first, ast.Raise) and first.exc and root_name(first.exc) == "NotImplementedError"
    return bool(abstains) or (is_simple and ast.unparse(node.test) in NEVER_TRUE)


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


def dotted_name(node: ast.AST) -> str:
    """The text of a name such as `a.b.c`, or nothing for any other expression."""
    if isinstance(node, ast.Attribute):
        holder = dotted_name(node.value)
        return holder and f"{holder}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""


def bound_names(statement: ast.AST) -> set[str]:
    nodes = list(own_nodes(statement))
    stored = {it.id for it in nodes if isinstance(it, ast.Name) and isinstance(it.ctx, ast.Store)}
    return stored | {it.name for it in nodes if isinstance(it, DEFINITIONS)}


def used_names(node: ast.AST) -> set[tuple[str, ...]]:
    """The dotted names that it reads from outside itself."""
    if name := dotted_name(node):
        return {tuple(name.split("."))}
    used = {name for child in children(node) for name in used_names(child)}
    if isinstance(node, SCOPES):
        local = {it.arg for it in ast.iter_child_nodes(node.args) if isinstance(it, ast.arg)}
        local.update(*map(bound_names, children(node)))
        local.difference_update(*(it.names for it in ast.walk(node) if isinstance(it, ast.Global)))
        # Defaults are read outside the function.
        return {name for name in used if name[0] not in local} | used_names(node.args)
    return used


def changed_names(nodes: Iterable[ast.AST]) -> set[str]:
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


def real_name(name: str) -> str:
    """A module may be listed under another name than its own, as `os.path` is."""
    return str(getattr(sys.modules.get(name), "__name__", name))


class Module(Source):
    """One of the oracle's own files, and what is reached in it."""

    def __init__(self, name: str, package: str, path: str) -> None:
        super().__init__(name, package, path)
        self.reached: set[ast.stmt] = set()
        self.imports = list(self.find_imports())
        self.definitions = {it.name: it for it in self.tree.body if isinstance(it, DEFINITIONS)}
        self.makers = [(statement, self.names_made_by(statement)) for statement in self.tree.body]

    def find_imports(self) -> Iterator[tuple[str, tuple[str, ...], tuple[str, ...]]]:
        """Each imported name, the parts of its module's name, and its name there, unless it is the module."""
        for node in self.nodes:
            if isinstance(node, ast.Import):
                for alias in node.names:
                    parts = tuple(alias.name.split("."))
                    yield (alias.asname, parts, ()) if alias.asname else (parts[0], parts[:1], ())
            elif isinstance(node, ast.ImportFrom):
                base = self.package.rsplit(".", node.level - 1)[0] if node.level else ""
                parts = tuple(filter(None, f"{base}.{node.module or ''}".split(".")))
                yield from ((alias.asname or alias.name, parts, (alias.name,)) for alias in node.names)

    def names_made_by(self, statement: ast.stmt) -> set[str]:
        """The names that it binds or fills in, by itself or through a helper that it calls."""
        nodes = list(own_nodes(statement))
        calls: list[ast.expr] = [it.value for it in nodes if isinstance(it, ast.Expr)]
        calls += [call for it in nodes if isinstance(it, DEFINITIONS) for call in it.decorator_list]
        changed = changed_names(nodes)
        for helper in filter(None, (self.definitions.get(root_name(call)) for call in calls)):
            changed |= changed_names(ast.walk(helper))
        return bound_names(statement) | (changed - {name for name, _, _ in self.imports})


class Reach:
    """Follows names from all that has probes, and from one function, or a whole module for `EVERYTHING`."""

    def __init__(self, program: Program, path: str, function: str, submodules: list[str]) -> None:
        self.scope = scope = program.scope
        self.entry = Module(scope.module.__name__, scope.module.__package__ or "", path)
        self.modules = {path: self.entry}
        self.pending = [(self.entry, tuple(function.split(".")))]
        self.pending += [(it, (EVERYTHING,)) for it in map(self.own_module, submodules) if it]
        for source in program.sources.values():
            known = self.modules.get(os.path.normpath(source.path))
            if module := known or self.own_module(str(source.module_name)):
                lines = {statement.lineno for statement in source.rewritten}
                for statement in (it for it in module.tree.body if it.lineno in lines):
                    self.take(module, statement)
        seen = set()
        while self.pending:
            step = self.pending.pop()
            if step not in seen:
                seen.add(step)
                self.follow(*step)

    def take(self, module: Module, statement: ast.stmt) -> None:
        if statement not in module.reached:
            module.reached.add(statement)
            self.pending += [(module, used) for used in used_names(statement)]

    def follow(self, module: Module, name: tuple[str, ...]) -> None:
        first, rest = name[0], name[1:]
        for statement, names in module.makers:
            if names and (first in names or first == EVERYTHING or first in REFLECTION):
                self.take(module, statement)
        for alias, home, member in module.imports:
            if alias == EVERYTHING:
                self.follow_import(home, name)
            elif first in (alias, EVERYTHING):
                self.follow_import(home, (*member, *rest))

    def follow_import(self, home: tuple[str, ...], inner: tuple[str, ...]) -> None:
        """The packages above `home` are not searched. They may import from it, which would never end."""
        name = (*home, *inner)
        for length in range(1, len(name) + 1):
            if (module := self.own_module(".".join(name[:length]))) and length >= len(home):
                self.pending.append((module, name[length:] or (EVERYTHING,)))

    def own_module(self, name: str) -> Module | None:
        path = find_file(name)
        if not path or not path.endswith(".py") or not self.scope.leads_through(real_name(name), path):
            return None
        name, path = real_name(name), os.path.normpath(path)
        if path not in self.modules:
            package = name if path.endswith("/__init__.py") else name.rpartition(".")[0]
            self.modules[path] = Module(name, package, path)
        return self.modules[path]
