"""Writes the arguments of a recorded call, as they are before it. No code of the user's is run for that."""

from __future__ import annotations

import itertools
import os
from functools import cache
from math import copysign
from types import ModuleType, SimpleNamespace

from tribunal.record import callbacks, iterators, recipes, subclasses
from tribunal.record.listening import Ear, Watch
from tribunal.record.names import Names
from tribunal.record.recipes import Call, Get, spell_arguments, spell_operation, spell_recipe, spell_variable
from tribunal.record.recorder import Unwritable
from tribunal.values import standard
from tribunal.values.endings import Stop
from tribunal.values.writing import SCALARS, TAGS, Writer, write_float, write_str

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from types import FunctionType
    from typing import Any

    from tribunal.wire import Json

CONTAINERS = (list, tuple, dict, set, frozenset)
FILES = ("io.BytesIO", "io.StringIO")
MAX_SIZE = 1 << 20
numbers = itertools.count()


def new_variable(letter: str = "v") -> str:
    """A step's variable starts with `v`, and a watch's with `w`."""
    return f"{letter}{os.getpid()}_{next(numbers)}"


def number_of(variable: str) -> int:
    return int(variable.rpartition("_")[2])


@cache
def named(verb: str, dotted_name: str) -> str:
    """The part of an operation's JSON that says which of the oracle's names it gets or calls."""
    holder, _, name = dotted_name.rpartition(".")
    return f'"{verb}":{write_str(name)}' + (
        f',"on":{{"$operation":{{{named("get", holder)}}}}}' if holder else ""
    )


class Arguments:
    def __init__(self, names: Names, ear: Ear) -> None:
        # The class and the variable of each object that a recorded step has made, by its id. None is kept
        # alive for this. If another takes its id, the case is still a valid one.
        self.variables: dict[int, tuple[type, str]] = {}
        # The oracle's classes, in the order in which they were met.
        self.classes: dict[type, None] = {}
        self.names, self.ear = names, ear
        self.implementation: Any = SimpleNamespace(own=None, own_name=None, module=ModuleType(""))

    def write(self, arguments: Sequence[Any], keywords: Json) -> Written:
        values, shared = [*arguments, *keywords.values()], set[int]()
        while True:
            writer = ArgumentWriter(self, shared)
            try:
                texts = writer.write_within_limits(values)
                break
            except Shared as again:
                shared.add(again.identity)
        count = len(arguments)
        return Written(spell_arguments(texts[:count], zip(keywords, texts[count:])), writer)

    def literal(self, value: object) -> str | None:
        """A value that is made of literals alone, and so is spelled alike in a call and an answer."""
        text = Later(self).write_key(value)
        is_computed = text is None or any(tag in text for tag in ('"$recipe"', '"$variable"', '"$operation"'))
        return None if is_computed else text

    def is_plain(self, value: object) -> bool:
        """Whether it is data that could be an argument."""
        return Later(self).write_key(value) is not None

    def known(self, value: object) -> str | None:
        """One of the oracle's names, or an object that a recorded step has made."""
        cls, variable = self.variables.get(id(value), (None, ""))
        if cls is type(value):
            return spell_variable(variable)
        name = self.names.of(value)
        return name and spell_operation(named("get", name))

    def receiver(self, value: object) -> str:
        if text := self.known(value):
            return text
        if type(value) in self.classes:
            raise Unwritable(f"an instance of {type(value).__name__} came from no call that was recorded")
        raise Unwritable(f"it uses an instance of {type(value).__name__}, which a case cannot hold")


class Written:
    """The arguments of one call."""

    def __init__(self, text: str, writer: ArgumentWriter) -> None:
        self.text, self.watches = text, writer.watches
        # The variable and the JSON of each step that must come first.
        self.preparations = writer.preparations


class Likeness(Watch):
    """Stands for an object by its contents. There is nothing to hear, but its replay must be checked."""

    def __init__(self, text: str) -> None:
        self.text = text

    def spell(self) -> str:
        return self.text


class Shared(BaseException):
    """An argument that is more than its value has been met twice, and so needs a variable."""

    def __init__(self, identity: int) -> None:
        self.identity = identity


class Later:
    """Writes what a watched function or iterator is given and gives. No step can come before that."""

    def __init__(self, arguments: Arguments) -> None:
        self.arguments, self.number, self.size = arguments, next(numbers), 0

    def write(self, value: object) -> str:
        writer = ArgumentWriter(self.arguments, None, self.number)
        (text,) = writer.write_within_limits([value])
        self.count(text)
        if writer.watches:
            self.arguments.ear.open(writer.watches)
        return text

    def write_key(self, value: object) -> str | None:
        """None unless an equal value can be written."""
        try:
            (text,) = ArgumentWriter(self.arguments, None, self.number, True).write_within_limits([value])
        except Unwritable:
            return None
        return text

    def count(self, text: str) -> None:
        self.size += len(text)
        if self.size > MAX_SIZE:
            raise Unwritable("its arguments take more than 1 MiB")

    @staticmethod
    def is_unfinished(text: str) -> bool:
        """Whether a value holds something that is still being watched."""
        return '{"$variable":"w' in text


def write_signed(number: float) -> str:
    """In a call, unlike in an answer, a NaN keeps its sign."""
    return '{"$float":"-nan"}' if number != number and copysign(1, number) < 0 else write_float(number)


