//! Writes a new suite around a Python function, once that function is known to load.

mod paths;
mod template;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use template::GIT_ATTRIBUTES;
use tribunal_bridge::{Encoding, Outcome, PythonFunction, PythonTarget, Request};

use crate::error::refuse;
use crate::lock::{self, Lock};
use crate::party::{Party, deadlines};
use crate::settings::Settings;
use crate::suite::source::Source;
use crate::suite::{CONFIG, Config, Definition, Store, Suite};
use crate::{Error, Result};

const ATTRIBUTES: &str = ".gitattributes";

/// What goes into `suite.toml`.
pub struct Plan {
    pub oracle: PythonTarget,
    /// What the function takes, and what it returns.
    pub io: [Encoding; 2],
    pub rejects: Vec<String>,
    pub candidate: Option<Definition>,
}

/// A suite that was just written.
pub struct NewSuite {
    pub suite: Suite,
    /// The Python that loaded the oracle.
    pub runtime: String,
    /// The oracle's sources that the lock covers. An installed module has none.
    pub locked: Vec<String>,
    /// False if the folder already had a `.gitattributes`, which is left alone.
    pub wrote_attributes: bool,
}

/// The plan's paths are relative to the current folder. On failure, any folder that this made is removed.
pub fn init(dir: &Path, plan: Plan, settings: Settings) -> Result<NewSuite> {
    let is_new = |folder: &&Path| !folder.as_os_str().is_empty() && !is_taken(folder);
    let new_folders: Vec<_> = dir.ancestors().take_while(is_new).collect();
    let result = fs::create_dir_all(dir).map_err(Error::writing(dir));
    result.and_then(|()| fill(dir, plan, settings)).inspect_err(|_| {
        for folder in new_folders {
            let _ = fs::remove_dir(folder);
        }
    })
}

fn fill(dir: &Path, typed: Plan, settings: Settings) -> Result<NewSuite> {
    let store = Store::open(dir)?;
    if let Some(taken) = [CONFIG, lock::FILE].map(|name| dir.join(name)).iter().find(|path| is_taken(path)) {
        refuse!("{} already exists, and `init` overwrites nothing", taken.display());
    }
    let root = dir.canonicalize().map_err(Error::reading(dir))?;
    let source = typed.oracle.file(Path::new("."));
    if source.as_ref().is_some_and(|file| !file.is_file()) {
        refuse!(
            "the oracle's file {} does not exist; give its path from the current folder",
            typed.oracle.place
        );
    }
    let plan = paths::rebase(typed, &root)?;
    let draft = |files: &[String]| {
        let text = template::config(&plan, files);
        let source = Source { label: CONFIG.to_owned(), text, mark: "" };
        let (name, config) = (dir.display().to_string(), Config::parse(&source)?);
        Ok::<_, Error>((
            Suite {
                name,
                dir: dir.to_owned(),
                root: root.clone(),
                config,
                settings,
                oracle_function: Default::default(),
            },
            source.text,
        ))
    };

    let (suite, _) = draft(&[])?;
    let oracle = Party::oracle(&suite)?;
    oracle.run_all(false, &[])?;
    let (source, files) = match plan.oracle.file(&root) {
        Some(_) => (Some(plan.oracle.place.clone()), imported_files(&suite, &plan.oracle)?),
        None => (None, Vec::new()),
    };

    let (suite, text) = draft(&files)?;
    let mut contents = vec![(CONFIG, text), (lock::FILE, Lock::of(&suite, &[], 1)?.to_string())];
    let wrote_attributes = !is_taken(&dir.join(ATTRIBUTES));
    contents.extend(wrote_attributes.then(|| (ATTRIBUTES, GIT_ATTRIBUTES.to_owned())));
    store.commit(&Vec::from_iter(contents.into_iter().map(|(name, text)| (dir.join(name), text.into()))))?;
    let (runtime, locked) = (oracle.runtime().unwrap_or_default(), source.into_iter().chain(files).collect());
    Ok(NewSuite { suite, runtime, locked, wrote_attributes })
}

/// A link that leads nowhere counts too.
fn is_taken(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// The user's own modules that the oracle imports, as `files` names them.
fn imported_files(suite: &Suite, oracle: &PythonTarget) -> Result<Vec<String>> {
    // This stands in for the oracle's source: it runs that source, and keeps `imports.py` out of its way.
    let source = format!(
        "_tribunal = {{}}\n\
         exec({}, _tribunal)\n\
         _tribunal_probe = lambda _: _tribunal['own_imports'](__file__)\n\
         exec(compile(open(__file__, 'rb').read(), __file__, 'exec'))",
        serde_json::Value::from(include_str!("imports.py"))
    );
    let probe = PythonFunction {
        target: PythonTarget { function: "_tribunal_probe".to_owned(), ..oracle.clone() },
        dir: suite.root.clone(),
        input: Encoding::Bytes,
        output: Encoding::Json,
        rejects: Vec::new(),
        source: Some(source),
    };
    let who = "the search for the oracle's imports";
    let party = Party::new(suite, who, who.to_owned(), || Ok(Arc::new(probe.workers(deadlines(suite))?)))?;
    let found = match party.run_all(false, &[Request::new([], Default::default())])?.remove(0).outcome {
        Outcome::Output(list) => serde_json::from_slice::<Vec<PathBuf>>(&list).map_err(|it| it.to_string()),
        Outcome::Fault(fault) => Err(fault.message),
        Outcome::Raised(exception) => Err(exception.message),
        Outcome::Rejected(message) | Outcome::Abstained(message) => Err(message),
    };
    let is_portable = Path::new(&oracle.place).is_relative();
    let name =
        |file: &PathBuf| if is_portable { paths::seen_from(&suite.root, file) } else { paths::text(file) };
    found.or_else(|why| refuse!("{who} failed: {why}"))?.iter().map(name).collect()
}
