//! String tokens: finding their end, checking their escapes, and decoding or respelling them.

use std::hint::select_unpredictable;

use super::scan::{byte_at, chunk_at, find_special, mask64};
use super::{Error, ErrorKind, write};

/// Where some bytes lie: in the reader's source, or in the buffer that was lent to it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    /// The offset of the first byte.
    pub start: usize,
    /// The offset just past the last byte.
    pub end: usize,
    /// Whether the offsets count in the buffer.
    pub buffered: bool,
}

impl Span {
    /// Whichever of `source` and `buffer` the span lies in.
    #[inline(always)]
    pub fn home<'a, T: ?Sized>(self, source: &'a T, buffer: &'a T) -> &'a T {
        if self.buffered { buffer } else { source }
    }

    /// The bytes themselves.
    #[inline(always)]
    pub fn of<'a>(self, source: &'a [u8], buffer: &'a [u8]) -> &'a [u8] {
        &self.home(source, buffer)[self.start..self.end]
    }
}

/// A string that has been read. One without escapes is never copied.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Text {
    /// Its content, without the quotes.
    pub span: Span,
    /// The length in bytes of its decoded value.
    pub decoded_len: usize,
}

/// Reads the string whose opening quote is at `quote`, and returns the offset past its closing quote too.
///
/// The content comes decoded or, if `CANONICAL`, spelt as [`write::string`] would spell it.
///
/// `string = quotation-mark *char quotation-mark`
#[inline(always)]
pub(super) fn read<const CANONICAL: bool>(
    bytes: &[u8],
    quote: usize,
    buffer: &mut Vec<u8>,
) -> Result<(Text, usize), Error> {
    let start = quote + 1;
    let end = find_special(bytes, start);
    if byte_at(bytes, end) == b'"' {
        return Ok((Text { span: Span { start, end, buffered: false }, decoded_len: end - start }, end + 1));
    }
    let first = buffer.len();
    let (end, decoded_len) = read_escaped::<CANONICAL>(bytes, start, end, buffer)?;
    Ok((Text { span: Span { start: first, end: buffer.len(), buffered: true }, decoded_len }, end + 1))
}

/// What each two-byte escape stands for, by its second byte. `u` maps to itself, and zero means no escape.
const ESCAPES: [u8; 256] = {
    let (letters, values) = (b"\"\\/bfnrtu", b"\"\\/\x08\x0C\n\r\tu");
    let mut table = [0; 256];
    let mut index = 0;
    while index < letters.len() {
        table[letters[index] as usize] = values[index];
        index += 1;
    }
    table
};

/// Copies the content from `start` into `buffer`; `block` is its first special byte. Returns the offset of
/// the closing quote and the decoded length.
///
/// Each block of 64 bytes is walked twice, first to sort its escapes and then to rewrite those that
/// change, because a branch on the kind of each escape cannot be predicted.
#[inline(never)]
fn read_escaped<const CANONICAL: bool>(
    bytes: &[u8],
    start: usize,
    mut block: usize,
    buffer: &mut Vec<u8>,
) -> Result<(usize, usize), Error> {
    let mut copied = start;
    // How much longer the token's content is than its decoded value.
    let mut excess = 0;
    loop {
        let mut specials = mask64(bytes, block);
        let mut rewrites = 0_u64;
        let mut next_block = block + 64;
        while specials != 0 {
            let bit = specials.trailing_zeros();
            let at = block + bit as usize;
            let Some(&[b'\\', letter]) = chunk_at(bytes, at) else { break };
            if ESCAPES[usize::from(letter)] == 0 {
                break;
            }
            rewrites |= u64::from(!CANONICAL | (letter == b'u') | (letter == b'/')) << bit;
            specials &= !(3 << bit);
            next_block = next_block.max(at + 2);
            excess += 1;
        }
        while rewrites != 0 {
            let at = block + rewrites.trailing_zeros() as usize;
            rewrites &= rewrites - 1;
            if at < copied {
                // The second half of a surrogate pair, which went with the first.
                continue;
            }
            write::range::<32>(buffer, bytes, copied, at);
            let (character, width) = escape(bytes, at)?;
            let len = if CANONICAL {
                write::escaped_char(buffer, character)
            } else {
                write::raw_char(buffer, character)
            };
            copied = at + width;
            // The first walk counted one byte for each backslash, and a surrogate pair has two.
            excess += width - len - 1 - usize::from(width > 6);
        }
        if specials != 0 {
            let at = block + specials.trailing_zeros() as usize;
            return match bytes.get(at) {
                Some(b'"') => {
                    write::range::<32>(buffer, bytes, copied, at);
                    Ok((at, at - start - excess))
                }
                Some(b'\\') => Err(ErrorKind::BadEscape.at(at)),
                None | Some(b'\n') => Err(ErrorKind::UnclosedString.at(at)),
                Some(_) => Err(ErrorKind::ControlInString.at(at)),
            };
        }
        block = next_block;
    }
}

/// Decodes the escape at `at`, whose second byte is known to be sound, and gives its width.
#[inline(always)]
fn escape(bytes: &[u8], at: usize) -> Result<(char, usize), Error> {
    let letter = byte_at(bytes, at + 1);
    let short = (i32::from(ESCAPES[usize::from(letter)]), 2);
    let (unit, width) = select_unpredictable(letter == b'u', (hex_value(bytes, at + 2), 6), short);
    if let Some(character) = char::from_u32(unit.cast_unsigned()) {
        return Ok((character, width));
    }
    let high = u16::try_from(unit).map_err(|_| ErrorKind::BadEscape.at(at))?;
    let low =
        u16::try_from(hex_value(bytes, at + 8)).ok().filter(|_| chunk_at(bytes, at + 6) == Some(br"\u"));
    let pair = low.and_then(|low| char::decode_utf16([high, low]).next()?.ok());
    pair.map(|character| (character, 12)).ok_or_else(|| ErrorKind::LoneSurrogate.at(at))
}

/// The value of the four hex digits at `at`. Negative if they are anything else.
#[inline(always)]
fn hex_value(bytes: &[u8], at: usize) -> i32 {
    /// Negative for a byte that is no hex digit.
    const HEX: [i8; 256] = {
        let mut table = [-1; 256];
        let mut byte = 0;
        while byte < table.len() {
            if let Some(digit) = (byte as u8 as char).to_digit(16) {
                table[byte] = digit as i8;
            }
            byte += 1;
        }
        table
    };
    let Some(digits) = chunk_at::<4>(bytes, at) else { return -1 };
    digits.iter().fold(0, |unit, &digit| unit << 4 | i32::from(HEX[usize::from(digit)]))
}
