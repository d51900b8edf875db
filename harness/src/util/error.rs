//! What stops a run. A mismatch is not among these: it is a value.

use std::io;
use std::path::Path;

use super::Status;

/// The result of anything that can stop a run.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a run stopped. The text may quote users' files, and is not yet escaped for a terminal.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read or written.
    #[error("cannot {action} {path}: {cause}")]
    Io {
        /// "read" or "write".
        action: &'static str,
        /// The file.
        path: String,
        /// The system's reason.
        cause: io::Error,
    },
    /// A file holds a mistake.
    #[error("{path}:{line}:{column}: {message}")]
    File {
        /// The file.
        path: String,
        /// The line, from 1.
        line: usize,
        /// The column in characters, from 1.
        column: usize,
        /// The cause.
        message: String,
    },
    /// An implementation could not be built or started.
    #[error("{who}: {cause}")]
    Implementation {
        /// Which one.
        who: String,
        /// Why.
        cause: tribunal_bridge::Error,
    },
    /// What was asked cannot be done.
    #[error("{0}")]
    Usage(String),
    /// The suite differs from its lock.
    #[error("{}", explain_mismatch(suite, problems))]
    LockMismatch {
        /// The suite's name.
        suite: String,
        /// A line for each difference.
        problems: Vec<String>,
    },
    /// The oracle does not give a frozen answer, so nothing that rests on it can be judged.
    #[error("the oracle does not give the frozen answer of {case}; `tribunal check` shows how")]
    OracleDrifted {
        /// The case's id.
        case: String,
    },
    /// The suite cannot be relied on for some other reason.
    #[error("{0}")]
    Untrusted(String),
    /// Every case that was to be added repeats one that the suite has.
    #[error("{case} already has this input and these options; nothing was written")]
    Duplicate {
        /// The id of the first such case of the suite's.
        case: String,
    },
    /// The caller asked for the run to end.
    #[error("the run was cancelled")]
    Cancelled,
}

fn explain_mismatch(suite: &str, problems: &[String]) -> String {
    const SHOWN: usize = 50;
    let mut lines = vec![format!("the suite {suite} does not match its lock, so it is not to be trusted:")];
    lines.extend(problems.iter().take(SHOWN).cloned());
    lines.extend((problems.len() > SHOWN).then(|| format!("and {} more", problems.len() - SHOWN)));
    lines.push("undo the change, or review and record it with `tribunal freeze`".to_owned());
    lines.join("\n")
}

impl Error {
    pub(crate) fn reading(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Io { action: "read", path: path.display().to_string(), cause }
    }

    pub(crate) fn writing(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Io { action: "write", path: path.display().to_string(), cause }
    }

    /// Says which implementation a failure to run belongs to.
    pub(crate) fn running(who: impl Into<String>) -> impl FnOnce(tribunal_bridge::Error) -> Self {
        move |cause| Self::Implementation { who: who.into(), cause }
    }

    /// An error if there are any `problems` with the lock of `suite`.
    pub(crate) fn check_lock(suite: &str, problems: Vec<String>) -> Result<()> {
        if problems.is_empty() {
            Ok(())
        } else {
            Err(Self::LockMismatch { suite: suite.to_owned(), problems })
        }
    }

    pub(crate) fn is_self_comparison(&self) -> bool {
        matches!(self, Self::Implementation { cause, .. } if cause.is_self_comparison())
    }

    /// How a command that this stops ends.
    pub fn status(&self) -> Status {
        match self {
            Self::LockMismatch { .. } | Self::OracleDrifted { .. } | Self::Untrusted(_) => Status::Untrusted,
            Self::Cancelled => Status::Interrupted,
            _ => Status::CannotRun,
        }
    }
}

/// Returns an [`Error::Usage`] with a formatted message.
macro_rules! refuse {
    ($($message:tt)*) => { return Err($crate::util::Error::Usage(format!($($message)*))) };
}
pub(crate) use refuse;
