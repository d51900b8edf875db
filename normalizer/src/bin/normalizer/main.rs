//! The `normalizer` command: one input to one line, or a worker that answers many.

mod args;
mod escape;
mod explain;
mod hint;
mod input;
mod worker;

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use clap::Parser;
use tribunal_normalizer::catalog::{self, Fixture};
use tribunal_normalizer::{context, preview};

use args::{Cli, Contract};
use explain::Explanation;
use input::Input;

const REJECTED: u8 = 1;
const COULD_NOT_RUN: u8 = 2;

fn main() -> ExitCode {
    let (message, code) = match run(Cli::parse().contract) {
        Ok(None) => return ExitCode::SUCCESS,
        Ok(Some(explanation)) => (format!("rejected: {explanation}"), REJECTED),
        Err(error) => (format!("error: {error:#}"), COULD_NOT_RUN),
    };
    // If stderr is closed too, the exit code is all that can be said.
    _ = writeln!(io::stderr(), "{message}");
    ExitCode::from(code)
}

/// Prints the contract's line. Returns its explanation if it is an error line.
fn run(contract: Contract) -> Result<Option<Explanation>> {
    let mut line = Vec::new();
    let explanation = match contract {
        Contract::Catalog { enrich, fixture, source } => {
            let fixture = fixture.as_deref().map(load_fixture).transpose()?.unwrap_or_default();
            if source.worker {
                return worker::catalog(fixture).map(|()| None);
            }
            let mut normalizer =
                if enrich { catalog::Normalizer::enriching(fixture) } else { catalog::Normalizer::new() };
            let input = Input::read(source.input.as_deref(), catalog::MAX_INPUT_BYTES)?;
            normalizer.normalize(&input.bytes, &mut line).err().map(|why| Explanation::catalog(&input, &why))
        }
        Contract::Context { source } if source.worker => return worker::context().map(|()| None),
        Contract::Context { source } => {
            let input = Input::read(source.input.as_deref(), context::MAX_INPUT_BYTES)?;
            let result = context::Normalizer::new().normalize(&input.bytes, &mut line);
            result.err().map(|why| Explanation::context(&input, &why))
        }
        Contract::Preview { source, .. } if source.worker => return worker::preview().map(|()| None),
        Contract::Preview { absent: true, html, .. } => {
            preview::Normalizer::new().html(html).absent(&mut line);
            None
        }
        Contract::Preview { html, source, .. } => {
            let input = Input::read(source.input.as_deref(), preview::MAX_INPUT_BYTES)?;
            let result = preview::Normalizer::new().html(html).normalize(&input.bytes, &mut line);
            result.err().map(|why| Explanation::preview(&input, &why))
        }
    };
    let mut stdout = io::stdout();
    match stdout.write_all(&line).and_then(|()| stdout.flush()) {
        // A reader that leaves early, such as `head`, has all that it wants.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(error).context("cannot write to stdout")
        }
        _ => Ok(explanation),
    }
}

fn load_fixture(path: &Path) -> Result<Fixture> {
    let file = Input::read_file(path, catalog::MAX_FIXTURE_BYTES)?;
    match Fixture::from_json(&file.bytes) {
        Ok(fixture) => Ok(fixture),
        Err(error) => bail!("bad fixture: {}", Explanation::fixture(&file, &error)),
    }
}
