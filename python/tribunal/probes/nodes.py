"""Makes the syntax-tree nodes of probes, walks trees quickly, and tells what a node is."""

from __future__ import annotations

import _ast as ast

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

LOAD = ast.Load()
SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
# These fields hold no code that runs as a part of a function. Patterns and annotations must stay as they are.
LEFT_ALONE = frozenset(
    """annotation arg asname attr conversion ctx id is_async kind kwd_attrs level module name names op ops
    pattern returns simple str type_comment type_params""".split()
)


class Inserted(ast.Constant):
    """A constant that is a probe's, and not the source's."""


class CodeFields(dict):  # type: ignore[type-arg]
    """The fields that may hold code, for each class of node. A class that is no node has none."""

    def __missing__(self, cls: type) -> list[str]:
        is_leaf = issubclass(cls, ast.Constant) or cls.__name__ == "TypeAlias"
        fields = self[cls] = (
            [] if is_leaf else [it for it in getattr(cls, "_fields", ()) if it not in LEFT_ALONE]
        )
        return fields


CODE_FIELDS = CodeFields()


def children(node: Any) -> Iterator[Any]:
    for field in CODE_FIELDS[type(node)]:
        value = getattr(node, field)
        if type(value) is list:
            yield from filter(None, value)
        elif value is not None:
            yield value


def made(cls: Any, place: Any, *fields: Any) -> Any:
    """A new node, which stands where `place` does."""
    node = cls(*fields)
    node.lineno, node.end_lineno = place.lineno, place.end_lineno
    node.col_offset, node.end_col_offset = place.col_offset, place.end_col_offset
    return node


def call_hook(name: str, place: Any, site: int, *arguments: Any) -> Any:
    return made(
        ast.Call, place, made(ast.Name, place, name, LOAD), [made(Inserted, place, site), *arguments], []
    )


def first_line(node: Any) -> int:
    """Decorators count, as they do for the first line of a function's code."""
    line: int = (getattr(node, "decorator_list", None) or [node])[0].lineno
    return line


def last_name(node: Any) -> str:
    """The `c` of `a(b).c`, or nothing for an expression that ends in no name."""
    return node.id if type(node) is ast.Name else node.attr if type(node) is ast.Attribute else ""


def defaults_of(parameters: ast.arguments) -> dict[ast.arg, ast.expr]:
    """The default of each parameter that has one."""
    positional = zip(reversed(parameters.posonlyargs + parameters.args), reversed(parameters.defaults))
    pairs = (*positional, *zip(parameters.kwonlyargs, parameters.kw_defaults))
    return {parameter: default for parameter, default in pairs if default}


def is_text(node: Any) -> bool:
    return type(node) is ast.Constant and type(node.value) in (str, bytes)


def is_constant(node: Any) -> bool:
    return type(node.operand if type(node) is ast.UnaryOp else node) is ast.Constant


def is_docstring(statement: Any) -> bool:
    return type(statement) is ast.Expr and type(statement.value) is ast.Constant
