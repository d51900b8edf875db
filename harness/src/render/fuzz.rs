//! The output of `fuzz`. All that depends on the clock is kept apart, so that stdout is the same for a seed.

use std::time::Duration;

use super::{BAD, GOOD, STRONG, WARNING, causes, count, detail, field, put, thousands};
use super::{checklist, confinement, cost, names};
use crate::report::{Ending, Extent, FindingReport, FuzzReport, Tally, group_by};
use crate::util::Status;

/// How many failing cases are shown in full.
const IN_FULL: usize = 10;

pub fn report(report: &FuzzReport, extent: Extent) -> String {
    let mut out = names::table(&report.names);
    let (in_full, rest) =
        report.failing_cases.split_at(report.failing_cases.len().min(extent.limit(IN_FULL)));
    for case in in_full {
        put!(out, "\n{BAD}FAIL{BAD:#} {STRONG}{}{STRONG:#}", case.id);
        out.extend(case.detail.as_ref().map(detail));
    }
    if !rest.is_empty() {
        let groups =
            group_by(rest, |case| case.detail.as_ref().map(|it| it.symptom.clone()).unwrap_or_default());
        let groups =
            groups.iter().map(|(title, cases)| (title.as_str(), cases.iter().map(|it| &it.id).collect()));
        put!(out, "\n{BAD}FAIL{BAD:#} {} more, by likely cause:", rest.len());
        out += &causes::summary(groups.collect());
    }
    for (number, it) in (1..).zip(&report.findings).filter(|(_, finding)| finding.gap.is_none()) {
        put!(out, "\n{BAD}FINDING {number}{BAD:#} {STRONG}{}{STRONG:#}", it.detail.symptom);
        put!(out, "{}", finding(it));
    }
    if !out.is_empty() && !out.ends_with("\n\n") && !report.names.is_empty() {
        out.push('\n');
    }
    out + &remarks(report, extent) + &totals(report) + "\n"
}

/// All that follows the findings, but for the last line.
pub fn remarks(report: &FuzzReport, extent: Extent) -> String {
    let mut out = String::new();
    if report.more_findings > 0 {
        put!(
            out,
            "and {} more with the same symptoms: mend these, or list them under [[rule]], and run again; --full shows them",
            report.more_findings
        );
    }
    let gaps = report.findings.iter().filter_map(|it| Some((it.gap.as_ref()?, it.detail.input.as_str())));
    out += &checklist::gaps(&Vec::from_iter(gaps), extent);
    if report.was_to_save && !report.findings.is_empty() {
        out += &saving(report);
    }
    let early = format!("{WARNING}ended early{WARNING:#}");
    match report.ending {
        Ending::AsPlanned if report.untried_seeds > 0 => {
            let late = format!("{WARNING}out of time{WARNING:#}");
            let cases = count(report.untried_seeds, "case");
            put!(out, "{late} before the search had started from {cases}; give it more --time")
        }
        Ending::AsPlanned => {}
        Ending::Exhausted => put!(out, "{early}, since no further input could be made"),
        Ending::Interrupted => put!(out, "{WARNING}interrupted{WARNING:#}"),
        Ending::Failed => put!(out, "{early} at an error"),
        Ending::Hang => put!(out, "{early} at a timeout, since each one costs so long"),
        Ending::Plenty => put!(out, "{early}, since nearly every input differs: mend these, then run again"),
    }
    let label = format!("{WARNING}left open:{WARNING:#}");
    if report.names.len() > 1 {
        for name in &report.names {
            out += &confinement::doubts(&name.doubts, &format!("{label} {}:", name.name), "input");
        }
    } else {
        out += &confinement::doubts(&report.doubts, &label, "input");
    }
    names::open(&report.names, "add a case", extent).lines().for_each(|line| put!(out, "{label} {line}"));
    out.extend(report.cost.as_ref().map(cost::speed_line));
    out += &cost::lines(report.names.iter().flat_map(|name| &name.cost).chain(&report.cost));
    out += &names::omissions(&report.omissions, extent);
    out += &names::port_probes(&report.port_coverage);
    out += &confinement::enforcer(report.enforcer);
    out += &super::loosening(&report.loosening, Some(count(report.tally.loosened as usize, "input")));
    out += &super::rules(&report.rules, "input");
    // A table of names has a column for this.
    if let Some(port) = report.tally.port_branches.filter(|_| report.names.is_empty()) {
        put!(out, "the port's branches: {} of {} reached", port.reached, port.total);
    }
    let reach = report.tally.branches.map(|it| format!(", reaching {}", share(it.reached, it.total)));
    put!(out, "{} compared{}", count(report.tally.compared() as usize, "input"), reach.unwrap_or_default());
    out
}

pub fn totals(report: &FuzzReport) -> String {
    let Tally { same, different, known, passed_over, .. } = report.tally;
    let known = if known > 0 { format!(", {known} known") } else { String::new() };
    let cases = if report.failing_cases.is_empty() {
        String::new()
    } else {
        format!("{} and ", count(report.failing_cases.len(), "failing case"))
    };
    let findings = count(report.findings.len() + report.more_findings, "finding");
    format!("{same} agree, {different} differ{known}, {passed_over} passed over: {cases}{findings}")
}

/// How much of the oracle's code has run. It is rounded down, so that one branch short does not read as all.
pub fn share(reached: usize, total: usize) -> String {
    let branches = if total == 1 { "branch" } else { "branches" };
    format!("{reached} of the oracle's {total} {branches} ({}%)", 100 * reached / total.max(1))
}

/// How fast a search is going.
pub fn pace(inputs: u64, elapsed: Duration) -> String {
    let seconds = elapsed.as_secs_f64();
    let (noun, rate) = (if inputs == 1 { "input" } else { "inputs" }, (inputs as f64 / seconds) as u64);
    format!("{} {noun} in {seconds:.1}s, {} a second", thousands(inputs), thousands(rate))
}

fn finding(finding: &FindingReport) -> String {
    let notes = String::from_iter(notes(finding).into_iter().map(|note| field("note", note)));
    let replay = if finding.replay.is_empty() { String::new() } else { field("replay", &finding.replay) };
    let others = (!finding.also_in.is_empty()).then(|| field("also in", finding.also_in.join(", ")));
    detail(&finding.detail) + &others.unwrap_or_default() + &notes + &replay
}

pub const NOT_REPEATABLE: &str = "asked again, the two agree, so earlier inputs or chance play a part";

pub fn notes(finding: &FindingReport) -> Vec<&'static str> {
    let mut notes = Vec::new();
    if !finding.is_repeatable {
        notes.push(NOT_REPEATABLE);
    } else if !finding.is_shrunk {
        notes.push("shrinking was cut short, so a smaller input may show it");
    }
    if finding.oracle_faults {
        notes.push("the oracle faults: mend it, or if this is how it declines, say so with `rejects` or `reject_exit` in suite.toml");
    }
    notes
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
    for repeat in &saved.repeats {
        put!(out, "{not_saved} a finding that is already the case {}", repeat.of);
    }
    out += &confinement::withheld(&saved.withheld);
    saved.added.iter().for_each(|id| put!(out, "{GOOD}saved{GOOD:#} {id}"));
    out
}
