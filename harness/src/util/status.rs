//! The exit codes.

use std::process::ExitCode;

use serde::Serialize;

/// How a verb ended, which is the command's exit code. When several apply, the greatest wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Status {
    /// All is well.
    Success,
    /// The run was cancelled before it had any finding.
    Interrupted,
    /// A candidate differs or faults, a control or mutant survives, or a requirement has no case.
    Finding,
    /// The lock is missing or does not match, or the oracle faults on or disagrees with a frozen case.
    Untrusted,
    /// Usage, a bad suite file, nothing selected, or an implementation that does not start.
    CannotRun,
}

impl Status {
    /// This status if `applies`, or else success.
    pub(crate) fn when(self, applies: bool) -> Self {
        if applies { self } else { Self::Success }
    }

    /// The outcome in a word or two.
    pub(crate) fn headline(self) -> &'static str {
        match self {
            Self::Success => "Passed",
            Self::Interrupted => "Interrupted",
            Self::Finding => "Failed",
            Self::Untrusted => "Not to be trusted",
            Self::CannotRun => "Incomplete",
        }
    }

    /// The exit code. That of an interruption is what a shell expects after Ctrl-C.
    pub fn code(self) -> u8 {
        match self {
            Self::Success => 0,
            Self::Finding => 1,
            Self::CannotRun => 2,
            Self::Untrusted => 3,
            Self::Interrupted => 130,
        }
    }
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        status.code().into()
    }
}
