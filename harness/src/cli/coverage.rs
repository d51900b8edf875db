//! `tribunal coverage`

use std::path::PathBuf;

use crate::console::output::{print, print_problems};
use crate::ops;
use crate::render;
use crate::suite::Suite;
use crate::util::{Context, Result, Status};

/// List each requirement id in the SPEC with its cases and controls
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  tribunal coverage corpus/catalog")]
pub struct Arguments {
    /// Suite folders [default: as for `check`]
    #[arg(value_name = "SUITE")]
    suites: Vec<PathBuf>,
    /// List every case of each requirement
    #[arg(long)]
    full: bool,
}

pub fn run(arguments: Arguments, context: &Context) -> Result<Status> {
    let mut status = Status::Success;
    for suite in &Suite::open_all(&arguments.suites, context)? {
        let report = ops::coverage(suite)?;
        print(&render::coverage::report(&report, if arguments.full { usize::MAX } else { 2 }));
        print_problems(&report.problems);
        status = status.max(report.status());
    }
    Ok(status)
}
