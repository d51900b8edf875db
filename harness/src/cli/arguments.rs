//! The arguments that several verbs share.

use std::num::NonZeroUsize;
use std::time::Duration;

use clap::{Args, ColorChoice};
use tribunal_bridge::PythonTarget;

use crate::console;
use crate::suite::duration;
use crate::target::Candidate;
use crate::util::{Context, Result, refuse};

#[derive(Args)]
#[command(next_help_heading = "Common options")]
pub struct Common {
    /// How many cases to run at once [default: one for each core]
    #[arg(short, long, global = true, value_name = "N", value_parser = console::positive::<NonZeroUsize>)]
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
    /// Sets the colour choice, and gives the context for the rest.
    pub fn apply(self) -> Result<Context> {
        let colour = match self.color {
            ColorChoice::Auto => anstream::ColorChoice::Auto,
            ColorChoice::Always => anstream::ColorChoice::Always,
            ColorChoice::Never => anstream::ColorChoice::Never,
        };
        colour.write_global();
        let mut context = console::context()?;
        context.jobs = self.jobs.map_or(context.jobs, usize::from);
        context.timeout = self.timeout;
        context.embed |= self.embed;
        context.reveal |= self.reveal;
        context.on_progress(console::progress::listener());
        context.validated()
    }
}

#[derive(Args)]
#[command(next_help_heading = "Candidate [default: the first in suite.toml]")]
pub struct Candidates {
    /// One from suite.toml; repeat it to compare several
    #[arg(long, value_name = "NAME")]
    candidate: Vec<String>,
    /// Every one in suite.toml
    #[arg(long, conflicts_with = "candidate")]
    all: bool,
    /// One of the suite's negative controls
    #[arg(long, value_name = "NAME")]
    control: Option<String>,
    /// A Python function or class, or with `io = "values"` a whole module
    #[arg(long, value_name = "FILE:FUNCTION")]
    python: Option<PythonTarget>,
    /// A Python of its own for that, such as another virtualenv's
    #[arg(long, value_name = "PATH", requires = "python")]
    interpreter: Option<String>,
    /// The Rust closure that this test target gives for the suite
    #[arg(long, value_name = "NAME")]
    test: Option<String>,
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
    pub fn given(self) -> Vec<Candidate> {
        let mut seen = std::collections::HashSet::new();
        let named = self.candidate.into_iter().filter(|name| seen.insert(name.clone())).map(Candidate::named);
        let kind = if self.worker { Candidate::worker } else { Candidate::command };
        let program = Some(self.program).filter(|words| !words.is_empty()).map(kind);
        let python = self
            .python
            .map(|it| self.interpreter.into_iter().fold(Candidate::python(it), Candidate::with_interpreter));
        let named = self.all.then(Candidate::all).into_iter().chain(named);
        let all = named.chain(self.control.map(Candidate::control)).chain(python);
        let all = all.chain(self.test.map(Candidate::test)).chain(program);
        all.map(|candidate| if self.calls_oracle { candidate.calling_oracle() } else { candidate }).collect()
    }

    /// For a verb that takes one at most.
    pub fn single(self) -> Result<Option<Candidate>> {
        let mut given = self.given();
        if given.len() > 1 {
            refuse!("this command takes one candidate at a time");
        }
        Ok(given.pop())
    }
}
