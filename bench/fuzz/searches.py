"""Runs one search by one tool, as a process of its own in a fresh copy of the subject's folder."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

HERE = Path(__file__).resolve().parent
TOOLS = {"tribunal": "Tribunal", "atheris": "atheris", "hypothesis": "Hypothesis"}
REPORT = "report.json"
WARM_UP_INPUTS = 20

# Every tool gets the same interpreter, and the same order of iteration over sets.
ENVIRONMENT = {**os.environ, "TRIBUNAL_PYTHON": sys.executable, "PYTHONHASHSEED": "0"}


class Result(NamedTuple):
    """How one tool fared on one mistake with one seed. `found_at` is None for a miss."""

    tool: str
    subject: str
    mistake: str
    seed: int
    found_at: int | None
    seconds: float


class Exit(NamedTuple):
    code: int
    seconds: float


def mistakes(subject: Path) -> list[str]:
    return sorted(file.stem for file in subject.glob("*.py") if file.stem != "oracle")


@contextmanager
def fresh_copy(subject: Path) -> Iterator[Path]:
    """No search may profit from the corpus or the caches of another."""
    with tempfile.TemporaryDirectory() as scratch:
        yield Path(shutil.copytree(subject, Path(scratch, subject.name)))


def run(folder: Path, *words: str | Path, codes: tuple[int, ...] = (0,)) -> Exit:
    """Run a command. Its processor time includes that of every process that it waited for."""
    with tempfile.TemporaryFile() as output:
        child = subprocess.Popen(
            words, cwd=folder, env=ENVIRONMENT, stdin=subprocess.DEVNULL, stdout=output, stderr=output
        )
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode not in codes:
            output.seek(max(0, output.tell() - 4000))
            command, tail = " ".join(map(str, words)), output.read().decode(errors="replace")
            raise SystemExit(f"On {folder.name}, `{command}` exited {child.returncode}:\n{tail}")
    return Exit(child.returncode, usage.ru_utime + usage.ru_stime)


def run_peer(folder: Path, script: str, budget: int, seed: int, *ports: str) -> Exit:
    return run(folder, sys.executable, HERE / script, REPORT, str(budget), str(seed), *ports)


def read_report(folder: Path) -> Any:
    return json.loads((folder / REPORT).read_text(encoding="utf-8"))


@dataclass(frozen=True)
class Searcher:
    program: Path
    budget: int

    def tribunal(self, subject: Path, mistake: str, seed: int) -> list[Result]:
        with fresh_copy(subject) as folder:
            findings, seconds = self.fuzz(folder, mistake, seed)
        found_at = min((finding["found_at"] for finding in findings), default=None)
        return [Result("tribunal", subject.name, mistake, seed, found_at, seconds)]

    def findings_in_copy(self, subject: Path) -> list[Any]:
        with fresh_copy(subject) as folder:
            shutil.copy(folder / "oracle.py", folder / "exact-copy.py")
            findings, _ = self.fuzz(folder, "exact-copy", seed=1)
        return findings

    def fuzz(self, folder: Path, port: str, seed: int) -> tuple[list[Any], float]:
        """Make a suite as a user would and fuzz a port. Return the findings and the time of `fuzz`."""
        run(folder, self.program, "init", "suite", "--oracle", "oracle.py:subject", "--io", "values")
        run(folder, self.program, "add", "suite", "seed", "--lines", "--input", "seeds.txt")
        command = ["fuzz", "suite", "--python", f"{port}.py:subject", "--first", "-j1", "--json", REPORT]
        limits = ["--runs", str(self.budget), "--seed", str(seed)]
        code, seconds = run(folder, self.program, *command, *limits, codes=(0, 1))
        findings = read_report(folder)["findings"]
        if bool(findings) != (code == 1):
            raise SystemExit(f"On {folder.name}/{port}, `fuzz` exited {code} with {len(findings)} findings.")
        return findings, seconds

    def atheris(self, subject: Path, mistake: str, seed: int) -> list[Result]:
        with fresh_copy(subject) as folder:
            seconds = run_peer(folder, "with_atheris.py", self.budget, seed, mistake).seconds
            found_at = read_report(folder)["found_at"]
        return [Result("atheris", subject.name, mistake, seed, found_at, seconds)]

    def hypothesis(self, subject: Path, seed: int) -> list[Result]:
        """One search serves all of the subject's mistakes, and divides its own time among them."""
        with fresh_copy(subject) as folder:
            # The first run in a folder spends over a second on tables of Unicode, which a user pays once.
            run_peer(folder, "with_hypothesis.py", WARM_UP_INPUTS, seed, *mistakes(subject))
            run_peer(folder, "with_hypothesis.py", self.budget, seed, *mistakes(subject))
            report = read_report(folder)
        return [
            Result("hypothesis", subject.name, mistake, seed, entry["found_at"], entry["seconds"])
            for mistake, entry in report.items()
        ]
