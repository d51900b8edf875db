"""Cuts short a probed call that runs too long, and leaves the worker alive."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
import atexit
from time import process_time

from tribunal import wire
from tribunal.probes import hooks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tribunal.wire import Answerer, Json, Reply

# The limit on a trace's length is the same on every machine. That on time is for code without probes.
PROBES = 300_000
PROBES_PER_BYTE = 50
SECONDS = 1.0
# Each call that runs out of time halves that, down to this, so that an oracle which often hangs leaves time
# for other inputs. A call that needs much of what is left doubles it again.
LEAST_SECONDS = 0.06
TICK_SECONDS = 0.02


def cut_short(limit: bytes) -> Reply:
    wire.observed[b"alive"] = b""
    return b"timed-out", b"no answer within " + limit


class Limit:
    """One timer of processor time ticks all along, so that a call costs no system call."""

    def __init__(self) -> None:
        self.is_running = False
        self.max_probes, self.seconds = 0, SECONDS
        self.started = self.last_tick = process_time()
        _signal.signal(_signal.SIGPROF, self.tick)
        _signal.siginterrupt(_signal.SIGPROF, False)  # Or a tick could make a system call fail.
        # Python drops its handlers as it exits, and a tick would then kill it.
        atexit.register(_signal.setitimer, _signal.ITIMER_PROF, 0)
        _signal.setitimer(_signal.ITIMER_PROF, TICK_SECONDS, TICK_SECONDS)

    def relax(self) -> None:
        """A new search may be of a slower function."""
        self.seconds = max(self.seconds, SECONDS / 4)

    def tick(self, *_: object) -> None:
        self.last_tick = process_time()
        if not self.is_running or hooks.pause.depth:
            return
        if len(hooks.trace) > self.max_probes or self.last_tick - self.started > self.seconds:
            hooks.is_cut_short = True
            raise hooks.CutShort

    def run(self, call: Answerer, body: bytes, options: Json) -> Reply:
        self.max_probes, self.started = PROBES + PROBES_PER_BYTE * len(body), self.last_tick
        try:
            self.is_running = True
            reply = call(body, options)
            self.is_running = False
        except hooks.CutShort:
            self.is_running = False
        was_cut_short, hooks.is_cut_short = hooks.is_cut_short, False
        if len(hooks.trace) > self.max_probes:
            del hooks.trace[self.max_probes :]
            return cut_short(b"%d probes" % self.max_probes)
        if was_cut_short:
            given = self.seconds
            if self.last_tick - self.started > given:
                self.seconds = max(given / 2, LEAST_SECONDS)
            return cut_short(b"%gs of processor time" % given)
        if self.last_tick - self.started > self.seconds / 3:
            self.seconds = min(self.seconds * 2, SECONDS)
        return reply
