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
    let reports = arguments.reports.iter().map(|path| Report::read(path)).collect::<Result<Vec<_>>>()?;
    if let ([only], None) = (&reports[..], &arguments.baseline)
        && only.shard.is_some_and(|shard| shard.count > 1)
    {
        // One shard is worth looking at, but must not pass for the whole run: merging it then fails.
        publisher.publish(only, None)?;
        return Report::merge(reports).map(|whole| whole.status());
    }
    let report = Report::merge(reports)?;
    let baseline = arguments.baseline.map(|path| Report::merge(vec![Report::read(&path)?])).transpose()?;
    publisher.publish(&report, baseline.map(|baseline| Comparison::new(&baseline, &report)).as_ref())
}
