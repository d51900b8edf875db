//! `tribunal controls`

use std::path::PathBuf;

use super::arguments::Candidates;
use super::output::{complain, print, progress_bar, say};
use crate::controls::{Control, Trial, require_baseline};
use crate::error::refuse;
use crate::exit::Status;
use crate::lock::Corpus;
use crate::party::{Choice, Party};
use crate::render::{BAD, GOOD, STRONG, count, field, some_of};
use crate::settings::Settings;
use crate::{Result, Suite, escape, parallel};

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

pub fn run(arguments: Arguments, settings: Settings) -> Result<Status> {
    let given = arguments.candidates.given();
    let shown = if arguments.full { usize::MAX } else { 3 };
    let (mut status, mut caught, mut total) = (Status::Success, 0, 0);
    for suite in &Suite::open_all(&arguments.suites, settings)? {
        let corpus = Corpus::load(suite, None)?.require_cases(suite, None)?;
        let cases: Vec<_> = corpus.cases.iter().collect();
        let suspects = suspects(suite, &given)?;
        let bar = progress_bar(suspects.len(), "controls");
        let jobs_each = (settings.jobs / suspects.len()).max(1);
        let trials = parallel::map(&suspects, settings.jobs, |(choice, _)| {
            let party = Party::candidate(suite, choice)?;
            Trial::run(&party, &cases, jobs_each)
                .map(|trial| (party.name.clone(), trial))
                .inspect(|_| bar.inc(1))
        })?;
        drop(bar);
        for ((name, trial), (_, control)) in trials.iter().zip(&suspects) {
            describe(suite, name, control.as_ref(), trial, shown);
        }
        caught += trials.iter().filter(|(_, trial)| trial.problem().is_none()).count();
        total += trials.len();
        if let Err(error) = corpus.trust.require(suite).and_then(|()| require_baseline(suite, &cases)) {
            status = status.max(complain(&error));
        }
    }
    say!("{caught} of {} caught", count(total, "control"));
    Ok(status.max(Status::Finding.when(caught < total)))
}

fn suspects(suite: &Suite, given: &[Choice]) -> Result<Vec<(Choice, Option<Control>)>> {
    let own = if given.is_empty() { Control::names(suite)? } else { Vec::new() };
    if given.is_empty() && own.is_empty() {
        refuse!("the suite {} has no controls: they are the .toml files in its controls/ folder", suite.name);
    }
    let suspect = |choice: Choice| match &choice {
        Choice::Control(name) => Control::named(suite, name).map(|control| (choice, Some(control))),
        _ => Ok((choice, None)),
    };
    given.iter().cloned().chain(own.into_iter().map(Choice::Control)).map(suspect).collect()
}

fn describe(suite: &Suite, name: &str, control: Option<&Control>, trial: &Trial, shown: usize) {
    let problem = trial.problem();
    let (word, style) = if problem.is_none() { ("CAUGHT", GOOD) } else { ("NOT CAUGHT", BAD) };
    let covers = control.map(|control| control.covers.join(", ")).filter(|covers| !covers.is_empty());
    let covers = covers.map(|covers| format!(" ({})", escape::prose(covers))).unwrap_or_default();
    say!("{style}{word}{style:#} {STRONG}{}::control::{name}{STRONG:#}{covers}", suite.name);
    print(&control.map(|control| field("mistake", &control.mistake)).unwrap_or_default());
    if !trial.caught_by.is_empty() {
        print(&field("caught by", some_of(trial.caught_by.iter(), shown)));
    }
    print(&problem.map(|problem| field("problem", problem)).unwrap_or_default());
}
