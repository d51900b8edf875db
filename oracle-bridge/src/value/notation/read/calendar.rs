//! Builds dates, times, lengths of time and zones from their arguments.

use super::arguments::{Argument, Given};
use super::constructors::small_integer;
use crate::value::{Date, OtherZone, State, Text, Time, TimeDelta, Value, Zone};

type Result<T> = std::result::Result<T, String>;

/// The parameters of `timedelta`, each with the microseconds in one of it.
const UNITS: [(&str, i64); 7] = [
    ("days", 86_400_000_000),
    ("seconds", 1_000_000),
    ("microseconds", 1),
    ("milliseconds", 1_000),
    ("minutes", 60_000_000),
    ("hours", 3_600_000_000),
    ("weeks", 604_800_000_000),
];

pub fn date(given: Given) -> Result<Value> {
    date_from(given.bind(["year", "month", "day"], 3)?).map(Value::Date)
}

pub fn time(given: Given) -> Result<Value> {
    time_from(given.bind(["hour", "minute", "second", "microsecond", "tzinfo", "fold"], 5)?).map(Value::Time)
}

pub fn datetime(given: Given) -> Result<Value> {
    let names = ["year", "month", "day", "hour", "minute", "second", "microsecond", "tzinfo", "fold"];
    let [year, month, day, time @ ..] = given.bind(names, 8)?;
    Ok(Value::DateTime(date_from([year, month, day])?, time_from(time)?))
}

fn date_from(parts: [Option<Argument>; 3]) -> Result<Date> {
    if parts.iter().any(Option::is_none) {
        return Err("a date needs a year, a month and a day".to_owned());
    }
    Date::new(integers(parts)?)
}

fn time_from([hour, minute, second, microsecond, tzinfo, fold]: [Option<Argument>; 6]) -> Result<Time> {
    let zone = match tzinfo {
        Some(Argument::Zone(zone)) => Some(*zone),
        Some(Argument::Value(value)) if *value != Value::None => {
            return Err(
                "`tzinfo` must be None, `timezone.utc`, `timezone(...)` or `ZoneInfo(...)`".to_owned()
            );
        }
        _ => None,
    };
    Time::new(integers([hour, minute, second, microsecond, fold])?, zone)
}

/// A part that is left out is zero.
fn integers<const N: usize>(parts: [Option<Argument>; N]) -> Result<[i64; N]> {
    let mut integers = [0; N];
    for (integer, part) in integers.iter_mut().zip(parts) {
        *integer = match part {
            None => 0,
            Some(Argument::Value(value)) => small_integer(&value)?,
            Some(Argument::Zone(_)) => return Err("a time zone can only be the `tzinfo`".to_owned()),
        };
    }
    Ok(integers)
}

/// Floats are added up as CPython does it: from the smallest unit to the largest, keeping what is less than a
/// microsecond aside, and rounding that once at the end, with a half going to the even total.
pub fn timedelta(given: Given) -> Result<Value> {
    let mut amounts: Vec<_> = UNITS
        .map(|(_, unit)| unit)
        .into_iter()
        .zip(given.bind_values(UNITS.map(|(name, _)| name))?)
        .collect();
    amounts.sort_by_key(|(unit, _)| *unit);
    let too_large = || "an amount of time is too large, or not a number".to_owned();
    let (mut total, mut leftover) = (0_i128, 0.0);
    for (unit, amount) in amounts {
        let (whole, fraction) = match amount {
            None => continue,
            Some(Value::Float(float)) if float.0.is_finite() => {
                (float.0 as i128, float.0.fract() * unit as f64)
            }
            Some(Value::Int(integer)) => (i128::try_from(integer).map_err(|_| too_large())?, 0.0),
            Some(Value::Bool(flag)) => (flag.into(), 0.0),
            Some(_) => return Err("an amount of time must be a finite number, written out".to_owned()),
        };
        let microseconds =
            whole.checked_mul(unit.into()).and_then(|product| product.checked_add(fraction as i128));
        total =
            microseconds.and_then(|microseconds| total.checked_add(microseconds)).ok_or_else(too_large)?;
        leftover += fraction.fract();
    }
    let parity = (total & 1) as f64;
    let rounded = if leftover.fract().abs() == 0.5 {
        (leftover + parity).round_ties_even() - parity
    } else {
        leftover.round()
    };
    TimeDelta::from_microseconds(total.saturating_add(rounded as i128)).map(Value::TimeDelta)
}

pub fn timezone(given: Given) -> Result<Zone> {
    match given.bind_values(["offset", "name"])? {
        [Some(Value::TimeDelta(offset)), None] => Ok(Zone::Fixed(offset, None)),
        [Some(Value::TimeDelta(offset)), Some(Value::Str(Text::Unicode(name)))] => {
            Ok(Zone::Fixed(offset, Some(name)))
        }
        _ => Err("`timezone` takes a timedelta, and then perhaps a string".to_owned()),
    }
}

pub fn named_zone(given: Given) -> Result<Zone> {
    let [key] = given.bind_values(["key"])?;
    Ok(Zone::Named(key.as_ref().and_then(Value::as_str).ok_or("`ZoneInfo` takes a string")?.to_owned()))
}

/// A zone of any other class is written as an object with attributes.
pub fn other_zone(value: &Value) -> Result<Zone> {
    let read = || {
        let Value::Object(object) = value else { return None };
        let State::Attributes(attributes) = &object.state else { return None };
        let mut zone = OtherZone { class: object.class.clone(), offset: None, dst: None, name: None };
        for (name, value) in attributes {
            match (name.as_str(), value) {
                ("offset", Value::TimeDelta(offset)) => zone.offset = Some(*offset),
                ("dst", Value::TimeDelta(dst)) => zone.dst = Some(*dst),
                ("name", name) => zone.name = Some(name.as_str()?.to_owned()),
                _ => {}
            }
        }
        (zone.to_object() == *value).then(|| Zone::Other(Box::new(zone)))
    };
    read().ok_or_else(|| {
        "a zone of another class is written `<Class dst=timedelta(...) name='...' offset=timedelta(...)>`; \
         `dst` and `name` may be left out, and `offset` may be None"
            .to_owned()
    })
}
