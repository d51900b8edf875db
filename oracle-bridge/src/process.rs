//! A child in a process group of its own, with pipes that never block. Dropping it kills the group.

use std::io::{self, ErrorKind, Read, Write};
use std::process::{Child, ChildStderr, ChildStdin, ChildStdout, ExitStatus, Stdio};
use std::sync::{Mutex, RwLock};
use std::time::{Duration, Instant};

use crate::confinement::Supervisor;
use crate::platform::{self, Group, Pipes};
use crate::{Error, Fault, Program, usage};

/// The longest wait on the pipes before looking whether the process has exited. A grandchild can hold
/// them open after that.
pub(crate) const TICK: Duration = Duration::from_millis(25);

static GROUPS: Mutex<Vec<Group>> = Mutex::new(Vec::new());
/// Held for reading from a spawn until its group is listed, so that [`kill_all`] misses none.
static SPAWNING: RwLock<()> = RwLock::new(());

/// Kills every process that this crate has started, for a program that is about to exit.
///
/// From then on, a thread that starts or reaps a process blocks, so none reports these deaths as faults.
pub fn kill_all() {
    let (spawning, groups) = (SPAWNING.write().unwrap(), GROUPS.lock().unwrap());
    groups.iter().for_each(|group| group.kill());
    std::mem::forget((spawning, groups));
}

pub(crate) struct Process {
    child: Child,
    stdin: Option<ChildStdin>,
    stdout: Option<ChildStdout>,
    stderr: Option<ChildStderr>,
    buffer: Vec<u8>,
    status: Option<ExitStatus>,
    /// `None` unless it is confined.
    pub supervisor: Option<Supervisor>,
    /// Whether the last wait found a question for the supervisor.
    has_question: bool,
}

impl Process {
    /// Starts a program that answers many requests.
    pub(crate) fn spawn_worker(program: &Program) -> Result<Self, Error> {
        let mut process = Self::spawn(&mut program.command(), Supervisor::of(program)?)?;
        process.supervisor.iter_mut().for_each(Supervisor::expect_calls);
        Ok(process)
    }

    /// With a supervisor, the command is used up.
    pub(crate) fn spawn(
        command: &mut std::process::Command,
        supervisor: Option<Supervisor>,
    ) -> Result<Self, Error> {
        let program = command.get_program().display().to_string();
        Self::try_spawn(command, supervisor).map_err(|cause| Error::Spawn { program, cause })
    }

