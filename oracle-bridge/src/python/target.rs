//! How a Python function is named.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// Where a function is: `FILE:FUNCTION` or `MODULE:FUNCTION`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct PythonTarget {
    /// A path, if it ends in `.py` or holds a slash, or else a module's name.
    pub place: String,
    /// The function's name. It may hold dots.
    pub function: String,
}

impl PythonTarget {
    /// The file, seen from `dir`, if the target names one. Only Python can say where a module is.
    pub fn file(&self, dir: &Path) -> Option<PathBuf> {
        (self.place.ends_with(".py") || self.place.contains('/')).then(|| dir.join(&self.place))
    }
}

impl FromStr for PythonTarget {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.rsplit_once(':') {
            Some((place, function)) if !place.is_empty() && !function.is_empty() => {
                Ok(Self { place: place.to_owned(), function: function.to_owned() })
            }
            _ => Err("a Python function is named as FILE:FUNCTION or MODULE:FUNCTION".to_owned()),
        }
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
        write!(f, "{}:{}", self.place, self.function)
    }
}
