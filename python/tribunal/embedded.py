"""Keeps functions that share one embedded interpreter apart, and captures what they print."""

from __future__ import annotations

import io
import os
import sys

from tribunal import calls, function, loader, wire, worker
from tribunal.boot import file_of, import_own, own_imports

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType
    from typing import Any

HOST, EXIT = os.getpid(), os._exit
AT_START = set(sys.modules) - set(own_imports.added)


def refuse_exit(status: int) -> None:
    """Stands for `os._exit`, which would end the whole run with the function's own status."""
    if os.getpid() != HOST:
        EXIT(status)
    raise calls.ProcessEnded(f"os._exit({status}) was called in the embedded interpreter")


class Log(io.BytesIO):
    """Keeps only the end of what is written, so that endless printing cannot fill the memory."""

    KEPT = 1 << 16

    def write(self, data: Any) -> int:
        if self.tell() > 2 * self.KEPT:
            tail = self.getvalue()[-self.KEPT :]
            self.seek(0)
            self.truncate()
            super().write(tail)
        return super().write(data)


class Stdout(io.BytesIO):
    """Writes to the log. It is a stream of its own, so that what is printed can be told from stderr."""

    def __init__(self, log: Log) -> None:
        self.log = log

    def write(self, data: Any) -> int:
        return self.log.write(data)


def as_text(buffer: io.BytesIO) -> io.TextIOWrapper:
    return io.TextIOWrapper(buffer, "utf-8", "backslashreplace", write_through=True)


class Guest:
    """One function, with the search path and the modules of the user's own that only it sees."""

    present: Guest | None = None
    base_path: list[str] = []

    def __init__(self, settings_json: str) -> None:
        settings = wire.loads(settings_json.encode())
        self.path = list(self.base_path)
        self.modules: dict[str, ModuleType] = {}
        # Installed modules that earlier guests imported, and whose names this one's files have.
        self.shadowed: dict[str, ModuleType] = {}
        self.own_names = {name.partition(".")[0] for name in os.listdir(loader.Target(settings).root)}
        self.facts: list[object] = []
        self.effects = import_own("tribunal.values.effects") if settings["output"] == "values" else None
        self.enter()
        self.capture()
        try:
            self.answer = function.start(settings, self.facts.append, self.add_audit_hook)
        except BaseException as error:
            raise RuntimeError(calls.describe(error).decode()) from None

    def add_audit_hook(self, hook: Callable[[str, tuple[Any, ...]], None]) -> None:
        sys.addaudithook(lambda event, arguments: hook(event, arguments) if Guest.present is self else None)

    def enter(self) -> None:
        if Guest.present is not self:
            if Guest.present:
                Guest.present.leave()
            sys.path[:] = self.path
            names = [name for name in sys.modules if name.partition(".")[0] in self.own_names - AT_START]
            self.shadowed = {name: sys.modules.pop(name) for name in names}
            sys.modules.update(self.modules)
            Guest.present = self

    def leave(self) -> None:
        """Take this function's own modules out of `sys.modules`, so that their names are free."""
        self.path = list(sys.path)
        # A folder with no `__init__.py` is a package with no file. Its path needs its parent to be present.
        paths = {
            name: file_of(module) or next(iter(getattr(module, "__path__", ())), "")
            for name, module in list(sys.modules.items())
            if name not in AT_START
        }
        for name, path in paths.items():
            if path and loader.is_own(path):
                self.modules[name] = sys.modules.pop(name)
        sys.modules.update(self.shadowed)

    def take_facts(self) -> bytes:
        return worker.take_lines(self.facts)

    def capture(self) -> io.BytesIO:
        log = Log()
        sys.stdout, sys.stderr = as_text(Stdout(log)), as_text(log)
        if self.effects:
            self.effects.listen_to(sys.stdout)
        return log

    def run(self, body: bytes, options_json: str) -> tuple[bytes, bytes, bytes, bytes]:
        """The reply's kind, its body, the log, and any new facts."""
        self.enter()
        log = self.capture()
        kind, reply = self.answer(body, wire.loads(options_json.encode()))
        if wire.observed:
            kind, reply = b"observed", worker.enclose(kind, reply)
        return kind, reply, b"" if log.closed else log.getvalue(), self.take_facts()


def main() -> tuple[type[Guest], str]:
    """Set the interpreter up. Gives what loads a function, and the runtime's name."""
    vars(os)["_exit"] = refuse_exit
    loader.ignore_own_bytecode()
    # The interpreter was told to ignore the environment, of which only this variable should count.
    search_path = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    Guest.base_path = [*map(os.path.abspath, search_path), *sys.path]
    return Guest, worker.RUNTIME
