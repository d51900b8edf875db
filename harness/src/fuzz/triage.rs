//! Decides what to do about each disagreement: count it, or confirm it, shrink it and report it.

use std::time::{Duration, Instant};

use tribunal_bridge::{Answer, Request};

use super::api::Api;
use super::cause::{Cause, Ingredients};
use super::dictionary::Dictionary;
use super::executor::{Executor, GRACE, Pair, is_abridged, is_hang, is_stopped, is_timeout};
use super::feedback::Feedback;
use super::input::{Body, Input};
use super::shrink::{Shrinker, size};
use super::watch::Limits;
use super::{Contract, Hooks};
use crate::judge::{Agreement, Excuse, Who};
use crate::report::{Attributed, kind_of_symptom};

/// How many findings with one symptom are reported, and how many of those may have one path.
const PER_SYMPTOM: usize = 8;
const PER_PATH: usize = 4;
/// How many causes are told apart.
const MAX_CAUSES: usize = 512;
/// Shrinking may take this many tries, and one more for every few inputs of the search.
const FREE_TRIES: u64 = 4000;
const INPUTS_PER_TRY: u64 = 3;
/// How often the oracle must give one answer for a finding to rest on it.
const REPEATS: usize = 4;

/// A request on which the oracle and the candidate differ, or one of them faults.
#[derive(Clone)]
pub struct Finding {
    pub request: Request,
    pub answers: Pair<Answer>,
    /// How many inputs had been tried when the first one showed it.
    pub found_at: u64,
    /// False if shrinking was cut short: by the time, by a cancellation, or because it took too many tries.
    pub is_shrunk: bool,
    /// Whether it shows again when it is asked alone. If not, earlier inputs or chance play a part.
    pub is_repeatable: bool,
    pub(super) cause: Cause,
}

impl Finding {
    /// The oracle's answer, and the other as that of `who`.
    pub fn sides(&self, who: Who) -> [Attributed<'_>; 2] {
        self.answers.attributed(who)
    }

    /// Whether neither side faults or abstains.
    pub fn is_wrong_answer(&self) -> bool {
        self.answers.both().iter().all(|answer| answer.outcome.is_answer())
    }

    /// Whether the two seem to come of one mistake, though they are from different searches.
    pub fn is_like(&self, other: &Self) -> bool {
        self.request == other.request || self.cause.is_same(&other.cause)
    }

    pub fn hangs(&self) -> bool {
        is_hang(&self.answers.candidate)
    }

    /// Wrong values come first, then faults, and last inputs that the two refuse differently.
    pub fn rank(&self) -> u8 {
        let is_value = self.answers.both().iter().all(|answer| answer.outcome.output().is_some());
        if is_value { 0 } else { 1 + u8::from(self.is_wrong_answer()) }
    }
}

impl Pair<Answer> {
    pub fn attributed(&self, who: Who) -> [Attributed<'_>; 2] {
        [Attributed::answer(Who::Oracle, &self.oracle), Attributed::answer(who, &self.candidate)]
    }
}

/// What became of a disagreement.
pub enum Ruling {
    Finding,
    Known(Excuse),
    /// The oracle as it is written does not bear it out, or does not keep to one answer.
    Unconfirmed,
}

/// One mistake, as far as can be told.
struct Group {
    least: Finding,
    is_listed: bool,
    /// All that inputs have had which then shrank to this. An input that has no more is not shrunk.
    seen_with: Cause,
}

/// What triage reads, and does not change.
#[derive(Clone, Copy)]
pub struct Workbench<'a> {
    pub contract: &'a Contract<'a>,
    pub api: &'a Api,
    pub dictionary: &'a Dictionary,
    pub executor: &'a Executor<'a>,
    pub feedback: &'a Feedback<'a>,
    pub hooks: &'a Hooks<'a>,
}

