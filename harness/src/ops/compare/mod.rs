//! `compare`: `init`, `record` and `fuzz` put together, for two functions, classes or modules that have no suite.

mod row;
mod searches;
mod turns;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use row::Row;
use searches::Searches;
use tribunal_bridge::{Offers, PythonTarget, Request, TemporaryFolder};

use super::curate::{NewCase, OnObjection, save_found};
use super::search::{Setup, USUAL_TIME, random_seed};
use super::{InitOptions, RecordOptions, init, record, seeds};
use crate::codec::Io;
use crate::fuzz::Seed;
use crate::report::{CompareReport, NameStatus, Problem, RecordReport};
use crate::suite::Suite;
use crate::suite::lock::Corpus;
use crate::target::{Candidate, offers};
use crate::util::{Context, Error, Progress, Result, Status, escape, refuse};

/// The deadline for one call, unless the context has another. A hang costs this much of everyone's time.
const TIMEOUT: Duration = Duration::from_secs(3);
const DOCTEST_TIME: Duration = Duration::from_secs(5);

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
    /// The names of a module to leave out.
    pub skips: Vec<String>,
    /// A command whose calls of the oracle are started from too, unless it is empty.
    pub command: Vec<OsString>,
    /// The differences to accept, as `ignore` under `[compare]` names them.
    pub ignore: Vec<String>,
    /// The relative tolerance for floats.
    pub floats: Option<f64>,
    /// A folder in which to keep it all as a suite.
    pub save: Option<PathBuf>,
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
            calls_oracle: false,
            time: USUAL_TIME,
            runs: None,
            seed: None,
            first: false,
            examples: Vec::new(),
            skips: Vec::new(),
            command: Vec::new(),
            ignore: Vec::new(),
            floats: None,
            save: None,
            side_effects: false,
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
    if let Some(dir) = options.save.as_ref().filter(|dir| crate::suite::discover::is_suite(dir)) {
        refuse!(
            "{} is a suite already; save to another folder, or run `tribunal fuzz --save` on that one",
            dir.display()
        );
    }
    let temporary = TemporaryFolder::create().map_err(Error::writing(&std::env::temp_dir()))?;
    // A mistake in the arguments is found in a suite that is thrown away, and so leaves nothing behind.
    let mut suite = make_suite(&temporary.path().join("comparison"), options, context, temporary.path())?;
    let (mut rows, submodules) = pair_names(&suite)?;
    if let Some(name) = options.skips.iter().find(|name| !rows.iter().any(|row| row.name == **name)) {
        refuse!("--skip names `{name}`, which is none of the oracle's public functions and classes");
    }
    rows.retain(|row| !options.skips.contains(&row.name));
    if rows.is_empty() {
        refuse!("--skip leaves nothing to compare");
    }
    add_examples(&suite, options)?;
    if let Some(dir) = &options.save {
        suite = make_suite(dir, options, context, temporary.path())?;
        add_examples(&suite, options)?;
    }
    let suite = &suite.ready()?;
    let (recorded, withheld) = add_recorded(suite, options)?;

    let (corpus, seed) = (Corpus::load(suite, None)?, options.seed.unwrap_or_else(random_seed));
    let mut starts = seeds::of_cases(&corpus.cases);
    starts.extend(withheld.iter().map(|request| Seed { request, frozen: None }));
    let setup = Setup::new(suite, Some(&Candidate::default()), &Vec::from_iter(&corpus.cases))?;
    options.runs.inspect(|runs| turns::share_runs(&mut rows, *runs));
    let mut searches = Searches::new(suite, &setup, starts, rows, (seed, options.first))?;
    context.announce(Progress::KeepsResults);
    let failure = turns::take_turns(&mut searches, options.time).err();
    searches.reassign_findings();
    context.announce(Progress::Ended);
    let save = |dir: &PathBuf| Ok::<_, Error>((escape::prose(dir.display().to_string()), searches.save()?));
    let (saved, unsaved) =
        options.save.as_ref().map(save).transpose().map_or_else(|error| (None, Some(error)), |it| (it, None));
    Ok(CompareReport {
        oracle: escape::prose(options.oracle.to_string()),
        candidate: escape::prose(options.candidate.to_string()),
        seed,
        loosening: suite.loosening(),
        loosened: searches.rows.iter().map(|row| row.tally.loosened).sum(),
        enforcer: suite.confinement.enforcer(),
        names: searches.rows.iter().map(|row| row.describe(suite)).collect(),
        coverage: searches.coverage(),
        submodules: submodules.iter().map(escape::prose).collect(),
        recorded,
        is_interrupted: context.cancel.is_requested(),
        saved,
        problems: failure.into_iter().chain(unsaved).map(Problem::from).collect(),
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

fn make_suite(dir: &Path, options: &CompareOptions, context: &Context, temporary: &Path) -> Result<Suite> {
    let [oracle, candidate] = [&options.oracle, &options.candidate].map(|it| Candidate::python(it.clone()));
    let candidate = if options.calls_oracle { candidate.calling_oracle() } else { candidate };
    let settings = InitOptions {
        oracle: Some(options.oracle_interpreter.iter().fold(oracle, Candidate::with_interpreter)),
        io: Io::CALLS,
        candidate: Some(options.interpreter.iter().fold(candidate, Candidate::with_interpreter)),
        ignore: options.ignore.clone(),
        floats: options.floats,
        ..InitOptions::default()
    };
    let work_dir = temporary.join("work");
    std::fs::create_dir_all(&work_dir).map_err(Error::writing(&work_dir))?;
    let confine = |suite: &Suite| {
        let mut suite = suite.for_made_up_calls(options.side_effects);
        suite.work_dir = Some(work_dir.clone());
        suite.context.timeout.get_or_insert(TIMEOUT);
        suite
    };
    init::init_with(dir, &settings, context, &confine)?;
    Ok(confine(&Suite::open_with(dir, context)?))
}

/// A row for each name, and the oracle's submodules.
fn pair_names(suite: &Suite) -> Result<(Vec<Row>, Vec<String>)> {
    if let Some(name) = &suite.codec.own_name {
        crate::target::Target::candidate(suite, &Candidate::default())?.start()?;
        return Ok((vec![Row::new(name.clone(), true)], Vec::new()));
    }
    let (Offers { own: mut names, submodules, .. }, ported) = (
        offers(suite, &suite.config.oracle, "the oracle")?,
        offers(suite, &suite.config.candidates[0].1, "the candidate")?.public,
    );
    if names.is_empty() {
        refuse!(
            "the oracle has no public function or class of its own; name one as MODULE:NAME, or a module that defines some"
        );
    }
    names.sort();
    Ok((names.into_iter().map(|name| Row::new(name.clone(), ported.contains(&name))).collect(), submodules))
}

fn add_examples(suite: &Suite, options: &CompareOptions) -> Result<()> {
    let case = |text: &String| {
        let request = suite.admit(text, &Request::new(text.as_bytes(), suite.options().clone()))?;
        Ok(NewCase::found("example", &request, "Given with --example.".to_owned()))
    };
    let cases = options.examples.iter().map(case).collect::<Result<Vec<_>>>()?;
    let addition = (!cases.is_empty())
        .then(|| save_found(&suite.as_written().ready()?, cases, "examples", OnObjection::WriteNothing, None))
        .transpose()?;
    let Some(objection) = addition.iter().flat_map(|it| &it.objections).next() else { return Ok(()) };
    let detail = objection.detail.as_ref().expect("it is published");
    refuse!("the example {} is of no use, as {}\n{}", detail.input, objection.reason, detail.sides[0].message)
}

/// Adds the calls in the oracle's doctests and those of the test command. Gives the report of the second, and the
/// calls of both that were withheld.
fn add_recorded(suite: &Suite, options: &CompareOptions) -> Result<(Option<RecordReport>, Vec<Request>)> {
    let settings = RecordOptions { side_effects: options.side_effects, ..RecordOptions::default() };
    let recording = record::begin(suite)?;
    recording.run_doctests(DOCTEST_TIME);
    let of_doctests = record::keep(suite, &recording, &settings)?;
    let of_command = (!options.command.is_empty())
        .then(|| record::record(suite, &options.command, &settings))
        .transpose()?;
    // The search can start from calls that cannot be cases.
    if let Some(report) = of_command.as_ref().filter(|report| report.addition.withheld.is_empty())
        && let Some(problem) = report.problems.first()
    {
        refuse!("{}", problem.message);
    }
    let withheld = of_command.iter().chain([&of_doctests]).flat_map(|report| &report.addition.withheld);
    let withheld = withheld.map(|call| call.request.clone()).collect();
    Ok((of_command, withheld))
}
