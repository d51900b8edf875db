//! Guards a suite's folder, and changes several of its files as one step.
//!
//! New contents go into a staging folder. Writing the journal there is the moment of commitment: before
//! it nothing has changed, and after it any writer can finish the job by renaming the files into place.
//! A file that belongs on another file system is copied there, and replaces its target in one step too.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::util::replace::{replace, resolve};
use crate::util::source::{MAX_FILE, read_bytes, too_large};
use crate::util::{Cancel, Digest, Error, Result, escape, refuse};

const STAGING: &str = ".tribunal-update";
const JOURNAL: &str = "journal";

/// While this lives, no other process is changing the suite.
pub struct Access {
    _lock: File,
}

impl Access {
    /// Waits for writers to finish.
    pub fn read(dir: &Path) -> Result<Self> {
        let lock = File::open(dir)
            .and_then(|file| file.lock_shared().map(|()| file))
            .map_err(Error::reading(dir))?;
        if dir.join(STAGING).join(JOURNAL).exists() {
            let command = escape::command(["tribunal", "freeze", &dir.to_string_lossy()]);
            return Err(Error::Untrusted(format!(
                "a change to the suite was cut short; finish it with: {command}"
            )));
        }
        Ok(Self { _lock: lock })
    }
}

/// The sole right to change a suite.
pub struct Store {
    pub access: Access,
    dir: PathBuf,
    cancel: Cancel,
}

#[derive(Serialize, Deserialize)]
struct Step {
    /// From the suite's folder.
    target: PathBuf,
    /// What the target held when the step was planned.
    replaces: Option<Digest>,
}

impl Store {
    /// Waits for readers and writers, then finishes or discards a change that was cut short.
    pub fn open(dir: &Path, cancel: &Cancel) -> Result<Self> {
        let lock =
            File::open(dir).and_then(|file| file.lock().map(|()| file)).map_err(Error::reading(dir))?;
        let store = Self { access: Access { _lock: lock }, dir: dir.to_owned(), cancel: cancel.clone() };
        store.finish()?;
        Ok(store)
    }

    /// Writes all the files, whose paths start with the suite's folder, or none.
    pub fn commit(&self, files: &[(PathBuf, Vec<u8>)]) -> Result<()> {
        let _uninterrupted = self.cancel.lock_writing();
        if let Err(cause) = self.stage(files) {
            // The journal goes first, or a kill just now would leave it with only some of its files.
            let _ = fs::remove_file(self.dir.join(STAGING).join(JOURNAL));
            let _ = fs::remove_dir_all(self.dir.join(STAGING));
            refuse!("cannot write in {}: {cause}; nothing was changed", self.dir.display());
        }
        self.finish()
    }

    fn stage(&self, files: &[(PathBuf, Vec<u8>)]) -> io::Result<()> {
        let staging = self.dir.join(STAGING);
        fs::create_dir(&staging)?;
        let mut steps = Vec::new();
        for (index, (path, bytes)) in files.iter().enumerate() {
            if bytes.len() as u64 > MAX_FILE {
                return Err(io::Error::other(format!("a file would grow too large: {}", too_large())));
            }
            let staged = staging.join(index.to_string());
            write_durably(&staged, bytes)?;
            if let Ok(old) = fs::metadata(path) {
                fs::set_permissions(&staged, old.permissions())?;
            }
            fs::create_dir_all(path.parent().unwrap_or(&self.dir))?;
            steps.push(Step {
                target: path.strip_prefix(&self.dir).unwrap_or(path).into(),
                replaces: content(path),
            });
        }
        write_durably(&staging.join("draft"), &serde_json::to_vec(&steps)?)?;
        fs::rename(staging.join("draft"), staging.join(JOURNAL))?;
        File::open(&staging)?.sync_all()
    }

    fn finish(&self) -> Result<()> {
        let staging = self.dir.join(STAGING);
        if !staging.exists() {
            return Ok(());
        }
        self.move_into_place(&staging).and_then(|()| fs::remove_dir_all(&staging)).or_else(|cause| {
            refuse!(
                "cannot finish the change that waits in {}: {cause}\nmend that and run `tribunal freeze`, or \
                 delete that folder to give the change up",
                staging.display()
            )
        })
    }

