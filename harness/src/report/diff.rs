//! What `diff` returns.

use serde::Serialize;

use super::{CaseReport, Detail, Problem};
use crate::judge::{Agreement, Verdict};
use crate::suite::known_failures::Failure;

/// The answers to one case, or to some inputs, side by side.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct DiffReport {
    /// The settings under `[compare]` that the answers were compared by.
    pub loosening: Vec<String>,
    /// Whether the suite has an oracle.
    pub has_oracle: bool,
    /// The candidate that the others' answers to inputs were compared with, where there is no oracle.
    pub first: Option<String>,
    /// One for each candidate that was compared.
    pub candidates: Vec<CandidateDiff>,
    /// What stopped the comparison, or why the suite's lock is not to be trusted.
    pub problems: Vec<Problem>,
}

/// One candidate beside the oracle.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CandidateDiff {
    /// Its name, or its command line.
    pub name: String,
    /// The case, if one was asked for.
    pub case: Option<CaseDiff>,
    /// How many comparisons passed only through `[compare]`.
    pub loosened: usize,
    /// Otherwise the inputs, in the order given.
    pub inputs: Vec<InputDiff>,
}

/// One case, whatever its verdict.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CaseDiff {
    /// Which case it is. It has no results.
    pub case: CaseReport,
    /// Who is the odd one out.
    pub verdict: Verdict,
    /// Whether the oracle failed as it is known to, so that the pinned answer alone decided.
    pub oracle_is_excused: bool,
    /// How the candidate failed. Those that gave the same answer have the same.
    #[serde(skip)]
    pub(crate) failure: Option<Failure>,
    /// The input and the outcomes. `None` for a hidden case.
    pub detail: Option<Detail>,
}

/// One input that has no frozen answer.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct InputDiff {
    /// The name that it was given.
    pub name: String,
    /// Whether the candidate gives the oracle's answer.
    pub agreement: Agreement,
    /// As for a case.
    #[serde(skip)]
    pub(crate) failure: Option<Failure>,
    /// The input and the outcomes, if they differ or it is the only input.
    pub detail: Option<Detail>,
}

impl CandidateDiff {
    /// How many inputs ended in this way.
    pub fn count(&self, agreement: Agreement) -> usize {
        self.inputs.iter().filter(|input| input.agreement == agreement).count()
    }
}
