//! `tribunal fuzz`

use std::num::NonZeroU64;
use std::path::PathBuf;
use std::time::Duration;

use super::arguments::Candidates;
use super::publish::ReportFiles;
use crate::console::exit::Exit;
use crate::console::output::print_search;
use crate::ops;
use crate::render;
use crate::suite::{Suite, duration};
use crate::util::{Context, Result};

/// Search beyond the cases for inputs on which the candidate and the oracle disagree
#[derive(clap::Args)]
#[command(mut_arg("all", |all| all.hide(true)), mut_arg("candidate", |it| it.help("One from suite.toml")))]
#[command(after_help = "\
Examples:
  tribunal fuzz corpus/catalog --time 10s --control language-trim
  tribunal fuzz suite --seed 7 --runs 100000 --save -- ./my-port")]
pub struct Arguments {
    /// The suite's folder
    suite: PathBuf,
    /// How long to search [default: 30s, or no limit with --runs]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    time: Option<Duration>,
    /// How many inputs to try
    #[arg(long, value_name = "N")]
    runs: Option<NonZeroU64>,
    /// With --runs, a seed gives the same result every time, at any -j [default: a random one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Start from this manifest, or folder of them, in place of the published cases; they need no answers
    #[arg(long, value_name = "PATH")]
    cases: Option<PathBuf>,
    /// Stop at the first finding
    #[arg(long)]
    first: bool,
    /// Add the findings to cases/published/fuzz.json, with their answers from the oracle
    #[arg(long)]
    save: bool,
    /// Let made-up inputs change files, use the network and reach other processes
    #[arg(long)]
    side_effects: bool,
    #[command(flatten)]
    files: ReportFiles,
    #[command(flatten)]
    candidates: Candidates,
}

pub fn run(arguments: Arguments, context: &Context) -> Result<Exit> {
    let files = arguments.files.open(arguments.cases.as_deref().as_slice())?;
    let suite = Suite::open_with(&arguments.suite, context)?;
    let Arguments { time, seed, cases, first, save, side_effects, .. } = arguments;
    let (candidate, runs) =
        (arguments.candidates.single()?.unwrap_or_default(), arguments.runs.map(u64::from));
    let report = ops::fuzz(
        &suite,
        &ops::FuzzOptions { candidate, time, runs, seed, cases, first, save, side_effects },
    )?;
    let exit = print_search(&report);
    files.write("fuzz", &report, render::html::fuzz, &context.cancel)?;
    Ok(exit)
}
