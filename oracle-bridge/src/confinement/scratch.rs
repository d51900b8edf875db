//! The folders of one confined process: one for its temporary files, and the one that it runs in.
//!
//! Programs find their scripts and data by relative paths, such as `../port.py`. So the folder that a process runs in
//! holds a link to each entry of the real one, and stands in a copy of the real one's ancestors, made of links too.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};
use std::{fs, mem};

use crate::{TemporaryFolder, platform, temporary};

/// The most of one file that is copied for a call to change, or read to tell it from another.
const MAX_FILE: u64 = 64 << 20;

pub struct Scratch {
    /// `None` if the process runs in its own folder.
    work: Option<WorkFolder>,
    /// Whether a file has ever been made or changed in either folder.
    pub is_used: bool,
    temporary_path: PathBuf,
    _temporary: TemporaryFolder,
}

impl Scratch {
    /// With `real`, it also has a folder that stands in for that one.
    pub fn create(real: Option<&Path>) -> io::Result<Self> {
        let temporary = TemporaryFolder::create()?;
        let temporary_path = temporary.path().canonicalize()?;
        let name = temporary_path.with_extension("work");
        let name = name.file_name().unwrap_or_default();
        let work = real.map(|real| WorkFolder::create(real.canonicalize()?, name.as_ref())).transpose()?;
        Ok(Self { work, is_used: false, temporary_path, _temporary: temporary })
    }

    pub fn temporary(&self) -> &Path {
        &self.temporary_path
    }

    pub fn work(&self) -> Option<&Path> {
        self.work.as_ref().map(|work| work.path.as_path())
    }

    pub fn folders(&self) -> impl Iterator<Item = &Path> {
        [self.temporary()].into_iter().chain(self.work())
    }

    /// The path that a user knows, for the folder that the process runs in or a path among its ancestors.
    pub fn real_path(&self, path: &Path) -> PathBuf {
        match &self.work {
            Some(work) if path == work.path => work.real.clone(),
            Some(work) => path
                .strip_prefix(&work.mirror.top)
                .map_or(path.to_owned(), |inside| Path::new("/").join(inside)),
            None => path.to_owned(),
        }
    }

    pub fn note_change(&mut self, path: &Path) {
        let is_inside = self.folders().any(|folder| path.starts_with(folder));
        self.is_used |= is_inside;
        if let Some(work) = self.work.as_mut().filter(|work| path.starts_with(&work.path)) {
            work.is_changed = true;
        }
    }

    /// Lets a call change a file of the real folder, by giving it a copy. Gives whether `entry` is now one.
    pub fn replace_link_with_copy(&self, entry: &Path) -> bool {
        let Some(original) = self.work.as_ref().and_then(|work| work.original_of(entry)) else {
            return false;
        };
        original.metadata().is_ok_and(|file| file.is_file() && file.len() <= MAX_FILE)
            && fs::remove_file(entry).and_then(|()| fs::copy(original, entry)).is_ok()
    }

    /// Whether a call has changed the folder that it runs in.
    pub fn is_changed(&self) -> bool {
        self.work.as_ref().is_some_and(|work| work.is_changed)
    }

    /// Keeps what the program has made as it started, since every call may need it.
    pub fn keep_start_up_files(&mut self) {
        if let Some(work) = self.work.as_mut().filter(|work| work.is_changed) {
            (work.kept, work.is_changed) = (work.changed_names(), false);
        }
    }

    /// Undoes what calls have done to the folder that they run in. Gives a digest of that, unless they left no trace.
    pub fn reset(&mut self) -> Option<u64> {
        let work = self.work.as_mut()?;
        mem::take(&mut work.is_changed).then(|| work.reset())?
    }

    /// Overwrites the random part of these folders' names wherever it stands, so that it cannot make two answers differ.
    /// A process in its own folder gives answers that are to be frozen, so there such an answer must be seen to vary.
    pub fn mask(&self, bytes: &mut [u8]) {
        let Some(work) = &self.work else { return };
        for folder in [self.temporary(), &work.mirror.top] {
            let name = folder.file_name().unwrap_or_default().as_encoded_bytes();
            let random = &name[temporary::PREFIX.len()..];
            let mut from = 0;
            while let Some(at) = memchr::memmem::find(&bytes[from..], random) {
                bytes[from + at..][..random.len()].fill(b'0');
                from += at + random.len();
            }
        }
    }
}

