//! Gathers what inputs are made from: the published cases, and a dictionary.

use std::path::PathBuf;

use tribunal_bridge::{python_executable, source_constants};

use super::behaviour::Vocabulary;
use super::dictionary::{Dictionary, Sources};
use super::outline::{json_values, lines};
use crate::error::refuse;
use crate::lock::{Lock, Material, Part};
use crate::suite::source::read_bytes;
use crate::suite::{Case, Suite, files};
use crate::{Error, Result};

/// Of more cases than this, an even sample is taken.
const MAX_SEEDS: usize = 4096;

/// All that a search knows of a suite. No hidden case has a part in it.
pub struct Stock<'a> {
    pub(super) suite: &'a Suite,
    /// Never empty.
    pub(super) seeds: Vec<&'a Case>,
    pub(super) dictionary: Dictionary,
    pub(super) vocabulary: Vocabulary,
    /// The length of an ordinary input, against which others count as large.
    pub(super) usual_length: usize,
    /// Whether the seeds look like JSON Lines.
    pub(super) has_json_lines: bool,
}

impl<'a> Stock<'a> {
    /// The cases need no answers. The oracle must give those that they have.
    pub fn gather(suite: &'a Suite, cases: impl IntoIterator<Item = &'a Case>) -> Result<Self> {
        let published: Vec<_> = cases.into_iter().filter(|case| !case.is_hidden()).collect();
        if published.is_empty() {
            refuse!("there is no published case to start from, and hidden cases are never used");
        }
        let seeds: Vec<_> = published.iter().copied().step_by(published.len().div_ceil(MAX_SEEDS)).collect();
        let (python, others): (Vec<_>, Vec<_>) =
            oracle_files(suite)?.into_iter().partition(|path| files::has_extension(path, "py"));
        let sources = Sources {
            given: &suite.config.fuzz.dictionary,
            constants: python_constants(suite, &python)?,
            files: others.iter().filter_map(|path| read_bytes(path).ok()).collect(),
            seeds: &seeds,
        };
        let mut lengths: Vec<_> = seeds.iter().map(|case| case.request.input.len()).collect();
        lengths.sort_unstable();
        let is_lines = |input: &[u8]| {
            json_values(input) == Some(lines(input).len())
                && (input.ends_with(b"\n") || lines(input).len() > 1)
        };
        Ok(Self {
            suite,
            has_json_lines: seeds.iter().filter(|case| is_lines(&case.request.input)).count() * 4
                >= seeds.len(),
            dictionary: Dictionary::new(&sources),
            vocabulary: Vocabulary::new(&sources),
            usual_length: lengths[lengths.len() / 2].max(64),
            seeds,
        })
    }
}

/// The files that are locked with the oracle, but for any case or hidden file that a glob takes in.
fn oracle_files(suite: &Suite) -> Result<Vec<PathBuf>> {
    let names = Lock::read_one(suite, "")
        .ok()
        .flatten()
        .map_or_else(|| Material::of(suite), |lock| Ok(lock.material))?
        .0
        .into_keys()
        .filter(|(part, _)| *part == Part::Oracle);
    let paths = names.filter_map(|(_, name)| suite.root.join(name).canonicalize().ok());
    Ok(paths.filter(|path| !path.starts_with(suite.root.join("cases")) && !suite.is_hidden(path)).collect())
}

fn python_constants(suite: &Suite, paths: &[PathBuf]) -> Result<Vec<Vec<u8>>> {
    let installed = suite.config.oracle.python.iter().filter(|target| target.file(&suite.root).is_none());
    let modules: Vec<_> = installed.map(|target| target.place.as_str()).collect();
    if paths.is_empty() && modules.is_empty() {
        return Ok(Vec::new());
    }
    let constants =
        python_executable().and_then(|python| source_constants(&python, &suite.root, paths, &modules));
    constants.map_err(|cause| Error::Implementation { who: "reading the oracle's constants".into(), cause })
}