impl Workbench<'_> {
    pub fn finding(&self, request: Request, answers: Pair<Answer>, found_at: u64) -> Finding {
        let raw = || Input { body: Body::Raw(request.input.to_vec()), options: request.options.clone() };
        let input = Input::read(self.contract, &request, self.api.json.is_some()).unwrap_or_else(raw);
        let cause = Cause {
            symptom: kind_of_symptom(
                self.contract.judge,
                &answers.attributed(Who::Candidate),
                &request.input,
            ),
            path: self.feedback.path(&answers.oracle),
            ingredients: Ingredients::of(&input),
        };
        Finding { request, answers, found_at, is_shrunk: false, is_repeatable: true, cause }
    }
}

#[derive(Default)]
pub struct Triage {
    groups: Vec<Group>,
    tries: u64,
    /// When shrinking must end. It is set by the first shrinking that would otherwise have too little time.
    shrinking_deadline: Option<Instant>,
    has_confirmed: bool,
    /// The [names](Ingredients::names) in inputs for which the oracle's answer has depended on earlier ones.
    stateful_names: u128,
}

impl Triage {
    /// Takes in a case that is known to fail, so that other inputs with its cause are known too.
    pub fn learn_listed(&mut self, bench: Workbench<'_>, listed: Finding) {
        let is_covered = |group: &Group| {
            group.least.cause.explains(&listed.cause) && group.seen_with.covers(&listed.cause)
        };
        let is_needless = self.tries >= FREE_TRIES && self.groups.iter().any(is_covered);
        if !is_needless && self.groups.len() < MAX_CAUSES / 2 {
            let is_cheap = !listed.hangs() && self.tries < 8 * FREE_TRIES;
            let least = if is_cheap { self.shrink(bench, &listed) } else { listed.clone() };
            match self.groups.iter_mut().find(|group| group.has(&least)) {
                Some(group) => _ = group.seen_with.absorb(&listed.cause),
                None => self.groups.push(Group { seen_with: least.cause.clone(), least, is_listed: true }),
            }
        }
    }

    pub fn begin_search(&mut self) {
        self.tries = 0;
    }

    pub fn rule_on(&mut self, bench: Workbench<'_>, found: Finding) -> Ruling {
        if let Some(excuse) = (bench.hooks.excuse)(&found.request, &found.answers) {
            return Ruling::Known(excuse);
        }
        let budget = FREE_TRIES + found.found_at / INPUTS_PER_TRY;
        let is_affordable = self.tries < budget && self.groups.len() < MAX_CAUSES;
        let has_symptom = self.findings().any(|it| it.cause.symptom == found.cause.symptom);
        // One that is reported comes first: being wrong about that hides nothing.
        let explaining = self
            .groups
            .iter_mut()
            .filter(|group| group.least.cause.explains(&found.cause))
            .min_by_key(|group| group.is_listed);
        if let Some(group) = explaining {
            // An input with something that this mistake has not been seen with may hold a second mistake.
            let may_look = is_affordable || (group.is_listed && !has_symptom);
            // So may any other. Where a wrong guess would hide it, as many as can be afforded are shrunk.
            let is_sampled = group.is_listed && is_affordable && self.tries < budget / 2;
            if !may_look || !(group.seen_with.absorb(&found.cause) || is_sampled) || found.hangs() {
                return group.ruling();
            }
        } else if has_symptom && !is_affordable {
            return Ruling::Finding;
        }
        self.tries += 2 * REPEATS as u64;
        let Some(confirmed) = self.confirm(bench, &found) else { return Ruling::Unconfirmed };
        let least = if confirmed.is_repeatable { self.shrink(bench, &found) } else { found.clone() };
        let is_same_request = least.request == found.request;
        let again =
            if is_same_request { None } else { self.confirm(bench, &least).filter(|it| it.is_repeatable) };
        let least = again.unwrap_or(Finding { is_shrunk: is_same_request && least.is_shrunk, ..confirmed });
        self.file(bench, least)
    }

