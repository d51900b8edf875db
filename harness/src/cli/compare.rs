//! `tribunal compare`

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use tribunal_bridge::PythonTarget;

use super::publish::ReportFiles;
use crate::codec::Loosening;
use crate::console::exit::Exit;
use crate::console::output::{print, print_problems, remark};
use crate::ops;
use crate::render;
use crate::report::Extent;
use crate::suite::duration;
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
    /// How long to search, for all the names together
    #[arg(long, value_name = "TIME", value_parser = duration, default_value = "30s")]
    time: Duration,
    /// A valid call to start from, in Python's notation; may be repeated
    #[arg(long, value_name = "CALL")]
    example: Vec<String>,
    /// A function or class of the module to leave out; may be repeated
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    skip: Vec<String>,
    /// A sort of difference to accept; may be repeated
    #[arg(long, value_name = "WHAT", value_delimiter = ',', value_parser = Loosening::IGNORABLE)]
    ignore: Vec<String>,
    /// Accept floats within this relative tolerance, such as 1e-12
    #[arg(long, value_name = "REL", value_parser = tolerance)]
    floats: Option<f64>,
    /// Keep it all as a suite in this folder, ready for `check`, `cargo test` and pytest
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
    /// Show every difference, and not only the first few of each name
    #[arg(long)]
    full: bool,
    /// Let made-up calls change files, use the network and reach other processes
    #[arg(long)]
    side_effects: bool,
    /// The fuzzer's seed [default: a random one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// A Python of its own for the oracle, such as another virtualenv's
    #[arg(long, value_name = "PATH")]
    oracle_interpreter: Option<String>,
    /// The same for the candidate
    #[arg(long, value_name = "PATH")]
    interpreter: Option<String>,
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
    let Arguments {
        oracle,
        candidate,
        time,
        example: examples,
        skip: skips,
        ignore,
        floats,
        save,
        full,
        side_effects,
        seed,
        oracle_interpreter,
        interpreter,
        command,
        files,
    } = arguments;
    let files = files.open(&[])?;
    let options = ops::CompareOptions {
        oracle,
        candidate,
        oracle_interpreter,
        interpreter,
        time,
        seed,
        examples,
        skips,
        command,
        ignore,
        floats,
        save,
        side_effects,
    };
    let report = ops::compare(&options, context)?;
    report.recorded.iter().for_each(|it| render::record::report(it).lines().for_each(remark));
    print(&render::compare::report(&report, if full { Extent::Whole } else { Extent::Excerpt }));
    print_problems(&report.problems);
    files.write("compare", &report, render::html::compare, &context.cancel)?;
    Ok(Exit::new(report.status(), report.names.iter().any(|it| it.status.is_finding())))
}
