//! The arguments that several verbs share.

use std::num::NonZeroUsize;
use std::time::Duration;

use clap::{Args, ColorChoice};
use tribunal_bridge::PythonTarget;

use crate::Result;
use crate::error::refuse;
use crate::party::Choice;
use crate::settings::Settings;
use crate::suite::{Definition, duration};

#[derive(Args)]
#[command(next_help_heading = "Common options")]
pub struct Common {
    /// How many cases to run at once [default: one for each core]
    #[arg(short, long, global = true, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// The deadline for one case, such as 10s, in place of the suite's own
    #[arg(long, global = true, value_name = "TIME", value_parser = duration)]
    timeout: Option<Duration>,
    /// Run a Python oracle in this process (needs the `embed` feature) [env: TRIBUNAL_EMBED=1]
    #[arg(long, global = true)]
    embed: bool,
    /// Show hidden cases' names, inputs and outputs [env: TRIBUNAL_REVEAL=1]
    #[arg(long, global = true)]
    reveal: bool,
    /// When to use colour; `auto` follows NO_COLOR and pipes
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    color: ColorChoice,
}

impl Common {
    /// Sets the colour choice, and gives the other settings.
    pub fn apply(self) -> Result<Settings> {
        let colour = match self.color {
            ColorChoice::Auto => anstream::ColorChoice::Auto,
            ColorChoice::Always => anstream::ColorChoice::Always,
            ColorChoice::Never => anstream::ColorChoice::Never,
        };
        colour.write_global();
        let usual = Settings::from_environment()?;
        let (embed, reveal) = (self.embed || usual.embed, self.reveal || usual.reveal);
        Settings { jobs: self.jobs.map_or(usual.jobs, usize::from), timeout: self.timeout, embed, reveal }
            .validated()
    }
}

#[derive(Args)]
#[command(next_help_heading = "Candidate [default: the first in suite.toml]")]
pub struct Candidates {
    /// One from suite.toml; repeat it to compare several
    #[arg(long, value_name = "NAME")]
    candidate: Vec<String>,
    /// One of the suite's negative controls
    #[arg(long, value_name = "NAME")]
    control: Option<String>,
    /// A Python function
    #[arg(long, value_name = "FILE:FUNCTION")]
    python: Option<PythonTarget>,
    /// Let that function or PROGRAM call the oracle's own function
    #[arg(long)]
    calls_oracle: bool,
    /// PROGRAM speaks the worker protocol
    #[arg(long, requires = "program")]
    worker: bool,
    /// A program that reads an input on stdin and writes its answer to stdout
    #[arg(last = true, value_name = "PROGRAM")]
    program: Vec<String>,
}

impl Candidates {
    /// Those that the command line gives, which may be none.
    pub fn given(self) -> Vec<Choice> {
        let given = |definition| {
            Choice::Given(Box::new(Definition { calls_oracle: self.calls_oracle, ..definition }))
        };
        let mut seen = std::collections::HashSet::new();
        let names = self.candidate.into_iter().filter(|name| seen.insert(name.clone()));
        let mut choices: Vec<_> = names.map(Choice::Named).collect();
        choices.extend(self.control.map(Choice::Control));
        choices.extend(
            self.python.map(|target| given(Definition { python: Some(target), ..Definition::default() })),
        );
        if !self.program.is_empty() {
            let (worker, command) =
                if self.worker { (Some(self.program), None) } else { (None, Some(self.program)) };
            choices.push(given(Definition { worker, command, ..Definition::default() }));
        }
        choices
    }

    pub fn or_default(self) -> Vec<Choice> {
        Some(self.given()).filter(|choices| !choices.is_empty()).unwrap_or_else(|| vec![Choice::Default])
    }

    /// For a verb that takes only one.
    pub fn single(self) -> Result<Choice> {
        match <[Choice; 1]>::try_from(self.or_default()) {
            Ok([choice]) => Ok(choice),
            Err(_) => refuse!("this command takes one candidate at a time"),
        }
    }
}
