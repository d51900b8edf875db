//! Reads numbers: literals, and the texts that `int`, `float`, `complex` and `Fraction` take.

use super::tokens::Token;
use crate::value::BigInt;
use crate::value::notation::error::{self, Mistake};
use crate::value::notation::names::continues_name;
use crate::value::standard::{Decimal, Ratio, parse_integer};

/// The literal that starts at `start`, and the byte after it.
pub fn literal(text: &str, start: usize) -> error::Result<(Token<'static>, usize)> {
    let rest = &text[start..];
    let is_decimal = radix_prefix(rest).is_none();
    let (mut previous, mut can_take_point) = (' ', is_decimal);
    let length = rest.find(|next: char| {
        let belongs = match next {
            '.' => std::mem::take(&mut can_take_point),
            '+' | '-' => is_decimal && matches!(previous, 'e' | 'E'),
            _ => continues_name(next),
        };
        can_take_point &= next.is_ascii_digit() || next == '_';
        previous = next;
        !belongs
    });
    let word = &rest[..length.unwrap_or(rest.len())];
    let token = match word.strip_suffix(['j', 'J']) {
        Some(number) => float(number).map(Token::Imaginary),
        None if is_decimal && word.contains(['.', 'e', 'E']) => float(word).map(Token::Float),
        None => integer(word, 0).map(Token::Int),
    };
    Ok((token.map_err(|message| Mistake::at(start, message))?, start + word.len()))
}

fn radix_prefix(text: &str) -> Option<u32> {
    match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => Some(16),
        [b'0', b'o' | b'O', ..] => Some(8),
        [b'0', b'b' | b'B', ..] => Some(2),
        _ => None,
    }
}

fn without_underscores(text: &str, radix: u32) -> Result<String, String> {
    let is_digit = |character: char| character.is_digit(radix);
    let is_between_digits = |(at, _)| text[..at].ends_with(is_digit) && text[at + 1..].starts_with(is_digit);
    if !text.match_indices('_').all(|found: (usize, &str)| is_between_digits(found)) {
        return Err("an underscore in a number must stand between two digits".to_owned());
    }
    Ok(text.replace('_', ""))
}

/// As `int(text, base)`. With a base of 0, the text is read as a literal.
pub fn integer(text: &str, base: u32) -> Result<BigInt, String> {
    let text = text.trim();
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let (radix, digits) = match radix_prefix(unsigned) {
        Some(radix) if base == 0 || base == radix => {
            (radix, unsigned[2..].strip_prefix('_').unwrap_or(&unsigned[2..]))
        }
        _ if base != 0 => (base, unsigned),
        _ if unsigned.starts_with('0') && unsigned.contains(|digit| matches!(digit, '1'..='9')) => {
            return Err("an integer cannot start with 0; write 0o for octal".to_owned());
        }
        _ => (10, unsigned),
    };
    if digits.starts_with('-') {
        return Err("an integer can have only one sign, which comes first".to_owned());
    }
    let magnitude = parse_integer(&without_underscores(digits, radix)?, radix)?;
    Ok(if text.starts_with('-') { -magnitude } else { magnitude })
}

/// As `float(text)`.
pub fn float(text: &str) -> Result<f64, String> {
    without_underscores(text.trim(), 10)?
        .parse()
        .map_err(|_| "this is not a number that Python reads".to_owned())
}

/// As `complex(text)`.
pub fn complex(text: &str) -> Result<(f64, f64), String> {
    let text = text.trim();
    let text = text.strip_prefix('(').and_then(|inner| inner.strip_suffix(')')).unwrap_or(text).trim();
    if text.contains(char::is_whitespace) {
        return Err("the text of a complex number cannot hold a space".to_owned());
    }
    let Some(parts) = text.strip_suffix(['j', 'J']) else { return Ok((float(text)?, 0.0)) };
    let mut signs = parts.rmatch_indices(['+', '-']).map(|(at, _)| at);
    let (real, imaginary) = parts.split_at(signs.find(|at| !parts[..*at].ends_with(['e', 'E'])).unwrap_or(0));
    let imaginary =
        if matches!(imaginary, "" | "+" | "-") { float(&format!("{imaginary}1")) } else { float(imaginary) };
    Ok((if real.is_empty() { 0.0 } else { float(real)? }, imaginary?))
}

/// As `Fraction(text)`.
pub fn fraction(text: &str) -> Result<Ratio, String> {
    match text.split_once('/') {
        Some((_, denominator)) if denominator.contains(['+', '-']) => {
            Err("a denominator cannot have a sign".to_owned())
        }
        Some((numerator, denominator)) => Ratio::new(integer(numerator, 10)?, integer(denominator, 10)?),
        None => Decimal::parse(&without_underscores(text, 10)?)?
            .to_ratio()
            .ok_or_else(|| "the number is not finite, or its exponent is too large".to_owned()),
    }
}
