//! Fuzzes the oracle alone, once, for the inputs that every survivor is then tried on.

use std::time::Duration;

use super::options::{LISTED_RUNS, MutateOptions};
use super::stop::Stop;
use crate::fuzz::{Goal, Plan, Pool, Search, Sides, Words};
use crate::ops::reach::Probed;
use crate::ops::seeds;
use crate::report::SearchCurve;
use crate::suite::{Case, Suite};
use crate::target::{Target, generator};
use crate::util::{Progress, Result};

/// The longest search where no time is given, which only a slow oracle meets.
const MAX_TIME: Duration = Duration::from_secs(30);

pub struct Explorer {
    pub pool: Pool,
    pub oracle: Target,
    pub probed: Probed,
    pub words: Words,
    /// False if the time ran out before the search was worth the name.
    pub has_seen_enough: bool,
    pub curve: Option<SearchCurve>,
}

impl Explorer {
    /// Inputs are derived from the published cases alone.
    pub fn run(suite: &Suite, cases: &[&Case], options: &MutateOptions, stop: &Stop) -> Result<Self> {
        let probed =
            Probed::start(suite, cases.iter().map(|case| &case.request))?.expect("the oracle has mutants");
        let (oracle, generator, words) =
            (Target::oracle(suite)?, generator(suite)?, seeds::words(suite, true)?);
        let own_words = seeds::words(suite, false)?;
        let contract = seeds::contract(suite, &own_words, seeds::of_cases(cases.iter().copied()));
        let sides = Sides {
            oracle: &oracle,
            probed: &probed.copies,
            candidate: None,
            as_written: None,
            generator: generator.as_deref(),
        };
        let plan = Plan {
            seed: options.seed,
            runs: options.runs().map(|runs| runs.saturating_add(contract.seeds.len() as u64)),
            time: stop.time_left().or(Some(MAX_TIME)),
            jobs: suite.context.jobs,
            goal: Goal::All,
            timeout: suite.deadlines().request,
            cancel: suite.context.cancel.clone(),
        };
        suite.context.announce(Progress::Exploring);
        let enough = LISTED_RUNS + contract.seeds.len() as u64;
        let mut search = Search::new(contract, sides, &plan);
        let pool = Pool::explore(&mut search, &probed.marker, &|progress| suite.context.announce(progress));
        suite.context.announce(Progress::Ended);
        let has_seen_enough = !stop.has_come() || search.tally.inputs() >= enough;
        let curve = search.reached().curve(&search.tally);
        Ok(Self { pool: pool?, oracle, probed, words, has_seen_enough, curve })
    }
}
