//! Turns a [`Value`] into any serde type that it fits.

use std::any::type_name;
use std::path::PathBuf;

use serde::de::value::{Error, MapAccessDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{DeserializeOwned, Deserializer, Error as _, Expected, IntoDeserializer, Visitor};

use super::holders::{AS_IT_IS, PASSING};
use super::made;
use super::objects::holds_handle;
use super::probe::{self, Asked};
use super::wrappers::{PAIRS, VALUE, type_named};
use crate::protocol::PortType;
use crate::value::standard::nearest_float;
use crate::value::{State, Text, Value};

pub(super) fn from_value<T: DeserializeOwned>(value: &Value) -> Result<T, String> {
    T::deserialize(Reader::new(value)).map_err(|error| error.to_string())
}

pub(super) fn mismatch(found: &Value, expected: &dyn Expected) -> Error {
    Error::custom(format!("expected {expected}, found {}", found.type_name()))
}

/// What is read, and the argument that this was taken out of, if it is not that itself.
#[derive(Clone, Copy)]
struct Reader<'a>(&'a Value, &'a Value);

impl<'de> Reader<'de> {
    /// An instance of a subclass is read as its base, and a range or a deque as a list.
    fn new(value: &'de Value) -> Self {
        Self(made::plain(value), value)
    }

    fn note(self, wanted: PortType) {
        probe::note(self.0, Asked::Whole(wanted));
    }

    /// The wire's JSON of the value, for a type that is made from a [`Value`].
    fn plain_json(self, name: &str) -> Result<Vec<u8>, Error> {
        self.note(type_named(name));
        if holds_handle(self.0) {
            return Err(Error::custom("expected plain data, found an object"));
        } else if !self.1.walk().any(|part| matches!(part, Value::Object(_))) {
            return Ok(self.0.to_json());
        }
        let mut value = self.1.clone();
        let mut pending = vec![&mut value];
        while let Some(part) = pending.pop() {
            if made::is_opaque(part) {
                return Err(mismatch(part, &"plain data"));
            } else if matches!(part, Value::Object(_)) {
                *part = made::plain(part).clone();
            }
            pending.extend(part.children_mut());
        }
        Ok(value.to_json())
    }

    /// Reads the value if it `fits`. Serde's own types take more than they should, such as bytes for a string.
    fn only_if<V: Visitor<'de>>(self, fits: bool, visitor: V) -> Result<V::Value, Error> {
        if fits { self.deserialize_any(visitor) } else { Err(mismatch(self.0, &visitor)) }
    }

    fn float(self, expected: &dyn Expected) -> Result<f64, Error> {
        self.note(PortType::Float);
        match self.0 {
            Value::Float(float) => Ok(float.0),
            Value::Int(int) => {
                nearest_float(int).ok_or_else(|| Error::custom("the int is too large for a float"))
            }
            other => Err(mismatch(other, expected)),
        }
    }
}

fn entries(
    pairs: &[(Value, Value)],
) -> MapDeserializer<'_, impl Iterator<Item = (Reader<'_>, Reader<'_>)>, Error> {
    MapDeserializer::new(pairs.iter().map(|(key, value)| (Reader::new(key), Reader::new(value))))
}

impl<'de> IntoDeserializer<'de> for Reader<'de> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

macro_rules! only {
    ($($pattern:pat => $($method:ident: $wanted:expr),*;)*) => {
        $($(fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            use PortType::*;
            self.note($wanted);
            self.only_if(matches!(self.0, $pattern), visitor)
        })*)*
    };
}

type Name = &'static str;

