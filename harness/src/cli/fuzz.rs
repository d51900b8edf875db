//! `tribunal fuzz`

use std::path::PathBuf;

use super::arguments::Candidates;
use crate::console::exit::Exit;
use crate::console::search::{self, ReportFiles, SearchFlags, SkipFlag};
use crate::ops::FuzzOptions;
use crate::suite::Suite;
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
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    skip: SkipFlag,
    /// Start from this manifest, or folder of them, in place of the published cases; they need no answers
    #[arg(long, value_name = "PATH")]
    cases: Option<PathBuf>,
    /// Add the findings to cases/published/fuzz.json, with their answers from the oracle
    #[arg(long)]
    save: bool,
    #[command(flatten)]
    files: ReportFiles,
    #[command(flatten)]
    candidates: Candidates,
}

pub fn run(arguments: Arguments, context: &Context) -> Result<Exit> {
    let Arguments { suite, search, skip: SkipFlag { skip }, cases, save, files, candidates } = arguments;
    let files = files.open(cases.as_deref().as_slice())?;
    let (suite, candidate) = (Suite::open_with(&suite, context)?, candidates.single()?.unwrap_or_default());
    search::fuzz(&suite, &FuzzOptions { candidate, cases, save, skips: skip, ..search.options() }, &files)
}
