"""How fast mutants are tried: against mutmut on the same oracle and cases, and as an oracle grows."""

from __future__ import annotations

import random
import re
import shutil
import sys
import textwrap
from pathlib import Path

from common import TRIBUNAL, Ended, row, run, table

# mutmut runs only the tests that reach a mutant's function, and stops at the first that fails.
TESTS = """
import pytest
from subject import wrap

CASES = {cases!r}

@pytest.mark.parametrize("arguments, expected", CASES, ids=[str(it) for it in range(len(CASES))])
def test_case(arguments, expected):
    assert wrap(*arguments) == expected
"""
SETTINGS = '[tool.mutmut]\nsource_paths = ["src"]\n[tool.pytest.ini_options]\naddopts = "-p no:xdist"\n'
WORDS = ["a", "word", "well-known", "It.", "'x y'", '"q\\"r"', "\t", "  ", "\n", "b\\ c", "#", "z" * 30]


def make_suite(folder: Path, oracle: str, calls: list[str]) -> None:
    run(folder, TRIBUNAL, "init", "suite", "--oracle", oracle, "--io", "values")
    (folder / "inputs").write_text("\n".join(calls), encoding="utf-8")
    run(folder, TRIBUNAL, "add", "suite", "case", "--lines", "--input", "inputs")


def score(folder: Path) -> tuple[int, Ended]:
    """How many mutants the cases were tried on."""
    ended = run(folder, TRIBUNAL, "mutate", "suite", "--runs", "0", codes=(0, 1))
    return int(ended.output.splitlines()[-1].split()[0]), ended


def against_mutmut(scratch: Path) -> None:
    """The oracle is a copy of the standard library's `textwrap`."""
    chance = random.Random(1)
    texts = [" ".join(chance.choices(WORDS, k=chance.randint(1, 12))) for _ in range(100)]
    inputs = [(text, chance.randint(5, 40)) for text in texts]
    for name in ("src", "tests"):
        (scratch / name).mkdir()
    shutil.copy(textwrap.__file__, scratch / "src/subject.py")
    make_suite(scratch, "src/subject.py:wrap", [f"wrap{it!r}" for it in inputs])
    ours, our_run = score(scratch)

    tests = TESTS.format(cases=[(it, textwrap.wrap(*it)) for it in inputs])
    (scratch / "tests/test_cases.py").write_text(tests, encoding="utf-8")
    (scratch / "pyproject.toml").write_text(SETTINGS, encoding="utf-8")
    mutmut = Path(sys.executable).with_name("mutmut")
    their_run = run(scratch, mutmut, "run")
    results = run(scratch, mutmut, "results", "--all", "true").output
    # A mutant of a function that no test reaches is never run, and Tribunal makes none there.
    theirs = len(re.findall(r": (?:killed|survived|timeout|segfault|suspicious)$", results, re.MULTILINE))

    table("`textwrap.wrap` with 100 cases", "tool", "mutants", "processor seconds", "mutants for each")
    rates = [ours / our_run.processor_seconds, theirs / their_run.processor_seconds]
    row("Tribunal", ours, f"{our_run.processor_seconds:.1f}", f"{rates[0]:.1f}")
    row("mutmut", theirs, f"{their_run.processor_seconds:.1f}", f"{rates[1]:.1f}")
    print(f"\nRatio: {rates[0] / rates[1]:.1f}×. {results.count(': timeout')} of mutmut's mutants timed out.")


RULE = """
def rule_{number}(amount, label):
    if amount < {number}:
        return label.strip() + "-{number}"
    total = amount * 3 + len(label)
    if total % 2 == 0 and label.startswith("x"):
        total -= {number}
    return str(total)

"""


def by_size(scratch: Path) -> None:
    table("The score of a generated oracle, with cases in step", "lines", "cases", "mutants", "seconds")
    for lines in (300, 1200, 3000):
        numbers, folder = range(lines // (RULE.count("\n") + 1)), scratch / str(lines)
        branches = "".join(f"    if rule == {it}: return rule_{it}(amount, label)\n" for it in numbers)
        oracle = "".join(RULE.format(number=it) for it in numbers)
        folder.mkdir()
        (folder / "oracle.py").write_text(
            f"{oracle}def answer(rule, amount, label):\n{branches}", encoding="utf-8"
        )
        inputs = [f"answer({it}, {it + step}, 'x y ')" for it in numbers for step in (-1, 0, 1)]
        make_suite(folder, "oracle.py:answer", inputs)
        mutants, ended = score(folder)
        row(lines, len(inputs), mutants, f"{ended.seconds:.1f}")
