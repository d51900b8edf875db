"""Measures Tribunal's fuzzer against atheris and Hypothesis on wrong ports. `scripts/bench` runs it."""

from __future__ import annotations

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import tables
from searches import TOOLS, Result, Searcher, mistakes

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]

# Given DIR, each script writes oracle.py, seeds.txt and a file for each mistake into DIR/SUBJECT.
SETS = {"tuned": ROOT.parent / "shared" / "wrong_ports.py", "unseen": HERE / "unseen_ports.py"}


def some_of(choices: Collection[str]) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        names = text.split(",")
        if not set(names) <= set(choices):
            raise argparse.ArgumentTypeError(f"choose from {','.join(choices)}")
        return [name for name in choices if name in names]

    return parse


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("it must be at least 1")
    return int(text)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/bench fuzz", description=__doc__)
    add = parser.add_argument
    add("--sets", type=some_of(SETS), default=list(SETS), help=f"any of {','.join(SETS)} (default: all)")
    add("--tools", type=some_of(TOOLS), default=list(TOOLS), help=f"any of {','.join(TOOLS)} (default: all)")
    add("--seeds", type=positive, default=3, metavar="N", help="random seeds for each mistake (default: 3)")
    add("--budget", type=positive, default=50_000, metavar="N", help="inputs in a search (default: 50000)")
    add("--only", type=lambda text: text.split(","), metavar="SUBJECT,...", help="leave out other subjects")
    add("--tribunal", type=Path, default=ROOT / "target/release/tribunal", metavar="PATH", help="the program")
    add("--verbose", action="store_true", help="show each mistake's inputs to exposure for each seed")
    add("--jobs", type=positive, default=2, metavar="N", help="searches at once (default: 2)")
    options = parser.parse_args()
    if "tribunal" in options.tools and not options.tribunal.is_file():
        parser.error(f"{options.tribunal} does not exist; build it, or name another with --tribunal")
    return options


def write_set(name: str, folder: Path) -> list[Path]:
    """Write a set of ports, and return the folder of each subject."""
    if not SETS[name].exists():
        print(f"The {name} set is left out, because {SETS[name]} is absent.", file=sys.stderr)
        return []
    if subprocess.run([sys.executable, SETS[name], folder], stdout=subprocess.DEVNULL).returncode:
        raise SystemExit(f"{SETS[name]} could not write its ports with this Python.")
    return sorted(oracle.parent for oracle in folder.glob("*/oracle.py"))


def search_all(searcher: Searcher, subjects: list[Path], options: argparse.Namespace) -> list[Result]:
    searches: list[Callable[[], list[Result]]] = []
    for subject in subjects:
        for seed in range(1, options.seeds + 1):
            for tool, search in (("tribunal", searcher.tribunal), ("atheris", searcher.atheris)):
                if tool in options.tools:
                    searches += [partial(search, subject, mistake, seed) for mistake in mistakes(subject)]
            if "hypothesis" in options.tools:
                searches.append(partial(searcher.hypothesis, subject, seed))
    with ThreadPoolExecutor(options.jobs) as pool:
        return [result for results in pool.map(lambda search: search(), searches) for result in results]


def check_copies(searcher: Searcher, subjects: list[Path], jobs: int) -> bool:
    """Fuzz each oracle against a copy of itself, and return whether none had a finding."""
    with ThreadPoolExecutor(jobs) as pool:
        findings = dict(zip(subjects, pool.map(searcher.findings_in_copy, subjects)))
    print(
        f"\nExact copies of an oracle with a finding: {sum(map(bool, findings.values()))} of {len(subjects)}."
    )
    for subject, found in findings.items():
        if found:
            print(f"- {subject.name}: `{found[0]}`")
    return not any(findings.values())


def main() -> int:
    options = parse_options()
    searcher = Searcher(options.tribunal.absolute(), options.budget)
    clean = True
    with tempfile.TemporaryDirectory() as scratch:
        sets = {name: write_set(name, Path(scratch, name)) for name in options.sets}
        known = {subject.name for subjects in sets.values() for subject in subjects}
        if not known:
            raise SystemExit("There are no ports to measure.")
        wanted = set(options.only or known)
        if unknown := wanted - known:
            raise SystemExit(
                f"No set has {', '.join(sorted(unknown))}. Choose from {','.join(sorted(known))}."
            )
        for name, subjects in sets.items():
            if chosen := [subject for subject in subjects if subject.name in wanted]:
                tables.show(name, search_all(searcher, chosen, options), options.budget, options.verbose)
                if "tribunal" in options.tools:
                    clean &= check_copies(searcher, chosen, options.jobs)
    return 0 if clean else 1


if __name__ == "__main__":
    sys.exit(main())
