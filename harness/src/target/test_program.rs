//! Starts a test program so that it serves one of its closures, as any worker does.
//!
//! The program gets an [`Order`] in its environment. Its `main` builds the same runners as ever, and they obey the
//! order instead of testing. A test program starts copies of itself in this way, and so does every other verb.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tribunal_bridge::{Error, Program};

use crate::util::platform::{self, FileId};

/// Its value is the id of the process that gives the order, a space, and the order as JSON.
pub const VARIABLE: &str = "TRIBUNAL_CLOSURE_WORKER";

/// What a test program is started to do.
#[derive(Serialize, Deserialize)]
pub enum Order {
    /// Each runner prints an [`Offer`] for each of its closures, as a line of JSON.
    List,
    /// The runner that has the closure answers requests with it.
    Serve(ClosureId),
}

/// What names a closure in every process of one build of a test program.
#[derive(Clone, Serialize, Deserialize)]
pub struct ClosureId {
    /// `None` if any build will do.
    pub build: Option<String>,
    pub key: String,
}

/// A closure, and the whole path of its suite's folder.
#[derive(Serialize, Deserialize)]
pub struct Offer {
    pub suite: PathBuf,
    pub closure: ClosureId,
}

impl Order {
    /// Reads the value of [`VARIABLE`]. A test program's children inherit that, but it does not name their parent, so
    /// it is no order to them.
    pub fn read(order: &str) -> Option<Self> {
        serde_json::from_str(order.strip_prefix(&format!("{} ", platform::parent_id()))?).ok()
    }

    pub fn given_to(&self, mut program: Program) -> Program {
        let order = serde_json::to_string(self).expect("an order is JSON");
        program.env.push((VARIABLE.into(), Some(format!("{} {order}", std::process::id()).into())));
        program
    }
}

/// Lets a worker that serves a closure be another build of its test program. Any other program stays as it is.
pub fn of_any_build(program: Program) -> Program {
    let order = program.env.iter().rfind(|(name, _)| name == VARIABLE).and_then(|(_, order)| order.as_ref());
    match order.and_then(|order| serde_json::from_str(order.to_str()?.split_once(' ')?.1).ok()) {
        Some(Order::Serve(closure)) => Order::Serve(ClosureId { build: None, ..closure }).given_to(program),
        _ => program,
    }
}

/// The worker that serves the closure which the test target `test` gives for the suite in `dir`.
pub fn worker_for(dir: &Path, test: &str, program: Program, timeout: Duration) -> Result<Program, Error> {
    // A program that knows no orders, such as one with libtest's harness, then lists its tests and runs none.
    let mut lister = Order::List.given_to(program.clone());
    lister.args.push("--list".into());
    let output = lister.output(timeout)?;
    let offers =
        output.split(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice::<Offer>(line).ok());
    let (fitting, others): (Vec<_>, Vec<_>) =
        offers.partition(|offer| FileId::of(&offer.suite) == FileId::of(dir));
    let complaint = match (&fitting[..], &others[..]) {
        ([offer], _) => return Ok(Order::Serve(offer.closure.clone()).given_to(program)),
        ([], []) => "gives no closure; it needs `harness = false` in Cargo.toml, and a `main` that runs \
                     `Runner::new().suite(DIR, CLOSURE)` of this version of Tribunal"
            .to_owned(),
        ([], _) => {
            let folders = Vec::from_iter(others.iter().map(|offer| offer.suite.display().to_string()));
            format!("gives no closure for this suite, but only for {}", folders.join(", "))
        }
        _ => "gives several closures for this suite; put each in a test target of its own".to_owned(),
    };
    Err(Error::Start(format!("the test target `{test}` {complaint}")))
}
