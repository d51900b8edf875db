//! Tribunal tests that a port gives exactly the answers of its original.
//!
//! Each case of a [`Suite`] has a frozen answer, and is put before a live oracle and a candidate. It passes only
//! if all three agree, and its [`Verdict`] names the odd one out.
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
//! Every verb of the `tribunal` command is also a function in [`ops`], which returns its report. Most of them
//! need the default feature `cli`, which a test target can turn off to build sooner.
//!
//! # Limits
//!
//! - Unix only.
//! - A suite runs code, as a build script does. Run only suites that you trust.

// Much of what the layers offer is used by the command line alone.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

// The layers. Each uses only those above it.
mod util;

mod codec;

mod judge;

mod suite;

mod target;

mod report;

mod fuzz;

pub mod ops;

mod render;

mod console;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod runner;

pub use codec::Io;
pub use judge::{Agreement, Verdict, Who};
pub use report::{
    AddReport, Addition, AtFault, BranchCoverage, Branches, CandidateDiff, CandidateResult, CaseDiff,
    CaseReport, CaseResult, CaseStatus, Change, CompareReport, Comparison, ContractChange, ControlReport,
    ControlResult, ControlsCaught, ControlsReport, CoverageReport, Detail, DiffLine, DiffReport, Difference,
    Digests, Doubt, Doubts, Ending, ExampleFailure, Excerpt, Extent, FailingCase, Fate, FindingReport,
    FreezeReport, FunctionCoverage, FuzzReport, Growth, InitReport, InputDiff, LineDiff, Location, Marked,
    MergedReport, MismatchReport, MissedBranch, MutantReport, MutationReport, NameProgress, NameReport,
    NameStatus, Objection, OutputDiff, PortCoverage, Problem, RecordReport, Repeat, Report, Requirement,
    RuleReport, Score, SearchCurve, Shard, Side, SourceFile, SuiteReport, Tally, TargetReport, Withheld,
};
pub use runner::Runner;
pub use suite::lock::ChangeKind;
pub use suite::{Case, CaseId, Suite, Zone};
pub use target::Candidate;
pub use tribunal_bridge::{
    Answer, Closure, Encoding, Enforcer, Exception, Fault, FaultKind, Implementation, Interpreter,
    IntoOutcome, Json, OptionValue, Options, Outcome, PythonTarget, Request, Values, port, serve, value,
};
pub use util::{Cancel, Context, Digest, Error, Progress, Result, Status};
