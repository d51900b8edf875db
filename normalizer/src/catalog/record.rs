//! One line of a batch: its syntax, its keys, and the types and sizes of its three values.

use std::hint::cold_path;

use super::{Cause, MAX_ID_BYTES, MAX_LABEL_BYTES, MAX_QUANTITY};
use crate::json::{self, Container, Kind, Reader, Span, write};

/// CNORM-007: eight open containers, the record's own among them.
const DEPTH_INSIDE_RECORD: usize = 7;

/// A record that is sound by itself. Its strings are spelt as the output spells them.
pub(super) struct Record {
    pub id: Span,
    pub id_offset: usize,
    /// Already trimmed.
    pub label: Span,
    pub quantity: u64,
    /// The quantity's digits, which are its canonical form too.
    pub digits: Span,
    /// Whether the line is, byte for byte, the record's output.
    pub verbatim: bool,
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

/// The length of `{"id":"","label":"","quantity":}`.
const FRAME_BYTES: usize = 32;

/// Reads the line that starts at `start`. Strings with escapes are respelt into `buffer`.
#[inline(always)]
pub(super) fn read(input: &[u8], start: usize, buffer: &mut Vec<u8>) -> Result<Record, Fault> {
    let mut pending = Pending::default();
    let mut line = Line { input, reader: Reader::new(input, start), buffer, pending: &mut pending };
    // CNORM-006
    if !line.reader.is_at(Kind::Container(Container::Object)) {
        return Err(Fault { cause: Cause::NotAnObject, offset: line.reader.offset() });
    }
    let brace = line.reader.offset();
    let [mut id, mut label, mut digits] = [Span::default(); 3];
    let (mut id_offset, mut quantity) = (0, 0);
    let mut seen = 0;
    let mut in_order = true;

    // CNORM-008: keys are matched as they are spelt. In the output's order, one round takes all three.
    let mut more = line.reader.enter(Container::Object);
    while more {
        let round = line.reader.offset();
        if seen & ID == 0 && line.reader.key_spelt(b"\"id\"")? {
            seen |= ID;
            (id, id_offset) = line.id()?;
            if !line.reader.advance(Container::Object)? {
                break;
            }
        }
        if seen & LABEL == 0 && line.reader.key_spelt(b"\"label\"")? {
            seen |= LABEL;
            label = line.label()?;
            if !line.reader.advance(Container::Object)? {
                break;
            }
        }
        if seen & QUANTITY == 0 && line.reader.key_spelt(b"\"quantity\"")? {
            seen |= QUANTITY;
            (quantity, digits) = line.quantity()?;
            if !line.reader.advance(Container::Object)? {
                break;
            }
        }
        in_order = false;
        if line.reader.offset() == round {
            line.stray_member()?;
            more = line.reader.advance(Container::Object)?;
        }
    }
    // CNORM-006
    line.reader.finish()?;
    let end = line.reader.offset();

    // CNORM-008, CNORM-026
    if seen != ID | LABEL | QUANTITY {
        pending.note(Cause::MissingKey(KEYS[seen.trailing_ones() as usize]), brace);
    }
    if let Some(fault) = &pending.0 {
        cold_path();
        return Err(*fault);
    }
    // Blanks, trimming and the minus of `-0` all make the line longer than its output.
    let unchanged = in_order & !id.is_buffered() & !label.is_buffered();
    let verbatim = unchanged & (end - start == FRAME_BYTES + id.size() + label.size() + digits.size());
    Ok(Record { id, id_offset, label, quantity, digits, verbatim, end })
}

/// A line being read. Each method reads one value, and yields a blank one in place of one that is at fault.
struct Line<'a> {
    input: &'a [u8],
    reader: Reader<'a, true>,
    buffer: &'a mut Vec<u8>,
    pending: &'a mut Pending,
}

