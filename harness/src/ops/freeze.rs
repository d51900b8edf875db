//! `freeze`: fills in missing answers from the oracle, and locks the suite. Anything more needs a stated reason.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use tribunal_bridge::{Answer, Facts, Outcome};

use super::curate::{consult_oracle, json_input, signatures};
use crate::judge::Who;
use crate::report::{Attributed, ContractChange, Detail, Extent, FreezeReport};
use crate::suite::known_failures::KnownFailures;
use crate::suite::lock::{ChangeKind, Fingerprint, Lock, OracleFiles};
use crate::suite::merge::Resolved;
use crate::suite::splice::Splice;
use crate::suite::{Case, Control, Store, Suite, key_of, known_failures, lock};
use crate::target::Target;
use crate::util::{Error, Result, Status, escape, refuse};

/// What a freeze may change.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FreezeOptions {
    /// Why stored answers or locked files and settings may change. The suite's version then rises.
    pub reason: Option<String>,
}

/// Fills in missing answers from the oracle, and locks the suite.
///
/// ```no_run
/// use tribunal::ops::{FreezeOptions, freeze};
///
/// let report = freeze(&tribunal::Suite::open("suite")?, &FreezeOptions::default())?;
/// println!("{} answers were filled in", report.filled);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn freeze(suite: &Suite, options: &FreezeOptions) -> Result<FreezeReport> {
    let suite = &suite.ready()?;
    let reason = options.reason.as_deref().map(str::trim);
    if reason == Some("") {
        refuse!("the reason is blank");
    }
    let store = Store::open(&suite.dir, &suite.context.cancel)?;
    suite.codec.own_names.distrust_lock();
    let merged = Resolved::of_cases(suite, &store)?;
    let mut cases = suite.own_cases(&store.access)?;
    Fingerprint::require_files(suite)?;
    follow_oracle_entries(suite, &mut cases)?;
    let (answered, new): (Vec<_>, Vec<_>) = cases.iter().partition(|case| case.frozen.is_some());
    if let Some(case) = new.first() {
        suite.require_oracle(&format!("to fill in an answer; or write that of {} yourself", case.id))?;
    }
    let is_lock_lost = !answered.is_empty() && !suite.dir.join(lock::FILE).exists();
    let config = json_input::decide(suite, answered.into_iter(), &new)?;
    let locked = Lock::stored_fingerprint(suite).unwrap_or_default();
    let mut before = Fingerprint::of(suite)?;
    before.add_locked(suite, &locked)?;
    let mut report = FreezeReport {
        suite: suite.name.clone(),
        cases: cases.len(),
        has_oracle: suite.config.has_oracle(),
        reason: reason.map(escape::prose),
        merged: merged.files,
        merge_choices: merged.choices,
        had_answers_and_no_lock: is_lock_lost,
        unused_files: unused_files(suite, &cases)?,
        broken_controls: broken_controls(suite),
        ..FreezeReport::default()
    };
    let (mut update, mut facts) = (Update::default(), Facts::default());
    if report.has_oracle {
        let oracle = Target::unlocked_oracle(suite)?;
        if cases.is_empty() {
            oracle.start()?;
        }
        let is_new = |case: &Case, answer: &Answer| !case.pinned && !suite.is_right(case, &answer.outcome);
        update = match consult_oracle(suite, &oracle, &Vec::from_iter(&cases), &[], is_new)? {
            Ok(answers) => Update::apply(suite, &mut cases, answers),
            Err(objections) => return Ok(FreezeReport { objections, ..report }),
        };
        facts = oracle.facts();
    }
    require_sound_normalizer(suite, &cases)?;
    let Update { changed, rewritten } = update;
    report.filled = changed.len() - rewritten.len();
    report.excused = cases.iter().filter(|case| case.is_beyond_oracle()).count();

    // A file that was not loaded this time may be with another Python, so it takes a reason to drop it.
    let kept = report.reason.is_none().then_some(&locked);
    let mut lock = new_lock(suite, &cases, kept, &facts, &before)?;
    report
        .changes
        .extend(OracleFiles::new(suite, &locked).stand_ins(&facts).into_iter().map(ContractChange::from));
    let (is_lock_current, renames) = report.compare_with_stored(suite, &lock, &cases, rewritten)?;
    let lists = Resolved::of_lists(suite, &store)?;
    report.merged.extend(lists.files);
    report.merge_choices.extend(lists.choices);
    let has_other_names = locked.names.is_some() && lock.fingerprint.names != locked.names;
    let has_other_interface = has_other_names || lock.fingerprint.has_other_signatures(&locked);
    let has_work = !is_lock_current || has_other_interface || !changed.is_empty();
    if has_work && !report.lacks_reason() {
        lock.version = report.version;
        let mut files = answer_files(suite, &cases, &changed)?;
        files.push((suite.dir.join(lock::FILE), lock.to_string().into_bytes()));
        files.extend(config);
        files.extend(known_failures::renamed(suite, &new_ids(&renames))?);
        store.commit(&files)?;
        report.was_written = true;
    }
    Ok(report)
}

