//! One deadline for one process, and whether load may be why it was missed.

use std::time::{Duration, Instant};

use crate::process::{Process, TICK};
use crate::{Fault, load};

/// A process is starved if it had to wait for a processor for this share of its time.
const STARVED: f64 = 0.25;
/// For this share of its time, it does not matter that we leave a process's pipes untended, or at its start, that it
/// runs in a crowd.
const SLACK: f64 = 0.1;

/// A fault that ended the wait for a process.
pub(crate) struct Failure {
    pub fault: Fault,
    /// It is a missed deadline that must be confirmed alone before it is reported.
    pub may_be_load: bool,
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Self {
        Self { fault, may_be_load: false }
    }
}

pub(crate) struct Timer {
    start: Instant,
    limit: Duration,
    last_check: Instant,
    /// How long the process had been kept waiting before. Most answers come too soon for it to be read.
    waited_before: Option<Duration>,
    is_in_doubt: bool,
}

impl Timer {
    pub(crate) fn new(start: Instant, limit: Duration) -> Self {
        if load::is_alone() || load::is_crowded() {
            load::note_hold_up();
        }
        Self { start, limit, last_check: start, waited_before: None, is_in_doubt: false }
    }

    /// Fails once the time is up. It is to be called at least once in each [`TICK`].
    pub(crate) fn check(&mut self, process: &Process) -> Result<(), Failure> {
        let now = Instant::now();
        let away = (now - std::mem::replace(&mut self.last_check, now)).saturating_sub(TICK);
        let slack = self.limit.mul_f64(SLACK);
        self.is_in_doubt |= away > slack || (now - self.start > slack && load::is_crowded());
        if now - self.start < TICK.min(self.limit) {
            return Ok(());
        }
        let waited_before = *self.waited_before.get_or_insert_with(|| process.time_kept_waiting());
        if now - self.start <= self.limit {
            return Ok(());
        }
        let waited = process.time_kept_waiting().saturating_sub(waited_before);
        let may_be_load = self.is_in_doubt || waited > self.limit.mul_f64(STARVED);
        Err(Failure { fault: Fault::timeout(self.limit), may_be_load })
    }
}
