//! `add`: adds cases with their answers from the oracle, and says what they show.

use tribunal_bridge::Answer;

use super::controls::try_controls;
use super::curate::{NewCase, OnObjection, Pending, Placement};
use crate::judge::{SecondLook, Verdict, Who, fault_stray_exit};
use crate::report::{AddReport, Addition, Attributed, CandidateResult, ControlsCaught, Detail, Extent};
use crate::suite::{Case, Control, Suite, Zone};
use crate::target::{Candidate, Target};
use crate::util::{Error, Result, Status, escape, refuse};

/// Where new cases go, and who is tried on them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AddOptions {
    /// The name of the manifest to add to, which is made if need be. The default is `added`.
    pub manifest: String,
    /// Whether the cases are published or hidden.
    pub zone: Zone,
    /// Candidates to try on the new cases, which must run. With none, the suite's first is tried if it can be.
    pub candidates: Vec<Candidate>,
}

impl Default for AddOptions {
    fn default() -> Self {
        Self { manifest: "added".to_owned(), zone: Zone::Published, candidates: Vec::new() }
    }
}

/// Adds cases to a suite and to its lock. Of several, those that cannot be added are left out, and the report says why.
///
/// ```no_run
/// use tribunal::ops::{AddOptions, NewCase, add};
///
/// let suite = tribunal::Suite::open("suite")?;
/// let case = NewCase::new("empty", tribunal::Request::new(*b"", suite.options().clone()));
/// let report = add(&suite, vec![case], &AddOptions::default())?;
/// assert_eq!(report.status(), tribunal::Status::Success);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn add(suite: &Suite, cases: Vec<NewCase>, options: &AddOptions) -> Result<AddReport> {
    let suite = &suite.ready()?;
    let mut report = AddReport::default();
    let (manifest, zone) = (options.manifest.as_str(), options.zone);
    let on_objection = if cases.len() > 1 { OnObjection::LeaveOut } else { OnObjection::WriteNothing };
    let placement = Placement { manifest, zone, may_repeat: |_| true, on_objection };
    let pending = match Pending::prepare(suite, cases, placement)? {
        Ok(pending) => pending,
        Err(objections) => {
            return Ok(AddReport { addition: Addition { objections, ..report.addition }, ..report });
        }
    };
    let cases: Vec<_> = pending.cases.iter().collect();
    let Addition { repeats, left_out, invalid, .. } = &pending.addition;
    match (&cases[..], repeats.first()) {
        ([], _) if !left_out.is_empty() || !invalid.is_empty() => {
            return Ok(AddReport { addition: pending.commit()?, ..report });
        }
        ([], Some(repeat)) => return Err(Error::Duplicate { case: repeat.of.to_string() }),
        ([], None) => refuse!("there is no case to add"),
        ([case @ Case { frozen: Some(answer), .. }], _) => {
            report.detail =
                Detail::of_case(suite, case, &[Attributed::outcome(Who::Answer, answer)], Extent::Excerpt);
        }
        _ => {}
    }
    // A candidate that was asked for must run. The suite's own may well be broken while cases are added.
    for candidate in &Candidate::spelled_out(&options.candidates, suite) {
        report.candidates.push(Ok(try_candidate(suite, candidate, &pending)?));
    }
    let in_words = |error: Error| escape::lines(error.to_string());
    if options.candidates.is_empty() && !suite.config.candidates.is_empty() {
        match try_candidate(suite, &Candidate::default(), &pending) {
            // The answers would be the candidate's own.
            Err(error @ Error::Implementation { cause: tribunal_bridge::Error::ServesOracle, .. }) => {
                return Err(error);
            }
            result => report.candidates.push(result.map_err(in_words)),
        }
    }
    report.controls = controls_caught(suite, &cases).map_err(in_words).transpose();
    suite.context.cancel.check()?;
    Ok(AddReport { addition: pending.commit()?, ..report })
}

impl AddReport {
    /// A candidate that differs on a new case is no finding: that is often why the case is added. An input that was
    /// left out has the status that it would have had alone.
    pub fn status(&self) -> Status {
        let Addition { left_out, invalid, .. } = &self.addition;
        self.addition
            .status()
            .max(Status::Untrusted.when(!left_out.is_empty()))
            .max(Status::CannotRun.when(!invalid.is_empty()))
    }
}

fn try_candidate(suite: &Suite, candidate: &Candidate, pending: &Pending) -> Result<CandidateResult> {
    let candidate = Target::candidate(suite, candidate)?;
    let expected = |case: &Case| {
        let outcome = pending.oracle_outcomes.get(&case.id).or(case.frozen.as_ref())?.clone();
        Some(Answer { effects: pending.oracle_effects.get(&case.id).cloned(), ..outcome.into() })
    };
    let verdict = |case: &Case, oracle: &Answer, answer: &Answer| {
        let verdict = suite.verdict(case, pending.oracle_outcomes.get(&case.id), &answer.outcome);
        suite.judge.verdict_in_full(verdict, Some(oracle.into()), answer)
    };
    let describe = |case: &Case, oracle: &Answer, answer: &Answer| {
        let frozen = case.frozen.as_ref().filter(|_| verdict(case, oracle, answer) != Verdict::Pass)?;
        // A candidate that gives a pinned answer can still raise another class than the oracle does.
        let is_pinned = case.pinned && (case.is_beyond_oracle() || !suite.is_right(case, &answer.outcome));
        let expected = if is_pinned {
            Attributed::outcome(Who::Pinned, frozen)
        } else {
            Attributed::answer(Who::Oracle, oracle)
        };
        let sides = [expected, Attributed::answer(Who::Candidate, answer)];
        Some((case.id.clone(), Detail::of_case(suite, case, &sides, Extent::Excerpt)))
    };
    // An error holds the answers whose effects differ. They need a second look, which must wait for the rest.
    let results =
        candidate.run_cases(&Vec::from_iter(&pending.cases), suite.context.jobs, |case, mut answer| {
            let Some(oracle) = expected(case) else { return Ok(None) };
            fault_stray_exit(&oracle.outcome, &mut answer);
            if suite.judge.has_other_effects((&oracle).into(), (&answer).into()) {
                return Err(Box::new([oracle, answer]));
            }
            Ok(describe(case, &oracle, &answer))
        })?;
    let oracle = results.iter().any(Result::is_err).then(|| Target::unlocked_oracle(suite)).transpose()?;
    let (second_look, mut differences) = (SecondLook::default(), Vec::new());
    for (case, result) in pending.cases.iter().zip(results) {
        differences.extend(match result {
            Ok(difference) => difference,
            Err(mut answers) => {
                second_look.settle_answers(&suite.judge, answers.each_mut(), |who, process| {
                    oracle
                        .as_ref()
                        .filter(|_| who == Who::Oracle)
                        .unwrap_or(&candidate)
                        .run_again(case, process)
                })?;
                describe(case, &answers[0], &answers[1])
            }
        });
    }
    let (differing, details): (Vec<_>, Vec<_>) = differences.into_iter().unzip();
    Ok(CandidateResult { name: candidate.name, differing, detail: details.into_iter().next().flatten() })
}

fn controls_caught(suite: &Suite, cases: &[&Case]) -> Result<Option<ControlsCaught>> {
    let controls = Vec::from_iter(Control::names(suite)?.into_iter().map(Candidate::control));
    let results = try_controls(suite, &controls, cases, |_, result| result)?;
    let caught =
        results.into_iter().filter(|result| !result.caught_by.is_empty()).map(|result| result.name).collect();
    Ok((!controls.is_empty()).then_some(ControlsCaught { caught, total: controls.len() }))
}
