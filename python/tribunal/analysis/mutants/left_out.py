"""Finds the code that is not to be scored: metadata, and what only the names that are left out lead to.

It goes by the names in the source. Where a name may mean several things, it leads to all of them.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator

from tribunal.analysis.mutants.edits import Place
from tribunal.analysis.mutants.reach import (
    Module,
    bound_names,
    children,
    dotted_name,
    own_nodes,
    root_name,
    used_names,
)
from tribunal.analysis.mutants.source import FUNCTIONS, Span
from tribunal.probes.nodes import defaults_of, last_name
from tribunal.probes.survey import is_special

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tribunal.settings import SurveyTask

CONSTRUCTORS = ("__init__", "__new__")


def is_metadata(place: Place) -> bool:
    """Whether it is in a statement that sets `__version__`, `__all__` or the like for a module."""
    node = place.statement
    targets = node.targets if isinstance(node, ast.Assign) else [getattr(node, "target", node)]
    names = [root_name(node.value)] if isinstance(node, ast.Expr) else map(root_name, targets)
    return not place.outer and not place.classes and any(map(is_special, names))


def live_nodes(node: ast.AST, dead: list[ast.expr | ast.stmt]) -> Iterator[ast.AST]:
    if node not in dead:
        yield node
        for child in children(node):
            yield from live_nodes(child, dead)


def truth(test: ast.expr, known: dict[str, object]) -> bool | None:
    """What a test comes to if the `known` names have these values, or None if that does not settle it."""
    if isinstance(test, ast.Name) and test.id in known:
        return bool(known[test.id])
    if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
        inner = truth(test.operand, known)
        return None if inner is None else not inner
    if isinstance(test, ast.BoolOp):
        decisive = isinstance(test.op, ast.Or)
        return decisive if any(truth(value, known) is decisive for value in test.values) else None
    if isinstance(test, ast.Compare) and len(test.ops) == 1:
        left, operator, right = test.left, test.ops[0], test.comparators[0]
        if isinstance(left, ast.Name) and left.id in known and isinstance(right, ast.Constant):
            if isinstance(operator, (ast.Is, ast.IsNot)):
                return (known[left.id] is right.value) == isinstance(operator, ast.Is)
            if isinstance(operator, (ast.Eq, ast.NotEq)):
                return (known[left.id] == right.value) == isinstance(operator, ast.Eq)
    return None


class Part:
    """A statement of a module, or of the class `owner`. A class itself is only its first line."""

    def __init__(self, module: Module, node: ast.stmt, names: set[str], owner: str = "") -> None:
        self.module, self.node, self.names, self.owner = module, node, names, owner
        # The branches that no call takes, since it leaves their parameter out, and the tests before them.
        self.dead: list[ast.expr | ast.stmt] = []

    def mentions(self, dead: list[ast.expr | ast.stmt]) -> tuple[set[str], set[str]]:
        """The global names and the attributes that it uses outside the `dead` nodes."""
        node = self.node
        tops: list[ast.AST] = [node]
        if isinstance(node, ast.ClassDef) and not self.owner:
            tops = [*node.bases, *node.keywords, *node.decorator_list]
        live = [inner for top in tops for inner in live_nodes(top, dead)]
        names = {word for top in tops for name in used_names(top) for word in name}
        attributes = {inner.attr for inner in live if isinstance(inner, ast.Attribute)}
        names &= attributes | {inner.id for inner in live if isinstance(inner, ast.Name)}
        if self.owner:
            selves = (inner for inner in live if dotted_name(inner).partition(".")[0] in ("self", "cls"))
            attributes.update(
                f"self.{last_name(inner)}" for inner in selves if dotted_name(inner).count(".") == 1
            )
        # In the body of a class, a bare name may be one of its methods.
        return names, attributes | (names if self.owner and not isinstance(node, FUNCTIONS) else set())


class LeftOut:
    def __init__(self, modules: list[Module], settings: SurveyTask) -> None:
        # The places of the code that only those names reach, and of the branches for those parameters.
        self.spans: dict[Module, list[Span]] = {module: [] for module in modules}
        self.branches: dict[Module, list[Span]] = {module: [] for module in modules}
        if not settings["left_out"]:
            return
        self.modules, self.parts = modules, [part for module in modules for part in parts_of(module)]
        kept, left_out = (
            {as_in_source(name, settings) for name in names}
            for names in (settings["kept"], settings["left_out"])
        )
        for part in self.parts:
            part.dead = list(self.dead_branches(part, left_out))
            self.branches[part.module] += map(part.module.span, part.dead)
        still_reached = self.reached(kept, left_out)
        for part in self.reached(kept | left_out, set()) - still_reached:
            if part.owner or not isinstance(part.node, ast.ClassDef):
                self.spans[part.module].append(part.module.span(part.node))

    def holds(self, module: Module, offset: int) -> bool:
        return any(start <= offset < end for start, end in self.spans[module])

    def is_behind_parameter(self, module: Module, start: int, end: int) -> bool:
        """Whether an edit is within such a branch, or takes it away."""
        return any(first < end and start < last for first, last in self.branches[module])

    def reached(self, roots: set[tuple[str, ...]], left_out: set[tuple[str, ...]]) -> set[Part]:
        """The parts that calls of the `roots` may run."""
        defined = {(part.owner, name) for part in self.parts for name in part.names}
        names = {root[0] for root in roots if len(root) == 1}
        classes = {part.node.name for part in self.parts if isinstance(part.node, ast.ClassDef)}
        # A member that its class does not define is inherited.
        attributes = {
            root[1] for root in roots if len(root) == 2 and root[0] in classes and root not in defined
        }
        aliases = [
            (alias, inner[0]) for module in self.modules for alias, _, inner in module.imports if inner
        ]

        def is_reached(part: Part) -> bool:
            if not part.owner:
                return not part.names.isdisjoint(names)
            if part.owner not in names or not isinstance(part.node, FUNCTIONS):
                return part.owner in names
            name = part.node.name
            # Where its name follows any other object, that is more likely a string, a pattern or the like.
            if (part.owner, name) in left_out:
                return f"self.{name}" in attributes
            return name in attributes or (part.owner, name) in roots or is_special(name)

        found: set[Part] = set()
        while True:
            renamed = {name for alias, name in aliases if alias in names} - names
            names |= renamed
            new = [part for part in self.parts if part not in found and is_reached(part)]
            if not new and not renamed:
                return found
            for part in new:
                more_names, more_attributes = part.mentions(part.dead if left_out else [])
                found.add(part)
                names |= more_names
                attributes |= more_attributes

    def dead_branches(self, part: Part, left_out: set[tuple[str, ...]]) -> Iterator[ast.expr | ast.stmt]:
        """What a function never runs if the parameters that are left out have their defaults."""
        function = part.node
        if not isinstance(function, FUNCTIONS):
            return
        is_constructor = bool(part.owner) and function.name in CONSTRUCTORS
        path = (part.owner,) if is_constructor else tuple(filter(None, (part.owner, function.name)))
        by_position = [*function.args.posonlyargs, *function.args.args][bool(part.owner) :]
        assigned = set().union(*map(bound_names, function.body))
        known: dict[str, object] = {}
        for parameter, default in defaults_of(function.args).items():
            if (*path, parameter.arg) in left_out and isinstance(default, ast.Constant):
                position = by_position.index(parameter) if parameter in by_position else None
                is_given = self.is_given({path[-1], function.name}, parameter.arg, position)
                if parameter.arg not in assigned and not is_given:
                    known[parameter.arg] = default.value
        for node in (node for statement in function.body if known for node in own_nodes(statement)):
            if isinstance(node, (ast.If, ast.IfExp)) and (is_true := truth(node.test, known)) is not None:
                branch = node.orelse if is_true else node.body
                yield from (node.test, *(branch if isinstance(branch, list) else [branch]))

    def is_given(self, functions: set[str], parameter: str, position: int | None) -> bool:
        """Whether the oracle's own code may give the parameter a value."""
        calls = (node for module in self.modules for node in module.nodes if isinstance(node, ast.Call))
        return any(
            any(keyword.arg in (parameter, None) for keyword in call.keywords)
            or any(isinstance(argument, ast.Starred) for argument in call.args)
            or (position is not None and len(call.args) > position)
            for call in calls
            if last_name(call.func) in functions
        )


def as_in_source(name: str, settings: SurveyTask) -> tuple[str, ...]:
    """Calls may know an oracle that is one function or class by another name than its module does."""
    first, *rest = name.split(".")
    return (settings["function"] or first).rpartition(".")[2], *rest


def parts_of(module: Module) -> Iterator[Part]:
    for statement, names in module.makers:
        yield Part(module, statement, names)
        if isinstance(statement, ast.ClassDef):
            yield from (
                Part(module, member, bound_names(member), statement.name) for member in statement.body
            )
