"""Guesses which of a module's functions leave something in it for another. The search tries each pair."""

from __future__ import annotations

import dis
import inspect

from tribunal.public import CONSTANTS
from tribunal.scope import package_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from types import CodeType
    from typing import Any

    # A global, as the id of its module's names and its own name. An object that can change is also known by
    # its own id and no name, since a bound method reaches it through no global.
    Global = tuple[int, str]

# The methods by which the standard containers are changed.
CHANGES = set(
    """add append appendleft clear discard extend insert pop popitem popleft remove reverse set setdefault
    sort update""".split()
)
STORES = ("STORE_ATTR", "STORE_SUBSCR", "DELETE_ATTR", "DELETE_SUBSCR")
MAX_FUNCTIONS = 2000


class Function:
    """The globals that one function reads and may change, and the functions that it names."""

    def __init__(self, function: Any) -> None:
        self.names: dict[str, Any] = function.__globals__
        self.read: set[Global] = set()
        self.changed: set[Global] = set()
        self.callees: list[Any] = []
        for code in with_inner(function.__code__):
            used = {name: self.names[name] for name in code.co_names if name in self.names}
            self.read.update((id(self.names), name) for name in used)
            self.read.update((id(value.__self__), "") for value in used.values() if inspect.ismethod(value))
            self.callees += [value for value in used.values() if inspect.isfunction(value)]
            data = {name for name, value in used.items() if is_data(value)}
            if data or dis.opmap["STORE_GLOBAL"] in code.co_code[::2]:
                for name in changed_names(code, data):
                    self.changed.add((id(self.names), name))
                    self.changed.update([(id(used[name]), "")] if name in data else [])


def is_data(value: object) -> bool:
    return type(value) not in CONSTANTS and not inspect.isroutine(value) and not inspect.ismodule(value)


def with_inner(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if inspect.iscode(constant):
            yield from with_inner(constant)


def changed_names(code: CodeType, data: set[str]) -> Iterator[str]:
    """The globals that it assigns, and those of `data` that are named on a line which changes something."""
    starts = dict(dis.findlinestarts(code))
    on_line: list[str] = []
    for step in dis.get_instructions(code):
        if step.offset in starts:
            on_line = []
        if step.opname in ("STORE_GLOBAL", "DELETE_GLOBAL"):
            yield step.argval
        elif step.opname == "LOAD_GLOBAL" and step.argval in data:
            on_line.append(step.argval)
        elif step.opname in STORES or (
            step.opname in ("LOAD_ATTR", "LOAD_METHOD") and step.argval in CHANGES
        ):
            yield from on_line[-1:]


def pairs(members: dict[str, Any]) -> list[tuple[str, str]]:
    """Each function that may change a global, with each other one that reads it."""
    known: dict[object, Function] = {}
    reads: dict[str, set[Global]] = {}
    changes: dict[str, set[Global]] = {}
    for name, member in members.items():
        if inspect.ismethod(member):
            reads[name], changes[name] = {(id(member.__self__), "")}, set()
        if not inspect.isfunction(root := inspect.unwrap(member)):
            continue
        reached = [root]
        for function in reached:
            if function not in known and len(known) < MAX_FUNCTIONS:
                known[function] = Function(function)
            for callee in known[function].callees if function in known else ():
                if callee not in reached and package_of(callee.__module__) == package_of(root.__module__):
                    reached.append(callee)
        studied = [known[function] for function in reached if function in known]
        reads[name] = set().union(*(function.read for function in studied))
        changes[name] = set().union(*(function.changed for function in studied))
    return [
        (writer, reader)
        for writer, changed in changes.items()
        for reader, read in reads.items()
        if members[writer] is not members[reader] and changed & read
    ]
