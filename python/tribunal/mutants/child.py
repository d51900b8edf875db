"""The life of the process that is forked for one mutant: it answers batches of requests until it is killed.

A batch is a line `MICROSECONDS INPUT-LENGTH OPTIONS` and the input for each request. A reply is a line
`KIND LENGTH` and the body. Replies go to a file one by one, so that those before a death are not lost.
"""

from __future__ import annotations

import io
import os
import sys
import time
from _signal import ITIMER_PROF, setitimer  # type: ignore[import-not-found]

from tribunal import wire
from tribunal.mutants.loading import path_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType
    from typing import Any, BinaryIO, NoReturn

    from tribunal.mutants.making import Maker
    from tribunal.wire import Reply, Settings

# A batch ends early once it has taken this long, or has given this much. The rest is asked for again.
BATCH_SECONDS = 0.5
BATCH_BYTES = 8 << 20


def frame(reply: Reply) -> bytes:
    return b"%b %d\n%b" % (reply[0], len(reply[1]), reply[1])


def serve(maker: Maker, order: Settings, batches: BinaryIO, replies: int, done: int) -> NoReturn:
    """The timer's signal kills the process, even inside a regular expression."""
    try:
        silence = os.open(os.devnull, os.O_WRONLY)
        os.dup2(silence, 1)
        os.dup2(silence, 2)
        setitimer(ITIMER_PROF, maker.settings["load_seconds"])
        answer = maker.make([int(it) for it in order["mutants"].split()])
        paths = [file["path"] for file in maker.files]
        while True:
            batch = io.BytesIO(batches.read(int(batches.readline())))
            end, size = time.monotonic() + BATCH_SECONDS, 0
            for line in batch:
                microseconds, length, options = line.split(b" ", 2)
                request = batch.read(int(length)), wire.loads(options)
                setitimer(ITIMER_PROF, int(microseconds) / 1e6)
                reply = profile(paths, answer, request) if order["is_traced"] else answer(*request)
                size += os.write(replies, frame(reply))
                if size > BATCH_BYTES or time.monotonic() > end:
                    break
            setitimer(ITIMER_PROF, 0)
            os.write(done, b".")
    finally:
        os._exit(1)


def profile(paths: list[str], answer: Callable[..., Reply], request: tuple[bytes, Settings]) -> Reply:
    """What a call costs and runs. It is made twice, to see which lines leave their result for later."""
    started = time.process_time()
    first = lines_run(paths, answer, request)
    seconds = time.process_time() - started
    second = lines_run(paths, answer, request)
    found = {
        "seconds": seconds,
        "lines": [sorted(it) for it in first],
        "lines_run_once": [sorted(it - again) for it, again in zip(first, second)],
    }
    return b"output", wire.dumps(found)


def lines_run(
    paths: list[str], answer: Callable[..., Reply], request: tuple[bytes, Settings]
) -> list[set[int]]:
    lines: dict[str, set[int]] = {path: set() for path in paths}

    def tracer(seen: set[int]) -> Any:
        def trace(frame: FrameType, event: str, argument: object) -> Any:
            seen.add(frame.f_lineno)
            return trace

        return trace

    tracers = {path: tracer(seen) for path, seen in lines.items()}

    def trace_call(frame: FrameType, event: str, argument: object) -> Any:
        return tracers.get(path_of(frame.f_code, frame.f_globals))

    if "threading" in sys.modules:
        sys.modules["threading"].settrace(trace_call)
    sys.settrace(trace_call)
    answer(*request)
    sys.settrace(None)
    return list(lines.values())
