//! Joins the two sides of a lock that git could not merge.

use std::collections::{BTreeMap, HashMap};

use super::{Entry, FILE, Lock};
use crate::suite::Suite;
use crate::util::conflict;
use crate::util::source::Source;

impl Lock {
    /// All that either side of the suite's lock has, if it has a merge conflict and is otherwise sound. Where they
    /// differ, the side that matches `now` is taken, since each side's changes have been reviewed.
    pub fn merged(suite: &Suite, now: &Self) -> Option<Self> {
        let source = Source::read(&suite.dir.join(FILE)).ok()?;
        let sides = conflict::sides(&source.text, false)?;
        let [ours, theirs] =
            sides.map(|text| Self::parse(&Source { label: String::new(), text, mark: "" }).ok());
        let (mut lock, theirs) = (ours?, theirs?);
        lock.version = lock.version.max(theirs.version);
        for (name, digest) in theirs.fingerprint.digests {
            let is_current = now.fingerprint.digests.get(&name) == Some(&digest);
            let ours = lock.fingerprint.digests.entry(name).or_insert(digest);
            *ours = if is_current { digest } else { *ours };
        }
        lock.fingerprint.modules.extend(theirs.fingerprint.modules);
        lock.fingerprint.signatures.extend(theirs.fingerprint.signatures);

        let current = HashMap::<_, _>::from_iter(now.cases.iter().map(|it| (it.key(), it.digests())));
        // Two cases that have one id and different inputs are both kept, so that the one that is lost is named.
        let mut entries = BTreeMap::<_, Entry>::new();
        for entry in lock.cases.into_iter().chain(theirs.cases) {
            let identity = (entry.key().to_owned(), entry.request.number());
            if !entries.contains_key(&identity) || current.get(entry.key()) == Some(&entry.digests()) {
                entries.insert(identity, entry);
            }
        }
        Some(Self { cases: entries.into_values().collect(), ..lock })
    }
}
