//! What `mutate` returns.

use serde::Serialize;

use super::{Addition, Detail, Problem};
use crate::suite::CaseId;

/// Which small wrong versions of the oracle the cases tell from the right one.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct MutationReport {
    /// The mutants that were tried, in the order of the oracle's source.
    pub mutants: Vec<MutantReport>,
    /// The settings under `[compare]` that the answers were compared by.
    pub loosening: Vec<String>,
    /// How many the oracle has.
    pub total: usize,
    /// Where each entry of `equivalent-mutants.toml` is that names no mutant.
    pub orphans: Vec<String>,
    /// Whether the run was cancelled, or stopped by an error, before it was through.
    pub is_cut_short: bool,
    /// Whether it was an error.
    pub has_failed: bool,
    /// Whether the inputs that catch survivors were to be saved.
    pub was_to_save: bool,
    /// What came of that.
    pub saved: Option<Addition>,
    /// What stopped the run or the saving.
    pub problems: Vec<Problem>,
}

/// How a mutant fared against the frozen answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Fate {
    /// A case got a wrong answer from it.
    Killed,
    /// It faulted or abstained on a case, and gave no wrong answer.
    CrashOnly,
    /// It passed every case.
    Survived,
}

/// One mutant.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct MutantReport {
    /// The file that it edits.
    pub file: String,
    /// The first line that it changes, from 1.
    pub line: usize,
    /// The function, class or constant that holds the edit.
    pub scope: String,
    /// The sort of mistake, in a few words.
    pub kind: String,
    /// The lines that it changes.
    pub before: Vec<String>,
    /// What it makes of them.
    pub after: Vec<String>,
    /// How it fared.
    pub fate: Fate,
    /// The case that decided that.
    pub caught_by: Option<CaseId>,
    /// If it is listed as equivalent: why, and where.
    pub listed_as: Option<String>,
    /// Whether a search for an input that shows it was carried through.
    pub was_fuzzed: bool,
    /// Such an input, if it is a survivor and one was found.
    pub witness: Option<Detail>,
    /// The entry that would list it as equivalent.
    pub entry: String,
}

impl MutantReport {
    /// Whether it is listed as equivalent, and nothing shows otherwise.
    pub fn is_equivalent(&self) -> bool {
        self.fate == Fate::Survived && self.listed_as.is_some() && self.witness.is_none()
    }

    /// Whether it passes every case, and is not equivalent.
    pub fn is_survivor(&self) -> bool {
        self.fate == Fate::Survived && !self.is_equivalent()
    }

    /// Whether it is listed as equivalent, although some input shows it.
    pub fn is_wrongly_listed(&self) -> bool {
        self.listed_as.is_some() && !self.is_equivalent()
    }
}

impl MutationReport {
    /// How many mutants pass `test`.
    pub fn count(&self, test: impl Fn(&MutantReport) -> bool) -> usize {
        self.mutants.iter().filter(|mutant| test(mutant)).count()
    }

    /// How many entries of `equivalent-mutants.toml` are wrong.
    pub fn wrong_listings(&self) -> usize {
        self.count(MutantReport::is_wrongly_listed) + self.orphans.len()
    }

    /// How many in a thousand of the mutants that are not equivalent the cases catch. It is rounded down, so that
    /// one survivor among thousands does not read as all. A run that was cut short has no score.
    pub fn score_per_mille(&self) -> Option<usize> {
        let caught = self.count(|mutant| mutant.fate != Fate::Survived);
        (1000 * caught)
            .checked_div(self.count(|mutant| !mutant.is_equivalent()))
            .filter(|_| !self.is_cut_short)
    }
}
