//! One suite's part in a check.

use std::cell::RefCell;

use super::checker::{Checker, Rerun};
use super::{CheckOptions, describe};
use crate::judge::Verdict;
use crate::ops::controls::try_controls;
use crate::report::{CaseReport, ControlResult, Digests, Progress, RuleReport, SuiteReport, TargetReport};
use crate::suite::known_failures::KnownFailures;
use crate::suite::lock::{CandidateFiles, Corpus, Part};
use crate::suite::{Case, Control, Suite, known_failures};
use crate::target::{Candidate, Target};
use crate::util::{Digest, Error, Result, escape, parallel, platform, refuse};

/// A suite whose cases are loaded and whose implementations are built.
pub struct SuiteRun<'a> {
    pub(super) suite: Suite,
    options: &'a CheckOptions,
    pub(super) corpus: Corpus,
    /// How many cases the filters select, in all shards.
    pub(super) selected: usize,
    digests: Digests,
    /// The ids in the SPEC.
    requirements: Vec<String>,
    /// For each candidate, the entries in its list of known failures that match no case.
    unmatched: Vec<Vec<String>>,
    /// The same for the oracle.
    unmatched_of_oracle: Vec<String>,
    /// The indices of this shard's cases.
    indices: Vec<usize>,
    checker: Checker,
    /// The last inspection, and the state of each target when it was made.
    inspected: RefCell<Option<(Vec<describe::State>, Inspection)>>,
}

/// What follows from the files that the targets have loaded.
#[derive(Clone)]
struct Inspection {
    lock_problems: Vec<String>,
    oracle: Option<TargetReport>,
    candidates: Vec<TargetReport>,
}

impl<'a> SuiteRun<'a> {
    /// `select` gives the indices of the cases that are wanted.
    pub fn prepare(
        suite: &Suite,
        options: &'a CheckOptions,
        select: impl Fn(&[Case]) -> Vec<usize>,
    ) -> Result<Self> {
        let suite = &suite.ready()?;
        let (outside, candidates) = (options.cases.as_deref(), Candidate::chosen(&options.candidates, suite));
        let asks_oracle = !options.no_oracle && suite.config.has_oracle();
        let mut corpus = Corpus::load(suite, outside)?.require_cases(suite, outside)?;
        let given = CandidateFiles::new(candidates.iter().filter_map(Candidate::definition), ".".as_ref());
        corpus.lock.advise(suite, &given);
        if let Some(case) = corpus.cases.iter().find(|case| outside.is_some() && case.frozen.is_none()) {
            refuse!("{} has no expected output to check against", case.id);
        }
        let mut indices = select(&corpus.cases);
        let selected = indices.len();
        let selection = Digest::of_set(indices.iter().map(|index| corpus.cases[*index].id.as_str()));
        indices.retain(|index| options.shard.is_none_or(|shard| shard.holds(&corpus.cases[*index].id)));
        // What the suite's own cases load is compared with the lock afterwards. Outside cases may load more.
        let oracle = if outside.is_some() && corpus.lock.is_sound() {
            Target::oracle
        } else {
            Target::unlocked_oracle
        };
        let oracle = asks_oracle.then(|| oracle(suite)).transpose()?;
        let mut checker = Checker::new(suite, oracle, &candidates, rerun(suite, options))?;
        checker.is_recording = options.record_failures.is_some();
        if outside.is_some() {
            // An outside case may have the id of a listed one by chance.
            checker.excuse_nothing();
        }
        if options.record_failures.is_some() && candidates.iter().any(|it| it.list_name(suite).is_none()) {
            refuse!("known failures are listed under a candidate's name, so it must be one from suite.toml");
        }
        let lock = &corpus.lock;
        let [settings, spec, oracle] = Part::ALL.map(|wanted| lock.fingerprint.digest(|part| part == wanted));
        // A SPEC that cannot be read is among the lock's problems already.
        let requirements = suite.requirement_ids().ok().flatten().unwrap_or_default();
        Ok(Self {
            suite: suite.clone(),
            options,
            selected,
            digests: Digests { lock: lock.lock_digest(), settings, spec, oracle, selection },
            requirements: requirements.into_iter().map(escape::prose).collect(),
            unmatched: checker.candidates.iter().map(|(_, known)| known.unmatched(&corpus.cases)).collect(),
            unmatched_of_oracle: match outside {
                None => KnownFailures::of_oracle(suite)?.unmatched(&corpus.cases),
                Some(_) => Vec::new(),
            },
            corpus,
            indices,
            checker,
            inspected: RefCell::default(),
        })
    }

