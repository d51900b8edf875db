//! Decides what to do about each disagreement: count it, or confirm it, shrink it and report it.

use std::time::Duration;

use tribunal_bridge::{Answer, Request};

use super::answers::{is_abridged, is_stopped, is_timeout, kills};
use super::api::Api;
use super::cause::{Cause, Traits};
use super::client::GRACE;
use super::contract::Contract;
use super::dictionary::Dictionary;
use super::executor::Executor;
use super::feedback::Feedback;
use super::finding::Finding;
use super::groups::{Groups, Triaged, TriesLeft};
use super::input::{Body, Input};
use super::plan::{Excuser, Pair};
use super::shrink::{Shrinker, Verdict};
use super::watch::Limits;
use crate::judge::{Agreement, Excuse, Who};
use crate::report::SymptomKind;
use crate::util::Stop;

/// Shrinking may take this many tries, and one more for every few inputs of the search.
const FREE_TRIES: u64 = 4000;
const INPUTS_PER_TRY: u64 = 3;
/// How often the oracle must give one answer for a finding to rest on it.
const REPEATS: usize = 4;
/// The most tries to shrink one finding, and the most bytes in them all.
const MAX_TRIES: usize = 8000;
const MAX_BYTES: usize = 96 << 20;

/// The parts of a search that triage reads, and does not change.
#[derive(Clone, Copy)]
pub struct Parts<'a> {
    pub contract: &'a Contract<'a>,
    pub api: &'a Api,
    pub dictionary: &'a Dictionary,
    pub executor: &'a Executor<'a>,
    pub feedback: &'a Feedback,
    pub excuse: Excuser<'a>,
    /// Whether some input has been passed over for a side effect that may be the oracle's too.
    pub has_passed_over_stops: bool,
}

impl Parts<'_> {
    pub fn finding(&self, request: Request, answers: Pair<Answer>, found_at: u64) -> Finding {
        let raw = || Input { body: Body::Raw(request.input.to_vec()), options: request.options.clone() };
        let input = Input::read(self.contract, &request, self.api.json.is_some()).unwrap_or_else(raw);
        let sides = answers.attributed(Who::Candidate);
        let symptom = SymptomKind::of(self.contract.judge, &sides, &request.input);
        let path = self.feedback.marker.path(&answers.oracle);
        let cause = Cause { symptom, path, traits: Traits::of(&input) };
        Finding { request, answers, found_at, is_shrunk: false, is_repeatable: true, cause }
    }
}

#[derive(Default)]
pub struct Triage {
    pub groups: Groups,
    tries: u64,
    /// What ends shrinking, once some has had to begin after the search's time was up.
    overtime: Option<Stop>,
    has_confirmed: bool,
    /// The [names](Traits::names) in inputs for which the oracle's answer has depended on earlier ones.
    stateful_names: u128,
}

impl Triage {
    /// Takes in the cases that are known to fail, so that other inputs with their causes are known too.
    pub fn learn_listed(&mut self, parts: Parts<'_>, cases: impl Iterator<Item = Finding>) {
        for listed in cases {
            let is_needless = self.tries >= FREE_TRIES && self.groups.covers(&listed);
            if !is_needless && self.groups.has_room_for_listed() {
                let is_cheap = !listed.hangs() && self.tries < 8 * FREE_TRIES;
                let least = if is_cheap { self.shrink(parts, &listed) } else { listed.clone() };
                self.groups.add_listed(&listed, least);
            }
        }
        self.tries = 0;
    }

    /// Says that the search has been given more time.
    pub fn resume(&mut self) {
        self.overtime = None;
    }

    pub fn rule_on(&mut self, parts: Parts<'_>, found: Finding) -> Triaged {
        let excused = (parts.excuse)(&found.request, &found.answers).map(Triaged::Known);
        let left = self.tries_left(found.found_at);
        excused
            .or_else(|| self.groups.presume(&found, left))
            .or_else(|| self.examine(parts, &found).and_then(|least| self.file(parts, least)))
            .unwrap_or(Triaged::Unconfirmed)
    }

    fn tries_left(&self, inputs: u64) -> TriesLeft {
        match FREE_TRIES + inputs / INPUTS_PER_TRY {
            budget if self.tries < budget / 2 => TriesLeft::Most,
            budget if self.tries < budget => TriesLeft::Some,
            _ => TriesLeft::None,
        }
    }

    /// The simplest form of a disagreement that can be confirmed, if it can be at all.
    fn examine(&mut self, parts: Parts<'_>, found: &Finding) -> Option<Finding> {
        self.tries += 2 * REPEATS as u64;
        let confirmed = self.confirm(parts, found)?;
        let least = if confirmed.is_repeatable { self.shrink(parts, found) } else { found.clone() };
        if least.request == found.request {
            return Some(Finding { is_shrunk: least.is_shrunk, ..confirmed });
        }
        let again = self.confirm(parts, &least).filter(|again| again.is_repeatable);
        Some(again.unwrap_or(Finding { is_shrunk: false, ..confirmed }))
    }

    /// Puts a finding into its group. One that would start a group must first hold in new processes.
    fn file(&mut self, parts: Parts<'_>, least: Finding) -> Option<Triaged> {
        let is_stateless = least.cause.traits.names() & self.stateful_names == 0;
        if let Some(verdict) = self.groups.join(&least, is_stateless) {
            return Some(verdict);
        }
        let is_listed = (parts.excuse)(&least.request, &least.answers) == Some(Excuse::Listed);
        let least = self.confirm_afresh(parts, least)?;
        Some(self.groups.open(least, is_listed))
    }

