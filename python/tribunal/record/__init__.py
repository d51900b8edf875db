"""Waits in any Python that a command starts for the oracle to be imported, and has its calls recorded.

The bridge puts this on the `PYTHONPATH` as `sitecustomize`. A process that never imports the oracle pays only
for this file.
"""

from __future__ import annotations

import _frozen_importlib
import os
import sys

from tribunal import site_hook, wire
from tribunal.boot import file_of, import_own
from tribunal.loader import name_and_root

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

    from tribunal.settings import RecordTask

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
        self.loaders: set[type] = set()
        self.imported: dict[str, Any] = {}

    def start(self) -> None:
        """Every import sets a module up in one function, whichever loader then runs it, such as pytest's."""
        machinery: Any = _frozen_importlib
        usual = machinery._init_module_attrs

        def set_up_module(spec: Any, module: ModuleType, **keywords: Any) -> Any:
            result = usual(spec, module, **keywords)
            if self.is_oracles(module):
                self.watch(spec.loader if isinstance(spec.loader, type) else type(spec.loader))
            return result

        machinery._init_module_attrs = set_up_module
        for module in list(sys.modules.values()):
            self.note(module)

    def watch(self, loader: Any) -> None:
        """Have a class of loader tell us of each module that it has run."""
        if loader in self.loaders or not hasattr(loader, "exec_module"):
            return
        self.loaders.add(loader)
        usual = loader.exec_module

        def exec_module(*arguments: Any, **keywords: Any) -> None:
            module = arguments[-1] if arguments else None
            # The calls that the oracle makes as it loads are calls to itself.
            state = self.is_oracles(module) and self.import_own("wrappers").state
            if state:
                state.depth += 1
            try:
                usual(*arguments, **keywords)
            finally:
                if state:
                    state.depth -= 1
            self.note(module)

        exec_module.__code__ = exec_module.__code__.replace(co_filename=IMPORT_MACHINERY)
        stored = next(vars(it)["exec_module"] for it in loader.__mro__ if "exec_module" in vars(it))
        is_static = isinstance(stored, (staticmethod, classmethod))
        try:
            loader.exec_module = staticmethod(exec_module) if is_static else exec_module
        except TypeError:  # It is a native class.
            pass

    def is_oracles(self, module: Any) -> bool:
        """Whether it is the oracle's module, or one inside that which holds no tests."""
        # What we import for ourselves may well be the oracle's module too.
        if self.is_busy or type(module) is not type(sys):
            return False
        name = str(vars(module).get("__name__"))
        if self.is_named(module):
            return True
        parts = name.removeprefix(f"{self.name}.").split(".")
        is_test = "tests" in parts or parts[-1] == "conftest" or parts[-1].startswith("test_")
        return name.startswith(f"{self.name}.") and not is_test

    def is_named(self, module: ModuleType) -> bool:
        """Whether it is the very module that the suite names."""
        path = file_of(module)
        has_same_name = self.file and path and os.path.basename(path) == os.path.basename(self.file)
        is_same_file = has_same_name and os.path.realpath(str(path)) == self.file
        return vars(module).get("__name__") == self.name or bool(is_same_file)

    def note(self, module: Any) -> None:
        """Patch a module that has been run, if calls can name what it holds."""
        if not self.is_oracles(module):
            return
        prefix = "" if self.is_named(module) else module.__name__.removeprefix(f"{self.name}.") + "."
        if prefix and (self.settings["function"] or "._" in f".{prefix}"):
            return
        patching = self.import_own("patching")
        self.is_busy = True
        try:
            self.recorder = self.recorder or patching.Patcher(self.settings, self.name)
            self.recorder.patch_module(module, prefix)
        finally:
            self.is_busy = False

    def import_own(self, name: str) -> Any:
        if name not in self.imported:
            self.is_busy = True
            try:
                self.imported[name] = import_own(f"tribunal.record.{name}")
            finally:
                self.is_busy = False
        return self.imported[name]
