//! Runs a closure in copies of the test program, so that it is contained as any worker is.
//!
//! A copy is started as the test program was, with one more variable in its environment. Its `main` builds
//! the same runners, and the runner that has the closure named in that variable serves it instead of testing.

use std::collections::BTreeMap;
use std::io;
use std::panic::Location;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use tribunal_bridge::{Closure, Program, Worker};

use crate::target::Candidate;
use crate::util::platform;

/// Its value is `PARENT BUILD KEY`: the process that wants the copy, its build stamp, and a closure's key.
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
    pub fn candidate(&self) -> Candidate {
        // A copy runs `main` from its beginning, so it starts where this program did, even if `main` has moved on.
        let mut program =
            Program::new(platform::executable(), std::env::args_os().skip(1), platform::start_folder());
        let order = format!("{} {} {}", std::process::id(), platform::build_stamp(), self.key);
        program.env.push((VARIABLE.into(), Some(order.into())));
        Candidate::launched_by(move |deadlines, confinement| {
            let mut program = program.clone();
            program.confinement = confinement;
            Arc::new(Worker::new(program, deadlines))
        })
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
        let (build, key) = order.strip_prefix(&format!("{} ", platform::parent_id()))?.split_once(' ')?;
        Some(Self { build: build.to_owned(), key: key.to_owned() })
    }

    pub fn is_for(&self, closure: &KeyedClosure) -> bool {
        self.key == closure.key
    }

    /// Answers requests until they end, and then exits: the rest of `main` is for the test program alone.
    pub fn serve(&self, closure: &KeyedClosure) -> ! {
        IS_SERVING.store(true, SeqCst);
        let result = if self.build == platform::build_stamp() {
            platform::take_stdin().and_then(|requests| closure.closure.serve(requests))
        } else {
            Err(io::Error::other("the test program was rebuilt while it ran; run it again"))
        };
        if let Err(error) = &result {
            eprintln!("error: {error}");
        }
        std::process::exit(i32::from(result.is_err()))
    }
}
