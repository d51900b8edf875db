"""The pytest plugin's entry point: its option, and the hooks that find suites.

pytest imports this file in every run, so the rest of the plugin is imported only once there is a suite.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

SETTINGS = "suite.toml"
LOCK = "suite.lock"


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("tribunal").addoption(
        "--tribunal-candidate",
        action="append",
        default=[],
        metavar="NAME",
        help="judge this candidate from each suite.toml in place of the first; may be repeated",
    )


def pytest_configure(config: pytest.Config) -> None:
    # pytest 7 renamed the arguments of these hooks, and no version accepts a plugin with names that it lacks.
    is_supported = hasattr(pytest, "version_tuple")
    config.pluginmanager.register(Discovery() if is_supported else Refusal(), "tribunal-discovery")


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_terminal_summary(terminalreporter: Any) -> Iterator[None]:
    """Write after pytest's own list of failures, since a long output is read from its end."""
    yield
    reports = [report for group in terminalreporter.stats.values() for report in group]
    write_progress(terminalreporter, reports)
    write_remarks(terminalreporter, reports)


def write_progress(terminalreporter: Any, reports: list[Any]) -> None:
    """Show the names that are not done."""
    tables: dict[str, list[Any]] = {}
    for report in reports:
        for title, rows in getattr(report, "tribunal_names", {}).items():
            tables.setdefault(title, []).extend(rows)
    if any("example" in row for rows in tables.values() for row in rows):
        from tribunal.pytest_plugin.program import Program

        terminalreporter.write("\n" + Program(terminalreporter.config).lay_out_progress(tables))


def write_remarks(terminalreporter: Any, reports: list[Any]) -> None:
    """Name each `[compare]`, missing oracle and rule, as every summary of Tribunal's does."""
    for line in sorted({getattr(report, "tribunal_remarks", "") for report in reports} - {""}):
        terminalreporter.write_line(line, yellow=True)
    counts: dict[tuple[str, int, str], int] = {}
    for report in reports:
        for whose, index, reason, has_excused in getattr(report, "tribunal_rules", ()):
            counts[whose, index, reason] = counts.get((whose, index, reason), 0) + has_excused
    for (whose, _, reason), count in sorted(counts.items()):
        cases = f"{count} cases" if count > 1 else "1 case" if count else "no case"
        terminalreporter.write_line(f"{whose}: a rule excused {cases}: {reason}", yellow=not count)


class Discovery:
    """Finds the suites among the files that pytest walks."""

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
        # A folder with a lock is a suite even if its settings are gone: that must fail, not be passed over.
        name = file_path.name
        if name != SETTINGS and (name != LOCK or file_path.with_name(SETTINGS).is_file()):
            return None
        from tribunal.pytest_plugin.nodes import SuiteFile

        return SuiteFile.from_parent(parent, path=file_path)

    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        """Keep pytest out of a suite's cases, where it would take a hidden `test-1.txt` for a doctest."""
        if collection_path.name == "cases" and os.path.lexists(collection_path.with_name(SETTINGS)):
            return True
        return None


class Refusal:
    """Stands in for `Discovery` under an old pytest, which can then still run a project that has no suite."""

    def pytest_collect_file(self, path: Any) -> None:
        if path.basename in (SETTINGS, LOCK):
            raise pytest.UsageError(f"Tribunal needs pytest 7 or later to run the suite in {path.dirname!r}")
