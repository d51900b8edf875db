//! Fuzzes the oracle alone, once, for the inputs that every survivor is then tried on.

use std::time::Duration;

use super::experiment::Experiment;
use super::options::{LISTED_RUNS, MutateOptions};
use crate::fuzz::Pool;
use crate::ops::reach::Probed;
use crate::ops::search::Setup;
use crate::ops::seeds;
use crate::report::SearchCurve;
use crate::suite::Case;
use crate::util::{Progress, Result, Stop};

/// The longest search where no time is given, which only a slow oracle meets.
const MAX_TIME: Duration = Duration::from_secs(30);

pub struct Explorer<'a> {
    pub pool: Pool,
    pub setup: &'a Setup<'a>,
    pub probed: Probed<'a>,
    /// False if the time ran out before the search was worth the name.
    pub has_seen_enough: bool,
    pub curve: Option<SearchCurve>,
}

impl<'a> Explorer<'a> {
    /// Inputs are derived from the published cases alone.
    pub fn run(
        Experiment { suite, narrowing, .. }: &Experiment<'_>,
        setup: &'a Setup<'a>,
        cases: &[&Case],
        options: &MutateOptions,
        stop: &Stop,
    ) -> Result<Self> {
        let probed = Probed::start(suite, &setup.probed)?.expect("the oracle has mutants");
        let mut contract = setup.contract(seeds::of_cases(cases.iter().copied()));
        contract.seeds.retain(|seed| narrowing.has(seed.request));
        let seed_count = contract.seeds.len() as u64;
        let runs = options.runs().map(|runs| runs.saturating_add(seed_count));
        let limit = &stop.within(stop.time_left().unwrap_or(MAX_TIME));
        suite.context.announce(Progress::Exploring);
        let mut search = setup.explore(contract, options.seed, limit);
        let pool =
            Pool::explore(&mut search, &probed.marker, (runs, limit), &|it| suite.context.announce(it));
        suite.context.announce(Progress::Ended);
        let has_seen_enough = !stop.has_come() || search.tally.inputs() >= LISTED_RUNS + seed_count;
        Ok(Self { pool, setup, probed, has_seen_enough, curve: search.reached().curve(&search.tally) })
    }
}
