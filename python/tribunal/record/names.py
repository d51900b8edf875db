"""Chooses the name by which recorded calls know each thing, of all those that a package has for it."""

from __future__ import annotations

from tribunal.loader import look_up
from tribunal.record.recorder import Unwritable
from tribunal.values.standard import HOMES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

    # Of two names, the one with the lower rank is chosen.
    Rank = tuple[bool, int]


class Names:
    """A port has what the oracle exports, and need not have the modules in which that is defined."""

    def __init__(self) -> None:
        # The oracle's public modules, by what calls put before their names.
        self.modules: dict[str, ModuleType] = {}
        # The best name so far for each thing, by its id. The thing is kept, so that no other takes that id.
        self.best: dict[int, tuple[Rank, str, object]] = {}
        # The names that have been checked since the last one was offered.
        self.checked: dict[int, str] = {}

    def offer(self, member: Any, dotted_name: str, module: ModuleType) -> None:
        """Learn that a module has this under a public name."""
        prefix, dot, _ = dotted_name.rpartition(".")
        self.modules[prefix + dot] = module
        self.checked.clear()
        is_home = callable(member) and getattr(member, "__module__", None) == module.__name__
        # Any other module may have imported it only for its own use.
        is_exported = is_home or "__path__" in vars(module) or "__all__" in vars(module)
        # A case takes a name such as `Decimal`, if it stands alone, for the standard type.
        rank = (not is_exported or dotted_name in HOMES, dotted_name.count("."))
        self.keep(member, rank, dotted_name)
        for inner, it in getattr(member, "_member_map_", {}).items() if isinstance(member, type) else ():
            self.keep(it, rank, f"{dotted_name}.{inner}")

    def keep(self, member: object, rank: Rank, dotted_name: str) -> None:
        if id(member) not in self.best or rank < self.best[id(member)][0]:
            self.best[id(member)] = rank, dotted_name, member

    def of(self, member: object) -> str | None:
        """None if the oracle has it under no public name."""
        name = self.checked.get(id(member))
        if name is None:
            if id(member) not in self.best:
                return None
            name = self.checked[id(member)] = self.check(self.best[id(member)][1], member)
        return name

    def check(self, dotted_name: str, member: object) -> str:
        """Follow a name from the top. A package on the way may export it lazily, or hide the next module."""
        prefix, parts = "", dotted_name.split(".")
        for index, part in enumerate(parts[:-1]):
            package, inner = self.modules.get(prefix), self.modules.get(f"{prefix}{part}.")
            if package is not None:
                space = vars(package)
                for start in range(len(parts) - 1, index, -1):
                    is_lazy = "__getattr__" in space and parts[start] in space.get("__all__", ())
                    if is_lazy and look_up(package, rest := ".".join(parts[start:])) is member:
                        return prefix + rest
                if inner is not None and space.get(part, inner) is not inner:
                    raise Unwritable(f"the module {prefix}{part} is hidden by something else of that name")
            prefix += f"{part}."
        return dotted_name
