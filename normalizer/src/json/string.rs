//! String tokens: finding their end, and saying where their content lies.

use std::hint::cold_path;
use std::ops::Range;

use super::scan::{byte_at, find_special};
use super::{Error, escape};

/// Where a string's content lies: in the reader's source or, if it had escapes, in the buffer lent to the reader.
///
/// It is one word, so that it travels in a register: two 31-bit offsets and a flag.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span(u64);

impl Span {
    #[inline(always)]
    pub(super) fn new(range: Range<usize>, buffered: bool) -> Self {
        Self(range.start as u64 | (range.end as u64) << 32 | u64::from(buffered) << 63)
    }

    /// Whether the offsets count in the buffer.
    #[inline(always)]
    pub fn is_buffered(self) -> bool {
        self.0 >> 63 == 1
    }

    /// Whichever of `source` and `buffer` the span lies in.
    #[inline(always)]
    pub fn home<'a, T: ?Sized>(self, source: &'a T, buffer: &'a T) -> &'a T {
        if self.is_buffered() { buffer } else { source }
    }

    /// The offsets.
    #[inline(always)]
    pub fn range(self) -> Range<usize> {
        self.0 as u32 as usize..(self.0 << 1 >> 33) as usize
    }

    /// How many bytes it covers.
    #[inline(always)]
    pub fn size(self) -> usize {
        self.range().end - self.range().start
    }

    /// The span without its first `front` bytes and its last `back` bytes.
    #[inline(always)]
    #[must_use]
    pub fn shrunk(self, front: usize, back: usize) -> Self {
        Self::new(self.range().start + front..self.range().end - back, self.is_buffered())
    }

    /// The bytes themselves.
    #[inline(always)]
    pub fn of<'a>(self, source: &'a [u8], buffer: &'a [u8]) -> &'a [u8] {
        &self.home(source, buffer)[self.range()]
    }
}

/// Reads the string whose opening quote is at `quote`, and returns the offset past its closing quote too.
///
/// `string = quotation-mark *char quotation-mark`
#[inline(always)]
pub(super) fn read<const CANONICAL: bool>(
    bytes: &[u8],
    quote: usize,
    buffer: &mut Vec<u8>,
) -> Result<(Span, usize), Error> {
    let start = quote + 1;
    let end = find_special(bytes, start);
    if byte_at(bytes, end) == b'"' {
        return Ok((Span::new(start..end, false), end + 1));
    }
    cold_path();
    let first = buffer.len();
    let end = escape::read::<CANONICAL>(bytes, start, buffer)?;
    Ok((Span::new(first..buffer.len(), true), end + 1))
}
