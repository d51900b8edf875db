"""Puts a probe on each branch of the functions in a syntax tree. It changes the tree in one pass."""

from __future__ import annotations

import _ast as ast

from tribunal.probes.nodes import CODE_FIELDS, SCOPES, call_hook, defaults_of, first_line, is_docstring, made

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from tribunal.probes.program import Source

OR, NOT = ast.Or(), ast.Not()
# An expression that is heavier than this is not compiled twice. Nor may one be that has a scope of its own.
MAX_WEIGHT = 2
SCOPE_WEIGHT = MAX_WEIGHT + 1


class Function:
    """A function or a lambda that has probes."""

    def __init__(self, node: Any, source: Source, parent: Function | None, classes: list[str]) -> None:
        self.node, self.source, self.parent = node, source, parent
        self.name: str = getattr(node, "name", "<lambda>")
        self.full_name: str = ".".join([*([parent.full_name] if parent else classes), self.name])
        self.line = first_line(node)
        # What `place_of` gives for its code.
        self.place = source.filename, self.line, self.name
        self.branches: list[int] = []
        # For each of those: its line, and what leads there.
        self.ways: list[tuple[int, str]] = []


class BranchRewriter:
    """A method named after a class of node gives what stands in such a node's place, within a function."""

    source: Source

    def __init__(self) -> None:
        self.next_probe = 0
        self.functions: list[Function] = []
        self.function: Function | None = None
        self.classes: list[str] = []
        # The import statements within the functions.
        self.imports: list[Any] = []
        # How much it would cost to compile twice all that has been visited. It never falls.
        self.weight = 0
        self.visitors: dict[type, Callable[[Any], Any]] = {
            getattr(ast, name[6:]): getattr(self, name)
            for name in dir(self)
            if name.startswith("visit_") and hasattr(ast, name[6:])
        }

    def rewrite(self, statement: Any, source: Source) -> None:
        self.source, self.function, self.imports, self.classes = source, None, [], []
        self.find_functions(statement)

    def find_functions(self, node: Any) -> None:
        """Code outside functions has run already, so it gets no probes."""
        if type(node) in SCOPES:
            self.visit_FunctionDef(node)
            return
        outer = self.classes
        if type(node) is ast.ClassDef:
            self.classes = [*outer, node.name]
        for field in CODE_FIELDS[type(node)]:
            value = getattr(node, field)
            for child in value if type(value) is list else (value,):
                self.find_functions(child)
        self.classes = outer

    def visit(self, node: Any) -> Any:
        return self.visitors.get(type(node), self.descend)(node)

    def descend(self, node: Any) -> Any:
        visitor, descend = self.visitors.get, self.descend
        for field in CODE_FIELDS[type(node)]:
            value = getattr(node, field)
            if type(value) is list:
                if value:
                    value[:] = [visitor(type(it), descend)(it) for it in value]
            elif CODE_FIELDS[type(value)]:
                setattr(node, field, visitor(type(value), descend)(value))
        return node

    def reserve(self, count: int) -> int:
        """The first of so many new probe numbers."""
        self.next_probe += count
        return self.next_probe - count

    def branch(self, place: Any, way: str, line: int = 0, hook: str = "$hit") -> Any:
        """A call that fires a new branch's probe and gives None."""
        assert self.function
        self.function.branches.append(probe := self.reserve(1))
        self.function.ways.append((line or place.lineno, way))
        return call_hook(hook, place, probe)

    def probe_block(self, block: list[Any], owner: Any, way: str, hook: str = "$hit") -> None:
        place = block[0] if block else owner
        block.insert(0, made(ast.Expr, place, self.branch(place, way, owner.lineno, hook)))

    def probed(self, value: Any, way: str) -> Any:
        """`None or value` is `value`, which is not asked for its truth."""
        return made(ast.BoolOp, value, OR, [self.branch(value, way), value])

    def visit_FunctionDef(self, node: Any) -> Any:
        outer = self.function
        self.function = Function(node, self.source, outer, self.classes)
        self.functions.append(self.function)
        self.note_defaults(defaults_of(node.args))
        if type(node) is ast.Lambda:
            node.body = made(
                ast.BoolOp, node.body, OR, [self.branch(node.body, "called"), self.visit(node.body)]
            )
        else:
            entry = made(ast.Expr, node.body[0], self.branch(node.body[0], "called", node.lineno))
            node.body = [self.visit(it) for it in node.body]
            node.body.insert(int(is_docstring(node.body[0])), entry)
        self.function = outer
        self.weight += SCOPE_WEIGHT
        return node

    visit_AsyncFunctionDef = visit_Lambda = visit_FunctionDef

    def note_defaults(self, defaults: dict[ast.arg, ast.expr]) -> None:
        """A subclass may learn from the defaults."""

    def visit_If(self, node: Any) -> Any:
        self.descend(node)
        # The arms of an `elif` speak for it, and `while True` never ends by its test.
        is_elif = len(node.orelse) == 1 and type(node.orelse[0]) is ast.If
        taken, not_taken = ("true", "false") if type(node) is ast.If else ("entered", "run to its end")
        self.probe_block(node.body, node, taken)
        if not is_elif and type(getattr(node, "test", None)) is not ast.Constant:
            self.probe_block(node.orelse, node, not_taken)
        return node

    visit_While = visit_For = visit_AsyncFor = visit_If

    def visit_ExceptHandler(self, node: Any) -> Any:
        self.probe_block(self.descend(node).body, node, "caught", "$caught")
        return node

    def visit_match_case(self, node: Any) -> Any:
        self.probe_block(self.descend(node).body, node.pattern, "matched")
        return node

    def visit_IfExp(self, node: Any) -> Any:
        self.descend(node)
        node.body, node.orelse = self.probed(node.body, "true"), self.probed(node.orelse, "false")
        return node

    def visit_BoolOp(self, node: Any) -> Any:
        word = "`and`" if type(node.op) is ast.And else "`or`"
        for index, value in enumerate(self.descend(node).values[1:], 1):
            node.values[index] = self.probed(value, f"as far as operand {index + 1} of {word}")
        return node

    def visit_comprehension(self, node: Any) -> Any:
        conditions, node.ifs = self.descend(node).ifs, []
        for condition in conditions:
            node.ifs.append(made(ast.BoolOp, condition, OR, [condition, self.branch(condition, "false")]))
            node.ifs.append(made(ast.UnaryOp, condition, NOT, self.branch(condition, "true")))
        self.weight += SCOPE_WEIGHT
        return node

    def visit_Import(self, node: Any) -> Any:
        self.imports.append(node)
        return node

    visit_ImportFrom = visit_Import
