//! Has other threads execute rounds, while the search makes the next and takes in the last.
//!
//! The size of a round, how many are under way, and the copy of the oracle that gets each batch depend only on how
//! many inputs came before. Rounds come back in order. So the number of jobs changes nothing but the speed.

use std::collections::VecDeque;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::Scope;

use tribunal_bridge::Request;

use super::executor::{Execution, Executor};
use super::generator::Trial;
use super::watch::Batch;
use crate::util::parallel;

/// The first inputs have most to teach, and a short search is not worth more processes. So until there have been
/// this many, each round waits for the one before.
const FIRST_INPUTS: u64 = 256;
/// After that, so many rounds are under way, at least and at most. More of them keep the processes busy past a slow
/// input, but delay what is learnt. So they hold this share of the inputs that have come since the last new branch.
const DEPTH: (u64, u64) = (4, 96);
const STALE_SHARE: u64 = 16;
/// How many copies of the oracle take turns, for each batch in a round.
const COPIES: usize = 3;
/// How many requests a probed process gets at once, at most.
pub const BATCH: usize = 128;
/// A round is this share of all the inputs before it, within bounds. Small rounds learn sooner.
const FIRST_SHARE: u64 = 8;
const SHARE: u64 = 48;
const LEAST: u64 = 8;
/// A long search has less to learn, and takes a share as large as this, for the sake of more processes.
const LATE_SHARE: u64 = 1024;
const MOST: u64 = 3 * BATCH as u64;
/// Once the port is explored, one batch in this many is traced in it.
const BATCHES_PER_TRACE: usize = 8;

type Executions = Vec<Option<Execution>>;
type Job<'scope> = Box<dyn FnOnce() + Send + 'scope>;

pub struct Pipeline<'scope, 'env, 'a> {
    scope: &'scope Scope<'scope, 'env>,
    executor: &'scope Executor<'a>,
    /// They start on first use. Each does its batches in the order in which it gets them.
    threads: Vec<Sender<Job<'scope>>>,
    rounds: VecDeque<Round<'a>>,
    /// The last batch, with which the next shares the news of a hang.
    last: Batch,
    /// Whether only a sample of the batches is worth tracing in the port.
    pub is_port_explored: bool,
}

struct Round<'a> {
    trials: Vec<Trial<'a>>,
    batches: Vec<(Batch, Receiver<Executions>)>,
}

impl<'scope, 'env, 'a> Pipeline<'scope, 'env, 'a> {
    pub fn new(scope: &'scope Scope<'scope, 'env>, executor: &'scope Executor<'a>) -> Self {
        let last = Batch::new(&executor.client.limits());
        Self { scope, executor, threads: Vec::new(), rounds: VecDeque::new(), last, is_port_explored: false }
    }

    /// The size of the next round, or `None` if it must wait. `done` inputs have been taken in, of `total` at most, and
    /// the last `stale` of them took no new branch.
    pub fn room(&self, done: u64, total: u64, stale: u64) -> Option<usize> {
        let share = if done < FIRST_INPUTS { FIRST_SHARE } else { SHARE };
        let size = (done / share).clamp(LEAST, BATCH as u64).max((done / LATE_SHARE).min(MOST));
        let depth =
            if done < FIRST_INPUTS { 1 } else { (stale / STALE_SHARE / size).clamp(DEPTH.0, DEPTH.1) };
        let left = total - done - self.rounds.iter().map(|round| round.trials.len() as u64).sum::<u64>();
        (self.rounds.len() < depth as usize && left > 0).then_some(size.min(left) as usize)
    }

    pub fn push(&mut self, trials: Vec<Trial<'a>>, done: u64) {
        let (executor, limits) = (self.executor, self.executor.client.limits());
        let requests = Vec::from_iter(trials.iter().map(|trial| trial.request.clone()));
        if done < FIRST_INPUTS {
            let (sender, receiver) = channel();
            let mut executions = executor.execute(&requests, &limits);
            executor.trace_port(0, &requests, &mut executions);
            let _ = sender.send(executions);
            return self.rounds.push_back(Round { trials, batches: vec![(self.last.clone(), receiver)] });
        }
        // The first copy is kept for what the search asks by itself.
        let ports = executor.sides.probed_port.map_or(0, |port| port.copies.len());
        let copies = executor.sides.probed.len().max(ports).saturating_sub(1);
        let count = if copies == 0 { executor.jobs } else { requests.len().div_ceil(BATCH).max(1) };
        let mut batches = Vec::new();
        for requests in requests.chunks(requests.len().div_ceil(count).max(1)) {
            self.last = Batch { number: self.last.number + 1, limits: limits.clone(), ..self.last.clone() };
            let (copy, thread) = match self.last.number.checked_rem(copies.min(COPIES * count)) {
                // A batch is passed between three processes, which leaves gaps that one more thread can fill.
                Some(turn) => (1 + turn, turn % (executor.jobs + 1)),
                None => (0, self.last.number % executor.jobs),
            };
            let receiver = self.send(thread, copy, requests.to_vec());
            batches.push((self.last.clone(), receiver));
        }
        self.rounds.push_back(Round { trials, batches });
    }

    /// The batches for one copy all go to one thread. With one job, that is this thread.
    fn send(&mut self, index: usize, copy: usize, requests: Vec<Request>) -> Receiver<Executions> {
        let (executor, batch, (sender, receiver)) = (self.executor, self.last.clone(), channel());
        let ticket = executor.ticket();
        let is_traced = !self.is_port_explored || batch.number.is_multiple_of(BATCHES_PER_TRACE);
        let job: Job<'scope> = Box::new(move || {
            let mut executions = executor.execute_batch(copy, &requests, &batch);
            if is_traced {
                executor.trace_port(copy, &requests, &mut executions);
            }
            let _ = sender.send(executions);
            drop(ticket);
        });
        while executor.jobs > 1 && self.threads.len() <= index {
            let (sender, jobs) = channel::<Job<'scope>>();
            let thread = std::thread::Builder::new().stack_size(parallel::STACK);
            // If the system has no more threads, nobody receives the job, and it is done here.
            let _ = thread.spawn_scoped(self.scope, move || jobs.into_iter().for_each(|job| job()));
            self.threads.push(sender);
        }
        match self.threads.get(index) {
            Some(thread) => thread.send(job).unwrap_or_else(|unsent| unsent.0()),
            None => job(),
        }
        receiver
    }

    /// Waits for the oldest round. A trial that was given up on has no execution, and nor has any that was under way
    /// behind a hang.
    pub fn pop(&mut self) -> Option<Vec<(Trial<'a>, Option<Execution>)>> {
        let Round { trials, batches } = self.rounds.pop_front()?;
        let end = batches.last().map_or(0, |(batch, _)| batch.number);
        let executions = batches.into_iter().flat_map(|(batch, receiver)| {
            let executions = receiver.recv().expect("a thread of the search has panicked");
            executions.into_iter().map(move |execution| execution.filter(|_| !batch.is_after_hang()))
        });
        let round = Vec::from_iter(trials.into_iter().zip(executions));
        // A hang spoils what was under way when it came back, and nothing that is pushed from now on.
        if self.last.first_hang.load(Relaxed) <= end {
            self.last = Batch { number: self.last.number, ..Batch::new(&self.last.limits) };
        }
        Some(round)
    }
}
