//! The one model of a run's results. It is already redacted and escaped, so renderers only lay it out.

mod detail;
mod shard;

use std::collections::HashMap;

pub use detail::{Detail, Excerpt, Extent, Side, Testimony};
use serde::{Deserialize, Serialize};
pub use shard::Shard;
use tribunal_bridge::FaultKind;

use crate::digest::Digest;
use crate::exit::Status;
use crate::{CaseId, Verdict};

/// The version of the JSON form.
pub const FORMAT: u32 = 1;

/// What a `check` found.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Report {
    /// The version of the JSON form.
    pub format: u32,
    /// Which part of the selection ran, if not all.
    pub shard: Option<Shard>,
    /// In the order given.
    pub suites: Vec<SuiteReport>,
}

/// The results of one suite.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SuiteReport {
    /// The first part of its cases' ids.
    pub name: String,
    /// The suite's version, from its lock.
    pub version: Option<u32>,
    /// What the answers rest on.
    pub digests: Digests,
    /// How the suite differs from its lock. Any entry means that it is not to be trusted.
    pub lock_problems: Vec<String>,
    /// `None` if only the frozen answers were replayed.
    pub oracle: Option<Participant>,
    /// In the order of each case's `results`.
    pub candidates: Vec<Participant>,
    /// How many cases were selected, in all shards together.
    pub selected: usize,
    /// The cases that ran, in the suite's order.
    pub cases: Vec<CaseReport>,
}

/// Digests of the lock as it is stored, and of the suite's parts as they were when it ran.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Digests {
    /// `None` if there is no lock.
    pub lock: Option<Digest>,
    /// Of the settings that bear on the contract.
    pub settings: Digest,
    /// Of the SPEC.
    pub spec: Digest,
    /// Of the oracle and its files.
    pub oracle: Digest,
}

/// The oracle or a candidate.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Participant {
    /// Its name in `suite.toml`, or its command line.
    pub name: String,
    /// What its handshake reported.
    pub runtime: Option<String>,
    /// The entries in its list of known failures that match no case. Each fails the run.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unmatched_known_failures: Vec<String>,
}

/// One case, before every candidate.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CaseReport {
    /// The case's id.
    pub id: CaseId,
    /// Its requirement ids.
    pub covers: Vec<String>,
    /// Where it is written. `None` for a hidden case.
    pub location: Option<Location>,
    /// One for each candidate.
    pub results: Vec<CaseResult>,
}

/// A line in a manifest.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Location {
    /// The path, from where the run was started.
    pub file: String,
    /// From 1.
    pub line: usize,
}

/// One case before one candidate.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CaseResult {
    /// Who is the odd one out.
    pub verdict: Verdict,
    /// What that means, given the list of known failures.
    pub standing: Standing,
    /// The sort of fault, if the verdict is one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fault: Option<FaultKind>,
    /// The outcome was different when the case ran alone.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub order_dependent: bool,
    /// Why the case is in the list of known failures. `None` for a hidden case.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub known_reason: Option<String>,
    /// The command that runs this case again. `None` for a pass.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rerun: Option<String>,
    /// The input and the outcomes. `None` for a pass and for a hidden case.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<Box<Detail>>,
}

/// What a verdict means for the run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Standing {
    /// It passes, and is not listed.
    Passed,
    /// It fails, and is not listed as failing in this way.
    Failed,
    /// It fails as listed, which does not fail the run.
    KnownFailure,
    /// It is listed but passes, which fails the run.
    NewPass,
}

impl CaseResult {
    /// Whether this result fails the run.
    pub fn is_failure(&self) -> bool {
        matches!(self.standing, Standing::Failed | Standing::NewPass)
    }

    /// The verdict in words, with the sort of fault.
    pub fn headline(&self) -> String {
        if self.standing == Standing::NewPass {
            return "it passes, but is listed as a known failure".to_owned();
        }
        let notes = self
            .fault
            .map(FaultKind::describe)
            .into_iter()
            .chain(self.order_dependent.then_some("order-dependent"));
        match notes.collect::<Vec<_>>().join(", ") {
            notes if notes.is_empty() => self.verdict.describe().to_owned(),
            notes => format!("{} ({notes})", self.verdict.describe()),
        }
    }

    /// Words that failures with one likely cause have in common.
    pub fn cause(&self) -> String {
        match &self.detail {
            Some(detail) => format!("{}: {}", self.headline(), detail.symptom),
            None => self.headline(),
        }
    }
}

/// One result, with what it belongs to.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub suite: &'a SuiteReport,
    pub case: &'a CaseReport,
    pub candidate: &'a Participant,
    pub result: &'a CaseResult,
}

/// Items that share a key, the groups in order of their first item.
pub fn group_by<T>(items: impl IntoIterator<Item = T>, key: impl Fn(&T) -> String) -> Vec<(String, Vec<T>)> {
    let (mut places, mut groups) = (HashMap::new(), Vec::<(String, Vec<T>)>::new());
    for item in items {
        let place = *places.entry(key(&item)).or_insert_with_key(|key| {
            groups.push((key.clone(), Vec::new()));
            groups.len() - 1
        });
        groups[place].1.push(item);
    }
    groups
}

impl SuiteReport {
    pub(crate) fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        self.cases.iter().flat_map(move |case| {
            let pairs = self.candidates.iter().zip(&case.results);
            pairs.map(move |(candidate, result)| Row { suite: self, case, candidate, result })
        })
    }

    pub(crate) fn status(&self) -> Status {
        let is_untrusted =
            !self.lock_problems.is_empty() || self.rows().any(|row| row.result.verdict.blames_suite());
        let has_finding = self.rows().any(|row| row.result.is_failure())
            || self.candidates.iter().any(|candidate| !candidate.unmatched_known_failures.is_empty());
        Status::Untrusted.when(is_untrusted).max(Status::Finding.when(has_finding))
    }
}

impl Report {
    /// Whether the run had no finding and every suite could be trusted.
    pub fn is_success(&self) -> bool {
        self.status() == Status::Success
    }

    pub(crate) fn status(&self) -> Status {
        self.suites.iter().map(SuiteReport::status).max().unwrap_or(Status::CannotRun)
    }

    pub(crate) fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        self.suites.iter().flat_map(SuiteReport::rows)
    }
}
