//! One function for each verb of the command line. Each takes a suite and options, and returns a report.
//!
//! A verb runs in the [`Context`](crate::Context) that its suite was opened with. It prints nothing and reads
//! no setting from the environment. A mismatch is in the report, whose `status` is the command's exit code; an
//! `Err` is what kept the verb from having anything to report.

mod branches;
mod check;
mod controls;
mod coverage;
mod curate;
mod excuse;
mod fuzz;
mod kept_queue;
mod names;
mod reach;
mod replay;
mod scope;
mod search;
mod seeds;

pub(crate) use check::{Batches, Checker};
pub use check::{CheckOptions, check};
pub use controls::{ControlsOptions, controls};
pub(crate) use controls::{require_baseline, try_control};
pub use coverage::coverage;
pub(crate) use coverage::match_requirements;
pub use curate::NewCase;
pub use fuzz::{FuzzOptions, fuzz};
#[cfg(feature = "cli")]
pub(crate) use search::USUAL_TIME;

// The verbs that the `cargo test` runner does not use.
#[cfg(feature = "cli")]
mod add;
#[cfg(feature = "cli")]
mod compare;
#[cfg(feature = "cli")]
mod diff;
#[cfg(feature = "cli")]
mod freeze;
#[cfg(feature = "cli")]
mod init;
#[cfg(feature = "cli")]
mod mutate;
#[cfg(feature = "cli")]
mod narrowing;
#[cfg(feature = "cli")]
mod record;
#[cfg(feature = "cli")]
mod report;

#[cfg(feature = "cli")]
pub use self::{
    add::{AddOptions, add},
    compare::{CompareOptions, compare},
    diff::{DiffOptions, Subject, diff},
    freeze::{FreezeOptions, freeze},
    init::{InitOptions, init},
    mutate::{MutateOptions, mutate},
    record::{RecordOptions, record},
    report::{ReportOptions, report},
};
