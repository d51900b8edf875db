//! Calls functions that share their module's state in sequence, in new processes, since nothing else resets it.

use std::collections::BTreeSet;

use tribunal_bridge::Request;
use tribunal_bridge::value::{Calls, Ending};

use super::Search;
use crate::fuzz::executor::Execution;
use crate::fuzz::finding::Finding;
use crate::fuzz::learn::learn_function;
use crate::fuzz::plan::Hooks;
use crate::judge::Agreement;

/// How often one function is asked before and after a call of the other, in one process.
const ROUNDS: usize = 50;
/// How many pairs of functions are tried for one name. Any others stay open.
const MAX_PAIRS: usize = 16;
/// Where the state matters, at least so many of those rounds must show it for the two sides to count as compared.
const FEW_TELLING: usize = 8;
/// How many rounds that differ are tried by themselves.
const MAX_EXAMINED: usize = 6;

/// What is known of the state that a search's functions share with others.
#[derive(Default)]
pub(super) struct SharedState {
    /// For each pair so far, whether enough of it has been compared.
    compared: Vec<bool>,
    /// Whether a function of this search has been seen to change what another gives.
    pub is_changed: bool,
    pub findings: Vec<Finding>,
}

impl Search<'_> {
    /// Goes on with the pairs that there has been no time for.
    pub(super) fn try_shared_state(&mut self, hooks: &Hooks<'_>) {
        let pairs = self.generator.api.shared_state.clone();
        for (writer, reader) in pairs.iter().take(MAX_PAIRS).skip(self.state.compared.len()) {
            let is_compared = self.compare_pair(writer, reader, hooks) == Some(true);
            if !is_compared && self.executor.client.stop.is_late() {
                return;
            }
            self.state.compared.push(is_compared);
        }
    }

    /// The functions that share state with those of this search, and with which too little has been compared.
    pub(super) fn open_partners(&self) -> BTreeSet<&String> {
        let api = &self.generator.api;
        let open = api
            .shared_state
            .iter()
            .enumerate()
            .filter(|(index, _)| self.state.compared.get(*index) != Some(&true));
        open.map(|(_, (writer, reader))| if api.roots.contains(reader) { writer } else { reader }).collect()
    }

    /// Whether what its inputs leave in a process can change the answers to those of another search.
    pub fn leaves_state(&self) -> bool {
        let api = &self.generator.api;
        let mut untried = api.shared_state.iter().skip(self.state.compared.len());
        self.state.is_changed || untried.any(|(writer, _)| api.roots.contains(writer))
    }

    /// Whether the two sides agree on what `writer` does to `reader`, which is nothing if they share only a cache.
    /// `None` if that could not be seen.
    fn compare_pair(&mut self, writer: &str, reader: &str, hooks: &Hooks<'_>) -> Option<bool> {
        let generator = &mut self.generator;
        for name in [writer, reader] {
            if !generator.api.roots.iter().any(|root| root == name) {
                generator.contract.calls_unused_names.then_some(())?;
                let ask = |requests: &[Request]| self.executor.ask_oracle_afresh(requests);
                learn_function(&mut generator.api, &generator.contract, name, &ask);
            }
        }
        let rounds = Vec::from_iter((0..ROUNDS).filter_map(|_| generator.around(writer, reader)));
        let requests = Vec::from_iter(rounds.iter().map(|calls| self.request_of(calls)));
        let (executor, io) = (&self.executor, self.generator.contract.codec.io);
        let ask = |target| executor.client.ask_afresh(target, &requests, &executor.client.limits());
        let (wanted, mut given) = (ask(executor.sides.oracle), ask(executor.sides.candidate?).into_iter());
        let (mut has_returned, mut telling, mut differing) = (false, 0, Vec::new());
        for ((calls, request), oracle) in rounds.iter().zip(&requests).zip(wanted) {
            let (reply, candidate) =
                (oracle.outcome.output().and_then(|output| io.structure(output)), given.next()?);
            let Some([before, written, after]) = reply.as_ref().map(|reply| &reply.0[..]) else { continue };
            has_returned |= !matches!(written.ending, Ending::Raised(_));
            telling += usize::from(before != after);
            let execution = Execution::judged(self.judge(), request, oracle, Some(candidate));
            differing.extend((execution.agreement == Agreement::Different).then_some(calls));
        }
        self.state.is_changed |= telling > 0 && self.generator.api.roots.iter().any(|root| root == writer);
        let finding = differing.iter().take(MAX_EXAMINED).find_map(|calls| self.finding_in(calls, hooks));
        self.state.findings.extend(finding);
        // Only a port in Python is sure to have been asked in a new process.
        let is_reset = self.generator.api.recipes.are_taken;
        has_returned.then_some(telling == 0 || (is_reset && telling >= FEW_TELLING && differing.is_empty()))
    }

    /// The finding for the last two of three steps, if the two sides agree on the last by itself.
    fn finding_in(&mut self, calls: &Calls, hooks: &Hooks<'_>) -> Option<Finding> {
        let [alone, after] = [2, 1].map(|first| self.request_of(&Calls(calls.0[first..].to_vec())));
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

    fn request_of(&self, calls: &Calls) -> Request {
        Request::new(calls.to_string().into_bytes(), self.generator.contract.defaults.clone())
    }
}
