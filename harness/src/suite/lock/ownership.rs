//! Decides which of the files that the oracle's process has loaded are the oracle's, and so belong in the lock.
//!
//! Python runs a package's `__init__.py` before any module in it, and that often imports the port. So being loaded
//! is not enough: a port's files count only where the oracle's own code cannot do without them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use tribunal_bridge::Facts;

use super::fingerprint::named_files;
use super::{generated, imports};
use crate::suite::{Definition, Suite};
use crate::util::files;

type Paths<'a> = BTreeSet<&'a Path>;

/// The real paths of the oracle's files, among the user's own in `facts` and those that it may import `later`.
pub fn oracles_own(suite: &Suite, facts: &Facts, later: &[PathBuf]) -> BTreeSet<PathBuf> {
    let graph = Graph::new(facts, later);
    let function_files = facts.function.iter().flat_map(|function| function.files());
    // A module may lie in an archive.
    let function_files = function_files.filter_map(|path| path.ancestors().find(|it| it.is_file()));
    let function_files = function_files.map(PathBuf::from);
    let named = BTreeSet::from_iter(named_files(suite).chain(function_files).filter_map(real));
    // A program does not say where it starts, but no other file loads that one.
    let is_entry = |(path, file): &(&PathBuf, &File)| match suite.config.oracle.python {
        None if file.is_loaded_first && files::has_extension(path, "py") => true,
        _ => named.contains(*path),
    };
    let entries = Vec::from_iter(graph.0.iter().filter(is_entry).map(|(path, _)| path.as_path()));
    let used = Vec::from_iter(graph.without_ports(&entries, &CandidateFiles::of(suite)));
    let generated = generated::among(&used, &entries, &suite.root);
    used.into_iter().filter(|path| !generated.contains(path)).map(PathBuf::from).collect()
}

/// Why a file in a stored lock may have no place there, if its path shows that. `given` are the files of candidates
/// that are not in `suite.toml`.
pub fn doubt_about(suite: &Suite, file: &Path, given: &CandidateFiles) -> Option<&'static str> {
    // A clone may lack the file, and its folder too.
    let there = file.ancestors().find(|path| path.exists())?;
    let file = real(there)?.join(file.strip_prefix(there).ok()?).components().collect::<PathBuf>();
    let named = Vec::from_iter(named_files(suite).filter_map(real));
    let named = Vec::from_iter(named.iter().map(PathBuf::as_path));
    if named.contains(&&*file) {
        None
    } else if CandidateFiles::of(suite).has(&file) {
        Some("it is a candidate's")
    } else if given.has(&file) {
        Some("it is a candidate's, name that candidate in suite.toml")
    } else if !generated::among(&[&file], &named, &suite.root).is_empty() {
        Some("it is generated or installed")
    } else {
        is_native(&file).then_some("it is a port's build")
    }
}

fn real(path: impl AsRef<Path>) -> Option<PathBuf> {
    path.as_ref().canonicalize().ok()
}

fn is_native(path: &Path) -> bool {
    files::has_extension(path, "so") || files::has_extension(path, "dylib")
}

/// The Python modules that some candidates name, each as an [`imports::stem`] or the ending of one.
#[derive(Default)]
pub struct CandidateFiles(Vec<PathBuf>);

impl CandidateFiles {
    /// Those of the candidates in `suite.toml`.
    pub fn of(suite: &Suite) -> Self {
        Self::new(suite.config.candidates.iter().map(|(_, definition)| definition), &suite.root)
    }

    /// The paths in the definitions are from `dir`.
    pub fn new<'a>(definitions: impl Iterator<Item = &'a Definition>, dir: &Path) -> Self {
        let file = |path: &str| real(dir.join(path)).map(|real| imports::stem(&real));
        let module = |name: &str| PathBuf::from(name.replace('.', "/"));
        let named_by = |definition: &Definition| {
            let function = definition.python.iter().filter_map(|target| match target.file(dir) {
                Some(_) => file(&target.module),
                None => Some(module(&target.module)),
            });
            let words = definition.argv().unwrap_or_default();
            let scripts = words.iter().filter(|word| word.ends_with(".py")).filter_map(|word| file(word));
            let programs = words.windows(2).filter(|pair| pair[0] == "-m").map(|pair| module(&pair[1]));
            Vec::from_iter(function.chain(scripts).chain(programs))
        };
        Self(definitions.flat_map(named_by).collect())
    }

    /// Whether the file at this real path is one of them.
    pub fn has(&self, file: &Path) -> bool {
        is_module(file) && self.0.iter().any(|ending| imports::stem(file).ends_with(ending))
    }
}

fn is_module(path: &Path) -> bool {
    files::has_extension(path, "py") || is_native(path)
}

/// The user's own files by real path, and how each came to be loaded.
struct Graph(BTreeMap<PathBuf, File>);

