//! One live worker process: batches of pipelined requests under a deadline.

mod lifetime;

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::history::History;
use super::pipeline::Pipeline;
use crate::confinement::Supervisor;
use crate::log::Log;
use crate::process::Process;
use crate::protocol::{Decoder, Event, HELLO, Kind, RUN, Reply, Wishes, effects, write_request};
use crate::timer::{Failure, Timer};
use crate::{Answer, Fault, FaultKind, Outcome, Request, load};

/// No further request is queued while this many bytes wait for room in the pipe.
const OUTBOX: usize = 64 << 10;
/// How long a worker gets to exit by itself once it has closed its stdout or lost its stdin.
const GRACE: Duration = Duration::from_millis(250);
/// The verbs that begin and end a fork of one of our Python workers, and the id of the reply that says one has ended.
/// They are no part of the protocol that other workers speak. `fork.py` describes them.
const FORK: &str = "fork";
const BYE: &str = "bye";
const FORK_HAS_ENDED: u64 = 0;

pub(crate) type FactsListener = Arc<dyn Fn(&[u8]) + Send + Sync>;

/// How each conversation with a worker is set up.
#[derive(Clone, Default)]
pub(super) struct Handshake {
    /// What is written before the first request.
    pub preamble: Arc<[u8]>,
    /// The body of the first `hello`, or of the `fork`.
    pub greeting: Vec<u8>,
    /// Who hears the worker's `facts` replies. With nobody, such a reply breaks the protocol.
    pub facts_listener: Option<FactsListener>,
}

/// How a batch ended early. The connection is of no further use.
pub(super) struct Breakdown {
    /// The request most likely at fault. Those before it were answered.
    pub suspect: usize,
    /// The answer to the request just before the suspect. It has not been handed over.
    pub previous: Option<Answer>,
    /// How many requests had been sent.
    pub sent: usize,
    /// Whether the suspect itself got a reply before the worker broke.
    pub had_replied: bool,
    /// The fault and the log.
    pub answer: Answer,
    /// It is a timeout that must be confirmed alone before it is reported.
    pub may_be_load: bool,
    /// Nothing is wrong, but the suspect has changed its scratch folder while later requests could see that.
    pub needs_single_requests: bool,
    /// The worker's own timer has ended it, so there is no doubt of which request is to blame.
    pub is_certain: bool,
}

/// Which process answers on the pipes.
#[derive(Clone, Copy, PartialEq)]
enum Speaker {
    /// The one that was started.
    Worker,
    Fork,
    /// A fork that has failed to reply, so that nothing is known of its state.
    BrokenFork,
}

pub(super) struct Connection {
    process: Process,
    mark: String,
    decoder: Decoder,
    /// What has come on stdout since the last reply, and is no part of one.
    stdout: Vec<u8>,
    outbox: Vec<u8>,
    /// How much of the outbox has been written.
    written: usize,
    next_id: u64,
    log: Log,
    /// Requests with a lower id were in flight together when stderr spoke, so none can claim that text.
    shared_log_below: u64,
    pipeline: Pipeline,
    facts_listener: Option<FactsListener>,
    /// Requests from this id on have not been offered to the worker yet, so their time has not begun.
    first_unoffered: u64,
    /// When the pipes were last read.
    read_at: Instant,
    /// The earliest that the bytes of that read can have come, if they came while we were busy elsewhere.
    came_at: Instant,
    /// The requests that it has replied to, in the exchanges that have ended.
    history: History,
    speaker: Speaker,
    /// What it was last told.
    wishes: Wishes,
}

