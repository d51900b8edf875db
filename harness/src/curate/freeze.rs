//! Fills in missing answers from the oracle, and locks the suite. Anything more needs a stated reason.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::PathBuf;

use tribunal_bridge::Outcome;

use super::splice::Splice;
use super::{consult_oracle, json_input, settle};
use crate::lock::{self, Lock, Material, OracleFiles};
use crate::party::Party;
use crate::report::{Detail, Extent};
use crate::suite::{Case, Store, Suite};
use crate::{Error, Result, escape};

/// What a freeze did, or would do.
pub struct Freeze {
    /// The suite's version afterwards.
    pub version: u32,
    pub cases: usize,
    /// How many cases got their first answer.
    pub filled: usize,
    /// What is locked for the first time. A first lock lists nothing.
    pub additions: Vec<String>,
    /// What needs a reason, each with the old and new answer if there are such and they may be shown.
    pub changes: Vec<(String, Option<Detail>)>,
    /// The requirement ids of the cases among those changes.
    pub requirements: BTreeSet<String>,
    /// False if there are changes and no reason, or if there was nothing to do.
    pub was_written: bool,
}

pub fn freeze(suite: &Suite, reason: Option<&str>) -> Result<Freeze> {
    let store = Store::open(&suite.dir)?;
    let mut cases = suite.own_cases(&store.access)?;
    Material::require_files(suite)?;
    let (answered, new): (Vec<_>, Vec<_>) = cases.iter().partition(|case| case.frozen.is_some());
    let config = json_input::decide(suite, answered.into_iter(), &new)?;
    let locked = Lock::read_one(suite, "").ok().flatten().unwrap_or_default().material;
    let mut before = Material::of(suite)?;
    before.add_locked(suite, &locked)?;
    let oracle = Party::unlocked_oracle(suite)?;
    if cases.is_empty() {
        oracle.run_all(false, &[])?;
    }
    let answers = consult_oracle(suite, &oracle, &cases.iter().collect::<Vec<_>>(), &[], |case, answer| {
        !case.agrees_with(&answer.outcome)
    })?;
    let answers = settle(answers).map_err(Error::Untrusted)?;

    let (mut rewritten, mut filled, mut new_places) = (Vec::new(), 0, HashSet::new());
    for (place, (case, answer)) in cases.iter_mut().zip(answers).enumerate() {
        if case.agrees_with(&answer.outcome) {
            continue;
        }
        match &case.frozen {
            None => filled += 1,
            Some(stored) => {
                let sides = [("stored", stored, &[][..]), ("oracle", &answer.outcome, &[][..])];
                rewritten.push((place, Detail::of_case(suite, case, &sides, Extent::Window)));
            }
        }
        case.frozen = Some(answer.outcome);
        new_places.insert(place);
    }

    let mut lock = Lock::of(suite, &cases, 1)?;
    let facts = oracle.facts();
    let stand_ins = OracleFiles::new(suite, &locked).stand_ins(&facts);
    // A file that was not loaded this time may be with another Python, so it takes a reason to drop it.
    if reason.is_none() {
        lock.material.add_locked(suite, &locked)?;
    }
    lock.material.add_loaded(suite, &facts)?;
    if lock.material.0.iter().any(|(name, digest)| before.0.get(name).is_some_and(|old| old != digest)) {
        return Err(Error::Untrusted(
            "the oracle's files or the SPEC changed while the oracle ran".to_owned(),
        ));
    }
    let mut freeze = Freeze {
        version: 1,
        cases: cases.len(),
        filled,
        additions: Vec::new(),
        changes: stand_ins.into_iter().map(|line| (line, None)).collect(),
        requirements: BTreeSet::new(),
        was_written: false,
    };
    let is_lock_current = freeze.compare_with_stored(suite, &lock, &cases, rewritten)?;
    if (freeze.changes.is_empty() || reason.is_some()) && !(is_lock_current && new_places.is_empty()) {
        lock.version = freeze.version;
        let mut files = answer_files(suite, &cases, &new_places)?;
        files.push((suite.dir.join(lock::FILE), lock.to_string().into_bytes()));
        files.extend(config);
        store.commit(&files)?;
        freeze.was_written = true;
    }
    Ok(freeze)
}