    /// How many cases will be judged.
    pub fn len(&self) -> usize {
        self.indices.len()
    }

    /// The cases that this run judges.
    fn cases(&self) -> Vec<&Case> {
        self.indices.iter().map(|index| &self.corpus.cases[*index]).collect()
    }

    pub fn judge(&self, progress: &(dyn Fn(usize) + Sync)) -> Result<SuiteReport> {
        let mut report = self.judge_some(&self.cases(), progress)?;
        report.lock_problems.splice(..0, self.corpus.lock.problems());
        Ok(report)
    }

    /// Adds up each candidate's results by name. The report must have this run's cases, in their order.
    pub fn add_progress(&self, report: &mut SuiteReport) {
        let cases = self.cases();
        for (column, candidate) in report.candidates.iter_mut().enumerate() {
            let mut progress = Progress::default();
            progress.add_names(self.corpus.lock.fingerprint.signatures.keys().map(String::as_str));
            for (case, judged) in cases.iter().zip(&report.cases) {
                progress.add_case(&self.suite, case, &judged.results[column]);
            }
            candidate.names = progress.into_rows();
        }
    }

    /// Reports on these cases. Of the lock's problems it has only those with the files that the oracle has loaded.
    pub(super) fn judge_some(
        &self,
        cases: &[&Case],
        progress: &(dyn Fn(usize) + Sync),
    ) -> Result<SuiteReport> {
        let (suite, lock) = (&self.suite, &self.corpus.lock);
        let judged =
            self.checker.judge(cases, progress, |case, results| CaseReport::new(suite, case, results))?;
        let Inspection { lock_problems, oracle, candidates } = self.inspect();
        let candidate = |(column, described): (usize, TargetReport)| TargetReport {
            rules: RuleReport::all(&self.checker.candidates[column].1, |rule| {
                judged.iter().filter(|case| case.results[column].rules.contains(&rule)).count() as u64
            }),
            unmatched_known_failures: self.unmatched[column].clone(),
            ..described
        };
        let mut report = SuiteReport {
            name: suite.name.clone(),
            version: lock.version,
            digests: self.digests.clone(),
            lock_problems,
            loosening: suite.loosening(),
            oracle: oracle
                .map(|it| TargetReport { unmatched_known_failures: self.unmatched_of_oracle.clone(), ..it }),
            candidates: candidates.into_iter().enumerate().map(candidate).collect(),
            selected: self.selected,
            unselected: self.corpus.cases.len() - self.selected,
            has_outside_cases: self.options.cases.is_some(),
            requirements: self.requirements.clone(),
            controls: None,
            cases: judged,
            message: None,
        };
        report.tell_candidates_apart();
        if self.options.run_controls {
            report.add_controls(self.try_controls(cases)?);
        }
        Ok(report)
    }

    /// Looking at the loaded files takes longer than a small batch does, so it is repeated only when they change.
    fn inspect(&self) -> Inspection {
        let (suite, oracle) = (&self.suite, self.checker.oracle.as_ref());
        let candidates = self.checker.candidates.iter().map(|(target, _)| target);
        let states = Vec::from_iter(oracle.into_iter().chain(candidates.clone()).map(describe::State::of));
        if let Some((_, inspection)) = self.inspected.borrow().as_ref().filter(|(seen, _)| *seen == states) {
            return inspection.clone();
        }
        let inspection = Inspection {
            lock_problems: match self.options.cases {
                None => self.corpus.lock.problems_with_loaded(suite, &self.checker.oracle_facts()),
                Some(_) => Vec::new(),
            },
            oracle: oracle.map(|oracle| describe::target(suite, oracle)),
            candidates: candidates.map(|candidate| describe::target(suite, candidate)).collect(),
        };
        self.inspected.replace(Some((states, inspection.clone())));
        inspection
    }

