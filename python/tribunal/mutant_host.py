"""A worker that runs any mutant on request. Each lives in a forked child, which takes its state with it."""

from __future__ import annotations

import contextlib
import gc
import marshal
import os
import resource
import select
import signal
import sys
import time
from collections.abc import Callable
from types import FrameType

from tribunal import calls, loader, wire
from tribunal.boot import import_own

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, BinaryIO, NoReturn

    from tribunal.wire import Answerer, Reply, Reporter, Settings

MEMORY = 2 << 30
OUT_OF_TIME, DIED = (b"timed-out", b"out of time"), (b"crashed", b"it died")


def load(settings: Settings, mutant: int) -> Answerer:
    """The function with this mutant's edit made. A negative number stands for no edit."""
    files = settings["survey"]["files"]
    if mutant >= 0:
        edited = settings["survey"]["mutants"][mutant]
        file, (start, end, text) = files[edited["file"]], edited["edit"]
        file["text"] = file["text"][:start] + text + file["text"][end:]
    for file in files:
        sys.modules.pop(file["name"], None)
        loader.replacements[os.path.realpath(file["path"])] = file["text"]
        sys.meta_path.insert(0, loader.Pin(file["name"], file["path"]))
    # A traceback is slow to write, and nobody reads a mutant's.
    return calls.adapt(loader.Target(settings).load(), settings, lambda error: type(error).__name__.encode())


def profile(settings: Settings, call: Callable[[], Reply]) -> Reply:
    """The processor time that a call takes, and the lines that it runs in each file."""
    lines: dict[str, set[int]] = {file["path"]: set() for file in settings["survey"]["files"]}

    def trace(frame: FrameType, event: str, argument: object) -> Any:
        seen = lines.get(frame.f_code.co_filename)
        if seen is None:
            return None
        seen.add(frame.f_lineno)
        return trace

    started = time.process_time()
    sys.settrace(trace)
    call()
    sys.settrace(None)
    found = {"seconds": time.process_time() - started, "lines": [sorted(it) for it in lines.values()]}
    return b"output", wire.dumps(found)


def live(settings: Settings, mutant: int, requests: BinaryIO, replies: BinaryIO) -> NoReturn:
    """The child's whole life. The timer's signal kills it, even inside a regular expression."""
    try:
        silence = os.open(os.devnull, os.O_WRONLY)
        os.dup2(silence, 1)
        os.dup2(silence, 2)
        with contextlib.suppress(ValueError, OSError):  # The limit is lower already, or cannot be set here.
            resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
        answer = None

        def call() -> Reply:
            nonlocal answer
            answer = answer or load(settings, mutant)
            return answer(body, wire.loads(order["options"].encode()))

        while True:
            body, order = receive(requests)
            signal.setitimer(signal.ITIMER_PROF, order["microseconds"] / 1e6)
            reply = profile(settings, call) if order["profile"] else call()
            signal.setitimer(signal.ITIMER_PROF, 0)
            send(replies, reply)
    finally:
        os._exit(1)


def send(pipe: BinaryIO, value: Any) -> None:
    data = marshal.dumps(value)
    pipe.write(len(data).to_bytes(8, "big") + data)
    pipe.flush()


def receive(pipe: BinaryIO) -> Any:
    return marshal.loads(pipe.read(int.from_bytes(pipe.read(8), "big")))


class Child:
    def __init__(self, settings: Settings, order: Settings) -> None:
        self.instance, self.timeout = order["instance"], settings["timeout"]
        (their_requests, requests), (replies, their_replies) = os.pipe(), os.pipe()
        self.pid = os.fork()
        for unused in (their_requests, their_replies) if self.pid else (requests, replies):
            os.close(unused)
        if not self.pid:
            live(settings, order["mutant"], open(their_requests, "rb"), open(their_replies, "wb"))
        self.requests, self.replies = open(requests, "wb"), open(replies, "rb")
        self.last_words: Reply | None = None

    def ask(self, body: bytes, order: Settings) -> Reply:
        """Once the child has died, every request for it gets the same fault at no cost."""
        if not self.last_words:
            try:
                send(self.requests, (body, order))
                if self.replies_in_time():
                    kind, reply = receive(self.replies)
                    return kind, reply
                self.end()
                self.last_words = OUT_OF_TIME
            except (EOFError, OSError):
                self.end()
        return self.last_words or DIED

    def replies_in_time(self) -> bool:
        """A child that only waits for a processor is given longer. Its own timer ends it if it spins."""
        while not select.select([self.replies], [], [], min(self.timeout, 1e6))[0]:
            try:
                with open(f"/proc/{self.pid}/stat") as status:
                    if status.read().rpartition(")")[2].split()[0] != "R":
                        return False
            except OSError:  # Only Linux says.
                return False
        return True

    def end(self) -> None:
        if not self.last_words:
            os.kill(self.pid, signal.SIGKILL)
            code = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
            self.last_words = OUT_OF_TIME if -code == signal.SIGPROF else DIED
            self.replies.close()
            with contextlib.suppress(OSError):
                self.requests.close()


def start(settings: Settings, report: Reporter) -> Answerer:
    # Imported once here, they cost the children nothing.
    if "json" in (settings["input"], settings["output"]):
        import_own("json")
    if settings["input"] == "json":
        import_own("inspect")
        import_own("tribunal.parameters")
    if settings["output"] == "values":
        import_own("tribunal.values.objects")
    for name in settings["survey"]["libraries"]:
        with contextlib.suppress(Exception):
            __import__(name)
    gc.freeze()  # Or a child's first collection would copy every page.
    child: Child | None = None

    def answer(body: bytes, order: Settings) -> Reply:
        nonlocal child
        if child and child.instance != order["instance"]:
            child.end()
            child = None
        child = child or Child(settings, order)
        return child.ask(body, order)

    return answer