class ArgumentWriter(Writer):
    tags = {*TAGS, "$recipe"}
    scalars = {
        **SCALARS,
        float: write_signed,
        complex: lambda value: f'{{"$complex":[{write_signed(value.real)},{write_signed(value.imag)}]}}',
    }

    def __init__(
        self, arguments: Arguments, shared: set[int] | None, newest: int | None = None, is_key: bool = False
    ) -> None:
        """`shared` has the ids of the values that get a step of their own, and is None if there can be none.

        No object whose variable has a higher number than `newest` can be used. A key is to be found by `==`.
        """
        super().__init__(arguments.implementation, is_snapshot=True, is_strict=True)
        self.arguments, self.shared, self.newest, self.is_key = arguments, shared, newest, is_key
        self.watches: list[Watch] = []
        self.preparations: list[tuple[str, str]] = []
        # The text of each value that is more than its contents, by its id.
        self.individuals: dict[int, str] = {}

    def write_within_limits(self, values: Sequence[object]) -> list[str]:
        try:
            texts = self.write_all(values)
        except Stop:
            raise Unwritable("an argument is too large or too deep, or holds itself") from None
        if sum(map(len, texts)) > MAX_SIZE:
            raise Unwritable("its arguments take more than 1 MiB")
        return texts

    def write_contents(self, value: Any) -> str:
        cls = type(value)
        if cls in CONTAINERS:
            return super().write_contents(value)
        if cls is Call:
            return self.write_call(value)
        if cls is Get:
            return spell_operation(f'"get":{write_str(value.name)},"on":{self.write_one(value.holder)}')
        if id(value) in self.individuals:
            return self.write_again(value)
        name = cls not in self.arguments.classes and standard.name_of(cls, self.implementation)
        text = name and standard.write(name, value, self.implementation)
        # A time zone of some other class belongs only in an answer.
        if text and '"class":' not in text:
            return text
        if name := recipes.standard_name(value):
            return spell_recipe(name)
        return self.write_known(value) or self.write_other(value) or self.arguments.receiver(value)

    def write_one(self, value: object) -> str:
        return self.write_all([value])[0]

    def write_call(self, call: Call) -> str:
        texts, count = self.write_all([*call.arguments, *call.keywords.values()]), len(call.arguments)
        texts, keywords = texts[:count], zip(call.keywords, texts[count:])
        function = call.function
        if name := function if type(function) is str else recipes.standard_name(function):
            return spell_recipe(name, spell_arguments(texts, keywords))
        if type(function) is Get:
            head = f'"call":{write_str(function.name)},"on":{self.write_one(function.holder)}'
            return spell_operation(f"{head},{spell_arguments(texts, keywords)}")
        return spell_operation(
            f'"operator":"call",{spell_arguments([self.write_one(function), *texts], keywords)}'
        )

    def write_known(self, value: object) -> str | None:
        cls, variable = self.arguments.variables.get(id(value), (None, ""))
        if cls is type(value) and self.newest is not None and number_of(variable) > self.newest:
            raise Unwritable("a function or an iterator that it is given uses an object that was made later")
        return self.arguments.known(value)

    def write_other(self, value: Any) -> str | None:
        cls = type(value)
        if issubclass(cls, type):
            made = subclasses.making_class(value)
            return self.write_individual(value, self.write_call(made)) if made else None
        function = callbacks.python_function(value)
        # A method is heard as any function is, unless its object can be named.
        if (not function or (function[1] is not value and self.arguments.known(function[1]))) and (
            method := recipes.method(value)
        ):
            return self.write_one(method)
        if (
            made := recipes.making(value)
            or subclasses.making_instance(value)
            or iterators.making_iterator(value)
        ):
            text = self.write_call(made)
            is_individual = (
                cls is object or issubclass(cls, BaseException) or hasattr(cls, "__next__") or callable(value)
            )
            return self.write_individual(value, text) if is_individual else text
        if self.is_key or (watch := self.watch_for(value, function)) is None:
            return None
        watch.variable = new_variable("w")
        self.watches.append(watch)
        return self.write_individual(value, spell_variable(watch.variable))

    def watch_for(self, value: object, function: tuple[FunctionType, object] | None) -> Watch | None:
        later = Later(self.arguments)
        watch = iterators.watching(value, later)
        if not watch and function:
            watch = callbacks.Callback(function[0], function[1], later)
        if watch:
            self.arguments.ear.require_hook()
            return watch
        likeness = None if type(value) in self.arguments.classes else subclasses.likeness(value)
        return Likeness(self.write_call(likeness)) if likeness else None

    def write_individual(self, value: Any, text: str) -> str:
        """A value that equals only itself, such as a file. It gets a variable if it needs one."""
        if self.is_key:
            raise Unwritable("it equals only itself")
        position = value.tell() if recipes.standard_name(type(value)) in FILES else 0
        if position or id(value) in (self.shared or ()):
            if self.shared is None:
                raise Unwritable(
                    "a function or an iterator that it is given returns a file that is part read"
                )
            variable = new_variable()
            self.preparations.append((variable, f'"value":{text}'))
            text = spell_variable(variable)
            if position:
                self.preparations.append((new_variable(), f'"call":"seek","on":{text},"args":[{position}]'))
        self.individuals[id(value)] = text
        return text

    def write_again(self, value: object) -> str:
        if self.shared is None and hasattr(type(value), "__next__"):
            raise Unwritable("a function or an iterator that it is given returns one iterator twice")
        if self.shared is not None and id(value) not in self.shared:
            raise Shared(id(value))
        return self.individuals[id(value)]
