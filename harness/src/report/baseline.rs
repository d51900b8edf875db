//! What changed between two reports: first the contract, then the results, then what each side ran as.

use std::cell::LazyCell;
use std::fmt;

use super::mask::find_keys;
use super::{CaseReport, CaseResult, Report, Row, SuiteReport};
use crate::suite::CaseId;
use crate::util::pair_up;

/// What changed since an earlier report, as lines for a reviewer.
#[derive(Clone, Debug, Default, serde::Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// Changes to the oracle, the SPEC, the settings, and cases that are in both reports.
    pub contract: Vec<String>,
    /// What fails the run and did not, or did in another way, and the cases that no longer pass.
    pub newly_failing: Vec<Change>,
    /// The cases that fail the run as they did before.
    pub still_failing: Vec<Change>,
    /// The cases that pass and did not.
    pub newly_passing: Vec<Change>,
    /// The cases that only the later report has.
    pub added: Vec<Change>,
    /// The cases that only the earlier report has, of a suite that has run in full or not at all.
    pub removed: Vec<Change>,
    /// The same for a suite of which only some cases have run.
    pub not_run: Vec<Change>,
    /// A line for each suite that ran only in part, in either report.
    pub partial_runs: Vec<String>,
    /// The published cases that have another id, and the same input and answer.
    pub renamed: Vec<Change>,
    /// Changes to the runtime, the file and the packages of the oracle and the candidates.
    pub environment: Vec<String>,
}

/// One entry in such a list.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct Change {
    /// What changed, in one line.
    pub text: String,
    /// The case that it is about, if the later report has that.
    pub case: Option<CaseId>,
    /// The index of the candidate that it is about, if it is about one.
    pub candidate: Option<usize>,
}

impl Change {
    fn of_row(row: &Row<'_>, remark: &str) -> Self {
        Self { text: row.name() + remark, case: Some(row.case.id.clone()), candidate: Some(row.column) }
    }

    fn of_case(case: &CaseReport, text: String) -> Self {
        Self { text, case: Some(case.id.clone()), candidate: None }
    }

    fn plain(text: impl ToString) -> Self {
        Self { text: text.to_string(), case: None, candidate: None }
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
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
            let old = named(baseline, &new.name);
            this.compare_problems(old, new);
            match old {
                Some(old) => this.compare(old, new),
                None => new.cases.iter().for_each(|case| this.add(new, case)),
            }
        }
        let gone = baseline.suites.iter().filter(|old| named(report, &old.name).is_none());
        this.removed.extend(gone.flat_map(|old| &old.cases).map(|case| Change::plain(&case.id)));
        this
    }

    /// The lists of results that are not empty, with their titles.
    pub(crate) fn sections(&self) -> Vec<(&'static str, &[Change])> {
        let lists = [
            ("Newly failing", &self.newly_failing[..]),
            ("Newly passing", &self.newly_passing),
            ("Added", &self.added),
            ("Removed", &self.removed),
            ("Not run", &self.not_run),
            ("Renamed", &self.renamed),
            ("Still failing", &self.still_failing),
        ];
        lists.into_iter().filter(|(_, lines)| !lines.is_empty()).collect()
    }

    /// Whether every case fares as it did.
    pub(crate) fn has_same_results(&self) -> bool {
        self.sections().len() == usize::from(!self.still_failing.is_empty())
    }

    /// Lists what fails the run and belongs to no case.
    fn compare_problems(&mut self, old: Option<&SuiteReport>, new: &SuiteReport) {
        let lines = |suite: &SuiteReport| {
            let lock =
                suite.lock_problems.iter().map(|it| format!("{} does not match its lock: {it}", suite.name));
            let stale = suite.targets().flat_map(|target| &target.unmatched_known_failures);
            Vec::from_iter(lock.chain(stale.map(|it| format!("the known failure {it} matches no case"))))
        };
        let before = std::collections::HashSet::<String>::from_iter(old.into_iter().flat_map(lines));
        for line in lines(new) {
            let list = if before.contains(&line) { &mut self.still_failing } else { &mut self.newly_failing };
            list.push(Change::plain(line));
        }
    }

    fn add(&mut self, suite: &SuiteReport, case: &CaseReport) {
        let remark = if case.results.iter().all(CaseResult::passes) { "" } else { " (fails)" };
        self.added.push(Change::of_case(case, format!("{}{remark}", case.id)));
        for row in suite.rows_of(case).filter(|row| row.result.is_failure()) {
            self.compare_result(None, &row);
        }
    }

    /// `before` is `None` if the baseline lacks the case or the candidate.
    fn compare_result(&mut self, before: Option<&CaseResult>, row: &Row<'_>) {
        let (now, passes) = (row.result, CaseResult::passes);
        let failing = |remark: &str| Change::of_row(row, &format!(": {}{remark}", now.headline()));
        match before {
            Some(before)
                if now.is_failure() && before.is_failure() && before.headline() == now.headline() =>
            {
                self.still_failing.push(failing(""));
            }
            Some(before) if now.is_failure() && !passes(before) && !passes(now) => {
                let known = if before.is_failure() { "" } else { "as a known failure, " };
                self.newly_failing.push(failing(&format!("; before, {known}{}", before.headline())));
            }
            _ if now.is_failure() => self.newly_failing.push(failing("")),
            _ if !passes(now) && before.is_none_or(passes) => {
                self.newly_failing.push(failing(", as is now known"))
            }
            _ => {}
        }
        if passes(now) && before.is_some_and(|before| !passes(before)) {
            self.newly_passing.push(Change::of_row(row, ""));
        }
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
        let is_partial = new.partial_run().is_some();
        self.partial_runs.extend(old.partial_run().map(|it| format!("In the baseline, {it}.")));
        self.partial_runs.extend(new.partial_run().map(|it| format!("In this run, {it}.")));
        let (keys, mut incomparable) = (LazyCell::new(|| find_keys(new)), 0);
        for pair in pair_up(&old.cases, &new.cases, |it| it.id.as_str(), |it| (it.request, it.answer)) {
            let (Some(before), Some(case)) = pair else {
                let gone = if is_partial { &mut self.not_run } else { &mut self.removed };
                gone.extend(pair.0.map(|case| Change::plain(&case.id)));
                pair.1.inspect(|case| self.add(new, case));
                continue;
            };
            if before.id != case.id {
                self.renamed.push(Change::of_case(case, format!("{} to {}", before.id, case.id)));
            }
            if before.masked == case.masked {
                self.contract.extend(case_changes(before, case));
            } else if let Some(key) = keys.get(&case.id) {
                self.contract.extend(case_changes(&key.mask(before.clone()), &key.mask(case.clone())));
            } else {
                incomparable += 1;
            }
            for row in new.rows_of(case) {
                self.compare_result(column(&row.candidate.name).map(|column| &before.results[column]), &row);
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
