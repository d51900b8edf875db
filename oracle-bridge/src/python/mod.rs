//! A Python function as an implementation, behind the shim that adapts it.

#[cfg(feature = "embed")]
mod embedded;
mod interpreter;
pub mod mutation;

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

pub use interpreter::python_executable;
use serde::{Deserialize, Serialize};

use crate::{Deadlines, Error, Implementation, Program, Worker};

const SHIM: &str = include_str!("shim.py");

/// What a function takes or returns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Encoding {
    /// `bytes`, as they are.
    #[default]
    Bytes,
    /// A `str`, as UTF-8.
    Text,
    /// Any value that the `json` module reads or writes.
    Json,
}

/// Where a function is: `FILE:FUNCTION` or `MODULE:FUNCTION`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct PythonTarget {
    /// A path, if it ends in `.py` or holds a slash, or else a module's name.
    pub place: String,
    /// The function's name. It may hold dots.
    pub function: String,
}

impl PythonTarget {
    fn names_file(&self) -> bool {
        self.place.ends_with(".py") || self.place.contains('/')
    }

    /// The source file, seen from `dir`. A module that is installed elsewhere has none.
    pub fn file(&self, dir: &Path) -> Option<PathBuf> {
        if self.names_file() {
            return Some(dir.join(&self.place));
        }
        let stem = dir.join(self.place.replace('.', "/"));
        [stem.join("__init__.py"), stem.with_extension("py")].into_iter().find(|path| path.is_file())
    }
}

impl FromStr for PythonTarget {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.rsplit_once(':') {
            Some((place, function)) if !place.is_empty() && !function.is_empty() => {
                Ok(Self { place: place.to_owned(), function: function.to_owned() })
            }
            _ => Err("a Python function is named as FILE:FUNCTION or MODULE:FUNCTION".to_owned()),
        }
    }
}

impl TryFrom<String> for PythonTarget {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<PythonTarget> for String {
    fn from(target: PythonTarget) -> Self {
        target.to_string()
    }
}

impl fmt::Display for PythonTarget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.place, self.function)
    }
}

/// A Python function, and how to call it.
#[derive(Clone, Debug)]
pub struct PythonFunction {
    /// Where it is.
    pub target: PythonTarget,
    /// The absolute path of the folder that the target is relative to, and that workers run in.
    pub dir: PathBuf,
    /// What it takes.
    pub input: Encoding,
    /// What it returns.
    pub output: Encoding,
    /// The exception classes that mean "input rejected".
    pub rejects: Vec<String>,
    /// Source code to run in place of what the file holds.
    pub source: Option<String>,
}

impl PythonFunction {
    /// Runs the function in persistent worker processes.
    pub fn workers(&self, deadlines: Deadlines) -> Result<Worker, Error> {
        // -B leaves no `__pycache__` behind; -u keeps prints with the request that made them.
        let program = Program::new(python_executable()?, ["-B", "-u", "-c", SHIM], self.dir.clone());
        Ok(Worker::new(program, deadlines).with_greeting(self.settings().to_string().into_bytes()))
    }

    /// Runs the function in this process. It is an error without the `embed` feature.
    pub fn embedded(&self, deadlines: Deadlines) -> Result<Box<dyn Implementation>, Error> {
        #[cfg(feature = "embed")]
        return Ok(Box::new(embedded::Embedded::load(self.settings().to_string(), deadlines)?));
        #[cfg(not(feature = "embed"))]
        {
            let _ = deadlines;
            Err(Error::NoEmbedding)
        }
    }

    /// What the shim needs to know, as JSON.
    fn settings(&self) -> serde_json::Value {
        serde_json::json!({
            "dir": self.dir.to_string_lossy(),
            "file": self.target.file(&self.dir).as_deref().map(Path::to_string_lossy),
            "module": self.target.place,
            "function": self.target.function,
            "input": self.input,
            "output": self.output,
            "rejects": self.rejects,
            "source": self.source,
        })
    }
}
