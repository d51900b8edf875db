//! A rejection as a person reads it: the cause, the line and column, an excerpt and a hint.

use std::fmt;

use tribunal_normalizer::{catalog, context, json, preview};
use unicode_width::UnicodeWidthStr;

use crate::escape::{at_most, characters, show};
use crate::hint;
use crate::input::Input;

/// How many characters an excerpt shows on each side of the fault.
const REACH: usize = 40;
/// How many characters are shown of a message or a pointer, which may quote a key of any length.
const MAX_QUOTED: usize = 240;

pub struct Explanation {
    cause: String,
    place: String,
    /// The text before the fault, and from it on.
    excerpt: Option<(String, String)>,
    pointer: Option<String>,
    hint: Option<&'static str>,
}

impl Explanation {
    pub fn catalog(input: &Input, rejection: &catalog::Rejection) -> Self {
        Self::new(input, rejection, rejection.input_offset, hint::catalog(&input.bytes, rejection))
    }

    /// A context may hold secrets, so its explanation has keys and no excerpt (CTX-085).
    pub fn context(input: &Input, rejection: &context::Rejection) -> Self {
        let pointer = Some(shortened(&rejection.pointer)).filter(|pointer| !pointer.is_empty());
        let hint = hint::context(&input.bytes, rejection);
        Self { excerpt: None, pointer, ..Self::new(input, rejection, rejection.offset, hint) }
    }

    pub fn preview(input: &Input, rejection: &preview::Rejection) -> Self {
        Self::new(input, rejection, rejection.offset, hint::preview(&input.bytes, rejection))
    }

    pub fn fixture(input: &Input, error: &catalog::FixtureError) -> Self {
        Self::new(input, error, error.offset, hint::fixture(&input.bytes, error))
    }

    fn new(input: &Input, cause: &impl fmt::Display, offset: usize, hint: Option<&'static str>) -> Self {
        // An editor shows no byte-order mark, so it takes no column unless it is the fault.
        let (before, after) = input.bytes.split_at(offset);
        let before = &before[json::bom_len(before)..];
        let line = memchr::memchr_iter(b'\n', before).count() + 1;
        let before = &before[memchr::memrchr(b'\n', before).map_or(0, |at| at + 1)..];
        let after = &after[..memchr::memchr(b'\n', after).unwrap_or(after.len())];
        let column = characters(before).count() + 1;

        let hidden = column.saturating_sub(REACH + 1);
        let left = (hidden > 0)
            .then(|| "...".to_owned())
            .into_iter()
            .chain(characters(before).skip(hidden).map(show));
        Self {
            cause: shortened(&cause.to_string()),
            place: format!("{}, line {line}, column {column}", input.name),
            excerpt: Some((left.collect(), at_most(REACH, after))).filter(|_| before.len() + after.len() > 0),
            pointer: None,
            hint,
        }
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}\n  at {}", self.cause, self.place)?;
        if let Some(pointer) = &self.pointer {
            write!(f, "\n  field: {pointer}")?;
        }
        if let Some((before, after)) = &self.excerpt {
            write!(f, "\n  | {before}{after}\n  | {:width$}^", "", width = before.width())?;
        }
        self.hint.map_or(Ok(()), |hint| write!(f, "\n  hint: {hint}"))
    }
}

fn shortened(text: &str) -> String {
    at_most(MAX_QUOTED, text.as_bytes())
}
