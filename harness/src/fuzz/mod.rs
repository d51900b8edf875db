//! Differential fuzzing: derives inputs from seeds, and shrinks those on which two targets disagree.
//!
//! It knows no suite. A [`search`] goes in rounds. The [`generator`] edits inputs from the [`queue`], the [`executor`]
//! puts them before both sides, and those with new [`feedback`] join the queue. Each disagreement goes to
//! [`triage`], which has it shrunk unless one of the [`groups`] explains it. The [`pipeline`] lets these
//! overlap.

mod answers;
mod api;
mod budget;
mod cause;
mod chance;
mod checklist;
mod client;
mod contract;
pub mod cost;
mod counts;
mod dictionary;
mod edit;
mod endless;
mod executor;
mod feedback;
mod finding;
mod generated;
mod generator;
mod groups;
mod hints;
mod input;
mod ladder;
mod learn;
mod made;
mod marks;
mod needs;
mod outline;
mod parts;
mod pipeline;
mod plan;
mod pool;
mod port_probes;
mod queue;
mod random;
mod repeats;
mod search;
mod shrink;
mod sieve;
mod sweep;
mod tables;
mod tester;
#[cfg(test)]
mod tests;
mod travel;
mod triage;
mod watch;

pub use api::special::INHERITED as INHERITED_METHODS;
pub use contract::{Contract, Seed, Words};
pub use feedback::functions_that_count;
pub use finding::Finding;
pub use generated::generate;
pub use marks::{Mark, Marker, cover};
pub use plan::{Excuses, Hooks, Pair, Plan, Sides};
pub use pool::{Explored, Pool};
pub use repeats::mark_repeats;
pub use search::{ComparedPairs, Reading, Search};
pub use sieve::Sieve;
pub use travel::Stock;
