//! What stops a run. A mismatch is not among these: it is a value.

use std::io;
use std::path::Path;

use crate::exit::Status;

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
    /// The suite's lock or oracle cannot be relied on for what was asked.
    #[error("{0}")]
    Untrusted(String),
}

impl Error {
    pub(crate) fn reading(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Io { action: "read", path: path.display().to_string(), cause }
    }

    pub(crate) fn writing(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Io { action: "write", path: path.display().to_string(), cause }
    }

    pub(crate) fn status(&self) -> Status {
        if matches!(self, Self::Untrusted(_)) { Status::Untrusted } else { Status::CannotRun }
    }
}

/// Returns an [`Error::Usage`] with a formatted message.
macro_rules! refuse {
    ($($message:tt)*) => { return Err($crate::Error::Usage(format!($($message)*))) };
}
pub(crate) use refuse;
