//! Decides what to do about each disagreement: count it, or confirm it, shrink it and report it.

mod confirm;

use std::time::Duration;

use confirm::is_steady;
use tribunal_bridge::{Answer, Request};

use super::answers::{is_abridged, is_timeout, kills};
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
use crate::judge::SecondLook;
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
