//! `tribunal record`

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use crate::console::output::{print_problems, remark};
use crate::console::search::SkipFlag;
use crate::ops;
use crate::render;
use crate::suite::Suite;
use crate::util::{Context, Result};

/// Run any Python command, and add the calls that it makes to the oracle as cases
#[derive(clap::Args)]
#[command(after_help = "\
The command's output and exit code are its own. What was recorded is said on stderr.

Examples:
  tribunal record suite -- pytest -n 4
  tribunal record suite --all -- python3 app.py input.csv")]
pub struct Arguments {
    /// The suite's folder
    suite: PathBuf,
    /// Keep every distinct call [default: 200 for each function, and then those that reach something new]
    #[arg(long)]
    all: bool,
    /// Keep to this: f, Class, Class.method, f.parameter or Class.method.parameter; may be repeated
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    only: Vec<String>,
    #[command(flatten)]
    skip: SkipFlag,
    /// Let the calls, as they are replayed, change files, use the network and reach other processes
    #[arg(long)]
    side_effects: bool,
    /// The command, which may start any number of Python processes
    #[arg(last = true, required = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

pub fn run(arguments: Arguments, context: &Context) -> Result<ExitCode> {
    let suite = Suite::open_with(&arguments.suite, context)?;
    let options = ops::RecordOptions {
        all: arguments.all,
        only: arguments.only,
        skips: arguments.skip.skip,
        side_effects: arguments.side_effects,
    };
    let report = ops::record(&suite, &arguments.command, &options)?;
    render::record::report(&report, true).lines().for_each(remark);
    print_problems(&report.problems);
    Ok(report.exit_code().into())
}
