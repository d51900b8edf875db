//! The output of `diff`. Candidates that give the same answer are shown together.

use super::{BAD, GOOD, NO_ORACLE, STRONG, WARNING, detail, heading, put};
use crate::judge::{Agreement, Verdict};
use crate::report::{CandidateDiff, DiffReport, Extent, group_by};

/// Unless all are wanted, how many disagreements are shown in full, and how many are listed.
const IN_FULL: usize = 10;
const LISTED: usize = 500;

pub fn report(report: &DiffReport, extent: Extent) -> String {
    let is_case = report.candidates.iter().any(|it| it.case.is_some());
    let mut out = if is_case { case(report) } else { inputs(report, extent) };
    let loosened = report.candidates.iter().map(|it| it.loosened).sum::<usize>();
    out += &super::loosening(&report.loosening, Some(loosened.to_string()));
    match &report.first {
        Some(name) => put!(out, "no oracle: the others were compared with the first candidate, {name}"),
        None if !report.has_oracle => put!(out, "{NO_ORACLE}"),
        None => {}
    }
    out.extend(report.candidates.iter().filter(|_| !is_case).map(|it| totals(it, &whose(report, [it]))));
    out
}

/// The names in brackets, unless there could be no other.
fn whose<'a>(report: &DiffReport, group: impl IntoIterator<Item = &'a CandidateDiff>) -> String {
    let names = Vec::from_iter(group.into_iter().map(|it| it.name.as_str()));
    let is_lone = report.candidates.len() == 1 && report.first.is_none();
    if is_lone { String::new() } else { format!(" [{}]", names.join(", ")) }
}

/// Each wrong answer in full. Beside any of those, the candidates that pass take one line.
fn case(report: &DiffReport) -> String {
    let cases = report.candidates.iter().filter_map(|it| Some((it, it.case.as_ref()?)));
    let (mut out, mut groups) =
        (String::new(), group_by(cases, |(_, it)| format!("{:?}", (it.verdict, it.failure))));
    groups.sort_by_key(|(_, group)| group[0].1.verdict == Verdict::Pass);
    for (_, group) in &groups {
        let (it, whose) = (group[0].1, whose(report, group.iter().map(|(candidate, _)| *candidate)));
        let (word, style) = if it.verdict == Verdict::Pass { ("PASS", GOOD) } else { ("FAIL", BAD) };
        put!(out, "{style}{word}{style:#} {STRONG}{}{STRONG:#}{whose}", it.case.id);
        if it.verdict != Verdict::Pass || groups.len() == 1 {
            let verdict = match it.verdict {
                Verdict::Pass if it.oracle_is_excused => "the candidate is right",
                verdict => verdict.describe(),
            };
            let excuse = if it.oracle_is_excused { "; the oracle is known to be wrong" } else { "" };
            out += &heading(&it.case, &format!("{verdict}{excuse}"));
            out.extend(it.detail.as_ref().map(detail));
        }
    }
    out
}

fn inputs(report: &DiffReport, extent: Extent) -> String {
    let groups_at = |index: usize| {
        let answers = report.candidates.iter().map(move |it| (it, &it.inputs[index]));
        let shown = answers.filter_map(|(candidate, input)| Some((candidate, input, input.detail.as_ref()?)));
        group_by(shown, |(_, input, _)| format!("{:?}", (input.agreement, input.failure)))
    };
    let (mut out, count) = (String::new(), report.candidates.first().map_or(0, |it| it.inputs.len()));
    for (index, (_, group)) in (0..count).flat_map(groups_at).enumerate() {
        let ((_, input, it), whose) =
            (group[0], whose(report, group.iter().map(|(candidate, ..)| *candidate)));
        let (word, style) = match input.agreement {
            Agreement::Same => ("SAME", GOOD),
            Agreement::Different => ("DIFFERS", BAD),
            Agreement::PassedOver => ("PASSED OVER", WARNING),
        };
        if index < extent.limit(LISTED) {
            put!(out, "{style}{word}{style:#} {STRONG}{}{STRONG:#}{whose}: {}", input.name, it.symptom);
        } else if index == LISTED {
            put!(out, "and more, which --full lists");
        }
        if index < extent.limit(IN_FULL) {
            put!(out, "{}", detail(it));
        }
    }
    out
}

fn totals(candidate: &CandidateDiff, whose: &str) -> String {
    let [same, different, passed_over] =
        [Agreement::Same, Agreement::Different, Agreement::PassedOver].map(|it| candidate.count(it));
    let abstentions = if passed_over > 0 { format!(", {passed_over} passed over") } else { String::new() };
    format!("{same} agree, {different} differ{abstentions}{whose}\n")
}
