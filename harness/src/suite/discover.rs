//! Finds suites: in folders, behind links, and inside other suites.

use std::collections::{HashSet, VecDeque};
use std::path::{Path, PathBuf};

use super::hidden::is_hidden_by;
use super::{CASES, CONFIG};
use crate::util::platform::FileId;
use crate::util::{Error, Result, files, refuse};

/// The suites in and below `paths`, each once. With no path: those in and below the current folder, or only
/// those under `corpus` if there is such a folder and the current one is no suite.
pub fn find_suites(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let has_corpus =
        !is_suite(Path::new(".")) && files::exists(Path::new("corpus"))? && !Path::new("corpus").is_file();
    let default = [PathBuf::from(if has_corpus { "corpus" } else { "." })];
    let (mut suites, mut seen) = (Vec::new(), HashSet::new());
    for path in if paths.is_empty() { &default } else { paths } {
        let found = search(path)?;
        if found.is_empty() {
            refuse!("no {CONFIG} is in or below {}; `tribunal init` makes a suite", path.display());
        }
        suites.extend(found.into_iter().filter(|suite| seen.insert(FileId::of(suite))));
    }
    Ok(suites)
}

/// A folder with a lock is a suite even if its settings are gone: that must fail, not be passed over.
pub fn is_suite(dir: &Path) -> bool {
    [CONFIG, super::lock::FILE].iter().any(|name| dir.join(name).symlink_metadata().is_ok())
}

fn search(top: &Path) -> Result<Vec<PathBuf>> {
    let (mut suites, mut seen) = (Vec::new(), HashSet::new());
    let mut broken_links = Vec::new();
    let mut waiting = VecDeque::from([top.to_owned()]);
    while let Some(dir) = waiting.pop_front() {
        if !seen.insert(FileId::of(&dir)) {
            continue;
        }
        let is_in_suite = is_suite(&dir);
        for path in files::folders_and_links(&dir)? {
            let path = path.strip_prefix(".").unwrap_or(&path).to_owned();
            // A suite's cases are walked when they are loaded.
            if is_in_suite && path.ends_with(CASES) {
                continue;
            } else if let Err(error) = files::exists(&path) {
                broken_links.push((path, error));
                continue;
            } else if !path.is_dir() || belongs_to_a_tool(&path) {
                continue;
            }
            // Links wait until last, so that a suite that can be reached both ways keeps its own name.
            if !path.is_symlink() {
                waiting.push_front(path);
            } else if !leads_back(&path, &dir)? {
                waiting.push_back(path);
            }
        }
        suites.extend(is_in_suite.then_some(dir));
    }
    // One among hidden files is left for its suite to report, which will not name it.
    if let Some((_, error)) = broken_links.into_iter().find(|(link, _)| !is_hidden_by(&suites, link)) {
        return Err(error);
    }
    suites.sort();
    Ok(suites)
}

/// Whether `link`, which is in `dir`, leads to that folder or to one above it.
fn leads_back(link: &Path, dir: &Path) -> Result<bool> {
    let real = |path: &Path| path.canonicalize().map_err(Error::reading(path));
    Ok(real(dir)?.starts_with(real(link)?))
}

/// Build output and installed packages are large, and a suite in them is a copy or someone else's.
fn belongs_to_a_tool(dir: &Path) -> bool {
    let has_marker =
        || ["CACHEDIR.TAG", "pyvenv.cfg", "conda-meta"].iter().any(|name| dir.join(name).exists());
    (dir.ends_with("target") || dir.ends_with("node_modules") || has_marker()) && !is_suite(dir)
}
