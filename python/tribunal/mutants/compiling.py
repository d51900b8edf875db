"""Compiles the pieces of a file, with edits made in them."""

from __future__ import annotations

from _bisect import bisect_left, bisect_right

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from types import CodeType

    from tribunal.wire import Json

    # The start and the end of some text in a file, and what replaces it.
    Change = tuple[int, int, str]

IS_FUNCTION = 1  # The flag `CO_OPTIMIZED`, which the body of a class lacks.


def edited(text: str, start: int, end: int, changes: Sequence[Change]) -> str:
    """A stretch of text with those of the changes that lie in it. They must not overlap."""
    parts = []
    for first, last, new in sorted(it for it in changes if start <= it[0] < end):
        parts += [text[start:first], new]
        start = last
    return "".join([*parts, text[start:end]])


def compile_function(file: Json, function: Json, changes: Sequence[Change]) -> CodeType:
    start, end = function["span"]
    text = function["heads"] + edited(file["text"], start, end, changes)
    codes = [compile(text, file["path"], "exec", file["flags"], dont_inherit=True)]
    for code in codes:
        if code.co_name == function["name"] and code.co_flags & IS_FUNCTION:
            return code
        codes += [it for it in code.co_consts if type(it) is type(code)]
    raise SyntaxError("the function is gone")


def compile_statements(file: Json, first: int, last: int, changes: Sequence[Change] = ()) -> CodeType:
    """The top-level statements from the index `first` up to `last`, on their own lines."""
    start, end = file["bounds"][first], file["bounds"][last]
    text = "\n" * file["text"].count("\n", 0, start) + edited(file["text"], start, end, changes)
    code: CodeType = compile(text, file["path"], "exec", file["flags"], dont_inherit=True)
    return code


def with_changes(file: Json, statements: list[CodeType], changes: Sequence[Change]) -> list[CodeType]:
    """The file's compiled statements, of which those that the changes touch are compiled again."""
    bounds, statements = file["bounds"], list(statements)
    stretches: list[list[int]] = []
    for start, end, _ in sorted(changes):
        first, last = bisect_right(bounds, start) - 1, bisect_left(bounds, max(end, start + 1))
        if stretches and first < stretches[-1][1]:
            stretches[-1][1] = max(stretches[-1][1], last)
        else:
            stretches.append([first, last])
    for first, last in reversed(stretches):
        statements[first:last] = [compile_statements(file, first, last, changes)]
    return statements
