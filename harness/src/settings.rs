//! What the command line or the environment says about any run.

use std::time::Duration;

use crate::Result;
use crate::error::refuse;

/// However few the cores, this many jobs may be asked for: an implementation may spend its time waiting.
const JOBS_ALWAYS_ALLOWED: usize = 32;
/// Beyond that, more jobs than this for each core would only use up processes, memory and descriptors.
const MAX_JOBS_PER_CORE: usize = 2;

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// How many threads ask implementations at once.
    pub jobs: usize,
    /// In place of the suite's own deadline for a case.
    pub timeout: Option<Duration>,
    /// Run a Python oracle in this process.
    pub embed: bool,
    /// Show hidden cases.
    pub reveal: bool,
}

impl Settings {
    /// One job for each core, and the switches in `TRIBUNAL_EMBED` and `TRIBUNAL_REVEAL`.
    pub fn from_environment() -> Result<Self> {
        Ok(Self {
            jobs: cores(),
            timeout: None,
            embed: switch("TRIBUNAL_EMBED")?,
            reveal: switch("TRIBUNAL_REVEAL")?,
        })
    }

    /// The same, with no more jobs than the machine can use.
    pub fn bounded(self) -> Self {
        if self.jobs <= JOBS_ALWAYS_ALLOWED {
            return self;
        }
        Self { jobs: self.jobs.min(JOBS_ALWAYS_ALLOWED.max(cores() * MAX_JOBS_PER_CORE)), ..self }
    }

    /// Bounds the jobs, and refuses to go on if embedding was asked of a build that lacks it.
    pub fn validated(self) -> Result<Self> {
        if self.embed && !cfg!(feature = "embed") {
            refuse!("{}", tribunal_bridge::Error::NoEmbedding);
        }
        Ok(self.bounded())
    }
}

fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

fn switch(name: &str) -> Result<bool> {
    match std::env::var_os(name).unwrap_or_default().to_str() {
        Some("" | "0") => Ok(false),
        Some("1") => Ok(true),
        _ => refuse!("{name} must be 1 or 0"),
    }
}
