//! `tribunal report`

use std::path::PathBuf;

use super::publish::{Destinations, OldShards};
use crate::console::exit::Exit;
use crate::console::output::print_problems;
use crate::ops;
use crate::util::{Context, Result};

/// Render saved JSON reports, merging shards; exits as the run itself would have
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tribunal report shard-*.json --json all.json --html report.html
  tribunal report this-branch.json --baseline main.json")]
pub struct Arguments {
    /// Reports from `check --json`: every shard of a run, or runs of different suites
    #[arg(required = true, value_name = "REPORT.json")]
    reports: Vec<PathBuf>,
    /// An earlier report: say whether the contract changed since, and then which results did
    #[arg(long, value_name = "REPORT.json")]
    baseline: Option<PathBuf>,
    #[command(flatten)]
    destinations: Destinations,
}

pub fn run(arguments: Arguments, context: &Context) -> Result<Exit> {
    let inputs: Vec<_> = arguments.reports.iter().chain(&arguments.baseline).map(PathBuf::as_path).collect();
    let publisher = arguments.destinations.open(&inputs, OldShards::Keep)?;
    let merged = ops::report(&arguments.reports, &ops::ReportOptions { baseline: arguments.baseline })?;
    let exit = publisher.publish(&merged.report, merged.comparison.as_ref(), &context.cancel)?;
    print_problems(&merged.problems);
    Ok(Exit::from(merged.status()).then(exit))
}
