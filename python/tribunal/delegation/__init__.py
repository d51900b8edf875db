"""Finds the helpers to which a function hands its work. To run one of those is as good as to run it.

A helper counts if it has most of the function's lines, with all that it calls in turn, and either is not
small or gives the function's result. Nothing is run or imported to find this out.
"""

from __future__ import annotations

import sys
from opcode import opmap

from tribunal.boot import FunctionType, file_of, is_standard
from tribunal.delegation.body import Body, definitions_in_file
from tribunal.loader import is_generated, is_own

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from types import CodeType
    from typing import Any

    # The repr of a constant argument, by its parameter's name.
    Constants = dict[str, str]

# A helper with no more lines than this is small.
SMALL = 15
# Calls are followed through at most so many functions from any one, and so many in all. Otherwise a large
# package would take seconds at every start.
MAX_REACH = 60
MAX_FUNCTIONS = 400
CONSTRUCTORS = ("__new__", "__init__", "__post_init__", "__call__")


def codes_in(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if type(constant) is type(code):
            yield from codes_in(constant)


def globals_in(code: CodeType) -> list[str]:
    """The names that it looks up as globals. Its other names are those of attributes."""
    if len(code.co_names) > 127:  # Their numbers no longer fit in one byte.
        return list(code.co_names)
    shift, instructions = sys.version_info >= (3, 11), code.co_code
    pairs = zip(instructions[::2], instructions[1::2])
    return [code.co_names[number >> shift] for kind, number in pairs if kind == opmap["LOAD_GLOBAL"]]


def line_count(function: Any) -> int:
    """The lines of a function's body that run."""
    codes = list(codes_in(function.__code__))
    if sys.version_info < (3, 10):
        return sum(len(code.co_lnotab) // 2 for code in codes) or 1
    lines = {line for code in codes for *_, line in code.co_lines()}
    return len(lines - {None, codes[0].co_firstlineno}) or 1


def file_with(value: Any) -> str | None:
    """The file of the module that defines a function or a class."""
    if type(value) is FunctionType:
        return None if is_generated(value.__code__.co_filename) else str(value.__code__.co_filename)
    owner = getattr(value, "__self__", None)
    return file_of(owner if type(owner) is type(sys) else sys.modules.get(str(value.__module__)))


def is_standard_api(function: Any) -> bool:
    """Any port may be built on the public functions and classes of the standard library."""
    is_public = not function.__qualname__.startswith("_")
    return is_public and is_standard(file_with(function) or "")


def by_parameter(function: Any, constants: dict[Any, str]) -> Constants:
    if type(function) is not FunctionType:
        return {}
    code = function.__code__
    names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    positional = names[names[:1] in (("self",), ("cls",)) : code.co_argcount]
    keys: dict[Any, str] = {**dict(enumerate(positional)), **dict(zip(names, names))}
    return {keys[key]: text for key, text in constants.items() if key in keys}


class CallGraph:
    """What the functions of one package call, as far as the names in their code show."""

    def __init__(self, package: str, unwrap: Callable[[Any, str], Any]) -> None:
        self.package, self.unwrap = package, unwrap
        self.known_callees: dict[Any, dict[Any, str]] = {}
        self.known_reach: dict[Any, dict[Any, int]] = {}
        self.known_files: dict[str, bool] = {}
        self.known_bodies: dict[Any, Body] = {}
        self.trees: dict[str, dict[int, Any]] = {}

    def is_inside(self, value: Any) -> bool:
        """Whether a function or a class belongs to the package or to the user's own files."""
        path = file_with(value)
        if path and path not in self.known_files:
            self.known_files[path] = str(value.__module__).partition(".")[0] == self.package or is_own(path)
        return bool(path and self.known_files[path])

    def is_readable(self, function: Any) -> bool:
        return type(function) is FunctionType and self.is_inside(function)

    def callees(self, function: Any) -> dict[Any, str]:
        """The functions outside the standard library that it names, each with the name that it uses."""
        if function not in self.known_callees:
            found = self.known_callees[function] = {}
            if self.is_readable(function) and len(self.known_callees) <= MAX_FUNCTIONS:
                codes = list(codes_in(function.__code__))
                names = {name for code in codes for name in code.co_names}
                own_class = function.__qualname__.rpartition(".")[0]
                for name in dict.fromkeys([*(it for code in codes for it in globals_in(code)), own_class]):
                    try:
                        self.collect(found, function.__globals__.get(name), name, names)
                    except Exception:  # A proxy may refuse to be looked at.
                        pass
                found.pop(function, None)
        return self.known_callees[function]

    def collect(self, found: dict[Any, str], value: Any, name: str, names: Any) -> None:
        """Add a function, or those of a module, a class or an instance that have one of the `names`."""
        kind = type(value)
        if issubclass(kind, type(sys)):
            space = object.__getattribute__(value, "__dict__")
            for attribute in sorted(space.keys() & names):
                if type(space[attribute]) is not type(sys):
                    self.collect(found, space[attribute], attribute, names)
        elif not issubclass(kind, type) and hasattr(kind, "__get__" if kind is not type(len) else "__call__"):
            function = self.unwrap(value, name)
            path = file_with(function) if hasattr(function, "__name__") else None
            if path and (self.is_inside(function) or not is_standard(path)):
                found.setdefault(function, name)
        else:
            for cls in filter(self.is_inside, (value if issubclass(kind, type) else kind).__mro__):
                for method in sorted(vars(cls).keys() & {*names, *CONSTRUCTORS * (name in names)}):
                    member = getattr(vars(cls)[method], "fget", vars(cls)[method])
                    if type(self.unwrap(member, method)) is FunctionType:
                        self.collect(found, member, method, names)

    def reach(self, function: Any) -> dict[Any, int]:
        """The function and all that it may call, with the lines of each."""
        if function not in self.known_reach:
            found = [function]
            for caller in found:
                if len(found) < MAX_REACH:
                    found += [it for it in self.callees(caller) if it not in found]
            self.known_reach[function] = {it: self.lines(it) for it in found}
        return self.known_reach[function]

    def lines(self, function: Any) -> int:
        """A function of another package, or one that is not Python, counts as one."""
        return line_count(function) if self.is_readable(function) else 1

    def delegates(self, functions: list[Any]) -> dict[Any, Constants]:
        """The helpers that do the work of any of these, each with the constants that it is given for that."""
        found: dict[Any, Constants] = {function: {} for function in functions}
        for function in functions:
            self.add_delegates(found, function, 0)
        return {helper: constants for helper, constants in found.items() if helper not in functions}

    def add_delegates(self, found: dict[Any, Constants], function: Any, other_lines: int) -> None:
        """`other_lines` do the work of its callers."""
        callees = self.callees(function)
        if callees.keys() <= found.keys():
            return
        body = self.body(function)
        own_lines = other_lines + (self.lines(function) if body.lines is None else body.lines)
        # What gives the result on another branch is no part of the work on this one.
        steps = [it for it, name in callees.items() if name not in body.results and not self.only_checks(it)]
        for callee, name in callees.items():
            if is_standard_api(callee):
                continue
            inside = self.reach(callee)
            others = {it: lines for step in steps for it, lines in self.reach(step).items()}
            rest = own_lines + sum(others[it] for it in others.keys() - inside.keys() - {function})
            size = sum(lines for it, lines in inside.items() if it is not function)
            result = body.results.get(name)
            # Another package's function does all of the work only if it gets the arguments as they are.
            gives_result = result and body.is_main(result) and (self.is_inside(callee) or result.is_plain)
            # An extension module of the package itself is its accelerator.
            is_accelerator = result and type(callee) is not FunctionType and self.is_inside(callee)
            if callee not in found and (is_accelerator or (size > rest and (gives_result or size > SMALL))):
                found[callee] = by_parameter(callee, result.constants) if result else {}
                # With other constants, as in another mode, it may do other work with the same helpers.
                if not found[callee]:
                    self.add_delegates(found, callee, rest)

    def only_checks(self, function: Any) -> bool:
        body = self.body(function) if self.is_readable(function) else None
        return body is not None and body.lines == 0 and not body.results

    def body(self, function: Any) -> Body:
        if function not in self.known_bodies:
            path = str(function.__globals__.get("__file__"))
            if path not in self.trees:
                self.trees[path] = definitions_in_file(path)
            definition = self.trees[path].get(function.__code__.co_firstlineno)
            self.known_bodies[function] = Body(definition, set(self.callees(function).values()))
        return self.known_bodies[function]
