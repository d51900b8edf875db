"""Edits inside one literal: a number, a string, a set of characters or a regular expression."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from tribunal.analysis.mutants.source import Edit, Source

STRING = re.compile(r"""([a-zA-Z]*)('''|\"\"\"|'|")((?:\\.|[^\\])*?)\2""", re.DOTALL)
CHARACTER = r"\\x[0-9a-fA-F]{2}|\\u[0-9a-fA-F]{4}|\\U[0-9a-fA-F]{8}|\\N\{[^}]*\}|\\[0-7]{1,3}|\\.|[^\\]"
CLASS_ITEM = re.compile(rf"({CHARACTER})(?:-({CHARACTER}))?", re.DOTALL)
PATTERN_TOKEN = re.compile(
    rf"\[\^?(?P<items>\]?(?:\\.|[^\\\]])*)\]|\(\??|\{{[0-9,]+\}}|{CHARACTER}",
    re.DOTALL,
)
REPEATS = {"*": "+", "+": "*", "?": ""}
ANCHORS = ("^", "$", r"\A", r"\Z", r"\b")
NEVER = "(?!)"
ESCAPES = {"0": 0, "a": 7, "b": 8, "t": 9, "n": 10, "v": 11, "f": 12, "r": 13}
PATTERN = "changed pattern"
# What a port, which often reads by hand what the oracle matches, may make of these.
FOREIGN_PATTERNS = {
    "*": ("`*` stops early", "*?"),
    "+": ("`+` stops early", "+?"),
    ".": ("`.` takes a line break", "(?s:.)"),
    "$": ("`$` takes no last line break", r"\Z"),
    r"\d": ("`\\d` knows only ASCII", "[0-9]"),
    r"\s": ("`\\s` knows only four blanks", r"[ \t\r\n]"),
    r"\w": ("`\\w` knows only ASCII", "[0-9A-Za-z_]"),
}


def numbers(source: Source, node: ast.Constant, value: float) -> Iterator[Edit]:
    prefix = source.code[slice(*source.span(node))][:2].lower()
    notation = "#" + prefix[1] if prefix in ("0x", "0o", "0b") else ""
    for other in (value - 1, value + 1):
        if other != value:  # A large float has no such neighbour.
            yield source.replace("off by one", node, format(other, notation))


def pieces(source: Source, node: ast.Constant) -> Iterator[tuple[int, str, bool]]:
    """The offset and the text between the quotes of each piece of a string, and whether it is raw."""
    for piece in STRING.finditer(source.code, *source.span(node)):
        yield piece.start(3), piece[3], "r" in piece[1].lower()


def characters(source: Source, node: ast.Constant) -> list[tuple[int, int]]:
    return [
        (offset + found.start(), offset + found.end())
        for offset, text, is_raw in pieces(source, node)
        for found in re.finditer("." if is_raw else CHARACTER, text, re.DOTALL)
    ]


def changed_string(source: Source, node: ast.Constant) -> Edit:
    """The string with another last character."""
    empty, _, _ = next(pieces(source, node))
    start, end = [(empty, empty), *characters(source, node)][-1]
    return Edit("changed constant", start, end, "Y" if source.code[start:end] in ("x", "X") else "X", node)


def dropped_characters(source: Source, node: ast.Constant) -> Iterator[Edit]:
    for start, end in characters(source, node):
        yield Edit("dropped entry", start, end, "")


def pattern_edits(source: Source, node: ast.Constant, is_verbose: bool) -> Iterator[Edit]:
    """Edits of a regular expression, where its spelling in the file is also what `re` reads."""
    has_alternatives = [False]  # for each open group
    for offset, text, is_raw in pieces(source, node):
        if not is_raw and "\\\\" in text:
            return
        is_comment = False
        for token in PATTERN_TOKEN.finditer(text):
            start, end, word = offset + token.start(), offset + token.end(), token[0]
            is_comment = is_verbose and "\n" not in word and (is_comment or word == "#")
            if is_comment:
                continue
            if word in FOREIGN_PATTERNS and (word[0] not in "*+" or not text.startswith("?", token.end())):
                kind, other = FOREIGN_PATTERNS[word]
                yield Edit(kind, start, end, other, is_pitfall=True)
            changes: list[tuple[int, int, str]] = []
            if token["items"]:
                yield from class_edits(offset + token.start("items"), token["items"])
            elif word in REPEATS or word in ANCHORS:
                changes.append((start, end, REPEATS.get(word, "")))
            elif word.startswith("{"):
                for bound in re.finditer("[0-9]+", word):
                    others = {max(int(bound[0]) + step, 0) for step in (-1, 1)} - {int(bound[0])}
                    changes += [
                        (start + bound.start(), start + bound.end(), str(it)) for it in sorted(others)
                    ]
            elif word.startswith("("):
                has_alternatives.append(False)
            elif word == ")" and len(has_alternatives) > 1:
                has_alternatives.pop()
            elif word == "|":
                changes += [(at, at, NEVER) for at in ([end] if has_alternatives[-1] else [start, end])]
                has_alternatives[-1] = True
            yield from (Edit(PATTERN, *change) for change in changes)


def class_edits(offset: int, text: str) -> Iterator[Edit]:
    """Each item of a character class dropped, and each end of a range moved by one."""
    items = list(CLASS_ITEM.finditer(text))
    for item in items:
        if item[0] in FOREIGN_PATTERNS and item[0].startswith("\\"):
            kind, narrower = FOREIGN_PATTERNS[item[0]]
            span = offset + item.start(), offset + item.end()
            yield Edit(kind, *span, narrower[1:-1], is_pitfall=True)
        if len(items) > 1:
            yield Edit(PATTERN, offset + item.start(), offset + item.end(), "")
        for end in (1, 2) if item[2] else ():
            span = offset + item.start(end), offset + item.end(end)
            for code in codes(item[end]):
                for other in (code - 1, code + 1):
                    if 0 <= other <= 0x10FFFF and (code, other) != (0xFF, 0x100):
                        yield Edit(PATTERN, *span, spelled(other))


def codes(spelling: str) -> tuple[int, ...]:
    """The code of the one character that this spells, or nothing."""
    if len(spelling) > 2 and spelling[1] in "xuU":
        return (int(spelling[2:], 16),)
    if len(spelling) == 2 and spelling[1].isalnum():
        return (ESCAPES[spelling[1]],) if spelling[1] in ESCAPES else ()
    return (ord(spelling[-1]),) if len(spelling) in (1, 2) else ()


def spelled(code: int) -> str:
    if code < 0x80 and chr(code).isalnum():
        return chr(code)
    return f"\\x{code:02x}" if code < 0x100 else f"\\U{code:08x}"
