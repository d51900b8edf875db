//! One suite's tests in one process. Nothing is built or started until a test needs it, and all that was
//! started ends with the last selected test.

use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex, OnceLock};
use std::thread::JoinHandle;

use libtest_mimic::{Completion, Failed, Trial};
use tribunal_bridge::Closure;

use super::arguments::{Arguments, left_out};
use super::{Entry, Failures, debugger};
use crate::ops;
use crate::ops::Checker;
use crate::render;
use crate::report::{CaseReport, CaseResult, CaseStatus};
use crate::suite::known_failures::{KnownFailures, ORACLE};
use crate::suite::lock::Corpus;
use crate::suite::{Case, Control, Suite, key_of};
use crate::target::{Candidate, Target};
use crate::util::{Error, Result, escape};

/// Cases are judged in batches of this many, with the pipelining that `check` has. While the results of one batch are
/// printed, the next is judged.
const BATCH: usize = 2048;

const NO_START: &str = "an implementation cannot run, as the failing test says";

/// A result that several tests share, or why there is none.
type Shared<T> = OnceLock<Result<T, Arc<Error>>>;

pub struct Session {
    suite: Suite,
    candidate: Candidate,
    has_oracle: bool,
    /// The closure, if it is also to be called in this process for a debugger.
    debugged: Option<Closure>,
    /// The cases are left to the program's exit, since freeing them one by one would take a tenth of a run.
    corpus: ManuallyDrop<Corpus>,
    /// Whether this process runs one case and has read only its manifest.
    is_for_one_case: bool,
    /// The suite, once it is ready to judge.
    ready: Shared<Suite>,
    checker: Shared<Checker>,
    /// Set once a test has said that an implementation does not start.
    has_said_no_start: AtomicBool,
    baseline: Shared<()>,
    failures: Arc<Failures>,
}

#[derive(Default)]
struct Batch {
    indices: Vec<usize>,
    results: Shared<Vec<Vec<CaseResult>>>,
    next: Option<Arc<Batch>>,
    /// The thread that judges it ahead of its tests.
    ahead: Mutex<Option<JoinHandle<()>>>,
}

fn share<T>(cell: &Shared<T>, make: impl FnOnce() -> Result<T, Arc<Error>>) -> Result<&T, Arc<Error>> {
    cell.get_or_init(make).as_ref().map_err(Arc::clone)
}

/// All that a failing test needs of an error is its text.
fn unshared(error: Arc<Error>) -> Error {
    Error::Usage(error.to_string())
}

fn failed(error: impl ToString) -> Failed {
    render::message(&error.to_string()).into()
}

fn no_problems(title: &str, problems: Vec<String>) -> Result<()> {
    if problems.is_empty() { Ok(()) } else { Err(Error::Usage(format!("{title}:\n{}", problems.join("\n")))) }
}

impl Session {
    /// `None` if `--exact` names only tests of other suites.
    pub(super) fn open(
        suite: Suite,
        entry: &Entry,
        has_oracle: bool,
        arguments: &Arguments,
        failures: &Arc<Failures>,
    ) -> Result<Option<Self>> {
        let only_name = match arguments.exact_names_in(&suite.name).as_deref() {
            Some([]) => return Ok(None),
            Some([name]) => Some(*name),
            _ => None,
        };
        let only = only_name
            .filter(|name| ["published::", "hidden::"].iter().any(|zone| key_of(name).starts_with(zone)));
        let corpus = match only {
            None => Corpus::load(&suite, None)?.require_cases(&suite, None)?,
            Some(id) => Corpus::one(&suite, id)?,
        };
        Ok(Some(Self {
            suite,
            candidate: entry.candidate.clone(),
            has_oracle,
            debugged: entry.closure.as_ref().filter(|_| arguments.debug_closure).map(|it| it.closure.clone()),
            corpus: ManuallyDrop::new(corpus),
            is_for_one_case: only.is_some(),
            ready: Shared::new(),
            checker: Shared::new(),
            has_said_no_start: AtomicBool::new(false),
            baseline: Shared::new(),
            failures: failures.clone(),
        }))
    }

