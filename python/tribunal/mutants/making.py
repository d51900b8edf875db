"""Makes a mutant in a process that has been forked for it. There are two ways, and a host uses one."""

from __future__ import annotations

import builtins
import sys
from _frozen_importlib_external import SourceFileLoader

from tribunal import calls, loader
from tribunal.mutants import foreign
from tribunal.mutants.compiling import compile_function, compile_statements, with_changes
from tribunal.mutants.loading import live_functions
from tribunal.scope import submodules

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, ModuleType
    from typing import Any

    from tribunal.mutants.compiling import Change
    from tribunal.settings import HostTask, Settings
    from tribunal.wire import Answerer


def load(settings: Settings) -> Answerer:
    vars(builtins)["__foreign__"] = foreign
    module = loader.Target(settings).load()
    submodules(module, settings)
    # A traceback is slow to write, and nobody reads a mutant's.
    return calls.adapt(module, settings, lambda error: type(error).__name__.encode())


class Maker:
    def __init__(self, settings: HostTask) -> None:
        self.settings, self.files = settings, settings["sources"]
        # Imported once here, they cost the children nothing. Imported first, they are no mutant's to change.
        calls.import_all_needed(settings)

    def make(self, mutants: list[int]) -> Answerer:
        """The oracle with the edits of all these mutants."""
        raise NotImplementedError


class Swapper(Maker):
    """The quick way: the oracle is loaded once, and a mutant gives some of its functions other code."""

    def __init__(self, settings: HostTask) -> None:
        super().__init__(settings)
        self.answer, self.functions = load(settings), live_functions()
        self.has_threads = len(sys._current_frames()) > 1

    def make(self, mutants: list[int]) -> Answerer:
        # The harness then has each mutant reloaded. Otherwise it would learn that only from a timeout.
        if self.has_threads:
            raise RuntimeError("a fork lacks the threads that the oracle has started")
        changes: dict[tuple[int, int], list[Change]] = {}
        for file_index, function_index, change in (self.settings["edits"][it] for it in mutants):
            changes.setdefault((file_index, function_index), []).append(change)
        for (file_index, function_index), own_changes in changes.items():
            file = self.files[file_index]
            function = file["functions"][function_index]
            code = compile_function(file, function, own_changes)
            for live in self.functions[file["path"], function["line"], function["name"]]:
                live.__code__ = code
        return self.answer


class Reloader(Maker):
    """For an edit that takes effect as the oracle loads: each mutant loads it, from code that is ready."""

    def __init__(self, settings: HostTask) -> None:
        super().__init__(settings)
        loader.import_ahead(settings["loading"]["modules"])
        self.compiled: dict[str, list[CodeType]] = {}
        for file in self.files:
            indices = range(len(file["bounds"]) - 1)
            self.compiled[file["path"]] = [compile_statements(file, it, it + 1) for it in indices]
        for path in set(settings["loading"]["own_files"]) - self.compiled.keys():
            with open(path, "rb") as source:
                self.compiled[path] = [compile(source.read(), path, "exec", dont_inherit=True)]

    def make(self, mutants: list[int]) -> Answerer:
        edits = [self.settings["edits"][it] for it in mutants]
        for index, file in enumerate(self.files):
            changes = [change for edited_file, _, change in edits if edited_file == index]
            self.compiled[file["path"]] = with_changes(file, self.compiled[file["path"]], changes)
            sys.modules.pop(file["name"], None)
            sys.meta_path.insert(0, loader.Pin(file["name"], file["path"]))
        usual = SourceFileLoader.exec_module

        def exec_module(source_loader: Any, module: ModuleType) -> None:
            if source_loader.path not in self.compiled:
                usual(source_loader, module)
            for code in self.compiled.get(source_loader.path, ()):
                exec(code, vars(module))

        SourceFileLoader.exec_module = exec_module  # type: ignore[method-assign, assignment]
        return load(self.settings)
