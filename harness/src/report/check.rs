//! What `check` returns, which is also the JSON report.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tribunal_bridge::FaultKind;

use super::{AtFault, Detail, Excerpt, Marked, NameProgress, Shard, WHOLE, is_zero, mask};
use crate::judge::Verdict;
use crate::suite::known_failures::{Failure, KnownFailures};
use crate::suite::{Case, CaseId, Suite, lock};
use crate::util::{Digest, escape, platform};

/// The version of the JSON form.
pub const FORMAT: u32 = 1;

/// What a `check` found.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Report {
    /// The version of the JSON form.
    pub format: u32,
    /// Which part of the selection ran, if not all.
    pub shard: Option<Shard>,
    /// In the order given.
    pub suites: Vec<SuiteReport>,
    /// The lists of known failures that the run wrote. They are no part of the JSON form.
    #[serde(skip)]
    pub recorded: Vec<String>,
}

/// The results of one suite.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SuiteReport {
    /// The first part of its cases' ids.
    pub name: String,
    /// The suite's version, from its lock.
    pub version: Option<u32>,
    /// What the answers rest on.
    pub digests: Digests,
    /// How the suite differs from its lock. Any entry means that it is not to be trusted.
    pub lock_problems: Vec<String>,
    /// The settings under `[compare]` that the answers were compared by.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub loosening: Vec<String>,
    /// `None` if only the frozen answers were replayed.
    pub oracle: Option<TargetReport>,
    /// In the order of each case's `results`.
    pub candidates: Vec<TargetReport>,
    /// How many cases were selected, in all shards together.
    pub selected: usize,
    /// How many other cases it has, which the filters left out.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub unselected: usize,
    /// Whether the cases came from `--cases`, in place of the suite's own.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_outside_cases: bool,
    /// The requirement ids in the SPEC.
    pub requirements: Vec<String>,
    /// How the cases that ran fared against each control. `None` if the controls were not run.
    pub controls: Option<Vec<ControlReport>>,
    /// The cases that ran, by manifest and line, and then the hidden ones by id.
    pub cases: Vec<CaseReport>,
    /// What fails the run and belongs to no case, as text. Only a report for the pytest plugin has it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) message: Option<String>,
}

/// One negative control before the cases. It has no bearing on whether the run passes.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ControlReport {
    /// Its name.
    pub name: String,
    /// What it does wrong.
    pub mistake: String,
    /// How many published cases got a wrong answer from it, by manifest.
    pub caught_by: BTreeMap<String, usize>,
    /// How many hidden cases did.
    pub caught_by_hidden: usize,
    /// How many cases it answered rightly.
    pub passed: usize,
}

/// Digests of the lock as it is stored, and of the suite's parts as they were when it ran.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Digests {
    /// `None` if there is no lock.
    pub lock: Option<Digest>,
    /// Of the settings that bear on the contract.
    pub settings: Digest,
    /// Of the SPEC.
    pub spec: Digest,
    /// Of the oracle and its files.
    pub oracle: Digest,
    /// Of the ids of the selected cases, in all shards together.
    pub selection: Digest,
}

/// The oracle or a candidate.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TargetReport {
    /// Its name in `suite.toml`, or its command line.
    pub name: String,
    /// What its handshake reported.
    pub runtime: Option<String>,
    /// The file that it was loaded from, or the program that it is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// The version of each installed Python package that it imported, by name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub packages: BTreeMap<String, String>,
    /// The entries in its list of known failures that match no case. Each fails the run.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unmatched_known_failures: Vec<String>,
    /// The rules in that list.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rules: Vec<RuleReport>,
    /// For a candidate in a suite of calls, how far along each name is.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub names: Vec<NameProgress>,
}

/// A rule in a list of known failures.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RuleReport {
    /// Why it is there.
    pub reason: String,
    /// How many cases or inputs it excused.
    pub excused: u64,
}

impl RuleReport {
    /// One for each of the list's rules. `excused` gives the count for a rule's index.
    pub(crate) fn all(known: &KnownFailures, excused: impl Fn(usize) -> u64) -> Vec<Self> {
        let rules = known.rules.iter().enumerate();
        rules
            .map(|(index, rule)| Self { reason: escape::prose(&rule.reason), excused: excused(index) })
            .collect()
    }
}

/// One case, before every candidate.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CaseReport {
    /// The case's id.
    pub id: CaseId,
    /// Its requirement ids.
    pub covers: Vec<String>,
    /// Where it is written. `None` for a hidden case.
    pub location: Option<Location>,
    /// A digest of its input and options.
    pub request: Digest,
    /// A digest of its frozen answer.
    pub answer: Digest,
    /// Whether those two digests are masked, as a hidden case's are. They then match only the same case's.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub masked: bool,
    /// One for each candidate.
    pub results: Vec<CaseResult>,
    /// The indices of the suite's controls that it gets a wrong answer from.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub catches: Vec<usize>,
    /// Those of the suite's lock problems that touch this case, if it ran in a batch. They are not saved.
    #[serde(skip)]
    pub(crate) lock_problems: Vec<String>,
    /// The same as text. Only a report for the pytest plugin has it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) message: Option<String>,
}

/// A line in a manifest.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Location {
    /// The path, from where the run was started.
    pub file: String,
    /// From 1.
    pub line: usize,
}

