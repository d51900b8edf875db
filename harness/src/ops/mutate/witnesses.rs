//! A witness is an input that tells a mutant from the oracle. This is what all the searches for them share.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use tribunal_bridge::mutation::Allowance;
use tribunal_bridge::{Outcome, Request};

use super::experiment::{Catch, Experiment};
use super::explorer::Explorer;
use super::schedule::{Sample, Schedule};
use super::stop::Stop;
use crate::fuzz::{Pool, Words};
use crate::target::Target;
use crate::util::Result;

/// How many of the notable inputs are traced.
const MAX_TRACED: usize = 1536;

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
}
