//! Rewrites a list of known failures, and keeps its comments and its rules.

use std::collections::HashSet;
use std::path::PathBuf;

use toml_edit::{DocumentMut, InlineTable, Item, Value};

use super::{Failure, KnownFailures, RULE};
use crate::suite::{Case, Store, Suite, key_of};
use crate::util::source::Source;
use crate::util::{Result, refuse};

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