    fn file(&mut self, bench: Workbench<'_>, least: Finding) -> Ruling {
        // One that is half shrunk cannot be told from those that are reported.
        let is_alike = |group: &Group| {
            let is_vague =
                !least.is_shrunk && !group.is_listed && group.least.cause.symptom == least.cause.symptom;
            is_vague || group.has(&least)
        };
        let Some(group) = self.groups.iter_mut().find(|group| is_alike(group)) else {
            let is_listed = (bench.hooks.excuse)(&least.request, &least.answers) == Some(Excuse::Listed);
            let Some(least) = self.confirm_afresh(bench, least) else { return Ruling::Unconfirmed };
            self.groups.push(Group { seen_with: least.cause.clone(), least, is_listed });
            return self.groups[self.groups.len() - 1].ruling();
        };
        let is_better = !group.least.is_shrunk || size(&least.request) < size(&group.least.request);
        if least.is_shrunk && is_better && least.cause.ingredients.names() & self.stateful_names == 0 {
            group.least =
                Finding { found_at: group.least.found_at, is_repeatable: group.least.is_repeatable, ..least };
        }
        group.ruling()
    }

    /// Asks new processes, since the two sides have seen different inputs. A difference that goes away is the
    /// candidate's fault only if the oracle has not been seen to remember earlier calls in these functions.
    fn confirm_afresh(&mut self, bench: Workbench<'_>, found: Finding) -> Option<Finding> {
        let (executor, judge, limits) = (bench.executor, bench.contract.judge, self.limits(bench.executor));
        if found.answers.both().into_iter().any(is_timeout) {
            return Some(found);
        } else if is_stopped(&found.answers.candidate) {
            // It may come from an earlier input's timer, and the oracle's may come later still.
            let has_effect = |target| executor.has_side_effect(target, &found.request, limits);
            let is_candidates_alone =
                has_effect(executor.sides.candidate?)? && !has_effect(executor.sides.oracle)?;
            return is_candidates_alone.then_some(Finding { is_repeatable: true, ..found });
        }
        let alone = |target, old: &Answer| {
            executor.ask_alone(target, &found.request, limits).unwrap_or_else(|| old.clone())
        };
        let Pair { oracle, candidate } = &found.answers;
        // Until the first time, the oracle without probes has seen little but this input.
        let is_used = std::mem::replace(&mut self.has_confirmed, true);
        let wanted = if is_used { alone(executor.sides.oracle, oracle) } else { oracle.clone() };
        let given = alone(executor.sides.candidate?, candidate);
        if judge.agreement(&wanted.outcome, &given.outcome) == Agreement::Different {
            return Some(found);
        }
        let used = executor.ask_used_oracles(&found.request, limits);
        let remembers = wanted.outcome.is_answer()
            && used
                .iter()
                .chain([oracle])
                .any(|it| it.outcome.is_answer() && !judge.is_repeat(&it.outcome, &wanted.outcome));
        let names = found.cause.ingredients.names();
        self.stateful_names |= if remembers { names } else { 0 };
        (names & self.stateful_names == 0).then_some(Finding { is_repeatable: false, ..found })
    }

    /// The limits for shrinking and confirming, which may go on for a little while after the search's time is up.
    fn limits(&mut self, executor: &Executor<'_>) -> Limits {
        let usual = executor.limits();
        if usual.is_late() {
            self.shrinking_deadline.get_or_insert(Instant::now() + GRACE);
        }
        Limits {
            deadline: self
                .shrinking_deadline
                .or(usual.deadline.and_then(|deadline| deadline.checked_add(GRACE))),
            ..usual
        }
    }

    /// It keeps the symptom, and becomes neither what is excused nor another mistake that it had no part of.
    fn shrink(&mut self, bench: Workbench<'_>, found: &Finding) -> Finding {
        if is_timeout(&found.answers.oracle) {
            return found.clone();
        }
        let (executor, full) = (bench.executor, self.limits(bench.executor));
        // A hang is shrunk by what is much slower than any answer so far, or each step would take a timeout.
        let least = if found.hangs() {
            Duration::from_millis(100)
        } else {
            Duration::from_secs(3) + 3 * executor.slowest_start()
        };
        let brief = Limits { silence: full.silence.min(least + 3 * executor.slowest_answer()), ..full };
        let others = Vec::from_iter(
            self.groups
                .iter()
                .map(|group| &group.least.cause)
                .filter(|it| !found.cause.ingredients.include(it.ingredients)),
        );
        let is_wanted = |it: &Finding| {
            it.cause.symptom == found.cause.symptom
                && !others.iter().any(|other| other.explains(&it.cause))
                && !matches!((bench.hooks.excuse)(&it.request, &it.answers), Some(Excuse::Rule(_)))
        };
        let mut shrinker = Shrinker::new(bench, brief, &is_wanted);
        let least = shrinker.shrink(found.clone());
        self.tries += shrinker.tries as u64;
        least
    }

