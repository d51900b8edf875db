//! What Python allows as the items of a set and the keys of a dict: hashable values, of which no two are equal.

use std::collections::HashSet;

use super::standard::{Decimal, Form, Ratio};
use super::{Date, Text, Time, Value, Zone};

/// A key that Python would refuse, or would merge with an earlier one.
pub(super) struct BadKey {
    pub index: usize,
    pub message: String,
}

/// Checks the items of a set, and puts them in the order of their notation, unless their own order matters.
pub(super) fn set_items(mut items: Vec<Value>) -> Result<Vec<Value>, BadKey> {
    check(items.iter(), "set item")?;
    if !has_order_that_matters(&items) {
        items.sort_by_cached_key(Value::to_string);
    }
    Ok(items)
}

/// Whether working out one item of a set may change what another comes to, as in `{s.pop(), s.peek()}`.
pub(super) fn has_order_that_matters(items: &[Value]) -> bool {
    let is_variable = |value: &Value| matches!(value, Value::Variable(_));
    let is_worked_out = |value: &Value| matches!(value, Value::Operation(_) | Value::Recipe(_));
    let operates_on_variable = |item: &&Value| item.walk().any(is_worked_out) && item.walk().any(is_variable);
    items.iter().filter(operates_on_variable).nth(1).is_some()
}

pub(super) fn dict(entries: Vec<(Value, Value)>) -> Result<Value, BadKey> {
    check(entries.iter().map(|(key, _)| key), "key")?;
    Ok(Value::Dict(entries))
}

impl Value {
    /// Whether Python would take these plain values as the keys of one dict, and keep them all.
    pub(crate) fn are_distinct_keys(keys: &[&Self]) -> bool {
        check(keys.iter().copied(), "key").is_ok()
    }

    /// Whether two plain values are one key of a dict. `None` if that is not known.
    pub(crate) fn is_same_key(&self, other: &Self) -> Option<bool> {
        Some(identity(self).ok()?? == identity(other).ok()??)
    }

    /// Whether both are numbers, `bool` aside, and Python's `==` holds between them.
    pub fn is_same_number(&self, other: &Self) -> bool {
        fn number(value: &Value) -> Option<Identity<'_>> {
            use Value::{Complex, Decimal, Float, Fraction, Int};
            matches!(value, Int(_) | Float(_) | Complex(..) | Decimal(_) | Fraction(..))
                .then(|| identity(value).ok()?)?
        }
        number(self).is_some_and(|ours| Some(ours) == number(other))
    }
}

/// Whether two of these keywords or fields have one name.
pub(super) fn has_repeated_name(named: &[(String, Value)]) -> bool {
    let mut seen = HashSet::new();
    named.len() > 1 && !named.iter().all(|(name, _)| seen.insert(name))
}

fn check<'v>(keys: impl ExactSizeIterator<Item = &'v Value>, what: &str) -> Result<(), BadKey> {
    let is_alone = keys.len() == 1;
    let mut seen = HashSet::with_capacity(if is_alone { 0 } else { keys.len() });
    for (index, key) in keys.enumerate() {
        let message = match identity(key) {
            Err(Unhashable(kind)) => format!("a {what} cannot be or hold {kind}, which is unhashable"),
            Ok(Some(identity)) if !is_alone => match seen.insert(identity) {
                true => continue,
                false => {
                    format!("a {what} is equal to an earlier one, so Python would keep only one of them")
                }
            },
            Ok(_) => continue,
        };
        return Err(BadKey { index, message });
    }
    Ok(())
}

