//! Negative controls: implementations that are wrong on purpose, which the cases must catch.

use std::path::Path;

use serde::Deserialize;
use toml::Spanned;
use tribunal_bridge::PythonTarget;

use crate::error::refuse;
use crate::party::Party;
use crate::suite::source::Source;
use crate::suite::{Case, Definition, Suite, files, is_plain_name};
use crate::{CaseId, Error, Result, escape};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    mistake: String,
    #[serde(default)]
    covers: Vec<String>,
    #[serde(default)]
    edit: Vec<Edit>,
    python: Option<PythonTarget>,
    worker: Option<Vec<String>>,
    command: Option<Vec<String>>,
    cargo: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Edit {
    find: Spanned<String>,
    replace: String,
}

/// One file in `controls/`.
pub struct Control {
    pub name: String,
    /// What it does wrong. It is safe to show.
    pub mistake: String,
    pub covers: Vec<String>,
    pub definition: Definition,
    /// The oracle's source after the control's edits, if it is of that kind.
    pub source: Option<String>,
}

impl Control {
    /// The names of the suite's controls, in order.
    pub fn names(suite: &Suite) -> Result<Vec<String>> {
        let name = |path: &Path| match path.file_stem().and_then(|stem| stem.to_str()) {
            Some(name) if is_plain_name(name) => Ok(name.to_owned()),
            _ => refuse!("{}: a control's name is made of letters, digits, `-`, `_` and `.`", path.display()),
        };
        suite.control_files()?.iter().map(|path| name(path)).collect()
    }

    pub fn all(suite: &Suite) -> Result<Vec<Self>> {
        Self::names(suite)?.iter().map(|name| Self::named(suite, name)).collect()
    }

    pub fn named(suite: &Suite, name: &str) -> Result<Self> {
        let path = suite.dir.join("controls").join(format!("{name}.toml"));
        if !files::exists(&path)? {
            refuse!(
                "the suite {} has no control `{name}`; it has: {}",
                suite.name,
                Self::names(suite)?.join(", ")
            );
        }
        let file = Source::read(&path)?;
        let Written { mistake, covers, edit, python, worker, command, cargo } = file.parse_toml()?;
        let own = Definition { python, worker, command, cargo, ..Definition::default() };
        let (definition, source) = match (edit.first(), own.python.is_some() || own.argv().is_some()) {
            (None, _) => (own, None),
            (Some(_), false) => (suite.config.oracle.clone(), Some(edited_oracle(suite, &file, &edit)?)),
            (Some(edit), true) => {
                return Err(
                    file.error(edit.find.span().start, "a control has edits or stands alone, not both")
                );
            }
        };
        definition.validate().map_err(|why| file.error(0, format!("{why}, or else [[edit]]")))?;
        Ok(Self { name: name.to_owned(), mistake: escape::prose(mistake.trim()), covers, definition, source })
    }
}

/// The source of a Python oracle that lives in a file, with LF line ends.
pub fn oracle_source(suite: &Suite) -> Result<String> {
    let Some(path) = crate::party::oracle_file(suite)? else {
        refuse!(
            "the oracle of {} cannot be edited: it is not given as python = \"FILE:FUNCTION\"",
            suite.name
        );
    };
    Ok(Source::read(&path)?.text.replace("\r\n", "\n"))
}

fn edited_oracle(suite: &Suite, file: &Source, edits: &[Edit]) -> Result<String> {
    let mut source = oracle_source(suite)?;
    for edit in edits {
        let [find, replace] = [edit.find.get_ref(), &edit.replace].map(|text| text.replace("\r\n", "\n"));
        // Searching from both ends also finds two matches that overlap.
        let problem = match (source.find(&find), source.rfind(&find)) {
            (None, _) => "is not in the oracle",
            (first, last) if first != last => "is in the oracle more than once",
            _ => {
                source = source.replacen(&find, &replace, 1);
                continue;
            }
        };
        return Err(
            file.error(edit.find.span().start, format!("this text {problem}; it must match exactly once"))
        );
    }
    Ok(source)
}

/// How a wrong implementation fared against the frozen answers.
pub struct Trial {
    /// The cases on which it gave a wrong answer. A fault or an abstention is not one.
    pub caught_by: Vec<CaseId>,
    pub passed: usize,
    pub unanswered: usize,
}

impl Trial {
    pub fn run(party: &Party, cases: &[&Case], jobs: usize) -> Result<Self> {
        let marks = party.answer(cases, jobs, |case, answer| {
            (answer.outcome.is_answer() && case.frozen.is_some()).then(|| case.agrees_with(&answer.outcome))
        })?;
        let count = |wanted| marks.iter().filter(|mark| **mark == wanted).count();
        let caught_by = cases.iter().zip(&marks).filter(|(_, mark)| **mark == Some(false));
        let caught_by = caught_by.map(|(case, _)| case.id.clone()).collect();
        Ok(Self { caught_by, passed: count(Some(true)), unanswered: count(None) })
    }

    /// Why this does not count as caught.
    pub fn problem(&self) -> Option<String> {
        match (self.caught_by.len(), self.passed, self.unanswered) {
            (0, _, 0) => Some("it survives: no case gets a wrong answer from it".to_owned()),
            (0, _, faults) => Some(format!(
                "it survives: no case gets a wrong answer from it, and its {faults} faults or abstentions do not count"
            )),
            (_, 0, _) => Some("it passes no case, so catching it shows nothing about the cases".to_owned()),
            _ => None,
        }
    }
}

/// Stops the run unless the oracle gives every frozen answer. Otherwise any edit of it would look caught.
pub fn require_baseline(suite: &Suite, cases: &[&Case]) -> Result<()> {
    let agrees = Party::oracle(suite)?
        .answer(cases, suite.settings.jobs, |case, answer| case.agrees_with(&answer.outcome))?;
    match cases.iter().zip(agrees).find(|(_, agrees)| !agrees) {
        Some((case, _)) => Err(drifted(case)),
        None => Ok(()),
    }
}

/// What stops a run that relies on the oracle, when it has drifted on this case.
pub fn drifted(case: &Case) -> Error {
    Error::Untrusted(format!(
        "the oracle does not give the frozen answer of {}; `tribunal check` shows how",
        case.id
    ))
}
