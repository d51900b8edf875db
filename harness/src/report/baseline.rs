//! What changed between two reports: first the contract, then the results, then what each side ran as.

use std::cell::LazyCell;

use super::mask::find_keys;
use super::{CaseReport, Report, SuiteReport};
use crate::judge::Verdict;
use crate::util::pair_up;

/// What changed since an earlier report, as lines for a reviewer.
#[derive(Clone, Debug, Default, serde::Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// Changes to the oracle, the SPEC, the settings, and cases that are in both reports.
    pub contract: Vec<String>,
    /// The cases that fail and did not.
    pub newly_failing: Vec<String>,
    /// The cases that pass and did not.
    pub newly_passing: Vec<String>,
    /// The cases that only the later report has.
    pub added: Vec<String>,
    /// The cases that only the earlier report has.
    pub removed: Vec<String>,
    /// The published cases that have another id, and the same input and answer.
    pub renamed: Vec<String>,
    /// Changes to the runtime, the file and the packages of the oracle and the candidates.
    pub environment: Vec<String>,
}

impl Comparison {
    pub(crate) const SAME_CONTRACT: &str =
        "The oracle, the SPEC and the frozen answers are as in the baseline.";
    pub(crate) const CHANGED_CONTRACT: &str = "The contract changed since the baseline";
    pub(crate) const SAME_RESULTS: &str = "No case newly fails, newly passes, was added or was removed.";
    pub(crate) const CHANGED_ENVIRONMENT: &str = "What ran changed since the baseline";

    pub(crate) fn new(baseline: &Report, report: &Report) -> Self {
        fn named<'a>(report: &'a Report, name: &str) -> Option<&'a SuiteReport> {
            report.suites.iter().find(|suite| suite.name == name)
        }
        let mut this = Self::default();
        for new in &report.suites {
            match named(baseline, &new.name) {
                Some(old) => this.compare(old, new),
                None => this.added.extend(new.cases.iter().map(added)),
            }
        }
        let gone = baseline.suites.iter().filter(|old| named(report, &old.name).is_none());
        this.removed.extend(gone.flat_map(|old| &old.cases).map(|case| case.id.to_string()));
        this
    }

    /// The lists of results that are not empty, with their titles.
    pub(crate) fn sections(&self) -> Vec<(&'static str, &[String])> {
        let titles = ["Newly failing", "Newly passing", "Added", "Removed", "Renamed"];
        let lists = [&self.newly_failing, &self.newly_passing, &self.added, &self.removed, &self.renamed]
            .map(Vec::as_slice);
        titles.into_iter().zip(lists).filter(|(_, lines)| !lines.is_empty()).collect()
    }

    fn compare(&mut self, old: &SuiteReport, new: &SuiteReport) {
        let parts = [
            (old.digests.oracle != new.digests.oracle, "the oracle"),
            (old.digests.spec != new.digests.spec, "the SPEC"),
            (old.digests.settings != new.digests.settings, "the settings"),
        ];
        self.contract.extend(
            parts.iter().filter(|part| part.0).map(|(_, part)| format!("{part} of {} changed", new.name)),
        );
        if let Some((from, to)) = old.version.zip(new.version).filter(|(from, to)| from != to) {
            self.contract.push(format!("{} went from version {from} to {to}", new.name));
        }
        // A lone candidate is the same one under any name, such as a path that differs between machines.
        let is_lone = old.candidates.len() == 1 && new.candidates.len() == 1;
        let column = |name: &str| old.candidates.iter().position(|it| is_lone || it.name == name);
        if let Some((old, oracle)) = old.oracle.as_ref().zip(new.oracle.as_ref()) {
            self.environment.extend(oracle.environment_changes(old, &format!("the oracle of {}", new.name)));
        }
        for candidate in &new.candidates {
            let who = format!("the candidate {} of {}", candidate.name, new.name);
            let old = column(&candidate.name).map(|column| &old.candidates[column]);
            self.environment.extend(old.into_iter().flat_map(|old| candidate.environment_changes(old, &who)));
        }
        let (keys, mut incomparable) = (LazyCell::new(|| find_keys(new)), 0);
        for pair in pair_up(&old.cases, &new.cases, |it| it.id.as_str(), |it| (it.request, it.answer)) {
            let (Some(before), Some(case)) = pair else {
                self.removed.extend(pair.0.map(|case| case.id.to_string()));
                self.added.extend(pair.1.map(added));
                continue;
            };
            self.renamed.extend((before.id != case.id).then(|| format!("{} to {}", before.id, case.id)));
            if before.masked == case.masked {
                self.contract.extend(case_changes(before, case));
            } else if let Some(key) = keys.get(&case.id) {
                self.contract.extend(case_changes(&key.mask(before.clone()), &key.mask(case.clone())));
            } else {
                incomparable += 1;
            }
            for row in new.rows_of(case) {
                let did_pass =
                    column(&row.candidate.name).map(|column| before.results[column].verdict == Verdict::Pass);
                match (did_pass, row.result.verdict == Verdict::Pass) {
                    (Some(false), true) => self.newly_passing.push(format!("{}{}", case.id, row.whose())),
                    (Some(true) | None, false) => self.newly_failing.push(format!(
                        "{}{}: {}",
                        case.id,
                        row.whose(),
                        row.result.headline()
                    )),
                    _ => {}
                }
            }
        }
        let has_same_cases = old.digests.lock.is_some()
            && old.digests.lock == new.digests.lock
            && [old, new].iter().all(|it| it.lock_problems.is_empty());
        if incomparable > 0 && !has_same_cases {
            self.contract.push(format!(
                "the hidden cases of {} may have changed: one report is from an earlier Tribunal, so run this \
                 where the suite is to compare them",
                new.name
            ));
        }
    }
}

/// Both have masked digests, or neither has.
fn case_changes(old: &CaseReport, new: &CaseReport) -> Vec<String> {
    if new.masked && old.request != new.request {
        // The answer's mask rests on the input, so the answers cannot be compared.
        return vec![format!("the input or options of {} changed, and perhaps its frozen answer", new.id)];
    }
    let parts =
        [(old.answer != new.answer, "frozen answer"), (old.request != new.request, "input or options")];
    parts.iter().filter(|part| part.0).map(|(_, part)| format!("the {part} of {} changed", new.id)).collect()
}

fn added(case: &CaseReport) -> String {
    let passes = case.results.iter().all(|result| result.verdict == Verdict::Pass);
    format!("{}{}", case.id, if passes { "" } else { " (fails)" })
}
