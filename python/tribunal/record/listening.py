"""Hears what the functions and generators that were passed to the oracle are asked, and what they give.

The oracle gets the program's own objects and no stand-ins, so that it sees their identity, signature and
type. Python's profile hook reports their calls instead. It is set only while something is being watched. So
is the trace hook, if it is free, since only that says which exception a function has raised.
"""

from __future__ import annotations

import atexit
import sys
from _thread import _local
from opcode import opname

from tribunal import wire
from tribunal.record.recorder import Unwritable
from tribunal.record.wrappers import state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, FrameType
    from typing import Any

    from tribunal.record.log import Log

# The hook slows the program down, so a watch does not go on for ever.
MAX_WATCHES = 200
MAX_IDLE_EVENTS = 200_000


class Watch:
    """Follows one argument. Until it is closed, its call has `variable` in place of its value."""

    variable = ""
    # The code whose frames it is told of.
    code: CodeType | None = None
    # Why it cannot be written after all.
    failure: str | None = None

    def enter(self, frame: FrameType) -> None:
        """A frame of its code has begun, or has been resumed."""

    def leave(self, frame: FrameType, result: object, raised: type | None) -> None:
        """Such a frame has returned, yielded or raised. `raised` is the exception's class, if known."""

    def spell(self) -> str:
        """The value that stands for what has been heard."""
        raise NotImplementedError


def instruction(frame: FrameType, ahead: int = 0) -> str:
    """The name of the one at which a frame has stopped. Nothing else tells the hook why it has."""
    code, index = frame.f_code.co_code, frame.f_lasti + 2 * ahead
    return opname[code[index]] if 0 <= index < len(code) else ""


def has_returned(frame: FrameType) -> bool:
    return instruction(frame).startswith("RETURN_")


class Thread(_local):
    def __init__(self) -> None:
        self.watches: dict[Watch, None] = {}
        self.by_code: dict[int, list[Watch]] = {}
        self.idle_events = 0
        # The class of the last exception in a watched frame.
        self.raised: type | None = None


class Ear:
    def __init__(self, log: Log) -> None:
        self.log, self.thread = log, Thread()
        # Those of every thread.
        self.all: dict[Watch, None] = {}
        self.hook, self.trace_hook = self.hear, self.trace
        atexit.register(lambda: self.close(list(self.all)))

    def require_hook(self) -> None:
        if sys.getprofile() not in (None, self.hook):
            raise Unwritable("it is given a function or a generator, which cannot be heard under a profiler")

    def open(self, watches: list[Watch]) -> None:
        thread = self.thread
        thread.idle_events = 0
        for watch in watches:
            thread.watches[watch] = self.all[watch] = None
            if watch.code:
                thread.by_code.setdefault(id(watch.code), []).append(watch)
        if len(thread.watches) > max(MAX_WATCHES, len(watches)):
            self.close(list(thread.watches)[: len(thread.watches) - max(MAX_WATCHES, len(watches))])
        if thread.by_code and sys.getprofile() is None:
            sys.setprofile(self.hook)
            if sys.gettrace() is None:
                sys.settrace(self.trace_hook)

    def close(self, watches: list[Watch]) -> None:
        thread = self.thread
        for watch in watches:
            if watch in thread.watches:
                del thread.watches[watch]
                if watch.code:
                    others = [other for other in thread.by_code.pop(id(watch.code)) if other is not watch]
                    if others:
                        thread.by_code[id(watch.code)] = others
            if self.all.pop(watch, True) is None:
                self.report(watch)
        if not thread.by_code and sys.getprofile() is self.hook:
            sys.setprofile(None)
        if not thread.by_code and sys.gettrace() is self.trace_hook:
            sys.settrace(None)

    def close_all(self) -> None:
        self.close(list(self.thread.watches))

    def report(self, watch: Watch) -> None:
        try:
            if watch.failure:
                self.log.write("unheard", f"{watch.variable}\t{wire.dumps(watch.failure).decode()}")
            else:
                self.log.write("heard", f'{watch.variable}\t{{"value":{watch.spell()}}}')
        except Exception:  # The disk is full, or the stack is. The call is then counted as lost.
            pass

    def trace(self, frame: FrameType, event: str, details: Any) -> Any:
        if event == "exception":
            self.thread.raised = details[0]
        elif event == "call":
            if id(frame.f_code) not in self.thread.by_code:
                return None
            frame.f_trace_lines = False
        return self.trace_hook

    def hear(self, frame: FrameType, event: str, result: object) -> None:
        thread = self.thread
        watches = thread.by_code.get(id(frame.f_code))
        if not watches:
            thread.idle_events += 1
            if thread.idle_events > MAX_IDLE_EVENTS and not state.depth:
                self.close_all()
        elif event == "call" or event == "return":
            thread.idle_events = 0
            raised, thread.raised = thread.raised, None
            for watch in watches[:]:
                tell(watch, frame, event == "call", result, raised)


def tell(watch: Watch, frame: FrameType, is_call: bool, result: object, raised: type | None) -> None:
    """Nothing that goes wrong here may reach the program."""
    if watch.failure:
        return
    state.depth += 1
    try:
        if is_call:
            watch.enter(frame)
        else:
            watch.leave(frame, result, raised)
    except Unwritable as reason:
        watch.failure = str(reason)
    except Exception as error:
        watch.failure = f"reading an argument raised {type(error).__name__}"
    finally:
        state.depth -= 1
