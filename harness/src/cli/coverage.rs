//! `tribunal coverage`

use std::path::PathBuf;

use super::output::{complain, say};
use crate::controls::Control;
use crate::coverage::Coverage;
use crate::exit::Status;
use crate::lock::Corpus;
use crate::render::{BAD, FAINT, STRONG, count, some_of};
use crate::settings::Settings;
use crate::{Result, Suite, escape};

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

pub fn run(arguments: Arguments, settings: Settings) -> Result<Status> {
    let shown = if arguments.full { usize::MAX } else { 2 };
    let mut status = Status::Success;
    for suite in &Suite::open_all(&arguments.suites, settings)? {
        let corpus = Corpus::load(suite, None)?.require_cases(suite, None)?;
        let coverage = Coverage::of(suite, &corpus.cases, &Control::all(suite)?)?;
        for (id, it) in &coverage.requirements {
            let controls = if it.controls.is_empty() {
                "no control".to_owned()
            } else {
                format!("controls: {}", it.controls.join(", "))
            };
            let (id, published, hidden) = (escape::prose(id), it.published.len(), it.hidden.len());
            say!("- {STRONG}{id}{STRONG:#}  {published} published, {hidden} hidden; {controls}");
            if it.has_case() {
                let cases: Vec<_> = it.published.iter().chain(&it.hidden).collect();
                say!("    {FAINT}{}{FAINT:#}", some_of(cases.iter(), shown));
            }
        }
        let problems = coverage.problems();
        problems.iter().for_each(|problem| say!("{BAD}GAP{BAD:#} {problem}"));
        let covered = coverage.requirements.values().filter(|requirement| requirement.has_case()).count();
        say!("{}: {covered} of {} covered", suite.name, count(coverage.requirements.len(), "requirement"));
        let trust = corpus.trust.require(suite).map_or_else(|error| complain(&error), |()| Status::Success);
        status = status.max(trust).max(Status::Finding.when(!problems.is_empty()));
    }
    Ok(status)
}
