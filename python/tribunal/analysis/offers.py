"""Lists the names that a whole module offers."""

from __future__ import annotations

import sys
from typing import Any

from tribunal import public
from tribunal.analysis import exports
from tribunal.analysis.interface import is_worth_calling
from tribunal.boot import FunctionType
from tribunal.loader import Target
from tribunal.scope import package_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tribunal.settings import Settings


def analyze(settings: Settings) -> dict[str, list[str]]:
    module = Target(settings).load()
    # Those in `__all__` may be made only when they are asked for.
    listed = [it for it in vars(module).get("__all__", ()) if public.why_not_public(module, it) is None]
    names = list(dict.fromkeys(listed + public.names(module)))
    members = {it: member for it in names if is_worth_comparing(member := getattr(module, it))}
    own = [name for name, it in members.items() if listed or is_defined_in(module, it)]
    # A module that defines something itself takes only its helpers from private neighbours.
    takes_all = not own or "__path__" in vars(module)
    own += [name for name, it in members.items() if name not in own and is_adopted(module, it, takes_all)]
    submodules = [it for it in names if isinstance(getattr(module, it), type(sys))]
    exceptions = [
        name
        for name in names
        if is_exception(it := getattr(module, name))
        and (listed or is_defined_in(module, it) or is_adopted(module, it, takes_all))
    ]
    constants = [name for name in names if exports.is_constant(module, name)]
    return {
        "public": names,
        "own": own,
        "exceptions": exceptions,
        "listed_constants": constants if listed else [],
        "other_constants": [] if listed else exports.own_plain(module, constants),
        "submodules": submodules,
    }


def is_exception(member: object) -> bool:
    return isinstance(member, type) and issubclass(member, BaseException)


def is_worth_comparing(member: object) -> bool:
    """No call can make an object of an abstract class."""
    is_abstract = isinstance(member, type) and any(
        vars(member).get(it) for it in ("__abstractmethods__", "_is_protocol")
    )
    return is_worth_calling(member) and not is_abstract


def is_defined_in(module: Any, member: object) -> bool:
    """A package defines what its modules do."""
    home = getattr(member, "__module__", None)
    if not isinstance(home, str) or home == "builtins" or f"{home}.".startswith(f"{module.__name__}."):
        return True
    # An extension module may give itself a name other than the one that it is imported by.
    is_native = not str(getattr(module, "__file__", "")).endswith(".py")
    # A function may claim any home, but its globals tell. For a class, those of its methods do.
    methods = vars(member).values() if isinstance(member, type) else ()
    functions = [
        member,
        getattr(member, "__wrapped__", None),
        *(it for it in methods if is_method(it, member)),
    ]
    spaces = [getattr(function, "__globals__", None) for function in functions]
    if is_native or any(it is vars(module) for it in spaces):
        return True
    # What no other module has was made here, as by a decorator or by `partial`.
    others = (it for it in list(sys.modules.values()) if it is not module and type(it) is type(sys))
    return not any(
        id(member) in map(id, list(vars(it).values())) for it in others if is_source_of(it, member)
    )


def is_method(value: object, cls: Any) -> bool:
    """Whether it was written in the body of the class, and not put there by another module."""
    return isinstance(value, FunctionType) and value.__qualname__.startswith(f"{cls.__qualname__}.")


def is_source_of(other: Any, member: object) -> bool:
    """Whether a module could be where this came from, and not one that has only imported it."""
    return getattr(member, "__module__", None) == other.__name__ or getattr(
        member, "__globals__", None
    ) is vars(other)


def is_adopted(module: Any, member: object, takes_all: bool) -> bool:
    """Whether it is from the module's private twin, such as `_bisect`, or else any private neighbour."""
    home = str(getattr(member, "__module__", None))
    last, own_last = home.rpartition(".")[2], module.__name__.rpartition(".")[2]
    is_neighbour = public.family(package_of(home)) == public.family(module.__name__)
    return (
        last.startswith("_")
        and is_neighbour
        and (takes_all or public.family(last) == public.family(own_last))
    )
