"""Imports this package from sources in memory, and keeps our imports apart from the user's.

`start.py` runs this file. Until `set_up` is done, a file of the user's could shadow any module, so it imports
only what Python has already loaded.
"""

import _frozen_importlib
import _frozen_importlib_external
import _thread
import marshal
import os
import sys

TYPE_CHECKING = False  # Importing `typing` would slow every start.
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any

# The text of each file of this package, by its path from the folder that holds the package. It is empty
# where the cache could be read.
SOURCES: "dict[bytes, bytes]" = {}
# The code of each, marshalled, if it has been cached.
COMPILED: "dict[bytes, bytes | memoryview]" = {}

STANDARD_FOLDERS = [os.path.dirname(os.__file__), *(it for it in sys.path if it.endswith("lib-dynload"))]
STANDARD_PREFIXES = tuple(os.path.join(folder, "") for folder in STANDARD_FOLDERS)
STANDARD_NAMES = {name.partition(".")[0] for name in os.listdir(STANDARD_FOLDERS[0])}

FunctionType = type(lambda: None)  # Importing `types` would slow every start too.


def file_of(module: object) -> "str | None":
    """A module's file. It is read in a way that wakes no lazy module and asks no proxy."""
    try:
        path = object.__getattribute__(module, "__dict__").get("__file__")
    except AttributeError:
        return None
    return path if isinstance(path, str) else None


def is_in_site_packages(path: str) -> bool:
    return "/site-packages/" in path or "/dist-packages/" in path


def is_standard(path: str) -> bool:
    """Whether a file, or the stand-in name of a frozen module's file, belongs to the standard library."""
    return path.startswith((*STANDARD_PREFIXES, "<frozen ")) and not is_in_site_packages(path)


class OwnImports:
    """Within `with own_imports`, this thread can import only this package and the standard library.

    What it imports there is taken out of `sys.modules` afterwards, so the user's `import json` still finds
    the user's own `json`, if there is one. The block cannot be nested.
    """

    def __init__(self) -> None:
        self.ours: dict[str, ModuleType] = {}
        self.set_aside: dict[str, ModuleType] = {}
        self.added: list[str] = []
        self.thread = 0
        # In a probed worker, a context in which no probe fires.
        self.pause: Any = None

    def __enter__(self) -> None:
        if self.pause:
            self.pause.__enter__()
        names = list(sys.modules)
        taken = {name for name in STANDARD_NAMES.intersection(names) if self.is_users(name)} | {"tribunal"}
        self.set_aside = {name: sys.modules.pop(name) for name in names if name.partition(".")[0] in taken}
        self.added = [name for name in self.ours if name not in sys.modules]
        sys.modules.update({name: self.ours[name] for name in self.added})
        self.thread = _thread.get_ident()
        sys.meta_path.insert(0, self)

    def __exit__(self, *_: object) -> None:
        sys.meta_path.remove(self)
        self.ours.update({name: sys.modules.pop(name) for name in self.added if name in sys.modules})
        sys.modules.update(self.set_aside)
        if self.pause:
            self.pause.__exit__()

    @staticmethod
    def is_users(name: str) -> bool:
        path = file_of(sys.modules[name])
        return path is not None and not is_standard(path)

    def find_spec(
        self, name: str, path: "Sequence[str] | None" = None, target: object = None
    ) -> "ModuleSpec | None":
        if _thread.get_ident() != self.thread or name in sys.builtin_module_names:
            return None
        self.added.append(name)
        stem = name.replace(".", "/")
        for file in (f"{stem}.py", f"{stem}/__init__.py"):
            if file.encode() in (SOURCES or COMPILED):
                loader: Any = self
                return _frozen_importlib.ModuleSpec(
                    name, loader, origin=file, is_package=file != f"{stem}.py"
                )
        spec = _frozen_importlib.FrozenImporter.find_spec(name)
        spec = spec or _frozen_importlib_external.PathFinder.find_spec(name, path or STANDARD_FOLDERS)
        if spec is None:
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        return spec

    def create_module(self, spec: "ModuleSpec") -> None:
        return None

    def exec_module(self, module: "Any") -> None:
        file = module.__spec__.origin.encode()
        exec(marshal.loads(COMPILED[file]) if file in COMPILED else compile_own(file), vars(module))


own_imports = OwnImports()


def import_own(name: str) -> "Any":
    """A module of this package or of the standard library."""
    with own_imports:
        return __import__(name, fromlist=["__name__"])


def compile_own(file: bytes) -> "Any":
    return compile(SOURCES[file], f"<{file.decode()}>", "exec", dont_inherit=True, optimize=0)


def set_up(
    this: "ModuleType", sources: "dict[bytes, bytes]", compiled: "dict[bytes, memoryview]", cache_path: str
) -> "Callable[[str], Any]":
    """Make the package importable, and give `import_own`. The cache is written if there was none."""
    SOURCES.update(sources)
    COMPILED.update(compiled)
    own_imports.ours["tribunal.boot"] = this
    # This is set in a confined process, which may write no cache. It is empty if the kernel is the guard.
    supervisor = os.environ.get("TRIBUNAL_SUPERVISOR")
    if supervisor:
        import_own("tribunal.confinement").start(supervisor)
    elif supervisor is None and not compiled:
        import_own("tribunal.cache").write(cache_path)
    return import_own
