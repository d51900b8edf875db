//! Calls functions that share their module's state in sequence, in new processes, since nothing else resets it.

use tribunal_bridge::Request;
use tribunal_bridge::value::{Calls, Ending, StepResult};

use super::Search;
use crate::fuzz::executor::Execution;
use crate::fuzz::finding::Finding;
use crate::fuzz::learn::learn_function;
use crate::fuzz::plan::Hooks;

/// How often one function is asked before and after a call of the other, in one process.
const ROUNDS: usize = 24;
/// How many pairs of functions are tried for one name. Any others stay open.
const MAX_PAIRS: usize = 6;

/// What is known of the state that a search's functions share with others.
#[derive(Default)]
pub(super) struct SharedState {
    /// The other functions, unless calls have shown that they leave nothing that matters, as with a cache.
    pub partners: Vec<String>,
    pub findings: Vec<Finding>,
}

impl Search<'_> {
    pub(super) fn try_shared_state(&mut self, hooks: &Hooks<'_>) {
        self.state = SharedState::default();
        let pairs = self.generator.api.shared_state.clone();
        for (number, (writer, reader)) in pairs.iter().enumerate() {
            let is_harmless = number < MAX_PAIRS && self.is_harmless(writer, reader, hooks) == Some(true);
            let partner = if self.generator.api.roots.contains(reader) { writer } else { reader };
            if !is_harmless && !self.state.partners.contains(partner) {
                self.state.partners.push(partner.clone());
            }
        }
    }

    /// Whether no call of `writer` has changed what the oracle's `reader` gives. `None` if that could not be seen.
    fn is_harmless(&mut self, writer: &str, reader: &str, hooks: &Hooks<'_>) -> Option<bool> {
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
        let (outcomes, io) = (self.executor.ask_oracle_afresh(&requests), self.generator.contract.codec.io);
        let replies =
            outcomes.iter().map(|outcome| io.structure(outcome.output()?).filter(|reply| reply.0.len() == 3));
        let (mut has_returned, is_returned) =
            (false, |step: &StepResult| !matches!(step.ending, Ending::Raised(_)));
        let mut telling = Vec::new();
        for (calls, reply) in rounds.iter().zip(replies) {
            let Some(reply) = reply else { continue };
            has_returned |= is_returned(&reply.0[1]);
            telling.extend((reply.0[0] != reply.0[2]).then_some(calls));
        }
        let finding = telling.iter().take(3).find_map(|calls| self.finding_in(calls, hooks));
        self.state.findings.extend(finding);
        has_returned.then_some(telling.is_empty())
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
