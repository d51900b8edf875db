//! Builds the standard types from their arguments, as Python's constructors do.

use super::arguments::Given;
use super::{calendar, numbers};
use crate::value::standard::{Decimal, Ratio, nearest_float};
use crate::value::{Arguments, BigInt, Float, MAX_SIZE, Text, Value, keys};

type Result<T> = std::result::Result<T, String>;

/// The value of `name(given)`. The bytes that `bytes(n)` makes are taken from `spare_bytes`.
pub fn construct(name: &str, given: Given, spare_bytes: &mut usize) -> Result<Value> {
    let set_items = |given| keys::set_items(items(given, true)?).map_err(|bad| bad.message);
    match name {
        "int" => int(given).map(Value::Int),
        "float" => float(given).map(|float| Value::Float(Float(float))),
        "complex" => complex(given).map(|(real, imaginary)| Value::Complex(Float(real), Float(imaginary))),
        "Decimal" => decimal(given).map(Value::from),
        "Fraction" => fraction(given).map(Value::from),
        "bytes" => bytes(given, spare_bytes).map(Value::Bytes),
        "bytearray" => bytes(given, spare_bytes).map(Value::ByteArray),
        "tuple" => items(given, false).map(Value::Tuple),
        "set" => set_items(given).map(Value::Set),
        "frozenset" => set_items(given).map(Value::FrozenSet),
        "dict" => dict(given.into_arguments()),
        "date" => calendar::date(given),
        "time" => calendar::time(given),
        "datetime" => calendar::datetime(given),
        "timedelta" => calendar::timedelta(given),
        _ => Err("this standard name cannot be called".to_owned()),
    }
}

fn expected(what: &str) -> String {
    format!("this standard type takes {what}, written out")
}

fn integer(value: &Value) -> Option<BigInt> {
    match value {
        Value::Int(integer) => Some(integer.clone()),
        Value::Bool(flag) => Some((*flag).into()),
        _ => None,
    }
}

/// An integer that is too large is given as the largest, which is out of every range.
pub fn small_integer(value: &Value) -> Result<i64> {
    Ok(integer(value).ok_or_else(|| expected("integers"))?.try_into().unwrap_or(i64::MAX))
}

pub fn to_float(value: &Value) -> Result<f64> {
    if let Value::Float(float) = value {
        return Ok(float.0);
    }
    let integer = integer(value).ok_or_else(|| expected("a string, an integer or a float"))?;
    nearest_float(&integer).ok_or_else(|| "an integer is too large for a float".to_owned())
}

fn exact(value: Value) -> Result<Ratio> {
    let ratio = match value {
        Value::Fraction(numerator, denominator) => Some(Ratio { numerator, denominator }),
        Value::Float(float) => Ratio::from_float(float.0),
        Value::Decimal(text) => Some(numbers::fraction(&text)?),
        _ => integer(&value).map(Ratio::from),
    };
    ratio.ok_or_else(|| expected("a string or a finite number"))
}

fn int(given: Given) -> Result<BigInt> {
    match given.bind_values(["x", "base"])? {
        [None, None] => Ok(BigInt::ZERO),
        [Some(Value::Str(Text::Unicode(text))), base] => match base.as_ref().map_or(Ok(10), small_integer)? {
            base @ (0 | 2..=36) => numbers::integer(&text, base as u32),
            _ => Err("the base must be 0, or from 2 to 36".to_owned()),
        },
        [Some(number), None] => exact(number).map(|ratio| ratio.numerator / ratio.denominator),
        _ => Err(expected("a base only after a string")),
    }
}

fn float(given: Given) -> Result<f64> {
    match given.bind_values(["x"])? {
        [None] => Ok(0.0),
        [Some(Value::Str(Text::Unicode(text)) | Value::Decimal(text))] => numbers::float(&text),
        [Some(number)] => to_float(&number),
    }
}

fn complex(given: Given) -> Result<(f64, f64)> {
    let part = |part: Option<Value>| part.as_ref().map_or(Ok(0.0), to_float);
    match given.bind_values(["real", "imag"])? {
        [Some(Value::Str(Text::Unicode(text))), None] => numbers::complex(&text),
        [Some(Value::Complex(real, imaginary)), None] => Ok((real.0, imaginary.0)),
        [real, imaginary] => Ok((part(real)?, part(imaginary)?)),
    }
}