impl<'de> Deserializer<'de> for Reader<'de> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.0 {
            Value::None => visitor.visit_unit(),
            Value::Bool(value) => visitor.visit_bool(*value),
            Value::Int(int) => match (int.try_into(), int.try_into(), int.try_into(), int.try_into()) {
                (Ok(int), ..) => visitor.visit_u64(int),
                (_, Ok(int), ..) => visitor.visit_i64(int),
                (.., Ok(int), _) => visitor.visit_u128(int),
                (.., Ok(int)) => visitor.visit_i128(int),
                _ => Err(Error::custom("the int has more than 128 bits, which only `Int` and `Value` hold")),
            },
            Value::Float(float) => visitor.visit_f64(float.0),
            Value::Str(Text::Unicode(text)) => visitor.visit_borrowed_str(text),
            Value::Bytes(bytes) | Value::ByteArray(bytes) => visitor.visit_borrowed_bytes(bytes),
            Value::List(items)
            | Value::Tuple(items)
            | Value::Set(items)
            | Value::FrozenSet(items)
            | Value::Iterator(items, None) => {
                SeqDeserializer::new(items.iter().map(Reader::new)).deserialize_any(visitor)
            }
            Value::Dict(pairs) => entries(pairs).deserialize_any(visitor),
            other => {
                self.note(PortType::Unknown);
                Err(mismatch(other, &visitor))
            }
        }
    }

    only! {
        Value::None => deserialize_unit: None;
        Value::Bool(_) => deserialize_bool: Bool;
        Value::Int(_) => deserialize_i8: Signed(8), deserialize_i16: Signed(16), deserialize_i32: Signed(32),
            deserialize_i64: Signed(64), deserialize_i128: Signed(128), deserialize_u8: Unsigned(8),
            deserialize_u16: Unsigned(16), deserialize_u32: Unsigned(32), deserialize_u64: Unsigned(64),
            deserialize_u128: Unsigned(128);
        Value::Str(_) => deserialize_char: Unicode, deserialize_str: Unicode, deserialize_identifier: Unicode;
        Value::Bytes(_) | Value::ByteArray(_) => deserialize_bytes: Bytes, deserialize_byte_buf: Bytes;
    }

    /// A `PathBuf` asks for a string, and only its type tells it from a `String`, which takes no path.
    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if type_name::<V::Value>() != type_name::<PathBuf>() {
            return self.deserialize_str(visitor);
        }
        self.note(PortType::Path);
        Self::new(made::text_of_path(self.0).unwrap_or(self.0)).deserialize_str(visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        probe::note(self.0, Asked::Dict);
        self.only_if(matches!(self.0, Value::Dict(_)), visitor)
    }

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let float = self.float(&visitor)?;
        if float.is_finite() && (float as f32).is_infinite() {
            return Err(Error::custom("the number is too large for an f32"));
        }
        visitor.visit_f32(float as f32)
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let float = self.float(&visitor)?;
        visitor.visit_f64(float)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.note(PortType::None);
        if matches!(self.0, Value::None) { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.0 {
            Value::Bytes(bytes) | Value::ByteArray(bytes) => {
                SeqDeserializer::new(bytes.iter().copied()).deserialize_any(visitor)
            }
            Value::List(_) | Value::Tuple(_) | Value::Set(_) | Value::FrozenSet(_) | Value::Iterator(..) => {
                self.deserialize_any(visitor)
            }
            other => {
                probe::note(other, Asked::List);
                Err(mismatch(other, &visitor))
            }
        }
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value, Error> {
        probe::note(self.0, Asked::Tuple(length));
        match self.0 {
            Value::Set(_) | Value::FrozenSet(_) | Value::Variable(_) => Err(mismatch(self.0, &visitor)),
            _ => self.deserialize_seq(visitor),
        }
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: Name,
        n: usize,
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.deserialize_tuple(n, visitor)
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, name: Name, visitor: V) -> Result<V::Value, Error> {
        self.note(PortType::Unknown);
        match self.0 {
            Value::Object(object) if object.class == name => visitor.visit_unit(),
            other => Err(mismatch(other, &visitor)),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: Name, visitor: V) -> Result<V::Value, Error> {
        match name {
            _ if name.starts_with(VALUE) => visitor.visit_bytes(&self.plain_json(name)?),
            AS_IT_IS => {
                PASSING.set(Some(self.1.clone()));
                visitor.visit_unit()
            }
            PAIRS if let Value::Dict(pairs) = self.0 => visitor.visit_newtype_struct(entries(pairs)),
            PAIRS => {
                probe::note(self.0, Asked::Dict);
                visitor.visit_newtype_struct(self)
            }
            _ => visitor.visit_newtype_struct(self),
        }
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: Name,
        fields: &'static [Name],
        visitor: V,
    ) -> Result<V::Value, Error> {
        probe::note(self.0, Asked::Record(fields));
        match self.0 {
            Value::Object(object)
                if let (true, State::Fields(fields)) = (object.class == name, &object.state) =>
            {
                let fields = fields.iter().map(|(name, value)| (name.as_str(), Reader::new(value)));
                MapDeserializer::new(fields).deserialize_any(visitor)
            }
            other => self.only_if(matches!(other, Value::Dict(_)), visitor),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: Name,
        _: &'static [Name],
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.note(PortType::Unknown);
        match self.0 {
            Value::Str(Text::Unicode(variant)) => visitor.visit_enum(variant.as_str().into_deserializer()),
            Value::Dict(pairs) if pairs.len() == 1 => {
                visitor.visit_enum(MapAccessDeserializer::new(entries(pairs)))
            }
            Value::Object(object) if let State::Member(variant, _) = &object.state => {
                visitor.visit_enum(variant.as_str().into_deserializer())
            }
            Value::Object(object) if let State::Fields(fields) = &object.state => {
                let fields = fields.iter().map(|(name, value)| (name.as_str(), Reader::new(value)));
                let variant = (object.class.as_str(), MapDeserializer::new(fields));
                visitor.visit_enum(MapAccessDeserializer::new(MapDeserializer::new([variant].into_iter())))
            }
            other => Err(mismatch(other, &visitor)),
        }
    }

    /// A struct asks for this to skip a key that it has no field for. The oracle may have used that key.
    fn deserialize_ignored_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Error> {
        Err(Error::custom("it has a key that the Rust type would ignore"))
    }
}
