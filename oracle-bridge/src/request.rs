//! What an implementation is asked: input bytes and options.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// One question for an implementation. It holds no name and no expected answer. Clones are cheap.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Request {
    /// The exact input bytes.
    pub input: Arc<[u8]>,
    /// A value for every option of the suite.
    pub options: Options,
}

impl Request {
    /// A request for `input` under `options`.
    pub fn new(input: impl Into<Arc<[u8]>>, options: Options) -> Self {
        Self { input: input.into(), options }
    }
}

/// The value of one option.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(untagged, expecting = "an option's value must be a boolean, an integer or a string")]
pub enum OptionValue {
    /// `true` or `false`.
    Boolean(bool),
    /// A whole number.
    Integer(i64),
    /// Any text.
    String(String),
}

impl OptionValue {
    /// The value's type in words, such as "a boolean".
    pub fn type_name(&self) -> &'static str {
        match self {
            Self::Boolean(_) => "a boolean",
            Self::Integer(_) => "an integer",
            Self::String(_) => "a string",
        }
    }
}

impl fmt::Display for OptionValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Boolean(value) => value.fmt(f),
            Self::Integer(value) => value.fmt(f),
            Self::String(value) => value.fmt(f),
        }
    }
}

/// Option values by name. Clones are cheap.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Options(Arc<(BTreeMap<String, OptionValue>, String)>);

impl Options {
    /// Those whose value is not the one in `defaults`.
    pub fn differing_from<'a>(
        &'a self,
        defaults: &'a Self,
    ) -> impl Iterator<Item = (&'a String, &'a OptionValue)> {
        self.values().iter().filter(|(name, value)| defaults.values().get(*name) != Some(value))
    }

    /// Options with these values.
    pub fn new(values: BTreeMap<String, OptionValue>) -> Self {
        let json = serde_json::to_string(&values).expect("a map of strings to scalars is JSON");
        Self(Arc::new((values, json)))
    }

    /// Every option, in order of name.
    pub fn values(&self) -> &BTreeMap<String, OptionValue> {
        &self.0.0
    }

    /// The options as a JSON object on one line.
    pub fn json(&self) -> &str {
        &self.0.1
    }

    /// A copy in which `name` has `value`.
    pub fn with(&self, name: &str, value: OptionValue) -> Self {
        let mut values = self.values().clone();
        values.insert(name.to_owned(), value);
        Self::new(values)
    }

    /// Whether `name` is set to `true`.
    pub fn flag(&self, name: &str) -> bool {
        self.values().get(name) == Some(&OptionValue::Boolean(true))
    }

    /// The value of an integer option.
    pub fn integer(&self, name: &str) -> Option<i64> {
        match self.values().get(name)? {
            OptionValue::Integer(value) => Some(*value),
            _ => None,
        }
    }

    /// The value of a string option.
    pub fn string(&self, name: &str) -> Option<&str> {
        match self.values().get(name)? {
            OptionValue::String(value) => Some(value),
            _ => None,
        }
    }
}

impl Default for Options {
    fn default() -> Self {
        Self::new(BTreeMap::new())
    }
}
