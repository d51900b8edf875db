"""Finds a probe that fires before each statement, so that a mutant meets only the inputs that may run it."""

from __future__ import annotations

import ast
from typing import Any

from tribunal.analysis.mutants.edits import EXITS, Place
from tribunal.analysis.mutants.source import FUNCTIONS
from tribunal.probes.nodes import Inserted
from tribunal.probes.program import Program, place_of
from tribunal.probes.rewrite import Function


class Guards:
    def __init__(self, program: Program) -> None:
        # By the file, the line and the column of a statement or of a lambda's body.
        self.probes: dict[tuple[str, int, int], int] = {}
        unprobed = {place_of(function.__code__) for function, code in program.new_codes() if not code}

        def has_probes(function: Function | None) -> bool:
            return not function or (function.place not in unprobed and has_probes(function.parent))

        for function in filter(has_probes, program.rewriter.functions):
            body = function.node.body
            self.note(function.source.path, body if isinstance(body, list) else [body], function.branches[0])

    def of(self, path: str, place: Place) -> int | None:
        """None if any input may meet an edit there."""
        node = place.inner.body if isinstance(place.inner, ast.Lambda) else place.statement
        return self.probes.get((path, node.lineno, node.col_offset)) if place.inner else None

    def note(self, path: str, block: list[Any], probe: int) -> int:
        """`probe` fires before the block. Give one that has fired whenever the block's end is reached."""
        for node in block:
            arguments = getattr(node.value, "args", None) if isinstance(node, ast.Expr) else None
            if isinstance(arguments, list) and [type(it) for it in arguments] == [Inserted]:
                probe = arguments[0].value
                continue
            self.probes[path, node.lineno, node.col_offset] = probe
            if isinstance(node, ast.If):
                self.note(path, node.body, probe)
                otherwise = self.note(path, node.orelse, probe)
                probe = otherwise if isinstance(node.body[-1], EXITS) else probe
            elif isinstance(node, ast.stmt) and not isinstance(node, FUNCTIONS):
                for holder in (node, *getattr(node, "handlers", ()), *getattr(node, "cases", ())):
                    for field in ("body", "orelse", "finalbody"):
                        self.note(path, getattr(holder, field, []), probe)
        return probe
