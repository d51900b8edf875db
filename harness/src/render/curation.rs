//! The output of `add` and `freeze`.

use super::{BAD, GOOD, WARNING, count, detail, message, plain, put, some_of};
use crate::report::{AddReport, Addition, CandidateResult, ControlsCaught, FreezeReport, Objection};
use crate::util::Status;

/// How many items any list names, and how many changed answers are shown beside the new ones.
const SHOWN: usize = 10;
const OBJECTIONS_SHOWN: usize = 5;

/// The objections as the text of one error, if there are any.
pub fn objections(objections: &[Objection]) -> Option<String> {
    let mut out = "nothing was written, because of the oracle's answers:\n".to_owned();
    for objection in objections.iter().take(OBJECTIONS_SHOWN) {
        put!(out, "{}: {}", objection.case, objection.reason);
        out.extend(objection.detail.as_ref().map(|it| plain(&detail(it))));
        objection.advice.iter().for_each(|advice| put!(out, "{advice}"));
    }
    if objections.len() > OBJECTIONS_SHOWN {
        put!(out, "and {} more", objections.len() - OBJECTIONS_SHOWN);
    }
    (!objections.is_empty()).then_some(out)
}

pub fn add(report: &AddReport) -> String {
    let Addition { added, repeats, .. } = &report.addition;
    if added.is_empty() {
        return String::new();
    }
    let mut out = format!("{GOOD}added{GOOD:#} {}\n", some_of(added.iter(), SHOWN));
    out.extend(report.detail.as_ref().map(detail));
    if !repeats.is_empty() {
        let repeats = repeats.iter().map(|repeat| format!("{} (as {})", repeat.id, repeat.of));
        put!(out, "{WARNING}refused{WARNING:#} as repeats: {}", some_of(repeats, SHOWN));
    }
    let not_tried = |why: &String| format!("{WARNING}not tried:{WARNING:#} {}\n", message(why));
    out.extend(report.candidates.iter().map(|result| result.as_ref().map_or_else(not_tried, candidate)));
    out.extend(report.controls.iter().map(|result| result.as_ref().map_or_else(not_tried, controls)));
    out
}

fn candidate(CandidateResult { name, differing, detail: first }: &CandidateResult) -> String {
    if differing.is_empty() {
        return format!("the candidate {name} {GOOD}agrees{GOOD:#}\n");
    }
    let (ids, first) = (some_of(differing.iter(), SHOWN), first.as_ref().map(detail).unwrap_or_default());
    format!("the candidate {name} {BAD}differs{BAD:#} on {ids}\n{first}")
}

fn controls(ControlsCaught { caught, total }: &ControlsCaught) -> String {
    let names = if caught.is_empty() { String::new() } else { format!(": {}", caught.join(", ")) };
    format!("this catches {} of {}{names}\n", caught.len(), count(*total, "control"))
}

pub fn freeze(report: &FreezeReport) -> String {
    let mut out = changes(report);
    let (name, version, cases) = (&report.suite, report.version, count(report.cases, "case"));
    if report.was_written {
        put!(
            out,
            "{GOOD}froze{GOOD:#} {name} v{version}: {cases}, {} filled in",
            count(report.filled, "answer")
        );
    } else if report.status() == Status::Success {
        put!(out, "{name} v{version} is already frozen: {cases}, and the oracle gives every answer");
    }
    if let Some(reason) = report.reason.as_ref().filter(|_| !report.changes.is_empty()) {
        put!(out, "\nA commit message for it:\n\n{}", commit_message(report, reason));
    }
    out
}

/// The text of the error that says why a freeze wrote nothing, if it was refused.
pub fn freeze_refusal(report: &FreezeReport) -> Option<String> {
    objections(&report.objections).or(report.lacks_reason().then(|| {
        format!(
            "this would change the contract, so nothing was written; if that is meant, give --reason TEXT, and \
             {} becomes version {}",
            report.suite, report.version
        )
    }))
}

fn changes(report: &FreezeReport) -> String {
    let mut out = String::new();
    report.additions.iter().take(SHOWN).for_each(|line| put!(out, "{line}"));
    if report.additions.len() > SHOWN {
        put!(out, "added: {} more", report.additions.len() - SHOWN);
    }
    let mut room = SHOWN;
    for change in &report.changes {
        put!(out, "{WARNING}{}{WARNING:#}", change.summary);
        if let Some(it) = change.detail.as_ref().filter(|_| room > 0) {
            out += &detail(it);
            room -= 1;
        }
    }
    if !report.requirements.is_empty() {
        put!(out, "requirements touched: {}", requirements(report));
    }
    out
}

fn requirements(report: &FreezeReport) -> String {
    Vec::from_iter(report.requirements.iter().cloned()).join(", ")
}

fn commit_message(report: &FreezeReport, reason: &str) -> String {
    let FreezeReport { suite, version, changes, .. } = report;
    let mut lines =
        vec![format!("Change the {suite} contract to version {version}\n"), format!("Reason: {reason}\n")];
    lines.extend(
        (!report.requirements.is_empty()).then(|| format!("Requirements: {}\n", requirements(report))),
    );
    lines.extend(changes.iter().take(SHOWN).map(|change| format!("- {}", change.summary)));
    lines.extend((changes.len() > SHOWN).then(|| format!("- and {} more", changes.len() - SHOWN)));
    lines.join("\n")
}
