//! Sets up the one search that `fuzz`, `compare` and `mutate` run.

use std::time::Duration;

use tribunal_bridge::Implementation;

use super::seeds;
use crate::fuzz::{Contract, Goal, Pair, Plan, Search, Seed, Sides, Words};
use crate::suite::{Case, Suite};
use crate::target::{Candidate, Target, generator};
use crate::util::{Result, Stop};

/// How long a search takes that is given neither a time nor a number of inputs.
pub const USUAL_TIME: Duration = Duration::from_secs(30);

/// The implementations and the words of any number of searches in one suite. Nothing starts until it is used.
pub struct Setup<'a> {
    suite: &'a Suite,
    pub oracle: Target,
    /// There are none unless the oracle is a Python function.
    pub probed: Vec<Target>,
    /// The candidate, and for the cases the oracle and the candidate without confinement.
    pub compared: Option<(Target, Pair<Target>)>,
    generator: Option<Box<dyn Implementation>>,
    words: Words,
}

impl<'a> Setup<'a> {
    /// With no candidate, only the oracle can be explored. `cases` are like the inputs that will be tried.
    pub fn new(suite: &'a Suite, candidate: Option<&Candidate>, cases: &[&Case]) -> Result<Self> {
        let (oracle, as_written) = (Target::oracle(suite)?, &suite.as_written());
        let probed = Target::probed_oracles(suite, cases.iter().map(|case| &case.request))?;
        let generator = generator(suite)?;
        let targets = |candidate| -> Result<_> {
            let confined = Target::candidate(suite, candidate)?;
            let oracle = Target::oracle(as_written)?;
            Ok((confined, Pair { oracle, candidate: Target::candidate(as_written, candidate)? }))
        };
        let compared = candidate.map(targets).transpose()?;
        Ok(Self {
            suite,
            words: seeds::words(suite, probed.is_empty())?,
            oracle,
            probed,
            compared,
            generator,
        })
    }

    pub fn contract<'s>(&'s self, seeds: Vec<Seed<'s>>) -> Contract<'s> {
        let suite = self.suite;
        Contract {
            codec: &suite.codec,
            json_input: suite.config.json_input.get().copied(),
            defaults: &suite.config.options,
            judge: &suite.judge,
            words: &self.words,
            // Nobody has said what side effects those may have.
            calls_unused_names: suite.is_confined() || seeds.is_empty(),
            seeds,
            known: Vec::new(),
            only: None,
        }
    }

    /// A new search, which explores only the oracle unless it has a `goal`.
    pub fn search<'s>(
        &'s self,
        contract: Contract<'s>,
        seed: u64,
        goal: Option<Goal>,
        stop: &Stop,
    ) -> Search<'s> {
        let compared = self.compared.as_ref().filter(|_| goal.is_some());
        let sides = Sides {
            oracle: &self.oracle,
            probed: &self.probed,
            candidate: compared.map(|(confined, _)| confined),
            as_written: compared.map(|(_, Pair { oracle, candidate })| Pair { oracle, candidate }),
            generator: self.generator.as_deref(),
        };
        let (jobs, timeout) = (self.suite.context.jobs, self.suite.deadlines().request);
        Search::new(contract, sides, &Plan { seed, jobs, goal: goal.unwrap_or(Goal::All), timeout }, stop)
    }
}

pub fn random_seed() -> u64 {
    fastrand::u32(..).into()
}
