//! What the verbs that write a suite return: `init`, `add` and `freeze`.

use std::collections::BTreeSet;

use serde::Serialize;

use super::Detail;
use crate::codec::Io;
use crate::judge::Who;
use crate::suite::CaseId;
use crate::suite::lock::ChangeKind;
use crate::util::Result;

/// A suite that was just written.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct InitReport {
    /// The suite's name.
    pub suite: String,
    /// What the oracle said that it runs in, if it was started.
    pub runtime: Option<String>,
    /// Whether it has an oracle.
    pub has_oracle: bool,
    /// Whether that is a Python function, class or module.
    pub has_python_oracle: bool,
    /// What its implementations take and give.
    pub io: Io,
    /// The oracle's files that the lock covers. An installed module has none.
    pub locked: Vec<String>,
    /// Lines to add to the `.gitattributes` that the folder already had. There are none if it was written.
    pub attributes_to_add: Vec<String>,
    /// Whether the oracle's signature calls for `io = "values"`, which it was not given.
    pub suggests_values: bool,
    /// What calls name the oracle by, if it is one function or class.
    pub oracle_name: Option<String>,
    /// Whether `suite.toml` names a candidate.
    pub has_candidate: bool,
    /// The test target that is the candidate, if one is.
    pub test: Option<String>,
    /// Whether the folder already had cases, which are not frozen yet.
    pub has_cases: bool,
}

/// Why the oracle's answer to a case cannot be frozen.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Objection {
    /// The case.
    pub case: CaseId,
    /// What is wrong with the answer.
    pub reason: String,
    /// The input and the outcomes. `None` for a hidden case.
    pub detail: Option<Detail>,
    /// What may mend it.
    pub advice: Option<String>,
}

/// What came of adding cases to a suite.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Addition {
    /// The new cases.
    pub added: Vec<CaseId>,
    /// The cases that were left out because the suite has them.
    pub repeats: Vec<Repeat>,
    /// Those that were left out, of several, because their answers cannot be frozen.
    pub left_out: Vec<Objection>,
    /// Why each input that was left out for not being a valid one is so.
    pub invalid: Vec<String>,
    /// The calls, made up or recorded, that were left out because running them as cases could do harm.
    pub withheld: Vec<Withheld>,
    /// If there are any, nothing was written.
    pub objections: Vec<Objection>,
}

/// A call that was not made a case, since a case runs without confinement.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Withheld {
    /// The name that the case would have had.
    pub name: String,
    /// Whether it is the oracle or a candidate that was stopped.
    pub who: Who,
    /// What that was about to do.
    pub reason: String,
}

/// A case that was not added, because another has its input and options.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Repeat {
    /// The id that it would have had.
    pub id: CaseId,
    /// The other case.
    pub of: CaseId,
}

/// What `add` did, and what the new cases show.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
#[must_use = "nothing was written if there are objections"]
pub struct AddReport {
    /// What was added.
    pub addition: Addition,
    /// The input and the answer, if one case was added and it may be shown.
    pub detail: Option<Detail>,
    /// How each candidate fares on the new cases, or why it could not be tried.
    pub candidates: Vec<Result<CandidateResult, String>>,
    /// Which controls they catch, or why those could not be tried. `None` if the suite has no control.
    pub controls: Option<Result<ControlsCaught, String>>,
}

/// How a candidate fares on new cases.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CandidateResult {
    /// Its name, or its command line.
    pub name: String,
    /// The cases on which it does not give the oracle's answer.
    pub differing: Vec<CaseId>,
    /// The first of those, unless it is hidden.
    pub detail: Option<Detail>,
}

/// Which of a suite's controls new cases catch.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ControlsCaught {
    /// The names of those that give a wrong answer.
    pub caught: Vec<String>,
    /// How many controls the suite has.
    pub total: usize,
}

/// What a freeze did, or would do.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
#[must_use = "nothing was written if there are objections, or changes and no reason"]
pub struct FreezeReport {
    /// The suite's name.
    pub suite: String,
    /// The suite's version afterwards.
    pub version: u32,
    /// How many cases it has.
    pub cases: usize,
    /// Whether it has an oracle. Without one, its answers are locked as they stand.
    pub has_oracle: bool,
    /// On how many pinned cases the oracle is known to be wrong.
    pub excused: usize,
    /// The manifests and lists whose merge conflicts were resolved, each with the cases that only one side had. They
    /// are written even if nothing else is.
    pub merged: Vec<(String, Vec<CaseId>)>,
    /// What the merge did with each rule, and with each entry that the sides had differently.
    pub merge_choices: Vec<String>,
    /// Whether the lock had a merge conflict, which the new one resolves.
    pub has_merged_lock: bool,
    /// Whether the suite had answers and no lock, as one does whose lock has been lost.
    pub had_answers_and_no_lock: bool,
    /// The files under `cases` that no case uses.
    pub unused_files: Vec<String>,
    /// Why each control that cannot be read is so.
    pub broken_controls: Vec<String>,
    /// How many cases got their first answer.
    pub filled: usize,
    /// What needs no reason: new things, renames, and any change while no case is locked. A first lock lists nothing.
    pub additions: Vec<ContractChange>,
    /// What needs a reason.
    pub changes: Vec<ContractChange>,
    /// The requirement ids of the cases among those changes.
    pub requirements: BTreeSet<String>,
    /// The reason that was given.
    pub reason: Option<String>,
    /// If there are any, nothing else was looked at.
    pub objections: Vec<Objection>,
    /// False if there are objections, if there are changes and no reason, or if there was nothing to do.
    pub was_written: bool,
}

/// A change to a suite since it was last locked.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ContractChange {
    /// What it is about.
    pub kind: ChangeKind,
    /// What changed, in one line.
    pub summary: String,
    /// The old and the new answer, if there are such and they may be shown.
    pub detail: Option<Detail>,
}

impl From<String> for ContractChange {
    fn from(summary: String) -> Self {
        Self { kind: ChangeKind::Setup, summary, detail: None }
    }
}
