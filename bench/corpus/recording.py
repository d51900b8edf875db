"""What `record` adds to the time of a published library's own tests."""

from __future__ import annotations

import sys
import tarfile
from pathlib import Path

from common import TRIBUNAL, row, run, table

# The same version is installed. Only its source package has the tests.
PACKAGE = "packaging==26.4"
TESTS = ("tests/test_version.py", "tests/test_specifiers.py")


def measure(scratch: Path) -> None:
    run(scratch, sys.executable, "-m", "pip", "download", "--no-deps", "--no-binary", "packaging", PACKAGE)
    with tarfile.open(next(scratch.glob("*.tar.gz"))) as archive:
        archive.extractall(scratch, filter="data")
    folder = next(it for it in scratch.iterdir() if it.is_dir())
    run(folder, TRIBUNAL, "init", "suite", "--oracle", "packaging")
    command = (sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *TESTS)
    alone = run(folder, *command)
    recorded = run(folder, TRIBUNAL, "record", "suite", "--", *command)
    cases = run(folder, TRIBUNAL, "coverage", "suite")
    table(f"Recording the version and specifier tests of {PACKAGE}", "alone", "recorded", "ratio")
    row(f"{alone.seconds:.1f} s", f"{recorded.seconds:.1f} s", f"{recorded.seconds / alone.seconds:.2f}×")
    print("", *recorded.output.splitlines()[-12:], cases.output.splitlines()[-1], sep="\n    ")
