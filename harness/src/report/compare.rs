//! What `compare` returns. `fuzz` has its table of names too.

use serde::Serialize;
use tribunal_bridge::Enforcer;

use super::{
    Addition, BranchCoverage, Branches, Detail, Gap, OpenItem, PortCoverage, Problem, RecordReport,
    SearchCurve,
};

/// How two functions, classes or modules differ.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CompareReport {
    /// The oracle, as it was named.
    pub oracle: String,
    /// The candidate, as it was named.
    pub candidate: String,
    /// The seed of the searches.
    pub seed: u64,
    /// The settings under `[compare]` that the answers were compared by.
    pub loosening: Vec<String>,
    /// How many inputs agree only through those.
    pub loosened: u64,
    /// What confined the calls. `None` if side effects were allowed.
    pub enforcer: Option<Enforcer>,
    /// One for each of the oracle's public functions, classes, exceptions and constants, in order of name.
    pub names: Vec<NameReport>,
    /// The names that have no row.
    pub omissions: Omissions,
    /// The branches that no call reached, and the oracle's source. `None` if it has no Python source.
    pub coverage: Option<BranchCoverage>,
    /// The same for the candidate.
    pub port_coverage: PortCoverage,
    /// The public submodules of an oracle that is a package. They are not compared.
    pub submodules: Vec<String>,
    /// What came of recording the test command, if there was one.
    pub recorded: Option<RecordReport>,
    /// Whether the run was cancelled.
    pub is_interrupted: bool,
    /// The folder of the suite that was kept, and the cases that the searches added to it.
    pub saved: Option<(String, Addition)>,
    /// What became of the queue, if it was to be kept.
    pub corpus: Option<super::CorpusReport>,
    /// What stopped the searches or the saving.
    pub problems: Vec<Problem>,
}

/// What a search has left out on purpose.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Omissions {
    /// What `--skip`, or `skip` under `[fuzz]`, names.
    pub skipped: Vec<String>,
    /// What `--only` names. All else was skipped, unless this is empty.
    pub only: Vec<String>,
    /// The constants that the port lacks, of an oracle that has no `__all__`.
    pub lacking: Vec<String>,
    /// The constants whose values differ between two processes of the oracle.
    pub unsteady: Vec<String>,
}

/// One function, class, exception or constant.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct NameReport {
    /// The oracle's name for it.
    pub name: String,
    /// What was found.
    pub status: NameStatus,
    /// How many inputs were tried.
    pub inputs: u64,
    /// On how many of those the oracle returned, and the two were compared.
    pub valid: u64,
    /// On how many inputs the two were compared.
    pub compared: u64,
    /// How much of the oracle's code for it was run, if that is Python source.
    pub branches: Option<Branches>,
    /// The same for the candidate's, if that had probes. In Rust, each line counts as a branch.
    pub port_branches: Option<Branches>,
    /// How soon those branches were reached.
    pub curve: Option<SearchCurve>,
    /// What the port costs, if that was measured.
    pub cost: Option<super::Cost>,
    /// How many made-up calls were stopped, as they were about to have a side effect.
    pub stopped: u64,
    /// The calls that confinement has left in doubt, those among them.
    pub doubts: super::Doubts,
    /// How many calls the oracle ran out of time on, if that left time for only a few others.
    pub too_slow: Option<u64>,
    /// Why it has had too few valid calls to be called the same, if it has.
    pub shortage: Option<Shortage>,
    /// What a caller can do with it that was never compared.
    pub open: Vec<OpenItem>,
    /// The public methods of which no call returned.
    pub untried_methods: Vec<String>,
    /// One for each cause: faults first, then the shortest of each symptom, and last those of interface.
    /// `fuzz` has its `findings` instead.
    pub differences: Vec<Difference>,
}

/// What was too scarce for a name to get enough valid calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Shortage {
    /// Its share of the time.
    Time,
    /// Its share of the inputs.
    Runs,
    /// Its time went to calls on which the oracle was too slow.
    SlowCalls,
    /// It had many inputs, and the oracle accepted few of them.
    ValidInputs,
    /// No case uses it. Where side effects are allowed, `fuzz` calls no such name.
    Cases,
}

/// What a comparison has found of one name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum NameStatus {
    /// The two agree on every input, there were enough valid calls, and nothing is open.
    Same,
    /// No difference was found, but something is open or in doubt, or there were few valid calls.
    PartlyCompared,
    /// They differ, but only in ways that the known failures excuse.
    KnownToDiffer,
    /// Their answers differ, or only the candidate has a side effect.
    Differs,
    /// The candidate dies, hangs or panics.
    Crashes,
    /// The candidate lacks the name.
    NotPorted,
    /// No input was found for which the oracle returns a result that can be compared.
    NoValidCall,
    /// The candidate calls the oracle's own function, so that there is nothing to compare.
    RunsTheOracle,
    /// It had no turn.
    NotTried,
}

/// A shrunk call on which the two differ.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// The whole call, as Python.
    pub call: String,
    /// The outcomes.
    pub detail: Detail,
    /// The flags with which the two would agree, if there are any.
    pub accepted_by: Vec<String>,
    /// What the port lacks, if this stands for all the calls that use that.
    pub gap: Option<Gap>,
    /// Whether it is only in a class of exception, a type, the names of fields or the layout of a `repr`.
    pub is_of_interface: bool,
    /// The other names that have it too. It is not listed again for those.
    pub also_in: Vec<String>,
    /// Whether it shows again when it is asked alone. If not, earlier inputs or chance play a part.
    pub is_repeatable: bool,
}

impl NameStatus {
    /// In a few words.
    pub fn describe(self) -> &'static str {
        match self {
            Self::Same => "same",
            Self::PartlyCompared => "partly compared",
            Self::KnownToDiffer => "known to differ",
            Self::Differs => "differs",
            Self::Crashes => "crashes",
            Self::NotPorted => "not ported",
            Self::NoValidCall => "no valid call found",
            Self::RunsTheOracle => "runs the oracle",
            Self::NotTried => "not tried",
        }
    }

    /// Whether it says that the candidate is wrong or lacks something.
    pub fn is_finding(self) -> bool {
        matches!(self, Self::Differs | Self::Crashes | Self::NotPorted)
    }
}
