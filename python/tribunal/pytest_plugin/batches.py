"""Has the selected cases of one suite judged in batches, a little ahead of the tests that need them."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from tribunal.pytest_plugin.program import CannotRun, Process, Program

# Batches start small and double while the wait for one is under this, so that `-x` wastes little work.
WAIT_SECONDS = 0.5
SMALLEST_BATCH = max(8, os.cpu_count() or 1)
LARGEST_BATCH = 2048


class Batches:
    """One suite's program, which is started when a test first needs it, and the results not yet reported."""

    def __init__(self, program: Program, suite: Path, flags: Sequence[str], listing: Any) -> None:
        self.program = program
        self.suite = suite
        self.flags = flags
        self.name: str = listing["name"]
        self.selection: str = listing["selection"]
        self.process: Process | None = None
        self.has_failed = False
        # The ids of the cases that are expected to run and are not yet judged, in their order.
        self.upcoming: dict[str, None] = {}
        self.judged: dict[str, Any] = {}
        # What the last report said of the candidates, among which are their rules.
        self.candidates: list[Any] = []
        # The batch that the program is working on. There is never more than one.
        self.asked: list[str] | None = None
        self.size = SMALLEST_BATCH

    def case(self, case_id: str) -> Any:
        """The case's part of a report. It is given out once, so a test that is repeated is judged again."""
        with self.talking():
            if case_id not in self.judged and self.asked:
                self.receive()
            if case_id not in self.judged:
                self.upcoming.pop(case_id, None)
                self.ask([case_id, *islice(self.upcoming, self.size - 1)])
                self.receive()
            # The program judges the next batch while pytest reports this one.
            if self.upcoming and not self.asked:
                self.ask(list(islice(self.upcoming, self.size)))
        return self.judged.pop(case_id)

    def whole_suite(self) -> Any:
        """A report on no case, which has all the problems of the suite itself."""
        with self.talking():
            if self.asked:
                self.receive()
            self.ask([])
            return self.receive()

    @contextmanager
    def talking(self) -> Iterator[None]:
        """Whatever interrupts this block ends the program, so that no answer is taken for a later one's."""
        if self.has_failed:
            raise CannotRun(f"the suite {self.name} cannot run, as its first error says")
        try:
            yield
        except BaseException as error:
            # After another plugin's timeout, the next test may start the program again.
            self.has_failed = isinstance(error, CannotRun)
            self.close()
            raise

    def ask(self, ids: list[str]) -> None:
        self.process = self.process or Process(self.program, self.suite, self.flags)
        self.asked = ids
        self.process.write(ids)

    def receive(self) -> Any:
        """Wait for the report on the batch that was asked for, and give the suite's part of it."""
        assert self.process
        start = time.monotonic()
        (report,) = self.process.read()["suites"]
        size = self.size * 2 if time.monotonic() - start < WAIT_SECONDS else self.size // 2
        self.size = max(SMALLEST_BATCH, min(size, LARGEST_BATCH))
        if report["digests"]["selection"] != self.selection:
            raise CannotRun(f"the cases of {self.name} changed after pytest collected them; run it again")
        if [case["id"] for case in report["cases"]] != self.asked:
            raise CannotRun("Tribunal reported on other cases than it was asked for")
        self.asked = None
        self.candidates = report["candidates"]
        for case in report["cases"]:
            self.judged[case["id"]] = case
            self.upcoming.pop(case["id"], None)
        return report

    def close(self) -> None:
        process, is_busy = self.process, self.asked is not None
        self.process = self.asked = None
        if process:
            if is_busy:
                process.interrupt()
            process.close()
