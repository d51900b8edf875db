//! Finds the Python executable, once per process.

use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use crate::command::capture;
use crate::{Deadlines, Error, Program};

/// The interpreter that `TRIBUNAL_PYTHON` names, or else `python3` on the `PATH`.
pub fn python_executable() -> Result<PathBuf, Error> {
    static PYTHON: LazyLock<Result<PathBuf, String>> = LazyLock::new(find);
    PYTHON.clone().map_err(Error::NoPython)
}

/// The executable of the installation that an embedded oracle runs in, if this build can embed one.
pub fn embedded_python_executable() -> Option<PathBuf> {
    option_env!("EMBEDDED_PYTHON_EXECUTABLE").map(PathBuf::from)
}

fn find() -> Result<PathBuf, String> {
    let chosen = std::env::var_os("TRIBUNAL_PYTHON").filter(|name| !name.is_empty());
    let name = chosen.unwrap_or_else(|| "python3".into());
    let path =
        Program::locate(&name, Path::new(".")).map_err(|_| format!("`{}` was not found", name.display()))?;
    if !is_version_manager_shim(&path) {
        return Ok(path);
    }
    // A version manager's shim costs several times Python's own start-up, so it is run only once.
    // Any other script is run every time, for the sake of whatever it sets up.
    let mut ask = std::process::Command::new(&path);
    ask.args(["-S", "-c", "import os, sys; os.write(1, os.fsencode(sys.executable))"]);
    let real = capture(&mut ask, Deadlines::default().startup)
        .map_err(|cause| format!("`{}`: {cause}", path.display()))?;
    Some(PathBuf::from(OsString::from_vec(real)))
        .filter(|real| real.is_file())
        .ok_or_else(|| format!("`{}` does not behave as Python", path.display()))
}

/// pyenv, asdf and mise all keep their scripts in a folder of this name.
fn is_version_manager_shim(path: &Path) -> bool {
    let mut start = [0; 2];
    path.parent().is_some_and(|folder| folder.ends_with("shims"))
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == *b"#!"
}
