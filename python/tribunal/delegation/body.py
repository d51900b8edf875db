"""Reads from a function's source which helpers give its result, and how much it does by itself."""

from __future__ import annotations

import _ast  # Importing `ast` would slow every start of an oracle.

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

# The functions and methods that only put a result into another type.
CONVERSIONS = {"bool", "bytes", "cast", "dict", "float", "int", "join", "list", "set", "str", "tuple"}


def definitions_in_file(path: str) -> dict[int, Any]:
    """The syntax tree of each function, by its first line. There are none if the source cannot be read."""
    try:
        with open(path, "rb") as file:
            tree = compile(file.read(), path, "exec", _ast.PyCF_ONLY_AST, dont_inherit=True)
    except (OSError, SyntaxError, ValueError):
        return {}
    return dict(definitions_in(tree))


def definitions_in(node: Any) -> Iterator[tuple[int, Any]]:
    if isinstance(node, (_ast.FunctionDef, _ast.AsyncFunctionDef)):
        yield min(it.lineno for it in (node, *node.decorator_list)), node
    else:
        for statement in statements_in(node):
            yield from definitions_in(statement)


def statements_in(node: Any) -> list[Any]:
    parts = (getattr(node, name, None) for name in ("body", "handlers", "orelse", "finalbody"))
    return [statement for part in parts if isinstance(part, list) for statement in part]


class Result:
    """A call whose result a function returns on some line. It is plain if it is given only variables."""

    def __init__(self, call: Any, line: int) -> None:
        self.line = line
        self.is_plain = all(isinstance(it, _ast.Name) for it in arguments_of(call))
        # The repr of each argument that is a constant, by its position or its keyword.
        arguments = [*enumerate(call.args), *((it.arg, it.value) for it in call.keywords)]
        self.constants = {key: repr(it.value) for key, it in arguments if isinstance(it, _ast.Constant)}


class Body:
    """Which helpers give a function's result, and how many lines do more than check and call."""

    def __init__(self, definition: Any, helpers: set[str]) -> None:
        self.helpers = helpers
        self.results: dict[str, Result] = {}
        self.variables: dict[str, list[Any]] = {}
        self.lines = definition and sum(map(self.work_in, definition.body))
        self.last_line = definition and definition.body[-1].lineno

    def is_main(self, result: Result) -> bool:
        """False for an early way out, before the function's own work."""
        return not self.lines or result.line >= self.last_line

    def work_in(self, statement: Any) -> int:
        if isinstance(statement, (_ast.If, _ast.Try, _ast.ExceptHandler, _ast.With)):
            return sum(map(self.work_in, statements_in(statement)))
        if isinstance(statement, (_ast.Raise, _ast.Assert, _ast.Import, _ast.ImportFrom, _ast.Pass)):
            return 0
        value = getattr(statement, "value", None)
        if isinstance(statement, _ast.Return) or isinstance(value, _ast.YieldFrom):
            self.note_result(value, statement.lineno)
        elif isinstance(statement, (_ast.Assign, _ast.AnnAssign)):
            for target in getattr(statement, "targets", None) or [statement.target]:  # type: ignore[union-attr]
                self.variables.setdefault(getattr(target, "id", ""), []).append(value)
        elif not isinstance(statement, _ast.Expr):
            return int(statement.end_lineno - statement.lineno + 1)
        return int(not self.only_passes_on(value))

    def note_result(self, value: Any, line: int) -> None:
        if isinstance(value, _ast.Name):
            for assigned in self.variables.pop(value.id, ()):
                self.note_result(assigned, line)
        elif isinstance(value, _ast.Call) and name_of(value.func) in self.helpers:
            result, other = Result(value, line), self.results.get(name_of(value.func))
            result.constants = dict(result.constants.items() & (other or result).constants.items())
            self.results[name_of(value.func)] = result
        else:
            for part in self.parts_passed_on(value) or ():
                self.note_result(part, line)

    def only_passes_on(self, value: Any) -> bool:
        if value is None or isinstance(value, (_ast.Name, _ast.Constant)):
            return True
        if isinstance(value, _ast.Call) and (name_of(value.func) in self.helpers or is_constructor(value)):
            return all(map(self.only_passes_on, [value.func, *arguments_of(value)]))
        parts = [value.value] if isinstance(value, _ast.Attribute) else self.parts_passed_on(value)
        return parts is not None and all(map(self.only_passes_on, parts))

    @staticmethod
    def parts_passed_on(value: Any) -> list[Any] | None:
        """The parts of an expression that it gives as they are, or only converts to another type."""
        if isinstance(value, (_ast.Await, _ast.YieldFrom)):
            return [value.value]
        if isinstance(value, _ast.IfExp):
            return [value.body, value.orelse]
        if isinstance(value, _ast.Call) and name_of(value.func) in CONVERSIONS:
            return arguments_of(value)
        return None


def name_of(function: Any) -> str:
    return str(getattr(function, "attr", None) or getattr(function, "id", ""))


def is_constructor(call: Any) -> bool:
    return name_of(call.func).lstrip("_")[:1].isupper()


def arguments_of(call: Any) -> list[Any]:
    values = [*call.args, *(keyword.value for keyword in call.keywords)]
    return [it.value if isinstance(it, _ast.Starred) else it for it in values]
