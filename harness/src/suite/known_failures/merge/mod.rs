//! Joins the two sides of a list of known failures that git could not merge, entry by entry and rule by rule.

use std::collections::{HashMap, HashSet};

use super::{KnownFailures, RULE};
use crate::suite::{CaseId, key_of};
use crate::util::source::Source;
use crate::util::{Result, conflict, escape};

/// The most lines in one key and its value.
const MAX_LINES: usize = 200;

const NOT_JOINABLE: &str =
    "the two sides of this merge conflict cannot be joined into one list; resolve it by hand";

pub struct Merged {
    pub text: String,
    /// The entries that were kept though only one side has them.
    pub lone_entries: Vec<CaseId>,
    /// What became of each rule, and of each entry that the sides have differently.
    pub choices: Vec<String>,
}

/// The list with its conflicts resolved, if it has any. It is one that [`KnownFailures`] reads.
pub fn merge(source: &Source) -> Result<Option<Merged>> {
    let is_toml = || source.text.parse::<toml::Table>().is_ok();
    let Some(at) = conflict::first_marker(&source.text).filter(|_| !is_toml()) else { return Ok(None) };
    let merged = conflict::sides(&source.text, false).and_then(|[ours, theirs]| {
        let base = conflict::base(&source.text).and_then(|base| List::read(&base));
        join(&List::read(&ours)?, &List::read(&theirs)?, &base.unwrap_or_default())
    });
    let is_readable = |merged: &Merged| {
        KnownFailures::parse(&Source { label: String::new(), text: merged.text.clone(), mark: "" }).is_ok()
    };
    merged.filter(is_readable).map(Some).ok_or_else(|| source.error(at, NOT_JOINABLE))
}

/// Keeps what either side has, unless `base` shows that the other removed it. Most conflicts show no base.
fn join(ours: &List, theirs: &List, base: &List) -> Option<Merged> {
    let (our_items, their_items, base_items) = (ours.by_identity(), theirs.by_identity(), base.by_identity());
    let heading = ours.heading().zip(theirs.heading()).take_while(|(ours, theirs)| ours == theirs);
    let heading = String::from_iter(heading.map(|(line, _)| line));
    let our_comments = ours.items.iter().map(|item| &item.above).chain([&ours.end]);
    let our_comments = HashSet::<_>::from_iter(our_comments.flat_map(|text| text.lines()));
    let new_comments = |text: &str| {
        let is_new = |line: &&str| {
            line.trim().is_empty() || !our_comments.contains(line.trim_end_matches(['\r', '\n']))
        };
        String::from_iter(text.split_inclusive('\n').filter(is_new))
    };
    let only_comments = |text: String| if text.trim().is_empty() { String::new() } else { text };

    let mut merged = Merged { text: String::new(), lone_entries: Vec::new(), choices: Vec::new() };
    let (mut entries, mut tables, mut carried, mut seen) =
        (String::new(), String::new(), String::new(), HashSet::new());
    for (index, item) in ours.items.iter().chain(&theirs.items).enumerate() {
        let identity = item.identity();
        let [own, other, old] =
            [&our_items, &their_items, &base_items].map(|items| items.get(&identity).copied());
        let is_ours = index < ours.items.len();
        let is_first = index == 0 || index == ours.items.len();
        let above = &item.above[if is_first { heading.len() } else { 0 }..];
        // A comment may be about what follows too, so it outlives its item.
        carried += &if is_ours { above.to_owned() } else { new_comments(above) };
        let kept = match own.zip(other) {
            _ if !seen.insert(identity) => None,
            Some((own, other)) if own.value == other.value => {
                Some(if old.is_some_and(|old| old.text == own.text) { other } else { own })
            }
            Some((own, other)) if old.is_some_and(|old| old.value == own.value) => Some(other),
            Some((own, other)) if old.is_some_and(|old| old.value == other.value) => Some(own),
            // This is all the rules, written as one array.
            _ if item.key == RULE && !item.is_rule() => return None,
            Some((own, other)) => {
                let choice =
                    || format!("kept {}, where the other side has {}", own.describe(), other.describe());
                merged.choices.extend((!item.is_rule()).then(choice));
                Some(own)
            }
            None if old.is_some_and(|old| item.is_rule() || old.value == item.value) => {
                let removed = || format!("left out {}, which one side removed", item.describe());
                merged.choices.extend(item.is_rule().then(removed));
                None
            }
            None if item.is_rule() => Some(item),
            None => {
                merged.lone_entries.push(CaseId::written(&item.key));
                Some(item)
            }
        };
        // Rules have lines in common, so git can bring a removed one back outside any conflict. Each is
        // named.
        if let Some(rule) = kept.filter(|kept| kept.is_rule()) {
            let doubt = if own.and(other).is_none() {
                ", which only one side has; delete it if the other removed it"
            } else {
                ""
            };
            merged.choices.push(format!("kept {}{doubt}", rule.describe()));
        }
        match kept {
            // Whatever follows a table is in it, so the tables come last.
            Some(kept) if kept.is_table => tables += &(std::mem::take(&mut carried) + &kept.text),
            Some(kept) => entries += &(std::mem::take(&mut carried) + &kept.text),
            None => carried = only_comments(carried),
        }
    }
    let [our_end, their_end] =
        [ours, theirs].map(|list| &list.end[if list.items.is_empty() { heading.len() } else { 0 }..]);
    merged.text = [
        heading.clone(),
        entries,
        tables,
        carried,
        our_end.to_owned(),
        only_comments(new_comments(their_end)),
    ]
    .concat();
    Some(merged)
}

