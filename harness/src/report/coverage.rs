//! What `coverage` returns.

use serde::Serialize;

use super::Problem;
use crate::suite::CaseId;

/// How the requirements in one suite's SPEC are tested.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CoverageReport {
    /// The suite's name.
    pub suite: String,
    /// In order of id.
    pub requirements: Vec<Requirement>,
    /// A line for each requirement that has no case, and for each `covers` entry that names no requirement.
    pub gaps: Vec<String>,
    /// Why the suite's lock is not to be trusted.
    pub problems: Vec<Problem>,
}

/// One requirement, and what names it.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Requirement {
    /// Its id in the SPEC.
    pub id: String,
    /// Its published cases.
    pub published: Vec<CaseId>,
    /// Its hidden cases.
    pub hidden: Vec<CaseId>,
    /// The names of its controls.
    pub controls: Vec<String>,
}

impl Requirement {
    /// Whether any case tests it.
    pub fn has_case(&self) -> bool {
        !self.published.is_empty() || !self.hidden.is_empty()
    }
}
