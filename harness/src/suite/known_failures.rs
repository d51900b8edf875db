//! A candidate's list of the cases that it is known to fail: `known-failures/NAME.toml`.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use serde::Deserialize;
use toml_edit::{DocumentMut, InlineTable, Item, Value};
use tribunal_bridge::{FaultKind, Outcome};

use super::rule::{Rule, WrittenRule};
use super::{Case, Store, Suite, key_of};
use crate::codec;
use crate::util::source::Source;
use crate::util::{Digest, Result, escape, refuse};

#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields)]
#[serde(
    expecting = "an entry is \"ID\" = \"reason\", or \"ID\" = { reason = \"...\" } with either `answer` or `fault`"
)]
enum Written {
    AnyWrongAnswer(String),
    WrongAnswer { reason: String, answer: Digest },
    Fault { reason: String, fault: FaultKind },
    Rules(#[expect(dead_code, reason = "they are read apart")] Vec<serde::de::IgnoredAny>),
}

pub struct Entry {
    id: String,
    pub reason: String,
    /// The one failure that is excused. With none, any wrong answer or abstention is.
    failure: Option<Failure>,
}

impl Entry {
    pub fn excuses(&self, failure: Failure) -> bool {
        self.failure.map_or(matches!(failure, Failure::WrongAnswer(_)), |listed| listed == failure)
    }
}

/// How a candidate fails a case, as far as a list tells failures apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    /// With a digest of that answer, which may be an abstention.
    WrongAnswer(Digest),
    Fault(FaultKind),
}

impl Failure {
    /// That of a candidate which gave `outcome` in place of the right answer. A case that was never run says
    /// nothing that a list could hold.
    pub fn of(input: &[u8], outcome: &Outcome) -> Option<Self> {
        match codec::identity(outcome) {
            // With the input in it, the digest of a hidden case's answer confirms no guess.
            Some([kind, content]) => Some(Self::WrongAnswer(Digest::of([input, kind, content]))),
            None => outcome.fault_kind().filter(|kind| *kind != FaultKind::NotRun).map(Self::Fault),
        }
    }
}

#[derive(Default)]
pub struct KnownFailures {
    /// By id, the suite's name aside.
    entries: BTreeMap<String, Entry>,
    pub rules: Vec<Rule>,
}

/// The key of the file's rules. No case's id is so short.
const RULE: &str = "rule";

/// The rules of a list, which are read apart from its entries.
#[derive(Deserialize)]
struct WrittenRules {
    #[serde(default)]
    rule: Vec<WrittenRule>,
}

impl KnownFailures {
    pub fn path(suite: &Suite, candidate: &str) -> PathBuf {
        suite.dir.join(super::KNOWN_FAILURES).join(format!("{candidate}.toml"))
    }

    /// A candidate with no name or no file has an empty list.
    pub fn load(suite: &Suite, candidate: Option<&str>) -> Result<Self> {
        let Some(path) =
            candidate.map(|name| Self::path(suite, name)).filter(|path| path.exists() || path.is_symlink())
        else {
            return Ok(Self::default());
        };
        let source = Source::read(&path)?;
        let rules = source
            .parse_toml::<WrittenRules>()?
            .rule
            .into_iter()
            .map(|rule| Rule::read(&source, rule))
            .collect::<Result<_>>()?;
        let mut entries = BTreeMap::new();
        for (id, written) in source.parse_toml::<BTreeMap<toml::Spanned<String>, Written>>()? {
            let (reason, failure) = match written {
                Written::Rules(_) if id.get_ref() == RULE => continue,
                Written::Rules(_) => {
                    return Err(source.error(id.span().start, "a list of tables here must be [[rule]]"));
                }
                Written::AnyWrongAnswer(reason) => (reason, None),
                Written::WrongAnswer { reason, answer } => (reason, Some(Failure::WrongAnswer(answer))),
                Written::Fault { reason, fault } => (reason, Some(Failure::Fault(fault))),
            };
            let (at, id) = (id.span().start, id.into_inner());
            if reason.trim().is_empty() {
                return Err(source.error(at, "a known failure needs a reason"));
            } else if entries.insert(key_of(&id).to_owned(), Entry { id, reason, failure }).is_some() {
                return Err(source.error(at, "this case is listed twice"));
            }
        }
        Ok(Self { entries, rules })
    }

    pub fn entry(&self, case: &Case) -> Option<&Entry> {
        self.entries.get(case.id.key())
    }

    /// The index of the first rule that excuses a failure with this symptom on this input.
    pub fn rule_for(&self, input: &[u8], symptom: &str, failure: Failure) -> Option<usize> {
        let fault = if let Failure::Fault(kind) = failure { Some(kind) } else { None };
        self.rules.iter().position(|rule| rule.excuses(input, symptom, fault))
    }

    /// The entries that name none of `cases`.
    pub fn unmatched(&self, cases: &[Case]) -> Vec<String> {
        if self.entries.is_empty() {
            return Vec::new();
        }
        let keys: HashSet<_> = cases.iter().map(|case| case.id.key()).collect();
        self.entries
            .iter()
            .filter(|(key, _)| !keys.contains(key.as_str()))
            .map(|(_, entry)| escape::prose(&entry.id))
            .collect()
    }
}

/// Rewrites a candidate's list to match `results`: the cases that it passes, with `None`, and those that it
/// fails. An entry keeps its reason, one for any other case of `all_cases` stays as it is, and no comment is
/// lost. Gives the list's path.
pub fn record(
    suite: &Suite,
    candidate: &str,
    results: &[(&Case, Option<Failure>)],
    all_cases: &[Case],
    reason: &str,
) -> Result<PathBuf> {
    let (store, path) =
        (Store::open(&suite.dir, &suite.context.cancel)?, KnownFailures::path(suite, candidate));
    let known = KnownFailures::load(suite, Some(candidate))?;
    let source = path.exists().then(|| Source::read(&path)).transpose()?;
    let (mark, text) = source.map(|source| (source.mark, source.text)).unwrap_or_default();
    let Ok(mut list) = text.parse::<DocumentMut>() else {
        refuse!("{} changed while it was read", path.display())
    };
    let keys: HashSet<_> = all_cases.iter().map(|case| case.id.key()).collect();
    let passing = results.iter().filter(|(_, failure)| failure.is_none());
    let passing: HashSet<_> = passing.map(|(case, _)| case.id.key()).collect();
    remove_entries(&mut list, |id| {
        id != RULE && (!keys.contains(key_of(id)) || passing.contains(key_of(id)))
    });
    for (case, failure) in results {
        let old = known.entry(case);
        let (key, value) = match failure {
            Some(_) if old.is_some_and(|old| old.failure == *failure) => continue,
            Some(Failure::Fault(kind)) => ("fault", serde_json::json!(kind)),
            Some(Failure::WrongAnswer(digest)) => ("answer", serde_json::json!(digest)),
            None => continue,
        };
        let (id, reason) = old.map_or((case.id.as_str(), reason), |old| (&old.id, &old.reason));
        set_entry(&mut list, id, reason, (key, value.as_str().unwrap_or_default()));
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
