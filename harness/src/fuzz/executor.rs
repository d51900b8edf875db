//! Puts requests before the oracle and the candidate, and gives up on them when time runs out.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tribunal_bridge::{Answer, FaultKind, Outcome, Request};

use super::Plan;
use crate::judge::{Agreement, Judge, is_valid_input};
use crate::suite::Zone;
use crate::target::Target;
use crate::util::{Cancel, Digest, Error, parallel};

/// Of a longer output only this much is held, with a digest of the rest.
const HELD: usize = 128 << 10;

/// The oracle's and the candidate's of something.
#[derive(Clone, Copy)]
pub struct Pair<T> {
    pub oracle: T,
    pub candidate: T,
}

impl<T> Pair<T> {
    pub fn both(&self) -> [&T; 2] {
        [&self.oracle, &self.candidate]
    }
}

/// How one request ended.
pub enum Execution {
    Same,
    /// They agree only through the suite's loosening.
    Loosened,
    /// The oracle's adapter cannot decode it, or the oracle abstains and the candidate does not break.
    PassedOver,
    Differs(Box<Pair<Answer>>),
}

/// When to give up.
#[derive(Clone, Copy)]
pub struct Limits {
    /// No request is begun after this. One that is under way gets the `late_silence`: it may be a hang.
    pub deadline: Option<Instant>,
    /// A silence this long counts as a timeout.
    pub silence: Duration,
    /// The same once the deadline has passed.
    pub late_silence: Duration,
    /// Whether to hold outputs whole, however long.
    pub is_whole: bool,
}

impl Limits {
    fn allowed_silence(&self) -> Duration {
        let is_late = self.deadline.is_some_and(|deadline| Instant::now() > deadline);
        if is_late { self.late_silence.min(self.silence) } else { self.silence }
    }
}

pub struct Executor<'a> {
    oracle: &'a Target,
    /// With none, the oracle's answer stands for both.
    candidate: Option<&'a Target>,
    judge: &'a Judge,
    pub plan: &'a Plan,
    /// The longest wait so far for an answer that came, in microseconds.
    slowest_answer: AtomicU64,
    /// The same for a start-up.
    slowest_start: AtomicU64,
    failure: Failure,
}

/// The first error. Nothing more is asked once there is one, but what was answered is kept.
type Failure = Arc<Mutex<Option<Error>>>;

/// One batch, and what the batches of a call share.
#[derive(Clone)]
struct Turn {
    limits: Limits,
    number: usize,
    /// The number of the first batch that met a hang. Later ones are of no use.
    first_hang: Arc<AtomicUsize>,
    failure: Failure,
    cancel: Cancel,
}

impl Turn {
    fn is_over(&self, last_answer: Instant) -> bool {
        self.cancel.is_requested()
            || self.failure.lock().unwrap().is_some()
            || self.first_hang.load(Relaxed) < self.number
            || self.limits.deadline.is_some_and(|deadline| last_answer > deadline)
    }
}

impl<'a> Executor<'a> {
    pub fn new(oracle: &'a Target, candidate: Option<&'a Target>, judge: &'a Judge, plan: &'a Plan) -> Self {
        Self {
            oracle,
            candidate,
            judge,
            plan,
            slowest_answer: 0.into(),
            slowest_start: 0.into(),
            failure: Failure::default(),
        }
    }

    /// Ends the search with this error, unless an earlier one has ended it.
    pub fn fail(&self, error: Error) {
        self.failure.lock().unwrap().get_or_insert(error);
    }

    pub fn has_failed(&self) -> bool {
        self.failure.lock().unwrap().is_some()
    }

    pub fn into_failure(self) -> Option<Error> {
        self.failure.lock().unwrap().take()
    }

    pub fn slowest_answer(&self) -> Duration {
        Duration::from_micros(self.slowest_answer.load(Relaxed))
    }

    pub fn slowest_start(&self) -> Duration {
        Duration::from_micros(self.slowest_start.load(Relaxed))
    }

    /// The executions in order, each with what `observe` makes of the request's index and the oracle's outcome.
    /// A request that was given up on has none, and nor has any in a batch after the first hang.
    pub fn execute<T: Send>(
        &self,
        requests: &[Request],
        limits: Limits,
        observe: impl Fn(usize, &Outcome) -> T + Sync,
    ) -> Vec<Option<(Execution, T)>> {
        let size = parallel::batch_size(requests.len(), self.plan.jobs);
        let batches: Vec<_> = requests.chunks(size).enumerate().collect();
        let first_hang = Arc::new(AtomicUsize::new(usize::MAX));
        let lists = parallel::map(&batches, self.plan.jobs, |(number, batch)| {
            let turn = Turn {
                limits,
                number: *number,
                first_hang: first_hang.clone(),
                failure: self.failure.clone(),
                cancel: self.plan.cancel.clone(),
            };
            Ok(self.batch(batch, &turn, |index, outcome| observe(number * size + index, outcome)))
        });
        let mut executions = Vec::with_capacity(requests.len());
        for (number, list) in lists.expect("a batch keeps its error").into_iter().enumerate() {
            if number <= first_hang.load(Relaxed) {
                executions.resize_with(number * size, || None);
                executions.extend(list);
            }
        }
        executions.resize_with(requests.len(), || None);
        executions
    }

