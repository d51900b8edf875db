//! What one input of a suite of calls tells a search: whether it was valid, and what it closes.

use tribunal_bridge::value::Calls;
use tribunal_bridge::{Answer, Request};

use super::Search;
use crate::fuzz::api::accepted::last_step_alone;
use crate::fuzz::api::items::{self, Item, Way};
use crate::fuzz::api::{special, without_steps};
use crate::fuzz::checklist::steps::{self, StepEnd};
use crate::fuzz::executor::Execution;
use crate::fuzz::finding::Finding;
use crate::fuzz::generator::Generator;
use crate::fuzz::learn::learn_ignored;
use crate::fuzz::made;
use crate::judge::{Agreement, Who, is_valid_input};
use crate::report::{AnswerDifference, Attributed, Grain, OpenItem, OpenReason};

/// So many inputs are all looked at closely. After them, an input is only while there is something to learn.
const CLOSELY: u64 = 2048;
/// How many inputs are aimed at an item that the oracle need not allow.
const OPTIONAL_TRIES: u32 = 4;

/// How the steps of one input have ended.
#[derive(Default)]
pub(super) struct Review {
    /// Each item that it uses, with the index of its step. There are none if they are of no interest.
    items: Vec<(usize, Item)>,
    /// Those of them that the port has said it lacks.
    unfit: Vec<(usize, Item)>,
    /// Whether the two sides agree once each instance of a subclass is a plain value.
    pub needs_subclass: bool,
    oracle: Vec<StepEnd>,
    candidate: Vec<StepEnd>,
}

impl Review {
    pub fn is_valid(&self) -> bool {
        self.oracle.first() == Some(&StepEnd::Returned)
    }

    /// The calls without the steps that copy, hash or pickle an object where the oracle's does not allow it, if
    /// there are any. The port need not fail alike there.
    pub fn without_forbidden_steps(&self, calls: &Calls) -> Option<Calls> {
        let is_forbidden = |(step, item): &&(usize, Item)| {
            self.oracle.get(*step).is_some_and(|end| *end != StepEnd::Returned)
                && special::is_inherited(&item.key)
        };
        let forbidden = Vec::from_iter(self.items.iter().filter(is_forbidden).map(|(step, _)| *step));
        (!forbidden.is_empty()).then(|| without_steps(calls, |step| forbidden.contains(&step)))
    }

    /// What the port has said it lacks, and has now refused. It need not take a value that the oracle rejects too.
    pub fn declared_gap(&self) -> Option<&Item> {
        let is_owed = |(step, item): &&(usize, Item)| match item.argument {
            None | Some((_, Way::Given)) => self.oracle.get(*step).is_some(),
            Some(_) => self.oracle.get(*step) == Some(&StepEnd::Returned),
        };
        // The port stops at the first, so a later one may not be why it has refused.
        let (step, item) = self.unfit.iter().find(is_owed)?;
        self.candidate.get(*step).is_some_and(|end| end.is_refusal()).then_some(item)
    }

    /// The arguments that are instances of a subclass.
    pub fn subclasses(&self) -> impl Iterator<Item = &Item> + Clone {
        self.items
            .iter()
            .map(|(_, item)| item)
            .filter(|item| matches!(item.argument, Some((_, Way::Subclass))))
    }

    /// The items of the steps that the candidate has ended in this way, and the oracle in another.
    pub fn items_where(&self, test: impl Fn(StepEnd) -> bool) -> Vec<Item> {
        let holds = |step: usize| {
            let end = self.candidate.get(step);
            end.is_some_and(|end| test(*end)) && self.oracle.get(step).is_some_and(|own| Some(own) != end)
        };
        self.items.iter().filter(|(step, _)| holds(*step)).map(|(_, item)| item.clone()).collect()
    }
}

