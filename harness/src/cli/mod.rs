//! The command line. Each verb is one thin file over the library.

mod add;
mod arguments;
mod check;
mod compare;
mod completions;
mod controls;
mod coverage;
mod diff;
mod freeze;
mod fuzz;
mod init;
mod inputs;
mod mutate;
mod publish;
mod record;
mod report;
mod serve_pytest;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::console::exit::{Exit, finish, unless_output_is_lost};
use crate::console::output;
use crate::util::Result;

/// Tests that a port gives exactly the answers of its original.
#[derive(Parser)]
#[command(name = "tribunal", version, after_help = EXIT_CODES)]
struct Cli {
    #[command(subcommand)]
    verb: Verb,
    #[command(flatten)]
    common: arguments::Common,
}

const EXIT_CODES: &str = "\
Exit codes:
  0  all is well
  1  a finding: a candidate differs or faults, a control or mutant survives, a requirement has no case
  2  it could not run
  3  the suite is not to be trusted: its lock does not match, or its oracle fails a frozen case";

#[derive(Subcommand)]
enum Verb {
    Compare(compare::Arguments),
    Check(check::Arguments),
    Diff(diff::Arguments),
    Add(add::Arguments),
    Record(record::Arguments),
    Freeze(freeze::Arguments),
    Controls(controls::Arguments),
    Coverage(coverage::Arguments),
    Fuzz(fuzz::Arguments),
    Mutate(mutate::Arguments),
    Init(init::Arguments),
    Report(report::Arguments),
    Completions(completions::Arguments),
    ServePytest(serve_pytest::Arguments),
}

/// The whole of the `tribunal` program.
pub fn main() -> ExitCode {
    match Cli::try_parse() {
        Ok(cli) => run(cli).unwrap_or_else(|error| finish(Err(error))),
        Err(mistake) if mistake.use_stderr() => mistake.exit(),
        Err(help) => {
            output::record(help.print());
            unless_output_is_lost(ExitCode::SUCCESS)
        }
    }
}

fn run(Cli { verb, common }: Cli) -> Result<ExitCode> {
    let context = &common.apply()?;
    Ok(finish(match verb {
        // What these two print is another program's, or is read by one.
        Verb::Record(arguments) => return record::run(arguments, context).map(unless_output_is_lost),
        Verb::ServePytest(arguments) => serve_pytest::run(arguments, context).map(|it| Exit::new(it, true)),
        Verb::Compare(arguments) => compare::run(arguments, context),
        Verb::Check(arguments) => check::run(arguments, context),
        Verb::Diff(arguments) => diff::run(arguments, context),
        Verb::Add(arguments) => add::run(arguments, context).map(Exit::from),
        Verb::Freeze(arguments) => freeze::run(arguments, context).map(Exit::from),
        Verb::Controls(arguments) => controls::run(arguments, context),
        Verb::Coverage(arguments) => coverage::run(arguments, context),
        Verb::Fuzz(arguments) => fuzz::run(arguments, context),
        Verb::Mutate(arguments) => mutate::run(arguments, context),
        Verb::Init(arguments) => init::run(arguments, context).map(Exit::from),
        Verb::Report(arguments) => report::run(arguments, context),
        Verb::Completions(arguments) => completions::run(arguments).map(Exit::from),
    }))
}
