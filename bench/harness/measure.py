"""Measures the harness against pytest, datatest-stable and a bare Python loop. `scripts/bench` runs it."""

from __future__ import annotations

import itertools
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import Cost, Job, process, race, show, table

HERE = Path(__file__).resolve().parent
TARGET = HERE.parents[1] / "target"
TRIBUNAL = TARGET / "release" / "tribunal"
EMBEDDING = TARGET / "bench" / "tribunal-embed"
PEERS = TARGET / "release"
SIZES = (2_000, 10_000, 20_000, 100_000)

Suites = dict[int, Path]


def check(suites: Suites, size: int, *flags: str, program: Path = TRIBUNAL) -> Job:
    return process(suites[size], program, "check", *flags, says=f"{size} passed, 0 failed")


def oracle_loop(folder: Path) -> Job:
    command = [sys.executable, str(HERE / "suites.py"), "loop", str(folder)]
    return lambda: Cost(float(subprocess.check_output(command)), 0)


def against_pytest(suites: Suites) -> list[str]:
    shutil.copy(HERE / "test_with_pytest.py", suites[2_000])
    flags = ["-q", "-p", "no:cacheprovider", "--assert=plain"]
    pytest = process(suites[2_000], sys.executable, "-m", "pytest", *flags, says="2000 passed")
    ours, peer = race({"ours": check(suites, 2_000), "peer": pytest}, 9).values()
    ratio = f"{peer.seconds / ours.seconds:.1f}×"
    return ["`check`, live oracle, 2,000 cases", show(ours.seconds), f"pytest: {show(peer.seconds)}", ratio]


def against_datatest(suites: Suites) -> list[str]:
    # Ours has two tests more: the lock and the coverage.
    runner = process(suites[20_000], PEERS / "with_tribunal", says="20002 passed")
    datatest = process(suites[20_000], PEERS / "with_datatest", says="20000 passed")
    ours, peer = race({"ours": runner, "peer": datatest}, 15).values()
    ratio = f"{peer.seconds / ours.seconds:.1f}×"
    return [
        "runner, no oracle, 20,000 cases",
        show(ours.seconds),
        f"datatest-stable: {show(peer.seconds)}",
        ratio,
    ]


def steady_state(suites: Suites) -> list[str]:
    """The time that the oracle adds to a check on one thread, against the oracle alone."""
    jobs = {
        "with": check(suites, 100_000, "-j1"),
        "without": check(suites, 100_000, "-j1", "--no-oracle"),
        "loop": oracle_loop(suites[100_000]),
    }
    both, without, loop = (cost.seconds for cost in race(jobs, 5).values())
    added = both - without
    return [
        "one oracle worker in `check`, 100,000 cases",
        show(added),
        f"bare loop: {show(loop)}",
        f"{loop / added:.0%}",
    ]


def one_case(suites: Suites) -> list[str]:
    """What nextest runs for each test."""
    words = ["--exact", "catalog::published::part-2::case-1234", "--nocapture"]
    jobs = {
        str(size): process(suites[size], PEERS / "with_tribunal", *words, says="1 passed", WITH_ORACLE="1")
        for size in (100_000, 2_000)
    }
    large, small = (cost.seconds for cost in race(jobs, 51).values())
    return [
        "one case by `--exact`, of 100,000",
        show(large),
        f"of 2,000: {show(small)}",
        f"{large / small:.2f}× the time",
    ]


def scaling(suites: Suites) -> list[str]:
    large, small = race({str(size): check(suites, size) for size in (100_000, 10_000)}, 5).values()
    ours = f"{show(large.seconds)}, {large.megabytes:.0f} MB"
    ratio = f"{large.seconds / small.seconds:.1f}× the time"
    return ["`check`, 100,000 cases", ours, f"10,000: {show(small.seconds)}", ratio]


