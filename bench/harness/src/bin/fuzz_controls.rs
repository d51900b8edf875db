//! Measures how soon the fuzzer exposes each negative control of a shipped suite.
//!
//! Each search starts from the three cases in `plain/`. They are accepted, in ASCII, and have no escape, no
//! padding, no option and nothing near a limit.

use std::path::Path;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use clap::Parser;
use tribunal::ops::{ControlsOptions, FuzzOptions, controls, fuzz};
use tribunal::{Candidate, Context, Detail, Error, Interpreter, Suite};

/// The share of the searches that must expose their control.
const WANTED_SHARE: f64 = 0.9;

#[derive(Parser)]
struct Arguments {
    #[arg(required = true, value_parser = ["catalog", "context", "preview"])]
    suites: Vec<String>,
    /// Seconds for each search, shrinking included
    #[arg(long, default_value_t = 10)]
    time: u64,
    /// Inputs for each search, in place of a time
    #[arg(long)]
    runs: Option<u64>,
    /// Searches for each control
    #[arg(long, default_value_t = 1)]
    seeds: u64,
    /// These controls alone
    #[arg(long, value_name = "NAME,NAME", value_delimiter = ',')]
    only: Vec<String>,
}

/// A search that got a wrong answer from its control.
struct Exposure {
    elapsed: Duration,
    inputs: u64,
    shrunk: Detail,
}

fn main() -> Result<ExitCode, Error> {
    let (arguments, mut context) = (Arguments::parse(), Context::default());
    (context.jobs, context.python) = (2, Interpreter::from_environment());
    let mut is_enough = true;
    for name in &arguments.suites {
        is_enough &= measure(&Suite::open_with(Path::new("corpus").join(name), &context)?, &arguments)?;
    }
    Ok(ExitCode::from(u8::from(!is_enough)))
}

/// Prints a line for each control, and says whether enough searches succeeded in time.
fn measure(suite: &Suite, arguments: &Arguments) -> Result<bool, Error> {
    let mut names = arguments.only.clone();
    if names.is_empty() {
        names.extend(
            controls(suite, &ControlsOptions::default())?.controls.into_iter().map(|control| control.name),
        );
    }
    let mut exposures = Vec::new();
    for name in &names {
        let searches = (1..=arguments.seeds).map(|seed| search(suite, name, seed, arguments));
        let found: Vec<_> = searches.filter_map(Result::transpose).collect::<Result<_, _>>()?;
        let shortest = found.iter().map(|it| &it.shrunk).min_by_key(|detail| detail.input_length);
        let shortest =
            shortest.map(|it| format!("  {} bytes: {:.60}", it.input_length, it.input)).unwrap_or_default();
        println!("{name:34} {}/{}  {}{shortest}", found.len(), arguments.seeds, describe(&found));
        exposures.extend(found);
    }
    let searches = names.len() as u64 * arguments.seeds;
    println!(
        "{}: exposed in {} of {searches} searches {}",
        suite.name(),
        exposures.len(),
        describe(&exposures)
    );
    Ok(exposures.len() as f64 >= WANTED_SHARE * searches as f64)
}

/// Only a wrong answer counts: a control that merely faults is not exposed.
fn search(suite: &Suite, control: &str, seed: u64, arguments: &Arguments) -> Result<Option<Exposure>, Error> {
    let mut options = FuzzOptions::default();
    options.candidate = Candidate::control(control);
    options.cases = Some(format!("bench/harness/plain/{}.json", suite.name()).into());
    options.time = arguments.runs.is_none().then(|| Duration::from_secs(arguments.time));
    (options.runs, options.seed, options.first) = (arguments.runs, Some(seed), true);
    let start = Instant::now();
    let report = fuzz(suite, &options)?;
    let (elapsed, inputs) = (start.elapsed(), report.tally.inputs());
    if let Some(problem) = report.problems.first() {
        return Err(Error::Usage(problem.message.clone()));
    }
    let finding = report.findings.into_iter().find(|finding| finding.is_wrong_answer);
    let in_time = finding.filter(|_| options.time.is_none_or(|limit| elapsed <= limit));
    Ok(in_time.map(|finding| Exposure { elapsed, inputs, shrunk: finding.detail }))
}

fn describe(exposures: &[Exposure]) -> String {
    let (mut times, mut inputs): (Vec<_>, Vec<_>) =
        exposures.iter().map(|it| (it.elapsed.as_secs_f64(), it.inputs)).unzip();
    times.sort_by(f64::total_cmp);
    inputs.sort_unstable();
    let Some(last) = exposures.len().checked_sub(1) else { return String::new() };
    let [median, worst] =
        [exposures.len() / 2, last].map(|rank| format!("{:4.1}s {:6} inputs", times[rank], inputs[rank]));
    format!("median {median}, worst {worst}")
}