/// One side's text, in pieces.
#[derive(Default)]
struct List {
    items: Vec<Item>,
    /// The comments and blank lines after the last item.
    end: String,
}

/// An entry or a rule.
struct Item {
    key: String,
    /// For a rule, the table of that one rule.
    value: toml::Value,
    is_table: bool,
    /// The comments and blank lines above it.
    above: String,
    text: String,
}

impl List {
    /// A side also has what git took from the other side without a conflict, so it need not be valid TOML: it
    /// can have an entry twice, or below a rule. It is therefore read a statement at a time.
    fn read(text: &str) -> Option<Self> {
        let (mut list, mut open_table) = (Self::default(), None::<usize>);
        let mut lines = text.split_inclusive('\n');
        while let Some(line) = lines.next() {
            let mut text = String::new();
            let mut statement = std::iter::once(line).chain(lines.by_ref()).take(MAX_LINES);
            let parsed = statement.find_map(|line| {
                text += line;
                text.extend((!line.ends_with('\n')).then_some('\n'));
                text.parse::<toml::Table>().ok()
            })?;
            let Some((key, value)) = parsed.into_iter().next() else {
                list.end += &text;
                continue;
            };
            let (above, is_table) = (std::mem::take(&mut list.end), line.trim_start().starts_with('['));
            // Every case's id has these colons.
            if let Some(table) = open_table.filter(|_| !is_table && !key.contains("::")) {
                let table = &mut list.items[table];
                table.text += &(above + &text);
                if table.value.as_table_mut()?.insert(key, value).is_some() {
                    return None;
                }
            } else {
                open_table = if is_table { Some(list.items.len()) } else { open_table };
                let value = if is_table { toml::Table::new().into() } else { value };
                list.items.push(Item { key, value, is_table, above, text });
            }
        }
        Some(list)
    }

    fn heading(&self) -> impl Iterator<Item = &str> {
        self.items.first().map_or(&self.end, |first| &first.above).split_inclusive('\n')
    }

    /// Of two items with one identity, it has the first.
    fn by_identity(&self) -> HashMap<String, &Item> {
        self.items.iter().rev().map(|item| (item.identity(), item)).collect()
    }
}

impl Item {
    fn is_rule(&self) -> bool {
        self.is_table && self.key == RULE
    }

    /// An entry is known by its case, and a rule by what it matches.
    fn identity(&self) -> String {
        match self.value.as_table().filter(|_| self.is_rule()) {
            Some(rule) => {
                let matched = rule.iter().filter(|(key, _)| *key != "reason");
                format!("{:?}", std::collections::BTreeMap::from_iter(matched))
            }
            None => key_of(&self.key).to_owned(),
        }
    }

    fn describe(&self) -> String {
        let what = if self.is_rule() { "the rule".to_owned() } else { format!("the entry {} =", self.key) };
        escape::prose(format!("{what} {}", self.value))
    }
}

#[cfg(test)]
mod tests;
