//! `tribunal init`

use std::path::PathBuf;

use clap::builder::NonEmptyStringValueParser;
use tribunal_bridge::{Encoding, PythonTarget};

use super::arguments::Candidates;
use super::output::say;
use crate::curate::init::{GIT_ATTRIBUTES, NewSuite, Plan, init};
use crate::error::refuse;
use crate::exit::Status;
use crate::party::Choice;
use crate::render::{GOOD, STRONG, WARNING, some_of};
use crate::settings::Settings;
use crate::{Result, Suite, escape};

/// How many locked files are named.
const SHOWN: usize = 10;

/// Write a new suite for a Python function
#[derive(clap::Args)]
#[command(mut_args = adapt_candidate_flags, after_help = "\
Examples:
  tribunal init suite --oracle slugs.py:slugify --io text -- target/debug/slugify
  tribunal init suite --oracle shlex:split --io text,json --rejects ValueError")]
pub struct Arguments {
    /// The suite's folder, which may exist already
    dir: PathBuf,
    /// The function that gives the right answers; a module's name works in place of FILE
    #[arg(long, value_name = "FILE:FUNCTION")]
    oracle: PythonTarget,
    /// What it takes and returns: bytes, text or json, or a pair such as text,json
    #[arg(long, value_name = "KIND", default_value = "bytes", value_parser = io)]
    io: [Encoding; 2],
    /// An exception class that means "input rejected"; may be repeated
    #[arg(long, value_name = "CLASS", value_delimiter = ',', value_parser = NonEmptyStringValueParser::new())]
    rejects: Vec<String>,
    #[command(flatten)]
    candidates: Candidates,
}

/// A new suite has no candidate or control to name.
fn adapt_candidate_flags(flag: clap::Arg) -> clap::Arg {
    match flag.get_id().as_str() {
        "candidate" | "control" => flag.hide(true),
        "python" | "calls_oracle" | "worker" | "program" => {
            flag.help_heading("Candidate, to be stored in suite.toml")
        }
        _ => flag,
    }
}

fn io(text: &str) -> Result<[Encoding; 2], &'static str> {
    let (input, output) = text.split_once(',').unwrap_or((text, text));
    match [input, output].map(|word| serde_json::from_value(word.trim().into())) {
        [Ok(input), Ok(output)] => Ok([input, output]),
        _ => Err("give bytes, text or json, or a pair such as text,json"),
    }
}

pub fn run(arguments: Arguments, settings: Settings) -> Result<Status> {
    let candidate = match &arguments.candidates.given()[..] {
        [] => None,
        [Choice::Given(definition)] => Some((**definition).clone()),
        _ => refuse!("`init` takes one candidate, as `-- PROGRAM` or `--python FILE:FUNCTION`"),
    };
    let rejects = arguments.rejects.iter().map(|class| class.trim().to_owned()).collect();
    let plan = Plan { oracle: arguments.oracle, io: arguments.io, rejects, candidate };
    let new = init(&arguments.dir, plan, settings)?;
    describe(&new);
    next_steps(&new.suite);
    under_cargo_test(&new.suite);
    Ok(Status::Success)
}

fn describe(NewSuite { suite, runtime, locked, wrote_attributes }: &NewSuite) {
    say!("{GOOD}created{GOOD:#} {}: the oracle loads in {runtime}", escape::prose(&suite.name));
    if locked.is_empty() {
        say!("the oracle is an installed module, so its answers will be locked, and not its source");
    } else {
        say!("locked: {}", some_of(locked.iter().map(escape::prose), SHOWN));
    }
    if !wrote_attributes {
        say!("{WARNING}kept{WARNING:#} the .gitattributes that was there; add these lines to it:");
        GIT_ATTRIBUTES.lines().for_each(|line| say!("  {line}"));
    }
}

fn next_steps(suite: &Suite) {
    let dir = escape::command([suite.dir.to_string_lossy()]);
    let candidate = if suite.config.candidates.is_empty() { " -- PROGRAM" } else { "" };
    say!("\n{STRONG}Next{STRONG:#}, give it cases and put the port on trial:\n");
    if suite.zone(false).exists() || suite.zone(true).exists() {
        say!("  tribunal freeze {dir}");
    }
    say!("  tribunal add {dir} sample --input samples.txt --lines");
    say!("  tribunal check {dir}{candidate}\n  tribunal fuzz {dir}{candidate}");
}

fn under_cargo_test(suite: &Suite) {
    let (takes, adapter) = match suite.config.io.input {
        Encoding::Text => ("&str", "text"),
        Encoding::Json if suite.config.io.output == Encoding::Json => ("T", "json"),
        Encoding::Bytes | Encoding::Json => ("&[u8]", "bytes"),
    };
    let returns = match suite.config.io.output {
        Encoding::Json if adapter == "json" => "Result<U, E>, for serde types T and U",
        Encoding::Json => "tribunal::Json<T>, or a Result of that",
        Encoding::Text => "String, or a Result of that",
        Encoding::Bytes => "Vec<u8>, or a Result of that",
    };
    let dir = escape::prose(format!("{:?}", suite.dir.to_string_lossy()));
    say!(
        r#"
{STRONG}For one `cargo test` per case{STRONG:#}, add to Cargo.toml, with the path of your clone of Tribunal:

  [dev-dependencies]
  tribunal = {{ path = "../tribunal/harness" }}

  [[test]]
  name = "conformance"
  harness = false

and write tests/conformance.rs:

  use tribunal::{{Closure, Runner}};

  fn main() -> std::process::ExitCode {{
      // Your function is fn({takes}) -> {returns}. Err means rejected.
      Runner::new().suite({dir}, Closure::{adapter}(my_crate::port)).run()
  }}"#
    );
}
