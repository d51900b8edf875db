"""Lists every name by which a case could mean something of a module's."""

from __future__ import annotations

import pkgutil

from tribunal import public
from tribunal.loader import Target
from tribunal.values.standard_names import NAMES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tribunal.settings import Settings


def analyze(settings: Settings) -> list[str]:
    return of(Target(settings).load())


def of(module: object) -> list[str]:
    # A module may make a name only when it is asked for it.
    asked = {*vars(module), *vars(module).get("__all__", ()), *(name.partition(".")[0] for name in NAMES)}
    found = {name for name in asked if is_public(module, name)}
    found.update(inner.name for inner in pkgutil.iter_modules(vars(module).get("__path__", [])))
    return sorted(name for name in found if name.isidentifier() and not name.startswith("_"))


def is_public(module: object, name: str) -> bool:
    try:
        return public.why_not_public(module, name) is None
    except Exception:  # It has such a name, and fails to make it.
        return name in vars(module).get("__all__", ())
