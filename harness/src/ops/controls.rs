//! `controls`: shows that the cases catch implementations that are wrong on purpose.

use crate::judge::fault_stray_exit;
use crate::report::{ControlResult, ControlsReport, Problem};
use crate::suite::lock::Corpus;
use crate::suite::{Case, Control, Suite};
use crate::target::{Candidate, ForkServers, Target};
use crate::util::{Error, Result, Status, escape, parallel, refuse};

/// Which wrong implementations to try.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ControlsOptions {
    /// Candidates to judge as controls. With none, the suite's own controls are tried.
    pub candidates: Vec<Candidate>,
}

/// Puts the suite's cases before each of its negative controls.
///
/// ```no_run
/// use tribunal::ops::{ControlsOptions, controls};
///
/// let report = controls(&tribunal::Suite::open("suite")?, &ControlsOptions::default())?;
/// assert!(report.controls.iter().all(|control| control.is_caught()));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn controls(suite: &Suite, options: &ControlsOptions) -> Result<ControlsReport> {
    let suite = &suite.ready()?;
    let corpus = Corpus::load(suite, None)?.require_cases(suite, None)?;
    let cases: Vec<_> = corpus.cases.iter().collect();
    let mut suspects = Candidate::spelled_out(&options.candidates, suite);
    if suspects.is_empty() {
        suspects = Control::all(suite)?.into_iter().map(|control| Candidate::control(control.name)).collect();
    }
    if suspects.is_empty() {
        refuse!("the suite {} has no controls: they are the .toml files in its controls/ folder", suite.name);
    }
    let stage = suite.context.stage(suspects.len(), "controls");
    let controls = try_controls(suite, &suspects, &cases, |_, result| result.inspect(|_| stage.advance(1)))?;
    drop(stage);
    let distrust = corpus.lock.require(suite).and_then(|()| require_baseline(suite, &cases)).err();
    Ok(ControlsReport {
        suite: suite.name.clone(),
        loosening: suite.loosening(),
        controls,
        problems: distrust.into_iter().map(Problem::from).collect(),
    })
}

impl ControlsReport {
    /// A control that is not caught is a finding.
    pub fn status(&self) -> Status {
        Problem::worst(&self.problems)
            .max(Status::Finding.when(!self.controls.iter().all(ControlResult::is_caught)))
    }
}

/// [`try_control`] for several, which share the suite's jobs. `finish` sees how each went, and an error
/// that it gives ends them all.
pub fn try_controls(
    suite: &Suite,
    suspects: &[Candidate],
    cases: &[&Case],
    finish: impl Fn(&Candidate, Result<ControlResult>) -> Result<ControlResult> + Sync,
) -> Result<Vec<ControlResult>> {
    let jobs = suite.context.jobs;
    // A fork server saves time only from its second control on.
    let servers = (suspects.len() > jobs).then(ForkServers::default);
    parallel::map(suspects, jobs, |suspect| {
        finish(suspect, try_control(suite, suspect, cases, (jobs / suspects.len()).max(1), servers.as_ref()))
    })
}

/// Compares a wrong implementation's answers with the frozen ones.
pub fn try_control(
    suite: &Suite,
    suspect: &Candidate,
    cases: &[&Case],
    jobs: usize,
    servers: Option<&ForkServers>,
) -> Result<ControlResult> {
    let control = suspect.control_name().map(|name| Control::named(suite, name)).transpose()?;
    let target = match &control {
        Some(control) => Target::control(suite, control, servers)?,
        None => Target::candidate(suite, suspect)?,
    };
    let are_right = target.run_cases(cases, jobs, |case, mut answer| {
        case.frozen.iter().for_each(|frozen| fault_stray_exit(frozen, &mut answer));
        // An edit of the oracle would be caught by the oracle's own mistake.
        let is_fair = !case.is_beyond_oracle() || control.as_ref().is_none_or(|it| it.source.is_none());
        (answer.outcome.is_answer() && case.frozen.is_some() && is_fair)
            .then(|| suite.is_right(case, &answer.outcome))
    })?;
    let count = |wanted| are_right.iter().filter(|is_right| **is_right == wanted).count();
    let wrong = cases.iter().zip(&are_right).filter(|(_, is_right)| **is_right == Some(false));
    Ok(ControlResult {
        name: target.name.clone(),
        covers: control.iter().flat_map(|control| &control.covers).map(escape::prose).collect(),
        mistake: control.map(|control| control.mistake),
        caught_by: wrong.map(|(case, _)| case.id.clone()).collect(),
        passed: count(Some(true)),
        unanswered: count(None),
    })
}

/// Stops the run unless the oracle gives every frozen answer that it is not known to miss. Otherwise any edit of it would look caught.
pub fn require_baseline(suite: &Suite, cases: &[&Case]) -> Result<()> {
    if !suite.config.has_oracle() {
        return Ok(());
    }
    let are_right = Target::oracle(suite)?.run_cases(cases, suite.context.jobs, |case, answer| {
        suite.is_right_or_excused(case, &answer.outcome)
    })?;
    match cases.iter().zip(are_right).find(|(_, is_right)| !is_right) {
        Some((case, _)) => Err(Error::OracleDrifted { case: case.id.to_string() }),
        None => Ok(()),
    }
}
