//! Gathers from a suite what the fuzzer starts from. No hidden case or file has a part in it.

use std::path::PathBuf;

use tribunal_bridge::probe::Study;
use tribunal_bridge::{Facts, source_constants};

use crate::fuzz::{Seed, Words};
use crate::suite::lock::{Fingerprint, Lock};
use crate::suite::{Case, Suite};
use crate::util::source::read_bytes;
use crate::util::{Error, Result, files};

/// The published ones among `cases`, as seeds. They need no answers. The oracle must give those that they have.
pub fn of_cases<'a>(cases: impl IntoIterator<Item = &'a Case>) -> Vec<Seed<'a>> {
    let seed = |case: &'a Case| Seed {
        frozen: case.frozen.as_ref().map(|answer| (case.id.as_str(), answer)),
        ..Seed::new(&case.request)
    };
    cases.into_iter().filter(|case| !case.is_hidden() && !case.is_beyond_oracle()).map(seed).collect()
}

/// The user's dictionary and the oracle's data files. `probed` are the facts of the oracle with probes. With none,
/// the constants of its Python source are added, since nothing else will find them.
pub fn words(suite: &Suite, probed: Option<Facts>) -> Result<Words> {
    let reads_source = probed.is_none();
    let (python, others): (Vec<_>, Vec<_>) = oracle_files(suite, &probed.unwrap_or_default())?
        .into_iter()
        .partition(|path| files::has_extension(path, "py"));
    Ok(Words {
        given: suite.config.fuzz.dictionary.clone(),
        source: if reads_source { python_constants(suite, &python)? } else { Study::default() },
        files: others.iter().filter_map(|path| read_bytes(path).ok()).collect(),
    })
}

/// The files that are locked with the oracle, or would be, but for any case or hidden file that a glob takes in.
fn oracle_files(suite: &Suite, facts: &Facts) -> Result<Vec<PathBuf>> {
    let unstored = || {
        let mut fingerprint = Fingerprint::of(suite)?;
        fingerprint.add_loaded(suite, facts).map(|()| fingerprint)
    };
    let fingerprint = Lock::stored_fingerprint(suite).map_or_else(unstored, Ok)?;
    let paths = fingerprint.oracle_files().filter_map(|name| suite.root.join(name).canonicalize().ok());
    Ok(paths.filter(|path| !path.starts_with(suite.root.join("cases")) && !suite.is_hidden(path)).collect())
}

fn python_constants(suite: &Suite, paths: &[PathBuf]) -> Result<Study> {
    let installed = suite.config.oracle.python.iter().filter(|target| target.file(&suite.root).is_none());
    let modules: Vec<_> = installed.map(|target| target.module.as_str()).collect();
    if paths.is_empty() && modules.is_empty() {
        return Ok(Study::default());
    }
    let constants = source_constants(&suite.oracle_interpreter()?, &suite.root, paths, &modules);
    constants.map_err(Error::running("reading the oracle's constants"))
}
