"""A worker that runs any mutant on request. Each lives in a forked child, which takes its state with it."""

from __future__ import annotations

import contextlib
import gc
import os
import select
import signal
import tempfile

from tribunal.mutants.child import frame, serve
from tribunal.mutants.making import Maker, Reloader, Swapper

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tribunal.wire import Answerer, Reply, Reporter, Settings

OUT_OF_TIME, DIED = (b"timed-out", b"out of time"), (b"crashed", b"it died")
MAX_REPLIES = 60 << 20


class Child:
    def __init__(self, maker: Maker, order: Settings, replies: int) -> None:
        self.instance, self.timeout, self.replies = order["instance"], maker.settings["timeout"], replies
        (their_batches, batches), (self.done, their_done) = os.pipe(), os.pipe()
        self.pid = os.fork()
        for unused in (their_batches, their_done) if self.pid else (batches, self.done):
            os.close(unused)
        if not self.pid:
            serve(maker, order, open(their_batches, "rb"), replies, their_done)
        self.batches = open(batches, "wb")
        self.is_alive = True

    def ask(self, batch: bytes) -> bytes:
        """The replies to the first requests of a batch. If the child dies, the last one says so."""
        os.ftruncate(self.replies, 0)
        os.lseek(self.replies, 0, os.SEEK_SET)
        with contextlib.suppress(OSError):  # It is dead, as the wait will show.
            self.batches.write(b"%d\n%b" % (len(batch), batch))
            self.batches.flush()
        last_words = None
        if not self.replies_in_time():
            self.end()
            last_words = OUT_OF_TIME
        elif not os.read(self.done, 1):
            last_words = self.end()
        size = os.fstat(self.replies).st_size
        if size > MAX_REPLIES:
            return frame((b"unencodable", b"too much output"))
        return os.pread(self.replies, size, 0) + (frame(last_words) if last_words else b"")

    def replies_in_time(self) -> bool:
        """A child that only waits for a processor is given longer. Its own timer ends it if it spins."""
        size = 0
        while not select.select([self.done], [], [], min(self.timeout, 1e6))[0]:
            before, size = size, os.fstat(self.replies).st_size
            if size == before and not self.is_runnable():
                return False
        return True

    def is_runnable(self) -> bool:
        try:
            with open(f"/proc/{self.pid}/stat") as status:
                return status.read().rpartition(")")[2].split()[0] == "R"
        except OSError:  # Only Linux says.
            return False

    def end(self) -> Reply:
        self.is_alive = False
        os.kill(self.pid, signal.SIGKILL)
        code = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
        os.close(self.done)
        with contextlib.suppress(OSError):
            self.batches.close()
        return OUT_OF_TIME if code == -signal.SIGPROF else DIED


def start(settings: Settings, report: Reporter) -> Answerer:
    replies = tempfile.TemporaryFile()
    maker = Reloader(settings) if settings["reloads"] else Swapper(settings)
    gc.freeze()  # Or a child's first collection would copy every page.
    child: Child | None = None

    def answer(body: bytes, order: Settings) -> Reply:
        nonlocal child
        if child and child.is_alive and child.instance != order["instance"]:
            child.end()
        if not child or not child.is_alive:
            child = Child(maker, order, replies.fileno())
        return b"output", child.ask(body)

    return answer
