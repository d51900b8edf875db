//! Finds the installed packages, with their versions, that loaded files belong to.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use memchr::memmem;

use crate::platform;

/// The folder of installed packages that a file lies in, and the file's path from there.
pub fn split_installed(file: &Path) -> Option<(&Path, &Path)> {
    let folder = file
        .ancestors()
        .find(|folder| folder.ends_with("site-packages") || folder.ends_with("dist-packages"))?;
    Some((folder, file.strip_prefix(folder).ok()?))
}

/// The version of each package that installed one of these files, by its name.
pub fn installed_packages<'a>(files: impl IntoIterator<Item = &'a Path>) -> BTreeMap<String, String> {
    let mut by_folder: BTreeMap<&Path, Vec<&Path>> = BTreeMap::new();
    for (folder, file) in files.into_iter().filter_map(split_installed) {
        by_folder.entry(folder).or_default().push(file);
    }
    let in_folder = |(folder, files): (&Path, Vec<&'a Path>)| {
        platform::entries(folder).filter_map(move |entry| package_with(&entry.path(), &files))
    };
    by_folder.into_iter().flat_map(in_folder).collect()
}

/// The name and version in `NAME-VERSION.dist-info`, if that folder lists one of the files.
fn package_with(metadata: &Path, files: &[&Path]) -> Option<(String, String)> {
    let stem = metadata.file_stem()?.to_str()?;
    let mut words = stem.split('-');
    let (name, version) = (words.next()?, words.next()?);
    if !matches!(metadata.extension()?.to_str()?, "dist-info" | "egg-info") {
        return None;
    }
    let is_listed = match fs::read(metadata.join("RECORD")) {
        Ok(record) => {
            let lines = [b"\n", &record[..]].concat();
            files
                .iter()
                .any(|file| memmem::find(&lines, format!("\n{},", file.display()).as_bytes()).is_some())
        }
        // A system's package manager leaves no record of the files, only the names of the top modules.
        Err(_) => {
            let tops = fs::read_to_string(metadata.join("top_level.txt")).unwrap_or_else(|_| name.to_owned());
            let top_of = |file: &&Path| Some(file.to_str()?.split(['/', '.']).next()?.to_owned());
            files.iter().filter_map(top_of).any(|top| tops.lines().any(|line| line == top))
        }
    };
    is_listed.then(|| (name.to_owned(), version.to_owned()))
}
