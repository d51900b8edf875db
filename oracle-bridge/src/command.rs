//! Any program as an implementation: one process per request, stdin to stdout.

use std::collections::VecDeque;
use std::process::ExitStatus;
use std::time::{Duration, Instant};

use memchr::memmem;
use regex_lite::Regex;

use crate::log::tail;
use crate::patience::Patience;
use crate::process::Process;
use crate::{
    Answer, Error, Fault, FaultKind, Implementation, MAX_LOG, MAX_OUTPUT, OptionValue, Options, Outcome,
    Program, Request,
};

/// How long the pipes may stay open after the program has exited.
const LINGER: Duration = Duration::from_millis(500);

/// What a command's exit code means. Any code not listed is a crash.
#[derive(Clone, Debug)]
pub struct ExitRules {
    /// Codes that mean "stdout is the answer".
    pub accept: Vec<i32>,
    /// Codes that mean "input rejected".
    pub reject: Vec<i32>,
    /// What stderr must hold for such a code to be a rejection.
    pub reject_stderr: Option<Regex>,
}

impl Default for ExitRules {
    fn default() -> Self {
        Self { accept: vec![0], reject: Vec::new(), reject_stderr: None }
    }
}

impl ExitRules {
    fn outcome(&self, status: ExitStatus, stdout: Vec<u8>, stderr: &[u8]) -> Outcome {
        let crash = |why: &str| Outcome::fault(FaultKind::Crash, format!("it ended with {status}{why}"));
        match status.code() {
            Some(code) if self.reject.contains(&code) => {
                let message = String::from_utf8_lossy(stderr);
                let line = message.lines().last().unwrap_or_default();
                // A traceback quotes source code, and every exception is some `Error`. So only its last line
                // counts, and only a match that starts a word.
                let starts_word =
                    |found: regex_lite::Match<'_>| !line[..found.start()].ends_with(char::is_alphanumeric);
                let is_rejection = |pattern: &Regex| {
                    if has_traceback(stderr) {
                        pattern.find_iter(line).any(starts_word)
                    } else {
                        pattern.is_match(&message)
                    }
                };
                if self.reject_stderr.as_ref().is_none_or(is_rejection) {
                    Outcome::Rejected(line[..line.floor_char_boundary(MAX_LOG)].to_owned())
                } else {
                    crash(", and stderr does not match `reject_stderr`")
                }
            }
            // A contract may use exit code 1 for an answer, and so does Python for a crash.
            Some(1) if has_traceback(stderr) => crash(" and a Python traceback"),
            Some(code) if self.accept.contains(&code) => Outcome::Output(stdout),
            Some(_) => crash(", which is in neither `accept_exit` nor `reject_exit`"),
            None => crash(""),
        }
    }
}

fn has_traceback(stderr: &[u8]) -> bool {
    memmem::find_iter(stderr, "Traceback (most recent call last):\n")
        .any(|at| at == 0 || stderr[at - 1] == b'\n')
}

/// Runs a program once per request. Options become `--name` or `--name value` after its arguments.
pub struct Command {
    program: Program,
    rules: ExitRules,
    timeout: Duration,
    patience: Patience,
}

impl Command {
    /// A command that has `timeout` for each request, start-up included.
    pub fn new(program: Program, rules: ExitRules, timeout: Duration) -> Self {
        Self { program, rules, timeout, patience: Patience::default() }
    }

    fn answer(&self, request: &Request) -> Result<Answer, Error> {
        let start = Instant::now();
        let mut process = Process::spawn(self.program.command().args(arguments(&request.options)))?;
        // All of stderr is judged: a message that quotes a long input would push its own start out of a log.
        let mut stderr = Vec::new();
        let stdout = communicate(&mut process, &request.input, self.timeout, &mut stderr);
        let status = process.finish();
        let outcome =
            stdout.map_or_else(Outcome::Fault, |stdout| self.rules.outcome(status, stdout, &stderr));
        if outcome.is_answer() {
            self.patience.answered();
        } else {
            self.patience.died(start.elapsed());
        }
        Ok(Answer::new(outcome, tail(&stderr).to_vec()))
    }
}

impl Implementation for Command {
    fn run(&self, requests: &[Request], each: &mut dyn FnMut(usize, Answer)) -> Result<(), Error> {
        let mut pending: VecDeque<usize> = (0..requests.len()).collect();
        while let Some(index) = pending.pop_front() {
            match self.patience.exhausted() {
                Some(fault) => each(index, fault.into()),
                None => {
                    each(index, self.answer(&requests[index])?);
                    self.patience.try_elsewhere(&mut pending);
                }
            }
        }
        Ok(())
    }
}

fn arguments(options: &Options) -> impl Iterator<Item = String> {
    options.values().iter().flat_map(|(name, value)| match value {
        OptionValue::Boolean(false) => vec![],
        OptionValue::Boolean(true) => vec![format!("--{name}")],
        // As an argument of its own, such a value would be taken for a flag.
        OptionValue::String(text) if text.starts_with('-') => vec![format!("--{name}={text}")],
        _ => vec![format!("--{name}"), value.to_string()],
    })
}

/// Feeds the process its input and gathers its stdout, until it has exited and both its pipes have ended.
fn communicate(
    process: &mut Process,
    mut input: &[u8],
    timeout: Duration,
    stderr: &mut Vec<u8>,
) -> Result<Vec<u8>, Fault> {
    let start = Instant::now();
    let mut exited_at = None;
    let mut stdout = Vec::new();
    while process.stdout_is_open() || process.stderr_is_open() {
        crate::cancel::check()?;
        if exited_at.is_some_and(|at: Instant| at.elapsed() > LINGER) {
            return Err(Fault::new(FaultKind::Protocol, "it exited, but left a child that holds its pipes"));
        } else if exited_at.is_none() && process.has_exited() {
            exited_at = Some(Instant::now());
        } else if exited_at.is_none() && start.elapsed() > timeout {
            return Err(Fault::timeout(timeout));
        }
        input = &input[process.send(input)..];
        if input.is_empty() {
            process.close_stdin();
        }
        process.wait_for_pipes(true);
        stdout.extend_from_slice(process.read_stdout());
        stderr.extend_from_slice(process.read_stderr());
        if stdout.len() > MAX_OUTPUT {
            return Err(Fault::flood("output"));
        } else if stderr.len() > MAX_OUTPUT {
            return Err(Fault::flood("stderr"));
        }
    }
    process.close_stdin();
    if process.exits_within(timeout.saturating_sub(start.elapsed())) {
        Ok(stdout)
    } else {
        Err(Fault::timeout(timeout))
    }
}

/// Runs a tool that takes no input, and gives its stdout, or else the reason with its stderr.
pub(crate) fn capture(command: &mut std::process::Command, timeout: Duration) -> Result<Vec<u8>, String> {
    let mut process = Process::spawn(command).map_err(|error| error.to_string())?;
    let mut stderr = Vec::new();
    let result = communicate(&mut process, &[], timeout, &mut stderr);
    let reason = match (result, process.finish()) {
        (Ok(stdout), status) if status.success() => return Ok(stdout),
        (Ok(_), status) => format!("it ended with {status}"),
        (Err(fault), _) => fault.message,
    };
    Err(format!("{reason}\n{}", String::from_utf8_lossy(tail(&stderr))).trim_end().to_owned())
}