struct WorkFolder {
    path: PathBuf,
    real: PathBuf,
    /// The entries of the real folder, each of which has a link.
    links: BTreeSet<OsString>,
    /// The entries that a reset leaves alone.
    kept: BTreeSet<OsString>,
    is_changed: bool,
    mirror: Arc<Mirror>,
}

impl WorkFolder {
    fn create(real: PathBuf, name: &Path) -> io::Result<Self> {
        let mirror = Mirror::of(real.parent().unwrap_or(&real))?;
        let path = mirror.innermost.join(name);
        platform::create_private_dir(&path)?;
        let links = names_in(&real);
        let folder = Self { path, real, links, kept: BTreeSet::new(), is_changed: false, mirror };
        folder
            .links
            .iter()
            .try_for_each(|name| platform::link(folder.real.join(name), folder.path.join(name)))?;
        Ok(folder)
    }

    /// The real file, if `entry` is one of our links.
    fn original_of(&self, entry: &Path) -> Option<PathBuf> {
        let original = self.real.join(entry.strip_prefix(&self.path).ok()?);
        (entry.read_link().ok()? == original).then_some(original)
    }

    /// The entries that have been added, replaced or removed.
    fn changed_names(&self) -> BTreeSet<OsString> {
        let is_changed = |name: &&OsString| self.original_of(&self.path.join(name)).is_none();
        names_in(&self.path).union(&self.links).filter(is_changed).cloned().collect()
    }

    fn reset(&self) -> Option<u64> {
        let (changed, mut digest) = (self.changed_names(), DefaultHasher::new());
        for name in &changed {
            let path = self.path.join(name);
            add_to_digest(&path, &mut digest);
            if !self.kept.contains(name) {
                temporary::remove(&path);
                if self.links.contains(name) {
                    let _ = platform::link(self.real.join(name), &path);
                }
            }
        }
        (!changed.is_empty()).then(|| digest.finish())
    }
}

impl Drop for WorkFolder {
    fn drop(&mut self) {
        temporary::remove(&self.path);
    }
}

/// A folder and its ancestors, each with a link to every other entry of the real one. No process may change it.
struct Mirror {
    /// What stands for `/`.
    top: PathBuf,
    innermost: PathBuf,
    _folder: TemporaryFolder,
}

impl Mirror {
    /// The processes that run side by side share one.
    fn of(real: &Path) -> io::Result<Arc<Self>> {
        static MIRRORS: Mutex<BTreeMap<PathBuf, Weak<Mirror>>> = Mutex::new(BTreeMap::new());
        let mut mirrors = MIRRORS.lock().unwrap();
        if let Some(mirror) = mirrors.get(real).and_then(Weak::upgrade) {
            return Ok(mirror);
        }
        let folder = TemporaryFolder::create()?;
        let top = folder.path().canonicalize()?;
        let innermost = top.join(real.strip_prefix("/").unwrap_or(real));
        fs::create_dir_all(&innermost)?;
        for (original, copy) in real.ancestors().zip(innermost.ancestors()) {
            for name in names_in(original).difference(&names_in(copy)) {
                platform::link(original.join(name), copy.join(name))?;
            }
        }
        let mirror = Arc::new(Self { top, innermost, _folder: folder });
        mirrors.insert(real.to_owned(), Arc::downgrade(&mirror));
        Ok(mirror)
    }
}

/// There are none in a folder that cannot be listed.
fn names_in(folder: &Path) -> BTreeSet<OsString> {
    platform::entries(folder).map(|entry| entry.file_name()).collect()
}

fn add_to_digest(path: &Path, digest: &mut DefaultHasher) {
    let metadata = path.symlink_metadata().ok();
    (path.file_name(), metadata.as_ref().map(|file| (file.file_type(), platform::mode(file)))).hash(digest);
    match metadata {
        Some(folder) if folder.is_dir() => {
            let names = names_in(path);
            names.len().hash(digest);
            names.iter().for_each(|name| add_to_digest(&path.join(name), digest));
        }
        Some(file) if file.is_file() => {
            let mut content = Vec::new();
            let _ = fs::File::open(path).and_then(|file| file.take(MAX_FILE).read_to_end(&mut content));
            (file.len(), content).hash(digest);
        }
        _ => path.read_link().ok().hash(digest),
    }
}