    fn batch<T>(
        &self,
        requests: &[Request],
        turn: &Turn,
        observe: impl Fn(usize, &Outcome) -> T,
    ) -> Vec<Option<(Execution, T)>> {
        let wanted = self.ask(self.oracle, requests, turn, observe);
        let is_asked = |answer: &Answer| is_valid_input(&answer.outcome);
        let asked = requests.iter().zip(&wanted).filter(|(_, (answer, _))| is_asked(answer));
        let asked: Vec<_> = asked.map(|(request, _)| request.clone()).collect();
        // What the oracle has answered is not thrown away: its hang may be the very reason that time is up.
        let has_hung = wanted.last().is_some_and(|(answer, _)| is_hang(answer));
        let limits = Limits { deadline: turn.limits.deadline.filter(|_| !has_hung), ..turn.limits };
        let given = match self.candidate {
            Some(candidate) => self.ask(candidate, &asked, &Turn { limits, ..turn.clone() }, |_, _| ()),
            None => wanted
                .iter()
                .filter(|(answer, _)| is_asked(answer))
                .map(|(answer, _)| (answer.clone(), ()))
                .collect(),
        };
        let mut given = given.into_iter();
        let execution = |(wanted, seen): (Answer, T)| {
            let given = match is_asked(&wanted).then(|| given.next()) {
                None => return Some((Execution::PassedOver, seen)),
                Some(Some((given, ()))) => given,
                // The oracle's fault is a finding even if the candidate never got its turn.
                Some(None) if wanted.outcome.fault_kind().is_some() => {
                    Outcome::fault(FaultKind::NotRun, "the search ended first").into()
                }
                Some(None) => return None,
            };
            let execution = match self.judge.agreement(&wanted.outcome, &given.outcome) {
                Agreement::Same if self.judge.is_loosened(&wanted.outcome, &given.outcome) => {
                    Execution::Loosened
                }
                Agreement::Same => Execution::Same,
                Agreement::PassedOver => Execution::PassedOver,
                Agreement::Different => {
                    Execution::Differs(Box::new(Pair { oracle: wanted, candidate: given }))
                }
            };
            Some((execution, seen))
        };
        wanted.into_iter().map(execution).collect()
    }

    /// One side's answers, as far as they go.
    fn ask<T>(
        &self,
        target: &Target,
        requests: &[Request],
        turn: &Turn,
        observe: impl Fn(usize, &Outcome) -> T,
    ) -> Vec<(Answer, T)> {
        let start = Instant::now();
        if requests.is_empty() || turn.is_over(start) {
            return Vec::new();
        }
        // Start-up has a deadline of its own, and is no part of the silence that is measured.
        let started = turn.cancel.interrupting(|| target.start());
        if turn.cancel.is_requested() {
            return Vec::new();
        } else if let Err(error) = started {
            self.fail(error);
            return Vec::new();
        }
        self.slowest_start.fetch_max(start.elapsed().as_micros() as u64, Relaxed);
        let (mut slowest, mut is_smooth) = (Duration::ZERO, true);
        let watch =
            Rc::new(Watch { turn: turn.clone(), last: Instant::now().into(), state: State::Running.into() });
        let mut answers: Vec<_> = requests.iter().map(|_| None).collect();
        let mut each = |index: usize, mut answer: Answer| {
            let now = Instant::now();
            slowest = slowest.max(now - watch.last.replace(now));
            is_smooth &= !kills(&answer);
            if is_hang(&answer) {
                watch.state.set(State::Over);
            }
            if answer.outcome.fault_kind() != Some(FaultKind::NotRun) {
                let seen = observe(index, &answer.outcome);
                if !turn.limits.is_whole && self.judge.is_bytewise() {
                    abridge(&mut answer.outcome);
                }
                answers[index] = Some((answer, seen));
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
                let waited = turn.limits.allowed_silence();
                let remark = if waited < self.plan.timeout {
                    "\nthe whole timeout was not waited for; the replay waits for it"
                } else {
                    ""
                };
                let message = format!("no answer within {waited:.1?}{remark}");
                let outcome = Outcome::fault(FaultKind::Timeout, message);
                let seen = observe(answers.len(), &outcome);
                answers.push((outcome.into(), seen));
            }
            _ => {}
        }
        if let Some(hang) = answers.iter().position(|(answer, _)| is_hang(answer)) {
            answers.truncate(hang + 1);
            turn.first_hang.fetch_min(turn.number, Relaxed);
        }
        answers
    }
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Running,
    Silent,
    Over,
}

/// Decides when one side's batch is given up on.
struct Watch {
    turn: Turn,
    /// When the last answer came.
    last: Cell<Instant>,
    state: Cell<State>,
}

impl Watch {
    /// The bridge confirms a timeout under load, and the time that this takes is no silence.
    fn silence(&self) -> Duration {
        let last = self.last.get();
        tribunal_bridge::last_hold_up().map_or(last, |hold_up| hold_up.max(last)).elapsed()
    }

    fn is_over(&self) -> bool {
        match self.state.get() {
            State::Running if self.turn.is_over(self.last.get()) => self.state.set(State::Over),
            State::Running if self.silence() > self.turn.limits.allowed_silence() => {
                self.state.set(State::Silent)
            }
            _ => {}
        }
        self.state.get() != State::Running
    }
}

pub fn is_hang(answer: &Answer) -> bool {
    answer.outcome.fault_kind() == Some(FaultKind::Timeout)
}

/// Whether it cost a process.
pub fn kills(answer: &Answer) -> bool {
    !answer.outcome.fault_kind().is_none_or(FaultKind::spares_process)
}

/// Whether [`Limits::is_whole`] would have made a difference to it.
pub fn is_abridged(answer: &Answer) -> bool {
    answer.outcome.output().is_some_and(|output| output.len() > HELD)
}

/// Outputs are equal afterwards only if they were before.
fn abridge(outcome: &mut Outcome) {
    if let Outcome::Output(bytes) = outcome
        && bytes.len() > HELD
    {
        *bytes = [&bytes[..HELD], Digest::of([&bytes[HELD..]]).to_string().as_bytes()].concat();
    }
}
