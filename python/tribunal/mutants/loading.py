"""Watches an oracle load, to learn which of its functions can be edited afterwards to the same effect."""

from __future__ import annotations

import gc
import sys
import time

from tribunal.boot import FunctionType, own_imports

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, FrameType
    from typing import Any


def path_of(code: CodeType, space: dict[str, Any]) -> str:
    """The code of a frozen module does not name its file."""
    return str(space.get("__file__")) if code.co_filename.startswith("<frozen ") else code.co_filename


def live_functions() -> dict[tuple[str, int, str], list[Any]]:
    """Every function by its file, first line and name, apart from those in our copies of libraries."""
    ours = {id(vars(it)) for name, it in own_imports.ours.items() if sys.modules.get(name) is not it}
    found: dict[tuple[str, int, str], list[Any]] = {}
    for it in gc.get_objects():
        if type(it) is FunctionType and id(it.__globals__) not in ours:
            code = it.__code__
            place = path_of(code, it.__globals__), code.co_firstlineno, code.co_name
            found.setdefault(place, []).append(it)
    return found


class Loading:
    """Load the oracle within `with Loading()`."""

    def __enter__(self) -> Loading:
        self.run: set[tuple[str, int]] = set()
        self.seconds = -time.process_time()
        sys.setprofile(self.note)
        return self

    def note(self, frame: FrameType, event: str, argument: object) -> None:
        if event == "call" and frame.f_code.co_name != "<module>":
            self.run.add((path_of(frame.f_code, frame.f_globals), frame.f_code.co_firstlineno))

    def __exit__(self, *_: object) -> None:
        sys.setprofile(None)
        self.seconds += time.process_time()
        self.functions = live_functions()

    def has_run(self, path: str, line: int) -> bool:
        return (path, line) in self.run

    def can_swap(self, path: str, line: int, code: CodeType) -> bool:
        """Whether the function is there, has not run yet, and is what its source compiles to."""
        live = self.functions.get((path, line, code.co_name), [])
        is_same = all(
            (it.__code__.co_freevars, it.__code__.co_varnames) == (code.co_freevars, code.co_varnames)
            for it in live
        )
        return bool(live) and is_same and not self.has_run(path, line)
