"""Measures the harness against its targets. `scripts/bench` runs it.

Usage: measure.py [PART...], where a part is one of the names in `PARTS`. The default is all of them.
"""

from __future__ import annotations

import os
import sys
import tempfile
from pathlib import Path

import cold_build
import commands
import confinement
import fuzz_share
import growth
import races
from programs import BUILT, Suites
from timing import table

RACES = {
    "start": races.start,
    "pytest": races.against_pytest,
    "add": races.add,
    "fuzz": fuzz_share.rows,
    "confinement": confinement.rows,
    "runner": races.against_datatest,
    "nextest": races.under_nextest,
    "large": races.large_suites,
    "build": cold_build.rows,
}
TABLES = {"growth": growth.show_table, "commands": commands.show_table}
PARTS = [*RACES, *TABLES]


def main() -> None:
    parts = sys.argv[1:] or PARTS
    if not set(parts) <= set(PARTS):
        raise SystemExit(f"The parts are: {', '.join(PARTS)}")
    os.environ["PATH"] = os.pathsep.join([str(BUILT), os.environ["PATH"]])
    os.environ["TRIBUNAL_PYTHON"] = sys.executable
    with tempfile.TemporaryDirectory() as scratch:
        suites = Suites(Path(scratch))
        rows = (row for part in parts if part in RACES for row in RACES[part](suites))
        table("Harness", ["what", "Tribunal", "compared with", "ratio", "target"], rows)
        for part in parts:
            if part in TABLES:
                TABLES[part](suites)


if __name__ == "__main__":
    main()