    /// Only the selected tests hold the session, and each is dropped once it has run. So the suite's workers end
    /// with its last test, before the next suite starts its own.
    pub fn into_trials(self: Arc<Self>, arguments: &Arguments) -> Result<Vec<Trial>> {
        let mut trials = self.case_trials(arguments);
        // A case that is locked but gone fails, so that a filter cannot pass by matching nothing.
        for key in self.corpus.lock.removed_cases() {
            trials.push(self.trial(arguments, key, Self::require_lock));
        }
        if self.is_for_one_case {
            return Ok(trials);
        }
        trials.push(self.trial(arguments, "lock", Self::require_lock));
        if self.suite.config.spec.is_some() {
            trials.push(self.trial(arguments, "coverage", Self::coverage));
        }
        if self.list_names().any(|name| KnownFailures::path(&self.suite, name).exists()) {
            trials.push(self.trial(arguments, "known-failures", Self::known_failures));
        }
        for name in if self.has_oracle { Control::names(&self.suite)? } else { Vec::new() } {
            trials.push(self.trial(arguments, &format!("control::{name}"), move |this| this.control(&name)));
        }
        Ok(trials)
    }

    fn trial(
        self: &Arc<Self>,
        arguments: &Arguments,
        name: &str,
        test: impl FnOnce(&Self) -> Result<()> + Send + 'static,
    ) -> Trial {
        let (this, name) = (self.clone(), format!("{}::{name}", self.suite.name));
        if arguments.selects(&name) {
            Trial::test(name, move || test(&this).map_err(failed))
        } else {
            left_out()
        }
    }

    fn case_trials(self: &Arc<Self>, arguments: &Arguments) -> Vec<Trial> {
        let (selected, others): (Vec<_>, Vec<_>) = (0..self.corpus.cases.len())
            .partition(|index| arguments.selects(self.corpus.cases[*index].id.as_str()));
        let mut trials: Vec<_> = others.iter().map(|_| left_out()).collect();
        let link = |next, indices: &[usize]| {
            Some(Arc::new(Batch { indices: indices.to_vec(), next, ..Batch::default() }))
        };
        let first = selected.chunks(BATCH).rev().fold(None, link);
        for batch in std::iter::successors(first, |batch| batch.next.clone()) {
            for (position, index) in batch.indices.iter().enumerate() {
                let (this, batch) = (self.clone(), batch.clone());
                trials.push(Trial::ignorable_test(self.corpus.cases[*index].id.as_str(), move || {
                    this.case(&batch, position)
                }));
            }
        }
        trials
    }

    fn case(self: &Arc<Self>, batch: &Batch, position: usize) -> Result<Completion, Failed> {
        let case = &self.corpus.cases[batch.indices[position]];
        let mismatch = Error::check_lock(&self.suite.name, self.corpus.lock.problems_for(case));
        let untrusted = mismatch.err().map(|error| render::message(&error.to_string()));
        if self.has_said_no_start.load(SeqCst) && batch.results.get().is_none() {
            return Ok(Completion::ignored_with(NO_START));
        }
        if position == 0 {
            self.begin(batch);
        }
        let result = match self.results(batch) {
            Ok(results) => &results[position][0],
            // One failing test is enough to fail the run.
            Err(error)
                if matches!(*error, Error::Implementation { .. })
                    && self.has_said_no_start.swap(true, SeqCst) =>
            {
                return Ok(Completion::ignored_with(NO_START));
            }
            Err(error) => return Err(failed(error)),
        };
        self.failures.count(&self.suite, case, self.checker().map_err(failed)?.known_failures(0), result);
        let report = || CaseReport::new(&self.suite, case, Vec::new());
        let is_alone = batch.indices.len() == 1;
        let mismatch =
            result.is_failure().then(|| self.failures.add(&self.suite.name, &report(), result, is_alone));
        match (mismatch, untrusted, result.status) {
            (None, None, CaseStatus::KnownFailure) => Ok(Completion::ignored_with("a known failure")),
            (None, None, _) => Ok(Completion::Completed),
            (mismatch, untrusted, _) => {
                Err(Vec::from_iter(mismatch.into_iter().chain(untrusted)).join("\n").into())
            }
        }
    }

