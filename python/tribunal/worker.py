"""The worker's end of the protocol. The first `hello` names the module whose `start` does the work."""

from __future__ import annotations

import gc
import os
import sys
from time import process_time_ns

from tribunal import calls, loader, wire
from tribunal.boot import file_of, import_own, is_standard

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, BinaryIO

    from tribunal.wire import Answerer

RUNTIME = f"Python {sys.version.split()[0]}"
REPLY = b"reply %b %b %b %d\n%bend\n"


def take_lines(facts: list[object]) -> bytes:
    """Empty the list into a line of JSON for each fact. Other threads may be adding to it."""
    taken = facts[:]
    del facts[: len(taken)]
    return b"".join(wire.dumps(fact) + b"\n" for fact in taken)


def prepare_exit() -> None:
    """Keep Python from searching every object for garbage as it exits, which takes a tenth of a short run.

    It still clears each module that is alive, and so closes the files in the user's globals. A list that
    holds itself keeps those modules alive.
    """
    kept: list[object] = [
        it for it in list(sys.modules.values()) if (path := file_of(it)) and not is_standard(path)
    ]
    kept.append(kept)
    gc.freeze()


def enclose(kind: bytes, body: bytes) -> bytes:
    """The body of an `observed` reply. It takes what has been observed of the present request."""
    parts = wire.observed.copy()  # Another thread may print meanwhile, and so change it.
    wire.observed.clear()
    lengths = [b"%b=%d" % (name, len(part)) for name, part in parts.items()]
    return b"".join((b" ".join((kind, *lengths)), b"\n", *parts.values(), body))


def main(requests: BinaryIO) -> None:
    """Answer requests until they end. `requests` is stdin, on a descriptor of its own."""
    # The protocol is put out of reach of the function's prints and reads.
    wire.replies = os.dup(1)
    replies = open(wire.replies, "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    if sys.path[:1] == [""]:  # `python -c` puts it there. The loader decides what belongs on the path.
        del sys.path[0]
    loader.ignore_own_bytecode()

    def say_ready() -> None:
        replies.write(REPLY % (mark, b"0", b"ready/1", 0, b""))
        replies.flush()

    answer: Answerer | None = None
    facts: list[object] = []
    options_text, options, is_timed = b"", {}, False
    measure: Any = None
    meter: Any = None
    for line in requests:
        verb, mark, number, length, text = line.split(b" ", 4)
        body = requests.read(int(length))
        if verb == b"run" and answer:
            if text != options_text:
                options_text, options = text, wire.loads(text)
            if getattr(sys.stdin, "closed", False):  # An earlier call must not change what this one finds.
                sys.stdin = open(0, closefd=False)
            started = process_time_ns() if is_timed else 0
            kind, body = meter.answer(measure, answer, body, options) if measure else answer(body, options)
            if is_timed:
                wire.observed[b"time"] = b"%d" % (process_time_ns() - started)
            if wire.observed:
                kind, body = b"observed", enclose(kind, body)
        else:
            if verb == b"fork":
                import_own("tribunal.function")  # Or each child would import it for itself.
                server = import_own("tribunal.fork").Server(is_bare=answer is None)
                mark, number, body = server.serve(requests, (mark, number, body), say_ready)
            elif verb == b"bye":
                server.leave()
                break
            try:
                settings = wire.loads(body) if body else {}
                if "task" in settings:
                    answer = import_own(f"tribunal.{settings['task']}").start(settings, facts.append)
                elif settings:
                    wire.wishes.update(settings)
                    is_timed = settings["time"]
                    if measure := settings.get("measure"):
                        meter = meter or import_own("tribunal.cost").Meter()
                kind, body = b"ready/1", f"{RUNTIME}\ntakes recipes measure".encode()
            except BaseException as error:
                kind, body = b"fault", calls.describe(error)
        if facts:
            lines = take_lines(facts)
            replies.write(REPLY % (mark, number, b"facts", len(lines), lines))
        replies.write(REPLY % (mark, number, kind, len(body), body))
        replies.flush()
    prepare_exit()
