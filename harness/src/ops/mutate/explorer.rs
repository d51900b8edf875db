//! Fuzzes the oracle alone, once, for the inputs that every survivor is then tried on.

use std::time::Duration;

use super::experiment::Experiment;
use super::options::{LISTED_RUNS, MutateOptions};
use crate::fuzz::Pool;
use crate::ops::kept_queue::{Handover, KeptQueue};
use crate::ops::reach::Probed;
use crate::ops::search::Setup;
use crate::ops::seeds;
use crate::report::{CorpusReport, SearchCurve};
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
    pub corpus: Option<CorpusReport>,
}

impl<'a> Explorer<'a> {
    /// Inputs are derived from the published cases and from any kept queue, and never from hidden cases.
    pub fn run(
        Experiment { suite, narrowing, .. }: &Experiment<'_>,
        setup: &'a Setup<'a>,
        cases: &[&Case],
        options: &MutateOptions,
        stop: &Stop,
    ) -> Result<Self> {
        let probed = Probed::start(suite, &setup.probed)?.expect("the oracle has mutants");
        let mut contract = setup.contract(seeds::of_cases(cases.iter().copied()));
        let load = |dir| KeptQueue::load(dir, &suite.name, suite, setup, &contract.seeds);
        let kept = options.corpus.as_deref().map(load).transpose()?;
        contract.seeds.retain(|seed| narrowing.has(seed.request));
        let seed_count = contract.seeds.len() as u64;
        contract.seeds.extend(kept.iter().flat_map(KeptQueue::seeds));
        let runs = options.runs().map(|runs| runs.saturating_add(seed_count));
        let limit = &stop.within(stop.time_left().unwrap_or(MAX_TIME));
        suite.context.announce(Progress::Exploring);
        let mut search = setup.explore(contract, options.seed, limit);
        let pool =
            Pool::explore(&mut search, &probed.marker, (runs, limit), &|it| suite.context.announce(it));
        suite.context.announce(Progress::Ended);
        let has_seen_enough = !stop.has_come() || search.tally.inputs() >= LISTED_RUNS + seed_count;
        // Nothing is taken out of the file, since an input may be there for what it does in a port.
        let untried = search.untried().iter().filter(|seed| seed.is_made_up);
        let handover = || Handover {
            inputs: search.queue().cloned().collect(),
            untried: untried.map(|seed| seed.request.clone()).collect(),
            ..Handover::default()
        };
        let corpus = kept.as_ref().map(|kept| kept.store(&handover())).transpose()?;
        Ok(Self {
            pool,
            setup,
            probed,
            has_seen_enough,
            corpus,
            curve: search.reached().curve(&search.tally),
        })
    }
}
