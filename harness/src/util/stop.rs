//! The one way to end work early, without losing what is done: when it is cancelled, at an error, or when its time is up.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::{Cancel, Error, Result, Status, parallel};

/// How long a request that is under way may go on after the time is up. To end it costs a worker.
const GRACE: Duration = Duration::from_secs(1);

/// How long a search may go on after its time is up, for all reasons together.
pub const OVERTIME: Duration = Duration::from_secs(8);

/// Clones, and the stops that are made from one, share its cancellation and its error.
#[derive(Clone)]
pub struct Stop {
    cancel: Cancel,
    error: Arc<Mutex<Option<Error>>>,
    deadline: Option<Instant>,
    /// The moment at which all work is given up on, whatever grace a stage has.
    cut_off: Option<Instant>,
}

impl Stop {
    pub fn new(cancel: &Cancel, time: Option<Duration>) -> Self {
        let deadline = time.and_then(|time| Instant::now().checked_add(time));
        Self { cancel: cancel.clone(), error: Arc::default(), deadline, cut_off: None }
    }

    /// The stop of a search. No stop that is made from it comes more than the [`OVERTIME`] later.
    pub fn of_search(cancel: &Cancel, time: Option<Duration>) -> Self {
        let stop = Self::new(cancel, time);
        Self { cut_off: stop.deadline.and_then(|deadline| deadline.checked_add(OVERTIME)), ..stop }
    }

    /// The stop for a stage that may use this share of the time that is left.
    pub fn after_share(&self, share: f64) -> Self {
        Self { deadline: self.time_left().map(|left| Instant::now() + left.mul_f64(share)), ..self.clone() }
    }

    /// The stop for a stage that may take this long from now, at most.
    pub fn within(&self, time: Duration) -> Self {
        let deadline = self.deadline.into_iter().chain(Instant::now().checked_add(time)).min();
        self.at(deadline)
    }

    /// The stop for a stage that may go on for this long after the time is up, or from now if it is up already.
    pub fn with_grace(&self, grace: Duration) -> Self {
        let deadline = self.deadline.and_then(|deadline| deadline.max(Instant::now()).checked_add(grace));
        self.at(deadline)
    }

    /// The stop for a stage that leaves this much time for the next, even if it runs into the overtime.
    pub fn earlier_by(&self, time: Duration) -> Self {
        let earlier = |moment: Instant| moment.checked_sub(time).unwrap_or(moment);
        Self { deadline: self.deadline.map(earlier), cut_off: self.cut_off.map(earlier), ..self.clone() }
    }

    /// The stop for a stage that must be done, however late it is, unless it is cut off.
    pub fn without_deadline(&self) -> Self {
        self.at(None)
    }

    /// The stop for a stage whose error ends nothing else.
    pub fn with_own_error(&self) -> Self {
        Self { error: Arc::default(), ..self.clone() }
    }

    fn at(&self, deadline: Option<Instant>) -> Self {
        Self { deadline: deadline.into_iter().chain(self.cut_off).min(), ..self.clone() }
    }

    pub fn is_cut_off(&self) -> bool {
        self.cut_off.is_some_and(|moment| Instant::now() >= moment)
    }

    pub fn time_left(&self) -> Option<Duration> {
        self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()))
    }

    /// Whether the time is up.
    pub fn is_late(&self) -> bool {
        self.time_left() == Some(Duration::ZERO)
    }

    /// Whether it was up at that moment.
    pub fn was_late_at(&self, moment: Instant) -> bool {
        self.deadline.is_some_and(|deadline| moment >= deadline)
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancel.is_requested()
    }

    /// Whether the run was cancelled or has failed.
    pub fn is_cut_short(&self) -> bool {
        self.cancel.is_requested() || self.error.lock().unwrap().is_some()
    }

    pub fn has_come(&self) -> bool {
        self.is_cut_short() || self.is_late()
    }

    /// Whether the requests that are under way are being answered with faults.
    fn gives_up(&self) -> bool {
        self.cancel.is_requested() || self.deadline.is_some_and(|deadline| Instant::now() > deadline + GRACE)
    }

    /// Ends the work with this error, unless an earlier one has ended it.
    pub fn fail(&self, error: Error) {
        self.error.lock().unwrap().get_or_insert(error);
    }

    /// Does `work`, and has the implementations that it runs on this thread give up at a cancellation, at the
    /// cut-off, or once `is_over` holds.
    pub fn interrupting<T>(&self, is_over: impl Fn() -> bool + 'static, work: impl FnOnce() -> T) -> T {
        let this = self.clone();
        tribunal_bridge::until(move || this.is_cancelled() || this.is_cut_off() || is_over(), work)
    }

    /// Does `work` unless the stop has come. If it is given up on, what it returns cannot be relied on.
    pub fn attempt<T>(&self, work: impl FnOnce() -> Result<T>) -> Option<T> {
        if self.has_come() {
            return None;
        }
        let this = self.clone();
        // An error that only comes of giving up is none to keep.
        let result = Some(self.interrupting(move || this.gives_up(), work)).filter(|_| !self.gives_up())?;
        result.map_err(|error| self.fail(error)).ok()
    }

    /// [`attempt`](Self::attempt) for each item, on up to `jobs` threads.
    pub fn map<T: Sync, R: Send>(
        &self,
        items: &[T],
        jobs: usize,
        work: impl Fn(&T) -> Result<Option<R>> + Sync,
    ) -> Vec<Option<R>> {
        parallel::map(items, jobs, |item| Ok(self.attempt(|| work(item)).flatten()))
            .expect("an attempt keeps its error")
    }

    pub fn failure_status(&self) -> Option<Status> {
        self.error.lock().unwrap().as_ref().map(Error::status)
    }

    pub fn take_error(&self) -> Option<Error> {
        self.error.lock().unwrap().take()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_grace_outlasts_the_overtime_of_a_search() {
        let (time, hour) = (Duration::from_secs(100), Duration::from_secs(3600));
        let stop = Stop::of_search(&Cancel::default(), Some(time));
        for later in [stop.with_grace(hour), stop.without_deadline(), stop.without_deadline().within(hour)] {
            assert_eq!(later.deadline, Some(stop.deadline.unwrap() + OVERTIME));
        }
        let early = stop.earlier_by(time / 10).without_deadline();
        assert_eq!(early.deadline, Some(stop.deadline.unwrap() + OVERTIME - time / 10));
        assert_eq!(Stop::of_search(&Cancel::default(), None).without_deadline().deadline, None);
    }
}
