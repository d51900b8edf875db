//! Puts cases before the oracle and the candidates, and turns their answers into redacted results.

use std::sync::atomic::{AtomicIsize, Ordering::Relaxed};

use tribunal_bridge::protocol::Effect;
use tribunal_bridge::{Answer, Facts, FaultKind, MAX_OUTPUT, Outcome};

use super::blame::Blame;
use crate::codec::Conduct;
use crate::judge::{SecondLook, Verdict, Who, fault_stray_exit};
use crate::ops::excuse::CaseFailure;
use crate::report::{Attributed, CaseResult, CaseStatus, Detail, Extent};
use crate::suite::known_failures::{Entry, KnownFailures};
use crate::suite::{Case, Suite};
use crate::target::{Candidate, Target, batches};
use crate::util::{Result, escape, parallel};

/// How many failures of a run are replayed in a fresh process, to get their own stderr and to see whether
/// they depend on earlier cases. Each costs a start-up, so one that does not is dearer than one that does.
const REPLAY_BUDGET: isize = 200;
const COST_IF_IT_RECURS: isize = 20;

/// How many bytes of wrong outputs one batch holds back for those replays.
const REPLAY_BYTES: usize = MAX_OUTPUT / 4;

/// How many bytes of the oracle's differing outputs one batch holds while the candidates answer.
const ORACLE_BYTES: usize = 2 * MAX_OUTPUT;

/// Gives the command that runs a case again before a candidate.
pub type Rerun = Box<dyn Fn(&Case, &Target) -> String + Send + Sync>;

/// The oracle and the candidates of one suite, kept running between calls.
pub struct Checker {
    suite: Suite,
    pub(super) candidates: Vec<(Target, KnownFailures)>,
    /// It is dropped after the candidates, whose files are thus removed while its Python exits.
    pub(super) oracle: Option<Target>,
    rerun: Rerun,
    replay_budget: AtomicIsize,
    second_look: SecondLook,
    /// For each candidate, whether it can have a list of known failures.
    can_have_list: Vec<bool>,
    /// One for each candidate.
    blame: Vec<Blame>,
    /// Whether the failures will be written to those lists.
    pub(super) is_recording: bool,
}

impl Checker {
    /// With no oracle, only the frozen answers are replayed.
    pub fn new(
        suite: &Suite,
        oracle: Option<Target>,
        candidates: &[Candidate],
        rerun: Rerun,
    ) -> Result<Self> {
        let load = |candidate: &Candidate| {
            Ok((
                Target::candidate(suite, candidate)?,
                KnownFailures::load(suite, candidate.list_name(suite))?,
            ))
        };
        Ok(Self {
            suite: suite.clone(),
            candidates: candidates.iter().map(load).collect::<Result<_>>()?,
            oracle,
            rerun,
            replay_budget: REPLAY_BUDGET.into(),
            second_look: SecondLook::default(),
            can_have_list: candidates.iter().map(|candidate| candidate.list_name(suite).is_some()).collect(),
            blame: candidates.iter().map(|_| Blame::default()).collect(),
            is_recording: false,
        })
    }

    /// Sets the candidates' lists of known failures aside.
    pub fn excuse_nothing(&mut self) {
        self.candidates.iter_mut().for_each(|(_, known)| *known = KnownFailures::default());
        self.can_have_list.fill(false);
    }

    /// The list of known failures of the candidate with this index.
    pub fn known_failures(&self, column: usize) -> &KnownFailures {
        &self.candidates[column].1
    }

    /// What the oracle has loaded so far.
    pub fn oracle_facts(&self) -> Facts {
        self.oracle.as_ref().map(Target::facts).unwrap_or_default()
    }

