//! Writes a new suite around a Python function, once that function is known to load.

mod paths;
mod template;

use std::fs;
use std::path::{Path, PathBuf};

pub use template::GIT_ATTRIBUTES;
use tribunal_bridge::{Encoding, PythonTarget};

use crate::error::refuse;
use crate::lock::{self, Lock, Part};
use crate::party::{Party, deadlines, oracle_function};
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
        let (name, config) = (dir.display().to_string(), Config::parse(&source)?.into());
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
    let oracle = Party::unlocked_oracle(&suite)?;
    oracle.run_all(false, &[])?;
    let (suite, text) = draft(&imported_files(&suite)?)?;
    let mut lock = Lock::of(&suite, &[], 1)?;
    lock.material.add_loaded(&suite, &oracle.facts())?;
    let mut contents = vec![(CONFIG, text), (lock::FILE, lock.to_string())];
    let wrote_attributes = !is_taken(&dir.join(ATTRIBUTES));
    contents.extend(wrote_attributes.then(|| (ATTRIBUTES, GIT_ATTRIBUTES.to_owned())));
    store.commit(&Vec::from_iter(contents.into_iter().map(|(name, text)| (dir.join(name), text.into()))))?;
    let locked = lock.material.0.into_keys().filter(|(part, _)| *part == Part::Oracle).map(|(_, name)| name);
    let (runtime, locked) = (oracle.runtime().unwrap_or_default(), locked.collect());
    Ok(NewSuite { suite, runtime, locked, wrote_attributes })
}

/// A link that leads nowhere counts too.
fn is_taken(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// The user's own modules that the oracle imports, as `files` names them.
fn imported_files(suite: &Suite) -> Result<Vec<String>> {
    let Some(oracle) = oracle_function(suite)? else { return Ok(Vec::new()) };
    let who = "the search for the oracle's imports".to_owned();
    let found = oracle.own_imports(deadlines(suite)).map_err(|cause| Error::Implementation { who, cause })?;
    let is_portable = Path::new(&oracle.target.place).is_relative();
    let name =
        |file: &PathBuf| if is_portable { paths::seen_from(&suite.root, file) } else { paths::text(file) };
    found.iter().map(name).collect()
}
