//! Fuzzes for an input that tells a surviving mutant from the oracle, and saves it as a case.

use std::collections::HashSet;
use std::time::Duration;

use tribunal_bridge::Request;

use super::{Experiment, Key, Schedule, Stop, Trial, blame, variants};
use crate::Result;
use crate::curate::add::{Addition, Destination, Proposal};
use crate::digest::Digest;
use crate::fuzz::{Finding, Goal, Plan, Stock, search};
use crate::judge::Agreement;
use crate::party::{Party, deadlines};
use crate::suite::{Case, Suite};

/// The manifest that new cases go to.
const MANIFEST: &str = "mutants";
/// The longest search, which only a slow oracle meets.
const PATIENCE: Duration = Duration::from_secs(30);
/// How many cases that come close to a survivor are searched from.
const NEAR: usize = 6;
/// The longest input in which a character is tried at every place.
const SWEPT: usize = 512;

/// What came of the search for one mutant.
pub enum Witness {
    /// A small input that the oracle answers, and that the mutant answers wrongly or faults on.
    Found(Box<Finding>),
    NotFound,
    /// There was no search, or it was cut short.
    NotSought,
}

/// What to search for, and from what.
pub struct Hunt<'a> {
    pub experiment: &'a Experiment<'a>,
    /// For each mutant.
    pub trials: &'a [Trial<'a>],
    /// Inputs are derived from these alone. There must be one at least.
    pub published: &'a [&'a Case],
    pub seed: u64,
    pub stop: &'a Stop,
}

impl<'a> Hunt<'a> {
    /// Searches for each mutant, with its number of runs. `tick` is called as each is done.
    pub fn run(&self, targets: &[(usize, u64)], tick: impl Fn() + Sync) -> Result<Vec<Witness>> {
        let suite = self.experiment.suite;
        let (oracle, jobs) = (Party::oracle(suite)?, suite.settings.jobs);
        let most = targets.iter().map(|(_, runs)| *runs).max().unwrap_or(0);
        let runs = most.saturating_add(self.published.len() as u64);
        let plan = Plan { jobs, ..self.plan(runs, Goal::FirstWrongAnswer) };
        let variants = variants::derive(suite, &oracle, self.published, &plan)?;
        let variants: Vec<_> = variants.iter().collect();
        let schedule = Schedule::measure(&self.experiment.mutants, &variants, deadlines(suite).request);
        let schedule = schedule.map_err(blame(suite))?;
        let witnesses = self.stop.map(targets, jobs, |&(mutant, runs)| {
            let finding = self.find(&oracle, &schedule, mutant, runs).inspect(|_| tick())?;
            let found = finding.map(|finding| Witness::Found(Box::new(finding)));
            Ok(found.or((!self.stop.has_come()).then_some(Witness::NotFound)))
        });
        Ok(witnesses.into_iter().map(|witness| witness.unwrap_or(Witness::NotSought)).collect())
    }

    fn plan(&self, runs: u64, goal: Goal) -> Plan {
        Plan { seed: self.seed, runs: Some(runs), time: Some(PATIENCE), jobs: 1, goal }
    }

    fn find(
        &self,
        oracle: &Party,
        variants: &Schedule<'_>,
        mutant: usize,
        runs: u64,
    ) -> Result<Option<Finding>> {
        let near = self.near_misses(mutant);
        let mut telling = self.sweep(oracle, mutant, &near, runs)?;
        if telling.is_none() {
            let [mut relevant, _] = variants.order(Some(&self.experiment.mutants()[mutant]));
            relevant.truncate(runs as usize);
            let trial = self.experiment.run(Some(mutant), [relevant, Vec::new()])?;
            telling = trial.caught_by.map(|case| case.request.clone());
        }
        if let Some(request) = telling {
            let seed = Case { request, frozen: None, ..self.published[0].clone() };
            if let Some(shrunk) = self.search(oracle, &[&seed], mutant, 1)? {
                return Ok(Some(shrunk));
            }
        }
        // In a large corpus, few of the variants come from the cases that matter to this mutant.
        let is_narrower = !near.is_empty() && self.published.len() > 2 * NEAR;
        if is_narrower { self.search(oracle, &near, mutant, runs.div_ceil(5)) } else { Ok(None) }
    }

