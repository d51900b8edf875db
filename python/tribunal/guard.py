"""Keeps a candidate from running the oracle's function, which would compare the oracle with itself.

The oracle's process describes its function. The candidate's process watches for a call of it with a profiler,
which is switched on only once the function's file has been run there.
"""

from __future__ import annotations

import os
import sys

from tribunal.boot import file_of, is_standard
from tribunal.loader import is_own, look_up

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, FrameType, ModuleType
    from typing import Any

    from tribunal.wire import Reporter, Settings

FunctionType = type(lambda: None)
MAX_WRAPPERS = 100
THREAD_STARTERS = ("start_new_thread", "start_joinable_thread")


class RanOracle(BaseException):
    """The candidate called the oracle's function."""


def real_path(path: str) -> str:
    return path if path.startswith("<") else os.path.realpath(path)


def unwrap(function: Any, name: str) -> Any:
    """The function inside any decorators. A decorator's own code may well serve the candidate too."""
    for _ in range(MAX_WRAPPERS):
        inner = getattr(function, "__wrapped__", None) or getattr(function, "__func__", None)
        if inner is None and isinstance(function, FunctionType) and function.__code__.co_name != name:
            cells = (cell for cell in function.__closure__ or () if cell != type(cell)())
            held = (cell.cell_contents for cell in cells if isinstance(cell.cell_contents, FunctionType))
            inner = next((it for it in held if it.__name__ == name), None)
        if inner is None:
            break
        function = inner
    return function


def code_of(function: Any) -> list[CodeType]:
    """The Python code that is particular to this callable."""
    if isinstance(function, FunctionType):
        return [function.__code__]
    if isinstance(function, type):
        members = (unwrap(getattr(it, "fget", it), name) for name, it in vars(function).items())
        return [it.__code__ for it in members if isinstance(it, FunctionType)]
    # A `partial` or a callable object often runs library code that any port may use, such as `re.sub`.
    inner = getattr(function, "func", None) or type(function).__call__
    return [inner.__code__] if isinstance(inner, FunctionType) and is_own(inner.__code__.co_filename) else []


def native_name(function: Any) -> str | None:
    """The full name of a function that is not written in Python. A method of some object has none."""
    owner = getattr(function, "__self__", None)
    if isinstance(function, (FunctionType, type)) or not (owner is None or isinstance(owner, type(sys))):
        return None
    name = getattr(function, "__qualname__", None)
    return name and f"{getattr(function, '__module__', None)}:{name}"


def describe(module: ModuleType, name: str) -> Settings:
    """What another process needs to recognise this function."""
    function, path = unwrap(look_up(module, name), name.rpartition(".")[2]), file_of(module)
    return {
        "file": path and os.path.abspath(path),
        "module": module.__name__,
        "name": name,
        "native": native_name(function),
        # Generated code, such as a dataclass's `__init__`, has no file to tell it from other such code.
        "code": [
            {"file": real_path(code.co_filename), "name": code.co_name, "line": code.co_firstlineno}
            for code in code_of(function)
            if code.co_filename != "<string>"
        ],
    }


class Guard:
    def __init__(self, oracle: Settings, candidate_module: str, report: Reporter) -> None:
        self.oracle, self.candidate_module, self.report = oracle, candidate_module, report
        self.names = {code["name"] for code in oracle["code"]}
        self.files = {code["file"] for code in oracle["code"]}
        self.native = oracle["native"]
        self.native_ending = self.native and self.native.replace(":", ".").rpartition(".")[2]
        loaded = {real_path(path) for path in map(file_of, list(sys.modules.values())) if path}
        is_frozen = any(file.startswith("<") for file in self.files)
        self.is_watching = bool(self.native or is_frozen or self.files & loaded)
        sys.addaudithook(self.hear)
        self.keep_watching()

    def hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "exec" and not self.is_watching:
            self.is_watching = real_path(getattr(arguments[0], "co_filename", "<>")) in self.files
            self.keep_watching()

    def keep_watching(self) -> None:
        """Python drops a profiler that raises, as any function does at the limit of recursion."""
        if self.is_watching and sys.getprofile() is None:
            sys.setprofile(self.profile)

    def profile(self, frame: FrameType, event: str, argument: Any) -> None:
        if event == "call":
            is_oracle = frame.f_code.co_name in self.names and self.is_oracles_code(frame.f_code)
        elif event == "c_call":
            is_oracle = argument.__name__ == self.native_ending and native_name(argument) == self.native
            if argument.__name__ in THREAD_STARTERS and "threading" in sys.modules:
                sys.modules["threading"].setprofile(self.profile)
        else:
            return
        if is_oracle and self.is_candidates_call(frame):
            self.refuse()

    def is_oracles_code(self, code: CodeType) -> bool:
        return any(
            it["name"] == code.co_name
            and it["line"] in (None, code.co_firstlineno)
            and it["file"] == real_path(code.co_filename)
            for it in self.oracle["code"]
        )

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

    def require_another(self, function: Any) -> None:
        """Refuse a candidate that is the oracle's function under any name."""
        oracle, path = self.oracle, self.oracle["file"] and os.path.realpath(self.oracle["file"])
        homes = [
            module
            for name, module in list(sys.modules.items())
            if (os.path.realpath(file_of(module) or "/") == path if path else name == oracle["module"])
        ]
        if (
            any(look_up(module, oracle["name"]) is function for module in homes)
            or (isinstance(function, FunctionType) and self.is_oracles_code(function.__code__))
            or (self.native and native_name(function) == self.native)
        ):
            self.refuse()

    def refuse(self) -> None:
        # The fact stands even if the candidate catches the exception.
        self.report("ran_oracle")
        raise RanOracle
