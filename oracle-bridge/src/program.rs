//! What is needed to start a process.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::confinement::LargeAllocations;
use crate::{Confinement, Error, platform};

/// An executable, its arguments and the folder it runs in.
#[derive(Clone, Debug)]
pub struct Program {
    /// The executable.
    pub path: PathBuf,
    /// The arguments after its name.
    pub args: Vec<OsString>,
    /// The working directory.
    pub dir: PathBuf,
    /// Changes to the environment that it inherits: a variable's value, or `None` to remove it.
    pub env: Vec<(OsString, Option<OsString>)>,
    /// What its processes may do.
    pub confinement: Confinement,
    /// Our own folders that it reports to, which no confinement keeps it from.
    pub(crate) report_folders: Vec<PathBuf>,
    pub(crate) large_allocations: LargeAllocations,
}

impl Program {
    /// A program that inherits the environment as it is.
    pub fn new(path: PathBuf, args: impl IntoIterator<Item = impl Into<OsString>>, dir: PathBuf) -> Self {
        Self {
            path,
            args: args.into_iter().map(Into::into).collect(),
            dir,
            env: Vec::new(),
            confinement: Confinement::AsWritten,
            report_folders: Vec::new(),
            large_allocations: LargeAllocations::default(),
        }
    }

    /// Finds the executable as a shell in `dir` would: a name with a slash is a path, any other is
    /// looked up on the `PATH`.
    pub fn locate(name: impl AsRef<Path>, dir: &Path) -> Result<PathBuf, Error> {
        let name = name.as_ref();
        let found = if name.as_os_str().as_encoded_bytes().contains(&b'/') {
            Some(dir.join(name)).filter(|path| path.is_file())
        } else {
            std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default())
                .map(|folder| folder.join(name))
                .find(|path| platform::is_executable(path))
        };
        found
            .and_then(|path| std::path::absolute(path).ok())
            .ok_or_else(|| Error::NoProgram(name.display().to_string()))
    }

    /// Runs it to its end, unconfined and with no input, and gives its stdout.
    pub fn output(&self, timeout: Duration) -> Result<Vec<u8>, Error> {
        crate::command::capture(&mut self.command(), timeout).map_err(Error::Start)
    }

    pub(crate) fn command(&self) -> std::process::Command {
        let mut command = std::process::Command::new(&self.path);
        command.args(&self.args).current_dir(&self.dir);
        for (name, value) in &self.env {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        command
    }
}
