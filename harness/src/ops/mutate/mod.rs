//! `mutate`: scores the cases by which small wrong versions of a Python oracle they tell from the right one.

mod experiment;
mod schedule;
mod stop;
mod witness;

use experiment::{Experiment, Trial};
use stop::Stop;
use tribunal_bridge::mutation::Mutant;
use witness::{Witness, WitnessSearch};

use super::curate::{NewCase, save_found};
use super::require_baseline;
use crate::fuzz::Finding;
use crate::judge::Who;
use crate::report::{Addition, Detail, Extent, Fate, MutantReport, MutationReport, Problem};
use crate::suite::Suite;
use crate::suite::equivalents::{Equivalents, Key, Listing};
use crate::suite::lock::Corpus;
use crate::util::{Progress, Result, Status, escape};

/// The published manifest that new cases go to.
const MANIFEST: &str = "mutants";

/// What to do about the mutants that pass every case.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MutateOptions {
    /// How many inputs to fuzz each with; one that is listed as equivalent gets a tenth. The default is 5,000.
    pub runs: u64,
    /// The fuzzer's seed.
    pub seed: u64,
    /// Add each input that tells one from the oracle as a published case.
    pub save: bool,
}

impl Default for MutateOptions {
    fn default() -> Self {
        Self { runs: 5000, seed: 1, save: false }
    }
}

/// Puts the cases before each mutant of the oracle, and searches for inputs that show the survivors.
///
/// ```no_run
/// use tribunal::ops::{MutateOptions, mutate};
///
/// let report = mutate(&tribunal::Suite::open("suite")?, &MutateOptions::default())?;
/// assert_eq!(report.score_per_mille(), Some(1000));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn mutate(suite: &Suite, options: &MutateOptions) -> Result<MutationReport> {
    let suite = &suite.ready()?;
    let equivalents = Equivalents::read(suite)?;
    let corpus = Corpus::load(suite, None)?.require_cases(suite, None)?;
    let cases: Vec<_> = corpus.cases.iter().collect();
    corpus.lock.require(suite)?;
    require_baseline(suite, &cases)?;
    let experiment = Experiment::prepare(suite, &cases)?;
    let (keys, stop) = (experiment.keys(), Stop::new(&suite.context.cancel));

    suite.context.announce(Progress::KeepsResults);
    let trials = experiment.try_all(&stop);
    let is_survivor = |index: &usize| trials[*index].is_some_and(|trial| trial.fate == Fate::Survived);
    let runs = |index: usize| {
        if equivalents.find(&keys[index]).is_some() { options.runs.div_ceil(10) } else { options.runs }
    };
    let survivors: Vec<_> = (0..keys.len()).filter(is_survivor).map(|index| (index, runs(index))).collect();
    let published: Vec<_> = cases.iter().copied().filter(|case| !case.is_hidden()).collect();
    let mut witnesses: Vec<_> = keys.iter().map(|_| Witness::NotSought).collect();
    if !survivors.is_empty() && !published.is_empty() && options.runs > 0 {
        let found = stop.attempt(|| {
            WitnessSearch::new(&experiment, &trials, &published, options.seed, &stop)?.run(&survivors)
        });
        for ((index, _), witness) in survivors.iter().zip(found.unwrap_or_default()) {
            witnesses[*index] = witness;
        }
    }
    let (is_cut_short, failure) = (stop.has_come(), stop.into_error());

    let was_to_save =
        options.save && failure.as_ref().is_none_or(|error| error.status() != Status::Untrusted);
    let found: Vec<_> = keys
        .iter()
        .zip(&witnesses)
        .filter_map(|(key, witness)| Some(new_case(key, witness.finding()?)))
        .collect();
    let saved = (was_to_save && !found.is_empty()).then(|| save_found(suite, found, MANIFEST)).transpose();
    let (saved, unsaved) = saved.map_or_else(|error| (None, Some(error)), |saved| (saved, None));
    let mutants = experiment.mutants().iter().zip(&keys).zip(trials.iter().zip(&witnesses));
    let mutants = mutants.filter_map(|((mutant, key), (trial, witness))| {
        Some(describe(suite, mutant, key, equivalents.find(key), trial.as_ref()?, witness))
    });
    let orphans = equivalents.0.iter().filter(|listing| !keys.contains(&listing.key));
    Ok(MutationReport {
        mutants: mutants.collect(),
        loosening: suite.loosening(),
        total: keys.len(),
        orphans: orphans.map(|listing| escape::prose(&listing.location)).collect(),
        is_cut_short,
        has_failed: failure.is_some(),
        was_to_save,
        saved,
        problems: unsaved.into_iter().chain(failure).map(Problem::from).collect(),
    })
}

impl MutationReport {
    /// A survivor or a wrong listing is a finding. A run that was cut short is no success.
    pub fn status(&self) -> Status {
        let statuses = [
            Problem::worst(&self.problems),
            self.saved.as_ref().map_or(Status::Success, Addition::status),
            Status::Finding.when(self.wrong_listings() + self.count(MutantReport::is_survivor) > 0),
            Status::Interrupted.when(self.is_cut_short),
        ];
        statuses.into_iter().fold(Status::Success, Status::max)
    }
}

fn describe(
    suite: &Suite,
    mutant: &Mutant,
    key: &Key,
    listing: Option<&Listing>,
    trial: &Trial<'_>,
    witness: &Witness,
) -> MutantReport {
    let [before, after] = mutant.text.each_ref().map(|lines| lines.iter().map(escape::prose).collect());
    let listed_as = |Listing { reason, location, .. }: &Listing| {
        escape::prose(format!("{} ({location})", reason.split_whitespace().collect::<Vec<_>>().join(" ")))
    };
    let detail = |finding: &Finding| {
        Detail::new(suite, &finding.request, &finding.sides(Who::Mutant), Extent::Excerpt)
    };
    MutantReport {
        file: escape::prose(&key.file),
        line: mutant.line,
        scope: escape::prose(&key.within),
        kind: escape::prose(&mutant.kind),
        before,
        after,
        fate: trial.fate,
        caught_by: trial.caught_by.and_then(|sample| sample.case).map(|case| case.id.clone()),
        listed_as: listing.map(listed_as),
        was_fuzzed: !matches!(witness, Witness::NotSought),
        witness: witness.finding().map(detail),
        entry: key.entry(),
    }
}

fn new_case(key: &Key, finding: &Finding) -> NewCase {
    let words: Vec<_> =
        key.within.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let note = format!("Tells `{}` from `{}`.", key.original, key.mutant);
    NewCase::found(&words.join("-").to_lowercase(), &finding.request, note)
}
