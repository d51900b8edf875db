"""Measures the ways to a corpus: `mutate`, `mutate --save` and `record`. `scripts/bench corpus` runs it."""

from __future__ import annotations

import argparse
import tempfile
from pathlib import Path

import grow
import mutants
import recording

PARTS = ("mutmut", "scale", "record", "tuned", "unseen")


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench corpus")
    parser.add_argument("--part", action="append", choices=PARTS, help="may be repeated; all by default")
    parser.add_argument("--time", default="60s", help="how long each suite is grown")
    parser.add_argument("--subject", action="append", default=[], help="grow only this subject's suite")
    options = parser.parse_args()
    for part in options.part or PARTS:
        with tempfile.TemporaryDirectory() as name:
            scratch = Path(name)
            if part == "mutmut":
                mutants.against_mutmut(scratch)
            elif part == "scale":
                mutants.by_size(scratch)
            elif part == "record":
                recording.measure(scratch)
            else:
                grow.measure(scratch, part, options.time, options.subject)


if __name__ == "__main__":
    main()
