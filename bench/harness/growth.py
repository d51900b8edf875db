"""Time and memory at a usual size and at ten times that. Neither may grow faster than the job."""

from __future__ import annotations

import sys
from collections.abc import Callable

from programs import TRIBUNAL, Suites, generate
from timing import Cost, against, process, show, table

GROWTH = 10

FUNCTION = """
def rule_{number}(amount: int, label: str) -> str:
    if amount < {number}:
        return label.strip() + "-{number}"
    return str(amount * 3 + len(label))
"""
CALLER = (
    "import oracle\nfor number in range({count}):\n    oracle.rule_0(number - 50, f' label {{number}}')\n"
)


def compare(suites: Suites, names: int) -> Cost:
    """Two equal modules are given half a second for each function."""
    folder = suites.scratch / f"compare-{names}"
    folder.mkdir()
    for file in ("oracle.py", "port.py"):
        (folder / file).write_text("".join(FUNCTION.format(number=it) for it in range(names)))
    return process(folder, TRIBUNAL, "compare", "oracle.py", "port.py", f"--time={names // 2}s", "--seed=1")()


def record(suites: Suites, calls: int) -> Cost:
    folder = suites.scratch / f"record-{calls}"
    folder.mkdir()
    (folder / "oracle.py").write_text(FUNCTION.format(number=0))
    (folder / "caller.py").write_text(CALLER.format(count=calls))
    process(folder, TRIBUNAL, "init", "suite", "--oracle", "oracle.py:rule_0", "--io", "values")()
    return process(folder, TRIBUNAL, "record", "suite", "--", sys.executable, "caller.py", says="recorded")()


def coverage(suites: Suites, cases: int) -> Cost:
    return process(suites[cases], TRIBUNAL, "coverage", "catalog")()


def mutate(suites: Suites, cases: int) -> Cost:
    return process(suites[cases], TRIBUNAL, "mutate", "catalog", "--runs=0", says="survived", code=1)()


def sources(suites: Suites, pairs: int) -> Cost:
    folder = suites.scratch / f"sources-{pairs}"
    generate("sources", folder, pairs)
    process(folder, TRIBUNAL, "freeze", ".")()
    return process(folder, TRIBUNAL, "check", ".", says=f"{pairs} passed, 0 failed")()


def row(suites: Suites, what: str, job: Callable[[Suites, int], Cost], size: int) -> list[str]:
    usual, large = job(suites, size), job(suites, size * GROWTH)
    time, memory = large.seconds / usual.seconds, large.megabytes / usual.megabytes
    costs = [f"{show(it.seconds)}, {it.megabytes:.0f} MB" for it in (usual, large)]
    verdict = against(f"{GROWTH}×", max(time, memory) <= GROWTH)
    return [what.format(f"{size:,}"), *costs, f"{time:.1f}×", f"{memory:.1f}×", verdict]


def show_table(suites: Suites) -> None:
    jobs = [
        ("`compare` of {} functions, 0.5 s for each", compare, 4),
        ("`record` of {} distinct calls", record, 5_000),
        ("`coverage` of {} cases", coverage, 2_000),
        ("`mutate --runs 0` with {} cases", mutate, 100),
        ("`check` of {} pairs under `[[sources]]`", sources, 2_000),
    ]
    header = ["command", "usual size", "ten times that", "time", "memory", "target"]
    table("Growth. Memory is that of the largest process", header, (row(suites, *it) for it in jobs))
