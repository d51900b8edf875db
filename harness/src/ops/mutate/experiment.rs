//! Finds an oracle's mutants, and tries them on inputs whose answers are known.

use std::sync::Arc;

use tribunal_bridge::FaultKind;
use tribunal_bridge::mutation::{Mutant, Mutants};

use super::Stop;
use super::schedule::{Sample, Schedule};
use crate::report::Fate;
use crate::suite::equivalents::Key;
use crate::suite::{Case, Suite};
use crate::target::{Target, oracle_function};
use crate::util::{Error, Result, refuse};

/// A mutant meets its cases in batches that double, up to this size.
const BATCH: usize = 64;

/// A mutant's fate, and the input that decided it.
#[derive(Clone, Copy)]
pub struct Trial<'a> {
    pub fate: Fate,
    pub caught_by: Option<Sample<'a>>,
}

/// An oracle's mutants, and the cases to try them on.
pub struct Experiment<'a> {
    pub suite: &'a Suite,
    mutants: Mutants,
    schedule: Schedule<'a>,
}

impl<'a> Experiment<'a> {
    /// The oracle must be known to give every frozen answer.
    pub fn prepare(suite: &'a Suite, cases: &[&'a Case]) -> Result<Self> {
        let Some(function) = oracle_function(suite)? else {
            refuse!(
                "the oracle of {} cannot be mutated: it is not given as python = \"FILE:FUNCTION\"",
                suite.name
            );
        };
        let mutants = Mutants::of(&function, suite.deadlines()).map_err(blame(suite))?;
        if mutants.survey.is_too_large {
            refuse!(
                "the oracle {} has over 20,000 mutants, or they change over 8 MiB of lines; \
                 move its large tables to data files",
                function.target
            );
        } else if mutants.survey.files.is_empty() {
            refuse!(
                "the oracle {} cannot be mutated: its module is native code, with no Python source to change; name a pure Python version as the oracle",
                function.target
            );
        } else if mutants.survey.mutants.is_empty() {
            refuse!(
                "the oracle {} has no mutant: its own files hold no comparison, constant or check that it reaches",
                function.target
            );
        }
        let samples = cases.iter().filter_map(|case| Sample::of_case(case)).collect();
        let schedule = Schedule::measure(&suite.codec, &mutants, samples, suite.deadlines().request)
            .map_err(blame(suite))?;
        let experiment = Self { suite, mutants, schedule };
        // Otherwise every mutant would look killed.
        if experiment.run(None, experiment.schedule.order(None))?.fate != Fate::Survived {
            refuse!(
                "the oracle of {} cannot be mutated: unchanged, it fails a case when it runs as mutants do, \
                 in a forked process with 2 GiB of memory and with the cases in another order",
                suite.name
            );
        }
        Ok(experiment)
    }

    pub fn mutants(&self) -> &[Mutant] {
        &self.mutants.survey.mutants
    }

    /// The key of each mutant, in order.
    pub fn keys(&self) -> Vec<Key> {
        Key::of_all(&self.mutants.survey)
    }

    /// Runs the cases against each mutant, until one gets a wrong answer. Those that `stop` cuts off have no trial.
    pub fn try_all(&self, stop: &Stop) -> Vec<Option<Trial<'a>>> {
        let (context, mutants) = (&self.suite.context, Vec::from_iter(self.mutants().iter().enumerate()));
        let stage = context.stage(mutants.len(), "mutants");
        stop.map(&mutants, context.jobs, |&(index, mutant)| {
            // A case that never runs the edit can meet what another call left behind, so a survivor meets all.
            let trial = self.run(Some(index), self.schedule.order(Some(mutant)))?;
            stage.advance(1);
            // A trial that was cancelled would pass for a crash.
            Ok(Some(trial).filter(|_| !context.cancel.is_requested()))
        })
    }

    /// The order in which mutants are to meet other inputs than the cases.
    pub fn schedule<'s>(&self, samples: Vec<Sample<'s>>) -> Result<Schedule<'s>> {
        Schedule::measure(&self.suite.codec, &self.mutants, samples, self.suite.deadlines().request)
            .map_err(blame(self.suite))
    }

    /// The second group of cases is for a mutant that passes all of the first.
    pub fn run<'c>(&self, mutant: Option<usize>, groups: [Vec<Sample<'c>>; 2]) -> Result<Trial<'c>> {
        let target = self.target(mutant);
        let (mut trial, mut size) = (Trial { fate: Fate::Survived, caught_by: None }, 2);
        for group in groups {
            let mut rest = &group[..];
            while let Some(batch) = rest.split_off(..size.min(rest.len())).filter(|it| !it.is_empty()) {
                size = (size * 2).min(BATCH);
                // Hidden cases share this process with published ones, since nothing that it says is shown.
                let requests: Vec<_> = batch.iter().map(|sample| sample.request.clone()).collect();
                for (&sample, answer) in batch.iter().zip(target.run_all(&requests)?) {
                    if self.suite.judge.agrees(sample.answer, &answer.outcome) {
                        continue;
                    } else if answer.outcome.is_answer() {
                        return Ok(Trial { fate: Fate::Killed, caught_by: Some(sample) });
                    }
                    trial = Trial { fate: Fate::CrashOnly, caught_by: trial.caught_by.or(Some(sample)) };
                    if answer.outcome.fault_kind() == Some(FaultKind::NotRun) {
                        return Ok(trial);
                    }
                }
            }
            if trial.fate == Fate::CrashOnly {
                break;
            }
        }
        Ok(trial)
    }

    /// Each call gives a process that has seen nothing yet.
    pub fn target(&self, mutant: Option<usize>) -> Target {
        let instance = Arc::new(self.mutants.instance(mutant, self.schedule.allowance.clone()));
        Target::shared(self.suite, "mutant", format!("a mutant of {}", self.suite.name), instance)
    }
}

fn blame(suite: &Suite) -> impl FnOnce(tribunal_bridge::Error) -> Error {
    Error::running(format!("mutating the oracle of {}", suite.name))
}
