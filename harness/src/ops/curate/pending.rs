//! Adds cases to a suite, with their answers from the oracle, and brings the lock up to date.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use tribunal_bridge::protocol::Effect;
use tribunal_bridge::{Answer, Facts, Outcome, Request};

use super::screen::screen;
use super::{consult_oracle, json_input};
use crate::report::{Addition, Objection, Repeat};
use crate::suite::known_failures::KnownFailures;
use crate::suite::lock::{Corpus, Lock};
use crate::suite::manifest::Manifest;
use crate::suite::splice::Splice;
use crate::suite::{Case, CaseId, Store, Suite, Zone, is_plain_name, lock};
use crate::target::{Candidate, Target};
use crate::util::source::read_bytes;
use crate::util::{Digest, Result, Status, escape, files, refuse};

/// A case to add.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct NewCase {
    /// Its name in its manifest.
    pub name: String,
    /// Its input and options.
    pub request: Request,
    /// An output worked out from the specification. It is pinned, and the oracle must agree.
    pub expect: Option<Vec<u8>>,
    /// Whether the specification says that it must be rejected. That is pinned in the same way.
    pub expect_reject: bool,
    /// The ids of the requirements that it tests.
    pub covers: Vec<String>,
    /// Why it exists.
    pub note: Option<String>,
}

impl NewCase {
    /// A case whose answer will come from the oracle.
    pub fn new(name: impl Into<String>, request: Request) -> Self {
        Self {
            name: name.into(),
            request,
            expect: None,
            expect_reject: false,
            covers: Vec::new(),
            note: None,
        }
    }

    /// A case that was found or recorded. Its name is the words of `subject`, and a digest of the request.
    pub(crate) fn found(subject: &str, request: &Request, note: String) -> Self {
        let words =
            Vec::from_iter(subject.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()));
        let prefix = if words.is_empty() { "input".to_owned() } else { words.join("-").to_lowercase() };
        let digest = Digest::of([&request.input[..], request.options.json().as_bytes()]);
        Self { note: Some(note), ..Self::new(format!("{prefix}-{}", digest.short()), request.clone()) }
    }
}

/// What to do about a new case whose answer cannot be frozen.
#[derive(Clone, Copy, PartialEq)]
pub enum OnObjection {
    WriteNothing,
    /// Add the others.
    LeaveOut,
}

/// Where new cases go, and which are left out.
pub struct Placement<'a> {
    /// The name of the manifest to add to, which is made if need be.
    pub manifest: &'a str,
    pub zone: Zone,
    /// A proposal is left out if a case that it may repeat has its request.
    pub may_repeat: fn(&Case) -> bool,
    pub on_objection: OnObjection,
}

/// [`add_found`], even if the search was cancelled.
pub fn save_found(
    suite: &Suite,
    found: Vec<NewCase>,
    manifest: &str,
    on_objection: OnObjection,
    searched: Option<&Candidate>,
) -> Result<Addition> {
    let mut suite = suite.clone();
    suite.context.cancel = suite.context.cancel.renewed();
    add_found(&suite, found, manifest, on_objection, searched)
}

/// Adds what a search or a recording has found as published cases. In a suite for made-up calls, those are withheld
/// that have a side effect in the oracle, in one of its candidates or in the `searched` one.
pub fn add_found(
    suite: &Suite,
    found: Vec<NewCase>,
    manifest: &str,
    on_objection: OnObjection,
    searched: Option<&Candidate>,
) -> Result<Addition> {
    let suite = suite.in_place();
    let (found, withheld) = screen(&suite, found, searched)?;
    suite.context.cancel.check()?;
    if found.is_empty() {
        return Ok(Addition { withheld, ..Addition::default() });
    }
    // To say that a found input repeats a hidden case would give that away.
    let placement =
        Placement { manifest, zone: Zone::Published, may_repeat: |case| !case.is_hidden(), on_objection };
    let prepared = Pending::prepare(&suite, found, placement)?;
    suite.context.cancel.check()?;
    match prepared {
        Ok(pending) => Ok(Addition { withheld, ..pending.commit()? }),
        Err(objections) => Ok(Addition { objections, withheld, ..Addition::default() }),
    }
}

