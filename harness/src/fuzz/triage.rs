//! Decides what to do about each disagreement: count it, or confirm it, shrink it and report it.

use std::time::Duration;

use tribunal_bridge::{Answer, Request};

use super::answers::{is_abridged, is_stopped, is_timeout, kills};
use super::cause::Cause;
use super::chance::{Chance, has_address};
use super::client::GRACE;
use super::executor::Executor;
use super::finding::Finding;
use super::groups::{Groups, Triaged, TriesLeft};
use super::needs::Needs;
use super::parts::Parts;
use super::plan::Pair;
use super::shrink::Shrinker;
use super::tester::{Bounds, Tester};
use super::watch::Limits;
use crate::judge::{Agreement, Process, SecondLook, Who, fault_stray_exit};
use crate::util::Stop;

/// Shrinking may take this many tries, and one more for every few inputs of the search.
const FREE_TRIES: u64 = 4000;
const INPUTS_PER_TRY: u64 = 3;
/// How often the oracle must give one answer for a finding to rest on it.
const REPEATS: usize = 4;
/// How many differences of one answer are shrunk, at most.
const MAX_EXAMINED: usize = 8;

#[derive(Default)]
pub struct Triage {
    pub groups: Groups,
    pub chance: Chance,
    tries: u64,
    /// What ends shrinking, once some has had to begin after the search's time was up.
    overtime: Option<Stop>,
    has_confirmed: bool,
    second_look: SecondLook,
    /// The [names](super::cause::Traits::names) in inputs for which the oracle's answer has depended on
    /// earlier ones.
    stateful_names: u128,
}

impl Triage {
    /// Takes in the cases that are known to fail, so that other inputs with their causes are known too.
    pub fn learn_listed(&mut self, parts: Parts<'_>, cases: impl Iterator<Item = Finding>) {
        for mut listed in cases {
            let mut learned = Vec::new();
            for index in 0..listed.differences.len() {
                listed.turn_to(index);
                let is_needless = self.groups.has_listed_form(&listed)
                    || (self.tries >= FREE_TRIES && self.groups.covers(&listed));
                let alike = learned.iter().filter(|symptom| **symptom == listed.cause.symptom).count();
                if !is_needless && self.groups.has_room_for_listed() && alike < MAX_EXAMINED {
                    learned.push(listed.cause.symptom.clone());
                    self.learn_difference(parts, &listed);
                }
            }
        }
        self.tries = 0;
    }

    /// The candidate may have new mistakes by now, and a listed case must not shrink into one of those.
    fn learn_difference(&mut self, parts: Parts<'_>, listed: &Finding) {
        if listed.hangs() || self.tries >= 8 * FREE_TRIES || listed.cause.place.form_at.is_some() {
            let mut whole = listed.clone();
            whole.cause.needs = Needs::presumed(&parts.input(&listed.request));
            return self.groups.add_listed(listed, whole);
        }
        let needs = self.needs(parts, listed);
        let has_nothing_new = |new: &Cause| {
            listed.cause.traits.include(new.traits)
                && new.place.is_too_great == listed.cause.place.is_too_great
        };
        let least =
            self.shrink(parts, listed, &|new| has_nothing_new(new) && needs.are_met_by(&new.contents));
        // Where the very same change to a text is left, shrinking has surely kept the mistake.
        let place = &least.cause.place;
        let plainer = place.edit.is_some().then(|| self.shrink(parts, &least, &|new| new.place == *place));
        for mut least in plainer.filter(|plainer| plainer.request != least.request).into_iter().chain([least])
        {
            least.cause.needs = self.needs(parts, &least);
            self.groups.add_listed(listed, least);
        }
    }

    fn needs(&mut self, parts: Parts<'_>, listed: &Finding) -> Needs {
        let input = parts.input(&listed.request);
        if listed.answers.both().into_iter().any(kills) {
            return if listed.is_shrunk { Needs::presumed(&input) } else { Needs::default() };
        }
        let mut tester = self.tester(parts, listed);
        let needs = Needs::find(&input, &mut |inputs| tester.try_each(inputs));
        self.tries += tester.tries as u64;
        needs
    }