    /// Gives what `keep` makes of each case's results, of which there is one for each candidate. That is done on the
    /// threads that judge. `progress` hears how many more are done.
    pub fn judge<T: Send>(
        &self,
        cases: &[&Case],
        progress: &(dyn Fn(usize) + Sync),
        keep: impl Fn(&Case, Vec<CaseResult>) -> T + Sync,
    ) -> Result<Vec<T>> {
        let jobs = self.suite.context.jobs;
        let lists = parallel::map(&batches(cases, jobs), jobs, |batch| {
            let results = self.judge_batch(batch, progress)?;
            Ok(Vec::from_iter(batch.iter().zip(results).map(|(case, results)| keep(case, results))))
        })?;
        let mut results = Vec::with_capacity(cases.len());
        results.extend(lists.into_iter().flatten());
        Ok(results)
    }

    fn judge_batch(
        &self,
        batch: &[&Case],
        progress: &(dyn Fn(usize) + Sync),
    ) -> Result<Vec<Vec<CaseResult>>> {
        let suite = &self.suite;
        // An output that is the frozen one is dropped at once, so memory does not grow with outputs.
        let (mut oracle_answers, mut room) = (vec![None; batch.len()], ORACLE_BYTES);
        let mut oracle_effects = vec![None; batch.len()];
        if let Some(oracle) = &self.oracle {
            let is_right = |index: usize, outcome: &Outcome| suite.is_right_or_excused(batch[index], outcome);
            self.ask(oracle, batch, is_right, |index, mut answer| {
                oracle_effects[index] = answer.effects.take().filter(|_| !batch[index].is_beyond_oracle());
                // An exception is kept for its class, which the frozen answer may not name.
                if answer.outcome.output().is_none() || !batch[index].agrees_with(&answer.outcome) {
                    oracle_answers[index] = Some(within(&mut room, answer));
                }
            })?;
        }
        let mut results: Vec<_> = batch.iter().map(|_| Vec::with_capacity(self.candidates.len())).collect();
        for (column, (candidate, known)) in self.candidates.iter().enumerate() {
            let is_right = |index: usize, outcome: &Outcome| {
                let oracle = oracle_answers[index].as_ref().map(|answer: &Answer| &answer.outcome);
                suite.is_right(batch[index], outcome)
                    && suite.verdict(batch[index], oracle, outcome) != Verdict::CandidateWrong
            };
            let expected = |index: usize| {
                let outcome = oracle_answers[index].as_ref().map(|answer| &answer.outcome);
                let outcome = outcome.or(batch[index].frozen.as_ref())?;
                Some(Conduct { outcome, effects: oracle_effects[index].as_deref() })
            };
            let mut take_in = |index: usize, answer: Answer, effects: Option<&[Effect]>| {
                let mut result =
                    self.result(column, batch[index], (oracle_answers[index].as_ref(), effects), &answer)?;
                self.set_status(known, batch[index], &mut result);
                if result.status != CaseStatus::Passed {
                    result.rerun = Some((self.rerun)(batch[index], candidate));
                }
                results[index].push(result);
                progress(usize::from(column + 1 == self.candidates.len()));
                Ok(())
            };
            let (mut waiting, mut taken_in) = (Vec::new(), Ok(()));
            self.ask(candidate, batch, is_right, |index, mut answer| {
                let expected = expected(index);
                expected.iter().for_each(|expected| fault_stray_exit(expected.outcome, &mut answer));
                // Each of these asks again, which cannot be done in the midst of a batch.
                if CaseFailure::may_look_back(suite, batch[index], &answer.outcome)
                    || Blame::may_ask(batch[index], &answer.outcome)
                    || expected.is_some_and(|oracle| suite.judge.has_other_effects(oracle, (&answer).into()))
                {
                    waiting.push((index, answer));
                } else if taken_in.is_ok() {
                    taken_in = take_in(index, answer, oracle_effects[index].as_deref());
                }
            })?;
            taken_in?;
            for (index, mut answer) in waiting {
                let mut effects = None;
                if let Some((oracle, expected)) = self.oracle.as_ref().zip(expected(index)) {
                    let ask = |who, process| {
                        (if who == Who::Oracle { oracle } else { candidate }).run_again(batch[index], process)
                    };
                    let sides = [expected, (&answer).into()];
                    [effects, answer.effects] = self.second_look.settle(&suite.judge, sides, ask)?;
                }
                take_in(index, answer, effects.as_deref())?;
            }
        }
        assert!(results.iter().all(|row| row.len() == self.candidates.len()), "a case was skipped");
        Ok(results)
    }

