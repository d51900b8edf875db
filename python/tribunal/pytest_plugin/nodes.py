"""A suite as pytest's collectors and tests. Every verdict and every text comes from the program's report."""

from __future__ import annotations

import os
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pytest

from tribunal.pytest_plugin.batches import Batches
from tribunal.pytest_plugin.program import CannotRun, Program
from tribunal.pytest_plugin.schedule import Schedule, SuiteTest


class Entry(NamedTuple):
    """A test that is yet to be made."""

    # The names of the groups that it is in, from the collector at hand down, and then its own.
    names: Sequence[str]
    kind: type[Reported]
    test_id: str
    location: Any = None


def node_names(test_id: str) -> list[str]:
    """An id's parts after the suite's name. What pytest would take for syntax in a node id is spelled out."""
    return [part.replace("::", r"\x3a\x3a").replace("[", r"\x5b") for part in test_id.split("::", 3)[1:]]


def children(parent: pytest.Collector, batches: Batches, entries: Sequence[Entry]) -> Iterator[Any]:
    """A collector for each group among the entries, and then a test for each that is in no group."""
    groups: dict[str, list[Entry]] = {}
    for entry in entries:
        if len(entry.names) > 1:
            groups.setdefault(entry.names[0], []).append(entry._replace(names=entry.names[1:]))
    for name, members in groups.items():
        yield Group.from_parent(parent, name=name, batches=batches, entries=members)
    for names, kind, test_id, location in entries:
        if len(names) == 1:
            yield kind.from_parent(parent, name=names[0], batches=batches, test_id=test_id, written=location)


class SuiteFile(pytest.File):
    """A `suite.toml`."""

    def collect(self) -> Iterator[Any]:
        try:
            program = Program(self.config)
            listing = program.list_cases(self.path.parent)
        except CannotRun as error:
            raise self.CollectError(str(error)) from None
        schedule = Schedule.of(self.config)
        candidates = dict.fromkeys(self.config.getoption("tribunal_candidate"))
        flags = [f"--candidate={name}" for name in candidates]
        if schedule.is_distributed:
            # The other cores are for xdist's other workers.
            flags.append("--jobs=1")
        batches = Batches(program, self.path.parent, flags, listing)
        remarks = [f"[compare] {', '.join(listing['loosening'])}"] if listing["loosening"] else []
        remarks += [] if listing["has_oracle"] else ["no oracle: only the frozen answers were replayed"]
        if remarks:
            schedule.remarks[batches] = f"{listing['name']}: {'; '.join(remarks)}"
        entries = [Entry(node_names(it["id"]), Case, it["id"], it["location"]) for it in listing["cases"]]
        for test_id in [*listing["removed"], f"{listing['name']}::lock"]:
            entries.append(Entry(node_names(test_id), Lock, test_id))
        return children(self, batches, entries)


class Group(pytest.Collector):
    """The published cases, the hidden ones, or those of one manifest."""

    def __init__(self, *, batches: Batches, entries: Sequence[Entry], **node: Any) -> None:
        super().__init__(**node)
        self.batches = batches
        self.entries = entries

    def collect(self) -> Iterator[Any]:
        return children(self, self.batches, self.entries)


class Failure(Exception):
    """A test's failure, as the program worded it."""


class Reported(SuiteTest):
    """A test that shows its part of a report."""

    def __init__(self, *, written: Any, **node: Any) -> None:
        super().__init__(**node)
        # The manifest and line of a published case.
        self.written = written
        self.report: Any = None

    @abstractmethod
    def fetch(self) -> Any:
        """Ask the program for this test's part of a report."""

    def setup(self) -> None:
        """The program is asked here, so that pytest counts a run that cannot start as an error."""
        try:
            self.report = self.fetch()
        except CannotRun as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None

    def teardown(self) -> None:
        self.report = None

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if isinstance(excinfo.value, (Failure, pytest.xfail.Exception)):
            return str(excinfo.value)
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path | str, int, str]:
        # pytest counts lines from 0, and needs one to report a test that a mark skips.
        if self.written is None:
            return self.path, 0, self.test_id
        manifest = os.path.join(self.batches.program.folder, self.written["file"])
        return manifest, self.written["line"] - 1, self.test_id


class Case(Reported):
    """One case, before the oracle and the candidates."""

    is_case = True

    def fetch(self) -> Any:
        return self.batches.case(self.test_id)

    def runtest(self) -> None:
        name, candidates = self.batches.name, self.batches.candidates
        self.rules = []
        for candidate, result in zip(candidates, self.report["results"]):
            whose = f"{name} [{candidate['name']}]" if len(candidates) > 1 else name
            if "names" in result:
                self.names[whose] = result["names"]
            for index, rule in enumerate(candidate.get("rules", ())):
                self.rules.append((whose, index, rule["reason"], index in result.get("rules", ())))
        results = [result for result in self.report["results"] if result["standing"] != "passed"]
        untrusted = [self.report["message"]] if "message" in self.report else []
        if not results and not untrusted:
            return
        if not untrusted and all(result["standing"] == "known-failure" for result in results):
            # Under `--runxfail` this call returns, and the test fails.
            pytest.xfail("; ".join(result.get("known_reason", "a known failure") for result in results))
        raise Failure("\n\n".join([*(result["message"] for result in results), *untrusted]))


class Lock(Reported):
    """All that fails `tribunal check` and belongs to no case. It also stands for a case that is gone."""

    def fetch(self) -> Any:
        return self.batches.whole_suite()

    def runtest(self) -> None:
        if "message" in self.report:
            raise Failure(self.report["message"])
