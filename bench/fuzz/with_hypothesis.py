"""Searches for mistakes with Hypothesis. Usage, in a subject's folder: REPORT BUDGET SEED MISTAKE...

Hypothesis is not guided by what a port does, so one search serves all of the mistakes. Each is charged the
processor time up to its exposure, less what the other ports took to load and to run.
"""

from __future__ import annotations

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

import hypothesis  # type: ignore[import-not-found, unused-ignore]
import peer


class Search:
    def __init__(self, report: str, budget: int, mistakes: list[str]) -> None:
        self.report = report
        self.budget = budget
        self.calls = 0
        self.results: dict[str, object] = {}
        self.port_seconds = dict.fromkeys(mistakes, 0.0)
        self.oracle = peer.load("oracle")
        self.unexposed: dict[str, peer.Function] = {}
        for mistake in mistakes:
            with self.charged_to(mistake):
                self.unexposed[mistake] = peer.load(mistake)

    @contextmanager
    def charged_to(self, mistake: str) -> Iterator[None]:
        # There is only one thread, and its clock stays exact while the deadline's timer is running.
        start = time.thread_time()
        yield
        self.port_seconds[mistake] += time.thread_time() - start

    def record(self, mistake: str, found_at: int | None) -> None:
        others = sum(self.port_seconds.values()) - self.port_seconds[mistake]
        self.results[mistake] = {"found_at": found_at, "seconds": time.thread_time() - others}
        del self.unexposed[mistake]

    def compare(self, arguments: peer.Arguments) -> None:
        self.calls += 1
        answer = peer.expected(self.oracle, arguments)
        for mistake, port in list(self.unexposed.items()):
            with self.charged_to(mistake):
                exposed = peer.differs(port, arguments, answer)
            if exposed:
                self.record(mistake, self.calls)
        if self.calls == self.budget or not self.unexposed:
            self.finish()

    def finish(self) -> NoReturn:
        for mistake in list(self.unexposed):
            self.record(mistake, None)
        peer.finish(self.report, self.results)


def main(report: str, budget: int, seed: int, mistakes: list[str]) -> None:
    peer.prepare()
    search = Search(report, budget, mistakes)
    strategies = map(hypothesis.strategies.from_type, peer.argument_types(search.oracle))

    def compare(arguments: peer.Arguments) -> None:
        search.compare(arguments)

    test = hypothesis.given(hypothesis.strategies.tuples(*strategies))(compare)
    for arguments in peer.seeds(search.oracle):
        test = hypothesis.example(arguments)(test)
    settings = hypothesis.settings(
        max_examples=budget,
        database=None,
        deadline=None,
        derandomize=False,
        phases=[hypothesis.Phase.explicit, hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    hypothesis.seed(seed)(settings(test))()
    # Hypothesis returns before the budget is spent if the types have no more values.
    search.finish()


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]), sys.argv[4:])
