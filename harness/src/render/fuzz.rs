//! The output of `fuzz`. All that depends on the clock is kept apart, so that stdout is the same for a seed.

use std::time::Duration;

use indicatif::HumanCount;

use super::{BAD, GOOD, STRONG, WARNING, count, detail, field, put};
use crate::report::{Ending, FindingReport, FuzzReport, Tally};
use crate::util::Status;

pub fn report(report: &FuzzReport) -> String {
    let mut out = String::new();
    for (number, it) in (1..).zip(&report.findings) {
        put!(out, "\n{BAD}FINDING {number}{BAD:#} {STRONG}{}{STRONG:#}", it.detail.symptom);
        put!(out, "{}", finding(it));
    }
    if report.was_to_save && !report.findings.is_empty() {
        out += &saving(report);
    }
    match report.ending {
        Ending::AsPlanned => {}
        Ending::Interrupted => put!(out, "{WARNING}interrupted{WARNING:#}"),
        Ending::Failed => put!(out, "{WARNING}ended early{WARNING:#} at an error"),
        Ending::Hang => {
            put!(out, "{WARNING}ended early{WARNING:#} at a timeout, since each one costs so long")
        }
        Ending::Plenty => {
            put!(out, "{WARNING}ended early{WARNING:#}, with much going wrong: fix these, then run again")
        }
    }
    out += &super::loosening(&report.loosening, Some(count(report.tally.loosened as usize, "input")));
    let Tally { same, different, passed_over, .. } = report.tally;
    put!(
        out,
        "{same} agree, {different} differ, {passed_over} passed over: {}",
        count(report.findings.len(), "finding")
    );
    out
}

/// How fast a search is going.
pub fn pace(inputs: u64, behaviours: usize, elapsed: Duration) -> String {
    let seconds = elapsed.as_secs_f64();
    let rate = HumanCount((inputs as f64 / seconds) as u64);
    format!("{} inputs in {seconds:.1}s, {rate} a second, {behaviours} behaviours", HumanCount(inputs))
}

fn finding(finding: &FindingReport) -> String {
    let mut out = detail(&finding.detail);
    if !finding.is_repeatable {
        out += &field("note", "asked again, the two agree, so earlier inputs or chance play a part");
    } else if !finding.is_shrunk {
        out += &field("note", "shrinking was cut short, so a smaller input may show it");
    }
    if finding.oracle_faults {
        out +=
            &field("note", "the oracle faults: mend it, or if this is how it declines, say so in suite.toml");
    }
    out + &field("replay", &finding.replay)
}

fn saving(report: &FuzzReport) -> String {
    let (mut out, not_saved) = (String::new(), format!("{WARNING}not saved:{WARNING:#}"));
    let Some(saved) = &report.saved else {
        let has_drifted = report.problems.last().is_some_and(|it| it.status == Status::Untrusted);
        let reason =
            if has_drifted { "no answer is frozen from an oracle that has drifted" } else { "see the error" };
        return format!("{not_saved} {reason}\n");
    };
    for (number, _) in (1..).zip(&report.findings).filter(|(_, finding)| !finding.oracle_answers) {
        put!(out, "{not_saved} finding {number}, since the oracle gives no answer to freeze");
    }
    saved
        .repeats
        .iter()
        .for_each(|repeat| put!(out, "{not_saved} a finding that is already the case {}", repeat.of));
    saved.added.iter().for_each(|id| put!(out, "{GOOD}saved{GOOD:#} {id}"));
    out
}
