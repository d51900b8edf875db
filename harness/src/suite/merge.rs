//! Resolves git's conflicts in manifests, by keeping the cases of both sides.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::lock::Entry;
use super::manifest::Manifest;
use super::splice::Splice;
use super::{Case, Origin, Store, Suite};
use crate::util::source::{Source, read_bytes};
use crate::util::{Result, conflict, files, refuse};

/// Rewrites each manifest that has a conflict, and gives what messages call those. Nothing is written if a case
/// would be lost.
pub fn resolve_manifests(suite: &Suite, store: &Store) -> Result<Vec<String>> {
    let (mut labels, mut contents) = (Vec::new(), Vec::<(PathBuf, Vec<u8>)>::new());
    for zone in suite.zones() {
        for origin in files::with_extension(&zone, "json")?.into_iter().map(|path| suite.origin(path)) {
            let label = origin.label(suite.context.reveal);
            let source = Source::decode(read_bytes(&origin.path), label.clone())?;
            if let Some(merged) = merge(suite, &origin, &source)? {
                labels.push(label);
                contents.push((origin.path.clone(), merged));
            }
        }
    }
    if !contents.is_empty() {
        store.commit(&contents)?;
    }
    Ok(labels)
}

/// Our side as it is, followed by the cases that only their side has.
fn merge(suite: &Suite, origin: &Arc<Origin>, source: &Source) -> Result<Option<Vec<u8>>> {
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
        let own = by_id.get(&case.id).filter(|own| content(own) != content(case))?;
        Some(format!("{}, on lines {} and {}", case.id, own.line, case.line))
    };
    let clashes = Vec::from_iter(their_cases.iter().filter_map(clash));
    if !clashes.is_empty() {
        refuse!(
            "the two sides of the merge conflict in {} have different cases of one name, so one of each would be lost:\n{}\n\
             rename one, or make the two alike, and run `tribunal freeze` again. Nothing was written",
            source.label,
            clashes.join("\n")
        );
    }
    let new = their_cases.iter().zip(theirs.items()).filter(|(case, _)| !by_id.contains_key(&case.id));
    let mut splice = Splice::new(&ours);
    splice.append_texts(new.map(|(_, item)| item.raw(&theirs.source.text).to_owned()).collect());
    Ok(Some(splice.finish()))
}
