"""Reads a user's source for the harness. Each module here has an `analyze` that returns JSON."""

from __future__ import annotations

from tribunal import wire
from tribunal.boot import import_own

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tribunal.settings import AnalysisTask
    from tribunal.wire import Answerer, Reporter


def start(settings: AnalysisTask, report: Reporter) -> Answerer:
    result = wire.dumps(import_own(f"tribunal.analysis.{settings['analysis']}").analyze(settings))
    return lambda body, options: (b"output", result)
