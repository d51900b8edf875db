"""Describes a compiled regular expression to the harness, as Python's own parser reads it."""

from __future__ import annotations

import re
import sys
from binascii import crc32

if sys.version_info >= (3, 11):
    from re import _parser as parser  # type: ignore[attr-defined]
else:
    import sre_parse as parser

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from tribunal.wire import Json

    Ranges = list[tuple[int, int]]

# The harness reads JSON only so deep.
MAX_DEPTH = 20
NOTHING: Json = {"sequence": []}
# For each class, its ASCII members and then a few of the others.
CLASSES: dict[str, tuple[Ranges, Ranges]] = {
    "DIGIT": ([(0x30, 0x39)], [(0x660, 0x669)]),
    "SPACE": ([(0x20, 0x20), (0x09, 0x0D)], [(0x1C, 0x1F), (0x85, 0x85), (0xA0, 0xA0), (0x2028, 0x2029)]),
    "WORD": ([(0x61, 0x7A), (0x41, 0x5A), (0x30, 0x39), (0x5F, 0x5F)], [(0xE0, 0xF6)]),
}


def describe(pattern: Any) -> Json:
    is_bytes = not isinstance(pattern.pattern, str)
    try:
        regex = sequence(parser.parse(pattern.pattern, pattern.flags), pattern.flags, 0)
    except Exception:  # It is too deep, or its warnings have been made errors.
        regex = NOTHING
    identity = ascii((pattern.pattern, int(pattern.flags))).encode()
    return {"id": crc32(identity), "is_bytes": is_bytes, "regex": regex}


def sequence(items: Any, flags: int, depth: int) -> Json:
    if depth > MAX_DEPTH:
        return NOTHING
    parts = [element(str(kind), content, flags, depth + 1) for kind, content in items]
    return parts[0] if len(parts) == 1 else {"sequence": parts}


def element(kind: str, content: Any, flags: int, depth: int) -> Json:
    if kind == "LITERAL":
        other = chr(content).swapcase()
        if flags & re.IGNORECASE and content < 0x80 and ord(other) != content:
            return {"set": [(content, content), (ord(other), ord(other))]}
        return {"literal": content}
    if kind == "NOT_LITERAL":
        return {"except": [(content, content)]}
    if kind == "ANY":
        return {"except": [] if flags & re.DOTALL else [(0x0A, 0x0A)]}
    if kind == "IN":
        return character_set(content, flags)
    if kind == "BRANCH":
        return {"either": [sequence(it, flags, depth) for it in content[1]]}
    if kind == "SUBPATTERN":
        number, added, removed, items = content
        inner = sequence(items, (flags | added) & ~removed, depth)
        return {"group": [number, inner]} if number else inner
    if kind == "ATOMIC_GROUP":
        return sequence(content, flags, depth)
    if kind.endswith("_REPEAT"):
        least, most, items = content
        return {"repeat": [least, None if most == parser.MAXREPEAT else most, sequence(items, flags, depth)]}
    if kind == "GROUPREF":
        return {"backreference": content}
    if kind == "GROUPREF_EXISTS":
        return {"either": [sequence(it or (), flags, depth) for it in content[1:]]}
    return NOTHING


def character_set(members: Any, flags: int) -> Json:
    ranges: Ranges = []
    is_negated = False
    for code, content in members:
        kind = str(code)
        if kind == "NEGATE":
            is_negated = True
        elif kind == "LITERAL":
            ranges.append((content, content))
        elif kind == "RANGE":
            ranges.append(content)
        elif kind == "CATEGORY":
            plain, others = CLASSES[str(content).rpartition("_")[2]]
            found = plain + others if flags & re.UNICODE else plain
            if "_NOT_" in str(content):
                if len(members) == 1:
                    return {"except": found}
                found = other_ascii(found)
            ranges += found
    return {"except" if is_negated else "set": ranges}


def other_ascii(ranges: Ranges) -> Ranges:
    gaps, start = [], 0
    for low, high in sorted([*ranges, (0x80, 0x80)]):
        if start < low <= 0x80:
            gaps.append((start, low - 1))
        start = high + 1
    return gaps