    /// Asks again, of the oracle as it is written, under the suite's own timeout and for whole outputs. What there is
    /// no time or no way to ask again stands as it is.
    fn confirm(&mut self, bench: Workbench<'_>, found: &Finding) -> Option<Finding> {
        let (executor, judge) = (bench.executor, bench.contract.judge);
        let mut limits = self.limits(executor);
        let is_too_late = limits
            .deadline
            .is_some_and(|it| it.saturating_duration_since(Instant::now()) < executor.plan.timeout);
        if is_timeout(&found.answers.oracle) || (found.hangs() && (is_too_late || !found.is_shrunk)) {
            return Some(found.clone());
        } else if found.answers.both().into_iter().any(is_abridged) {
            limits.deadline = None;
        }
        let repeats = if found.answers.oracle.outcome.is_answer() { REPEATS } else { 1 };
        let mut oracle = executor.ask(executor.sides.oracle, &vec![found.request.clone(); repeats], limits);
        let Some(wanted) = oracle.pop() else { return Some(found.clone()) };
        let differs =
            |given: &Answer| judge.agreement(&wanted.outcome, &given.outcome) == Agreement::Different;
        if !oracle.iter().all(|earlier| judge.is_repeat(&earlier.outcome, &wanted.outcome)) {
            return None;
        }
        let again =
            executor.ask(executor.sides.candidate?, std::slice::from_ref(&found.request), limits).pop();
        let (candidate, is_repeatable) = match again {
            Some(given) if differs(&given) => (given, true),
            _ if !differs(&found.answers.candidate) && !is_abridged(&found.answers.candidate) => return None,
            again => (found.answers.candidate.clone(), again.is_none()),
        };
        Some(Finding { answers: Pair { oracle: wanted, candidate }, is_repeatable, ..found.clone() })
    }

    /// One for each cause that is not known, in the order found.
    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.groups.iter().filter(|group| !group.is_listed).map(|group| &group.least)
    }

    /// The findings to report, the gravest and shortest first, and how many more there are that are much like them.
    pub fn into_findings(self) -> (Vec<Finding>, usize) {
        let mut all: Vec<_> =
            self.groups.into_iter().filter(|group| !group.is_listed).map(|group| group.least).collect();
        all.sort_by_cached_key(|finding| (finding.rank(), size(&finding.request)));
        let (total, mut shown) = (all.len(), Vec::<Finding>::new());
        for finding in all {
            let alike = || shown.iter().map(|it| &it.cause).filter(|it| it.symptom == finding.cause.symptom);
            if alike().count() < PER_SYMPTOM
                && alike().filter(|it| it.path == finding.cause.path).count() < PER_PATH
            {
                shown.push(finding);
            }
        }
        let more = total - shown.len();
        (shown, more)
    }
}

impl Group {
    /// Whether a shrunk finding is of this mistake. To pass for a listed case, it must also have shrunk to the same
    /// length and the same numbers.
    fn has(&self, least: &Finding) -> bool {
        let measure = |finding: &Finding| {
            let (length, options, numbers, _) = size(&finding.request);
            (length, options, numbers)
        };
        self.least.cause.is_same(&least.cause) && (!self.is_listed || measure(&self.least) == measure(least))
    }

    fn ruling(&self) -> Ruling {
        if self.is_listed { Ruling::Known(Excuse::Listed) } else { Ruling::Finding }
    }
}
