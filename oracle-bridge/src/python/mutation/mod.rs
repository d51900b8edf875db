//! Mutants of a Python function: small wrong versions of it, made in memory and run in long-lived workers.

mod instance;

use std::sync::Arc;
use std::time::Duration;

pub use instance::{Allowance, Instance, Profile, Setup};
use serde::Deserialize;
use serde_json::{Value, json};

use super::PythonFunction;
use crate::{Deadlines, Error, Worker};

/// A file that holds code which the function can reach.
#[derive(Debug, Deserialize)]
pub struct File {
    /// Its path from the function's folder, or else from the top of its package.
    pub label: String,
    /// Where it is.
    pub path: std::path::PathBuf,
    /// Whether it is a library's, and counts as the oracle's code only because the oracle wraps that.
    pub is_wrapped: bool,
}

/// One small edit of one file.
#[derive(Debug, Deserialize)]
pub struct Mutant {
    /// The file's index in [`Survey::files`].
    pub file: usize,
    /// The first line that it changes, from 1.
    pub line: usize,
    /// The sort of mistake, in a few words.
    pub kind: String,
    /// The function, class or constant that holds the edit.
    pub scope: String,
    /// The lines that it changes, before and after.
    pub text: [Vec<String>; 2],
    /// The same on one line each, without comments and with single spaces.
    pub code: [String; 2],
    /// A call that meets the edit runs a line from the first of these to the last. With `None`, any call may.
    pub run_at: Option<[usize; 2]>,
    /// Strings that an input which shows the edit is likely to hold.
    pub words: Vec<String>,
    /// The codes of the characters or bytes that the edit treats differently, if it is in a set of them.
    pub characters: Vec<u32>,
    /// A length that such an input is likely to reach.
    pub size: usize,
    /// Whether it counts in a score.
    pub role: Role,
    /// Which characters of the file it replaces, and with what.
    edit: (usize, usize, String),
    /// The function that can be given other code to make it, if the oracle need not be loaded again.
    function: Option<usize>,
}

impl Mutant {
    /// Whether the two edit the same text, so that they cannot be made at once.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.file == other.file && self.edit.0 <= other.edit.1 && other.edit.0 <= self.edit.1
    }
}

/// What a mutant is for. Any of them can help to grow a corpus.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Role {
    /// It counts in the score.
    Scored,
    /// No name leads to its function, so it counts only if some case runs it.
    ScoredIfRun,
    /// It is in a large table, of which others count.
    Unsampled,
    /// It makes an operation work as in other languages, which changes nothing in most places.
    Pitfall,
}

/// Every mutant of a function. There are none if it has no Python source.
#[derive(Debug, Deserialize)]
pub struct Survey {
    /// The function's own file, then those of its neighbours that it reaches.
    pub files: Vec<File>,
    /// In the order of the files and of their text.
    pub mutants: Vec<Mutant>,
    /// The packages that the function calls into, and that are not mutated.
    pub libraries: Vec<String>,
    /// The lists are empty, because there are over 50,000 mutants or they change over 32 MiB of lines.
    pub is_too_large: bool,
}

/// A function's mutants, and the workers that run them.
pub struct Mutants {
    /// What was found.
    pub survey: Survey,
    /// The workers that keep the function loaded, and those that load it for each mutant.
    swapping: Arc<Worker>,
    reloading: Arc<Worker>,
}

impl Mutants {
    /// Finds them. Every request sets the function's options, so its defaults for those are left alone.
    pub fn of(function: &PythonFunction, deadlines: Deadlines) -> Result<Self, Error> {
        let timeout = deadlines.request.as_secs_f64();
        // The suite's deadlines are for the function. These workers do work of their own besides.
        let [request, startup] = [deadlines.request, deadlines.startup].map(|it| it.saturating_add(SLACK));
        let deadlines = Deadlines { request, startup };
        let found: Value = function.analyze("mutants.survey", deadlines)?;
        let survey = Survey::deserialize(&found)
            .map_err(|why| Error::Start(format!("the list of its mutants cannot be read: {why}")))?;
        let hosts = |reloads: bool| {
            let sources = found["files"].as_array().into_iter().flatten().map(|file| &file["source"]);
            let load_seconds = found["loading"]["seconds"].as_f64().unwrap_or_default();
            let settings = json!({
                "sources": Vec::from_iter(sources),
                "edits": Vec::from_iter(survey.mutants.iter().map(|it| (it.file, it.function, &it.edit))),
                "loading": found["loading"],
                "load_seconds": LOAD_SLOWDOWN * load_seconds + LOAD_MARGIN,
                "timeout": timeout,
                "reloads": reloads,
            });
            Arc::new(function.worker("mutants.host", settings, deadlines))
        };
        Ok(Self { swapping: hosts(false), reloading: hosts(true), survey })
    }

    /// The function with the edits of all the mutants at these indices, which must not overlap. With none, it is
    /// unchanged. It has no state from any other instance.
    pub fn instance(&self, mutants: &[usize], setup: Setup) -> Instance {
        let reloads = setup.reloads || mutants.iter().any(|it| self.survey.mutants[*it].function.is_none());
        Instance::new(if reloads { &self.reloading } else { &self.swapping }.clone(), mutants, setup)
    }
}

const SLACK: Duration = Duration::from_secs(60);
/// A mutant hangs as it loads once it has taken this many times the function's time, and this many seconds besides.
const LOAD_SLOWDOWN: f64 = 5.0;
const LOAD_MARGIN: f64 = 0.5;
