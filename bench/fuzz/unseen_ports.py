"""A held-out benchmark for a differential fuzzer: 24 wrong ports of eight standard-library modules.

The mistakes are model-written, without sight of the fuzzer. They imitate slips made in porting to Rust or
C, and were not collected from real ports. Whoever tunes the fuzzer should not read unseen_subjects.py,
which holds them: the benchmark is then no longer held out.

An oracle is the source of a module of the running Python 3.11, with a typed function `subject` appended.
A wrong port differs from it by one replacement. An answer is the repr of the result, or the class of the
exception.

`python3 unseen_ports.py DIR` checks that each replacement matches once, that each witness exposes its
mistake and that no seed does. It then writes oracle.py, seeds.txt and each MISTAKE.py into DIR/SUBJECT.
"""

from __future__ import annotations

import argparse
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from unseen_subjects import SUBJECTS, Call, Mistake, Subject


class Answer(NamedTuple):
    raised: bool
    text: str


def oracle_source(subject: Subject) -> str:
    library = (Path(sysconfig.get_path("stdlib")) / subject.path).read_text(encoding="utf-8")
    without_script, _, _ = library.partition("\nif __name__ == ")
    return without_script + "\n" + subject.appendix


def port_source(oracle: str, mistake: Mistake) -> str:
    return oracle.replace(mistake.old, mistake.new)


def call_text(call: Call) -> str:
    return "subject(" + ", ".join(repr(argument) for argument in call) + ")"


def answer(source: str, call: Call) -> Answer:
    """Runs the call, spelled as in seeds.txt, on a fresh copy of the module."""
    namespace: dict[str, Any] = {"__name__": "port"}
    exec(compile(source, "<port>", "exec", dont_inherit=True), namespace)
    try:
        return Answer(raised=False, text=repr(eval(call_text(call), namespace)))
    except Exception as error:
        return Answer(raised=True, text=type(error).__name__)


def check(subject: Subject) -> Iterator[str]:
    """Yields a message for each rule of the benchmark that the subject breaks."""
    oracle = oracle_source(subject)
    for seed in subject.seeds:
        if answer(oracle, seed).raised:
            yield f"{subject.name}: the oracle raises on the seed {call_text(seed)}"
    for mistake in subject.mistakes:
        label = f"{subject.name}/{mistake.name}"
        matches = oracle.count(mistake.old)
        if matches != 1:
            yield f"{label}: the replacement matches {matches} times instead of once"
            continue
        port = port_source(oracle, mistake)
        if answer(port, mistake.witness) == answer(oracle, mistake.witness):
            yield f"{label}: the port agrees with the oracle on the witness"
        for seed in subject.seeds:
            if answer(port, seed) != answer(oracle, seed):
                yield f"{label}: the port differs from the oracle on the seed {call_text(seed)}"


def files(subject: Subject) -> dict[str, str]:
    """The contents of the subject's folder, by file name."""
    oracle = oracle_source(subject)
    return {
        "oracle.py": oracle,
        "seeds.txt": "".join(call_text(seed) + "\n" for seed in subject.seeds),
        **{f"{mistake.name}.py": port_source(oracle, mistake) for mistake in subject.mistakes},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description="Check the held-out wrong ports and write them out.")
    parser.add_argument("directory", metavar="DIR", type=Path, help="gets one folder for each subject")
    directory = parser.parse_args().directory
    if sys.version_info[:2] != (3, 11):
        sys.exit("The replacements fit the standard library of Python 3.11. Run this with that version.")
    failures = [message for subject in SUBJECTS for message in check(subject)]
    if failures:
        sys.exit("\n".join(failures))
    for subject in SUBJECTS:
        folder = directory / subject.name
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in files(subject).items():
            (folder / name).write_text(text, encoding="utf-8")
    ports = sum(len(subject.mistakes) for subject in SUBJECTS)
    print(f"Wrote {len(SUBJECTS)} oracles and {ports} wrong ports to {directory}")


if __name__ == "__main__":
    main()
