"""The two ways in which a step ends early. They keep the user's exceptions apart from our own."""

from __future__ import annotations

from tribunal import calls, wire

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from tribunal.values.implementation import Implementation
    from tribunal.wire import Json

NO_KEYWORDS: Json = {}


class Raised(BaseException):
    """The user's code raised `error`. `has_begun` is false if a function refused its arguments unrun.

    `is_exit` says that it is a `SystemExit` from a call. One that comes as a result is written is a fault.
    """

    def __init__(self, error: BaseException, has_begun: bool = True, is_exit: bool = False) -> None:
        self.error, self.has_begun, self.is_exit = error, has_begun, is_exit


class Stop(BaseException):
    """The whole request gets a reply of this kind, whatever its earlier steps gave."""

    def __init__(self, kind: bytes, text: str) -> None:
        self.kind, self.text = kind, text


def invoke(
    function: Callable[..., Any],
    arguments: Sequence[Any],
    keywords: Json = NO_KEYWORDS,
    is_timed: bool = True,
) -> Any:
    """Call what may be the user's code. What only prepares a call is no part of that call's time."""
    try:
        if wire.stopwatch and is_timed:
            return wire.stopwatch.time(function, arguments, keywords)
        return function(*arguments, **keywords)
    except Stop:  # It comes from the body of a case's lambda.
        raise
    except BaseException as error:
        is_exit = isinstance(error, SystemExit) and not isinstance(error, calls.ProcessEnded)
        raise Raised(error, calls.has_begun(function, error), is_exit) from None


def is_ordinary(error: BaseException) -> bool:
    """Whether an exception neither is nor holds a crash or an abstention."""
    for member in calls.members(error):
        if calls.is_crash(member) or isinstance(member, NotImplementedError):
            return False
    return isinstance(error, Exception)


def ends_step(raised: Raised, implementation: Implementation) -> bool:
    """Whether an exception is a step's answer. An exit is, and the harness says if the oracle exits too."""
    return raised.is_exit or implementation.is_answer(raised)


def class_names(error: BaseException) -> list[str]:
    """The name of an exception's class, and those of its bases that do not go without saying."""
    own, *bases = calls.class_names(error)
    return [own, *(name for name in bases if name not in ("Exception", "BaseException"))]
