//! Finds a Python oracle's interpreter, source and names.

use std::collections::BTreeSet;
use std::path::PathBuf;

use tribunal_bridge::{PythonFunction, Role, embedded_python_executable};

use super::Suite;
use super::lock::Lock;
use crate::codec::{LockedNames, NameSource};
use crate::util::{Error, Result, refuse};

impl Suite {
    /// What errors call the oracle.
    pub(crate) fn oracle_name(&self) -> String {
        format!("the oracle of {}", self.name)
    }

    /// `job` is what the oracle is wanted for, as it follows "needs one".
    pub(crate) fn require_oracle(&self, job: &str) -> Result<()> {
        if !self.config.has_oracle() {
            refuse!("the suite {} has no [oracle] in its suite.toml, and needs one {job}", self.name);
        }
        Ok(())
    }

    /// Whether the oracle runs in this process. One that has a Python of its own never does.
    pub(crate) fn embeds_oracle(&self) -> bool {
        self.context.embed && self.config.oracle.interpreter.is_none()
    }

    /// The Python that the oracle runs in. Where it is embedded, its workers use the same installation.
    pub(crate) fn oracle_interpreter(&self) -> Result<PathBuf> {
        self.find_oracle_interpreter().map_err(Error::running(self.oracle_name()))
    }

    fn find_oracle_interpreter(&self) -> Result<PathBuf, tribunal_bridge::Error> {
        let embedded = embedded_python_executable().filter(|_| self.embeds_oracle());
        embedded.map_or_else(|| self.oracle_python.executable(), Ok)
    }

    /// The file of an oracle that is a Python function, unless that is an installed module.
    pub(crate) fn oracle_file(&self) -> Result<Option<PathBuf>> {
        let Some(target) = &self.config.oracle.python else { return Ok(None) };
        target
            .local_file(|| self.find_oracle_interpreter(), &self.root)
            .map_err(Error::running(self.oracle_name()))
    }
}

impl NameSource for Suite {
    fn locked(&self) -> LockedNames {
        let Some(locked) = Lock::stored_fingerprint(self) else { return LockedNames::default() };
        LockedNames { all: locked.names, some: locked.signatures.into_keys().collect() }
    }

    fn ask(&self) -> Option<BTreeSet<String>> {
        let (interpreter, target) =
            (self.find_oracle_interpreter().ok()?, self.config.oracle.python.clone()?);
        let oracle = PythonFunction::new(interpreter, target, self.root.clone(), self.config.io.input);
        let names = PythonFunction { role: Role::Oracle, ..oracle }.public_names(self.deadlines());
        names.ok().map(BTreeSet::from_iter).filter(|names| !names.is_empty())
    }
}