    /// Runs a batch, and then replays its first wrong answers alone. A replay in mid-batch would stop the clock
    /// for the requests in flight.
    fn ask(
        &self,
        target: &Target,
        batch: &[&Case],
        is_right: impl Fn(usize, &Outcome) -> bool,
        mut each: impl FnMut(usize, Answer),
    ) -> Result<()> {
        let (mut waiting, mut room) = (Vec::new(), REPLAY_BYTES);
        target.run_batch(batch, &mut |index, answer| {
            // A fault that broke the worker has been replayed by the bridge.
            let worker_survived = answer.outcome.fault_kind().is_none_or(FaultKind::spares_process);
            let is_wrong = batch[index].frozen.is_some() && !is_right(index, &answer.outcome);
            if is_wrong && worker_survived && room > 0 && self.replay_budget.load(Relaxed) > 0 {
                room = room.saturating_sub(answer.outcome.output().map_or(0, <[u8]>::len));
                waiting.push((index, answer));
            } else {
                each(index, answer);
            }
        })?;
        for (index, mut answer) in waiting {
            self.replay(target, batch[index], &mut answer)?;
            each(index, answer);
        }
        Ok(())
    }

    fn replay(&self, target: &Target, case: &Case, answer: &mut Answer) -> Result<()> {
        if self.replay_budget.fetch_sub(1, Relaxed) <= 0 {
            return Ok(());
        }
        let Some(alone) = target.run_alone(case)? else { return Ok(()) };
        let recurs = self.suite.judge.is_repeat(&answer.outcome, &alone.outcome);
        if recurs {
            self.replay_budget.fetch_sub(COST_IF_IT_RECURS, Relaxed);
            answer.log = alone.log;
        }
        answer.order_dependent = !recurs;
        Ok(())
    }

    /// `oracle_answer` is the oracle's, unless that is an output and the same bytes as the frozen one. Its
    /// `effects` are known in either case.
    fn result(
        &self,
        column: usize,
        case: &Case,
        (oracle_answer, effects): (Option<&Answer>, Option<&[Effect]>),
        answer: &Answer,
    ) -> Result<CaseResult> {
        let (suite, frozen) = (&self.suite, case.frozen.as_ref());
        let oracle = oracle_answer.map(|answer| &answer.outcome).or(frozen).filter(|_| self.oracle.is_some());
        let verdict = suite.verdict(case, oracle, &answer.outcome);
        let oracle_is_excused = case.is_beyond_oracle() && oracle.is_some() && !verdict.blames_suite();
        let oracle = oracle.filter(|_| !oracle_is_excused);
        let conduct = oracle.map(|outcome| Conduct { outcome, effects });
        let verdict = suite.judge.verdict_in_full(verdict, conduct, answer);
        let is_to_blame = |oracle: &&Answer| !oracle_is_excused && !suite.is_right(case, &oracle.outcome);
        let culprit = oracle_answer.filter(is_to_blame).unwrap_or(answer);
        let upheld = frozen.zip(oracle).filter(|_| verdict != Verdict::Pass);
        let upheld = upheld.and_then(|(frozen, oracle)| suite.judge.upheld(frozen, oracle));
        let sides = || {
            let log = oracle_answer.map_or(&[][..], |answer| &answer.log);
            let sides = [
                upheld.as_deref().or(frozen).map(|frozen| Attributed::outcome(Who::Frozen, frozen)),
                oracle.map(|outcome| Attributed { who: Who::Oracle, outcome, log, effects }),
                Some(Attributed::answer(Who::Candidate, answer)),
            ];
            Vec::from_iter(sides.into_iter().flatten())
        };
        let sides = if verdict == Verdict::Pass { Vec::new() } else { sides() };
        // A failure that is the suite's, or that comes and goes, says nothing that a list could hold.
        let can_be_listed = verdict != Verdict::Pass && !verdict.blames_suite() && !culprit.order_dependent;
        let (candidate, known) = &self.candidates[column];
        let mut failure = can_be_listed.then(|| CaseFailure::new(suite, known, case, &sides)).flatten();
        if let Some(failure) = &mut failure {
            failure.look_back(candidate, self.is_recording)?;
        }
        let has_wrong_steps = failure.as_ref().is_some_and(CaseFailure::has_wrong_steps);
        let mut at_fault = None;
        if verdict != Verdict::Pass {
            let wrong_step = failure.as_ref().and_then(CaseFailure::wrong_step);
            at_fault = self.blame[column].find(suite, candidate, case, &answer.outcome, wrong_step)?;
        }
        let detail = match &failure {
            Some(failure) => failure.detail(Extent::Excerpt, self.can_have_list[column]),
            None if verdict == Verdict::Pass => None,
            None => Detail::of_case(suite, case, &sides, Extent::Excerpt),
        };
        Ok(CaseResult {
            verdict: if has_wrong_steps { Verdict::CandidateWrong } else { verdict },
            // `set_status` decides this and the reason.
            status: CaseStatus::Failed,
            known_reason: None,
            fault: culprit.outcome.fault_kind().filter(|_| !has_wrong_steps),
            loosened: verdict == Verdict::Pass
                && (frozen
                    .is_some_and(|frozen| suite.judge.needs_loosening(frozen, oracle, &answer.outcome))
                    || conduct.is_some_and(|oracle| suite.judge.are_effects_loosened(oracle, answer.into()))),
            oracle_is_excused,
            order_dependent: culprit.order_dependent,
            failure: failure.as_ref().map(|failure| failure.failure),
            rules: failure.as_ref().map(CaseFailure::excusing_rules).unwrap_or_default(),
            rerun: None,
            at_fault,
            names: Vec::new(),
            detail: detail.map(Box::new),
            message: None,
        })
    }

