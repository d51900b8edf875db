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

HAS_STAR, HAS_TWO_STARS = 0x4, 0x8
# Each lambda has globals of its own, in which `invoke` runs its body.
TEMPLATE = (lambda: invoke(locals())).__code__  # type: ignore[arg-type, call-arg]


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
        value = make_lambda(recipe["parameters"], recipe["args"][0], reader)
    else:
        value = use_name(name, recipe, reader)
    reader.implementation.made.append(value)
    return value


def without_addresses(answer: bytes, made: list[object]) -> bytes:
    """The repr of a function or a file has its address, which no other process could repeat."""
    if b" at 0x" in answer:
        for value in made:
            answer = answer.replace(b" at %#x" % id(value), b"")
    return answer


def use_name(name: str, recipe: Json, reader: Reader) -> Any:
    function = look_up(name)
    reader.implementation.standard_modules.add(name.partition(".")[0])
    if "args" not in recipe:
        return function
    count = reader.computed_count
    arguments = reader.build_all(recipe["args"])
    keywords = {keyword: reader.build(node) for keyword, node in recipe.get("kwargs", ())}
    # What it does with the implementation's own objects is for the implementation to answer.
    if name.startswith("pickle."):
        value = invoke(with_module_listed, [reader.implementation.module, function, *arguments], keywords)
    elif reader.computed_count > count:
        value = invoke(function, arguments, keywords)
    else:
        value = calls.unprobed(function)(*arguments, **keywords)
    if type(value) is range and value[MAX_ITEMS:]:
        raise Stop(b"undecodable", f"a range in a case may have at most {MAX_ITEMS:,} items")
    return value


def with_module_listed(module: Any, function: Any, /, *arguments: Any, **keywords: Any) -> Any:
    """Pickling finds a class through `sys.modules`, where another module may have this one's name."""
    listed = sys.modules.get(module.__name__, module)
    sys.modules[module.__name__] = module
    try:
        return function(*arguments, **keywords)
    finally:
        sys.modules[module.__name__] = listed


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
    variables = reader.variables
    # Building a value uses its nodes up, so each call needs a copy.
    frozen_body = marshal.dumps(body)  # type: ignore[arg-type]

    def run(values: Json) -> Any:
        inner = reader.with_variables({**variables, **values})
        try:
            return inner.build(marshal.loads(frozen_body))
        except Raised as raised:
            error = raised.error
        raise error

    function: Callable[..., Any] = with_signature(parameters, run)
    function.__qualname__, function.__module__ = "<lambda>", "__main__"
    return function


def with_signature(parameters: list[str], run: Callable[[Json], Any]) -> Any:
    """A function that gives `run` its arguments by name. Only the parameters of its code are replaced."""
    stars = [parameter for parameter in parameters if parameter[0] == "*"]
    count = parameters.index(stars[0]) if stars else len(parameters)
    by_position, by_keyword = parameters[:count], [name for name in parameters[count:] if name[0] != "*"]
    names = [
        name.lstrip("*").removesuffix("=None") for name in by_position + by_keyword + stars if name != "*"
    ]
    flags = sum(HAS_TWO_STARS if star[:2] == "**" else HAS_STAR for star in stars if star != "*")
    code = TEMPLATE.replace(
        co_argcount=count,
        co_kwonlyargcount=len(by_keyword),
        co_nlocals=len(names),
        co_varnames=tuple(names),
        co_flags=TEMPLATE.co_flags | flags,
    )
    function_type: Any = type(with_signature)
    function = function_type(code, {"invoke": run, "locals": locals})
    function.__defaults__ = tuple(None for name in by_position if name.endswith("=None")) or None
    function.__kwdefaults__ = {name[:-5]: None for name in by_keyword if name.endswith("=None")} or None
    return function
