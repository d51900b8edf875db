"""Follows pytest's session: tells each suite which cases will run, and ends its program after the last."""

from __future__ import annotations

from collections.abc import Generator
from typing import Any

import pytest

from tribunal.pytest_plugin.batches import Batches

# A test with one of these marks may never run, so its case is not judged ahead of time.
MARKS_THAT_SKIP = {"skip", "skipif", "xfail"}


class SuiteTest(pytest.Item):
    """What the schedule knows of a test that belongs to a suite."""

    is_case = False

    def __init__(self, *, batches: Batches, test_id: str, **node: Any) -> None:
        super().__init__(**node)
        self.batches = batches
        self.test_id = test_id
        # `-k` then matches the id as `tribunal check` shows it.
        self.extra_keyword_matches.add(test_id)
        # For each rule, once a case has run: whose it is, its index, its reason, and whether it excused it.
        self.rules: list[tuple[str, int, str, bool]] = []
        # What its results add to the table of names, by the table's title.
        self.names: dict[str, list[Any]] = {}


class Schedule:
    """A plugin that is registered with the first suite, so that other projects never pay for its hooks."""

    def __init__(self, config: pytest.Config) -> None:
        self.is_distributed = hasattr(config, "workerinput")
        # The line for the summary, for each suite that has settings under `[compare]` or no oracle.
        self.remarks: dict[Batches, str] = {}
        self.positions: dict[pytest.Item, int] = {}
        self.last_positions: dict[Batches, int] = {}
        self.in_use: set[Batches] = set()

    @classmethod
    def of(cls, config: pytest.Config) -> Schedule:
        schedule: Schedule | None = config.pluginmanager.get_plugin("tribunal-schedule")
        if schedule is None:
            schedule = cls(config)
            config.pluginmanager.register(schedule, "tribunal-schedule")
        return schedule

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        for position, item in enumerate(session.items):
            self.positions[item] = position
            if not isinstance(item, SuiteTest):
                continue
            self.last_positions[item.batches] = position
            may_be_skipped = any(mark.name in MARKS_THAT_SKIP for mark in item.iter_markers())
            # A worker of xdist collects every test, but is not told ahead which of them it will be given.
            if item.is_case and not may_be_skipped and not self.is_distributed:
                item.batches.upcoming[item.test_id] = None

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: Any) -> Generator[None, Any, None]:
        outcome = yield
        # The line travels with the report, since under xdist the summary is written by another process.
        if isinstance(item, SuiteTest) and item.batches in self.remarks:
            outcome.get_result().tribunal_remarks = self.remarks[item.batches]
        if isinstance(item, SuiteTest) and item.rules and call.when == "call":
            outcome.get_result().tribunal_rules = item.rules
        if isinstance(item, SuiteTest) and item.names and call.when == "call":
            outcome.get_result().tribunal_names = item.names

    def pytest_runtest_teardown(self, item: pytest.Item, nextitem: pytest.Item | None) -> None:
        if isinstance(item, SuiteTest):
            self.in_use.add(item.batches)
        position = self.positions.get(nextitem, 0) if nextitem else len(self.positions)
        for batches in [it for it in self.in_use if self.last_positions.get(it, 0) < position]:
            self.in_use.remove(batches)
            batches.close()

    def pytest_sessionfinish(self) -> None:
        for batches in self.in_use.union(self.last_positions):
            batches.close()