struct Unhashable(&'static str);

/// What a key is compared by. Two keys with the same identity are `==` in Python.
#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Identity<'v> {
    None,
    Number(Ratio),
    Infinity {
        is_negative: bool,
    },
    /// A decimal with too large an exponent to write out.
    Decimal(Decimal),
    Complex(Vec<Identity<'v>>),
    Str(&'v str),
    CodePoints(&'v [u32]),
    Bytes(&'v [u8]),
    Tuple(Vec<Identity<'v>>),
    FrozenSet(Vec<Identity<'v>>),
    Date(i128),
    Moment {
        has_date: bool,
        clock: Clock<'v>,
        microseconds: i128,
    },
    TimeDelta(i128),
    Variable(&'v str),
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Clock<'v> {
    Naive,
    Utc,
    Named(&'v str),
}

/// It is `None` for a key that equals no other, as NaN does, or whose equality only the implementation knows.
fn identity(key: &Value) -> Result<Option<Identity<'_>>, Unhashable> {
    Ok(match key {
        Value::List(_) => return Err(Unhashable("a list")),
        Value::Set(_) => return Err(Unhashable("a set")),
        Value::Dict(_) => return Err(Unhashable("a dict")),
        Value::ByteArray(_) => return Err(Unhashable("a bytearray")),
        Value::Tuple(items) => identities(items)?.map(Identity::Tuple),
        Value::FrozenSet(items) => identities(items)?.map(|mut items| {
            items.sort();
            Identity::FrozenSet(items)
        }),
        Value::Decimal(text) => decimal_identity(text)?,
        _ => scalar_identity(key),
    })
}

fn identities(items: &[Value]) -> Result<Option<Vec<Identity<'_>>>, Unhashable> {
    let mut known = Vec::with_capacity(items.len());
    for item in items {
        known.extend(identity(item)?);
    }
    Ok((known.len() == items.len()).then_some(known))
}

fn scalar_identity(key: &Value) -> Option<Identity<'_>> {
    Some(match key {
        Value::None => Identity::None,
        Value::Bool(flag) => Identity::Number(super::BigInt::from(*flag).into()),
        Value::Int(integer) => Identity::Number(integer.clone().into()),
        Value::Float(float) => float_identity(float.0)?,
        Value::Complex(real, imaginary) if imaginary.0 == 0.0 => float_identity(real.0)?,
        Value::Complex(real, imaginary) => {
            Identity::Complex(vec![float_identity(real.0)?, float_identity(imaginary.0)?])
        }
        Value::Fraction(numerator, denominator) => {
            Identity::Number(Ratio { numerator: numerator.clone(), denominator: denominator.clone() })
        }
        Value::Str(Text::Unicode(text)) => Identity::Str(text),
        Value::Str(Text::CodePoints(points)) => Identity::CodePoints(points),
        Value::Bytes(bytes) => Identity::Bytes(bytes),
        Value::Date(date) => Identity::Date(date.total_microseconds()),
        Value::Time(time) => moment_identity(None, time)?,
        Value::DateTime(date, time) => moment_identity(Some(*date), time)?,
        Value::TimeDelta(delta) => Identity::TimeDelta(delta.total_microseconds()),
        Value::Variable(name) => Identity::Variable(name),
        _ => return None,
    })
}

fn float_identity(float: f64) -> Option<Identity<'static>> {
    if float.is_infinite() {
        return Some(Identity::Infinity { is_negative: float < 0.0 });
    }
    Ratio::from_float(float).map(Identity::Number)
}

fn decimal_identity(text: &str) -> Result<Option<Identity<'static>>, Unhashable> {
    let Ok(decimal) = Decimal::parse(text).map(Decimal::reduced) else { return Ok(None) };
    Ok(match decimal.form {
        Form::SignallingNan => return Err(Unhashable("a signalling NaN")),
        Form::Nan => None,
        Form::Infinite => Some(Identity::Infinity { is_negative: decimal.is_negative }),
        Form::Finite(_) => Some(decimal.to_ratio().map_or(Identity::Decimal(decimal), Identity::Number)),
    })
}

fn moment_identity(date: Option<Date>, time: &Time) -> Option<Identity<'_>> {
    let (clock, offset) = match &time.zone {
        None => (Clock::Naive, 0),
        Some(Zone::Fixed(offset, _)) => (Clock::Utc, offset.total_microseconds()),
        // Only the table of zones says whether it equals a time in another zone, or a naive one.
        Some(Zone::Named(key)) => (Clock::Named(key), 0),
        Some(Zone::Other(..)) => return None,
    };
    let microseconds = date.map_or(0, Date::total_microseconds) + time.total_microseconds() - offset;
    Some(Identity::Moment { has_date: date.is_some(), clock, microseconds })
}
