//! What the oracle or a candidate ran as: its runtime, its file and its packages. Shards may differ in these, so each
//! is a list of values with `; ` between them.

use std::collections::BTreeSet;

use super::TargetReport;

const SEPARATOR: &str = "; ";

impl TargetReport {
    /// Takes in what the same one ran as in another shard. An empty shard starts nothing.
    pub(super) fn absorb_environment(&mut self, other: &Self) {
        for (ours, theirs) in [(&mut self.runtime, &other.runtime), (&mut self.file, &other.file)] {
            if let Some(theirs) = theirs {
                unite(ours.get_or_insert_with(|| theirs.clone()), theirs);
            }
        }
        for (name, version) in &other.packages {
            unite(self.packages.entry(name.clone()).or_insert_with(|| version.clone()), version);
        }
    }

    /// A line for each thing that differs from `old`. What either report does not record is no change.
    pub(super) fn environment_changes(&self, old: &Self, who: &str) -> Vec<String> {
        let mut lines = Vec::new();
        for (what, old, new) in [("runtime", &old.runtime, &self.runtime), ("file", &old.file, &self.file)] {
            if let (Some(old), Some(new)) = (old, new)
                && values(old) != values(new)
            {
                lines.push(format!("{who}: its {what} went from {old} to {new}"));
            }
        }
        // Without a file either, an empty list of packages means that none were recorded.
        if [old, self].iter().any(|it| it.file.is_none() && it.packages.is_empty()) {
            return lines;
        }
        for name in old.packages.keys().chain(self.packages.keys()).collect::<BTreeSet<_>>() {
            lines.extend(match (old.packages.get(name), self.packages.get(name)) {
                (Some(old), Some(new)) if values(old) != values(new) => {
                    Some(format!("{who}: the package {name} went from {old} to {new}"))
                }
                (None, Some(new)) => Some(format!("{who}: it now imports the package {name} {new}")),
                (Some(old), None) => Some(format!("{who}: it no longer imports the package {name} {old}")),
                _ => None,
            });
        }
        lines
    }
}

fn values(list: &str) -> BTreeSet<&str> {
    list.split(SEPARATOR).collect()
}

fn unite(list: &mut String, more: &str) {
    for value in more.split(SEPARATOR) {
        if !values(list).contains(value) {
            *list += &format!("{SEPARATOR}{value}");
        }
    }
}
