//! Persistent worker processes: a pool of them, and finding the request to blame when one breaks.

mod connection;
mod window;

use std::collections::VecDeque;
use std::sync::{Mutex, OnceLock};
use std::time::Instant;

use connection::{Breakdown, Connection, FactsListener, Handshake};

use crate::patience::Patience;
use crate::{Answer, Deadlines, Error, Implementation, Program, Request};

/// A program that speaks the [protocol](crate::protocol). Each calling thread gets a process of its own,
/// started on first use and replaced when it breaks.
pub struct Worker {
    program: Program,
    handshake: Handshake,
    deadlines: Deadlines,
    idle: Mutex<Vec<Connection>>,
    runtime: OnceLock<String>,
    patience: Patience,
}

impl Worker {
    /// A pool of workers that run `program`.
    pub fn new(program: Program, deadlines: Deadlines) -> Self {
        Self {
            program,
            handshake: Handshake::default(),
            deadlines,
            idle: Mutex::default(),
            runtime: OnceLock::new(),
            patience: Patience::default(),
        }
    }

    /// Sends `greeting` as the body of each process's first `hello`.
    pub fn with_greeting(mut self, greeting: Vec<u8>) -> Self {
        self.handshake.greeting = greeting;
        self
    }

    /// Writes `preamble` to each process before the protocol starts.
    pub(crate) fn with_preamble(mut self, preamble: Vec<u8>) -> Self {
        self.handshake.preamble = preamble;
        self
    }

    /// Passes the body of each `facts` reply to `listener`.
    pub(crate) fn with_facts_listener(mut self, listener: FactsListener) -> Self {
        self.handshake.facts_listener = Some(listener);
        self
    }

    fn open(&self) -> Result<Connection, Error> {
        let (connection, runtime) = Connection::open(&self.program, &self.handshake, self.deadlines.startup)?;
        self.runtime.get_or_init(|| runtime);
        Ok(connection)
    }

    fn idle_or_open(&self) -> Result<Connection, Error> {
        let idle = self.idle.lock().unwrap().pop();
        idle.map_or_else(|| self.open(), Ok)
    }

    /// Sends one request. `Err` holds the fault with which the connection broke.
    fn ask(&self, connection: &mut Connection, request: &Request) -> Result<Answer, Answer> {
        let mut answer = None;
        match connection.exchange(&[request], self.deadlines.request, &mut |_, given| answer = Some(given)) {
            Ok(()) => Ok(answer.expect("a finished exchange answers its request")),
            Err(breakdown) => Err(breakdown.answer),
        }
    }

    /// Finds which request broke a worker that had seen several, by replaying them singly in a fresh one.
    /// Gives the request's index and its fault.
    fn find_culprit(&self, requests: &[&Request], breakdown: &Breakdown) -> Result<(usize, Answer), Error> {
        let suspect = breakdown.suspect;
        let mut fresh = self.open()?;
        if let Err(fault) = self.ask(&mut fresh, requests[suspect]) {
            return Ok((suspect, fault));
        }
        // A worker may die just after a reply, or with replies that it never flushed.
        let before = breakdown.previous.as_ref().map(|_| suspect - 1);
        let mut others = before.into_iter().chain(suspect + 1..breakdown.sent);
        if let Some(other) = others.find(|other| self.ask(&mut fresh, requests[*other]).is_err())
            && let Err(fault) = self.ask(&mut self.open()?, requests[other])
            && (other < suspect || self.loses_replies(&requests[suspect..=other])?)
        {
            return Ok((other, fault));
        }
        Ok((suspect, Answer { order_dependent: true, ..breakdown.answer.clone() }))
    }

    /// Whether the last request, which breaks the worker, takes earlier replies with it. If not, it does not
    /// explain why the first got none.
    fn loses_replies(&self, requests: &[&Request]) -> Result<bool, Error> {
        let replies = self.open()?.replies_before_breaking(requests, self.deadlines.request);
        Ok(replies.is_some_and(|replies| replies + 1 < requests.len()))
    }
}

impl Implementation for Worker {
    fn run(&self, requests: &[Request], each: &mut dyn FnMut(usize, Answer)) -> Result<(), Error> {
        let mut pending: VecDeque<usize> = (0..requests.len()).collect();
        loop {
            if let Some(fault) = self.patience.exhausted() {
                pending.into_iter().for_each(|index| each(index, fault.clone().into()));
                return Ok(());
            }
            let start = Instant::now();
            let mut connection = self.idle_or_open()?;
            let batch: Vec<&Request> = pending.iter().map(|index| &requests[*index]).collect();
            let mut deliver = |place: usize, answer| {
                self.patience.answered();
                each(pending[place], answer);
            };
            let result = if batch.is_empty() {
                Ok(())
            } else {
                connection.exchange(&batch, self.deadlines.request, &mut deliver)
            };
            let Err(breakdown) = result else {
                self.idle.lock().unwrap().push(connection);
                return Ok(());
            };
            let was_alone = connection.requests_sent == 1;
            drop(connection);
            let (culprit, fault) = if was_alone || crate::cancel::check().is_err() {
                (breakdown.suspect, breakdown.answer.clone())
            } else {
                self.find_culprit(&batch, &breakdown)?
            };
            if let Some(answer) = breakdown.previous.filter(|_| culprit >= breakdown.suspect) {
                deliver(breakdown.suspect - 1, answer);
            }
            each(pending[culprit], fault);
            self.patience.died(start.elapsed());
            if culprit >= breakdown.suspect {
                pending.remove(culprit);
            }
            pending.drain(..breakdown.suspect);
            if pending.is_empty() {
                return Ok(());
            }
            self.patience.try_elsewhere(&mut pending);
        }
    }

    fn run_alone(&self, request: &Request) -> Result<Option<Answer>, Error> {
        let mut connection = self.open()?;
        let answer = self.ask(&mut connection, request).unwrap_or_else(|fault| fault);
        connection.hang_up();
        connection.close();
        Ok(Some(answer))
    }

    fn runtime(&self) -> Option<String> {
        self.runtime.get().cloned()
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        let mut idle = std::mem::take(self.idle.get_mut().unwrap());
        idle.iter_mut().for_each(Connection::hang_up);
        idle.into_iter().for_each(Connection::close);
    }
}
