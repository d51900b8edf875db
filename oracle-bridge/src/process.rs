//! A child in a process group of its own, with pipes that never block. Dropping it kills the group.

use std::ffi::OsString;
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStderr, ChildStdin, ChildStdout, ExitStatus, Stdio};
use std::sync::{Mutex, RwLock};
use std::time::{Duration, Instant};

use crate::Error;
use crate::platform::{self, Group, Pipes};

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

/// An executable, its arguments and the folder it runs in.
#[derive(Clone, Debug, PartialEq)]
pub struct Program {
    /// The executable.
    pub path: PathBuf,
    /// The arguments after its name.
    pub args: Vec<OsString>,
    /// The working directory.
    pub dir: PathBuf,
    /// Changes to the environment that it inherits: a variable's value, or `None` to remove it.
    pub env: Vec<(OsString, Option<OsString>)>,
}

impl Program {
    /// A program that inherits the environment as it is.
    pub fn new(path: PathBuf, args: impl IntoIterator<Item = impl Into<OsString>>, dir: PathBuf) -> Self {
        Self { path, args: args.into_iter().map(Into::into).collect(), dir, env: Vec::new() }
    }

    /// Finds the executable as a shell in `dir` would: a name with a slash is a path, any other is
    /// looked up on the `PATH`.
    pub fn locate(name: impl AsRef<Path>, dir: &Path) -> Result<PathBuf, Error> {
        let name = name.as_ref();
        let found = if name.as_os_str().as_encoded_bytes().contains(&b'/') {
            Some(dir.join(name)).filter(|path| path.is_file())
        } else {
            std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default())
                .map(|folder| folder.join(name))
                .find(|path| platform::is_executable(path))
        };
        found
            .and_then(|path| std::path::absolute(path).ok())
            .ok_or_else(|| Error::NoProgram(name.display().to_string()))
    }

    pub(crate) fn command(&self) -> std::process::Command {
        let mut command = std::process::Command::new(&self.path);
        command.args(&self.args).current_dir(&self.dir);
        for (name, value) in &self.env {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        command
    }
}

pub(crate) struct Process {
    child: Child,
    stdin: Option<ChildStdin>,
    stdout: Option<ChildStdout>,
    stderr: Option<ChildStderr>,
    scratch: Vec<u8>,
    status: Option<ExitStatus>,
}

impl Process {
    pub(crate) fn spawn(command: &mut std::process::Command) -> Result<Self, Error> {
        Self::try_spawn(command)
            .map_err(|cause| Error::Spawn { program: command.get_program().display().to_string(), cause })
    }

    fn try_spawn(command: &mut std::process::Command) -> io::Result<Self> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let spawning = SPAWNING.read().unwrap();
        let mut child = platform::spawn(command)?;
        GROUPS.lock().unwrap().push(Group::of(&child));
        drop(spawning);
        let (stdin, stdout, stderr) = (child.stdin.take(), child.stdout.take(), child.stderr.take());
        let process = Self { child, stdin, stdout, stderr, scratch: vec![0; 64 << 10], status: None };
        process.pipes(true).never_block()?;
        Ok(process)
    }

    fn pipes(&self, with_stdin: bool) -> Pipes<'_> {
        let stdin = self.stdin.as_ref().filter(|_| with_stdin);
        Pipes { stdin, stdout: self.stdout.as_ref(), stderr: self.stderr.as_ref() }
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
    pub(crate) fn wait_for_pipes(&self, want_to_send: bool) {
        self.pipes(want_to_send).wait(TICK);
    }

    /// Waits until stdin takes more, for a short while at most.
    pub(crate) fn wait_for_room(&self) {
        Pipes { stdin: self.stdin.as_ref(), stdout: None, stderr: None }.wait(TICK);
    }

    pub(crate) fn read_stdout(&mut self) -> &[u8] {
        read_ready(&mut self.stdout, &mut self.scratch)
    }

    pub(crate) fn read_stderr(&mut self) -> &[u8] {
        read_ready(&mut self.stderr, &mut self.scratch)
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
        platform::time_kept_waiting(self.child.id())
    }

    pub(crate) fn exits_within(&self, limit: Duration) -> bool {
        let start = Instant::now();
        while !self.has_exited() {
            if start.elapsed() > limit {
                return false;
            }
            std::thread::sleep((start.elapsed() / 4).clamp(Duration::from_micros(10), TICK));
        }
        true
    }

    /// Gives it `limit` to exit, and drops what it says meanwhile. The end of its stderr wakes this thread sooner
    /// than looking now and then would.
    pub(crate) fn wait_for_exit(&mut self, limit: Duration) {
        let start = Instant::now();
        while self.stderr_is_open() && !self.has_exited() && start.elapsed() < limit {
            Pipes { stdin: None, stdout: None, stderr: self.stderr.as_ref() }.wait(TICK);
            self.read_stderr();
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
fn read_ready<'a>(pipe: &mut Option<impl Read>, scratch: &'a mut [u8]) -> &'a [u8] {
    match pipe.as_mut().map(|pipe| pipe.read(scratch)) {
        Some(Ok(count @ 1..)) => return &scratch[..count],
        Some(Err(error)) if is_transient(&error) => {}
        _ => *pipe = None,
    }
    &[]
}
