"""Runs a command and measures it."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
TRIBUNAL = Path(os.environ.get("TRIBUNAL", ROOT / "target/release/tribunal"))


class Ended(NamedTuple):
    code: int
    output: str
    seconds: float
    # That of every process that it waited for, too.
    processor_seconds: float


def run(folder: Path, *words: str | Path, codes: tuple[int, ...] = (0,)) -> Ended:
    environment = {**os.environ, "TRIBUNAL_PYTHON": sys.executable}
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        child = subprocess.Popen(
            words, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=output, stderr=output
        )
        _, status, usage = os.wait4(child.pid, 0)
        seconds, child.returncode = time.perf_counter() - start, os.waitstatus_to_exitcode(status)
        output.seek(0)
        text = output.read().decode(errors="replace")
    if child.returncode not in codes:
        raise SystemExit(f"In {folder}, {words} exited {child.returncode}:\n{text[-4000:]}")
    return Ended(child.returncode, text, seconds, usage.ru_utime + usage.ru_stime)


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def table(title: str, *heads: str) -> None:
    print(f"\n### {title}\n")
    row(*heads)
    row(*["---"] * len(heads))
