//! Resolves git's conflicts in manifests and in lists of known failures, by keeping what either side has.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use super::lock::Entry;
use super::manifest::Manifest;
use super::splice::Splice;
use super::{Case, CaseId, KNOWN_FAILURES, Origin, Store, Suite};
use crate::util::source::{Source, read_bytes};
use crate::util::{Result, conflict, escape, files, refuse};

/// Rewrites each such file that has a conflict. Gives what messages call each, with the cases that only one side had.
/// Nothing is written if a case would be lost.
pub fn resolve(suite: &Suite, store: &Store) -> Result<Vec<(String, Vec<CaseId>)>> {
    let (mut labels, mut contents) = (Vec::new(), Vec::<(PathBuf, Vec<u8>)>::new());
    for zone in suite.zones() {
        for origin in files::with_extension(&zone, "json")?.into_iter().map(|path| suite.origin(path)) {
            let label = origin.label(suite.context.reveal);
            let source = Source::decode(read_bytes(&origin.path), label.clone())?;
            if let Some((merged, lone)) = merge(suite, &origin, &source)? {
                labels.push((escape::prose(label), lone));
                contents.push((origin.path.clone(), merged));
            }
        }
    }
    for path in files::with_extension(&suite.dir.join(KNOWN_FAILURES), "toml")? {
        let source = Source::read(&path)?;
        if let Some(union) = merge_list(&source)? {
            labels.push((escape::prose(source.label), Vec::new()));
            contents.push((path, union));
        }
    }
    if !contents.is_empty() {
        store.commit(&contents)?;
    }
    Ok(labels)
}

/// The lines of both sides, if that makes a list. Otherwise the conflict is the user's to resolve.
fn merge_list(source: &Source) -> Result<Option<Vec<u8>>> {
    let is_toml = |text: &String| text.parse::<toml::Table>().is_ok();
    let Some(at) = conflict::first_marker(&source.text).filter(|_| !is_toml(&source.text)) else {
        return Ok(None);
    };
    match conflict::union(&source.text).filter(is_toml) {
        Some(text) => Ok(Some(format!("{}{text}", source.mark).into_bytes())),
        None => Err(source.syntax_error(at..at, "")),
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
