//! Builds a cargo package and finds the executable that it gives.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use serde::Deserialize;

use crate::Error;
use crate::command::capture;

/// The executables of each package built so far, by its workspace and name.
static BUILT: Mutex<BTreeMap<(PathBuf, String), Vec<PathBuf>>> = Mutex::new(BTreeMap::new());

#[derive(Deserialize)]
struct Message {
    executable: Option<PathBuf>,
}

/// Builds `package`, once per process, and gives the path of its executable called `program`.
///
/// Cargo runs in `dir`, or in the current folder if `dir` is in no cargo project. The build has no
/// deadline, and is a release build if this program is one.
pub fn cargo_build(package: &str, program: &str, dir: &Path) -> Result<PathBuf, Error> {
    let failed = |cause| Error::Build { package: package.to_owned(), cause };
    let project = dir.ancestors().find(|dir| dir.join("Cargo.toml").is_file()).unwrap_or(Path::new("."));
    let key = (project.to_owned(), package.to_owned());
    let mut built = BUILT.lock().unwrap();
    if !built.contains_key(&key) {
        built.insert(key.clone(), build(package, project).map_err(failed)?);
    }
    let found = built[&key].iter().find(|path| path.file_name() == Path::new(program).file_name());
    found.cloned().ok_or_else(|| failed(format!("it has no executable called `{program}`")))
}

fn build(package: &str, project: &Path) -> Result<Vec<PathBuf>, String> {
    let mut cargo = std::process::Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    cargo.current_dir(project).args(["build", "--quiet", "--message-format=json-render-diagnostics"]);
    cargo.arg(format!("--package={package}"));
    if !cfg!(debug_assertions) {
        cargo.arg("--release");
    }
    // Build scripts watch these, so a parent cargo's values would cause rebuilds.
    for (name, _) in std::env::vars_os() {
        if name
            .to_str()
            .is_some_and(|name| name.starts_with("CARGO_MANIFEST_") || name.starts_with("CARGO_PKG_"))
        {
            cargo.env_remove(name);
        }
    }
    let messages = capture(&mut cargo, Duration::MAX)?;
    let executable = |line| serde_json::from_slice::<Message>(line).ok()?.executable;
    Ok(messages.split(|byte| *byte == b'\n').filter_map(executable).collect())
}