impl Search<'_> {
    /// All that a caller can do with the oracle and that has not been compared.
    pub fn open_items(&self) -> Vec<OpenItem> {
        let mut open = self.checklist.open_items(&self.generator.api);
        let partners = self.open_partners().into_iter().cloned();
        open.extend(partners.map(|name| OpenItem { name, reason: OpenReason::SharesState }));
        open
    }

    /// Whether there is an open item that more inputs may close.
    pub fn has_aims(&self) -> bool {
        self.checklist.aims(&self.generator.api).next().is_some()
            || self.gaps.suspects().any(Item::can_be_aimed_at)
    }

    /// Whether there is an open item at which few inputs have been aimed, so that more are likely to close it.
    pub fn has_fresh_aims(&self) -> bool {
        self.checklist.aims(&self.generator.api).any(|item| !self.generator.is_often_missed(item))
    }

    /// What the next inputs should use: the open items, and those that the port may lack.
    pub(super) fn aims(&self) -> Vec<Item> {
        let api = &self.generator.api;
        self.checklist
            .aims(api)
            .chain(self.gaps.suspects().filter(|item| item.can_be_aimed_at()))
            .chain(self.optional_aims())
            .cloned()
            .collect()
    }

    fn optional_aims(&self) -> impl Iterator<Item = &Item> {
        let generator = &self.generator;
        let is_due =
            |item: &&Item| generator.times_aimed(item) < OPTIONAL_TRIES && !generator.api.avoids(item);
        self.checklist.optional().iter().filter(is_due)
    }

    pub(super) fn review(&self, calls: &Calls, execution: &Execution) -> Review {
        let (api, io) = (&self.generator.api, self.generator.contract.codec.io);
        let ends = |answer: &Answer| steps::ends(io, &answer.outcome, calls.0.len());
        let oracle = ends(&execution.oracle);
        let is_of_interest = self.tally.inputs() < CLOSELY
            || execution.agreement == Agreement::Different
            || oracle.contains(&StepEnd::AttributeError)
            || self.gaps.suspects().next().is_some()
            || self.checklist.has_open();
        if !is_of_interest {
            return Review { oracle, ..Review::default() };
        }
        let candidate = execution.candidate.as_ref().map(ends).unwrap_or_default();
        Review {
            items: items::used(api, calls),
            unfit: api.unfit(calls),
            oracle,
            candidate,
            needs_subclass: false,
        }
    }

    /// Whether the input has a type that we have only guessed, and that seems to be wrong.
    pub(super) fn is_ill_typed(&self, calls: &Calls, review: &Review, execution: &Execution) -> bool {
        let api = &self.generator.api;
        let items_of = |step| review.items.iter().filter(move |(it, _)| *it == step).map(|(_, item)| item);
        // Where a later step fails alike on both sides, the steps before it have still been compared.
        let count = if execution.agreement == Agreement::Different { usize::MAX } else { 1 };
        let says_so = |(step, end): (usize, &StepEnd)| match end {
            // With types that the oracle has accepted before, this is an answer like any other.
            StepEnd::AttributeError => !items_of(step).all(|item| self.checklist.has_shown(api, item)),
            end => end.is_type_error(),
        };
        // That the oracle never looked at an argument does not oblige the port to take it.
        let refused = review.items_where(|end| end == StepEnd::TypeError);
        // If all that is written fits the port's types, then what does not is a result that was passed on.
        let is_unexplained = execution.agreement == Agreement::Different
            && execution.candidate.as_ref().is_some_and(|answer| !is_valid_input(&answer.outcome))
            && api.port().lists_names()
            && review.unfit.is_empty();
        refused.iter().any(|item| item.parameter(api).is_some_and(|parameter| parameter.was_ignored))
            // It may have been made before the type of such an argument was learned.
            || (!refused.is_empty() && !api.is_well_typed(calls))
            || (is_unexplained && api.uses_unsure_result(calls))
            || (review.oracle.iter().enumerate().take(count).any(says_so) && api.has_guessed_type(calls))
    }

    /// Whether the two sides differ only in ways of the interface that are reported already. The search goes on from
    /// such an input as it does from one on which they agree.
    pub(super) fn is_repeat(&self, request: &Request, execution: &Execution) -> bool {
        let (groups, contract) = (&self.triage.groups, &self.generator.contract);
        let may_be =
            execution.agreement == Agreement::Different && groups.findings().any(Finding::is_of_interface);
        let Some(candidate) = execution.candidate.as_ref().filter(|_| may_be) else { return false };
        let sides = [
            Attributed::answer(Who::Oracle, &execution.oracle),
            Attributed::answer(Who::Candidate, candidate),
        ];
        let all = AnswerDifference::all(contract.judge, contract.codec, &sides, &request.input, Grain::Texts);
        all.iter().all(|difference| groups.with_habit_of(&difference.place).is_some())
    }

    /// Keeps the steps that have returned, since they may help to close an item. Unless the input `is_new` in what it
    /// has reached, they displace no others. If it is, the oracle may now look at an argument that it has ignored.
    pub(super) fn note_accepted(&mut self, calls: &Calls, review: &Review, is_new: bool) {
        let Generator { api, contract, .. } = &mut self.generator;
        let has_returned = |step: usize| review.oracle.get(step) == Some(&StepEnd::Returned);
        for (step, item) in
            review.items.iter().filter(|(step, item)| item.argument.is_none() && has_returned(*step))
        {
            if is_new || api.has_room_for_accepted(&item.key) {
                let steps = Calls(calls.0[..=*step].to_vec());
                if is_new && self.checklist.has_open_argument(&item.key) {
                    let ask = |requests: &[Request]| self.executor.ask_oracle(requests);
                    learn_ignored(api, contract, &item.key, &last_step_alone(&steps), &ask);
                }
                api.note_accepted(&item.key, steps);
            }
        }
    }

    /// Takes in an input that was compared.
    pub(super) fn tick_off(&mut self, review: &Review) {
        self.tally.valid += u64::from(review.is_valid());
        for (step, item) in &review.items {
            // Another value than the default says nothing until the oracle has been seen to look at it.
            let is_idle = || {
                matches!(item.argument, Some((_, Way::NotDefault)))
                    && item.parameter(&self.generator.api).is_some_and(|parameter| parameter.was_ignored)
            };
            if review.oracle.get(*step) == Some(&StepEnd::Returned) && !is_idle() {
                self.checklist.close(item);
            }
            if review.candidate.get(*step) == Some(&StepEnd::Returned) {
                self.gaps.accept(item);
            }
        }
    }

    /// For calls that give an instance of a subclass: the same with plain values, and how that has ended.
    pub(super) fn without_subclasses(&self, calls: &Calls) -> Option<(Request, Execution, Review)> {
        let mut plain = calls.clone();
        for step in &mut plain.0 {
            made::fill(&mut step.value, &mut |value| made::in_subclass(value).cloned());
        }
        (plain != *calls).then(|| self.try_calls(&plain))?
    }

    /// Executes steps that were made from those of an input. `None` if there is no time.
    pub(super) fn try_calls(&self, calls: &Calls) -> Option<(Request, Execution, Review)> {
        let request = self.generator.contract.request_for(calls);
        let execution =
            self.executor.execute(std::slice::from_ref(&request), &self.executor.client.limits()).pop()??;
        let review = self.review(calls, &execution);
        Some((request, execution, review))
    }
}