impl Addition {
    /// An objection means that the oracle is not to be trusted.
    pub fn status(&self) -> Status {
        Status::Untrusted.when(!self.objections.is_empty())
    }
}

/// Cases that have their answers and are ready to be written. The suite is held until then.
pub struct Pending {
    pub cases: Vec<Case>,
    /// What the oracle gave for each case whose answer is pinned. It may name a class where that answer does
    /// not.
    pub oracle_outcomes: HashMap<CaseId, Outcome>,
    /// What the oracle has done besides returning, for each case on which it can tell that.
    pub oracle_effects: HashMap<CaseId, Vec<Effect>>,
    /// What has been left out so far.
    pub addition: Addition,
    store: Store,
    /// The manifest, the lock, and perhaps `suite.toml`.
    files: Vec<(PathBuf, Vec<u8>)>,
    /// What the manifest held when it was read, if there was one.
    original: Option<Vec<u8>>,
}

impl Pending {
    pub fn prepare(
        suite: &Suite,
        proposals: Vec<NewCase>,
        placement: Placement<'_>,
    ) -> Result<Result<Self, Vec<Objection>>> {
        let Placement { manifest, zone, may_repeat, on_objection } = placement;
        let stem = manifest.strip_suffix(".json").unwrap_or(manifest);
        if !is_plain_name(stem) {
            refuse!("a manifest's name is made of letters, digits, `-`, `_` and `.`");
        }
        let store = Store::open(&suite.dir, &suite.context.cancel)?;
        let Corpus { cases: old, lock: status } = Corpus::own(suite, &store.access)?;
        status.require(suite)?;
        require_known_ids(suite, &proposals)?;
        let zone = suite.zone(zone);
        let existing = files::with_extension(&zone, "json")?
            .into_iter()
            .find(|path| path.file_stem() == Some(stem.as_ref()));
        let origin = suite.origin(existing.unwrap_or_else(|| zone.join(format!("{stem}.json"))));
        let (mut proposed, mut addition) = (Vec::with_capacity(proposals.len()), Addition::default());
        for NewCase { name, request, expect, expect_reject, covers, note } in proposals {
            let frozen = match expect {
                Some(_) if expect_reject => refuse!("a case cannot both have an answer and be rejected"),
                Some(bytes) => Some(expected(suite, bytes)?),
                None if expect_reject => Some(Outcome::Rejected(String::new())),
                None => suite
                    .require_oracle("for the answer; or give your own, with --expect or --reject")
                    .map(|()| None)?,
            };
            match suite.admit(&name, &request) {
                Ok(request) => proposed.push(Case {
                    pinned: frozen.is_some(),
                    frozen,
                    covers,
                    note,
                    ..Case::new(origin.clone(), name, request)
                }),
                Err(error) if on_objection == OnObjection::WriteNothing => return Err(error),
                Err(error) => addition.invalid.push(escape::prose(error.to_string())),
            }
        }
        let (mut cases, repeats) = sift(&old, may_repeat, proposed)?;
        addition.repeats = repeats;
        KnownFailures::of_oracle(suite)?.mark(&mut cases);
        let config = json_input::decide(suite, old.iter(), &Vec::from_iter(&cases))?;
        let (mut facts, mut oracle_outcomes, mut oracle_effects) =
            (Facts::default(), HashMap::new(), HashMap::new());
        while suite.config.has_oracle() {
            let (oracle, is_new) =
                (Target::oracle(suite)?, |case: &Case, _: &Answer| !case.is_beyond_oracle());
            match consult_oracle(suite, &oracle, &Vec::from_iter(&cases), &old, is_new)? {
                Ok(answers) => {
                    for (case, answer) in cases.iter_mut().zip(answers) {
                        let effects = answer.effects.filter(|_| !case.is_beyond_oracle());
                        oracle_effects.extend(effects.map(|effects| (case.id.clone(), effects)));
                        if case.pinned {
                            oracle_outcomes.insert(case.id.clone(), answer.outcome);
                        } else {
                            case.frozen = Some(answer.outcome);
                        }
                    }
                    facts = oracle.facts();
                    break;
                }
                Err(objections) if on_objection == OnObjection::WriteNothing => return Ok(Err(objections)),
                // The rest are asked about again, since only the first sort of objection has been looked for.
                Err(objections) => {
                    let ids: HashSet<_> = objections.iter().map(|objection| &objection.case).collect();
                    cases.retain(|case| !ids.contains(&case.id));
                    addition.left_out.extend(objections);
                }
            }
        }

        let original = read_bytes(&origin.path).ok();
        let manifest = if origin.path.exists() {
            suite.reread_manifest(&origin, old.iter().filter(|case| case.origin.prefix == origin.prefix))?
        } else {
            Manifest::empty()
        };
        let mut splice = Splice::new(&manifest);
        splice.append(suite, &cases);
        let version = status.version.unwrap_or(1);
        let (old_count, mut all) = (old.len(), old);
        all.extend(cases);
        // What was compared with the lock stays in it, even if a file has been edited since.
        let mut lock = Lock { fingerprint: status.fingerprint, ..Lock::of(suite, &all, version)? };
        let cases = all.split_off(old_count);
        lock.fingerprint.add_settings(suite);
        lock.fingerprint.names = suite.codec.own_names.asked().or(lock.fingerprint.names);
        lock.fingerprint.add_loaded(suite, &facts)?;
        let mut files = vec![
            (origin.path.clone(), splice.finish()),
            (suite.dir.join(lock::FILE), lock.to_string().into_bytes()),
        ];
        files.extend(config);
        Ok(Ok(Self { cases, oracle_outcomes, oracle_effects, addition, store, files, original }))
    }

