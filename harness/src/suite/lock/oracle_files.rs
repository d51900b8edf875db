//! Compares the files that the oracle really loads with those that the lock has.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use tribunal_bridge::{Facts, Loaded, split_installed};

use super::fingerprint::{Fingerprint, Part, file_name, file_path, is_locked_otherwise, named_files};
use super::{imports, oracles_own};
use crate::suite::Suite;
use crate::util::{Result, escape};

/// The oracle's files as one lock has them.
pub struct OracleFiles {
    suite: Suite,
    /// By real path.
    files: BTreeMap<PathBuf, LockedFile>,
    /// The real paths of loaded files that have been found not to be the oracle's, so that a search asks only once.
    others: Mutex<BTreeSet<PathBuf>>,
}

struct LockedFile {
    name: String,
    /// The module that it was imported as, if the lock says.
    module: Option<String>,
}

impl OracleFiles {
    pub fn new(suite: &Suite, fingerprint: &Fingerprint) -> Self {
        let files = fingerprint.oracle_files().filter_map(|name| {
            let real = suite.root.join(file_path(name)).canonicalize().ok()?;
            Some((real, LockedFile { name: name.clone(), module: fingerprint.modules.get(name).cloned() }))
        });
        Self { suite: suite.clone(), files: files.collect(), others: Mutex::default() }
    }

    /// What is wrong with what the oracle has loaded for the suite's own cases, as lines that are safe to show.
    pub fn problems(&self, facts: &Facts) -> Vec<String> {
        self.problems_among(facts, |_| true)
    }

    /// The same for other inputs. No frozen answer rests on a file that only such an input leads to.
    pub fn problems_beyond_the_cases(&self, facts: &Facts) -> Vec<String> {
        self.problems_among(facts, |loaded| !loaded.is_late)
    }

    fn problems_among(&self, facts: &Facts, must_be_locked: impl Fn(&Loaded) -> bool) -> Vec<String> {
        // Only a run that writes to a database shows that it is the oracle's state, and this one may just have read it.
        let own = self.own_files(facts, |loaded| must_be_locked(loaded) && loaded.database_time.is_none());
        let unlocked = own.into_iter().filter(|(_, real)| !self.files.contains_key(real));
        let names: BTreeSet<_> = unlocked.filter_map(|(loaded, _)| self.name_of(loaded)).collect();
        let additions = names.into_iter().map(|name| format!("added: the oracle's file {name}"));
        self.stand_ins(facts).into_iter().chain(additions).collect()
    }

    /// A line for each module that was loaded from somewhere else than its locked file.
    pub fn stand_ins(&self, facts: &Facts) -> Vec<String> {
        let describe = |loaded: &Loaded| {
            let module = loaded.module.as_ref()?;
            let own_entry = real_path(loaded).and_then(|real| self.files.get(&real));
            let is_displaced = |file: &&LockedFile| match &file.module {
                Some(locked) => locked == module && own_entry.is_none_or(|it| it.name != file.name),
                None => loaded.is_own && own_entry.is_none() && self.could_hold(&file.name, module),
            };
            let displaced = self.files.values().find(is_displaced)?;
            let other = self.name_of(loaded).unwrap_or_else(|| "a module with no file".to_owned());
            Some(escape::prose(format!(
                "changed: {other} stands in for the oracle's file {}",
                displaced.name
            )))
        };
        facts.loaded.iter().filter_map(describe).collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// Whether a file is where Python would look for a module of this name.
    fn could_hold(&self, file: &str, module: &str) -> bool {
        let stem = imports::stem(&self.suite.root.join(file_path(file)));
        let root = stem.ancestors().nth(module.split('.').count());
        let is_in_package = root.is_some_and(|root| root.join("__init__.py").exists());
        file.ends_with(".py") && stem.ends_with(module.replace('.', "/")) && !is_in_package
    }

    /// The loaded files that are wanted and that a lock should have, each with its real path.
    fn own_files<'a>(
        &self,
        facts: &'a Facts,
        is_wanted: impl Fn(&Loaded) -> bool,
    ) -> Vec<(&'a Loaded, PathBuf)> {
        // What the oracle writes is its own state, and no part of the contract.
        let written = facts.all_written();
        let is_input = |path: &PathBuf| !written.contains(path.as_path());
        let own = facts.loaded.iter().filter(|loaded| {
            loaded.is_own && is_wanted(loaded) && loaded.path.as_ref().is_some_and(is_input)
        });
        let mut own = Vec::from_iter(own.filter_map(|loaded| Some((loaded, real_path(loaded)?))));
        let mut others = self.others.lock().unwrap();
        own.retain(|(loaded, real)| {
            let is_suites =
                || loaded.path.as_ref().is_some_and(|path| is_locked_otherwise(&self.suite, path));
            self.files.contains_key(real) || !(others.contains(real) || is_suites())
        });
        if own.iter().any(|(_, real)| !self.files.contains_key(real)) {
            let oracles = oracles_own(&self.suite, facts, &[]);
            let is_other = |real: &&PathBuf| !self.files.contains_key(*real) && !oracles.contains(*real);
            others.extend(own.iter().map(|(_, real)| real).filter(is_other).cloned());
            own.retain(|(_, real)| !others.contains(real));
        }
        own
    }

    fn name_of(&self, loaded: &Loaded) -> Option<String> {
        let (path, Suite { root, config, .. }) = (loaded.path.as_ref()?, &self.suite);
        // An oracle that `suite.toml` names by an absolute path does not move with the suite.
        let is_absolute = config.oracle.python.as_ref().is_some_and(|it| Path::new(&it.module).is_absolute());
        // An editable installation may reach the project's files through links, which a clone would lack.
        let is_editable = |part: &OsStr| part.as_encoded_bytes().starts_with(b"__editable__");
        let is_link = loaded.is_own && (split_installed(path).is_some() || path.iter().any(is_editable));
        let path = &real_path(loaded).filter(|_| is_link).unwrap_or(path.clone());
        let is_portable = loaded.is_own && (!is_absolute || path.starts_with(root));
        Some(file_name(&pathdiff::diff_paths(path, root).filter(|_| is_portable).unwrap_or(path.clone())))
    }
}

impl Fingerprint {
    /// Takes in each file of the user's own that the oracle has loaded, with the module that it was imported as.
    pub fn add_loaded(&mut self, suite: &Suite, facts: &Facts) -> Result<()> {
        let locked = OracleFiles::new(suite, self);
        let entries: Vec<_> = named_files(suite).filter_map(|file| file.canonicalize().ok()).collect();
        let mut names: BTreeMap<_, _> =
            locked.files.iter().map(|(real, it)| (real.clone(), it.name.clone())).collect();
        for (loaded, real) in locked.own_files(facts, |_| true) {
            // A file that is named is loaded as itself, so nothing can stand in for it.
            let module = loaded.module.as_ref().filter(|_| !entries.contains(&real));
            let name = names.entry(real).or_insert_with(|| locked.name_of(loaded).expect("it has a path"));
            self.add_file(suite, Part::Oracle, &file_path(name))?;
            if let Some(module) = module.filter(|module| escape::name(module) == **module) {
                self.modules.retain(|_, locked| locked != module);
                self.modules.insert(name.clone(), module.clone());
            }
        }
        Ok(())
    }
}

fn real_path(loaded: &Loaded) -> Option<PathBuf> {
    loaded.path.as_ref()?.canonicalize().ok()
}
