//! The test program's command line. `cargo test -- ARGS` gives the same arguments to every test target, so
//! whatever libtest accepts is accepted here.

use std::num::NonZeroUsize;

use clap::Parser;
use libtest_mimic::{ColorSetting, FormatSetting, Trial};

use crate::console::search::{ReportFiles, SearchFlags};
use crate::util::{Result, refuse};

/// The name of every test that the filters leave out. No real test has it.
const LEFT_OUT: &str = "";

/// Runs Tribunal's suites as tests.
#[derive(Parser)]
#[command(args_override_self = true)]
#[command(mut_group("SearchFlags", |flags| flags.requires("fuzz")))]
#[command(mut_group("ReportFiles", |flags| flags.requires("fuzz")))]
pub struct Arguments {
    /// Run the tests whose names contain any of these
    filters: Vec<String>,
    /// Leave out the tests whose names contain this, or with --fuzz a suite, function, method or parameter; may be repeated
    #[arg(long, value_name = "FILTER", allow_hyphen_values = true)]
    pub skip: Vec<String>,
    /// A filter must be a test's whole name
    #[arg(long)]
    exact: bool,
    /// List the tests
    #[arg(long)]
    pub list: bool,
    /// How many cases run at once [default: RUST_TEST_THREADS, or one per core]
    #[arg(long, value_name = "N")]
    test_threads: Option<NonZeroUsize>,
    /// Write the candidate's list of known failures, with this reason for new entries
    #[arg(long, value_name = "REASON", conflicts_with = "list")]
    pub record_failures: Option<String>,
    /// Fuzz each suite's candidate, in place of testing; TIME is as for --time, and a filter picks suites by name
    #[arg(long, value_name = "TIME", value_parser = crate::suite::duration, conflicts_with_all = ["list", "record_failures"])]
    pub fuzz: Option<Option<std::time::Duration>>,
    #[command(flatten)]
    pub search: SearchFlags,
    /// Add the findings to cases/published/fuzz.json
    #[arg(long, requires = "fuzz")]
    pub save: bool,
    /// Under a debugger, first call the closure in this process, on the selected published cases
    #[arg(long, conflicts_with = "record_failures")]
    pub debug_closure: bool,
    /// Print one character for each test
    #[arg(short, long)]
    quiet: bool,
    /// How results are printed
    #[arg(long)]
    format: Option<FormatSetting>,
    /// When to use colours
    #[arg(long, value_name = "WHEN")]
    color: Option<ColorSetting>,
    /// Print to this file
    #[arg(long, value_name = "PATH")]
    logfile: Option<String>,
    /// Run only the tests marked as ignored, of which there are none
    #[arg(long, conflicts_with = "include_ignored")]
    ignored: bool,
    /// Run only benchmarks, of which there are none
    #[arg(long)]
    bench: bool,
    /// Run the tests, even with --bench
    #[arg(long)]
    test: bool,
    #[command(flatten)]
    _without_effect: WithoutEffect,
    #[command(flatten)]
    pub files: ReportFiles,
}

// These flags of libtest change nothing here. In particular, what an implementation prints is shown only
// with its case's failure, because it could quote a hidden input.
#[derive(clap::Args)]
struct WithoutEffect {
    #[arg(long, alias = "nocapture", hide = true)]
    no_capture: bool,
    #[arg(long, hide = true)]
    show_output: bool,
    #[arg(long, hide = true)]
    include_ignored: bool,
    #[arg(short = 'Z', hide = true)]
    unstable: Option<String>,
    #[arg(long, hide = true)]
    exclude_should_panic: bool,
    #[arg(long, hide = true)]
    force_run_in_process: bool,
    #[arg(long, hide = true)]
    fail_fast: bool,
    #[arg(long, hide = true)]
    report_time: bool,
    #[arg(long, hide = true)]
    ensure_time: bool,
    #[arg(long, hide = true)]
    shuffle: bool,
    #[arg(long, hide = true)]
    shuffle_seed: Option<u64>,
}

impl Arguments {
    /// Whether the test of this name is to be run.
    pub fn selects(&self, name: &str) -> bool {
        self.passes_filters(name) && !self.skip.iter().any(|filter| self.matches(filter, name))
    }

    /// The same, with no regard to `--skip`.
    pub fn passes_filters(&self, name: &str) -> bool {
        !self.ignored
            && (self.filters.is_empty() || self.filters.iter().any(|filter| self.matches(filter, name)))
    }

    fn matches(&self, filter: &str, name: &str) -> bool {
        if self.exact { name == filter } else { name.contains(filter) }
    }

    /// Whether the results are printed for a program to read.
    pub fn is_for_a_program(&self) -> bool {
        self.format == Some(FormatSetting::Json)
    }

    /// Whether any test could be left out.
    pub fn has_selection(&self) -> bool {
        self.ignored || !self.filters.is_empty() || !self.skip.is_empty()
    }

    /// The tests of this suite that `--exact` asks for, or `None` if tests are not chosen by whole names.
    pub fn exact_names_in(&self, suite: &str) -> Option<Vec<&str>> {
        let prefix = format!("{suite}::");
        (self.exact && !self.filters.is_empty())
            .then(|| self.filters.iter().map(String::as_str).filter(|it| it.starts_with(&prefix)).collect())
    }

    /// How many cases run at once, if the user has said.
    pub fn jobs(&self) -> Result<Option<usize>> {
        let (None, Some(text)) = (self.test_threads, std::env::var_os("RUST_TEST_THREADS")) else {
            return Ok(self.test_threads.map(usize::from));
        };
        match text.to_string_lossy().parse::<NonZeroUsize>() {
            Ok(count) => Ok(Some(count.get())),
            Err(_) => refuse!("RUST_TEST_THREADS is `{}`, but must be a positive integer", text.display()),
        }
    }

    /// What to tell libtest-mimic. It knows only one filter, so [`selects`](Self::selects) does the choosing,
    /// and libtest-mimic only counts the tests that are [`left_out`].
    pub fn for_mimic(&self) -> libtest_mimic::Arguments {
        libtest_mimic::Arguments {
            exact: true,
            skip: vec![LEFT_OUT.to_owned()],
            list: self.list,
            bench: self.bench && !self.test,
            format: self.format.or(self.quiet.then_some(FormatSetting::Terse)),
            color: self.color,
            logfile: self.logfile.clone(),
            // Cases are judged in parallel batches inside the tests, so more threads here would only wait.
            test_threads: Some(1),
            ..Default::default()
        }
    }
}

/// Stands in for a test that is not selected, so that the summary counts it as filtered out.
pub fn left_out() -> Trial {
    Trial::test(LEFT_OUT, || Err("this test was filtered out".into()))
}
