"""Records calls as steps, in which an object is a variable. The harness puts each object's life together."""

from __future__ import annotations

from tribunal.record.arguments import Arguments, named, new_variable
from tribunal.record.listening import Ear
from tribunal.record.log import caller
from tribunal.record.names import Names
from tribunal.record.recipes import spell_recipe, spell_variable
from tribunal.record.recorder import Recorder, Unwritable
from tribunal.record.under_way import Step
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
# The standard name that calls each of these special methods.
FUNCTIONS = {
    **{f"__{name}__": name for name in "abs bytes complex divmod float hash int next reversed round".split()},
    **{f"__{name}__": f"operator.{name}" for name in "iadd iand imul index ior isub".split()},
    **{f"__{name}__": f"math.{name}" for name in ("ceil", "floor", "trunc")},
    **{f"__{name}__": f"copy.{name}" for name in ("copy", "deepcopy")},
}
# An iterator's life ends after so many items, or one long loop over it would fill the log.
MAX_NEXT_CALLS = 100
SPECIAL_METHODS = {*OPERATORS, *FUNCTIONS, "__enter__", "__exit__", "__init__", "__new__"}


class StepRecorder(Recorder):
    def __init__(self, settings: RecordTask) -> None:
        super().__init__(settings)
        self.names, self.ear = Names(), Ear(self.log)
        self.arguments = Arguments(self.names, self.ear)
        # The variables of the `ExitStack`s in which each object has been entered, by its id.
        self.stacks: dict[int, list[str]] = {}
        # How many items have been asked of each object, by the text of its variable.
        self.next_calls: dict[str, int] = {}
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
            step = self.step(named("call", self.name_of(cls)), rest, keywords)
            self.just_made, step.is_new, step.made = 0, is_new, None if is_new else first
            step.has_same_result = is_new
            return step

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

    def read(self, holder: object, name: str) -> Step:
        step = Step(self, f'"get":{write_str(name)},"on":{self.arguments.receiver(holder)}')
        step.is_read = True
        return step

    def method(self, name: str) -> Listener:
        def record(arguments: tuple[Any, ...], keywords: Json) -> Any:
            holder, *rest = arguments
            receiver = self.arguments.receiver(holder)
            if self.next_calls.get(receiver) == MAX_NEXT_CALLS:
                return None
            if name == "__next__":
                self.next_calls[receiver] = self.next_calls.get(receiver, 0) + 1
            if name in FUNCTIONS:
                written = self.arguments.write([holder, *(() if name == "__deepcopy__" else rest)], keywords)
                step = Step(self, f'"value":{spell_recipe(FUNCTIONS[name], written.text)}', written)
                step.holder, step.has_same_result = holder, name != "__hash__"
                return step
            if name in ("__enter__", "__exit__"):
                return self.enter(holder, receiver) if name == "__enter__" else self.leave(holder, rest)
            # To list an iterator would use it up, which `iter` does not.
            if name == "__iter__" and hasattr(type(holder), "__next__"):
                return None
            if name not in OPERATORS:
                return self.step(f'"call":{write_str(name)},"on":{receiver}', rest, keywords, holder)
            if name == "__call__" and receiver.startswith('{"$operation"'):
                return self.step(named("call", str(self.names.of(holder))), rest, keywords)
            operator, is_reflected = OPERATORS[name]
            if operator == "setattr" and rest[0].startswith("_"):
                return None
            if operator == "getitem" and type(rest[0]) is slice:
                operator, rest = "getslice", [rest[0].start, rest[0].stop, rest[0].step]
            operands = [*rest, holder] if is_reflected else [holder, *rest]
            step = self.step(f'"operator":"{operator}"', operands, keywords)
            step.has_same_result = operator not in ("list", "contains", "setitem", "delitem", "setattr")
            return step

        return self.listener(record)

    def enter(self, holder: object, receiver: str) -> Step:
        stack = new_variable()
        self.stacks.setdefault(id(holder), []).append(stack)
        self.write_step(stack, '"value":' + spell_recipe("contextlib.ExitStack", '"args":[]'))
        return self.step(f'"call":"enter_context","on":{spell_variable(stack)}', [holder], {}, holder)

    def leave(self, holder: object, error: Sequence[object]) -> Step:
        stacks = self.stacks.pop(id(holder), [])
        if stacks[1:]:
            self.stacks[id(holder)] = stacks[:-1]
        if not stacks or any(part is not None for part in error):
            raise Unwritable("a case cannot call `__exit__` with an exception, or by itself")
        step = Step(self, f'"call":"close","on":{spell_variable(stacks[-1])},"args":[]')
        step.is_read = True
        return step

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

    def step(self, head: str, arguments: Sequence[Any], keywords: Json, holder: object = None) -> Step:
        written = self.arguments.write(arguments, keywords)
        step = Step(self, f"{head},{written.text}", written)
        step.holder = holder
        return step

    def write_step(self, variable: str, operation: str) -> None:
        test = self.log.test
        self.log.write("step", f"{variable}\t{{{operation}}}")
        # What an earlier test has passed is seldom used any more.
        if self.log.test != test and self.log.is_in_test and self.ear.all:
            self.ear.close_all()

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
