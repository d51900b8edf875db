//! Edits of numbers, dates and times.

use tribunal_bridge::value::{BigInt, Date, Float, Time, TimeDelta, Value, Zone};

use super::Editor;
use crate::fuzz::input::integer_of;
use crate::fuzz::random::pick;
use crate::fuzz::tables;

/// A number beyond this, as a count or a size, may be too much for the oracle.
const VAST: i128 = 1 << 12;

pub fn is_vast(value: &Value) -> bool {
    matches!(value, Value::Int(_)) && integer_of(value).is_none_or(|integer| integer.abs() > VAST)
}

impl Editor<'_> {
    /// One of the oracle's numbers or an edge of some type, or a neighbour of it.
    pub(super) fn integer(&mut self) -> i128 {
        let own = self.rng.choice(&self.sources.dictionary.integers).filter(|_| self.chance(60));
        own.copied().unwrap_or_else(|| self.edge()) + pick(self.rng, &[-1, 0, 0, 1])
    }

    fn edge(&mut self) -> i128 {
        match self.rng.u8(..8) {
            0 | 1 => 0,
            2 | 3 => 10_i128.pow(*pick(self.rng, &[0, 1, 1, 2, 2, 3, 4, 9, 18])),
            4 => -(1 << pick(self.rng, tables::WIDTHS)),
            _ => 1 << pick(self.rng, tables::WIDTHS),
        }
    }

    /// Another number of the input that is being edited.
    fn sibling_number<T>(&mut self, read: impl Fn(&Value) -> Option<T>) -> Option<T> {
        self.rng.choice(Vec::from_iter(self.parent?.input.values().take(64).filter_map(read)))
    }

    pub(super) fn other_integer(&mut self, old: i128) -> i128 {
        let own = self.rng.choice(&self.sources.dictionary.integers).copied();
        let sibling = self.sibling_number(integer_of);
        let (step, ceiling) = (*pick(self.rng, &[1, 1, 3, 16]), *pick(self.rng, &[4, 16, 100, 10_000]));
        let new = match (self.rng.u8(..100), own, sibling) {
            (0..15, ..) => self.rng.i128(0..ceiling),
            (15..28, Some(own), _) => own + pick(self.rng, &[-1, 0, 0, 1]),
            // A rule may turn on a multiple, or be met in other units than it is written in.
            (28..34, Some(own), _) => own * self.rng.i128(2..30),
            (34..36, Some(own), _) => own.checked_div(self.integer()).unwrap_or(own),
            (36..46, _, Some(sibling)) => sibling,
            (46..59, ..) => self.edge() + pick(self.rng, &[-1, 0, 0, 1]),
            (59..64, ..) => -old,
            (64..72, ..) => *pick(self.rng, &[old * 2, old / 2, old * 10, old / 10]),
            _ => old + self.rng.i128(1..=step) * pick(self.rng, &[-1, 1]),
        };
        let is_allowed =
            new.abs() <= VAST.max(old.abs()) || (self.sources.allows_vast_numbers && new.abs() < 1 << 100);
        if is_allowed { new } else { new % VAST }
    }

    fn other_float(&mut self, old: f64) -> f64 {
        let dictionary = self.sources.dictionary;
        let own = self.rng.choice(&dictionary.floats).copied().filter(|_| self.rng.bool());
        let own = own.or(self.rng.choice(&dictionary.integers).map(|it| *it as f64));
        let sibling =
            self.sibling_number(|value| if let Value::Float(float) = value { Some(float.0) } else { None });
        let new = match (self.rng.u8(..100), own, sibling) {
            (0..20, ..) => *pick(self.rng, tables::FLOATS),
            (20..32, Some(own), _) => own,
            (32..48, _, Some(sibling)) => sibling,
            (48..56, ..) => old.next_up(),
            (56..64, ..) => old.next_down(),
            (64..72, ..) => -old,
            (72..82, ..) => *pick(self.rng, &[old * 2.0, old / 2.0, old + 1.0, old - 1.0, old * 10.0]),
            (82..90, ..) => f64::from(self.rng.i16(-10..300)) / pick(self.rng, &[1.0, 10.0, 100.0, 1000.0]),
            (90..95, ..) => self.rng.f64(),
            _ => old + (self.rng.f64() - 0.5) / 10_f64.powi(self.rng.i32(0..12)),
        };
        // A NaN with a minus sign is not made up, since a worker need not be able to read one.
        if new.is_nan() { f64::NAN } else { new }
    }

    /// Another value of the same type, if it is a number, a date or a time.
    pub(super) fn other_number(&mut self, old: &Value) -> Option<Value> {
        Some(match old {
            Value::Int(_) => Value::Int(self.other_integer(integer_of(old).unwrap_or(0)).into()),
            Value::Float(float) => Value::Float(Float(self.other_float(float.0))),
            Value::Complex(real, imaginary) if self.rng.bool() => {
                Value::Complex(Float(self.other_float(real.0)), *imaginary)
            }
            Value::Complex(real, imaginary) => Value::Complex(*real, Float(self.other_float(imaginary.0))),
            Value::Decimal(text) => {
                let digits = self.other_integer(text.replace('.', "").parse::<i64>().unwrap_or(0).into());
                Value::parse(&format!(
                    "Decimal('{digits}E{}')",
                    pick(self.rng, &[0, 0, -1, -2, -2, -3, -9, 2])
                ))
                .ok()?
            }
            Value::Fraction(numerator, denominator) => {
                let [numerator, denominator] = self
                    .one_changed([numerator, denominator].map(|it: &BigInt| i64::try_from(it).unwrap_or(1)));
                Value::parse(&format!("Fraction({numerator}, {denominator})")).ok()?
            }
            Value::Date(date) => Value::Date(self.other_date(*date)?),
            Value::Time(time) => Value::Time(self.other_time(time)?),
            Value::DateTime(date, time) if self.rng.bool() => {
                Value::DateTime(self.other_date(*date)?, time.clone())
            }
            Value::DateTime(date, time) => Value::DateTime(*date, self.other_time(time)?),
            Value::TimeDelta(it) => Value::TimeDelta(
                TimeDelta::new(self.one_changed([it.days.into(), it.seconds.into(), it.microseconds.into()]))
                    .ok()?,
            ),
            _ => return None,
        })
    }

    fn one_changed<const N: usize>(&mut self, mut parts: [i64; N]) -> [i64; N] {
        let part = &mut parts[self.rng.usize(..N)];
        *part = i64::try_from(self.other_integer((*part).into())).unwrap_or(0);
        parts
    }

    fn other_date(&mut self, old: Date) -> Option<Date> {
        let [year, month, day] = self.one_changed([old.year.into(), old.month.into(), old.day.into()]);
        let (year, month, day) = (year.clamp(1, 9999), month.clamp(1, 12), day.clamp(1, 31));
        // A day beyond the month's end becomes its last.
        (day - 3..=day).rev().find_map(|day| Date::new([year, month, day]).ok())
    }

    fn other_time(&mut self, old: &Time) -> Option<Time> {
        if self.chance(15) {
            let offset =
                TimeDelta::new([0, *pick(self.rng, &[0, 0, 3600, -3600, 19_800, -43_200]), 0]).ok()?;
            return Some(Time { zone: self.chance(75).then_some(Zone::Fixed(offset, None)), ..old.clone() });
        }
        let [hour, minute, second, micro] =
            self.one_changed([old.hour.into(), old.minute.into(), old.second.into(), old.microsecond.into()]);
        let (hour, minute, second) =
            (hour.clamp(0, 23) as u8, minute.clamp(0, 59) as u8, second.clamp(0, 59) as u8);
        Some(Time { hour, minute, second, microsecond: micro.clamp(0, 999_999) as u32, ..old.clone() })
    }
}
