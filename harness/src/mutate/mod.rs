//! The mutation score: which small wrong versions of a Python oracle the cases tell from the right one.

mod equivalents;
mod schedule;
mod stop;
mod variants;
mod witness;

use std::sync::Arc;

pub use equivalents::{Equivalents, FILE as EQUIVALENTS, Key, Listing};
use schedule::Schedule;
pub use stop::Stop;
use tribunal_bridge::FaultKind;
use tribunal_bridge::mutation::{Mutant, Mutants};
pub use witness::{Hunt, Witness, save};

use crate::error::refuse;
use crate::party::{Party, deadlines, python_function};
use crate::suite::{Case, Suite};
use crate::{Error, Result};

/// A mutant meets its cases in batches that double, up to this size.
const BATCH: usize = 64;

/// How a mutant fared against the frozen answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// A case got a wrong answer from it.
    Killed,
    /// It faulted or abstained on a case, and gave no wrong answer.
    CrashOnly,
    Survived,
}

/// A mutant's fate, and the case that decided it.
#[derive(Clone, Copy)]
pub struct Trial<'a> {
    pub fate: Fate,
    pub caught_by: Option<&'a Case>,
}

/// An oracle's mutants, and the cases to try them on.
pub struct Experiment<'a> {
    suite: &'a Suite,
    mutants: Mutants,
    schedule: Schedule<'a>,
}

impl<'a> Experiment<'a> {
    /// The oracle must be known to give every frozen answer.
    pub fn prepare(suite: &'a Suite, cases: &[&'a Case]) -> Result<Self> {
        let Some(function) = python_function(suite, &suite.config.oracle, &suite.root, None) else {
            refuse!(
                "the oracle of {} cannot be mutated: it is not given as python = \"FILE:FUNCTION\"",
                suite.name
            );
        };
        let mutants =
            Mutants::of(&function, &suite.config.options, deadlines(suite)).map_err(blame(suite))?;
        if mutants.survey.is_too_large {
            refuse!(
                "the oracle {} has over 20,000 mutants, or they change over 8 MiB of lines; \
                 move its large tables to data files",
                function.target
            );
        } else if mutants.survey.files.is_empty() {
            refuse!("the oracle {} cannot be mutated: its module has no Python source", function.target);
        } else if mutants.survey.mutants.is_empty() {
            refuse!(
                "the oracle {} has no mutant: its own files hold no comparison, constant or check that it reaches",
                function.target
            );
        }
        let schedule = Schedule::measure(&mutants, cases, deadlines(suite).request).map_err(blame(suite))?;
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

    /// Runs the cases against the mutant at this place, until one gets a wrong answer.
    pub fn trial(&self, mutant: usize) -> Result<Trial<'a>> {
        // A case that never runs the edit can meet what another call left behind, so a survivor meets all.
        self.run(Some(mutant), self.schedule.order(Some(&self.mutants()[mutant])))
    }

    /// The second group of cases is for a mutant that passes all of the first.
    fn run<'c>(&self, mutant: Option<usize>, groups: [Vec<&'c Case>; 2]) -> Result<Trial<'c>> {
        let party = self.party(mutant)?;
        let (mut trial, mut size) = (Trial { fate: Fate::Survived, caught_by: None }, 2);
        for group in groups {
            let mut rest = &group[..];
            while let Some(batch) = rest.split_off(..size.min(rest.len())).filter(|it| !it.is_empty()) {
                size = (size * 2).min(BATCH);
                // Hidden cases share this process with published ones, since nothing that it says is shown.
                let requests: Vec<_> = batch.iter().map(|case| case.request.clone()).collect();
                for (case, answer) in batch.iter().zip(party.run_all(false, &requests)?) {
                    if case.agrees_with(&answer.outcome) {
                        continue;
                    } else if answer.outcome.is_answer() {
                        return Ok(Trial { fate: Fate::Killed, caught_by: Some(case) });
                    }
                    trial = Trial { fate: Fate::CrashOnly, caught_by: trial.caught_by.or(Some(case)) };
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
    fn party(&self, mutant: Option<usize>) -> Result<Party> {
        let instance = Arc::new(self.mutants.instance(mutant, self.schedule.allowance.clone()));
        Party::new(self.suite, "mutant", format!("a mutant of {}", self.suite.name), || Ok(instance.clone()))
    }
}

fn blame(suite: &Suite) -> impl Fn(tribunal_bridge::Error) -> Error {
    |cause| Error::Implementation { who: format!("mutating the oracle of {}", suite.name), cause }
}
