//! What is already known of a candidate before a search: the cases that it fails, and what excuses a failure.

use std::collections::{HashMap, HashSet};

use tribunal_bridge::{Answer, FaultKind, Request};

use crate::fuzz::Pair;
use crate::judge::{Excuse, Who};
use crate::report::{Attributed, Detail, Extent, FailingCase, Symptom};
use crate::suite::known_failures::{Failure, KnownFailures};
use crate::suite::{Case, CaseId, Suite};
use crate::target::Target;
use crate::util::Stop;

/// How many cases the candidate is given between two looks at the clock.
const BATCH: usize = 256;

/// A candidate's list of known failures, as it applies to any input.
pub struct Known<'a> {
    suite: &'a Suite,
    pub list: KnownFailures,
    /// The published cases that have an entry, in order.
    listed: Vec<&'a Case>,
    by_request: HashMap<&'a Request, &'a Case>,
}

impl<'a> Known<'a> {
    pub fn new(suite: &'a Suite, list: KnownFailures, published: &[&'a Case]) -> Self {
        let listed: Vec<_> = published.iter().copied().filter(|case| list.entry(case).is_some()).collect();
        Self { suite, list, by_request: listed.iter().map(|case| (&case.request, *case)).collect(), listed }
    }

    pub fn requests(&self) -> Vec<&'a Request> {
        self.listed.iter().map(|case| &case.request).collect()
    }

    /// A fault of the oracle's is never the candidate's to excuse.
    pub fn excuse(&self, request: &Request, answers: &Pair<Answer>) -> Option<Excuse> {
        let failure = Failure::of(&request.input, &answers.candidate.outcome)
            .filter(|_| answers.oracle.outcome.fault_kind().is_none())?;
        let sides = answers.attributed(Who::Candidate);
        let symptom = || Some(Symptom::of(&self.suite.judge, &sides, &request.input).to_string());
        self.list.excuse(self.by_request.get(request).copied(), &request.input, failure, symptom)
    }
}

/// The cases that a candidate fails with no excuse.
#[derive(Default)]
pub struct Failing {
    pub cases: Vec<FailingCase>,
    ids: HashSet<CaseId>,
    /// How many cases there was no time for.
    pub not_run: usize,
}

impl Failing {
    /// An error ends it and is left with the stop. The search then meets the same error, and reports it.
    pub fn find(suite: &Suite, candidate: &Target, known: &Known<'_>, cases: &[&Case], stop: &Stop) -> Self {
        let (cases, mut failing) =
            (Vec::from_iter(cases.iter().copied().filter(|case| case.frozen.is_some())), Self::default());
        failing.not_run = cases.len();
        for batch in cases.chunks(BATCH) {
            let mut answers = Vec::new();
            let result = stop
                .attempt(|| candidate.run_batch(batch, &mut |index, answer| answers.push((index, answer))));
            answers.sort_by_key(|(index, _)| *index);
            let is_cut_short =
                answers.iter().any(|(_, answer)| answer.outcome.fault_kind() == Some(FaultKind::NotRun));
            answers.into_iter().for_each(|(index, answer)| failing.judge(suite, known, batch[index], answer));
            if result.is_none() || is_cut_short {
                break;
            }
        }
        failing
    }

    fn judge(&mut self, suite: &Suite, known: &Known<'_>, case: &Case, candidate: Answer) {
        let has_run = candidate.outcome.fault_kind() != Some(FaultKind::NotRun);
        self.not_run -= usize::from(has_run);
        let is_wrong = has_run && !suite.is_right(case, &candidate.outcome);
        let Some(frozen) = case.frozen.as_ref().filter(|_| is_wrong) else { return };
        let answers = Pair { oracle: frozen.clone().into(), candidate };
        if known.excuse(&case.request, &answers).is_none() {
            let sides = [
                Attributed::outcome(Who::Frozen, frozen),
                Attributed::answer(Who::Candidate, &answers.candidate),
            ];
            self.cases.push(FailingCase {
                id: case.id.clone(),
                detail: Detail::of_case(suite, case, &sides, Extent::Excerpt),
            });
            self.ids.insert(case.id.clone());
        }
    }

    pub fn has(&self, case: &Case) -> bool {
        self.ids.contains(&case.id)
    }
}
