//! Makes one `cargo test` of each case, through libtest-mimic.

mod arguments;
mod copies;
mod debugger;
mod failures;
mod session;

use std::panic::Location;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use arguments::Arguments;
use clap::Parser;
use copies::KeyedClosure;
use failures::Failures;
use session::Session;
use tribunal_bridge::Closure;

use crate::console;
use crate::console::exit::{Exit, finish, unless_output_is_lost};
use crate::console::output::{print, print_check};
use crate::ops;
use crate::render;
use crate::suite::Suite;
use crate::suite::discover::is_suite;
use crate::suite::lock::Corpus;
use crate::target::Candidate;
use crate::util::{Result, refuse};

/// The `main` of a test target with `harness = false`.
///
/// Each suite gives these tests:
///
/// | name | passes if |
/// |---|---|
/// | a case's id | its own digest and the oracle's match the lock, and the frozen answer, the oracle and the candidate agree |
/// | `SUITE::lock` | the whole suite matches its lock |
/// | `SUITE::coverage`, if it names a SPEC | every requirement has a case |
/// | `SUITE::control::NAME` | the cases catch that control |
/// | `SUITE::known-failures`, if the candidate has a list | every entry names a case |
///
/// Paths are relative to the package's folder, where cargo runs tests.
#[derive(Default)]
#[must_use]
pub struct Runner {
    entries: Vec<Entry>,
    skips_oracle: bool,
}

/// A folder of suites, and their candidate.
struct Entry {
    dir: PathBuf,
    candidate: Candidate,
    /// The function behind `candidate`, if it is a closure.
    closure: Option<KeyedClosure>,
}

impl Runner {
    /// A runner with no suite yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the suite in `dir`, with a Rust function as its candidate. If a candidate in `suite.toml` has this
    /// test target as its `test`, the function is that candidate, for every command. Otherwise it is called `closure`.
    ///
    /// The function runs in copies of the test program, so an exit, an abort or a hang is a fault of one case,
    /// and what it prints is captured. Each copy runs `main` again as far as [`run`](Self::run): that part of
    /// `main` must be safe to repeat, add the same closures each time, and leave stdin unread.
    #[track_caller]
    pub fn suite(mut self, dir: impl Into<PathBuf>, candidate: Closure) -> Self {
        let dir = dir.into();
        let closure = KeyedClosure::new(candidate, &dir, Location::caller());
        self.entries.push(Entry { dir, candidate: closure.candidate(), closure: Some(closure) });
        self
    }

    /// Adds every suite in or below `dir`, each with the first candidate in its `suite.toml`.
    pub fn suites(self, dir: impl Into<PathBuf>) -> Self {
        self.with(dir.into(), Candidate::default())
    }

    /// Adds every suite in or below `dir`, each with the candidate of this name in its `suite.toml`.
    pub fn suites_with(self, dir: impl Into<PathBuf>, candidate: &str) -> Self {
        self.with(dir.into(), Candidate::named(candidate))
    }

    /// Only replays the frozen answers, as `check --no-oracle` does, and says so. Controls are left out, so
    /// no Python is needed unless the candidate is Python. The lock is still checked.
    pub fn no_oracle(self) -> Self {
        Self { skips_oracle: true, ..self }
    }

    fn with(mut self, dir: PathBuf, candidate: Candidate) -> Self {
        self.entries.push(Entry { dir, candidate, closure: None });
        self
    }

    /// Runs the tests that the command line selects, which may hold whatever libtest accepts. Return the code
    /// from `main`.
    ///
    /// With the arguments `--record-failures REASON`, it writes the lists of known failures instead. With
    /// `--fuzz`, it searches for inputs on which each candidate and its oracle disagree.
    pub fn run(self) -> ExitCode {
        if copies::obey(self.entries.iter().flat_map(|entry| &entry.closure)) {
            return ExitCode::SUCCESS;
        }
        let arguments = Arguments::parse();
        match &arguments.record_failures {
            Some(reason) => finish(self.record_failures(reason, &arguments)),
            None if arguments.fuzz.is_some() => finish(self.fuzz(&arguments)),
            // An error is not made a failing test, which a filter could leave out.
            None => self.test(&arguments).map_or_else(|error| finish(Err(error)), unless_output_is_lost),
        }
    }

