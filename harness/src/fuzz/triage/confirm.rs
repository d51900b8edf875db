//! Asks both sides again, in the processes that they have used and in new ones, to see whether a difference holds.

use tribunal_bridge::Answer;

use super::{REPEATS, Triage};
use crate::fuzz::answers::{is_abridged, is_stopped, is_timeout};
use crate::fuzz::executor::Executor;
use crate::fuzz::finding::Finding;
use crate::fuzz::parts::Parts;
use crate::fuzz::plan::Pair;
use crate::fuzz::watch::Limits;
use crate::judge::{Agreement, Process, Who, fault_stray_exit};

/// On how many seeds the oracle is tried for a side effect that comes after its answer.
const SEEDS_TRIED: usize = 8;

impl Triage {
    /// Asks again, of the oracle as it is written, under the suite's own timeout and for whole outputs. What there is
    /// no time or no way to ask again stands as it is.
    pub(super) fn confirm(&mut self, parts: Parts<'_>, found: &Finding) -> Option<Finding> {
        let (executor, judge) = (parts.executor, parts.contract.judge.for_input(&found.request.input));
        let mut limits = self.limits(executor);
        if found.is_of_effects() {
            return self.confirm_effects(parts, found, &limits);
        }
        let is_too_late = limits.stop.time_left().is_some_and(|left| left < executor.client.timeout);
        if is_timeout(&found.answers.oracle) || (found.hangs() && (is_too_late || !found.is_shrunk)) {
            return Some(found.clone());
        } else if found.answers.both().into_iter().any(is_abridged) {
            limits.stop = limits.stop.without_deadline();
        }
        let repeats = if found.answers.oracle.outcome.is_answer() { REPEATS } else { 1 };
        let sides = executor.sides_for(&found.request);
        let mut oracle = executor.ask(sides.oracle, &vec![found.request.clone(); repeats], &limits);
        let Some(wanted) = oracle.pop() else { return Some(found.clone()) };
        let differs = |given: &Answer| shows_again(parts, found, &wanted, given);
        if !oracle.iter().all(|earlier| judge.is_repeat(&earlier.outcome, &wanted.outcome)) {
            return None;
        }
        let mut again = executor.ask_one(sides.candidate?, &found.request, &limits);
        again.iter_mut().for_each(|given| fault_stray_exit(&wanted.outcome, given));
        let (candidate, is_repeatable) = match again {
            Some(given) if differs(&given) => (given, true),
            _ if !differs(&found.answers.candidate) && !is_abridged(&found.answers.candidate) => return None,
            again => (found.answers.candidate.clone(), again.is_none()),
        };
        Some(Finding { answers: Pair { oracle: wanted, candidate }, is_repeatable, ..found.clone() })
    }

    /// The finding as it stands after a second look, which asks new processes too. With no time for that,
    /// it does not stand, since the two sides may only have printed their ids or the time.
    fn confirm_effects(&self, parts: Parts<'_>, found: &Finding, limits: &Limits) -> Option<Finding> {
        let (executor, sides) = (parts.executor, parts.executor.sides_for(&found.request));
        let (candidate, mut answers) = (sides.candidate?, found.answers.clone());
        let mut is_in_time = true;
        let ask = |who, process| {
            let target = if who == Who::Oracle { sides.oracle } else { candidate };
            let again = match process {
                Process::Used(times) => executor.ask(target, &vec![found.request.clone(); times], limits),
                Process::New(times) => {
                    executor.client.ask_afresh(target, &vec![found.request.clone(); times], limits)
                }
            };
            is_in_time &= !limits.stop.has_come();
            Ok(again)
        };
        let judge = parts.contract.judge;
        self.second_look.settle_answers(judge, [&mut answers.oracle, &mut answers.candidate], ask).ok()?;
        let settled = parts.finding(found.request.clone(), answers, found.found_at).0;
        let settled = settled.filter(|_| is_in_time)?.following(found)?;
        Some(Finding { answers: settled.answers, differences: settled.differences, ..found.clone() })
    }

