//! Negative controls: implementations that are wrong on purpose, which the cases must catch.

use std::path::Path;

use serde::Deserialize;
use toml::Spanned;
use tribunal_bridge::PythonTarget;

use super::{Definition, Suite, is_plain_name};
use crate::util::source::Source;
use crate::util::{Result, escape, files, refuse};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    mistake: String,
    #[serde(default)]
    covers: Vec<String>,
    #[serde(default)]
    edit: Vec<Edit>,
    python: Option<PythonTarget>,
    interpreter: Option<String>,
    worker: Option<Vec<String>>,
    command: Option<Vec<String>>,
    cargo: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Edit {
    find: Spanned<String>,
    replace: String,
}

/// One file in `controls/`.
pub struct Control {
    pub name: String,
    /// What it does wrong. It is safe to show.
    pub mistake: String,
    pub covers: Vec<String>,
    pub definition: Definition,
    /// The oracle's source after the control's edits, if it is of that kind.
    pub source: Option<String>,
}

impl Control {
    /// The names of the suite's controls, in order.
    pub fn names(suite: &Suite) -> Result<Vec<String>> {
        let name = |path: &Path| match path.file_stem().and_then(|stem| stem.to_str()) {
            Some(name) if is_plain_name(name) => Ok(name.to_owned()),
            _ => refuse!("{}: a control's name is made of letters, digits, `-`, `_` and `.`", path.display()),
        };
        suite.control_files()?.iter().map(|path| name(path)).collect()
    }

    pub fn all(suite: &Suite) -> Result<Vec<Self>> {
        Self::names(suite)?.iter().map(|name| Self::named(suite, name)).collect()
    }

    pub fn named(suite: &Suite, name: &str) -> Result<Self> {
        let path = suite.dir.join(super::CONTROLS).join(format!("{name}.toml"));
        if !files::exists(&path)? {
            refuse!(
                "the suite {} has no control `{name}`; it has: {}",
                suite.name,
                Self::names(suite)?.join(", ")
            );
        }
        let file = Source::read(&path)?;
        let Written { mistake, covers, edit, python, interpreter, worker, command, cargo } =
            file.parse_toml()?;
        let own = Definition { python, interpreter, worker, command, cargo, ..Definition::default() };
        let (definition, source) = match (edit.first(), own.python.is_some() || own.argv().is_some()) {
            (None, _) => (own, None),
            (Some(_), false) => (suite.config.oracle.clone(), Some(edited_oracle(suite, &file, &edit)?)),
            (Some(edit), true) => {
                return Err(
                    file.error(edit.find.span().start, "a control has edits or stands alone, not both")
                );
            }
        };
        definition.validate().map_err(|why| file.error(0, format!("{why}, or else [[edit]]")))?;
        Ok(Self { name: name.to_owned(), mistake: escape::prose(mistake.trim()), covers, definition, source })
    }
}

/// The source of a Python oracle that lives in a file, with LF line ends and these edits.
fn edited_oracle(suite: &Suite, file: &Source, edits: &[Edit]) -> Result<String> {
    let Some(path) = suite.oracle_file()? else {
        refuse!(
            "the oracle of {} cannot be edited: it is not given as python = \"FILE:FUNCTION\"",
            suite.name
        );
    };
    let mut source = Source::read(&path)?.text.replace("\r\n", "\n");
    for edit in edits {
        let [find, replace] = [edit.find.get_ref(), &edit.replace].map(|text| text.replace("\r\n", "\n"));
        let first = source.find(&find);
        // Searching from both ends also finds two matches that overlap.
        if first.is_none() || first != source.rfind(&find) {
            let problem =
                if first.is_none() { "is not in the oracle" } else { "is in the oracle more than once" };
            let message = format!("this text {problem}; it must match exactly once");
            return Err(file.error(edit.find.span().start, message));
        }
        source = source.replacen(&find, &replace, 1);
    }
    Ok(source)
}
