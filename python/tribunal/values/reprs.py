"""Judges whether an object's repr can stand for it."""

from __future__ import annotations

import sys

from tribunal.boot import import_own
from tribunal.values import attributes
from tribunal.values.writing import MAX_DIGITS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

ELLIPSES = ("...", "\N{HORIZONTAL ELLIPSIS}")
QUOTED = r"""('[^'\\]*(?:\\.[^'\\]*)*'|"[^"\\]*(?:\\.[^"\\]*)*")"""
splitters: list[Any] = []


def split_at_quotes(text: str) -> tuple[str, list[str]]:
    """What lies outside the string literals in a repr, and what lies inside each."""
    if not splitters:
        splitters.append(import_own("re").compile(QUOTED).split)
    pieces = splitters[0](text)
    return " ".join(pieces[::2]), [piece[1:-1] for piece in pieces[1::2]]


def unlimited_repr(value: object) -> str:
    """A repr, even of an object that holds an integer with more digits than Python will print."""
    try:
        return repr(value)
    except ValueError:
        limit = getattr(sys, "get_int_max_str_digits", int)()
        if not limit:
            raise
    sys.set_int_max_str_digits(MAX_DIGITS)
    try:
        return repr(value)
    finally:
        sys.set_int_max_str_digits(limit)


def own_repr(value: object) -> str | None:
    """None if it has only the default repr, or one with an address, which differs from run to run."""
    if type(value).__repr__ is object.__repr__:
        return None
    return without_address(str.__str__(unlimited_repr(value)), value)


def own_str(value: object) -> str | None:
    has_own = type(value).__str__ is not object.__str__
    return without_address(str.__str__(str(value)), value) if has_own else None


def without_address(text: str, value: object) -> str | None:
    has_own_address = f"{id(value):x}" in text.lower() or str(id(value)) in text
    return None if has_own_address or (" at 0x" in text and " at 0x" in split_at_quotes(text)[0]) else text


def without_inner_addresses(text: str) -> str:
    """A repr without the addresses of the functions and objects that it shows. What is quoted stays."""
    split_at_quotes(text)
    pieces, address = splitters[0](text), import_own("re").compile(" at 0x[0-9a-f]{8,}(?=>)")
    return "".join(piece if index % 2 else address.sub("", piece) for index, piece in enumerate(pieces))


def is_partial(text: str, value: object) -> bool:
    """Whether a repr is known to leave something out."""
    # A path may well have dots in it, and its attributes differ between versions of Python.
    if type(value).__repr__ is getattr(sys.modules.get("pathlib"), "PurePath", object).__repr__:
        return False
    # The matches and patterns of regular expressions are cut short with no sign of it.
    if hasattr(type(value), "groupdict") or hasattr(type(value), "groupindex"):
        return True
    for ellipsis in ELLIPSES:
        if ellipsis in text:
            outside, literals = split_at_quotes(text)
            if ellipsis in outside:
                return True
            # Within quotes the dots may be the text's own. They are not if an attribute goes on otherwise.
            heads = [it.partition(ellipsis)[0] for it in literals if ellipsis in it]
            wholes = [repr(it) for _, it in attributes.public(value) if isinstance(it, (str, bytes))]
            if any(head in it and it not in text and ellipsis not in it for it in wholes for head in heads):
                return True
    return False
