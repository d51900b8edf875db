//! What one input of a suite of calls tells a search: whether it was valid, what it closes, and what the port lacks.

use tribunal_bridge::value::Calls;
use tribunal_bridge::{Answer, Request};

use super::Search;
use crate::fuzz::api::items::{self, Item};
use crate::fuzz::checklist::gaps;
use crate::fuzz::checklist::steps::{self, StepEnd};
use crate::fuzz::executor::Execution;
use crate::fuzz::finding::Finding;
use crate::fuzz::plan::{Hooks, Pair};
use crate::fuzz::shrink::size;
use crate::judge::{Agreement, Who};
use crate::report::{AnswerDifference, Attributed, Grain, OpenItem};

/// So many inputs are all looked at closely. After them, an input is only while there is something to learn.
const CLOSELY: u64 = 2048;

/// How the steps of one input have ended.
#[derive(Default)]
pub(super) struct Review {
    /// Each item that it uses, with the index of its step. There are none if they are of no interest.
    items: Vec<(usize, Item)>,
    oracle: Vec<StepEnd>,
    candidate: Vec<StepEnd>,
}

impl Review {
    pub fn is_valid(&self) -> bool {
        self.oracle.first() == Some(&StepEnd::Returned)
    }

    /// The items of the steps that the candidate has ended in this way, and the oracle in another.
    fn items_where(&self, test: impl Fn(StepEnd) -> bool) -> Vec<Item> {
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
        let generator = &self.generator;
        self.checklist.open_items(&generator.api, &self.feedback.survey.interface, generator.contract.scope)
    }

    /// Whether there is an open item that more inputs may close.
    pub fn has_aims(&self) -> bool {
        !self.aims().is_empty()
    }

    /// What the next inputs should use: the open items, and those that the port may lack.
    pub(super) fn aims(&self) -> Vec<Item> {
        let api = &self.generator.api;
        self.checklist
            .aims(api)
            .chain(self.gaps.suspects().filter(|item| item.can_be_aimed_at()))
            .cloned()
            .collect()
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
        Review { items: items::used(api, calls), oracle, candidate }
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
        refused.iter().any(|item| item.parameter(api).is_some_and(|parameter| parameter.was_ignored))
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

    /// Takes in an input that was compared.
    pub(super) fn tick_off(&mut self, review: &Review) {
        self.tally.valid += u64::from(review.is_valid());
        for (step, item) in &review.items {
            if review.oracle.get(*step) == Some(&StepEnd::Returned) {
                self.checklist.close(item);
            }
            if review.candidate.get(*step) == Some(&StepEnd::Returned) {
                self.gaps.accept(item);
            }
        }
    }

    /// Whether the port has failed at something that it is known to lack.
    pub(super) fn falls_into_gap(&self, review: &Review) -> bool {
        self.gaps.among(&review.items_where(|end| end != StepEnd::Returned)).is_some()
    }

    /// Takes in an input on which the two differ, with no excuse. If it shows a gap, then one finding stands for
    /// all that fall into that, and no further input does.
    pub(super) fn note_refusals(
        &mut self,
        review: &Review,
        input: (Request, Pair<Answer>),
        hooks: &Hooks<'_>,
    ) {
        let mut refused = review.items_where(StepEnd::is_refusal);
        // A port that refuses the arguments has the name.
        let unknown = review.items_where(|end| matches!(end, StepEnd::Declined | StepEnd::AttributeError));
        refused.retain(|item| item.argument.is_some() || unknown.contains(item));
        let Some(item) = self.gaps.refuse(&refused, &self.generator.api, &self.checklist) else { return };
        item.with_wider().into_iter().for_each(|item| self.generator.api.avoid(item));
        self.gaps.start_over(&self.generator.api);
        let is_of_gap = |finding: &Finding| {
            let Some(calls) = self.generator.contract.codec.calls_in(&finding.request.input) else {
                return false;
            };
            let Pair { oracle, candidate } = finding.answers.clone();
            let execution = Execution { oracle, candidate: Some(candidate), agreement: Agreement::Different };
            self.falls_into_gap(&self.review(&calls, &execution))
        };
        let requests = Vec::from_iter(
            self.triage.groups.findings().filter(|it| is_of_gap(it)).map(|it| it.request.clone()),
        );
        let mut findings = self.triage.groups.take(&requests);
        let (number, gap) = (self.tally.inputs(), gaps::describe(&self.generator.api, &item));
        findings.extend(self.for_triage(hooks).0.finding(input.0, input.1, number).0);
        let found_at = findings.iter().map(|finding| finding.found_at).min().unwrap_or(number);
        let least = findings.into_iter().min_by_key(|finding| size(&finding.request));
        self.gap_findings.retain(|(earlier, _)| self.gaps.found.contains(earlier));
        self.gap_findings.extend(least.map(|least| (item, Finding { gap: Some(gap), found_at, ..least })));
    }
}
