"""Tells the harness which files a process loads, however and whenever it does so."""

from __future__ import annotations

import os
import sys

from tribunal.boot import file_of, is_standard
from tribunal.loader import is_own, name_and_root

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from tribunal.wire import Reporter

CODE_SUFFIXES = (".py", ".pyc", ".so", ".dylib", ".zip")
# What Python and packaging tools generate differs from one machine to the next.
GENERATED_SUFFIXES = ("__pycache__", ".egg-info", ".dist-info")
# This is in the name of cached bytecode, wherever `PYTHONPYCACHEPREFIX` has put it.
BYTECODE_TAG = f".{sys.implementation.cache_tag}"
# These belong to the machine's set-up, unless they lie in the project.
START_UP_MODULES = ("sitecustomize", "usercustomize", "__main__")


class Tracker:
    """Reports each module from outside the standard library, and each file of the user's own that is read."""

    def __init__(self, folders: list[str], report: Reporter) -> None:
        # Code counts wherever it lies. Data counts only in these folders, and in those that code comes from.
        self.folders = {os.path.join(folder, "") for folder in folders}
        self.report = report
        # Whether the function has been loaded, so that only a request can have led to what is read now.
        self.is_late = False
        # The files that are written, or are not the user's own. No more need be said of them.
        self.settled: set[str] = set()
        # Each file that was read, with the file whose code read it.
        self.reads: set[tuple[str, str | None]] = set()
        # For each code file, the file whose code first loaded it.
        self.loaders: dict[str, str | None] = {}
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
        elif event == "import":  # It has a file only if the module is native, and that is not opened.
            self.note_file(arguments[1])
        elif event == "ctypes.dlopen":
            self.note_file(arguments[0])
        elif event == "os.rename":
            self.note_file(arguments[1], is_written=True)
        elif event == "sqlite3.connect":
            self.note_database(arguments[0])
        elif event == "subprocess.Popen":
            for word in arguments[1]:
                if str(word).endswith(".py"):
                    self.note_file(word)

    def note_database(self, given: object) -> None:
        """SQLite opens its files itself. It makes one that is missing."""
        if not isinstance(given, (str, bytes, os.PathLike)):
            return
        name = os.fsdecode(given)
        path = path_in_uri(name) if name.startswith("file:") else name
        if path not in ("", ":memory:"):
            self.note_file(path, is_written=not os.path.exists(path), is_database=True)

    def note_file(self, given: object, is_written: bool = False, is_database: bool = False) -> None:
        if not isinstance(given, (str, bytes, os.PathLike)):
            return
        path = os.path.abspath(os.fsdecode(given))
        if path in self.settled or is_bytecode(path):
            return
        is_code = path.endswith(CODE_SUFFIXES) or is_zipimport_running()
        if not (is_code or self.is_in_project(path)) or not (is_written or os.path.isfile(path)):
            return
        read = (path, self.running_file())
        if read in self.reads and not is_written:
            return
        if not is_own(path):
            self.settled.add(path)
        elif is_written:
            self.settled.add(path)
            self.report({"written": path})
        else:
            self.reads.add(read)
            if is_code:
                self.loaders.setdefault(*read)
            if path.endswith(".py"):
                self.folders = self.folders | {os.path.join(name_and_root(path)[1], "")}
            self.report(self.loaded(path, None, read[1], os.stat(path).st_mtime_ns if is_database else None))

    def running_file(self) -> str | None:
        """The file of the user's own whose code is innermost on the stack."""
        frame: Any = sys._getframe()
        while frame:
            name: str = frame.f_code.co_filename
            if name[:1] != "<" and (path := os.path.abspath(name)) in self.loaders:
                return path
            frame = frame.f_back
        return None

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
                path = os.path.abspath(path) if path and os.path.isfile(path) else None
                self.report(self.loaded(path, name, self.loaders.get(path or "")))

    def loaded(
        self, path: str | None, module: str | None, loader: str | None, database_time: int | None = None
    ) -> Any:
        own = bool(path and is_own(path))
        known = {"path": path, "module": module, "loader": loader, "database_time": database_time}
        return {"loaded": {**known, "is_own": own, "is_late": self.is_late}}


def is_bytecode(path: str) -> bool:
    return "/__pycache__/" in path or ".pyc" in os.path.basename(path).partition(BYTECODE_TAG)[2]


def is_zipimport_running() -> bool:
    """Whether `zipimport` is reading from an archive, which may be a wheel or have any other name."""
    frame: Any = sys._getframe()
    while frame and frame.f_code.co_filename.startswith("<tribunal/"):
        frame = frame.f_back
    # It also reads the start of any script that Python runs, to see whether that is an archive.
    code = frame and frame.f_code
    return bool(code) and code.co_filename == "<frozen zipimport>" and code.co_name != "_read_directory"


def path_in_uri(uri: str) -> str:
    """The path in one of SQLite's `file:` names. An audit hook cannot import `urllib` for this."""
    path = uri[len("file:") :].partition("#")[0].partition("?")[0]
    if path.startswith("//"):
        path = "/" + path[2:].partition("/")[2]
    first, *escaped = os.fsencode(path).split(b"%")
    try:
        return os.fsdecode(first + b"".join(bytes([int(part[:2], 16)]) + part[2:] for part in escaped))
    except ValueError:
        return path
