//! Joins the two sides of a lock that git could not merge.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::fingerprint::shown_name;
use super::{Entry, FILE, Lock};
use crate::suite::Suite;
use crate::util::conflict;
use crate::util::source::Source;

pub struct Merged {
    pub lock: Lock,
    /// The files, settings and cases that both sides have, and have differently.
    pub disputed: Vec<String>,
}

impl Lock {
    /// All that either side of the suite's lock has, if it has a merge conflict and is otherwise sound. Where they
    /// differ, the side that matches `now` is taken, since each side's changes have been reviewed.
    pub fn merged(suite: &Suite, now: &Self) -> Option<Merged> {
        let source = Source::read(&suite.dir.join(FILE)).ok()?;
        let sides = conflict::sides(&source.text, false)?;
        let [ours, theirs] =
            sides.map(|text| Self::parse(&Source { label: String::new(), text, mark: "" }).ok());
        let (mut lock, theirs) = (ours?, theirs?);
        lock.version = lock.version.max(theirs.version);
        let mut disputed = Vec::new();
        for (name, digest) in theirs.fingerprint.digests {
            let is_current = now.fingerprint.digests.get(&name) == Some(&digest);
            let ours = lock.fingerprint.digests.entry(name.clone()).or_insert(digest);
            disputed.extend((*ours != digest).then(|| shown_name(suite, &name.1).to_owned()));
            *ours = if is_current { digest } else { *ours };
        }
        lock.fingerprint.modules.extend(theirs.fingerprint.modules);
        lock.fingerprint.signatures.extend(theirs.fingerprint.signatures);
        if let Some(names) = theirs.fingerprint.names {
            lock.fingerprint.names.get_or_insert_default().extend(names);
        }

        let current = HashMap::<_, _>::from_iter(now.cases.iter().map(|it| (it.key(), it.digests())));
        let is_current = |entry: &Entry| current.get(entry.key()) == Some(&entry.digests());
        // Two cases that have one id and different inputs are both kept, so that the one that is lost is named.
        let mut entries = BTreeMap::<_, Entry>::new();
        for entry in lock.cases.into_iter().chain(theirs.cases) {
            let identity = (entry.key().to_owned(), entry.request.number());
            let differs = entries.get(&identity).is_some_and(|ours| ours.digests() != entry.digests());
            disputed.extend(differs.then(|| entry.id.clone()));
            if !entries.contains_key(&identity) || is_current(&entry) {
                entries.insert(identity, entry);
            }
        }
        // Where one side has renamed a case, the other still has it under its old id.
        let kept = HashSet::<_>::from_iter(entries.values().filter(|it| is_current(it)).map(Entry::digests));
        let cases = entries.into_values().filter(|it| is_current(it) || !kept.contains(&it.digests()));
        Some(Merged { lock: Self { cases: cases.collect(), ..lock }, disputed })
    }
}
