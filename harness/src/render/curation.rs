//! The output of `add`, and the objections that it shares with `freeze`.

use super::{BAD, GOOD, WARNING, count, detail, message, plain, put, some_of};
use crate::report::{AddReport, Addition, CandidateResult, ControlsCaught, Objection};

/// How many items any list names.
const SHOWN: usize = 10;
/// How many objections are shown with their answers, and how many at all.
const OBJECTIONS_SHOWN: usize = 5;
const OBJECTIONS_LISTED: usize = 100;

/// The objections as the text of one error, if there are any. `what` was written.
pub fn objections(objections: &[Objection], what: &str) -> Option<String> {
    (!objections.is_empty())
        .then(|| format!("{what} was written, because of the oracle's answers:\n{}", list(objections)))
}

/// The same for the inputs that `add` left out, while it added the others.
pub fn left_out(Addition { left_out, invalid, .. }: &Addition) -> Option<String> {
    let total = left_out.len() + invalid.len();
    let lines = String::from_iter(invalid.iter().take(OBJECTIONS_LISTED).map(|why| format!("{why}\n")));
    (total > 0).then(|| format!("{} could not be added:\n{lines}{}", count(total, "input"), list(left_out)))
}

fn list(objections: &[Objection]) -> String {
    let mut out = String::new();
    for (index, objection) in objections.iter().take(OBJECTIONS_LISTED).enumerate() {
        put!(out, "{}: {}", objection.case, objection.reason);
        if index < OBJECTIONS_SHOWN {
            out.extend(objection.detail.as_ref().map(|it| plain(&detail(it))));
        }
        let is_new =
            |advice: &&String| !objections[..index].iter().any(|it| it.advice.as_ref() == Some(advice));
        objection.advice.iter().filter(is_new).for_each(|advice| put!(out, "{advice}"));
    }
    if objections.len() > OBJECTIONS_LISTED {
        put!(out, "and {} more", objections.len() - OBJECTIONS_LISTED);
    }
    out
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
