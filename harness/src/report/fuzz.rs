//! What `fuzz` returns.

use std::time::Duration;

use serde::Serialize;
use tribunal_bridge::Enforcer;

use super::{
    Addition, BranchCoverage, Detail, NameReport, Omissions, PortCoverage, Problem, RuleReport, SearchCurve,
};
use crate::suite::CaseId;

/// What a search found.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FuzzReport {
    /// The suite's name.
    pub suite: String,
    /// The candidate's name, or its command line.
    pub candidate: String,
    /// The seed that repeats the search.
    pub seed: u64,
    /// The settings under `[compare]` that the answers were compared by.
    pub loosening: Vec<String>,
    /// A row for each name, if the inputs are calls.
    pub names: Vec<NameReport>,
    /// The names that have no row.
    pub omissions: Omissions,
    /// The published cases that the candidate fails, and is not known to.
    pub failing_cases: Vec<FailingCase>,
    /// One for each cause: wrong values, then faults, then inputs that the two refuse differently.
    pub findings: Vec<FindingReport>,
    /// How many more causes were told apart, each with the symptom of one of those.
    pub more_findings: usize,
    /// The candidate's rules, with how many inputs each excused.
    pub rules: Vec<RuleReport>,
    /// How the inputs fared.
    pub tally: Tally,
    /// What confined the inputs. `None` if side effects were allowed.
    pub enforcer: Option<Enforcer>,
    /// The inputs that confinement has left in doubt.
    pub doubts: Doubts,
    /// The branches that no input reached, and the oracle's source. `None` if the oracle had no probes.
    pub coverage: Option<BranchCoverage>,
    /// The same for the candidate.
    pub port_coverage: PortCoverage,
    /// How soon the others were reached. With several searches, each of the `names` has its own.
    pub curve: Option<SearchCurve>,
    /// What the port costs, if that was measured and there are no `names` to have their own.
    pub cost: Option<super::Cost>,
    /// How many of the cases it had no time to start from.
    pub untried_seeds: usize,
    /// How long the search took.
    pub elapsed: Duration,
    /// Why it ended.
    pub ending: Ending,
    /// Whether the findings were to be saved.
    pub was_to_save: bool,
    /// What came of that. Nothing is saved from an oracle that is not to be trusted.
    pub saved: Option<Addition>,
    /// What became of the queue, if it was to be kept.
    pub corpus: Option<super::CorpusReport>,
    /// What stopped the search or the saving.
    pub problems: Vec<Problem>,
}

/// A case of the suite on which the candidate does not give the frozen answer.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FailingCase {
    /// Its id.
    pub id: CaseId,
    /// The input and the outcomes.
    pub detail: Option<Detail>,
}

/// How much of the oracle's code a search has run.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Branches {
    /// How many branches some input took.
    pub reached: usize,
    /// How many there are in the functions that were entered, and in those that these name.
    pub total: usize,
}

/// An input on which the oracle and the candidate differ, or one of them faults.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FindingReport {
    /// The name whose row it belongs to, if the inputs are calls.
    pub name: Option<String>,
    /// The input and the outcomes.
    pub detail: Detail,
    /// How many inputs had been tried when the first one showed it.
    pub found_at: u64,
    /// Whether both sides answer, so that neither faults or abstains.
    pub is_wrong_answer: bool,
    /// Whether the oracle answers, so that the finding can become a case.
    pub oracle_answers: bool,
    /// Whether the oracle faults.
    pub oracle_faults: bool,
    /// False if shrinking was cut short.
    pub is_shrunk: bool,
    /// Whether it shows again when it is asked alone. If not, earlier inputs or chance play a part.
    pub is_repeatable: bool,
    /// What the port lacks, if this stands for all the inputs that use that.
    pub gap: Option<super::Gap>,
    /// The other names that differ for the same cause.
    pub also_in: Vec<String>,
    /// The shell command that shows it again. It is empty if that would have the side effect that was stopped.
    pub replay: String,
}

