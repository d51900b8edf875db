//! Puts requests before the oracle and the candidate, and judges their answers.

use std::collections::HashSet;
use std::rc::Rc;
use std::sync::atomic::{AtomicI64, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tribunal_bridge::probe::{STUDY, Study};
use tribunal_bridge::{
    Answer, Confinement, FaultKind, Implementation, OptionValue, Options, Outcome, Request,
};

use super::watch::{FirstError, Limits, State, Turn, Watch};
use super::{Contract, Plan};
use crate::judge::{Agreement, Judge, is_valid_input};
use crate::suite::Zone;
use crate::target::Target;
use crate::util::{Digest, Error, parallel};

/// Of a longer output only this much is held, with a digest of the rest.
const HELD: usize = 128 << 10;
/// How many requests of a round each probed process gets.
pub const LANE: usize = 128;
/// How long a request that is under way, and then shrinking, may go on after the time is up.
pub const GRACE: Duration = Duration::from_secs(2);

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

/// The implementations in a search.
#[derive(Clone, Copy)]
pub struct Sides<'a> {
    /// The oracle without probes.
    pub oracle: &'a Target,
    /// Copies of it that have probes, if it is Python. What a process has cached changes the branches that it
    /// takes, so each of these gets the same requests in the same order at any number of jobs.
    pub probed: &'a [Target],
    /// With none, only the oracle is explored.
    pub candidate: Option<&'a Target>,
    /// The two without confinement, for the seeds that are cases. With none, those are confined like any input.
    pub as_written: Option<Pair<&'a Target>>,
    /// The user's function that makes inputs.
    pub generator: Option<&'a dyn Implementation>,
}

/// How one request ended.
pub struct Execution {
    pub oracle: Answer,
    /// `None` if it was not asked.
    pub candidate: Option<Answer>,
    pub agreement: Agreement,
}

impl Execution {
    /// The two answers, if they differ.
    pub fn into_difference(self) -> Option<Pair<Answer>> {
        let candidate = self.candidate.filter(|_| self.agreement == Agreement::Different)?;
        Some(Pair { oracle: self.oracle, candidate })
    }
}

pub struct Executor<'a> {
    pub sides: Sides<'a>,
    judge: &'a Judge,
    pub plan: &'a Plan,
    /// The cases that confinement has got in the way of. They go to the sides that have none.
    unconfined_cases: Mutex<HashSet<Request>>,
    /// Tells this search from others that use the same processes.
    number: i64,
    deadline: Option<Instant>,
    /// The longest wait so far for an answer that came, in microseconds.
    slowest_answer: AtomicU64,
    /// The same for a start-up.
    slowest_start: AtomicU64,
    /// How many copies of the oracle have had requests.
    lanes_used: AtomicUsize,
    failure: FirstError,
}

impl<'a> Executor<'a> {
    pub fn new(sides: Sides<'a>, judge: &'a Judge, plan: &'a Plan) -> Self {
        static SEARCHES: AtomicI64 = AtomicI64::new(0);
        let deadline = plan.time.and_then(|time| Instant::now().checked_add(time));
        Self {
            sides,
            judge,
            plan,
            unconfined_cases: Mutex::default(),
            number: SEARCHES.fetch_add(1, Relaxed),
            deadline,
            slowest_answer: 0.into(),
            slowest_start: 0.into(),
            lanes_used: 1.into(),
            failure: FirstError::default(),
        }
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
        let silence = self.plan.timeout.saturating_add(Duration::from_secs(1) + 2 * start_up);
        Limits { deadline: self.deadline, silence, late_silence: GRACE + 10 * answer + 2 * start_up }
    }

    pub fn slowest_answer(&self) -> Duration {
        Duration::from_micros(self.slowest_answer.load(Relaxed))
    }

    pub fn slowest_start(&self) -> Duration {
        Duration::from_micros(self.slowest_start.load(Relaxed))
    }

