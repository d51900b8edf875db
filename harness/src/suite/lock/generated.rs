//! Tells the files that tools have made or installed, which differ from one machine to the next.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use sha2::{Digest, Sha256};

use crate::util::{files, git};

/// What marks the top folder of a virtualenv, of a conda environment, and of a cache or cargo's `target`.
const MARKERS: [&str; 3] = ["pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"];
/// Where the operating system keeps its programs and libraries.
const SYSTEM_FOLDERS: [&str; 8] = [
    "/lib",
    "/lib64",
    "/usr/bin",
    "/usr/lib",
    "/usr/lib64",
    "/usr/share",
    "/usr/local/bin",
    "/usr/local/lib",
];

/// Those of `files` that a clone of the project would lack. `entries` are the files that the oracle starts from,
/// `suite` is the suite's folder, and all are real paths.
///
/// The oracle may itself be downloaded or generated. What would leave it out then says nothing of its other files.
pub fn among<'a>(files: &[&'a Path], entries: &[&Path], suite: &Path) -> BTreeSet<&'a Path> {
    let mut ignored = git::ignored(files.iter().chain(entries).copied());
    if entries.iter().any(|entry| ignored.contains(*entry)) {
        ignored.clear();
    }
    let mut records = Records::default();
    // In a repository, what `pip --target` has installed is either ignored or meant to be committed.
    let mut is_installed = |file: &Path| git::repository_of(file).is_none() && records.list(file);
    let is_oracle_installed = entries.iter().any(|entry| is_installed(entry));
    // An environment may have been made in the project's own folder.
    let holds_project = |folder: &Path| entries.iter().chain([&suite]).any(|path| path.starts_with(folder));
    let is_generated = |file: &&Path| {
        let mut folders = file.ancestors().skip(1);
        ignored.contains(*file)
            || folders.any(|folder| !holds_project(folder) && is_a_tools(folder))
            || (!is_oracle_installed && is_installed(file))
    };
    files.iter().copied().filter(is_generated).collect()
}

fn is_a_tools(folder: &Path) -> bool {
    SYSTEM_FOLDERS.iter().any(|system| folder == Path::new(system))
        || MARKERS.iter().any(|marker| folder.join(marker).exists())
}

/// The text of the `RECORD`s of the packages that are installed in each folder.
#[derive(Default)]
struct Records(BTreeMap<PathBuf, String>);

impl Records {
    /// Whether an installer wrote this file, and nobody has edited it since.
    fn list(&mut self, file: &Path) -> bool {
        file.ancestors().skip(1).any(|folder| {
            let text = self.0.entry(folder.to_owned()).or_insert_with(|| Self::read(folder));
            let start = format!("{},sha256=", file.strip_prefix(folder).unwrap_or(file).display());
            let digest = text.lines().find_map(|line| line.strip_prefix(&start)?.split(',').next());
            let digest_now = || Some(BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(fs::read(file).ok()?)));
            digest.is_some() && digest == digest_now().as_deref()
        })
    }

    fn read(folder: &Path) -> String {
        let packages = files::with_extension(folder, "dist-info").unwrap_or_default();
        let records = packages.iter().filter_map(|package| fs::read_to_string(package.join("RECORD")).ok());
        Vec::from_iter(records).join("\n")
    }
}
