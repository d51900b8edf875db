"""Works out what some parts of a module are for, where that decides how they are mutated."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from tribunal.analysis.mutants.reach import Module, dotted_name
from tribunal.probes.nodes import defaults_of, last_name

TAKES_A_PATTERN = re.compile(r"re\.(compile|match|fullmatch|search|sub|subn|split|findall|finditer)")
TAKE_CHARACTERS = ("strip", "lstrip", "rstrip", "set", "frozenset")
ONLY_REPORTS = re.compile(r"print|sys\.std.*|.*\.(debug|info|warn|warning)|_*log\w*\.(error|exception)")
EXCEPTION_ENDINGS = ("Error", "Exception", "Warning")


def only_reports(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and bool(ONLY_REPORTS.fullmatch(dotted_name(node.func)))


class Uses:
    def __init__(self, module: Module) -> None:
        # What is given to each name anywhere in the file, as a variable, an attribute or a default.
        self.values: dict[str, list[ast.expr]] = {}
        # The classes of exception whose objects the module looks at once it has caught them.
        self.inspected: set[str] = set()
        for node in module.nodes:
            self.note(node)
        # The strings that are regular expressions or parts of them, each with whether it may have comments.
        self.patterns: dict[ast.AST, bool] = {}
        # The strings that are sets of characters.
        self.character_sets: set[ast.AST] = set()
        for node in module.nodes:
            if isinstance(node, ast.Compare) and isinstance(node.ops[-1], (ast.In, ast.NotIn)):
                self.character_sets.update(self.strings_in(node.comparators[-1], set()))
            elif isinstance(node, ast.Call) and node.args:
                if TAKES_A_PATTERN.fullmatch(dotted_name(node.func)):
                    is_verbose = any(last_name(it) in ("X", "VERBOSE") for it in ast.walk(node))
                    self.patterns.update(dict.fromkeys(self.strings_in(node.args[0], set()), is_verbose))
                elif last_name(node.func) in TAKE_CHARACTERS:
                    self.character_sets.update(self.strings_in(node.args[0], set()))

    def note(self, node: ast.AST) -> None:
        pairs: list[tuple[str, ast.expr | None]] = []
        if isinstance(node, ast.Assign):
            pairs = [(last_name(target), node.value) for target in node.targets]
        elif isinstance(node, (ast.AnnAssign, ast.AugAssign)):
            pairs = [(last_name(node.target), node.value)]
        elif isinstance(node, ast.arguments):
            pairs = [(parameter.arg, default) for parameter, default in defaults_of(node).items()]
        elif isinstance(node, ast.ExceptHandler) and node.type and node.name:
            if any(
                isinstance(it, ast.Attribute) and last_name(it.value) == node.name for it in ast.walk(node)
            ):
                self.inspected.update(map(last_name, ast.walk(node.type)))
        for name, value in pairs:
            if name and value:
                self.values.setdefault(name, []).append(value)

    def strings_in(self, node: ast.AST, seen: set[str]) -> Iterator[ast.AST]:
        """The literals that a string is put together from."""
        parts: list[ast.expr] = []
        if isinstance(node, ast.Constant):
            yield node
        elif isinstance(node, ast.BinOp):
            parts = [node.left, node.right] if isinstance(node.op, ast.Add) else [node.left]
        elif (
            isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.func.attr == "format"
        ):
            parts = [node.func.value]
        elif isinstance(node, ast.JoinedStr):
            parts = [it.value for it in node.values if isinstance(it, ast.FormattedValue)]
        elif (name := last_name(node)) not in seen:
            seen.add(name)
            parts = self.values.get(name, [])
        for part in parts:
            yield from self.strings_in(part, seen)

    def unseen_parts(self, node: ast.AST) -> list[ast.AST]:
        """The parts of a node that only make a message, which no answer shows."""
        if isinstance(node, ast.Raise) and isinstance(node.exc, ast.Call):
            is_read = last_name(node.exc.func) in self.inspected
            is_class = last_name(node.exc.func).lstrip("_")[:1].isupper()
            return [node.exc] if is_class and not is_read else []
        if isinstance(node, ast.ClassDef) and node.name not in self.inspected:
            is_exception = any(last_name(base).endswith(EXCEPTION_ENDINGS) for base in node.bases)
            return list(node.body) if is_exception else []
        return [node.value] if isinstance(node, ast.Expr) and only_reports(node.value) else []
