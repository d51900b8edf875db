"""Walks reachable code and proposes the small mistakes that could be made in it."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import Any, NamedTuple, Union

from tribunal.analysis.mutants.computations import IN_CONSTRUCTOR, Computations
from tribunal.analysis.mutants.literals import (
    changed_string,
    characters,
    dropped_characters,
    numbers,
    pattern_edits,
)
from tribunal.analysis.mutants.pitfalls import pitfalls, wider_blanks
from tribunal.analysis.mutants.reach import (
    Module,
    bound_names,
    children,
    dotted_name,
    is_out_of_bounds,
    own_nodes,
    root_name,
    used_names,
)
from tribunal.analysis.mutants.source import DEFINITIONS, FUNCTIONS, Edit
from tribunal.analysis.mutants.uses import Uses, only_reports
from tribunal.probes.nodes import defaults_of, is_docstring, is_text

OTHER_COMPARISON: dict[type[ast.cmpop], str] = {
    ast.Lt: "<=",
    ast.LtE: "<",
    ast.Gt: ">=",
    ast.GtE: ">",
    ast.Eq: "!=",
    ast.NotEq: "==",
    ast.In: "not in",
    ast.NotIn: "in",
    ast.Is: "is not",
    ast.IsNot: "is",
}
EXITS = (ast.Raise, ast.Return, ast.Continue, ast.Break)
SEQUENCES = (ast.Tuple, ast.List, ast.Set)
# The text in an f-string or a t-string has no quotes of its own, and before 3.12 no position to rely on.
INTERPOLATED = ("JoinedStr", "TemplateStr")


Function = Union[ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda]


class Place(NamedTuple):
    scope: str  # the function, class or constant that a person would name
    statement: ast.stmt
    # The outermost and the innermost function that hold it, not counting their defaults.
    outer: Function | None = None
    inner: Function | None = None
    classes: tuple[ast.ClassDef, ...] = ()


class Editor:
    def __init__(self, module: Module, rejects: list[str], options: list[str]) -> None:
        self.module, self.options = module, options
        self.uses, self.computations = Uses(module), Computations(module)
        # For each function, what has been assigned in it so far, its parameters included.
        self.bound: dict[ast.AST, set[str]] = {}
        self.rejects = {name.rpartition(".")[2] for name in rejects}
        # Nodes to leave alone, such as the defaults of options, which every request overrides.
        self.spared: set[ast.AST | None] = set()

    def spare_options_of(self, function: str) -> None:
        node = self.module.definitions.get(function)
        if isinstance(node, FUNCTIONS):
            for parameter, default in defaults_of(node.args).items():
                if parameter.arg in self.options and parameter not in node.args.posonlyargs:
                    self.spared.add(default)

    def edits(self) -> Iterator[tuple[Edit, Place]]:
        for statement, names in self.module.makers:
            if statement in self.module.reached:
                scope = "" if isinstance(statement, DEFINITIONS) else ", ".join(sorted(names - {""}))
                yield from self.walk(statement, self.module.tree, Place(scope, statement))

    def walk(self, node: ast.AST, parent: ast.AST, place: Place) -> Iterator[tuple[Edit, Place]]:
        if node in self.spared or type(node).__name__ in INTERPOLATED or is_docstring(node):
            return
        self.spared.update(self.uses.unseen_parts(node))
        if isinstance(node, ast.stmt):
            place = place._replace(statement=node)
        if isinstance(node, DEFINITIONS):
            self.spared.update(node.decorator_list, getattr(node, "bases", ()))
            place = place._replace(scope=f"{place.scope}.{node.name}".lstrip("."))
        if isinstance(node, ast.ClassDef) and not place.outer:
            place = place._replace(classes=(*place.classes, node))
        is_in_function = bool(place.outer) or isinstance(place.statement, FUNCTIONS)
        edits = [*self.logic(node), *self.data(node, parent, is_in_function), *pitfalls(self.module, node)]
        edits += self.computations.arithmetic(node)
        if place.inner:
            edits += self.work(node, parent, self.bound[place.inner])
        yield from ((edit, place) for edit in edits)
        inside = place
        if isinstance(node, (*FUNCTIONS, ast.Lambda)):
            inside = place._replace(outer=place.outer or node, inner=node)
            self.bound[node] = {it.arg for it in ast.walk(node.args) if isinstance(it, ast.arg)}
            if getattr(node, "name", "") in ("__init__", "__new__"):
                self.bound[node].add(IN_CONSTRUCTOR)
        for field in ("body", "orelse", "finalbody"):
            block = getattr(node, field, None)
            for first, second in zip(block, block[1:]) if isinstance(block, list) else ():
                if self.can_swap(first, second):
                    yield self.swap(first, second), inside._replace(statement=first)
        for child in children(node):
            yield from self.walk(child, node, place if isinstance(child, ast.arguments) else inside)

    def work(self, node: ast.AST, parent: ast.AST, bound: set[str]) -> Iterator[Edit]:
        """The edits that are made only within a function."""
        if isinstance(node, ast.stmt):
            is_whole_guard = isinstance(parent, ast.If) and parent.body == [node] and not parent.orelse
            yield from self.computations.statement(node, bound, is_whole_guard)
        elif isinstance(node, ast.Call):
            yield from self.computations.call(node, is_statement=isinstance(parent, ast.Expr))
        elif isinstance(node, (ast.Name, ast.Attribute)) and isinstance(node.ctx, ast.Store):
            bound.add(dotted_name(node))

    def logic(self, node: ast.AST) -> Iterator[Edit]:
        module = self.module
        if isinstance(node, ast.Compare):
            for left, operator, right in zip([node.left, *node.comparators], node.ops, node.comparators):
                yield Edit("comparison", *module.between(left, right), OTHER_COMPARISON[type(operator)], node)
        elif isinstance(node, ast.BoolOp):
            other = "or" if isinstance(node.op, ast.And) else "and"
            for left, right in zip(node.values, node.values[1:]):
                yield Edit("boolean operator", *module.between(left, right), other)
            spans = [module.outer_span(value) for value in node.values]
            for index, value in enumerate(node.values):
                yield Edit("dropped condition", *module.without_item(spans, index), "", value)
        elif isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            yield Edit("boolean operator", module.span(node)[0], module.outer_span(node.operand)[0], "")
        elif isinstance(node, (ast.If, ast.IfExp)) and not is_out_of_bounds(node):
            yield module.replace("dropped check", node.test, "False")
            if not is_guard(node):
                yield module.replace("dropped check", node.test, "True")
        elif isinstance(node, ast.comprehension):
            yield from (module.replace("dropped check", test, "True") for test in node.ifs)
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            if not only_reports(node.value):
                yield module.replace("dropped call", node, "pass")
        elif isinstance(node, ast.Assert):
            if self.rejects & {"AssertionError", "Exception"}:
                yield module.replace("dropped check", node, "pass")
            else:  # It can only fault, so no frozen case can show it.
                self.spared.update((node.test, node.msg))

    def data(self, node: ast.AST, parent: ast.AST, is_in_function: bool) -> Iterator[Edit]:
        module = self.module
        if isinstance(node, ast.Constant):
            yield from self.constant(node)
        items = entries(node, parent, is_in_function)
        spans = [(module.outer_span(first)[0], module.outer_span(last)[1]) for first, last in items]
        for index, (first, _) in enumerate(items if len(items) > 1 else ()):
            start, end = module.without_item(spans, index)
            needs_comma = isinstance(node, ast.Tuple) and len(items) == 2
            if needs_comma and not module.code[spans[1][1] :].lstrip().startswith(","):
                kept = module.code[slice(*spans[1 - index])]
                yield Edit("dropped entry", spans[0][0], spans[1][1], kept + ",", first)
            else:
                yield Edit("dropped entry", start, end, "", first)
            if is_text(first):
                self.spared.add(first)  # To misspell it would show no more than to drop it.

    def constant(self, node: ast.Constant) -> Iterator[Edit]:
        if isinstance(node.value, bool):
            yield self.module.replace("changed constant", node, str(not node.value))
        elif isinstance(node.value, (int, float)):
            yield from numbers(self.module, node, node.value)
        elif isinstance(node.value, (str, bytes)):
            is_set = node in self.uses.character_sets
            yield from wider_blanks(self.module, node) if is_set else ()
            if node in self.uses.patterns:
                yield from pattern_edits(self.module, node, self.uses.patterns[node])
            elif is_set and len(characters(self.module, node)) > 1:
                yield from dropped_characters(self.module, node)
            else:
                yield changed_string(self.module, node)

    def failures(self, statement: ast.stmt) -> list[ast.stmt]:
        """The ways in which a check ends its function early. Other statements have none."""
        blocks: list[list[ast.stmt]] = []
        if isinstance(statement, ast.If) and is_guard(statement) and not is_out_of_bounds(statement):
            blocks = [statement.body]
        elif isinstance(statement, ast.Try):
            blocks = [handler.body for handler in statement.handlers]
        elif isinstance(statement, (ast.Expr, ast.Assign)) and isinstance(statement.value, ast.Call):
            helper = self.module.definitions.get(dotted_name(statement.value.func))
            body = helper.body if helper else []
            blocks = [[it] for part in body for it in own_nodes(part) if isinstance(it, ast.Raise)]
        return [block[-1] for block in blocks if isinstance(block[-1], EXITS)]

    def can_swap(self, first: ast.stmt, second: ast.stmt) -> bool:
        """Whether both are checks, neither needs the other, and their order could show."""
        failures = [self.failures(first), self.failures(second)]
        if not all(failures) or bound_names(first) & {name[0] for name in used_names(second)}:
            return False
        outcomes = {self.outcome(failure) for failure in failures[0] + failures[1]}
        # Calls of one helper fail in the same words, but with other arguments.
        is_call = not isinstance(first, (ast.If, ast.Try))
        return len(outcomes) > 1 or (is_call and outcomes != {"rejected"})

    def outcome(self, failure: ast.stmt) -> str:
        raised = failure.exc if isinstance(failure, ast.Raise) else None
        return "rejected" if raised and root_name(raised) in self.rejects else ast.dump(failure)

    def swap(self, first: ast.stmt, second: ast.stmt) -> Edit:
        text = self.module.text
        (start, first_end), (second_start, end) = self.module.span(first), self.module.span(second)
        first_end, end = text.index("\n", first_end), text.index("\n", end)
        swapped, code = (
            it[second_start:end] + it[first_end:second_start] + it[start:first_end]
            for it in (text, self.module.code)
        )
        return Edit("swapped checks", start, end, swapped, code=code)


def is_guard(node: ast.AST) -> bool:
    return isinstance(node, ast.If) and not node.orelse and isinstance(node.body[-1], EXITS)


def is_searched(node: ast.AST, parent: ast.AST) -> bool:
    """Whether it stands to the right of `in`."""
    is_last = isinstance(parent, ast.Compare) and parent.comparators[-1] is node
    return is_last and isinstance(parent, ast.Compare) and isinstance(parent.ops[-1], (ast.In, ast.NotIn))


def entries(node: ast.AST, parent: ast.AST, is_in_function: bool) -> list[tuple[Any, Any]]:
    """The first and the last node of each entry, if the node is a table and not a mere record or call."""
    if isinstance(node, ast.Dict) and all(node.keys):
        is_table = not is_in_function or all(isinstance(it, ast.Constant) for it in node.values)
        return list(zip(node.keys, node.values)) if is_table else []
    items: list[Any] = []
    if isinstance(node, ast.Call) and not is_in_function:
        is_words = all(isinstance(it, ast.Constant) and isinstance(it.value, str) for it in node.args)
        items = [*node.args, *node.keywords] if is_words else []
    elif isinstance(node, SEQUENCES) and not isinstance(parent, (ast.Subscript, ast.Return)):
        is_plain = all(isinstance(it, ast.Constant) for it in node.elts)
        is_table = is_plain or is_searched(node, parent) or isinstance(parent, ast.ExceptHandler)
        is_row = isinstance(node, ast.Tuple) and isinstance(parent, (*SEQUENCES, ast.Dict, ast.keyword))
        is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
        items = node.elts if is_read and not is_row and (is_table or not is_in_function) else []
    return [(item, item) for item in items]
