//! `tribunal compare`

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use tribunal_bridge::PythonTarget;

use crate::codec::Loosening;
use crate::console::exit::Exit;
use crate::console::output::{print, print_problems, remark};
use crate::console::search::{ReportFiles, SearchFlags, SkipFlag};
use crate::ops;
use crate::render;
use crate::report::Extent;
use crate::util::{Context, Result};

/// Find the differences between two Python functions, classes or modules, with no suite
#[derive(clap::Args)]
#[command(after_help = "\
It calls every public function with made-up arguments, in a scratch folder. A call that is about to change anything
outside that folder is stopped.

Examples:
  tribunal compare jellyfish._jellyfish jellyfish._rustyfish
  tribunal compare difflib:SequenceMatcher cydifflib:SequenceMatcher
  tribunal compare slow.py fast --example \"parse('1.5 kg')\" --save suite -- pytest")]
pub struct Arguments {
    /// What gives the right answers: MODULE, FILE, MODULE:NAME or FILE:NAME
    oracle: PythonTarget,
    /// What is to give the same
    candidate: PythonTarget,
    #[command(flatten)]
    search: SearchFlags,
    /// A valid call to start from, in Python's notation; may be repeated
    #[arg(long, value_name = "CALL")]
    example: Vec<String>,
    #[command(flatten)]
    skip: SkipFlag,
    /// A sort of difference to accept; may be repeated
    #[arg(long, value_name = "WHAT", value_delimiter = ',', value_parser = Loosening::IGNORABLE)]
    ignore: Vec<String>,
    /// Accept floats within this relative tolerance, such as 1e-12
    #[arg(long, value_name = "REL", value_parser = tolerance)]
    floats: Option<f64>,
    /// Keep it all as a suite in this folder, ready for `check`, `cargo test` and pytest
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
    /// A Python of its own for the oracle, such as another virtualenv's
    #[arg(long, value_name = "PATH")]
    oracle_interpreter: Option<String>,
    /// The same for the candidate
    #[arg(long, value_name = "PATH")]
    interpreter: Option<String>,
    /// The cargo package of a PyO3 candidate, which is then built with probes to guide the search
    #[arg(long, value_name = "PACKAGE")]
    cargo: Option<String>,
    /// Let the candidate call the oracle's own functions
    #[arg(long)]
    calls_oracle: bool,
    /// A test command, whose calls of the oracle are recorded and started from
    #[arg(last = true, value_name = "TEST COMMAND")]
    command: Vec<OsString>,
    #[command(flatten)]
    files: ReportFiles,
}

fn tolerance(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|it| (0.0..1.0).contains(it))
        .ok_or("give a number from 0 up to 1, such as 1e-12")
}

pub fn run(arguments: Arguments, context: &Context) -> Result<Exit> {
    let files = arguments.files.open(&[])?;
    let SearchFlags { time, runs, seed, first, full, only, corpus, side_effects } = arguments.search;
    let options = ops::CompareOptions {
        oracle: arguments.oracle,
        candidate: arguments.candidate,
        oracle_interpreter: arguments.oracle_interpreter,
        interpreter: arguments.interpreter,
        cargo: arguments.cargo,
        calls_oracle: arguments.calls_oracle,
        time: time.unwrap_or(if runs.is_some() { Duration::MAX } else { ops::USUAL_TIME }),
        runs: runs.map(u64::from),
        seed,
        first,
        examples: arguments.example,
        only,
        skips: arguments.skip.skip,
        command: arguments.command,
        ignore: arguments.ignore,
        floats: arguments.floats,
        save: arguments.save,
        corpus,
        side_effects,
    };
    let report = ops::compare(&options, context)?;
    report
        .recorded
        .iter()
        .for_each(|it| render::record::report(it, options.save.is_some()).lines().for_each(remark));
    remark(&format!("compared with --seed {}", report.seed));
    render::corpus::report(report.corpus.as_ref()).lines().for_each(remark);
    print(&render::compare::report(&report, Extent::whole_if(full)));
    print_problems(&report.problems);
    files.write("compare", &report, render::html::compare, &context.cancel)?;
    Ok(Exit::new(report.status(), report.names.iter().any(|it| it.status.is_finding())))
}
