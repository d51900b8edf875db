//! Shows one place at which two outputs differ.

use serde::{Deserialize, Serialize};
use tribunal_bridge::value::{Calls, Value};

use super::excerpt::{Extent, abridge, ellipsis};
use super::line_diff::{LineDiff, has_lines};
use super::marked::{Marked, Spelling};
use crate::codec::edits::{Change, Texts, character_start};
use crate::codec::{Mismatch, Route, json};
use crate::util::escape;

/// Bytes shown of a step or a key: from its start, and from its end.
const PART: (usize, usize) = (120, 40);
/// Bytes shown on each side of a change in an output that has no paths.
const AROUND: usize = 16;
/// Keeps a path short however deep the difference lies.
const MAX_ROUTES: usize = 16;

/// One difference between two outputs. Values are in Python's notation, and JSON is as it was written.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MismatchReport {
    /// The step's number, from 1, and the step. `None` if the case has only one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub step: Option<(usize, String)>,
    /// The way from the step's result to the difference, such as `[2].name`. It may start at a changed argument. In
    /// an output that has no parts, it is `byte N`.
    pub path: String,
    /// What differs, such as "the type of sequence".
    pub what: String,
    /// What should be there.
    pub expected: Marked,
    /// What is there.
    pub actual: Marked,
    /// The same by the line, if both are strings and one has several lines.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lines: Option<LineDiff>,
}

/// How the parts of two outputs are written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Notation {
    Python,
    /// JSON that is compared as values, which are shown as Python's.
    JsonValues,
    /// Outputs that are compared byte for byte. They have parts only if both are JSON.
    Bytes,
}

impl MismatchReport {
    /// `calls` are the steps of the input, if it has several.
    pub(super) fn new(
        mismatch: &Mismatch,
        notation: Notation,
        calls: Option<&Calls>,
        extent: Extent,
    ) -> Self {
        let brief = |text: &str| abridge(text.as_bytes(), PART, extent, |part| escape::python(part));
        let spelling: Spelling = if notation == Notation::Bytes { Spelling::Data } else { Spelling::Python };
        let texts = Texts { old: mismatch.expected.as_bytes(), new: mismatch.actual.as_bytes() };
        let (old, new): (Vec<_>, Vec<_>) = texts.changes().map(|it| (it.old, it.new)).unzip();
        let strings =
            mismatch.texts.as_ref().map(|[old, new]| Texts { old, new }).filter(|it| has_lines(*it));
        let step = calls.and_then(|calls| calls.0.get(mismatch.step));
        Self {
            step: step.map(|step| (mismatch.step + 1, brief(&step.to_string()))),
            path: path(notation, &mismatch.path, |index| brief(&index)),
            what: mismatch.aspect.to_string(),
            expected: Marked::new(texts.old, 0..texts.old.len(), old, extent, spelling),
            actual: Marked::new(texts.new, 0..texts.new.len(), new, extent, spelling),
            lines: strings.map(|it| LineDiff::new(it, &it.changed_lines(), extent)),
        }
    }

    /// For outputs that have neither paths nor lines.
    pub(super) fn at_byte(Texts { old, new }: Texts<'_>, change: &Change, extent: Extent) -> Self {
        let side = |bytes: &[u8], mark: &std::ops::Range<usize>| {
            let [start, end] =
                [mark.start.saturating_sub(AROUND), mark.end + AROUND].map(|at| character_start(bytes, at));
            Marked::window(bytes, start..end, [mark.clone()], extent, Spelling::Data)
        };
        let (path, what) = (format!("byte {}", change.old.start), "the text".to_owned());
        let (expected, actual) = (side(old, &change.old), side(new, &change.new));
        Self { step: None, path, what, expected, actual, lines: None }
    }

    /// Where the difference is, and what sort it is of.
    pub fn place(&self) -> String {
        let step = self.step.as_ref().map(|(number, step)| format!("in step {number}, {step}, "));
        let path = if self.path.is_empty() { String::new() } else { format!("at {}, ", self.path) };
        format!("{}{path}in {}", step.unwrap_or_default(), self.what)
    }
}

/// A path without its indices and keys, which come from the input as often as not.
pub fn general_path(notation: Notation, routes: &[Route]) -> String {
    path(notation, routes, |_| String::new())
}

pub fn exact_path(notation: Notation, routes: &[Route]) -> String {
    path(notation, routes, |index| index)
}

/// A path without its indices, and without the keys that are found in the input.
pub fn own_path(notation: Notation, routes: &[Route], input: &[u8]) -> String {
    let is_own = |route: &&Route| {
        let key = match route {
            Route::Key(key) => key.as_str(),
            Route::Member(key) => Some(key.trim_matches('"')),
            Route::Index(_) => None,
            Route::Field(_) | Route::Argument(_) => return true,
        };
        key.is_some_and(|key| memchr::memmem::find(input, key.as_bytes()).is_none())
    };
    let spell =
        |route| if is_own(&route) { exact_path(notation, std::slice::from_ref(route)) } else { "[]".into() };
    routes.iter().map(spell).collect()
}

fn path(notation: Notation, routes: &[Route], show_index: impl Fn(String) -> String) -> String {
    let is_json = notation != Notation::Python;
    let spell = |route: &Route| match route {
        Route::Key(Value::Str(key)) if is_json => {
            json::key_step(&serde_json::json!(key.as_str().unwrap_or_default()).to_string())
        }
        Route::Member(key) => json::key_step(key),
        Route::Index(index) => format!("[{}]", show_index(index.to_string())),
        Route::Key(key) => format!("[{}]", show_index(key.to_string())),
        Route::Field(name) => format!(".{name}"),
        Route::Argument(label) => label.clone(),
    };
    let (root, more) = (if is_json { "$" } else { "" }, ellipsis(routes.len() > MAX_ROUTES));
    escape::prose(format!("{root}{}{more}", routes.iter().take(MAX_ROUTES).map(spell).collect::<String>()))
}
