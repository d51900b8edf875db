"""The guard for an oracle that is one function or class. It refuses any call of that."""

from __future__ import annotations

import _thread
import gc
import sys

from tribunal import calls, facts_file, identity, wire
from tribunal.boot import FunctionType, file_of, is_in_site_packages, is_standard
from tribunal.guard import marks
from tribunal.identity import full_name, native_name, real_path
from tribunal.loader import look_up

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from types import CodeType, FrameType, ModuleType
    from typing import Any

    from tribunal.guard.marks import Listener
    from tribunal.settings import Settings
    from tribunal.wire import Answerer, Json

# Those of our functions that call the candidate. Whatever the others call, they call for us.
CALLERS = {("<tribunal/calls.py>", "answer"), ("<tribunal/values/endings.py>", "invoke")}


class RanOracle(BaseException):
    """The candidate called the oracle's function."""


def is_constant(value: object, text: str) -> bool:
    """Whether it has this repr. No code of the user's is run."""
    return type(value) in (type(None), bool, int, float, str, bytes) and repr(value) == text


class Guard:
    def __init__(self, oracle: Json, candidate_module: str, hook_folder: str) -> None:
        self.oracle, self.candidate_module = oracle, candidate_module
        # Through a file, the fact also arrives from a fork, or from a process that then dies.
        self.report = facts_file.reporter(hook_folder)
        self.file: str | None = oracle["file"] and real_path(oracle["file"])
        self.members: dict[str, list[Json]] = {}
        # Each piece of code by its own name, with the name of the member that it belongs to.
        self.code: dict[str, list[tuple[str, Json]]] = {}
        self.files: set[str] = set()
        # The names of the members that run each function or class that is not Python, by its full name.
        self.natives: dict[str, list[str]] = {}
        self.native_endings: set[str] = set()
        self.importing: set[str | None] = set()
        self.listening_threads: set[int] = set()
        self.is_profiling = False
        self.add(oracle["members"])
        for module in list(sys.modules.values()):
            self.take_in(module)
        marks.around_imports(lambda spec: self.importing.add(spec.origin), self.take_in)
        sys.addaudithook(self.hear)

    def add(self, members: dict[str, Json]) -> None:
        for name, member in members.items():
            self.members.setdefault(name, []).append(member)
            for code in member["code"]:
                self.code.setdefault(code["name"], []).append((name, code))
                self.files.add(code["file"])
            for native in member["natives"]:
                self.natives.setdefault(native, []).append(name)
                self.native_endings.add(native.replace(":", ".").rpartition(".")[2])

    def take_in(self, module: Any) -> None:
        """Mark what is the oracle's in a module that has been loaded."""
        if not issubclass(type(module), type(sys)):
            return
        path = file_of(module)
        self.importing.discard(path)
        members = self.undescribed_members(module, path) if path else {}
        self.add(members)
        # Those members may be defined in any module that this one has imported.
        for it in list(sys.modules.values()) if members else [module]:
            if issubclass(type(it), type(sys)):
                self.mark(it)

    def undescribed_members(self, module: ModuleType, path: str) -> dict[str, Json]:
        """What the oracle could not tell us of, since it was never loaded or this is a copy of it."""
        if not (self.is_copy(module, path) or (real_path(path) == self.file and not self.oracle["module"])):
            return {}
        members: dict[str, Json] = identity.describe(module, self.oracle["function"])["members"]
        return members

    def is_copy(self, module: ModuleType, path: str) -> bool:
        """Whether it is the oracle's module, as installed in the same Python or as its source.

        A candidate that is named as that module is another version, and is on trial. So is one that wraps
        another version from outside its package.
        """
        name = module.__name__ if self.file and real_path(path) != self.file else None
        if name != self.oracle["name"] or name == self.candidate_module or not self.file:
            return False
        if self.oracle["python"] != sys.prefix or is_in_site_packages(path) == is_in_site_packages(self.file):
            return False
        if self.candidate_module.partition(".")[0] == str(name).partition(".")[0]:
            return True
        with open(path, "rb") as copy, open(self.file, "rb") as original:
            return copy.read() == original.read()

    def mark(self, module: ModuleType) -> None:
        space, path = object.__getattribute__(module, "__dict__"), file_of(module)
        for ending in self.native_endings & space.keys():
            member = space[ending]
            if type(member) is not marks.MarkedNative and (names := self.natives_like(member)):
                if isinstance(member, type):
                    self.start_profiling()
                # Any other callable object has uses that a stand-in would lack.
                elif type(member) is type(len) or hasattr(type(member), "__get__"):
                    space[ending] = marks.MarkedNative(member, self.native_listener(ending, names))
        files = {real_path(it) for it in (path, f"<frozen {space.get('__name__')}>") if it}
        if not self.files.isdisjoint(files):
            for function in gc.get_referrers(space):
                if type(function) is FunctionType:
                    function.__code__ = marks.marked(function.__code__, self.listener_for)

    def natives_like(self, member: object) -> Sequence[str]:
        return self.natives.get(native_name(member) or "", ()) if callable(member) else ()

    def pieces_like(self, code: CodeType) -> list[tuple[str, Json]]:
        return [
            (name, it)
            for name, it in self.code.get(code.co_name, ())
            if it["line"] in (None, code.co_firstlineno) and it["file"] == real_path(code.co_filename)
        ]

    def listener_for(self, code: CodeType) -> Listener | None:
        pieces = self.pieces_like(code)

        def members_run(arguments: Mapping[str, object]) -> Sequence[str]:
            first = arguments.get(code.co_varnames[0]) if code.co_argcount else None
            cls = first if isinstance(first, type) else type(first)
            return [
                name
                for name, piece in pieces
                if (not piece["is_inherited"] or self.is_oracles(cls, name))
                and all(is_constant(arguments.get(key), text) for key, text in piece["constants"].items())
            ]

        return self.listener(code.co_name, members_run) if pieces else None

    def native_listener(self, function: str, names: Sequence[str]) -> Listener:
        return self.listener(function, lambda _: names)

    def listener(
        self, function: str, members_run: Callable[[Mapping[str, object]], Sequence[str]]
    ) -> Listener:
        """`members_run` gives the names of the members whose work a call with these arguments does."""

        def listen(caller: FrameType | None, arguments: Mapping[str, object]) -> None:
            if wire.stopwatch:
                wire.stopwatch.is_spoiled = True
            thread = _thread.get_ident()
            if thread in self.listening_threads:  # What we call here may be marked too.
                return
            self.listening_threads.add(thread)
            try:
                if (names := members_run(arguments)) and self.is_candidates_call(caller):
                    self.note_run(function, names)
            finally:
                self.listening_threads.discard(thread)

        return listen

    def hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        """An audit hook. A file that is run without being imported, as `runpy` does it, gets no marks."""
        if event == "exec" and not self.is_profiling:
            path = getattr(arguments[0], "co_filename", "<>")
            if not path.startswith("<") and path not in self.importing and self.is_oracles_file(path):
                self.start_profiling()

    def is_oracles_file(self, path: str) -> bool:
        return real_path(path) in self.files

    def start_profiling(self) -> None:
        """For what can have no mark: the methods of a native class, and a file that is not imported."""
        self.is_profiling = True
        self.keep_profiling()

    def keep_profiling(self) -> None:
        """Python drops a profiler that raises, as any function does at the limit of recursion."""
        if self.is_profiling and sys.getprofile() is None:
            sys.setprofile(self.profile)

    def profile(self, frame: FrameType, event: str, called: Any) -> None:
        if event == "call" and frame.f_code.co_name in self.code:
            if listen := self.listener_for(frame.f_code):
                listen(frame.f_back, frame.f_locals)
        elif event == "c_call":
            owner = called.__self__
            cls = owner if isinstance(owner, type) else type(owner)
            if cls.__name__ in self.native_endings:
                self.native_listener(cls.__name__, self.natives_like(cls))(frame, {})
            elif owner is _thread and called.__name__.startswith("start_") and "threading" in sys.modules:
                sys.modules["threading"].setprofile(self.profile)

    def is_candidates_call(self, frame: FrameType | None) -> bool:
        """False for a call that another module makes as it is imported, or that we make ourselves."""
        has_users_code = False
        while frame:
            module, code = str(frame.f_globals.get("__name__")), frame.f_code
            if code.co_name == "<module>" and not code.co_filename.startswith("<"):
                return module in (self.candidate_module, "__main__")
            if code.co_filename.startswith(("<tribunal/", "<frozen importlib")):
                return has_users_code or (code.co_filename, code.co_name) in CALLERS
            has_users_code = has_users_code or not is_standard(code.co_filename)
            frame = frame.f_back
        return True

    def protect(self, module: ModuleType, settings: Settings) -> Answerer:
        """Takes the candidate once it has been loaded, and gives what is to answer its requests."""
        call = calls.adapt(module, settings)
        if self.is_shared(look_up(module, settings["function"] or ""), self.oracle["function"]):
            self.refuse(self.oracle["function"])
        return call

    def is_shared(self, member: Any, name: str) -> bool:
        """Whether the candidate's member is the oracle's of that name, or does its work for it."""
        used = {it for described in self.members.get(name, ()) for it in described["uses"]}
        if used and not used.isdisjoint(identity.workers_of(member, name)):
            self.report("serves_oracle")
            return True
        return self.is_oracles(member, name)

    def is_oracles(self, member: Any, name: str) -> bool:
        """Whether this is the oracle's member of that name, or a class that derives from it."""
        if isinstance(member, FunctionType) and any(
            it == name and not code["is_inherited"] for it, code in self.pieces_like(member.__code__)
        ):
            return True
        # Where the port is not hidden, the oracle's module may have put that in place of its own.
        homes = {described["home"] for described in self.members.get(name, ())}
        originals = [it for it in self.originals(name) if it is not None and identity.home_of(it) in homes]
        return any(
            name in self.natives_like(it) or any(it is other for other in originals)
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

    def note_run(self, function: str, names: Sequence[str]) -> None:
        self.refuse(function)

    def refuse(self, function: str) -> None:
        # The fact stands even if the candidate catches the exception.
        self.report({"ran_oracle": function})
        raise RanOracle
