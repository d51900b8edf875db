//! What follows from the results of a check: their order, their counts and the run's status.

use std::collections::HashMap;

use super::{
    CaseReport, CaseResult, CaseStatus, ControlReport, ControlResult, Report, SuiteReport, TargetReport,
};
use crate::suite::CaseId;
use crate::util::{Error, Result, Status};

/// One result, with what it belongs to.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub suite: &'a SuiteReport,
    pub case: &'a CaseReport,
    /// The candidate's index.
    pub column: usize,
    pub candidate: &'a TargetReport,
    pub result: &'a CaseResult,
}

impl Row<'_> {
    /// The candidate's name in brackets, where there is more than one.
    pub fn whose(&self) -> String {
        if self.suite.candidates.len() > 1 { format!(" [{}]", self.candidate.name) } else { String::new() }
    }

    /// What no other result in the report is called.
    pub fn name(&self) -> String {
        format!("{}{}", self.case.id, self.whose())
    }

    /// The heading under which it is listed with others of one likely cause.
    pub fn cause(&self) -> String {
        format!("{}{}: {}", self.suite.name, self.whose(), self.result.cause())
    }
}

impl SuiteReport {
    /// Numbers the candidates that share a name, as a control and an entry of `suite.toml` can.
    pub(crate) fn tell_candidates_apart(&mut self) {
        for column in 1..self.candidates.len() {
            let (earlier, later) = self.candidates.split_at_mut(column);
            while earlier.iter().any(|it| it.name == later[0].name) {
                later[0].name += &format!(" #{}", column + 1);
            }
        }
    }

    /// Notes how the cases fared against each control, both by control and by case.
    pub(crate) fn add_controls(&mut self, results: Vec<ControlResult>) {
        let mut cases: HashMap<_, _> = self.cases.iter_mut().map(|it| (&it.id, &mut it.catches)).collect();
        let mut controls = Vec::new();
        for ControlResult { name, mistake, caught_by, passed, .. } in &results {
            let (name, mistake) = (name.clone(), mistake.clone().unwrap_or_default());
            let mut control = ControlReport { name, mistake, passed: *passed, ..ControlReport::default() };
            for id in caught_by {
                cases.get_mut(id).expect("the control ran on these cases").push(controls.len());
                match id.manifest() {
                    Some(manifest) => *control.caught_by.entry(manifest.to_owned()).or_default() += 1,
                    None => control.caught_by_hidden += 1,
                }
            }
            controls.push(control);
        }
        self.controls = Some(controls);
    }

    /// Says how the cases that ran fall short of the suite's own, if they do.
    pub(crate) fn partial_run(&self) -> Option<String> {
        let (name, ran, total) =
            (&self.name, self.cases.len(), self.selected.saturating_add(self.unselected));
        if self.has_outside_cases {
            return Some(format!("{name} ran on outside cases, in place of its own"));
        }
        (ran < total).then(|| format!("{ran} of the {total} cases of {name} ran"))
    }

    /// Gives the cases an order that depends on nothing but themselves, so that merged shards have it too.
    pub(crate) fn sort_cases(&mut self) {
        fn position(case: &CaseReport) -> (bool, Option<(&str, usize)>, &CaseId) {
            let place = case.location.as_ref().map(|at| (at.file.as_str(), at.line));
            (case.id.manifest().is_none(), place, &case.id)
        }
        self.cases.sort_unstable_by(|a, b| position(a).cmp(&position(b)));
    }

    /// How many of one candidate's results have this status.
    pub(crate) fn count(&self, column: usize, status: CaseStatus) -> usize {
        self.cases.iter().filter(|case| case.results[column].status == status).count()
    }

    /// How many of one candidate's results pass only through `[compare]`.
    pub(crate) fn loosened(&self, column: usize) -> usize {
        self.cases.iter().filter(|case| case.results[column].loosened).count()
    }

    /// The oracle, if it ran, and the candidates.
    pub(crate) fn targets(&self) -> impl Iterator<Item = &TargetReport> {
        self.oracle.iter().chain(&self.candidates)
    }

    /// An error if the suite differs from its lock.
    pub(crate) fn check_lock(&self) -> Result<()> {
        Error::check_lock(&self.name, self.lock_problems.clone())
    }

    /// What fails the run and belongs to no case: the name of its test under `cargo test`, and its text.
    pub(crate) fn problems(&self) -> Vec<(String, String)> {
        let lock = self.check_lock().err().map(|error| error.to_string());
        let stale = self.targets().filter(|it| !it.unmatched_known_failures.is_empty()).map(|it| {
            let title = format!("these known failures of {} match no case; remove them:", it.name);
            ("known-failures", format!("{title}\n{}", it.unmatched_known_failures.join("\n")))
        });
        let problems = lock.map(|text| ("lock", text)).into_iter().chain(stale);
        problems.map(|(test, text)| (format!("{}::{test}", self.name), text)).collect()
    }

    pub(crate) fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        self.cases.iter().flat_map(|case| self.rows_of(case))
    }

    pub(crate) fn rows_of<'a>(&'a self, case: &'a CaseReport) -> impl Iterator<Item = Row<'a>> {
        let columns = self.candidates.iter().zip(&case.results).enumerate();
        columns.map(move |(column, (candidate, result))| Row { suite: self, case, column, candidate, result })
    }

    pub(crate) fn status(&self) -> Status {
        let is_untrusted =
            !self.lock_problems.is_empty() || self.rows().any(|row| row.result.verdict.blames_suite());
        let has_finding = self.rows().any(|row| row.result.is_failure())
            || self.targets().any(|target| !target.unmatched_known_failures.is_empty());
        Status::Untrusted.when(is_untrusted).max(Status::Finding.when(has_finding))
    }
}

impl Report {
    /// Whether the run had no finding and every suite could be trusted.
    pub fn is_success(&self) -> bool {
        self.status() == Status::Success
    }

    /// How the run ended.
    pub fn status(&self) -> Status {
        self.suites.iter().map(SuiteReport::status).max().unwrap_or(Status::CannotRun)
    }

    /// Whether any result fails the run.
    pub(crate) fn has_failure(&self) -> bool {
        self.rows().any(|row| row.result.is_failure())
    }

    /// `N passed, N failed`, and then `, N known to fail` if there are any.
    pub(crate) fn totals(&self) -> String {
        let [passed, failed, new_passes, known] =
            CaseStatus::ALL.map(|status| self.rows().filter(|row| row.result.status == status).count());
        let known = if known > 0 { format!(", {known} known to fail") } else { String::new() };
        format!("{passed} passed, {} failed{known}", failed + new_passes)
    }

    pub(crate) fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        self.suites.iter().flat_map(SuiteReport::rows)
    }
}
