//! What is already known of a candidate before a search: the cases that it fails, and what excuses a failure.

use std::collections::{BTreeSet, HashMap, HashSet};

use tribunal_bridge::{Answer, FaultKind, Request};

use crate::fuzz::{Excuses, Pair};
use crate::judge::{Who, fault_stray_exit};
use crate::ops::excuse::{CaseFailure, failure_of};
use crate::report::{AnswerDifference, Attributed, Extent, FailingCase, apply_rules};
use crate::suite::known_failures::{Failure, KnownFailures};
use crate::suite::{Case, Suite};
use crate::target::Target;
use crate::util::{Result, Stop};

/// How many cases the candidate is given between two looks at the clock.
const BATCH: usize = 256;

/// A candidate's list of known failures, as it applies to any input.
pub struct Known<'a> {
    suite: &'a Suite,
    pub list: KnownFailures,
    /// Whether the candidate has a name, without which it can have no list.
    pub can_have_list: bool,
    /// The published cases that have an entry, in order.
    listed: Vec<&'a Case>,
    by_request: HashMap<&'a Request, &'a Case>,
    /// How the candidate has failed the cases that their entries were seen to excuse.
    pub seen: HashMap<Request, Failure>,
}

impl<'a> Known<'a> {
    pub fn load(suite: &'a Suite, name: Option<&str>, published: &[&'a Case]) -> Result<Self> {
        let list = KnownFailures::load(suite, name)?;
        let listed: Vec<_> = published.iter().copied().filter(|case| list.entry(case).is_some()).collect();
        let by_request = listed.iter().map(|case| (&case.request, *case)).collect();
        Ok(Self { suite, list, can_have_list: name.is_some(), listed, by_request, seen: HashMap::new() })
    }

    pub fn requests(&self) -> Vec<&'a Request> {
        self.listed.iter().map(|case| &case.request).collect()
    }

    /// Whether rules excuse a wrong answer to a case that is frozen as a rejection. They may match the words of the
    /// oracle's message, which are not frozen.
    fn excuses_beside(&self, oracle: &Target, case: &Case, answer: &Answer) -> Result<bool> {
        let frozen =
            case.frozen.as_ref().filter(|frozen| frozen.is_rejection() && answer.outcome.is_answer());
        let Some(frozen) = frozen.filter(|_| !self.list.rules.is_empty()) else { return Ok(false) };
        let live = oracle.run_part_of(case, &case.request)?;
        let sides = [
            Attributed::outcome(Who::Frozen, frozen),
            Attributed::outcome(Who::Oracle, &live.outcome),
            Attributed::answer(Who::Candidate, answer),
        ];
        let failure = CaseFailure::new(self.suite, &self.list, case, &sides);
        Ok(self.suite.is_right(case, &live.outcome)
            && failure.is_some_and(|failure| !failure.excusing_rules().is_empty()))
    }

    /// `None` if there is nothing that could excuse an input.
    pub fn excuses(&self) -> Option<&dyn Excuses> {
        (!self.listed.is_empty() || !self.list.rules.is_empty()).then_some(self)
    }
}

/// A fault of the oracle's is not the candidate's to excuse. A result that cannot be written is only our own limit.
pub fn can_be_excused(oracle: &Answer) -> bool {
    oracle.outcome.fault_kind().is_none_or(|kind| kind == FaultKind::BadOutput)
}

fn failure(suite: &Suite, request: &Request, answers: &Pair<Answer>) -> Option<Failure> {
    failure_of(suite, &request.input, &answers.attributed(Who::Candidate))
        .filter(|_| can_be_excused(&answers.oracle))
}

impl Excuses for Known<'_> {
    fn is_listed(&self, request: &Request, answers: &Pair<Answer>) -> bool {
        let Some(case) = self.by_request.get(request) else { return false };
        failure(self.suite, request, answers).is_some_and(|failure| {
            // An entry may also stand for the steps before a fault, and those are not at hand here.
            if CaseFailure::may_look_back(self.suite, case, &answers.candidate.outcome) {
                return self.seen.get(request) == Some(&failure);
            }
            self.list.entry(case).is_some_and(|entry| entry.excuses(failure))
        })
    }

    fn apply_rules(
        &self,
        request: &Request,
        answers: &Pair<Answer>,
        differences: &mut Vec<AnswerDifference>,
    ) -> BTreeSet<usize> {
        let rules = if failure(self.suite, request, answers).is_some() { &self.list.rules[..] } else { &[] };
        apply_rules(
            rules,
            &self.suite.codec,
            &request.input,
            answers.candidate.outcome.fault_kind(),
            differences,
        )
    }
}

/// The cases that a candidate fails with no excuse.
#[derive(Default)]
pub struct Failing {
    pub cases: Vec<FailingCase>,
    requests: HashSet<Request>,
    /// How many cases there was no time for.
    pub not_run: usize,
    extent: Extent,
}

impl Failing {
    /// An error ends it and is left with the stop. The search then meets the same error, and reports it.
    pub fn find(
        suite: &Suite,
        sides: &Pair<Target>,
        known: &mut Known<'_>,
        cases: &[&Case],
        stop: &Stop,
        extent: Extent,
    ) -> Self {
        let (cases, mut failing) = (
            Vec::from_iter(cases.iter().copied().filter(|case| case.frozen.is_some())),
            Self { extent, ..Self::default() },
        );
        failing.not_run = cases.len();
        for batch in cases.chunks(BATCH) {
            let mut answers = Vec::new();
            let result = stop.attempt(|| {
                sides.candidate.run_batch(batch, &mut |index, answer| answers.push((index, answer)))
            });
            answers.sort_by_key(|(index, _)| *index);
            let is_cut_short =
                answers.iter().any(|(_, answer)| answer.outcome.fault_kind() == Some(FaultKind::NotRun));
            for (index, answer) in answers {
                stop.attempt(|| failing.judge(suite, sides, known, batch[index], answer));
            }
            if result.is_none() || is_cut_short {
                break;
            }
        }
        failing
    }

    fn judge(
        &mut self,
        suite: &Suite,
        Pair { oracle, candidate }: &Pair<Target>,
        known: &mut Known<'_>,
        case: &Case,
        mut answer: Answer,
    ) -> Result<()> {
        case.frozen.iter().for_each(|frozen| fault_stray_exit(frozen, &mut answer));
        let has_run = answer.outcome.fault_kind() != Some(FaultKind::NotRun);
        let is_wrong = has_run && !suite.is_right(case, &answer.outcome);
        if let Some(frozen) = case.frozen.as_ref().filter(|_| is_wrong) {
            let sides =
                [Attributed::outcome(Who::Frozen, frozen), Attributed::answer(Who::Candidate, &answer)];
            let mut failure = CaseFailure::new(suite, &known.list, case, &sides).expect("the case has run");
            let whole = failure.failure;
            failure.look_back(candidate, false)?;
            if failure.is_listed() {
                known.seen.insert(case.request.clone(), whole);
            } else if failure.excusing_rules().is_empty() && !known.excuses_beside(oracle, case, &answer)? {
                self.cases.push(FailingCase {
                    id: case.id.clone(),
                    detail: failure.detail(self.extent, known.can_have_list),
                });
                self.requests.insert(case.request.clone());
            }
        }
        self.not_run -= usize::from(has_run);
        Ok(())
    }

    pub fn has(&self, request: &Request) -> bool {
        self.requests.contains(request)
    }
}
