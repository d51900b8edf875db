"""The races that have a target. Each gives its rows of the main table."""

from __future__ import annotations

import compileall
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from programs import BUILT, HERE, ROOT, TRIBUNAL, Suites, generate
from timing import Cost, Job, against, faster, process, race, show, slower

Rows = Iterator[list[str]]

PYTEST = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "--assert=plain"]
# Tribunal always compiles the oracle afresh, so this does too.
IMPORT_ORACLE = [sys.executable, "-B", "-c", "import oracle"]


def start(suites: Suites) -> Rows:
    python = process(suites[1] / "catalog", *IMPORT_ORACLE)
    ours, peer = race({"ours": suites.check(1), "peer": python}, 101).values()
    yield slower("`check` of one case", ours, "Python importing the oracle", peer, 1.2)


def against_pytest(suites: Suites) -> Rows:
    def pytest(size: int) -> Job:
        shutil.copy(HERE / "test_with_pytest.py", suites[size])
        return process(suites[size], *PYTEST, "test_with_pytest.py", says=f"{size} passed")

    # The plugin has one test more, for the lock.
    site = install_plugin(suites.scratch / "site")
    plugin = process(suites[2_000], *PYTEST, "catalog", says="2001 passed", PYTHONPATH=str(site))
    ours, peer, plugged = race(
        {"ours": suites.check(2_000), "peer": pytest(2_000), "plugin": plugin}, 9
    ).values()
    yield faster("`check`, live oracle, 2,000 cases", ours, "pytest", peer, 15)
    ours, large_peer = race({"ours": suites.check(20_000), "peer": pytest(20_000)}, 3).values()
    yield faster("`check`, live oracle, 20,000 cases", ours, "pytest", large_peer, 25)
    yield slower("The pytest plugin, 2,000 cases", plugged, "pytest", peer, 1)


def install_plugin(site: Path) -> Path:
    """Lay the package and the program out as `pip install --target` would, without building a wheel."""
    shutil.copytree(ROOT / "python" / "tribunal", site / "tribunal")
    compileall.compile_dir(site, quiet=1)
    (site / "bin").mkdir()
    (site / "bin" / "tribunal").symlink_to(TRIBUNAL)
    metadata = site / "tribunal-0.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text("Name: tribunal\nVersion: 0\n")
    (metadata / "entry_points.txt").write_text("[pytest11]\ntribunal = tribunal.pytest_plugin\n")
    return site


def add(suites: Suites) -> Rows:
    ours, check = race({"add": suites.add(2_000), "check": suites.check(2_000)}, 9).values()
    yield slower("`add` of one case among 2,000, trying each control", ours, "`check`", check, 2)


def against_datatest(suites: Suites) -> Rows:
    # Ours has two tests more: the lock and the coverage.
    runner = process(suites[20_000], BUILT / "with_tribunal", says="20002 passed")
    datatest = process(suites[20_000], BUILT / "with_datatest", says="20000 passed")
    ours, peer = race({"ours": runner, "peer": datatest}, 15).values()
    yield faster("The runner with no oracle, 20,000 cases", ours, "datatest-stable", peer, 1.5)


def under_nextest(suites: Suites) -> Rows:
    """nextest runs only a package's test targets, so it is given one that hands over to a built program."""
    if not shutil.which("cargo-nextest"):
        yield ["nextest is not installed, so its rows are left out", "", "", "", ""]
        return
    size, folder = 100, suites[100]
    shutil.copytree(HERE / "nextest", folder, dirs_exist_ok=True)

    def nextest(program: str, *variables: str) -> Job:
        words = ["env", f"TEST_PROGRAM={BUILT / program}", *variables, "cargo", "nextest", "run", "case-"]
        return process(folder, *words, "--color=never", says=f"{size} passed")

    (folder / "numbers").write_text("".join(f"{number}\n" for number in range(size)))
    each_core = f'xargs -n1 -P{os.cpu_count()} "$@" < ../numbers'
    jobs = {
        "frozen": nextest("with_tribunal"),
        "datatest": nextest("with_datatest"),
        "live": nextest("with_tribunal", "WITH_ORACLE=1"),
        "python": process(folder / "catalog", "sh", "-c", each_core, "sh", *IMPORT_ORACLE),
    }
    jobs["datatest"]()  # The first run builds the test target.
    frozen, datatest, live, python = race(jobs, 3).values()
    yield slower("nextest with no oracle, 100 cases", frozen, "datatest-stable", datatest, None)
    yield slower(
        "nextest, live oracle, 100 cases", live, "Python importing the oracle for each", python, None
    )


def large_suites(suites: Suites) -> Rows:
    yield steady_state(suites)

    # This is what nextest runs for each test.
    words = [str(BUILT / "with_tribunal"), "--exact", "catalog::published::part-2::case-1234", "--nocapture"]
    exact = {
        str(it): process(suites[it], *words, says="1 passed", WITH_ORACLE="1") for it in (100_000, 2_000)
    }
    large, small = race(exact, 51).values()
    yield slower("One case by `--exact`, of 100,000", large, "of 2,000", small, 1)

    large, small = race({str(size): suites.check(size) for size in (100_000, 10_000)}, 3).values()
    yield slower(f"`check` on 100,000 cases, in {large.megabytes:.0f} MB", large, "on 10,000", small, 10)

    # The same trivial function is given calls, and then text.
    jobs = {}
    for kind in ("values", "text"):
        generate(kind, suites.scratch / kind, 100_000)
        process(suites.scratch, TRIBUNAL, "freeze", kind)()
        jobs[kind] = process(suites.scratch, TRIBUNAL, "check", kind, says="100000 passed, 0 failed")
    values, text = race(jobs, 5).values()
    yield slower("`check` on 100,000 small calls", values, "as text", text, 1.5)


def steady_state(suites: Suites) -> list[str]:
    """The time that the oracle adds to a check on one thread, against the oracle alone."""
    command = [sys.executable, str(HERE / "suites.py"), "loop", str(suites[100_000])]
    jobs = {
        "with": suites.check(100_000, "-j1"),
        "without": suites.check(100_000, "-j1", "--no-oracle"),
        "loop": lambda: Cost(float(subprocess.check_output(command)), 0),
    }
    both, without, loop = (cost.seconds for cost in race(jobs, 3).values())
    share = loop / (both - without)
    cells = [
        "One oracle worker in `check`, 100,000 cases",
        show(both - without),
        f"a bare loop: {show(loop)}",
    ]
    return [*cells, f"{share:.0%}", against("80%", share >= 0.8)]
