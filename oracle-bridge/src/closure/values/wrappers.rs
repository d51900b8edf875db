//! Rust types for the Python values that serde has no word for.
//!
//! Each passes through serde as a newtype struct with a name that no Rust type can have.

use std::any::type_name;
use std::fmt;
use std::marker::PhantomData;

use serde::de::{Error as _, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::from_value::mismatch;
use crate::protocol::PortType;
use crate::value::{BigInt, Date, Float, Text, Time, TimeDelta, Value};

/// It holds the wire JSON of a [`Value`]. A type that takes only some values is read under this and its own name.
pub(super) const VALUE: &str = "$value";
pub(super) const TUPLE: &str = "$tuple";
pub(super) const SET: &str = "$set";
pub(super) const FROZEN_SET: &str = "$frozenset";
pub(super) const ITERATOR: &str = "$iterator";
pub(super) const DICT: &str = "$dict";
pub(super) const PAIRS: &str = "$pairs";

macro_rules! containers {
    ($($(#[$doc:meta])* $wrapper:ident = $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
        #[serde(transparent)]
        pub struct $wrapper<T>(pub T);

        impl<T: Serialize> Serialize for $wrapper<T> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_newtype_struct($name, &self.0)
            }
        }
    )*};
}

containers! {
    /// Any sequence, such as a `Vec`, as a `tuple`.
    Tuple = TUPLE;
    /// Any sequence, such as a `HashSet`, as a `set`.
    Set = SET;
    /// Any sequence as a `frozenset`.
    FrozenSet = FROZEN_SET;
    /// Any sequence as an iterator, for an oracle that is a generator.
    Iter = ITERATOR;
}

/// A `dict` in place of what serde would make something else.
///
/// `Dict(Vec<(K, V)>)` is a dict of those pairs in their order, as an argument too. Inside any `Dict`, every struct
/// at any depth is a dict of its fields.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Dict<T>(pub T);

/// Whether the type with this name is one sequence of pairs. Its value cannot say so when it is empty.
fn is_pairs(type_name: &str) -> bool {
    let Some((outside, inside)) = type_name.split_once('(') else { return false };
    let sequences = ["::Vec<", "::VecDeque<", "Set<", "["].map(|opening| outside.matches(opening).count());
    let (mut depth, mut commas) = (0, 0);
    for character in inside.chars() {
        match character {
            ')' if depth == 0 => break,
            '(' | '<' | '[' => depth += 1,
            ')' | '>' | ']' => depth -= 1,
            ',' if depth == 0 => commas += 1,
            _ => {}
        }
    }
    sequences.iter().sum::<usize>() == 1 && !outside.contains(',') && commas == 1 && !inside.contains(",)")
}

impl<T: Serialize> Serialize for Dict<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_newtype_struct(if is_pairs(type_name::<T>()) { PAIRS } else { DICT }, &self.0)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Dict<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Inner<T>(PhantomData<T>);
        impl<'de, T: Deserialize<'de>> Visitor<'de> for Inner<T> {
            type Value = T;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a dict")
            }

            fn visit_newtype_struct<D: Deserializer<'de>>(self, deserializer: D) -> Result<T, D::Error> {
                T::deserialize(deserializer)
            }
        }
        let name = if is_pairs(type_name::<T>()) { PAIRS } else { DICT };
        deserializer.deserialize_newtype_struct(name, Inner(PhantomData)).map(Self)
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_newtype_struct(VALUE, &String::from_utf8_lossy(&self.to_json()))
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        read_value(VALUE, deserializer)
    }
}

fn read_value<'de, D: Deserializer<'de>>(name: &'static str, deserializer: D) -> Result<Value, D::Error> {
    struct Wire;
    impl Visitor<'_> for Wire {
        type Value = Value;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a Python value, outside any untagged enum or flattened struct")
        }

        fn visit_bytes<E: serde::de::Error>(self, json: &[u8]) -> Result<Value, E> {
            Value::from_json(json).map_err(E::custom)
        }
    }
    deserializer.deserialize_newtype_struct(name, Wire)
}

/// What the type takes that is read under this name, which starts with [`VALUE`].
pub(super) fn type_named(name: &str) -> PortType {
    match name {
        VALUE => PortType::Plain,
        "$value Int" => PortType::Int,
        "$value Text" => PortType::Str,
        "$value Bytes" | "$value ByteArray" => PortType::Bytes,
        _ => PortType::Unknown,
    }
}

/// `bytes`. As an argument it also takes a `bytearray`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Bytes(pub Vec<u8>);

/// `bytearray`
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ByteArray(pub Vec<u8>);

/// An `int` of any size.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Int(pub BigInt);

/// `complex`: the real part and the imaginary one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Complex(pub f64, pub f64);

/// `decimal.Decimal`, as Python's `str` writes it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Decimal(pub String);

/// `fractions.Fraction`, in its lowest terms: the numerator and the denominator.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fraction(pub BigInt, pub BigInt);

/// `datetime.datetime`
#[derive(Clone, Debug, PartialEq)]
pub struct DateTime(pub Date, pub Time);

/// Each row gives a type, what it is in words, the way from it to a `Value`, and the way back.
macro_rules! through_value {
    ($($type:ty, $words:literal, $this:pat => $value:expr, $found:pat => $made:expr;)*) => {$(
        impl Serialize for $type {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                let $this = self.to_owned();
                $value.serialize(serializer)
            }
        }

        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                match read_value(concat!("$value ", stringify!($type)), deserializer)? {
                    $found => Ok($made),
                    other => Err(D::Error::custom(mismatch(&other, &$words))),
                }
            }
        }
    )*};
}

through_value! {
    Bytes, "bytes", Bytes(it) => Value::Bytes(it), Value::Bytes(it) | Value::ByteArray(it) => Bytes(it);
    ByteArray, "a bytearray", ByteArray(it) => Value::ByteArray(it), Value::ByteArray(it) => ByteArray(it);
    Int, "an int", Int(it) => Value::Int(it), Value::Int(it) => Int(it);
    Complex, "a complex", Complex(re, im) => Value::Complex(Float(re), Float(im)),
        Value::Complex(re, im) => Complex(re.0, im.0);
    Decimal, "a Decimal", Decimal(it) => Value::Decimal(it), Value::Decimal(it) => Decimal(it);
    Fraction, "a Fraction", Fraction(n, d) => Value::Fraction(n, d), Value::Fraction(n, d) => Fraction(n, d);
    DateTime, "a datetime", DateTime(d, t) => Value::DateTime(d, t), Value::DateTime(d, t) => DateTime(d, t);
    Date, "a date", it => Value::Date(it), Value::Date(it) => it;
    Time, "a time", it => Value::Time(it), Value::Time(it) => it;
    TimeDelta, "a timedelta", it => Value::TimeDelta(it), Value::TimeDelta(it) => it;
    Text, "a str", it => Value::Str(it), Value::Str(it) => it;
}
