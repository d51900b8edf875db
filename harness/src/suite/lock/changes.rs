//! Names exactly what differs between two locks.

use std::collections::BTreeSet;
use std::fmt;

use super::fingerprint::shown_name;
use super::{Entry, Lock, Part};
use crate::suite::Suite;
use crate::util::escape;

/// One difference. Its text is safe to show, and names a hidden case only by its id.
#[derive(Debug)]
pub struct Change {
    action: Action,
    what: String,
    /// The id, without the suite's name, if this is about a case.
    pub case: Option<String>,
    /// Whether the case's answer is all that changed.
    pub is_only_of_answer: bool,
    changes_meaning: bool,
    /// The requirement ids that the case had or has.
    pub covers: BTreeSet<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Action {
    Added,
    Changed,
    Removed,
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let action = match self.action {
            Action::Added => "added",
            Action::Changed => "changed",
            Action::Removed => "removed",
        };
        write!(f, "{action}: {}", escape::prose(&self.what))?;
        if !self.covers.is_empty() {
            write!(f, " ({})", escape::prose(Vec::from_iter(self.covers.iter().cloned()).join(", ")))?;
        }
        Ok(())
    }
}

impl Change {
    fn of_case(old: Option<&Entry>, new: Option<&Entry>) -> Option<Self> {
        let id = &new.or(old)?.id;
        let (action, what) = match (old, new) {
            (Some(old), Some(new)) => {
                let parts = [
                    (old.request != new.request, "the input or options"),
                    (old.answer != new.answer, "the expected output"),
                    (old.remarks != new.remarks, "`covers`, `pinned` or `note`"),
                ];
                let changed: Vec<_> =
                    parts.iter().filter(|(differs, _)| *differs).map(|(_, part)| *part).collect();
                if changed.is_empty() {
                    return None;
                }
                (Action::Changed, format!("{} of {id}", changed.join(" and ")))
            }
            _ => (if old.is_none() { Action::Added } else { Action::Removed }, format!("the case {id}")),
        };
        let covers =
            old.iter().chain(&new).flat_map(|entry| entry.covers.split_whitespace()).map(str::to_owned);
        let is_only_of_answer =
            old.zip(new).is_some_and(|(old, new)| (old.request, old.remarks) == (new.request, new.remarks));
        Some(Self {
            action,
            what,
            case: Some(new.or(old)?.key().to_owned()),
            is_only_of_answer,
            changes_meaning: false,
            covers: covers.collect(),
        })
    }

    pub fn is_removal(&self) -> bool {
        self.action == Action::Removed
    }

    /// Whether something that was locked would be lost. A new case, option or file takes nothing away, but a
    /// new setting of the oracle or under `[compare]` can change what old answers mean.
    pub fn needs_reason(&self) -> bool {
        self.action != Action::Added || self.changes_meaning
    }
}

impl Lock {
    /// The changes to the fingerprint come first, then those to cases in order of id.
    pub fn changes_to(&self, new: &Self, suite: &Suite) -> Vec<Change> {
        let names: BTreeSet<_> =
            self.fingerprint.digests.keys().chain(new.fingerprint.digests.keys()).collect();
        let mut changes: Vec<_> =
            names.into_iter().filter_map(|name| self.fingerprint_change(new, name, suite)).collect();
        let (mut olds, mut news) = (self.cases.iter().peekable(), new.cases.iter().peekable());
        while let Some(key) = olds.peek().into_iter().chain(news.peek()).map(|entry| entry.key()).min() {
            let is_next = |entry: &&Entry| entry.key() == key;
            changes.extend(Change::of_case(olds.next_if(is_next), news.next_if(is_next)));
        }
        changes
    }

    fn fingerprint_change(&self, new: &Self, key: &(Part, String), suite: &Suite) -> Option<Change> {
        let action = match (self.fingerprint.digests.get(key), new.fingerprint.digests.get(key)) {
            (old, new) if old == new => return None,
            (None, _) => Action::Added,
            (_, None) => Action::Removed,
            _ => Action::Changed,
        };
        let what = match key {
            (Part::Setting, name) => format!("`{name}` in suite.toml"),
            (Part::Spec, name) => format!("the SPEC, {name}"),
            (Part::Oracle, name) => format!("the oracle's file {}", shown_name(suite, name)),
        };
        let changes_meaning =
            key.0 == Part::Setting && ["oracle.", "compare."].iter().any(|table| key.1.starts_with(table));
        Some(Change {
            action,
            what,
            changes_meaning,
            case: None,
            is_only_of_answer: false,
            covers: BTreeSet::new(),
        })
    }
}
