"""Times whole processes against each other, and prints Markdown tables."""

from __future__ import annotations

import itertools
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    megabytes: float


Job = Callable[[], Cost]


def process(folder: Path, *words: str | Path, says: str = "", code: int = 0, **variables: str) -> Job:
    """A job that runs a command, which must exit with `code` and print `says`."""

    def run() -> Cost:
        with tempfile.TemporaryFile() as output:
            start = time.perf_counter()
            child = subprocess.Popen(
                words, cwd=folder, env={**os.environ, **variables}, stdout=output, stderr=output
            )
            _, status, usage = os.wait4(child.pid, 0)
            seconds = time.perf_counter() - start
            child.returncode = os.waitstatus_to_exitcode(status)
            output.seek(max(0, output.tell() - 4000))
            tail = output.read().decode(errors="replace")
        if child.returncode != code or says not in tail:
            raise SystemExit(f"{words} should exit {code} and say {says!r}, but ended with:\n{tail}")
        return Cost(seconds, usage.ru_maxrss / 1024)

    return run


def race(jobs: Mapping[str, Job], rounds: int) -> dict[str, Cost]:
    """Run the jobs in turn, `rounds` times over. Each gets its median time and its highest memory."""
    results = [{name: job() for name, job in jobs.items()} for _ in range(rounds)]
    return {
        name: Cost(
            statistics.median(result[name].seconds for result in results),
            max(result[name].megabytes for result in results),
        )
        for name in jobs
    }


def show(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.2f} s"


def against(target: str, is_met: bool) -> str:
    return f"{target}, {'met' if is_met else '**missed**'}"


def faster(what: str, ours: Cost, peer: str, theirs: Cost, target: float) -> list[str]:
    """A row whose ratio is to reach the target."""
    ratio = theirs.seconds / ours.seconds
    cells = [what, show(ours.seconds), f"{peer}: {show(theirs.seconds)}"]
    return [*cells, f"{ratio:.1f}× the speed", against(f"{target:g}×", ratio >= target)]


def slower(what: str, ours: Cost, peer: str, theirs: Cost, target: float | None) -> list[str]:
    """A row whose ratio is to stay within the target, if it has one."""
    ratio = ours.seconds / theirs.seconds
    cells = [what, show(ours.seconds), f"{peer}: {show(theirs.seconds)}", f"{ratio:.2f}× the time"]
    return [*cells, against(f"{target:g}×", ratio <= target) if target else "none"]


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"\n### {title}\n")
    for row in itertools.chain([header, ["---"] * len(header)], rows):
        print(f"| {' | '.join(row)} |", flush=True)
