//! The output of `freeze`.

use std::collections::BTreeMap;

use super::curation::objections;
use super::{GOOD, WARNING, count, detail, put, some_of};
use crate::report::{ContractChange, Extent, FreezeReport};
use crate::suite::lock::ChangeKind;
use crate::util::Status;

/// Unless all are asked for, how many changes of one kind are named, and how many answers are shown beside the new ones.
const SHOWN: usize = 10;

pub fn report(report: &FreezeReport, extent: Extent) -> String {
    let mut out = changes(report, extent) + &remarks(report, extent);
    let (name, version, cases) = (&report.suite, report.version, count(report.cases, "case"));
    let oracle = match report.excused {
        _ if !report.has_oracle => "there is no oracle".to_owned(),
        0 => "the oracle gives every answer".to_owned(),
        excused => format!("the oracle is known to be wrong on {excused}"),
    };
    if report.was_written {
        let is_plain = report.has_oracle && report.excused == 0;
        let oracle = if is_plain { String::new() } else { format!(", and {oracle}") };
        let answers = count(report.filled, "answer");
        put!(out, "{GOOD}froze{GOOD:#} {name} v{version}: {cases}, {answers} filled in{oracle}");
    } else if report.status() == Status::Success {
        put!(out, "{name} v{version} is already frozen: {cases}, and {oracle}");
    }
    if let Some(reason) = report.reason.as_ref().filter(|_| !report.changes.is_empty()) {
        put!(out, "\nA commit message for it:\n\n{}", commit_message(report, reason));
    }
    out
}

/// The text of the error that says why a freeze wrote nothing, if it was refused.
pub fn refusal(report: &FreezeReport) -> Option<String> {
    let nothing = if report.merged.is_empty() { "nothing" } else { "nothing but the merge" };
    objections(&report.objections, nothing).or(report.lacks_reason().then(|| {
        format!(
            "this would change the contract, so {nothing} was written; if that is meant, give --reason TEXT, and \
             {} becomes version {}",
            report.suite, report.version
        )
    }))
}

fn by_kind<'a>(
    changes: impl IntoIterator<Item = &'a ContractChange>,
) -> BTreeMap<ChangeKind, Vec<&'a ContractChange>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    changes.into_iter().for_each(|change| groups.entry(change.kind).or_default().push(change));
    groups
}

fn total(kind: ChangeKind, number: usize) -> String {
    let deed = match kind {
        ChangeKind::Setup => return format!("{} to settings and files", count(number, "change")),
        ChangeKind::Added => "added",
        ChangeKind::Renamed => "renamed or moved",
        ChangeKind::Input => "with another input",
        ChangeKind::Answer => "with another answer",
        ChangeKind::Remarks => "with other remarks",
        ChangeKind::Removed => "removed",
    };
    format!("{} {deed}", count(number, "case"))
}

/// The number of changes of each kind, if there are too many to take in one by one.
fn totals(report: &FreezeReport) -> Option<String> {
    let groups = by_kind(report.additions.iter().chain(&report.changes));
    let totals = Vec::from_iter(groups.iter().map(|(kind, changes)| total(*kind, changes.len())));
    (report.additions.len() + report.changes.len() > SHOWN).then(|| totals.join(", "))
}

fn changes(report: &FreezeReport, extent: Extent) -> String {
    let (mut out, shown) = (String::new(), extent.limit(SHOWN));
    let mut details_left = shown;
    for (style, changes) in [(anstyle::Style::new(), &report.additions), (WARNING, &report.changes)] {
        for changes in by_kind(changes).into_values() {
            for change in changes.iter().take(shown) {
                put!(out, "{style}{}{style:#}", change.summary);
                if let Some(it) = change.detail.as_ref().filter(|_| details_left > 0) {
                    out += &detail(it);
                    details_left -= 1;
                }
            }
            if changes.len() > shown {
                put!(out, "  and {} more, which --full lists", changes.len() - shown);
            }
        }
    }
    totals(report).inspect(|totals| put!(out, "in all: {totals}"));
    requirements(report).inspect(|ids| put!(out, "requirements touched: {ids}"));
    out
}

/// What is worth knowing, and does not stop a freeze.
fn remarks(report: &FreezeReport, extent: Extent) -> String {
    let mut out = String::new();
    let lock = (report.has_merged_lock && report.was_written).then(|| ("the lock".to_owned(), Vec::new()));
    for (file, lone) in report.merged.iter().chain(&lock) {
        let kept =
            (!lone.is_empty()).then(|| format!(", keeping {}", some_of(lone.iter(), extent.limit(SHOWN))));
        put!(out, "{GOOD}merged{GOOD:#} both sides of the conflict in {file}{}", kept.unwrap_or_default());
    }
    report.merge_choices.iter().for_each(|choice| put!(out, "{WARNING}review{WARNING:#} {choice}"));
    if !report.unused_files.is_empty() {
        let files = some_of(report.unused_files.iter(), extent.limit(SHOWN));
        put!(out, "{WARNING}no case uses{WARNING:#} {files}");
    }
    report.broken_controls.iter().for_each(|why| put!(out, "{WARNING}a control is broken:{WARNING:#} {why}"));
    if report.had_answers_and_no_lock {
        put!(
            out,
            "there was no lock, which is right for a new suite. If it ever had one, restore that from version control and freeze again"
        );
    }
    out
}

/// The ids of the requirements that the changes touch, if there are any.
fn requirements(report: &FreezeReport) -> Option<String> {
    (!report.requirements.is_empty()).then(|| some_of(report.requirements.iter(), usize::MAX))
}

fn commit_message(report: &FreezeReport, reason: &str) -> String {
    let FreezeReport { suite, version, changes, .. } = report;
    let mut lines =
        vec![format!("Change the {suite} contract to version {version}\n"), format!("Reason: {reason}\n")];
    lines.extend(requirements(report).map(|ids| format!("Requirements: {ids}\n")));
    lines.extend(totals(report).map(|totals| format!("In all: {totals}\n")));
    lines.extend(changes.iter().take(SHOWN).map(|change| format!("- {}", change.summary)));
    lines.extend((changes.len() > SHOWN).then(|| format!("- and {} more", changes.len() - SHOWN)));
    lines.join("\n")
}