    /// Says that the search has been given more time.
    pub fn resume(&mut self) {
        self.overtime = None;
    }

    /// `found_at` is the number of the input.
    pub fn rule_on(
        &mut self,
        parts: Parts<'_>,
        request: &Request,
        answers: &Pair<Answer>,
        found_at: u64,
    ) -> Triaged {
        if parts.is_listed(request, answers) {
            return Triaged::LISTED;
        }
        // A step that does not fit the port's types may be no fault at all, and a wrong one before it the only cause.
        if answers.candidate.outcome.if_refused().is_some()
            && let Some((request, answers)) = parts.earlier_steps(request, answers)
            && self.rule_on(parts, &request, &answers, found_at) == Triaged::Finding
        {
            return Triaged::Finding;
        }
        let (found, mut rules) = parts.finding(request.clone(), answers.clone(), found_at);
        match found.map_or(Triaged::LISTED, |found| self.rule_on_each(parts, found)) {
            Triaged::Known(more) => rules.extend(more),
            other => return other,
        }
        // What excuses a fault or an abstention does not excuse the steps before it.
        let earlier = parts.earlier_steps(request, answers);
        match earlier.map(|(request, answers)| self.rule_on(parts, &request, &answers, found_at)) {
            Some(Triaged::Finding) => return Triaged::Finding,
            Some(Triaged::Known(more)) => rules.extend(more),
            Some(Triaged::Unconfirmed | Triaged::Unsteady) | None => {}
        }
        Triaged::Known(rules)
    }

    /// Judges each difference by itself. The input is known only if they all are.
    fn rule_on_each(&mut self, parts: Parts<'_>, mut found: Finding) -> Triaged {
        let (mut verdict, mut reported, mut examined) = (Triaged::LISTED, Vec::new(), 0);
        let mut unsteady = 0;
        for index in 0..found.differences.len() {
            found.turn_to(index);
            if examined == MAX_EXAMINED || (parts.stops_at_first && verdict == Triaged::Finding) {
                break;
            } else if reported.iter().any(|cause| found.cause.has_symptom_of(cause)) {
                continue;
            }
            // Only the first is looked into for no other reason than that there are tries to spare.
            let left = match self.tries_left(found.found_at) {
                TriesLeft::Most if index > 0 => TriesLeft::Some,
                left => left,
            };
            let presumed = self.groups.presume(&found, left);
            examined += usize::from(presumed.is_none());
            match (presumed.or_else(|| self.examine(parts, &found)), &mut verdict) {
                (Some(Triaged::Finding), _) => {
                    reported.push(found.cause.clone());
                    verdict = Triaged::Finding;
                }
                (Some(Triaged::Known(more)), Triaged::Known(rules)) => rules.extend(more),
                (Some(Triaged::Known(_)), _) | (_, Triaged::Finding) => {}
                (None, _) if found.is_of_effects() && !self.limits(parts.executor).stop.has_come() => {
                    unsteady += 1
                }
                (Some(Triaged::Unconfirmed | Triaged::Unsteady) | None, _) => return Triaged::Unconfirmed,
            }
        }
        if unsteady == found.differences.len() { Triaged::Unsteady } else { verdict }
    }

    fn tries_left(&self, inputs: u64) -> TriesLeft {
        match FREE_TRIES + inputs / INPUTS_PER_TRY {
            budget if self.tries < budget / 2 => TriesLeft::Most,
            budget if self.tries < budget => TriesLeft::Some,
            _ => TriesLeft::None,
        }
    }

