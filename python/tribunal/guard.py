"""Keeps a candidate from running the oracle's function or class, which would compare the oracle with itself.

The oracle's process describes it. The candidate's process watches for a call of it with a profiler, which is
switched on only once its file has been run there.
"""

from __future__ import annotations

import sys

from tribunal import calls
from tribunal.boot import FunctionType, file_of, import_own, is_standard
from tribunal.identity import full_name, native_name, real_path
from tribunal.loader import look_up

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from types import CodeType, FrameType, ModuleType
    from typing import Any

    from tribunal.settings import Settings
    from tribunal.wire import Answerer, Json, Reporter

THREAD_STARTERS = ("start_new_thread", "start_joinable_thread")


class RanOracle(BaseException):
    """The candidate called the oracle's function."""


def start(oracle: Json, candidate_module: str, report: Reporter) -> Guard:
    cls: type[Guard] = import_own("tribunal.module_guard").ModuleGuard if oracle["is_whole_module"] else Guard
    return cls(oracle, candidate_module, report)


class Guard:
    """Refuses a call of any of the oracle's members."""

    def __init__(self, oracle: Json, candidate_module: str, report: Reporter) -> None:
        self.oracle, self.candidate_module, self.report = oracle, candidate_module, report
        self.file: str | None = oracle["file"] and real_path(oracle["file"])
        # Each piece of code by its own name, with the name of the member that it belongs to.
        self.code: dict[str, list[tuple[str, Json]]] = {}
        # The names of the members that are not written in Python, by their full names.
        self.natives: dict[str, list[str]] = {}
        for name, member in oracle["members"].items():
            for code in member["code"]:
                self.code.setdefault(code["name"], []).append((name, code))
            if member["native"]:
                self.natives.setdefault(member["native"], []).append(name)
        self.native_endings = {name.replace(":", ".").rpartition(".")[2] for name in self.natives}
        self.files = {code["file"] for pieces in self.code.values() for _, code in pieces}
        loaded = filter(None, map(file_of, list(sys.modules.values())))
        is_frozen = any(file.startswith("<") for file in self.files)
        self.is_watching = bool(self.natives) or is_frozen or any(map(self.is_oracles_file, loaded))
        sys.addaudithook(self.hear)
        self.keep_watching()

    def is_oracles_file(self, path: str) -> bool:
        return real_path(path) in self.files

    def hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "exec" and not self.is_watching:
            self.is_watching = self.is_oracles_file(getattr(arguments[0], "co_filename", "<>"))
            self.keep_watching()

    def keep_watching(self) -> None:
        """Python drops a profiler that raises, as any function does at the limit of recursion."""
        if self.is_watching and sys.getprofile() is None:
            sys.setprofile(self.profile)

    def profile(self, frame: FrameType, event: str, argument: Any) -> None:
        if event == "call":
            names = self.members_running(frame)
        elif event == "c_call":
            names = self.native_members_running(argument) if self.natives else ()
            if argument.__name__ in THREAD_STARTERS and "threading" in sys.modules:
                sys.modules["threading"].setprofile(self.profile)
        else:
            return
        if names and self.is_candidates_call(frame):
            self.note_run(names)

    def members_running(self, frame: FrameType) -> Sequence[str]:
        """The oracle's members whose code this frame runs."""
        if frame.f_code.co_name not in self.code:
            return ()
        return [
            name
            for name, code in self.pieces_like(frame.f_code)
            if not code["is_inherited"] or self.is_called_on(name, frame)
        ]

    def pieces_like(self, code: CodeType) -> list[tuple[str, Json]]:
        return [
            (name, it)
            for name, it in self.code.get(code.co_name, ())
            if it["line"] in (None, code.co_firstlineno) and it["file"] == real_path(code.co_filename)
        ]

    def is_called_on(self, name: str, frame: FrameType) -> bool:
        """Whether a method's first argument is the oracle's class of this name, or an instance of it."""
        first = frame.f_locals.get(frame.f_code.co_varnames[0]) if frame.f_code.co_argcount else None
        return self.is_oracles(first if isinstance(first, type) else type(first), name)

    def native_members_running(self, function: Any) -> Sequence[str]:
        """The oracle's members of which this native function is one, or is a method."""
        if function.__name__ in self.native_endings and (name := native_name(function)) in self.natives:
            return self.natives[name]
        owner = function.__self__
        cls = owner if isinstance(owner, type) else type(owner)
        if cls.__name__ in self.native_endings:
            return self.natives.get(native_name(cls) or "", ())
        return ()

    def is_candidates_call(self, frame: FrameType | None) -> bool:
        """False for a call that another module makes as it is imported, or that we make ourselves."""
        has_users_code = False
        while frame:
            module, code = str(frame.f_globals.get("__name__")), frame.f_code
            if code.co_name == "<module>" and not code.co_filename.startswith("<"):
                return module in (self.candidate_module, "__main__")
            if code.co_filename.startswith(("<tribunal/", "<frozen importlib")):
                break
            has_users_code = has_users_code or not is_standard(code.co_filename)
            frame = frame.f_back
        return has_users_code

    def protect(self, module: ModuleType, settings: Settings) -> Answerer:
        """Takes the candidate once it has been loaded, and gives what is to answer its requests."""
        call = calls.adapt(module, settings)
        for name in self.oracle["members"]:
            if self.is_oracles(look_up(module, settings["function"] or name), name):
                self.refuse()
        return call

    def is_oracles(self, member: Any, name: str) -> bool:
        """Whether this is the oracle's member of that name, or a class that derives from it."""
        if isinstance(member, FunctionType) and any(
            it == name and not code["is_inherited"] for it, code in self.pieces_like(member.__code__)
        ):
            return True
        originals = [it for it in self.originals(name) if it is not None]
        return any(
            name in self.natives.get(native_name(it) or "", ()) or any(it is other for other in originals)
            for it in (member.__mro__ if isinstance(member, type) else [member])
        )

    def originals(self, name: str) -> list[object]:
        """What the oracle's module has under this name, wherever this process has loaded that module."""
        return [
            look_up(module, name)
            for module_name, module in list(sys.modules.items())
            if (
                real_path(file_of(module) or "/") == self.file
                if self.file
                else full_name(module_name) == self.oracle["module"]
            )
        ]

    def note_run(self, names: Sequence[str]) -> None:
        self.refuse()

    def refuse(self) -> None:
        # The fact stands even if the candidate catches the exception.
        self.report("ran_oracle")
        raise RanOracle