    /// Waits for a batch's results, and then has the next batch judged in the background.
    fn begin(self: &Arc<Self>, batch: &Batch) {
        // If that thread has panicked, the batch is judged again here.
        let _ = batch.ahead.lock().unwrap().take().map(JoinHandle::join);
        if let (Ok(_), Some(next), None) = (self.results(batch), &batch.next, &self.debugged) {
            let (this, judged) = (self.clone(), next.clone());
            *next.ahead.lock().unwrap() =
                std::thread::Builder::new().spawn(move || _ = this.results(&judged)).ok();
        }
    }

    fn results<'b>(&self, batch: &'b Batch) -> Result<&'b Vec<Vec<CaseResult>>, Arc<Error>> {
        share(&batch.results, || {
            let cases: Vec<_> = batch.indices.iter().map(|index| &self.corpus.cases[*index]).collect();
            if let Some(closure) = &self.debugged {
                debugger::call_here(closure, &self.suite, &cases)?;
            }
            let results = self.checker()?.judge(&cases, &|_| (), |_, results| results)?;
            let problems =
                self.corpus.lock.problems_with_loaded(&self.suite, &self.checker()?.oracle_facts());
            Ok(Error::check_lock(&self.suite.name, problems).map(|()| results)?)
        })
    }

    fn ready(&self) -> Result<&Suite, Arc<Error>> {
        share(&self.ready, || Ok(self.suite.ready()?))
    }

    fn checker(&self) -> Result<&Checker, Arc<Error>> {
        let package = std::env::var("CARGO_PKG_NAME").map(|name| format!("--package={name}"));
        let rerun = move |case: &Case, _: &Target| {
            let words = ["cargo", "test"].into_iter().chain(package.as_deref().ok());
            // A word that starts with a hyphen would be taken for a flag.
            let end_of_flags = case.id.as_str().starts_with('-').then_some("--");
            escape::command(words.chain(["--", "--exact"]).chain(end_of_flags).chain([case.id.as_str()]))
        };
        share(&self.checker, || {
            let suite = self.ready()?;
            let asks_oracle = self.has_oracle && suite.config.has_oracle();
            let oracle = asks_oracle.then(|| Target::unlocked_oracle(suite)).transpose()?;
            Ok(Checker::new(suite, oracle, std::slice::from_ref(&self.candidate), Box::new(rerun))?)
        })
    }

    fn require_lock(&self) -> Result<()> {
        self.corpus.lock.require(&self.suite)
    }

    fn coverage(&self) -> Result<()> {
        self.require_lock()?;
        let coverage = ops::match_requirements(&self.suite, &self.corpus.cases)?;
        no_problems("the cases and the SPEC do not match", coverage.gaps)
    }

    fn known_failures(&self) -> Result<()> {
        let mut unmatched = Vec::new();
        for name in self.list_names() {
            unmatched.extend(KnownFailures::load(&self.suite, Some(name))?.unmatched(&self.corpus.cases));
        }
        no_problems("these known failures match no case; remove them", unmatched)
    }

    fn list_names(&self) -> impl Iterator<Item = &str> {
        self.candidate.list_name(&self.suite).into_iter().chain([ORACLE])
    }

    fn control(&self, name: &str) -> Result<()> {
        self.require_lock()?;
        let cases: Vec<_> = self.corpus.cases.iter().collect();
        let suite = self.ready().map_err(unshared)?;
        share(&self.baseline, || Ok(ops::require_baseline(suite, &cases)?)).map_err(unshared)?;
        let result = ops::try_control(suite, &Candidate::control(name), &cases, suite.context.jobs, None)?;
        let title = format!("the control's mistake is: {}", result.mistake.as_deref().unwrap_or_default());
        no_problems(&title, Vec::from_iter(result.problem()))
    }
}
