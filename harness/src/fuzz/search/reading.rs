//! Compares inputs that are only a name, such as `LIMIT`. They need no shrinking, and no process of their own.

use tribunal_bridge::{Answer, Outcome};

use super::Search;
use crate::fuzz::contract::Seed;
use crate::fuzz::executor::Execution;
use crate::fuzz::finding::Finding;
use crate::fuzz::plan::{Hooks, Pair};
use crate::judge::Agreement;
use crate::util::Error;

/// What came of reading one name on both sides.
pub enum Reading {
    Same {
        is_loosened: bool,
    },
    /// A listed case or the rules with these indices excuse the difference.
    Known(Vec<usize>),
    Differs(Box<Finding>),
    /// The port does not have it, and nothing excuses that.
    Lacking(Box<Finding>),
    /// Two processes of the oracle have different values, as with the time at which each has started.
    Unsteady,
    /// The oracle's value cannot be written.
    Unwritable,
}

impl Search<'_> {
    /// One for each seed, as far as they go. An error is left with the stop.
    pub fn read(&mut self, seeds: &[Seed<'_>], hooks: &Hooks<'_>) -> Vec<Reading> {
        let requests = Vec::from_iter(seeds.iter().map(|seed| seed.request.clone()));
        let executor = self.for_triage(hooks).0.executor;
        let executions = executor.execute(&requests, &executor.client.limits());
        seeds
            .iter()
            .zip(executions)
            .map_while(|(seed, execution)| self.reading(seed, execution?, hooks))
            .collect()
    }

    fn reading(&mut self, seed: &Seed<'_>, execution: Execution, hooks: &Hooks<'_>) -> Option<Reading> {
        let (Execution { oracle, candidate, agreement }, request) = (execution, seed.request);
        let drifted = seed.frozen.filter(|(_, frozen)| !self.gives(request, frozen, &oracle.outcome));
        let parts = self.for_triage(hooks).0;
        let (executor, judge) = (parts.executor, parts.contract.judge);
        if let Some((case, _)) = drifted {
            executor.client.stop.fail(Error::OracleDrifted { case: case.to_owned() });
            return None;
        }
        let is_lacking = |answer: &Answer| matches!(answer.outcome, Outcome::Abstained(_));
        let Some(candidate) = candidate.filter(|answer| oracle.outcome.is_answer() || is_lacking(answer))
        else {
            return Some(Reading::Unwritable);
        };
        if agreement == Agreement::Same {
            return Some(Reading::Same {
                is_loosened: judge.is_loosened(&oracle.outcome, &candidate.outcome),
            });
        }
        let is_lacking = is_lacking(&candidate);
        if !is_lacking {
            let again = executor.ask_one(executor.sides.oracle, request, &executor.client.limits())?;
            if !judge.is_repeat(&oracle.outcome, &again.outcome) {
                return Some(Reading::Unsteady);
            }
        }
        let answers = Pair { oracle, candidate };
        if parts.is_listed(request, &answers) {
            return Some(Reading::Known(Vec::new()));
        }
        Some(match parts.finding(request.clone(), answers, 1) {
            (None, rules) if rules.is_empty() => Reading::Unwritable,
            (None, rules) => Reading::Known(Vec::from_iter(rules)),
            (Some(finding), _) => {
                let finding = Box::new(Finding { is_shrunk: true, ..finding });
                if is_lacking { Reading::Lacking(finding) } else { Reading::Differs(finding) }
            }
        })
    }
}
