//! `tribunal report`

use std::path::PathBuf;

use super::publish::Destinations;
use crate::exit::Status;
use crate::report::baseline::Comparison;
use crate::{Report, Result};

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

pub fn run(arguments: Arguments) -> Result<Status> {
    let inputs: Vec<_> = arguments.reports.iter().chain(&arguments.baseline).map(PathBuf::as_path).collect();
    let publisher = arguments.destinations.open(&inputs, true)?;
    let whole = |paths: &[PathBuf]| {
        Report::merge(paths.iter().map(|path| Report::read(path)).collect::<Result<_>>()?)
    };
    let report = whole(&arguments.reports)?;
    let baseline = arguments.baseline.map(|path| whole(&[path])).transpose()?;
    publisher.publish(&report, baseline.map(|baseline| Comparison::new(&baseline, &report)).as_ref())
}
