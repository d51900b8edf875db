//! Decides when to give up waiting for one side's answers.

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use tribunal_bridge::protocol::Wishes;

use crate::util::Stop;

/// When to give up.
#[derive(Clone)]
pub struct Limits {
    /// No request is begun after this. One that is under way as the time ends gets the `late_silence`: it may be a hang.
    pub stop: Stop,
    /// A silence this long counts as a timeout.
    pub silence: Duration,
    /// The same once the time is up.
    pub late_silence: Duration,
}

impl Limits {
    pub fn allowed_silence(&self) -> Duration {
        if self.stop.is_late() { self.late_silence.min(self.silence) } else { self.silence }
    }
}

/// Requests that go to one process, and what they share with the batches that run beside them.
#[derive(Clone)]
pub struct Batch {
    pub limits: Limits,
    pub wishes: Wishes,
    pub number: usize,
    /// The number of the first batch that met a hang. Later ones are of no use.
    pub first_hang: Arc<AtomicUsize>,
}

impl Batch {
    /// The first of some batches. The others are copies of it with their own numbers.
    pub fn new(limits: &Limits) -> Self {
        let first_hang = Arc::new(AtomicUsize::new(usize::MAX));
        Self { limits: limits.clone(), wishes: Wishes::default(), number: 0, first_hang }
    }

    pub fn is_after_hang(&self) -> bool {
        self.first_hang.load(Relaxed) < self.number
    }

    pub fn is_over(&self, last_answer: Instant) -> bool {
        self.limits.stop.is_cut_short() || self.is_after_hang() || self.limits.stop.was_late_at(last_answer)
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
