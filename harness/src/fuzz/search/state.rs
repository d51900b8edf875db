//! Calls functions that share their module's state in sequence, in new processes, since nothing else resets it.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex};

use tribunal_bridge::Request;
use tribunal_bridge::value::{Calls, Ending, Step};

use super::Search;
use crate::fuzz::client::GRACE;
use crate::fuzz::executor::Execution;
use crate::fuzz::finding::Finding;
use crate::fuzz::learn::learn_function;
use crate::fuzz::plan::Hooks;
use crate::fuzz::watch::Limits;
use crate::judge::Agreement;

/// How often one function is asked before and after a call of the other, in one process.
const ROUNDS: usize = 50;
/// In how many processes that is done, at most, while too few of the rounds say anything.
const MAX_PROCESSES: usize = 4;
/// How many pairs of functions are tried for one name. Any others stay open.
const MAX_PAIRS: usize = 16;
/// Where the state matters, at least so many of those rounds must show it for the two sides to count as compared.
const FEW_TELLING: usize = 8;
/// How many rounds that differ are tried by themselves.
const MAX_EXAMINED: usize = 6;

/// What has come of each writer with each reader. The searches of the two share it, so that only one does the work.
#[derive(Clone, Default)]
pub struct ComparedPairs(Arc<Mutex<HashMap<(String, String), PairResult>>>);

#[derive(Clone, Default)]
struct PairResult {
    /// Whether enough of it has been compared, with no difference.
    is_closed: bool,
    /// Whether the writer has been seen to change what the reader gives.
    is_changed: bool,
    differs: bool,
    was_cut_short: bool,
    finding: Option<Finding>,
}

/// What is known of the state that a search's functions share with others.
#[derive(Default)]
pub(super) struct SharedState {
    /// For each pair so far, whether enough of it has been compared.
    compared: Vec<bool>,
    of_all_searches: ComparedPairs,
    /// Whether a function of this search has been seen to change what another gives.
    is_changed: bool,
    pub findings: Vec<Finding>,
}

impl SharedState {
    fn is_closed(&self, pair: usize) -> bool {
        self.compared.get(pair) == Some(&true)
    }
}

/// What the rounds of one pair have shown so far.
#[derive(Default)]
struct Rounds {
    /// The calls of the reader and of the writer that have returned from the oracle, and been compared.
    reads: Vec<Step>,
    writes: Vec<Step>,
    /// In how many both have returned.
    valid: usize,
    /// In how many the writer has changed the reader's answer.
    telling: usize,
    differing: Vec<Calls>,
}

impl Rounds {
    fn are_enough(&self) -> bool {
        !self.differing.is_empty() || if self.telling > 0 { self.telling } else { self.valid } >= FEW_TELLING
    }

    /// A round of calls that have each returned before, if there are any. Each `number` gives another.
    fn recombined(&self, number: usize) -> Option<Calls> {
        let [read, write] =
            [&self.reads, &self.writes].map(|steps| steps.get(number.checked_rem(steps.len())?));
        Some(Calls([read?, write?, read?].map(Step::clone).to_vec()))
    }
}

