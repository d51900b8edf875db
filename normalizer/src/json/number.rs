//! Number tokens: their grammar, their exact value as integers, and their nearest double.

use std::hint::cold_path;
use std::num::NonZero;

use super::scan::{byte_at, word_at};
use super::{Error, ErrorKind, Span};

/// A number token of any size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Number {
    /// Where it stands in the source, without its minus.
    pub token: Span,
    form: Form,
    /// The value of its integer part, or `u64::MAX` if that has 20 digits or more.
    magnitude: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u64)]
enum Form {
    Digits,
    MinusAndDigits,
    FractionOrExponent,
}

impl Number {
    /// Whether it has neither a fraction nor an exponent.
    #[inline(always)]
    pub fn is_integer(self) -> bool {
        self.form != Form::FractionOrExponent
    }

    /// The exact value, if the token is an integer from 0 to `max`. `-0` is 0.
    #[inline(always)]
    pub fn natural_up_to(self, max: u64) -> Option<u64> {
        let limit = match self.form {
            Form::Digits => max.min(u64::MAX - 1),
            Form::MinusAndDigits => 0,
            Form::FractionOrExponent => return None,
        };
        (self.magnitude <= limit).then_some(self.magnitude)
    }

    /// The nearest double, infinite if it is beyond them all. `source` is the text it was read from.
    pub fn to_f64(self, source: &str) -> f64 {
        let token = &source[self.token.range()];
        let parsed = if token.len() < LONG_TOKEN { token.parse() } else { with_point_first(token).parse() };
        let magnitude: f64 = parsed.expect("every JSON number is a Rust float");
        if source[..self.token.range().start].ends_with('-') { -magnitude } else { magnitude }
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
    let (form, start) = if byte_at(bytes, at) == b'-' {
        cold_path();
        (Form::MinusAndDigits, at + 1)
    } else {
        (Form::Digits, at)
    };
    let (end, magnitude) = match short_int(word_at(bytes, start)) {
        Some((len, magnitude)) => (start + len, magnitude),
        None => int(bytes, start).ok_or_else(|| ErrorKind::LoneMinus.at(at))?,
    };
    if matches!(byte_at(bytes, end), b'.' | b'e' | b'E') {
        cold_path();
        let token = Span::new(start..fraction_and_exponent(bytes, end)?, false);
        return Ok(Number { token, form: Form::FractionOrExponent, magnitude });
    }
    Ok(Number { token: Span::new(start..end, false), form, magnitude })
}

/// The length and value of an `int` of up to seven digits, with no branch on how many there are.
#[inline(always)]
fn short_int(word: u64) -> Option<(usize, u64)> {
    const EACH_BYTE: u64 = u64::MAX / 0xFF;
    let word = word ^ (EACH_BYTE * u64::from(b'0'));
    let others = (word | word.wrapping_add(EACH_BYTE * 6)) & (EACH_BYTE * 0xF0);
    let len = NonZero::new(others)?.trailing_zeros() / 8;
    // Only a lone zero may start with one.
    if len == 0 || (word & 0xFF) | u64::from(len == 1) == 0 {
        return None;
    }
    let ones = word << (64 - 8 * len);
    let tens = (ones.wrapping_mul(10 << 8 | 1) >> 8) & 0x00FF_00FF_00FF_00FF;
    let hundreds = (tens.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_FFFF_0000_FFFF;
    Some((len as usize, hundreds.wrapping_mul(10_000 << 32 | 1) >> 32))
}

/// The end and the magnitude of any `int = zero / ( digit1-9 *DIGIT )`.
#[cold]
fn int(bytes: &[u8], start: usize) -> Option<(usize, u64)> {
    let end = if byte_at(bytes, start) == b'0' { start + 1 } else { digits(bytes, start).ok()? };
    let value = || bytes[start..end].iter().fold(0, |value, digit| value * 10 + u64::from(digit - b'0'));
    Some((end, if end - start < 20 { value() } else { u64::MAX }))
}

/// `frac = decimal-point 1*DIGIT`, `exp = e [ minus / plus ] 1*DIGIT`
#[inline(never)]
fn fraction_and_exponent(bytes: &[u8], mut at: usize) -> Result<usize, Error> {
    if byte_at(bytes, at) == b'.' {
        at = digits(bytes, at + 1)?;
    }
    if matches!(byte_at(bytes, at), b'e' | b'E') {
        at = digits(bytes, at + 1 + usize::from(matches!(byte_at(bytes, at + 1), b'+' | b'-')))?;
    }
    Ok(at)
}

/// The end of `1*DIGIT`.
fn digits(bytes: &[u8], start: usize) -> Result<usize, Error> {
    match bytes.iter().skip(start).take_while(|byte| byte.is_ascii_digit()).count() {
        0 => Err(ErrorKind::ExpectedDigit.at(start)),
        count => Ok(start + count),
    }
}