/// Tries `normalize` on a sample of the answers. One that is missed here fails any case that relies on it.
fn require_sound_normalizer(suite: &Suite, cases: &[Case]) -> Result<()> {
    const SAMPLE: usize = 200;
    let Some(normalizer) = &suite.judge.normalizer else { return Ok(()) };
    for case in cases.iter().step_by(cases.len().div_ceil(SAMPLE).max(1)) {
        if let Some(why) =
            case.frozen.as_ref().and_then(Outcome::output).and_then(|output| normalizer.objection(output))
        {
            refuse!("`normalize` under [compare] would let any answer pass for that of {}: {why}", case.id);
        }
    }
    Ok(())
}

fn new_ids(renames: &[[String; 2]]) -> HashMap<&str, &str> {
    renames.iter().map(|[old, new]| (key_of(old), new.as_str())).collect()
}

/// A renamed case must have its entry in the oracle's list before the oracle is asked, or that would be objected to.
fn follow_oracle_entries(suite: &Suite, cases: &mut [Case]) -> Result<()> {
    if KnownFailures::path(suite, known_failures::ORACLE).exists() {
        let now = Lock::of(suite, cases, 0)?;
        let stored = Lock::read(suite).unwrap_or_else(|_| Lock::merged(suite, &now).map(|it| it.lock));
        let changes = stored.iter().flat_map(|stored| stored.changes_to(&now, suite));
        let renames = Vec::from_iter(changes.filter_map(|change| change.rename));
        KnownFailures::of_oracle(suite)?.with_renames(&new_ids(&renames)).mark(cases);
    }
    Ok(())
}

fn unused_files(suite: &Suite, cases: &[Case]) -> Result<Vec<String>> {
    let name = |path: PathBuf| {
        if suite.shows_file(&path) {
            escape::prose(path.display().to_string())
        } else {
            "a hidden file".to_owned()
        }
    };
    Ok(suite.unused_files(cases)?.into_iter().map(name).collect())
}

/// Why each control that cannot be read is so. Most often, an edit of the oracle has taken away the text that it replaces.
fn broken_controls(suite: &Suite) -> Vec<String> {
    let errors = match Control::names(suite) {
        Ok(names) => Vec::from_iter(names.iter().filter_map(|name| Control::named(suite, name).err())),
        Err(error) => vec![error],
    };
    errors.iter().map(|error| escape::prose(error.to_string())).collect()
}

/// Which cases got a new answer, by index.
#[derive(Default)]
struct Update {
    changed: HashSet<usize>,
    /// Those that had another, each with the old and the new answer if they may be shown.
    rewritten: Vec<(usize, Option<Detail>)>,
}

impl Update {
    fn apply(suite: &Suite, cases: &mut [Case], answers: Vec<Answer>) -> Self {
        let mut update = Self::default();
        for (index, (case, Answer { outcome, .. })) in cases.iter_mut().zip(answers).enumerate() {
            if case.pinned || suite.is_right(case, &outcome) {
                continue;
            } else if let Some(stored) = &case.frozen {
                let sides =
                    [Attributed::outcome(Who::Stored, stored), Attributed::outcome(Who::Oracle, &outcome)];
                update.rewritten.push((index, Detail::of_case(suite, case, &sides, Extent::Excerpt)));
            }
            case.frozen = Some(outcome);
            update.changed.insert(index);
        }
        update
    }
}

/// The lock for these cases, with the files of `kept` and those that the oracle has loaded. They must all be as
/// they were `before` it ran.
fn new_lock(
    suite: &Suite,
    cases: &[Case],
    kept: Option<&Fingerprint>,
    facts: &Facts,
    before: &Fingerprint,
) -> Result<Lock> {
    let mut lock = Lock::of(suite, cases, 1)?;
    if let Some(kept) = kept {
        lock.fingerprint.add_locked(suite, kept)?;
    }
    lock.fingerprint.add_loaded(suite, facts)?;
    if let Some(normalizer) = &suite.judge.normalizer {
        lock.fingerprint.add_loaded(suite, &normalizer.facts())?;
    }
    lock.fingerprint.signatures = signatures(suite, cases)?;
    lock.fingerprint.names = suite.codec.own_names.asked();
    let is_edited = |(name, digest)| before.digests.get(name).is_some_and(|old| old != digest);
    if lock.fingerprint.digests.iter().any(is_edited) {
        return Err(Error::Untrusted(
            "the oracle's files or the SPEC changed while the oracle ran".to_owned(),
        ));
    }
    Ok(lock)
}

