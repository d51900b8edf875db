"""What both peers share: loading a subject from the current folder, and deciding what exposes a mistake."""

from __future__ import annotations

import ast
import copy
import importlib
import inspect
import json
import os
import resource
import signal
import sys
import typing
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

Arguments = tuple[Any, ...]
Function = Callable[..., Any]

# The port gets longer than the oracle, so that an input near the limit cannot expose a mistake by chance.
ORACLE_SECONDS = 1
PORT_SECONDS = 5
MEMORY_BYTES = 4 << 30


class TooSlow(BaseException):
    """This is not an `Exception`, so that a subject does not catch it."""


def interrupt(*_: object) -> NoReturn:
    raise TooSlow


def prepare() -> None:
    sys.path.append(os.getcwd())
    # The deadline is in processor time, because libFuzzer uses the other timer and a machine may be busy.
    signal.signal(signal.SIGVTALRM, interrupt)
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))


def load(module: str) -> Function:
    function: Function = importlib.import_module(module).subject
    return function


def argument_types(function: Function) -> list[Any]:
    hints = typing.get_type_hints(function)
    return [hints[name] for name in inspect.signature(function).parameters]


def seeds(function: Function) -> list[Arguments]:
    """Read the calls in seeds.txt, with every argument in its position."""
    found = []
    for line in Path("seeds.txt").read_bytes().splitlines():
        call = ast.parse(line, mode="eval").body
        assert isinstance(call, ast.Call), line
        named = {str(keyword.arg): ast.literal_eval(keyword.value) for keyword in call.keywords}
        bound = inspect.signature(function).bind(*map(ast.literal_eval, call.args), **named)
        bound.apply_defaults()
        found.append(tuple(bound.arguments.values()))
    return found


def outcome(function: Function, arguments: Arguments, seconds: int) -> str | None:
    """The result's repr or the exception's class, or None if the call ran out of time, stack or memory."""
    arguments = copy.deepcopy(arguments)
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
        try:
            return repr(function(*arguments))
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    except (TooSlow, RecursionError, MemoryError):
        return None
    except Exception as error:
        return f"raises {type(error).__name__}"


def expected(oracle: Function, arguments: Arguments) -> str | None:
    """The oracle's outcome. An input that has none is counted and passed over."""
    return outcome(oracle, arguments, ORACLE_SECONDS)


def differs(port: Function, arguments: Arguments, answer: str | None) -> bool:
    return answer is not None and outcome(port, arguments, PORT_SECONDS) != answer


def finish(path: str, report: object) -> NoReturn:
    """Write the report and leave at once, so that a peer is charged for nothing after the exposure."""
    Path(path).write_text(json.dumps(report), encoding="utf-8")
    os._exit(0)
