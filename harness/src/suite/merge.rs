//! Resolves git's conflicts in manifests and in lists of known failures.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use super::known_failures::{self, KnownFailures};
use super::lock::Entry;
use super::manifest::Manifest;
use super::splice::Splice;
use super::{Case, CaseId, KNOWN_FAILURES, Origin, Store, Suite};
use crate::util::source::{Source, read_bytes};
use crate::util::{Result, conflict, escape, files, refuse};

/// The conflicts that have been resolved.
#[derive(Default)]
pub struct Resolved {
    /// What messages call each file, with the cases that only one side had.
    pub files: Vec<(String, Vec<CaseId>)>,
    /// What was decided in the lists, that someone must review.
    pub choices: Vec<String>,
    /// The new contents that are yet to be written.
    contents: Vec<(PathBuf, Vec<u8>)>,
}

impl Resolved {
    /// Rewrites what cases are loaded from: the manifests, and the oracle's list. Nothing is written if a
    /// case would be lost.
    pub fn of_cases(suite: &Suite, store: &Store) -> Result<Self> {
        let mut resolved = Self::default();
        for zone in suite.zones() {
            for origin in files::with_extension(&zone, "json")?.into_iter().map(|path| suite.origin(path)) {
                let label = origin.label(suite.context.reveal);
                let source = Source::decode(read_bytes(&origin.path), label.clone())?;
                if let Some((merged, lone)) = merge(suite, &origin, &source)? {
                    resolved.files.push((escape::prose(label), lone));
                    resolved.contents.push((origin.path.clone(), merged));
                }
            }
        }
        let oracles = KnownFailures::path(suite, known_failures::ORACLE);
        if files::exists(&oracles)? {
            resolved.add_list(oracles)?;
        }
        resolved.write(store)
    }

    /// Rewrites the other lists. This is for when the choices are sure to be reported, since they are then
    /// made.
    pub fn of_lists(suite: &Suite, store: &Store) -> Result<Self> {
        let mut resolved = Self::default();
        for path in files::with_extension(&suite.dir.join(KNOWN_FAILURES), "toml")? {
            resolved.add_list(path)?;
        }
        resolved.write(store)
    }

    fn add_list(&mut self, path: PathBuf) -> Result<()> {
        let source = Source::read(&path)?;
        if let Some(merged) = known_failures::merge(&source)? {
            let label = escape::prose(source.label);
            self.choices.extend(merged.choices.iter().map(|choice| format!("{label}: {choice}")));
            self.files.push((label, merged.lone_entries));
            self.contents.push((path, format!("{}{}", source.mark, merged.text).into_bytes()));
        }
        Ok(())
    }

    fn write(mut self, store: &Store) -> Result<Self> {
        if !self.contents.is_empty() {
            store.commit(&std::mem::take(&mut self.contents))?;
        }
        Ok(self)
    }
}

/// Our side as it is, followed by the cases that only their side has. Also gives the ids that only one side has.
fn merge(suite: &Suite, origin: &Arc<Origin>, source: &Source) -> Result<Option<(Vec<u8>, Vec<CaseId>)>> {
    let parse =
        |text: String| suite.parse_manifest(origin, Ok(format!("{}{text}", source.mark).into_bytes()));
    let Some((numbered, [ours, theirs])) =
        conflict::sides(&source.text, true).zip(conflict::sides(&source.text, false))
    else {
        return Ok(None);
    };
    let [our_cases, their_cases] = numbered.map(|text| parse(text)?.cases(suite, origin));
    let (our_cases, their_cases, ours, theirs): (_, _, Manifest, _) =
        (our_cases?, their_cases?, parse(ours)?, parse(theirs)?);

    let by_id = HashMap::<_, _>::from_iter(our_cases.iter().map(|case| (&case.id, case)));
    let content = |case: &Case| Entry::of(suite, case).digests();
    let clash = |case: &Case| {
        by_id.get(&case.id).filter(|own| content(own) != content(case)).map(|_| case.id.to_string())
    };
    let clashes = Vec::from_iter(their_cases.iter().filter_map(clash));
    if !clashes.is_empty() {
        refuse!(
            "the two sides of the merge conflict in {} have different cases of one name, so one of each would be lost:\n{}\n\
             run `git merge --abort`, rename one of them on its branch, freeze, and merge again. Nothing was written",
            source.label,
            clashes.join("\n")
        );
    }
    let new = their_cases.iter().zip(theirs.items()).filter(|(case, _)| !by_id.contains_key(&case.id));
    let mut splice = Splice::new(&ours);
    splice.append_texts(new.map(|(_, item)| item.raw(&theirs.source.text).to_owned()).collect());
    let their_ids = HashSet::<_>::from_iter(their_cases.iter().map(|case| &case.id));
    let ids = our_cases.iter().chain(&their_cases).map(|case| &case.id);
    Ok(Some((
        splice.finish(),
        ids.filter(|id| !by_id.contains_key(id) || !their_ids.contains(id)).cloned().collect(),
    )))
}