impl FreezeReport {
    /// Whether nothing was written because it would change the contract, and no reason was given.
    pub fn lacks_reason(&self) -> bool {
        !self.changes.is_empty() && self.reason.is_none()
    }

    /// A suite that could not be frozen is not to be trusted.
    pub fn status(&self) -> Status {
        Status::Untrusted.when(self.lacks_reason() || !self.objections.is_empty())
    }

    /// Fills in the version and the lists. Says whether the stored lock is already `new`, and gives the renames.
    fn compare_with_stored(
        &mut self,
        suite: &Suite,
        new: &Lock,
        cases: &[Case],
        rewritten: Vec<(usize, Option<Detail>)>,
    ) -> Result<(bool, Vec<[String; 2]>)> {
        // Nothing rests yet on a lock that has no case.
        let mut is_blank = false;
        let resolve = |damage: Error| {
            let merged = Lock::merged(suite, new).ok_or(damage)?;
            for what in merged.disputed.iter().map(escape::prose) {
                let choice = format!("kept the side that the files have, where the two differ: {what}");
                self.additions.push(choice.into());
            }
            self.has_merged_lock = true;
            Ok(Some(merged.lock))
        };
        let (old_version, changes) = match Lock::read(suite).or_else(resolve) {
            Ok(Some(old)) => {
                is_blank = old.cases.is_empty();
                (Some(old.version), old.changes_to(new, suite))
            }
            Ok(None) => (None, Vec::new()),
            Err(damage @ Error::File { .. }) => {
                self.changes.push(format!("replaced: {}", escape::prose(damage.to_string())).into());
                (Some(lock::salvage_version(suite)), Vec::new())
            }
            Err(error) => return Err(error),
        };
        let is_current =
            old_version.is_some() && changes.is_empty() && self.changes.is_empty() && !self.has_merged_lock;
        let renames = changes.iter().filter_map(|change| change.rename.clone()).collect();
        let rewritten_keys: HashSet<_> = rewritten.iter().map(|(index, _)| cases[*index].id.key()).collect();
        for change in changes {
            let described = ContractChange { kind: change.kind, ..change.to_string().into() };
            if is_blank || !change.needs_reason {
                self.additions.push(described);
                continue;
            }
            // A rewritten answer is listed below, with the old and the new one.
            if !(change.is_only_of_answer
                && change.case.as_deref().is_some_and(|key| rewritten_keys.contains(key)))
            {
                self.changes.push(described);
            }
            self.requirements.extend(change.covers.iter().map(escape::prose));
        }
        for (index, detail) in rewritten {
            let covers: Vec<_> = cases[index].covers.iter().map(escape::prose).collect();
            let ids = if covers.is_empty() { String::new() } else { format!(" ({})", covers.join(", ")) };
            let summary = format!("changed: the expected output of {}{ids}", cases[index].id);
            self.changes.push(ContractChange { kind: ChangeKind::Answer, summary, detail });
            self.requirements.extend(covers);
        }
        self.version = old_version.unwrap_or(1).saturating_add(u32::from(!self.changes.is_empty()));
        Ok((is_current, renames))
    }
}

/// The new contents of the manifests and data files that hold the answers at `indices`.
fn answer_files(suite: &Suite, cases: &[Case], indices: &HashSet<usize>) -> Result<Vec<(PathBuf, Vec<u8>)>> {
    let mut uses = HashMap::new();
    for path in cases.iter().flat_map(Case::data_files) {
        *uses.entry(path.canonicalize().ok()).or_insert(0) += 1;
    }
    // A file that another case reads, or that lies outside the suite, is left alone.
    let is_own = |path: &&PathBuf| {
        path.canonicalize().is_ok_and(|real| real.starts_with(&suite.root) && uses[&Some(real)] == 1)
    };
    let (mut files, mut start) = (Vec::new(), 0);
    for group in cases.chunk_by(|a, b| a.origin.prefix == b.origin.prefix) {
        let mut inline = Vec::new();
        for (index, case) in group.iter().enumerate().filter(|(index, _)| indices.contains(&(start + index)))
        {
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
