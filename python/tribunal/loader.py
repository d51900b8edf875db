"""The only place that resolves and loads a user's module, and that says which files are the user's own."""

from __future__ import annotations

import os
import sys
from _frozen_importlib import module_from_spec
from _frozen_importlib_external import SourceFileLoader, spec_from_file_location

from tribunal.boot import file_of, import_own, is_in_site_packages, is_standard

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import CodeType, ModuleType
    from typing import Any

    from tribunal.settings import Settings

# Text to run in place of a file's, by the file's real path. Controls and mutants are made this way.
replacements: dict[str, str] = {}


def is_own(path: str) -> bool:
    """Whether a file is the user's own, and so neither the standard library's nor an installed package's."""
    if is_standard(path):
        return False
    real = os.path.realpath(path)
    if is_standard(real) or is_in_site_packages(real):
        return False
    # An editable installation may link to the user's files, and uv may link to those in its cache.
    return not (is_in_site_packages(path) and is_in_cache(real))


def is_in_cache(path: str) -> bool:
    folder = os.path.dirname(path)
    return folder != path and (os.path.exists(f"{folder}/CACHEDIR.TAG") or is_in_cache(folder))


def is_generated(filename: str) -> bool:
    """Generated code, such as a dataclass's `__init__`, has no file to tell it from other such code."""
    return filename.startswith("<") and not filename.startswith("<frozen ")


def ignore_own_bytecode() -> None:
    """Compile the user's own files afresh. Cached bytecode can outlive an edit that keeps a file's size."""
    usual = SourceFileLoader.get_code

    def get_code(self: SourceFileLoader, name: str) -> CodeType | None:
        path = self.get_filename(name)
        text = replacements.get(os.path.realpath(path)) if replacements else None
        if text is None and not is_own(path):
            return usual(self, name)
        return self.source_to_code(self.get_data(path) if text is None else text, path)

    SourceFileLoader.get_code = get_code  # type: ignore[method-assign, assignment]


class Pin:
    """A finder with which one module's name leads to one file, whatever else has that name."""

    def __init__(self, name: str, path: str) -> None:
        self.name, self.path = name, path

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name != self.name:
            return None
        # A script may have any extension, or none.
        script = SourceFileLoader(name, self.path)
        return spec_from_file_location(name, self.path) or spec_from_file_location(
            name, self.path, loader=script
        )

    def run_unlisted(self) -> ModuleType:
        """Run a file whose name is taken, as `time` is, as a module that nothing else can import."""
        spec: Any = self.find_spec(self.name)
        module = module_from_spec(spec)
        spec.loader.exec_module(module)
        return module


def name_and_root(path: str) -> tuple[str, str]:
    """The dotted name of the module in a file, and the folder that it is imported from."""
    root, file = os.path.split(path)
    stem = file.partition(".")[0] if file.endswith(".so") else os.path.splitext(file)[0]
    parts = [] if stem == "__init__" else [stem]
    while os.path.isfile(os.path.join(root, "__init__.py")) and root != os.path.dirname(root):
        root, package = os.path.split(root)
        parts.insert(0, package)
    # Python would take a dot in a name for a step into a package.
    if any("." in part for part in parts):
        return stem.replace(".", "_"), os.path.dirname(path)
    return ".".join(parts), root


class Target:
    """A module that is named as a file or by its dotted name, seen from one folder."""

    def __init__(self, settings: Settings) -> None:
        self.path: str | None = settings["file"] and os.path.normpath(settings["file"])
        self.name: str
        self.root: str
        self.name, self.root = (
            name_and_root(self.path) if self.path else (settings["module"], settings["dir"])
        )
        self.ports = settings["ports"]

    def load(self) -> ModuleType:
        sys.path.insert(0, self.root)
        if self.ports:
            module: ModuleType = import_own("tribunal.hiding").load_without(self.ports, self)
            return module
        return self.run()

    def run(self) -> ModuleType:
        if self.path is None:
            __import__(self.name)
            return sys.modules[self.name]
        if os.path.isdir(self.path):
            raise ImportError(f"{self.path} is a folder; to name a package, give its __init__.py")
        os.stat(self.path)  # A missing file is named as such, before any of its package runs.
        if os.path.dirname(self.path) != self.root:
            sys.path.append(os.path.dirname(self.path))
        pin = Pin(self.name, self.path)
        if self.name in sys.modules or self.name in sys.builtin_module_names:
            return pin.run_unlisted()
        sys.meta_path.insert(0, pin)
        try:
            __import__(self.name)
        finally:
            sys.meta_path.remove(pin)
        return sys.modules[self.name]


def find_file(name: str) -> str | None:
    """The file that importing this name would load. No module is run, not even its packages."""
    if name in sys.modules:
        return file_of(sys.modules[name])
    spec, parts = None, name.split(".")
    for length in range(1, len(parts) + 1):
        folders = spec and list(spec.submodule_search_locations or ())
        specs = (it.find_spec(".".join(parts[:length]), folders) for it in sys.meta_path)
        try:
            spec = next(filter(None, specs), None)
        except KeyError:  # A namespace package inside another one cannot be looked at until that is imported.
            return None
        if spec is None:
            return None
    return spec.origin if spec and spec.has_location else None


def import_ahead(modules: list[str]) -> None:
    """Import these before a fork, so that no child need do so."""
    for name in modules:
        try:
            __import__(name)
        except Exception:  # The user's code may have put a module under another name.
            pass


def look_up(holder: object, dotted_name: str) -> Any:
    for name in dotted_name.split("."):
        holder = getattr(holder, name, None)
    return holder
