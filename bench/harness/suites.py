"""Generates suites of any size, from a fixed seed.

Usage: suites.py make|sources|text|values FOLDER COUNT, or suites.py loop FOLDER to time the oracle alone.
These run in processes of their own, because a child's peak memory starts at its parent's.
"""

from __future__ import annotations

import json
import random
import runpy
import shutil
import sys
import time
from collections.abc import Callable
from pathlib import Path

CATALOG = Path(__file__).resolve().parents[2] / "corpus" / "catalog"
PER_MANIFEST = 500
WORDS = ["bolt", "Hex nut", " washer ", "café", 'M8 "long"', "spring\t", "ねじ", "cable tie 200 mm"]
SHOUTING = '[oracle]\npython = "oracle.py:shout"\n[candidates.port]\npython = "port.py:shout"\n'

normalize: Callable[[bytes], bytes] = runpy.run_path(str(CATALOG / "oracle.py"))["normalize"]


def small_input(rng: random.Random, number: int) -> str:
    """One to three records. One input in ten has a byte changed, and most of those are rejected."""
    records = [
        {"id": f"item-{number}-{index}", "label": rng.choice(WORDS), "quantity": rng.randrange(10_000)}
        for index in range(rng.randint(1, 3))
    ]
    text = "".join(json.dumps(record, ensure_ascii=rng.random() < 0.5) + "\n" for record in records)
    place = rng.randrange(len(text))
    return text if rng.random() < 0.9 else text[:place] + rng.choice('x",:{') + text[place + 1 :]


def make(folder: Path, count: int) -> None:
    """Write the cases as a suite in `catalog/`, not yet locked, and as a file each in `files/`."""
    shutil.copytree(CATALOG, folder / "catalog", ignore=shutil.ignore_patterns("cases", "suite.lock"))
    settings = folder / "catalog" / "suite.toml"
    lines = settings.read_text().splitlines(keepends=True)
    settings.write_text("".join(line for line in lines if not line.startswith("cargo")))
    manifests, files = folder / "catalog" / "cases" / "published", folder / "files"
    manifests.mkdir(parents=True)
    files.mkdir()
    ids = sorted(
        {word.strip("*") for word in (CATALOG / "SPEC.md").read_text().split() if word[:8] == "**CNORM-"}
    )
    rng = random.Random(1)
    for start in range(0, count, PER_MANIFEST):
        cases = []
        for number in range(start, min(start + PER_MANIFEST, count)):
            text = small_input(rng, number)
            answer = normalize(text.encode())
            covers = [ids[number % len(ids)]]
            cases.append(
                {
                    "name": f"case-{number}",
                    "covers": covers,
                    "input": text,
                    "expected_output": answer.decode(),
                }
            )
            if count <= 20_000:
                (files / f"case-{number}").write_bytes(answer + text.encode())
        (manifests / f"part-{start // PER_MANIFEST}.json").write_text(json.dumps({"cases": cases}, indent=2))


def make_small(kind: str, folder: Path, count: int) -> None:
    """Write a suite of that kind of `io`, in which the oracle and a Python port upper-case a few words."""
    (folder / "cases" / "published").mkdir(parents=True)
    for name in ("oracle.py", "port.py"):
        (folder / name).write_text("def shout(text): return text.upper()\n")
    (folder / "suite.toml").write_text(f'io = "{kind}"\n{SHOUTING}')
    rng = random.Random(1)
    for start in range(0, count, PER_MANIFEST):
        texts = {
            number: f"{rng.choice(WORDS)} {number}"
            for number in range(start, min(start + PER_MANIFEST, count))
        }
        cases = [
            {
                "name": f"case-{number}",
                "input": f"shout({text!r})" if kind == "values" else text,
                "expected_output": repr(text.upper()) if kind == "values" else text.upper(),
            }
            for number, text in texts.items()
        ]
        (folder / "cases" / "published" / f"part-{start}.json").write_text(
            json.dumps({"cases": cases}, indent=2)
        )


def make_sources(folder: Path, count: int) -> None:
    """Write a suite whose cases are pairs of files, read in place."""
    folder.mkdir()
    (folder / "oracle.py").write_text("def shout(text): return text.upper()\n")
    shutil.copy(folder / "oracle.py", folder / "port.py")
    sources = '[[sources]]\ninput = "vendor/**/*.txt"\nexpect = "{stem}.out"\n'
    (folder / "suite.toml").write_text(f'io = "text"\n{SHOUTING}{sources}')
    rng = random.Random(1)
    for number in range(count):
        text, part = f"{rng.choice(WORDS)} {number}", folder / "vendor" / f"part-{number // PER_MANIFEST}"
        part.mkdir(parents=True, exist_ok=True)
        (part / f"case-{number}.txt").write_bytes(text.encode())
        (part / f"case-{number}.out").write_bytes(text.upper().encode())


def loop(folder: Path) -> None:
    """Print the seconds that the oracle takes for all the suite's inputs, in a bare loop."""
    manifests = (folder / "catalog" / "cases" / "published").glob("*.json")
    inputs = [case["input"].encode() for path in manifests for case in json.loads(path.read_bytes())["cases"]]
    start = time.perf_counter()
    for body in inputs:
        normalize(body)
    print(time.perf_counter() - start)


if __name__ == "__main__":
    if sys.argv[1] == "make":
        make(Path(sys.argv[2]), int(sys.argv[3]))
    elif sys.argv[1] == "sources":
        make_sources(Path(sys.argv[2]), int(sys.argv[3]))
    elif sys.argv[1] in ("text", "values"):
        make_small(sys.argv[1], Path(sys.argv[2]), int(sys.argv[3]))
    else:
        loop(Path(sys.argv[2]))
