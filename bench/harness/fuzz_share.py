"""How much of a Python worker's processor time in `fuzz` goes to the oracle and the probes inside it."""

from __future__ import annotations

import shutil
import textwrap
from collections.abc import Iterator
from pathlib import Path

from programs import TRIBUNAL, Suites
from timing import against, process, show

RUNS = 40_000

# This is appended to a copy of the oracle. As a worker exits, it notes its time in calls and its whole time.
# The clock is the thread's, because Linux's clock for a process lags while the probes' timer is running.
CLOCK = """
import atexit as _atexit, os as _os
from time import thread_time as _now

_untimed, _inside = {name}, 0.0

def {name}({parameters}):
    global _inside
    start = _now()
    try:
        return _untimed({arguments})
    finally:
        _inside += _now() - start

@_atexit.register
def _write_times():
    if "TIMES" in _os.environ:
        with open(_os.environ["TIMES"], "a") as file:
            print(_inside, _now(), file=file)
"""


def rows(suites: Suites) -> Iterator[list[str]]:
    folder = suites.scratch / "fuzz-bytes"
    shutil.copytree(suites[100] / "catalog", folder / "suite")
    with open(folder / "suite" / "oracle.py", "a") as oracle:
        oracle.write(
            CLOCK.format(name="normalize", parameters="body, enrich=False", arguments="body, enrich")
        )
    process(folder, TRIBUNAL, "freeze", "suite", "--reason", "The oracle has a clock")()
    yield share("the catalog oracle", folder)

    folder = suites.scratch / "fuzz-calls"
    folder.mkdir()
    shutil.copy(textwrap.__file__, folder / "port.py")
    clock = CLOCK.format(name="wrap", parameters="text: str, width: int = 70", arguments="text, width")
    (folder / "oracle.py").write_text((folder / "port.py").read_text() + clock)
    (folder / "calls").write_text("wrap('A well-known word, and some more.', 12)\n")
    process(folder, TRIBUNAL, "init", "suite", "--oracle", "oracle.py:wrap", "--io", "values")()
    process(folder, TRIBUNAL, "add", "suite", "seed", "--lines", "--input", "calls")()
    yield share("calls of `textwrap.wrap`", folder, "--python", "port.py:wrap")


def share(what: str, folder: Path, *flags: str) -> list[str]:
    times = folder.with_suffix(".times")
    # The workers write their times to a file outside their folder.
    flags = (f"--runs={RUNS}", "--seed=1", "--side-effects", *flags)
    process(folder, TRIBUNAL, "fuzz", "suite", *flags, TIMES=str(times))()
    inside, whole = map(sum, zip(*(map(float, line.split()) for line in times.read_text().splitlines())))
    cells = [
        f"`fuzz`, {RUNS:,} inputs: time in {what} and its probes",
        show(inside),
        f"its workers: {show(whole)}",
    ]
    return [*cells, f"{inside / whole:.0%}", against("80%", inside / whole >= 0.8)]
