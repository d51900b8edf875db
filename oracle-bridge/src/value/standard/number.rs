//! Integers, floats and fractions, to and from their digits.

use std::f64::consts::LOG2_10;

use num_bigint::{BigInt, BigUint, Sign};

use crate::value::{MAX_DIGITS, Value};

/// Reads digits with an optional `-`, and nothing else.
pub fn parse_integer(text: &str, radix: u32) -> Result<BigInt, String> {
    let (sign, digits) = text.strip_prefix('-').map_or((Sign::Plus, text), |digits| (Sign::Minus, digits));
    if digits.is_empty() || !digits.chars().all(|digit| digit.is_digit(radix)) {
        return Err(format!("an integer in base {radix} has a wrong digit, or none"));
    }
    if let Ok(small) = i64::from_str_radix(text, radix) {
        return Ok(small.into());
    }
    let digits = digits.trim_start_matches('0').as_bytes();
    let too_long = || format!("an integer has more than {MAX_DIGITS} digits");
    if radix == 10 && digits.len() > MAX_DIGITS {
        return Err(too_long());
    }
    let magnitude = parse_digits(digits, radix);
    if magnitude.bits() > most_bits(MAX_DIGITS) {
        return Err(too_long());
    }
    Ok(BigInt::from_biguint(sign, magnitude))
}

/// Long decimals are read by halves, since reading them digit by digit takes quadratic time.
fn parse_digits(digits: &[u8], radix: u32) -> BigUint {
    if radix.is_power_of_two() || digits.len() <= 4096 {
        return BigUint::parse_bytes(digits, radix).expect("the digits were checked");
    }
    let (high, low) = digits.split_at(digits.len() / 2);
    parse_digits(high, radix) * BigUint::from(radix).pow(low.len() as u32) + parse_digits(low, radix)
}

/// The most bits that an integer of so many decimal digits has.
fn most_bits(digits: usize) -> u64 {
    (digits as f64 * LOG2_10).ceil() as u64
}

/// The integer in decimal, unless that takes more than `max_digits`.
pub fn decimal_digits(integer: &BigInt, max_digits: usize) -> Option<String> {
    if let Ok(small) = i64::try_from(integer) {
        return Some(itoa::Buffer::new().format(small).to_owned());
    }
    let text = (integer.bits() <= most_bits(max_digits)).then(|| integer.to_string())?;
    (text.trim_start_matches('-').len() <= max_digits).then_some(text)
}

/// The nearest float, as Python's `float` gives it, unless the integer is too large for one.
pub fn nearest_float(integer: &BigInt) -> Option<f64> {
    let digits = (integer.bits() <= f64::MAX_EXP as u64).then(|| integer.to_string())?;
    digits.parse().ok().filter(|float: &f64| float.is_finite())
}

/// What Python's `repr` gives for a float.
pub fn float_repr(float: f64) -> String {
    // Where two shortest spellings are equally near, serde_json takes the even one, as Python does and `{}` does not.
    let Some(shortest) = serde_json::Number::from_f64(float.abs()).map(|number| number.to_string()) else {
        return float.to_string().to_lowercase();
    };
    let sign = if float.is_sign_negative() { "-" } else { "" };
    let (mantissa, exponent) = shortest.split_once('e').unwrap_or((&shortest, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let padded = format!("{whole}{fraction}");
    let significant = padded.trim_start_matches('0');
    let digits = significant.trim_end_matches('0');
    let exponent: i32 = exponent.parse().expect("an exponent is an integer");
    // This many digits stand before the decimal point.
    let point = exponent + significant.len() as i32 - fraction.len() as i32;
    let width = point.unsigned_abs() as usize;
    match point {
        _ if digits.is_empty() => format!("{sign}0.0"),
        -3..=0 => format!("{sign}0.{}{digits}", "0".repeat(width)),
        1..=16 if width >= digits.len() => format!("{sign}{digits:0<width$}.0"),
        1..=16 => format!("{sign}{}.{}", &digits[..width], &digits[width..]),
        _ if digits.len() == 1 => format!("{sign}{digits}e{:+03}", point - 1),
        _ => format!("{sign}{}.{}e{:+03}", &digits[..1], &digits[1..], point - 1),
    }
}

/// An exact number, in its lowest terms and with a positive denominator.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Ratio {
    pub numerator: BigInt,
    pub denominator: BigInt,
}

impl Ratio {
    pub fn new(numerator: BigInt, denominator: BigInt) -> Result<Self, String> {
        if denominator == BigInt::ZERO {
            return Err("a fraction's denominator is zero".to_owned());
        }
        let divisor =
            BigInt::from_biguint(denominator.sign(), gcd(numerator.magnitude(), denominator.magnitude()));
        Ok(Self { numerator: numerator / &divisor, denominator: denominator / &divisor })
    }

    /// The exact value of a float, if it is finite.
    pub fn from_float(float: f64) -> Option<Self> {
        if !float.is_finite() {
            return None;
        }
        // Doubling and halving are exact, so this finds `whole * 2^exponent` with `whole` small enough for an i64.
        let (mut whole, mut exponent) = (float, 0_i32);
        while whole.fract() != 0.0 {
            (whole, exponent) = (whole * 2.0, exponent - 1);
        }
        while whole.abs() >= i64::MAX as f64 {
            (whole, exponent) = (whole / 2.0, exponent + 1);
        }
        Some(Self {
            numerator: BigInt::from(whole as i64) << exponent.max(0),
            denominator: BigInt::from(1) << (-exponent).max(0),
        })
    }
}

impl From<BigInt> for Ratio {
    fn from(numerator: BigInt) -> Self {
        Self { numerator, denominator: 1.into() }
    }
}

impl From<Ratio> for Value {
    fn from(ratio: Ratio) -> Self {
        Self::Fraction(ratio.numerator, ratio.denominator)
    }
}

/// The greatest common divisor, by Lehmer's method (Knuth, 4.5.2, algorithm L). It works out many of Euclid's steps
/// from the leading bits alone, which makes it far quicker than num-bigint's own on long numbers.
fn gcd(one: &BigUint, other: &BigUint) -> BigUint {
    let (mut large, mut small) = (BigInt::from(one.max(other).clone()), BigInt::from(one.min(other).clone()));
    while small != BigInt::ZERO {
        let shift = large.bits().saturating_sub(120);
        let leading = |number: &BigInt| i128::try_from(number >> shift).expect("120 bits fit");
        let (mut x, mut y) = (leading(&large), leading(&small));
        let (mut a, mut b, mut c, mut d) = (1, 0, 0, 1);
        while y + c != 0 && y + d != 0 && (x + a) / (y + c) == (x + b) / (y + d) {
            let quotient = (x + a) / (y + c);
            (a, b, x, c, d, y) = (c, d, y, a - quotient * c, b - quotient * d, x - quotient * y);
        }
        (large, small) = match b {
            0 => (small.clone(), large % small),
            _ => (&large * a + &small * b, &large * c + &small * d),
        };
    }
    large.into_parts().1
}
