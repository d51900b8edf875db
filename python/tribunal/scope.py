"""Decides which modules are the oracle's code, which gets probes and mutants and counts in its coverage."""

from __future__ import annotations

import os
import sys

from tribunal import loader
from tribunal.boot import file_of, import_own

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType

    from tribunal.settings import Settings


def package_of(module_name: object) -> str:
    return str(module_name).partition(".")[0]


class Scope:
    """By default it is the user's own files, which the lock covers too, and the oracle's whole package."""

    def __init__(self, module: ModuleType, settings: Settings) -> None:
        self.module, self.dir = module, settings["dir"]
        # The modules, files and folders that `code` names in place of the default.
        self.named: list[str] = settings["code"]
        self.packages = {package_of(it) for it in (module.__name__, *self.named) if not is_path(it)}
        # The packages that count because the oracle turned out to be only a wrapper of them.
        self.wrapped: set[str] = set()

    def has_package(self, name: object) -> bool:
        return package_of(name) in self.packages or package_of(name) in self.wrapped

    def leads_through(self, name: object, path: str) -> bool:
        """Whether calls are followed through this module, in search of the oracle's code."""
        return self.has_package(name) or loader.is_own(path) or self.is_named(name, path)

    def holds(self, name: object, path: str) -> bool:
        return self.is_named(name, path) if self.named else self.leads_through(name, path)

    def is_wrapped(self, name: object, path: str) -> bool:
        """Whether it is a library's module that nobody has said to be the oracle's."""
        return not self.named and package_of(name) in self.wrapped and not loader.is_own(path)

    def is_named(self, name: object, path: str) -> bool:
        return any(self.matches(entry, name, path) for entry in self.named)

    def matches(self, entry: str, name: object, path: str) -> bool:
        if not is_path(entry):
            return f"{name}.".startswith(f"{entry}.")
        # Only the parts from the first `*` on are a pattern, since a folder's name may hold a bracket.
        parts = entry.split("/")
        plain = next((index for index, part in enumerate(parts) if "*" in part), len(parts))
        start = os.path.realpath(os.path.join(self.dir, *(f"{part}/" for part in parts[:plain])))
        start, real = os.path.join(start, ""), os.path.realpath(path)
        if not f"{real}/".startswith(start):
            return False
        pattern = os.path.normpath("/".join(parts[plain:]))
        return plain == len(parts) or import_own("fnmatch").fnmatchcase(real[len(start) :], pattern)

    def require_each_used(self) -> None:
        """A mistyped entry would leave its code out without a word."""
        modules = [(self.module.__name__, self.module), *sys.modules.items()]
        loaded = [(name, path) for name, it in modules if (path := file_of(it)) and path.endswith(".py")]
        for entry in self.named:
            if not any(self.matches(entry, name, path) for name, path in loaded):
                hint = "; a path is from the suite's folder, so name installed code by its module"
                raise LookupError(
                    f"`code` under [oracle] names {entry}, but it loads no such Python source"
                    + hint * is_path(entry)
                )


def is_path(entry: str) -> bool:
    return entry.endswith(".py") or "/" in entry


def label(name: object, path: str, folder: str) -> str:
    """A name for a module's file that is the same on every machine."""
    if path.startswith(os.path.join(folder, "")) and loader.is_own(path):
        return os.path.relpath(path, folder)
    depth = str(name).count(".") + path.endswith("/__init__.py")
    return "/".join(path.split("/")[-1 - depth :]).encode(errors="replace").decode()


def submodules(package: ModuleType, settings: Settings) -> list[ModuleType]:
    """Those of a whole package that are loaded, once those that the cases use have been."""
    if settings["function"] or "__path__" not in vars(package):
        return []
    for dotted_name in settings["used_names"]:
        holder = package
        for name in dotted_name.split("."):
            try:
                import_own("tribunal.public").import_submodule(holder, name)
            except (Exception, SystemExit):  # The case will meet this for itself.
                break
            holder = vars(holder).get(name, package)
            if holder is package or not isinstance(holder, type(sys)):
                break
    return [it for name, it in sorted(sys.modules.items()) if name.startswith(f"{package.__name__}.") and it]
