"""Writes a function of the program's own as the calls that were made of it: `lambda x: {1: 1, 2: 0}[x]`."""

from __future__ import annotations

from _weakref import ref
from itertools import product
from types import FunctionType, MethodType

from tribunal import wire
from tribunal.record.listening import Watch, has_returned
from tribunal.record.recipes import spell_arguments, spell_operation, spell_recipe, spell_variable
from tribunal.record.recorder import Unwritable
from tribunal.values.attributes import in_class
from tribunal.values.standard import HOMES
from tribunal.values.standard_names import NAMES
from tribunal.values.writing import IMMUTABLE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

    from tribunal.record.arguments import Later

HAS_STAR, HAS_TWO_STARS, IS_LAZY = 0x4, 0x8, 0x20 | 0x80 | 0x200
MAX_PARAMETERS = 10
MAX_CALLS = 1000
# A parameter with one of these names would hide what the body may need.
RESERVED = {*HOMES, *(name.partition(".")[0] for name in NAMES), "UTC", "inf", "nan", "math", "zoneinfo"}


def operator(name: str, *operands: str) -> str:
    return spell_operation(f'"operator":"{name}","args":[{",".join(operands)}]')


def tuple_of(texts: Any) -> str:
    return f'{{"$tuple":[{",".join(texts)}]}}'


def method(holder: str, name: str, argument: str) -> str:
    return spell_operation(f'"call":"{name}","on":{holder},"args":[{argument}]')


def spell_lambda(parameters: list[str], body: str) -> str:
    return f'{{"$recipe":{{"name":"lambda","parameters":{wire.dumps(parameters).decode()},"args":[{body}]}}}}'


# A lambda has no `raise`, but it can do something that raises.
RAISING: dict[type | None, str] = {
    AttributeError: spell_operation('"get":"missing","on":null'),
    IndexError: operator("getitem", "[]", "0"),
    KeyError: operator("getitem", "{}", "0"),
    StopIteration: spell_recipe("next", spell_arguments([spell_recipe("iter", spell_arguments(["[]"]))])),
    TypeError: operator("len", "null"),
    ValueError: method("[]", "index", "0"),
    ZeroDivisionError: operator("truediv", "1", "0"),
}


def python_function(value: Any) -> tuple[FunctionType, object] | None:
    """The function that runs when a value is called, and the `self` that it is given."""
    if type(value) is FunctionType:
        return value, None
    if type(value) is MethodType:
        function, holder = value.__func__, value.__self__
    else:
        function, holder = in_class(type(value), "__call__"), value
    return (function, holder) if type(function) is FunctionType else None


def is_simple(value: Any) -> bool:
    """Whether it can be a key of the table, and is then found again."""
    if type(value) is tuple:
        return all(map(is_simple, value))
    return type(value) in IMMUTABLE and value == value


def defaults_of(function: Any) -> dict[str, object]:
    positional = function.__code__.co_varnames[: function.__code__.co_argcount]
    return {
        **dict(zip(positional[::-1], (function.__defaults__ or ())[::-1])),
        **(function.__kwdefaults__ or {}),
    }


def parameters_of(function: FunctionType) -> list[tuple[str, str]]:
    """The name of each, and its spelling with `{}` for the name. A lambda's only default is None."""
    code, defaults = function.__code__, defaults_of(function)
    count = code.co_argcount + code.co_kwonlyargcount
    parameters = [(name, "{}=None" if name in defaults else "{}") for name in code.co_varnames[:count]]
    stars = iter(code.co_varnames[count:])
    if code.co_flags & HAS_STAR or code.co_kwonlyargcount:
        parameters.insert(code.co_argcount, (next(stars) if code.co_flags & HAS_STAR else "", "*{}"))
    return parameters + ([(next(stars), "**{}")] if code.co_flags & HAS_TWO_STARS else [])


