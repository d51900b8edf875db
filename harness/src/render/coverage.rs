//! The output of `coverage`.

use super::{BAD, FAINT, STRONG, count, put, some_of};
use crate::report::CoverageReport;

/// Each requirement with up to `shown` of its cases, then the gaps and a total.
pub fn report(report: &CoverageReport, shown: usize) -> String {
    let mut out = String::new();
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
    report.gaps.iter().for_each(|gap| put!(out, "{BAD}GAP{BAD:#} {gap}"));
    let covered = report.requirements.iter().filter(|requirement| requirement.has_case()).count();
    put!(out, "{}: {covered} of {} covered", report.suite, count(report.requirements.len(), "requirement"));
    out
}
