"""Builds Python values from their wire form."""

from __future__ import annotations

import sys
from _json import make_scanner

from tribunal import wire
from tribunal.values.endings import Raised, invoke
from tribunal.values.writing import MORE_FRAMES, STANDARD_TAGS, lazily

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from tribunal.values.implementation import Implementation

# No limit on the digits of an integer can be set lower than this.
SAFE_DIGITS = 640

SCALARS: dict[str, Callable[[Any], object]] = {
    "$int": lambda digits: int(digits, 16),
    "$float": float,
    "$str": lambda codes: "".join(map(chr, codes)),
    "$bytes": bytes.fromhex,
    "$bytearray": bytearray.fromhex,
}


def long_integer(text: str) -> int:
    digits, number = text.lstrip("-"), 0
    for start in range(0, len(digits), SAFE_DIGITS):
        piece = digits[start : start + SAFE_DIGITS]
        number = number * 10 ** len(piece) + int(piece)
    return -number if text.startswith("-") else number


def parse_beyond_limits(body: bytes) -> Any:
    """Read JSON that is too deep for the limit on recursion, or too long for a lowered limit on digits."""
    grammar: Any = type("Grammar", (wire.Grammar,), {"parse_int": long_integer})
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(limit + MORE_FRAMES)
    try:
        return make_scanner(grammar)(body.decode(), 0)[0]
    finally:
        sys.setrecursionlimit(limit)


class Reader:
    """Builds values. A subclass says what variables and operations stand for."""

    def __init__(self, implementation: Implementation) -> None:
        self.implementation = implementation
        self.computed_count = 0
        self.variables: dict[str, object] = {}

    def with_variables(self, variables: dict[str, object]) -> Reader:
        """A reader for the body of a lambda."""
        inner = type(self)(self.implementation)
        inner.variables = variables
        return inner

    def compute(self, tag: str, content: Any) -> Any:
        raise NotImplementedError

    def build_all(self, nodes: list[Any]) -> list[Any]:
        """Replace each node with its value."""
        index = 0
        for node in nodes:
            if type(node) is dict or type(node) is list:
                nodes[index] = self.build(node)
            index += 1
        return nodes

    def build(self, node: Any) -> Any:
        if type(node) is list:
            return self.build_all(node)
        if type(node) is not dict:
            return node
        if len(node) == 1:
            ((tag, content),) = node.items()
            if tag in ("$variable", "$operation"):
                self.computed_count += 1
                return self.compute(tag, content)
            if tag in SCALARS:
                return SCALARS[tag](content)
            if tag == "$tuple":
                return tuple(self.build_all(content))
            if tag in ("$set", "$frozenset", "$dict"):
                return self.build_hashed(tag, content)
            if tag == "$recipe":
                return lazily("recipes").make(content, self)
            if tag == "$complex":
                return complex(*self.build_all(content))
            if tag in STANDARD_TAGS:
                return lazily("standard").build(tag, self.build_all([content])[0], self.implementation)
            if tag in ("$object", "$iterator", "$steps"):
                raise ValueError(f"{tag} belongs in an answer, not in a call")
        return dict(zip(node, self.build_all(list(node.values()))))

    def build_hashed(self, tag: str, nodes: list[Any]) -> Any:
        count = self.computed_count
        if tag == "$dict":
            flat = self.build_all([node for key, value in nodes for node in (key, value)])
            items: Any = zip(flat[::2], flat[1::2])
        else:
            items = self.build_all(nodes)
        try:
            return invoke(
                {"$set": set, "$frozenset": frozenset, "$dict": dict}[tag], (items,), is_timed=False
            )
        except Raised as raised:
            # Whether its own objects can be hashed is for the implementation to answer.
            if self.computed_count > count:
                raise
            raise raised.error from None
