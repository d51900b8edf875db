"""A worker that has the oracle ready, and from which each mutant is forked."""

from __future__ import annotations

from tribunal.mutants.making import Maker, Reloader, Swapper

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tribunal.settings import HostTask
    from tribunal.wire import Answerer, Reporter

maker: Maker


def start(settings: HostTask, report: Reporter) -> Answerer:
    global maker
    maker = Reloader(settings) if settings["reloads"] else Swapper(settings)
    return lambda body, options: (b"fault", b"only the forks of this worker answer")
