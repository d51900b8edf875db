"""Puts probes into a loaded oracle, and sends what they saw with each reply.

`reach` finds the oracle's functions, `rewrite` and `operands` put probes into their syntax trees, and
`program` swaps their code for the result. That code calls `hooks`. Every start compiles what it imports, so
whatever only a study or the survey needs is imported later, and `_ast` is used in place of `ast`.
"""

from __future__ import annotations

import gc
from _struct import pack

from tribunal import wire
from tribunal.boot import import_own, own_imports
from tribunal.probes import hooks
from tribunal.probes.limit import Limit
from tribunal.probes.program import Program

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType

    from tribunal.wire import Answerer, Reply, Reporter, Settings


def start(module: ModuleType, call: Answerer, settings: Settings, report: Reporter) -> Answerer:
    """`call`, with each of its replies inside an `observed` one."""
    hooks.install()
    own_imports.pause = hooks.pause
    program = instrument(module, settings)
    if settings["probes"]["reports_survey"]:
        report({"survey": import_own("tribunal.probes.survey").describe(program, module, settings)})
    trace, limit, study_option = hooks.trace, Limit(settings["forks"]), settings["probes"]["study_option"]
    study = None

    def answer(body: bytes, options: Settings) -> Reply:
        nonlocal study
        notes = b""
        if study_option in options:
            # Each search has a number of its own, and is told the oracle's constants afresh.
            if study is None or study.search_number != options[study_option]:
                limit.relax()
                study = import_own("tribunal.probes.study").Study(program, options[study_option])
            study.begin(body)
            hooks.set_study(study)
            options = {name: value for name, value in options.items() if name != study_option}
        trace.clear()
        kind, body = limit.run(call, body, options)
        packed = pack(f"<{len(trace)}I", *trace)
        if hooks.study:
            finished = hooks.study
            hooks.set_study(None)
            notes = wire.dumps(finished.end(trace))
        return b"observed", b"%b %d %d\n%b%b%b" % (kind, len(packed), len(notes), packed, notes, body)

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
