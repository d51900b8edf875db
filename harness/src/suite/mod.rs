//! A suite: its folder, its settings and its cases.

mod answer_layout;
mod case;
mod config;
mod controls;
mod definition;
pub mod discover;
pub mod equivalents;
mod hidden;
pub mod known_failures;
mod load;
pub mod lock;
pub mod manifest;
pub mod merge;
mod oracle;
pub mod select;
mod sources;
pub mod splice;
mod store;
mod strays;

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

pub use case::{Case, CaseId, Origin, Zone, key_of};
pub use config::{Config, duration, is_plain_name};
pub use controls::Control;
pub use definition::Definition;
pub use store::{Access, Store};
use tribunal_bridge::{Confinement, Deadlines, FunctionFacts, Interpreter, Options, Outcome, Request};

use crate::codec::{Codec, OwnNames, Scope};
use crate::judge::{Judge, Verdict};
use crate::util::source::Source;
use crate::util::{Context, Error, Result, escape, files, refuse};

pub const CONFIG: &str = "suite.toml";
const CASES: &str = "cases";
const PUBLISHED: &str = "published";
const HIDDEN: &str = "hidden";
const CONTROLS: &str = "controls";
const KNOWN_FAILURES: &str = "known-failures";

/// A folder with a `suite.toml`, cases, a lock, and usually an oracle.
#[derive(Clone, Debug)]
pub struct Suite {
    /// The folder's name, escaped as the first part of an id.
    pub(crate) name: String,
    /// The folder as the user named it.
    pub(crate) dir: PathBuf,
    /// The folder's absolute path.
    pub(crate) root: PathBuf,
    pub(crate) config: Arc<Config>,
    pub(crate) context: Context,
    pub(crate) codec: Codec,
    pub(crate) judge: Judge,
    oracle_python: Interpreter,
    /// What the implementations that are started from this copy of the suite may do.
    pub(crate) confinement: Confinement,
    /// Whether an object with nothing to show is written as its class alone. It is a fault unless a search will go on
    /// to its methods.
    pub(crate) shows_blanks: bool,
    /// The names that made-up and recorded calls may use.
    pub(crate) scope: Scope,
    /// The folder that made-up calls of Python functions start from, if that is not the suite's.
    pub(crate) work_dir: Option<PathBuf>,
    /// Which function the oracle is, once it has been loaded. Candidates are kept from calling it.
    pub(crate) oracle_function: Arc<OnceLock<Option<FunctionFacts>>>,
}

impl Suite {
    /// Reads the settings of the suite in `dir`, to be run in the default [`Context`].
    pub fn open(dir: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(dir, &Context::default())
    }

    /// Reads the settings of the suite in `dir`. Every verb on it runs in `context`.
    pub fn open_with(dir: impl AsRef<Path>, context: &Context) -> Result<Self> {
        let dir = dir.as_ref();
        let config = Config::parse(&Source::read(&dir.join(CONFIG))?)?;
        require_ordinary_parts(dir)?;
        Self::new(dir, config, context)
    }

    /// The suite in `dir` as it would be with these settings.
    pub(crate) fn new(dir: &Path, config: Config, context: &Context) -> Result<Self> {
        let root = dir.canonicalize().map_err(Error::reading(dir))?;
        hidden::forget(&root);
        let name = dir.file_name().or(root.file_name()).unwrap_or_default().to_string_lossy();
        let codec = Codec::new(config.io, config.oracle.python.as_ref());
        let mut suite = Self {
            name: case::segment(&name),
            dir: dir.to_owned(),
            oracle_python: config.oracle.own_interpreter(&root).unwrap_or_else(|| context.python.clone()),
            root,
            confinement: Confinement::AsWritten,
            scope: Scope { only: Vec::new(), skip: config.fuzz.skip.clone() },
            work_dir: None,
            shows_blanks: false,
            judge: Judge::new(config.io, config.compare.clone()).of_oracle(codec.own_name.clone()),
            codec,
            config: config.into(),
            context: context.validated()?,
            oracle_function: Arc::default(),
        };
        if suite.codec.is_module() {
            suite.codec.own_names = OwnNames::from_source(suite.clone());
        }
        Ok(suite)
    }

