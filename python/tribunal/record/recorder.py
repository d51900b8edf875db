"""What recording is for any kind of input: to hear of the calls that come from outside the oracle."""

from __future__ import annotations

from tribunal.record.log import Log, caller

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType
    from typing import Any

    from tribunal.record.wrappers import Listener
    from tribunal.settings import RecordTask
    from tribunal.wire import Json

IS_GENERATOR = 0x20


class Unwritable(BaseException):
    """A call cannot be a case. The reason quotes none of its values, so that calls can be counted by it."""


class Recorder:
    def __init__(self, settings: RecordTask) -> None:
        self.settings, self.log = settings, Log(settings["log"])
        # The ids of the globals of the oracle's modules.
        self.spaces: set[int] = set()

    def note_module(self, module: ModuleType) -> None:
        self.spaces.add(id(vars(module)))

    def note_name(self, member: object, name: str, module: ModuleType) -> None:
        """Learn that calls may know something of this module's by this name."""

    def refusal(self, reason: str) -> Listener:
        def record(arguments: tuple[Any, ...], keywords: Json) -> None:
            raise Unwritable(reason)

        return self.listener(record)

    def listener(self, record: Callable[..., Any]) -> Listener:
        """Nothing that goes wrong in `record` may reach the program."""

        def listen(arguments: tuple[Any, ...], keywords: Json) -> Any:
            try:
                frame = caller()
                # The body of a generator of the oracle's runs after the call that made it has returned.
                if frame and frame.f_code.co_flags & IS_GENERATOR and id(frame.f_globals) in self.spaces:
                    return None
                try:
                    return record(arguments, keywords)
                except Unwritable as reason:
                    self.log.write_skipped(str(reason))
                except Exception as error:
                    self.log.write_skipped(f"reading an argument raised {type(error).__name__}")
            except Exception:  # The disk is full, or the stack is.
                pass
            return None

        return listen
