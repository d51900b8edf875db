//! Persistent worker processes: a pool of them, in which one that breaks is replaced.

mod blame;
mod connection;
mod history;
mod pipeline;

use std::collections::VecDeque;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Instant;

use blame::Cause;
use connection::{Connection, FactsListener, Handshake};

use crate::load::Slot;
use crate::protocol::{Abilities, Wishes};
use crate::restart_limit::RestartLimit;
use crate::{Answer, Deadlines, Error, Fault, Implementation, Program, Request, cancel};

/// A program that speaks the [protocol](crate::protocol). Each calling thread gets a process of its own,
/// started on first use and replaced when it breaks.
pub struct Worker {
    program: Program,
    handshake: Handshake,
    deadlines: Deadlines,
    idle: Mutex<Vec<Connection>>,
    /// Those that have been hung up on, and may not have exited yet.
    leaving: Mutex<Vec<Connection>>,
    /// The workers that its processes are forked from, unless they are started.
    server: Option<Arc<Worker>>,
    /// What its first `ready` has said: its runtime, and what it takes.
    introduction: OnceLock<(String, Arc<Abilities>)>,
    restart_limit: RestartLimit,
    /// Whether its calls change their scratch folder, which must then be reset before each next one.
    needs_single_requests: AtomicBool,
}

impl Worker {
    /// A pool of workers that run `program`.
    pub fn new(program: Program, deadlines: Deadlines) -> Self {
        Self {
            program,
            handshake: Handshake::default(),
            deadlines,
            idle: Mutex::default(),
            leaving: Mutex::default(),
            server: None,
            introduction: OnceLock::new(),
            restart_limit: RestartLimit::default(),
            needs_single_requests: false.into(),
        }
    }

    /// A pool of forks of `server`'s processes, which must be our own Python workers.
    pub(crate) fn forked_from(server: &Arc<Self>, deadlines: Deadlines) -> Self {
        let mut forks = Self::new(server.program.clone(), deadlines);
        forks.server = Some(server.clone());
        forks
    }

    /// Gives up on it once so many of its processes have died.
    pub(crate) fn with_max_deaths(mut self, deaths: usize) -> Self {
        self.restart_limit = RestartLimit::at_most(deaths);
        self
    }

    /// Sends `greeting` as the body of each process's first `hello`.
    pub fn with_greeting(mut self, greeting: Vec<u8>) -> Self {
        self.handshake.greeting = greeting;
        self
    }

    /// Writes `preamble` to each process before the protocol starts.
    pub(crate) fn with_preamble(mut self, preamble: Arc<[u8]>) -> Self {
        self.handshake.preamble = preamble;
        self
    }

    /// Lets its processes write in this folder of ours, even if they are confined.
    pub(crate) fn reporting_to(mut self, folder: &Path) -> Self {
        self.program.report_folders.push(folder.to_owned());
        self
    }

    /// Passes the body of each `facts` reply to `listener`.
    pub(crate) fn with_facts_listener(mut self, listener: FactsListener) -> Self {
        self.handshake.facts_listener = Some(listener);
        self
    }

    fn open(&self) -> Result<Connection, Error> {
        let (connection, introduction) = match &self.server {
            Some(server) => server.idle_or_open()?.fork(&self.handshake, self.deadlines.startup)?,
            None => Connection::open(&self.program, &self.handshake, self.deadlines.startup)?,
        };
        self.introduction.get_or_init(|| {
            let (runtime, abilities) = Abilities::read(&introduction);
            (runtime, Arc::new(abilities))
        });
        Ok(connection)
    }

    fn idle_or_open(&self) -> Result<Connection, Error> {
        let idle = self.idle.lock().unwrap().pop();
        idle.map_or_else(|| self.open(), Ok)
    }

    /// Kills a process. If it is a fork, the one that made it is kept for the next, where that can be.
    fn discard(&self, mut connection: Connection) {
        if let Some(server) = &self.server
            && connection.end_fork()
        {
            server.idle.lock().unwrap().push(connection);
        }
    }

    /// Tells a process to exit. Gives it back, to be waited for, unless it has ended.
    fn dismiss(&self, mut connection: Connection) -> Option<Connection> {
        if self.server.is_some() {
            self.discard(connection);
            return None;
        }
        connection.hang_up();
        Some(connection)
    }
}

impl Implementation for Worker {
    fn run(&self, requests: &[Request], each: &mut dyn FnMut(usize, Answer)) -> Result<(), Error> {
        self.run_with(Wishes::default(), requests, each)
    }

