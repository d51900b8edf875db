//! `tribunal freeze`

use std::path::PathBuf;

use clap::builder::NonEmptyStringValueParser;

use crate::console::output::{print, print_error};
use crate::ops;
use crate::render;
use crate::report::Extent;
use crate::suite::Suite;
use crate::suite::discover::find_suites;
use crate::util::{Context, Result, Status, refuse};

/// Fill in missing answers from the oracle, and lock the suite
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tribunal freeze corpus/catalog
  tribunal freeze corpus/catalog --reason 'Labels may now hold 512 bytes'")]
pub struct Arguments {
    /// The suite's folder [default: the one that `check` finds, if there is only one]
    suite: Option<PathBuf>,
    /// Why stored answers or locked files and settings may change; the suite's version then rises
    #[arg(long, value_name = "TEXT", value_parser = NonEmptyStringValueParser::new())]
    reason: Option<String>,
    /// List every change, and not only the first of each kind
    #[arg(long)]
    full: bool,
}

pub fn run(arguments: Arguments, context: &Context) -> Result<Status> {
    let dir = match arguments.suite.map_or_else(|| find_suites(&[]), |dir| Ok(vec![dir]))?.as_slice() {
        [dir] => dir.clone(),
        several => refuse!("there are {} suites here; name the one to freeze", several.len()),
    };
    let suite = Suite::open_with(dir, context)?;
    let report = ops::freeze(&suite, &ops::FreezeOptions { reason: arguments.reason })?;
    print(&render::freeze::report(&report, Extent::whole_if(arguments.full)));
    render::freeze::refusal(&report).inspect(|text| print_error(text));
    Ok(report.status())
}
