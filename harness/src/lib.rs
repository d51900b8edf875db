//! Tribunal proves that two implementations of one contract give the same bytes.
//!
//! Each case of a [`Suite`] is put before three judges: its frozen answer, a live oracle and a candidate.
//! It passes only if all three agree, and its [`Verdict`] names the odd one out.
//!
//! [`Runner`] makes one `cargo test` of each case. In a test target with `harness = false`:
//!
//! ```no_run
//! use tribunal::{Closure, Runner};
//!
//! fn main() -> std::process::ExitCode {
//!     Runner::new().suite("suite", Closure::text(str::to_uppercase)).run()
//! }
//! ```
//!
//! # Limits
//!
//! - Unix only.
//! - A suite runs code, as a build script does. Run only suites that you trust.
//! - A [`Closure`] cannot be interrupted, and an abort or a stack overflow in it ends the test process.

mod check;
#[doc(hidden)]
pub mod cli;
mod compare;
mod controls;
mod coverage;
mod curate;
mod digest;
mod error;
mod escape;
mod exit;
mod fuzz;
mod interrupt;
mod json;
mod judge;
mod lock;
mod mutate;
mod parallel;
mod party;
mod render;
mod report;
mod runner;
mod settings;
mod suite;

pub use digest::Digest;
pub use error::{Error, Result};
pub use judge::Verdict;
pub use report::{
    CaseReport, CaseResult, ControlReport, Detail, Digests, Excerpt, Location, Participant, Report, Shard,
    Side, Standing, SuiteReport,
};
pub use runner::Runner;
pub use suite::{Case, CaseId, Suite};
pub use tribunal_bridge::{
    Answer, Closure, Exception, Fault, FaultKind, Implementation, IntoOutcome, Json, OptionValue, Options,
    Outcome, Request, serve,
};
