//! Digests what is locked besides the cases: the contract's settings, the SPEC and the oracle's files.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tribunal_bridge::value::Signatures;

use super::ownership::CandidateFiles;
use crate::suite::{CONFIG, Config, Suite};
use crate::util::source::read_bytes;
use crate::util::{Digest, Error, Result, escape, files, platform, refuse};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Setting,
    Spec,
    Oracle,
}

impl Part {
    pub const ALL: [Self; 3] = [Self::Setting, Self::Spec, Self::Oracle];

    /// Its word in the lock file.
    pub fn word(self) -> &'static str {
        match self {
            Self::Setting => "setting",
            Self::Spec => "spec",
            Self::Oracle => "oracle",
        }
    }
}

/// What is locked besides the cases. A name is a setting's key, or a path from the suite's folder.
#[derive(Clone, Debug, Default)]
pub struct Fingerprint {
    /// By part and name.
    pub digests: BTreeMap<(Part, String), Digest>,
    /// The module that each of the oracle's files was imported as, by name.
    pub modules: BTreeMap<String, String>,
    /// The parameters of what a suite of calls can name, as JSON. With these a port that has no keywords can be
    /// called where there is no Python. They follow from the oracle, so they are stored and never compared.
    pub signatures: BTreeMap<String, String>,
    /// The public names of an oracle that is a whole module, if a case has a word that is a standard name unless the
    /// oracle has it. They too follow from the oracle.
    pub names: Option<BTreeSet<String>>,
}

impl Fingerprint {
    /// What `suite.toml` names.
    pub fn of(suite: &Suite) -> Result<Self> {
        let mut fingerprint = Self::default();
        fingerprint.add_settings(suite);
        let spec = suite.config.spec.iter().map(|path| (Part::Spec, path.clone()));
        for (part, path) in spec.chain(oracle_files(suite)?.into_iter().map(|path| (Part::Oracle, path))) {
            fingerprint.add_file(suite, part, &path)?;
        }
        Ok(fingerprint)
    }

    pub fn add_settings(&mut self, suite: &Suite) {
        self.digests.extend(
            settings(suite).map(|(key, value)| ((Part::Setting, key), Digest::of([value.to_string()]))),
        );
    }

    /// Takes in the oracle's files that an earlier lock has, as they are now. Most are named nowhere else.
    pub fn add_locked(&mut self, suite: &Suite, locked: &Self) -> Result<()> {
        for name in locked.oracle_files() {
            self.add_file(suite, Part::Oracle, &file_path(name))?;
        }
        self.signatures.clone_from(&locked.signatures);
        self.names.clone_from(&locked.names);
        let is_there =
            |(name, _): &(String, String)| self.digests.contains_key(&(Part::Oracle, name.clone()));
        self.modules = locked.modules.clone().into_iter().filter(is_there).collect();
        Ok(())
    }

    /// A file that is missing is left out, so that it shows as removed. One that is here keeps its digest.
    pub(super) fn add_file(&mut self, suite: &Suite, part: Part, path: &Path) -> Result<()> {
        let Entry::Vacant(entry) = self.digests.entry((part, file_name(path))) else { return Ok(()) };
        let full_path = suite.dir.join(path);
        let bytes = match read_bytes(&full_path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
            Err(error) => {
                return Err(Error::reading(&suite.dir.join(shown_name(suite, &file_name(path))))(error));
            }
            Ok(bytes) => bytes,
        };
        let is_source = part == Part::Spec || files::has_extension(path, "py");
        entry.insert(if is_source { source_digest(&bytes) } else { Digest::of([bytes]) });
        Ok(())
    }

    /// Before locking: a name that stands for no file would leave the real file unlocked.
    pub fn require_files(suite: &Suite) -> Result<()> {
        if let Some(spec) =
            suite.config.spec.iter().map(|spec| suite.dir.join(spec)).find(|spec| !spec.is_file())
        {
            refuse!("suite.toml names the SPEC {}, which does not exist", spec.display());
        }
        for pattern in suite.config.oracle.files.iter().flatten() {
            if suite.files_matching(pattern)?.is_empty() {
                refuse!("`{pattern}` in the oracle's `files` matches no file in {}", suite.dir.display());
            }
        }
        Ok(())
    }

    /// Whether its signatures are worth writing a lock for. A lock of 0.2.0 has none that starts with a dot.
    pub fn has_other_signatures(&self, locked: &Self) -> bool {
        let counts =
            |(name, _): &(&String, _)| !name.starts_with('.') || locked.signatures.contains_key(*name);
        !self.signatures.iter().filter(counts).eq(&locked.signatures)
    }

    pub fn signatures(&self) -> Option<Signatures> {
        let entries =
            self.signatures.iter().map(|(name, json)| Some((name.clone(), serde_json::from_str(json).ok()?)));
        serde_json::from_value(Value::Object(entries.collect::<Option<_>>()?))
            .ok()
            .filter(|_| !self.signatures.is_empty())
    }

    /// The names of the oracle's files.
    pub fn oracle_files(&self) -> impl Iterator<Item = &String> {
        self.digests.keys().filter(|(part, _)| *part == Part::Oracle).map(|(_, name)| name)
    }

    /// One digest of the parts that `is_wanted` picks.
    pub fn digest(&self, is_wanted: impl Fn(Part) -> bool) -> Digest {
        let wanted = self.digests.iter().filter(|((part, _), _)| is_wanted(*part));
        Digest::of(wanted.map(|((part, name), digest)| format!("{} {name} {digest}", part.word())))
    }
}

