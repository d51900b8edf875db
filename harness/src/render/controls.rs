//! The output of `controls`.

use super::{BAD, GOOD, STRONG, count, field, put, some_of};
use crate::report::ControlsReport;

/// Each control, with up to `shown` of the cases that catch it.
pub fn report(report: &ControlsReport, shown: usize) -> String {
    let mut out = String::new();
    for control in &report.controls {
        let (word, style) = if control.is_caught() { ("CAUGHT", GOOD) } else { ("NOT CAUGHT", BAD) };
        let covers = (!control.covers.is_empty()).then(|| format!(" ({})", control.covers.join(", ")));
        let name = format!("{}::control::{}", report.suite, control.name);
        put!(out, "{style}{word}{style:#} {STRONG}{name}{STRONG:#}{}", covers.unwrap_or_default());
        out.extend(control.mistake.as_ref().map(|mistake| field("mistake", mistake)));
        if !control.caught_by.is_empty() {
            out += &field("caught by", some_of(control.caught_by.iter(), shown));
        }
        out.extend(control.problem().map(|problem| field("problem", problem)));
    }
    out + &super::loosening(&report.loosening, None)
}

/// The last line, for all suites together.
pub fn totals(reports: &[ControlsReport]) -> String {
    let controls = || reports.iter().flat_map(|report| &report.controls);
    let caught = controls().filter(|control| control.is_caught()).count();
    format!("{caught} of {} caught\n", count(controls().count(), "control"))
}
