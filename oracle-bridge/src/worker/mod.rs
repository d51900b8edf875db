//! Persistent worker processes: a pool of them, in which one that breaks is replaced.

mod blame;
mod connection;
mod history;
mod pipeline;
mod spares;

use std::collections::VecDeque;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Instant;

use blame::Cause;
use connection::{Connection, FactsListener, Handshake};
pub use spares::Spares;
use spares::Started;

use crate::load::Slot;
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
    spares: Spares,
    /// Whether the program is a fork server, which is one of the spares again after each use.
    is_fork_server: bool,
    runtime: OnceLock<String>,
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
            spares: Spares::default(),
            is_fork_server: false,
            runtime: OnceLock::new(),
            restart_limit: RestartLimit::default(),
            needs_single_requests: false.into(),
        }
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

    /// Takes its processes from `spares` while there are any.
    pub(crate) fn with_spares(mut self, spares: Spares, is_fork_server: bool) -> Self {
        (self.spares, self.is_fork_server) = (spares, is_fork_server);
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
        let spare = self.spares.take(&self.program);
        let (connection, runtime) =
            Connection::open(&self.program, spare, &self.handshake, self.deadlines.startup)?;
        self.runtime.get_or_init(|| runtime);
        Ok(connection)
    }

    fn idle_or_open(&self) -> Result<Connection, Error> {
        let idle = self.idle.lock().unwrap().pop();
        idle.map_or_else(|| self.open(), Ok)
    }
}

impl Implementation for Worker {
    fn run(&self, requests: &[Request], each: &mut dyn FnMut(usize, Answer)) -> Result<(), Error> {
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
                connection.exchange(&batch, self.deadlines.request, &mut deliver)
            };
            let Err(breakdown) = result else {
                self.idle.lock().unwrap().push(connection);
                return Ok(());
            };
            let (history, suspect, wasted) = (connection.into_history(), breakdown.suspect, start.elapsed());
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
            Ok((mut connection, answer)) => {
                connection.hang_up();
                connection.close();
                answer
            }
            Err(breakdown) => breakdown.answer,
        }))
    }

    fn warm_up(&self) {
        self.spares.start(self.program.clone(), self.handshake.preamble.clone());
    }

    fn hang_up(&self) {
        for mut connection in std::mem::take(&mut *self.idle.lock().unwrap()) {
            if !self.is_fork_server {
                connection.hang_up();
                self.leaving.lock().unwrap().push(connection);
            } else if let Some(process) = connection.into_fork_server() {
                self.spares
                    .put(self.program.clone(), Started { process, sent: self.handshake.preamble.len() });
            }
        }
    }

    fn run_to_the_end(&self, requests: &[Request]) -> Result<(Vec<Answer>, Option<Fault>), Error> {
        let mut fresh = Self::new(self.program.clone(), self.deadlines);
        fresh.handshake = self.handshake.clone();
        let answers = fresh.run_all(requests)?;
        Ok((answers, fresh.idle.get_mut().unwrap().pop().and_then(Connection::wind_up)))
    }

    fn runtime(&self) -> Option<String> {
        self.runtime.get().cloned()
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.hang_up();
        self.leaving.get_mut().unwrap().drain(..).for_each(Connection::close);
    }
}
