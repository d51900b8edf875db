"""The worker's end of the protocol. The first `hello` names the module whose `start` does the work."""

from __future__ import annotations

import gc
import os
import sys

from tribunal import calls, loader, wire
from tribunal.boot import file_of, import_own, is_standard

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import BinaryIO

    from tribunal.wire import Answerer

RUNTIME = f"Python {sys.version.split()[0]}"
REPLY = b"reply %b %b %b %d\n%bend\n"


def take_lines(facts: list[object]) -> bytes:
    """Empty the list into a line of JSON for each fact. Other threads may be adding to it."""
    taken = facts[:]
    del facts[: len(taken)]
    return b"".join(wire.dumps(fact) + b"\n" for fact in taken)


def leave_working_directory_out() -> None:
    """`python -c` puts that first on the search path. The loader decides what belongs there."""
    if sys.path[:1] == [""]:
        del sys.path[0]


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


def main(requests: BinaryIO) -> bytes | None:
    """Answer requests until they end. `requests` is stdin, on a descriptor of its own.

    If they end with the `bye` that only a fork server's workers get, this gives the reply that is due.
    """
    # The protocol is put out of reach of the function's prints and reads.
    replies = open(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    leave_working_directory_out()
    loader.ignore_own_bytecode()

    answer: Answerer | None = None
    facts: list[object] = []
    options_text, options = b"", {}
    last_reply = None
    for line in requests:
        verb, mark, number, length, text = line.split(b" ", 4)
        body = requests.read(int(length))
        if verb == b"run" and answer:
            if text != options_text:
                options_text, options = text, wire.loads(text)
            if getattr(sys.stdin, "closed", False):  # An earlier call must not change what this one finds.
                sys.stdin = open(0, closefd=False)
            kind, body = answer(body, options)
        elif verb == b"bye":
            last_reply = REPLY % (mark, number, b"ready/1", 0, b"")
            break
        else:
            try:
                if answer is None:
                    settings = wire.loads(body)
                    answer = import_own(settings["task"]).start(settings, facts.append)
                kind, body = b"ready/1", RUNTIME.encode()
            except BaseException as error:
                kind, body = b"fault", calls.describe(error)
        if facts:
            lines = take_lines(facts)
            replies.write(REPLY % (mark, number, b"facts", len(lines), lines))
        replies.write(REPLY % (mark, number, kind, len(body), body))
        replies.flush()
    prepare_exit()
    return last_reply