    /// The probed oracle if there is one, and else the plain one.
    fn oracle(&self, lane: usize) -> &'a Target {
        self.sides.probed.get(lane).unwrap_or(self.sides.oracle)
    }

    /// Runs a case as it is written, now and whenever it is asked about again. `None` if no such sides were given,
    /// or if there is no time.
    pub fn execute_as_written(&self, case: &Request) -> Option<Execution> {
        let sides = self.sides.as_written?;
        self.unconfined_cases.lock().unwrap().insert(case.clone());
        let ask = |target| self.ask(target, std::slice::from_ref(case), self.limits()).pop();
        let (oracle, candidate) = (ask(sides.oracle)?, ask(sides.candidate)?);
        let agreement = self.judge.agreement(&oracle.outcome, &candidate.outcome);
        Some(Execution { oracle, candidate: Some(candidate), agreement })
    }

    /// The plain oracle or the candidate without its confinement, if all the requests are cases that need that.
    fn side_for<'t>(&self, target: &'t Target, requests: &[Request]) -> &'t Target
    where
        'a: 't,
    {
        let cases = self.unconfined_cases.lock().unwrap();
        match self.sides.as_written.filter(|_| requests.iter().all(|request| cases.contains(request))) {
            Some(sides) if std::ptr::eq(target, self.sides.oracle) => sides.oracle,
            Some(sides) if self.sides.candidate.is_some_and(|it| std::ptr::eq(target, it)) => sides.candidate,
            _ => target,
        }
    }

    /// The executions in order. A request that was given up on has none, and nor has any in a batch after the
    /// first hang.
    pub fn execute(&self, requests: &[Request], limits: Limits) -> Vec<Option<Execution>> {
        let size = if self.sides.probed.is_empty() {
            parallel::batch_size(requests.len(), self.plan.jobs)
        } else {
            LANE
        };
        let batches: Vec<_> = requests.chunks(size).enumerate().collect();
        self.lanes_used.fetch_max(batches.len().min(self.sides.probed.len()), Relaxed);
        let first = self.turn(limits);
        let lists = parallel::map(&batches, self.plan.jobs, |&(number, batch)| {
            Ok(self.batch(batch, &Turn { number, ..first.clone() }))
        });
        let mut executions = Vec::with_capacity(requests.len());
        for (number, list) in lists.expect("a batch keeps its error").into_iter().enumerate() {
            if number <= first.first_hang.load(Relaxed) {
                executions.resize_with(number * size, || None);
                executions.extend(list);
            }
        }
        executions.resize_with(requests.len(), || None);
        executions
    }

    fn turn(&self, limits: Limits) -> Turn {
        let first_hang = Arc::new(AtomicUsize::new(usize::MAX));
        Turn {
            limits,
            number: 0,
            first_hang,
            failure: self.failure.clone(),
            cancel: self.plan.cancel.clone(),
        }
    }

    fn batch(&self, requests: &[Request], turn: &Turn) -> Vec<Option<Execution>> {
        let wanted = self.ask_in_turn(self.oracle(turn.number), requests, turn, abridge);
        // What takes the oracle too long would take the candidate as long, and what we end has no answer to compare.
        let is_asked = |answer: &Answer| {
            self.sides.candidate.is_some()
                && is_valid_input(&answer.outcome)
                && !is_timeout(answer)
                && !is_imposed(answer)
        };
        let asked = requests.iter().zip(&wanted).filter(|(_, answer)| is_asked(answer));
        let asked: Vec<_> = asked.map(|(request, _)| request.clone()).collect();
        // What the oracle has answered is not thrown away: its hang may be the very reason that time is up.
        let deadline = turn.limits.deadline.filter(|_| !wanted.last().is_some_and(is_hang));
        let turn = Turn { limits: Limits { deadline, ..turn.limits }, ..turn.clone() };
        let mut given = self
            .sides
            .candidate
            .into_iter()
            .flat_map(|candidate| self.ask_in_turn(candidate, &asked, &turn, abridge));
        let mut execution = |oracle: Answer| {
            let candidate = if is_asked(&oracle) { Some(given.next()?) } else { None };
            let agreement = match &candidate {
                Some(candidate) => self.judge.agreement(&oracle.outcome, &candidate.outcome),
                None if oracle.outcome.is_answer() => Agreement::Same,
                None => Agreement::PassedOver,
            };
            Some(Execution { oracle, candidate, agreement })
        };
        wanted.into_iter().map(&mut execution).collect()
    }

    /// One side's whole answers, as far as they go.
    pub fn ask(&self, target: &Target, requests: &[Request], limits: Limits) -> Vec<Answer> {
        self.ask_in_turn(self.side_for(target, requests), requests, &self.turn(limits), |_| ())
    }

    /// The oracle's outcomes alone, as far as they go.
    pub fn ask_oracle(&self, requests: &[Request]) -> Vec<Outcome> {
        let answers = self.ask(self.oracle(0), requests, self.limits());
        answers.into_iter().map(|answer| answer.outcome).collect()
    }

    /// What each copy of the oracle that has been used says now, after all that it has seen.
    pub fn ask_used_oracles(&self, request: &Request, limits: Limits) -> Vec<Answer> {
        let (request, used) = (std::slice::from_ref(request), self.lanes_used.load(Relaxed));
        (0..used).flat_map(|lane| self.ask(self.oracle(lane), request, limits)).collect()
    }

    /// The answer from a process that has seen nothing else, if this kind has one and there is time.
    pub fn ask_alone(&self, target: &Target, request: &Request, limits: Limits) -> Option<Answer> {
        let target = self.side_for(target, std::slice::from_ref(request));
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
        let (start, turn) = (Instant::now(), self.turn(limits));
        let is_over = move || turn.is_over(Instant::now()) || start.elapsed() > turn.limits.silence;
        tribunal_bridge::until(is_over, work)
    }

    /// What the oracle compares each request with. There is nothing to say without probes.
    pub fn study(&self, requests: &[Request]) -> Vec<Study> {
        let studied =
            Vec::from_iter(requests.iter().map(|it| marked(it, STUDY, OptionValue::Integer(self.number))));
        let answers = self.sides.probed.first().map(|oracle| self.ask(oracle, &studied, self.limits()));
        let mut studies: Vec<_> = answers
            .into_iter()
            .flatten()
            .map(|answer| answer.observation.and_then(|it| it.study).unwrap_or_default())
            .collect();
        studies.resize_with(requests.len(), Study::default);
        studies
    }

    /// An input from the user's generator for each of these seeds, if there is one.
    pub fn generate(&self, seeds: &[u32], contract: &Contract<'_>) -> Vec<Request> {
        let Some(generator) = self.sides.generator else { return Vec::new() };
        let requests: Vec<_> = seeds
            .iter()
            .map(|seed| Request::new(seed.to_string().into_bytes(), Options::default()))
            .collect();
        let read = |answer: Answer| match answer.outcome {
            Outcome::Output(bytes) => {
                contract.codec.read_input(bytes).map_err(|why| format!("gave an input that {why}"))
            }
            Outcome::Fault(fault) if fault.kind == FaultKind::Stopped => {
                Err(format!("was stopped: {}\n{}", fault.reason(), Confinement::ADVICE))
            }
            Outcome::Fault(fault) => Err(format!("failed:\n{}", fault.message)),
            _ => Err("gave no input".to_owned()),
        };
        let answers = generator.run_all(&requests).map_err(Error::running("the `generator` under [fuzz]"));
        let inputs = answers.and_then(|answers| {
            answers
                .into_iter()
                .map(read)
                .collect::<Result<Vec<_>, _>>()
                .map_err(|why| Error::Usage(format!("the `generator` under [fuzz] {why}")))
        });
        let inputs = inputs.map_err(|error| self.fail(error)).unwrap_or_default();
        inputs.into_iter().map(|input| Request::new(input.canonical, contract.defaults.clone())).collect()
    }

    /// `shorten` may make an output cheaper to hold, where outputs are compared byte for byte.
    fn ask_in_turn(
        &self,
        target: &Target,
        requests: &[Request],
        turn: &Turn,
        shorten: fn(&mut Outcome),
    ) -> Vec<Answer> {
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
            is_smooth &= !kills(&answer) && !is_timeout(&answer);
            if is_hang(&answer) {
                watch.state.set(State::Over);
            }
            if answer.outcome.fault_kind() != Some(FaultKind::NotRun) {
                if self.judge.is_bytewise() {
                    shorten(&mut answer.outcome);
                }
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
                let waited = turn.limits.allowed_silence();
                let remark = if waited < self.plan.timeout {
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
            turn.first_hang.fetch_min(turn.number, Relaxed);
        }
        answers
    }
}

fn marked(request: &Request, option: &str, value: OptionValue) -> Request {
    Request::new(request.input.clone(), request.options.with(option, value))
}

/// Whether we ended the call, at a side effect or at a limit.
pub fn is_imposed(answer: &Answer) -> bool {
    answer.outcome.imposed_fault().is_some()
}

pub fn is_stopped(answer: &Answer) -> bool {
    answer.outcome.fault_kind() == Some(FaultKind::Stopped)
}

pub fn is_timeout(answer: &Answer) -> bool {
    answer.outcome.fault_kind() == Some(FaultKind::Timeout)
}

/// Whether it cost a whole timeout. The probes cut a call short much sooner, and then still say what they saw.
pub fn is_hang(answer: &Answer) -> bool {
    is_timeout(answer) && answer.observation.is_none()
}

/// Whether it cost a process.
pub fn kills(answer: &Answer) -> bool {
    !answer.outcome.fault_kind().is_none_or(FaultKind::spares_process)
        && answer.observation.is_none()
        && !is_imposed(answer)
}

/// Whether it may be only the start of an output, with a digest of the rest.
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
