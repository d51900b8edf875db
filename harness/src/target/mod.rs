//! A target is an implementation that runs: the oracle, a candidate, a control or a mutant.

mod candidate;
mod launch;
mod normalizer;
mod probed_port;
mod setup;
pub mod test_program;
mod wire;

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

pub use candidate::{CLOSURE, Candidate};
pub use launch::{generator, offers, oracle_code, oracle_function};
use probed_port::Origin;
pub use probed_port::ProbedPort;
pub use setup::{Conditions, ForkServers};
use tribunal_bridge::protocol::{Abilities, Wishes};
use tribunal_bridge::value::Signatures;
use tribunal_bridge::{Answer, Facts, Fault, Implementation, Request};
use wire::Outgoing;

use crate::judge::Process;
use crate::suite::lock::OracleFiles;
use crate::suite::{Case, Suite, Zone};
use crate::util::{Error, Result, escape, parallel};

type Launched = Result<Arc<dyn Implementation>, tribunal_bridge::Error>;

/// One implementation in a run. Its processes start on first use, and end when it is dropped.
pub struct Target {
    /// What reports call it. It is safe to show.
    pub name: String,
    /// The arguments that choose it on the command line.
    pub arguments: Vec<String>,
    /// The executable, if it is a command or a worker.
    pub program: Option<PathBuf>,
    /// What errors call it.
    who: String,
    suite: Suite,
    launch: Box<dyn Fn(Zone) -> Launched + Send + Sync>,
    /// One for each [`Zone`]. They share no process, so nothing that a hidden case leaves behind, printed late
    /// or remembered, can surface under a published one.
    zones: [Mutex<Option<Arc<dyn Implementation>>>; 2],
    is_oracle: bool,
    /// For an oracle that must keep to the lock.
    locked_files: Option<OracleFiles>,
    /// The oracle's, for an implementation that is not Python and so has no keywords, or that may name its
    /// parameters otherwise.
    signatures: Option<Signatures>,
    /// Whether it is a Python function or module, which our own worker calls.
    is_python: bool,
    /// What a candidate or a control was made from, so that it can be made again with probes.
    origin: Option<Origin>,
}

impl Target {
    /// `launch` is called once for each zone that is used.
    fn new(
        suite: &Suite,
        name: &str,
        who: String,
        launch: impl Fn(Zone) -> Launched + Send + Sync + 'static,
    ) -> Self {
        Self {
            name: escape::prose(name),
            arguments: Vec::new(),
            program: None,
            who,
            suite: suite.clone(),
            launch: Box::new(launch),
            zones: Default::default(),
            is_oracle: false,
            locked_files: None,
            signatures: None,
            is_python: true,
            origin: None,
        }
    }

    /// Starts it, so that a failure to start is known before any request.
    pub fn start(&self) -> Result<()> {
        self.run_all(&[]).map(drop)
    }

    /// Tells its processes to exit, and does not wait for them.
    pub fn hang_up(&self) {
        self.running().for_each(|running| running.hang_up());
    }

    /// Ends its processes and forgets what they did, so that its next use starts it afresh.
    pub fn reset(&self) {
        self.zones.iter().for_each(|zone| *zone.lock().unwrap() = None);
    }

    /// Calls `each` once for every request, with its index, in any order. They may all be shown.
    pub fn run(
        &self,
        wishes: Wishes,
        requests: &[Request],
        each: &mut dyn FnMut(usize, Answer),
    ) -> Result<()> {
        self.send(Zone::Published, wishes, self.outgoing(requests), each)
    }

    /// The answers to requests that may be shown, in order.
    pub fn run_all(&self, requests: &[Request]) -> Result<Vec<Answer>> {
        let mut answers = vec![None; requests.len()];
        self.run(Wishes::default(), requests, &mut |index, answer| answers[index] = Some(answer))?;
        Ok(answers.into_iter().map(|answer| answer.expect("every request is answered")).collect())
    }

