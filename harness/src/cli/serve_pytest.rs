//! `tribunal serve-pytest`, the hidden verb that the pytest plugin runs.
//!
//! Each line on stdin is a JSON array of case ids, and is answered by one line that holds their report. An empty
//! line ends the run, as the end of stdin does. The exit code says only whether every request was answered.
//!
//! With `--progress` there is one request: the rows that results have added to the tables of names, by the title of
//! each table. The answer is the text of the tables.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::console::output::print;
use crate::ops::{Batches, CheckOptions};
use crate::render;
use crate::report::{NameProgress, Progress};
use crate::suite::Suite;
use crate::target::Candidate;
use crate::util::{Context, Error, Result, Status};

/// Answer the pytest plugin of this version; no other program may rely on this
#[derive(clap::Args)]
#[command(hide = true)]
pub struct Arguments {
    /// A suite's folder, without the suites inside it
    #[arg(required_unless_present = "progress")]
    suite: Option<PathBuf>,
    /// Only lay out the tables of names
    #[arg(long)]
    progress: bool,
    /// Only list its cases
    #[arg(long)]
    list: bool,
    /// One from suite.toml; may be repeated
    #[arg(long, value_name = "NAME")]
    candidate: Vec<String>,
}

pub fn run(arguments: Arguments, context: &Context) -> Result<Status> {
    let Some(dir) = &arguments.suite else { return print_progress() };
    let suite = Suite::open_with(dir, context)?;
    if arguments.list {
        print_line(&Batches::list(&suite)?);
        return Ok(Status::Success);
    }
    let candidates = arguments.candidate.into_iter().map(Candidate::named).collect();
    let options = CheckOptions { candidates, ..CheckOptions::default() };
    let batches = Batches::prepare(&suite, &options)?;
    for line in std::io::stdin().lines() {
        let line = line.map_err(Error::reading(Path::new("stdin")))?;
        if line.is_empty() {
            break;
        }
        let ids: Vec<String> = serde_json::from_str(&line)
            .map_err(|cause| Error::Usage(format!("a request must be a JSON array of case ids: {cause}")))?;
        let mut report = batches.judge(&ids)?;
        render::pytest::add_messages(&mut report);
        print_line(&report);
    }
    Ok(Status::Success)
}

fn print_progress() -> Result<Status> {
    let mut line = String::new();
    std::io::stdin().read_line(&mut line).map_err(Error::reading(Path::new("stdin")))?;
    let tables: BTreeMap<String, Vec<NameProgress>> = serde_json::from_str(&line)
        .map_err(|cause| Error::Usage(format!("the request must hold rows of names: {cause}")))?;
    let mut text = String::new();
    for (title, rows) in tables {
        let mut progress = Progress::default();
        progress.add_rows(rows);
        text += &render::plain(&render::progress::table(&title, &progress.into_rows()));
    }
    print_line(&text);
    Ok(Status::Success)
}

fn print_line(value: &impl Serialize) {
    print(&(serde_json::to_string(value).expect("a report is JSON") + "\n"));
}
