//! A candidate's list of the cases that it is known to fail: `known-failures/NAME.toml`.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use serde::Deserialize;
use toml_edit::{DocumentMut, InlineTable, value};
use tribunal_bridge::FaultKind;

use crate::error::refuse;
use crate::report::{CaseReport, CaseResult, Standing};
use crate::suite::source::Source;
use crate::suite::{Case, Store, Suite, key_of};
use crate::{Result, Verdict, escape};

#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields)]
#[serde(
    expecting = "an entry is \"ID\" = \"reason\", or \"ID\" = { reason = \"...\", fault = \"exception\" }"
)]
enum Written {
    WrongAnswer(String),
    Fault { reason: String, fault: FaultKind },
}

struct Entry {
    id: String,
    reason: String,
    /// The one sort of fault that is excused. With none, only a wrong answer or an abstention is.
    fault: Option<FaultKind>,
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
        let Some(path) = candidate.map(|name| Self::path(suite, name)).filter(|path| path.exists()) else {
            return Ok(Self::default());
        };
        let source = Source::read(&path)?;
        let mut entries = BTreeMap::new();
        for (id, written) in source.parse_toml::<BTreeMap<toml::Spanned<String>, Written>>()? {
            let (reason, fault) = match written {
                Written::WrongAnswer(reason) => (reason, None),
                Written::Fault { reason, fault } => (reason, Some(fault)),
            };
            let (at, id) = (id.span().start, id.into_inner());
            if reason.trim().is_empty() {
                return Err(source.error(at, "a known failure needs a reason"));
            } else if entries.insert(key_of(&id).to_owned(), Entry { id, reason, fault }).is_some() {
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
            Some(entry) if can_be_listed(result) && result.fault == entry.fault => Standing::KnownFailure,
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

/// Rewrites a candidate's list to match its results, which are at `column`. An entry keeps its reason and
/// comments; so does one for a case of the suite that did not run. Gives the list's path.
pub fn record(
    suite: &Suite,
    (column, candidate): (usize, &str),
    reports: &[CaseReport],
    all_cases: &[Case],
    reason: &str,
) -> Result<PathBuf> {
    let (store, path) = (Store::open(&suite.dir)?, KnownFailures::path(suite, candidate));
    let known = KnownFailures::load(suite, Some(candidate))?;
    let text = if path.exists() { Source::read(&path)?.text } else { String::new() };
    let Ok(mut list) = text.parse::<DocumentMut>() else {
        refuse!("{} changed while it was read", path.display())
    };
    let keys: HashSet<_> = all_cases.iter().map(|case| case.id.key()).collect();
    let passing = reports.iter().filter(|case| case.results[column].verdict == Verdict::Pass);
    let passing: HashSet<_> = passing.map(|case| case.id.key()).collect();
    list.retain(|id, _| keys.contains(key_of(id)) && !passing.contains(key_of(id)));
    for case in reports {
        let (result, old) = (&case.results[column], known.0.get(case.id.key()));
        if result.standing == Standing::Failed && can_be_listed(result) {
            let (id, reason) = old.map_or((case.id.as_str(), reason), |old| (&old.id, &old.reason));
            list[id] = match result.fault {
                None => value(reason),
                Some(fault) => {
                    let fault = serde_json::json!(fault);
                    value(InlineTable::from_iter([
                        ("reason", reason),
                        ("fault", fault.as_str().unwrap_or_default()),
                    ]))
                }
            };
        }
    }
    store.commit(&[(path.clone(), list.to_string().into_bytes())])?;
    Ok(path)
}
