//! How `suite.toml` and a control's file describe an implementation.

use std::path::Path;

use serde::{Deserialize, Serialize};
use tribunal_bridge::{Interpreter, PythonTarget};

use crate::util::Result;

/// One implementation. Exactly one of `python`, `worker`, `command` and `test` is set.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Definition {
    pub python: Option<PythonTarget>,
    /// The Python that it runs in, in place of the usual one.
    pub interpreter: Option<String>,
    pub worker: Option<Vec<String>>,
    pub command: Option<Vec<String>>,
    /// A test target, whose closure for the suite is the implementation. Only a candidate has one, so it is not locked.
    #[serde(skip_serializing)]
    pub test: Option<String>,
    /// The package that has the `test`, or whose binary stands for the program named in `worker` or `command`.
    /// Beside a candidate's `python`, it is the source of an extension module, which a search builds with probes.
    pub cargo: Option<String>,
    /// Globs of further files that are locked with the oracle.
    pub files: Option<Vec<String>>,
    /// The modules, files and folders that are the oracle's code. No answer depends on it, so it is not locked.
    #[serde(skip_serializing)]
    pub code: Option<Vec<String>>,
    /// In place of the oracle's list.
    pub rejects: Option<Vec<String>>,
    /// Lets a candidate call the oracle's function. It is no part of what is locked.
    #[serde(default, skip_serializing)]
    pub calls_oracle: bool,
    // Each of these is in place of the suite's own.
    pub accept_exit: Option<Vec<i32>>,
    pub reject_exit: Option<Vec<i32>>,
    pub reject_stderr: Option<String>,
}

impl Definition {
    /// The program and its arguments, for a worker or a command.
    pub fn argv(&self) -> Option<&[String]> {
        self.worker.as_deref().or(self.command.as_deref())
    }

    /// Its own Python, if it names one. A path is from `dir`.
    pub fn own_interpreter(&self, dir: &Path) -> Option<Interpreter> {
        self.interpreter.as_ref().map(|name| {
            if name.contains('/') { Interpreter::new(dir.join(name)) } else { Interpreter::new(name) }
        })
    }

    /// Whether both name one test target. A package that one of them leaves open may be any.
    pub fn is_same_test(&self, other: &Self) -> bool {
        let [ours, theirs] = [self, other].map(|side| side.test.as_ref().map(|name| name.replace('-', "_")));
        let packages = self.cargo.as_ref().zip(other.cargo.as_ref());
        ours.is_some()
            && ours == theirs
            && packages.is_none_or(|(ours, theirs)| ours.split('@').next() == theirs.split('@').next())
    }

    pub fn validate(&self) -> Result<(), &'static str> {
        let is_blank =
            |code: &Vec<String>| code.is_empty() || code.iter().any(|entry| entry.trim().is_empty());
        match (&self.python, &self.worker, &self.command) {
            _ if self.test.is_some() && (self.python.is_some() || self.argv().is_some()) => {
                Err("`test` stands in place of `python`, `worker` and `command`")
            }
            (Some(_), None, None) if self.code.as_ref().is_some_and(is_blank) => {
                Err("`code` must name at least one module, file or folder, and no entry may be blank")
            }
            (Some(_), None, None) => Ok(()),
            (None, ..) if self.interpreter.is_some() => Err("`interpreter` goes with `python`"),
            (None, ..) if self.code.is_some() => Err("`code` goes with `python`"),
            (None, Some(argv), None) | (None, None, Some(argv)) if argv.is_empty() => {
                Err("the list is empty; it must start with the program's name")
            }
            (None, Some(_), None) | (None, None, Some(_)) => Ok(()),
            (None, None, None) if self.test.is_some() => Ok(()),
            _ => Err("give exactly one of `python`, `worker` and `command`, or for a candidate `test`"),
        }
    }
}
