//! A witness is an input that tells a mutant from the oracle. This is what all the searches for them share.

use std::collections::{BTreeMap, HashSet};

use tribunal_bridge::{Outcome, Request};

use super::experiment::{Catch, Experiment};
use super::explorer::Explorer;
use super::schedule::{Sample, Schedule};
use crate::fuzz::Pool;
use crate::ops::search::Setup;
use crate::util::{Result, Stop};

/// How many of the notable inputs are traced.
const MAX_TRACED: usize = 1536;
/// On how many of those a mutant is tried by itself.
const TRIED_ALONE: usize = 96;

/// An input that the oracle answers, and that a mutant answers wrongly or faults on.
#[derive(Clone)]
pub struct Witness {
    pub request: Request,
    pub answer: Outcome,
    pub given: Outcome,
    /// How many inputs were tried before it.
    pub tries: usize,
}

impl Witness {
    pub fn new(catch: Catch<'_>, earlier_tries: usize) -> Self {
        let (request, answer) = (catch.sample.request.clone(), catch.sample.answer.clone());
        Self { request, answer, given: catch.given, tries: earlier_tries + catch.position }
    }

    pub fn sample(&self) -> Sample<'_> {
        Sample { request: &self.request, answer: &self.answer, case: None }
    }
}

/// By the index of the mutant.
pub type Witnesses = BTreeMap<usize, Witness>;

/// A mutant to find a witness for.
#[derive(Clone, Copy)]
pub struct Survivor {
    pub mutant: usize,
    /// On how many inputs to try it.
    pub runs: usize,
    /// Whether a case crashes it already, so that only a wrong answer would be news.
    pub has_crashed: bool,
}

/// What the searches for all survivors share.
pub struct WitnessSearch<'a> {
    pub experiment: &'a Experiment<'a>,
    pub pool: &'a Pool,
    /// The first inputs of the pool, less those to which the oracle does not keep to one answer.
    pub notable: Schedule<'a>,
    pub setup: &'a Setup<'a>,
}

impl<'a> WitnessSearch<'a> {
    pub fn new(experiment: &'a Experiment<'a>, explorer: &'a Explorer<'a>, stop: &Stop) -> Result<Self> {
        let Explorer { pool, setup, .. } = explorer;
        let mut samples =
            Vec::from_iter(pool.inputs[..pool.notable.min(MAX_TRACED)].iter().map(Sample::of_explored));
        let (timeout, mut unstable) = (experiment.suite.deadlines().request, HashSet::new());
        let patient = [(usize::MAX, timeout)];
        experiment.compare(&[], &samples, &patient, stop, |catch| unstable.insert(catch.sample.request))?;
        samples.retain(|sample| !unstable.contains(sample.request));
        Ok(Self { experiment, pool, notable: experiment.schedule(&samples, stop), setup })
    }

    /// Tries each survivor on the first of the notable inputs that may run its edit. Also says whether there was time
    /// to try each.
    pub fn try_alone(&self, survivors: &[Survivor], stop: &Stop) -> (Witnesses, bool) {
        let runs: BTreeMap<_, _> = survivors.iter().map(|it| (it.mutant, it.runs.min(TRIED_ALONE))).collect();
        let choose = |mutant| {
            self.notable.order(self.experiment.mutant(mutant)).into_iter().take(runs[&mutant]).collect()
        };
        let mutants = Vec::from_iter(survivors.iter().map(|it| it.mutant));
        let trials =
            self.experiment.try_each(&mutants, &self.notable.allowance, (stop, "survivors fuzzed"), choose);
        let witness = |(survivor, trial): (&Survivor, Option<Option<Catch<'_>>>)| {
            let catch = trial.flatten().filter(|it| !survivor.has_crashed || it.given.is_answer())?;
            Some((survivor.mutant, Witness::new(catch, 0)))
        };
        let has_tried_each =
            survivors.iter().zip(&trials).all(|(it, trial)| it.has_crashed || trial.is_some());
        (survivors.iter().zip(trials).filter_map(witness).collect(), has_tried_each)
    }
}
