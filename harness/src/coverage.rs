//! Matches the requirement ids in a suite's SPEC with the cases and controls that name them.

use std::collections::{BTreeMap, BTreeSet};

use crate::controls::Control;
use crate::error::refuse;
use crate::suite::source::Source;
use crate::suite::{Case, Suite};
use crate::{CaseId, Result, escape};

pub struct Coverage {
    /// By id.
    pub requirements: BTreeMap<String, Requirement>,
    /// Each `covers` entry that names no requirement, and the case or control that has it.
    pub strays: Vec<(String, String)>,
}

#[derive(Default)]
pub struct Requirement {
    pub published: Vec<CaseId>,
    pub hidden: Vec<CaseId>,
    pub controls: Vec<String>,
}

impl Requirement {
    pub fn has_case(&self) -> bool {
        !self.published.is_empty() || !self.hidden.is_empty()
    }
}

/// Every match of the suite's pattern in its SPEC, or `None` if it lacks either.
pub fn requirement_ids(suite: &Suite) -> Result<Option<BTreeSet<String>>> {
    let (Some(spec), Some(pattern)) = (&suite.config.spec, &suite.config.requirement_pattern) else {
        return Ok(None);
    };
    let text = Source::read(&suite.dir.join(spec))?.text;
    Ok(Some(pattern.find_iter(&text).map(|found| found.as_str().to_owned()).collect()))
}

impl Coverage {
    /// A suite with no requirement id is an error, since it would have nothing left uncovered.
    pub fn of(suite: &Suite, cases: &[Case], controls: &[Control]) -> Result<Self> {
        let ids = match requirement_ids(suite)? {
            None => {
                refuse!("coverage of {} needs `spec` and `requirement_pattern` in its suite.toml", suite.name)
            }
            Some(ids) if ids.is_empty() => {
                refuse!("`requirement_pattern` finds no id in the SPEC of {}", suite.name)
            }
            Some(ids) => ids,
        };
        let mut requirements: BTreeMap<_, _> =
            ids.into_iter().map(|id| (id, Requirement::default())).collect();
        let mut strays = Vec::new();
        for case in cases {
            for id in BTreeSet::from_iter(&case.covers) {
                match requirements.get_mut(id) {
                    Some(requirement) if case.is_hidden() => requirement.hidden.push(case.id.clone()),
                    Some(requirement) => requirement.published.push(case.id.clone()),
                    None => strays.push((id.clone(), case.id.to_string())),
                }
            }
        }
        for control in controls {
            for id in BTreeSet::from_iter(&control.covers) {
                match requirements.get_mut(id) {
                    Some(requirement) => requirement.controls.push(control.name.clone()),
                    None => strays.push((id.clone(), format!("the control {}", control.name))),
                }
            }
        }
        Ok(Self { requirements, strays })
    }

    /// Each finding, as a line that is safe to show.
    pub fn problems(&self) -> Vec<String> {
        let bare = self
            .requirements
            .iter()
            .filter(|(_, it)| !it.has_case())
            .map(|(id, _)| format!("{id} has no case"));
        let strays =
            self.strays.iter().map(|(id, owner)| format!("{owner} covers {id}, which is not in the SPEC"));
        bare.chain(strays).map(escape::prose).collect()
    }
}