impl Line<'_> {
    /// The id and the offset of its opening quote.
    #[inline(always)]
    fn id(&mut self) -> Result<(Span, usize), json::Error> {
        // CNORM-009, CNORM-025
        if !self.reader.is_at(Kind::String) {
            return self.skip_value(Cause::IdNotString, self.reader.offset());
        }
        let offset = self.reader.offset();
        let id = self.reader.canonical_string(self.buffer)?;
        // CNORM-011, CNORM-023
        if id.size() == 0 {
            self.pending.note(Cause::EmptyId, offset);
        } else if self.decodes_to_over(id, MAX_ID_BYTES) {
            self.pending.note(Cause::IdTooLong, offset);
        }
        Ok((id, offset))
    }

    #[inline(always)]
    fn label(&mut self) -> Result<Span, json::Error> {
        // CNORM-009, CNORM-025
        if !self.reader.is_at(Kind::String) {
            return self.skip_value(Cause::LabelNotString, self.reader.offset());
        }
        let offset = self.reader.offset();
        let label = self.reader.canonical_string(self.buffer)?;
        // CNORM-011, CNORM-023
        if self.decodes_to_over(label, MAX_LABEL_BYTES) {
            self.pending.note(Cause::LabelTooLong, offset);
        }
        Ok(trim(label, label.home(self.input, self.buffer)))
    }

    /// The quantity and its digits.
    #[inline(always)]
    fn quantity(&mut self) -> Result<(u64, Span), json::Error> {
        // CNORM-009, CNORM-027
        if !self.reader.is_at(Kind::Number) {
            return self.skip_value(Cause::QuantityNotInteger, self.reader.offset());
        }
        let offset = self.reader.offset();
        let number = self.reader.number()?;
        // CNORM-027, CNORM-028
        let quantity = number.natural_up_to(MAX_QUANTITY).unwrap_or_else(|| {
            self.pending.note(
                if number.is_integer() { Cause::QuantityOutOfRange } else { Cause::QuantityNotInteger },
                offset,
            );
            0
        });
        Ok((quantity, number.token))
    }

    /// No spelling is shorter than its value, so few strings need to be measured.
    #[inline(always)]
    fn decodes_to_over(&self, text: Span, limit: usize) -> bool {
        text.size() > limit && write::decoded_len(text.of(self.input, self.buffer)) > limit
    }

    /// CNORM-026: a member that the record has no place for.
    #[inline(always)]
    fn stray_member(&mut self) -> Result<(), json::Error> {
        cold_path();
        let offset = self.reader.offset();
        let key = self.reader.key(self.buffer)?;
        let repeated =
            !key.is_buffered() && KEYS.map(str::as_bytes).contains(&key.of(self.input, self.buffer));
        self.skip_value(if repeated { Cause::RepeatedKey } else { Cause::UnknownKey }, offset)
    }

    /// Notes a fault, and checks only the syntax of the value that comes next.
    #[inline(always)]
    fn skip_value<T: Default>(&mut self, cause: Cause, offset: usize) -> Result<T, json::Error> {
        self.pending.note(cause, offset);
        self.reader.skip_value(DEPTH_INSIDE_RECORD, self.buffer)?;
        Ok(T::default())
    }
}

/// CNORM-012, on the output's spelling, where tab, line feed and carriage return are two-byte escapes.
#[inline(always)]
fn trim(span: Span, home: &[u8]) -> Span {
    let plain_end = |at: usize| home.get(at) != Some(&b' ');
    if !span.is_buffered() && plain_end(span.range().start) && plain_end(span.range().end - 1) {
        return span;
    }
    let mut label = &home[span.range()];
    while let [b' ', rest @ ..] | [b'\\', b't' | b'n' | b'r', rest @ ..] = label {
        label = rest;
    }
    let front = span.size() - label.len();
    // After an odd run of backslashes, the next one is the end of `\\` and starts no escape.
    let whole = |text: &[u8]| text.iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 0;
    loop {
        label = match label {
            [rest @ .., b' '] => rest,
            [rest @ .., b'\\', b't' | b'n' | b'r'] if whole(rest) => rest,
            _ => return span.shrunk(front, span.size() - front - label.len()),
        };
    }
}
