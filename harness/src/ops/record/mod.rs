//! `record`: runs any Python command, and adds the calls that it makes to the oracle as cases.

mod calls;
mod histories;
mod select;
mod stand_ins;

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::Path;
use std::time::Duration;

use calls::RecordedCalls;
use tribunal_bridge::record::Recording;
use tribunal_bridge::{Program, Request};

use super::curate::{NewCase, OnObjection, add_found};
use super::narrowing::{self, Narrowing};
use crate::report::{Problem, RecordReport};
use crate::suite::lock::Corpus;
use crate::suite::{Case, Suite};
use crate::target::oracle_function;
use crate::util::{Error, Progress, Result, Status, Stop, escape, refuse};

/// The published manifest that new cases go to.
const MANIFEST: &str = "recorded";
/// Recorded calls come in thousands that are much alike, so a sample of them shows what is unstable.
const REPETITION_TIME: Duration = Duration::from_secs(2);

/// Which calls to keep.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RecordOptions {
    /// Keep every distinct call. The default is 200 for each function, and then those that reach something new.
    pub all: bool,
    /// The names to keep to, such as `f` or `Class.method`. The default is all.
    pub only: Vec<String>,
    /// Those to leave out, beside the ones that `skip` under `[fuzz]` names.
    pub skips: Vec<String>,
    /// Let the calls have their side effects again as they are replayed, as `side_effects = true` under `[fuzz]` does.
    pub side_effects: bool,
}

/// Runs a command in the current folder, with this process's own streams. Its calls of the oracle become published
/// cases, with their answers from the oracle, even if it fails.
///
/// ```no_run
/// use tribunal::ops::{RecordOptions, record};
///
/// let report = record(&tribunal::Suite::open("suite")?, &["pytest".into()], &RecordOptions::default())?;
/// println!("{} cases were added", report.addition.added.len());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn record(suite: &Suite, command: &[OsString], options: &RecordOptions) -> Result<RecordReport> {
    let suite =
        &suite.for_made_up_calls(options.side_effects).narrowed(&options.only, &options.skips).ready()?;
    let recording = begin(suite)?;
    Corpus::load(suite, None)?.lock.require(suite)?;
    let narrowing = Narrowing::of(suite)?;
    let command_code = run(suite, &recording, command)?;
    // The calls of a command that was interrupted are kept. It may have had the signal a moment before we do.
    let mut suite = suite.clone();
    if suite.context.cancel.is_requested() || command_code == Status::Interrupted.code() {
        suite.context.cancel = suite.context.cancel.renewed();
    }
    let stop = Stop::new(&suite.context.cancel, None);
    let mut report = match stop.interrupting(|| false, || keep(&suite, &recording, &narrowing, options)) {
        Ok(report) => report,
        Err(_) if stop.is_cancelled() => return Err(Error::Cancelled),
        Err(error) => RecordReport { problems: vec![error.into()], ..RecordReport::default() },
    };
    if report.addition.added.is_empty()
        && report.known + report.passed_over == 0
        && report.problems.is_empty()
    {
        report.problems.push(why_nothing(&suite, &report).into());
    }
    Ok(RecordReport { command_code, ..report })
}

pub(super) fn why_nothing(suite: &Suite, report: &RecordReport) -> Error {
    let target = suite.config.oracle.python.as_ref().expect("it was recorded");
    let advice = if report.skipped.is_empty()
        && report.out_of_scope == 0
        && report.addition.withheld.is_empty()
    {
        format!(
            "the command made no call of {target} that could be seen. It must import that, in Python 3.9 or later, and pass PYTHONPATH on"
        )
    } else {
        format!("none of the command's calls of {target} can be a case")
    };
    Error::Usage(format!("nothing was recorded: {advice}"))
}

impl RecordReport {
    /// That of the recording alone. It is no success to have heard no call.
    pub fn status(&self) -> Status {
        Problem::worst(&self.problems)
    }

    /// The command's own exit code if it failed, and otherwise that of the recording.
    pub fn exit_code(&self) -> u8 {
        if self.command_code == 0 { self.status().code() } else { self.command_code }
    }
}

