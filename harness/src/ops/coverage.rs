//! `coverage`: finds the requirements in a suite's SPEC, and the branches of its oracle, that have no case.

use std::collections::{BTreeMap, BTreeSet};

use super::branches;
use super::reach::Probed;
use crate::fuzz::Mark;
use crate::report::{BranchCoverage, CoverageReport, Problem, Requirement};
use crate::suite::lock::Corpus;
use crate::suite::{Case, Control, Suite};
use crate::target::Target;
use crate::util::{Result, Status, escape, refuse};

/// Lists each requirement in the SPEC with its cases and controls, and the branches of a Python oracle that no case
/// takes. A suite with neither is an error, since it would have nothing left uncovered.
///
/// ```no_run
/// let report = tribunal::ops::coverage(&tribunal::Suite::open("suite")?)?;
/// assert_eq!(report.gaps, [""; 0]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn coverage(suite: &Suite) -> Result<CoverageReport> {
    let corpus = Corpus::load(suite, None)?.require_cases(suite, None)?;
    let has_requirements = suite.requirement_ids()?.is_some();
    let mut report = CoverageReport { suite: suite.name.clone(), ..CoverageReport::default() };
    if has_requirements || suite.config.requirement_pattern.is_some() || suite.config.oracle.python.is_none()
    {
        report = match_requirements(suite, &corpus.cases)?;
    }
    match corpus.lock.require(suite).and_then(|()| find_missed_branches(suite, &corpus.cases)) {
        Ok(None) if !has_requirements => refuse!(
            "coverage of {} needs an oracle with Python source, or `spec` and `requirement_pattern` in its suite.toml",
            suite.name
        ),
        Ok(branches) => report.branches = branches,
        Err(error) if has_requirements => report.problems.push(Problem::from(error)),
        Err(error) => return Err(error),
    }
    Ok(report)
}

pub(super) fn find_missed_branches(suite: &Suite, cases: &[Case]) -> Result<Option<BranchCoverage>> {
    let copies = Target::probed_oracles(suite, cases.iter().map(|case| &case.request))?;
    let Some(probed) = Probed::start(suite, &copies)? else { return Ok(None) };
    let reached = probed.reached_by(&Vec::from_iter(cases))?;
    let coverage = branches::describe(&probed.survey, |probe| reached.marks.contains(&Mark::Branch(probe)));
    Ok(coverage.map(|it| BranchCoverage { cut_short: reached.cut_short, ..it }))
}

impl CoverageReport {
    /// A gap in the requirements is a finding. A branch with no case is not, since no input may be able to reach it.
    pub fn status(&self) -> Status {
        Problem::worst(&self.problems).max(Status::Finding.when(!self.gaps.is_empty()))
    }
}

/// The requirements of these cases, with no look at the lock.
pub fn match_requirements(suite: &Suite, cases: &[Case]) -> Result<CoverageReport> {
    let controls = Control::all(suite)?;
    let ids = match suite.requirement_ids()? {
        None => {
            refuse!("coverage of {} needs `spec` and `requirement_pattern` in its suite.toml", suite.name)
        }
        Some(ids) if ids.is_empty() => {
            refuse!("`requirement_pattern` finds no id in the SPEC of {}", suite.name)
        }
        Some(ids) => ids,
    };
    let untested = |id: &String| Requirement { id: escape::prose(id), ..Requirement::default() };
    let mut requirements: BTreeMap<_, _> = ids.iter().map(|id| (id, untested(id))).collect();
    let mut strays = Vec::new();
    let mut stray = |owner: String, id: &str| {
        strays.push(escape::prose(format!("{owner} covers {id}, which is not in the SPEC")))
    };
    for case in cases {
        for id in BTreeSet::from_iter(&case.covers) {
            match requirements.get_mut(id) {
                Some(requirement) if case.is_hidden() => requirement.hidden.push(case.id.clone()),
                Some(requirement) => requirement.published.push(case.id.clone()),
                None => stray(case.id.to_string(), id),
            }
        }
    }
    for control in &controls {
        for id in BTreeSet::from_iter(&control.covers) {
            match requirements.get_mut(id) {
                Some(requirement) => requirement.controls.push(control.name.clone()),
                None => stray(format!("the control {}", control.name), id),
            }
        }
    }
    let requirements: Vec<_> = requirements.into_values().collect();
    let bare = requirements.iter().filter(|it| !it.has_case()).map(|it| format!("{} has no case", it.id));
    let gaps = bare.chain(strays).collect();
    Ok(CoverageReport { suite: suite.name.clone(), requirements, gaps, ..CoverageReport::default() })
}
