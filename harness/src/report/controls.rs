//! What `controls` returns.

use serde::Serialize;

use super::Problem;
use crate::suite::CaseId;
use crate::util::{Error, escape};

/// How one suite's cases fared against its negative controls.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ControlsReport {
    /// The suite's name.
    pub suite: String,
    /// The settings under `[compare]` that the answers were compared by.
    pub loosening: Vec<String>,
    /// One for each control.
    pub controls: Vec<ControlResult>,
    /// Why the suite's lock or oracle is not to be trusted.
    pub problems: Vec<Problem>,
}

/// How a wrong implementation fared against the frozen answers.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ControlResult {
    /// Its name, or its command line.
    pub name: String,
    /// What it does wrong, if it is one of the suite's own.
    pub mistake: Option<String>,
    /// The ids of the requirements that it breaks.
    pub covers: Vec<String>,
    /// The cases on which it gave a wrong answer. A fault or an abstention is not one.
    pub caught_by: Vec<CaseId>,
    /// How many cases it answered rightly.
    pub passed: usize,
    /// On how many it faulted or abstained.
    pub unanswered: usize,
}

/// A control that is wrong on every case would be caught by any cases at all, so it does not count.
pub(super) fn is_caught(has_wrong_answer: bool, passed: usize) -> bool {
    has_wrong_answer && passed > 0
}

impl ControlResult {
    pub(crate) fn not_run(name: &str, error: &Error) -> Self {
        let mistake = Some(format!("It could not run: {}", escape::prose(error.to_string())));
        Self {
            name: name.to_owned(),
            mistake,
            covers: Vec::new(),
            caught_by: Vec::new(),
            passed: 0,
            unanswered: 0,
        }
    }

    /// Whether the cases catch it.
    pub fn is_caught(&self) -> bool {
        is_caught(!self.caught_by.is_empty(), self.passed)
    }

    /// Why it does not count as caught.
    pub fn problem(&self) -> Option<String> {
        const SURVIVES: &str = "it survives: no case gets a wrong answer from it";
        (!self.is_caught()).then(|| match (self.caught_by.len(), self.unanswered) {
            (0, 0) => SURVIVES.to_owned(),
            (0, faults) => format!("{SURVIVES}, and its {faults} faults or abstentions do not count"),
            _ => "it passes no case, so catching it shows nothing about the cases".to_owned(),
        })
    }
}
