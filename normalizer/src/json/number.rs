//! Number tokens: their grammar, their exact value as integers, and their nearest double.

use std::hint::cold_path;

use super::scan::{byte_at, chunk_at};
use super::{Error, ErrorKind};

/// A number token of any size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Number {
    /// The offset of its first digit, after any minus.
    start: usize,
    /// The offset just past it.
    pub(super) end: usize,
    /// Whether it has a minus.
    negative: bool,
    /// Whether it has neither a fraction nor an exponent.
    pub integer: bool,
    /// The value of its integer part, or `u64::MAX` if that has 20 digits or more.
    magnitude: u64,
}

impl Number {
    /// The exact value, if the token is an integer from 0 to `max`. `-0` is 0.
    #[inline(always)]
    pub fn natural_up_to(self, max: u64) -> Option<u64> {
        let limit = if self.negative { 0 } else { max.min(u64::MAX - 1) };
        (self.integer && self.magnitude <= limit).then_some(self.magnitude)
    }

    /// The length of the token without its minus.
    #[inline(always)]
    pub fn unsigned_len(self) -> usize {
        self.end - self.start
    }

    /// The nearest double, infinite if it is beyond them all. `source` is the text it was read from.
    pub fn to_f64(self, source: &str) -> f64 {
        let token = &source[self.start..self.end];
        let parsed = if token.len() < LONG_TOKEN { token.parse() } else { with_point_first(token).parse() };
        let magnitude: f64 = parsed.expect("every JSON number is a Rust float");
        if self.negative { -magnitude } else { magnitude }
    }
}

/// The standard parser stops reading an exponent once it passes 65,536. That is harmless unless the
/// token has digits enough to bring such an exponent back into range.
const LONG_TOKEN: usize = 60_000;

/// The same number as `0.DIGITSeN` with no leading zero in `DIGITS`, so that a large `N` means what it says.
#[cold]
fn with_point_first(token: &str) -> String {
    let (mantissa, exponent) = token.split_once(['e', 'E']).unwrap_or((token, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = [whole, fraction].concat();
    let digits = digits.trim_start_matches('0');
    let exponent = exponent.parse().unwrap_or(if exponent.starts_with('-') { i64::MIN } else { i64::MAX });
    format!("0.{digits}0e{}", exponent.saturating_add(digits.len() as i64 - fraction.len() as i64))
}

/// Reads the number that starts at `at`.
///
/// `number = [ minus ] int [ frac ] [ exp ]`
#[inline(always)]
pub(super) fn read(bytes: &[u8], at: usize) -> Result<Number, Error> {
    let (negative, start) = if byte_at(bytes, at) == b'-' {
        cold_path();
        (true, at + 1)
    } else {
        (false, at)
    };
    let (mut end, magnitude) = digits(bytes, start);
    if end == start {
        return Err(ErrorKind::LoneMinus.at(at));
    }
    // A zero is a whole integer part, so a digit after it is not this token's.
    if (byte_at(bytes, start) == b'0') & (end > start + 1) {
        return Ok(Number { start, end: start + 1, negative, integer: true, magnitude: 0 });
    }
    let integer = !matches!(byte_at(bytes, end), b'.' | b'e' | b'E');
    if !integer {
        end = fraction_and_exponent(bytes, end)?;
    }
    Ok(Number { start, end, negative, integer, magnitude })
}

/// `frac = decimal-point 1*DIGIT`, `exp = e [ minus / plus ] 1*DIGIT`
#[inline(never)]
fn fraction_and_exponent(bytes: &[u8], mut at: usize) -> Result<usize, Error> {
    let some_digits = |start| match digits(bytes, start) {
        (end, _) if end > start => Ok(end),
        _ => Err(ErrorKind::ExpectedDigit.at(start)),
    };
    if byte_at(bytes, at) == b'.' {
        at = some_digits(at + 1)?;
    }
    if matches!(byte_at(bytes, at), b'e' | b'E') {
        at = some_digits(at + 1 + usize::from(matches!(byte_at(bytes, at + 1), b'+' | b'-')))?;
    }
    Ok(at)
}

/// The end of the run of digits at `start`, and its value as [`Number::magnitude`] holds it.
#[inline(always)]
fn digits(bytes: &[u8], start: usize) -> (usize, u64) {
    const EACH_BYTE: u64 = u64::MAX / 0xFF;
    // Up to seven digits are read as one word, with no branch on how many there are.
    let word = word_at(bytes, start) ^ (EACH_BYTE * u64::from(b'0'));
    let others = (word | word.wrapping_add(EACH_BYTE * 6)) & (EACH_BYTE * 0xF0);
    let count = others.trailing_zeros() / 8;
    if (1..8).contains(&count) {
        let ones = word << (64 - 8 * count);
        let tens = (ones.wrapping_mul(10 << 8 | 1) >> 8) & 0x00FF_00FF_00FF_00FF;
        let hundreds = (tens.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_FFFF_0000_FFFF;
        return (start + count as usize, hundreds.wrapping_mul(10_000 << 32 | 1) >> 32);
    }
    many_digits(bytes, start)
}

#[inline(never)]
fn many_digits(bytes: &[u8], start: usize) -> (usize, u64) {
    let (mut end, mut value) = (start, 0_u64);
    while let digit @ b'0'..=b'9' = byte_at(bytes, end) {
        value = value.wrapping_mul(10).wrapping_add(u64::from(digit - b'0'));
        end += 1;
    }
    (end, if end - start < 20 { value } else { u64::MAX })
}

/// The eight bytes from `at`, the first lowest, with zeros past the end. Zero if `bytes` is shorter than a word.
#[inline(always)]
fn word_at(bytes: &[u8], at: usize) -> u64 {
    let Some(last) = bytes.len().checked_sub(8) else { return 0 };
    let start = at.min(last);
    let word = u64::from_le_bytes(*chunk_at(bytes, start).expect("a word from `last` or before fits"));
    word.unbounded_shr(8 * (at - start) as u32)
}
