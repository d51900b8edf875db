//! A suite: its folder, its settings and its cases.

mod case;
mod config;
mod definition;
pub mod files;
pub mod manifest;
pub mod source;
mod store;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use case::{Case, CaseId, Origin, key_of};
pub use config::{Config, duration, is_plain_name};
pub use definition::Definition;
use manifest::Manifest;
use source::Source;
pub use store::{Access, Store};

use crate::error::refuse;
use crate::settings::Settings;
use crate::{Error, Result, parallel};

pub const CONFIG: &str = "suite.toml";
const ZONES: [&str; 2] = ["published", "hidden"];

/// A folder with a `suite.toml`, an oracle, cases and a lock.
#[derive(Debug)]
pub struct Suite {
    /// The folder's name, escaped as the first part of an id.
    pub(crate) name: String,
    /// The folder as the user named it.
    pub(crate) dir: PathBuf,
    /// The folder's absolute path.
    pub(crate) root: PathBuf,
    pub(crate) config: Config,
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
        let root = dir.canonicalize().map_err(Error::reading(dir))?;
        let name = dir.file_name().or(root.file_name()).unwrap_or_default().to_string_lossy();
        Ok(Self {
            name: case::segment(&name),
            dir: dir.to_owned(),
            root,
            config,
            settings,
            oracle_function: Default::default(),
        })
    }

    /// Opens every suite that `paths` stand for. Their names must differ, since ids start with them.
    pub(crate) fn open_all(paths: &[PathBuf], settings: Settings) -> Result<Vec<Self>> {
        let suites = files::find_suites(paths)?.into_iter().map(|dir| Self::open_with(&dir, settings));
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

    /// Reads all its cases, published and then hidden. They are not compared with the lock.
    pub fn cases(&self) -> Result<Vec<Case>> {
        self.own_cases(&Access::read(&self.dir)?)
    }

    pub(crate) fn own_cases(&self, _: &Access) -> Result<Vec<Case>> {
        self.load(&self.dir.join("cases"), &self.zones())
    }

    /// The cases of one manifest, or of a folder of them and its `published` and `hidden` folders.
    pub(crate) fn cases_at(&self, path: &Path) -> Result<Vec<Case>> {
        if !path.is_dir() {
            return self.read_cases(&self.origin(path.to_owned()));
        }
        self.load(path, &[path.to_owned(), path.join(ZONES[0]), path.join(ZONES[1])])
    }

    /// The case with this id, for which only its own manifest is read.
    pub(crate) fn find_case(&self, id: &str, _: &Access) -> Result<Option<Case>> {
        let Some(zone) = ZONES.into_iter().find(|zone| key_of(id).starts_with(zone)) else { return Ok(None) };
        for path in files::with_extension(&self.zone(zone == ZONES[1]), "json")? {
            let origin = Origin::new(&self.name, path, zone == ZONES[1]);
            if id.starts_with(&origin.prefix) {
                return Ok(self
                    .read_cases(&Arc::new(origin))?
                    .into_iter()
                    .find(|case| case.id.as_str() == id));
            }
        }
        Ok(None)
    }

    pub(crate) fn zone(&self, is_hidden: bool) -> PathBuf {
        self.dir.join("cases").join(ZONES[usize::from(is_hidden)])
    }

    fn zones(&self) -> [PathBuf; 2] {
        [false, true].map(|is_hidden| self.zone(is_hidden))
    }

    /// A manifest is hidden if it lies in a folder called `hidden`, by the path given or by its real one.
    pub(crate) fn origin(&self, path: PathBuf) -> Arc<Origin> {
        let is_in_hidden = |path: &Path| path.parent().is_some_and(|folder| folder.ends_with(ZONES[1]));
        let is_hidden = is_in_hidden(&path) || path.canonicalize().is_ok_and(|real| is_in_hidden(&real));
        Arc::new(Origin::new(&self.name, path, is_hidden))
    }

    fn read_manifest(&self, origin: &Origin) -> Result<Manifest> {
        let reveal = self.settings.reveal;
        Manifest::parse_as(Source::read_as(&origin.path, origin.label(reveal))?, origin.is_hidden && !reveal)
    }

    /// A manifest's text, to be edited. It must still hold `cases`: an editor does not wait for the store.
    pub(crate) fn reread_manifest<'c>(
        &self,
        origin: &Arc<Origin>,
        cases: impl IntoIterator<Item = &'c Case>,
    ) -> Result<Manifest> {
        let manifest = self.read_manifest(origin)?;
        let identity = |case: &Case| (case.id.clone(), case.request.clone(), case.pinned);
        if !manifest.cases(self, origin)?.iter().map(identity).eq(cases.into_iter().map(identity)) {
            refuse!("{} was edited while the oracle ran; nothing was written", manifest.source.label);
        }
        Ok(manifest)
    }

    fn read_cases(&self, origin: &Arc<Origin>) -> Result<Vec<Case>> {
        self.read_manifest(origin)?.cases(self, origin)
    }

    /// Reads the manifests in `folders`, and makes sure that no other lies unread in or below `top`.
    fn load(&self, top: &Path, folders: &[PathBuf]) -> Result<Vec<Case>> {
        let found = if top.exists() { files::below(top)? } else { Vec::new() };
        let place = |path: &PathBuf| folders.iter().position(|folder| path.parent() == Some(folder));
        let is_manifest = |path: &PathBuf| place(path).is_some() && files::has_extension(path, "json");
        let (mut manifests, others): (Vec<_>, Vec<_>) = found.into_iter().partition(is_manifest);
        manifests.sort_by_key(place);
        let origins: Vec<_> = manifests.into_iter().map(|path| self.origin(path)).collect();
        let mut prefixes = HashSet::new();
        if let Some(origin) = origins.iter().find(|origin| !prefixes.insert(&origin.prefix)) {
            refuse!("two manifests have the same name: {}", origin.label(self.settings.reveal));
        }
        let lists = parallel::map(&origins, self.settings.jobs, |origin| self.read_cases(origin))?;
        let mut cases = Vec::with_capacity(lists.iter().map(Vec::len).sum());
        cases.extend(lists.into_iter().flatten());
        self.refuse_strays(&others, &cases)?;
        Ok(cases)
    }

    /// A manifest among these files would be passed over in silence, unless a case reads it as data.
    fn refuse_strays(&self, others: &[PathBuf], cases: &[Case]) -> Result<()> {
        let data: HashSet<_> =
            cases.iter().flat_map(|case| case.input_file.iter().chain(&case.answer_file)).collect();
        // Upstream suites keep files of their own beside `published` and `hidden`.
        let is_beside = |path: &Path| path.parent() == Some(&self.dir.join("cases"));
        let is_stray = |path: &&PathBuf| {
            !data.contains(path) && !is_beside(path) && files::is_misplaced(path, "json", "\"cases\"")
        };
        let Some(stray) = others.iter().find(is_stray) else { return Ok(()) };
        let is_secret = !self.settings.reveal && stray.iter().any(|part| part.eq_ignore_ascii_case(ZONES[1]));
        let what =
            if is_secret { "a hidden manifest (--reveal names it)".into() } else { stray.to_string_lossy() };
        refuse!(
            "the cases of {what} would never run: a manifest is NAME.json, directly in `published` or `hidden`"
        )
    }

    /// Whether `path` is among the hidden cases' files, or is a folder that holds them.
    pub(crate) fn overlaps_hidden(&self, path: &Path) -> bool {
        let both = path.canonicalize().ok().zip(self.zone(true).canonicalize().ok());
        both.is_some_and(|(path, hidden)| path.starts_with(&hidden) || hidden.starts_with(&path))
    }

    /// Whether the details of `case` may be shown.
    pub(crate) fn shows(&self, case: &Case) -> bool {
        self.settings.reveal || !case.is_hidden()
    }
}
