//! The lock: digests of everything that a suite's answers rest on.

mod changes;
mod fingerprint;
mod format;
mod generated;
mod imports;
mod merge;
mod oracle_files;
mod ownership;
mod status;

use std::collections::BTreeMap;

pub use changes::ChangeKind;
pub use fingerprint::{Fingerprint, Part};
pub use format::salvage_version;
pub use oracle_files::OracleFiles;
pub use ownership::{CandidateFiles, oracles_own};
pub use status::Corpus;

use super::{Case, Suite, key_of};
use crate::codec;
use crate::util::{Digest, Result, escape, parallel};

pub const FILE: &str = "suite.lock";

#[derive(Debug, Default)]
pub struct Lock {
    /// The suite's version, which rises with each deliberate change to the contract.
    pub version: u32,
    pub fingerprint: Fingerprint,
    /// In order of id, the suite's name aside.
    pub cases: Vec<Entry>,
}

/// What the lock knows of one case.
#[derive(Debug)]
pub struct Entry {
    pub id: String,
    pub request: Digest,
    pub answer: Digest,
    /// Of `covers`, `pinned` and `note`.
    pub remarks: Digest,
    /// Kept in the clear, so that dropping a case can say which requirements that touches.
    pub covers: String,
}

/// Of the input, and the options that are not at their default.
pub fn request_digest(suite: &Suite, case: &Case) -> Digest {
    let chosen: BTreeMap<_, _> = case.request.options.differing_from(&suite.config.options).collect();
    Digest::of([&case.request.input[..], &serde_json::to_vec(&chosen).expect("options are JSON")])
}

pub fn answer_digest(case: &Case) -> Digest {
    let [kind, content] = case.frozen.as_ref().and_then(codec::identity).unwrap_or([b"none", b""]);
    // A group of exceptions is frozen with the mistakes that it holds.
    let class = case.frozen.as_ref().and_then(|frozen| Some(frozen.lineage()?.to_string()));
    Digest::of([kind, class.as_ref().map_or(content, String::as_bytes)])
}

impl Entry {
    pub fn of(suite: &Suite, case: &Case) -> Self {
        let mut covers: Vec<&str> = case.covers.iter().map(String::as_str).collect();
        covers.sort_unstable();
        let flags = [if case.pinned { "pinned" } else { "" }, case.note.as_deref().unwrap_or_default()];
        Self {
            id: case.id.as_str().to_owned(),
            request: request_digest(suite, case),
            answer: answer_digest(case),
            remarks: Digest::of(flags.iter().chain(&covers)),
            covers: escape::name(&covers.join(" ")),
        }
    }

    pub fn digests(&self) -> [Digest; 3] {
        [self.request, self.answer, self.remarks]
    }

    pub fn key(&self) -> &str {
        key_of(&self.id)
    }
}

impl Lock {
    /// The lock that the suite would have as it stands, with these cases.
    pub fn of(suite: &Suite, cases: &[Case], version: u32) -> Result<Self> {
        let chunks: Vec<_> = cases.chunks(4096).collect();
        let digest =
            |chunk: &&[Case]| Ok(chunk.iter().map(|case| Entry::of(suite, case)).collect::<Vec<_>>());
        let mut entries: Vec<_> =
            parallel::map(&chunks, suite.context.jobs, digest)?.into_iter().flatten().collect();
        entries.sort_by(|a, b| a.key().cmp(b.key()));
        Ok(Self { version, fingerprint: Fingerprint::of(suite)?, cases: entries })
    }

    /// The settings and files in the suite's lock. One that is missing or damaged gives none, and is reported by
    /// whoever compares the suite with it.
    pub fn stored_fingerprint(suite: &Suite) -> Option<Fingerprint> {
        let merged = |_| Self::merged(suite, &Self::default()).map(|it| it.lock);
        Self::read_one(suite, "").unwrap_or_else(merged).map(|lock| lock.fingerprint)
    }

    /// A digest of the whole lock, the same wherever the suite is copied.
    pub fn digest(&self) -> Digest {
        let cases = self.cases.iter().flat_map(Entry::digests);
        let numbers = [self.version.into(), self.fingerprint.digest(|_| true).number()].into_iter();
        let contents = numbers.chain(cases.map(Digest::number)).map(u128::to_be_bytes);
        Digest::of(
            [Digest::of(contents), Digest::of(self.cases.iter().map(Entry::key))]
                .map(|part| part.to_string()),
        )
    }
}
