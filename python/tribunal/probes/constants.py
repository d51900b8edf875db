"""Lists the constants of the functions that a study has run, with those of the tables that they name."""

from __future__ import annotations

import _ast as ast
import _operator as operator

from tribunal.probes.nodes import SCOPES, children, is_docstring
from tribunal.probes.reach import ModuleType, namespace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

    from tribunal.probes.program import Source
    from tribunal.probes.rewrite import Function
    from tribunal.wire import Json

# These are limits for one function, and for one table that is read from memory.
MAX_CONSTANTS = 2000
MAX_ITEMS = 256
MAX_LENGTH = 256
MAX_DEPTH = 4
SCALARS = (str, bytes, int, float)
WIDEST_POWER = 128
OPERATORS: dict[type, Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Pow: operator.pow,
    ast.LShift: operator.lshift,
}


def operand(value: Any) -> Json | None:
    """A value as the harness reads it, or None if it has no form for it."""
    if type(value) is int:
        return {"int": value} if value.bit_length() < 128 else None
    if type(value) is float:
        return {"float": value} if value - value == 0 else None
    # Each byte is sent as the character with its number, which is far less work than a list of numbers.
    return {"text": (value.encode(errors="replace") if type(value) is str else value).decode("latin-1")}


def integer(node: ast.AST) -> int | None:
    """The value of a constant expression such as `2**53 - 1`."""
    if isinstance(node, ast.Constant) and type(node.value) is int:
        return node.value if node.value.bit_length() <= WIDEST_POWER else None
    if not isinstance(node, ast.BinOp) or type(node.op) not in OPERATORS:
        return None
    left, right = integer(node.left), integer(node.right)
    if left is None or right is None or left.bit_length() > WIDEST_POWER:
        return None
    if isinstance(node.op, (ast.Pow, ast.LShift)) and not 0 <= right <= WIDEST_POWER:
        return None
    return OPERATORS[type(node.op)](left, right)


def scalar(node: Any) -> Any:
    """The text or number that a node stands for, if it does."""
    if type(node) is ast.Constant:
        return node.value if type(node.value) in SCALARS else None
    if type(node) is ast.UnaryOp and type(node.op) is ast.USub:
        value = scalar(node.operand)
        return -value if type(value) in (int, float) else None
    return integer(node) if type(node) is ast.BinOp else None


def find_tables(statements: Iterable[Any], tables: dict[str, list[Any]], prefix: str = "") -> None:
    """Note what is assigned to each name outside functions. A name in a class gets a dot before it."""
    for node in statements:
        if type(node) in (ast.Assign, ast.AnnAssign, ast.AugAssign):
            targets: list[Any] = node.targets if type(node) is ast.Assign else [node.target]
            for target in targets:
                is_item = type(target) is ast.Subscript
                holder = target.value if is_item else target
                if type(holder) is ast.Name and node.value:
                    parts = [target.slice, node.value] if is_item else [node.value]
                    tables.setdefault(prefix + holder.id, []).extend(parts)
        elif type(node) not in SCOPES and not isinstance(node, ast.expr):
            find_tables(children(node), tables, "." if type(node) is ast.ClassDef else prefix)


class Constants:
    def __init__(self, functions: list[Function]) -> None:
        self.unreported = {it.branches[0]: it for it in functions}
        self.tables: dict[Source, dict[str, list[Any]]] = {}

    def of_new_functions(self, trace: list[int]) -> Json:
        """The constants and their families, for the functions that were entered and are not yet reported."""
        functions = [self.unreported.pop(it) for it in sorted(self.unreported.keys() & trace)]
        readers = []
        for function in sorted(functions, key=lambda it: (it.source.filename, it.line)):
            if function.source not in self.tables:
                find_tables(function.source.statements, self.tables.setdefault(function.source, {}))
            readers.append(Reader(function.node, self.tables[function.source], function.source.globals))
        return describe(readers)


def describe(readers: list[Reader]) -> Json:
    families = map(operands, dict.fromkeys(family for reader in readers for family in reader.families))
    return {
        "constants": operands(value for reader in readers for value in reader.values[:MAX_CONSTANTS]),
        "families": [family for family in families if len(family) > 1],
    }


def operands(values: Iterable[Any]) -> list[Json]:
    short = (it for it in values if type(it) in (int, float) or 0 < len(it) <= MAX_LENGTH)
    return list(filter(None, map(operand, short)))


class Reader:
    """Reads one function or statement. The constants of any probes in it are of another class."""

    def __init__(self, node: Any, tables: dict[str, list[Any]], space: dict[str, Any]) -> None:
        self.tables, self.globals = tables, space
        self.values: list[Any] = []
        self.families: list[tuple[Any, ...]] = []
        self.expanded: set[str] = set()
        try:
            self.read_all(children(node))
        except RecursionError:
            pass

    def read_all(self, nodes: Iterable[Any]) -> None:
        for node in nodes:
            if len(self.values) < MAX_CONSTANTS:
                self.read(node)

    def read(self, node: Any) -> None:
        cls = type(node)
        if cls is ast.Name:
            self.expand(node.id, self.globals.get(node.id))
        elif (value := scalar(node)) is not None:
            self.values.append(value)
        elif cls is ast.Constant:
            self.read_value(node.value)
        elif cls is ast.Attribute:
            self.read(node.value)
            holder: Any = self.globals.get(node.value.id) if type(node.value) is ast.Name else None
            self.expand(
                f".{node.attr}", namespace(holder).get(node.attr) if type(holder) is ModuleType else None
            )
        elif cls is ast.IfExp and getattr(node.test, "id", None) == "$studying":
            self.read(node.orelse)
        elif cls is ast.Dict:
            self.add_family(map(scalar, node.keys))
            self.read_all(filter(None, (it for pair in zip(node.keys, node.values) for it in pair)))
        elif cls is ast.Assert:
            self.read(node.test)
        elif cls not in (ast.Raise, ast.FunctionDef, ast.AsyncFunctionDef) and not is_docstring(node):
            if cls in (ast.List, ast.Tuple, ast.Set):
                self.add_family(map(scalar, node.elts))
            elif cls is ast.Call:
                self.add_family(it.arg for it in node.keywords)
            elif cls is ast.keyword and node.arg:
                self.values.append(node.arg)
            self.read_all(children(node))

    def add_family(self, values: Iterable[Any]) -> None:
        family = tuple(it for it in values if type(it) in SCALARS)[:MAX_ITEMS]
        if len(family) > 1:
            self.families.append(family)

    def expand(self, name: str, value: Any) -> None:
        """Put a table's constants in place of its name. What is imported or computed is read from memory."""
        if name in self.expanded or name.lstrip(".").startswith("__"):
            return
        self.expanded.add(name)
        count = len(self.values)
        self.read_all(self.tables.get(name, ()))
        if len(self.values) == count:
            self.read_value(value)

    def read_value(self, value: Any, depth: int = 0) -> None:
        if type(value) in SCALARS:
            self.values.append(value)
        elif type(value) in (dict, list, tuple, set, frozenset) and depth < MAX_DEPTH:
            items = [it for _, it in zip(range(MAX_ITEMS), value)]
            self.add_family(items)
            for item in (
                (it for pair in zip(items, value.values()) for it in pair) if type(value) is dict else items
            ):
                if len(self.values) < MAX_CONSTANTS:
                    self.read_value(item, depth + 1)
