//! What `coverage` returns.

use std::path::Path;

use serde::Serialize;

use super::{Branches, Problem};
use crate::suite::CaseId;
use crate::util::escape;
use crate::util::source::read_bytes;

/// How the requirements in one suite's SPEC, and the branches of its oracle, are tested.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct CoverageReport {
    /// The suite's name.
    pub suite: String,
    /// In order of id.
    pub requirements: Vec<Requirement>,
    /// A line for each requirement that has no case, and for each `covers` entry that names no requirement.
    pub gaps: Vec<String>,
    /// `None` if the oracle has no Python source, or could not be run.
    pub branches: Option<BranchCoverage>,
    /// Why the suite's lock is not to be trusted, or its oracle could not be run.
    pub problems: Vec<Problem>,
}

/// Which of an implementation's branches the cases, or the inputs of a search, take.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct BranchCoverage {
    /// How many they take in all.
    pub total: Branches,
    /// In the order of the source.
    pub functions: Vec<FunctionCoverage>,
    /// How many cases ran too long to be followed to their end.
    pub cut_short: usize,
    /// The files that hold those functions.
    pub sources: Vec<SourceFile>,
}

/// What the probes in the port have seen of a search.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct PortCoverage {
    /// In Rust, each line counts as a branch. `None` if the port had no probes.
    pub branches: Option<BranchCoverage>,
    /// Why the search went without them, where they should have worked.
    pub problem: Option<String>,
}

/// One source file.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SourceFile {
    /// Its path from the function's folder, or else from the top of its package.
    pub file: String,
    /// Its lines.
    pub lines: Vec<String>,
}

impl SourceFile {
    /// A file that cannot be read has no lines.
    pub(crate) fn read(label: &str, path: &Path) -> Self {
        let bytes = read_bytes(path).unwrap_or_default();
        let text = String::from_utf8_lossy(&bytes);
        let lines =
            text.trim_start_matches('\u{feff}').lines().map(|line| escape::prose(line.replace('\t', "    ")));
        Self { file: escape::prose(label), lines: lines.collect() }
    }
}

/// How soon a search reached the oracle's branches.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SearchCurve {
    /// How many inputs it tried.
    pub inputs: u64,
    /// For each branch that it reached, the number of the first input to do so. They are in order, and start from 1.
    pub reached_at: Vec<u64>,
    /// How many branches there are.
    pub branches: usize,
}

impl SearchCurve {
    /// Whether a branch is left, and the second half of the search still reached one.
    pub fn is_rising(&self) -> bool {
        self.reached_at.len() < self.branches
            && self.reached_at.last().is_some_and(|last| *last > self.inputs / 2)
    }
}

/// The branches of one function. Its entry is one of them.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FunctionCoverage {
    /// Its file.
    pub file: String,
    /// Its name, after that of its class.
    pub name: String,
    /// The line on which it starts, from 1.
    pub line: usize,
    /// How many branches it has.
    pub branches: usize,
    /// Those that no case takes.
    pub missed: Vec<MissedBranch>,
}

impl FunctionCoverage {
    /// Whether nothing entered it.
    pub fn is_never_called(&self) -> bool {
        self.missed.len() == self.branches
    }
}

/// A branch that no case takes.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct MissedBranch {
    /// Its line, from 1.
    pub line: usize,
    /// What never happens there, such as "true" or "caught".
    pub never: String,
    /// The text of that line.
    pub source: String,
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
