//! Puts requests before the oracle and the candidate, and judges their answers.

use std::collections::HashSet;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use tribunal_bridge::{Answer, Outcome, Request};

use super::answers::{abridge, is_hang, is_imposed, is_timeout};
use super::client::Client;
use super::plan::{Pair, Plan, Sides};
use super::watch::{Batch, Limits};
use crate::judge::{Agreement, Judge, is_valid_input};
use crate::target::Target;
use crate::util::parallel;

/// How many requests of a round each probed process gets.
pub const LANE: usize = 128;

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
    pub client: Client,
    judge: &'a Judge,
    jobs: usize,
    /// The cases that confinement has got in the way of. They go to the sides that have none.
    unconfined_cases: Mutex<HashSet<Request>>,
    /// How many copies of the oracle have had requests.
    lanes_used: AtomicUsize,
}

impl<'a> Executor<'a> {
    pub fn new(sides: Sides<'a>, judge: &'a Judge, plan: &Plan) -> Self {
        let (client, unconfined_cases) = (Client::new(plan), Mutex::default());
        Self { sides, client, judge, jobs: plan.jobs, unconfined_cases, lanes_used: 1.into() }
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
        let ask = |target| self.ask(target, std::slice::from_ref(case), self.client.limits()).pop();
        let (oracle, candidate) = (ask(sides.oracle)?, ask(sides.candidate)?);
        let agreement = self.judge.agreement(&oracle.outcome, &candidate.outcome);
        Some(Execution { oracle, candidate: Some(candidate), agreement })
    }

    /// The plain oracle or the candidate without its confinement, if all the requests are cases that need that.
    pub fn side_for<'t>(&self, target: &'t Target, requests: &[Request]) -> &'t Target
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
        let size =
            if self.sides.probed.is_empty() { parallel::batch_size(requests.len(), self.jobs) } else { LANE };
        let batches: Vec<_> = requests.chunks(size).enumerate().collect();
        self.lanes_used.fetch_max(batches.len().min(self.sides.probed.len()), Relaxed);
        let first = self.client.batch(limits);
        let lists = parallel::map(&batches, self.jobs, |&(number, requests)| {
            Ok(self.execute_batch(requests, &Batch { number, ..first.clone() }))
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

    fn execute_batch(&self, requests: &[Request], batch: &Batch) -> Vec<Option<Execution>> {
        let shorten: fn(&mut Outcome) = if self.judge.is_bytewise() { abridge } else { |_| () };
        let wanted = self.client.ask(self.oracle(batch.number), requests, batch, shorten);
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
        let deadline = batch.limits.deadline.filter(|_| !wanted.last().is_some_and(is_hang));
        let batch = Batch { limits: Limits { deadline, ..batch.limits }, ..batch.clone() };
        let mut given = self
            .sides
            .candidate
            .into_iter()
            .flat_map(|candidate| self.client.ask(candidate, &asked, &batch, shorten));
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
        self.client.ask(self.side_for(target, requests), requests, &self.client.batch(limits), |_| ())
    }

    /// The oracle's outcomes alone, as far as they go.
    pub fn ask_oracle(&self, requests: &[Request]) -> Vec<Outcome> {
        let answers = self.ask(self.oracle(0), requests, self.client.limits());
        answers.into_iter().map(|answer| answer.outcome).collect()
    }

    /// What each copy of the oracle that has been used says now, after all that it has seen.
    pub fn ask_used_oracles(&self, request: &Request, limits: Limits) -> Vec<Answer> {
        let (request, used) = (std::slice::from_ref(request), self.lanes_used.load(Relaxed));
        (0..used).flat_map(|lane| self.ask(self.oracle(lane), request, limits)).collect()
    }
}
