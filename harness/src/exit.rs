//! The exit codes.

use std::process::ExitCode;

/// How a command ended. When several apply, the greatest wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    /// All is well.
    Success,
    /// A candidate differs or faults, a control or mutant survives, or a requirement has no case.
    Finding,
    /// The lock is missing or does not match, or the oracle faults on or disagrees with a frozen case.
    Untrusted,
    /// Usage, a bad suite file, nothing selected, or an implementation that does not start.
    CannotRun,
}

/// What a shell expects after Ctrl-C.
pub const INTERRUPTED: i32 = 130;

impl Status {
    /// This status if `applies`, or else success.
    pub fn when(self, applies: bool) -> Self {
        if applies { self } else { Self::Success }
    }
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        Self::from(match status {
            Status::Success => 0,
            Status::Finding => 1,
            Status::CannotRun => 2,
            Status::Untrusted => 3,
        })
    }
}
