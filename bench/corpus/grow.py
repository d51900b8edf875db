"""Grows a suite from three seeds with no port in sight, and then counts the wrong ports that it catches."""

from __future__ import annotations

import json
import shutil
import sys
from pathlib import Path

from common import ROOT, TRIBUNAL, row, run, table

# Given DIR, each script writes oracle.py, seeds.txt and a file for each mistake into DIR/SUBJECT.
SETS = {"tuned": ROOT.parent / "shared/wrong_ports.py", "unseen": ROOT / "bench/fuzz/unseen_ports.py"}


def measure(scratch: Path, name: str, time: str, only: list[str]) -> None:
    if not SETS[name].exists():
        print(f"The {name} set is left out, because {SETS[name]} is absent.", file=sys.stderr)
        return
    run(scratch, sys.executable, SETS[name], f"{name}-ports")
    heads = ("subject", "cases", "branches", "score", "seconds", "caught", "missed")
    table(f"Suites grown for {time} each, and the {name} ports", *heads)
    caught = total = 0
    for ports in sorted((scratch / f"{name}-ports").iterdir()):
        if not only or ports.name in only:
            missed, count = measure_one(scratch / f"{name}-{ports.name}", ports, time)
            caught, total = caught + count - missed, total + count
    print(f"\nCaught: {caught} of {total}. A copy of each oracle passed.")


def measure_one(folder: Path, ports: Path, time: str) -> tuple[int, int]:
    """How many of a subject's ports were missed, and how many it has."""
    folder.mkdir()
    for copy in ("oracle.py", "copy_of_oracle.py"):
        shutil.copy(ports / "oracle.py", folder / copy)
    run(folder, TRIBUNAL, "init", "suite", "--oracle", "oracle.py:subject", "--io", "values")
    run(folder, TRIBUNAL, "add", "suite", "seed", "--lines", "--input", ports / "seeds.txt")
    grown = run(
        folder, TRIBUNAL, "mutate", "suite", "--save", "--time", time, "--json", "it.json", codes=(0, 1)
    )
    cases = run(folder, TRIBUNAL, "check", "suite", "--python", "copy_of_oracle.py:subject").output
    mistakes = sorted(it for it in ports.glob("*.py") if it.stem != "oracle")
    checks = (
        run(folder, TRIBUNAL, "check", "suite", "--python", f"{it}:subject", codes=(0, 1)) for it in mistakes
    )
    missed = [mistake.stem for mistake, check in zip(mistakes, checks) if check.code == 0]
    branches = json.loads((folder / "it.json").read_text(encoding="utf-8"))["growth"]["branches"]
    row(
        ports.name,
        cases.splitlines()[-1].split()[0],
        "{reached} of {total}".format(**branches),
        grown.output.rpartition("; score ")[2].strip(),
        f"{grown.seconds:.0f}",
        len(mistakes) - len(missed),
        ", ".join(missed),
    )
    return len(missed), len(mistakes)
