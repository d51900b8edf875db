"""Writes a function of the program's own as the calls that were made of it: `lambda x: {1: 1, 2: 0}[x]`."""

from __future__ import annotations

from _weakref import ref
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
MAX_PARAMETERS = 4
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


class Callback(Watch):
    def __init__(self, function: FunctionType, holder: object, later: Later) -> None:
        code = self.code = function.__code__
        # Nothing of the program's is kept alive.
        self.function, self.holder_id, self.later = ref(function), holder is not None and id(holder), later
        self.names = code.co_varnames[: code.co_argcount]
        stars = code.co_varnames[code.co_argcount + code.co_kwonlyargcount :]
        self.star = stars[0] if code.co_flags & HAS_STAR else None
        self.two_stars = stars[bool(self.star)] if code.co_flags & HAS_TWO_STARS else None
        self.parameters = self.names[bool(self.holder_id) :]
        # A lambda in a case has no defaults, so it takes any number of arguments in their place.
        self.is_variadic = bool(self.star or function.__defaults__ or len(self.parameters) > MAX_PARAMETERS)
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
        arguments = tuple(variables[name] for name in self.names) + variables.get(self.star or "", ())
        if self.holder_id and (not arguments or id(arguments[0]) != self.holder_id):
            return None
        by_keyword = (function.__kwdefaults__ or {}).items()
        if variables.get(self.two_stars or "") or any(
            variables[name] is not usual for name, usual in by_keyword
        ):
            raise Unwritable("a function that it is given takes keywords, which a lambda cannot")
        return arguments[bool(self.holder_id) :]  # type: ignore[no-any-return]

    def enter(self, frame: FrameType) -> None:
        if frame.f_code.co_flags & IS_LAZY:
            raise Unwritable("a function that it is given is a generator or a coroutine")
        arguments = self.arguments_in(frame)
        if arguments is None:
            return
        forms = [arguments]
        # An argument that is its default may or may not have been given.
        if len(arguments) == len(self.parameters):
            for default in reversed(getattr(self.function(), "__defaults__", None) or ()):
                if not forms[-1] or forms[-1][-1] is not default:
                    break
                forms.append(forms[-1][:-1])
        keys = [form[0] if len(form) == 1 and not self.is_variadic else form for form in forms]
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
        return spell_lambda(["*args"] if self.is_variadic else names, self.body(names))

    def parameter_names(self) -> list[str]:
        """The function's own, by which it may have been given keywords, wherever a lambda can have them."""
        if self.is_variadic:
            return ["args"]
        texts = "".join([*self.table, *self.table.values(), *self.other_results])

        def is_free(name: str) -> bool:
            return (
                name.isascii()
                and name[0].isalpha()
                and name not in RESERVED
                and f'"get":"{name}"' not in texts
            )

        return [name if is_free(name) else f"arg{index}" for index, name in enumerate(self.parameters, 1)]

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
