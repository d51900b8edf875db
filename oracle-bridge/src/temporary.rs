//! Private temporary folders, which are removed even if the program is interrupted.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::{fs, io};

/// How the name of each starts. The rest is random.
pub(crate) const PREFIX: &str = "tribunal-";

/// The folders that exist.
static FOLDERS: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

/// A folder that only this user can enter. It is removed when this is dropped, and by [`kill_all`](crate::kill_all).
#[derive(Debug)]
pub struct TemporaryFolder(PathBuf);

impl TemporaryFolder {
    /// Makes one in the system's temporary folder.
    pub fn create() -> io::Result<Self> {
        let path =
            std::path::absolute(std::env::temp_dir())?.join(format!("{PREFIX}{:016x}", fastrand::u64(..)));
        let mut folders = FOLDERS.lock().unwrap();
        crate::platform::create_private_dir(&path)?;
        folders.insert(path.clone());
        Ok(Self(path))
    }

    /// Its absolute path.
    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for TemporaryFolder {
    fn drop(&mut self) {
        remove(&self.0);
        FOLDERS.lock().unwrap().remove(&self.0);
    }
}

/// Removes a file, a link or a whole folder, even if the code that made it has left parts of it read-only.
pub(crate) fn remove(path: &Path) {
    fn unlock(folder: &Path) {
        crate::platform::make_private(folder);
        crate::platform::entries(folder)
            .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()))
            .for_each(|entry| unlock(&entry.path()));
    }
    if !path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir()) {
        let _ = fs::remove_file(path);
    } else if fs::remove_dir_all(path).is_err() {
        unlock(path);
        let _ = fs::remove_dir_all(path);
    }
}

/// For a program that is about to exit without dropping them.
pub(crate) fn remove_all() {
    let folders = FOLDERS.lock().unwrap();
    folders.iter().for_each(|folder| remove(folder));
    // No other thread may make another.
    std::mem::forget(folders);
}
