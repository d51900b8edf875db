//! `tribunal check`

use std::path::PathBuf;

use super::arguments::Candidates;
use super::output::{print, progress_bar};
use super::publish::Destinations;
use crate::check::Check;
use crate::check::select::Filter;
use crate::exit::Status;
use crate::render::terminal;
use crate::settings::Settings;
use crate::suite::discover::is_suite;
use crate::{Result, Shard, Suite};

/// Put each case before its frozen answer, the oracle and the candidate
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

pub fn run(arguments: Arguments, settings: Settings) -> Result<Status> {
    let runs_controls =
        arguments.controls.unwrap_or(arguments.destinations.html.is_some() && !arguments.no_oracle);
    let publisher = arguments.destinations.open(arguments.cases.as_deref().as_slice(), false)?;
    let suites = match (&arguments.cases, &arguments.suites[..]) {
        // Outside cases are for one suite, and not for those inside it.
        (Some(_), [dir]) if is_suite(dir) => vec![Suite::open_with(dir, settings)?],
        _ => Suite::open_all(&arguments.suites, settings)?,
    };
    let check = Check {
        candidates: arguments.candidates.or_default(),
        filters: arguments.filter.iter().map(|text| Filter::new(text, settings.reveal)).collect(),
        outside: arguments.cases,
        has_oracle: !arguments.no_oracle,
        shard: arguments.shard,
        record_failures: arguments.record_failures,
        runs_controls,
    };
    let prepared = check.prepare(&suites)?;
    let bar = progress_bar(prepared.count(), "cases");
    let is_shown = !bar.is_hidden();
    let (report, lists) = prepared.run(&|done| {
        if is_shown {
            bar.inc(done as u64);
        }
    })?;
    drop(bar);
    print(&terminal::recorded(&lists));
    publisher.publish(&report, None)
}
