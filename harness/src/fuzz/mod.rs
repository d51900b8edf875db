//! Differential fuzzing: derives inputs from cases, and shrinks those on which two parties disagree.
//!
//! To get one small request that tells `suspect` from `oracle`, both a [`Party`](crate::party::Party):
//!
//! ```text
//! let stock = Stock::gather(&suite, &cases)?;    // once for any number of searches; it drops hidden cases
//! let plan = Plan { seed: 1, runs: Some(20_000), time: None, jobs: 1, goal: Goal::FirstWrongAnswer };
//! let harvest = search(&stock, [&oracle, &suspect], &plan, &|_progress| {});
//! let request = harvest.findings.first().map(|finding| &finding.request);
//! ```
//!
//! Inputs are made in rounds of fixed sizes and judged in order, so the number of jobs changes nothing.

mod arena;
mod behaviour;
mod budget;
mod cuts;
mod dictionary;
mod edit;
mod findings;
mod generator;
mod outline;
mod pool;
mod replay;
mod search;
mod shrink;
mod stock;
mod tables;

pub use findings::Finding;
pub use replay::replay;
pub use search::{Ending, Goal, Harvest, Plan, Tally, search};
pub use stock::Stock;

use std::hash::{BuildHasher, Hash};

/// The same in every run.
fn hash(value: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}

/// One of `items`, which must not be empty.
fn pick<'a, T>(rng: &mut fastrand::Rng, items: &'a [T]) -> &'a T {
    &items[rng.usize(..items.len())]
}
