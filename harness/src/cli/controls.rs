//! `tribunal controls`

use std::path::PathBuf;

use super::arguments::Candidates;
use crate::console::exit::Exit;
use crate::console::output::{print, print_problems};
use crate::ops;
use crate::render;
use crate::report::ControlsReport;
use crate::suite::Suite;
use crate::util::{Context, Result, Status};

/// Show that the cases catch each negative control; given a candidate, judge that one as a control
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tribunal controls corpus/catalog
  tribunal controls corpus/catalog --python wrong.py:normalize")]
pub struct Arguments {
    /// Suite folders [default: as for `check`]
    #[arg(value_name = "SUITE")]
    suites: Vec<PathBuf>,
    /// List every case that catches a control
    #[arg(long)]
    full: bool,
    #[command(flatten)]
    candidates: Candidates,
}

pub fn run(arguments: Arguments, context: &Context) -> Result<Exit> {
    let options = ops::ControlsOptions { candidates: arguments.candidates.given() };
    let mut reports = Vec::new();
    for suite in &Suite::open_all(&arguments.suites, context)? {
        let report = ops::controls(suite, &options)?;
        print(&render::controls::report(&report, if arguments.full { usize::MAX } else { 3 }));
        print_problems(&report.problems);
        reports.push(report);
    }
    print(&render::controls::totals(&reports));
    let status = reports.iter().map(ControlsReport::status).fold(Status::Success, Status::max);
    Ok(Exit::new(status, reports.iter().flat_map(|it| &it.controls).any(|it| !it.is_caught())))
}