    /// Writes the manifest and the lock, unless every proposal was a repeat.
    pub fn commit(self) -> Result<Addition> {
        // Building and trying the candidate can take minutes, and an editor does not wait for the store.
        if read_bytes(&self.files[0].0).ok() != self.original {
            refuse!("the manifest was edited while the new cases were tried; nothing was written");
        } else if !self.cases.is_empty() {
            self.store.commit(&self.files)?;
        }
        let added = self.cases.into_iter().map(|case| case.id).collect();
        Ok(Addition { added, ..self.addition })
    }
}

fn expected(suite: &Suite, bytes: Vec<u8>) -> Result<Outcome> {
    suite.config.io.read_answer(bytes).or_else(|why| refuse!("the expected output {why}"))
}

fn require_known_ids(suite: &Suite, proposals: &[NewCase]) -> Result<()> {
    let Some(ids) = suite.requirement_ids()? else { return Ok(()) };
    match proposals.iter().flat_map(|proposal| &proposal.covers).find(|id| !ids.contains(*id)) {
        Some(id) => refuse!("{id} is not a requirement id in the SPEC; `tribunal coverage` lists them"),
        None => Ok(()),
    }
}

/// Parts the new requests from the repeated ones. A repeated name is an error.
fn sift(
    old: &[Case],
    may_repeat: fn(&Case) -> bool,
    proposed: Vec<Case>,
) -> Result<(Vec<Case>, Vec<Repeat>)> {
    let mut names: HashMap<_, _> = old.iter().map(|case| (case.name.clone(), case.id.clone())).collect();
    let mut requests: HashMap<_, _> = old
        .iter()
        .filter(|case| may_repeat(case))
        .map(|case| (case.request.clone(), case.id.clone()))
        .collect();
    let (mut fresh, mut repeats) = (Vec::new(), Vec::new());
    for case in proposed {
        if case.name.is_empty() {
            refuse!("a case needs a name");
        } else if let Some(holder) = requests.get(&case.request) {
            repeats.push(Repeat { id: case.id, of: holder.clone() });
        } else if let Some(holder) = names.insert(case.name.clone(), case.id.clone()) {
            refuse!("that name is taken, by {holder}; choose another NAME. Nothing was written");
        } else {
            requests.insert(case.request.clone(), case.id.clone());
            fresh.push(case);
        }
    }
    Ok((fresh, repeats))
}