    /// The answer to a request that is made from a case, and so is as hidden as that.
    pub fn run_part_of(&self, case: &Case, request: &Request) -> Result<Answer> {
        let (outgoing, mut given) = (self.outgoing(std::slice::from_ref(request)), None);
        self.send(case.zone(), Wishes::default(), outgoing, &mut |_, answer| given = Some(answer))?;
        Ok(given.expect("every request is answered"))
    }

    /// The answer from a process that has seen nothing else, if this kind has such a thing.
    pub fn run_alone(&self, case: &Case) -> Result<Option<Answer>> {
        let mut outgoing = self.outgoing(&[]);
        outgoing.push_case(case);
        self.send_alone(case.zone(), outgoing)
    }

    /// The answers that a [second look](crate::judge::SecondLook) at a case needs.
    pub fn run_again(&self, case: &Case, process: Process) -> Result<Vec<Answer>> {
        self.repeat(case.zone(), &case.request, process)
    }

    /// The same for a request that may be shown.
    pub fn run_request_again(&self, request: &Request, process: Process) -> Result<Vec<Answer>> {
        self.repeat(Zone::Published, request, process)
    }

    fn repeat(&self, zone: Zone, request: &Request, process: Process) -> Result<Vec<Answer>> {
        let (Process::Used(times) | Process::New(times)) = process;
        let requests = vec![request.clone(); times];
        if let Process::New(_) = process {
            return Ok(self.send_to_the_end(zone, &requests)?.0);
        }
        let mut answers = vec![None; times];
        let mut keep = |index: usize, answer| answers[index] = Some(answer);
        self.send(zone, Wishes::default(), self.outgoing(&requests), &mut keep)?;
        Ok(answers.into_iter().flatten().collect())
    }

    /// [`run_alone`](Self::run_alone) for a request that may be shown.
    pub fn run_request_alone(&self, request: &Request) -> Result<Option<Answer>> {
        self.send_alone(Zone::Published, self.outgoing(std::slice::from_ref(request)))
    }

    /// The answers of a confined process that has seen nothing else and then exits, and any side effect that it was
    /// stopped from after the last of them. The requests may be shown.
    pub fn run_to_the_end(&self, requests: &[Request]) -> Result<(Vec<Answer>, Option<Fault>)> {
        self.send_to_the_end(Zone::Published, requests)
    }

    fn send_to_the_end(&self, zone: Zone, requests: &[Request]) -> Result<(Vec<Answer>, Option<Fault>)> {
        let mut outgoing = self.outgoing(requests);
        let (sent, late) = self.in_zone(zone, |it| it.run_to_the_end(&outgoing.requests))?;
        let mut answers = std::mem::take(&mut outgoing.refused);
        answers.extend(
            sent.into_iter().enumerate().map(|(position, answer)| outgoing.receive(position, answer)),
        );
        answers.sort_by_key(|(index, _)| *index);
        Ok((answers.into_iter().map(|(_, answer)| answer).collect(), late))
    }

    fn send_alone(&self, zone: Zone, outgoing: Outgoing<'_>) -> Result<Option<Answer>> {
        let Some(request) = outgoing.requests.first() else { return Ok(None) };
        Ok(self.in_zone(zone, |it| it.run_alone(request))?.map(|answer| outgoing.receive(0, answer).1))
    }

    /// Asks about every case, on `jobs` threads, and gives what `keep` makes of each answer, in order.
    pub fn run_cases<T: Send>(
        &self,
        cases: &[&Case],
        jobs: usize,
        keep: impl Fn(&Case, Answer) -> T + Sync,
    ) -> Result<Vec<T>> {
        let results = parallel::map(&batches(cases, jobs), jobs, |batch| {
            let mut results: Vec<_> = batch.iter().map(|_| None).collect();
            self.run_batch(batch, &mut |index, answer| results[index] = Some(keep(batch[index], answer)))?;
            Ok(results)
        })?;
        Ok(results.into_iter().flatten().map(|result| result.expect("every request is answered")).collect())
    }

