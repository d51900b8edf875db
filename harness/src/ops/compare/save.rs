//! The folder that `--save` names. Nothing is written there until the search is over.

use std::io::Write;
use std::path::Path;

use tribunal_bridge::probe::Interface;

use super::CompareOptions;
use crate::ops::{init, narrowing};
use crate::suite::discover::is_suite;
use crate::suite::{CONFIG, Suite, Zone};
use crate::util::replace::replace;
use crate::util::source::Source;
use crate::util::{Context, Error, Result, refuse};

/// Refuses a folder that holds another suite. The suite of this very comparison may be there, since a run that is
/// ended while it saves leaves that with only some of its cases.
pub fn require_room(dir: &Path, options: &CompareOptions, context: &Context) -> Result<()> {
    if let Some(file) = dir.ancestors().find(|path| path.exists()).filter(|path| !path.is_dir()) {
        refuse!("--save takes the folder for a new suite, and {} is a file", file.display());
    }
    if is_suite(dir) && !is_unfinished(&Suite::open_with(dir, context)?, options)? {
        refuse!(
            "{} is a suite already; save to another folder, or run `tribunal fuzz --save` on that one",
            dir.display()
        );
    }
    Ok(())
}

/// The manifest of the search's own cases, which is written last.
pub const MANIFEST: &str = "compare";

fn is_unfinished(suite: &Suite, options: &CompareOptions) -> Result<bool> {
    let settings = |suite: &Suite| {
        let config = &suite.config;
        let sides =
            [&config.oracle].into_iter().chain(config.candidates.iter().map(|(_, candidate)| candidate));
        let sides = Vec::from_iter(sides.map(|side| (side.python.clone(), side.interpreter.clone())));
        (sides, config.io.takes_calls(), suite.loosening())
    };
    let is_finished = suite.zone(Zone::Published).join(format!("{MANIFEST}.json")).exists();
    Ok(!is_finished
        && settings(suite) == settings(&init::draft(&suite.dir, &options.of_suite(), &suite.context)?))
}

/// The suite in `dir`, which is made if need be, even after a cancellation. `confine` is as for `init`.
pub fn open(
    dir: &Path,
    options: &CompareOptions,
    context: &Context,
    confine: &dyn Fn(&Suite) -> Suite,
) -> Result<Suite> {
    let mut context = context.clone();
    context.cancel = context.cancel.renewed();
    require_room(dir, options, &context)?;
    if !is_suite(dir) {
        init::init_with(dir, &options.of_suite(), &context, confine)?;
    }
    Suite::open_with(dir, &context)
}

/// Puts all that the comparison left out under `[fuzz]`, so that later searches leave it out too.
pub fn write_skips(suite: &Suite, interface: &Interface) -> Result<()> {
    let (names, path) = (narrowing::as_skips(&suite.scope, interface), suite.dir.join(CONFIG));
    if names == suite.config.fuzz.skip {
        return Ok(());
    }
    let source = Source::read(&path)?;
    let mut settings: toml_edit::DocumentMut =
        source.text.parse().map_err(|error: toml_edit::TomlError| source.error(0, error.message()))?;
    settings.entry("fuzz").or_insert(toml_edit::table())["skip"] =
        toml_edit::value(toml_edit::Array::from_iter(names));
    let _uninterrupted = suite.context.cancel.lock_writing();
    replace(&path, |file| write!(file, "{settings}")).map_err(Error::writing(&path))
}