    /// Sets the result's status by the list of known failures, and its reason if the case may be shown.
    pub fn set_status(&self, known: &KnownFailures, case: &Case, result: &mut CaseResult) {
        let entry = known.entry(case).filter(|entry| self.can_test(entry));
        let is_listed = entry.zip(result.failure).is_some_and(|(entry, failure)| entry.excuses(failure));
        let reasons = Vec::from_iter(
            result.rules.iter().filter_map(|index| Some(&known.rules.get(*index)?.reason[..])),
        );
        let reason = if reasons.is_empty() {
            entry.map(|entry| entry.reason.clone())
        } else {
            Some(reasons.join("; "))
        };
        result.known_reason = reason.filter(|_| self.suite.shows(case)).map(escape::prose);
        result.status = match entry {
            None if result.verdict == Verdict::Pass => CaseStatus::Passed,
            Some(_) if result.verdict == Verdict::Pass => CaseStatus::NewPass,
            _ if is_listed || !result.rules.is_empty() => CaseStatus::KnownFailure,
            _ => CaseStatus::Failed,
        };
    }

    /// Whether this run can tell if the failure that an entry stands for is still there.
    pub fn can_test(&self, entry: &Entry) -> bool {
        self.oracle.is_some() || !entry.needs_oracle()
    }
}

impl Drop for Checker {
    /// All the workers exit at once, and not one after another.
    fn drop(&mut self) {
        self.oracle.iter().chain(self.candidates.iter().map(|(target, _)| target)).for_each(Target::hang_up);
    }
}

/// An answer of the oracle's that can be held in what `room` is left. One that cannot still fails its case, as a fault.
fn within(room: &mut usize, mut answer: Answer) -> Answer {
    match room.checked_sub(answer.outcome.output().map_or(0, <[u8]>::len)) {
        Some(left) => *room = left,
        None => {
            let message = "it differs from the frozen answer, and too many large outputs do to keep them all";
            answer.outcome = Outcome::fault(FaultKind::TooMuchOutput, message);
        }
    }
    answer
}
