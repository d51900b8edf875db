//! `compare`: `init`, `record` and `fuzz` put together, for two functions, classes or modules that have no suite.

mod calls;
mod save;
mod start;

use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use start::Start;
use tribunal_bridge::{PythonTarget, TemporaryFolder};

use super::curate::{OnObjection, save_found};
use super::kept_queue::KeptQueue;
use super::names::{Names, Searches, Settings};
use super::search::{USUAL_TIME, random_seed};
use super::{InitOptions, init};
use crate::codec::Io;
use crate::report::{CompareReport, NameStatus, Problem};
use crate::suite::Suite;
use crate::target::Candidate;
use crate::util::{Context, Error, Progress, Result, Status, Stop, escape, refuse};

/// The deadline for one call, unless the context has another. A hang costs this much of everyone's time.
const TIMEOUT: Duration = Duration::from_secs(3);

/// What to compare, and how. Paths are relative to the current folder.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CompareOptions {
    /// The function, class or module that gives the right answers.
    pub oracle: PythonTarget,
    /// The one that is to give the same.
    pub candidate: PythonTarget,
    /// A Python of its own for the oracle.
    pub oracle_interpreter: Option<String>,
    /// The same for the candidate.
    pub interpreter: Option<String>,
    /// The cargo package that is the source of the candidate's extension module, so that its branches guide the search.
    pub cargo: Option<String>,
    /// Let the candidate call the oracle's own functions.
    pub calls_oracle: bool,
    /// How long to search, for all the names together. The default is 30 seconds, and `Duration::MAX` is no limit.
    pub time: Duration,
    /// How many inputs to try. The names share them evenly.
    pub runs: Option<u64>,
    /// With `runs`, a seed gives the same result every time. The default is a random one.
    pub seed: Option<u64>,
    /// Stop at the first difference.
    pub first: bool,
    /// Calls to start from, in Python's notation.
    pub examples: Vec<String>,
    /// The functions, classes, methods and parameters to keep to, such as `f` or `Class.method`. The default is all.
    pub only: Vec<String>,
    /// Those to leave out.
    pub skips: Vec<String>,
    /// A command whose calls of the oracle are started from too, unless it is empty.
    pub command: Vec<OsString>,
    /// The differences to accept, as `ignore` under `[compare]` names them.
    pub ignore: Vec<String>,
    /// The relative tolerance for floats.
    pub floats: Option<f64>,
    /// A folder in which to keep it all as a suite.
    pub save: Option<PathBuf>,
    /// A folder that keeps the queue of inputs from one run for the next.
    pub corpus: Option<PathBuf>,
    /// Let made-up calls have side effects.
    pub side_effects: bool,
}

impl CompareOptions {
    /// An exact comparison that starts from signatures and doctests, and keeps nothing.
    pub fn new(oracle: PythonTarget, candidate: PythonTarget) -> Self {
        Self {
            oracle,
            candidate,
            oracle_interpreter: None,
            interpreter: None,
            cargo: None,
            calls_oracle: false,
            time: USUAL_TIME,
            runs: None,
            seed: None,
            first: false,
            examples: Vec::new(),
            only: Vec::new(),
            skips: Vec::new(),
            command: Vec::new(),
            ignore: Vec::new(),
            floats: None,
            save: None,
            corpus: None,
            side_effects: false,
        }
    }

    fn of_suite(&self) -> InitOptions {
        let [oracle, candidate] = [&self.oracle, &self.candidate].map(|it| Candidate::python(it.clone()));
        let candidate = if self.calls_oracle { candidate.calling_oracle() } else { candidate };
        let candidate = self.cargo.iter().fold(candidate, Candidate::with_extension);
        InitOptions {
            oracle: Some(self.oracle_interpreter.iter().fold(oracle, Candidate::with_interpreter)),
            io: Io::CALLS,
            candidate: Some(self.interpreter.iter().fold(candidate, Candidate::with_interpreter)),
            ignore: self.ignore.clone(),
            floats: self.floats,
            ..InitOptions::default()
        }
    }
}