/// One case before one candidate.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CaseResult {
    /// Who is the odd one out.
    pub verdict: Verdict,
    /// What that means, given the list of known failures.
    #[serde(rename = "standing")]
    pub status: CaseStatus,
    /// The sort of fault, if the verdict is one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fault: Option<FaultKind>,
    /// Where a case of calls first goes wrong. `None` for a pass and for a hidden case.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at_fault: Option<AtFault>,
    /// The outcome was different when the case ran alone.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub order_dependent: bool,
    /// Whether it passes only through `[compare]`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub loosened: bool,
    /// Whether the oracle failed as it is known to, so that the pinned answer alone decided.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub oracle_is_excused: bool,
    /// Why the case is in the list of known failures. `None` for a hidden case.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub known_reason: Option<String>,
    /// How the candidate failed, if a list of known failures could hold that. It is not saved.
    #[serde(skip)]
    pub(crate) failure: Option<Failure>,
    /// The indices of the candidate's rules that between them excuse it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rules: Vec<usize>,
    /// The command that runs this case again. `None` for a pass.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rerun: Option<String>,
    /// The input and the outcomes. `None` for a pass and for a hidden case.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<Box<Detail>>,
    /// What this result alone adds to each name's row. Only a report for the pytest plugin has it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) names: Vec<NameProgress>,
    /// The failure as `check` shows it. Only a report for the pytest plugin has it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) message: Option<String>,
}

/// What a verdict means for the run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum CaseStatus {
    /// It passes, and is not listed.
    Passed,
    /// It fails, and is not listed as failing in this way.
    Failed,
    /// It fails as listed, which does not fail the run.
    KnownFailure,
    /// It is listed but passes, which fails the run.
    NewPass,
}

impl Location {
    /// `None` for a hidden case.
    pub(crate) fn of(suite: &Suite, case: &Case) -> Option<Self> {
        let file = || escape::prose(platform::slash_path(&case.origin.path));
        suite.shows(case).then(|| Self { file: file(), line: case.line })
    }
}

impl CaseReport {
    pub(crate) fn new(suite: &Suite, case: &Case, results: Vec<CaseResult>) -> Self {
        let report = Self {
            id: case.id.clone(),
            covers: case.covers.iter().map(escape::prose).collect(),
            location: Location::of(suite, case),
            request: lock::request_digest(suite, case),
            answer: lock::answer_digest(case),
            masked: false,
            results,
            catches: Vec::new(),
            lock_problems: Vec::new(),
            message: None,
        };
        if suite.hides(case) { mask::Key::of(case).mask(report) } else { report }
    }
}

impl ControlReport {
    /// How many cases got a wrong answer from it.
    pub fn catches(&self) -> usize {
        self.caught_by.values().fold(self.caught_by_hidden, |sum, count| sum.saturating_add(*count))
    }

    /// Whether the cases catch it.
    pub fn is_caught(&self) -> bool {
        super::controls::is_caught(self.catches() > 0, self.passed)
    }
}

impl CaseStatus {
    pub(crate) const ALL: [Self; 4] = [Self::Passed, Self::Failed, Self::NewPass, Self::KnownFailure];
}

impl CaseResult {
    /// Whether this result fails the run.
    pub fn is_failure(&self) -> bool {
        matches!(self.status, CaseStatus::Failed | CaseStatus::NewPass)
    }

    /// Whether its verdict is a pass, whatever the list of known failures says.
    pub(crate) fn passes(&self) -> bool {
        self.verdict == Verdict::Pass
    }

    /// The verdict in words, with the sort of fault.
    pub fn headline(&self) -> String {
        if self.status == CaseStatus::NewPass {
            return "it passes, but is listed as a known failure".to_owned();
        }
        let notes = [self.fault.map(FaultKind::describe), self.order_dependent.then_some("order-dependent")];
        match Vec::from_iter(notes.into_iter().flatten()).join(", ") {
            notes if notes.is_empty() => self.verdict.describe().to_owned(),
            notes => format!("{} ({notes})", self.verdict.describe()),
        }
    }

    /// Whether the report shows that two candidates gave one case the same wrong output.
    pub(crate) fn has_output_of(&self, other: &Self) -> bool {
        fn output(result: &CaseResult) -> Option<(&Excerpt, &Option<Marked>)> {
            let side = result.detail.as_ref()?.sides.last().filter(|side| side.same_as.is_none())?;
            Some((side.output.as_ref().filter(|it| it.length <= WHOLE)?, &side.whole))
        }
        output(self).is_some() && output(self) == output(other)
    }

    /// The result in a word or two, for a table.
    pub(crate) fn word(&self) -> &'static str {
        match (self.status, self.verdict) {
            (CaseStatus::Passed, _) => "ok",
            (CaseStatus::KnownFailure, _) => "known",
            (CaseStatus::NewPass, _) => "NEW",
            (CaseStatus::Failed, Verdict::CandidateFault) => "FAULT",
            (CaseStatus::Failed, _) => "FAIL",
        }
    }

    /// Words that failures with one likely cause have in common.
    pub fn cause(&self) -> String {
        match &self.detail {
            _ if self.status == CaseStatus::KnownFailure => "known failures".to_owned(),
            Some(detail) => {
                let name = self.at_fault.as_ref().map(|at| format!("{}: ", at.name)).unwrap_or_default();
                format!("{name}{}: {}", self.headline(), detail.symptom)
            }
            None => self.headline(),
        }
    }

    /// Whether it is of a name that is not ported. That name's row says all that there is to say.
    pub(crate) fn is_not_ported(&self) -> bool {
        !self.verdict.blames_suite() && self.at_fault.as_ref().is_some_and(|at| at.is_not_ported)
    }
}
