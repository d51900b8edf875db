//! Shows where two answers that are made of values first differ.

use serde::{Deserialize, Serialize};
use tribunal_bridge::value::Value;
use tribunal_bridge::{Encoding, Request};

use super::excerpt::{Extent, abridge};
use crate::codec::{Codec, Io, Mismatch, Route, json};
use crate::util::escape;

/// Bytes shown of a step, a key or a value: from its start, and from its end.
const PART: (usize, usize) = (120, 40);
/// Where two long values start alike, this many bytes are shown before the first that differs.
const LEAD: usize = 32;
/// Keeps a path short however deep the difference lies.
const MAX_ROUTES: usize = 16;

/// The first difference between two answers that are made of values. All is in Python's notation.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ValueMismatch {
    /// The step's number, from 1, and the step. `None` if the case has only one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub step: Option<(usize, String)>,
    /// The way from the step's result to the difference, such as `[2].name`. It may start at a changed argument.
    pub path: String,
    /// What differs, such as "the type of sequence".
    pub what: String,
    /// What should be there.
    pub expected: String,
    /// What is there.
    pub actual: String,
}

impl ValueMismatch {
    pub(super) fn new(codec: &Codec, request: &Request, mismatch: &Mismatch, extent: Extent) -> Self {
        let show = |text: &str| abridge(text.as_bytes(), PART, extent, |part| escape::python(part));
        let steps = codec
            .takes_calls()
            .then(|| codec.read_calls(&request.input).ok())
            .flatten()
            .filter(|calls| calls.0.len() > 1);
        let Mismatch { expected, actual, .. } = mismatch;
        let alike = expected.bytes().zip(actual.bytes()).take_while(|(a, b)| a == b).count();
        let start = if extent == Extent::Whole || alike < PART.0 - LEAD {
            0
        } else {
            expected.floor_char_boundary(alike - LEAD)
        };
        let side = |text: &str| format!("{}{}", if start > 0 { "…" } else { "" }, show(&text[start..]));
        Self {
            step: steps
                .and_then(|calls| Some((mismatch.step + 1, show(&calls.0.get(mismatch.step)?.to_string())))),
            path: path(codec.io, &mismatch.path, |index| show(&index)),
            what: mismatch.what.to_owned(),
            expected: side(expected),
            actual: side(actual),
        }
    }

    /// Where the difference is and what it is, in one line.
    pub fn describe(&self) -> String {
        let step = self
            .step
            .as_ref()
            .map(|(number, step)| format!("in step {number}, {step}, "))
            .unwrap_or_default();
        let path = if self.path.is_empty() { String::new() } else { format!("at {}, ", self.path) };
        format!("{step}{path}in {}: {} in place of {}", self.what, self.actual, self.expected)
    }
}

/// A path without its indices and keys, which come from the input as often as not.
pub fn general_path(io: Io, routes: &[Route]) -> String {
    path(io, routes, |_| String::new())
}

fn path(io: Io, routes: &[Route], show_index: impl Fn(String) -> String) -> String {
    let is_json = io.output == Encoding::Json;
    let spell = |route: &Route| match route {
        Route::Key(Value::Str(key)) if is_json => {
            json::key_step(&serde_json::json!(key.as_str().unwrap_or_default()).to_string())
        }
        Route::Index(index) => format!("[{}]", show_index(index.to_string())),
        Route::Key(key) => format!("[{}]", show_index(key.to_string())),
        Route::Field(name) => format!(".{name}"),
        Route::Argument(label) => label.clone(),
    };
    let (root, more) = (if is_json { "$" } else { "" }, if routes.len() > MAX_ROUTES { "…" } else { "" });
    escape::prose(format!("{root}{}{more}", routes.iter().take(MAX_ROUTES).map(spell).collect::<String>()))
}
