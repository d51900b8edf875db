//! Decides whether a list of known failures excuses a case, and if not, which difference is to be shown.

use std::collections::BTreeSet;

use tribunal_bridge::{FaultKind, Outcome, Request};

use crate::codec::steps::{Steps, first_results};
use crate::judge::Who;
use crate::report::{
    AnswerDifference, Attributed, Detail, Extent, Grain, apply_rules, only_effect_mismatches,
};
use crate::suite::known_failures::{Failure, KnownFailures};
use crate::suite::{Case, Suite};
use crate::target::Target;
use crate::util::Result;

/// A candidate's failure of one case, and what its list makes of that.
pub struct CaseFailure<'a> {
    suite: &'a Suite,
    known: &'a KnownFailures,
    case: &'a Case,
    /// The candidate is the last.
    sides: &'a [Attributed<'a>],
    /// What an entry must have, to excuse it.
    pub failure: Failure,
    /// The rules that excuse some of its differences.
    rules: BTreeSet<usize>,
    /// The first difference that no rule excuses.
    open: Option<AnswerDifference>,
    /// The index of the step that the first difference is in, even if a rule excuses that.
    first_step: Option<usize>,
    /// If the open one is in the steps before one with no answer: their number, and the frozen and the candidate's
    /// results.
    earlier: Option<(usize, [Outcome; 2])>,
}

