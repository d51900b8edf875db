//! What a caller says about any run, whatever the verb.

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tribunal_bridge::Interpreter;

use super::progress::Progress;
use super::{Error, Result};

/// However few the cores, this many jobs may be asked for: an implementation may spend its time waiting.
const JOBS_ALWAYS_ALLOWED: usize = 32;
/// Beyond that, more jobs than this for each core would only use up processes, memory and descriptors.
const MAX_JOBS_PER_CORE: usize = 2;

/// How to run, as opposed to what to run. The default takes nothing from the environment.
///
/// ```no_run
/// let mut context = tribunal::Context::default();
/// context.python = tribunal::Interpreter::new(".venv/bin/python");
/// let suite = tribunal::Suite::open_with("suite", &context)?;
/// # Ok::<(), tribunal::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Context {
    /// How many threads ask implementations at once. The default is one for each core.
    pub jobs: usize,
    /// The deadline for one case, in place of the suite's own.
    pub timeout: Option<Duration>,
    /// Before a new answer is frozen, the oracle is asked again in several ways. This is how long each but the first
    /// may go on. The default is 10 seconds.
    pub repetition_time: Duration,
    /// Whether a Python oracle runs in this process. It needs the feature `embed`.
    pub embed: bool,
    /// Whether reports and messages show hidden cases.
    pub reveal: bool,
    /// Whether a search is guided by the candidate's own branches too. That takes a second build of a Rust port.
    /// The default is true.
    pub probes_port: bool,
    /// The Python that functions run in.
    pub python: Interpreter,
    /// Ends the run early.
    pub cancel: Cancel,
    listener: Listener,
}

#[derive(Clone)]
struct Listener(Arc<dyn Fn(Progress<'_>) + Send + Sync>);

impl fmt::Debug for Listener {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Listener")
    }
}

impl Default for Context {
    fn default() -> Self {
        Self {
            jobs: cores(),
            timeout: None,
            repetition_time: Duration::from_secs(10),
            embed: false,
            reveal: false,
            probes_port: true,
            python: Interpreter::default(),
            cancel: Cancel::default(),
            listener: Listener(Arc::new(|_| ())),
        }
    }
}

impl Context {
    /// Has `listener` told how a verb is getting on. It is called from any thread.
    pub fn on_progress(&mut self, listener: impl Fn(Progress<'_>) + Send + Sync + 'static) {
        self.listener = Listener(Arc::new(listener));
    }

    pub(crate) fn announce(&self, progress: Progress<'_>) {
        (self.listener.0)(progress);
    }

    /// Announces a stage of `total` steps, which ends when the result is dropped.
    pub(crate) fn stage(&self, total: usize, unit: &'static str) -> Stage<'_> {
        self.announce(Progress::Began { total, unit });
        Stage(self)
    }

    /// A copy with no more jobs than the machine can use. It is an error to ask for embedding of a build that
    /// lacks it.
    pub(crate) fn validated(&self) -> Result<Self> {
        if self.embed && !cfg!(feature = "embed") {
            return Err(Error::Usage(tribunal_bridge::Error::NoEmbedding.to_string()));
        }
        let jobs = match self.jobs {
            0..=JOBS_ALWAYS_ALLOWED => self.jobs.max(1),
            _ => self.jobs.min(JOBS_ALWAYS_ALLOWED.max(cores() * MAX_JOBS_PER_CORE)),
        };
        Ok(Self { jobs, ..self.clone() })
    }
}

/// A stage that has begun. Dropping it ends the stage.
pub struct Stage<'a>(&'a Context);

impl Stage<'_> {
    pub fn advance(&self, steps: usize) {
        self.0.announce(Progress::Advanced(steps));
    }
}

impl Drop for Stage<'_> {
    fn drop(&mut self) {
        self.0.announce(Progress::Ended);
    }
}

fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// Asks a run to end, from another thread. Clones stand for the same request.
///
/// Once `fuzz` or `mutate` has begun its search, it returns what it has found so far. Anything else stops after
/// the cases that are under way, with [`Error::Cancelled`].
#[derive(Clone, Debug, Default)]
pub struct Cancel {
    is_requested: Arc<AtomicBool>,
    writing: Arc<Mutex<()>>,
}

impl Cancel {
    /// Makes the request. It cannot be taken back.
    pub fn request(&self) {
        self.is_requested.store(true, SeqCst);
    }

    /// Whether the request has been made.
    pub fn is_requested(&self) -> bool {
        self.is_requested.load(SeqCst)
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.is_requested() { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// Held during a write that must not be cut short, and by whoever is about to end the program.
    pub(crate) fn lock_writing(&self) -> MutexGuard<'_, ()> {
        self.writing.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A token on which nothing has been requested, for saving what a cancelled search has found.
    pub(crate) fn renewed(&self) -> Self {
        Self { is_requested: Arc::default(), writing: self.writing.clone() }
    }
}
