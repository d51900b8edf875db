//! A candidate's list of the cases that it is known to fail: `known-failures/NAME.toml`.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use serde::Deserialize;
use toml_edit::{DocumentMut, InlineTable, Item, Value};
use tribunal_bridge::{FaultKind, Outcome};

use crate::digest::Digest;
use crate::error::refuse;
use crate::report::{CaseReport, CaseResult, Standing};
use crate::suite::source::Source;
use crate::suite::{Case, Store, Suite, key_of};
use crate::{Result, Verdict, escape};

#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields)]
#[serde(
    expecting = "an entry is \"ID\" = \"reason\", or \"ID\" = { reason = \"...\" } with either `answer` or `fault`"
)]
enum Written {
    AnyWrongAnswer(String),
    WrongAnswer { reason: String, answer: Digest },
    Fault { reason: String, fault: FaultKind },
}

struct Entry {
    id: String,
    reason: String,
    /// The one sort of fault that is excused. With none, only a wrong answer or an abstention is.
    fault: Option<FaultKind>,
    /// The one wrong answer that is excused. With none, any is.
    answer: Option<Digest>,
}

impl Entry {
    fn excuses(&self, result: &CaseResult) -> bool {
        can_be_listed(result)
            && result.fault == self.fault
            && self.answer.is_none_or(|answer| result.wrong_answer == Some(answer))
    }
}

/// Stands for what a candidate gave in place of the right answer, unless that is a fault.
pub fn wrong_answer_digest(case: &Case, outcome: &Outcome) -> Option<Digest> {
    let [kind, content]: [&[u8]; 2] = match outcome {
        Outcome::Output(bytes) => [b"output", bytes],
        Outcome::Rejected(_) => [b"rejected", b""],
        Outcome::Raised(exception) => [b"rejected", exception.class.as_bytes()],
        Outcome::Abstained(_) => [b"abstained", b""],
        Outcome::Fault(_) => return None,
    };
    // With the input in it, the digest of a hidden case's answer confirms no guess.
    Some(Digest::of([&case.request.input[..], kind, content]))
}

/// Entries by id, the suite's name aside.
#[derive(Default)]
pub struct KnownFailures(BTreeMap<String, Entry>);

impl KnownFailures {
    pub fn path(suite: &Suite, candidate: &str) -> PathBuf {
        suite.dir.join("known-failures").join(format!("{candidate}.toml"))
    }

    /// A candidate with no name or no file has an empty list.
    pub fn load(suite: &Suite, candidate: Option<&str>) -> Result<Self> {
        let Some(path) =
            candidate.map(|name| Self::path(suite, name)).filter(|path| path.exists() || path.is_symlink())
        else {
            return Ok(Self::default());
        };
        let source = Source::read(&path)?;
        let mut entries = BTreeMap::new();
        for (id, written) in source.parse_toml::<BTreeMap<toml::Spanned<String>, Written>>()? {
            let (reason, fault, answer) = match written {
                Written::AnyWrongAnswer(reason) => (reason, None, None),
                Written::WrongAnswer { reason, answer } => (reason, None, Some(answer)),
                Written::Fault { reason, fault } => (reason, Some(fault), None),
            };
            let (at, id) = (id.span().start, id.into_inner());
            if reason.trim().is_empty() {
                return Err(source.error(at, "a known failure needs a reason"));
            } else if entries.insert(key_of(&id).to_owned(), Entry { id, reason, fault, answer }).is_some() {
                return Err(source.error(at, "this case is listed twice"));
            }
        }
        Ok(Self(entries))
    }

    /// Sets the result's standing, and its reason if the case may be shown.
    pub fn apply(&self, suite: &Suite, case: &Case, result: &mut CaseResult) {
        let entry = self.0.get(case.id.key());
        result.known_reason = entry.filter(|_| suite.shows(case)).map(|entry| escape::prose(&entry.reason));
        result.standing = match entry {
            None if result.verdict == Verdict::Pass => Standing::Passed,
            Some(_) if result.verdict == Verdict::Pass => Standing::NewPass,
            Some(entry) if entry.excuses(result) => Standing::KnownFailure,
            _ => Standing::Failed,
        };
    }

    /// The entries that name none of `cases`.
    pub fn unmatched(&self, cases: &[Case]) -> Vec<String> {
        if self.0.is_empty() {
            return Vec::new();
        }
        let keys: HashSet<_> = cases.iter().map(|case| case.id.key()).collect();
        self.0
            .iter()
            .filter(|(key, _)| !keys.contains(key.as_str()))
            .map(|(_, entry)| escape::prose(&entry.id))
            .collect()
    }
}

/// A failure that is the suite's, or that comes and goes, says nothing that a list could hold.
fn can_be_listed(result: &CaseResult) -> bool {
    result.verdict != Verdict::Pass
        && !result.verdict.blames_suite()
        && !result.order_dependent
        && result.fault != Some(FaultKind::NotRun)
}

