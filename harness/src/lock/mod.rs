//! The lock: digests of everything that a suite's answers rest on.

mod changes;
mod format;
mod material;
mod oracle_files;

use std::collections::BTreeMap;

pub use changes::Change;
pub use format::salvage_version;
pub use material::{Material, Part};
pub use oracle_files::OracleFiles;
use tribunal_bridge::{Facts, Outcome};

use crate::digest::Digest;
use crate::suite::{Access, Case, Suite, key_of};
use crate::{Error, Result, escape, parallel};

pub const FILE: &str = "suite.lock";

#[derive(Debug, Default)]
pub struct Lock {
    /// The suite's version, which rises with each deliberate change to the contract.
    pub version: u32,
    pub material: Material,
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
    let chosen: BTreeMap<_, _> = suite.config.chosen(&case.request.options).collect();
    Digest::of([&case.request.input[..], &serde_json::to_vec(&chosen).expect("options are JSON")])
}

pub fn answer_digest(case: &Case) -> Digest {
    let parts: [&[u8]; 2] = match &case.frozen {
        Some(Outcome::Output(bytes)) => [b"output", bytes],
        Some(Outcome::Rejected(_)) => [b"rejected", b""],
        Some(Outcome::Raised(exception)) => [b"rejected", exception.class.as_bytes()],
        Some(Outcome::Abstained(_) | Outcome::Fault(_)) | None => [b"none", b""],
    };
    Digest::of(parts)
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
            parallel::map(&chunks, suite.settings.jobs, digest)?.into_iter().flatten().collect();
        entries.sort_by(|a, b| a.key().cmp(b.key()));
        Ok(Self { version, material: Material::of(suite)?, cases: entries })
    }

    /// A digest of the whole lock, the same wherever the suite is copied.
    pub fn digest(&self) -> Digest {
        let cases = self.cases.iter().flat_map(|entry| [entry.request, entry.answer, entry.remarks]);
        let numbers = [self.version.into(), self.material.digest(|_| true).number()].into_iter();
        let contents = numbers.chain(cases.map(Digest::number)).map(u128::to_be_bytes);
        Digest::of(
            [Digest::of(contents), Digest::of(self.cases.iter().map(Entry::key))]
                .map(|part| part.to_string()),
        )
    }
}

/// How far a suite matches its lock.
#[derive(Debug)]
pub struct Trust {
    /// The suite's version, if there is a lock that can be read.
    pub version: Option<u32>,
    stored: Option<Lock>,
    /// The settings, SPEC and oracle as they are now.
    pub material: Material,
    /// Why the lock cannot be used at all.
    pub unusable: Option<String>,
    pub changes: Vec<Change>,
}

/// Which cases to compare with the lock.
#[derive(Clone, Copy)]
pub enum Scope<'a> {
    /// These are all the suite's cases.
    All(&'a [Case]),
    /// Only the case with this id, which the suite may lack. Little of the lock is read.
    One(&'a str, Option<&'a Case>),
    /// None: the cases come from elsewhere, and need no lock.
    Outside,
}

impl Trust {
    pub fn of(suite: &Suite, scope: Scope<'_>, _: &Access) -> Result<Self> {
        let cases = match scope {
            Scope::All(cases) => cases,
            Scope::One(_, case) => case.map(std::slice::from_ref).unwrap_or_default(),
            Scope::Outside => &[],
        };
        let read =
            || if let Scope::One(id, _) = scope { Lock::read_one(suite, id) } else { Lock::read(suite) };
        let (stored, now) = std::thread::scope(|threads| {
            let stored = threads.spawn(read);
            let now = Lock::of(suite, cases, 0);
            (stored.join().expect("reading a lock does not panic"), now)
        });
        let mut now = now?;
        if let Ok(Some(stored)) = &stored {
            now.material.add_locked(suite, &stored.material)?;
        }
        let mut trust = Self {
            version: None,
            stored: None,
            material: now.material.clone(),
            unusable: None,
            changes: Vec::new(),
        };
        match stored {
            Ok(Some(stored)) => {
                trust.changes = stored.changes_to(&now, suite);
                trust.changes.retain(|change| change.case.is_none() || !matches!(scope, Scope::Outside));
                (trust.version, trust.stored) = (Some(stored.version), Some(stored));
            }
            Ok(None) if matches!(scope, Scope::Outside) => {}
            Ok(None) => {
                trust.unusable = Some(format!(
                    "{FILE} is missing; if the suite ever had one, restore it from version control"
                ))
            }
            Err(error @ Error::File { .. }) => trust.unusable = Some(escape::prose(error.to_string())),
            Err(error) => return Err(error),
        }
        Ok(trust)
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
        self.stored.iter().flat_map(|_| OracleFiles::new(suite, &self.material).problems(facts)).collect()
    }

    /// Those problems that touch one case: its own, and those of the lock and the material.
    pub fn problems_for(&self, case: &Case) -> Vec<String> {
        let (material, cases) =
            self.changes.split_at(self.changes.partition_point(|change| change.case.is_none()));
        let own = cases.binary_search_by_key(&Some(case.id.key()), |change| change.case.as_deref());
        let changes = material.iter().chain(own.ok().map(|place| &cases[place]));
        self.unusable.iter().cloned().chain(changes.map(Change::to_string)).collect()
    }

    pub fn is_sound(&self) -> bool {
        self.unusable.is_none() && self.changes.is_empty()
    }

    /// Stops the run unless the lock matches.
    pub fn require(&self, suite: &Suite) -> Result<()> {
        if self.is_sound() { Ok(()) } else { Err(Error::Untrusted(explain(&suite.name, &self.problems()))) }
    }
}

/// What to tell a person about a lock that does not match.
pub fn explain(suite: &str, problems: &[String]) -> String {
    const SHOWN: usize = 50;
    let mut lines = vec![format!("the suite {suite} does not match its lock, so it is not to be trusted:")];
    lines.extend(problems.iter().take(SHOWN).cloned());
    lines.extend((problems.len() > SHOWN).then(|| format!("and {} more", problems.len() - SHOWN)));
    lines.push("undo the change, or review and record it with `tribunal freeze`".to_owned());
    lines.join("\n")
}

/// A suite's cases, and how far they match its lock, as of one moment.
pub struct Corpus {
    pub cases: Vec<Case>,
    pub trust: Trust,
}

impl Corpus {
    /// The suite's own cases, or those at `outside` in their place.
    pub fn load(suite: &Suite, outside: Option<&std::path::Path>) -> Result<Self> {
        let access = Access::read(&suite.dir)?;
        let Some(path) = outside else { return Self::own(suite, &access) };
        Ok(Self { cases: suite.cases_at(path)?, trust: Trust::of(suite, Scope::Outside, &access)? })
    }

    pub fn own(suite: &Suite, access: &Access) -> Result<Self> {
        let cases = suite.own_cases(access)?;
        Ok(Self { trust: Trust::of(suite, Scope::All(&cases), access)?, cases })
    }

    /// An empty corpus is an error, never a pass.
    pub fn require_cases(self, suite: &Suite, outside: Option<&std::path::Path>) -> Result<Self> {
        match outside {
            _ if !self.cases.is_empty() => Ok(self),
            Some(path) => Err(Error::Usage(format!("no cases are in {}", path.display()))),
            None => {
                Err(Error::Usage(format!("the suite {} has no cases; `tribunal add` makes one", suite.name)))
            }
        }
    }
}
