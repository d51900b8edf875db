//! `tribunal add`

use std::io::IsTerminal;
use std::path::PathBuf;

use tribunal_bridge::Request;

use super::arguments::Candidates;
use super::inputs::{self, Input, Purpose};
use crate::console::output::{print, print_error, print_objections};
use crate::ops;
use crate::render;
use crate::suite::{Suite, Zone};
use crate::util::{Context, Result, Status, refuse};

/// Add cases, with their answers from the oracle
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  printf '{}\\n' | tribunal add corpus/catalog empty-object --covers CNORM-008
  tribunal add suite sample --input samples.txt --lines")]
pub struct Arguments {
    /// The suite's folder
    suite: PathBuf,
    /// The case's name; with several inputs, the start of their names
    name: String,
    /// A file, `-` for stdin, or a folder or a quoted pattern for one case per file [default: stdin]
    #[arg(long, value_name = "PATH")]
    input: Option<PathBuf>,
    /// Make one case of each line, without its line end
    #[arg(long)]
    lines: bool,
    /// An option's value
    #[arg(long, value_name = "NAME=VALUE")]
    set: Vec<String>,
    /// Your own answer, worked out from the specification: it is pinned, and the oracle must agree
    #[arg(long, value_name = "FILE")]
    expect: Option<PathBuf>,
    /// The specification says that the input must be rejected; that is pinned in the same way
    #[arg(long, conflicts_with = "expect")]
    reject: bool,
    /// A requirement that the case tests; may be repeated
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    covers: Vec<String>,
    /// Why the case exists
    #[arg(long, value_name = "TEXT")]
    note: Option<String>,
    /// The manifest to add to
    #[arg(long, value_name = "NAME", default_value = "added")]
    manifest: String,
    /// Add to the hidden cases
    #[arg(long)]
    hidden: bool,
    #[command(flatten)]
    candidates: Candidates,
}

pub fn run(arguments: Arguments, context: &Context) -> Result<Status> {
    let suite = Suite::open_with(&arguments.suite, context)?;
    let cases = new_cases(&suite, &arguments)?;
    let zone = if arguments.hidden { Zone::Hidden } else { Zone::Published };
    let options =
        ops::AddOptions { manifest: arguments.manifest, zone, candidates: arguments.candidates.given() };
    let report = ops::add(&suite, cases, &options)?;
    print(&render::curation::add(&report));
    print_objections(&report.addition);
    render::curation::left_out(&report.addition).inspect(|text| print_error(text));
    Ok(report.status())
}

fn new_cases(suite: &Suite, arguments: &Arguments) -> Result<Vec<ops::NewCase>> {
    let options = inputs::options(suite, &arguments.set)?;
    if arguments.input.is_none() && std::io::stdin().is_terminal() {
        refuse!("give the input with --input PATH, or on stdin");
    }
    let path = arguments.input.clone().unwrap_or_else(|| "-".into());
    let purpose = if arguments.hidden { Purpose::Hide } else { Purpose::Publish };
    let mut inputs = inputs::read(suite, &path, purpose)?;
    if arguments.lines {
        inputs = inputs::lines(&inputs)?;
    } else if path.is_dir() {
        inputs::refuse_pairs(&path, &inputs)?;
    }
    match (&arguments.expect, inputs.len()) {
        (_, 0) => refuse!("the input has no lines"),
        (Some(_), 2..) => refuse!("--expect is one answer, so it goes with one input"),
        (Some(expect), _) if expect == "-" && path == *"-" => {
            refuse!("stdin cannot be both the input and the answer")
        }
        _ => {}
    }
    let expect =
        arguments.expect.as_deref().map(|path| inputs::read_one(suite, path, purpose)).transpose()?;
    let new_case = |Input { label, bytes }| ops::NewCase {
        name: if label.is_empty() { arguments.name.clone() } else { format!("{}-{label}", arguments.name) },
        request: Request::new(bytes, options.clone()),
        expect: expect.clone(),
        expect_reject: arguments.reject,
        covers: arguments.covers.clone(),
        note: arguments.note.clone(),
    };
    Ok(inputs.into_iter().map(new_case).collect())
}