    fn run_with(
        &self,
        wishes: Wishes,
        requests: &[Request],
        each: &mut dyn FnMut(usize, Answer),
    ) -> Result<(), Error> {
        let mut pending: VecDeque<usize> = (0..requests.len()).collect();
        loop {
            let _slot = Slot::shared();
            if let Some(fault) = self.restart_limit.exhausted() {
                pending.into_iter().for_each(|index| each(index, fault.clone().into()));
                return Ok(());
            }
            let start = Instant::now();
            let mut connection = self.idle_or_open()?;
            if self.needs_single_requests.load(Relaxed) {
                connection.send_singly();
            }
            let batch: Vec<&Request> = pending.iter().map(|index| &requests[*index]).collect();
            let mut deliver = |place: usize, answer| {
                self.restart_limit.answered();
                each(pending[place], answer);
            };
            let result = if batch.is_empty() {
                Ok(())
            } else {
                connection.exchange(&batch, (wishes, self.deadlines.request), &mut deliver)
            };
            let Err(breakdown) = result else {
                self.idle.lock().unwrap().push(connection);
                return Ok(());
            };
            let (history, suspect, wasted) = (connection.take_history(), breakdown.suspect, start.elapsed());
            self.discard(connection);
            if breakdown.needs_single_requests {
                self.needs_single_requests.store(true, Relaxed);
                breakdown.previous.into_iter().for_each(|answer| deliver(suspect - 1, answer));
                pending.drain(..suspect);
                continue;
            }
            let _alone = breakdown.may_be_load.then(Slot::alone);
            let cause = self.investigate(&batch, &breakdown, &history);
            let is_previous_blamed = matches!(cause, Ok(Cause::Request(culprit, _)) if culprit < suspect);
            if let Some(answer) = breakdown.previous.filter(|_| !is_previous_blamed) {
                deliver(suspect - 1, answer);
            }
            let settled = match cause {
                Ok(Cause::Request(culprit, fault)) => {
                    each(pending[culprit], fault);
                    // A timeout that was confirmed has cost two processes.
                    (0..=usize::from(breakdown.may_be_load)).for_each(|_| self.restart_limit.died(wasted));
                    culprit
                }
                Ok(Cause::Load(answer)) => {
                    deliver(suspect, answer);
                    suspect
                }
                Err(error) => {
                    // The fault is still news to the caller, though no fresh worker can be asked about it.
                    if !breakdown.may_be_load && cancel::check().is_ok() {
                        each(pending[suspect], breakdown.answer);
                    }
                    return Err(error);
                }
            };
            if settled >= suspect {
                pending.remove(settled);
            }
            pending.drain(..suspect);
            if pending.is_empty() {
                return Ok(());
            }
            self.restart_limit.try_elsewhere(&mut pending);
        }
    }

    fn run_alone(&self, request: &Request) -> Result<Option<Answer>, Error> {
        Ok(Some(match self.replay(request)? {
            Ok((connection, answer)) => {
                self.dismiss(connection).into_iter().for_each(Connection::close);
                answer
            }
            Err(breakdown) => breakdown.answer,
        }))
    }

    fn hang_up(&self) {
        let idle = std::mem::take(&mut *self.idle.lock().unwrap());
        self.leaving
            .lock()
            .unwrap()
            .extend(idle.into_iter().filter_map(|connection| self.dismiss(connection)));
    }

    fn run_to_the_end(&self, requests: &[Request]) -> Result<(Vec<Answer>, Option<Fault>), Error> {
        let mut fresh = Self::new(self.program.clone(), self.deadlines);
        (fresh.handshake, fresh.server) = (self.handshake.clone(), self.server.clone());
        let answers = fresh.run_all(requests)?;
        Ok((answers, fresh.idle.get_mut().unwrap().pop().and_then(Connection::wind_up)))
    }

    fn runtime(&self) -> Option<String> {
        self.introduction.get().map(|(runtime, _)| runtime.clone())
    }

    fn abilities(&self) -> Result<Arc<Abilities>, Error> {
        if self.introduction.get().is_none() {
            self.run_all(&[])?;
        }
        Ok(self.introduction.get().map(|(_, abilities)| abilities.clone()).unwrap_or_default())
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.hang_up();
        self.leaving.get_mut().unwrap().drain(..).for_each(Connection::close);
    }
}
