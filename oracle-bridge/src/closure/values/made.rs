//! What a recipe's value is while a case runs: an object that holds the plain value which a port is given for it.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize, Serializer};

use crate::value::{Object, State, Value};

/// The class of every path. A class with a dot in its name is one that we cannot write as Python would.
const PATH: &str = "pathlib.Path";

/// An instance of `class` that a port gets as `plain`.
pub(super) fn wrap(class: &str, plain: Value) -> Value {
    Value::Object(Box::new(Object { class: class.to_owned(), state: State::Base(plain) }))
}

/// The plain value that a port gets for it. A path has none, so that no `String` takes one.
pub(super) fn plain(value: &Value) -> &Value {
    match value {
        Value::Object(object) if let (State::Base(plain), false) = (&object.state, object.class == PATH) => {
            plain
        }
        _ => value,
    }
}

/// Whether it must be kept out of an answer.
pub(super) fn is_opaque(value: &Value) -> bool {
    matches!(value, Value::Object(object) if object.class.contains('.'))
}

/// The path with these parts, in the one spelling that `pathlib` gives it.
pub(super) fn path(parts: &[&str]) -> Value {
    wrap(PATH, normalized(parts).as_str().into())
}

pub(super) fn text_of_path(value: &Value) -> Option<&Value> {
    match value {
        Value::Object(object) if let (State::Base(text), PATH) = (&object.state, &*object.class) => {
            Some(text)
        }
        _ => None,
    }
}

fn normalized(parts: &[&str]) -> String {
    let parts = &parts[parts.iter().rposition(|part| part.starts_with('/')).unwrap_or(0)..];
    // POSIX lets exactly two slashes mean something of their own.
    let root = match parts.first().map(|first| first.bytes().take_while(|byte| *byte == b'/').count()) {
        None | Some(0) => "",
        Some(2) => "//",
        Some(_) => "/",
    };
    let names = parts.iter().flat_map(|part| part.split('/')).filter(|name| !matches!(*name, "" | "."));
    let text = root.to_owned() + &Vec::from_iter(names).join("/");
    if text.is_empty() { ".".to_owned() } else { text }
}

/// A `pathlib.Path` as a result, where a bare `PathBuf` would be a `str`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Deserialize)]
#[serde(transparent)]
pub struct PosixPath(pub PathBuf);

impl Serialize for PosixPath {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let text = Path::to_str(&self.0).ok_or_else(|| serde::ser::Error::custom("a path is not UTF-8"))?;
        let repr = format!("PosixPath({})", Value::from(normalized(&[text]).as_str()));
        let state = State::Repr(crate::value::Text::Unicode(repr));
        Value::Object(Box::new(Object { class: "PosixPath".to_owned(), state })).serialize(serializer)
    }
}
