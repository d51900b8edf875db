//! `tribunal coverage`

use std::path::PathBuf;

use crate::console::exit::Exit;
use crate::console::output::{print, print_problems};
use crate::ops;
use crate::render;
use crate::report::Extent;
use crate::suite::Suite;
use crate::util::{Context, Result, Status};

/// List the oracle's branches that no case takes, and each requirement in the SPEC with its cases
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  tribunal coverage corpus/catalog")]
pub struct Arguments {
    /// Suite folders [default: as for `check`]
    #[arg(value_name = "SUITE")]
    suites: Vec<PathBuf>,
    /// List every case of each requirement, and every branch
    #[arg(long)]
    full: bool,
}

pub fn run(arguments: Arguments, context: &Context) -> Result<Exit> {
    let mut exit = Exit::from(Status::Success);
    for suite in &Suite::open_all(&arguments.suites, context)? {
        let report = ops::coverage(suite)?;
        print(&render::coverage::report(&report, Extent::whole_if(arguments.full)));
        print_problems(&report.problems);
        exit = exit.then(Exit::new(report.status(), report.requirements.iter().any(|it| !it.has_case())));
    }
    Ok(exit.with_finding("the cases and the SPEC do not match"))
}
