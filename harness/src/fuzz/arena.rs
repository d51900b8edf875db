//! Puts requests before the oracle and the candidate, and gives up on them when time runs out.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tribunal_bridge::{Answer, FaultKind, Outcome, Request};

use crate::digest::Digest;
use crate::judge::{Agreement, is_valid_input};
use crate::party::Party;
use crate::{Error, interrupt, parallel};

/// Of a longer output only this much is held, with a digest of the rest.
const HELD: usize = 128 << 10;

/// How one request ended.
pub enum Bout {
    Same,
    /// The oracle's adapter cannot decode it, or the oracle abstains and the candidate does not break.
    PassedOver,
    /// The oracle's answer and the candidate's.
    Differs(Box<[Answer; 2]>),
}

/// When to give up.
#[derive(Clone, Copy)]
pub struct Limits {
    /// No request is begun after this. One that is under way gets the `late_patience`: it may be a hang.
    pub deadline: Option<Instant>,
    /// A silence this long counts as a timeout.
    pub patience: Duration,
    /// The same once the deadline has passed.
    pub late_patience: Duration,
    /// Whether to hold outputs whole, however long.
    pub is_whole: bool,
}

impl Limits {
    fn patience_now(&self) -> Duration {
        let is_late = self.deadline.is_some_and(|deadline| Instant::now() > deadline);
        if is_late { self.late_patience.min(self.patience) } else { self.patience }
    }
}

pub struct Arena<'a> {
    parties: [&'a Party; 2],
    jobs: usize,
    /// The suite's own, for one request.
    pub timeout: Duration,
    /// The longest wait so far for an answer that came, and for a start-up, in microseconds.
    slowest: [AtomicU64; 2],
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
}

impl Turn {
    fn is_over(&self, last_answer: Instant) -> bool {
        interrupt::is_requested()
            || self.failure.lock().unwrap().is_some()
            || self.first_hang.load(Relaxed) < self.number
            || self.limits.deadline.is_some_and(|deadline| last_answer > deadline)
    }
}

impl<'a> Arena<'a> {
    pub fn new(parties: [&'a Party; 2], jobs: usize, timeout: Duration) -> Self {
        Self { parties, jobs, timeout, slowest: Default::default(), failure: Failure::default() }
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

    /// The longest wait so far for an answer, and for a start-up.
    pub fn slowest(&self) -> [Duration; 2] {
        self.slowest.each_ref().map(|wait| Duration::from_micros(wait.load(Relaxed)))
    }

    /// The bouts in order, each with what `observe` makes of the request's place and the oracle's outcome.
    /// A request that was given up on has none, and nor has any in a batch after the first hang.
    pub fn hold<T: Send>(
        &self,
        requests: &[Request],
        limits: Limits,
        observe: impl Fn(usize, &Outcome) -> T + Sync,
    ) -> Vec<Option<(Bout, T)>> {
        let size = parallel::batch_size(requests.len(), self.jobs);
        let batches: Vec<_> = requests.chunks(size).enumerate().collect();
        let first_hang = Arc::new(AtomicUsize::new(usize::MAX));
        let lists = parallel::map(&batches, self.jobs, |(number, batch)| {
            let turn = Turn {
                limits,
                number: *number,
                first_hang: first_hang.clone(),
                failure: self.failure.clone(),
            };
            Ok(self.batch(batch, &turn, |index, outcome| observe(number * size + index, outcome)))
        });
        let mut bouts = Vec::with_capacity(requests.len());
        for (number, list) in lists.expect("a batch keeps its error").into_iter().enumerate() {
            if number <= first_hang.load(Relaxed) {
                bouts.resize_with(number * size, || None);
                bouts.extend(list);
            }
        }
        bouts.resize_with(requests.len(), || None);
        bouts
    }

    fn batch<T>(
        &self,
        requests: &[Request],
        turn: &Turn,
        observe: impl Fn(usize, &Outcome) -> T,
    ) -> Vec<Option<(Bout, T)>> {
        let wanted = self.ask(self.parties[0], requests, turn, observe);
        let is_asked = |answer: &Answer| is_valid_input(&answer.outcome);
        let asked = requests.iter().zip(&wanted).filter(|(_, (answer, _))| is_asked(answer));
        let asked: Vec<_> = asked.map(|(request, _)| request.clone()).collect();
        // What the oracle has answered is not thrown away: its hang may be the very reason that time is up.
        let has_hung = wanted.last().is_some_and(|(answer, _)| is_hang(answer));
        let limits = Limits { deadline: turn.limits.deadline.filter(|_| !has_hung), ..turn.limits };
        let mut given =
            self.ask(self.parties[1], &asked, &Turn { limits, ..turn.clone() }, |_, _| ()).into_iter();
        let bout = |(wanted, seen): (Answer, T)| {
            let given = match is_asked(&wanted).then(|| given.next()) {
                None => return Some((Bout::PassedOver, seen)),
                Some(Some((given, ()))) => given,
                // The oracle's fault is a finding even if the candidate never got its turn.
                Some(None) if wanted.outcome.fault_kind().is_some() => {
                    Outcome::fault(FaultKind::NotRun, "the search ended first").into()
                }
                Some(None) => return None,
            };
            let bout = match Agreement::of(&wanted.outcome, &given.outcome) {
                Agreement::Same => Bout::Same,
                Agreement::PassedOver => Bout::PassedOver,
                Agreement::Different => Bout::Differs(Box::new([wanted, given])),
            };
            Some((bout, seen))
        };
        wanted.into_iter().map(bout).collect()
    }

    /// One side's answers, as far as they go.
    fn ask<T>(
        &self,
        party: &Party,
        requests: &[Request],
        turn: &Turn,
        observe: impl Fn(usize, &Outcome) -> T,
    ) -> Vec<(Answer, T)> {
        let start = Instant::now();
        if requests.is_empty() || turn.is_over(start) {
            return Vec::new();
        }
        // Start-up has a deadline of its own, and is no part of the silence that is measured.
        let started =
            tribunal_bridge::until(interrupt::is_requested, || party.run(false, &[], &mut |_, _| {}));
        if interrupt::is_requested() {
            return Vec::new();
        } else if let Err(error) = started {
            self.fail(error);
            return Vec::new();
        }
        self.slowest[1].fetch_max(start.elapsed().as_micros() as u64, Relaxed);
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
                if !turn.limits.is_whole {
                    abridge(&mut answer.outcome);
                }
                answers[index] = Some((answer, seen));
            }
        };
        let watcher = watch.clone();
        let result =
            tribunal_bridge::until(move || watcher.is_over(), || party.run(false, requests, &mut each));
        // The answer before a fault is held back until the fault is known, so its wait says nothing.
        if is_smooth {
            self.slowest[0].fetch_max(slowest.as_micros() as u64, Relaxed);
        }
        let mut answers: Vec<_> = answers.into_iter().map_while(|answer| answer).collect();
        match watch.state.get() {
            State::Running => result.unwrap_or_else(|error| self.fail(error)),
            State::Silent if answers.len() < requests.len() => {
                let waited = turn.limits.patience_now();
                let remark = if waited < self.timeout {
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
            State::Running if self.silence() > self.turn.limits.patience_now() => {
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
    let spares = |kind| matches!(kind, FaultKind::Exception | FaultKind::BadOutput | FaultKind::Undecodable);
    !answer.outcome.fault_kind().is_none_or(spares)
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
