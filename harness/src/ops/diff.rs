//! `diff`: compares the oracle with candidates on one case in full, or on inputs that have no frozen answer.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use tribunal_bridge::{Answer, Request};

use crate::judge::{Agreement, Process, SecondLook, Verdict, Who, fault_stray_exit};
use crate::report::{
    Attributed, CandidateDiff, CaseDiff, CaseReport, Detail, DiffReport, Extent, InputDiff, Problem,
    only_effect_mismatches,
};
use crate::suite::known_failures::Failure;
use crate::suite::lock::Corpus;
use crate::suite::{Case, Suite, select};
use crate::target::{Candidate, Target};
use crate::util::{Error, Result, Status, escape, parallel, refuse};

/// How many inputs go to an implementation at once. They are few, because two answers to each are held.
const BATCH: usize = 32;

/// What to compare the answers to.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Subject {
    /// The case with this id, or with an id that ends so.
    Case(String),
    /// Inputs, each with a name for the report.
    Inputs(Vec<(String, Request)>),
}

/// Whose answers to compare, and how much of them to keep.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct DiffOptions {
    /// With none, the suite's first candidate is compared.
    pub candidates: Vec<Candidate>,
    /// How much of each input, output and log the report keeps.
    pub extent: Extent,
}

/// Puts the answers side by side.
///
/// ```no_run
/// use tribunal::ops::{DiffOptions, Subject, diff};
///
/// let suite = tribunal::Suite::open("suite")?;
/// let inputs = vec![("greeting".to_owned(), tribunal::Request::new(*b"hello", suite.options().clone()))];
/// let report = diff(&suite, &Subject::Inputs(inputs), &DiffOptions::default())?;
/// assert_eq!(report.candidates[0].inputs[0].agreement, tribunal::Agreement::Same);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn diff(suite: &Suite, subject: &Subject, options: &DiffOptions) -> Result<DiffReport> {
    let suite = &suite.ready()?;
    let corpus = Corpus::load(suite, None)?;
    let (case, inputs) = match subject {
        Subject::Case(name) => (Some(select::one(&corpus.cases, name, suite.context.reveal)?), &[][..]),
        Subject::Inputs(inputs) => (None, &inputs[..]),
    };
    let inputs = inputs.iter().map(|(name, request)| Ok((name.clone(), suite.admit(name, request)?)));
    let inputs = &inputs.collect::<Result<Vec<_>>>()?;
    let mut candidates = Candidate::chosen(&options.candidates, suite);
    let mut report = DiffReport {
        loosening: suite.loosening(),
        has_oracle: suite.config.has_oracle(),
        ..DiffReport::default()
    };
    let reference = match case {
        _ if report.has_oracle => Some((Who::Oracle, Target::oracle(suite)?)),
        Some(_) => None,
        None if candidates.len() > 1 => Some((Who::First, Target::candidate(suite, &candidates.remove(0))?)),
        None => refuse!(
            "the suite {} has no oracle, so give several candidates to compare on an input, as --all does",
            suite.name
        ),
    };
    report.first = reference.as_ref().filter(|_| !report.has_oracle).map(|(_, target)| target.name.clone());
    let compare = |candidate: &Candidate| {
        let candidate = Target::candidate(suite, candidate)?;
        let differ = Differ {
            suite,
            reference: reference.as_ref(),
            candidate: &candidate,
            extent: options.extent,
            loosened: 0.into(),
            second_look: SecondLook::default(),
        };
        let case = case.map(|case| differ.case(case)).transpose()?;
        let compared = differ.inputs(inputs)?;
        let result = CandidateDiff {
            name: candidate.name.clone(),
            case,
            loosened: differ.loosened.into_inner(),
            inputs: compared,
        };
        let is_void = result.case.is_none() && result.count(Agreement::PassedOver) == inputs.len();
        report.candidates.push(result);
        if is_void {
            refuse!("no comparison was made: the oracle abstained on every input, or could not decode it");
        }
        Ok(())
    };
    let result = candidates.iter().try_for_each(compare);
    match result.and_then(|()| corpus.lock.require(suite)) {
        Err(error) if report.candidates.is_empty() => return Err(error),
        result => report.problems.extend(result.err().map(Problem::from)),
    }
    Ok(report)
}

impl DiffReport {
    /// A difference is a finding.
    pub fn status(&self) -> Status {
        let verdicts = || self.candidates.iter().flat_map(|it| &it.case).map(|case| case.verdict);
        let differs = verdicts().any(|verdict| verdict != Verdict::Pass)
            || self.candidates.iter().any(|it| it.count(Agreement::Different) > 0);
        let distrust = Status::Untrusted.when(verdicts().any(Verdict::blames_suite));
        Problem::worst(&self.problems).max(distrust).max(Status::Finding.when(differs))
    }
}

struct Differ<'a> {
    suite: &'a Suite,
    /// The oracle. For inputs in a suite that has none, it is the first candidate.
    reference: Option<&'a (Who, Target)>,
    candidate: &'a Target,
    extent: Extent,
    loosened: AtomicUsize,
    second_look: SecondLook,
}

