//! `decimal.Decimal`: the texts that its constructor reads, and the one that `str` gives.

use std::fmt;

use num_bigint::BigInt;

use super::{Ratio, parse_integer};
use crate::value::Value;

/// `decimal.MAX_EMAX` and `decimal.MIN_ETINY`.
const MAX_EXPONENT: i128 = 999_999_999_999_999_999;
const MIN_EXPONENT: i128 = -1_999_999_999_999_999_997;

/// A decimal is turned into a fraction only up to this exponent, since a few characters could ask for any size.
const MAX_EXPANDED_EXPONENT: u128 = 4300;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Decimal {
    pub is_negative: bool,
    /// The coefficient or a NaN's payload, with no leading zero. It is empty for zero.
    digits: String,
    pub form: Form,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Form {
    /// It holds the exponent.
    Finite(i128),
    Infinite,
    Nan,
    SignallingNan,
}

impl Decimal {
    pub fn parse(text: &str) -> Result<Self, String> {
        Self::read(&text.trim().replace('_', "").to_ascii_lowercase())
            .ok_or_else(|| "the text is not a decimal number, or its exponent is out of range".to_owned())
    }

    fn read(text: &str) -> Option<Self> {
        let is_negative = text.starts_with('-');
        let text = text.strip_prefix(['-', '+']).unwrap_or(text);
        let (digits, form) = if matches!(text, "inf" | "infinity") {
            (String::new(), Form::Infinite)
        } else if let Some(payload) = text.strip_prefix("nan") {
            (payload.to_owned(), Form::Nan)
        } else if let Some(payload) = text.strip_prefix("snan") {
            (payload.to_owned(), Form::SignallingNan)
        } else {
            let (mantissa, exponent) = text.split_once('e').unwrap_or((text, "0"));
            let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
            let exponent = i128::from(exponent.parse::<i64>().ok()?) - fraction.len() as i128;
            (Some(format!("{whole}{fraction}")).filter(|digits| !digits.is_empty())?, Form::Finite(exponent))
        };
        let digits = digits.trim_start_matches('0').to_owned();
        let is_in_range = match form {
            Form::Finite(exponent) => {
                exponent >= MIN_EXPONENT && exponent + digits.len().max(1) as i128 - 1 <= MAX_EXPONENT
            }
            _ => true,
        };
        (is_in_range && digits.bytes().all(|digit| digit.is_ascii_digit())).then_some(Self {
            is_negative,
            digits,
            form,
        })
    }

    /// The exact value of a float.
    pub fn from_float(float: f64) -> Self {
        let text = match Ratio::from_float(float) {
            // A float with a denominator of 2^n has n decimal places.
            Some(ratio) => format!("{float:.places$}", places = ratio.denominator.bits() as usize - 1),
            None => float.to_string(),
        };
        Self::parse(&text).expect("Rust prints a float as a decimal number")
    }

    /// The same number with no trailing zeros, so that equal numbers are `==`.
    pub fn reduced(mut self) -> Self {
        if let Form::Finite(exponent) = &mut self.form {
            let length = self.digits.trim_end_matches('0').len();
            *exponent = if length == 0 { 0 } else { *exponent + (self.digits.len() - length) as i128 };
            self.digits.truncate(length);
        }
        self
    }

    /// Its exact value, if it is finite and its exponent is modest.
    pub fn to_ratio(&self) -> Option<Ratio> {
        let Form::Finite(exponent) = self.form else { return None };
        if exponent.unsigned_abs() > MAX_EXPANDED_EXPONENT {
            return None;
        }
        let coefficient = parse_integer(&format!("{}0{}", self.sign(), self.digits), 10).ok()?;
        let power = |exponent: i128| BigInt::from(10).pow(exponent.max(0) as u32);
        Ratio::new(coefficient * power(exponent), power(-exponent)).ok()
    }

    fn sign(&self) -> &'static str {
        if self.is_negative { "-" } else { "" }
    }
}

impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.sign())?;
        let exponent = match self.form {
            Form::Finite(exponent) => exponent,
            Form::Infinite => return f.write_str("Infinity"),
            Form::Nan => return write!(f, "NaN{}", self.digits),
            Form::SignallingNan => return write!(f, "sNaN{}", self.digits),
        };
        let digits = if self.digits.is_empty() { "0" } else { &self.digits };
        // This many digits stand before the decimal point.
        let point = exponent + digits.len() as i128;
        if exponent > 0 || point <= -6 {
            let (first, rest) = digits.split_at(1);
            write!(f, "{first}{}{rest}E{:+}", if rest.is_empty() { "" } else { "." }, point - 1)
        } else if exponent == 0 {
            f.write_str(digits)
        } else if point <= 0 {
            write!(f, "0.{}{digits}", "0".repeat(-point as usize))
        } else {
            let (whole, fraction) = digits.split_at(point as usize);
            write!(f, "{whole}.{fraction}")
        }
    }
}

impl From<Decimal> for Value {
    fn from(decimal: Decimal) -> Self {
        Self::Decimal(decimal.to_string())
    }
}
