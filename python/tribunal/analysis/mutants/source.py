"""A Python file as text and as a tree, and the small edits that can be made to its text."""

from __future__ import annotations

import ast
import io
import itertools
import re
import tokenize
from collections.abc import Sequence
from typing import NamedTuple, Union

Located = Union[ast.expr, ast.stmt, ast.keyword]
Span = tuple[int, int]

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
DEFINITIONS = (*FUNCTIONS, ast.ClassDef)
# These need no parentheses, wherever they stand.
ATOMS = (ast.Name, ast.Attribute, ast.Subscript, ast.Call, ast.Constant, ast.List, ast.Dict)


class Edit(NamedTuple):
    """`text` in place of the characters from `start` to `end`."""

    kind: str
    start: int
    end: int
    text: str
    about: ast.AST | None = None  # Its constants are likely to stand in a case that shows the edit.
    code: str = ""  # `text` with its comments blanked, if it can hold any.
    is_pitfall: bool = False  # A porter's mistake helps to grow a corpus, and is not scored.


def blank_comments(text: str) -> str:
    lines = text.split("\n")
    for token in tokenize.generate_tokens(io.StringIO(text).readline):
        if token.type == tokenize.COMMENT:
            row, column = token.start
            lines[row - 1] = lines[row - 1][:column].ljust(len(lines[row - 1]))
    return "\n".join(lines)


class Source:
    def __init__(self, name: str, package: str, path: str) -> None:
        self.name, self.package, self.path = name, package, path
        with tokenize.open(path) as file:
            self.text = file.read().rstrip("\n") + "\n"
        self.tree = ast.parse(self.text)
        self.code = blank_comments(self.text)
        self.lines = self.text.split("\n")
        self.line_starts = [0, *itertools.accumulate(len(line) + 1 for line in self.lines)]
        self.nodes = list(ast.walk(self.tree))

    def offset(self, line: int, byte_column: int) -> int:
        text = self.lines[line - 1]
        column = byte_column if text.isascii() else len(text.encode()[:byte_column].decode())
        return self.line_starts[line - 1] + column

    def span(self, node: Located) -> Span:
        assert node.end_lineno is not None and node.end_col_offset is not None
        return self.offset(node.lineno, node.col_offset), self.offset(node.end_lineno, node.end_col_offset)

    def outer_span(self, node: Located) -> Span:
        """The span with the parentheses that hold this node alone."""
        start, end = self.span(node)
        while True:
            before, after = start, end
            while self.code[before - 1 : before].isspace():
                before -= 1
            while self.code[after : after + 1].isspace():
                after += 1
            if self.code[before - 1 : before] != "(" or self.code[after : after + 1] != ")":
                return start, end
            start, end = before - 1, after + 1

    def between(self, left: Located, right: Located) -> Span:
        """The operator between two operands."""
        start, end = self.span(left)[1], self.span(right)[0]
        operator = re.compile(r"not\s+in|is\s+not|[a-z]+|[-<>=!+*/%&|^@]+").search(self.code, start, end)
        assert operator
        return operator.span()

    def replace(self, kind: str, node: Located, text: str) -> Edit:
        return Edit(kind, *self.span(node), text, node)

    def wrap(self, kind: str, node: Located, before: str, kept: Located, after: str) -> Edit:
        """`node` replaced with a part of it, or with all of it, between two pieces of text."""
        part = slice(*self.span(kept))
        edit = self.replace(kind, node, before + self.text[part] + after)
        return edit._replace(code=before + self.code[part] + after)

    def unwrap(self, kind: str, node: Located, kept: Located) -> Edit:
        """`node` replaced with a part of it."""
        is_bare = isinstance(kept, ATOMS) and kept.lineno == kept.end_lineno
        return self.wrap(kind, node, *(("", kept, "") if is_bare else ("(", kept, ")")))

    def without_item(self, spans: Sequence[Span], index: int) -> Span:
        """What to delete to take one of several items out, with its comma or operator."""
        start, end = spans[index]
        if index + 1 == len(spans):
            return spans[index - 1][1], end
        following = spans[index + 1][0]
        starts_line = not self.code[self.code.rfind("\n", 0, start) + 1 : start].strip()
        if self.code[end:following].replace(" ", "").startswith(",\n") and not starts_line:
            return start, self.code.index(",", end) + 1  # The next line is left alone.
        return start, following
