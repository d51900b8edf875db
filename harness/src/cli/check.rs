//! `tribunal check`

use std::path::PathBuf;

use super::arguments::Candidates;
use super::publish::{Destinations, OldShards};
use crate::console::exit::Exit;
use crate::console::output::print;
use crate::ops;
use crate::render;
use crate::report::Shard;
use crate::suite::Suite;
use crate::suite::discover::is_suite;
use crate::util::{Context, Result};

/// Check that the oracle and the candidate both give each case's frozen answer
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tribunal check
  tribunal check corpus/catalog --filter '*overflow*' -- ./my-port")]
pub struct Arguments {
    /// Suite folders [default: this folder, or those under ./corpus, or those below this folder]
    #[arg(value_name = "SUITE")]
    suites: Vec<PathBuf>,
    /// Only cases whose id, or an ending of it such as their name, matches; may be repeated
    #[arg(long, value_name = "GLOB")]
    filter: Vec<String>,
    /// Leave out the cases that match; may be repeated
    #[arg(long, value_name = "GLOB")]
    skip: Vec<String>,
    /// A manifest or a folder of them, in place of the suite's own cases
    #[arg(long, value_name = "PATH")]
    cases: Option<PathBuf>,
    /// Only replay the frozen answers
    #[arg(long)]
    no_oracle: bool,
    /// Run part K of N, split by a stable hash of the case id
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    /// Rewrite the candidate's list of known failures, with this reason for new entries
    #[arg(long, value_name = "REASON", conflicts_with = "cases")]
    record_failures: Option<String>,
    /// Also run the controls, for the report's control matrix [default: true with --html and the oracle]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    controls: Option<bool>,
    #[command(flatten)]
    destinations: Destinations,
    #[command(flatten)]
    candidates: Candidates,
}

pub fn run(arguments: Arguments, context: &Context) -> Result<Exit> {
    let run_controls =
        arguments.controls.unwrap_or(arguments.destinations.html.is_some() && !arguments.no_oracle);
    let publisher = arguments.destinations.open(arguments.cases.as_deref().as_slice(), OldShards::Replace)?;
    let suites = match (&arguments.cases, &arguments.suites[..]) {
        // Outside cases are for one suite, and not for those inside it.
        (Some(_), [dir]) if is_suite(dir) => vec![Suite::open_with(dir, context)?],
        _ => Suite::open_all(&arguments.suites, context)?,
    };
    let options = ops::CheckOptions {
        candidates: arguments.candidates.given(),
        filters: arguments.filter,
        skips: arguments.skip,
        cases: arguments.cases,
        no_oracle: arguments.no_oracle,
        shard: arguments.shard,
        record_failures: arguments.record_failures,
        run_controls,
    };
    let report = ops::check(&suites, &options)?;
    print(&render::terminal::recorded(&report));
    publisher.publish(&report, None, &context.cancel)
}
