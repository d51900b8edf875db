"""The guard for an oracle that is a whole module. It refuses only the names that the present request uses.

The rest of the module is the candidate's to share, as its helpers or as the types of its results.
"""

from __future__ import annotations

import os

from tribunal import calls, identity
from tribunal.guard import Guard

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from types import CodeType, FrameType, ModuleType

    from tribunal.settings import Settings
    from tribunal.wire import Answerer, Json, Reply, Reporter


class ModuleGuard(Guard):
    def __init__(self, oracle: Json, candidate_module: str, report: Reporter) -> None:
        file = identity.real_path(oracle["file"] or "<none>")
        self.folder = os.path.join(os.path.dirname(file), "") if file.endswith("/__init__.py") else None
        # The oracle's names that the present request has run.
        self.run: set[str] = set()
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

    def note_run(self, names: Sequence[str]) -> None:
        # A program's requests are not seen, so it may run no public name at all.
        if self.candidate_module == "__main__":
            self.refuse()
        self.run.update(names)

    def protect(self, module: ModuleType, settings: Settings) -> Answerer:
        # What was run as the candidate loaded may have filled a table, and so counts for every request.
        borrowed = set(self.run)
        used: set[str] = set()
        checked: set[str] = set()

        def note_use(name: str, member: object) -> None:
            used.add(name)
            if name not in checked:
                checked.add(name)
                if identity.has_behaviour(member) and self.is_oracles(member, name):
                    borrowed.add(name)

        call = calls.adapt(module, settings, note_use=note_use)

        def answer(body: bytes, options: Json) -> Reply:
            used.clear()
            self.run.clear()
            reply = call(body, options)
            if used.isdisjoint(self.run) and used.isdisjoint(borrowed):
                return reply
            self.report("ran_oracle")
            return b"fault", b"it ran the oracle"

        return answer
