"""Makes one mutant in a fork of the host. A timer kills it if it spins, even inside a regular expression."""

from __future__ import annotations

import os
from _signal import ITIMER_PROF, setitimer  # type: ignore[import-not-found]

from tribunal import wire
from tribunal.mutants import host

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tribunal.settings import MutantTask
    from tribunal.wire import Answerer, Json, Reply, Reporter


def start(settings: MutantTask, report: Reporter) -> Answerer:
    silence = os.open(os.devnull, os.O_WRONLY)
    os.dup2(silence, 1)
    os.dup2(silence, 2)
    call: Answerer | None = None
    forks: list[None] = []
    os.register_at_fork(after_in_parent=lambda: forks.append(None))

    def answer(body: bytes, options: Json) -> Reply:
        nonlocal call
        # It is made for its first request, so that whatever goes wrong as it loads is that request's fault.
        call = call or make(settings)
        setitimer(ITIMER_PROF, next(seconds for end, seconds in settings["allowance"] if len(body) < end))
        reply = call(body, options)
        setitimer(ITIMER_PROF, 0)
        if forks:  # A child may serve later calls too.
            wire.observed[b"forked"] = b""
        return reply

    return answer


def make(settings: MutantTask) -> Answerer:
    setitimer(ITIMER_PROF, settings["load_seconds"])
    try:
        return host.maker.make(settings["mutants"])
    except BaseException:
        return lambda body, options: (b"crashed", b"it died")
