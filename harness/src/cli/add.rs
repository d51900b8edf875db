//! `tribunal add`

use std::io::IsTerminal;
use std::path::PathBuf;

use tribunal_bridge::Request;

use super::arguments::Candidates;
use super::inputs::{self, Input, Purpose};
use super::output::{print, say};
use crate::compare::testimony;
use crate::controls::{Control, Trial};
use crate::curate::add::{Addition, Destination, Proposal};
use crate::error::refuse;
use crate::exit::Status;
use crate::party::{Choice, Party};
use crate::render::{self, BAD, GOOD, WARNING, count, some_of};
use crate::report::{Detail, Extent};
use crate::settings::Settings;
use crate::{Case, Result, Suite, parallel};

/// How many cases any list names.
const SHOWN: usize = 10;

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
    /// A file, `-` for stdin, or a folder for one case per file [default: stdin]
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

pub fn run(arguments: Arguments, settings: Settings) -> Result<Status> {
    let suite = Suite::open_with(&arguments.suite, settings)?;
    let destination = Destination { manifest: &arguments.manifest, is_hidden: arguments.hidden };
    let addition = Addition::prepare(&suite, proposals(&suite, &arguments)?, &destination)?;
    if let (None, Some((_, holder))) = (addition.cases.first(), addition.repeats.first()) {
        refuse!("{holder} already has this input and these options; nothing was written");
    }
    let cases: Vec<_> = addition.cases.iter().collect();
    let mut remarks = String::new();
    if !addition.repeats.is_empty() {
        let repeats = addition.repeats.iter().map(|(id, holder)| format!("{id} (as {holder})"));
        remarks += &format!("{WARNING}refused{WARNING:#} as repeats: {}\n", some_of(repeats, SHOWN));
    }
    // A candidate that was asked for must run. The suite's own may well be broken while cases are added.
    let given = arguments.candidates.given();
    for choice in &given {
        remarks += &agreement(&suite, choice, &cases)?;
    }
    if given.is_empty() && !suite.config.candidates.is_empty() {
        remarks += &agreement(&suite, &Choice::Default, &cases).unwrap_or_else(not_tried);
    }
    remarks += &caught_controls(&suite, &cases).unwrap_or_else(not_tried);

    let cases = addition.commit()?;
    say!("{GOOD}added{GOOD:#} {}", some_of(cases.iter().map(|case| &case.id), SHOWN));
    if let [case @ Case { frozen: Some(answer), .. }] = &cases[..] {
        let detail = Detail::of_case(&suite, case, &[("answer", answer, &[])], Extent::Window);
        print(&detail.as_ref().map(render::detail).unwrap_or_default());
    }
    print(&remarks);
    Ok(Status::Success)
}

fn proposals(suite: &Suite, arguments: &Arguments) -> Result<Vec<Proposal>> {
    let options = inputs::options(suite, &arguments.set)?;
    if arguments.input.is_none() && std::io::stdin().is_terminal() {
        refuse!("give the input with --input PATH, or on stdin");
    }
    let path = arguments.input.clone().unwrap_or_else(|| "-".into());
    let purpose = if arguments.hidden { Purpose::Hide } else { Purpose::Publish };
    let mut inputs = inputs::read(suite, &path, purpose)?;
    if arguments.lines {
        inputs = inputs
            .into_iter()
            .map(inputs::lines)
            .collect::<Result<Vec<_>>>()?
            .into_iter()
            .flatten()
            .collect();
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
    let proposal = |Input { label, bytes }| Proposal {
        name: if label.is_empty() { arguments.name.clone() } else { format!("{}-{label}", arguments.name) },
        request: Request::new(bytes, options.clone()),
        expect: expect.clone(),
        covers: arguments.covers.clone(),
        note: arguments.note.clone(),
    };
    Ok(inputs.into_iter().map(proposal).collect())
}

fn not_tried(error: crate::Error) -> String {
    format!("{WARNING}not tried:{WARNING:#} {}\n", render::message(&error.to_string()))
}

/// Says whether a candidate gives the new answers, and shows the first that it does not.
fn agreement(suite: &Suite, choice: &Choice, cases: &[&Case]) -> Result<String> {
    let candidate = Party::candidate(suite, choice)?;
    let details = candidate.answer(cases, suite.settings.jobs, |case, answer| {
        let frozen = case.frozen.as_ref().filter(|frozen| !frozen.agrees_with(&answer.outcome))?;
        let sides = [("oracle", frozen, &[][..]), testimony("candidate", &answer)];
        Some((case.id.clone(), Detail::of_case(suite, case, &sides, Extent::Window)))
    })?;
    let differing: Vec<_> = details.into_iter().flatten().collect();
    let Some((_, first)) = differing.first() else {
        return Ok(format!("the candidate {} {GOOD}agrees{GOOD:#}\n", candidate.name));
    };
    let ids = some_of(differing.iter().map(|(id, _)| id), SHOWN);
    let detail = first.as_ref().map(render::detail).unwrap_or_default();
    Ok(format!("the candidate {} {BAD}differs{BAD:#} on {ids}\n{detail}", candidate.name))
}

fn caught_controls(suite: &Suite, cases: &[&Case]) -> Result<String> {
    let controls = Control::all(suite)?;
    if controls.is_empty() {
        return Ok(String::new());
    }
    let caught = parallel::map(&controls, suite.settings.jobs, |control| {
        let trial = Trial::run(&Party::control(suite, control)?, cases, 1)?;
        Ok((!trial.caught_by.is_empty()).then(|| control.name.clone()))
    })?;
    let caught: Vec<_> = caught.into_iter().flatten().collect();
    let names = if caught.is_empty() { String::new() } else { format!(": {}", caught.join(", ")) };
    Ok(format!("this catches {} of {}{names}\n", caught.len(), count(controls.len(), "control")))
}
