//! Looks for an input that tells each surviving mutant from the oracle, in stages from the cheapest on.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use tribunal_bridge::mutation::Allowance;
use tribunal_bridge::{Outcome, Request};

use super::experiment::{Catch, Experiment};
use super::explorer::Explorer;
use super::schedule::{Sample, Schedule};
use super::{Stop, groups, nearby, shares};
use crate::fuzz::{Pool, Words};
use crate::target::Target;
use crate::util::Result;

/// How many of the notable inputs are traced, and on how many of those a mutant is tried by itself.
const MAX_TRACED: usize = 1536;
const TRIED_ALONE: usize = 96;
/// How many inputs that caught a survivor's neighbours are searched from.
const NEAR: usize = 6;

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
    pub oracle: &'a Target,
    pub words: &'a Words,
    pub seed: u64,
}

impl<'a> WitnessSearch<'a> {
    pub fn new(
        experiment: &'a Experiment<'a>,
        explorer: &'a Explorer,
        seed: u64,
        stop: &Stop,
    ) -> Result<Self> {
        let Explorer { pool, oracle, words, .. } = explorer;
        let mut samples =
            Vec::from_iter(pool.inputs[..pool.notable.min(MAX_TRACED)].iter().map(Sample::of_explored));
        let (timeout, mut unstable) = (experiment.suite.deadlines().request, HashSet::new());
        let patient: Allowance = Arc::new(move |_| timeout);
        experiment.compare(&[], &samples, &patient, stop, |catch| unstable.insert(catch.sample.request))?;
        samples.retain(|sample| !unstable.contains(sample.request));
        Ok(Self { experiment, pool, notable: experiment.schedule(&samples, stop), oracle, words, seed })
    }

    /// `caught` are the published cases that caught other mutants, by the index of each mutant. Also says whether
    /// there was time to try each.
    pub fn run(
        &self,
        survivors: &[Survivor],
        caught: &BTreeMap<usize, Request>,
        stop: &Stop,
    ) -> (Witnesses, bool) {
        let (mut found, has_tried_each) = self.try_alone(survivors, &stop.after_share(shares::ALONE));
        let left = |found: &Witnesses| {
            Vec::from_iter(
                survivors.iter().copied().filter(|it| !it.has_crashed && !found.contains_key(&it.mutant)),
            )
        };
        let with_near_inputs = |found: &Witnesses| {
            let mut caught: BTreeMap<_, _> =
                caught.iter().map(|(index, request)| (*index, request)).collect();
            caught.extend(found.iter().map(|(index, witness)| (*index, &witness.request)));
            Vec::from_iter(left(found).into_iter().map(|it| (it, self.near_inputs(it.mutant, &caught))))
        };
        found.extend(nearby::sweep_all(self, &with_near_inputs(&found), &stop.after_share(shares::SWEEPING)));
        found.extend(groups::find_witnesses(self, &left(&found), &stop.after_share(shares::GROUPS)));
        found.extend(nearby::search_all(self, &with_near_inputs(&found), stop));
        (found, has_tried_each)
    }

    fn try_alone(&self, survivors: &[Survivor], stop: &Stop) -> (Witnesses, bool) {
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

    /// The inputs that caught its nearest neighbours in the source. There are none if no input is known to run it.
    fn near_inputs(&self, index: usize, caught: &BTreeMap<usize, &Request>) -> Vec<Request> {
        let mutant = self.experiment.mutant(index);
        if self.notable.meeting(mutant).next().is_none() {
            return Vec::new();
        }
        let neighbours =
            caught.range(..index).rev().take(4 * NEAR).chain(caught.range(index..).take(4 * NEAR));
        let mut neighbours =
            Vec::from_iter(neighbours.filter(|(it, _)| self.experiment.mutant(**it).file == mutant.file));
        neighbours
            .sort_by_key(|(it, _)| (self.experiment.mutant(**it).line != mutant.line, it.abs_diff(index)));
        let mut seen = HashSet::new();
        neighbours
            .into_iter()
            .map(|(_, request)| *request)
            .filter(|it| seen.insert(*it))
            .take(NEAR)
            .cloned()
            .collect()
    }
}
