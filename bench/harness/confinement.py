"""What confinement costs a search: the same inputs, with it and with `--side-effects`."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator
from pathlib import Path

from programs import TRIBUNAL, Suites
from timing import process, race, slower

ROUNDS = 9
TARGET = 1.05

TRIVIAL = "def f(text: str) -> str:\n    return text.strip()\n"
WRAP = Path(textwrap.__file__).read_text() + "def f(text: str) -> str:\n    return '|'.join(wrap(text, 12))\n"
TEMPORARY_FILE = """import tempfile
def f(text: str) -> str:
    with tempfile.NamedTemporaryFile() as file:
        return str(file.write(text.encode()))
"""


def rows(suites: Suites) -> Iterator[list[str]]:
    yield row("the catalog suite", suites[100], "catalog", 40_000)
    yield row("`textwrap.wrap`", pair(suites, "wrap", WRAP), "suite", 20_000)
    yield row("a function that does nearly nothing", pair(suites, "trivial", TRIVIAL), "suite", 100_000)
    command = pair(suites, "command", "def f(text: str) -> str:\n    return text\n")
    yield row("a command for each input", command, "suite", 4_000, "--", "cat")
    yield row("a temporary file in each call", pair(suites, "temporary", TEMPORARY_FILE), "suite", 10_000)


def pair(suites: Suites, name: str, source: str) -> Path:
    """A folder with a suite whose oracle and candidate are both the function `f` in `source`."""
    folder = suites.scratch / f"confinement-{name}"
    folder.mkdir()
    for file, text in [("oracle.py", source), ("port.py", source), ("seed", "A well-known word.")]:
        (folder / file).write_text(text)
    process(folder, TRIBUNAL, "init", "suite", "--oracle=oracle.py:f", "--io=text", "--python=port.py:f")()
    process(folder, TRIBUNAL, "add", "suite", "seed", "--input=seed")()
    return folder


def row(what: str, folder: Path, suite: str, runs: int, *flags: str) -> list[str]:
    fuzz = (TRIBUNAL, "fuzz", suite, f"--runs={runs}", "--seed=1")
    jobs = {
        "confined": process(folder, *fuzz, *flags),
        "free": process(folder, *fuzz, "--side-effects", *flags),
    }
    costs = race(jobs, ROUNDS)
    return slower(f"{runs:,} inputs, {what}", costs["confined"], "not confined", costs["free"], TARGET)