    /// Asks new processes, since the two sides have seen different inputs. A difference that goes away is the
    /// candidate's fault only if the oracle has not been seen to remember earlier calls in these functions.
    pub(super) fn confirm_afresh(&mut self, parts: Parts<'_>, found: Finding) -> Option<Finding> {
        let (executor, limits) = (parts.executor, &self.limits(parts.executor));
        let judge = parts.contract.judge.for_input(&found.request.input);
        if found.is_of_effects() || found.answers.both().into_iter().any(is_timeout) {
            return Some(found);
        } else if is_stopped(&found.answers.candidate) {
            return confirm_side_effect(parts, found, limits);
        }
        let sides = executor.sides_for(&found.request);
        let alone = |target, old: &Answer| {
            executor.client.ask_alone(target, &found.request, limits).unwrap_or_else(|| old.clone())
        };
        let Pair { oracle, candidate } = &found.answers;
        // Until the first time, the oracle without probes has seen little but this input, unless other names
        // share it.
        let is_used = std::mem::replace(&mut self.has_confirmed, true) || parts.contract.only.is_some();
        let wanted = if is_used { alone(sides.oracle, oracle) } else { oracle.clone() };
        let given = alone(sides.candidate?, candidate);
        if shows_again(parts, &found, &wanted, &given) {
            return Some(found);
        }
        let used = executor.ask_used_oracles(&found.request, limits);
        let remembers = wanted.outcome.is_answer()
            && used.iter().chain([oracle]).any(|answer| {
                answer.outcome.is_answer() && !judge.is_repeat(&answer.outcome, &wanted.outcome)
            });
        let names = found.cause.traits.names();
        self.stateful_names |= if remembers { names } else { 0 };
        (names & self.stateful_names == 0).then_some(Finding { is_repeatable: false, ..found })
    }
}

/// Whether the oracle has kept to its answer, and the candidate to its mistake, when they were asked `again`.
pub(super) fn is_steady(parts: Parts<'_>, found: &Finding, again: &Finding) -> bool {
    let (first, second) = (&found.answers.oracle, &again.answers.oracle);
    again.is_repeatable
        && (is_abridged(first)
            || !first.outcome.is_answer()
            || parts.contract.judge.is_repeat(&first.outcome, &second.outcome))
}

/// Whether new answers bear a finding out. A difference of interface does not confirm a wrong value that was
/// beside it.
fn shows_again(parts: Parts<'_>, found: &Finding, wanted: &Answer, given: &Answer) -> bool {
    let judge = parts.contract.judge.for_input(&found.request.input);
    let is_only_interface = || {
        let answers = Pair { oracle: wanted.clone(), candidate: given.clone() };
        let again = parts.finding(found.request.clone(), answers, 0).0;
        again.is_some_and(|again| again.habits().count() == again.differences.len())
    };
    judge.agreement(&wanted.outcome, &given.outcome) == Agreement::Different
        && (found.is_of_interface() || !is_only_interface())
}

/// The finding for a call on which only the candidate was stopped, unless the oracle may do the same.
fn confirm_side_effect(parts: Parts<'_>, found: Finding, limits: &Limits) -> Option<Finding> {
    let Executor { client, sides, .. } = parts.executor;
    let (candidate, has_effect) =
        (sides.candidate?, |target| client.has_side_effect(target, &found.request, limits));
    if has_effect(candidate)? {
        // The oracle's may come only after its answer.
        return (!has_effect(sides.oracle)?).then_some(Finding { is_repeatable: true, ..found });
    }
    // Earlier inputs have led to it, and the process that has seen them may be stopped on every call from now on.
    candidate.reset();
    // One that did not come again may be from a timer, of which the oracle's is not yet due.
    if !found.is_repeatable || parts.has_passed_over_stops {
        return None;
    }
    // A process that is run to its end waits for its timers, so this does not depend on the clock.
    for seed in parts.contract.seeds.iter().take(SEEDS_TRIED) {
        if client.has_side_effect(sides.oracle, seed.request, limits)? {
            return None;
        }
    }
    Some(Finding { is_repeatable: false, ..found })
}
