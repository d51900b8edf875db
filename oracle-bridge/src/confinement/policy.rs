//! The one place that decides what is a side effect.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use rustix::fs::{Access, OFlags, access};
use rustix::io::Errno;

use super::action::{Action, Address, Location, Verdict};
use super::scratch::Scratch;
use crate::{platform, usage};

/// Writing to these changes nothing.
pub const SINKS: [&str; 3] = ["/dev/null", "/dev/zero", "/dev/full"];
/// Where the C library keeps the semaphores and shared memory with which a program talks to its own children.
pub const SHARED_MEMORY: &str = "/dev/shm";
/// The starts of the names of the folders in which Python and Java keep files of their own, if they are let.
const RUNTIME_CACHES: [&str; 2] = ["__pycache__", "hsperfdata_"];
/// The services that the C library asks about users and groups, as for `~name`.
const NAME_SERVICES: [&str; 3] = ["/run/nscd", "/run/systemd/userdb", "/var/lib/sss/pipes"];
/// How many names in shared memory are remembered before those that are gone are forgotten.
const MAX_SHARED_NAMES: usize = 1024;

pub struct Policy {
    pub scratch: Scratch,
    /// Folders of Tribunal's own that the processes report to.
    report_folders: Vec<PathBuf>,
    lent_files: HashSet<PathBuf>,
    /// What the processes have made in [`SHARED_MEMORY`].
    shared_names: HashSet<PathBuf>,
}

impl Policy {
    pub fn new(scratch: Scratch, report_folders: &[PathBuf]) -> Self {
        let report_folders = report_folders.iter().filter_map(|folder| folder.canonicalize().ok()).collect();
        Self { scratch, report_folders, lent_files: HashSet::new(), shared_names: HashSet::new() }
    }

    /// The folders in which anything may be changed.
    pub fn writable_folders(&self) -> impl Iterator<Item = &Path> {
        self.scratch.folders().chain(self.report_folders.iter().map(PathBuf::as_path))
    }

    pub fn decide(&mut self, asker: u32, action: Action) -> Verdict {
        match action {
            // How much of it may be used is a matter for the limits.
            Action::Harmless | Action::Allocate => Verdict::Allow,
            Action::Open(location, flags) => self.open(&location, flags),
            // This fails as it would anywhere. `mkdir -p` does it to each folder on its way.
            Action::MakeFolder(location) if location.entry.symlink_metadata().is_ok() => Verdict::Allow,
            Action::MakeFolder(location) => self.change("create", &[location]),
            Action::Change(verb, locations) => self.change(verb, &locations),
            Action::Link(file, name) => {
                self.claim_shared_name(&name.entry);
                self.change("link", &[file, name])
            }
            Action::UseDescriptor(path) if self.lent_files.contains(&path) => self.stop("write to", &path),
            Action::UseDescriptor(_) => Verdict::Allow,
            Action::Control(path) if is_sink(&path) || self.is_own(&path) => Verdict::Allow,
            Action::Control(path) => self.stop("change the settings of", &path),
            Action::Connect(Address::Path(socket)) if self.may_connect(&socket.target) => Verdict::Allow,
            Action::Connect(Address::Path(socket)) => self.stop("connect to", &socket.target),
            Action::Connect(Address::Network { host, port }) => {
                Verdict::Stop(format!("connect to {host}:{port}"))
            }
            Action::Bind(Address::Path(socket)) => self.change("create", &[socket]),
            // No one can reach the port unless it is listened on. Libraries do this to see whether IPv6 works.
            Action::Bind(Address::Network { port: 0, .. }) => Verdict::Allow,
            Action::Bind(Address::Network { port, .. }) => Verdict::Stop(format!("take the port {port}")),
            Action::ReachProcess(_, target) | Action::FindProcess(target) if is_kin(asker, target) => {
                Verdict::Allow
            }
            Action::ReachProcess(verb, _) => Verdict::Stop(format!("{verb} another process")),
            // Landlock would deny even this, and the denial would pass for an answer.
            Action::FindProcess(target) => Verdict::Reply(platform::find_process(target)),
            Action::Opaque => Verdict::Reply(Err(Errno::NOSYS)),
            Action::Other(words) => Verdict::Stop(words),
        }
    }

