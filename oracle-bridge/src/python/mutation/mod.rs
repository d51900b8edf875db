//! Mutants of a Python function: small wrong versions of it, made in memory and run in long-lived workers.

mod instance;

use std::sync::Arc;
use std::time::Duration;

pub use instance::{Allowance, Instance, Profile};
use serde::Deserialize;
use serde_json::Value;

use super::{PythonFunction, SHIM, python_executable};
use crate::{Deadlines, Error, Implementation, Options, Program, Request, Worker};

macro_rules! modules {
    ($($name:literal),*) => {
        &[["shim", SHIM], $([concat!("mutation.", $name), include_str!(concat!($name, ".py"))]),*]
    };
}

/// A file that holds code which the function can reach.
#[derive(Debug, Deserialize)]
pub struct File {
    /// Its path from the function's folder, or else from the top of its package.
    pub label: String,
}

/// One small edit of one file.
#[derive(Debug, Deserialize)]
pub struct Mutant {
    /// The file's place in [`Survey::files`].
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
    /// The first and the last of the lines that a call runs to meet the edit, if it is in a function.
    pub run_at: Option<[usize; 2]>,
    /// Strings that an input which shows the edit is likely to hold.
    pub words: Vec<String>,
    /// The codes of the characters or bytes that the edit treats differently, if it is in a set of them.
    pub characters: Vec<u32>,
    /// A length that such an input is likely to reach.
    pub size: usize,
}

/// Every mutant of a function. There are none if it has no Python source.
#[derive(Debug, Deserialize)]
pub struct Survey {
    /// The function's own file, then those of its neighbours that it reaches.
    pub files: Vec<File>,
    /// In the order of the files and of their text.
    pub mutants: Vec<Mutant>,
    /// Both lists are empty, because there are over 20,000 mutants or they change over 8 MiB of lines.
    pub is_too_large: bool,
}

/// A function's mutants, and the workers that run them.
pub struct Mutants {
    /// What was found.
    pub survey: Survey,
    hosts: Arc<Worker>,
}

impl Mutants {
    /// Finds them. Every request will set `options`, so the function's defaults for those are left alone.
    pub fn of(function: &PythonFunction, options: &Options, deadlines: Deadlines) -> Result<Self, Error> {
        let worker = |modules: &[[&str; 2]], settings: &Value, deadlines| {
            let start = ["-B", "-u", "-c", include_str!("boot.py")];
            let args = start.iter().chain(modules.as_flattened());
            let program = Program::new(python_executable()?, args, function.dir.clone());
            Ok(Worker::new(program, deadlines).with_greeting(settings.to_string().into_bytes()))
        };
        let mut settings = function.settings();
        settings["options"] = options.values().keys().map(String::as_str).collect();
        settings["timeout"] = deadlines.request.as_secs_f64().into();

        // The suite's deadlines are for the function. These workers do work of their own besides.
        let [request, startup] = [deadlines.request, deadlines.startup].map(|it| it.saturating_add(SLACK));
        let deadlines = Deadlines { request, startup };
        let surveyor =
            worker(modules!("source", "reach", "literals", "edits", "survey"), &settings, deadlines)?;
        let answer = surveyor.run_one(&Request::new([], Options::default()))?;
        let unreadable = |why| Error::Start(format!("the list of its mutants cannot be read: {why}"));
        let found = answer.outcome.output().ok_or_else(|| unreadable(format!("{:?}", answer.outcome)))?;
        settings["survey"] = serde_json::from_slice(found).map_err(|why| unreadable(why.to_string()))?;
        let survey = Survey::deserialize(&settings["survey"]).map_err(|why| unreadable(why.to_string()))?;
        Ok(Self { survey, hosts: Arc::new(worker(modules!("host"), &settings, deadlines)?) })
    }

    /// The mutant at this place in the survey, or else the function unchanged, with no state from any other.
    pub fn instance(&self, mutant: Option<usize>, allowance: Allowance) -> Instance {
        Instance::new(self.hosts.clone(), mutant, allowance)
    }
}

const SLACK: Duration = Duration::from_secs(60);