#[derive(Default)]
struct File {
    /// The names that it was imported under, with slashes for dots.
    modules: BTreeSet<PathBuf>,
    /// The files whose code loaded it.
    loaders: BTreeSet<PathBuf>,
    /// Whether it was loaded with no file of the user's running.
    is_loaded_first: bool,
}

/// That one file needs another.
struct Link<'a> {
    from: &'a Path,
    to: &'a Path,
    is_optional: bool,
}

impl Graph {
    fn new(facts: &Facts, later: &[PathBuf]) -> Self {
        let mut files =
            BTreeMap::from_iter(later.iter().filter_map(real).map(|path| (path, File::default())));
        for loaded in facts.loaded.iter().filter(|loaded| loaded.is_own) {
            let Some(path) = loaded.path.as_ref().and_then(real) else { continue };
            let (file, loader) = (files.entry(path).or_default(), loaded.loader.as_ref().and_then(real));
            file.modules.extend(loaded.module.iter().map(|name| name.replace('.', "/").into()));
            file.is_loaded_first |= loader.is_none();
            file.loaders.extend(loader);
        }
        Self(files)
    }

    /// The files that are left once the candidates' modules, native builds, and what only those load are taken away.
    fn without_ports<'a>(&'a self, entries: &[&'a Path], candidates: &CandidateFiles) -> Paths<'a> {
        let all = Paths::from_iter(self.0.keys().map(PathBuf::as_path));
        let may_be_port = |path: &&Path| !entries.contains(path) && (is_native(path) || candidates.has(path));
        let suspects = Paths::from_iter(all.iter().copied().filter(may_be_port));
        if suspects.is_empty() {
            return all;
        }
        let is_above_entry = |path: &Path| {
            let holds = |entry: &&Path| entry.starts_with(imports::stem(path));
            path.ends_with("__init__.py") && !entries.contains(&path) && entries.iter().any(holds)
        };
        let links = self.links(&is_above_entry);
        // What the oracle's own code needs is the oracle's, even if a candidate shares it.
        let needed = reach(entries.iter().copied().collect(), &links, |link| {
            let is_accelerator = link.is_optional && suspects.contains(link.to);
            !is_accelerator && !is_above_entry(link.from)
        });
        let first = all.iter().filter(|path| self.0[**path].is_loaded_first && !suspects.contains(*path));
        reach(first.copied().chain(needed).collect(), &links, |link| !suspects.contains(link.to))
    }

    /// Each import in the sources, and each load that no import accounts for.
    fn links(&self, is_above_entry: &dyn Fn(&Path) -> bool) -> Vec<Link<'_>> {
        let mut by_name: BTreeMap<PathBuf, Vec<&Path>> = BTreeMap::new();
        for (path, file) in self.0.iter().filter(|(path, _)| is_module(path)) {
            let stem = imports::stem(path);
            // A file that has not been imported may be so under any ending of its path.
            let endings = stem.ancestors().filter_map(|top| stem.strip_prefix(top).ok());
            let guesses = endings.filter(|_| file.modules.is_empty()).map(PathBuf::from);
            for name in guesses.chain(file.modules.iter().cloned()).chain([stem.clone()]) {
                by_name.entry(name).or_default().push(path);
            }
        }
        by_name.remove(Path::new(""));
        // Whether a link is optional, by its two ends.
        let mut links = BTreeMap::<(&Path, &Path), bool>::new();
        for from in self.0.keys().filter(|path| files::has_extension(path, "py")) {
            let source = std::fs::read(from).unwrap_or_default();
            for import in imports::find(from, &String::from_utf8_lossy(&source)) {
                for (height, found) in import.path.ancestors().filter_map(|it| by_name.get(it)).enumerate() {
                    // To import a module beside the oracle's is to take nothing from the package that holds them.
                    for to in found.iter().filter(|to| height == 0 || !is_above_entry(to)) {
                        *links.entry((from, to)).or_insert(true) &= import.is_optional;
                    }
                }
            }
        }
        for (to, file) in &self.0 {
            for from in &file.loaders {
                links.entry((from, to)).or_insert(false);
            }
        }
        links.into_iter().map(|((from, to), is_optional)| Link { from, to, is_optional }).collect()
    }
}

/// These files, and all that the links which are `followed` lead to from them.
fn reach<'a>(mut found: Paths<'a>, links: &[Link<'a>], is_followed: impl Fn(&Link) -> bool) -> Paths<'a> {
    loop {
        let is_next =
            |link: &&Link| found.contains(link.from) && !found.contains(link.to) && is_followed(link);
        let next = Vec::from_iter(links.iter().filter(is_next).map(|link| link.to));
        if next.is_empty() {
            return found;
        }
        found.extend(next);
    }
}
