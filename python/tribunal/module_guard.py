"""The guard for an oracle that is a whole module. It refuses only the names that the present request uses.

The rest of the module is the candidate's to share, as its helpers or as the types of its results.
"""

from __future__ import annotations

import os

from tribunal import identity
from tribunal.guard import Guard
from tribunal.loader import look_up
from tribunal.values.reading import parse_beyond_limits

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from types import CodeType, FrameType, ModuleType
    from typing import Any

    from tribunal.wire import Answerer, Reply, Reporter, Settings


def names_in(body: bytes) -> set[str]:
    """The implementation's names that a request uses, and the dotted names that start with them."""
    names: set[str] = set()
    try:
        request = parse_beyond_limits(body)
    except (ValueError, StopIteration):  # Nothing is run for such a request.
        return names
    pending = [{"$operation": step} for step in request.get("steps", [request])][::-1]
    # A submodule may be bound to a variable, and used through that.
    variables: dict[str, str | None] = {}
    while pending:
        node = pending.pop()
        operation = operation_in(node)
        if operation is not None and (name := dotted_name(operation, variables)):
            names.add(name)
        if operation is not None and "bind" in operation:
            variables[operation["bind"]] = dotted_name(
                operation_in(operation.get("value")) or operation, variables
            )
        pending += node.values() if isinstance(node, dict) else node if isinstance(node, list) else ()
    return names


def operation_in(node: object) -> Settings | None:
    found = node.get("$operation") if isinstance(node, dict) and len(node) == 1 else None
    return found if isinstance(found, dict) else None


def dotted_name(operation: Settings, variables: dict[str, str | None]) -> str | None:
    name: str | None = operation.get("call") or operation.get("get")
    if name is None or "on" not in operation:
        return name
    on = operation["on"]
    if inner := operation_in(on):
        holder = dotted_name(inner, variables) if "get" in inner else None
    else:
        holder = variables.get(on.get("$variable", "")) if isinstance(on, dict) else None
    return holder and f"{holder}.{name}"


class ModuleGuard(Guard):
    def __init__(self, oracle: Settings, candidate_module: str, report: Reporter) -> None:
        file = identity.real_path(oracle["file"] or "<none>")
        self.folder = os.path.join(os.path.dirname(file), "") if file.endswith("/__init__.py") else None
        # A program's requests are not seen, so it may run no public name at all.
        self.is_program = candidate_module == "__main__"
        self.request: bytes | None = None
        self.used: set[str] | None = None
        self.run_while_loading: set[str] = set()
        self.found_in_globals: dict[tuple[str, CodeType], list[str]] = {}
        super().__init__(oracle, candidate_module, report)

    def is_oracles_file(self, path: str) -> bool:
        return super().is_oracles_file(path) or self.prefix_of(path) is not None

    def prefix_of(self, path: str) -> str | None:
        """What calls put before the names in a file, if it is the oracle's module or a submodule of it."""
        path = identity.real_path(path)
        if path == self.file:
            return ""
        if not self.folder or not path.startswith(self.folder):
            return None
        parts = path[len(self.folder) :].removesuffix(".py").split("/")
        # What a private submodule defines is offered by the package that holds it.
        return "".join(f"{part}." for part in parts if not part.startswith("_"))

    def members_running(self, frame: FrameType) -> Sequence[str]:
        # Code objects from different files can be equal.
        key = (frame.f_code.co_filename, frame.f_code)
        found = self.found_in_globals.get(key)
        if found is None:
            found = self.found_in_globals[key] = self.search_globals(frame)
        described = super().members_running(frame)
        return [*described, *found] if found else described

    def search_globals(self, frame: FrameType) -> list[str]:
        """Finds what the oracle did not describe: it was never loaded, or had not imported this submodule."""
        prefix = self.prefix_of(frame.f_code.co_filename)
        is_candidate = frame.f_globals.get("__name__") == self.candidate_module
        if prefix is None or is_candidate or (prefix == "" and self.oracle["members"]):
            return []
        return [
            prefix + name
            for name, it in list(frame.f_globals.items())
            if not name.startswith("_")
            and identity.has_behaviour(it)
            and frame.f_code in identity.code_of(identity.unwrap(it, name))
        ]

    def names_used(self) -> set[str]:
        if self.used is None:
            self.used = names_in(self.request or b"")
        return self.used

    def note_run(self, names: Sequence[str]) -> None:
        if self.is_program:
            self.refuse()
        elif self.request is None:
            self.run_while_loading.update(names)
        elif not self.names_used().isdisjoint(names):
            self.refuse()

    def protect(self, call: Answerer, module: ModuleType, settings: Settings) -> Answerer:
        checked: set[str] = set()

        def member(name: str) -> Any:
            own_name = settings["function"]
            if own_name is None:
                return look_up(module, name)
            return look_up(module, own_name) if name == own_name.rpartition(".")[2] else None

        def is_borrowed(name: str) -> bool:
            try:
                found = member(name)
            except Exception:  # The request has met the same exception.
                return False
            return name in self.run_while_loading or (
                identity.has_behaviour(found) and self.is_oracles(found, name)
            )

        def answer(body: bytes, options: Settings) -> Reply:
            self.request, self.used = body, None
            reply = call(body, options)
            # This comes after the call, which may have imported a submodule.
            for name in self.names_used() - checked if self.is_watching else ():
                if is_borrowed(name):
                    self.report("ran_oracle")
                    return b"fault", b"it ran the oracle"
                checked.add(name)
            return reply

        return answer
