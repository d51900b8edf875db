//! `report`: reads saved reports, merges them, and compares them with an earlier one.

use std::path::PathBuf;

use crate::report::{Comparison, MergedReport, Problem, Report};
use crate::util::{Result, Status};

/// What to compare saved reports with.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ReportOptions {
    /// The JSON report of an earlier run.
    pub baseline: Option<PathBuf>,
}

/// Joins JSON reports into one: every shard of a run, or runs of different suites.
///
/// ```no_run
/// use tribunal::ops::{ReportOptions, report};
///
/// let merged = report(&["shard-1.json".into(), "shard-2.json".into()], &ReportOptions::default())?;
/// merged.report.write_json(&mut std::io::stdout())?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn report(paths: &[PathBuf], options: &ReportOptions) -> Result<MergedReport> {
    let reports = paths.iter().map(|path| Report::read(path)).collect::<Result<Vec<_>>>()?;
    if let ([only], None) = (&reports[..], &options.baseline)
        && only.shard.is_some_and(|shard| shard.count > 1)
    {
        // One shard is worth looking at, but must not pass for the whole run.
        let report = only.clone();
        let problems = Report::merge(reports).err().into_iter().map(Problem::from).collect();
        return Ok(MergedReport { report, comparison: None, problems });
    }
    let report = Report::merge(reports)?;
    let baseline =
        options.baseline.as_ref().map(|path| Report::merge(vec![Report::read(path)?])).transpose()?;
    let comparison = baseline.map(|baseline| Comparison::new(&baseline, &report));
    Ok(MergedReport { report, comparison, problems: Vec::new() })
}

impl MergedReport {
    /// That of the run itself, if it is all there.
    pub fn status(&self) -> Status {
        Problem::worst(&self.problems).max(self.report.status())
    }
}
