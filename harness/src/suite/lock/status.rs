//! Compares a suite as it stands with its lock.

use std::path::Path;

use tribunal_bridge::Facts;

use super::changes::Change;
use super::{CandidateFiles, ChangeKind, FILE, Fingerprint, Lock, OracleFiles};
use crate::suite::{Access, Case, Suite};
use crate::util::{Digest, Error, Result, escape, refuse};

/// How far a suite matches its lock.
#[derive(Debug, Default)]
pub struct LockStatus {
    /// The suite's version, if there is a lock that can be read.
    pub version: Option<u32>,
    stored: Option<Lock>,
    /// The settings, SPEC and oracle as they are now.
    pub fingerprint: Fingerprint,
    /// Why the lock cannot be used at all.
    pub unusable: Option<String>,
    pub changes: Vec<Change>,
}

impl LockStatus {
    /// `now` is the lock that the suite would have as it stands.
    fn new(
        suite: &Suite,
        stored: Result<Option<Lock>>,
        mut now: Lock,
        has_outside_cases: bool,
    ) -> Result<Self> {
        if let Ok(Some(stored)) = &stored {
            now.fingerprint.add_locked(suite, &stored.fingerprint)?;
        }
        let mut status = Self { fingerprint: now.fingerprint.clone(), ..Self::default() };
        match stored {
            Ok(Some(stored)) => {
                status.changes = stored.changes_to(&now, suite);
                status.changes.retain(|change| change.case.is_none() || !has_outside_cases);
                status.advise(suite, &CandidateFiles::default());
                (status.version, status.stored) = (Some(stored.version), Some(stored));
            }
            Ok(None) if has_outside_cases => {}
            Ok(None) => {
                status.unusable = Some(format!(
                    "{FILE} is missing; if the suite ever had one, restore it from version control, since a new one would accept whatever has changed"
                ))
            }
            Err(error @ Error::File { .. }) => status.unusable = Some(escape::prose(error.to_string())),
            Err(error) => return Err(error),
        }
        Ok(status)
    }

    /// Adds advice to each change of a file that the lock may not need. `given` are those of the run's own candidates.
    pub fn advise(&mut self, suite: &Suite, given: &CandidateFiles) {
        self.changes.iter_mut().for_each(|change| change.advise(suite, given));
    }

    /// A digest of the lock as it is stored.
    pub fn lock_digest(&self) -> Option<Digest> {
        self.stored.as_ref().map(Lock::digest)
    }

    /// Each thing that is wrong, as a line that is safe to show.
    pub fn problems(&self) -> Vec<String> {
        self.unusable.iter().cloned().chain(self.changes.iter().map(Change::to_string)).collect()
    }

    /// What is wrong with the files that the oracle loaded for the suite's own cases.
    pub fn problems_with_loaded(&self, suite: &Suite, facts: &Facts) -> Vec<String> {
        self.stored.iter().flat_map(|_| OracleFiles::new(suite, &self.fingerprint).problems(facts)).collect()
    }

    /// Those problems that touch one case: its own, and those of the lock and the fingerprint.
    pub fn problems_for(&self, case: &Case) -> Vec<String> {
        let (fingerprint, cases) =
            self.changes.split_at(self.changes.partition_point(|change| change.case.is_none()));
        let own = cases.binary_search_by_key(&Some(case.id.key()), |change| change.case.as_deref());
        let changes = fingerprint.iter().chain(own.ok().map(|index| &cases[index]));
        self.unusable.iter().cloned().chain(changes.map(Change::to_string)).collect()
    }

    /// The cases that are locked but gone, by id without the suite's name.
    pub fn removed_cases(&self) -> impl Iterator<Item = &String> {
        self.changes
            .iter()
            .filter(|change| change.kind == ChangeKind::Removed)
            .flat_map(|change| &change.case)
    }

    pub fn is_sound(&self) -> bool {
        self.unusable.is_none() && self.changes.is_empty()
    }

    /// Stops the run unless the lock matches.
    pub fn require(&self, suite: &Suite) -> Result<()> {
        Error::check_lock(&suite.name, self.problems())
    }
}

/// Reads a lock on another thread while this one works.
fn side_by_side<L: Send, T>(read: impl FnOnce() -> L + Send, work: impl FnOnce() -> T) -> (L, T) {
    std::thread::scope(|threads| {
        let (stored, result) = (threads.spawn(read), work());
        (stored.join().expect("reading a lock does not panic"), result)
    })
}

/// A suite's cases, and how far they match its lock, as of one moment.
#[derive(Default)]
pub struct Corpus {
    pub cases: Vec<Case>,
    pub lock: LockStatus,
}

impl Corpus {
    /// The suite's own cases, or those at `outside` in their index.
    pub fn load(suite: &Suite, outside: Option<&Path>) -> Result<Self> {
        let access = Access::read(&suite.dir)?;
        let Some(path) = outside else { return Self::own(suite, &access) };
        let cases = suite.cases_at(path)?;
        // These come from elsewhere, and need no lock.
        let (stored, now) = side_by_side(|| Lock::read(suite), || Lock::of(suite, &[], 0));
        Ok(Self { lock: LockStatus::new(suite, stored, now?, true)?, cases })
    }

    /// Only the case with this id, which the suite may lack. Little of the lock is read.
    pub fn one(suite: &Suite, id: &str) -> Result<Self> {
        let access = Access::read(&suite.dir)?;
        let cases = Vec::from_iter(suite.find_case(id, &access)?);
        let (stored, now) = side_by_side(|| Lock::read_one(suite, id), || Lock::of(suite, &cases, 0));
        Ok(Self { lock: LockStatus::new(suite, stored, now?, false)?, cases })
    }

    pub fn own(suite: &Suite, access: &Access) -> Result<Self> {
        let load = || suite.own_cases(access).and_then(|cases| Ok((Lock::of(suite, &cases, 0)?, cases)));
        let (stored, loaded) = side_by_side(|| Lock::read(suite), load);
        let (now, cases) = loaded?;
        Ok(Self { lock: LockStatus::new(suite, stored, now, false)?, cases })
    }

    /// An empty corpus is an error, never a pass.
    pub fn require_cases(self, suite: &Suite, outside: Option<&Path>) -> Result<Self> {
        match outside {
            _ if !self.cases.is_empty() => Ok(self),
            Some(path) => refuse!("no cases are in {}", path.display()),
            None => refuse!("the suite {} has no cases; `tribunal add` makes one", suite.name),
        }
    }
}
