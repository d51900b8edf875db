//! Reads the tagged values that hold no others: numbers, bytes, dates and the like.

use std::borrow::Cow;

use super::read::{Dialect, Reader, Result, array, array_of, finite_float};
use crate::json::{Kind, Node};
use crate::value::standard::{Decimal, Ratio, parse_integer};
use crate::value::{BigInt, Date, Float, OtherZone, Text, Time, TimeDelta, Value, Zone};

impl Reader<'_> {
    pub(super) fn tagged_scalar(&self, tag: &str, content: &Node) -> Result<Value> {
        Ok(match tag {
            "$int" => Value::Int(parse_integer(&self.string(content)?, 16)?),
            "$float" => Value::Float(Float(match &*self.string(content)? {
                "nan" => f64::NAN,
                "-nan" => -f64::NAN,
                "inf" => f64::INFINITY,
                "-inf" => f64::NEG_INFINITY,
                _ => return Err(r#"expected "nan", "-nan", "inf" or "-inf""#.to_owned()),
            })),
            "$complex" => {
                let [real, imaginary] = array_of(content)?;
                Value::Complex(self.float(real)?, self.float(imaginary)?)
            }
            "$str" => {
                let points: Option<_> =
                    array(content)?.iter().map(|point| point.raw(self.text).parse().ok()).collect();
                Value::Str(points.and_then(Text::from_code_points).ok_or("expected code points")?)
            }
            "$bytes" => Value::Bytes(self.hex(content)?),
            "$bytearray" => Value::ByteArray(self.hex(content)?),
            "$decimal" => Decimal::parse(&self.string(content)?)?.into(),
            "$fraction" => {
                let [numerator, denominator] = array_of(content)?;
                Ratio::new(self.integer(numerator)?, self.integer(denominator)?)?.into()
            }
            "$date" => Value::Date(self.date(array_of(content)?.each_ref())?),
            "$time" => Value::Time(self.time(array_of(content)?)?),
            "$datetime" => {
                let [year, month, day, time @ ..] = array_of::<9>(content)?;
                Value::DateTime(self.date([year, month, day])?, self.time(time)?)
            }
            "$timedelta" => Value::TimeDelta(self.delta(content)?),
            "$variable" if self.dialect == Dialect::Call => Value::Variable(
                Some(self.string(content)?.into_owned())
                    .filter(|name| self.bound.as_ref().is_none_or(|bound| bound.contains(name)))
                    .ok_or("no earlier step binds the name")?,
            ),
            _ => return Err("this tag cannot stand here".to_owned()),
        })
    }

    /// A part of a number. It cannot be a number with parts of its own, so nothing nests here.
    fn part(&self, node: &Node) -> Result<Value> {
        match self.tag(node) {
            Some((tag @ ("$int" | "$float"), content)) => self.tagged_scalar(tag, content),
            None if matches!(node.kind, Kind::Number) => self.scalar(node),
            _ => Err("expected a number".to_owned()),
        }
    }

    fn integer(&self, node: &Node) -> Result<BigInt> {
        match self.part(node)? {
            Value::Int(integer) => Ok(integer),
            _ => Err("expected an integer".to_owned()),
        }
    }

    /// Where only a float can stand, a language that prints `2.0` as `2` is understood.
    fn float(&self, node: &Node) -> Result<Float> {
        match self.part(node)? {
            Value::Float(float) => Ok(float),
            _ => finite_float(node.raw(self.text)).ok_or_else(|| "expected a float".to_owned()),
        }
    }

    fn small_integers<const N: usize>(&self, nodes: [&Node; N]) -> Result<[i64; N]> {
        let mut integers = [0; N];
        for (integer, node) in integers.iter_mut().zip(nodes) {
            *integer = node.raw(self.text).parse().map_err(|_| "expected a small integer")?;
        }
        Ok(integers)
    }

    fn hex(&self, node: &Node) -> Result<Vec<u8>> {
        let digit = |byte: Option<&u8>| char::from(*byte?).to_digit(16);
        let byte = |pair: &[u8]| Some((digit(pair.first())? << 4 | digit(pair.get(1))?) as u8);
        let bytes: Option<_> = self.string(node)?.as_bytes().chunks(2).map(byte).collect();
        bytes.ok_or_else(|| "expected pairs of hex digits".to_owned())
    }

    fn delta(&self, node: &Node) -> Result<TimeDelta> {
        TimeDelta::new(self.small_integers(array_of(node)?.each_ref())?)
    }

    fn date(&self, parts: [&Node; 3]) -> Result<Date> {
        Date::new(self.small_integers(parts)?)
    }

    fn time(&self, [parts @ .., zone]: &[Node; 6]) -> Result<Time> {
        Time::new(
            self.small_integers(parts.each_ref())?,
            self.unless_null(zone).map(|zone| self.zone(zone)).transpose()?,
        )
    }

    fn unless_null<'n>(&self, node: &'n Node) -> Option<&'n Node> {
        (node.raw(self.text) != "null").then_some(node)
    }

    fn zone(&self, node: &Node) -> Result<Zone> {
        let string = |node| self.string(node).map(Cow::into_owned);
        Ok(match self.keys(node, ["offset", "name", "key", "class", "dst"])? {
            [Some(offset), name, None, None, None] => {
                Zone::Fixed(self.delta(offset)?, name.map(string).transpose()?)
            }
            [None, None, Some(key), None, None] => Zone::Named(string(key)?),
            [Some(offset), name, None, Some(class), dst] if self.dialect == Dialect::Answer => {
                Zone::Other(Box::new(OtherZone {
                    class: string(class)?,
                    offset: self.unless_null(offset).map(|offset| self.delta(offset)).transpose()?,
                    dst: dst.map(|dst| self.delta(dst)).transpose()?,
                    name: name.map(string).transpose()?,
                }))
            }
            _ => {
                return Err("a zone has an `offset`, or a `key`, or in an answer a `class` and an `offset`"
                    .to_owned());
            }
        })
    }
}
