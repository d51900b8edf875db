//! All that this crate asks of the operating system beyond what is portable.

use std::fs::{File, Metadata};
use std::io::{self, IsTerminal};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::{FileTypeExt, MetadataExt};
pub use std::os::unix::process::parent_id;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::sync::OnceLock;

use signal_hook::consts::SIGHUP;

/// A path to whatever the shell opened as stdin.
pub const STDIN_PATH: &str = "/dev/stdin";

/// A path as locks, ids and reports spell it, with `/` between its parts.
pub fn slash_path(path: &Path) -> Vec<u8> {
    let bytes = path.as_os_str().as_encoded_bytes().iter();
    bytes.map(|byte| if char::from(*byte) == MAIN_SEPARATOR { b'/' } else { *byte }).collect()
}

/// What a file or folder is on disk, whichever of its names or links it is reached by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileId {
    device: u64,
    inode: u64,
}

impl FileId {
    pub fn of(path: &Path) -> Option<Self> {
        path.metadata().ok().as_ref().map(Self::from)
    }
}

impl From<&Metadata> for FileId {
    fn from(metadata: &Metadata) -> Self {
        Self { device: metadata.dev(), inode: metadata.ino() }
    }
}

/// Whether `path` is a pipe, a terminal or an open descriptor, which can be added to but not replaced.
pub fn is_stream(path: &Path) -> bool {
    let is_descriptor = path.starts_with("/dev/fd") || path.starts_with("/proc/self/fd");
    path.metadata().map(|metadata| metadata.file_type()).is_ok_and(|kind| {
        kind.is_fifo() || kind.is_char_device() || is_descriptor || own_stream(path).is_some()
    })
}

/// Our own stdout or stderr, if that is what `path` leads to. Opened afresh, a file that the shell has sent
/// them to would be written over from its start.
pub fn own_stream(path: &Path) -> Option<File> {
    let id = FileId::of(path)?;
    let copy = |descriptor: BorrowedFd<'_>| descriptor.try_clone_to_owned().map(File::from);
    let streams = [copy(io::stdout().as_fd()), copy(io::stderr().as_fd())];
    streams.into_iter().flatten().find(|file| file.metadata().is_ok_and(|it| FileId::from(&it) == id))
}

/// One field of what Linux says of this process. Other systems say nothing.
fn own_status(field: &str) -> Option<String> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    status.lines().find_map(|line| Some(line.strip_prefix(field)?.strip_prefix(':')?.trim().to_owned()))
}

/// Whether a debugger is attached, if the system says.
pub fn is_debugged() -> Option<bool> {
    own_status("TracerPid").map(|tracer| tracer != "0")
}

/// Whether we were started with SIGHUP ignored, as under `nohup`. It must then stay ignored.
pub fn is_hang_up_ignored() -> bool {
    match own_status("SigIgn").and_then(|mask| u128::from_str_radix(&mask, 16).ok()) {
        Some(mask) => mask & (1 << (SIGHUP - 1)) != 0,
        // Only Linux tells safe code. Elsewhere the sign of `nohup` is that no stream is on the terminal.
        None => !io::stdout().is_terminal() && !io::stderr().is_terminal(),
    }
}

/// Takes the pipe of requests for itself, and leaves an empty stdin to the closure and its children.
pub fn take_stdin() -> io::Result<File> {
    let requests = io::stdin().as_fd().try_clone_to_owned()?;
    rustix::stdio::dup2_stdin(File::open("/dev/null")?)?;
    Ok(requests.into())
}

/// This program's file. Linux has a link that leads to it even after a new build has taken its name.
pub fn executable() -> PathBuf {
    let link = PathBuf::from("/proc/self/exe");
    let inode = |path: &Path| path.metadata().map(|file| file.ino()).ok();
    // Other systems have no such link, and under an emulator it leads to the emulator.
    std::env::current_exe()
        .ok()
        .filter(|named| named.exists() && inode(named) != inode(&link))
        .unwrap_or(link)
}

/// Tells one build of this program from the next, on systems where a copy must be started by name.
pub fn build_stamp() -> String {
    let stamp = |file: std::fs::Metadata| format!("{}.{}.{}", file.size(), file.mtime(), file.mtime_nsec());
    executable().metadata().map(stamp).unwrap_or_default()
}

static START_FOLDER: OnceLock<PathBuf> = OnceLock::new();

// SAFETY: the loader calls each pointer in this section before `main`, as a C function. This one only asks
// for the current folder and allocates, which needs nothing of Rust's runtime, and it does not unwind.
// There is no safe way to run code before the user's `main`.
#[allow(unsafe_code)]
#[used]
#[cfg_attr(target_vendor = "apple", unsafe(link_section = "__DATA,__mod_init_func"))]
#[cfg_attr(not(target_vendor = "apple"), unsafe(link_section = ".init_array"))]
static BEFORE_MAIN: extern "C" fn() = remember_start_folder;

extern "C" fn remember_start_folder() {
    start_folder();
}

/// The current folder as it was before `main`.
pub fn start_folder() -> PathBuf {
    START_FOLDER.get_or_init(|| std::env::current_dir().unwrap_or_else(|_| ".".into())).clone()
}
