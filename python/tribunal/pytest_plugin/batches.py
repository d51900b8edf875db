"""Has the selected cases of one suite judged in batches, a little ahead of the tests that need them."""

from __future__ import annotations

import os
import time
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from tribunal.pytest_plugin.program import CannotRun, Process, Program

# Batches start small and double while they take less than this, so that `-x` and Ctrl-C lose little work.
BATCH_SECONDS = 0.5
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
        self.size = SMALLEST_BATCH

    def case(self, case_id: str) -> Any:
        """The case's part of a report. It is given out once, so a test that is repeated is judged again."""
        if case_id not in self.judged:
            self.upcoming.pop(case_id, None)
            ids = [case_id, *islice(self.upcoming, self.size - 1)]
            start = time.monotonic()
            for case in self.judge(ids)["cases"]:
                self.judged[case["id"]] = case
                self.upcoming.pop(case["id"], None)
            is_quick = time.monotonic() - start < BATCH_SECONDS
            size = self.size * 2 if is_quick else self.size // 2
            self.size = max(SMALLEST_BATCH, min(size, LARGEST_BATCH))
        return self.judged.pop(case_id)

    def judge(self, ids: Sequence[str]) -> Any:
        """The suite's part of the report on these cases. With none, it is a report on the suite itself."""
        if self.has_failed:
            raise CannotRun(f"the suite {self.name} cannot run, as its first error says")
        try:
            self.process = self.process or Process(self.program, self.suite, self.flags)
            report = self.process.judge(ids)
            if report["digests"]["selection"] != self.selection:
                raise CannotRun(f"the cases of {self.name} changed after pytest collected them; run it again")
        except BaseException as error:
            # After Ctrl-C or a timeout an answer may still come, and it must not be taken for the next one.
            self.has_failed = isinstance(error, CannotRun)
            if self.process:
                self.process.interrupt()
            self.close()
            raise
        return report

    def close(self) -> None:
        process, self.process = self.process, None
        if process:
            process.close()
