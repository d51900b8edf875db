"""What each command costs on a usual suite and on a very large one."""

from __future__ import annotations

from programs import BUILT, TRIBUNAL, Suites
from timing import Job, process, race, show, table


def verbs(suites: Suites, size: int) -> dict[str, Job]:
    def tribunal(*words: str, says: str = "", code: int = 0) -> Job:
        return process(suites[size], TRIBUNAL, *words, says=says, code=code)

    reports = ["--json", "report.json", "--junit", "report.xml"]
    jobs = {
        "`check`": suites.check(size),
        "`check --no-oracle`": suites.check(size, "--no-oracle"),
        "`check`, nearly every case failing": tribunal(
            "check", "catalog", "--control", "hardcode-example", code=1
        ),
        "`check --json --junit`": suites.check(size, *reports),
        "`report --html`": tribunal("report", "report.json", "--html", "report.html"),
        "runner with the oracle, controls skipped": process(
            suites[size], BUILT / "with_tribunal", "--skip", "control", says="0 failed", WITH_ORACLE="1"
        ),
        "`diff` of one case": tribunal("diff", "catalog", "case-1234", says="PASS"),
        "`add` of one case, trying each control": suites.add(size),
        "`freeze`": tribunal("freeze", "catalog", says="already frozen"),
        "`coverage`": tribunal("coverage", "catalog"),
        "`controls`, one control": tribunal("controls", "catalog", "--control", "publish-prefix-after-error"),
    }
    return jobs


def show_table(suites: Suites) -> None:
    small, large = race(verbs(suites, 2_000), 5), race(verbs(suites, 100_000), 1)
    rows = [
        [name, show(small[name].seconds), show(large[name].seconds), f"{large[name].megabytes:.0f} MB"]
        for name in small
    ]
    others = {
        "`check`, a process per case": suites.check(2_000, "--", "normalizer", "catalog"),
        "`tribunal --version`": process(suites[2_000], TRIBUNAL, "--version"),
        "`normalizer catalog`, one file": process(suites[2_000], "normalizer", "catalog", "/dev/null"),
    }
    rows += [[name, show(cost.seconds), "", ""] for name, cost in race(others, 3).items()]
    table("Each command", ["command", "2,000 cases", "100,000 cases", "memory at 100,000"], rows)
