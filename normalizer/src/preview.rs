//! The preview contract: a title and a quantity pass four gates, and the line says which one decided.

use std::borrow::Cow;

use crate::json::{self, ErrorKind, Storage, Value, write};
use crate::unicode;

/// The most bytes in an input (PREV-002).
pub const MAX_INPUT_BYTES: usize = 128;
/// The most code points in a title, after NFC (PREV-013).
pub const MAX_TITLE_CHARS: usize = 40;
/// The largest quantity (PREV-014).
pub const MAX_QUANTITY: u8 = 3;

/// Judges previews, reusing its memory from one to the next.
#[derive(Clone, Debug, Default)]
pub struct Normalizer {
    html: bool,
    storage: Storage,
}

/// An accepted preview.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record<'a> {
    /// The title in NFC. It is plain text, escaped for no sink.
    pub title: Cow<'a, str>,
    /// From 1 to [`MAX_QUANTITY`].
    pub quantity: u8,
}

/// The first gate that an input failed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{cause}")]
pub struct Rejection {
    /// The check.
    pub cause: Cause,
    /// The byte at fault.
    pub offset: usize,
    /// The title in NFC, if the input got as far as the domain gate (PREV-012).
    pub normalized_title: Option<String>,
}

/// The checks of the contract, in the order they are made (PREV-001).
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each variant's message says what it is")]
pub enum Cause {
    #[error("the input is over {MAX_INPUT_BYTES} bytes")]
    TooLarge,
    #[error("the input is not valid UTF-8")]
    InvalidUtf8,
    #[error("{0}")]
    Syntax(ErrorKind),
    #[error("the key is repeated")]
    RepeatedKey,
    #[error("the input is not a JSON object")]
    NotAnObject,
    #[error("unknown key; a preview has exactly `title` and `quantity`")]
    UnknownKey,
    #[error("the preview has no `{0}`")]
    MissingKey(&'static str),
    #[error("`title` must be a string")]
    TitleNotString,
    #[error("`quantity` must be an integer")]
    QuantityNotInteger,
    #[error("`title` must have 1 to {MAX_TITLE_CHARS} code points")]
    TitleLength,
    #[error("`quantity` must be from 1 to {MAX_QUANTITY}")]
    QuantityOutOfRange,
}

/// The stages of the contract, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gate {
    /// Size and encoding.
    Bytes,
    /// Syntax and repeated keys.
    Parse,
    /// Keys and types.
    Schema,
    /// Ranges.
    Domain,
}

impl Cause {
    fn at(self, offset: usize) -> Rejection {
        Rejection { cause: self, offset, normalized_title: None }
    }

    /// PREV-001
    fn row(self) -> (Gate, &'static str) {
        match self {
            Self::TooLarge => (Gate::Bytes, "byte-budget"),
            Self::InvalidUtf8 => (Gate::Bytes, "invalid-utf8"),
            Self::Syntax(_) => (Gate::Parse, "malformed-json"),
            Self::RepeatedKey => (Gate::Parse, "duplicate-member"),
            Self::NotAnObject | Self::UnknownKey | Self::MissingKey(_) => (Gate::Schema, "closed-shape"),
            Self::TitleNotString | Self::QuantityNotInteger => (Gate::Schema, "field-type"),
            Self::TitleLength | Self::QuantityOutOfRange => (Gate::Domain, "domain-range"),
        }
    }
}

impl Rejection {
    /// The gate that decided.
    pub fn gate(&self) -> Gate {
        self.cause.row().0
    }

    /// The `reason` in the line.
    pub fn reason(&self) -> &'static str {
        self.cause.row().1
    }
}

impl Normalizer {
    /// A normalizer whose lines have no `htmlText`.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets whether lines end with `htmlText` (PREV-019).
    #[must_use]
    pub fn html(self, html: bool) -> Self {
        Self { html, ..self }
    }

    /// Appends the contract's line for `input` to `out`.
    ///
    /// # Errors
    ///
    /// If the line that was appended says `REJECT`, the rejection that it reports.
    pub fn normalize(&mut self, input: &[u8], out: &mut Vec<u8>) -> Result<(), Rejection> {
        let html = self.html;
        match self.evaluate(input) {
            Ok(record) => {
                write_accepted(out, &record);
                end_line(out, html, Some(&record.title));
                Ok(())
            }
            Err(rejection) => {
                write_rejected(out, &rejection);
                end_line(out, html, None);
                Err(rejection)
            }
        }
    }

