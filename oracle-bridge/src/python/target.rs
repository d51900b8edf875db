//! How a Python function, class or module is named.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// Where an implementation is: `FILE:NAME`, `MODULE:NAME`, or a whole `FILE` or `MODULE`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct PythonTarget {
    /// A path, if it ends in `.py` or holds a slash, or else a module's name.
    pub module: String,
    /// The name of the function or class, which may hold dots. With `None`, it is the whole module.
    pub function: Option<String>,
}

impl PythonTarget {
    /// The file, seen from `dir`, if the target names one. Only Python can say where a module is.
    pub fn file(&self, dir: &Path) -> Option<PathBuf> {
        (self.module.ends_with(".py") || self.module.contains('/')).then(|| dir.join(&self.module))
    }
}

impl FromStr for PythonTarget {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (module, function) =
            text.rsplit_once(':').map_or((text, None), |(module, name)| (module, Some(name)));
        if module.is_empty() || function == Some("") {
            return Err(
                "a Python function is named as FILE:FUNCTION or MODULE:FUNCTION, and a whole module as \
                        FILE or MODULE"
                    .to_owned(),
            );
        }
        Ok(Self { module: module.to_owned(), function: function.map(str::to_owned) })
    }
}

impl TryFrom<String> for PythonTarget {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<PythonTarget> for String {
    fn from(target: PythonTarget) -> Self {
        target.to_string()
    }
}

impl fmt::Display for PythonTarget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.function {
            Some(function) => write!(f, "{}:{function}", self.module),
            None => f.write_str(&self.module),
        }
    }
}
