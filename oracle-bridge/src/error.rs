//! The ways in which an implementation can fail to run at all.

use std::io;

/// What stops a run. A wrong or missing answer is not an error: it is an [`Outcome`](crate::Outcome).
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The program is not on the `PATH`, or not at the path given.
    #[error("the program `{0}` was not found; install it, or give its path, such as `./name`")]
    NoProgram(String),
    /// There is no usable Python.
    #[error("cannot run Python: {0}\nput `python3` on the PATH, or name an interpreter in TRIBUNAL_PYTHON")]
    NoPython(String),
    /// The operating system would not start the program.
    #[error("cannot run `{program}`: {cause}")]
    Spawn {
        /// The program's path.
        program: String,
        /// The system's reason.
        cause: io::Error,
    },
    /// The implementation began, and failed before it was ready.
    #[error("it did not start: {0}")]
    Start(String),
    /// The implementation has a side effect before it is ready. The text says which.
    #[error("it cannot start under confinement: {0}\n{advice}", advice = crate::Confinement::ADVICE)]
    Confined(String),
    /// `cargo build` failed, or built no such program.
    #[error("cannot build the package `{package}`: {cause}")]
    Build {
        /// The package's name.
        package: String,
        /// What cargo said.
        cause: String,
    },
    /// The same for a test target.
    #[error("cannot build the test target `{test}`: {cause}")]
    BuildTest {
        /// The target's name.
        test: String,
        /// What cargo said.
        cause: String,
    },
    /// A candidate called the oracle's own function of this name, or a helper that does its work.
    #[error(
        "it runs the oracle's own function `{0}`, so the oracle would be compared with itself\n\
         build the port if it falls back to Python, or name it so that it does not lead to the oracle's file\n\
         if it is the oracle that takes this from the port, make the module that defines it the candidate\n\
         if this is meant, set `calls_oracle = true` for the candidate, or give --calls-oracle"
    )]
    RanOracle(String),
    /// The oracle calls the candidate, or what does the candidate's work.
    #[error(
        "the oracle hands work to it, so it would be compared with itself\n\
         name the port's own module as a candidate in suite.toml: it is then hidden from the oracle, unless the \
         oracle's package cannot load without it\n\
         if this is meant, set `calls_oracle = true` for the candidate, or give --calls-oracle"
    )]
    ServesOracle,
    /// Embedding was asked of a build that lacks it.
    #[error(
        "this build cannot embed Python; build with `--features embed`, or drop --embed and TRIBUNAL_EMBED"
    )]
    NoEmbedding,
}

impl Error {
    /// Whether it says that the oracle and the candidate run the same code, so that their agreement means nothing.
    pub fn is_self_comparison(&self) -> bool {
        matches!(self, Self::RanOracle(_) | Self::ServesOracle)
    }
}
