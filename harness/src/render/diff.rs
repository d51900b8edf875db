//! The output of `diff`.

use super::{BAD, GOOD, STRONG, WARNING, detail, heading, put};
use crate::judge::{Agreement, Verdict};
use crate::report::{CandidateDiff, CaseDiff, DiffReport, Extent};

/// Unless all are wanted, how many disagreements are shown in full, and how many are listed.
const IN_FULL: usize = 10;
const LISTED: usize = 500;

/// `names_candidates` says whether more than one was asked for.
pub fn report(report: &DiffReport, extent: Extent, names_candidates: bool) -> String {
    let one = |candidate: &CandidateDiff| {
        let whose = if names_candidates { format!(" [{}]", candidate.name) } else { String::new() };
        let loosening = super::loosening(&report.loosening, Some(candidate.loosened.to_string()));
        match &candidate.case {
            Some(it) => case(it, &whose) + &loosening,
            None => inputs(candidate, extent, &whose) + &loosening + &totals(candidate, &whose),
        }
    };
    report.candidates.iter().map(one).collect()
}

fn case(it: &CaseDiff, whose: &str) -> String {
    let (word, style) = if it.verdict == Verdict::Pass { ("PASS", GOOD) } else { ("FAIL", BAD) };
    let mut out = format!("{style}{word}{style:#} {STRONG}{}{STRONG:#}{whose}\n", it.case.id);
    out += &heading(&it.case, it.verdict.describe());
    out.extend(it.detail.as_ref().map(detail));
    out
}

fn inputs(candidate: &CandidateDiff, extent: Extent, whose: &str) -> String {
    let mut out = String::new();
    let shown = candidate.inputs.iter().filter_map(|input| Some((input, input.detail.as_ref()?)));
    for (index, (input, it)) in shown.enumerate() {
        let (word, style) = match input.agreement {
            Agreement::Same => ("SAME", GOOD),
            Agreement::Different => ("DIFFERS", BAD),
            Agreement::PassedOver => ("PASSED OVER", WARNING),
        };
        if extent == Extent::Whole || index < LISTED {
            put!(out, "{style}{word}{style:#} {STRONG}{}{STRONG:#}{whose}: {}", input.name, it.symptom);
        } else if index == LISTED {
            put!(out, "and more, which --full lists");
        }
        if extent == Extent::Whole || index < IN_FULL {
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