def small_calls(scratch: Path) -> list[str]:
    """The same trivial function, given text and given calls."""
    jobs = {}
    for kind in ("values", "text"):
        process(HERE, sys.executable, "suites.py", kind, scratch / kind, "100000")()
        process(scratch, TRIBUNAL, "freeze", kind)()
        jobs[kind] = process(scratch, TRIBUNAL, "check", kind, says="100000 passed, 0 failed")
    values, text = (cost.seconds for cost in race(jobs, 9).values())
    return [
        "`check`, 100,000 small calls",
        show(values),
        f"as text: {show(text)}",
        f"{values / text:.2f}× the time",
    ]


def verbs(suites: Suites, size: int) -> dict[str, Job]:
    def tribunal(*words: str, says: str = "", code: int = 0) -> Job:
        return process(suites[size], TRIBUNAL, *words, says=says, code=code)

    numbers = itertools.count()

    def add() -> Cost:
        name = f"added-{next(numbers)}"
        (suites[size] / "input").write_text(name)
        return tribunal("add", "grown", name, "--input", "input", says="added")()

    reports = ["--json", "report.json", "--junit", "report.xml"]
    jobs = {
        "`check`": check(suites, size, "catalog"),
        "`check --no-oracle`": check(suites, size, "catalog", "--no-oracle"),
        "`check --embed`": check(suites, size, "catalog", "--embed", program=EMBEDDING),
        "`check`, nearly every case failing": tribunal(
            "check", "catalog", "--control", "hardcode-example", code=1
        ),
        "`check --json --junit`": check(suites, size, "catalog", *reports),
        "`report --html`": tribunal("report", "report.json", "--html", "report.html"),
        "runner with the oracle, controls skipped": process(
            suites[size], PEERS / "with_tribunal", "--skip", "control", says="0 failed", WITH_ORACLE="1"
        ),
        "`diff` of one case": tribunal("diff", "catalog", "case-1234", says="PASS"),
        "`add` of one case, trying each control": add,
        "`freeze`": tribunal("freeze", "catalog", says="already frozen"),
        "`coverage`": tribunal("coverage", "catalog"),
        "`controls`, one control": tribunal("controls", "catalog", "--control", "publish-prefix-after-error"),
    }
    if not EMBEDDING.exists():
        del jobs["`check --embed`"]
    shutil.copytree(suites[size] / "catalog", suites[size] / "grown")
    return jobs


def every_verb(suites: Suites) -> None:
    small, large = (race(verbs(suites, size), 3) for size in (2_000, 100_000))
    rows = [
        [name, show(small[name].seconds), show(large[name].seconds), f"{large[name].megabytes:.0f} MB"]
        for name in small
    ]
    others = {
        "`check`, a process per case": check(suites, 2_000, "catalog", "--", "normalizer", "catalog"),
        "`tribunal --version`": process(suites[2_000], TRIBUNAL, "--version"),
        "`normalizer catalog`, one file": process(suites[2_000], "normalizer", "catalog", "/dev/null"),
    }
    rows += [[name, show(cost.seconds), "", ""] for name, cost in race(others, 5).items()]
    table("Each command", ["command", "2,000 cases", "100,000 cases", "memory at 100,000"], rows)


def main() -> None:
    os.environ["PATH"] = os.pathsep.join([str(TRIBUNAL.parent), os.environ["PATH"]])
    os.environ["TRIBUNAL_PYTHON"] = sys.executable
    with tempfile.TemporaryDirectory() as scratch:
        suites = {size: Path(scratch, str(size)) for size in SIZES}
        for size, folder in suites.items():
            process(HERE, sys.executable, "suites.py", "make", folder, str(size))()
            process(folder, TRIBUNAL, "freeze", "catalog")()
        rows = [row(suites) for row in (against_pytest, against_datatest, steady_state, one_case, scaling)]
        rows.append(small_calls(Path(scratch)))
        table("Harness", ["what", "Tribunal", "compared with", "ratio"], rows)
        every_verb(suites)


if __name__ == "__main__":
    main()
