"""Upper-cases its input, as a function, a worker or a command, and runs $MISCHIEF before each answer."""

import fcntl
import os
import signal
import sys
import time

TYPE_CHECKING = False  # Importing `typing` would slow every start.
if TYPE_CHECKING:
    from typing import Any

# Children inherit the lock, so it is free only when every process has gone.
ALIVE = os.open(os.path.join(os.path.dirname(__file__), "..", "alive"), os.O_RDONLY)
fcntl.flock(ALIVE, fcntl.LOCK_SH)
MISCHIEF = compile(os.environ.get("MISCHIEF", ""), "mischief", "exec")
STATE: "dict[str, Any]" = {"os": os, "signal": signal, "sys": sys, "time": time, "seen": [], "flush": True}


def answer(body: bytes) -> bytes:
    STATE.update(body=body, bad=body.startswith(b"bad"), output=body.upper(), times=1, skew=0, then="")
    exec(MISCHIEF, STATE)
    STATE["seen"].append(body)
    return bytes(STATE["output"])


def serve() -> None:
    replies = open(1, "wb", 1 << 20)
    for line in sys.stdin.buffer:
        verb, mark, number, length, _ = line.split(b" ", 4)
        body = sys.stdin.buffer.read(int(length))
        STATE.update(times=1, skew=0, then="", flush=True)
        kind, body = (b"output", answer(body)) if verb == b"run" else (b"ready/1", b"")
        reply = b"reply %b %d %b %d\n%bend\n" % (mark, int(number) + STATE["skew"], kind, len(body), body)
        replies.write(reply * STATE["times"])
        if STATE["flush"]:
            replies.flush()
        exec(STATE["then"], STATE)


if __name__ == "__main__":
    if sys.argv[1:] == ["worker"]:
        serve()
    else:
        sys.stdout.buffer.write(answer(sys.stdin.buffer.read()))
