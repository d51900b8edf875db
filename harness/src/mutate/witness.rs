//! Fuzzes for an input that tells a surviving mutant from the oracle, and saves it as a case.

use std::time::Duration;

use tribunal_bridge::Request;

use super::{Experiment, Key};
use crate::Result;
use crate::curate::add::{Addition, Destination, Proposal};
use crate::digest::Digest;
use crate::fuzz::{Finding, Goal, Plan, Stock, search};
use crate::party::Party;
use crate::suite::{Case, Suite};

/// The manifest that new cases go to.
const MANIFEST: &str = "mutants";
/// The longest search for one mutant, which only a slow oracle meets.
const PATIENCE: Duration = Duration::from_secs(30);

pub struct Hunter<'a> {
    experiment: &'a Experiment<'a>,
    stock: Stock<'a>,
    oracle: Party,
    seed: u64,
}

impl<'a> Hunter<'a> {
    /// Inputs are derived from `published` alone.
    pub fn new(experiment: &'a Experiment<'a>, published: &[&'a Case], seed: u64) -> Result<Self> {
        let suite = experiment.suite;
        let stock = Stock::gather(suite, published.iter().copied())?;
        Ok(Self { experiment, stock, oracle: Party::oracle(suite)?, seed })
    }

    /// A small input that the oracle answers and the mutant answers wrongly, or failing that faults on.
    pub fn find(&self, mutant: usize, runs: u64) -> Result<Option<Finding>> {
        for goal in [Goal::FirstWrongAnswer, Goal::First] {
            let plan = Plan { seed: self.seed, runs: Some(runs), time: Some(PATIENCE), jobs: 1, goal };
            let harvest =
                search(&self.stock, [&self.oracle, &self.experiment.party(Some(mutant))?], &plan, &|_| {})?;
            // A search allows less time than the suite does, so a timeout may be mere slowness.
            let is_telling =
                |it: &Finding| it.answers[0].outcome.is_answer() && it.is_repeatable && !it.hangs();
            let finding = harvest.findings.into_iter().find(is_telling);
            if finding.is_some() || harvest.tally.different == 0 {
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
