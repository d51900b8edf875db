//! Adds cases to a suite, with their answers from the oracle, and brings the lock up to date.

use std::collections::HashMap;
use std::path::PathBuf;

use tribunal_bridge::{Encoding, Outcome, Request};

use super::splice::{EMPTY_MANIFEST, Splice};
use super::{consult_oracle, json_input, settle};
use crate::coverage::requirement_ids;
use crate::error::refuse;
use crate::lock::{self, Corpus, Lock};
use crate::party::Party;
use crate::suite::manifest::Manifest;
use crate::suite::source::{Source, read_bytes};
use crate::suite::{Case, Store, Suite, files, is_plain_name};
use crate::{CaseId, Error, Result, json};

/// A case to be.
pub struct Proposal {
    pub name: String,
    pub request: Request,
    /// The user's own answer, which is pinned.
    pub expect: Option<Vec<u8>>,
    pub covers: Vec<String>,
    pub note: Option<String>,
}

/// The manifest to add to. It is made if need be.
pub struct Destination<'a> {
    /// Its file's name, without `.json`.
    pub manifest: &'a str,
    pub is_hidden: bool,
}

/// Cases that have their answers and are ready to be written. The suite is held until then.
pub struct Addition {
    pub cases: Vec<Case>,
    /// For each proposal that was left out, its id and that of the case that already has its request.
    pub repeats: Vec<(CaseId, CaseId)>,
    store: Store,
    /// The manifest, the lock, and perhaps `suite.toml`.
    files: Vec<(PathBuf, Vec<u8>)>,
    /// What the manifest held when it was read, if there was one.
    original: Option<Vec<u8>>,
}

impl Addition {
    pub fn prepare(suite: &Suite, proposals: Vec<Proposal>, destination: &Destination<'_>) -> Result<Self> {
        let stem = destination.manifest.strip_suffix(".json").unwrap_or(destination.manifest);
        if !is_plain_name(stem) {
            refuse!("a manifest's name is made of letters, digits, `-`, `_` and `.`");
        }
        let store = Store::open(&suite.dir)?;
        let Corpus { cases: old, trust } = Corpus::own(suite, &store.access)?;
        trust.require(suite)?;
        require_known_ids(suite, &proposals)?;
        let zone = suite.zone(destination.is_hidden);
        let existing = files::with_extension(&zone, "json")?
            .into_iter()
            .find(|path| path.file_stem() == Some(stem.as_ref()));
        let origin = suite.origin(existing.unwrap_or_else(|| zone.join(format!("{stem}.json"))));
        let case = |proposal: Proposal| {
            let Proposal { name, request, expect, covers, note } = proposal;
            let frozen = expect.map(|bytes| expected(suite, bytes)).transpose()?;
            let (id, pinned, origin) = (origin.id_of(&name), frozen.is_some(), origin.clone());
            Ok(Case {
                id,
                name,
                request,
                frozen,
                covers,
                pinned,
                note,
                origin,
                line: 0,
                input_file: None,
                answer_file: None,
            })
        };
        let (mut cases, repeats) = sift(&old, proposals.into_iter().map(case).collect::<Result<_>>()?)?;
        let new: Vec<_> = cases.iter().collect();
        let config = json_input::decide(suite, old.iter(), &new)?;
        let oracle = Party::oracle(suite)?;
        let answers = consult_oracle(suite, &oracle, &new, &old, |_, _| true)?;
        for (case, answer) in cases.iter_mut().zip(settle(answers).map_err(Error::Untrusted)?) {
            case.frozen = Some(answer.outcome);
        }

        let original = read_bytes(&origin.path).ok();
        let manifest = if origin.path.exists() {
            suite.reread_manifest(&origin, old.iter().filter(|case| case.origin.prefix == origin.prefix))?
        } else {
            Manifest::parse(Source { label: String::new(), text: EMPTY_MANIFEST.to_owned(), mark: "" })?
        };
        let mut splice = Splice::new(&manifest);
        splice.append(suite, &cases);
        let version = trust.version.unwrap_or(1);
        let all: Vec<_> = old.into_iter().chain(cases.iter().cloned()).collect();
        // What was compared with the lock stays in it, even if a file has been edited since.
        let mut lock = Lock { material: trust.material, ..Lock::of(suite, &all, version)? };
        lock.material.add_settings(suite);
        lock.material.add_loaded(suite, &oracle.facts())?;
        let mut files = vec![
            (origin.path.clone(), splice.finish()),
            (suite.dir.join(lock::FILE), lock.to_string().into_bytes()),
        ];
        files.extend(config);
        Ok(Self { cases, repeats, store, files, original })
    }

    /// Writes the manifest and the lock, unless every proposal was a repeat. Gives the new cases.
    pub fn commit(self) -> Result<Vec<Case>> {
        // Building and trying the candidate can take minutes, and an editor does not wait for the store.
        if read_bytes(&self.files[0].0).ok() != self.original {
            refuse!("the manifest was edited while the new cases were tried; nothing was written");
        } else if !self.cases.is_empty() {
            self.store.commit(&self.files)?;
        }
        Ok(self.cases)
    }
}

fn expected(suite: &Suite, bytes: Vec<u8>) -> Result<Outcome> {
    if suite.config.io.output != Encoding::Json {
        return Ok(Outcome::Output(bytes));
    }
    json::canonical(&bytes)
        .map(Outcome::Output)
        .or_else(|why| refuse!("the expected output is not JSON: {why}"))
}

fn require_known_ids(suite: &Suite, proposals: &[Proposal]) -> Result<()> {
    let Some(ids) = requirement_ids(suite)? else { return Ok(()) };
    match proposals.iter().flat_map(|proposal| &proposal.covers).find(|id| !ids.contains(*id)) {
        Some(id) => refuse!("{id} is not a requirement id in the SPEC; `tribunal coverage` lists them"),
        None => Ok(()),
    }
}

type Sifted = (Vec<Case>, Vec<(CaseId, CaseId)>);

/// Parts the new requests from the repeated ones. A repeated name is an error.
fn sift(old: &[Case], proposed: Vec<Case>) -> Result<Sifted> {
    let mut names: HashMap<_, _> = old.iter().map(|case| (case.name.clone(), case.id.clone())).collect();
    let mut requests: HashMap<_, _> =
        old.iter().map(|case| (case.request.clone(), case.id.clone())).collect();
    let (mut fresh, mut repeats) = (Vec::new(), Vec::new());
    for case in proposed {
        if case.name.is_empty() {
            refuse!("a case needs a name");
        } else if let Some(holder) = requests.get(&case.request) {
            repeats.push((case.id, holder.clone()));
        } else if let Some(holder) = names.insert(case.name.clone(), case.id.clone()) {
            refuse!("that name is taken, by {holder}; choose another NAME. Nothing was written");
        } else {
            requests.insert(case.request.clone(), case.id.clone());
            fresh.push(case);
        }
    }
    Ok((fresh, repeats))
}
