//! The preview contract: a title and a quantity pass four gates, and the line says which one decided.

mod line;
mod rejection;
mod schema;

pub use line::html_text;
pub use rejection::{Cause, Gate, Rejection};

use std::borrow::Cow;

use crate::json::{self, Span, Storage, write};
use crate::unicode;
use schema::Members;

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
    /// The strings that had escapes, decoded.
    decoded: Vec<u8>,
}

/// An accepted preview.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    /// The title in NFC. It is plain text, escaped for no sink.
    pub title: String,
    /// From 1 to [`MAX_QUANTITY`].
    pub quantity: u8,
}

/// An input with zeros after it. Whole vectors can then be checked and copied, with no branch on its length.
type Padded = [u8; MAX_INPUT_BYTES];

struct Accepted<'a> {
    title: Cow<'a, str>,
    /// Where the title stands in the input, if it is there just as the line spells it.
    verbatim: Option<(&'a Padded, Span)>,
    quantity: u8,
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
        let mut padded = [0; _];
        match self.gates(input, &mut padded) {
            Ok(Accepted { title, verbatim, quantity }) => {
                // PREV-017
                line::accepted(out, quantity, |out| match verbatim {
                    Some((source, span)) => write::range::<48>(out, source, span.range()),
                    None => write::content(out, &title),
                });
                line::end(out, html, Some(&title));
                Ok(())
            }
            Err(rejection) => {
                line::rejected(out, &rejection);
                line::end(out, html, None);
                Err(rejection)
            }
        }
    }

    /// Appends the line for no input at all, which is not the line for an empty one (PREV-018).
    pub fn absent(&self, out: &mut Vec<u8>) {
        line::absent(out);
        line::end(out, self.html, None);
    }

    /// Takes `input` through the gates and gives the record instead of a line.
    ///
    /// # Errors
    ///
    /// The first check that fails.
    pub fn evaluate(&mut self, input: &[u8]) -> Result<Record, Rejection> {
        let mut padded = [0; _];
        let Accepted { title, quantity, .. } = self.gates(input, &mut padded)?;
        Ok(Record { title: title.into_owned(), quantity })
    }

    /// PREV-001
    #[inline(always)]
    fn gates<'a>(&'a mut self, input: &[u8], padded: &'a mut Padded) -> Result<Accepted<'a>, Rejection> {
        // PREV-002
        padded
            .get_mut(..input.len())
            .ok_or_else(|| Cause::TooLarge.at(MAX_INPUT_BYTES))?
            .copy_from_slice(input);
        self.decoded.clear();
        let members = schema::read(input, &mut self.decoded);
        // PREV-003, which outranks whatever the reader found.
        let text = json::utf8(padded).map_err(|offset| Cause::InvalidUtf8.at(offset))?;
        let Members { title: (span, title_at), quantity: (quantity, quantity_at) } =
            members.map_err(|rejection| repeated_key(&text[..input.len()]).unwrap_or(rejection))?;

        // PREV-012
        let title = if span.is_buffered() {
            unicode::nfc(json::decoded_text(&self.decoded[span.range()]))
        } else if json::is_short_ascii(input) {
            Cow::Borrowed(&text[span.range()])
        } else {
            unicode::nfc(&text[span.range()])
        };
        let (cause, offset) = if title.is_empty() || !unicode::fits(&title, MAX_TITLE_CHARS) {
            (Cause::TitleLength, title_at) // PREV-013
        } else if let Some(quantity @ 1..) = quantity.natural_up_to(MAX_QUANTITY.into()) {
            let unchanged = !span.is_buffered() && matches!(title, Cow::Borrowed(_));
            return Ok(Accepted {
                title,
                verbatim: unchanged.then_some((padded, span)),
                quantity: quantity as u8,
            });
        } else {
            (Cause::QuantityOutOfRange, quantity_at) // PREV-014
        };
        Err(Rejection { cause, offset, normalized_title: Some(title.into_owned()) })
    }
}

/// PREV-008. What passes the schema has two different keys and nothing nested, so only a text that
/// fails it has to be searched. One with a syntax fault has no repeated key to report.
#[cold]
fn repeated_key(text: &str) -> Option<Rejection> {
    let mut storage = Storage::default();
    let document = storage.read(text, json::bom_len(text.as_bytes()), schema::ANY_DEPTH).ok()?;
    document.repeated_key().map(|offset| Cause::RepeatedKey.at(offset))
}
