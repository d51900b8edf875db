//! A suite: its folder, its settings and its cases.

mod case;
mod config;
mod definition;
pub mod discover;
pub mod files;
mod hidden;
mod load;
pub mod manifest;
pub mod replace;
pub mod source;
mod store;
mod strays;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

pub use case::{Case, CaseId, Origin, key_of};
pub use config::{Config, duration, is_plain_name};
pub use definition::Definition;
use source::Source;
pub use store::{Access, Store};

use crate::error::refuse;
use crate::settings::Settings;
use crate::{Error, Result};

pub const CONFIG: &str = "suite.toml";
const CASES: &str = "cases";
const PUBLISHED: &str = "published";
const HIDDEN: &str = "hidden";
const CONTROLS: &str = "controls";
const KNOWN_FAILURES: &str = "known-failures";

/// A folder with a `suite.toml`, an oracle, cases and a lock.
#[derive(Clone, Debug)]
pub struct Suite {
    /// The folder's name, escaped as the first part of an id.
    pub(crate) name: String,
    /// The folder as the user named it.
    pub(crate) dir: PathBuf,
    /// The folder's absolute path.
    pub(crate) root: PathBuf,
    pub(crate) config: std::sync::Arc<Config>,
    pub(crate) settings: Settings,
    /// Which function the oracle is, once it has been loaded.
    pub(crate) oracle_function: crate::party::OracleFunction,
}

impl Suite {
    /// Reads the settings of the suite in `dir`.
    pub fn open(dir: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(dir.as_ref(), Settings::from_environment()?)
    }

    pub(crate) fn open_with(dir: &Path, settings: Settings) -> Result<Self> {
        let config = Config::parse(&Source::read(&dir.join(CONFIG))?)?;
        require_ordinary_parts(dir)?;
        let root = dir.canonicalize().map_err(Error::reading(dir))?;
        hidden::forget(&root);
        let name = dir.file_name().or(root.file_name()).unwrap_or_default().to_string_lossy();
        Ok(Self {
            name: case::segment(&name),
            dir: dir.to_owned(),
            root,
            config: config.into(),
            settings: settings.bounded(),
            oracle_function: Default::default(),
        })
    }

    /// Opens every suite that `paths` stand for. Their names must differ, since ids start with them.
    pub(crate) fn open_all(paths: &[PathBuf], settings: Settings) -> Result<Vec<Self>> {
        let suites = discover::find_suites(paths)?.into_iter().map(|dir| Self::open_with(&dir, settings));
        let suites = suites.collect::<Result<Vec<_>>>()?;
        Self::require_distinct(&suites)?;
        Ok(suites)
    }

    pub(crate) fn require_distinct<'a>(suites: impl IntoIterator<Item = &'a Self>) -> Result<()> {
        let mut names = HashSet::new();
        match suites.into_iter().find(|suite| !names.insert(&suite.name)) {
            Some(suite) => {
                refuse!("two suites are called {}, so their ids would clash; run them apart", suite.name)
            }
            None => Ok(()),
        }
    }

    /// The name that its cases' ids start with.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn zone(&self, is_hidden: bool) -> PathBuf {
        self.dir.join(CASES).join(if is_hidden { HIDDEN } else { PUBLISHED })
    }

    fn zones(&self) -> [PathBuf; 2] {
        [false, true].map(|is_hidden| self.zone(is_hidden))
    }

    /// Every file in and below `dir`. A missing folder has none, and no error names a hidden file.
    pub(crate) fn files_below(&self, dir: &Path) -> Result<Vec<PathBuf>> {
        if files::exists(dir)? { files::below(dir, |path| self.shows_file(path)) } else { Ok(Vec::new()) }
    }
}

/// A part that is missing is passed over, so one that is a broken link must not look missing.
fn require_ordinary_parts(dir: &Path) -> Result<()> {
    let parts = [crate::lock::FILE, CASES, CONTROLS, KNOWN_FAILURES].map(|name| dir.join(name));
    parts.iter().try_for_each(|path| files::require_ordinary(path))?;
    let lists = files::with_extension(&dir.join(KNOWN_FAILURES), "toml")?;
    lists.iter().try_for_each(|path| files::require_ordinary(path))
}
