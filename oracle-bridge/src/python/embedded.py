"""Keeps functions that share one embedded interpreter apart, and captures what they print."""

from __future__ import annotations

import io
import json
import os
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

HOST, EXIT = os.getpid(), os._exit


def refuse_exit(status: int) -> None:
    """Stands for `os._exit`, which would end the whole run with the function's own status."""
    if os.getpid() != HOST:
        EXIT(status)
    raise SystemExit(f"os._exit({status}) was called in the embedded interpreter")


vars(os)["_exit"] = refuse_exit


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


class Guest:
    """One function, with the search path and the neighbouring modules that only it sees."""

    present: Guest | None = None
    base_path = list(sys.path)

    def __init__(self, shim: ModuleType, settings_json: str) -> None:
        settings = json.loads(settings_json)
        self.path = list(self.base_path)
        self.modules: dict[str, ModuleType] = {}
        self.enter()
        self.capture()
        try:
            self.answer: Callable[[bytes, dict[str, Any]], tuple[bytes, bytes]] = shim.adapt(
                shim.load_module(settings), settings
            )
        except BaseException as error:
            raise RuntimeError(shim.describe(error).decode()) from None

    def enter(self) -> None:
        if Guest.present is not self:
            if Guest.present:
                Guest.present.leave()
            sys.path[:] = self.path
            sys.modules.update(self.modules)
            Guest.present = self

    def leave(self) -> None:
        """Take this function's own modules out of `sys.modules`, so that their names are free."""
        self.path = list(sys.path)
        own = tuple(os.path.join(folder, "") for folder in self.path if folder not in self.base_path)
        installed = tuple(os.path.join(folder, "") for folder in self.base_path)
        # A folder with no `__init__.py` is a package with no file. Its path needs its parent to be present.
        places = {
            name: getattr(module, "__file__", None) or next(iter(getattr(module, "__path__", ())), "")
            for name, module in list(sys.modules.items())
        }
        for name, place in places.items():
            if place.startswith(own) and not place.startswith(installed):
                self.modules[name] = sys.modules.pop(name)

    def capture(self) -> io.BytesIO:
        log = Log()
        sys.stdout = sys.stderr = io.TextIOWrapper(log, "utf-8", "backslashreplace", write_through=True)
        return log

    def run(self, body: bytes, options_json: str) -> tuple[bytes, bytes, bytes]:
        """The reply's kind, its body, and the log."""
        self.enter()
        log = self.capture()
        kind, reply = self.answer(body, json.loads(options_json))
        return kind, reply, b"" if log.closed else log.getvalue()
