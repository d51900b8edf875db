"""Where the measured programs are, and the generated suites that they run on."""

from __future__ import annotations

import shutil
import sys
import uuid
from pathlib import Path

from timing import Cost, Job, process

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
BUILT = ROOT / "target" / "release"
TRIBUNAL = BUILT / "tribunal"


class Suites:
    """Catalog suites by their number of cases. Each is made in the scratch folder when it is first wanted."""

    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch

    def __getitem__(self, size: int) -> Path:
        folder = self.scratch / str(size)
        if not folder.exists():
            generate("make", folder, size)
            process(folder, TRIBUNAL, "freeze", "catalog")()
        return folder

    def check(self, size: int, *flags: str) -> Job:
        return process(self[size], TRIBUNAL, "check", "catalog", *flags, says=f"{size} passed, 0 failed")

    def add(self, size: int) -> Job:
        """Adds a new case each time, to a copy of the suite."""
        folder = self[size]
        if not (folder / "grown").exists():
            shutil.copytree(folder / "catalog", folder / "grown")

        def run() -> Cost:
            name = f"added-{uuid.uuid4().hex}"
            (folder / "input").write_text(name)
            return process(folder, TRIBUNAL, "add", "grown", name, "--input", "input", says="added")()

        return run


def generate(kind: str, folder: Path, count: int) -> None:
    process(HERE, sys.executable, "suites.py", kind, folder, str(count))()
