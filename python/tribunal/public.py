"""Decides which of a module's names are public, and so are the ones that a case may use."""

from __future__ import annotations

import sys

from tribunal.boot import FunctionType, file_of, is_standard

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

ModuleType = type(sys)
# Equal values of these types are often one object, so they do not show where a name came from.
CONSTANTS = (type(None), bool, int, float, complex, str, bytes, tuple, frozenset)
MISSING = object()


def names(module: Any) -> list[str]:
    """The public names that a module has so far. No lazy attribute is woken."""
    return [name for name in list(vars(module)) if why_not_public(module, name) is None]


def why_not_public(module: Any, name: str) -> str | None:
    """None for a public name, and an empty reason for one that the module does not have at all."""
    listed = vars(module).get("__all__")
    is_listed = listed is not None and name in listed
    if name.startswith("_") and not is_listed:
        return "that name is private"
    value = getattr(module, name, MISSING)
    if value is MISSING:
        return ""
    if isinstance(value, ModuleType):
        return None if is_submodule(value, module) else "that is a module which it imports"
    if listed is not None and not is_listed:
        return "that name is not in its __all__"
    if is_standard_module(module):
        # Many a standard module takes its functions from a native one of much the same name.
        home = getattr(value, "__module__", None) if callable(value) else None
        is_imported = not is_listed and bool(home) and family(str(home)) != family(module.__name__)
    else:
        is_imported = is_from_standard_library(value)
    return "that is imported from the standard library" if is_imported else None


def family(module_name: str) -> str:
    return module_name.partition(".")[0].removeprefix("_py").lstrip("_")


def is_submodule(inner: Any, outer: Any) -> bool:
    # An extension module may make submodules by itself, which then have no spec and may have any name.
    is_handmade = vars(inner).get("__spec__") is None and sys.modules.get(inner.__name__) is not inner
    return bool(is_handmade or inner.__name__.startswith(f"{outer.__name__}."))


def import_submodule(package: Any, name: str) -> None:
    """Import a package's submodule of this name, if it has one, as `from package import name` does."""
    if "__path__" in vars(package) and name.isidentifier() and not name.startswith("_"):
        __import__(package.__name__, fromlist=[name])


def is_standard_module(module: object) -> bool:
    path = file_of(module)
    if path is not None:
        return is_standard(path)
    return type(module) is ModuleType and getattr(module.__spec__, "origin", None) in ("built-in", "frozen")


def is_from_standard_library(value: object) -> bool:
    """Whether a standard module has this very object, under any name."""
    if type(value) in CONSTANTS:
        return False
    # This spares most names the search. A class that is made by a call may claim to be the maker's.
    if isinstance(value, (FunctionType, type)):
        home = sys.modules.get(value.__module__)
        if home is not None and not is_standard_module(home):
            return False
    modules = filter(is_standard_module, list(sys.modules.values()))
    return any(id(value) in map(id, list(vars(module).values())) for module in modules)
