//! `tribunal mutate`

use std::path::PathBuf;
use std::time::Duration;

use crate::console::exit::Exit;
use crate::console::output::{print, print_problems};
use crate::console::search::SkipFlag;
use crate::ops;
use crate::render;
use crate::report::Extent;
use crate::suite::{Suite, duration};
use crate::util::{Context, Result};

/// Score the cases against small wrong versions of a Python oracle, or grow the corpus from that oracle
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tribunal mutate corpus/catalog
  tribunal mutate suite --save --time 60s")]
pub struct Arguments {
    /// The suite's folder
    suite: PathBuf,
    /// Add published cases for the oracle's branches and for the mutants that survive
    #[arg(long)]
    save: bool,
    /// How long the whole run may take
    #[arg(long, value_name = "TIME", value_parser = duration)]
    time: Option<Duration>,
    /// How many inputs to try each survivor on; 0 gives the score alone [default: 5000, or no limit with --time]
    #[arg(long, value_name = "N")]
    runs: Option<u64>,
    /// The fuzzer's seed
    #[arg(long, value_name = "N", default_value_t = ops::MutateOptions::default().seed)]
    seed: u64,
    /// Keep to this: f, Class, Class.method, f.parameter or Class.method.parameter; may be repeated
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    only: Vec<String>,
    #[command(flatten)]
    skip: SkipFlag,
    /// Start from the queue of inputs that is kept in this folder, and add to it
    #[arg(long, value_name = "DIR")]
    corpus: Option<PathBuf>,
    /// Show every mutant, and not only the first survivors
    #[arg(long)]
    full: bool,
    /// Let mutants and made-up inputs change files, use the network and reach other processes
    #[arg(long)]
    side_effects: bool,
    #[command(flatten)]
    files: crate::console::search::ReportFiles,
}

pub fn run(arguments: Arguments, context: &Context) -> Result<Exit> {
    let Arguments {
        suite,
        save,
        time,
        runs,
        seed,
        only,
        skip: SkipFlag { skip: skips },
        corpus,
        full,
        side_effects,
        files,
    } = arguments;
    let files = files.open(&[])?;
    let options = ops::MutateOptions {
        runs,
        time,
        seed,
        only,
        skips,
        corpus,
        save,
        find_branches: files.has_file(),
        side_effects,
    };
    let report = ops::mutate(&Suite::open_with(suite, context)?, &options)?;
    print(&render::mutation::report(&report, Extent::whole_if(full)));
    print_problems(&report.problems);
    files.write("mutate", &report, render::html::mutation, &context.cancel)?;
    let finding = match report.wrong_listings() {
        0 => "mutants survived the cases that there were, and the new cases catch them",
        _ => "the list of equivalent mutants is wrong",
    };
    Ok(Exit::new(report.status(), report.score().survived > 0).with_finding(finding))
}
