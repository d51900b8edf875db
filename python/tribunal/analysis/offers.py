"""Lists the names that a whole module offers."""

from __future__ import annotations

from typing import Any

from tribunal import public
from tribunal.analysis.interface import is_worth_calling
from tribunal.loader import Target
from tribunal.scope import package_of


def analyze(settings: dict[str, Any]) -> dict[str, list[str]]:
    module = Target(settings).load()
    # Those in `__all__` may be made only when they are asked for.
    listed = [it for it in vars(module).get("__all__", ()) if public.why_not_public(module, it) is None]
    names = list(dict.fromkeys(listed + public.names(module)))
    own = [
        it
        for it in names
        if is_worth_comparing(member := getattr(module, it)) and (listed or is_defined_in(module, member))
    ]
    return {"public": names, "own": own}


def is_worth_comparing(member: object) -> bool:
    """No call can make an object of an abstract class."""
    is_abstract = isinstance(member, type) and any(
        vars(member).get(it) for it in ("__abstractmethods__", "_is_protocol")
    )
    return is_worth_calling(member) and not is_abstract


def is_defined_in(module: Any, member: object) -> bool:
    """A package defines what its modules do, and any module what it takes from a private neighbour."""
    home = getattr(member, "__module__", None)
    if not isinstance(home, str) or home == "builtins" or f"{home}.".startswith(f"{module.__name__}."):
        return True
    is_private = home.rpartition(".")[2].startswith("_")
    is_neighbour = public.family(package_of(home)) == public.family(module.__name__)
    # An extension module may give itself a name other than the one that it is imported by.
    is_native = not str(getattr(module, "__file__", "")).endswith(".py")
    return is_native or (is_private and is_neighbour)
