//! Asks one implementation, and gives up waiting for it in time.

use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use tribunal_bridge::{Answer, FaultKind, Outcome, Request};

use super::answers::{is_hang, is_timeout, kills};
use super::watch::{Batch, Limits, State, Watch};
use crate::target::Target;
use crate::util::Stop;

/// How long a request that is under way, and then shrinking, may go on after the time is up.
pub const GRACE: Duration = Duration::from_secs(2);

pub struct Client {
    /// The deadline for one request.
    pub timeout: Duration,
    /// It ends the present run of the search.
    pub stop: Stop,
    /// The longest wait so far for an answer that came, in microseconds.
    slowest_answer: AtomicU64,
    /// The same for a start-up.
    slowest_start: AtomicU64,
}

impl Client {
    pub fn new(timeout: Duration, stop: &Stop) -> Self {
        Self { timeout, stop: stop.clone(), slowest_answer: 0.into(), slowest_start: 0.into() }
    }

    /// The usual limits. The suite's timeout comes first, but the replay that would follow it is not waited for.
    pub fn limits(&self) -> Limits {
        let (answer, start_up) = (self.slowest_answer(), self.slowest_start());
        let silence = self.timeout.saturating_add(Duration::from_secs(1) + 2 * start_up);
        Limits { stop: self.stop.clone(), silence, late_silence: GRACE + 10 * answer + 2 * start_up }
    }

    pub fn slowest_answer(&self) -> Duration {
        Duration::from_micros(self.slowest_answer.load(Relaxed))
    }

    pub fn slowest_start(&self) -> Duration {
        Duration::from_micros(self.slowest_start.load(Relaxed))
    }

    /// Starts a target even if the time is up, and says whether that went well. Start-up has a deadline of its own.
    pub fn start(&self, target: &Target) -> bool {
        let start = Instant::now();
        let started = self.stop.interrupting(|| false, || target.start());
        self.slowest_start.fetch_max(start.elapsed().as_micros() as u64, Relaxed);
        !self.stop.is_cancelled()
            && !self.stop.is_cut_off()
            && started.map_err(|error| self.stop.fail(error)).is_ok()
    }

    /// The answer from a process that has seen nothing else, if this kind has one and there is time.
    pub fn ask_alone(&self, target: &Target, request: &Request, limits: &Limits) -> Option<Answer> {
        let answer = self.within(limits, || target.run_request_alone(request)).ok().flatten();
        answer.filter(|answer| answer.outcome.fault_kind() != Some(FaultKind::NotRun))
    }

    /// The answers from one process that sees nothing else, as far as there is time for them.
    pub fn ask_afresh(&self, target: &Target, requests: &[Request], limits: &Limits) -> Vec<Answer> {
        let (answers, _) = self.within(limits, || target.run_to_the_end(requests)).unwrap_or_default();
        answers
            .into_iter()
            .take_while(|answer| answer.outcome.fault_kind() != Some(FaultKind::NotRun))
            .collect()
    }

    /// Whether the request has a side effect in a new process, at once or before that has exited. `None` if there is
    /// no time to see.
    pub fn has_side_effect(&self, target: &Target, request: &Request, limits: &Limits) -> Option<bool> {
        let (answers, late) =
            self.within(limits, || target.run_to_the_end(std::slice::from_ref(request))).ok()?;
        let kind = answers[0].outcome.fault_kind();
        (kind != Some(FaultKind::NotRun)).then_some(kind == Some(FaultKind::Stopped) || late.is_some())
    }

    fn within<T>(&self, limits: &Limits, work: impl FnOnce() -> T) -> T {
        let (start, batch) = (Instant::now(), Batch::new(limits));
        let is_over = move || batch.is_over(Instant::now()) || start.elapsed() > batch.limits.silence;
        self.stop.interrupting(is_over, work)
    }

    /// The answers, as far as they go. `shorten` may make each cheaper to hold.
    pub fn ask(
        &self,
        target: &Target,
        requests: &[Request],
        batch: &Batch,
        shorten: fn(&mut Outcome),
    ) -> Vec<Answer> {
        if requests.is_empty() || batch.is_over(Instant::now()) || !self.start(target) {
            return Vec::new();
        }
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
        let result = self
            .stop
            .interrupting(move || watcher.is_over(), || target.run(batch.wishes, requests, &mut each));
        // The answer before a fault is held back until the fault is known, so its wait says nothing.
        if is_smooth {
            self.slowest_answer.fetch_max(slowest.as_micros() as u64, Relaxed);
        }
        let mut answers: Vec<_> = answers.into_iter().map_while(|answer| answer).collect();
        match watch.state.get() {
            State::Running if self.stop.is_cut_off() => {}
            State::Running => result.unwrap_or_else(|error| self.stop.fail(error)),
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