/// How the inputs of a search fared.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Tally {
    /// On how many the candidate gave the oracle's answer.
    pub same: u64,
    /// How many of those agree only through `[compare]`.
    pub loosened: u64,
    /// On how many they differed, or either side faulted.
    pub different: u64,
    /// How many were outside the oracle's domain, or too much for it.
    pub passed_over: u64,
    /// How many of those were stopped, as they were about to have a side effect.
    pub stopped: u64,
    /// On how many the oracle, with its probes, ran out of time.
    pub too_slow: u64,
    /// On how many they differed in a way that is known.
    pub known: u64,
    /// For how many the oracle returned a result.
    pub returned: u64,
    /// How many calls returned from the oracle and were compared. Only a suite of calls has any.
    pub valid: u64,
    /// How many of those that returned are cases that have a side effect, and so ran without confinement.
    pub as_written: u64,
    /// `None` if the oracle has no Python source.
    pub branches: Option<Branches>,
    /// The same for the candidate, in the functions that were entered. In Rust, each line counts as a branch. `None`
    /// if it had no probes.
    pub port_branches: Option<Branches>,
}

impl Tally {
    /// How many inputs were tried, shrinking aside.
    pub fn inputs(&self) -> u64 {
        self.compared() + self.passed_over
    }

    /// On how many the two sides were compared.
    pub fn compared(&self) -> u64 {
        self.same + self.different + self.known
    }

    /// The inputs of both. Branches cannot be added up, so it has none.
    pub(crate) fn plus(self, other: Self) -> Self {
        Self {
            same: self.same + other.same,
            loosened: self.loosened + other.loosened,
            different: self.different + other.different,
            passed_over: self.passed_over + other.passed_over,
            stopped: self.stopped + other.stopped,
            too_slow: self.too_slow + other.too_slow,
            known: self.known + other.known,
            returned: self.returned + other.returned,
            valid: self.valid + other.valid,
            as_written: self.as_written + other.as_written,
            branches: None,
            port_branches: None,
        }
    }
}

/// The inputs of which we cannot say that the two sides do the same.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Doubts {
    /// Those that were stopped before a side effect.
    pub stopped: Option<Doubt>,
    /// Those that the oracle answered, while the candidate passed a limit on memory, threads or disk.
    pub over_limit: Option<Doubt>,
    /// Those on which the answers agree, but the two left different files in the folders that they ran in.
    pub other_files: Option<Doubt>,
    /// Those whose result Tribunal cannot write, and so cannot compare.
    pub unwritable: Option<Doubt>,
    /// Those whose difference was not borne out, where the oracle's own answer is known to depend on chance.
    pub chance: Option<Doubt>,
    /// Those on which the answers agree, while what is printed or warned changes from call to call. They count for
    /// nothing, and the name may still be the same on the strength of the others.
    pub unsteady_effects: Option<Doubt>,
}

impl Doubts {
    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        !self.rule_out_sameness() && self.unsteady_effects.is_none()
    }

    /// Whether a name that has them is not the same, whatever its other inputs have shown.
    pub(crate) fn rule_out_sameness(&self) -> bool {
        let all = [&self.stopped, &self.over_limit, &self.other_files, &self.unwritable, &self.chance];
        all.iter().any(|doubt| doubt.is_some())
    }

    /// The inputs of both.
    pub(crate) fn plus(self, other: Self) -> Self {
        let both = |first: Option<Doubt>, second: Option<Doubt>| {
            first
                .into_iter()
                .chain(second)
                .reduce(|first, second| Doubt { count: first.count + second.count, ..first })
        };
        Self {
            stopped: both(self.stopped, other.stopped),
            over_limit: both(self.over_limit, other.over_limit),
            other_files: both(self.other_files, other.other_files),
            unwritable: both(self.unwritable, other.unwritable),
            chance: both(self.chance, other.chance),
            unsteady_effects: both(self.unsteady_effects, other.unsteady_effects),
        }
    }
}

/// The inputs that are in doubt for one reason.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Doubt {
    /// How many there are.
    pub count: u64,
    /// The first of them.
    pub first: String,
    /// Why we ended that call, if we did.
    pub reason: Option<String>,
}

/// Why a search ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Ending {
    /// Its runs or its time were used up, or its goal was met.
    AsPlanned,
    /// It was cancelled.
    Interrupted,
    /// An error stopped it.
    Failed,
    /// It met a hang, and each further one would cost a whole timeout.
    Hang,
    /// Nearly every input differs.
    Plenty,
    /// No further input could be made.
    Exhausted,
}
