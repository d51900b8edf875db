//! The parse and schema gates, but for repeated keys: one pass that finds the two members.

use super::{Cause, MAX_INPUT_BYTES, Rejection};
use crate::json::{self, Container, Kind, Number, Reader, Span};

/// PREV-007: each open container takes a byte, so this depth is never exceeded.
pub(super) const ANY_DEPTH: usize = MAX_INPUT_BYTES;

/// Each member's value, and where it starts.
pub(super) struct Members {
    pub title: (Span, usize),
    pub quantity: (Number, usize),
}

#[derive(Clone, Copy)]
enum Key {
    Title,
    Quantity,
    Other,
}

/// Strings with escapes are decoded into `buffer`. A syntax fault anywhere beats a fault of the schema.
#[inline(always)]
pub(super) fn read(input: &[u8], buffer: &mut Vec<u8>) -> Result<Members, Rejection> {
    // PREV-004
    let mut reader: Reader = Reader::new(input, json::bom_len(input));
    let is_object = reader.is_at(Kind::Container(Container::Object));
    let root = reader.offset();
    let (mut title, mut title_at, mut quantity, mut quantity_at, mut stray) = (None, None, None, None, None);
    let mut more = is_object && reader.enter(Container::Object);
    while more {
        let key_offset = reader.offset();
        let read = match key(&mut reader, input, buffer)? {
            Key::Title if title_at.is_none() => {
                let is_string = reader.is_at(Kind::String);
                title_at = Some(reader.offset());
                if is_string {
                    title = Some(reader.string(buffer)?);
                }
                is_string
            }
            Key::Quantity if quantity_at.is_none() => {
                let is_number = reader.is_at(Kind::Number);
                quantity_at = Some(reader.offset());
                if is_number {
                    quantity = Some(reader.number()?);
                }
                is_number
            }
            _ => {
                stray.get_or_insert(key_offset);
                false
            }
        };
        if !read {
            reader.skip_value(ANY_DEPTH, buffer)?;
        }
        more = reader.advance(Container::Object)?;
    }
    if !is_object {
        reader.skip_value(ANY_DEPTH, buffer)?;
    }
    reader.finish()?;

    let (cause, offset) = match (stray, title_at, quantity_at) {
        // PREV-009
        _ if !is_object => (Cause::NotAnObject, root),
        (Some(offset), ..) => (Cause::UnknownKey, offset),
        (_, None, _) => (Cause::MissingKey("title"), root),
        (_, _, None) => (Cause::MissingKey("quantity"), root),
        // PREV-010, PREV-011
        (None, Some(title_at), Some(quantity_at)) => match (title, quantity) {
            (Some(title), Some(quantity)) if quantity.is_integer() => {
                return Ok(Members { title: (title, title_at), quantity: (quantity, quantity_at) });
            }
            (None, _) => (Cause::TitleNotString, title_at),
            _ => (Cause::QuantityNotInteger, quantity_at),
        },
    };
    Err(cause.at(offset))
}

/// PREV-009: keys are compared decoded. Their plain spellings are tried first.
#[inline(always)]
fn key(reader: &mut Reader, input: &[u8], buffer: &mut Vec<u8>) -> Result<Key, json::Error> {
    if reader.key_spelt(b"\"title\"")? {
        return Ok(Key::Title);
    }
    if reader.key_spelt(b"\"quantity\"")? {
        return Ok(Key::Quantity);
    }
    Ok(match reader.key(buffer)?.of(input, buffer) {
        b"title" => Key::Title,
        b"quantity" => Key::Quantity,
        _ => Key::Other,
    })
}