impl Freeze {
    /// Fills in the version and the lists. Says whether the stored lock is already `new`.
    fn compare_with_stored(
        &mut self,
        suite: &Suite,
        new: &Lock,
        cases: &[Case],
        rewritten: Vec<(usize, Option<Detail>)>,
    ) -> Result<bool> {
        let (old_version, changes) = match Lock::read(suite) {
            Ok(Some(old)) => (Some(old.version), old.changes_to(new, suite)),
            Ok(None) => (None, Vec::new()),
            Err(damage @ Error::File { .. }) => {
                self.changes.push((format!("replaced: {}", escape::prose(damage.to_string())), None));
                (Some(lock::salvage_version(suite)), Vec::new())
            }
            Err(error) => return Err(error),
        };
        let is_current = old_version.is_some() && changes.is_empty() && self.changes.is_empty();
        let rewritten_keys: HashSet<_> = rewritten.iter().map(|(place, _)| cases[*place].id.key()).collect();
        for change in changes {
            if !change.needs_reason() {
                self.additions.push(change.to_string());
                continue;
            }
            // A rewritten answer is listed below, with the old and the new one.
            if !(change.is_only_of_answer
                && change.case.as_deref().is_some_and(|key| rewritten_keys.contains(key)))
            {
                self.changes.push((change.to_string(), None));
            }
            self.requirements.extend(change.covers.iter().map(escape::prose));
        }
        for (place, detail) in rewritten {
            let covers: Vec<_> = cases[place].covers.iter().map(escape::prose).collect();
            let ids = if covers.is_empty() { String::new() } else { format!(" ({})", covers.join(", ")) };
            self.changes.push((format!("changed: the expected output of {}{ids}", cases[place].id), detail));
            self.requirements.extend(covers);
        }
        self.version = old_version.unwrap_or(1).saturating_add(u32::from(!self.changes.is_empty()));
        Ok(is_current)
    }
}

/// The new contents of the manifests and data files that hold the answers at `places`.
fn answer_files(suite: &Suite, cases: &[Case], places: &HashSet<usize>) -> Result<Vec<(PathBuf, Vec<u8>)>> {
    let mut uses = HashMap::new();
    for path in cases.iter().flat_map(|case| case.input_file.iter().chain(&case.answer_file)) {
        *uses.entry(path.canonicalize().ok()).or_insert(0) += 1;
    }
    // A file that another case reads, or that lies outside the suite, is left alone.
    let is_own = |path: &&PathBuf| {
        path.canonicalize().is_ok_and(|real| real.starts_with(&suite.root) && uses[&Some(real)] == 1)
    };
    let (mut files, mut start) = (Vec::new(), 0);
    for group in cases.chunk_by(|a, b| a.origin.prefix == b.origin.prefix) {
        let mut inline = Vec::new();
        for (index, case) in group.iter().enumerate().filter(|(index, _)| places.contains(&(start + index))) {
            match (&case.frozen, case.answer_file.as_ref().filter(is_own)) {
                (Some(Outcome::Output(bytes)), Some(path)) => files.push((path.clone(), bytes.clone())),
                (answer, _) => inline.extend(answer.as_ref().map(|answer| (index, answer))),
            }
        }
        if !inline.is_empty() {
            let manifest = suite.reread_manifest(&group[0].origin, group)?;
            let mut splice = Splice::new(&manifest);
            inline.into_iter().for_each(|(index, answer)| splice.set_answer(index, answer));
            files.push((group[0].origin.path.clone(), splice.finish()));
        }
        start += group.len();
    }
    Ok(files)
}
