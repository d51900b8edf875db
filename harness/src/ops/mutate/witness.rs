//! Fuzzes for an input that tells a surviving mutant from the oracle.

use std::cell::RefCell;
use std::collections::HashSet;
use std::time::Duration;

use tribunal_bridge::{Outcome, Request};

use super::schedule::{Sample, Schedule};
use super::{Experiment, Stop, Trial};
use crate::codec::Names;
use crate::fuzz::{Finding, Goal, Hooks, Plan, Seed, Sides, Words, search};
use crate::judge::Agreement;
use crate::ops::seeds;
use crate::suite::Case;
use crate::target::{Target, generator};
use crate::util::Result;

/// The longest search, which only a slow oracle meets.
const MAX_TIME: Duration = Duration::from_secs(30);
/// The most bytes of inputs and answers that are kept from exploring the oracle. The longest are left out.
const KEPT: usize = 64 << 20;
/// How many cases that come close to a survivor are searched from.
const NEAR: usize = 6;
/// The longest input in which a character is tried at every index.
const SWEPT: usize = 512;

/// What came of the search for one mutant.
pub enum Witness {
    /// A small input that the oracle answers, and that the mutant answers wrongly or faults on.
    Found(Box<Finding>),
    NotFound,
    /// There was no search, or it was cut short.
    NotSought,
}

impl Witness {
    pub fn finding(&self) -> Option<&Finding> {
        if let Self::Found(finding) = self { Some(finding) } else { None }
    }
}

/// What the searches for all survivors share.
pub struct WitnessSearch<'a> {
    experiment: &'a Experiment<'a>,
    /// For each mutant.
    trials: &'a [Option<Trial<'a>>],
    /// Inputs are derived from these alone.
    published: &'a [&'a Case],
    seed: u64,
    stop: &'a Stop,
    oracle: Target,
    words: Words,
}

