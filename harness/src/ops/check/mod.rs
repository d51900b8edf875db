//! `check`: selects cases from suites, judges them, and gathers the report.

mod batches;
mod blame;
mod checker;
mod describe;
mod suite_run;

use std::path::PathBuf;

pub use batches::Batches;
pub use checker::Checker;
use suite_run::SuiteRun;

use crate::report::{FORMAT, Report, Shard};
use crate::suite::select::Filters;
use crate::suite::{Case, Suite};
use crate::target::Candidate;
use crate::util::{Result, refuse};

/// What to check. The default is every case, before the oracle and each suite's first candidate.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CheckOptions {
    /// The candidates to judge.
    pub candidates: Vec<Candidate>,
    /// Globs or names. A case is selected if one matches its id or an ending of it, or if there is none.
    pub filters: Vec<String>,
    /// The same, for cases to leave out.
    pub skips: Vec<String>,
    /// A manifest or a folder of them, in place of the suite's own cases.
    pub cases: Option<PathBuf>,
    /// Only replay the frozen answers.
    pub no_oracle: bool,
    /// Run only this part of the selection.
    pub shard: Option<Shard>,
    /// Rewrite each candidate's list of known failures, with this reason for new entries.
    pub record_failures: Option<String>,
    /// Also put the cases before the suite's controls, for the report.
    pub run_controls: bool,
}

/// Puts each case before its frozen answer, the oracle and the candidates.
///
/// ```no_run
/// use tribunal::ops::{CheckOptions, check};
///
/// let mut options = CheckOptions::default();
/// options.candidates.push(tribunal::Candidate::command(["./my-port"]));
/// let report = check(&[tribunal::Suite::open("suite")?], &options)?;
/// assert!(report.is_success());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn check(suites: &[Suite], options: &CheckOptions) -> Result<Report> {
    let Some(Suite { context, .. }) = suites.first() else { refuse!("there is no suite to check") };
    if options.record_failures.as_ref().is_some_and(|reason| reason.trim().is_empty()) {
        refuse!("a known failure needs a reason");
    } else if options.cases.is_some() && suites.len() > 1 {
        refuse!("--cases needs one suite to put them before; name it");
    } else if options.cases.is_some() && options.record_failures.is_some() {
        refuse!("known failures are recorded from the suite's own cases");
    }
    Suite::require_distinct(suites)?;
    let filters = Filters::new(&options.filters, context.reveal);
    let skips = Filters::new(&options.skips, context.reveal);
    let select = |cases: &[Case]| {
        let (wanted, skipped) = (filters.matches(cases), skips.matches(cases));
        Vec::from_iter((0..cases.len()).filter(|at| (filters.is_empty() || wanted[*at]) && !skipped[*at]))
    };
    let runs =
        suites.iter().map(|suite| SuiteRun::prepare(suite, options, select)).collect::<Result<Vec<_>>>()?;
    for globs in [&filters, &skips] {
        globs.require_each_used(runs.iter().flat_map(|run| &run.corpus.cases))?;
    }
    if runs.iter().all(|run| run.selected == 0) {
        refuse!("--skip leaves no case to check");
    }

    let stage = context.stage(runs.iter().map(SuiteRun::len).sum(), "cases");
    let mut report =
        Report { format: FORMAT, shard: options.shard, suites: Vec::new(), recorded: Vec::new() };
    // Each run is dropped once it has been judged, and its workers end with it.
    for run in runs {
        let mut results = run.judge(&|done| stage.advance(done))?;
        if let Some(reason) = &options.record_failures {
            report.recorded.extend(run.record_failures(&mut results, reason)?);
        }
        run.add_progress(&mut results);
        results.sort_cases();
        report.suites.push(results);
    }
    Ok(report)
}