impl Differ<'_> {
    /// What tells a wrong outcome from other candidates' wrong ones.
    fn failure(&self, request: &Request, sides: &[Attributed<'_>]) -> Option<Failure> {
        let judge = self.suite.judge.for_input(&request.input);
        match only_effect_mismatches(&judge, sides) {
            Some(mismatches) => Some(Failure::of_effects(&request.input, &mismatches)),
            None => Failure::of(&request.input, &judge.normalized(sides.last()?.outcome)),
        }
    }

    fn count_if_loosened(&self, request: &Request, oracle: &Answer, candidate: &Answer) {
        let judge = self.suite.judge.for_input(&request.input);
        let is_loosened = judge.is_loosened_in_full(oracle, candidate)
            && judge.agreement_in_full(oracle, candidate) == Agreement::Same;
        self.loosened.fetch_add(usize::from(is_loosened), Relaxed);
    }

    /// Makes two answers ready to compare. `ask` is given the side to ask again.
    fn settle(
        &self,
        [oracle, candidate]: [&mut Answer; 2],
        ask: impl Fn(&Target, Process) -> Result<Vec<Answer>>,
    ) -> Result<()> {
        let Some((_, reference)) = self.reference else { return Ok(()) };
        fault_stray_exit(&oracle.outcome, candidate);
        self.second_look.settle_answers(&self.suite.judge, [oracle, candidate], |who, process| {
            ask(if who == Who::Oracle { reference } else { self.candidate }, process)
        })
    }

    fn case(&self, case: &Case) -> Result<CaseDiff> {
        let ask =
            |target: &Target| Ok::<_, Error>(target.run_cases(&[case], 1, |_, answer| answer)?.remove(0));
        let (mut oracle, mut candidate) =
            (self.reference.map(|(_, oracle)| ask(oracle)).transpose()?, ask(self.candidate)?);
        if let Some(oracle) = &mut oracle {
            oracle.effects.take_if(|_| case.is_beyond_oracle());
            self.settle([oracle, &mut candidate], |target, process| target.run_again(case, process))?;
        }
        if let Some(frozen) = case.frozen.clone() {
            let effects = oracle.as_ref().and_then(|oracle| oracle.effects.clone());
            if oracle.is_none() {
                fault_stray_exit(&frozen, &mut candidate);
            }
            self.count_if_loosened(&case.request, &Answer { effects, ..frozen.into() }, &candidate);
        }
        let frozen = case.frozen.iter().map(|frozen| Attributed::outcome(Who::Frozen, frozen));
        let others = oracle.iter().map(|it| Attributed::answer(Who::Oracle, it));
        let sides =
            Vec::from_iter(frozen.chain(others).chain([Attributed::answer(Who::Candidate, &candidate)]));
        let verdict = self.suite.verdict(case, oracle.as_ref().map(|it| &it.outcome), &candidate.outcome);
        let verdict = self.suite.judge.verdict_in_full(verdict, oracle.as_ref().map(Into::into), &candidate);
        Ok(CaseDiff {
            case: CaseReport::new(self.suite, case, Vec::new()),
            verdict,
            oracle_is_excused: case.is_beyond_oracle() && !verdict.blames_suite(),
            failure: (verdict != Verdict::Pass).then(|| self.failure(&case.request, &sides)).flatten(),
            detail: Detail::of_case(self.suite, case, &sides, self.extent),
        })
    }

    fn inputs(&self, inputs: &[(String, Request)]) -> Result<Vec<InputDiff>> {
        let (suite, jobs) = (self.suite, self.suite.context.jobs);
        let Some((who, reference)) = self.reference else { return Ok(Vec::new()) };
        let compare =
            |((name, request), (mut oracle, mut candidate)): (&(String, Request), (Answer, Answer))| {
                self.settle([&mut oracle, &mut candidate], |target, process| {
                    target.run_request_again(request, process)
                })?;
                let agreement = suite.judge.for_input(&request.input).agreement_in_full(&oracle, &candidate);
                self.count_if_loosened(request, &oracle, &candidate);
                let sides =
                    [Attributed::answer(*who, &oracle), Attributed::answer(Who::Candidate, &candidate)];
                let is_shown = inputs.len() == 1 || agreement == Agreement::Different;
                let detail = is_shown.then(|| Detail::new(suite, request, &sides, self.extent));
                let failure =
                    (agreement == Agreement::Different).then(|| self.failure(request, &sides)).flatten();
                Ok(InputDiff { name: escape::prose(name), agreement, failure, detail })
            };
        let batches: Vec<_> = inputs.chunks(parallel::batch_size(inputs.len(), jobs).min(BATCH)).collect();
        let lists = parallel::map(&batches, jobs, |batch| {
            suite.context.cancel.check()?;
            let requests: Vec<_> = batch.iter().map(|(_, request)| request.clone()).collect();
            let answers = reference.run_all(&requests)?.into_iter().zip(self.candidate.run_all(&requests)?);
            batch.iter().zip(answers).map(compare).collect::<Result<Vec<_>>>()
        })?;
        Ok(lists.into_iter().flatten().collect())
    }
}