    /// Asks again, of the oracle as it is written, under the suite's own timeout and for whole outputs. What there is
    /// no time or no way to ask again stands as it is.
    fn confirm(&mut self, parts: Parts<'_>, found: &Finding) -> Option<Finding> {
        let (executor, judge) = (parts.executor, parts.contract.judge);
        let mut limits = self.limits(executor);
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
        let differs =
            |given: &Answer| judge.agreement(&wanted.outcome, &given.outcome) == Agreement::Different;
        if !oracle.iter().all(|earlier| judge.is_repeat(&earlier.outcome, &wanted.outcome)) {
            return None;
        }
        let again = executor.ask_one(sides.candidate?, &found.request, &limits);
        let (candidate, is_repeatable) = match again {
            Some(given) if differs(&given) => (given, true),
            _ if !differs(&found.answers.candidate) && !is_abridged(&found.answers.candidate) => return None,
            again => (found.answers.candidate.clone(), again.is_none()),
        };
        Some(Finding { answers: Pair { oracle: wanted, candidate }, is_repeatable, ..found.clone() })
    }

    /// Asks new processes, since the two sides have seen different inputs. A difference that goes away is the
    /// candidate's fault only if the oracle has not been seen to remember earlier calls in these functions.
    fn confirm_afresh(&mut self, parts: Parts<'_>, found: Finding) -> Option<Finding> {
        let (executor, judge, limits) = (parts.executor, parts.contract.judge, &self.limits(parts.executor));
        if found.answers.both().into_iter().any(is_timeout) {
            return Some(found);
        } else if is_stopped(&found.answers.candidate) {
            return confirm_side_effect(parts, found, limits);
        }
        let sides = executor.sides_for(&found.request);
        let alone = |target, old: &Answer| {
            executor.client.ask_alone(target, &found.request, limits).unwrap_or_else(|| old.clone())
        };
        let Pair { oracle, candidate } = &found.answers;
        // Until the first time, the oracle without probes has seen little but this input.
        let is_used = std::mem::replace(&mut self.has_confirmed, true);
        let wanted = if is_used { alone(sides.oracle, oracle) } else { oracle.clone() };
        let given = alone(sides.candidate?, candidate);
        if judge.agreement(&wanted.outcome, &given.outcome) == Agreement::Different {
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

    /// It keeps the symptom, and becomes neither what is excused nor another mistake that it had no part of.
    fn shrink(&mut self, parts: Parts<'_>, found: &Finding) -> Finding {
        if is_timeout(&found.answers.oracle) {
            return found.clone();
        }
        let (client, full) = (&parts.executor.client, self.limits(parts.executor));
        // A hang is shrunk by what is much slower than any answer so far, or each step would take a timeout.
        let least = if found.hangs() {
            Duration::from_millis(100)
        } else {
            Duration::from_secs(3) + 3 * client.slowest_start()
        };
        let mut tester = Tester {
            parts,
            limits: Limits { silence: full.silence.min(least + 3 * client.slowest_answer()), ..full },
            other_causes: self.groups.unrelated_to(found),
            best: found.clone(),
            tries: 0,
            bytes: 0,
            has_unanswered_try: false,
        };
        let keys = &parts.dictionary.short_keys;
        Shrinker::new(parts.contract, parts.api, keys, &mut |batch| tester.test(batch))
            .shrink(&found.request);
        self.tries += tester.tries as u64;
        let is_shrunk = !tester.must_stop() && (tester.best.hangs() || !tester.has_unanswered_try);
        Finding { is_shrunk, ..tester.best }
    }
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

/// Tells the shrinker which of its requests still show a finding, and keeps the last one that does.
struct Tester<'a> {
    parts: Parts<'a>,
    limits: Limits,
    other_causes: Vec<&'a Cause>,
    best: Finding,
    tries: usize,
    bytes: usize,
    has_unanswered_try: bool,
}

impl Tester<'_> {
    fn must_stop(&self) -> bool {
        self.tries >= MAX_TRIES || self.bytes >= MAX_BYTES || self.limits.stop.has_come()
    }

    fn test(&mut self, requests: &[Request]) -> Vec<Verdict> {
        // A try that ends in a dead process is dear, and the first of them makes the others needless.
        let size = if self.best.answers.both().into_iter().any(kills) { 1 } else { requests.len() };
        let mut verdicts = Vec::new();
        for batch in requests.chunks(size) {
            if self.must_stop() {
                break;
            }
            self.tries += batch.len();
            self.bytes += batch.iter().map(|request| request.input.len()).sum::<usize>();
            for (request, execution) in batch.iter().zip(self.parts.executor.execute(batch, &self.limits)) {
                let Some(execution) = execution else {
                    self.has_unanswered_try = true;
                    verdicts.push(Verdict::Unknown);
                    continue;
                };
                let finding = |answers| self.parts.finding(request.clone(), answers, self.best.found_at);
                if let Some(better) =
                    execution.into_difference().map(finding).filter(|new| self.is_same_mistake(new))
                {
                    self.best = better;
                    verdicts.push(Verdict::Fails);
                    return verdicts;
                }
                verdicts.push(Verdict::Passes);
            }
        }
        verdicts
    }

    fn is_same_mistake(&self, new: &Finding) -> bool {
        new.cause.symptom == self.best.cause.symptom
            && !self.other_causes.iter().any(|other| other.explains(&new.cause))
            && !matches!((self.parts.excuse)(&new.request, &new.answers), Some(Excuse::Rule(_)))
    }
}
