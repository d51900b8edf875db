//! `mutate`: scores the cases by which small wrong versions of a Python oracle they tell from the right one, and
//! grows the corpus.

mod experiment;
mod explorer;
mod groups;
mod growth;
mod options;
mod run;
mod schedule;
mod shares;
mod shrinking;
mod table;
mod witnesses;

use experiment::Experiment;
pub use options::MutateOptions;
use run::Run;
use table::MutantTable;
use tribunal_bridge::mutation::Role;

use super::coverage::find_missed_branches;
use super::narrowing::{self, Narrowing};
use super::require_baseline;
use crate::report::{Addition, MutationReport, Problem, SourceFile};
use crate::suite::Suite;
use crate::suite::equivalents::Equivalents;
use crate::suite::lock::Corpus;
use crate::util::{Error, Progress, Result, Status, Stop, escape, refuse};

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
    suite.require_oracle("in Python, to make mutants of")?;
    let stop = Stop::new(&suite.context.cancel, options.time);
    let suite =
        suite.for_made_up_calls(options.side_effects).narrowed(&options.only, &options.skips).ready()?;
    let (suite, equivalents) = (&suite, Equivalents::read(&suite)?);
    let corpus = Corpus::load(suite, None)?.require_cases(suite, None)?;
    let mut cases: Vec<_> = corpus.cases.iter().collect();
    corpus.lock.require(suite)?;
    let begin = |stage| {
        if stop.is_late() {
            refuse!("the time ran out before {stage}; give it more");
        }
        suite.context.announce(Progress::Waiting(stage));
        Ok(())
    };
    let narrowing = Narrowing::of(suite)?;
    begin("running the cases")?;
    require_baseline(&suite.as_written(), &cases)?;
    begin("running the cases under confinement")?;
    cases.retain(|case| !case.is_beyond_oracle());
    let (cases, unused_cases) = experiment::usable_cases(suite, cases)?;
    begin("making the mutants")?;
    let (experiment, schedule) =
        Experiment::prepare(suite, narrowing, &equivalents, &cases, &stop.without_deadline())?;
    let table = MutantTable::new(&experiment, &schedule, options.time.is_some());
    let files = |is_spared: bool| {
        let survey = experiment.survey();
        let mut files = Vec::from_iter(
            survey
                .mutants
                .iter()
                .filter(|it| it.role != Role::LeftAlone)
                .map(|it| it.file)
                .filter(|it| table.spares(*it) == is_spared),
        );
        files.dedup();
        Vec::from_iter(files.into_iter().map(|file| escape::prose(&survey.files[file].label)))
    };
    let (files, spared_files) = (files(false), files(true));
    if table.indices(|it| it.is_scored).is_empty() {
        let target = suite.config.oracle.python.as_ref().expect("it has a survey");
        if !experiment.narrowing.left_out.is_empty() {
            refuse!(
                "the oracle {target} has no mutant in the names that are left; skip fewer, or choose others"
            );
        }
        refuse!(
            "the oracle {target} has no mutant: its code works nothing out by itself; `code` under [oracle] names the code to mutate"
        );
    }

    suite.context.announce(Progress::KeepsResults);
    let mut run = Run::new(&experiment, table, &cases, options);
    run.try_cases(&schedule, &stop.after_share(if options.save { shares::CASES } else { 1.0 }));
    let unsaved = run.search(&stop).and_then(Result::err);
    let (is_cut_short, failure) = (stop.is_cut_short(), stop.take_error());
    let (mutants, total) = (run.table.describe(), run.table.indices(|it| it.is_scored).len());
    let keys: std::collections::HashSet<_> = experiment.keys.iter().collect();
    let orphans = equivalents.0.iter().filter(|listing| !keys.contains(&listing.key));
    let sources = experiment.survey().files.iter().filter(|it| files.contains(&escape::prose(&it.label)));
    let sources = sources.map(|it| SourceFile::read(&it.label, &it.path)).collect();
    // The cases are read again, since some may have been added.
    let coverage = (options.find_branches && !is_cut_short)
        .then(|| find_missed_branches(&suite.as_written(), &Corpus::load(suite, None)?.cases))
        .transpose();
    let (coverage, untraced) = coverage.map_or_else(|error| (None, Some(error)), |it| (it.flatten(), None));
    let mut report = MutationReport {
        suite: suite.name.clone(),
        sources,
        coverage,
        curve: run.curve,
        corpus: run.corpus,
        files,
        spared_files,
        enforcer: suite.confinement.enforcer(),
        unused_cases,
        libraries: experiment.survey().libraries.iter().map(escape::prose).collect(),
        mutants,
        loosening: suite.loosening(),
        names: narrowing::describe(&suite.scope),
        total,
        orphans: orphans.map(|listing| escape::prose(&listing.location)).collect(),
        is_cut_short,
        has_failed: failure.is_some(),
        was_to_save: options.save,
        growth: run.growth,
        problems: unsaved.into_iter().chain(failure).chain(untraced).map(Problem::from).collect(),
    };
    let is_late = report.mutants.len() < total
        || (report.unchecked_listings() > 0 && options.runs != Some(0) && options.time.is_some());
    if is_late && report.status() == Status::Success {
        report.problems.push(
            Error::Usage("the time ran out before every mutant was tried; give it more".to_owned()).into(),
        );
    }
    Ok(report)
}

impl MutationReport {
    /// A survivor is a finding, even if a case has now been added for it, and so is a wrong listing. A run that was
    /// cut short is no success.
    pub fn status(&self) -> Status {
        let survivors = self.score().survived + self.growth.as_ref().map_or(0, |it| it.score_before.survived);
        let statuses = [
            Problem::worst(&self.problems),
            self.growth.as_ref().map(|it| &it.addition).map_or(Status::Success, Addition::status),
            Status::Finding.when(self.wrong_listings() + survivors > 0),
            Status::Interrupted.when(self.is_cut_short),
        ];
        statuses.into_iter().fold(Status::Success, Status::max)
    }
}
