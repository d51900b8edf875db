"""Tells the harness where the probes are, and which function may call which."""

from __future__ import annotations

from tribunal.boot import import_own
from tribunal.probes import reach
from tribunal.probes.program import place_of
from tribunal.scope import label

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType

    from tribunal.probes.program import Program
    from tribunal.probes.rewrite import Function
    from tribunal.settings import Settings
    from tribunal.wire import Json


def describe(program: Program, module: ModuleType, settings: Settings) -> Json:
    functions, calls = program.rewriter.functions, Calls(program)
    sources = list(dict.fromkeys(it.source for it in functions))
    is_held = {it: program.scope.holds(it.module_name, it.path) for it in sources}
    entries = calls.entries(settings)
    survey: Json = {
        "files": [
            {"label": label(it.module_name, it.path, settings["dir"]), "path": it.path} for it in sources
        ],
        "functions": [
            {
                "name": it.full_name,
                "file": sources.index(it.source),
                "branches": it.branches if is_held[it.source] else [],
                "ways": it.ways if is_held[it.source] else [],
                "callees": calls.callees(it),
                "is_entry": index in entries,
            }
            for index, it in enumerate(functions)
        ],
        "far_distances": [(it.start, it.stop) for it in program.rewriter.far_distances],
        "interface": {},
    }
    if settings["is_oracle"] and settings["input"] in ("values", "json"):
        survey["interface"] = import_own("tribunal.analysis.interface").describe(module, settings)
    return survey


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
            self.by_place[function.place] = index
            self.inner.setdefault(function.parent, []).append(index)
            if not function.parent and not is_special(function.name):
                self.by_name.setdefault(function.name, []).append(index)

    def entries(self, settings: Settings) -> set[int]:
        """The functions that a case can call by itself. Only a case of calls can use methods."""
        found = {index for root in self.program.roots for index in self.held_by(root)}
        classes = [it for it in self.program.roots if isinstance(it, type) and settings["input"] == "values"]
        for method in reach.Search().functions_in(classes):
            if not method.__name__.startswith("_") and place_of(method.__code__) in self.by_place:
                found.add(self.by_place[place_of(method.__code__)])
        return found

    def out_of_reach(self, settings: Settings) -> list[Function]:
        """The functions that no name leads to from an entry, such as the unused methods of a class."""
        functions, reached = self.program.rewriter.functions, self.entries(settings)
        pending = list(reached)
        while pending:
            new = set(self.callees(functions[pending.pop()])) - reached
            reached |= new
            pending += new
        return [it for index, it in enumerate(functions) if index not in reached]

    def callees(self, function: Function) -> list[int]:
        code = self.program.codes.get(function.place)
        names = {name for it in reach.codes_in(code) for name in it.co_names} if code else set()
        found = {index for name in names for index in self.by_name.get(name, ())}
        for value in reach.used_by(code, function.source.globals) if code else ():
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
