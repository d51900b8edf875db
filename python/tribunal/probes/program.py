"""Chooses the code that gets probes, compiles it anew, and gives the new code to the live functions."""

from __future__ import annotations

import _ast as ast
import builtins
import gc
import os
import sys
from _bisect import bisect_left, bisect_right

from tribunal import loader
from tribunal.boot import FunctionType, import_own, is_standard
from tribunal.loader import is_generated
from tribunal.probes import reach
from tribunal.probes.nodes import first_line
from tribunal.probes.operands import Rewriter
from tribunal.scope import Scope, package_of, submodules

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from types import ModuleType
    from typing import Any

    from tribunal.settings import Settings

# With fewer branches than this, apart from its functions' entries, an oracle only wraps a library.
THIN = 12
# These bound the time that a start takes. The code that is nearest to the oracle's function comes first.
MAX_PARSED_BYTES = 1_500_000
MAX_REWRITTEN_LINES = 12_000
# These standard packages serve the language itself, or only run other code. What they do depends on what they
# have cached, or on timing.
MACHINERY = frozenset(
    """_collections_abc _frozen_importlib _frozen_importlib_external _py_abc _py_warnings _weakrefset abc
    annotationlib asyncio concurrent contextlib copyreg dataclasses enum functools importlib inspect linecache
    logging multiprocessing os queue re selectors signal socket sre_compile sre_parse subprocess threading
    traceback types typing warnings weakref""".split()
)
CO_NESTED = 0x10  # The flag of a function that is defined inside another.


def place_of(code: Any) -> tuple[str, int, str]:
    return code.co_filename, code.co_firstlineno, code.co_name


def is_library_code(function: Any) -> bool:
    """False for what serves the language itself, such as the methods that `namedtuple` makes."""
    code, package = function.__code__, package_of(function.__globals__.get("__name__"))
    is_machinery = (package in MACHINERY or code.co_flags & CO_NESTED) and is_standard(code.co_filename)
    return not is_machinery and not is_generated(code.co_filename)


def can_replace(old: Any, new: Any) -> bool:
    """False if the source is not what was loaded, or if a decorator has rewritten the function."""
    return bool(
        old.co_freevars == new.co_freevars
        and old.co_flags == new.co_flags
        and set(old.co_varnames) == set(new.co_varnames)
        and set(old.co_names).issubset(new.co_names)
    )


class Source:
    """One file. It has no statements if it cannot be read."""

    def __init__(self, filename: str, space: dict[str, Any], room: int) -> None:
        self.filename, self.globals = filename, space
        self.path = str(space.get("__file__")) if filename.startswith("<frozen ") else filename
        self.module_name, self.size = space.get("__name__"), 0
        self.statements: list[Any] = []
        self.rewritten: set[Any] = set()
        try:
            with open(self.path, "rb") as file:
                text = loader.replacements.get(os.path.realpath(self.path)) or file.read()
            if len(text) <= room:
                tree: Any = compile(text, filename, "exec", ast.PyCF_ONLY_AST, dont_inherit=True)
                self.size, self.statements = len(text), tree.body
        except (OSError, SyntaxError, ValueError, RecursionError):
            pass
        self.first_lines = [first_line(it) for it in self.statements]
        self.last_lines = [it.end_lineno for it in self.statements]
        self.futures = [it for it in self.statements if getattr(it, "module", None) == "__future__"]

    def has_global(self, name: str) -> bool:
        return name in self.globals or name in vars(builtins)

    def statement_at(self, line: int) -> Any:
        """None if it shares a line with another, since a function is known only by its name and line."""
        found = self.statements_within(line, line)
        is_alone = found and len(self.statements_within(found[0].lineno, found[0].end_lineno)) == 1
        return found[0] if is_alone else None

    def statements_within(self, first: int, last: int) -> list[Any]:
        return self.statements[bisect_left(self.last_lines, first) : bisect_right(self.first_lines, last)]

    def compile(self, statement: Any) -> Any:
        """The code is never run. A whole statement gives its functions their closures and mangled names."""
        return compile(ast.Module([*self.futures, statement], []), self.filename, "exec", dont_inherit=True)