    fn open(&self, arguments: &Arguments) -> Result<Vec<(Suite, &Entry)>> {
        let mut context = console::context()?;
        context.jobs = arguments.jobs()?.unwrap_or(context.jobs);
        let mut suites = Vec::new();
        for entry in &self.entries {
            let found = match entry.closure {
                // A closure is for one suite, and not for those inside it.
                Some(_) if is_suite(&entry.dir) => vec![Suite::open_with(&entry.dir, &context)?],
                _ => Suite::open_all(std::slice::from_ref(&entry.dir), &context)?,
            };
            suites.extend(found.into_iter().map(|suite| (suite, entry)));
        }
        if suites.is_empty() {
            refuse!("the runner has no suite; call `suite` or `suites` before `run`");
        }
        Suite::require_distinct(suites.iter().map(|(suite, _)| suite))?;
        Ok(suites)
    }

    fn test(&self, arguments: &Arguments) -> Result<ExitCode> {
        if arguments.debug_closure {
            debugger::require_attached()?;
        }
        let (mut trials, failures) = (Vec::new(), Arc::new(Failures::new(!arguments.is_for_a_program())));
        for (suite, entry) in self.open(arguments)? {
            if !arguments.list && !suite.config.compare.is_exact() {
                print(&format!("{} {}", suite.name, render::loosening(&suite.loosening(), None)));
            }
            if !arguments.list && !self.skips_oracle && !suite.config.has_oracle() {
                print(&format!("{}: {}\n", suite.name, render::NO_ORACLE));
            }
            if let Some(session) = Session::open(suite, entry, !self.skips_oracle, arguments, &failures)? {
                trials.extend(Arc::new(session).into_trials(arguments)?);
            }
        }
        if self.skips_oracle && !arguments.list {
            print("no oracle: only the frozen answers are replayed\n");
        }
        let conclusion = libtest_mimic::run(&arguments.for_mimic(), trials);
        print(&failures.summary());
        Ok(conclusion.exit_code())
    }

    fn fuzz(&self, arguments: &Arguments) -> Result<Exit> {
        let (files, mut suites) = (arguments.files.clone().open(&[])?, self.open(arguments)?);
        // A word after `--skip` that is no suite's name is one of the oracle's.
        let (of_suites, names): (Vec<_>, Vec<_>) =
            arguments.skip.iter().partition(|word| suites.iter().any(|(suite, _)| suite.name == **word));
        let names = Vec::from_iter(names.iter().flat_map(|words| words.split(',')).map(str::to_owned));
        suites
            .retain(|(suite, _)| arguments.passes_filters(&suite.name) && !of_suites.contains(&&suite.name));
        if files.has_file() && suites.len() > 1 {
            refuse!("a report is of one suite, so give its name as a filter: {} is one", suites[0].0.name);
        }
        let mut exits = Vec::new();
        for (mut suite, entry) in suites {
            suite.context.on_progress(console::progress::listener());
            let options = ops::FuzzOptions {
                candidate: entry.candidate.clone(),
                time: arguments.search.time.or(arguments.fuzz.flatten()),
                save: arguments.save,
                skips: names.clone(),
                ..arguments.search.options()
            };
            exits.push(console::search::fuzz(&suite, &options, &files)?);
            if suite.context.cancel.is_requested() {
                break;
            }
        }
        match exits.into_iter().reduce(Exit::then) {
            Some(exit) => Ok(exit),
            None => refuse!("the filters select no suite, so there is nothing to fuzz"),
        }
    }

    fn record_failures(&self, reason: &str, arguments: &Arguments) -> Result<Exit> {
        let mut exits = Vec::new();
        for (suite, entry) in self.open(arguments)? {
            let Some(filters) = selected_cases(&suite, arguments)? else { continue };
            let options = ops::CheckOptions {
                candidates: vec![entry.candidate.clone()],
                filters,
                record_failures: Some(reason.to_owned()),
                no_oracle: self.skips_oracle,
                ..ops::CheckOptions::default()
            };
            let report = ops::check(&[suite], &options)?;
            print(&render::terminal::recorded(&report));
            exits.push(print_check(&report, None));
        }
        match exits.into_iter().reduce(Exit::then) {
            Some(exit) => Ok(exit),
            None => refuse!("the filters select no case, so there is nothing to record"),
        }
    }
}

/// The filters with which a check judges the cases that the command line selects, or `None` if it selects none.
fn selected_cases(suite: &Suite, arguments: &Arguments) -> Result<Option<Vec<String>>> {
    if !arguments.has_selection() {
        return Ok(Some(Vec::new()));
    }
    let cases = Corpus::load(suite, None)?.cases;
    let ids = cases.iter().map(|case| case.id.as_str()).filter(|id| arguments.selects(id));
    let filters: Vec<_> = ids.map(str::to_owned).collect();
    Ok(Some(filters).filter(|filters| !filters.is_empty()))
}