/// Searches for calls on which the candidate does not answer as the oracle does. The functions get made-up arguments,
/// and are confined to a scratch folder.
///
/// ```no_run
/// use tribunal::ops::{CompareOptions, compare};
///
/// let options = CompareOptions::new("slow.py".parse()?, "fast".parse()?);
/// for it in compare(&options, &tribunal::Context::default())?.names {
///     println!("{}: {}", it.name, it.status.describe());
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn compare(options: &CompareOptions, context: &Context) -> Result<CompareReport> {
    if options.oracle.function.is_some() != options.candidate.function.is_some() {
        refuse!("give two whole modules, or two functions or classes, each as MODULE:NAME or FILE:NAME");
    }
    options.save.as_ref().map_or(Ok(()), |dir| save::require_room(dir, options, context))?;
    let temporary = TemporaryFolder::create().map_err(Error::writing(&std::env::temp_dir()))?;
    let [dir, work_dir] = ["comparison", "work"].map(|name| temporary.path().join(name));
    [&dir, &work_dir].iter().try_for_each(|dir| fs::create_dir(dir).map_err(Error::writing(dir)))?;
    let confine = |suite: &Suite| {
        let mut suite = suite.for_made_up_calls(options.side_effects).narrowed(&options.only, &options.skips);
        suite.work_dir = Some(work_dir.clone());
        suite.context.timeout.get_or_insert(TIMEOUT);
        suite
    };
    let suite = &confine(&init::draft(&dir, &options.of_suite(), context)?);
    let (setup, Start { names: Names { rows, exports }, submodules, mut calls }) =
        start::load(suite, options)?;
    calls.record(suite, options)?;
    setup.start_candidate(&[])?;

    let mut seeds = calls.seeds();
    let load = |dir| KeptQueue::load(dir, &options.oracle.to_string(), suite, &setup, &seeds);
    let kept = options.corpus.as_deref().map(load).transpose()?;
    seeds.extend(kept.iter().flat_map(KeptQueue::seeds));
    let seed = options.seed.unwrap_or_else(random_seed);
    let settings = Settings {
        seed,
        runs: options.runs,
        stops_at_first: options.first,
        calls_unused_names: true,
        outlasts_self_comparison: true,
        ..Settings::default()
    };
    let stop = Stop::of_search(&context.cancel, Some(options.time));
    let mut searches = Searches::new(suite, &setup, seeds, (rows, &exports), settings)?;
    context.announce(Progress::KeepsResults);
    let failure = searches.run(&stop).err();
    if searches.rows.is_empty() {
        refuse!(
            "nothing is left to compare but constants that the port lacks, or that change from run to run"
        );
    }
    let stored = kept.as_ref().map(|kept| kept.store(&searches.handover())).transpose();
    let mut recorded = calls.report.clone();
    let save = |dir: &PathBuf| {
        context.announce(Progress::Waiting("saving the suite"));
        let suite = confine(&save::open(dir, options, context, &confine)?);
        save::write_skips(&suite, &setup.interface())?;
        calls.save(&suite, &mut recorded)?;
        let addition = save_found(&suite, searches.cases()?, save::MANIFEST, OnObjection::LeaveOut, None)?;
        Ok::<_, Error>((escape::prose(dir.display().to_string()), addition))
    };
    let (saved, unsaved) =
        options.save.as_ref().map(save).transpose().map_or_else(|error| (None, Some(error)), |it| (it, None));
    context.announce(Progress::Ended);
    Ok(CompareReport {
        oracle: escape::prose(options.oracle.to_string()),
        candidate: escape::prose(options.candidate.to_string()),
        seed,
        loosening: suite.loosening(),
        loosened: searches.rows.iter().map(|row| row.tally.loosened).sum(),
        enforcer: suite.confinement.enforcer(),
        names: searches.describe(),
        omissions: searches.omissions.clone(),
        coverage: searches.coverage(),
        port_coverage: searches.port_coverage(),
        submodules: submodules.iter().map(escape::prose).collect(),
        recorded,
        is_interrupted: context.cancel.is_requested(),
        saved,
        corpus: stored.as_ref().ok().cloned().flatten(),
        problems: failure.into_iter().chain(unsaved).chain(stored.err()).map(Problem::from).collect(),
    })
}

impl CompareReport {
    /// A difference or a missing name is a finding. Failing that, a name that was never compared is an error.
    pub fn status(&self) -> Status {
        let status = if self.names.iter().any(|it| it.status.is_finding()) {
            Status::Finding
        } else if self.is_interrupted {
            Status::Interrupted
        } else {
            Status::CannotRun.when(self.names.iter().any(|it| it.status != NameStatus::Same))
        };
        Problem::worst(&self.problems).max(status)
    }
}
