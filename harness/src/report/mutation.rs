//! What `mutate` returns.

use serde::Serialize;
use tribunal_bridge::Enforcer;

use super::{Addition, BranchCoverage, Branches, Detail, Problem, SearchCurve, SourceFile};
use crate::suite::CaseId;

/// Which small wrong versions of the oracle the cases tell from the right one.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct MutationReport {
    /// The suite's name.
    pub suite: String,
    /// The files that were mutated.
    pub files: Vec<String>,
    /// The files of a library that the oracle wraps, which were left alone because side effects are allowed.
    pub spared_files: Vec<String>,
    /// What confined the mutants. `None` if side effects were allowed.
    pub enforcer: Option<Enforcer>,
    /// The cases that no mutant was given, because they have a side effect or pass a limit.
    pub unused_cases: Vec<CaseId>,
    /// The packages that the oracle calls into, and that are not its code.
    pub libraries: Vec<String>,
    /// The mutants that were tried, in the order of the oracle's source. Any new cases count in their fates.
    pub mutants: Vec<MutantReport>,
    /// The files that hold those mutants.
    pub sources: Vec<SourceFile>,
    /// The branches that no case reaches, new ones included, if those were asked for.
    pub coverage: Option<BranchCoverage>,
    /// How soon the search for inputs reached the oracle's branches, if there was one.
    pub curve: Option<SearchCurve>,
    /// What that search took from `--corpus`, and left there.
    pub corpus: Option<super::CorpusReport>,
    /// The settings under `[compare]` that the answers were compared by.
    pub loosening: Vec<String>,
    /// The names that it kept to, and those that it left out.
    pub names: super::ChosenNames,
    /// How many the oracle has.
    pub total: usize,
    /// Where each entry of `equivalent-mutants.toml` is that names no mutant.
    pub orphans: Vec<String>,
    /// Whether the run was cancelled, or stopped by an error, before it was through.
    pub is_cut_short: bool,
    /// Whether it was an error.
    pub has_failed: bool,
    /// Whether cases were to be added.
    pub was_to_save: bool,
    /// What came of that.
    pub growth: Option<Growth>,
    /// What stopped the run or the saving.
    pub problems: Vec<Problem>,
}

/// What was added to a corpus, and what that gained.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Growth {
    /// The new cases.
    pub addition: Addition,
    /// The score without them.
    pub score_before: Score,
    /// How many of the oracle's branches the cases took without them, unless the run was cut short.
    pub branches_before: Option<Branches>,
    /// The same with them.
    pub branches: Option<Branches>,
}

/// How some mutants fared.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Score {
    /// How many gave a wrong answer.
    pub killed: usize,
    /// How many only faulted.
    pub crash_only: usize,
    /// How many are listed as equivalent, with nothing to show otherwise.
    pub equivalent: usize,
    /// How many others passed every case.
    pub survived: usize,
}

impl Score {
    pub(crate) fn of<'m>(mutants: impl IntoIterator<Item = &'m MutantReport>) -> Self {
        let mut score = Self { killed: 0, crash_only: 0, equivalent: 0, survived: 0 };
        for mutant in mutants {
            *match mutant.fate {
                Fate::Stopped => continue,
                Fate::Killed => &mut score.killed,
                Fate::CrashOnly => &mut score.crash_only,
                Fate::Survived if mutant.is_equivalent() => &mut score.equivalent,
                Fate::Survived => &mut score.survived,
            } += 1;
        }
        score
    }

    /// How many in a thousand of the mutants that are not equivalent the cases catch. It is rounded down, so that
    /// one survivor among thousands does not read as all.
    pub fn per_mille(&self) -> Option<usize> {
        let caught = self.killed + self.crash_only;
        (1000 * caught).checked_div(caught + self.survived)
    }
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
    /// It was about to have a side effect, which the oracle has not and which no case could see. It is not scored.
    Stopped,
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
        self.listed_as.is_some() && !self.is_equivalent() && self.fate != Fate::Stopped
    }
}

impl MutationReport {
    /// How many mutants pass `test`.
    pub fn count(&self, test: impl Fn(&MutantReport) -> bool) -> usize {
        self.mutants.iter().filter(|mutant| test(mutant)).count()
    }

    /// How many mutants count as equivalent with no search to check it.
    pub fn unchecked_listings(&self) -> usize {
        self.count(|it| it.is_equivalent() && !it.was_fuzzed)
    }

    /// How many entries of `equivalent-mutants.toml` are wrong.
    pub fn wrong_listings(&self) -> usize {
        self.count(MutantReport::is_wrongly_listed) + self.orphans.len()
    }

    /// How the mutants that were tried fared.
    pub fn score(&self) -> Score {
        Score::of(&self.mutants)
    }

    /// [`Score::per_mille`], unless the run was cut short.
    pub fn score_per_mille(&self) -> Option<usize> {
        self.score().per_mille().filter(|_| !self.is_cut_short)
    }
}
