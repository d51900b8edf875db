//! Decides which files are hidden. Whatever shows or copies a file's name or content asks here first.
//!
//! A suite hides all that is in or below its `cases/hidden`, and every data file that a hidden case reads,
//! wherever that lies. Files are known by their identity on disk, so no link to one gets round the rule.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex, OnceLock};

use walkdir::WalkDir;

use super::manifest::data_file_names;
use super::{CASES, CONFIG, Case, HIDDEN, PUBLISHED, Suite};
use crate::util::files;
use crate::util::platform::FileId;
use crate::util::source::read_bytes;

/// For each folder that was looked at, by its real path: what it hides, if it is a suite. One suite may be
/// asked about another's files, so they all share this. Nothing is read until a question needs it.
static INDEXES: LazyLock<Mutex<HashMap<PathBuf, Option<Arc<Index>>>>> = LazyLock::new(Mutex::default);

/// The data files of hidden cases that came from outside any suite, through `--cases`.
static OUTSIDE_DATA: LazyLock<Mutex<HashSet<FileId>>> = LazyLock::new(Mutex::default);

/// Drops what is known of the suite in `root`, so that one that is opened again is looked at again.
pub(super) fn forget(root: &Path) {
    INDEXES.lock().unwrap().remove(root);
}

/// Whether any of the suites in these folders hides `path`, for use before they are opened.
pub(super) fn is_hidden_by(suites: &[PathBuf], path: &Path) -> bool {
    suites.iter().filter_map(|dir| Index::of(&dir.canonicalize().ok()?)).any(|index| index.hides(path))
}

/// What one suite hides.
#[derive(Debug)]
struct Index {
    root: PathBuf,
    /// The folder `cases/hidden`, and each file and folder below it.
    contents: HashSet<FileId>,
    /// The hidden manifests and their data files. Finding these means reading the manifests.
    case_files: OnceLock<HashSet<FileId>>,
}

impl Index {
    /// That of the suite in `folder`, which is a real path, if there is one.
    fn of(folder: &Path) -> Option<Arc<Self>> {
        let make = || folder.join(CONFIG).is_file().then(|| Self::new(folder).into());
        INDEXES.lock().unwrap().entry(folder.to_owned()).or_insert_with(make).clone()
    }

    fn new(root: &Path) -> Self {
        // What cannot be read here is reported when the cases are loaded.
        let walk = WalkDir::new(root.join(CASES).join(HIDDEN)).follow_links(true).into_iter().flatten();
        let contents = walk.filter_map(|entry| FileId::of(entry.path())).collect();
        Self { root: root.to_owned(), contents, case_files: OnceLock::new() }
    }

    fn hides(&self, path: &Path) -> bool {
        // Most suites hide nothing, and then the disk need not be asked.
        let is_empty = self.contents.is_empty() && self.case_files.get().is_some_and(HashSet::is_empty);
        !is_empty && (self.contains(path) || self.is_case_file(path))
    }

    /// A link that leads nowhere has no identity, so the folder that it is in counts too.
    fn contains(&self, path: &Path) -> bool {
        path.ancestors().take(2).filter_map(FileId::of).any(|id| self.contents.contains(&id))
    }

    /// A manifest in any folder called `hidden` is hidden too, since that is how `--cases` is given some.
    fn hides_manifest(&self, path: &Path) -> bool {
        let is_in_hidden = |path: &Path| path.parent().is_some_and(|folder| folder.ends_with(HIDDEN));
        is_in_hidden(path) || self.contains(path) || path.canonicalize().is_ok_and(|real| is_in_hidden(&real))
    }

    fn is_case_file(&self, path: &Path) -> bool {
        let find = || {
            let zones = [PUBLISHED, HIDDEN].map(|zone| self.root.join(CASES).join(zone));
            let manifests =
                zones.iter().flat_map(|zone| files::with_extension(zone, "json").unwrap_or_default());
            let mut paths = Vec::new();
            for manifest in manifests.filter(|manifest| self.hides_manifest(manifest)) {
                let names = data_file_names(&read_bytes(&manifest).unwrap_or_default());
                paths.extend(names.iter().map(|name| self.root.join(name)).chain([manifest]));
            }
            paths.iter().filter_map(|path| FileId::of(path)).collect()
        };
        FileId::of(path).is_some_and(|id| self.case_files.get_or_init(find).contains(&id))
    }
}

impl Suite {
    /// Whether the file or folder at `path` is hidden, by this suite or by another in whose folder it lies.
    /// The path is absolute, or from the current folder. `--reveal` does not change the answer.
    pub(crate) fn is_hidden(&self, path: &Path) -> bool {
        let is_outside_data = || {
            let hidden = OUTSIDE_DATA.lock().unwrap();
            !hidden.is_empty() && FileId::of(path).is_some_and(|id| hidden.contains(&id))
        };
        let folder = path.parent().and_then(|folder| folder.canonicalize().ok());
        // A file that is no link lies in that same folder.
        let is_plain = folder.is_some() && path.symlink_metadata().is_ok_and(|it| it.is_file());
        let real = (!is_plain).then(|| path.canonicalize().ok()).flatten();
        let around_real = real.iter().flat_map(|real| real.ancestors().skip(real.is_file().into()));
        let others = around_real.chain(folder.iter().flat_map(|folder| folder.ancestors()));
        let mut indexes: Vec<_> = others.filter_map(Index::of).collect();
        indexes.push(self.index());
        indexes.dedup_by(|a, b| Arc::ptr_eq(a, b));
        indexes.iter().any(|index| index.hides(path)) || is_outside_data()
    }

    /// Whether the name and content of the file at `path` may be shown.
    pub(crate) fn shows_file(&self, path: &Path) -> bool {
        self.context.reveal || !self.is_hidden(path)
    }

    /// Whether the details of `case` may be shown.
    pub(crate) fn shows(&self, case: &Case) -> bool {
        self.context.reveal || !self.hides(case)
    }

    /// Whether `case` is hidden, or is published but reads a hidden file.
    pub(crate) fn hides(&self, case: &Case) -> bool {
        case.is_hidden() || case.data_files().any(|path| self.is_hidden(path))
    }

    /// Whether `path` is one of this suite's hidden manifests or a data file of one, which are locked as cases.
    pub(crate) fn is_hidden_case_file(&self, path: &Path) -> bool {
        self.index().is_case_file(path)
    }

    /// Whether the cases of the manifest at `path` get hidden ids.
    pub(super) fn hides_manifest(&self, path: &Path) -> bool {
        // The ids of the suite's own cases are in its lock, so they must not depend on other manifests' text.
        let is_own = self.zones().iter().any(|zone| path.parent() == Some(zone));
        self.index().hides_manifest(path) || (!is_own && self.is_hidden(path))
    }

    /// Hides the data files of those of these cases, from outside the suite, that are hidden.
    pub(super) fn hide_data_of(&self, cases: &[Case]) {
        let paths = cases.iter().filter(|case| case.is_hidden()).flat_map(Case::data_files);
        OUTSIDE_DATA.lock().unwrap().extend(paths.filter_map(FileId::of));
    }

    fn index(&self) -> Arc<Index> {
        // While `init` tries a suite out, its settings are not on disk yet.
        Index::of(&self.root).unwrap_or_else(|| Index::new(&self.root).into())
    }
}
