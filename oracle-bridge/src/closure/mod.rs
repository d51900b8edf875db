//! A Rust function as an implementation, run in this process under a deadline.

mod adapters;
mod exit;
mod finite;
mod panic;
pub mod values;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

pub use adapters::{IntoOutcome, Json};
pub(crate) use panic::catch_panic;

use crate::protocol::Abilities;
use crate::protocol::cost::timed;
use crate::{Answer, Deadlines, Error, Fault, FaultKind, Implementation, MAX_OUTPUT, Outcome, Request};

const TICK: Duration = Duration::from_millis(10);
/// As much as a main thread usually has: an overflow would end the whole process.
pub(crate) const STACK: usize = 8 << 20;

/// A Rust function. A panic is a fault of that one request.
///
/// Tribunal's `Runner` has it [`serve`](Self::serve) in worker processes, where any other failure is a fault
/// of one request too.
///
/// As an [`Implementation`] it runs in this process, and cannot be interrupted. When a call passes its
/// deadline, that request gets a timeout, the call is left running, and every later request fails without
/// being tried. An abort or a stack overflow ends the process, and `process::exit` on the calling thread
/// becomes an abort. What the function prints is not captured.
#[derive(Clone)]
pub struct Closure {
    function: Arc<dyn Fn(&Request) -> Answer + Send + Sync>,
    /// Works out what it takes. Only a search or a worker's start needs that.
    abilities: Arc<dyn Fn() -> Abilities + Send + Sync>,
    timeout: Duration,
    is_stuck: Arc<AtomicBool>,
}

impl Closure {
    /// A function of the whole request, options included.
    pub fn new<R: IntoOutcome>(function: impl Fn(&Request) -> R + Send + Sync + 'static) -> Self {
        Self::untimed(move |request| timed(|| function(request)).into_outcome())
    }

    /// The same for a function that decodes the input, and itself says which part of its work is [`timed`].
    fn untimed(function: impl Fn(&Request) -> Outcome + Send + Sync + 'static) -> Self {
        Self::answering(move |request| catch_panic(|| function(request)).into())
    }

    pub(crate) fn answering(function: impl Fn(&Request) -> Answer + Send + Sync + 'static) -> Self {
        let (abilities, timeout) = (Arc::new(Abilities::default), Deadlines::default().request);
        Self { function: Arc::new(function), abilities, timeout, is_stuck: Arc::default() }
    }

    pub(crate) fn own_abilities(&self) -> Abilities {
        (self.abilities)()
    }

    /// The same function with this deadline for each request.
    pub fn with_timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Calls the function on this thread, with no deadline.
    pub(crate) fn call(&self, request: &Request) -> Answer {
        (self.function)(request)
    }

    /// Answers requests on another thread until they end or a call is stuck. Gives how many it dealt with.
    fn run_watched(&self, requests: &[Request], each: &mut dyn FnMut(usize, Answer)) -> Result<usize, Error> {
        // Nobody waits on `answers`, so sending wakes no thread. `running` closes when the thread ends.
        let ((sender, answers), (alive, running)) = (mpsc::channel(), mpsc::channel::<()>());
        let (this, queue) = (self.clone(), requests.to_vec());
        let thread = std::thread::Builder::new().stack_size(STACK).spawn(move || {
            let _alive = alive;
            for request in queue.iter().take_while(|_| !this.is_stuck.load(Relaxed)) {
                let _ = sender.send(exit::forbid_exit(|| this.call(request)));
            }
        });
        thread.map_err(|cause| Error::Start(cause.to_string()))?;
        let (mut done, mut last_progress) = (0, Instant::now());
        loop {
            let has_ended = running.recv_timeout(TICK) == Err(RecvTimeoutError::Disconnected);
            let before = done;
            for mut answer in answers.try_iter() {
                if answer.outcome.output().is_some_and(|output| output.len() > MAX_OUTPUT) {
                    answer.outcome = Outcome::Fault(Fault::flood("output"));
                }
                each(done, answer);
                done += 1;
            }
            if has_ended || done == requests.len() {
                return Ok(done);
            } else if done > before {
                last_progress = Instant::now();
            } else if last_progress.elapsed() > self.timeout {
                self.is_stuck.store(true, Relaxed);
                each(done, Outcome::Fault(Fault::timeout(self.timeout)).into());
                return Ok(done + 1);
            }
        }
    }
}

impl Implementation for Closure {
    fn run(&self, requests: &[Request], each: &mut dyn FnMut(usize, Answer)) -> Result<(), Error> {
        for index in self.run_watched(requests, each)?..requests.len() {
            let message = "an earlier case hangs in this process, where a call cannot be interrupted";
            each(index, Outcome::fault(FaultKind::NotRun, message).into());
        }
        Ok(())
    }

    fn abilities(&self) -> Result<Arc<Abilities>, Error> {
        Ok(Arc::new(self.own_abilities()))
    }
}
