//! `init`: writes a new suite, once its oracle is known to start.

mod paths;
mod template;

use std::fs;
use std::path::{Path, PathBuf};

use template::GIT_ATTRIBUTES;
use tribunal_bridge::{Facts, PythonTarget, package_of_test};

use crate::codec::Io;
use crate::report::InitReport;
use crate::suite::lock::Lock;
use crate::suite::{CONFIG, Config, Definition, Store, Suite, Zone, lock};
use crate::target::{Candidate, Target, oracle_function};
use crate::util::source::Source;
use crate::util::{Context, Error, Result, escape, refuse};

const ATTRIBUTES: &str = ".gitattributes";

/// What goes into a new `suite.toml`. Paths are relative to the current folder.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct InitOptions {
    /// The function, command or worker that gives the right answers, described as a candidate is. With none, each case
    /// must bring its answer.
    pub oracle: Option<Candidate>,
    /// What it takes and returns.
    pub io: Io,
    /// The exception classes that mean "input rejected".
    pub rejects: Vec<String>,
    /// A function, a command, a worker or a test target to store as the suite's candidate.
    pub candidate: Option<Candidate>,
    /// The differences to accept, as `ignore` under `[compare]` names them.
    pub ignore: Vec<String>,
    /// The relative tolerance for floats.
    pub floats: Option<f64>,
}

impl InitOptions {
    /// For an oracle that rejects nothing, and no candidate yet. A function takes bytes, and a whole module values.
    pub fn new(oracle: PythonTarget) -> Self {
        let io = if oracle.function.is_some() { Io::default() } else { Io::CALLS };
        Self { oracle: Some(Candidate::python(oracle)), io, ..Self::default() }
    }
}

/// The settings to write: the options, and the definitions of their two implementations.
struct Plan<'a> {
    options: &'a InitOptions,
    oracle: Option<Definition>,
    candidate: Option<Definition>,
}

impl<'a> Plan<'a> {
    fn new(options: &'a InitOptions) -> Result<Self> {
        let define = |role: &str, given: &Option<Candidate>| match given.as_ref().map(Candidate::definition) {
            None => Ok(None),
            Some(None) => refuse!("`init` takes one {role}, as a function, a command or a worker"),
            Some(Some(it)) => {
                it.validate().map(|()| Some(it.clone())).or_else(|why| refuse!("the {role}: {why}"))
            }
        };
        let (oracle, mut candidate) =
            (define("oracle", &options.oracle)?, define("candidate", &options.candidate)?);
        if let Some(Definition { test: Some(test), cargo, .. }) = &mut candidate {
            let here = std::env::current_dir().map_err(Error::reading(Path::new(".")))?;
            *cargo = Some(package_of_test(test, &here).map_err(Error::running("the candidate"))?);
        }
        if !options.rejects.is_empty() && oracle.as_ref().is_none_or(|it| it.python.is_none()) {
            refuse!(
                "--rejects names the exceptions of a Python oracle; a command rejects through `reject_exit` in suite.toml"
            );
        }
        if let Some(target) = oracle.as_ref().and_then(|oracle| oracle.python.as_ref())
            && target.file(Path::new(".")).is_some_and(|file| !file.exists())
        {
            refuse!(
                "the oracle's file {} does not exist; give its path from the current folder",
                target.module
            );
        }
        Ok(Self { options, oracle, candidate })
    }

    /// The same with paths that start from `dir`, which must exist.
    fn rebased(mut self, dir: &Path, context: &Context) -> Result<Self> {
        paths::rebase(&mut self, &dir.canonicalize().map_err(Error::reading(dir))?, &context.python)?;
        Ok(self)
    }

    /// The suite as it would be in `dir`, and the text of its settings.
    fn draft(&self, dir: &Path, files: &[String], context: &Context) -> Result<(Suite, String)> {
        let source = Source { label: CONFIG.to_owned(), text: template::config(self, files), mark: "" };
        let mut suite = Suite::new(dir, Config::parse(&source)?, context)?;
        if dir.is_relative() {
            suite.name = dir.display().to_string();
        }
        Ok((suite, source.text))
    }
}

/// The suite that [`init`] would write in the folder `dir`, but for its lock. None of the user's code is run.
pub(super) fn draft(dir: &Path, options: &InitOptions, context: &Context) -> Result<Suite> {
    Ok(Plan::new(options)?.rebased(dir, context)?.draft(dir, &[], context)?.0)
}

