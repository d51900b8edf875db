//! One line of a batch: its syntax, its keys, and the types and sizes of its three values.

use super::{Cause, MAX_ID_BYTES, MAX_LABEL_BYTES, MAX_QUANTITY};
use crate::json::{self, Container, Kind, Reader, Span, Text};

/// CNORM-007: eight open containers, the record's own among them.
const DEPTH_INSIDE_RECORD: usize = 7;

/// A record that is sound by itself. Its strings are spelt as the output spells them.
pub(super) struct Record {
    pub id: Span,
    pub id_offset: usize,
    /// Already trimmed.
    pub label: Span,
    pub quantity: u64,
    /// Where the quantity's digits start and end, which are its canonical form too.
    pub digits: (usize, usize),
    /// Where the line ends.
    pub end: usize,
}

/// What is wrong with a line, and where in the whole input.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fault {
    pub cause: Cause,
    pub offset: usize,
}

/// CNORM-006, CNORM-010, CNORM-030: the reader's offsets are the contract's.
impl From<json::Error> for Fault {
    #[inline]
    fn from(error: json::Error) -> Self {
        Self { cause: Cause::Syntax(error.kind), offset: error.offset }
    }
}

/// The schema fault to report so far. It has to wait, since a syntax fault further right beats it.
#[derive(Default)]
struct Pending(Option<Fault>);

impl Pending {
    /// Keeps the fault of the earlier check, and of two at the same check the leftmost (CNORM-016).
    #[cold]
    fn note(&mut self, cause: Cause, offset: usize) {
        let rank = |cause| match cause {
            Cause::UnknownKey | Cause::RepeatedKey => 0,
            Cause::MissingKey(_) => 1,
            Cause::IdNotString => 2,
            Cause::LabelNotString => 3,
            Cause::QuantityNotInteger | Cause::QuantityOutOfRange => 4,
            Cause::EmptyId => 5,
            Cause::IdTooLong => 6,
            _ => 7,
        };
        if self.0.is_none_or(|held| rank(cause) < rank(held.cause)) {
            self.0 = Some(Fault { cause, offset });
        }
    }
}

const KEYS: [&str; 3] = ["id", "label", "quantity"];
const ID: u8 = 1;
const LABEL: u8 = 2;
const QUANTITY: u8 = 4;

/// Reads the line that starts at `start`. Strings with escapes are respelt into `buffer`.
#[inline(always)]
pub(super) fn read(input: &[u8], start: usize, buffer: &mut Vec<u8>) -> Result<Record, Fault> {
    let mut reader = Reader::<true>::new(input, start);
    // CNORM-006
    if !reader.is_at(Kind::Container(Container::Object)) {
        return Err(Fault { cause: Cause::NotAnObject, offset: reader.offset() });
    }
    let brace = reader.offset();
    let mut record = Record {
        id: Span::default(),
        id_offset: 0,
        label: Span::default(),
        quantity: 0,
        digits: (0, 0),
        end: 0,
    };
    let mut pending = Pending::default();
    let mut seen = 0;

    let mut more = reader.enter(Container::Object);
    while more {
        // CNORM-008, CNORM-026: keys are matched as they are spelt.
        let key_offset = reader.offset();
        'member: {
            let (cause, offset) = if seen & ID == 0 && reader.key_spelt(b"\"id\"")? {
                seen |= ID;
                if reader.is_at(Kind::String) {
                    record.id_offset = reader.offset();
                    record.id = id(reader.canonical_string(buffer)?, record.id_offset, &mut pending);
                    break 'member;
                }
                (Cause::IdNotString, reader.offset()) // CNORM-025
            } else if seen & LABEL == 0 && reader.key_spelt(b"\"label\"")? {
                seen |= LABEL;
                if reader.is_at(Kind::String) {
                    let offset = reader.offset();
                    let text = reader.canonical_string(buffer)?;
                    // CNORM-011, CNORM-023
                    if text.decoded_len > MAX_LABEL_BYTES {
                        pending.note(Cause::LabelTooLong, offset);
                    }
                    record.label = trim(text.span, text.span.home(input, buffer));
                    break 'member;
                }
                (Cause::LabelNotString, reader.offset()) // CNORM-025
            } else if seen & QUANTITY == 0 && reader.key_spelt(b"\"quantity\"")? {
                seen |= QUANTITY;
                if reader.is_at(Kind::Number) {
                    let offset = reader.offset();
                    let number = reader.number()?;
                    // CNORM-009, CNORM-027, CNORM-028
                    match number.natural_up_to(MAX_QUANTITY) {
                        Some(quantity) => record.quantity = quantity,
                        None if number.integer => pending.note(Cause::QuantityOutOfRange, offset),
                        None => pending.note(Cause::QuantityNotInteger, offset),
                    }
                    record.digits = (number.start, number.end);
                    break 'member;
                }
                (Cause::QuantityNotInteger, reader.offset()) // CNORM-027
            } else {
                let (cause, value) = stray_key(input, key_offset, buffer)?;
                reader = Reader::new(input, value);
                (cause, key_offset)
            };
            pending.note(cause, offset);
            reader.skip_value(DEPTH_INSIDE_RECORD, buffer)?;
        }
        more = reader.advance(Container::Object)?;
    }
    // CNORM-006
    reader.finish()?;
    record.end = reader.offset();

    // CNORM-008, CNORM-026
    if seen != ID | LABEL | QUANTITY {
        pending.note(Cause::MissingKey(KEYS[seen.trailing_ones() as usize]), brace);
    }
    pending.0.map_or(Ok(record), Err)
}

/// Reads a key that the record has no place for. Returns why, and the offset after its colon.
#[cold]
fn stray_key(input: &[u8], offset: usize, buffer: &mut Vec<u8>) -> Result<(Cause, usize), json::Error> {
    let mut reader = Reader::<true>::new(input, offset);
    let key = reader.key(buffer)?.span;
    let repeated = !key.buffered && KEYS.iter().any(|name| name.as_bytes() == key.of(input, buffer));
    Ok((if repeated { Cause::RepeatedKey } else { Cause::UnknownKey }, reader.offset()))
}

/// CNORM-011, CNORM-023
#[inline(always)]
fn id(text: Text, offset: usize, pending: &mut Pending) -> Span {
    if !(1..=MAX_ID_BYTES).contains(&text.decoded_len) {
        pending.note(if text.decoded_len == 0 { Cause::EmptyId } else { Cause::IdTooLong }, offset);
    }
    text.span
}

/// CNORM-012, on the output's spelling, where tab, line feed and carriage return are two-byte escapes.
#[inline(always)]
fn trim(span: Span, home: &[u8]) -> Span {
    let mut label = &home[span.start..span.end];
    if let [first, .., last] = *label
        && !span.buffered
        && first != b' '
        && last != b' '
    {
        return span;
    }
    while let [b' ', rest @ ..] | [b'\\', b't' | b'n' | b'r', rest @ ..] = label {
        label = rest;
    }
    let start = span.end - label.len();
    // After an odd run of backslashes, the next one is the end of `\\` and starts no escape.
    let whole = |text: &[u8]| text.iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 0;
    loop {
        label = match label {
            [rest @ .., b' '] => rest,
            [rest @ .., b'\\', b't' | b'n' | b'r'] if whole(rest) => rest,
            _ => return Span { start, end: start + label.len(), ..span },
        };
    }
}
