"""The processor time of a user's first `cargo test`, which builds Tribunal and all that it needs."""

from __future__ import annotations

import resource
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from programs import ROOT, Suites
from timing import against

MANIFEST = """\
[package]
name = "user"
edition = "2024"

[dev-dependencies]
tribunal = {{ path = "{harness}", default-features = {has_cli} }}

[[test]]
name = "conformance"
path = "conformance.rs"
harness = false
"""
TEST = """\
fn main() -> std::process::ExitCode {
    tribunal::Runner::new().suite("suite", tribunal::Closure::text(str::to_uppercase)).run()
}
"""


def build(folder: Path, has_cli: bool) -> tuple[float, int]:
    """Gives the processor seconds and the number of crates."""
    folder.mkdir()
    (folder / "Cargo.toml").write_text(
        MANIFEST.format(harness=ROOT / "harness", has_cli=str(has_cli).lower())
    )
    (folder / "conformance.rs").write_text(TEST)
    shutil.copy(ROOT / "Cargo.lock", folder)
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    words = ["cargo", "test", "--no-run", "--color=never", "--target-dir=target"]
    log = subprocess.run(words, cwd=folder, check=True, capture_output=True, text=True).stderr
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, log.count("Compiling")


def rows(suites: Suites) -> Iterator[list[str]]:
    ours, whole = (build(suites.scratch / f"user-{has_cli}", has_cli) for has_cli in (False, True))
    cells = [f"{seconds:.0f} s, {crates} crates" for seconds, crates in (ours, whole)]
    ratio = ours[0] / whole[0]
    what = "A user's cold `cargo test` build, in processor time"
    target = against("0.67×", ratio <= 2 / 3)
    yield [what, cells[0], f"with `cli`: {cells[1]}", f"{ratio:.2f}× the time", target]
