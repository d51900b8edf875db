//! Differential fuzzing: derives inputs from seeds, and shrinks those on which two targets disagree.
//!
//! It knows no suite. A search goes in rounds. The [`generator`] edits inputs from the [`queue`], the [`executor`]
//! puts them before both sides, and those with new [`feedback`] join the queue. Each disagreement goes to
//! [`triage`], which has it shrunk unless its cause is known. The size of a round, and the process that gets each
//! input, depend only on how many came before. So the number of jobs changes nothing.

mod api;
mod budget;
mod cause;
mod contract;
mod dictionary;
mod edit;
mod executor;
mod feedback;
mod generator;
mod hints;
mod input;
mod learn;
mod marks;
mod outline;
mod pool;
mod queue;
mod search;
mod shrink;
mod tables;
mod triage;
mod watch;

pub use contract::{Contract, Seed, Words};
pub use executor::{Pair, Sides};
pub use feedback::functions_that_count;
pub use marks::{Mark, Marker, cover};
pub use pool::{Explored, Pool};
pub use search::{Goal, Hooks, Plan, SearchResult, search};
pub use triage::Finding;

/// Folds a number into a hash. What a seed finds depends on it, so it is our own and never changes.
fn mix(hash: u64, number: u64) -> u64 {
    let product = (hash.rotate_left(23) ^ number).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    product ^ (product >> 32)
}

fn hash(bytes: &[u8]) -> u64 {
    let word = |chunk: &[u8]| chunk.iter().fold(0, |word, byte| word << 8 | u64::from(*byte));
    bytes.chunks(8).map(word).fold(bytes.len() as u64, mix)
}

fn hash_request(request: &tribunal_bridge::Request) -> u64 {
    mix(hash(&request.input), hash(request.options.json().as_bytes()))
}

/// One of `items`, which must not be empty.
fn pick<'a, T>(rng: &mut fastrand::Rng, items: &'a [T]) -> &'a T {
    &items[rng.usize(..items.len())]
}
