//! `coverage`: matches the requirement ids in a suite's SPEC with the cases and controls that name them.

use std::collections::{BTreeMap, BTreeSet};

use crate::report::{CoverageReport, Problem, Requirement};
use crate::suite::lock::Corpus;
use crate::suite::{Case, Control, Suite};
use crate::util::{Result, Status, escape, refuse};

/// Lists each requirement in the SPEC with its cases and controls. A suite with no requirement id is an error,
/// since it would have nothing left uncovered.
///
/// ```no_run
/// let report = tribunal::ops::coverage(&tribunal::Suite::open("suite")?)?;
/// assert_eq!(report.gaps, [""; 0]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn coverage(suite: &Suite) -> Result<CoverageReport> {
    let corpus = Corpus::load(suite, None)?.require_cases(suite, None)?;
    let problems = corpus.lock.require(suite).err().into_iter().map(Problem::from).collect();
    Ok(CoverageReport { problems, ..match_requirements(suite, &corpus.cases)? })
}

impl CoverageReport {
    /// A gap is a finding.
    pub fn status(&self) -> Status {
        Problem::worst(&self.problems).max(Status::Finding.when(!self.gaps.is_empty()))
    }
}

/// The report for these cases, with no look at the lock.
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
    Ok(CoverageReport { suite: suite.name.clone(), requirements, gaps, problems: Vec::new() })
}
