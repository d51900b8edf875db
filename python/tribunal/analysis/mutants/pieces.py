"""Cuts a file into pieces that can be compiled alone, so that a mutant costs only the piece it edits."""

from __future__ import annotations
import __future__

import ast
import bisect
from typing import Any

from tribunal.analysis.mutants.edits import Place
from tribunal.analysis.mutants.source import FUNCTIONS, Edit, Source
from tribunal.mutants.compiling import compile_function, edited
from tribunal.mutants.loading import Loading
from tribunal.probes.nodes import first_line, is_docstring

# A longer statement outside any function, or a longer function, is not tried for each of its mutants: at
# worst, one crashes.
MAX_PARSED = 4 << 10
MAX_COMPILED = 8 << 10


class Pieces:
    def __init__(self, source: Source, loading: Loading) -> None:
        self.source, self.loading = source, loading
        body = source.tree.body
        starts = (it for it in body[1:] if it.col_offset == 0 and not is_docstring(it))
        # Where each top-level statement starts, and where the file ends.
        self.bounds = [0, *(source.line_starts[first_line(it) - 1] for it in starts), len(source.text)]
        futures = [it for it in body if isinstance(it, ast.ImportFrom) and it.module == "__future__"]
        is_lazy = any(alias.name == "annotations" for it in futures for alias in it.names)
        self.flags = __future__.annotations.compiler_flag if is_lazy else 0
        self.functions: list[dict[str, Any]] = []
        # For each function: its index among those, and how it is compiled without an edit.
        self.known: dict[ast.AST, tuple[int, Any]] = {}

    def describe(self) -> dict[str, Any]:
        source = self.source
        found = {"name": source.name, "path": source.path, "text": source.text}
        return {**found, "bounds": self.bounds, "flags": self.flags, "functions": self.functions}

    def runs_at_load(self, place: Place) -> bool:
        return bool(place.inner and self.loading.has_run(self.source.path, first_line(place.inner)))

    def function_to_swap(self, edit: Edit, place: Place) -> int | None:
        """The function whose code can be replaced in a loaded oracle to make this edit, if there is one.

        Raises SyntaxError for an edit that leaves no valid Python.
        """
        node, change = place.outer, [(edit.start, edit.end, edit.text)]
        if not isinstance(node, FUNCTIONS):
            start = self.bounds[bisect.bisect(self.bounds, edit.start) - 1]
            end = self.bounds[bisect.bisect_left(self.bounds, edit.end)]
            if end - start <= MAX_PARSED:
                ast.parse(edited(self.source.text, start, end, change))
            return None
        if node not in self.known:
            self.functions.append(self.piece(node, place))
            self.known[node] = (
                len(self.functions) - 1,
                compile_function(self.describe(), self.functions[-1], []),
            )
        index, old = self.known[node]
        start, end = self.functions[index]["span"]
        is_tried = end - start <= MAX_COMPILED or old.co_freevars
        new = compile_function(self.describe(), self.functions[index], change) if is_tried else old
        is_alike = (new.co_freevars, new.co_flags) == (old.co_freevars, old.co_flags)
        return index if is_alike and self.loading.can_swap(self.source.path, first_line(node), old) else None

    def piece(self, node: ast.FunctionDef | ast.AsyncFunctionDef, place: Place) -> dict[str, Any]:
        """It is compiled under the heads of its classes, for the sake of `super` and `__name`."""
        source = self.source
        heads: list[str] = []
        for it in (*place.classes, node):
            indentation = source.lines[it.lineno - 1][: it.col_offset]
            if indentation and not heads:
                heads.append("if True:\n")
            if it is not node:
                heads.append(f"{indentation}class {it.name}:\n")
        span = source.line_starts[node.lineno - 1], source.line_starts[node.end_lineno or node.lineno]
        return {"name": node.name, "line": first_line(node), "heads": "".join(heads), "span": span}
