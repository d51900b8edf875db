//! The tests that a suite has, for a test runner that must name them before it runs any.

use serde::Serialize;

use super::Location;
use crate::suite::lock::Corpus;
use crate::suite::{CaseId, Suite};
use crate::util::{Digest, escape};

/// A suite's cases, with nothing of a hidden one but its id.
#[derive(Serialize)]
pub struct Listing {
    /// The first part of its cases' ids.
    name: String,
    /// The settings under `[compare]`.
    loosening: Vec<String>,
    has_oracle: bool,
    cases: Vec<ListedCase>,
    /// The ids of the cases that are locked but gone. Each is a failing test, so that a filter cannot pass by
    /// matching nothing.
    removed: Vec<String>,
    /// A digest of the ids in `cases`, by which a later process can tell that it has the same ones.
    selection: Digest,
}

#[derive(Serialize)]
struct ListedCase {
    id: CaseId,
    location: Option<Location>,
}

impl Listing {
    pub fn new(suite: &Suite, corpus: &Corpus) -> Self {
        let cases = corpus.cases.iter();
        let removed = corpus.lock.removed_cases();
        Self {
            name: suite.name.clone(),
            loosening: suite.loosening(),
            has_oracle: suite.config.has_oracle(),
            selection: Digest::of_set(cases.clone().map(|case| case.id.as_str())),
            cases: cases
                .map(|case| ListedCase { id: case.id.clone(), location: Location::of(suite, case) })
                .collect(),
            removed: removed.map(|key| format!("{}::{}", suite.name, escape::prose(key))).collect(),
        }
    }
}
