//! One mutant as an implementation, cut off when it uses too much processor time.

use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicUsize};
use std::time::Duration;

use serde::Deserialize;

use crate::protocol::Kind;
use crate::{Answer, Error, FaultKind, Implementation, OptionValue, Options, Outcome, Request, Worker};

/// A mutant whose process has died this often is given up on.
const DEATHS: usize = 3;
/// A batch takes no further request once it holds this much.
const BATCH_BYTES: usize = 1 << 20;

/// The processor time that a request may use.
pub type Allowance = Arc<dyn Fn(&Request) -> Duration + Send + Sync>;

/// How a mutant is run.
#[derive(Clone)]
pub struct Setup {
    /// The time that it gets.
    pub allowance: Allowance,
    /// Whether it loads the function afresh even where it need not, as for one that cannot be forked once loaded.
    pub reloads: bool,
}

/// What one call did.
#[derive(Debug, Deserialize)]
pub struct Profile {
    /// Its processor time, the cost of tracing included.
    pub seconds: f64,
    /// For each file of the survey, the lines that it ran, in order.
    pub lines: Vec<Vec<usize>>,
    /// Those that it did not run when it was made again. Other calls may use what they have left behind.
    pub lines_run_once: Vec<Vec<usize>>,
}

/// One mutant. It runs in a process that a worker forks for it alone, and what it prints is dropped.
pub struct Instance {
    hosts: Arc<Worker>,
    order: Options,
    allowance: Allowance,
    deaths: AtomicUsize,
    /// A host forks a new process when this changes.
    serial: AtomicI64,
    /// Confinement stops a batch as a whole, so after that each batch is one request.
    was_stopped: AtomicBool,
}

impl Instance {
    pub(super) fn new(hosts: Arc<Worker>, mutants: &[usize], setup: Setup) -> Self {
        let order = [
            ("mutants", OptionValue::String(Vec::from_iter(mutants.iter().map(usize::to_string)).join(" "))),
            ("is_traced", OptionValue::Boolean(false)),
        ];
        let order = Options::new(order.map(|(key, it)| (key.to_owned(), it)).into());
        Self {
            hosts,
            order,
            allowance: setup.allowance,
            deaths: 0.into(),
            serial: new_serial().into(),
            was_stopped: false.into(),
        }
    }

    /// Runs the requests in order, traced. One that does not end in time has no profile.
    pub fn profile(mut self, requests: &[Request]) -> Result<Vec<Option<Profile>>, Error> {
        self.order = self.order.with("is_traced", OptionValue::Boolean(true));
        let read = |answer: Answer| serde_json::from_slice(answer.outcome.output()?).ok();
        Ok(self.run_all(requests)?.into_iter().map(read).collect())
    }

    /// The outcomes of the first of the requests. There is at least one, and only the last can be a death.
    fn ask(&self, requests: &[Request]) -> Result<Vec<Outcome>, Error> {
        let (mut batch, mut count) = (Vec::new(), 0);
        let requests = if self.was_stopped.load(Relaxed) { &requests[..1] } else { requests };
        while let Some(request) = requests.get(count).filter(|_| batch.len() < BATCH_BYTES) {
            let (time, length) = ((self.allowance)(request).as_micros(), request.input.len());
            let _ = writeln!(batch, "{time} {length} {}", request.options.json());
            batch.extend_from_slice(&request.input);
            count += 1;
        }
        let order = self.order.with("instance", OptionValue::Integer(self.serial.load(Relaxed)));
        let replies = match self.hosts.run_one(&Request::new(batch, order))?.outcome {
            Outcome::Output(replies) => replies,
            Outcome::Fault(fault) if fault.kind.is_imposed() => {
                self.was_stopped.store(true, Relaxed);
                self.serial.store(new_serial(), Relaxed);
                return if count > 1 { self.ask(requests) } else { Ok(vec![Outcome::Fault(fault)]) };
            }
            fault => return Ok(vec![fault]),
        };
        let (mut rest, mut outcomes) = (&replies[..], Vec::new());
        while !rest.is_empty() && outcomes.len() < count {
            let Some(outcome) = read_reply(&mut rest) else { break };
            outcomes.push(outcome);
        }
        // It died in the middle of a reply, or wrote over the file of replies.
        outcomes.extend(outcomes.is_empty().then(|| Outcome::fault(FaultKind::Crash, "it died")));
        Ok(outcomes)
    }
}

fn new_serial() -> i64 {
    static SERIAL: AtomicI64 = AtomicI64::new(0);
    SERIAL.fetch_add(1, Relaxed)
}

/// `KIND SP LENGTH LF BODY`
fn read_reply(rest: &mut &[u8]) -> Option<Outcome> {
    let line = rest.split_off(..memchr::memchr(b'\n', rest)? + 1)?;
    let (kind, length) = str::from_utf8(line).ok()?.trim_end().split_once(' ')?;
    let body = rest.split_off(..length.parse().ok()?)?;
    Some(Kind::from_word(kind.as_bytes())?.answer(body.to_vec(), Vec::new()).outcome)
}

impl Implementation for Instance {
    fn run(&self, requests: &[Request], each: &mut dyn FnMut(usize, Answer)) -> Result<(), Error> {
        let mut done = 0;
        while done < requests.len() && self.deaths.load(Relaxed) < DEATHS {
            for outcome in self.ask(&requests[done..])? {
                self.deaths.fetch_add(
                    usize::from(!outcome.fault_kind().is_none_or(FaultKind::spares_process)),
                    Relaxed,
                );
                each(done, outcome.into());
                done += 1;
            }
        }
        let fault = Outcome::fault(FaultKind::NotRun, "it died or hung too often");
        (done..requests.len()).for_each(|index| each(index, fault.clone().into()));
        Ok(())
    }
}
