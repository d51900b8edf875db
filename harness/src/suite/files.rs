//! Finds things on disk: suites, the files of a folder, and the files that a glob names.

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};

use globset::GlobBuilder;
use walkdir::WalkDir;

use super::CONFIG;
use crate::error::refuse;
use crate::{Error, Result};

/// The suites that `paths` stand for: each is a suite, or a folder with suites below it. With no path:
/// the current folder if it is a suite, else those under `corpus`, else those below the current folder.
pub fn find_suites(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let has_corpus = !Path::new(CONFIG).is_file() && Path::new("corpus").is_dir();
    let default = [PathBuf::from(if has_corpus { "corpus" } else { "." })];
    let mut suites = Vec::new();
    for path in if paths.is_empty() { &default } else { paths } {
        let before = suites.len();
        collect_suites(path, &mut suites)?;
        if suites.len() == before {
            refuse!("no {CONFIG} is in or below {}; `tribunal init` makes a suite", path.display());
        }
    }
    Ok(suites)
}

fn collect_suites(dir: &Path, suites: &mut Vec<PathBuf>) -> Result<()> {
    // A folder with a lock is a suite even if its settings are gone: that must fail, not be passed over.
    if dir.join(CONFIG).exists() || dir.join(crate::lock::FILE).exists() {
        suites.push(dir.to_owned());
        return Ok(());
    }
    let is_wanted = |path: &PathBuf| path.is_dir() && path.file_name() != Some(OsStr::new("target"));
    for path in entries(dir)?.into_iter().filter(is_wanted) {
        // A link is followed only to a suite, so that there can be no loop.
        if !path.is_symlink() || path.join(CONFIG).exists() {
            collect_suites(path.strip_prefix(".").unwrap_or(&path), suites)?;
        }
    }
    Ok(())
}

/// What is directly in `dir`, in order of name, dot-files aside.
pub fn entries(dir: &Path) -> Result<Vec<PathBuf>> {
    let list =
        |entries: std::fs::ReadDir| entries.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>();
    let mut paths = std::fs::read_dir(dir).and_then(list).map_err(Error::reading(dir))?;
    paths.retain(|path| !is_litter(path));
    paths.sort_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    Ok(paths)
}

/// The files directly in `dir` that have this extension. A missing folder has none.
pub fn with_extension(dir: &Path, extension: &str) -> Result<Vec<PathBuf>> {
    let paths = if dir.exists() { entries(dir)? } else { Vec::new() };
    Ok(paths.into_iter().filter(|path| has_extension(path, extension)).collect())
}

pub fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

/// Whether a file that is not being read was meant to be: it has the extension, perhaps with the `.txt`
/// that some editors add, or has none, and it holds the `key` that marks its kind.
pub fn is_misplaced(path: &Path, extension: &str, key: &str) -> bool {
    let name = if has_extension(path, "txt") { path.with_extension("") } else { path.to_owned() };
    (has_extension(&name, extension) || path.extension().is_none())
        && super::source::read_bytes(path)
            .is_ok_and(|bytes| memchr::memmem::find(&bytes, key.as_bytes()).is_some())
}

/// Every file in and below `dir`, in order of path, dot-files aside.
pub fn below(dir: &Path) -> Result<Vec<PathBuf>> {
    let walk = WalkDir::new(dir).follow_links(true).into_iter();
    let mut files = Vec::new();
    for entry in walk.filter_entry(|entry| entry.depth() == 0 || !is_litter(entry.path())) {
        let entry = entry.map_err(|cause| unreadable(dir, cause))?;
        if !entry.file_type().is_dir() {
            files.push(entry.path().to_owned());
        }
    }
    files.sort();
    Ok(files)
}

/// Names what could not be read, unless it is among hidden cases.
fn unreadable(dir: &Path, error: walkdir::Error) -> Error {
    let path = error.path().unwrap_or(dir);
    let place = match path.ancestors().skip(1).find(|folder| folder.ends_with("hidden")) {
        Some(folder) => PathBuf::from(format!("a file in {}", folder.display())),
        None => path.to_owned(),
    };
    let cause = error.into_io_error().unwrap_or_else(|| io::Error::other("it is a link that makes a loop"));
    Error::reading(&place)(cause)
}

/// What tools and file managers leave about.
fn is_litter(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".") || name == "__pycache__")
}

/// The files that `pattern` names, as paths from `dir`. A folder that matches stands for all below it.
pub fn matching(dir: &Path, pattern: &str) -> Result<Vec<PathBuf>> {
    let pattern = pattern.trim_start_matches("./").trim_end_matches('/');
    if dir.join(pattern).is_file() {
        return Ok(vec![pattern.into()]);
    }
    let glob = match GlobBuilder::new(pattern).literal_separator(true).build() {
        Ok(glob) => glob.compile_matcher(),
        Err(error) => refuse!("the oracle's `files` has a bad pattern: {error}"),
    };
    let is_literal = |part: &&OsStr| !part.to_string_lossy().contains(['*', '?', '[', '{']);
    let base: PathBuf = Path::new(pattern).iter().take_while(is_literal).collect();
    let start = dir.join(&base);
    let found = if start.is_dir() { below(&start)? } else { Vec::new() };
    let relative = found.iter().filter_map(|path| Some(base.join(path.strip_prefix(&start).ok()?)));
    Ok(relative.filter(|path| path.ancestors().any(|part| glob.is_match(part))).collect())
}
