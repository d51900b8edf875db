"""Tells the harness which files a process loads, however and whenever it does so."""

from __future__ import annotations

import os
import sys

from tribunal.boot import file_of, is_standard
from tribunal.loader import is_own

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from tribunal.wire import Reporter

CODE_SUFFIXES = (".py", ".pyc", ".so", ".dylib", ".zip")
# What Python and packaging tools generate differs from one machine to the next.
GENERATED_SUFFIXES = ("__pycache__", ".egg-info", ".dist-info")
# These belong to the machine's set-up, unless they lie in the project.
START_UP_MODULES = ("sitecustomize", "usercustomize", "__main__")


class Tracker:
    """Reports each module from outside the standard library, and each file of the user's own that is read."""

    def __init__(self, folders: list[str], report: Reporter) -> None:
        # Code counts wherever it lies. Data counts only in these folders, which hold the project.
        self.folders = tuple(os.path.join(folder, "") for folder in folders)
        self.report = report
        # Whether the function has been loaded, so that only a request can have led to what is read now.
        self.is_late = False
        self.seen_files: set[tuple[str, bool]] = set()
        self.module_count = 0
        self.seen_modules = {
            name
            for name, module in sys.modules.items()
            if (path := file_of(module))
            and not (is_own(path) and (name not in START_UP_MODULES or self.is_in_project(path)))
        }

    def hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        """An audit hook. Importing, `runpy` and `exec(open(...).read())` all open their file."""
        if event == "open":
            self.note_file(arguments[0], is_written=bool(arguments[2] & (os.O_WRONLY | os.O_RDWR)))
        elif event == "ctypes.dlopen":
            self.note_file(arguments[0])
        elif event == "subprocess.Popen":
            for word in arguments[1]:
                if str(word).endswith(".py"):
                    self.note_file(word)

    def note_file(self, given: object, is_written: bool = False) -> None:
        if not isinstance(given, (str, bytes, os.PathLike)):
            return
        path = os.path.abspath(os.fsdecode(given))
        is_code = path.endswith(CODE_SUFFIXES) and "/__pycache__/" not in path
        if (path, is_written) in self.seen_files or not (is_code or self.is_in_project(path)):
            return
        if is_written or os.path.isfile(path):
            self.seen_files.add((path, is_written))
            if is_own(path):
                self.report({"written": path} if is_written else self.loaded(path, None))

    def is_in_project(self, path: str) -> bool:
        return any(
            not any(
                it.startswith(".") or it.endswith(GENERATED_SUFFIXES) for it in path[len(folder) :].split("/")
            )
            for folder in self.folders
            if path.startswith(folder)
        )

    def note_modules(self) -> None:
        """Report the modules that are new. There are none while `module_count` is that of `sys.modules`."""
        modules = sys.modules.copy()
        self.module_count = len(modules)
        for name in modules.keys() - self.seen_modules - set(sys.builtin_module_names):
            self.seen_modules.add(name)
            path = file_of(modules[name])
            if name == "__main__" or (path and is_standard(path)):
                continue
            # An installed package's top module stands for all the others.
            if (path and is_own(path)) or not file_of(modules.get(name.rpartition(".")[0])):
                self.report(self.loaded(path if path and os.path.isfile(path) else None, name))

    def loaded(self, path: str | None, module: str | None) -> Any:
        path = path and os.path.abspath(path)
        own = bool(path and is_own(path))
        return {"loaded": {"path": path, "module": module, "is_own": own, "is_late": self.is_late}}
