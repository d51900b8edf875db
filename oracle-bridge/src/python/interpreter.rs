//! Finds the Python executable.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use crate::command::capture;
use crate::{Deadlines, Error, Program, platform};

/// A Python by its name or path. It is looked for on first use, and its clones share what was found.
#[derive(Clone, Debug)]
pub struct Interpreter {
    name: OsString,
    found: Arc<OnceLock<Result<PathBuf, String>>>,
}

impl Default for Interpreter {
    /// `python3` on the `PATH`.
    fn default() -> Self {
        Self::new("python3")
    }
}

impl Interpreter {
    /// A name with a slash is a path from the current folder. Any other is looked up on the `PATH`.
    pub fn new(name: impl Into<OsString>) -> Self {
        Self { name: name.into(), found: Arc::default() }
    }

    /// The one that `TRIBUNAL_PYTHON` names, or else that of the virtualenv or conda environment in which this
    /// program is installed, or else the default.
    pub fn from_environment() -> Self {
        let named = std::env::var_os("TRIBUNAL_PYTHON").filter(|name| !name.is_empty());
        let own = || installed_beside().map(|own| overlay_of(&own).unwrap_or(own).into());
        named.or_else(own).map(Self::new).unwrap_or_default()
    }

    /// Its absolute path.
    pub fn executable(&self) -> Result<PathBuf, Error> {
        self.found.get_or_init(|| find(&self.name)).clone().map_err(Error::NoPython)
    }
}

/// The executable of the installation that an embedded oracle runs in, if this build can embed one.
pub fn embedded_python_executable() -> Option<PathBuf> {
    option_env!("EMBEDDED_PYTHON_EXECUTABLE").map(PathBuf::from)
}

/// The Python of the environment whose `bin` folder holds this program, whether or not that is active.
fn installed_beside() -> Option<PathBuf> {
    let program = std::env::current_exe().ok()?.canonicalize().ok()?;
    python_beside(&program).or_else(|| {
        // uv can install a program as a link into its cache. Only the name that it was started by leads to that link.
        let started_as = Program::locate(std::env::args_os().next()?, Path::new(".")).ok();
        let first = started_as.filter(|path| path.canonicalize().is_ok_and(|real| real == program));
        let follow = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
        std::iter::successors(first, follow).find_map(|link| python_beside(&link))
    })
}

/// `uv run --with` keeps the project's packages and the added ones in two environments, and activates a third that
/// sees both. This is the Python of that one, if `python` belongs to one of the two.
fn overlay_of(python: &Path) -> Option<PathBuf> {
    let active = PathBuf::from(std::env::var_os("VIRTUAL_ENV")?);
    let is_overlay = platform::entries(&active.join("lib"))
        .any(|version| version.path().join("site-packages/_uv_ephemeral_overlay.pth").exists());
    // uv puts the programs of all three on the `PATH`.
    let is_its_folder = |folder: PathBuf| folder.canonicalize().ok().as_deref() == python.parent();
    let is_below = std::env::split_paths(&std::env::var_os("PATH")?).any(is_its_folder);
    python_beside(&active.join("bin/python")).filter(|_| is_overlay && is_below)
}

fn python_beside(program: &Path) -> Option<PathBuf> {
    let bin = program.parent()?.canonicalize().ok().filter(|folder| folder.ends_with("bin"))?;
    let is_environment = ["pyvenv.cfg", "conda-meta"].iter().any(|name| bin.with_file_name(name).exists());
    // The link is not resolved, since Python finds its virtualenv by the path that it was started as. A broken link
    // counts too: that must be an error, and not a reason to run some other Python with other packages.
    let mut pythons = ["python3", "python"].into_iter().map(|name| bin.join(name));
    pythons.find(|path| is_environment && path.symlink_metadata().is_ok())
}

fn find(name: &OsStr) -> Result<PathBuf, String> {
    let path =
        Program::locate(name, Path::new(".")).map_err(|_| format!("`{}` was not found", name.display()))?;
    if !is_version_manager_shim(&path) {
        return Ok(path);
    }
    // A version manager's shim costs several times Python's own start-up, so it is run only once.
    // Any other script is run every time, for the sake of whatever it sets up.
    let mut ask = std::process::Command::new(&path);
    ask.args(["-S", "-c", "import os, sys; os.write(1, os.fsencode(sys.executable))"]);
    let real = capture(&mut ask, Deadlines::default().startup)
        .map_err(|cause| format!("`{}`: {cause}", path.display()))?;
    Some(platform::path_from_bytes(real))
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
