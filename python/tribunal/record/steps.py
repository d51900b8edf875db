"""Records calls as steps, in which an object is a variable. The harness puts each object's life together."""

from __future__ import annotations

import itertools
import os

from tribunal.record.arguments import Arguments, named
from tribunal.record.log import caller
from tribunal.record.names import Names
from tribunal.record.recorder import Recorder, Unwritable
from tribunal.record.wrappers import FILE_NAME, state
from tribunal.values.writing import write_str

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from types import ModuleType
    from typing import Any

    from tribunal.record.wrappers import Listener
    from tribunal.settings import RecordTask
    from tribunal.wire import Json

ARITHMETIC = "add sub mul matmul truediv floordiv mod pow and or xor lshift rshift".split()
OTHERS = (
    "lt le eq ne gt ge contains neg pos invert getitem setitem delitem setattr call len str repr bool".split()
)
# The operator that each special method stands for, and whether its object is the second operand.
OPERATORS = {
    **{f"__{name}__": (name, False) for name in ARITHMETIC + OTHERS},
    **{f"__r{name}__": (name, True) for name in ARITHMETIC},
    "__iter__": ("list", False),
}


class StepRecorder(Recorder):
    def __init__(self, settings: RecordTask) -> None:
        super().__init__(settings)
        self.names, self.numbers = Names(), itertools.count()
        self.arguments = Arguments(self.names)
        # The id of an object that `__new__` has just made, and whose `__init__` is about to be called.
        self.just_made = 0

    def note_module(self, module: ModuleType) -> None:
        super().note_module(module)
        if not self.settings["function"]:
            self.arguments.implementation.module = module

    def note_name(self, member: object, name: str, module: ModuleType) -> None:
        self.names.offer(member, name, module)

    def note_class(self, cls: type) -> None:
        self.arguments.classes[cls] = None

    def name_of(self, cls: Any) -> str:
        if cls not in self.arguments.classes:
            raise Unwritable("its object is of a class that a case cannot name, such as a subclass")
        return str(self.names.of(cls))

    def function(self, function: Any, get_wrapper: Callable[[], object]) -> Listener:
        def record(arguments: tuple[Any, ...], keywords: Json) -> Any:
            return self.step(named("call", str(self.names.of(get_wrapper()))), arguments, keywords)

        return self.listener(record)

    def constructor(self, is_new: bool) -> Listener:
        def record(arguments: tuple[Any, ...], keywords: Json) -> Any:
            first, *rest = arguments
            if not is_new and id(first) == self.just_made:
                self.just_made = 0
                return None
            self.arguments.variables.pop(id(first), None)
            cls = first if is_new else type(first)
            bind = self.step(named("call", self.name_of(cls)), rest, keywords)

            def hear_result(result: Any) -> None:
                self.just_made = id(result) if is_new else 0
                bind(result if is_new else first)

            return hear_result

        return self.listener(record)

    def class_method(self, name: str, member: Any) -> Listener:
        def record(arguments: tuple[Any, ...], keywords: Json) -> Any:
            if type(member) is classmethod:
                cls, *rest = arguments
            else:
                cls = next((it for it in self.arguments.classes if is_member(it, name, member)), None)
                rest = list(arguments)
            return self.step(named("call", f"{self.name_of(cls)}.{name}"), rest, keywords)

        return self.listener(record)

    def reader(self, name: str) -> Listener:
        return self.listener(lambda arguments, keywords: self.read(arguments[0], name))

    def read(self, holder: object, name: str) -> Callable[[Any], None]:
        return self.write_step(f'"get":{write_str(name)},"on":{self.arguments.receiver(holder)}')

    def method(self, name: str) -> Listener:
        def record(arguments: tuple[Any, ...], keywords: Json) -> Any:
            holder, *rest = arguments
            receiver = self.arguments.receiver(holder)
            if name not in OPERATORS:
                return self.step(f'"call":{write_str(name)},"on":{receiver}', rest, keywords, holder)
            operator, is_reflected = OPERATORS[name]
            if operator == "setattr" and rest[0].startswith("_"):
                return None
            if operator == "getitem" and type(rest[0]) is slice:
                operator, rest = "getslice", [rest[0].start, rest[0].stop, rest[0].step]
            return self.step(
                f'"operator":"{operator}"', [*rest, holder] if is_reflected else [holder, *rest], keywords
            )

        return self.listener(record)

    def plain_setter(self, cls: Any) -> Any:
        """For a class with no `__setattr__` to wrap. The oracle calls it far more often than tests do."""
        listen = self.method("__setattr__")

        def __setattr__(holder: Any, name: str, value: object) -> None:
            if not state.depth and id(holder) in self.arguments.variables:
                state.depth = 1
                try:
                    listen((holder, name, value), {})
                finally:
                    state.depth = 0
            super(cls, holder).__setattr__(name, value)

        __setattr__.__code__ = __setattr__.__code__.replace(co_filename=FILE_NAME)
        return __setattr__

    def step(
        self, head: str, arguments: Sequence[Any], keywords: Json, holder: object = None
    ) -> Callable[[Any], None]:
        bind = self.write_step(f"{head},{self.arguments.write(arguments, keywords)}")

        def hear_result(result: Any) -> None:
            if result is not holder:
                bind(result)
            for it in (holder, result):
                if type(it) in self.arguments.classes:
                    self.read_attributes(it)

        return hear_result

    def write_step(self, operation: str) -> Callable[[Any], None]:
        """It is written before the call, which may never return. Gives what is to be told the result."""
        variable = f"v{os.getpid()}_{next(self.numbers)}"
        # A call that uses no object is written once, unless it gives one.
        is_written = '"$variable"' in operation or self.log.is_new(operation)
        if is_written:
            self.log.write("step", f"{variable}\t{{{operation}}}")

        def bind(result: Any) -> None:
            if type(result) in self.arguments.classes:
                try:
                    if not is_written:
                        self.log.write("step", f"{variable}\t{{{operation}}}")
                except OSError:
                    return
                self.arguments.variables[id(result)] = (type(result), variable)

        return bind

    def read_attributes(self, holder: object) -> None:
        """To read a plain attribute runs no code, so those that the caller names are taken to be read now."""
        frame, stored = caller(), getattr(holder, "__dict__", ())
        slots = getattr(type(holder), "__slots__", ())
        try:
            for name in frame.f_code.co_names if frame else ():
                if (
                    not name.startswith("_")
                    and (name in stored or name in slots)
                    and self.arguments.is_plain(getattr(holder, name))
                ):
                    self.read(holder, name)
        except (Exception, Unwritable):  # This is only a guess, and must not disturb the program.
            pass


def is_member(cls: type, name: str, member: Any) -> bool:
    return getattr(getattr(cls, name, None), "__wrapped__", None) is member.__func__
