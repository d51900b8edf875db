//! Replaces one file in one step, so that it is never seen, or left, half written.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use super::files::in_real_folder;

/// More links in a row than this are taken for a loop, as the system takes them.
const MAX_LINKS: usize = 40;

/// Where a write to `path` would land: links are followed, even to a file that does not exist yet.
pub fn resolve(path: &Path) -> PathBuf {
    let mut path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    for _ in 0..MAX_LINKS {
        let Ok(target) = fs::read_link(&path) else { break };
        path.pop();
        path.push(target);
    }
    in_real_folder(&path).unwrap_or(path)
}

/// Has `fill` write a draft beside the file, and renames that over it. The file keeps its permissions, and a
/// link to it stays a link.
pub fn replace(path: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
    let target = resolve(path);
    let draft = target.with_file_name(format!(".tribunal-{:016x}.tmp", fastrand::u64(..)));
    let mut file = File::create_new(&draft)?;
    let fill_and_rename = || {
        if let Ok(old) = fs::metadata(&target) {
            file.set_permissions(old.permissions())?;
        }
        fill(&mut file)?;
        file.sync_all()?;
        fs::rename(&draft, &target)
    };
    fill_and_rename().inspect_err(|_| _ = fs::remove_file(&draft))
}