impl Connection {
    /// Sends the requests and hands over their answers in order.
    ///
    /// An answer is handed over only when the next reply has come, and a closing `hello` follows the last
    /// request. So a worker that replies twice, or dies just after replying, is caught on the right request.
    pub fn exchange(
        &mut self,
        requests: &[&Request],
        (wishes, timeout): (Wishes, Duration),
        each: &mut dyn FnMut(usize, Answer),
    ) -> Result<(), Box<Breakdown>> {
        let mut opening = (std::mem::replace(&mut self.wishes, wishes) != wishes)
            .then(|| self.queue(HELLO, "{}", &serde_json::to_vec(&wishes).expect("wishes are JSON")));
        let was_fork = self.speaker == Speaker::Fork;
        let (first_id, count) = (self.next_id, requests.len());
        let (mut sent, mut previous) = (0, None);
        self.pipeline.start_batch();
        for index in 0..=count {
            while sent < count
                && sent - index < self.pipeline.size()
                && (sent == index || self.unwritten().len() < OUTBOX)
            {
                self.queue(RUN, requests[sent].options.json(), &requests[sent].input);
                sent += 1;
                if sent == count {
                    self.queue(HELLO, "{}", &[]);
                }
            }
            self.pipeline.in_flight = sent - index;
            let id = first_id + index as u64;
            let opened = opening.take().map(|id| self.receive_ready(id, timeout)).transpose();
            let reply = opened.and_then(|_| match index < count {
                true => self.receive(id, timeout),
                false => self.receive_ready(id, timeout),
            });
            let imposed = self.process.take_fault();
            let needs_single_requests = self.pipeline.in_flight > 1
                && self.process.supervisor.as_ref().is_some_and(Supervisor::has_changed_folder);
            let mut reply = match reply {
                Ok(reply) if !needs_single_requests => reply,
                ending => {
                    let (Failure { fault, may_be_load }, repeated) =
                        ending.err().unwrap_or_else(|| (violation("it must be asked singly"), false));
                    let may_be_load = may_be_load && imposed.is_none();
                    let mut answer = Answer::new(Outcome::Fault(imposed.unwrap_or(fault)), self.take_log());
                    let mut suspect = index;
                    if let Some(blamed) = previous.take_if(|_| repeated || index == count) {
                        let Answer { log, .. } = blamed;
                        answer.log = [log, answer.log].concat();
                        suspect -= 1;
                    }
                    self.history.extend(&requests[..suspect]);
                    let had_replied = suspect < index;
                    if self.speaker == Speaker::Fork {
                        self.speaker = Speaker::BrokenFork;
                    }
                    let breakdown = Breakdown {
                        suspect,
                        previous,
                        sent,
                        had_replied,
                        answer,
                        may_be_load,
                        needs_single_requests,
                        is_certain: was_fork && self.speaker == Speaker::Worker,
                    };
                    return Err(Box::new(breakdown));
                }
            };
            self.process.mask(&mut reply.body);
            let mut answer = (index < count).then(|| reply.kind.answer(reply.body, self.log_of(id)));
            let files_left = self.process.supervisor.as_mut().and_then(Supervisor::reset_folder);
            let mut stdout = std::mem::take(&mut self.stdout);
            self.process.mask(&mut stdout);
            answer.iter_mut().for_each(|answer| effects::add_stdout(answer, &stdout));
            // What happens after the last reply of a batch can only be laid at the door of that request.
            if let Some(answer) = answer.as_mut().or(previous.as_mut()) {
                answer.files_left = answer.files_left.or(files_left);
                if let Some(fault) = imposed {
                    answer.outcome = Outcome::Fault(fault);
                }
            }
            match std::mem::replace(&mut previous, answer) {
                Some(answer) => each(index - 1, answer),
                // The caller hears of this answer only after the next, and must not take both waits for one.
                None => load::note_hold_up(),
            }
        }
        self.log.take();
        self.history.extend(requests);
        Ok(())
    }

    /// Sends the requests, of which there must be one at least, and gives the answer to the last.
    pub fn last_answer(
        &mut self,
        requests: &[&Request],
        timeout: Duration,
    ) -> Result<Answer, Box<Breakdown>> {
        let mut last = None;
        self.exchange(requests, (Wishes::default(), timeout), &mut |_, answer| last = Some(answer))?;
        Ok(last.expect("a finished exchange answers its requests"))
    }

    /// From now on, sends requests without first waiting for a few replies.
    pub fn send_all_at_once(&mut self) {
        self.pipeline.widen();
    }

    /// From now on, waits for each reply before it sends the next request.
    pub fn send_singly(&mut self) {
        self.pipeline.is_single = true;
    }

    pub fn take_history(&mut self) -> History {
        std::mem::take(&mut self.history)
    }

    /// Gives the request's id.
    fn queue(&mut self, verb: &str, options: &str, body: &[u8]) -> u64 {
        self.outbox.drain(..std::mem::take(&mut self.written));
        write_request(&mut self.outbox, verb, &self.mark, self.next_id, options, body);
        self.next_id += 1;
        self.next_id - 1
    }

    fn unwritten(&self) -> &[u8] {
        &self.outbox[self.written..]
    }

    fn take_log(&mut self) -> Vec<u8> {
        let mut log = self.log.take();
        self.process.mask(&mut log);
        log
    }

    fn log_of(&mut self, id: u64) -> Vec<u8> {
        self.pipeline.replied(self.log.is_empty());
        self.log.restart_count();
        // Shared text is kept while its requests are in flight, in case it explains a crash.
        let log = if id + 1 >= self.shared_log_below { self.take_log() } else { Vec::new() };
        if id >= self.shared_log_below { log } else { Vec::new() }
    }

