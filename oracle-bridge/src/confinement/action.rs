//! What a confined process asks leave to do, and what it can be told.

// Only the kernel can see some of these.
#![cfg_attr(not(target_os = "linux"), allow(dead_code))]

use std::path::{Component, Path, PathBuf};

use rustix::fs::OFlags;
use rustix::io::Errno;

/// As many symbolic links as Linux follows in one path.
const MAX_LINKS: usize = 40;

#[derive(Debug)]
pub enum Action {
    /// It turns out to change nothing, or to be so malformed that it will fail.
    Harmless,
    /// Opening a file to write, create or truncate it.
    Open(Location, OFlags),
    MakeFolder(Location),
    /// Any other change to files. The verb is the one in "it was about to delete".
    Change(&'static str, Vec<Location>),
    /// Making a second name, the latter, for a file.
    Link(Location, Location),
    /// Writing to, locking or duplicating a descriptor that may have been [lent](Verdict::Lend).
    UseDescriptor(PathBuf),
    /// An `ioctl` that may change the file or device.
    Control(PathBuf),
    Connect(Address),
    Bind(Address),
    /// Signalling or adjusting the process with this id. A negative one is a group, and zero is its own.
    ReachProcess(&'static str, i32),
    /// Asking whether a process exists, with the signal 0.
    FindProcess(i32),
    /// Asking for more memory at once than the limit allows it to use.
    Allocate,
    /// A system call that would hide what it does. Programs have another way, for the kernels that lack it.
    Opaque,
    /// Something that always reaches outside, in words that follow "it was about to".
    Other(String),
}

#[derive(Debug)]
pub enum Address {
    Path(Location),
    Network { host: String, port: u16 },
}

#[derive(Debug, PartialEq)]
pub enum Verdict {
    Allow,
    /// It is not carried out, and the process gets this result. The call's answer still counts.
    Reply(Result<(), Errno>),
    /// The process gets this file open for reading alone. To open a file changes nothing, and many programs open
    /// their log or database for writing as they start. It is the first write that is stopped.
    Lend(PathBuf),
    /// The action fails, and the call has no answer. The words follow "it was about to".
    Stop(String),
}

/// What a path names.
#[derive(Clone, Debug)]
pub struct Location {
    /// The folder entry, with the links on the way to it resolved.
    pub entry: PathBuf,
    /// What is acted on. It differs from the entry only if that is a link which the action follows.
    pub target: PathBuf,
}

#[derive(Clone, Copy, PartialEq)]
pub enum LastLink {
    Follow,
    Keep,
}

impl Location {
    /// Resolves an absolute path as the kernel would for `process`. The parts that do not exist stay as they are.
    pub fn of(process: u32, path: &Path, last_link: LastLink) -> Self {
        let mut resolver = Resolver { process, links_left: MAX_LINKS };
        let entry = resolver.resolve(PathBuf::new(), path, LastLink::Keep);
        let target =
            if last_link == LastLink::Follow { resolver.follow(entry.clone()) } else { entry.clone() };
        Self { entry, target }
    }
}

struct Resolver {
    process: u32,
    links_left: usize,
}

impl Resolver {
    fn resolve(&mut self, mut reached: PathBuf, path: &Path, last_link: LastLink) -> PathBuf {
        let mut components = path.components().peekable();
        while let Some(component) = components.next() {
            match component {
                Component::CurDir => {}
                Component::ParentDir => _ = reached.pop(),
                _ => reached.push(component),
            }
            if components.peek().is_some() || last_link == LastLink::Follow {
                reached = self.follow(reached);
            }
        }
        reached
    }

    fn follow(&mut self, mut path: PathBuf) -> PathBuf {
        // Read here, these links would lead to our own process. `/dev/stderr` and `/dev/fd` go through the first.
        if path == Path::new("/proc/self") || path == Path::new("/proc/thread-self") {
            return format!("/proc/{}", self.process).into();
        }
        match path.read_link() {
            Ok(destination) if self.links_left > 0 => {
                self.links_left -= 1;
                path.pop();
                self.resolve(path, &destination, LastLink::Follow)
            }
            _ => path,
        }
    }
}
