//! Rewrites paths that were typed in the current folder, so that they mean the same from the suite's.

use std::path::{Path, PathBuf};

use tribunal_bridge::{Interpreter, PythonTarget};

use super::Plan;
use crate::suite::Definition;
use crate::util::{Error, Result, files, refuse};

/// Makes the plan's paths start from `root`, the suite's real path. Absolute paths stay as they were typed.
pub(super) fn rebase(plan: &mut Plan, root: &Path, python: &Interpreter) -> Result<()> {
    let mut oracle_file = None;
    for (is_oracle, definition) in [(true, &mut plan.oracle), (false, &mut plan.candidate)] {
        let Some(Definition { python: target, interpreter, worker, command, .. }) = definition else {
            continue;
        };
        if let Some(interpreter) = interpreter {
            *interpreter = program(interpreter, root)?;
        }
        if let Some(target) = target {
            // A port often has the name of the module that it replaces. It is then the installed one.
            let is_other =
                |file: &PathBuf| target.file(root).is_some() || !is_same_file(file, oracle_file.as_deref());
            let file = local_file(target, python)?.filter(is_other);
            rebase_target(target, file.as_deref(), root)?;
            oracle_file = file.filter(|_| is_oracle);
        }
        for (index, word) in worker.iter_mut().chain(command).flatten().enumerate() {
            *word = if index == 0 { program(word, root)? } else { argument(word, root)? };
        }
    }
    Ok(())
}

/// A module in the current folder could not be imported from the suite's, so it is named by its file.
fn rebase_target(target: &mut PythonTarget, file: Option<&Path>, root: &Path) -> Result<()> {
    if let Some(file) = file.filter(|_| Path::new(&target.module).is_relative()) {
        let path = seen_from(root, file)?;
        target.module = if path.ends_with(".py") { path } else { with_slash(path) };
    }
    Ok(())
}

fn local_file(target: &PythonTarget, python: &Interpreter) -> Result<Option<PathBuf>> {
    let here = std::env::current_dir().map_err(Error::reading(Path::new(".")))?;
    let found = target.local_file(|| python.executable(), &here);
    found.map_err(Error::running(format!("the search for {}", target.module)))
}

fn is_same_file(file: &Path, other: Option<&Path>) -> bool {
    other.is_some_and(|other| file.canonicalize().ok() == other.canonicalize().ok())
}

/// It need not be built yet. A name without a slash is looked up on the `PATH`.
fn program(word: &str, root: &Path) -> Result<String> {
    let is_path = word.contains('/') && Path::new(word).is_relative();
    if is_path { seen_from(root, Path::new(word)).map(with_slash) } else { Ok(word.to_owned()) }
}

/// An argument, or the value in `--name=value`, is a path if it exists and has a dot or a slash. A bare word
/// is more likely a subcommand, even where a folder has the same name.
fn argument(word: &str, root: &Path) -> Result<String> {
    let value_start = word.find('=').filter(|_| word.starts_with('-')).map_or(0, |at| at + 1);
    let (flag, value) = word.split_at(value_start);
    let path = Path::new(value);
    let is_path = value.contains(['.', '/']) && path.is_relative() && path.exists();
    if is_path { Ok(format!("{flag}{}", seen_from(root, path)?)) } else { Ok(word.to_owned()) }
}

fn with_slash(path: String) -> String {
    if path.contains('/') { path } else { format!("./{path}") }
}

/// The way from `root` to `path`. A last part that is a link stays one: a virtualenv's `python` must.
pub fn seen_from(root: &Path, path: &Path) -> Result<String> {
    let absolute = std::path::absolute(path).map_err(Error::reading(path))?;
    let real = files::in_real_folder(&absolute).unwrap_or(absolute);
    let way = pathdiff::diff_paths(real, root).expect("both are absolute");
    text(if way.as_os_str().is_empty() { Path::new(".") } else { &way })
}

pub fn text(path: &Path) -> Result<String> {
    match path.to_str() {
        Some(text) => Ok(text.to_owned()),
        None => refuse!("the path {} is not UTF-8, so suite.toml cannot hold it", path.display()),
    }
}