    /// One that cannot run shows as not caught: `tribunal controls` is the check, and this only a picture.
    fn try_controls(&self, cases: &[&Case]) -> Result<Vec<ControlResult>> {
        let controls = Vec::from_iter(Control::names(&self.suite)?.into_iter().map(Candidate::control));
        try_controls(&self.suite, &controls, cases, |control, result| {
            let name = control.control_name().expect("each is a control");
            Ok(result.unwrap_or_else(|error| ControlResult::not_run(name, &error)))
        })
    }

    /// Writes the lists, brings the report into line with them, and gives their paths.
    pub fn record_failures(&self, report: &mut SuiteReport, reason: &str) -> Result<Vec<String>> {
        report.check_lock()?;
        if let Some(row) = report.rows().find(|row| row.result.verdict.blames_suite()) {
            let (id, verdict) = (&row.case.id, row.result.verdict.describe());
            return Err(Error::Untrusted(format!("no failures were recorded, because on {id} {verdict}")));
        }
        let (suite, cases, mut lists) = (&self.suite, self.cases(), Vec::new());
        let candidates = Candidate::chosen(&self.options.candidates, suite);
        for (column, name) in candidates.iter().filter_map(|it| it.list_name(suite)).enumerate() {
            let results =
                cases.iter().zip(&report.cases).map(|(case, judged)| (*case, &judged.results[column]));
            let is_tested = |case| {
                self.checker
                    .known_failures(column)
                    .entry(case)
                    .is_none_or(|entry| self.checker.can_test(entry))
            };
            let results = results.filter(|(case, result)| {
                (result.verdict == Verdict::Pass && is_tested(case)) || result.failure.is_some()
            });
            // A case that a rule excuses needs no entry.
            let results: Vec<_> = results
                .map(|(case, result)| (case, result.failure.filter(|_| result.rules.is_empty())))
                .collect();
            let path = known_failures::record(suite, name, &results, &self.corpus.cases, reason)?;
            lists.push(escape::prose(platform::slash_path(&path)));
            let known = KnownFailures::load(suite, Some(name))?;
            report.candidates[column].unmatched_known_failures = known.unmatched(&self.corpus.cases);
            for (case, judged) in cases.iter().zip(&mut report.cases) {
                self.checker.set_status(&known, case, &mut judged.results[column]);
            }
        }
        Ok(lists)
    }
}

impl Drop for SuiteRun<'_> {
    fn drop(&mut self) {
        parallel::drop_in_background(std::mem::take(&mut self.corpus));
    }
}

/// Gives the command that checks one case again, in the same way.
fn rerun(suite: &Suite, options: &CheckOptions) -> Rerun {
    let mut words =
        vec!["tribunal".to_owned(), "check".to_owned(), crate::ops::replay::suite_argument(suite)];
    if let Some(path) = &options.cases {
        // A hidden manifest's name is hidden too. Its folder serves as well.
        let is_hidden = path.is_file() && suite.origin(path.clone()).is_hidden;
        let shown = if is_hidden { path.with_file_name(".") } else { path.clone() };
        words.extend(["--cases".to_owned(), shown.display().to_string()]);
    }
    words.extend(options.no_oracle.then(|| "--no-oracle".to_owned()));
    words.extend(crate::ops::replay::timeout_flag(suite));
    let start = escape::command(words);
    Box::new(move |case: &Case, target: &Target| {
        // A word that starts with a hyphen would be taken for a flag.
        let gap = if case.id.as_str().starts_with('-') { '=' } else { ' ' };
        let rest = [case.id.as_str()].into_iter().chain(target.arguments.iter().map(String::as_str));
        format!("{start} --filter{gap}{}", escape::command(rest))
    })
}