class Callback(Watch):
    def __init__(self, function: FunctionType, holder: object, later: Later) -> None:
        code = self.code = function.__code__
        # Nothing of the program's is kept alive.
        self.function, self.holder_id, self.later = ref(function), holder is not None and id(holder), later
        self.parameters = parameters_of(function)
        # The variable that holds `self`, unless that comes in `*args`.
        self.own = self.parameters.pop(0)[0] if self.holder_id and code.co_argcount else None
        if len(self.parameters) > MAX_PARAMETERS:
            raise Unwritable(f"a function that it is given has more than {MAX_PARAMETERS} parameters")
        self.names = [name for name, _ in self.parameters if name]
        # The text of the result for the text of each set of arguments.
        self.table: dict[str, str] = {}
        # Those arguments themselves, while a dict could tell them all apart.
        self.keys: dict[object, str] | None = {}
        self.has_only_scalars = True
        # Whether it was given anything that cannot be written, and what it then returned.
        self.other_results: set[str] = set()
        # The keys of each call that is under way, by the id of its frame.
        self.running: dict[int, list[str]] = {}

    def arguments_in(self, frame: FrameType) -> tuple[Any, ...] | None:
        """None if the frame is that of another function or object with the same code."""
        function, variables = self.function(), frame.f_locals
        if function is None:
            return None
        for name, cell in zip(frame.f_code.co_freevars, function.__closure__ or ()):
            if name in variables and variables[name] is not cell.cell_contents:
                return None
        arguments = [variables[name] for name in self.names]
        if self.own:
            holder = variables[self.own]
        elif self.holder_id:
            holder, arguments[0] = arguments[0][0], arguments[0][1:]
        return None if self.holder_id and id(holder) != self.holder_id else tuple(arguments)

    def enter(self, frame: FrameType) -> None:
        if frame.f_code.co_flags & IS_LAZY:
            raise Unwritable("a function that it is given is a generator or a coroutine")
        arguments = self.arguments_in(frame)
        if arguments is None:
            return
        # An argument that is its default may have been left out, and is then None in the lambda.
        defaults = defaults_of(self.function())
        choices = [
            (value, None) if value is not None and defaults.get(name) is value else (value,)
            for name, value in zip(self.names, arguments)
        ]
        keys = [form[0] if len(form) == 1 else form for form in product(*choices)]
        self.running[id(frame)] = [text for text in map(self.note_key, keys) if text]

    def note_key(self, key: object) -> str | None:
        text = self.later.write_key(key)
        if text is not None and text not in self.table:
            parts = key if type(key) is tuple else (key,)
            self.has_only_scalars &= IMMUTABLE.issuperset(map(type, parts))
            if self.keys is not None and not (is_simple(key) and self.keys.setdefault(key, text) == text):
                self.keys = None
        return text

    def leave(self, frame: FrameType, result: object, raised: type | None) -> None:
        keys = self.running.pop(id(frame), None)
        if keys is None:
            return
        text = self.later.write(result) if has_returned(frame) else RAISING.get(raised)
        if text is None:
            raise Unwritable("a function that it is given raises what a lambda cannot")
        if not keys:
            self.other_results.add(text)
        for key in keys:
            if self.table.setdefault(key, text) != text and not self.later.is_unfinished(text):
                raise Unwritable("a function that it is given has two results for the same arguments")
        if len(self.table) > MAX_CALLS:
            raise Unwritable(f"a function that it is given is called in more than {MAX_CALLS:,} ways")
        if self.other_results and len({*self.other_results, *self.table.values()}) > 1:
            raise Unwritable("a function that it is given is called with what a case cannot hold")

    def spell(self) -> str:
        names = self.parameter_names()
        renamed = dict(zip(self.names, names))
        parameters = [spelling.format(renamed.get(name, "")) for name, spelling in self.parameters]
        return spell_lambda(parameters, self.body(names))

    def parameter_names(self) -> list[str]:
        """The function's own, by which it may have been given keywords, wherever a lambda can have them."""
        texts = "".join([*self.table, *self.table.values(), *self.other_results])

        def is_free(name: str) -> bool:
            return (
                name.isascii()
                and name[0].isalpha()
                and name not in RESERVED
                and f'"get":"{name}"' not in texts
            )

        return [name if is_free(name) else f"arg{index}" for index, name in enumerate(self.names, 1)]

    def body(self, names: list[str]) -> str:
        if self.other_results or (not names and self.table):
            return next(iter(self.other_results or self.table.values()))
        key = spell_variable(names[0]) if len(names) == 1 else tuple_of(map(spell_variable, names))
        results = list(self.table.values())
        if set(results).isdisjoint(RAISING.values()):
            return self.look_up(key, results)
        # A table is built whole, so each result must wait until it is chosen.
        return operator("call", self.look_up(key, [spell_lambda([], result) for result in results]))

    def look_up(self, key: str, results: list[str]) -> str:
        arguments = list(self.table)
        if self.keys is not None:
            pairs = ",".join([f"[{given},{result}]" for given, result in zip(arguments, results)])
            return operator("getitem", f'{{"$dict":[{pairs}]}}', key)
        if self.has_only_scalars:
            # NaN equals nothing, and 1 equals 1.0, but their reprs tell them all apart.
            arguments, key = [operator("repr", text) for text in arguments], operator("repr", key)
        return operator("getitem", f"[{','.join(results)}]", method(f"[{','.join(arguments)}]", "index", key))
