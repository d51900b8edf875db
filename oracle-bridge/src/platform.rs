//! All that this crate asks of the operating system: process groups, pipes, limits and scheduling.

use std::fs;
use std::io;
use std::os::fd::AsFd;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::DirBuilderExt;
pub(crate) use std::os::unix::process::parent_id;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command, ExitStatus};
use std::sync::{Mutex, Once};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{Access, access};
use rustix::io::Errno;
use rustix::process::{Pid, Resource, Signal, WaitId, WaitIdOptions, getrlimit, kill_process_group, waitid};

/// A child and whatever it starts.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Group(Pid);

impl Group {
    pub(crate) fn of(child: &Child) -> Self {
        Self(Pid::from_child(child))
    }

    pub(crate) fn kill(self) {
        let _ = kill_process_group(self.0, Signal::KILL);
    }
}

/// Starts a child as the leader of a new [`Group`].
pub(crate) fn spawn(command: &mut Command) -> io::Result<Child> {
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    keep_exit_statuses();
    // macOS makes a pipe and marks it close-on-exec in two steps. A child that another thread starts in
    // between would inherit the pipe and hold it open.
    let _turn = cfg!(target_vendor = "apple").then(|| ONE_AT_A_TIME.lock().unwrap());
    command.process_group(0).spawn()
}

/// Stops ignoring SIGCHLD, if this program inherited that. While the signal is ignored, the system throws
/// away each child's exit status. A handler that the program has installed is left alone.
#[allow(unsafe_code)]
pub(crate) fn keep_exit_statuses() {
    static ONCE: Once = Once::new();
    // SAFETY: `sigaction` only fills in a struct for which zeros are valid, and the default action runs no code
    // in this process.
    ONCE.call_once(|| unsafe {
        let mut present: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGCHLD, std::ptr::null(), &mut present);
        if present.sa_sigaction == libc::SIG_IGN {
            libc::signal(libc::SIGCHLD, libc::SIG_DFL);
        }
    });
}

/// The child stays unreaped, so that its id cannot pass to another process before its group is killed.
pub(crate) fn has_exited(child: &Child) -> bool {
    let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
    !matches!(waitid(WaitId::Pid(Pid::from_child(child)), options), Ok(None))
}

/// Waits for the child. If other code has reaped it, it counts as killed, which is never an answer.
pub(crate) fn reap(child: &mut Child) -> ExitStatus {
    child.wait().unwrap_or_else(|_| ExitStatus::from_raw(Signal::KILL.as_raw()))
}

/// Sends SIGTERM to a child that has not been reaped.
pub(crate) fn ask_to_end(child: &Child) {
    let _ = rustix::process::kill_process(Pid::from_child(child), Signal::TERM);
}

/// The exit code, or 128 plus the number of the signal that ended the process.
pub(crate) fn shell_code(status: ExitStatus) -> u8 {
    status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1) as u8
}

pub(crate) fn is_executable(path: &Path) -> bool {
    path.is_file() && access(path, Access::EXEC_OK).is_ok()
}

pub(crate) fn path_from_bytes(bytes: Vec<u8>) -> PathBuf {
    std::ffi::OsString::from_vec(bytes).into()
}

/// Makes a folder that only this user can enter.
pub(crate) fn create_private_dir(path: &Path) -> io::Result<()> {
    fs::DirBuilder::new().mode(0o700).create(path)
}

pub(crate) fn unbuffered_stdout() -> io::Result<fs::File> {
    Ok(io::stdout().as_fd().try_clone_to_owned()?.into())
}

/// Where Linux keeps this fact about a process. Other systems have no such file.
pub(crate) fn process_entry(process: u32, name: &str) -> PathBuf {
    format!("/proc/{process}/{name}").into()
}

/// Our ends of some of a child's pipes.
pub(crate) struct Pipes<'a> {
    pub stdin: Option<&'a ChildStdin>,
    pub stdout: Option<&'a ChildStdout>,
    pub stderr: Option<&'a ChildStderr>,
}

impl Pipes<'_> {
    pub(crate) fn never_block(&self) -> io::Result<()> {
        Ok(self.descriptors().into_iter().try_for_each(|pipe| rustix::io::ioctl_fionbio(pipe, true))?)
    }

    /// Waits until one is ready, or for `limit` at most.
    pub(crate) fn wait(&self, limit: Duration) {
        // An interrupted wait is only a short one.
        let _ = poll(&mut self.descriptors(), Timespec::try_from(limit).ok().as_ref());
    }

    fn descriptors(&self) -> Vec<PollFd<'_>> {
        let stdin = self.stdin.map(|pipe| (pipe.as_fd(), PollFlags::OUT));
        let stdout = self.stdout.map(|pipe| (pipe.as_fd(), PollFlags::IN));
        let stderr = self.stderr.map(|pipe| (pipe.as_fd(), PollFlags::IN));
        let open = [stdin, stdout, stderr].into_iter().flatten();
        open.map(|(pipe, flags)| PollFd::from_borrowed_fd(pipe, flags)).collect()
    }
}

/// The lesser of this program's limits on open files and on processes, if it has either.
pub(crate) fn resource_limit() -> Option<u64> {
    [Resource::Nofile, Resource::Nproc].into_iter().filter_map(|resource| getrlimit(resource).current).min()
}

/// Whether the system has run out of descriptors, processes or memory.
pub(crate) fn is_shortage(error: &io::Error) -> bool {
    matches!(Errno::from_io_error(error), Some(Errno::MFILE | Errno::NFILE | Errno::AGAIN | Errno::NOMEM))
}

/// How long the threads of a process and of its living descendants have been ready to run, but without a
/// processor. Only Linux says; elsewhere it is zero.
pub(crate) fn time_kept_waiting(process: u32) -> Duration {
    let (mut total, mut processes) = (Duration::ZERO, vec![process]);
    while let Some(process) = processes.pop() {
        for thread in fs::read_dir(process_entry(process, "task")).into_iter().flatten().flatten() {
            let read = |name| fs::read_to_string(thread.path().join(name)).unwrap_or_default();
            let nanoseconds = read("schedstat").split(' ').nth(1).and_then(|field| field.parse().ok());
            total += Duration::from_nanos(nanoseconds.unwrap_or(0));
            processes.extend(read("children").split(' ').filter_map(|child| child.parse::<u32>().ok()));
        }
    }
    total
}
