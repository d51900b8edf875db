//! Names exactly what differs between two locks.

use std::collections::BTreeSet;
use std::fmt;

use serde::Serialize;

use super::fingerprint::{file_path, shown_name};
use super::ownership::{CandidateFiles, doubt_about};
use super::{Entry, Lock, Part};
use crate::suite::{Suite, key_of};
use crate::util::{escape, pair_up};

/// One difference. Its text is safe to show, and names a hidden case only by its id.
#[derive(Debug)]
pub struct Change {
    pub kind: ChangeKind,
    /// What happened to what, not yet escaped.
    summary: String,
    /// The id, without the suite's name, if this is about a case.
    pub case: Option<String>,
    /// The name of the oracle's file that was locked, if this is about one.
    locked_file: Option<String>,
    /// Why that file may have no place in the lock, as it follows "if".
    doubt: Option<&'static str>,
    /// The old id and the new one, if the case was renamed or moved.
    pub rename: Option<[String; 2]>,
    /// Whether the case's answer is all that changed.
    pub is_only_of_answer: bool,
    /// Whether something that was locked would be lost. A rename or a new case, option or file takes nothing away, but
    /// a new setting of the oracle or under `[compare]` can change what old answers mean.
    pub needs_reason: bool,
    /// The requirement ids that the case had or has.
    pub covers: BTreeSet<String>,
}

/// What a change to a suite is about. A case that changed in several ways counts under the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ChangeKind {
    /// A setting, the SPEC, one of the oracle's files, or the lock itself.
    Setup,
    /// A case is new.
    Added,
    /// A case has another name or place, and the same input and answer.
    Renamed,
    /// A case has another input or other options.
    Input,
    /// A case has another answer.
    Answer,
    /// A case has another `covers`, `pinned` or `note`.
    Remarks,
    /// A case is gone.
    Removed,
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&escape::prose(&self.summary))?;
        if !self.covers.is_empty() {
            write!(f, " ({})", escape::prose(Vec::from_iter(self.covers.iter().cloned()).join(", ")))?;
        }
        self.doubt.map_or(Ok(()), |doubt| {
            write!(f, "; if {doubt}, take it out of `files`, and run `tribunal freeze --reason TEXT`")
        })
    }
}

impl Change {
    /// Says how to be rid of a line that the lock may not need, since to record the change would help only once.
    pub(super) fn advise(&mut self, suite: &Suite, given: &CandidateFiles) {
        let file = self.locked_file.as_ref().map(|name| suite.root.join(file_path(name)));
        self.doubt = file.and_then(|file| doubt_about(suite, &file, given));
    }

    fn of_case(old: Option<&Entry>, new: Option<&Entry>) -> Option<Self> {
        let (id, both) = (&new.or(old)?.id, old.zip(new));
        let rename =
            both.filter(|(old, new)| old.key() != new.key()).map(|(old, _)| [old.id.clone(), id.clone()]);
        let (kind, summary) = match both {
            Some((old, new)) => {
                let parts = [
                    (old.request != new.request, ChangeKind::Input, "the input or options"),
                    (old.answer != new.answer, ChangeKind::Answer, "the expected output"),
                    (old.remarks != new.remarks, ChangeKind::Remarks, "`covers`, `pinned` or `note`"),
                ];
                let changed = || parts.iter().filter(|(differs, ..)| *differs);
                match (changed().next(), &rename) {
                    (None, None) => return None,
                    (None, Some([from, _])) => (ChangeKind::Renamed, format!("renamed: {from} to {id}")),
                    (Some((_, kind, _)), _) => {
                        let parts = Vec::from_iter(changed().map(|(.., part)| *part)).join(" and ");
                        let past = rename.as_ref().map(|[from, _]| format!(", which was {from}"));
                        (*kind, format!("changed: {parts} of {id}{}", past.unwrap_or_default()))
                    }
                }
            }
            None if old.is_none() => (ChangeKind::Added, format!("added: the case {id}")),
            None => (ChangeKind::Removed, format!("removed: the case {id}")),
        };
        let covers =
            old.iter().chain(&new).flat_map(|entry| entry.covers.split_whitespace()).map(str::to_owned);
        Some(Self {
            kind,
            summary,
            case: Some(key_of(id).to_owned()),
            locked_file: None,
            doubt: None,
            rename,
            is_only_of_answer: both
                .is_some_and(|(old, new)| (old.request, old.remarks) == (new.request, new.remarks)),
            needs_reason: !matches!(kind, ChangeKind::Added | ChangeKind::Renamed),
            covers: covers.collect(),
        })
    }
}

impl Lock {
    /// The changes to the fingerprint come first, then those to cases in order of id.
    pub fn changes_to(&self, new: &Self, suite: &Suite) -> Vec<Change> {
        let names: BTreeSet<_> =
            self.fingerprint.digests.keys().chain(new.fingerprint.digests.keys()).collect();
        let mut changes: Vec<_> =
            names.into_iter().filter_map(|name| self.fingerprint_change(new, name, suite)).collect();
        let pairs = pair_up(&self.cases, &new.cases, Entry::key, |entry| (entry.request, entry.answer));
        changes.extend(pairs.into_iter().filter_map(|(old, new)| Change::of_case(old, new)));
        changes.sort_by(|a, b| a.case.cmp(&b.case));
        changes
    }

    fn fingerprint_change(&self, new: &Self, key: &(Part, String), suite: &Suite) -> Option<Change> {
        let (action, is_new) = match (self.fingerprint.digests.get(key), new.fingerprint.digests.get(key)) {
            (old, new) if old == new => return None,
            (None, _) => ("added", true),
            (_, None) => ("removed", false),
            _ => ("changed", false),
        };
        let what = match key {
            (Part::Setting, name) => format!("`{name}` in suite.toml"),
            (Part::Spec, name) => format!("the SPEC, {name}"),
            (Part::Oracle, name) => format!("the oracle's file {}", shown_name(suite, name)),
        };
        let changes_meaning =
            key.0 == Part::Setting && ["oracle.", "compare."].iter().any(|table| key.1.starts_with(table));
        Some(Change {
            kind: ChangeKind::Setup,
            summary: format!("{action}: {what}"),
            locked_file: (key.0 == Part::Oracle && !is_new).then(|| key.1.clone()),
            doubt: None,
            rename: None,
            needs_reason: !is_new || changes_meaning,
            case: None,
            is_only_of_answer: false,
            covers: BTreeSet::new(),
        })
    }
}
