//! Gathers from a suite what the fuzzer starts from. No hidden case or file has a part in it.

use std::path::PathBuf;

use tribunal_bridge::source_constants;

use crate::fuzz::{Seed, SeedCorpus, Sources};
use crate::suite::lock::{Fingerprint, Lock};
use crate::suite::{Case, Suite};
use crate::util::source::read_bytes;
use crate::util::{Error, Result, files, refuse};

/// The published ones among `cases`, as seeds. They need no answers. The oracle must give those that they have.
pub fn of_cases<'a>(cases: impl IntoIterator<Item = &'a Case>) -> Vec<Seed<'a>> {
    let seed = |case: &'a Case| Seed {
        request: &case.request,
        frozen: case.frozen.as_ref().map(|answer| (case.id.as_str(), answer)),
    };
    cases.into_iter().filter(|case| !case.is_hidden()).map(seed).collect()
}

/// The words that the oracle's own files hold.
pub struct OracleWords {
    constants: Vec<Vec<u8>>,
    files: Vec<Vec<u8>>,
}

impl OracleWords {
    pub fn read(suite: &Suite) -> Result<Self> {
        let (python, others): (Vec<_>, Vec<_>) =
            oracle_files(suite)?.into_iter().partition(|path| files::has_extension(path, "py"));
        let files = others.iter().filter_map(|path| read_bytes(path).ok()).collect();
        Ok(Self { constants: python_constants(suite, &python)?, files })
    }

    /// These words, the suite's own, and `seeds`.
    pub fn corpus<'a>(&'a self, suite: &'a Suite, seeds: Vec<Seed<'a>>) -> Result<SeedCorpus<'a>> {
        if seeds.is_empty() {
            refuse!("there is no published case to start from, and hidden cases are never used");
        }
        let config = &suite.config;
        let sources =
            Sources { given: &config.fuzz.dictionary, constants: &self.constants, files: &self.files, seeds };
        Ok(SeedCorpus::new(sources, suite.codec.clone(), config.options.clone(), suite.judge.clone()))
    }
}

/// The files that are locked with the oracle, but for any case or hidden file that a glob takes in.
fn oracle_files(suite: &Suite) -> Result<Vec<PathBuf>> {
    let fingerprint = Lock::stored_fingerprint(suite).map_or_else(|| Fingerprint::of(suite), Ok)?;
    let paths = fingerprint.oracle_files().filter_map(|name| suite.root.join(name).canonicalize().ok());
    Ok(paths.filter(|path| !path.starts_with(suite.root.join("cases")) && !suite.is_hidden(path)).collect())
}

fn python_constants(suite: &Suite, paths: &[PathBuf]) -> Result<Vec<Vec<u8>>> {
    let installed = suite.config.oracle.python.iter().filter(|target| target.file(&suite.root).is_none());
    let modules: Vec<_> = installed.map(|target| target.module.as_str()).collect();
    if paths.is_empty() && modules.is_empty() {
        return Ok(Vec::new());
    }
    let constants = source_constants(&suite.oracle_interpreter()?, &suite.root, paths, &modules);
    constants.map_err(Error::running("reading the oracle's constants"))
}
