"""Edits of what a function works out: its arithmetic, assignments, results, calls and statements."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from tribunal.analysis.mutants.reach import Module, dotted_name
from tribunal.analysis.mutants.source import Edit
from tribunal.probes.nodes import is_text, last_name

OTHER_OPERATOR: dict[type[ast.operator], str] = {
    ast.Add: "-",
    ast.Sub: "+",
    ast.Mult: "+",
    ast.Div: "*",
    ast.FloorDiv: "*",
    ast.Mod: "//",
    ast.Pow: "*",
    ast.LShift: ">>",
    ast.RShift: "<<",
    ast.BitAnd: "|",
    ast.BitOr: "&",
    ast.BitXor: "|",
}
NO_DATA = frozenset("self cls NotImplemented bool bytes dict float int len list set str tuple".split())
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp)
# The expressions that are emptied. Any other is made of parts that have mutants, or has no empty form.
COMPUTED = (ast.Name, ast.Attribute, ast.Subscript, ast.Call, ast.BinOp, ast.JoinedStr, *COMPREHENSIONS)
# These calls mostly give what they got in another form, or are about a class. An edit would show little.
CONVERSIONS = frozenset("bool bytes cast dict frozenset iter list str tuple".split())
REFLECTION = frozenset("callable getattr hasattr isinstance issubclass setattr super type".split())
# These methods give a changed copy of a text.
TEXT_METHODS = frozenset(
    """capitalize casefold expandtabs ljust lower lstrip removeprefix removesuffix replace rjust rstrip strip
    title translate upper zfill""".split()
)
# Stands among the names that a function has bound, if it is one that gives an object its first attributes.
IN_CONSTRUCTOR = "(constructor)"


def is_sequence(node: ast.AST) -> bool:
    if isinstance(node, ast.BinOp):
        return is_sequence(node.left) or is_sequence(node.right)
    return is_text(node) or isinstance(node, (ast.JoinedStr, ast.List, ast.Tuple, ast.ListComp))


class Computations:
    def __init__(self, module: Module) -> None:
        self.module = module
        self.is_type_rebound = any(
            (isinstance(it, ast.arg) and it.arg == "type")
            or (isinstance(it, ast.Name) and it.id == "type" and isinstance(it.ctx, ast.Store))
            for it in module.nodes
        )

    def arithmetic(self, node: ast.AST) -> Iterator[Edit]:
        module = self.module
        if isinstance(node, ast.BinOp) and type(node.op) in OTHER_OPERATOR:
            if not is_sequence(node):
                span = module.between(node.left, node.right)
                yield Edit("arithmetic", *span, OTHER_OPERATOR[type(node.op)], node)
            # To drop a small number that is added would show no more than to change it by one.
            is_step = isinstance(node.op, (ast.Add, ast.Sub)) and getattr(node.right, "value", None) == 1
            if not is_step:
                yield module.unwrap("dropped operand", node, node.left)
        elif isinstance(node, ast.UnaryOp) and isinstance(node.op, (ast.USub, ast.Invert)):
            if not isinstance(node.operand, ast.Constant):
                yield module.unwrap("arithmetic", node, node.operand)
        elif isinstance(node, ast.Slice):
            for bound in (node.lower, node.upper, node.step):
                if bound and not isinstance(bound, ast.Constant):
                    yield Edit("dropped bound", *module.outer_span(bound), "", bound)

    def statement(self, node: ast.stmt, bound_before: set[str], is_whole_guard: bool) -> Iterator[Edit]:
        """`is_whole_guard` says that it is all that an `if` does, whose own mutant drops it already."""
        module = self.module
        is_dropped = isinstance(node, (ast.Raise, ast.Break, ast.Continue, ast.AugAssign))
        if isinstance(node, ast.AugAssign) and type(node.op) in OTHER_OPERATOR:
            span = module.between(node.target, node.value)
            yield Edit("assignment", *span, "=", node)
            if not is_sequence(node.value):
                yield Edit("arithmetic", *span, OTHER_OPERATOR[type(node.op)] + "=", node)
        elif isinstance(node, (ast.Assign, ast.AnnAssign)) and node.value:
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            # Without its first assignment, a variable could only fail to be found.
            is_dropped = all(self.is_update(it, bound_before) for it in targets)
            if not is_dropped and not isinstance(targets[0], (ast.Tuple, ast.List)):
                yield from self.emptied("assigned value", node.value)
        elif isinstance(node, ast.Return):
            is_dropped = node.value is None
            yield from self.emptied("returned value", node.value)
        elif isinstance(node, ast.Expr) and isinstance(node.value, (ast.Yield, ast.YieldFrom)):
            yield module.replace("dropped statement", node, "yield from ()")
            if isinstance(node.value, ast.Yield):
                yield from self.emptied("returned value", node.value.value)
        elif isinstance(node, ast.Delete):
            is_dropped = not any(isinstance(it, ast.Name) for it in node.targets)
        if isinstance(node, ast.Continue):
            yield module.replace("changed jump", node, "break")
        if is_dropped and not is_whole_guard:
            yield module.replace("dropped statement", node, "pass")

    def is_update(self, target: ast.expr, bound_before: set[str]) -> bool:
        if isinstance(target, (ast.Tuple, ast.List)):
            return all(self.is_update(it, bound_before) for it in target.elts)
        if isinstance(target, ast.Attribute):
            return dotted_name(target) in bound_before or IN_CONSTRUCTOR not in bound_before
        return isinstance(target, ast.Subscript) or dotted_name(target) in bound_before

    def emptied(self, kind: str, value: ast.expr | None) -> Iterator[Edit]:
        """The value replaced with the empty one of its type: 0, '', [] or False."""
        if isinstance(value, (ast.Tuple, ast.List)):
            for item in value.elts:
                yield from self.emptied(kind, item)
        elif isinstance(value, ast.IfExp):
            yield from (*self.emptied(kind, value.body), *self.emptied(kind, value.orelse))
        elif isinstance(value, COMPUTED) and not self.is_no_data(value):
            before, after = ("(", ").__class__()") if self.is_type_rebound else ("type(", ")()")
            yield self.module.wrap(kind, value, before, value, after)

    def is_no_data(self, value: ast.expr) -> bool:
        """Whether it is a function, a class or the object at hand, or is empty already."""
        if isinstance(value, ast.Call):
            return not value.args and not value.keywords and isinstance(value.func, ast.Name)
        return isinstance(value, ast.Name) and (value.id in NO_DATA or value.id in self.module.definitions)

    def call(self, node: ast.Call, is_statement: bool) -> Iterator[Edit]:
        module, name = self.module, last_name(node.func)
        if name in REFLECTION:
            return
        if name not in CONVERSIONS:
            for argument in node.args:
                yield from self.emptied("argument", argument)
        items: list[ast.expr | ast.keyword] = [*node.args, *node.keywords]
        spans = sorted(module.span(it) if len(items) == 1 else module.outer_span(it) for it in items)
        for keyword in node.keywords:
            span = module.span(keyword)
            span = module.without_item(spans, spans.index(span)) if len(spans) > 1 else span
            yield Edit("dropped argument", *span, "", keyword)
        if is_statement or name in CONVERSIONS:
            return
        if isinstance(node.func, ast.Attribute) and name in TEXT_METHODS:
            yield module.unwrap("skipped call", node, node.func.value)
        elif len(node.args) == 1 and isinstance(node.args[0], COMPUTED) and name not in ("len", "range"):
            yield module.unwrap("skipped call", node, node.args[0])
