//! Mutants of a Python function: small wrong versions of it, made in memory and run in long-lived workers.

use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;

use super::PythonFunction;
use super::settings::Task;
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
    /// A [probe](crate::probe) that fires in every call that meets the edit. With `None`, any call may meet it.
    pub guard: Option<u32>,
    /// Strings that an input which shows the edit is likely to hold.
    pub words: Vec<String>,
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

/// What a mutant is for. All but the last can help to grow a corpus.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Role {
    /// It counts in the score.
    Scored,
    /// No name that calls may use leads to its code, so it counts only if some case runs it.
    ScoredIfRun,
    /// It is in a large table, of which others count.
    Unsampled,
    /// It makes an operation work as in other languages, which changes nothing in most places.
    Pitfall,
    /// It is in metadata such as `__version__`, or in a branch that only a parameter which is left out leads to.
    LeftAlone,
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
    deadlines: Deadlines,
    /// A mutant that takes more processor time than this to load hangs.
    load_seconds: f64,
}

/// The processor time that a request may use: pairs of a length, and the time for inputs that are shorter than that.
/// The first pair that applies counts, and the last must apply to any input.
pub type Allowance = [(usize, Duration)];

impl Mutants {
    /// Finds them. Every request sets the function's options, so its defaults for those are left alone.
    pub fn of(function: &PythonFunction, deadlines: Deadlines) -> Result<Self, Error> {
        Self::of_part(function, &[], &[], deadlines)
    }

    /// The same where calls use only the `kept` names, such as `f`, `Class.method` or `f.parameter`. What only the
    /// names that are `left_out` lead to is not [`Role::Scored`].
    pub fn of_part(
        function: &PythonFunction,
        kept: &[String],
        left_out: &[String],
        deadlines: Deadlines,
    ) -> Result<Self, Error> {
        // The suite's deadlines are for the function. These workers do work of their own besides.
        let [request, startup] = [deadlines.request, deadlines.startup].map(|it| it.saturating_add(SLACK));
        let patient = Deadlines { request, startup };
        let task = Task::Survey { analysis: "mutants.survey", kept, left_out };
        let found: Value = super::result_of(function.worker(&task, patient))?;
        let survey = Survey::deserialize(&found)
            .map_err(|why| Error::Start(format!("the list of its mutants cannot be read: {why}")))?;
        let hosts = |reloads: bool| {
            let task = Task::Host {
                sources: found["files"]
                    .as_array()
                    .into_iter()
                    .flatten()
                    .map(|file| &file["source"])
                    .collect(),
                edits: survey.mutants.iter().map(|it| (it.file, it.function, &it.edit)).collect(),
                loading: &found["loading"],
                reloads,
            };
            Arc::new(function.worker(&task, patient))
        };
        let load_seconds =
            LOAD_SLOWDOWN * found["loading"]["seconds"].as_f64().unwrap_or_default() + LOAD_MARGIN;
        let request = deadlines.request.saturating_add(Duration::from_secs_f64(load_seconds));
        let deadlines = Deadlines { request, startup };
        Ok(Self { swapping: hosts(false), reloading: hosts(true), deadlines, load_seconds, survey })
    }

    /// The function with the edits of all the mutants at these indices, which must not overlap. With none, it is
    /// unchanged. It has no state from any other instance, and what it prints is dropped.
    ///
    /// With `reloads` it loads the function afresh even where it need not, as for one that cannot be forked once loaded.
    pub fn instance(&self, mutants: &[usize], allowance: &Allowance, reloads: bool) -> Worker {
        let reloads = reloads || mutants.iter().any(|it| self.survey.mutants[*it].function.is_none());
        let seconds = |(length, time): &(usize, Duration)| (*length, time.as_secs_f64().min(MAX_SECONDS));
        let allowance = allowance.iter().map(seconds).collect();
        let task = Task::Mutant { mutants, load_seconds: self.load_seconds, allowance };
        Worker::forked_from(if reloads { &self.reloading } else { &self.swapping }, self.deadlines)
            .with_greeting(task.to_json(None).into())
            .with_max_deaths(DEATHS)
    }
}

/// A mutant whose process has died this often is given up on.
const DEATHS: usize = 3;
/// Python's timer cannot be set to just any time.
const MAX_SECONDS: f64 = 1e6;
const SLACK: Duration = Duration::from_secs(60);
/// A mutant hangs as it loads once it has taken this many times the function's time, and this many seconds besides.
const LOAD_SLOWDOWN: f64 = 5.0;
const LOAD_MARGIN: f64 = 0.5;
