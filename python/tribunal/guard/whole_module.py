"""The guard for an oracle that is a whole module. It refuses only the names that the present request uses.

The rest of the module is the candidate's to share, as its helpers or as the types of its results.
"""

from __future__ import annotations

import os

from tribunal import calls, identity
from tribunal.guard.watch import Guard

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from types import ModuleType

    from tribunal.settings import Settings
    from tribunal.wire import Answerer, Json, Reply


class ModuleGuard(Guard):
    def __init__(self, oracle: Json, candidate_module: str, hook_folder: str) -> None:
        file = identity.real_path(oracle["file"] or "<none>")
        self.folder = os.path.join(os.path.dirname(file), "") if file.endswith("/__init__.py") else None
        # The oracle's names that the present request has run, each with the function that it called.
        self.run: dict[str, str] = {}
        self.process = os.getpid()
        super().__init__(oracle, candidate_module, hook_folder)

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

    def undescribed_members(self, module: ModuleType, path: str) -> dict[str, Json]:
        """Those of a submodule too, which the oracle may never have imported."""
        prefix = self.prefix_of(path)
        if not prefix or module.__name__ == self.candidate_module:
            return super().undescribed_members(module, path)
        return {prefix + name: it for name, it in identity.describe(module, None)["members"].items()}

    def note_run(self, function: str, names: Sequence[str]) -> None:
        # A program and a fork do not see the requests, so they may run no public name at all.
        if self.candidate_module == "__main__" or os.getpid() != self.process:
            self.refuse(function)
        self.run.update(dict.fromkeys(names, function))

    def protect(self, module: ModuleType, settings: Settings) -> Answerer:
        # What was run as the candidate loaded may have filled a table, and so counts for every request.
        borrowed = dict(self.run)
        used: set[str] = set()
        checked: set[str] = set()

        def note_use(name: str, member: object) -> None:
            used.add(name)
            if name not in checked:
                checked.add(name)
                if identity.has_behaviour(member) and self.is_shared(member, name):
                    borrowed[name] = name

        call = calls.adapt(module, settings, note_use=note_use)

        def answer(body: bytes, options: Json) -> Reply:
            used.clear()
            self.run.clear()
            reply = call(body, options)
            if used.isdisjoint(self.run) and used.isdisjoint(borrowed):
                return reply
            run = {**borrowed, **self.run}
            self.report({"ran_oracle": run[min(used & run.keys())]})
            return b"fault", b"it ran the oracle"

        return answer