    fn open(&mut self, location: &Location, flags: OFlags) -> Verdict {
        let path = &location.target;
        if flags.contains(OFlags::CREATE | OFlags::EXCL) {
            self.claim_shared_name(path);
        }
        // To open a folder fails as it would anywhere, but Python's `tempfile` tells the audit hook that it does so.
        if is_sink(path) || self.may_change(location) || path.is_dir() {
            Verdict::Allow
        } else if path == Path::new("/dev/tty") {
            // Shells try this as they start. They get what they would get with no terminal.
            Verdict::Reply(Err(Errno::NXIO))
        } else if is_runtime_cache(path) || path.ends_with("coredump_filter") {
            Verdict::Reply(Err(Errno::ACCESS))
        } else if flags.intersects(OFlags::TRUNC | OFlags::EXCL) || !path.is_file() {
            self.stop("write to", path)
        } else if let Err(error) = access(path, Access::WRITE_OK) {
            Verdict::Reply(Err(error))
        } else {
            self.lent_files.insert(path.clone());
            Verdict::Lend(path.clone())
        }
    }

    fn change(&mut self, verb: &str, locations: &[Location]) -> Verdict {
        match locations.iter().find(|location| !self.may_change(location)) {
            None => Verdict::Allow,
            Some(outside) if is_runtime_cache(&outside.target) => Verdict::Reply(Err(Errno::ACCESS)),
            Some(outside) => self.stop(verb, &outside.target),
        }
    }

    fn stop(&self, verb: &str, path: &Path) -> Verdict {
        Verdict::Stop(format!("{verb} {}", self.scratch.real_path(path).display()))
    }

    /// If it may, the scratch folder is told of the change.
    fn may_change(&mut self, location: &Location) -> bool {
        let is_copied =
            location.entry != location.target && self.scratch.replace_link_with_copy(&location.entry);
        let path = if is_copied { &location.entry } else { &location.target };
        self.scratch.note_change(path);
        self.is_own(path)
    }

    fn is_own(&self, path: &Path) -> bool {
        self.writable_folders().any(|folder| path.starts_with(folder) && path != folder)
            || self.shared_names.contains(path)
            || is_nameless(path)
    }

    fn may_connect(&self, socket: &Path) -> bool {
        // Where `/var/run` is a link, it has been resolved.
        let socket =
            socket.strip_prefix("/var/run").map_or(socket.to_owned(), |rest| Path::new("/run").join(rest));
        self.is_own(&socket) || NAME_SERVICES.iter().any(|service| socket.starts_with(service))
    }

    /// A name in shared memory belongs to the process that is the first to make it.
    fn claim_shared_name(&mut self, path: &Path) {
        if path.parent() == Some(Path::new(SHARED_MEMORY)) && path.symlink_metadata().is_err() {
            if self.shared_names.len() >= MAX_SHARED_NAMES {
                self.shared_names.retain(|name| name.exists());
            }
            self.shared_names.insert(path.to_owned());
        }
    }
}

impl Drop for Policy {
    fn drop(&mut self) {
        self.shared_names.iter().for_each(|name| _ = std::fs::remove_file(name));
    }
}

fn is_sink(path: &Path) -> bool {
    SINKS.iter().any(|sink| path == Path::new(sink))
}

/// Whether it is how Linux shows a descriptor of a pipe or of a file in memory.
fn is_nameless(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    (path.starts_with("/proc") && name.starts_with(b"pipe:["))
        || (name.starts_with(b"memfd:") && name.ends_with(b" (deleted)"))
}

fn is_runtime_cache(path: &Path) -> bool {
    path.iter()
        .any(|part| RUNTIME_CACHES.iter().any(|name| part.as_encoded_bytes().starts_with(name.as_bytes())))
}

/// Whether `target` is the asker itself, or one of the processes that were started with it or by it.
fn is_kin(asker: u32, target: i32) -> bool {
    let other = target.unsigned_abs();
    let have_same = |fact: fn(u32) -> Option<u32>| fact(asker).is_some_and(|own| fact(other) == Some(own));
    target == 0 || (target != -1 && (have_same(platform::group_of) || have_same(usage::our_child_above)))
}
