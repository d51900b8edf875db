//! How a connection begins, with a handshake, and how it ends.

use super::{BYE, Connection, FORK, GRACE, Handshake, Speaker};
use crate::confinement::Supervisor;
use crate::log::Log;
use crate::process::Process;
use crate::protocol::{Decoder, HELLO, Kind, Reply, Wishes};
use crate::timer::Failure;
use crate::worker::history::History;
use crate::worker::pipeline::Pipeline;
use crate::{Error, Fault, Program, load};
use std::time::{Duration, Instant};

/// How long the threads and processes that confined calls have left get to finish, before and after the hang-up.
const AFTERMATH: Duration = Duration::from_secs(1);

impl Connection {
    /// Starts the program, and waits until it is ready. Also gives the runtime that it reports.
    pub fn open(program: &Program, handshake: &Handshake, limit: Duration) -> Result<(Self, String), Error> {
        let attempt = || {
            let process = Process::spawn_worker(program).map_err(|error| {
                let is_shortage = load::is_shortage(&error);
                (error, is_shortage)
            })?;
            Self::new(process).greet(HELLO, handshake, limit)
        };
        load::retry_alone(attempt, |result| matches!(result, Err((_, true)))).map_err(|(error, _)| error)
    }

    /// Has the worker fork, and from now on talks to its child.
    pub fn fork(self, handshake: &Handshake, limit: Duration) -> Result<(Self, String), Error> {
        let fork =
            Self { speaker: Speaker::Fork, history: History::default(), wishes: Wishes::default(), ..self };
        fork.greet(FORK, handshake, limit).map_err(|(error, _)| error)
    }

    fn new(process: Process) -> Self {
        let mark = format!("{:016x}", fastrand::u64(..));
        Self {
            process,
            decoder: Decoder::new(&mark),
            stdout: Vec::new(),
            mark,
            outbox: Vec::new(),
            written: 0,
            next_id: 1,
            log: Log::default(),
            shared_log_below: 0,
            pipeline: Pipeline::default(),
            facts_listener: None,
            first_unoffered: 1,
            read_at: Instant::now(),
            came_at: Instant::now(),
            history: History::default(),
            speaker: Speaker::Worker,
            wishes: Wishes::default(),
        }
    }

    /// With an error, also says whether load may be its cause.
    fn greet(
        mut self,
        verb: &str,
        handshake: &Handshake,
        limit: Duration,
    ) -> Result<(Self, String), (Error, bool)> {
        (self.outbox, self.written) = (handshake.preamble.to_vec(), 0);
        self.facts_listener = handshake.facts_listener.clone();
        let id = self.queue(verb, "{}", &handshake.greeting);
        let reply = self.receive(id, limit);
        let log = self.log.take();
        // Even if it got ready, it may now lack something that it would have had, and so answer differently.
        if let Some(fault) = self.process.take_fault() {
            return Err((Error::Confined(fault.reason().to_owned()), false));
        }
        let may_be_load = reply.as_ref().is_err_and(|(failure, _)| failure.may_be_load);
        let reason = match reply {
            Ok(Reply { kind: Kind::Ready, body, .. }) => {
                if self.speaker == Speaker::Worker {
                    self.process.supervisor.iter_mut().for_each(Supervisor::begin_calls);
                }
                return Ok((self, String::from_utf8_lossy(&body).into_owned()));
            }
            Ok(Reply { kind: Kind::Fault, body, .. }) => String::from_utf8_lossy(&body).into_owned(),
            Ok(_) => "the reply to `hello` must be of the kind `ready/1`".to_owned(),
            Err((Failure { fault, .. }, _)) => {
                format!("no `reply MARK 1 ready/1` came for `hello`: {}", fault.message)
            }
        };
        let printed = if log.is_empty() { "" } else { "\nit printed:\n" };
        let message = format!("{}{printed}{}", reason.trim_end(), String::from_utf8_lossy(&log));
        Err((Error::Start(message.trim_end().to_owned()), may_be_load))
    }

    /// Lets the worker see the end of its input, so that it can exit by itself.
    pub fn hang_up(&mut self) {
        self.process.close_stdin();
    }

    /// Gives a worker that was hung up on a moment to tidy up.
    pub fn close(mut self) {
        self.process.wait_for_exit(GRACE);
    }

    /// Lets a confined worker finish and exit. Gives the fault for what it is stopped from doing meanwhile.
    pub fn wind_up(mut self) -> Option<Fault> {
        let asks = |test: fn(&Supervisor) -> bool| {
            move |process: &Process| process.supervisor.as_ref().is_some_and(test)
        };
        let (has_left_threads, has_processes) =
            (asks(Supervisor::has_left_threads), asks(Supervisor::has_processes));
        // A daemon thread would die at the exit, but under `check` it has the time of the other cases.
        let is_idle = self.process.wait_until(AFTERMATH, |process| !has_left_threads(process));
        self.hang_up();
        self.process.wait_for_exit(AFTERMATH);
        let has_exited = self.process.has_exited();
        let is_gone = has_exited && self.process.wait_until(AFTERMATH, |process| !has_processes(process));
        let is_running = !is_gone && (has_exited || !is_idle);
        self.process
            .take_fault()
            .or_else(|| is_running.then(|| Fault::stopped("leave a thread or a process running")))
    }

    /// Ends a fork, and says whether the worker that made it is ready to make another.
    pub fn end_fork(&mut self) -> bool {
        if self.speaker == Speaker::Fork {
            let id = self.queue(BYE, "{}", &[]);
            // No reply is due but the one which says that the fork has ended.
            let _ = self.receive(id, GRACE);
        }
        self.log.take();
        self.process.supervisor.as_mut().and_then(Supervisor::reset_folder);
        self.speaker == Speaker::Worker && self.process.take_fault().is_none()
    }
}
