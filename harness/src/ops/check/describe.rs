//! Says for the report what a target ran as: its runtime, its file and its packages.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use tribunal_bridge::{Loaded, installed_packages, split_installed};

use crate::report::TargetReport;
use crate::suite::Suite;
use crate::target::Target;
use crate::util::{escape, files, platform};

/// What a target has said of itself so far. While this stays the same, so does its description.
#[derive(PartialEq)]
pub struct State {
    runtime: Option<String>,
    loaded: BTreeSet<Loaded>,
    written: BTreeSet<PathBuf>,
}

impl State {
    pub fn of(target: &Target) -> Self {
        let facts = target.facts();
        Self { runtime: target.runtime(), loaded: facts.loaded, written: facts.written }
    }
}

pub fn target(suite: &Suite, target: &Target) -> TargetReport {
    let facts = target.facts();
    let file =
        facts.function.as_ref().and_then(|function| function.file.as_ref()).or(target.program.as_ref());
    let files = facts.loaded.iter().filter_map(|loaded| loaded.path.as_deref());
    let packages = installed_packages(files).into_iter();
    TargetReport {
        name: target.name.clone(),
        runtime: target.runtime(),
        file: file.map(|file| escape::prose(platform::slash_path(&portable_path(suite, file)))),
        packages: packages.map(|(name, version)| (escape::prose(name), escape::prose(version))).collect(),
        unmatched_known_failures: Vec::new(),
        rules: Vec::new(),
        names: Vec::new(),
    }
}

/// A path that stays the same when the project or its virtualenv is somewhere else, as it is in another CI run.
fn portable_path(suite: &Suite, file: &Path) -> PathBuf {
    if let Some((folder, _)) = split_installed(file) {
        return file.strip_prefix(folder.parent().unwrap_or(folder)).unwrap_or(file).to_owned();
    }
    // It has more than the root in common with the suite.
    let is_near = file.components().take(2).eq(suite.root.components().take(2));
    let real = files::in_real_folder(file).filter(|_| is_near);
    real.and_then(|real| pathdiff::diff_paths(real, &suite.root)).unwrap_or(file.to_owned())
}
