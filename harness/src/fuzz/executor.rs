//! Puts requests before the oracle and the candidate, and judges their answers.

use std::collections::HashSet;
use std::sync::{Condvar, Mutex};

use tribunal_bridge::probe::Study;
use tribunal_bridge::protocol::Wishes;
use tribunal_bridge::{Answer, Outcome, Request};

use super::answers::{abridge, is_hang, is_imposed, is_timeout};
use super::client::Client;
use super::plan::{Pair, Plan, Sides};
use super::port_probes;
use super::watch::{Batch, Limits};
use crate::judge::{Agreement, Judge, fault_stray_exit, is_valid_input};
use crate::target::Target;
use crate::util::{Stop, parallel};

/// How one request ended.
pub struct Execution {
    pub oracle: Answer,
    /// `None` if it was not asked.
    pub candidate: Option<Answer>,
    pub agreement: Agreement,
}

impl Execution {
    pub fn judged(judge: &Judge, request: &Request, oracle: Answer, mut candidate: Option<Answer>) -> Self {
        candidate.iter_mut().for_each(|candidate| fault_stray_exit(&oracle.outcome, candidate));
        let agreement = match &candidate {
            // Most answers are the very same, and then the input need not be read.
            Some(candidate) if oracle.outcome.agrees_with(&candidate.outcome) => {
                judge.agreement_in_full(&oracle, candidate)
            }
            Some(candidate) => judge.for_input(&request.input).agreement_in_full(&oracle, candidate),
            None if oracle.outcome.is_answer() => Agreement::Same,
            None => Agreement::PassedOver,
        };
        Self { oracle, candidate, agreement }
    }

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
    pub jobs: usize,
    /// The cases that confinement has got in the way of. They go to the sides that have none.
    unconfined_cases: Mutex<HashSet<Request>>,
    /// How many batches are left to other threads, and the signal that one of them has ended.
    elsewhere: (Mutex<usize>, Condvar),
}

/// Stands for a batch that another thread is to execute, until it is dropped.
pub struct Ticket<'e>(&'e (Mutex<usize>, Condvar));

impl Drop for Ticket<'_> {
    fn drop(&mut self) {
        *self.0.0.lock().unwrap() -= 1;
        self.0.1.notify_one();
    }
}

impl<'a> Executor<'a> {
    pub fn new(sides: Sides<'a>, judge: &'a Judge, plan: &Plan, stop: &Stop) -> Self {
        let (unconfined_cases, elsewhere) = Default::default();
        let client = Client::new(plan.timeout, stop);
        Self { sides, client, judge, jobs: plan.jobs, unconfined_cases, elsewhere }
    }