/// Rewrites a candidate's list to match its results, which are at `column`. An entry keeps its reason, one
/// for a case that did not run stays as it is, and no comment is lost. Gives the list's path.
pub fn record(
    suite: &Suite,
    (column, candidate): (usize, &str),
    reports: &[CaseReport],
    all_cases: &[Case],
    reason: &str,
) -> Result<PathBuf> {
    let (store, path) = (Store::open(&suite.dir)?, KnownFailures::path(suite, candidate));
    let known = KnownFailures::load(suite, Some(candidate))?;
    let source = path.exists().then(|| Source::read(&path)).transpose()?;
    let (mark, text) = source.map(|source| (source.mark, source.text)).unwrap_or_default();
    let Ok(mut list) = text.parse::<DocumentMut>() else {
        refuse!("{} changed while it was read", path.display())
    };
    let keys: HashSet<_> = all_cases.iter().map(|case| case.id.key()).collect();
    let passing = reports.iter().filter(|case| case.results[column].verdict == Verdict::Pass);
    let passing: HashSet<_> = passing.map(|case| case.id.key()).collect();
    remove_entries(&mut list, |id| !keys.contains(key_of(id)) || passing.contains(key_of(id)));
    for case in reports.iter().filter(|case| can_be_listed(&case.results[column])) {
        let (result, old) = (&case.results[column], known.0.get(case.id.key()));
        if old.is_none_or(|old| (old.fault, old.answer) != (result.fault, result.wrong_answer)) {
            let (id, reason) = old.map_or((case.id.as_str(), reason), |old| (&old.id, &old.reason));
            let (key, failure) = match result.fault {
                Some(fault) => ("fault", serde_json::json!(fault)),
                None => ("answer", serde_json::json!(result.wrong_answer)),
            };
            set_entry(&mut list, id, reason, (key, failure.as_str().unwrap_or_default()));
        }
    }
    let new_text = list.to_string();
    let new_text =
        if text.contains("\r\n") { new_text.replace("\r\n", "\n").replace('\n', "\r\n") } else { new_text };
    store.commit(&[(path.clone(), format!("{mark}{new_text}").into_bytes())])?;
    Ok(path)
}

/// Gives an entry this reason and this one other member. The comments above and beside it stay.
fn set_entry(list: &mut DocumentMut, id: &str, reason: &str, (key, text): (&str, &str)) {
    let is_first = list.is_empty();
    match list.get_mut(id) {
        Some(Item::Table(table)) => {
            table.retain(|name, _| name == "reason" || name == key);
            table[key] = text.into();
        }
        Some(Item::Value(old)) => {
            let decor = old.decor().clone();
            *old = Value::from(InlineTable::from_iter([("reason", reason), (key, text)]));
            *old.decor_mut() = decor;
        }
        _ => {
            list[id] = InlineTable::from_iter([("reason", reason), (key, text)]).into();
            // All that a list with no entry holds is its heading, which stays at the top.
            if is_first {
                let heading = comments(list.trailing().as_str());
                list.set_trailing("");
                prepend(list, id, &heading);
            }
        }
    }
}

/// Removes entries. Their comments may be about others too, so they move to whatever comes next.
fn remove_entries(list: &mut DocumentMut, is_gone: impl Fn(&str) -> bool) {
    let mut carried = String::new();
    for id in Vec::from_iter(list.iter().map(|(id, _)| id.to_owned())) {
        if !is_gone(&id) {
            prepend(list, &id, &std::mem::take(&mut carried));
        } else if let Some((key, item)) = list.remove_entry(&id) {
            let (above, beside) = match &item {
                Item::Table(table) => (table.decor().prefix(), table.decor().suffix()),
                _ => (key.leaf_decor().prefix(), item.as_value().and_then(|value| value.decor().suffix())),
            };
            carried += &comments(above.and_then(|text| text.as_str()));
            carried += comments(beside.and_then(|text| text.as_str())).trim_start();
        }
    }
    let trailing = carried + list.trailing().as_str().unwrap_or_default();
    list.set_trailing(trailing);
}

/// The text as whole lines if it holds a comment, and otherwise nothing.
fn comments(text: Option<&str>) -> String {
    let text = text.filter(|text| text.contains('#')).unwrap_or_default().trim_end_matches([' ', '\t']);
    if text.is_empty() || text.ends_with('\n') { text.to_owned() } else { format!("{text}\n") }
}

fn prepend(list: &mut DocumentMut, id: &str, lines: &str) {
    let Some((mut key, item)) = list.get_key_value_mut(id) else { return };
    let decor = if let Item::Table(table) = item { table.decor_mut() } else { key.leaf_decor_mut() };
    let own = decor.prefix().and_then(|text| text.as_str()).unwrap_or_default();
    decor.set_prefix(format!("{lines}{own}"));
}