    /// [`run`](Self::run) for one of the [`batches`].
    pub fn run_batch(&self, batch: &[&Case], each: &mut dyn FnMut(usize, Answer)) -> Result<()> {
        self.suite.context.cancel.check()?;
        let mut outgoing = self.outgoing(&[]);
        batch.iter().for_each(|case| outgoing.push_case(case));
        let zone = batch.first().map(|case| case.zone()).unwrap_or_default();
        self.send(zone, Wishes::default(), outgoing, each)
    }

    /// Whether it is a Python function or module, which our own worker calls.
    pub fn is_python(&self) -> bool {
        self.is_python
    }

    /// What it can be sent. One that cannot start is said to take anything, so that running it gives the error.
    pub fn abilities(&self) -> Arc<Abilities> {
        let running = self.running().next().map_or_else(|| self.launched(Zone::Published), Ok);
        running.and_then(|running| running.abilities()).unwrap_or_else(|_| Arc::new(Abilities::of_python()))
    }

    fn outgoing(&self, requests: &[Request]) -> Outgoing<'_> {
        let mut outgoing =
            Outgoing::new(&self.suite.codec, self.signatures.as_ref(), self.is_python, || self.abilities());
        requests.iter().for_each(|request| outgoing.push(request));
        outgoing
    }

    fn send(
        &self,
        zone: Zone,
        wishes: Wishes,
        mut outgoing: Outgoing<'_>,
        each: &mut dyn FnMut(usize, Answer),
    ) -> Result<()> {
        outgoing.refused.drain(..).for_each(|(index, answer)| each(index, answer));
        let mut deliver = |position, answer| {
            let (index, answer) = outgoing.receive(position, answer);
            each(index, answer);
        };
        self.in_zone(zone, |it| it.run_with(wishes, &outgoing.requests, &mut deliver))
    }

    /// What its Python processes have reported, in both zones.
    pub fn facts(&self) -> Facts {
        let mut all = Facts::default();
        for running in self.running() {
            running.with_facts(&mut |facts| {
                all.function = all.function.take().or(facts.function.clone());
                all.survey = all.survey.take().or(facts.survey.clone());
                all.loaded.extend(facts.loaded.iter().cloned());
                all.written.extend(facts.written.iter().cloned());
            });
        }
        all
    }

    /// What the implementation says of its runtime, once it has started.
    pub fn runtime(&self) -> Option<String> {
        self.running().find_map(|it| it.runtime()).map(escape::prose)
    }

    /// Does `work` with one zone's implementation, and then looks at what an oracle has loaded meanwhile.
    fn in_zone<T>(
        &self,
        zone: Zone,
        work: impl FnOnce(&dyn Implementation) -> Result<T, tribunal_bridge::Error>,
    ) -> Result<T> {
        let running = self.launched(zone).map_err(Error::running(&self.who))?;
        let result = work(&*running).map_err(Error::running(&self.who))?;
        let mut problems = Vec::new();
        if self.is_oracle {
            running.with_facts(&mut |facts| {
                self.suite.oracle_function.get_or_init(|| facts.function.clone());
                problems.extend(
                    self.locked_files.iter().flat_map(|files| files.problems_beyond_the_cases(facts)),
                );
            });
        }
        Error::check_lock(&self.suite.name, problems).map(|()| result)
    }

    fn launched(&self, zone: Zone) -> Launched {
        let mut slot = self.zones[zone as usize].lock().unwrap();
        slot.clone().map_or_else(|| (self.launch)(zone), Ok).inspect(|running| *slot = Some(running.clone()))
    }

    fn running(&self) -> impl Iterator<Item = Arc<dyn Implementation>> {
        self.zones.iter().filter_map(|zone| zone.lock().unwrap().clone())
    }
}

/// Cuts cases into batches for `jobs` threads. No batch mixes published and hidden cases.
pub fn batches<'a, 'c>(cases: &'a [&'c Case], jobs: usize) -> Vec<&'a [&'c Case]> {
    let size = parallel::batch_size(cases.len(), jobs);
    cases.chunk_by(|a, b| a.zone() == b.zone()).flat_map(|zone| zone.chunks(size)).collect()
}