    /// Waits for the reply to `id`. With a fault, also says whether the reply before came again.
    fn receive(&mut self, id: u64, limit: Duration) -> Result<Reply, (Failure, bool)> {
        let reply = self.next_reply(id, limit).map_err(|failure| (failure, false))?;
        match reply.id {
            given if given == id => Ok(reply),
            FORK_HAS_ENDED if self.speaker == Speaker::Fork => {
                self.speaker = Speaker::Worker;
                Err((Fault::new(FaultKind::Timeout, "out of time").into(), false))
            }
            given if given == id - 1 && id > 1 => Err((violation("it replied twice to one request"), true)),
            given => Err((violation(format!("it replied with the id {given} where {id} was due")), false)),
        }
    }

    fn receive_ready(&mut self, id: u64, limit: Duration) -> Result<Reply, (Failure, bool)> {
        match self.receive(id, limit)? {
            reply if reply.kind == Kind::Ready => {
                self.stdout.clear();
                Ok(reply)
            }
            _ => Err((violation("it must reply `ready/1` to every `hello`"), true)),
        }
    }

    fn next_reply(&mut self, id: u64, limit: Duration) -> Result<Reply, Failure> {
        let mut timer = None;
        loop {
            match self.decoder.next_event()? {
                Some(Event::Reply(reply)) => match &self.facts_listener {
                    Some(listener) if reply.kind == Kind::Facts => listener(&reply.body),
                    _ => return Ok(reply),
                },
                Some(Event::Log(text)) => {
                    // Only our own Python reports facts, and only its stdout is known to be the call's.
                    if self.facts_listener.is_some() {
                        self.stdout.extend(text.iter().take(effects::MAX_PRINTED - self.stdout.len()));
                    }
                    self.log.push(&text);
                }
                None if self.log.is_flooded() => return Err(Fault::flood("log text").into()),
                None => {
                    let timer = timer.get_or_insert_with(|| Timer::new(self.start_of(id), limit));
                    if let Err(failure) = timer.check(&self.process) {
                        return Err(Failure { fault: self.explain(failure.fault), ..failure });
                    }
                    self.pump()?;
                }
            }
        }
    }

    /// When the time for a request begins. A worker that has it already took it up with its last reply, so
    /// what we have done since then gives it no extra time.
    fn start_of(&mut self, id: u64) -> Instant {
        if id >= self.first_unoffered {
            self.read_at = Instant::now();
            self.came_at = self.read_at;
        }
        self.came_at
    }

    /// Moves whatever bytes can move on the three pipes.
    fn pump(&mut self) -> Result<(), Fault> {
        crate::cancel::check()?;
        let away = self.read_at.elapsed();
        self.first_unoffered = self.next_id;
        self.written += self.process.send(&self.outbox[self.written..]);
        self.process.check_confinement()?;
        if let Some(length) = self.pipeline.nap() {
            self.process.nap(length);
        }
        // Asked first: after an exit, an empty pipe means that all was read.
        let has_exited = self.process.has_exited();
        if !has_exited {
            self.process.wait_for_pipes(!self.unwritten().is_empty());
        }
        self.read_at = Instant::now();
        self.came_at = self.read_at - away;
        let stdout = self.process.read_stdout();
        let is_quiet = stdout.is_empty();
        self.decoder.feed(stdout);
        // With every earlier reply read, a question comes from the request whose reply is being waited for.
        if is_quiet {
            self.process.answer_question();
        }
        // Read second, so that all that was logged before a reply is here with the reply.
        let stderr = self.process.read_stderr();
        if !stderr.is_empty() && self.pipeline.in_flight > 1 {
            self.shared_log_below = self.next_id;
        }
        self.log.push(stderr);
        if is_quiet && (has_exited || !self.process.stdout_is_open()) { Err(self.death()) } else { Ok(()) }
    }

    fn death(&mut self) -> Fault {
        let fault = if self.process.exits_within(GRACE) {
            Fault::new(FaultKind::Crash, format!("the worker ended with {}", self.process.finish()))
        } else {
            Fault::new(FaultKind::Protocol, "the worker closed its stdout")
        };
        self.log.push(self.process.read_stderr());
        self.explain(fault)
    }

    fn explain(&self, mut fault: Fault) -> Fault {
        if self.decoder.is_inside_reply() {
            fault.message += "; a reply stops partway, so check its length and its closing `end` line";
        }
        fault
    }
}

fn violation(message: impl Into<String>) -> Failure {
    Fault::new(FaultKind::Protocol, message).into()
}
