"""Puts probes into a loaded oracle, and sends what they saw with each reply.

`reach` finds the oracle's functions, `rewrite` and `operands` put probes into their syntax trees, and
`program` swaps their code for the result. That code calls `hooks`. Every start compiles what it imports, so
whatever only a study or the survey needs is imported later, and `_ast` is used in place of `ast`.
"""

from __future__ import annotations

import gc
import os
from _struct import pack

from tribunal import wire
from tribunal.boot import import_own, own_imports
from tribunal.probes import hooks
from tribunal.probes.limit import Limit
from tribunal.probes.program import Program

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType

    from tribunal.settings import FunctionTask, Settings
    from tribunal.wire import Answerer, Json, Reply, Reporter


def start(module: ModuleType, call: Answerer, settings: FunctionTask, report: Reporter) -> Answerer:
    """`call`, with a trace beside each answer, and a study where the harness has asked for one."""
    hooks.install()
    own_imports.pause = hooks.pause
    program = instrument(module, settings)
    if settings["reports_survey"]:
        report({"survey": import_own("tribunal.probes.survey").describe(program, module, settings)})
    # A file that a call opens then has another number here than in the oracle without probes. That is how a
    # search learns that an answer which holds the number cannot be compared.
    os.dup(2)
    trace, limit, study = hooks.trace, Limit(), None

    def answer(body: bytes, options: Json) -> Reply:
        nonlocal study
        # Each search has a number of its own, and is told the oracle's constants afresh.
        if (search_number := wire.wishes["study"]) is not None:
            if study is None or study.search_number != search_number:
                limit.relax()
                study = import_own("tribunal.probes.study").Study(program, search_number)
            study.begin(body)
            hooks.set_study(study)
        trace.clear()
        reply = limit.run(call, body, options)
        wire.observed[b"trace"] = pack(f"<{len(trace)}I", *trace)
        if finished := hooks.study:
            hooks.set_study(None)
            wire.observed[b"study"] = wire.dumps(finished.end(trace))
        return reply

    return answer


def instrument(module: ModuleType, settings: Settings) -> Program:
    """Syntax trees are many small objects that stay alive, so the garbage collector is kept from them."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        program = Program(module, settings)
        program.swap_code()
        return program
    finally:
        gc.freeze()
        if was_enabled:
            gc.enable()
