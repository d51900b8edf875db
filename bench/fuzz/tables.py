"""Scores the searches on one set of ports, and prints Markdown tables."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import geometric_mean

from searches import TOOLS, Result

# A miss counts as this many times the budget, and this many times the time that it took.
MISS_PENALTY = 4
MILESTONES = (1_000, 10_000)


def table(title: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    print(f"\n### {title}\n")
    for row in [header, ["---"] * len(header), *rows]:
        print(f"| {' | '.join(row)} |", flush=True)


def name(result: Result) -> str:
    return f"{result.subject}/{result.mistake}"


def exposed(results: list[Result], limit: int) -> int:
    return sum(result.found_at is not None and result.found_at <= limit for result in results)


def mean_inputs(results: list[Result], budget: int) -> float:
    return geometric_mean(
        MISS_PENALTY * budget if result.found_at is None else result.found_at for result in results
    )


def mean_seconds(results: list[Result]) -> float:
    return geometric_mean(
        MISS_PENALTY * result.seconds if result.found_at is None else result.seconds for result in results
    )


def show_scores(title: str, by_tool: dict[str, list[Result]], budget: int, seeds: int) -> None:
    limits = [*(limit for limit in MILESTONES if limit < budget), budget]
    ours = by_tool.get("tribunal")
    rows = []
    for tool, results in by_tool.items():
        inputs, seconds = mean_inputs(results, budget), mean_seconds(results)
        ratios = ["", ""]
        if ours and tool != "tribunal":
            ratios = [f"{inputs / mean_inputs(ours, budget):.1f}×", f"{seconds / mean_seconds(ours):.1f}×"]
        counts = [f"{exposed(results, limit) / seeds:.1f}" for limit in limits]
        rows.append([TOOLS[tool], *counts, f"{inputs:,.0f}", f"{seconds:.2f} s", *ratios])
    costs = ["inputs to exposure", "processor time", "inputs ÷ Tribunal's", "time ÷ Tribunal's"]
    table(title, ["tool", *(f"exposed within {limit:,}" for limit in limits), *costs], rows)


def show_misses(ours: list[Result], seeds: int) -> None:
    misses = Counter(name(result) for result in ours if result.found_at is None)
    if misses:
        rows = [[mistake, f"{count} of {seeds}"] for mistake, count in misses.most_common()]
        table("Missed by Tribunal", ["mistake", "seeds"], rows)
    else:
        print("\nTribunal missed nothing.")


def show_each_mistake(by_tool: dict[str, list[Result]]) -> None:
    cells: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for tool, results in by_tool.items():
        for result in sorted(results, key=lambda result: result.seed):
            cells[name(result)][tool].append("miss" if result.found_at is None else f"{result.found_at:,}")
    rows = [[mistake, *(" / ".join(cells[mistake][tool]) for tool in by_tool)] for mistake in sorted(cells)]
    table("Inputs to exposure, seed by seed", ["mistake", *(TOOLS[tool] for tool in by_tool)], rows)


def show(set_name: str, results: list[Result], budget: int, verbose: bool) -> None:
    by_tool = {tool: own for tool in TOOLS if (own := [result for result in results if result.tool == tool])}
    seeds = len({result.seed for result in results})
    searches = "one seed" if seeds == 1 else f"the mean of {seeds} seeds"
    title = f"Fuzzing the {set_name} set: {len(set(map(name, results)))} mistakes, {searches}"
    show_scores(title, by_tool, budget, seeds)
    if "tribunal" in by_tool:
        show_misses(by_tool["tribunal"], seeds)
    if verbose:
        show_each_mistake(by_tool)
