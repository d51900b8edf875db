//! Fuzzes the oracle alone, once, for the inputs that every survivor is then tried on.

use std::cell::Cell;
use std::time::Duration;

use super::{LISTED_RUNS, MutateOptions, Stop};
use crate::fuzz::{Goal, Hooks, Plan, Pool, Sides, Words};
use crate::ops::branches::BranchLog;
use crate::ops::reach::Probed;
use crate::ops::seeds;
use crate::report::{Branches, SearchCurve};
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
        let (tried, branches, log) = (Cell::new(0), Cell::new(None), BranchLog::default());
        let on_progress = |progress: Progress<'_>| {
            if let Progress::Fuzzed { inputs, branches: so_far, .. } = progress {
                tried.set(inputs);
                branches.set(so_far.map(|(reached, total)| Branches { reached, total }));
            }
            suite.context.announce(progress);
        };
        let hooks = Hooks {
            on_progress: &on_progress,
            on_branch: &|probe, input| log.note(probe, input),
            ..Hooks::NONE
        };
        let pool = Pool::explore(&contract, sides, &probed.marker, &plan, hooks);
        suite.context.announce(Progress::Ended);
        let has_seen_enough = !stop.has_come() || tried.get() >= LISTED_RUNS + contract.seeds.len() as u64;
        let curve = branches.get().map(|branches| log.curve(tried.get(), branches));
        Ok(Self { pool: pool?, oracle, probed, words, has_seen_enough, curve })
    }
}
