//! Turns the inputs that the port refuses into gaps, each of which is reported once and then avoided.

use tribunal_bridge::{Answer, Request};

use super::Search;
use super::review::Review;
use crate::fuzz::api::items::{self, Item, Way};
use crate::fuzz::api::special;
use crate::fuzz::checklist::gaps;
use crate::fuzz::checklist::steps::{self, StepEnd};
use crate::fuzz::executor::Execution;
use crate::fuzz::finding::Finding;
use crate::fuzz::learn::with_other_arguments;
use crate::fuzz::plan::{Hooks, Pair};
use crate::fuzz::shrink::size;
use crate::judge::Agreement;

impl Search<'_> {
    /// Whether the port has failed at something that it is known to lack.
    pub(super) fn falls_into_gap(&self, review: &Review) -> bool {
        self.gaps.among(&review.items_where(|end| end != StepEnd::Returned)).is_some()
            || self.gaps.among(review.subclasses()).is_some()
    }

    /// Takes in an input whose difference is excused. What the port has said it lacks is then soon avoided too.
    pub(super) fn note_excused(&mut self, review: &Review) {
        if let Some(item) = review.declared_gap().filter(|item| self.gaps.excuse(item)) {
            item.with_wider().into_iter().for_each(|item| self.generator.api.avoid(item));
        }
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
        refused.retain(|item| {
            item.argument.is_some() || unknown.contains(item) || special::is_special(&item.key)
        });
        refused.retain(|item| review.needs_subclass || !matches!(item.argument, Some((_, Way::Subclass))));
        let item = match Vec::from_iter(review.subclasses())[..] {
            [only] if review.needs_subclass => Some(only.clone()),
            _ if let Some(item) = review.declared_gap() => Some(item.clone()),
            _ => self.gaps.refuse(&refused, &self.generator.api, &self.checklist),
        };
        let Some(item) = item.filter(|item| !self.is_taken_otherwise(item, &input.0)) else { return };
        self.gaps.add(item.clone());
        item.with_wider().into_iter().for_each(|item| self.generator.api.avoid(item));
        self.gaps.start_over(&self.generator.api);
        let is_of_gap = |finding: &Finding| {
            let Some(calls) = self.generator.contract.calls_in(&finding.request) else {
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

    /// Whether the port takes the item after all, once one of the arguments in a `refused` input has another type.
    /// It is then some values that it refuses, and not the item.
    fn is_taken_otherwise(&mut self, item: &Item, refused: &Request) -> bool {
        let (api, contract) = (&self.generator.api, &self.generator.contract);
        let parameter = item.argument.filter(|(_, way)| *way != Way::Subclass);
        let Some((calls, (index, _))) = contract.calls_in(refused).zip(parameter) else { return false };
        // The port may refuse some other argument of that input too.
        let mut plainest = calls.clone();
        api.drop_optional(&mut plainest, &item.key, index);
        let mut others = with_other_arguments(api, &calls, &item.key);
        if plainest != calls {
            others.extend(with_other_arguments(api, &plainest, &item.key));
        }
        let requests = Vec::from_iter(others.iter().map(|calls| contract.request_for(calls)));
        let executions = self.executor.execute(&requests, &self.executor.client.limits());
        // Arguments are bound before a function runs, so one that rejects their values has taken them in that way.
        let is_of_binding = matches!(item.argument, Some((_, Way::ByPosition | Way::ByKeyword)));
        let has_taken =
            |end: &StepEnd| if is_of_binding { !end.is_refusal() } else { *end == StepEnd::Returned };
        let is_taken = others.iter().zip(executions).any(|(calls, execution)| {
            let Some(candidate) = execution.and_then(|execution| execution.candidate) else { return false };
            let ends = steps::ends(contract.codec.io, &candidate.outcome, calls.0.len());
            items::used(api, calls)
                .iter()
                .any(|(step, used)| used == item && ends.get(*step).is_some_and(has_taken))
        });
        if is_taken {
            self.gaps.accept(item);
        }
        is_taken
    }
}