pub(super) fn begin(suite: &Suite) -> Result<Recording> {
    suite.require_oracle("in Python, to record the calls of")?;
    let Some(function) = oracle_function(suite)? else {
        refuse!(
            "the calls of the oracle of {} cannot be recorded: it is not given as python = \"FILE:FUNCTION\"",
            suite.name
        );
    };
    Recording::new(function).map_err(Error::running("the recording"))
}

pub(super) fn run(suite: &Suite, recording: &Recording, command: &[OsString]) -> Result<u8> {
    let Some((name, arguments)) = command.split_first() else {
        refuse!("give the command to record after `--`")
    };
    let path = Program::locate(name, Path::new(".")).map_err(Error::running("the command"))?;
    suite.context.announce(Progress::KeepsResults);
    let run = || recording.run(Program::new(path, arguments, ".".into()));
    Stop::new(&suite.context.cancel, None).interrupting(|| false, run).map_err(Error::running("the command"))
}

/// Adds the calls as cases.
fn keep(
    suite: &Suite,
    recording: &Recording,
    narrowing: &Narrowing,
    options: &RecordOptions,
) -> Result<RecordReport> {
    let corpus = Corpus::load(suite, None)?;
    let published = Vec::from_iter(corpus.cases.iter().filter(|case| !case.is_hidden()));
    let (cases, mut report) = choose(suite, recording, narrowing, &published, options)?;
    add(suite, cases, &mut report).map(|()| report)
}

/// The calls that are worth adding to the `published` cases, and the report so far.
pub(super) fn choose(
    suite: &Suite,
    recording: &Recording,
    narrowing: &Narrowing,
    published: &[&Case],
    options: &RecordOptions,
) -> Result<(Vec<NewCase>, RecordReport)> {
    let RecordedCalls { requests: mut new, skipped, out_of_scope, is_full } =
        RecordedCalls::read(suite, recording, narrowing.sieve.as_ref())?;
    // The cases are run to see what they reach, so those of skipped names are left out as well.
    let published = &Vec::from_iter(published.iter().copied().filter(|case| narrowing.has(&case.request)));
    let known = HashSet::<&Request>::from_iter(published.iter().map(|case| &case.request));
    let distinct = new.len();
    new.retain(|(request, _)| !known.contains(request));
    let requests = Vec::from_iter(new.iter().map(|(request, _)| request.clone()));
    let mut is_kept =
        if options.all { vec![true; new.len()] } else { select::by_share(suite, published, &requests)? };
    // The calls cannot be heard again, so those that are chosen by now are kept even if this fails.
    let failure = select::add_what_is_new(suite, published, &requests, &mut is_kept).err();

    let case = |((request, test), _): (&(Request, String), _)| {
        let note = if test.is_empty() { "Recorded.".to_owned() } else { format!("Recorded from {test}") };
        NewCase::found(&select::first_name(suite, request).unwrap_or_default(), request, note)
    };
    let cases = Vec::from_iter(new.iter().zip(is_kept).filter(|(_, is_kept)| *is_kept).map(case));
    let report = RecordReport {
        distinct,
        known: distinct - new.len(),
        passed_over: new.len() - cases.len(),
        share: select::SHARE,
        skipped: skipped.into_iter().map(|(reason, count)| (escape::prose(reason), count)).collect(),
        names: narrowing::describe(&suite.scope),
        out_of_scope,
        is_cut_short: is_full,
        enforcer: suite.confinement.enforcer(),
        problems: failure.into_iter().map(Problem::from).collect(),
        ..RecordReport::default()
    };
    Ok((cases, report))
}

/// Adds the chosen calls as cases, and says in the report how that went.
pub(super) fn add(suite: &Suite, cases: Vec<NewCase>, report: &mut RecordReport) -> Result<()> {
    let mut suite = suite.clone();
    suite.context.repetition_time = suite.context.repetition_time.min(REPETITION_TIME);
    report.addition = add_found(&suite, cases, MANIFEST, OnObjection::LeaveOut, None)?;
    for objection in &report.addition.left_out {
        let side = objection.detail.iter().flat_map(|it| &it.sides).find(|side| side.output.is_none());
        let reason =
            side.map_or(objection.reason.clone(), |side| format!("{} ({})", objection.reason, side.outcome));
        *report.skipped.entry(escape::prose(reason)).or_default() += 1;
    }
    Ok(())
}
