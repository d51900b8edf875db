"""Builds the values that a case gives by a recipe: a standard name, a call of one, or a lambda."""

from __future__ import annotations

import marshal
import sys

from tribunal import calls
from tribunal.values.endings import Raised, Stop, invoke
from tribunal.values.standard_names import NAMES
from tribunal.values.writing import MAX_ITEMS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from tribunal.values.reading import Reader
    from tribunal.wire import Json


class Hash:
    """What `hash` gives. It can be held against another, and its number is no part of an answer."""

    def __init__(self, value: object) -> None:
        self._number = hash(value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Hash) and self._number == other._number

    def __hash__(self) -> int:
        return self._number

    def __repr__(self) -> str:
        return "some number"


def make(recipe: Json, reader: Reader) -> Any:
    name = recipe["name"]
    if name == "lambda":
        return make_lambda(recipe["parameters"], recipe["args"][0], reader)
    function = look_up(name)
    reader.implementation.standard_modules.add(name.partition(".")[0])
    if "args" not in recipe:
        return function
    count = reader.computed_count
    arguments = reader.build_all(recipe["args"])
    keywords = {keyword: reader.build(node) for keyword, node in recipe.get("kwargs", ())}
    # What it does with the implementation's own objects is for the implementation to answer.
    if reader.computed_count > count:
        value = invoke(function, arguments, keywords)
    else:
        value = calls.unprobed(function)(*arguments, **keywords)
    if type(value) is range and value[MAX_ITEMS:]:
        raise Stop(b"undecodable", f"a range in a case may have at most {MAX_ITEMS:,} items")
    return value


def look_up(name: str) -> Any:
    """What a standard name stands for. Its module is the one that the user's code gets."""
    if name not in NAMES:
        raise ValueError(f"{name} is not one of the standard names")
    if name == "hash":
        return Hash
    home, _, last = name.rpartition(".")
    return getattr(sys.modules.get(home) or calls.unprobed(__import__)(home or "builtins"), last)


def make_lambda(parameters: list[str], body: object, reader: Reader) -> Callable[..., Any]:
    """A real function, since libraries ask a callback for its signature. Its body stays data."""
    names, variables = [name.lstrip("*") for name in parameters], reader.variables
    # Building a value uses its nodes up, so each call needs a copy.
    frozen_body = marshal.dumps(body)  # type: ignore[arg-type]

    def _run(*values: object) -> Any:
        inner = reader.with_variables({**variables, **dict(zip(names, values))})
        try:
            return inner.build(marshal.loads(frozen_body))
        except Raised as raised:
            error = raised.error
        raise error

    by_count: list[Any] = [
        lambda: _run(),
        lambda a: _run(a),
        lambda a, b: _run(a, b),
        lambda a, b, c: _run(a, b, c),
        lambda a, b, c, d: _run(a, b, c, d),
    ]
    function = by_count[len(names)] if names == parameters else lambda *a: _run(a)
    function.__code__ = function.__code__.replace(co_varnames=tuple(names))
    function.__qualname__, function.__module__ = "<lambda>", "__main__"
    return function