impl<'a> WitnessSearch<'a> {
    pub fn new(
        experiment: &'a Experiment<'a>,
        trials: &'a [Option<Trial<'a>>],
        published: &'a [&'a Case],
        seed: u64,
        stop: &'a Stop,
    ) -> Result<Self> {
        let (oracle, words) = (Target::oracle(experiment.suite)?, seeds::words(experiment.suite, true)?);
        Ok(Self { experiment, trials, published, seed, stop, oracle, words })
    }

    /// Searches for each survivor, which is given as its index and its number of runs.
    pub fn run(&self, survivors: &[(usize, u64)]) -> Result<Vec<Witness>> {
        let context = &self.experiment.suite.context;
        let stage = context.stage(survivors.len(), "survivors fuzzed");
        let explored = self.explore(survivors.iter().map(|(_, runs)| *runs).max().unwrap_or(0))?;
        let samples = explored.iter().map(|(request, answer)| Sample { request, answer, case: None });
        let schedule = self.experiment.schedule(samples.collect())?;
        let witnesses = self.stop.map(survivors, context.jobs, |&(mutant, runs)| {
            let finding = self.find(&schedule, mutant, runs).inspect(|_| stage.advance(1))?;
            let found = finding.map(|finding| Witness::Found(Box::new(finding)));
            Ok(found.or((!self.stop.has_come()).then_some(Witness::NotFound)))
        });
        Ok(witnesses.into_iter().map(|witness| witness.unwrap_or(Witness::NotSought)).collect())
    }

    fn plan(&self, runs: u64, goal: Goal) -> Plan {
        let suite = self.experiment.suite;
        let (timeout, cancel) = (suite.deadlines().request, suite.context.cancel.clone());
        Plan { seed: self.seed, runs: Some(runs), time: Some(MAX_TIME), jobs: 1, goal, timeout, cancel }
    }

    /// Fuzzes the oracle once, and keeps the inputs with its answers, so that every survivor can be tried on them.
    fn explore(&self, runs: u64) -> Result<Vec<(Request, Outcome)>> {
        let (suite, answered) = (self.experiment.suite, RefCell::new(Vec::new()));
        let contract = seeds::contract(suite, &self.words, seeds::of_cases(self.published.iter().copied()));
        let (probed, generator) = (Target::probed_oracles(suite)?, generator(suite)?);
        let sides =
            Sides { oracle: &self.oracle, probed: &probed, candidate: None, generator: generator.as_deref() };
        let runs = runs.saturating_add(self.published.len() as u64);
        let plan = Plan { jobs: suite.context.jobs, ..self.plan(runs, Goal::FirstWrongAnswer) };
        let keep = |request: &Request, outcome: &Outcome| {
            answered.borrow_mut().extend(outcome.is_answer().then(|| (request.clone(), outcome.clone())));
        };
        search(&contract, sides, &plan, &Hooks { on_input: &keep, ..Hooks::NONE })
            .failure
            .map_or(Ok(()), Err)?;

        let (mut answered, mut size) = (answered.into_inner(), 0);
        answered.sort_by(|(a, _), (b, _)| {
            (a.input.len(), &a.input, a.options.json()).cmp(&(b.input.len(), &b.input, b.options.json()))
        });
        answered.dedup_by(|(a, _), (b, _)| a == b);
        answered.retain(|(request, answer)| {
            size += request.input.len() + answer.output().map_or(0, <[u8]>::len);
            size <= KEPT
        });
        Ok(answered)
    }

    fn find(&self, explored: &Schedule<'_>, mutant: usize, runs: u64) -> Result<Option<Finding>> {
        let near = self.near_misses(mutant);
        let mut telling = self.sweep(mutant, &near, runs)?;
        if telling.is_none() {
            let [mut relevant, _] = explored.order(Some(&self.experiment.mutants()[mutant]));
            relevant.truncate(runs as usize);
            let trial = self.experiment.run(Some(mutant), [relevant, Vec::new()])?;
            telling = trial.caught_by.map(|sample| sample.request.clone());
        }
        if let Some(request) = &telling
            && let Some(shrunk) = self.search(vec![Seed { request, frozen: None }], mutant, 1)?
        {
            return Ok(Some(shrunk));
        }
        // In a large corpus, few of the explored inputs come from the cases that matter to this mutant.
        let is_narrower = !near.is_empty() && self.published.len() > 2 * NEAR;
        if is_narrower { self.search(seeds::of_cases(near), mutant, runs.div_ceil(5)) } else { Ok(None) }
    }

    /// The published cases that caught its nearest neighbours in the source.
    fn near_misses(&self, mutant: usize) -> Vec<&'a Case> {
        let mutants = self.experiment.mutants();
        let is_akin = |index: &usize| mutants[*index].file == mutants[mutant].file;
        let mut indices: Vec<_> = (0..mutants.len()).filter(is_akin).collect();
        indices.sort_by_key(|index| (mutants[*index].line != mutants[mutant].line, index.abs_diff(mutant)));
        let mut seen = HashSet::new();
        let cases = indices.into_iter().filter_map(|index| self.trials[index]?.caught_by?.case);
        cases.filter(|case| !case.is_hidden() && seen.insert(&case.id)).take(NEAR).collect()
    }

    /// Tries each character that the edit concerns at each position in each case. Chance would seldom do so.
    fn sweep(&self, mutant: usize, near: &[&Case], most: u64) -> Result<Option<Request>> {
        // A call must not come to name something else, which might have side effects.
        let codec = &self.experiment.suite.codec;
        let names = Names::of(
            near.iter()
                .filter(|_| codec.takes_calls())
                .filter_map(|case| codec.read_calls(&case.request.input).ok()),
        );
        let is_safe = |input: &Vec<u8>| {
            !codec.takes_calls() || codec.read_calls(input).is_ok_and(|calls| names.cover(&calls))
        };
        let mut pieces = Vec::new();
        for code in &self.experiment.mutants()[mutant].characters {
            pieces.extend(char::from_u32(*code).map(|it| it.to_string().into_bytes()));
            pieces.extend(u8::try_from(*code).ok().filter(|byte| !byte.is_ascii()).map(|byte| vec![byte]));
        }
        let (target, mut left) = (self.experiment.target(Some(mutant)), most as usize);
        for Request { input, options } in
            near.iter().map(|case| &case.request).filter(|it| it.input.len() <= SWEPT)
        {
            let cuts = (0..=input.len()).flat_map(|at| [(at, at), (at, input.len().min(at + 1))]);
            let edited = cuts.flat_map(|(start, end)| {
                pieces.iter().map(move |piece| [&input[..start], piece, &input[end..]].concat())
            });
            let edited = edited.filter(is_safe);
            let requests: Vec<_> =
                edited.take(left).map(|input| Request::new(input, options.clone())).collect();
            left -= requests.len();
            if requests.is_empty() {
                continue;
            }
            let answers = self.oracle.run_all(&requests)?.into_iter().zip(target.run_all(&requests)?);
            let telling = requests.into_iter().zip(answers).filter(|(_, (wanted, given))| {
                wanted.outcome.is_answer()
                    && self.experiment.suite.judge.agreement(&wanted.outcome, &given.outcome)
                        == Agreement::Different
            });
            if let Some((request, _)) = telling.min_by_key(|(_, (_, given))| !given.outcome.is_answer()) {
                return Ok(Some(request));
            }
        }
        Ok(None)
    }

    /// A wrong answer is preferred to a fault.
    fn search(&self, seeds: Vec<Seed<'_>>, mutant: usize, runs: u64) -> Result<Option<Finding>> {
        let contract = seeds::contract(self.experiment.suite, &self.words, seeds);
        for goal in [Goal::FirstWrongAnswer, Goal::First] {
            let plan = self.plan(runs, goal);
            let candidate = self.experiment.target(Some(mutant));
            let sides =
                Sides { oracle: &self.oracle, probed: &[], candidate: Some(&candidate), generator: None };
            let result = search(&contract, sides, &plan, &Hooks::NONE);
            result.failure.into_iter().for_each(|error| self.stop.fail(error));
            // A mutant is allowed less time than the suite allows, so a timeout may be mere slowness.
            let is_telling =
                |it: &Finding| it.answers.oracle.outcome.is_answer() && it.is_repeatable && !it.hangs();
            let finding = result.findings.into_iter().find(is_telling);
            if finding.is_some() || result.tally.different == 0 || self.stop.has_come() {
                return Ok(finding);
            }
        }
        Ok(None)
    }
}