fn decimal(given: Given) -> Result<Decimal> {
    match given.bind_values(["value"])? {
        [None] => Decimal::parse("0"),
        [Some(Value::Str(Text::Unicode(text)) | Value::Decimal(text))] => Decimal::parse(&text),
        [Some(Value::Float(float))] => Ok(Decimal::from_float(float.0)),
        [Some(other)] => Decimal::parse(
            &integer(&other).ok_or_else(|| expected("a string, an integer or a float"))?.to_string(),
        ),
    }
}

fn fraction(given: Given) -> Result<Ratio> {
    let rational = |value| match value {
        Value::Int(_) | Value::Bool(_) | Value::Fraction(..) => exact(value),
        _ => Err(expected("integers or fractions as its two terms")),
    };
    match given.bind_values(["numerator", "denominator"])? {
        [Some(Value::Str(Text::Unicode(text))), None | Some(Value::None)] => numbers::fraction(&text),
        [number, None | Some(Value::None)] => number.map_or(Ok(BigInt::ZERO.into()), exact),
        [above, Some(below)] => {
            let (above, below) = (rational(above.unwrap_or(Value::Int(BigInt::ZERO)))?, rational(below)?);
            Ratio::new(above.numerator * below.denominator, above.denominator * below.numerator)
        }
    }
}

fn bytes(given: Given, spare_bytes: &mut usize) -> Result<Vec<u8>> {
    let byte =
        |item| u8::try_from(small_integer(item)?).map_err(|_| "a byte must be from 0 to 255".to_owned());
    let is_utf8 = |encoding: &Value| {
        encoding.as_str().is_some_and(|name| name.replace(['-', '_'], "").eq_ignore_ascii_case("utf8"))
    };
    match &given.bind_values(["source", "encoding"])? {
        [None, None] => Ok(Vec::new()),
        [Some(Value::Bytes(bytes) | Value::ByteArray(bytes)), None] => Ok(bytes.clone()),
        [Some(Value::List(items) | Value::Tuple(items)), None] => items.iter().map(byte).collect(),
        [Some(Value::Str(Text::Unicode(text))), Some(encoding)] if is_utf8(encoding) => {
            Ok(text.clone().into_bytes())
        }
        [Some(Value::Int(count)), None] => {
            let count = usize::try_from(count).ok().filter(|count| count <= spare_bytes);
            let count = count.ok_or_else(|| {
                format!("the count is negative, or makes the case larger than {} MiB", MAX_SIZE >> 20)
            })?;
            *spare_bytes -= count;
            Ok(vec![0; count])
        }
        _ => Err(expected("bytes, a list of integers, a count, or a string and 'utf-8'")),
    }
}

/// The items of the one argument. A set's are taken only if their order will not matter, since Python's is not fixed.
fn items(given: Given, is_unordered: bool) -> Result<Vec<Value>> {
    let character = |point| Text::from_code_points(vec![point]).map(Value::Str);
    match given.bind_values(["iterable"])? {
        [None] => Ok(Vec::new()),
        [Some(Value::List(items) | Value::Tuple(items))] => Ok(items),
        [Some(Value::Set(items) | Value::FrozenSet(items))] if is_unordered => Ok(items),
        [Some(Value::Str(text))] => Ok(text.code_points().filter_map(character).collect()),
        _ => Err(expected("a list, a tuple or a string")),
    }
}

fn dict(Arguments { mut positional, keywords, .. }: Arguments) -> Result<Value> {
    let wrong = || expected("keywords, a dict, or a list of pairs");
    let entry = |item| match item {
        Value::List(pair) | Value::Tuple(pair) => {
            <[Value; 2]>::try_from(pair).map(Into::into).map_err(|_| wrong())
        }
        _ => Err(wrong()),
    };
    let mut entries = match positional.pop() {
        _ if !positional.is_empty() => return Err(wrong()),
        None => Vec::new(),
        Some(Value::Dict(entries)) => entries,
        Some(Value::List(items) | Value::Tuple(items)) => {
            items.into_iter().map(entry).collect::<Result<_>>()?
        }
        Some(_) => return Err(wrong()),
    };
    entries.extend(keywords.into_iter().map(|(name, value)| (Value::Str(Text::Unicode(name)), value)));
    keys::dict(entries).map_err(|bad| bad.message)
}
