//! One case, and the id that names it everywhere.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tribunal_bridge::{Outcome, Request};

use super::known_failures::{Entry, Failure};
use crate::util::{Digest, escape};

/// A request and its frozen answer.
#[derive(Clone, Debug)]
pub struct Case {
    /// Its id, which is safe to show even when the case is hidden.
    pub id: CaseId,
    /// Its name in its manifest.
    pub name: String,
    /// What implementations are asked.
    pub request: Request,
    /// An output or a rejection, or `None` until the suite is frozen.
    pub frozen: Option<Outcome>,
    /// The ids of the requirements that it tests.
    pub covers: Vec<String>,
    /// Whether the answer comes from the specification, so that `freeze` never rewrites it.
    pub pinned: bool,
    /// Why it exists.
    pub note: Option<String>,
    /// The input as implementations get it, if that is another spelling and is at hand.
    pub(crate) wire: Option<Arc<[u8]>>,
    /// The names that its calls use, if it was read from a file.
    pub(crate) names: Vec<String>,
    pub(crate) origin: Arc<Origin>,
    /// The line of the manifest on which it starts.
    pub(crate) line: usize,
    /// The data files that hold its input and its answer.
    pub(crate) input_file: Option<PathBuf>,
    pub(crate) answer_file: Option<PathBuf>,
    /// Its entry in the oracle's list of known failures.
    pub(crate) oracle_entry: Option<Arc<Entry>>,
}

impl Case {
    /// A case that has no answer yet.
    pub(crate) fn new(origin: Arc<Origin>, name: String, request: Request) -> Self {
        Self {
            id: origin.id_of(&name),
            name,
            request,
            frozen: None,
            covers: Vec::new(),
            pinned: false,
            note: None,
            wire: None,
            names: Vec::new(),
            origin,
            line: 0,
            input_file: None,
            answer_file: None,
            oracle_entry: None,
        }
    }

    /// Whether the oracle is known to be wrong on it, so that nothing which is made from the oracle can learn from it.
    pub(crate) fn is_beyond_oracle(&self) -> bool {
        self.pinned && self.oracle_entry.is_some()
    }

    /// Whether an outcome of the oracle's, which is not the frozen one, is the failure that it is known for.
    pub(crate) fn excuses_oracle(&self, outcome: &Outcome) -> bool {
        let listed = self.oracle_entry.as_ref().zip(Failure::of(&self.request.input, outcome));
        self.pinned && listed.is_some_and(|(entry, failure)| entry.excuses(failure))
    }

    /// Whether reports leave out all but its id, verdict and requirement ids.
    pub fn is_hidden(&self) -> bool {
        self.origin.is_hidden || self.origin.reads_hidden_data
    }

    pub(crate) fn zone(&self) -> Zone {
        if self.is_hidden() { Zone::Hidden } else { Zone::Published }
    }

    pub(crate) fn data_files(&self) -> impl Iterator<Item = &Path> {
        self.input_file.iter().chain(&self.answer_file).map(PathBuf::as_path)
    }

    /// Whether `outcome` is exactly the frozen answer.
    pub fn agrees_with(&self, outcome: &Outcome) -> bool {
        self.frozen.as_ref().is_some_and(|frozen| frozen.agrees_with(outcome))
    }
}

/// The two groups of a suite's cases.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Zone {
    /// Reports show these in full.
    #[default]
    Published,
    /// Reports show only their ids, verdicts and requirement ids.
    Hidden,
}

impl Zone {
    pub(crate) const ALL: [Self; 2] = [Self::Published, Self::Hidden];
}

/// A manifest's path, and its part of its cases' ids.
#[derive(Clone, Debug)]
pub struct Origin {
    pub path: PathBuf,
    pub is_hidden: bool,
    /// The case is published, but its input or answer is a hidden file. It keeps its id, and is otherwise
    /// treated as hidden.
    pub reads_hidden_data: bool,
    /// `suite::zone::manifest::`
    pub prefix: String,
}

impl Origin {
    pub fn new(suite: &str, path: PathBuf, is_hidden: bool) -> Self {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let prefix = if is_hidden {
            format!("{suite}::hidden::{}::", Digest::of([&*stem]).short())
        } else {
            format!("{suite}::published::{}::", segment(&stem))
        };
        Self { path, is_hidden, reads_hidden_data: false, prefix }
    }

    pub fn id_of(&self, name: &str) -> CaseId {
        let last = if self.is_hidden { Digest::of([name]).short() } else { escape::name(name) };
        CaseId([self.prefix.as_str(), &last].concat())
    }

    /// What messages call the manifest.
    pub fn label(&self, reveal: bool) -> String {
        if self.is_hidden && !reveal {
            format!("{} (a hidden manifest; --reveal names it)", self.prefix.trim_end_matches(':'))
        } else {
            self.path.display().to_string()
        }
    }
}

/// A suite's or a manifest's name as a part of an id.
pub fn segment(name: &str) -> String {
    escape::name(name).replace(':', "\\x3a")
}

/// `suite::published::manifest::name`, or `suite::hidden::DIGEST::DIGEST`. Control characters are escaped.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct CaseId(String);

impl CaseId {
    /// An id as someone wrote it, which need not be any case's.
    pub(super) fn written(text: &str) -> Self {
        Self(escape::prose(text))
    }

    /// The whole id.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub(crate) fn key(&self) -> &str {
        key_of(&self.0)
    }

    /// The name of a published case's manifest, or `None` for a hidden case.
    pub(crate) fn manifest(&self) -> Option<&str> {
        self.key().strip_prefix("published::")?.split("::").next()
    }

    /// The id, then each ending of it that starts after a `::`. People may use any of them.
    pub(crate) fn endings(&self) -> impl Iterator<Item = &str> {
        std::iter::successors(Some(self.as_str()), |rest| Some(rest.split_once("::")?.1)).take(4)
    }
}

/// An id without the suite's name, which changes when the folder is copied or renamed.
pub fn key_of(id: &str) -> &str {
    let colon = id.bytes().position(|byte| byte == b':');
    colon.and_then(|colon| id[colon..].strip_prefix("::")).unwrap_or(id)
}

impl fmt::Display for CaseId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
