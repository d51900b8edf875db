//! Asks one implementation, and gives up waiting for it in time.

use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use tribunal_bridge::{Answer, FaultKind, Outcome, Request};

use super::answers::{is_hang, is_timeout, kills};
use super::plan::Plan;
use super::watch::{Batch, FirstError, Limits, State, Watch};
use crate::suite::Zone;
use crate::target::Target;
use crate::util::{Cancel, Error};

/// How long a request that is under way, and then shrinking, may go on after the time is up.
pub const GRACE: Duration = Duration::from_secs(2);

pub struct Client {
    /// The deadline for one request.
    pub timeout: Duration,
    pub cancel: Cancel,
    deadline: Option<Instant>,
    /// The longest wait so far for an answer that came, in microseconds.
    slowest_answer: AtomicU64,
    /// The same for a start-up.
    slowest_start: AtomicU64,
    failure: FirstError,
}

impl Client {
    pub fn new(plan: &Plan) -> Self {
        let mut client = Self {
            timeout: plan.timeout,
            cancel: plan.cancel.clone(),
            deadline: None,
            slowest_answer: 0.into(),
            slowest_start: 0.into(),
            failure: FirstError::default(),
        };
        client.allow(plan.time);
        client
    }

    /// Sets the time after which no request is begun, counted from now.
    pub fn allow(&mut self, time: Option<Duration>) {
        self.deadline = time.and_then(|time| Instant::now().checked_add(time));
    }

    /// Ends the search with this error, unless an earlier one has ended it.
    pub fn fail(&self, error: Error) {
        self.failure.lock().unwrap().get_or_insert(error);
    }

    pub fn has_failed(&self) -> bool {
        self.failure.lock().unwrap().is_some()
    }

    pub fn take_failure(&self) -> Option<Error> {
        self.failure.lock().unwrap().take()
    }

    /// The usual limits. The suite's timeout comes first, but the replay that would follow it is not waited for.
    pub fn limits(&self) -> Limits {
        let (answer, start_up) = (self.slowest_answer(), self.slowest_start());
        let silence = self.timeout.saturating_add(Duration::from_secs(1) + 2 * start_up);
        Limits { deadline: self.deadline, silence, late_silence: GRACE + 10 * answer + 2 * start_up }
    }

    pub fn slowest_answer(&self) -> Duration {
        Duration::from_micros(self.slowest_answer.load(Relaxed))
    }

    pub fn slowest_start(&self) -> Duration {
        Duration::from_micros(self.slowest_start.load(Relaxed))
    }

    /// The first batch of a round. The others are copies of it with their own numbers.
    pub fn batch(&self, limits: Limits) -> Batch {
        let first_hang = Arc::new(AtomicUsize::new(usize::MAX));
        Batch { limits, number: 0, first_hang, failure: self.failure.clone(), cancel: self.cancel.clone() }
    }

    /// The answer from a process that has seen nothing else, if this kind has one and there is time.
    pub fn ask_alone(&self, target: &Target, request: &Request, limits: Limits) -> Option<Answer> {
        let answer = self.within(limits, || target.run_request_alone(request)).ok().flatten();
        answer.filter(|answer| answer.outcome.fault_kind() != Some(FaultKind::NotRun))
    }

    /// Whether the request has a side effect in a new process, at once or before that has exited. `None` if there is
    /// no time to see.
    pub fn has_side_effect(&self, target: &Target, request: &Request, limits: Limits) -> Option<bool> {
        let (answers, late) =
            self.within(limits, || target.run_to_the_end(std::slice::from_ref(request))).ok()?;
        let kind = answers[0].outcome.fault_kind();
        (kind != Some(FaultKind::NotRun)).then_some(kind == Some(FaultKind::Stopped) || late.is_some())
    }

    fn within<T>(&self, limits: Limits, work: impl FnOnce() -> T) -> T {
        let (start, batch) = (Instant::now(), self.batch(limits));
        let is_over = move || batch.is_over(Instant::now()) || start.elapsed() > batch.limits.silence;
        tribunal_bridge::until(is_over, work)
    }

    /// The answers, as far as they go. `shorten` may make each cheaper to hold.
    pub fn ask(
        &self,
        target: &Target,
        requests: &[Request],
        batch: &Batch,
        shorten: fn(&mut Outcome),
    ) -> Vec<Answer> {
        let start = Instant::now();
        if requests.is_empty() || batch.is_over(start) {
            return Vec::new();
        }
        // Start-up has a deadline of its own, and is no part of the silence that is measured.
        let started = batch.cancel.interrupting(|| target.start());
        if batch.cancel.is_requested() {
            return Vec::new();
        } else if let Err(error) = started {
            self.fail(error);
            return Vec::new();
        }
        self.slowest_start.fetch_max(start.elapsed().as_micros() as u64, Relaxed);
        let (mut slowest, mut is_smooth) = (Duration::ZERO, true);
        let watch = Rc::new(Watch {
            batch: batch.clone(),
            last: Instant::now().into(),
            state: State::Running.into(),
        });
        let mut answers: Vec<_> = requests.iter().map(|_| None).collect();
        let mut each = |index: usize, mut answer: Answer| {
            let now = Instant::now();
            slowest = slowest.max(now - watch.last.replace(now));
            is_smooth &= !kills(&answer) && !is_timeout(&answer);
            if is_hang(&answer) {
                watch.state.set(State::Over);
            }
            if answer.outcome.fault_kind() != Some(FaultKind::NotRun) {
                shorten(&mut answer.outcome);
                answers[index] = Some(answer);
            }
        };
        let watcher = watch.clone();
        let result = tribunal_bridge::until(
            move || watcher.is_over(),
            || target.run(Zone::Published, requests, &mut each),
        );
        // The answer before a fault is held back until the fault is known, so its wait says nothing.
        if is_smooth {
            self.slowest_answer.fetch_max(slowest.as_micros() as u64, Relaxed);
        }
        let mut answers: Vec<_> = answers.into_iter().map_while(|answer| answer).collect();
        match watch.state.get() {
            State::Running => result.unwrap_or_else(|error| self.fail(error)),
            State::Silent if answers.len() < requests.len() => {
                let waited = batch.limits.allowed_silence();
                let remark = if waited < self.timeout {
                    "\nthe whole timeout was not waited for; the replay waits for it"
                } else {
                    ""
                };
                let message = format!("no answer within {waited:.1?}{remark}");
                answers.push(Outcome::fault(FaultKind::Timeout, message).into());
            }
            _ => {}
        }
        if let Some(hang) = answers.iter().position(is_hang) {
            answers.truncate(hang + 1);
            batch.first_hang.fetch_min(batch.number, Relaxed);
        }
        answers
    }
}
