//! What `record` returns.

use std::collections::BTreeMap;

use serde::Serialize;
use tribunal_bridge::Enforcer;

use super::{Addition, Problem};

/// What came of the calls that a command made. An object's whole life counts as one call.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct RecordReport {
    /// The command's exit code, or 128 plus the number of the signal that ended it.
    pub command_code: u8,
    /// How many distinct calls could be written.
    pub distinct: usize,
    /// How many of those were published cases already.
    pub known: usize,
    /// How many were beyond their function's share, and reached nothing new.
    pub passed_over: usize,
    /// How many calls of each function are kept whatever they reach.
    pub share: usize,
    /// How many calls cannot be cases, by reason.
    pub skipped: BTreeMap<String, usize>,
    /// The names that it kept to, and those that it left out.
    pub names: ChosenNames,
    /// How many calls were left out for that. An object's life is kept up to the first step that is left out.
    pub out_of_scope: usize,
    /// Whether the command made more calls than can be recorded, so that the later ones were lost.
    pub is_cut_short: bool,
    /// What confined the calls as they were replayed. `None` if side effects were allowed.
    pub enforcer: Option<Enforcer>,
    /// The new cases.
    pub addition: Addition,
    /// Why nothing was added, if that was for an error.
    pub problems: Vec<Problem>,
}

/// What `--only`, `--skip` and `skip` under `[fuzz]` have named.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct ChosenNames {
    /// The names to keep to. With none, all are chosen.
    pub only: Vec<String>,
    /// The names to leave out.
    pub skip: Vec<String>,
}
