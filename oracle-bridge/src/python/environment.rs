//! The environment that every implementation runs in, so that a user's shell cannot change an answer.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// The variables with which Python's behaviour can be changed. Those that say where modules are stay.
const REMOVED: [&str; 16] = [
    "PYTHONBREAKPOINT",
    "PYTHONCASEOK",
    "PYTHONDEBUG",
    "PYTHONDEVMODE",
    "PYTHONINSPECT",
    "PYTHONINTMAXSTRDIGITS",
    "PYTHONIOENCODING",
    "PYTHONNODEBUGRANGES",
    "PYTHONOPTIMIZE",
    "PYTHONPROFILEIMPORTTIME",
    "PYTHONSAFEPATH",
    "PYTHONVERBOSE",
    "PYTHONWARNDEFAULTENCODING",
    "PYTHONWARNINGS",
    "PYTHON_CONTEXT_AWARE_WARNINGS",
    "PYTHON_THREAD_INHERIT_CONTEXT",
];

/// The changes to the environment. `first_folder` goes to the front of Python's search path.
pub(super) fn variables(hash_seed: u32, first_folder: Option<&Path>) -> Vec<(OsString, Option<OsString>)> {
    // An implementation runs in the suite's folder, but the user meant these from the current one.
    let inherited = std::env::var_os("PYTHONPATH").filter(|list| !list.is_empty());
    let folders = inherited.iter().flat_map(std::env::split_paths);
    let folders = folders.filter_map(|folder| std::path::absolute(Path::new(".").join(folder)).ok());
    // A command that is being recorded may run Tribunal itself, whose calls include those of hidden cases.
    let folders = folders.filter(|folder| !folder.join(super::record::LOG).exists());
    let search_path = std::env::join_paths(first_folder.map(PathBuf::from).into_iter().chain(folders));

    let mut changes: Vec<_> = REMOVED.iter().map(|name| (name.into(), None)).collect();
    changes.push(("PYTHONHASHSEED".into(), Some(hash_seed.to_string().into())));
    // Otherwise the locale decides how files and streams are decoded.
    changes.push(("PYTHONUTF8".into(), Some("1".into())));
    changes
        .extend(search_path.ok().map(|list| ("PYTHONPATH".into(), Some(list).filter(|it| !it.is_empty()))));
    changes
}
