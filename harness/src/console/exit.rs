//! Ends a run, and sees that its last line does not read as a pass unless it is one.

use std::process::ExitCode;

use super::output::{complain, has_printed, print, take_failure};
use crate::render::BAD;
use crate::util::{Result, Status};

/// How a verb ended, and what its output has said of that.
#[derive(Clone, Copy)]
pub struct Exit {
    status: Status,
    /// Whether the last line that it printed tells of a failure.
    is_told: bool,
    /// What the finding is, for a last line that is added.
    finding: &'static str,
}

impl Exit {
    pub fn new(status: Status, is_told: bool) -> Self {
        Self { status, is_told, finding: "see above" }
    }

    pub fn with_finding(self, finding: &'static str) -> Self {
        Self { finding, ..self }
    }

    /// The exit of a run that went on to another suite, whose lines are now the last.
    pub fn then(self, next: Self) -> Self {
        if next.status >= self.status { next } else { Self::new(self.status, next.is_told) }
    }
}

impl From<Status> for Exit {
    fn from(status: Status) -> Self {
        Self::new(status, false)
    }
}

/// Prints the error or the last line that is called for, and gives the exit code.
pub fn finish(result: Result<Exit>) -> ExitCode {
    let Exit { status, is_told, finding } = result.unwrap_or_else(|error| complain(&error).into());
    let reason = match status {
        Status::Success => None,
        Status::Finding => Some(finding),
        Status::Untrusted => Some("the suite is not to be trusted"),
        Status::Interrupted => Some("it was interrupted"),
        Status::CannotRun => Some("it could not do all that was asked"),
    };
    if let Some(reason) = reason.filter(|_| !is_told && has_printed()) {
        print(&format!("{BAD}FAILED{BAD:#} with exit code {}: {reason}\n", status.code()));
    }
    unless_output_is_lost(status.into())
}

/// `code`, unless something that was printed could not be written.
pub fn unless_output_is_lost(code: ExitCode) -> ExitCode {
    take_failure().map_or(code, |error| complain(&error).into())
}
