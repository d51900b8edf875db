"""Waits in any Python that a command starts for the oracle to be imported, and has its calls recorded.

The bridge puts this on the `PYTHONPATH` as `sitecustomize`. A process that never imports the oracle pays only
for this file.
"""

from __future__ import annotations

import _frozen_importlib
import _frozen_importlib_external
import os
import sys

from tribunal import site_hook, wire
from tribunal.boot import file_of, import_own
from tribunal.loader import name_and_root

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType
    from typing import Any

    from tribunal.settings import RecordTask

LOADERS: Any = (
    _frozen_importlib_external.SourceFileLoader,
    _frozen_importlib_external.ExtensionFileLoader,
    _frozen_importlib.FrozenImporter,
    _frozen_importlib.BuiltinImporter,
)
# Python leaves the frames of this file out of tracebacks, and out of the `stacklevel` of warnings.
IMPORT_MACHINERY = "<frozen importlib._bootstrap>"


def main(hook: str, settings_json: str) -> None:
    settings = wire.loads(settings_json.encode())
    site_hook.run_around(hook, lambda: Watcher(settings).start())


class Watcher:
    def __init__(self, settings: RecordTask) -> None:
        self.settings, self.file = settings, settings["file"] and os.path.realpath(settings["file"])
        self.name = name_and_root(self.file)[0] if self.file else settings["module"]
        self.recorder: Any = None
        self.is_busy = False

    def start(self) -> None:
        for cls in LOADERS:
            stored = next(vars(it)["exec_module"] for it in cls.__mro__ if "exec_module" in vars(it))
            watched = self.watched(cls.exec_module)
            cls.exec_module = (
                staticmethod(watched) if isinstance(stored, (staticmethod, classmethod)) else watched
            )
        for module in list(sys.modules.values()):
            self.note(module)

    def watched(self, usual: Callable[..., None]) -> Callable[..., None]:
        def exec_module(*arguments: Any) -> None:
            usual(*arguments)
            self.note(arguments[-1])

        exec_module.__code__ = exec_module.__code__.replace(co_filename=IMPORT_MACHINERY)
        return exec_module

    def prefix_of(self, module: ModuleType) -> str | None:
        """What calls put before the module's names, if it is the oracle's or a public submodule of it."""
        name, path = str(getattr(module, "__name__", "")), file_of(module)
        has_same_name = self.file and path and os.path.basename(path) == os.path.basename(self.file)
        if name == self.name or (has_same_name and os.path.realpath(str(path)) == self.file):
            return ""
        inner = name.removeprefix(f"{self.name}.")
        is_public = inner != name and not any(part.startswith("_") for part in inner.split("."))
        return f"{inner}." if is_public and not self.settings["function"] else None

    def note(self, module: ModuleType) -> None:
        # What we import for ourselves may well be the oracle's module too.
        if self.is_busy or type(module) is not type(sys) or (prefix := self.prefix_of(module)) is None:
            return
        self.is_busy = True
        try:
            self.recorder = self.recorder or import_own("tribunal.record.patching").Patcher(
                self.settings, self.name
            )
            self.recorder.patch_module(module, prefix)
        finally:
            self.is_busy = False
