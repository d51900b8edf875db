"""Tells the harness where the probes are, and which function may call which."""

from __future__ import annotations

import os

from tribunal.boot import import_own
from tribunal.probes import reach
from tribunal.probes.program import place_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType

    from tribunal.probes.program import Program
    from tribunal.probes.rewrite import Function
    from tribunal.wire import Settings


def describe(program: Program, module: ModuleType, settings: Settings) -> Settings:
    functions, calls = program.rewriter.functions, Calls(program)
    survey: Settings = {
        "files": [label(it.path, it.globals) for it in dict.fromkeys(it.source for it in functions)],
        "functions": [{"branches": it.branches, "callees": calls.callees(it)} for it in functions],
        "interface": {"callables": {}, "attributes": {}, "operators": {}},
    }
    if settings["input"] in ("values", "json"):
        survey["interface"] = import_own("tribunal.analysis.interface").describe(module, settings)
    return survey


def label(path: str, space: Settings) -> str:
    """A file's path from the folder that it is imported from."""
    depth = str(space.get("__name__")).count(".") + 1 + (os.path.basename(path) == "__init__.py")
    return "/".join(path.split(os.sep)[-depth:]).encode(errors="replace").decode()


def is_special(name: str) -> bool:
    """Whether Python calls a function of this name without the name being used."""
    return name.startswith("__") and name.endswith("__")


class Calls:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.by_name: dict[str, list[int]] = {}
        self.by_place: dict[tuple[str, int, str], int] = {}
        self.inner: dict[Function | None, list[int]] = {}
        # The functions that can be called through a value, by the value's id.
        self.held: dict[int, list[int]] = {}
        for index, function in enumerate(program.rewriter.functions):
            self.by_place[function.source.filename, function.line, function.name] = index
            self.inner.setdefault(function.parent, []).append(index)
            if not function.parent and not is_special(function.name):
                self.by_name.setdefault(function.name, []).append(index)

    def callees(self, function: Function) -> list[int]:
        code = self.program.codes.get((function.source.filename, function.line, function.name))
        names = reach.names_in(code) if code else set()
        found = {index for name in names for index in self.by_name.get(name, ())}
        for value in reach.named_values(names, [function.source.globals]):
            found.update(self.held_by(value))
        return sorted(found.union(self.inner.get(function, ())))

    def held_by(self, value: object) -> list[int]:
        """An ordinary method is left out, since it counts only where its name is used."""
        if id(value) not in self.held:
            places = [
                place_of(it.__code__)
                for it in reach.Search().functions_in([value])
                if it is value or is_special(it.__name__) or not is_method(it.__qualname__)
            ]
            self.held[id(value)] = [self.by_place[it] for it in places if it in self.by_place]
        return self.held[id(value)]


def is_method(qualified_name: str) -> bool:
    return "." in qualified_name.rpartition("<locals>.")[2]