class Program:
    """All the code that has probes. Functions are taken in a fixed order, which fixes the probes' numbers."""

    def __init__(self, module: ModuleType, settings: Settings) -> None:
        self.rewriter, self.search, self.scope = Rewriter(), reach.Search(), Scope(module, settings)
        self.sources: dict[str, Source] = {}
        self.lines = 0
        # The new code for each place. It is None where two functions share one, as lambdas can.
        self.codes: dict[tuple[str, int, str], Any] = {}
        self.imports: dict[Any, list[Any]] = {}
        names = (
            [settings["function"]] if settings["function"] else import_own("tribunal.public").names(module)
        )
        self.roots = [loader.look_up(module, it) for it in names]
        spaces = map(reach.namespace, submodules(module, settings))
        self.roots += [it for space in spaces for name, it in space.items() if not name.startswith("_")]
        outside = self.follow(self.search.functions_in(self.roots))
        while self.is_thin() and (libraries := self.libraries_of(outside)):
            self.scope.wrapped |= libraries
            outside = self.follow(outside)
        # The packages that the oracle calls into, and that are no part of it.
        self.libraries = self.libraries_of(outside)
        self.scope.require_each_used()

    def is_thin(self) -> bool:
        return sum(len(it.branches) - 1 for it in self.rewriter.functions) < THIN

    def libraries_of(self, functions: list[Any]) -> set[str]:
        packages = {package_of(it.__globals__.get("__name__")) for it in functions if is_library_code(it)}
        return {package for package in packages if not self.scope.has_package(package)}

    def belongs(self, function: Any) -> bool:
        filename = function.__code__.co_filename
        return not is_generated(filename) and self.scope.leads_through(
            function.__globals__.get("__name__"), filename
        )

    def follow(self, functions: list[Any]) -> list[Any]:
        """Rewrite all that these functions reach within the oracle, and give those that lie outside it."""
        outside = []
        while functions:
            used = []
            self.rewriter.regex_names |= self.search.regex_names
            for function in sorted(functions, key=lambda it: place_of(it.__code__)):
                if not self.belongs(function):
                    outside.append(function)
                elif statement := self.rewrite(function):
                    imported = list(self.imported_by(function, statement))
                    used += reach.used_by(function.__code__, function.__globals__, imported)
            functions = self.search.functions_in(used)
        return outside

    def rewrite(self, function: Any) -> Any:
        """Give the function's top-level statement, with probes, or None if it can have none."""
        filename, line, _ = place_of(function.__code__)
        if filename not in self.sources:
            room = MAX_PARSED_BYTES - sum(it.size for it in self.sources.values())
            self.sources[filename] = Source(filename, function.__globals__, room)
        source = self.sources[filename]
        statement = source.statement_at(line)
        if statement is None or statement in source.rewritten:
            return statement if statement in self.imports else None
        source.rewritten.add(statement)
        lines, count = statement.end_lineno - statement.lineno + 1, len(self.rewriter.functions)
        if self.lines + lines > MAX_REWRITTEN_LINES:
            return None
        self.lines += lines
        try:
            self.rewriter.rewrite(statement, source)
            compiled = source.compile(statement)
        except (SyntaxError, ValueError, TypeError, RecursionError):
            del self.rewriter.functions[count:]
            return None
        for code in reach.codes_in(compiled):
            self.codes[place_of(code)] = None if place_of(code) in self.codes else code
        self.imports[statement] = self.rewriter.imports
        return statement

    def imported_by(self, function: Any, statement: Any) -> Iterator[Any]:
        """The modules that the function imports as it runs. Those that may get probes are imported now."""
        space, names = function.__globals__, function.__code__.co_names
        for node in self.imports[statement]:
            is_from, aliases = type(node) is ast.ImportFrom, [it.name for it in node.names]
            level, members = (node.level, aliases) if is_from else (0, [])
            for name in [node.module or ""] if is_from else aliases:
                try:
                    if name in names and (level or self.is_worth_importing(name)):
                        yield __import__(name, space, None, members, level)
                except (Exception, SystemExit):  # The oracle will meet this for itself.
                    pass

    def is_worth_importing(self, name: str) -> bool:
        if name in sys.modules or self.scope.has_package(name) or self.is_thin():
            return True
        path = loader.find_file(name)
        return bool(path and loader.is_own(path))

    def new_codes(self) -> Iterator[tuple[Any, Any]]:
        """Each live function in the rewritten files, with its new code, or None if it cannot take that."""
        for function in [it for it in gc.get_objects() if type(it) is FunctionType]:
            old = function.__code__
            if old.co_filename in self.sources:
                # The hooks are among the built-in names, which a module can replace for itself.
                new, given = self.codes.get(place_of(old)), function.__globals__.get("__builtins__")
                fits = new and (given is builtins or given is vars(builtins)) and can_replace(old, new)
                yield function, new if fits else None

    def swap_code(self) -> None:
        for function, code in self.new_codes():
            if code:
                function.__code__ = code
