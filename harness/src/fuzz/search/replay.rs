//! Compares calls whose answers depend on earlier ones, as those of a counter do. The processes of a search have each
//! seen other inputs, so such calls are made again, in one order, in a new process of each side.

use tribunal_bridge::Request;

use super::Search;
use crate::fuzz::executor::Execution;
use crate::fuzz::finding::Finding;
use crate::fuzz::groups::{Triaged, TriesLeft};
use crate::fuzz::plan::Hooks;
use crate::judge::Agreement;

/// How many inputs the first replay has, and the largest. Each is larger than the one before by the first.
const SIZES: (usize, usize) = (16, 512);

#[derive(Default)]
pub(super) struct Replays {
    /// Inputs that have been passed over, since the oracle did not bear their difference out.
    waiting: Vec<Request>,
    count: usize,
    /// The first difference that a replay has shown. There are no more replays then.
    pub finding: Option<Finding>,
}

impl Search<'_> {
    pub(super) fn replay_later(&mut self, request: Request, hooks: &Hooks<'_>) {
        // Only a port in Python is sure to be asked in a new process.
        if self.replays.finding.is_some()
            || !self.executor.sides.candidate.is_some_and(|port| port.is_python())
        {
            return;
        }
        self.replays.waiting.push(request);
        if self.replays.waiting.len() >= (SIZES.0 * (1 + self.replays.count)).min(SIZES.1) {
            let requests = std::mem::take(&mut self.replays.waiting);
            self.replays.count += 1;
            self.replay(&requests, hooks);
        }
    }

    /// The inputs count as compared only if none of them differs. `None` if they do not.
    fn replay(&mut self, requests: &[Request], hooks: &Hooks<'_>) -> Option<()> {
        let executor = self.executor.clone();
        let ask = |target| executor.client.ask_afresh(target, requests, &executor.client.limits());
        let answers = ask(executor.sides.oracle).into_iter().zip(ask(executor.sides.candidate?));
        let mut agreeing = Vec::new();
        for (index, (oracle, candidate)) in answers.enumerate() {
            let are_answers = oracle.outcome.is_answer() && candidate.outcome.is_answer();
            let execution = Execution::judged(self.judge(), &requests[index], oracle, Some(candidate));
            // From here on, the two processes may not have done the same.
            if !are_answers {
                break;
            } else if execution.agreement == Agreement::Same {
                agreeing.push((requests[index].clone(), execution));
            } else {
                self.replays.finding = self.finding_at_the_end(&requests[..=index], execution, hooks);
                return None;
            }
        }
        for (request, execution) in agreeing {
            let review = self.review(&self.generator.contract.calls_in(&request)?, &execution);
            self.tally.passed_over -= 1;
            self.count(request, execution, &review, hooks);
        }
        Some(())
    }

    /// The finding for the last of the requests, unless it is excused or another oracle answers them otherwise.
    fn finding_at_the_end(
        &mut self,
        requests: &[Request],
        last: Execution,
        hooks: &Hooks<'_>,
    ) -> Option<Finding> {
        let (request, number) = (requests.last()?, self.tally.inputs());
        let (parts, triage) = self.for_triage(hooks);
        let (client, sides, judge) = (&parts.executor.client, parts.executor.sides, parts.contract.judge);
        let answers = last.into_difference()?;
        let again = client
            .ask_afresh(sides.copy(1), requests, &client.limits())
            .into_iter()
            .nth(requests.len() - 1)?;
        if !judge.is_repeat(&answers.oracle.outcome, &again.outcome) {
            if again.outcome.is_answer() {
                triage.chance.note(request, &again);
            }
            return None;
        }
        let ask = |target| client.ask_alone(target, request, &client.limits());
        let alone =
            Execution::judged(judge, request, ask(sides.oracle)?, ask(sides.candidate?)).into_difference();
        let is_repeatable = alone.is_some();
        let answers = Some(alone.unwrap_or(answers)).filter(|answers| !parts.is_listed(request, answers))?;
        let finding =
            parts.finding(request.clone(), answers, number).0.filter(|found| !found.is_of_effects())?;
        let is_known = matches!(triage.groups.presume(&finding, TriesLeft::None), Some(Triaged::Known(_)));
        (!is_known).then_some(Finding { is_repeatable, ..finding })
    }
}
