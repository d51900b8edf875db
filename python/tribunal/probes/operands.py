"""Rewrites comparisons, look-ups and calls so that the hooks see their operands."""

from __future__ import annotations

import _ast as ast

from tribunal.probes.hooks import CLOSE_DISTANCES, DISTANCE_PROBES, GROUP_PROBES, REGEX_CALLS, is_regex_call
from tribunal.probes.nodes import LOAD, Inserted, call_hook, children, is_constant, is_text, last_name, made
from tribunal.probes.rewrite import MAX_WEIGHT, NOT, BranchRewriter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

COMPARISONS = {ast.Eq: "$eq", ast.NotEq: "$ne", ast.Lt: "$lt", ast.LtE: "$le", ast.Gt: "$gt", ast.GtE: "$ge"}
# The methods that may leave a string as it is, and those that only look for something.
EDITS = frozenset(
    """capitalize casefold expandtabs lower lstrip removeprefix removesuffix replace rstrip strip title
    translate upper zfill""".split()
)
SEARCHES = frozenset(
    "count endswith find get index partition pop rfind rindex rpartition rsplit startswith".split()
)
# A subscript of another kind is a slice or arithmetic, and so hardly a key.
KEYS = (ast.Name, ast.Attribute, ast.Call, ast.Subscript, ast.Constant, ast.IfExp)
CAN_BE_READ_AGAIN = (ast.Name, ast.Constant)


def literals(pattern: Any) -> list[object]:
    """The constants that a `case` compares its whole subject with."""
    if type(pattern).__name__ == "MatchOr":
        return [value for it in pattern.patterns for value in literals(it)]
    return [it.value for it in children(pattern) if type(it) is ast.Constant]


def watched(operator: str, hook: str, place: Any, site: int, *operands: Any) -> Any:
    """`operator(*hook(site, *operands))`, which leaves no frame between the operator and its caller."""
    seen = made(ast.Starred, place, call_hook(hook, place, site, *operands), LOAD)
    return made(ast.Call, place, made(ast.Name, place, operator, LOAD), [seen], [])


class Rewriter(BranchRewriter):
    def __init__(self) -> None:
        super().__init__()
        # The variables and attributes that have been seen to hold a function such as `PATTERN.match`.
        self.regex_names = set(REGEX_CALLS)
        # The sites at which the first operand, or the item that is looked for, is a constant.
        self.constant_first: set[int] = set()
        # The probes that fire where two numbers are far apart.
        self.far_distances: list[range] = []

    def site(self, count: int, first: Any) -> int:
        site = self.reserve(count)
        if is_constant(first):
            self.constant_first.add(site)
        return site

    def distances(self, site: int) -> int:
        self.far_distances += [
            range(site, site + CLOSE_DISTANCES.start),
            range(site + CLOSE_DISTANCES.stop, site + DISTANCE_PROBES),
        ]
        return site

    def when_studying(self, studied: Any, plain: Any, weight_before: int) -> Any:
        """Spare most calls a hook that fires no probe. The two expressions share their operands' nodes."""
        if self.weight - weight_before > MAX_WEIGHT:
            return studied
        self.weight += 1
        return made(ast.IfExp, plain, made(ast.Name, plain, "$studying", LOAD), studied, plain)

    def visit_Compare(self, node: Any) -> Any:
        weight = self.weight
        self.descend(node)
        if len(node.ops) == 1:
            return self.comparison(node, weight)
        operands = [node.left, *node.comparators]
        if all(type(operand) in CAN_BE_READ_AGAIN for operand in operands[1:-1]):
            pairs = zip(operands, node.ops, node.comparators)
            links = [made(ast.Compare, node, left, [op], [right]) for left, op, right in pairs]
            return made(ast.BoolOp, node, ast.And(), [self.comparison(it, weight) for it in links])
        ends = [it if is_constant(it) else made(Inserted, it, None) for it in (operands[0], operands[2])]
        site = self.distances(self.reserve(2 * DISTANCE_PROBES))
        self.distances(site + DISTANCE_PROBES)
        node.comparators[0] = call_hook("$between", node, site, operands[1], *ends)
        return node

    def comparison(self, node: Any, weight: int) -> Any:
        left, operator, right = node.left, type(node.ops[0]), node.comparators[0]
        if operator in (ast.In, ast.NotIn):
            test = watched("$contains", "$search", node, self.site(1, left), left, right)
            return self.when_studying(
                test if operator is ast.In else made(ast.UnaryOp, node, NOT, test), node, weight
            )
        if operator not in COMPARISONS:
            return node
        if is_text(left) or is_text(right):
            studied = watched(COMPARISONS[operator], "$measure", node, self.site(1, left), left, right)
            return self.when_studying(studied, node, weight)
        site = self.distances(self.site(DISTANCE_PROBES, left))
        return watched(COMPARISONS[operator], "$measure", node, site, left, right)

    def visit_Subscript(self, node: Any) -> Any:
        weight = self.weight
        key = self.descend(node).slice
        if type(node.ctx) is not ast.Load or type(key) not in KEYS or (is_constant(key) and not is_text(key)):
            return node
        return self.when_studying(
            watched("$getitem", "$look_up", node, self.site(1, key), node.value, key), node, weight
        )

    def visit_Match(self, node: Any) -> Any:
        values = tuple(value for case in self.descend(node).cases for value in literals(case.pattern))
        if values:
            place = node.subject
            node.subject = call_hook(
                "$subject", place, self.reserve(1), place, made(ast.Constant, place, values)
            )
        return node

    def visit_Call(self, node: Any) -> Any:
        weight = self.weight
        function = node.func = self.visit(node.func)
        weight, name = self.weight - weight, last_name(function)
        node.args = [self.visit(it) for it in node.args]
        for keyword in node.keywords:
            keyword.value = self.visit(keyword.value)
        is_method = type(function) is ast.Attribute
        if is_method and name in EDITS and not node.keywords:
            node.func = call_hook("$edit", node, self.reserve(1), function)
            return node
        if not node.args and not node.keywords:
            return node
        if self.may_be_regex_call(function):
            node.func = call_hook(
                "$watch", node, self.reserve(GROUP_PROBES), function, made(Inserted, node, True)
            )
        elif node.args and (name in SEARCHES if is_method else name and not self.source.has_global(name)):
            studied = call_hook("$watch", node, self.site(1, node.args[0]), function)
            node.func = self.when_studying(studied, function, self.weight - weight)
        return node

    def may_be_regex_call(self, node: Any) -> bool:
        name = last_name(node)
        if type(node) is ast.Name and name in self.source.globals:
            return is_regex_call(self.source.globals[name])
        return name in self.regex_names

    def visit_Assign(self, node: Any) -> Any:
        if self.may_be_regex_call(node.value):
            self.regex_names.update(filter(None, map(last_name, node.targets)))
        return self.descend(node)

    def note_defaults(self, defaults: dict[ast.arg, ast.expr]) -> None:
        for parameter, default in defaults.items():
            if self.may_be_regex_call(default):
                self.regex_names.add(parameter.arg)
