//! One function for each verb of the command line. Each takes a suite and options, and returns a report.
//!
//! A verb runs in the [`Context`](crate::Context) that its suite was opened with. It prints nothing and reads
//! no setting from the environment. A mismatch is in the report, whose `status` is the command's exit code; an
//! `Err` is what kept the verb from having anything to report.

mod add;
mod branches;
mod check;
mod compare;
mod controls;
mod coverage;
mod curate;
mod diff;
mod freeze;
mod fuzz;
mod init;
mod mutate;
mod reach;
mod record;
mod replay;
mod report;
mod seeds;

pub use add::{AddOptions, add};
pub(crate) use check::{Batches, Checker};
pub use check::{CheckOptions, check};
pub use compare::{CompareOptions, compare};
pub use controls::{ControlsOptions, controls};
pub(crate) use controls::{require_baseline, try_control};
pub use coverage::coverage;
pub(crate) use coverage::match_requirements;
pub use curate::NewCase;
pub use diff::{DiffOptions, Subject, diff};
pub use freeze::{FreezeOptions, freeze};
pub use fuzz::{FuzzOptions, fuzz};
pub use init::{InitOptions, init};
pub use mutate::{MutateOptions, mutate};
pub use record::{RecordOptions, record};
pub use report::{ReportOptions, report};
