//! What triage and shrinking use of a search, and how they turn two answers into a finding.

use std::collections::{BTreeSet, HashSet};

use tribunal_bridge::{Answer, Request};

use super::answers::{is_hang, kills};
use super::api::Api;
use super::cause::{Cause, Traits};
use super::contract::Contract;
use super::dictionary::Dictionary;
use super::executor::Executor;
use super::feedback::Feedback;
use super::finding::Finding;
use super::input::{Body, Input};
use super::needs::{Contents, Needs};
use super::plan::{Excuses, Pair};
use crate::codec::steps::Steps;
use crate::judge::Who;
use crate::report::{AnswerDifference, Grain};

/// The parts of a search that triage reads, and does not change.
#[derive(Clone, Copy)]
pub struct Parts<'a> {
    pub contract: &'a Contract<'a>,
    pub api: &'a Api,
    pub dictionary: &'a Dictionary,
    pub executor: &'a Executor<'a>,
    pub feedback: &'a Feedback,
    pub excuses: Option<&'a dyn Excuses>,
    pub stops_at_first: bool,
    /// Whether some input has been passed over for a side effect that may be the oracle's too.
    pub has_passed_over_stops: bool,
}

impl Parts<'_> {
    /// The finding for the first difference that no rule excuses, if there is one, and the rules that excuse
    /// others.
    pub fn finding(
        &self,
        request: Request,
        answers: Pair<Answer>,
        found_at: u64,
    ) -> (Option<Finding>, BTreeSet<usize>) {
        let (Contract { judge, codec, .. }, sides) = (self.contract, answers.attributed(Who::Candidate));
        // The changes in a text are told apart only where one of them may be excused.
        let grain = if self.excuses.is_some() { Grain::Edits } else { Grain::Texts };
        let mut all = AnswerDifference::all(judge, codec, &sides, &request.input, grain);
        let rules = self.excuses.map(|it| it.apply_rules(&request, &answers, &mut all)).unwrap_or_default();
        let mut places = HashSet::new();
        all.retain(|difference| places.insert(difference.place.clone()));
        let differences =
            Vec::from_iter(all.into_iter().map(|difference| (difference.kind, difference.place)));
        let Some((symptom, place)) = differences.first().cloned() else { return (None, rules) };
        let (input, path) = (self.input(&request), self.feedback.marker.path(&answers.oracle));
        let (traits, contents) = (Traits::of(&input), Contents::of(&input));
        let cause = Cause { symptom, place, path, traits, contents, needs: Needs::default() };
        let calls = input.calls().iter().flat_map(|calls| calls.names()).map(str::to_owned).collect();
        let differences = differences.into();
        (
            Some(Finding {
                request,
                answers,
                found_at,
                is_shrunk: false,
                is_repeatable: true,
                gap: None,
                is_repeat: false,
                also_in: Vec::new(),
                calls,
                cause,
                differences,
            }),
            rules,
        )
    }

    pub fn input(&self, request: &Request) -> Input {
        let raw = || Input { body: Body::Raw(request.input.to_vec()), options: request.options.clone() };
        Input::read(self.contract, request, self.api.json.is_some()).unwrap_or_else(raw)
    }

    pub fn is_listed(&self, request: &Request, answers: &Pair<Answer>) -> bool {
        self.excuses.is_some_and(|excuses| excuses.is_listed(request, answers))
    }

    /// Where the candidate has no answer to some step: the steps before that one, if the two differ on those.
    pub fn earlier_steps(
        &self,
        request: &Request,
        answers: &Pair<Answer>,
    ) -> Option<(Request, Pair<Answer>)> {
        let candidate = Some(&answers.candidate).filter(|it| !it.outcome.is_answer() && !is_hang(it))?;
        let steps = Steps::of(self.contract.codec, &request.input)?;
        let (_, (request, execution)) = steps.longest_answered(kills(candidate), |input| {
            let request = Request::new(input, request.options.clone());
            let limits = self.executor.client.limits();
            let execution = self.executor.execute(std::slice::from_ref(&request), &limits).pop()??;
            execution.candidate.as_ref()?.outcome.is_answer().then_some((request, execution))
        })?;
        Some((request, execution.into_difference()?))
    }
}