/// A path as the lock spells it.
pub(super) fn file_name(path: &Path) -> String {
    escape::name(&String::from_utf8_lossy(&platform::slash_path(path.strip_prefix(".").unwrap_or(path))))
}

pub(super) fn file_path(name: &str) -> PathBuf {
    name.replace("\\\\", "\\").into()
}

/// What a message calls one of the oracle's files. An older lock may name one that is hidden.
pub(super) fn shown_name<'a>(suite: &Suite, name: &'a str) -> &'a str {
    if suite.shows_file(&suite.dir.join(file_path(name))) { name } else { "(hidden; --reveal names it)" }
}

/// The settings that bear on what an answer is. Deadlines and candidates do not.
fn settings(suite: &Suite) -> impl Iterator<Item = (String, Value)> {
    // Every field is named, so that a new setting does not compile until it is locked or passed over here.
    let Config {
        spec,
        requirement_pattern,
        io,
        json_input,
        exit_rules: rules,
        options,
        oracle,
        compare,
        deadlines: _,
        candidates: _,
        fuzz: _,
        // Each of their cases is locked, so files that only move need no reason.
        sources: _,
    } = &*suite.config;
    let own = [
        ("spec", json!(spec.as_deref().map(Path::to_string_lossy))),
        ("requirement_pattern", json!(requirement_pattern.as_ref().map(|pattern| pattern.as_str()))),
        ("io", json!([io.input, io.output])),
        ("accept_exit", json!(rules.accept)),
        ("reject_exit", json!(rules.reject)),
        ("reject_stderr", json!(rules.reject_stderr.as_ref().map(|pattern| pattern.as_str()))),
    ];
    let options = options.values().iter().map(|(name, value)| (format!("options.{name}"), json!(value)));
    let json_input = json_input.get().map(|way| ("json_input", json!(way)));
    let own = own.into_iter().chain(json_input).map(|(key, value)| (key.to_owned(), value));
    own.chain(table("oracle", json!(oracle))).chain(options).chain(table("compare", json!(compare)))
}

/// The settings that are given in the table of this name.
fn table(name: &str, table: Value) -> impl Iterator<Item = (String, Value)> {
    let Value::Object(table) = table else { unreachable!("a struct is an object") };
    // An empty list says the same as no list, except for the codes that stand in for the suite's.
    let is_said = |(key, value): &(String, Value)| {
        !value.is_null() && (key.ends_with("_exit") || ![json!([]), json!({})].contains(value))
    };
    table.into_iter().filter(is_said).map(move |(key, value)| (format!("{name}.{key}"), value))
}

/// The source files of a Python oracle and of `normalize`, as `suite.toml` names them.
pub(super) fn named_files(suite: &Suite) -> impl Iterator<Item = PathBuf> {
    let targets = suite.config.oracle.python.iter().chain(&suite.config.compare.normalize);
    targets.filter_map(|target| target.file(&suite.root))
}

/// Its source file and that of `normalize`, any file that its command line names, and its `files`.
fn oracle_files(suite: &Suite) -> Result<Vec<PathBuf>> {
    let oracle = &suite.config.oracle;
    let mut paths: Vec<_> =
        named_files(suite).map(|path| path.strip_prefix(&suite.root).unwrap_or(&path).to_owned()).collect();
    for (index, word) in oracle.argv().unwrap_or_default().iter().enumerate() {
        // A program that is installed or built differs from machine to machine. A script does not.
        let is_portable =
            || index > 0 || read_bytes(&suite.dir.join(word)).is_ok_and(|bytes| bytes.starts_with(b"#!"));
        if Path::new(word).is_relative() && suite.dir.join(word).is_file() && is_portable() {
            paths.push(word.into());
        }
    }
    for pair in oracle.argv().unwrap_or_default().windows(2).filter(|pair| pair[0] == "-m") {
        let module = pair[1].replace('.', "/");
        let sources = [format!("{module}.py"), format!("{module}/__main__.py")].map(PathBuf::from);
        paths.extend(sources.into_iter().filter(|path| suite.dir.join(path).is_file()));
    }
    // If a Python oracle needs a candidate's file, that is seen when it loads it.
    let candidates = oracle.python.as_ref().map(|_| CandidateFiles::of(suite));
    let is_oracles = |path: &PathBuf| {
        let path = suite.root.join(path);
        let is_among = |files: &CandidateFiles| path.canonicalize().is_ok_and(|real| files.has(&real));
        !is_locked_otherwise(suite, &path) && !candidates.as_ref().is_some_and(is_among)
    };
    for pattern in oracle.files.iter().flatten() {
        paths.extend(suite.files_matching(pattern)?.into_iter().filter(is_oracles));
    }
    Ok(paths)
}

/// Whether a file is the lock itself, the settings or a case's, and so is never one of the oracle's files. The
/// name of a hidden case's file must not stand in the lock.
pub(super) fn is_locked_otherwise(suite: &Suite, path: &Path) -> bool {
    [super::FILE, CONFIG, "cases"].iter().any(|own| path.starts_with(suite.root.join(own)))
        || suite.is_hidden_case_file(path)
}

/// The same whether or not an editor or a checkout added CRs or a byte-order mark.
fn source_digest(bytes: &[u8]) -> Digest {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let is_kept = |(at, byte): &(usize, &u8)| **byte != b'\r' || bytes.get(at + 1) != Some(&b'\n');
    Digest::of([bytes.iter().enumerate().filter(is_kept).map(|(_, byte)| *byte).collect::<Vec<_>>()])
}