    /// Appends the line for no input at all, which is not the line for an empty one (PREV-018).
    pub fn absent(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(
            br#"{"decision":"NOT-COMPUTED","reason":null,"schemaValid":null,"domainValid":null,"#,
        );
        out.extend_from_slice(br#""previewRecord":null,"parsed":null,"normalizedTitle":null"#);
        end_line(out, self.html, None);
    }

    /// Takes `input` through the gates and writes nothing.
    ///
    /// # Errors
    ///
    /// The first check that fails.
    #[inline]
    pub fn evaluate<'a>(&'a mut self, input: &'a [u8]) -> Result<Record<'a>, Rejection> {
        // PREV-002
        if input.len() > MAX_INPUT_BYTES {
            return Err(Cause::TooLarge.at(MAX_INPUT_BYTES));
        }
        // PREV-003
        let text = json::utf8(input).map_err(|offset| Cause::InvalidUtf8.at(offset))?;
        // PREV-004 to PREV-007: each open container takes a byte, so this depth is never exceeded.
        let document = self.storage.read(text, json::bom_len(input), MAX_INPUT_BYTES);
        let document = document.map_err(|error| Cause::Syntax(error.kind).at(error.offset))?;
        // PREV-008. What passes the schema has two different keys and nothing nested, so only a
        // failure there can hide a repeated key.
        let (title, quantity) = schema(document.root()).map_err(|rejection| {
            document.repeated_key().map_or(rejection, |offset| Cause::RepeatedKey.at(offset))
        })?;
        domain(title, quantity)
    }
}

/// A member's value and its offset.
type Located<T> = (T, usize);

#[inline(always)]
fn schema<'a>(root: Value<'_, 'a>) -> Result<(Located<&'a str>, Located<json::Number>), Rejection> {
    // PREV-009
    let (mut title, mut quantity) = (None, None);
    for member in root.members().ok_or_else(|| Cause::NotAnObject.at(root.offset()))? {
        match member.key {
            "title" if title.is_none() => title = Some(member.value),
            "quantity" if quantity.is_none() => quantity = Some(member.value),
            _ => return Err(Cause::UnknownKey.at(member.offset())),
        }
    }
    let title = title.ok_or_else(|| Cause::MissingKey("title").at(root.offset()))?;
    let quantity = quantity.ok_or_else(|| Cause::MissingKey("quantity").at(root.offset()))?;
    // PREV-010
    let text = title.as_str().ok_or_else(|| Cause::TitleNotString.at(title.offset()))?;
    // PREV-011
    let number = quantity.as_number().filter(|number| number.integer);
    let number = number.ok_or_else(|| Cause::QuantityNotInteger.at(quantity.offset()))?;
    Ok(((text, title.offset()), (number, quantity.offset())))
}

#[inline(always)]
fn domain(title: Located<&str>, quantity: Located<json::Number>) -> Result<Record<'_>, Rejection> {
    // PREV-012
    let normalized = unicode::nfc(title.0);
    let (cause, offset) = if normalized.is_empty() || !unicode::fits(&normalized, MAX_TITLE_CHARS) {
        (Cause::TitleLength, title.1) // PREV-013
    } else if let Some(quantity @ 1..) = quantity.0.natural_up_to(MAX_QUANTITY.into()) {
        return Ok(Record { title: normalized, quantity: quantity as u8 });
    } else {
        (Cause::QuantityOutOfRange, quantity.1) // PREV-014
    };
    Err(Rejection { cause, offset, normalized_title: Some(normalized.into_owned()) })
}

/// PREV-015, PREV-017
#[inline(always)]
fn write_accepted(out: &mut Vec<u8>, record: &Record) {
    out.extend_from_slice(br#"{"decision":"ACCEPT","reason":"public-preview-valid","schemaValid":true,"#);
    out.extend_from_slice(br#""domainValid":true,"previewRecord":{"title":"#);
    let start = out.len();
    write::string(out, &record.title);
    let title = start..out.len();
    out.extend_from_slice(br#","quantity":"#);
    write::integer(out, record.quantity.into());
    out.extend_from_slice(br#"},"parsed":true,"normalizedTitle":"#);
    out.extend_from_within(title);
}

/// PREV-016
fn write_rejected(out: &mut Vec<u8>, rejection: &Rejection) {
    out.extend_from_slice(br#"{"decision":"REJECT","reason":"#);
    write::string(out, rejection.reason());
    out.extend_from_slice(br#","schemaValid":"#);
    write::literal(out, Some(rejection.gate() > Gate::Schema));
    out.extend_from_slice(br#","domainValid":false,"previewRecord":null,"parsed":"#);
    write::literal(out, Some(rejection.gate() > Gate::Parse));
    out.extend_from_slice(br#","normalizedTitle":"#);
    string_or_null(out, rejection.normalized_title.as_deref());
}

/// PREV-019, PREV-020
#[inline(always)]
fn end_line(out: &mut Vec<u8>, html: bool, accepted_title: Option<&str>) {
    if html {
        out.extend_from_slice(br#","htmlText":"#);
        string_or_null(out, accepted_title.map(html_text).as_deref());
    }
    out.extend_from_slice(b"}\n");
}

fn string_or_null(out: &mut Vec<u8>, text: Option<&str>) {
    match text {
        Some(text) => write::string(out, text),
        None => write::literal(out, None),
    }
}

/// A title as it goes into HTML text or a quoted attribute, and into no other sink (PREV-019).
pub fn html_text(title: &str) -> String {
    let mut html = String::with_capacity(title.len());
    for character in title.chars() {
        match character {
            '&' => html.push_str("&amp;"),
            '<' => html.push_str("&lt;"),
            '>' => html.push_str("&gt;"),
            '"' => html.push_str("&quot;"),
            '\'' => html.push_str("&#x27;"),
            _ => html.push(character),
        }
    }
    html
}
