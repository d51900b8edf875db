"""The oracle of a greedy word wrapper."""

import re


def _fill(words: list[str], room: int) -> list[str]:
    """Packs words into lines, and breaks those that fit on none."""
    lines = []
    line = ""
    for word in words:
        if line and len(line) + 1 + len(word) <= room:
            line += " " + word
            continue
        if line:
            lines.append(line)
        while len(word) > room:
            lines.append(word[:room])
            word = word[room:]
        line = word
    return [*lines, line]


def wrap(text: str, width: int, indent: str) -> list[str]:
    """Wraps each line of text to `width` characters, counting the indent. Blank lines stay empty."""
    if re.search("[\ud800-\udfff]", text + indent):
        raise ValueError("not Unicode text")
    if not len(indent) < width <= 200:
        raise ValueError("bad width")
    lines: list[str] = []
    for paragraph in text.split("\n"):
        words = paragraph.split()
        if words:
            lines.extend(indent + line for line in _fill(words, width - len(indent)))
        else:
            lines.append("")
    return lines
