//! What this crate asks of any Unix: process groups, pipes, files and limits.

use std::fs;
use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::ffi::OsStringExt;
pub(crate) use std::os::unix::fs::symlink as link;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
pub(crate) use std::os::unix::process::parent_id;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command, ExitStatus};
use std::sync::{LazyLock, Mutex, Once};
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

/// There are none in a folder that cannot be listed.
pub(crate) fn entries(folder: &Path) -> impl Iterator<Item = fs::DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

/// Makes a folder that only this user can enter.
pub(crate) fn create_private_dir(path: &Path) -> io::Result<()> {
    fs::DirBuilder::new().mode(0o700).create(path)
}

pub(crate) fn make_private(folder: &Path) {
    let _ = fs::set_permissions(folder, fs::Permissions::from_mode(0o700));
}

pub(crate) fn read_at(file: &fs::File, length: usize, offset: u64) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; length];
    std::os::unix::fs::FileExt::read_exact_at(file, &mut bytes, offset).map(|()| bytes)
}

pub(crate) fn write_at(file: &fs::File, bytes: &[u8], offset: u64) -> io::Result<()> {
    std::os::unix::fs::FileExt::write_all_at(file, bytes, offset)
}

pub(crate) fn mode(file: &fs::Metadata) -> u32 {
    file.mode()
}

/// A file with holes takes less than its length.
pub(crate) fn bytes_on_disk(file: &fs::Metadata) -> u64 {
    file.blocks() * 512
}

pub(crate) fn is_deleted(file: &fs::Metadata) -> bool {
    file.is_file() && file.nlink() == 0
}

pub(crate) fn unbuffered_stdout() -> io::Result<fs::File> {
    Ok(io::stdout().as_fd().try_clone_to_owned()?.into())
}

/// The processor time that all the threads of this process have used.
pub(crate) fn processor_time() -> Duration {
    rustix::time::clock_gettime(rustix::time::ClockId::ProcessCPUTime).try_into().unwrap_or_default()
}

/// The bytes that `malloc` has handed out in this process. It is 0 unless the C library is GNU's.
#[allow(unsafe_code)]
pub(crate) fn heap_bytes() -> u64 {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        // SAFETY: it takes no arguments, and only reads the allocator's counts under the allocator's own locks.
        let counts = unsafe { libc::mallinfo() };
        u64::from(counts.uordblks as u32) + u64::from(counts.hblkhd as u32)
    }
    #[cfg(not(all(target_os = "linux", target_env = "gnu")))]
    0
}

/// Where Linux keeps this fact about a process. Other systems have no such file.
pub(crate) fn process_entry(process: u32, name: &str) -> PathBuf {
    format!("/proc/{process}/{name}").into()
}

/// Our ends of some of a child's pipes.
#[derive(Default)]
pub(crate) struct Pipes<'a> {
    pub stdin: Option<&'a ChildStdin>,
    pub stdout: Option<&'a ChildStdout>,
    pub stderr: Option<&'a ChildStderr>,
    /// Where the questions of a confined child arrive.
    pub questions: Option<BorrowedFd<'a>>,
}

impl Pipes<'_> {
    pub(crate) fn never_block(&self) -> io::Result<()> {
        Ok(self.descriptors().into_iter().try_for_each(|pipe| rustix::io::ioctl_fionbio(pipe, true))?)
    }

    /// Waits until one is ready, or for `limit` at most. Gives whether there may be a question.
    pub(crate) fn wait(&self, limit: Duration) -> bool {
        let mut descriptors = self.descriptors();
        descriptors
            .extend(self.questions.map(|questions| PollFd::from_borrowed_fd(questions, PollFlags::IN)));
        if descriptors.is_empty() {
            // On macOS, `poll` would round a short time up.
            std::thread::sleep(limit);
            return false;
        }
        // An interrupted wait is only a short one.
        let _ = poll(&mut descriptors, Timespec::try_from(limit).ok().as_ref());
        self.questions.is_some()
            && descriptors.last().is_some_and(|questions| !questions.revents().is_empty())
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

/// The error with some words before it. A shortage stays as it is, so that it is still known for one.
pub(crate) fn explained(error: io::Error, words: &str) -> io::Error {
    if is_shortage(&error) { error } else { io::Error::new(error.kind(), format!("{words}: {error}")) }
}

/// The id of a process's group.
pub(crate) fn group_of(process: u32) -> Option<u32> {
    let group = rustix::process::getpgid(Some(Pid::from_raw(process.try_into().ok()?)?)).ok()?;
    Some(group.as_raw_pid() as u32)
}

/// What `kill` says of the signal 0, which is never sent.
pub(crate) fn find_process(target: i32) -> Result<(), Errno> {
    match Pid::from_raw(target.saturating_abs()) {
        Some(process) if target > 0 => rustix::process::test_kill_process(process),
        Some(group) if target < -1 => rustix::process::test_kill_process_group(group),
        _ => Ok(()),
    }
}

/// Lets the heap of a process grow by no more than `headroom`, or with `None` as far as our own may.
pub(crate) fn cap_heap(process: u32, headroom: Option<u64>) {
    #[cfg(target_os = "linux")]
    if let Some(id) = Pid::from_raw(process as i32) {
        let sizes = fs::read_to_string(process_entry(process, "statm")).unwrap_or_default();
        let pages = sizes.split(' ').nth(5).and_then(|field| field.parse::<u64>().ok());
        let cap = pages.zip(headroom).map(|(pages, room)| pages * rustix::param::page_size() as u64 + room);
        let ours = getrlimit(Resource::Data);
        let limit = rustix::process::Rlimit { current: cap.into_iter().chain(ours.current).min(), ..ours };
        let _ = rustix::process::prlimit(Some(id), Resource::Data, limit);
    }
    #[cfg(not(target_os = "linux"))]
    let _ = (process, headroom);
}

/// Keeps a child from getting the descriptors that this program was started with, beyond the first three.
#[allow(unsafe_code)]
pub(crate) fn withhold_inherited_descriptors(command: &mut Command) {
    static INHERITED: LazyLock<Vec<i32>> = LazyLock::new(|| {
        let numbers =
            entries("/dev/fd".as_ref()).filter_map(|entry| entry.file_name().to_str()?.parse().ok());
        // SAFETY: this only reads the flags of a descriptor, and fails if there is none.
        numbers.filter(|number| *number > 2 && unsafe { libc::fcntl(*number, libc::F_GETFD) } == 0).collect()
    });
    let inherited: &[i32] = &INHERITED;
    // Most programs have none, and a child that needs no such step starts sooner.
    if !inherited.is_empty() {
        // SAFETY: `fcntl` may be called between `fork` and `exec`, and nothing is allocated.
        unsafe {
            command.pre_exec(move || {
                inherited.iter().for_each(|number| _ = libc::fcntl(*number, libc::F_SETFD, libc::FD_CLOEXEC));
                Ok(())
            });
        }
    }
}
