//! Differential fuzzing: derives inputs from seeds, and shrinks those on which two targets disagree.
//!
//! It knows no suite. A [`SeedCorpus`] holds all that it starts from, and serves any number of searches.
//! Inputs are made in rounds of fixed sizes and judged in order, so the number of jobs changes nothing.

mod behaviour;
mod budget;
mod corpus;
mod cuts;
mod dictionary;
mod edit;
mod executor;
mod findings;
mod generator;
mod outline;
mod pool;
mod search;
mod shrink;
mod tables;

pub use corpus::{Seed, SeedCorpus};
pub use dictionary::Sources;
pub use executor::Pair;
pub use findings::Finding;
pub use search::{Goal, Hooks, Plan, SearchResult, search};

use std::hash::{BuildHasher, Hash};

/// The same in every run.
fn hash(value: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}

/// One of `items`, which must not be empty.
fn pick<'a, T>(rng: &mut fastrand::Rng, items: &'a [T]) -> &'a T {
    &items[rng.usize(..items.len())]
}
