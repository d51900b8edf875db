//! Any program as an implementation: one process per request, stdin to stdout.

mod crash;
mod exit_rules;

use std::collections::VecDeque;
use std::process::ExitStatus;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use crash::Stderr;
pub use exit_rules::ExitRules;

use crate::confinement::Supervisor;
use crate::log::tail;
use crate::process::{Process, TICK};
use crate::restart_limit::RestartLimit;
use crate::timer::{Failure, Timer};
use crate::{
    Answer, Error, Fault, FaultKind, Implementation, MAX_OUTPUT, OptionValue, Options, Outcome, Program,
    Request, load,
};

/// How long the pipes may stay open after the program has exited.
const LINGER: Duration = Duration::from_millis(500);

/// Runs a program once per request. Options become `--name` or `--name value` after its arguments.
pub struct Command {
    program: Program,
    rules: ExitRules,
    timeout: Duration,
    restart_limit: RestartLimit,
    /// For a confined program: those that have no process to look after at present.
    supervisors: Mutex<Vec<Supervisor>>,
}

impl Command {
    /// A command that has `timeout` for each request, start-up included.
    pub fn new(program: Program, rules: ExitRules, timeout: Duration) -> Self {
        Self {
            program,
            rules,
            timeout,
            restart_limit: RestartLimit::default(),
            supervisors: Mutex::default(),
        }
    }

    fn answer(&self, request: &Request) -> Result<Answer, Error> {
        let mut tries = 0;
        let attempt = || {
            // Many threads may have waited to confirm a timeout, and the first few have settled it.
            if let Some(Outcome::Fault(fault)) = self.restart_limit.exhausted() {
                return Ok(Ended::without_running(fault));
            }
            tries += 1;
            let mut command = self.program.command();
            command.args(arguments(&request.options));
            let idle = self.supervisors.lock().unwrap().pop();
            let supervisor = idle.map_or_else(|| Supervisor::of(&self.program), |idle| Ok(Some(idle)))?;
            let mut process = Process::spawn(&mut command, supervisor)?;
            let ended = run(&mut process, &request.input, self.timeout);
            // What is left of a process that was ended early could still have questions.
            self.supervisors.lock().unwrap().extend(process.supervisor.take().filter(|_| ended.has_exited));
            Ok(ended)
        };
        let Ended { stdout, stderr, status, time, files_left, .. } = load::retry_alone(attempt, may_be_load)?;
        let outcome = match stdout {
            Ok(stdout) => {
                let given = self.program.args.iter().map(|word| word.to_string_lossy().into_owned());
                let arguments = given.chain(arguments(&request.options)).collect();
                self.rules.outcome(status, stdout, &Stderr::new(&stderr, &request.input, arguments))
            }
            Err(failure) => Outcome::Fault(failure.fault),
        };
        if outcome.is_answer() || outcome.imposed_fault().is_some() {
            self.restart_limit.answered();
        } else {
            (0..tries).for_each(|_| self.restart_limit.died(time));
        }
        Ok(Answer { files_left, ..Answer::new(outcome, tail(&stderr).to_vec()) })
    }
}

impl Implementation for Command {
    fn run(&self, requests: &[Request], each: &mut dyn FnMut(usize, Answer)) -> Result<(), Error> {
        let mut pending: VecDeque<usize> = (0..requests.len()).collect();
        while let Some(index) = pending.pop_front() {
            match self.restart_limit.exhausted() {
                Some(fault) => each(index, fault.into()),
                None => {
                    each(index, self.answer(&requests[index])?);
                    self.restart_limit.try_elsewhere(&mut pending);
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

/// What came of one process.
struct Ended {
    stdout: Result<Vec<u8>, Failure>,
    /// All of it is judged: a message that quotes a long input would push its own start out of a log.
    stderr: Vec<u8>,
    status: ExitStatus,
    time: Duration,
    /// Whether it ended by itself.
    has_exited: bool,
    files_left: Option<u64>,
}

impl Ended {
    fn without_running(fault: Fault) -> Self {
        let (status, time) = Default::default();
        Self {
            stdout: Err(fault.into()),
            stderr: Vec::new(),
            status,
            time,
            has_exited: false,
            files_left: None,
        }
    }
}

fn run(process: &mut Process, input: &[u8], timeout: Duration) -> Ended {
    let (start, mut stderr) = (Instant::now(), Vec::new());
    let mut stdout = communicate(process, input, timeout, &mut stderr);
    let has_exited = stdout.is_ok();
    if let Some(fault) = process.take_fault() {
        stdout = Err(fault.into());
    }
    stdout.iter_mut().chain([&mut stderr]).for_each(|bytes| process.mask(bytes));
    let status = process.finish();
    let files_left = process.supervisor.as_mut().and_then(Supervisor::reset_folder);
    Ended { stdout, stderr, status, time: start.elapsed(), has_exited, files_left }
}

fn may_be_load(result: &Result<Ended, Error>) -> bool {
    match result {
        Ok(ended) => ended.stdout.as_ref().is_err_and(|failure| failure.may_be_load),
        Err(error) => load::is_shortage(error),
    }
}

/// Feeds the process its input and gathers its stdout, until it has exited and both its pipes have ended.
fn communicate(
    process: &mut Process,
    mut input: &[u8],
    timeout: Duration,
    stderr: &mut Vec<u8>,
) -> Result<Vec<u8>, Failure> {
    let mut timer = Timer::new(Instant::now(), timeout);
    let mut lingering: Option<Timer> = None;
    let mut stdout = Vec::new();
    while process.stdout_is_open() || process.stderr_is_open() {
        crate::cancel::check()?;
        match &mut lingering {
            Some(timer) => timer.check(process).map_err(|failure| Failure {
                fault: Fault::new(FaultKind::Protocol, "it exited, but left a child that holds its pipes"),
                ..failure
            })?,
            None => {
                timer.check(process)?;
                lingering = process.has_exited().then(|| Timer::new(Instant::now(), LINGER));
            }
        }
        input = &input[process.send(input)..];
        if input.is_empty() {
            process.close_stdin();
        }
        process.wait_for_pipes(true);
        process.answer_question();
        process.check_confinement()?;
        stdout.extend_from_slice(process.read_stdout());
        stderr.extend_from_slice(process.read_stderr());
        if stdout.len() > MAX_OUTPUT {
            return Err(Fault::flood("output").into());
        } else if stderr.len() > MAX_OUTPUT {
            return Err(Fault::flood("stderr").into());
        }
    }
    process.close_stdin();
    while !process.exits_within(TICK) {
        crate::cancel::check()?;
        timer.check(process)?;
        process.check_confinement()?;
    }
    Ok(stdout)
}

/// Runs a tool that takes no input, and gives its stdout, or else the reason with its stderr.
pub(crate) fn capture(command: &mut std::process::Command, timeout: Duration) -> Result<Vec<u8>, String> {
    let attempt = || Ok(run(&mut Process::spawn(command, None)?, &[], timeout));
    let Ended { stdout, stderr, status, .. } =
        load::retry_alone(attempt, may_be_load).map_err(|error| error.to_string())?;
    let reason = match stdout {
        Ok(stdout) if status.success() => return Ok(stdout),
        Ok(_) => format!("it ended with {status}"),
        Err(failure) => failure.fault.message,
    };
    Err(format!("{reason}\n{}", String::from_utf8_lossy(tail(&stderr))).trim_end().to_owned())
}
