//! `tribunal diff`

use std::path::{Path, PathBuf};

use tribunal_bridge::{Options, Request};

use super::arguments::Candidates;
use super::inputs::{self, Purpose};
use crate::console::exit::Exit;
use crate::console::output::{print, print_problems};
use crate::judge::Agreement;
use crate::ops;
use crate::render;
use crate::report::Extent;
use crate::suite::Suite;
use crate::util::{Context, Result};

/// Show the answers side by side, for one case or for any input
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tribunal diff corpus/catalog label-keeps-no-break-spaces --control language-trim
  tribunal diff corpus/catalog --input samples/ --set enrich=true")]
pub struct Arguments {
    /// The suite's folder
    suite: PathBuf,
    /// A case's id, or an ending of it such as its name
    #[arg(required_unless_present = "input", conflicts_with_all = ["input", "set"])]
    case: Option<String>,
    /// A file, `-` for stdin, or a folder of files
    #[arg(long, value_name = "PATH")]
    input: Option<PathBuf>,
    /// An option's value for that input
    #[arg(long, value_name = "NAME=VALUE")]
    set: Vec<String>,
    /// Show inputs, outputs and logs whole, and every disagreement
    #[arg(long)]
    full: bool,
    #[command(flatten)]
    candidates: Candidates,
}

pub fn run(arguments: Arguments, context: &Context) -> Result<Exit> {
    let suite = Suite::open_with(&arguments.suite, context)?;
    let subject = match &arguments.input {
        Some(path) => ops::Subject::Inputs(read(&suite, path, &inputs::options(&suite, &arguments.set)?)?),
        None => ops::Subject::Case(arguments.case.unwrap_or_default()),
    };
    let extent = Extent::whole_if(arguments.full);
    let options = ops::DiffOptions { candidates: arguments.candidates.given(), extent };
    let report = ops::diff(&suite, &subject, &options)?;
    print(&render::diff::report(&report, extent));
    print_problems(&report.problems);
    // Of several candidates, the last to be shown may be one that agrees.
    let is_told = report.candidates.last().is_some_and(|it| it.count(Agreement::Different) > 0);
    Ok(Exit::new(report.status(), is_told).with_finding("the answers differ"))
}

fn read(suite: &Suite, path: &Path, options: &Options) -> Result<Vec<(String, Request)>> {
    let named = |input: inputs::Input| {
        let name = if input.label.is_empty() { path.display().to_string() } else { input.label };
        (name, Request::new(input.bytes, options.clone()))
    };
    Ok(inputs::read(suite, path, Purpose::Show)?.into_iter().map(named).collect())
}
