//! Makes one `cargo test` of each case, through libtest-mimic.

mod session;

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use libtest_mimic::Arguments;
use session::Session;
use tribunal_bridge::Closure;

use crate::check::Check;
use crate::cli::output::{complain, print};
use crate::error::refuse;
use crate::exit::Status;
use crate::party::Choice;
use crate::settings::Settings;
use crate::suite::Suite;
use crate::{Result, interrupt, render};

/// The `main` of a test target with `harness = false`.
///
/// Each suite gives these tests:
///
/// | name | passes if |
/// |---|---|
/// | a case's id | its own digest and the oracle's match the lock, and all three judges agree |
/// | `SUITE::lock` | the whole suite matches its lock |
/// | `SUITE::coverage`, if it names a SPEC | every requirement has a case |
/// | `SUITE::control::NAME` | the cases catch that control |
/// | `SUITE::known-failures`, if the candidate has a list | every entry names a case |
///
/// Paths are relative to the package's folder, where cargo runs tests.
#[derive(Default)]
#[must_use]
pub struct Runner {
    places: Vec<(PathBuf, Choice)>,
    skips_oracle: bool,
}

impl Runner {
    /// A runner with no suite yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the suite in `dir`, with a Rust function as its candidate. Its list of known failures is
    /// `known-failures/closure.toml`.
    pub fn suite(self, dir: impl Into<PathBuf>, candidate: Closure) -> Self {
        let launch = move |deadlines: tribunal_bridge::Deadlines| {
            Arc::new(candidate.clone().with_timeout(deadlines.request))
                as Arc<dyn tribunal_bridge::Implementation>
        };
        self.with(dir.into(), Choice::Closure(Arc::new(launch)))
    }

    /// Adds every suite in or below `dir`, each with the first candidate in its `suite.toml`.
    pub fn suites(self, dir: impl Into<PathBuf>) -> Self {
        self.with(dir.into(), Choice::Default)
    }

    /// Adds every suite in or below `dir`, each with the candidate of this name in its `suite.toml`.
    pub fn suites_with(self, dir: impl Into<PathBuf>, candidate: &str) -> Self {
        self.with(dir.into(), Choice::Named(candidate.to_owned()))
    }

    /// Only replays the frozen answers, as `check --no-oracle` does, and says so. Controls are left out, so
    /// no Python is needed unless the candidate is Python. The lock is still checked.
    pub fn no_oracle(self) -> Self {
        Self { skips_oracle: true, ..self }
    }

    fn with(mut self, dir: PathBuf, choice: Choice) -> Self {
        self.places.push((dir, choice));
        self
    }

    /// Runs the tests that the command line selects. Return the code from `main`, so that workers are reaped.
    ///
    /// With the arguments `--record-failures REASON`, it writes the lists of known failures instead.
    pub fn run(self) -> ExitCode {
        interrupt::install();
        let mut words = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
        let result = match (words.next().as_deref(), words.next()) {
            (Some("--record-failures"), Some(reason)) => self.record_failures(reason),
            _ => self.test(&Arguments::from_args()),
        };
        // Not a failing test, which a filter could leave out.
        result.unwrap_or_else(|error| complain(&error).into())
    }

    fn open(&self, jobs: Option<usize>) -> Result<Vec<(Suite, Choice)>> {
        let usual = Settings::from_environment()?.validated()?;
        let settings = Settings { jobs: jobs.unwrap_or(usual.jobs).max(1), ..usual };
        let mut suites = Vec::new();
        for (dir, choice) in &self.places {
            suites.extend(
                Suite::open_all(std::slice::from_ref(dir), settings)?
                    .into_iter()
                    .map(|suite| (suite, choice.clone())),
            );
        }
        if suites.is_empty() {
            refuse!("the runner has no suite; call `suite` or `suites` before `run`");
        }
        Suite::require_distinct(suites.iter().map(|(suite, _)| suite))?;
        Ok(suites)
    }

    fn test(self, arguments: &Arguments) -> Result<ExitCode> {
        let mut sessions = Vec::new();
        for (suite, choice) in self.open(arguments.test_threads)? {
            sessions.extend(Session::open(suite, choice, !self.skips_oracle, arguments)?.map(Arc::new));
        }
        let mut trials = Vec::new();
        for session in &sessions {
            trials.extend(session.trials(arguments)?);
        }
        // Cases are judged in parallel batches inside the trials, so more threads here would only wait.
        let arguments = Arguments { test_threads: Some(1), ..arguments.clone() };
        if self.skips_oracle && !arguments.list {
            print("no oracle: only the frozen answers are replayed\n");
        }
        let conclusion = libtest_mimic::run(&arguments, trials);
        sessions.into_iter().filter_map(Arc::into_inner).for_each(Session::close);
        Ok(conclusion.exit_code())
    }

    fn record_failures(self, reason: String) -> Result<ExitCode> {
        let mut status = Status::Success;
        for (suite, choice) in self.open(None)? {
            let check = Check {
                record_failures: Some(reason.clone()),
                has_oracle: !self.skips_oracle,
                ..Check::whole(choice)
            };
            let (report, lists) = check.prepare(std::slice::from_ref(&suite))?.run(&|_| ())?;
            print(&render::terminal::recorded(&lists));
            print(&render::terminal::report(&report));
            status = status.max(report.status());
        }
        Ok(status.into())
    }
}