    fn try_spawn(
        command: &mut std::process::Command,
        mut supervisor: Option<Supervisor>,
    ) -> io::Result<Self> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let spawning = SPAWNING.read().unwrap();
        let mut child = match &mut supervisor {
            Some(supervisor) => {
                supervisor.spawn(std::mem::replace(command, std::process::Command::new("")))?
            }
            None => platform::spawn(command)?,
        };
        GROUPS.lock().unwrap().push(Group::of(&child));
        drop(spawning);
        let (stdin, stdout, stderr) = (child.stdin.take(), child.stdout.take(), child.stderr.take());
        let buffer = vec![0; 64 << 10];
        let process =
            Self { child, stdin, stdout, stderr, buffer, status: None, supervisor, has_question: false };
        process.pipes(true).never_block()?;
        Ok(process)
    }

    fn pipes(&self, with_stdin: bool) -> Pipes<'_> {
        let stdin = self.stdin.as_ref().filter(|_| with_stdin);
        Pipes { stdin, stdout: self.stdout.as_ref(), stderr: self.stderr.as_ref(), ..self.no_pipes() }
    }

    /// For a wait that only a question ends early.
    fn no_pipes(&self) -> Pipes<'_> {
        Pipes { questions: self.supervisor.as_ref().and_then(Supervisor::descriptor), ..Pipes::default() }
    }

    /// Answers the question that the last wait found, if it found one. The caller must first have read any reply that
    /// came before it.
    pub(crate) fn answer_question(&mut self) {
        if std::mem::take(&mut self.has_question) {
            self.supervisor.iter_mut().for_each(Supervisor::answer);
        }
    }

    /// Fails if it is confined and must be killed.
    pub(crate) fn check_confinement(&mut self) -> Result<(), Fault> {
        self.supervisor.as_mut().map_or(Ok(()), Supervisor::check)
    }

    /// Ends a call, and gives the fault that its confinement puts in place of its reply, if there is one.
    pub(crate) fn take_fault(&mut self) -> Option<Fault> {
        self.supervisor.as_mut()?.take_fault()
    }

    /// Makes what it has written independent of the scratch folders that it got.
    pub(crate) fn mask(&self, bytes: &mut [u8]) {
        self.supervisor.iter().for_each(|supervisor| supervisor.mask(bytes));
    }

    /// Writes what fits and says how much that was. Bytes for a closed stdin count as written.
    pub(crate) fn send(&mut self, bytes: &[u8]) -> usize {
        let Some(stdin) = self.stdin.as_mut().filter(|_| !bytes.is_empty()) else { return bytes.len() };
        match stdin.write(bytes) {
            Ok(count) => count,
            Err(error) if is_transient(&error) => 0,
            Err(_) => {
                self.close_stdin();
                bytes.len()
            }
        }
    }

    pub(crate) fn close_stdin(&mut self) {
        self.stdin = None;
    }

    /// Waits until a pipe is ready, for a short while at most.
    pub(crate) fn wait_for_pipes(&mut self, want_to_send: bool) {
        self.has_question = self.pipes(want_to_send).wait(TICK);
    }

    /// Sleeps, unless the process has a question.
    pub(crate) fn nap(&mut self, length: Duration) {
        self.has_question = self.no_pipes().wait(length);
    }

    pub(crate) fn read_stdout(&mut self) -> &[u8] {
        read_ready(&mut self.stdout, &mut self.buffer)
    }

    pub(crate) fn read_stderr(&mut self) -> &[u8] {
        read_ready(&mut self.stderr, &mut self.buffer)
    }

    pub(crate) fn stdout_is_open(&self) -> bool {
        self.stdout.is_some()
    }

    pub(crate) fn stderr_is_open(&self) -> bool {
        self.stderr.is_some()
    }

    pub(crate) fn has_exited(&self) -> bool {
        self.status.is_some() || platform::has_exited(&self.child)
    }

    /// How long it has been ready to run but without a processor, as far as the system says.
    pub(crate) fn time_kept_waiting(&self) -> Duration {
        usage::time_kept_waiting(self.child.id())
    }

    pub(crate) fn exits_within(&mut self, limit: Duration) -> bool {
        self.wait_until(limit, Self::has_exited)
    }

    /// Answers its questions until the condition holds, or for `limit` at most. Gives whether it holds.
    pub(crate) fn wait_until(&mut self, limit: Duration, condition: impl Fn(&Self) -> bool) -> bool {
        let start = Instant::now();
        while !condition(self) {
            if start.elapsed() > limit {
                return false;
            }
            self.nap((start.elapsed() / 4).clamp(Duration::from_micros(10), TICK));
            self.answer_question();
        }
        true
    }

    /// Gives it `limit` to exit, and drops what it says meanwhile. The end of its stderr wakes this thread sooner
    /// than looking now and then would.
    pub(crate) fn wait_for_exit(&mut self, limit: Duration) {
        let start = Instant::now();
        while self.stderr_is_open() && !self.has_exited() && start.elapsed() < limit {
            self.has_question = Pipes { stderr: self.stderr.as_ref(), ..self.no_pipes() }.wait(TICK);
            self.read_stderr();
            self.answer_question();
        }
        self.exits_within(limit.saturating_sub(start.elapsed()));
    }

    /// Kills whatever is left of the group, and says how the process itself ended.
    pub(crate) fn finish(&mut self) -> ExitStatus {
        *self.status.get_or_insert_with(|| {
            let group = Group::of(&self.child);
            group.kill();
            // It may have moved itself to another group.
            let _ = self.child.kill();
            GROUPS.lock().unwrap().retain(|listed| *listed != group);
            platform::reap(&mut self.child)
        })
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.finish();
    }
}

fn is_transient(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted)
}

/// Reads what is there now, and lets go of a pipe that has ended.
fn read_ready<'a>(pipe: &mut Option<impl Read>, buffer: &'a mut [u8]) -> &'a [u8] {
    match pipe.as_mut().map(|pipe| pipe.read(buffer)) {
        Some(Ok(count @ 1..)) => return &buffer[..count],
        Some(Err(error)) if is_transient(&error) => {}
        _ => *pipe = None,
    }
    &[]
}
