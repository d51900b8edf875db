//! Mutants of a Python function: small wrong versions of it, made in memory and run in long-lived workers.

mod instance;

use std::sync::Arc;
use std::time::Duration;

pub use instance::{Allowance, Instance, Profile};
use serde::Deserialize;
use serde_json::{Value, json};

use super::PythonFunction;
use crate::{Deadlines, Error, Worker};

/// A file that holds code which the function can reach.
#[derive(Debug, Deserialize)]
pub struct File {
    /// Its path from the function's folder, or else from the top of its package.
    pub label: String,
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
    /// Finds them. Every request sets the function's options, so its defaults for those are left alone.
    pub fn of(function: &PythonFunction, deadlines: Deadlines) -> Result<Self, Error> {
        let timeout = deadlines.request.as_secs_f64();
        // The suite's deadlines are for the function. These workers do work of their own besides.
        let [request, startup] = [deadlines.request, deadlines.startup].map(|it| it.saturating_add(SLACK));
        let deadlines = Deadlines { request, startup };
        let found: Value = function.analyze("mutants.survey", deadlines)?;
        let survey = Survey::deserialize(&found)
            .map_err(|why| Error::Start(format!("the list of its mutants cannot be read: {why}")))?;
        let hosts = function.worker("mutant_host", json!({ "survey": found, "timeout": timeout }), deadlines);
        Ok(Self { survey, hosts: Arc::new(hosts) })
    }

    /// The mutant at this index in the survey, or else the function unchanged, with no state from any other.
    pub fn instance(&self, mutant: Option<usize>, allowance: Allowance) -> Instance {
        Instance::new(self.hosts.clone(), mutant, allowance)
    }
}

const SLACK: Duration = Duration::from_secs(60);