impl Search<'_> {
    /// Goes on with the pairs that there has been no time for.
    pub(super) fn try_shared_state(&mut self, hooks: &Hooks<'_>) {
        let pairs = self.generator.api.shared_state.clone();
        for pair in pairs.iter().take(MAX_PAIRS).skip(self.state.compared.len()) {
            if self.executor.client.stop.is_late() {
                return;
            }
            let earlier = self.state.of_all_searches.0.lock().unwrap().get(pair).cloned();
            let result = earlier.or_else(|| self.compare_pair(&pair.0, &pair.1, hooks)).unwrap_or_default();
            self.state.is_changed |= result.is_changed && self.generator.api.roots.contains(&pair.0);
            // Where too little was seen, the other search may know better what its own function takes.
            if result.is_closed || result.differs {
                self.state.of_all_searches.0.lock().unwrap().insert(pair.clone(), result.clone());
            } else if result.was_cut_short && self.executor.client.stop.is_late() {
                return;
            }
            self.state.compared.push(result.is_closed);
            self.state.findings.extend(result.finding);
        }
    }

    /// Has it take over what other searches of the same two sides find out about shared state, and tell them.
    pub fn sharing(mut self, pairs: &ComparedPairs) -> Self {
        self.state.of_all_searches = pairs.clone();
        self
    }

    /// The functions that share state with those of this search, and with which too little has been compared.
    pub(super) fn open_partners(&self) -> BTreeSet<&String> {
        let api = &self.generator.api;
        let open = api.shared_state.iter().enumerate().filter(|(index, _)| !self.state.is_closed(*index));
        open.map(|(_, (writer, reader))| if api.roots.contains(reader) { writer } else { reader }).collect()
    }

    /// Whether what its inputs leave in a process can change the answers to those of another search.
    pub fn leaves_state(&self) -> bool {
        let (api, state) = (&self.generator.api, &self.state);
        let mut open = api.shared_state.iter().enumerate().filter(|(index, _)| !state.is_closed(*index));
        state.is_changed || open.any(|(_, (writer, _))| api.roots.contains(writer))
    }

    /// Whether the two sides agree on what `writer` does to `reader`, which is nothing if they share only a cache.
    /// `None` if that could not be seen.
    fn compare_pair(&mut self, writer: &str, reader: &str, hooks: &Hooks<'_>) -> Option<PairResult> {
        // A pair that has begun may run over, or turns that are short would never see one through.
        let (executor, generator) = (self.executor.clone(), &mut self.generator);
        let limits = &Limits { stop: executor.client.stop.with_grace(GRACE), ..executor.client.limits() };
        for name in [writer, reader] {
            if !generator.api.roots.iter().any(|root| root == name) {
                generator.contract.calls_unused_names.then_some(())?;
                let ask = |requests: &[Request]| {
                    let answers = executor.ask(executor.sides.oracle, requests, limits);
                    Vec::from_iter(answers.into_iter().map(|answer| answer.outcome))
                };
                learn_function(&mut generator.api, &generator.contract, name, &ask);
                // What that has left behind is to reach no later input.
                executor.sides.oracle.reset();
            }
        }
        let (mut seen, mut was_cut_short) = (Rounds::default(), false);
        for _ in 0..MAX_PROCESSES {
            let round = |number: usize| {
                let known = seen.recombined(number / 2).filter(|_| number.is_multiple_of(2));
                known.or_else(|| self.generator.around(writer, reader))
            };
            let rounds = Vec::from_iter((0..ROUNDS).filter_map(round));
            was_cut_short = self.compare_rounds(rounds, &mut seen, limits).is_none();
            if was_cut_short || seen.are_enough() {
                break;
            }
        }
        // Only a port in Python is sure to have been asked in a new process.
        let is_reset = self.executor.sides.candidate?.is_python();
        let (is_changed, differs) = (seen.telling > 0, !seen.differing.is_empty());
        let is_enough = !seen.writes.is_empty() && (!is_changed || (is_reset && seen.telling >= FEW_TELLING));
        let finding =
            seen.differing.iter().take(MAX_EXAMINED).find_map(|calls| self.finding_in(calls, hooks));
        Some(PairResult {
            is_closed: is_enough && !differs && !was_cut_short,
            is_changed,
            differs,
            was_cut_short,
            finding,
        })
    }

    /// Puts the rounds before a new process of each side. `None` if they were not all answered.
    fn compare_rounds(&self, rounds: Vec<Calls>, seen: &mut Rounds, limits: &Limits) -> Option<()> {
        let (executor, contract) = (&self.executor, &self.generator.contract);
        let requests = Vec::from_iter(rounds.iter().map(|calls| contract.request_for(calls)));
        let ask = |target| executor.client.ask_afresh(target, &requests, limits).into_iter();
        let (mut given, mut wanted) = (ask(executor.sides.candidate?), ask(executor.sides.oracle));
        for (calls, request) in rounds.into_iter().zip(&requests) {
            let execution = Execution::judged(self.judge(), request, wanted.next()?, Some(given.next()?));
            let reply =
                execution.oracle.outcome.output().and_then(|output| contract.codec.io.structure(output));
            if let Some([before, written, after]) = reply.as_ref().map(|reply| &reply.0[..])
                && execution.agreement != Agreement::PassedOver
            {
                let [is_read, is_written] =
                    [after, written].map(|step| !matches!(step.ending, Ending::Raised(_)));
                seen.reads.extend(is_read.then(|| calls.0[0].clone()));
                seen.writes.extend(is_written.then(|| calls.0[1].clone()));
                seen.valid += usize::from(is_read && is_written);
                seen.telling += usize::from(before != after);
            }
            let differs = execution.agreement == Agreement::Different && execution.oracle.outcome.is_answer();
            seen.differing.extend(differs.then_some(calls));
        }
        Some(())
    }

    /// The finding for the last two of three steps, if the two sides agree on the last by itself.
    fn finding_in(&mut self, calls: &Calls, hooks: &Hooks<'_>) -> Option<Finding> {
        let [alone, after] =
            [2, 1].map(|first| self.generator.contract.request_for(&Calls(calls.0[first..].to_vec())));
        let (number, judge) = (self.tally.inputs(), self.judge());
        let parts = self.for_triage(hooks).0;
        let (client, sides) = (&parts.executor.client, parts.executor.sides);
        let ask = |target, request| client.ask_alone(target, request, &client.limits());
        let execute = |request| {
            Some(Execution::judged(
                judge,
                request,
                ask(sides.oracle, request)?,
                Some(ask(sides.candidate?, request)?),
            ))
        };
        let answers = execute(&after)?.into_difference()?;
        let is_steady = judge.is_repeat(&answers.oracle.outcome, &ask(sides.oracle, &after)?.outcome);
        if !is_steady || execute(&alone)?.into_difference().is_some() || parts.is_listed(&after, &answers) {
            return None;
        }
        parts.finding(after.clone(), answers, number).0
    }
}
