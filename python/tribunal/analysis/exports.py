"""Picks the constants among a module's public names."""

from __future__ import annotations

import ast
import os
import sys

from tribunal import public
from tribunal.analysis.typed.annotations import is_type_form

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

# These say something of the module itself, and a port has its own.
ABOUT_THE_MODULE = ("version", "version_info", "version_tuple", "type_checking")
SCALARS = (type(None), bool, int, float, complex, str, bytes)
CONTAINERS = (tuple, frozenset, list, set, dict)
SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.expr)
MAX_DEPTH = 16


def is_constant(module: Any, name: str) -> bool:
    """Whether it is a value that a port could have too."""
    value = getattr(module, name)
    if callable(value) or isinstance(value, type(sys)) or is_type_form(value):
        return False
    is_alias = "TypeAlias" in str(vars(module).get("__annotations__", {}).get(name))
    if is_alias or type(value) is getattr(sys.modules.get("types"), "UnionType", None):
        return False
    return not name.startswith("__") and name.lower() not in ABOUT_THE_MODULE and not locates(module, value)


def locates(module: Any, value: object) -> bool:
    """Whether it is a path that comes of where the module is."""
    file = vars(module).get("__file__")
    text = os.fspath(value) if isinstance(value, (str, os.PathLike)) else None
    if not file or not isinstance(text, str) or not os.path.isabs(text):
        return False
    folder = os.path.dirname(os.path.abspath(file))
    is_above = len(text) > 1 and folder.startswith(os.path.join(text, ""))
    return is_above or os.path.join(text, "").startswith(os.path.join(folder, ""))


def own_plain(module: Any, names: list[str]) -> list[str]:
    """Those of the constants that the module defines, and that hold only built-in types."""
    names = [name for name in names if is_plain(value := getattr(module, name)) and not is_store(value)]
    assigned, bound = bindings(module) if names else (set(), set())
    return [name for name in names if name in assigned or not (name in bound or is_foreign(module, name))]


def is_plain(value: Any, depth: int = 0) -> bool:
    if type(value) not in CONTAINERS:
        return type(value) in SCALARS
    items = [*value, *value.values()] if isinstance(value, dict) else value
    return depth < MAX_DEPTH and all(is_plain(item, depth + 1) for item in items)


def is_store(value: object) -> bool:
    """An empty list, set or dict is there to be filled, as a cache is."""
    return isinstance(value, (list, set, dict)) and not value


def bindings(module: Any) -> tuple[set[str], set[str]]:
    """The names that the module's source assigns outside any loop, and all that it stores, as `for` does."""
    try:
        with open(module.__file__, "rb") as file:
            tree = ast.parse(file.read())
    except (AttributeError, OSError, SyntaxError, TypeError, ValueError):  # It has no Python source.
        return set(), set()
    return {name for node in assignments(tree) for name in stored(node)}, stored(tree)


def assignments(node: ast.AST) -> Iterator[ast.AST]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, (ast.Assign, ast.AnnAssign)):
            yield child
        elif not isinstance(child, (*SCOPES, ast.For, ast.While)):
            yield from assignments(child)


def stored(node: ast.AST) -> set[str]:
    return {it.id for it in ast.walk(node) if isinstance(it, ast.Name) and isinstance(it.ctx, ast.Store)}


def is_foreign(module: Any, name: str) -> bool:
    """Whether a module of another package has the same object under this name."""
    family, value = public.family(module.__name__), getattr(module, name)
    others = [it for key, it in list(sys.modules.items()) if public.family(key) != family]
    return any(type(it) is type(sys) and vars(it).get(name, public.MISSING) is value for it in others)
