//! Runs a closure in copies of the test program, so that it is contained as any worker is.
//!
//! A copy is started as the test program was, with one more variable in its environment. Its `main` builds
//! the same runners, and the runner that has the closure named in that variable serves it instead of testing.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::parent_id;
use std::panic::Location;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use tribunal_bridge::{Closure, Program, Worker};

use super::start;
use crate::party::Choice;

/// Its value is `PARENT BUILD KEY`: the process that wants the copy, its [`build_stamp`], and a closure's key.
const VARIABLE: &str = "TRIBUNAL_CLOSURE_WORKER";

/// Once a copy serves its closure, a runner that the closure itself starts is an ordinary one.
static IS_SERVING: AtomicBool = AtomicBool::new(false);

/// A closure, with a key that is the same in every copy of the program.
#[derive(Clone)]
pub struct KeyedClosure {
    pub closure: Closure,
    key: String,
}

impl KeyedClosure {
    /// The key is made of the line that added the closure, the name of its suite's folder, and how often those
    /// two have come together. The folder's whole path could be a temporary one, and differ in each copy.
    pub fn new(closure: Closure, dir: &Path, caller: &Location) -> Self {
        static COUNTS: Mutex<BTreeMap<String, usize>> = Mutex::new(BTreeMap::new());
        let origin = format!("{caller} {}", dir.file_name().unwrap_or_default().display());
        let count = *COUNTS.lock().unwrap().entry(origin.clone()).and_modify(|it| *it += 1).or_default();
        Self { closure, key: format!("{origin} {count}") }
    }

    /// The candidate whose workers are copies of this program.
    pub fn choice(&self) -> Choice {
        let mut program = Program::new(executable(), std::env::args_os().skip(1), start::folder());
        let order = format!("{} {} {}", std::process::id(), build_stamp(), self.key);
        program.env.push((VARIABLE.into(), Some(order.into())));
        Choice::Closure(Arc::new(move |deadlines| Arc::new(Worker::new(program.clone(), deadlines))))
    }
}

/// What a copy was started to do.
pub struct Assignment {
    build: String,
    key: String,
}

impl Assignment {
    /// `None` unless this process is a copy. A copy's children inherit the variable, but it does not name
    /// their parent, so it means nothing to them.
    pub fn of_this_process() -> Option<Self> {
        let order = std::env::var(VARIABLE).ok().filter(|_| !IS_SERVING.load(SeqCst))?;
        let (build, key) = order.strip_prefix(&format!("{} ", parent_id()))?.split_once(' ')?;
        Some(Self { build: build.to_owned(), key: key.to_owned() })
    }

    pub fn is_for(&self, closure: &KeyedClosure) -> bool {
        self.key == closure.key
    }

    /// Answers requests until they end, and then exits: the rest of `main` is for the test program alone.
    pub fn serve(&self, closure: &KeyedClosure) -> ! {
        IS_SERVING.store(true, SeqCst);
        let result = if self.build == build_stamp() {
            take_stdin().and_then(|requests| closure.closure.serve(requests))
        } else {
            Err(io::Error::other("the test program was rebuilt while it ran; run it again"))
        };
        if let Err(error) = &result {
            eprintln!("error: {error}");
        }
        std::process::exit(i32::from(result.is_err()))
    }
}

/// Takes the pipe of requests for itself, and leaves an empty stdin to the closure and its children.
fn take_stdin() -> io::Result<File> {
    let requests = io::stdin().as_fd().try_clone_to_owned()?;
    rustix::stdio::dup2_stdin(File::open("/dev/null")?)?;
    Ok(requests.into())
}

/// This program's file. Linux has a link that leads to it even after a new build has taken its name.
fn executable() -> PathBuf {
    let link = PathBuf::from("/proc/self/exe");
    let inode = |path: &Path| path.metadata().map(|file| file.ino()).ok();
    // Other systems have no such link, and under an emulator it leads to the emulator.
    std::env::current_exe()
        .ok()
        .filter(|named| named.exists() && inode(named) != inode(&link))
        .unwrap_or(link)
}

/// Tells one build of this program from the next, on systems where a copy must be started by name.
fn build_stamp() -> String {
    let stamp = |file: std::fs::Metadata| format!("{}.{}.{}", file.size(), file.mtime(), file.mtime_nsec());
    executable().metadata().map(stamp).unwrap_or_default()
}