    fn move_into_place(&self, staging: &Path) -> io::Result<()> {
        let journal = staging.join(JOURNAL);
        let steps: Vec<Step> =
            if journal.exists() { serde_json::from_slice(&fs::read(&journal)?)? } else { vec![] };
        let staged = steps.iter().enumerate().map(|(index, step)| (staging.join(index.to_string()), step));
        let waiting: Vec<_> = staged.filter(|(staged, _)| staged.exists()).collect();
        let is_edited = |(staged, step): &(PathBuf, &Step)| {
            // A file that was copied into place may have been cut short before its staged copy was removed.
            let now = content(&self.dir.join(&step.target));
            now != step.replaces && now != content(staged)
        };
        if waiting.iter().any(is_edited) {
            return Err(io::Error::other("a file that it would replace has been edited since"));
        }
        for (staged, step) in waiting {
            // A link stays a link.
            let target = resolve(&self.dir.join(&step.target));
            match fs::rename(&staged, &target) {
                Err(error) if error.kind() == io::ErrorKind::CrossesDevices => {
                    replace(&target, |file| io::copy(&mut File::open(&staged)?, file).map(drop))?
                }
                other => other?,
            }
            File::open(target.parent().unwrap_or(&self.dir))?.sync_all()?;
        }
        Ok(())
    }
}

fn content(path: &Path) -> Option<Digest> {
    read_bytes(path).ok().map(|bytes| Digest::of([bytes]))
}

fn write_durably(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = File::create(path)?;
    file.write_all(bytes)?;
    file.sync_all()
}

#[cfg(test)]
mod tests {
    use super::*;

    const NAMES: [&str; 3] = ["cases/old.json", "cases/new/new.json", "suite.lock"];

    /// A folder in which a change to three files was committed, and cut short after `moved` of them.
    fn cut_short(moved: usize) -> tempfile::TempDir {
        let folder = tempfile::tempdir().unwrap();
        let dir = folder.path();
        fs::create_dir(dir.join("cases")).unwrap();
        for name in [NAMES[0], NAMES[2]] {
            fs::write(dir.join(name), "old").unwrap();
        }
        Store::open(dir, &Cancel::default())
            .unwrap()
            .stage(&NAMES.map(|name| (dir.join(name), b"new".to_vec())))
            .unwrap();
        for (index, name) in NAMES.iter().enumerate().take(moved) {
            fs::rename(dir.join(STAGING).join(index.to_string()), dir.join(name)).unwrap();
        }
        folder
    }

    fn contents(dir: &Path) -> [String; 3] {
        NAMES.map(|name| fs::read_to_string(dir.join(name)).unwrap_or_default())
    }

    #[test]
    fn before_the_journal_a_change_is_discarded() {
        let folder = cut_short(0);
        let (dir, staging) = (folder.path(), folder.path().join(STAGING));
        fs::rename(staging.join(JOURNAL), staging.join("draft")).unwrap();
        Access::read(dir).unwrap();
        Store::open(dir, &Cancel::default()).unwrap();
        assert_eq!(contents(dir), ["old", "", "old"]);
        assert!(!staging.exists());
    }

    #[test]
    fn after_the_journal_it_is_finished_and_never_read_halfway() {
        for moved in 0..=NAMES.len() {
            let folder = cut_short(moved);
            assert!(matches!(Access::read(folder.path()), Err(Error::Untrusted(_))));
            Store::open(folder.path(), &Cancel::default()).unwrap();
            assert_eq!(contents(folder.path()), ["new"; 3]);
            assert!(!folder.path().join(STAGING).exists());
        }
    }

    #[test]
    fn a_file_that_was_already_copied_into_place_is_no_edit() {
        let folder = cut_short(0);
        fs::write(folder.path().join(NAMES[0]), "new").unwrap();
        Store::open(folder.path(), &Cancel::default()).unwrap();
        assert_eq!(contents(folder.path()), ["new"; 3]);
    }

    #[test]
    fn an_edit_since_then_stops_all_of_it() {
        let folder = cut_short(0);
        fs::write(folder.path().join(NAMES[2]), "edited").unwrap();
        let error = Store::open(folder.path(), &Cancel::default()).err().unwrap();
        assert!(error.to_string().contains("has been edited since"));
        assert_eq!(contents(folder.path()), ["old", "", "edited"]);
    }
}
