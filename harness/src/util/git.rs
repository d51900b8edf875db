//! Says which files git ignores, and so a clone of the project would lack.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use ignore::gitignore::Gitignore;

/// The top folder of the repository that a file is in.
pub fn repository_of(file: &Path) -> Option<&Path> {
    file.ancestors().skip(1).find(|folder| folder.join(".git").exists())
}

/// Those of these real paths that are ignored and have not been added by force.
///
/// Where git cannot be asked, as in a copy of the project without its history, the `.gitignore` files decide.
pub fn ignored<'a>(files: impl IntoIterator<Item = &'a Path>) -> BTreeSet<PathBuf> {
    let mut by_repository: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for file in files {
        // Git lists only the files that exist.
        by_repository.entry(repository_of(file).filter(|_| file.exists())).or_default().push(file);
    }
    let among = |(top, files): (Option<&Path>, Vec<&Path>)| {
        let listed = top.and_then(|top| ask_git(top, &files));
        listed.unwrap_or_else(|| matching_ignore_files(&files))
    };
    by_repository.into_iter().flat_map(among).collect()
}

fn ask_git(top: &Path, files: &[&Path]) -> Option<Vec<PathBuf>> {
    let mut git = Command::new("git");
    git.args(["--literal-pathspecs", "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--"]);
    // Under one of git's hooks these are set, perhaps for another repository.
    git.env_remove("GIT_DIR").env_remove("GIT_INDEX_FILE").env_remove("GIT_WORK_TREE");
    let output = git.args(files).current_dir(top).stdin(Stdio::null()).output().ok()?;
    let listed = String::from_utf8_lossy(&output.stdout);
    output.status.success().then(|| listed.split_terminator('\0').map(|name| top.join(name)).collect())
}

fn matching_ignore_files(files: &[&Path]) -> Vec<PathBuf> {
    let mut rules = BTreeMap::new();
    let mut is_ignored = |file: &Path| {
        let top = repository_of(file).unwrap_or(Path::new("/"));
        let way = Vec::from_iter(file.ancestors().take_while(|path| path.starts_with(top)));
        // The nearest rule decides for each step of the way, and nothing in an ignored folder is taken back.
        way.iter().enumerate().any(|(height, path)| {
            let decide = |folder: &&Path| {
                let read = || Gitignore::new(folder.join(".gitignore")).0;
                let found = rules.entry(folder.to_path_buf()).or_insert_with(read).matched(path, height > 0);
                (!found.is_none()).then(|| found.is_ignore())
            };
            way[height + 1..].iter().find_map(decide).unwrap_or(false)
        })
    };
    files.iter().filter(|file| is_ignored(file)).map(PathBuf::from).collect()
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn the_rules_mean_the_same_with_git_and_without_but_for_a_file_added_by_force() {
        let folder = tempfile::Builder::new().prefix("odd[1]").tempdir().unwrap();
        let top = folder.path().canonicalize().unwrap();
        let kept = ["a/kept.gen", "a/made.py", "a/plain.py", "b/out"];
        let left_out = ["a/deep/x.gen", "a/forced.gen", "made.py", "out/kept.gen"];
        let files = Vec::from_iter(kept.iter().chain(&left_out).map(|name| top.join(name)));
        for file in &files {
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, "").unwrap();
        }
        fs::write(top.join(".gitignore"), "*.gen\n/made.py\nout/\n").unwrap();
        for folder in ["a", "out"] {
            fs::write(top.join(folder).join(".gitignore"), "!kept.gen\n").unwrap();
        }
        let found = || ignored(files.iter().map(PathBuf::as_path));
        let mut wanted = BTreeSet::from(left_out.map(|name| top.join(name)));
        assert_eq!(found(), wanted);

        for arguments in [&["init"][..], &["add", "--force", "a/forced.gen"]] {
            let mut git = Command::new("git");
            git.env_remove("GIT_DIR").env_remove("GIT_INDEX_FILE");
            assert!(git.args(arguments).current_dir(&top).output().unwrap().status.success());
        }
        wanted.remove(&top.join("a/forced.gen"));
        assert_eq!(found(), wanted);
    }
}
