//! One mutant as an implementation, cut off when it uses too much processor time.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicI64, AtomicUsize};
use std::time::Duration;

use serde::Deserialize;

use crate::{Answer, Error, FaultKind, Implementation, OptionValue, Options, Outcome, Request, Worker};

/// A mutant whose process has died this often is given up on.
const DEATHS: usize = 3;

/// The processor time that a request may use.
pub type Allowance = Arc<dyn Fn(&Request) -> Duration + Send + Sync>;

/// What one call did. The first call in a process also loads the function.
#[derive(Debug, Deserialize)]
pub struct Profile {
    /// Its processor time, the cost of tracing included.
    pub seconds: f64,
    /// For each file of the survey, the lines that it ran, in order.
    pub lines: Vec<Vec<usize>>,
}

/// One mutant. It runs in a process that a worker forks for it alone, and what it prints is dropped.
pub struct Instance {
    hosts: Arc<Worker>,
    mutant: i64,
    allowance: Allowance,
    /// With the number of deaths, it names the process.
    serial: i64,
    deaths: AtomicUsize,
}

impl Instance {
    pub(super) fn new(hosts: Arc<Worker>, mutant: Option<usize>, allowance: Allowance) -> Self {
        static SERIAL: AtomicI64 = AtomicI64::new(0);
        let mutant = mutant.map_or(-1, |place| place as i64);
        Self { hosts, mutant, allowance, serial: SERIAL.fetch_add(1, Relaxed), deaths: AtomicUsize::new(0) }
    }

    /// Runs the requests in order, traced. One that does not end in time has no profile.
    pub fn profile(&self, requests: &[Request]) -> Result<Vec<Option<Profile>>, Error> {
        let mut profiles: Vec<_> = requests.iter().map(|_| None).collect();
        self.ask(requests, true, &mut |index, answer| {
            profiles[index] = answer.outcome.output().and_then(|json| serde_json::from_slice(json).ok());
        })?;
        Ok(profiles)
    }

    fn order(&self, request: &Request, deaths: usize, is_profile: bool) -> Request {
        let microseconds = i64::try_from((self.allowance)(request).as_micros()).unwrap_or(i64::MAX);
        let order = [
            ("instance", OptionValue::String(format!("{}.{deaths}", self.serial))),
            ("mutant", OptionValue::Integer(self.mutant)),
            ("microseconds", OptionValue::Integer(microseconds)),
            ("profile", OptionValue::Boolean(is_profile)),
            ("options", OptionValue::String(request.options.json().to_owned())),
        ];
        Request::new(request.input.clone(), Options::new(order.map(|(key, it)| (key.to_owned(), it)).into()))
    }

    fn ask(
        &self,
        requests: &[Request],
        is_profile: bool,
        each: &mut dyn FnMut(usize, Answer),
    ) -> Result<(), Error> {
        let mut done = 0;
        while let deaths @ ..DEATHS = self.deaths.load(Relaxed) {
            let orders: Vec<_> =
                requests[done..].iter().map(|it| self.order(it, deaths, is_profile)).collect();
            for answer in self.hosts.run_all(&orders)? {
                let death = is_death(&answer.outcome);
                each(done, answer);
                done += 1;
                if death {
                    // The requests behind it never ran. They go to a new process.
                    self.deaths.fetch_add(1, Relaxed);
                    break;
                }
            }
            if done == requests.len() {
                return Ok(());
            }
        }
        let fault = Outcome::fault(FaultKind::NotRun, "it died or hung too often");
        (done..requests.len()).for_each(|index| each(index, fault.clone().into()));
        Ok(())
    }
}

/// Whether the outcome cost the mutant its process.
fn is_death(outcome: &Outcome) -> bool {
    matches!(outcome.fault_kind(), Some(FaultKind::Timeout | FaultKind::Crash | FaultKind::TooMuchOutput))
}

impl Implementation for Instance {
    fn run(&self, requests: &[Request], each: &mut dyn FnMut(usize, Answer)) -> Result<(), Error> {
        self.ask(requests, false, each)
    }
}