    pub fn ticket(&self) -> Ticket<'_> {
        *self.elsewhere.0.lock().unwrap() += 1;
        Ticket(&self.elsewhere)
    }

    /// Waits for the batches of other threads, so that what is asked next finds every process in a known state.
    fn settle(&self) {
        drop(self.elsewhere.1.wait_while(self.elsewhere.0.lock().unwrap(), |count| *count > 0));
    }

    /// Runs a case as it is written, now and whenever it is asked about again. `None` if no such sides were given,
    /// or if there is no time.
    pub fn execute_as_written(&self, case: &Request) -> Option<Execution> {
        let sides = self.sides.as_written?;
        self.unconfined_cases.lock().unwrap().insert(case.clone());
        let ask = |target| self.ask_one(target, case, &self.client.limits());
        Some(Execution::judged(self.judge, case, ask(sides.oracle)?, Some(ask(sides.candidate)?)))
    }

    /// The sides to ask about a request again. They have no confinement if it is a case that needs that.
    pub fn sides_for(&self, request: &Request) -> Sides<'a> {
        match self.sides.as_written.filter(|_| self.unconfined_cases.lock().unwrap().contains(request)) {
            Some(Pair { oracle, candidate }) => Sides { oracle, candidate: Some(candidate), ..self.sides },
            None => self.sides,
        }
    }

    /// The executions in order. A request that was given up on has none, and nor has any after the first hang.
    pub fn execute(&self, requests: &[Request], limits: &Limits) -> Vec<Option<Execution>> {
        self.settle();
        let size = match self.sides.probed {
            [] => parallel::batch_size(requests.len(), self.jobs),
            _ => requests.len().max(1),
        };
        let first = Batch::new(limits);
        let batches =
            requests.chunks(size).zip(0..).map(|(it, number)| (it, Batch { number, ..first.clone() }));
        let batches = Vec::from_iter(batches);
        let execute = |(requests, batch): &(&[Request], Batch)| Ok(self.execute_batch(0, requests, batch));
        let lists = parallel::map(&batches, self.jobs, execute);
        let lists = batches.iter().zip(lists.expect("a batch keeps its error"));
        let useful = lists.filter(|((_, batch), _)| !batch.is_after_hang()).flat_map(|(_, list)| list);
        useful.chain(std::iter::repeat_with(|| None)).take(requests.len()).collect()
    }

    /// The same on this thread, with one copy of the oracle.
    pub fn execute_batch(&self, copy: usize, requests: &[Request], batch: &Batch) -> Vec<Option<Execution>> {
        let shorten: fn(&mut Outcome) = if self.judge.is_bytewise() { abridge } else { |_| () };
        let wanted = self.client.ask(self.sides.copy(copy), requests, batch, shorten);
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
        let mut batch = batch.clone();
        if wanted.last().is_some_and(is_hang) {
            batch.limits.stop = batch.limits.stop.without_deadline();
        }
        let given = self.sides.candidate.map(|candidate| self.client.ask(candidate, &asked, &batch, shorten));
        let mut given = given.into_iter().flatten();
        let execution = |(request, oracle): (&Request, Answer)| {
            let candidate = if is_asked(&oracle) { Some(given.next()?) } else { None };
            Some(Execution::judged(self.judge, request, oracle, candidate))
        };
        let mut executions = Vec::from_iter(requests.iter().zip(wanted).map(execution));
        executions.resize_with(requests.len(), || None);
        executions
    }

    /// One side's whole answers, as far as they go.
    pub fn ask(&self, target: &Target, requests: &[Request], limits: &Limits) -> Vec<Answer> {
        self.settle();
        self.client.ask(target, requests, &Batch::new(limits), |_| ())
    }

    pub fn ask_one(&self, target: &Target, request: &Request, limits: &Limits) -> Option<Answer> {
        self.ask(target, std::slice::from_ref(request), limits).pop()
    }

    /// The oracle's outcomes alone, as far as they go.
    pub fn ask_oracle(&self, requests: &[Request]) -> Vec<Outcome> {
        let answers = self.ask(self.sides.copy(0), requests, &self.client.limits());
        answers.into_iter().map(|answer| answer.outcome).collect()
    }

    /// Adds to the executions which way each request takes in the port, if that has probes.
    pub fn trace_port(&self, copy: usize, requests: &[Request], executions: &mut [Option<Execution>]) {
        if let Some(port) = self.sides.probed_port {
            let answers = executions.iter_mut().map(|execution| execution.as_mut()?.candidate.as_mut());
            port_probes::add_traces(port, copy, requests, answers, &self.client.limits());
        }
    }

    /// What the two sides compare each request with, as far as they say. No other thread uses the first copies of a
    /// probed oracle and its port, so this need not wait for them.
    pub fn study(&self, search: u64, requests: &[Request]) -> Vec<Study> {
        let wishes = Wishes { study: Some(search), ..Wishes::default() };
        let batch = Batch { wishes, ..Batch::new(&self.client.limits()) };
        let answers = self.client.ask(self.sides.copy(0), requests, &batch, abridge).into_iter();
        let study = |answer: Answer| answer.observation.and_then(|seen| seen.study).unwrap_or_default();
        let mut studies = Vec::from_iter(answers.map(study));
        studies.resize_with(requests.len(), Study::default);
        if let Some(port) = self.sides.probed_port {
            port_probes::add_studies(port, wishes, requests, &mut studies, &batch.limits);
        }
        studies
    }

    /// What each copy of the oracle that has been used says now, after all that it has seen.
    pub fn ask_used_oracles(&self, request: &Request, limits: &Limits) -> Vec<Answer> {
        self.settle();
        let sides = self.sides_for(request);
        // The searches of other names share the copies, and may have used more of them.
        let others = sides.probed.iter().skip(1).filter(|copy| copy.runtime().is_some());
        [sides.copy(0)]
            .into_iter()
            .chain(others)
            .filter_map(|copy| self.ask_one(copy, request, limits))
            .collect()
    }
}
