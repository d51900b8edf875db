//! `tribunal freeze`

use std::path::PathBuf;

use clap::builder::NonEmptyStringValueParser;

use crate::console::output::{print, print_error};
use crate::ops;
use crate::render;
use crate::report::Extent;
use crate::suite::Suite;
use crate::util::{Context, Result, Status};

/// Fill in missing answers from the oracle, and lock the suite
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tribunal freeze corpus/catalog
  tribunal freeze corpus/catalog --reason 'Labels may now hold 512 bytes'")]
pub struct Arguments {
    /// The suite's folder
    suite: PathBuf,
    /// Why stored answers or locked files and settings may change; the suite's version then rises
    #[arg(long, value_name = "TEXT", value_parser = NonEmptyStringValueParser::new())]
    reason: Option<String>,
    /// List every change, and not only the first of each kind
    #[arg(long)]
    full: bool,
}

pub fn run(arguments: Arguments, context: &Context) -> Result<Status> {
    let suite = Suite::open_with(&arguments.suite, context)?;
    let report = ops::freeze(&suite, &ops::FreezeOptions { reason: arguments.reason })?;
    print(&render::freeze::report(&report, if arguments.full { Extent::Whole } else { Extent::Excerpt }));
    render::freeze::refusal(&report).inspect(|text| print_error(text));
    Ok(report.status())
}