    /// Opens every suite in and below `paths`, as `tribunal check` finds them. Their names must differ, since
    /// ids start with them.
    pub fn open_all(paths: &[PathBuf], context: &Context) -> Result<Vec<Self>> {
        let suites = discover::find_suites(paths)?.into_iter().map(|dir| Self::open_with(dir, context));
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

    /// Every option that it declares, at its default. [`Options::with`] changes one for a request.
    pub fn options(&self) -> &Options {
        &self.config.options
    }

    /// A copy for the calls that no person wrote. They are confined, unless `side_effects` or `suite.toml` lifts that.
    pub(crate) fn for_made_up_calls(&self, side_effects: bool) -> Self {
        let is_lifted = side_effects || self.config.fuzz.side_effects;
        Self {
            confinement: if is_lifted { Confinement::Lifted } else { Confinement::Scratch },
            ..self.clone()
        }
    }

    /// A copy whose made-up calls keep to the names in `only`, if there are any, and leave out those in `skip` too.
    pub(crate) fn narrowed(mut self, only: &[String], skip: &[String]) -> Self {
        self.scope.only.extend_from_slice(only);
        self.scope.skip.extend_from_slice(skip);
        self
    }

    /// A copy for a search that compares two sides.
    pub(crate) fn showing_blanks(&self) -> Self {
        Self { shows_blanks: true, ..self.clone() }
    }

    /// A copy for the cases that a person wrote.
    pub(crate) fn as_written(&self) -> Self {
        Self { confinement: Confinement::AsWritten, ..self.clone() }
    }

    /// A copy whose calls run in the folder that cases run in. They are confined if this one's are.
    pub(crate) fn in_place(&self) -> Self {
        let confinement = if self.is_confined() { Confinement::InPlace } else { Confinement::AsWritten };
        Self { confinement, ..self.clone() }
    }

    pub(crate) fn is_confined(&self) -> bool {
        self.confinement.enforcer().is_some()
    }

    /// The canonical form of a request from outside the suite's manifests, which messages call `name`. It must be
    /// a valid input, and set just the options that are declared.
    pub(crate) fn admit(&self, name: &str, request: &Request) -> Result<Request> {
        let kinds = |options: &Options| {
            Vec::from_iter(options.values().iter().map(|(name, value)| (name.clone(), value.type_name())))
        };
        if request.options != *self.options() && kinds(&request.options) != kinds(self.options()) {
            refuse!("a request's options are not those of {}; start from `Suite::options`", self.name);
        }
        match self.codec.read_input(request.input.to_vec()) {
            Ok(input) => Ok(Request::new(input.canonical, request.options.clone())),
            Err(why) => refuse!("the input `{name}` {why}"),
        }
    }

    /// The deadlines in `suite.toml`, unless the context has another.
    pub(crate) fn deadlines(&self) -> Deadlines {
        let own = self.config.deadlines;
        Deadlines { request: self.context.timeout.unwrap_or(own.request), ..own }
    }

    /// The settings under `[compare]`, as reports name them.
    pub(crate) fn loosening(&self) -> Vec<String> {
        self.config.compare.settings().into_iter().map(escape::prose).collect()
    }

    /// Whether the `outcome` of the oracle, or of something made from it, is the frozen answer of `case`. A
    /// candidate gets a [`verdict`](Self::verdict).
    pub(crate) fn is_right(&self, case: &Case, outcome: &Outcome) -> bool {
        case.frozen.as_ref().is_some_and(|frozen| self.judge.upholds(frozen, outcome))
    }

    /// Whether the oracle's `outcome` agrees with the frozen answer of `case`, or is the failure that it is known for.
    pub(crate) fn is_right_or_excused(&self, case: &Case, outcome: &Outcome) -> bool {
        self.is_right(case, outcome) || case.excuses_oracle(outcome)
    }

    /// Judges a candidate on a case. `oracle` is `None` when it was not asked, and counts for nothing where it fails as
    /// it is known to.
    pub(crate) fn verdict(&self, case: &Case, oracle: Option<&Outcome>, candidate: &Outcome) -> Verdict {
        let oracle = match oracle.filter(|_| case.oracle_entry.is_some()) {
            Some(listed) if self.is_right(case, listed) => return Verdict::OracleListed,
            Some(listed) if case.excuses_oracle(listed) => None,
            _ => oracle,
        };
        self.judge.for_input(&case.request.input).verdict(case.frozen.as_ref(), oracle, candidate)
    }

    /// Every match of the suite's pattern in its SPEC, or `None` if it lacks either.
    pub(crate) fn requirement_ids(&self) -> Result<Option<BTreeSet<String>>> {
        let (Some(spec), Some(pattern)) = (&self.config.spec, &self.config.requirement_pattern) else {
            return Ok(None);
        };
        let text = Source::read(&self.dir.join(spec))?.text;
        Ok(Some(pattern.find_iter(&text).map(|found| found.as_str().to_owned()).collect()))
    }

    /// The folder of a zone's manifests.
    pub(crate) fn zone(&self, zone: Zone) -> PathBuf {
        self.dir.join(CASES).join(if zone == Zone::Hidden { HIDDEN } else { PUBLISHED })
    }

    fn zones(&self) -> [PathBuf; 2] {
        Zone::ALL.map(|zone| self.zone(zone))
    }

    /// The files that a glob in the oracle's `files` names, as paths from the suite's folder.
    pub(crate) fn files_matching(&self, pattern: &str) -> Result<Vec<PathBuf>> {
        files::matching(&self.dir, pattern, |path| self.shows_file(path))
    }

    /// Every file in and below `dir`. A missing folder has none, and no error names a hidden file.
    pub(crate) fn files_below(&self, dir: &Path) -> Result<Vec<PathBuf>> {
        if files::exists(dir)? { files::below(dir, |path| self.shows_file(path)) } else { Ok(Vec::new()) }
    }
}

/// A part that is missing is passed over, so one that is a broken link must not look missing.
fn require_ordinary_parts(dir: &Path) -> Result<()> {
    let parts = [lock::FILE, CASES, CONTROLS, KNOWN_FAILURES].map(|name| dir.join(name));
    parts.iter().try_for_each(|path| files::require_ordinary(path))?;
    let lists = files::with_extension(&dir.join(KNOWN_FAILURES), "toml")?;
    lists.iter().try_for_each(|path| files::require_ordinary(path))
}
