//! `tribunal init`

use std::path::PathBuf;

use clap::builder::NonEmptyStringValueParser;
use tribunal_bridge::PythonTarget;

use super::arguments::Candidates;
use crate::codec::Io;
use crate::console::output::print;
use crate::ops;
use crate::render;
use crate::target::Candidate;
use crate::util::{Context, Result, Status, refuse};

/// Write a new suite
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("reference").required(true), mut_args = adapt_candidate_flags, after_help = "\
Examples:
  tribunal init suite --oracle lru.py --test conformance
  tribunal init suite --oracle slugs.py:slugify --io text -- target/debug/slugify
  tribunal init suite --oracle shlex:split --io text,json --rejects ValueError
  tribunal init suite --oracle difflib:SequenceMatcher --io values --python cydifflib:SequenceMatcher
  tribunal init suite --oracle-command 'node reference.js'
  tribunal init suite --no-oracle")]
pub struct Arguments {
    /// The suite's folder, which may exist already
    dir: PathBuf,
    /// The function or class that gives the right answers, or a whole FILE; a module's name works in place of FILE
    #[arg(long, value_name = "FILE:FUNCTION", group = "reference")]
    oracle: Option<PythonTarget>,
    /// In its place, a program that reads an input on stdin and writes the answer; quote it with its arguments
    #[arg(long, value_name = "COMMAND", group = "reference")]
    oracle_command: Option<String>,
    /// Or one that speaks the worker protocol
    #[arg(long, value_name = "COMMAND", group = "reference")]
    oracle_worker: Option<String>,
    /// Or none: each case brings its answer, as the files of an existing corpus do
    #[arg(long, group = "reference")]
    no_oracle: bool,
    /// A Python of its own for the oracle, such as another virtualenv's
    #[arg(long, value_name = "PATH", conflicts_with_all = ["oracle_command", "oracle_worker", "no_oracle"])]
    oracle_interpreter: Option<String>,
    /// What it takes and returns: bytes, text, json or values, or a pair such as text,json [default: bytes, or
    /// values for a whole module]
    #[arg(long, value_name = "KIND", value_parser = io)]
    io: Option<Io>,
    /// An exception class that means "input rejected"; may be repeated
    #[arg(long, value_name = "CLASS", value_delimiter = ',', value_parser = NonEmptyStringValueParser::new())]
    rejects: Vec<String>,
    #[command(flatten)]
    candidates: Candidates,
}

/// A new suite has no candidate or control to name.
fn adapt_candidate_flags(flag: clap::Arg) -> clap::Arg {
    match flag.get_id().as_str() {
        "candidate" | "all" | "control" => flag.hide(true),
        "python" | "interpreter" | "test" | "calls_oracle" | "worker" | "program" => {
            flag.help_heading("Candidate, to be stored in suite.toml")
        }
        _ => flag,
    }
}

fn io(text: &str) -> Result<Io, &'static str> {
    let (input, output) = text.split_once(',').unwrap_or((text, text));
    match [input, output].map(|word| serde_json::from_value(word.trim().into())) {
        [Ok(input), Ok(output)] => Ok(Io { input, output }),
        _ => Err("give bytes, text, json or values, or a pair such as text,json"),
    }
}

pub fn run(arguments: Arguments, context: &Context) -> Result<Status> {
    let Ok(candidate) = arguments.candidates.single() else {
        refuse!("`init` takes one candidate, as `-- PROGRAM`, `--python FILE:FUNCTION` or `--test NAME`");
    };
    let words = |text: String| {
        shlex::split(&text).map_or_else(|| refuse!("the oracle's command has a quote that is left open"), Ok)
    };
    let usual = arguments.oracle.map(ops::InitOptions::new).unwrap_or_default();
    let interpreter = arguments.oracle_interpreter.into_iter();
    let function = usual.oracle.clone().map(|it| interpreter.fold(it, Candidate::with_interpreter));
    let command = arguments.oracle_command.map(words).transpose()?.map(Candidate::command);
    let worker = arguments.oracle_worker.map(words).transpose()?.map(Candidate::worker);
    let (oracle, io) = (function.or(command).or(worker), arguments.io.unwrap_or(usual.io));
    let options = ops::InitOptions { oracle, io, rejects: arguments.rejects, candidate, ..usual };
    let report = ops::init(&arguments.dir, &options, context)?;
    print(&render::init::report(&report, &arguments.dir));
    Ok(Status::Success)
}