/// Writes a new suite in `dir`, once its oracle is known to load. On failure, any folder that it made is removed.
///
/// ```no_run
/// use tribunal::ops::{InitOptions, init};
///
/// let options = InitOptions::new("slugs.py:slugify".parse()?);
/// let report = init("suite".as_ref(), &options, &tribunal::Context::default())?;
/// println!("the lock covers {:?}", report.locked);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn init(dir: &Path, options: &InitOptions, context: &Context) -> Result<InitReport> {
    init_with(dir, options, context, &Suite::as_written)
}

/// `confine` gives the copy of the new suite through which the oracle is loaded.
pub(super) fn init_with(
    dir: &Path,
    options: &InitOptions,
    context: &Context,
    confine: &dyn Fn(&Suite) -> Suite,
) -> Result<InitReport> {
    let plan = Plan::new(options)?;
    let is_new = |folder: &&Path| !folder.as_os_str().is_empty() && !is_taken(folder);
    let new_folders: Vec<_> = dir.ancestors().take_while(is_new).collect();
    let result = fs::create_dir_all(dir).map_err(Error::writing(dir));
    result.and_then(|()| fill(dir, plan, context, confine)).inspect_err(|_| {
        for folder in new_folders {
            let _ = fs::remove_dir(folder);
        }
    })
}

fn fill(dir: &Path, plan: Plan, context: &Context, confine: &dyn Fn(&Suite) -> Suite) -> Result<InitReport> {
    let store = Store::open(dir, &context.cancel)?;
    if let Some(taken) = [CONFIG, lock::FILE].map(|name| dir.join(name)).iter().find(|path| is_taken(path)) {
        refuse!("{} already exists, and `init` overwrites nothing", taken.display());
    }
    let plan = plan.rebased(dir, context)?;
    let draft =
        |files: &[String]| plan.draft(dir, files, context).map(|(suite, text)| (confine(&suite), text));

    let (suite, _) = draft(&[])?;
    let oracle = suite.config.has_oracle().then(|| Target::unlocked_oracle(&suite)).transpose()?;
    oracle.as_ref().map_or(Ok(()), Target::start)?;
    let facts = oracle.as_ref().map(Target::facts).unwrap_or_default();
    let (suite, text) = draft(&imported_files(&suite, &facts)?)?;
    let mut lock = Lock::of(&suite, &[], 1)?;
    lock.fingerprint.add_loaded(&suite, &facts)?;
    lock.fingerprint.signatures = super::curate::signatures(&suite, &[])?;
    let mut contents = vec![(CONFIG, text), (lock::FILE, lock.to_string())];
    let wrote_attributes = !is_taken(&dir.join(ATTRIBUTES));
    contents.extend(wrote_attributes.then(|| (ATTRIBUTES, GIT_ATTRIBUTES.to_owned())));
    store.commit(&Vec::from_iter(contents.into_iter().map(|(name, text)| (dir.join(name), text.into()))))?;
    Ok(InitReport {
        suite: escape::prose(dir.display().to_string()),
        runtime: oracle.as_ref().and_then(Target::runtime),
        has_oracle: oracle.is_some(),
        has_python_oracle: suite.config.oracle.python.is_some(),
        io: suite.config.io,
        locked: lock.fingerprint.oracle_files().map(escape::prose).collect(),
        attributes_to_add: GIT_ATTRIBUTES.lines().filter(|_| !wrote_attributes).map(str::to_owned).collect(),
        suggests_values: suggests_values(&suite),
        oracle_name: suite.codec.own_name.as_ref().map(escape::prose),
        has_candidate: plan.candidate.is_some(),
        test: plan.candidate.and_then(|candidate| candidate.test).map(escape::prose),
        has_cases: Zone::ALL.iter().any(|zone| suite.zone(*zone).exists()),
    })
}

/// JSON is left alone, since whoever chose it has thought about the types.
fn suggests_values(suite: &Suite) -> bool {
    let oracle = oracle_function(suite).ok().flatten().filter(|_| suite.config.io.is_plain());
    oracle.is_some_and(|oracle| oracle.suits_values(suite.deadlines()).unwrap_or(false))
}

/// A link that leads nowhere counts too.
fn is_taken(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// The user's own modules that the oracle imports, as `files` names them.
fn imported_files(suite: &Suite, facts: &Facts) -> Result<Vec<String>> {
    let Some(oracle) = oracle_function(suite)? else { return Ok(Vec::new()) };
    let mut found = oracle
        .own_imports(suite.deadlines())
        .map_err(Error::running("the search for the oracle's imports"))?;
    let own = lock::oracles_own(suite, facts, &found);
    found.retain(|file| file.canonicalize().is_ok_and(|real| own.contains(&real)));
    let is_portable = Path::new(&oracle.target.module).is_relative();
    let name =
        |file: &PathBuf| if is_portable { paths::seen_from(&suite.root, file) } else { paths::text(file) };
    found.iter().map(name).collect()
}
