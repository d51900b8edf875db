//! The output of `coverage`.

use super::{BAD, FAINT, STRONG, count, put, some_of};
use crate::report::{BranchCoverage, CoverageReport, Extent};

/// How many cases of a requirement, and how many functions and lines of each, are shown unless all are asked for.
const CASES: usize = 2;
const FUNCTIONS: usize = 25;
const LINES: usize = 8;

/// Each requirement with some of its cases, the branches that have none, the gaps, and the totals.
pub fn report(report: &CoverageReport, extent: Extent) -> String {
    let (mut out, shown) = (String::new(), extent.limit(CASES));
    for it in &report.requirements {
        let controls = if it.controls.is_empty() {
            "no control".to_owned()
        } else {
            format!("controls: {}", it.controls.join(", "))
        };
        let (published, hidden) = (it.published.len(), it.hidden.len());
        put!(out, "- {STRONG}{}{STRONG:#}  {published} published, {hidden} hidden; {controls}", it.id);
        if it.has_case() {
            let cases: Vec<_> = it.published.iter().chain(&it.hidden).collect();
            put!(out, "    {FAINT}{}{FAINT:#}", some_of(cases.iter(), shown));
        }
    }
    out.extend(report.branches.as_ref().map(|it| missed_branches(it, extent)));
    report.gaps.iter().for_each(|gap| put!(out, "{BAD}GAP{BAD:#} {gap}"));
    let covered = report.requirements.iter().filter(|requirement| requirement.has_case()).count();
    if let Some(BranchCoverage { total, .. }) = &report.branches {
        put!(out, "{}: the cases reach {}", report.suite, super::fuzz::share(total.reached, total.total));
    }
    if !report.requirements.is_empty() {
        let requirements = count(report.requirements.len(), "requirement");
        put!(out, "{}: {covered} of {requirements} covered", report.suite);
    }
    out
}

fn missed_branches(coverage: &BranchCoverage, extent: Extent) -> String {
    let (mut out, lacking) =
        (String::new(), Vec::from_iter(coverage.functions.iter().filter(|it| !it.missed.is_empty())));
    for it in lacking.iter().take(extent.limit(FUNCTIONS)) {
        let title = format!("- {STRONG}{}:{} {}{STRONG:#}", it.file, it.line, it.name);
        if it.is_never_called() {
            put!(out, "{title}: never called");
            continue;
        }
        put!(out, "{title}: {} of its {} branches", it.branches - it.missed.len(), it.branches);
        for branch in it.missed.iter().take(extent.limit(LINES)) {
            put!(out, "  {:>6}  never {}: {FAINT}{}{FAINT:#}", branch.line, branch.never, branch.source);
        }
        if it.missed.len() > extent.limit(LINES) {
            put!(out, "          and {} more", it.missed.len() - LINES);
        }
    }
    if lacking.len() > extent.limit(FUNCTIONS) {
        put!(out, "and {}; --full shows them", count(lacking.len() - FUNCTIONS, "more function"));
    }
    if coverage.cut_short > 0 {
        let cases = count(coverage.cut_short, "case");
        put!(out, "{cases} ran too long to be followed to the end, and may reach more");
    }
    out
}