impl<'a> CaseFailure<'a> {
    /// `None` if the case was never run. The candidate is the last of the sides.
    pub fn new(
        suite: &'a Suite,
        known: &'a KnownFailures,
        case: &'a Case,
        sides: &'a [Attributed<'a>],
    ) -> Option<Self> {
        let failure = failure_of(suite, &case.request.input, sides)?;
        let mut this = Self {
            suite,
            known,
            case,
            sides,
            failure,
            rules: BTreeSet::new(),
            open: None,
            first_step: None,
            earlier: None,
        };
        this.open = this.first_unexcused(sides);
        this.honour_former_fault();
        Some(this)
    }

    /// What excused the fault that 0.2.0 gave for a result still excuses that result, where the right answer
    /// holds nothing of the kind.
    fn honour_former_fault(&mut self) {
        let (io, entry) = (self.suite.judge.io, self.known.entry(self.case));
        if self.open.is_none() || (entry.is_none() && self.known.rules.is_empty()) {
            return;
        }
        let Some((frozen, candidate)) = self.case.frozen.as_ref().zip(self.sides.last()) else { return };
        let faults = io.former_faults(candidate.outcome);
        if faults.is_empty() || !io.former_faults(frozen).is_empty() {
            return;
        }
        let failure = Failure::Fault(FaultKind::BadOutput);
        if entry.is_some_and(|entry| entry.excuses(failure)) {
            self.failure = failure;
        } else if faults
            .into_iter()
            .any(|fault| self.first_unexcused(&earlier_sides(&[frozen.clone(), fault])).is_none())
        {
            self.open = None;
        }
    }

    /// Whether [`look_back`](Self::look_back) may ask the candidate, which it must not do in the midst of a
    /// batch.
    pub fn may_look_back(suite: &Suite, case: &Case, outcome: &Outcome) -> bool {
        !outcome.is_answer() && Steps::of(&suite.codec, &case.request.input).is_some()
    }

    /// A fault or an abstention in one step takes the results of the earlier steps with it. So that what
    /// excuses it does not excuse those too, the candidate is asked for them again. `will_be_listed` says
    /// that failures are being recorded.
    pub fn look_back(&mut self, candidate: &Target, will_be_listed: bool) -> Result<()> {
        let (Self { suite, case, .. }, outcome) = (&*self, self.sides[self.sides.len() - 1].outcome);
        let may_be_excused = will_be_listed || self.open.is_none() || self.known.entry(case).is_some();
        // A step that does not fit the port's types may be no fault at all, and a wrong one before it the only cause.
        if outcome.is_answer() || !(may_be_excused || outcome.if_refused().is_some()) {
            return Ok(());
        }
        let Some((steps, frozen)) = Steps::of(&suite.codec, &case.request.input).zip(case.frozen.as_ref())
        else {
            return Ok(());
        };
        let (is_costly, mut asked) =
            (outcome.fault_kind().is_some_and(|kind| !kind.spares_process()), Ok(()));
        let longest = steps.longest_answered(is_costly, |input| {
            let answer = candidate.run_part_of(case, &Request::new(input, case.request.options.clone()));
            let answer = answer.map_err(|error| asked = Err(error)).ok()?;
            first_results(&answer.outcome, usize::MAX)
        });
        asked?;
        let Some((count, actual)) = longest else { return Ok(()) };
        let judge = suite.judge.for_input(&case.request.input);
        let Some(expected) = first_results(frozen, count).filter(|it| !judge.agrees(it, &actual)) else {
            return Ok(());
        };
        let results = [expected, actual];
        if let Some(open) = self.first_unexcused(&earlier_sides(&results)) {
            self.failure = self.failure.after_wrong_steps(&self.case.request.input, &results[1]);
            (self.open, self.earlier) = (Some(open), Some((count, results)));
        }
        Ok(())
    }

    /// No rule applies to a hidden case, since one could be made to spell out its input.
    fn first_unexcused(&mut self, sides: &[Attributed<'_>]) -> Option<AnswerDifference> {
        let (Suite { judge, codec, .. }, input) = (self.suite, &self.case.request.input);
        let rules = if self.case.is_hidden() { &[][..] } else { &self.known.rules };
        let mut differences = AnswerDifference::all(judge, codec, sides, input, Grain::Edits);
        self.first_step = self.first_step.or(differences[0].step);
        let fault = sides.last().and_then(|side| side.outcome.fault_kind());
        self.rules.extend(apply_rules(rules, codec, input, fault, &mut differences));
        differences.into_iter().next()
    }

    /// Whether the case's entry excuses it.
    pub fn is_listed(&self) -> bool {
        self.known.entry(self.case).is_some_and(|entry| entry.excuses(self.failure))
    }

    /// The rules that between them excuse every difference, if it has no entry that does.
    pub fn excusing_rules(&self) -> Vec<usize> {
        self.rules.iter().copied().filter(|_| self.open.is_none() && !self.is_listed()).collect()
    }

    /// The index of the step whose result is shown as wrong. `None` if the trouble is that there is no answer.
    pub fn wrong_step(&self) -> Option<usize> {
        let step = self.open.as_ref().map_or(self.first_step, |open| open.step);
        // A difference of the whole answer is a lone exception, which the first step has raised.
        let has_results = self.has_wrong_steps() || self.sides.last()?.outcome.is_answer();
        has_results.then(|| step.unwrap_or(0))
    }

    /// Whether what is shown is a wrong answer to the first steps, in place of the fault or the abstention.
    pub fn has_wrong_steps(&self) -> bool {
        self.earlier.is_some()
    }

    /// It points at the first difference that no rule excuses. With `offers_rule`, it has the text of one
    /// that would.
    pub fn detail(&self, extent: Extent, offers_rule: bool) -> Option<Detail> {
        let earlier = self.earlier.as_ref().map(|(_, results)| earlier_sides(results));
        let sides = earlier.as_ref().map_or(self.sides, |sides| sides);
        let mut detail = Detail::of_case(self.suite, self.case, sides, extent)?;
        detail.steps_shown = self.earlier.as_ref().map(|(count, _)| *count);
        if let Some(open) = self.open.as_ref().filter(|_| !self.is_listed()) {
            if !self.rules.is_empty() {
                detail.point_at(self.suite, &self.case.request, open);
            }
            if offers_rule && !self.case.is_hidden() {
                detail.offer_rule(open, sides[sides.len() - 1].outcome.fault_kind());
            }
        }
        Some(detail)
    }
}

/// How the candidate, which is the last of the sides, fails. `None` if it was never run.
pub fn failure_of(suite: &Suite, input: &[u8], sides: &[Attributed<'_>]) -> Option<Failure> {
    match only_effect_mismatches(&suite.judge.for_input(input), sides) {
        Some(mismatches) => Some(Failure::of_effects(input, &mismatches)),
        None => Failure::of(input, sides.last()?.outcome),
    }
}

fn earlier_sides([expected, actual]: &[Outcome; 2]) -> [Attributed<'_>; 2] {
    [Attributed::outcome(Who::Frozen, expected), Attributed::outcome(Who::Candidate, actual)]
}