    /// Files the simplest form of a difference that can be confirmed, if it can be at all.
    fn examine(&mut self, parts: Parts<'_>, found: &Finding) -> Option<Triaged> {
        self.tries += 2 * REPEATS as u64;
        let confirmed = self.confirm(parts, found);
        if !found.is_of_effects() && !confirmed.as_ref().is_some_and(|again| is_steady(parts, found, again)) {
            let limits = self.limits(parts.executor);
            if !has_address(&found.answers.oracle) {
                self.chance.look_into(parts, &found.request, &limits);
            }
            self.chance.first.is_none().then_some(())?;
        }
        let confirmed = confirmed?;
        // Rules may excuse the whole outputs, though not the digests that stood for their ends.
        if found.answers.both().into_iter().any(is_abridged)
            && let (None, rules) = parts.finding(found.request.clone(), confirmed.answers.clone(), 0)
        {
            return Some(Triaged::Known(rules));
        }
        // It does not become another mistake that it had no part of.
        let is_other = self.groups.unrelated_to(found);
        let is_own = |new: &Cause| !is_other(new);
        let least = if confirmed.is_repeatable { self.shrink(parts, found, &is_own) } else { found.clone() };
        if least.request == found.request {
            return self.file(parts, Finding { is_shrunk: least.is_shrunk, ..confirmed });
        }
        let again = self.confirm(parts, &least).filter(|again| again.is_repeatable);
        self.file(parts, again.unwrap_or(Finding { is_shrunk: false, ..confirmed }))
    }

    /// Puts a finding into its group. One that would start a group must first hold in new processes.
    fn file(&mut self, parts: Parts<'_>, least: Finding) -> Option<Triaged> {
        let is_stateless = least.cause.traits.names() & self.stateful_names == 0;
        if let Some(verdict) = self.groups.join(&least, is_stateless) {
            return Some(verdict);
        }
        let is_listed = parts.is_listed(&least.request, &least.answers);
        let least = self.confirm_afresh(parts, least)?;
        let (limits, may_be_chance) = (self.limits(parts.executor), least.answers.oracle.outcome.is_answer());
        if may_be_chance && self.chance.explains(parts, &least.request, !least.is_repeatable, &limits) {
            return Some(Triaged::Unconfirmed);
        }
        Some(self.groups.open(least, is_listed))
    }

    /// Asks again, of the oracle as it is written, under the suite's own timeout and for whole outputs. What there is
    /// no time or no way to ask again stands as it is.
    fn confirm(&mut self, parts: Parts<'_>, found: &Finding) -> Option<Finding> {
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
    fn confirm_afresh(&mut self, parts: Parts<'_>, found: Finding) -> Option<Finding> {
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

    /// The limits for shrinking and confirming, which may go on for a little while after the search's time is up.
    fn limits(&mut self, executor: &Executor<'_>) -> Limits {
        let usual = executor.client.limits();
        let stop = self.overtime.clone().unwrap_or_else(|| usual.stop.with_grace(GRACE));
        self.overtime = usual.stop.is_late().then(|| stop.clone());
        Limits { stop, ..usual }
    }

    /// It keeps the difference that the finding is about, which thus becomes none that a rule excuses.
    fn shrink(&mut self, parts: Parts<'_>, found: &Finding, bounds: Bounds<'_>) -> Finding {
        if is_timeout(&found.answers.oracle) {
            return found.clone();
        }
        let (mut tester, keys) = (self.tester(parts, found), &parts.dictionary.short_keys);
        Shrinker::new(parts.contract, parts.api, keys, &mut |batch| tester.test(batch, bounds))
            .shrink(&found.request);
        self.tries += tester.tries as u64;
        tester.into_best()
    }

    fn tester<'p>(&mut self, parts: Parts<'p>, found: &Finding) -> Tester<'p> {
        let (client, full) = (&parts.executor.client, self.limits(parts.executor));
        // A hang is shrunk by what is much slower than any answer so far, or each step would take a timeout.
        let least = if found.hangs() {
            Duration::from_millis(100)
        } else {
            Duration::from_secs(3) + 3 * client.slowest_start()
        };
        let silence = full.silence.min(least + 3 * client.slowest_answer());
        Tester::new(parts, Limits { silence, ..full }, found)
    }
}

/// Whether the oracle has kept to its answer, and the candidate to its mistake, when they were asked `again`.
fn is_steady(parts: Parts<'_>, found: &Finding, again: &Finding) -> bool {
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
    (found.is_repeatable && !parts.has_passed_over_stops).then_some(Finding { is_repeatable: false, ..found })
}
