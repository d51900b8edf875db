//! Runs a closure in copies of the test program, so that it is contained as any worker is.

use std::collections::BTreeMap;
use std::io;
use std::panic::Location;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use tribunal_bridge::{Closure, Program};

use crate::console::output::print;
use crate::target::Candidate;
use crate::target::test_program::{ClosureId, Offer, Order, VARIABLE};
use crate::util::platform;

/// Once a copy serves its closure, a runner that the closure itself starts is an ordinary one.
static IS_SERVING: AtomicBool = AtomicBool::new(false);

/// A closure, with a key that is the same in every copy of the program.
#[derive(Clone)]
pub struct KeyedClosure {
    pub closure: Closure,
    dir: PathBuf,
    id: ClosureId,
}

impl KeyedClosure {
    /// The key is made of the line that added the closure, the name of its suite's folder, and how often those
    /// two have come together. The folder's whole path could be a temporary one, and differ in each copy.
    pub fn new(closure: Closure, dir: &Path, caller: &Location) -> Self {
        static COUNTS: Mutex<BTreeMap<String, usize>> = Mutex::new(BTreeMap::new());
        let origin = format!("{caller} {}", dir.file_name().unwrap_or_default().display());
        let count =
            *COUNTS.lock().unwrap().entry(origin.clone()).and_modify(|count| *count += 1).or_default();
        let id = ClosureId { build: Some(platform::build_stamp()), key: format!("{origin} {count}") };
        Self { closure, dir: dir.to_owned(), id }
    }

    /// The candidate whose workers are copies of this program.
    pub fn candidate(&self) -> Candidate {
        // A copy runs `main` from its beginning, so it starts where this program did, even if `main` has moved on.
        let program =
            Program::new(platform::executable(), std::env::args_os().skip(1), platform::start_folder());
        let worker = Order::Serve(self.id.clone()).given_to(program);
        Candidate::closure(worker, own_test_target(), std::env::var("CARGO_PKG_NAME").ok())
    }

    fn offer(&self) {
        let suite = std::path::absolute(&self.dir).unwrap_or_else(|_| self.dir.clone());
        if let Ok(line) = serde_json::to_string(&Offer { suite, closure: self.id.clone() }) {
            // What `main` has printed before may lack its line break.
            print(&format!("\n{line}\n"));
        }
    }

    /// Answers requests until they end, and then exits: the rest of `main` is for the test program alone.
    fn serve(&self, wanted: &ClosureId) -> ! {
        IS_SERVING.store(true, SeqCst);
        let result = if wanted.build.is_none() || wanted.build == self.id.build {
            platform::take_stdin().and_then(|requests| self.closure.serve(requests))
        } else {
            Err(io::Error::other("the test program was rebuilt while it ran; run it again"))
        };
        if let Err(error) = &result {
            eprintln!("error: {error}");
        }
        std::process::exit(i32::from(result.is_err()))
    }
}

/// Does one runner's part of this process's order, and says whether it has an order. If so, no tests are to be run,
/// and `main` must go on, since a later runner may have a part too.
pub fn obey<'a>(mut closures: impl Iterator<Item = &'a KeyedClosure>) -> bool {
    let variable = std::env::var(VARIABLE).ok().filter(|_| !IS_SERVING.load(SeqCst));
    match variable.as_deref().and_then(Order::read) {
        None => return false,
        Some(Order::List) => closures.for_each(KeyedClosure::offer),
        Some(Order::Serve(wanted)) => {
            if let Some(closure) = closures.find(|closure| closure.id.key == wanted.key) {
                closure.serve(&wanted);
            }
        }
    }
    true
}

/// The name of the test target that this program is, with `_` for each `-`. Cargo calls its file `deps/NAME-HASH`.
fn own_test_target() -> Option<String> {
    let path = std::env::current_exe().ok()?;
    let (name, _) = path.file_name()?.to_str()?.rsplit_once('-')?;
    path.parent()?.ends_with("deps").then(|| name.to_owned())
}
