//! Rewrites a list of known failures, and keeps its comments and its rules.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use toml_edit::{DocumentMut, InlineTable, Item, Key, TomlError, Value};

use super::{Failure, KnownFailures, RULE};
use crate::suite::{Case, KNOWN_FAILURES, Store, Suite, key_of};
use crate::util::source::Source;
use crate::util::{Result, files};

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
    let mut file = ListFile::read(&path)?;
    let list = &mut file.list;
    let keys: HashSet<_> = all_cases.iter().map(|case| case.id.key()).collect();
    let passing = results.iter().filter(|(_, failure)| failure.is_none());
    let passing: HashSet<_> = passing.map(|(case, _)| case.id.key()).collect();
    remove_entries(list, |id| id != RULE && (!keys.contains(key_of(id)) || passing.contains(key_of(id))));
    for (case, failure) in results {
        let (old, failure) = (known.entry(case), failure.map(|failure| failure.as_listed(case)));
        if let Some(failure) = failure.filter(|_| old.is_none_or(|old| old.failure != failure)) {
            let (id, reason) = old.map_or((case.id.as_str(), reason), |old| (&old.id, &old.reason));
            set_entry(list, id, reason, failure);
        }
    }
    store.commit(&[(path.clone(), file.into_bytes())])?;
    Ok(path)
}

/// The new contents of the lists that name a case which has been renamed. `new_ids` are by the old ids, the suite's
/// name aside.
pub fn renamed(suite: &Suite, new_ids: &HashMap<&str, &str>) -> Result<Vec<(PathBuf, Vec<u8>)>> {
    let mut contents = Vec::new();
    let paths = files::with_extension(&suite.dir.join(KNOWN_FAILURES), "toml")?;
    for path in paths.into_iter().filter(|_| !new_ids.is_empty()) {
        let mut file = ListFile::read(&path)?;
        let list = &mut file.list;
        let old_text = list.to_string();
        let listed = HashSet::<String>::from_iter(
            list.iter().filter_map(|(id, _)| new_ids.get(key_of(id))).map(|id| key_of(id).to_owned()),
        );
        // Where a listed case takes the id of one that is gone, that one's entry gives way.
        remove_entries(list, |id| listed.contains(key_of(id)) && !new_ids.contains_key(key_of(id)));
        let ids = Vec::from_iter(list.iter().map(|(id, _)| id.to_owned()));
        let mut entries = Vec::from_iter(ids.iter().rev().filter_map(|id| list.remove_entry(id)));
        while let Some((key, item)) = entries.pop() {
            let new_key = new_ids
                .get(key_of(key.get()))
                .map(|id| Key::new(*id).with_leaf_decor(key.leaf_decor().clone()));
            list.insert_formatted(&new_key.unwrap_or(key), item);
        }
        if list.to_string() != old_text {
            contents.push((path, file.into_bytes()));
        }
    }
    Ok(contents)
}

/// A list that is being edited, and how its file was saved.
#[derive(Default)]
struct ListFile {
    list: DocumentMut,
    mark: &'static str,
    has_crlf: bool,
}

impl ListFile {
    /// A missing file is an empty list.
    fn read(path: &Path) -> Result<Self> {
        if !files::exists(path)? {
            return Ok(Self::default());
        }
        let source = Source::read(path)?;
        let complain =
            |error: TomlError| source.syntax_error(error.span().unwrap_or_default(), error.message());
        Ok(Self {
            list: source.text.parse().map_err(complain)?,
            mark: source.mark,
            has_crlf: source.text.contains("\r\n"),
        })
    }

    fn into_bytes(self) -> Vec<u8> {
        let text = format!("{}{}", self.mark, self.list);
        if self.has_crlf { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text }.into_bytes()
    }
}

/// Gives an entry this reason and this failure. The comments above and beside it stay.
fn set_entry(list: &mut DocumentMut, id: &str, reason: &str, failure: Failure) {
    let (is_first, (key, text)) = (list.is_empty(), failure.member());
    let text = text.as_str();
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