    /// The published cases that caught its nearest neighbours in the source.
    fn near_misses(&self, mutant: usize) -> Vec<&'a Case> {
        let mutants = self.experiment.mutants();
        let is_akin = |place: &usize| mutants[*place].file == mutants[mutant].file;
        let mut places: Vec<_> = (0..mutants.len()).filter(is_akin).collect();
        places.sort_by_key(|place| (mutants[*place].line != mutants[mutant].line, place.abs_diff(mutant)));
        let mut seen = HashSet::new();
        let cases = places.into_iter().filter_map(|place| self.trials[place].caught_by);
        cases.filter(|case| !case.is_hidden() && seen.insert(&case.id)).take(NEAR).collect()
    }

    /// Tries each character that the edit concerns at each place in each case. Chance would seldom do so.
    fn sweep(&self, oracle: &Party, mutant: usize, near: &[&Case], most: u64) -> Result<Option<Request>> {
        let mut pieces = Vec::new();
        for code in &self.experiment.mutants()[mutant].characters {
            pieces.extend(char::from_u32(*code).map(|it| it.to_string().into_bytes()));
            pieces.extend(u8::try_from(*code).ok().filter(|byte| !byte.is_ascii()).map(|byte| vec![byte]));
        }
        let (party, mut left) = (self.experiment.party(Some(mutant))?, most as usize);
        for Request { input, options } in
            near.iter().map(|case| &case.request).filter(|it| it.input.len() <= SWEPT)
        {
            let cuts = (0..=input.len()).flat_map(|at| [(at, at), (at, input.len().min(at + 1))]);
            let edited = cuts.flat_map(|(start, end)| {
                pieces.iter().map(move |piece| [&input[..start], piece, &input[end..]].concat())
            });
            let requests: Vec<_> =
                edited.take(left).map(|input| Request::new(input, options.clone())).collect();
            left -= requests.len();
            if requests.is_empty() {
                break;
            }
            let answers = oracle.run_all(false, &requests)?.into_iter().zip(party.run_all(false, &requests)?);
            let telling = requests.into_iter().zip(answers).filter(|(_, (wanted, given))| {
                wanted.outcome.is_answer()
                    && Agreement::of(&wanted.outcome, &given.outcome) == Agreement::Different
            });
            if let Some((request, _)) = telling.min_by_key(|(_, (_, given))| !given.outcome.is_answer()) {
                return Ok(Some(request));
            }
        }
        Ok(None)
    }

    /// A wrong answer is preferred to a fault.
    fn search(&self, oracle: &Party, seeds: &[&Case], mutant: usize, runs: u64) -> Result<Option<Finding>> {
        let stock = Stock::gather(self.experiment.suite, seeds.iter().copied())?;
        for goal in [Goal::FirstWrongAnswer, Goal::First] {
            let plan = self.plan(runs, goal);
            let harvest = search(&stock, [oracle, &self.experiment.party(Some(mutant))?], &plan, &|_| {});
            harvest.failure.into_iter().for_each(|error| self.stop.fail(error));
            // A mutant is allowed less time than the suite allows, so a timeout may be mere slowness.
            let is_telling =
                |it: &Finding| it.answers[0].outcome.is_answer() && it.is_repeatable && !it.hangs();
            let finding = harvest.findings.into_iter().find(is_telling);
            if finding.is_some() || harvest.tally.different == 0 || self.stop.has_come() {
                return Ok(finding);
            }
        }
        Ok(None)
    }
}

/// Adds each request once, as a published case with the oracle's answer, and gives the new cases.
pub fn save<'k>(suite: &Suite, found: impl Iterator<Item = (&'k Key, &'k Request)>) -> Result<Vec<Case>> {
    let proposal = |(key, request): (&Key, &Request)| {
        let words = key.within.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        let digest = Digest::of([&request.input[..], request.options.json().as_bytes()]).short();
        Proposal {
            name: format!("{}-{digest}", words.collect::<Vec<_>>().join("-").to_lowercase()),
            request: request.clone(),
            expect: None,
            covers: Vec::new(),
            note: Some(format!("Tells `{}` from `{}`.", key.original, key.mutant)),
        }
    };
    let destination = Destination { manifest: MANIFEST, is_hidden: false };
    Addition::prepare(suite, found.map(proposal).collect(), &destination)?.commit()
}
