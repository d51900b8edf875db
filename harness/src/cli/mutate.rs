//! `tribunal mutate`

use std::path::PathBuf;

use crate::console::output::{print, print_objections, print_problems};
use crate::ops;
use crate::render;
use crate::report::Extent;
use crate::suite::Suite;
use crate::util::{Context, Result, Status};

/// Score the cases against small wrong versions of a Python oracle, and find inputs for those that survive
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tribunal mutate corpus/catalog
  tribunal mutate corpus/catalog --save")]
pub struct Arguments {
    /// The suite's folder
    suite: PathBuf,
    /// Add each input that tells a survivor from the oracle as a published case
    #[arg(long)]
    save: bool,
    /// How many inputs to fuzz each survivor with; one that is listed as equivalent gets a tenth
    #[arg(long, value_name = "N", default_value_t = ops::MutateOptions::default().runs)]
    runs: u64,
    /// The fuzzer's seed
    #[arg(long, value_name = "N", default_value_t = ops::MutateOptions::default().seed)]
    seed: u64,
    /// Also show the mutants that were caught or are listed
    #[arg(long)]
    full: bool,
    #[command(flatten)]
    files: super::publish::ReportFiles,
}

pub fn run(arguments: Arguments, context: &Context) -> Result<Status> {
    let Arguments { suite, save, runs, seed, full, files } = arguments;
    let files = files.open(&[])?;
    let report = ops::mutate(&Suite::open_with(suite, context)?, &ops::MutateOptions { runs, seed, save })?;
    print(&render::mutation::report(&report, if full { Extent::Whole } else { Extent::Excerpt }));
    report.saved.iter().for_each(print_objections);
    print_problems(&report.problems);
    files.write("mutate", &report, &render::mutation::report(&report, Extent::Whole), &context.cancel)?;
    Ok(report.status())
}
