//! Decides when to give up waiting for one side's answers.

use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crate::util::{Cancel, Error};

/// When to give up.
#[derive(Clone, Copy)]
pub struct Limits {
    /// No request is begun after this. One that is under way gets the `late_silence`: it may be a hang.
    pub deadline: Option<Instant>,
    /// A silence this long counts as a timeout.
    pub silence: Duration,
    /// The same once the deadline has passed.
    pub late_silence: Duration,
}

impl Limits {
    pub fn is_late(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() > deadline)
    }

    pub fn allowed_silence(&self) -> Duration {
        if self.is_late() { self.late_silence.min(self.silence) } else { self.silence }
    }
}

/// The first error. Nothing more is asked once there is one, but what was answered is kept.
pub type FirstError = Arc<Mutex<Option<Error>>>;

/// One batch, and what the batches of a round share.
#[derive(Clone)]
pub struct Batch {
    pub limits: Limits,
    pub number: usize,
    /// The number of the first batch that met a hang. Later ones are of no use.
    pub first_hang: Arc<AtomicUsize>,
    pub failure: FirstError,
    pub cancel: Cancel,
}

impl Batch {
    pub fn is_over(&self, last_answer: Instant) -> bool {
        self.cancel.is_requested()
            || self.failure.lock().unwrap().is_some()
            || self.first_hang.load(Relaxed) < self.number
            || self.limits.deadline.is_some_and(|deadline| last_answer > deadline)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum State {
    Running,
    Silent,
    Over,
}

/// One side's batch, while it is under way.
pub struct Watch {
    pub batch: Batch,
    /// When the last answer came.
    pub last: Cell<Instant>,
    pub state: Cell<State>,
}

impl Watch {
    /// The bridge confirms a timeout under load, and the time that this takes is no silence.
    fn silence(&self) -> Duration {
        let last = self.last.get();
        tribunal_bridge::last_hold_up().map_or(last, |hold_up| hold_up.max(last)).elapsed()
    }

    pub fn is_over(&self) -> bool {
        match self.state.get() {
            State::Running if self.batch.is_over(self.last.get()) => self.state.set(State::Over),
            State::Running if self.silence() > self.batch.limits.allowed_silence() => {
                self.state.set(State::Silent)
            }
            _ => {}
        }
        self.state.get() != State::Running
    }
}
