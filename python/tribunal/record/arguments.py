"""Writes the arguments of a recorded call, as they are before it. No code of the user's is run for that."""

from __future__ import annotations

from functools import cache
from math import copysign
from types import ModuleType, SimpleNamespace

from tribunal.record.names import Names
from tribunal.record.recorder import Unwritable
from tribunal.values import standard
from tribunal.values.endings import Stop
from tribunal.values.writing import SCALARS, Writer, write_float, write_str

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from tribunal.wire import Json

CONTAINERS = (list, tuple, dict, set, frozenset)
MAX_SIZE = 1 << 20


@cache
def named(verb: str, dotted_name: str) -> str:
    """The part of an operation's JSON that says which of the oracle's names it gets or calls."""
    holder, _, name = dotted_name.rpartition(".")
    return f'"{verb}":{write_str(name)}' + (
        f',"on":{{"$operation":{{{named("get", holder)}}}}}' if holder else ""
    )


class Arguments:
    def __init__(self, names: Names) -> None:
        # The class and the variable of each object that a recorded step has made, by its id. None is kept
        # alive for this. If another takes its id, the case is still a valid one.
        self.variables: dict[int, tuple[type, str]] = {}
        # The oracle's classes, in the order in which they were met.
        self.classes: dict[type, None] = {}
        self.names = names
        self.implementation: Any = SimpleNamespace(own=None, own_name=None, module=ModuleType(""))

    def write(self, arguments: Sequence[Any], keywords: Json) -> str:
        if not keywords and not arguments:
            return '"args":[]'
        try:
            texts = ArgumentWriter(self).write_all([*arguments, *keywords.values()])
        except Stop:
            raise Unwritable("an argument is too large or too deep, or holds itself") from None
        pairs = [f"[{write_str(name)},{text}]" for name, text in zip(keywords, texts[len(arguments) :])]
        text = f'"args":[{",".join(texts[: len(arguments)])}]' + (
            f',"kwargs":[{",".join(pairs)}]' if pairs else ""
        )
        if len(text) > MAX_SIZE:
            raise Unwritable("its arguments take more than 1 MiB")
        return text

    def is_plain(self, value: object) -> bool:
        """Whether it could be an argument."""
        try:
            return bool(self.write([value], {}))
        except Unwritable:
            return False

    def receiver(self, value: object) -> str:
        cls, variable = self.variables.get(id(value), (None, ""))
        if cls is type(value):
            return f'{{"$variable":"{variable}"}}'
        if name := self.names.of(value):
            return f'{{"$operation":{{{named("get", name)}}}}}'
        if type(value) in self.classes:
            raise Unwritable(f"an instance of {type(value).__name__} came from no call that was recorded")
        raise Unwritable(f"it uses an instance of {type(value).__name__}, which a case cannot hold")


def write_signed(number: float) -> str:
    """In a call, unlike in an answer, a NaN keeps its sign."""
    return '{"$float":"-nan"}' if number != number and copysign(1, number) < 0 else write_float(number)


class ArgumentWriter(Writer):
    scalars = {
        **SCALARS,
        float: write_signed,
        complex: lambda value: f'{{"$complex":[{write_signed(value.real)},{write_signed(value.imag)}]}}',
    }

    def __init__(self, arguments: Arguments) -> None:
        super().__init__(arguments.implementation, is_snapshot=True, is_strict=True)
        self.arguments = arguments

    def write_contents(self, value: Any) -> str:
        cls = type(value)
        if cls in CONTAINERS:
            return super().write_contents(value)
        name = cls not in self.arguments.classes and standard.name_of(cls, self.implementation)
        text = name and standard.write(name, value, self.implementation)
        # A time zone of some other class belongs only in an answer.
        return text if text and '"class":' not in text else self.arguments.receiver(value)
