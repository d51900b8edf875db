//! Turns a [`Value`] into any serde type that it fits.

use serde::de::value::{Error, MapAccessDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{DeserializeOwned, Deserializer, Error as _, Expected, IntoDeserializer, Visitor};

use super::objects::holds_handle;
use super::wrappers::VALUE;
use crate::value::standard::nearest_float;
use crate::value::{State, Text, Value};

pub(super) fn from_value<T: DeserializeOwned>(value: &Value) -> Result<T, String> {
    T::deserialize(Reader(value)).map_err(|error| error.to_string())
}

pub(super) fn mismatch(found: &Value, expected: &dyn Expected) -> Error {
    Error::custom(format!("expected {expected}, found {}", found.type_name()))
}

#[derive(Clone, Copy)]
struct Reader<'a>(&'a Value);

impl<'de> Reader<'de> {
    /// Reads the value if it `fits`. Serde's own types take more than they should, such as bytes for a string.
    fn only_if<V: Visitor<'de>>(self, fits: bool, visitor: V) -> Result<V::Value, Error> {
        if fits { self.deserialize_any(visitor) } else { Err(mismatch(self.0, &visitor)) }
    }

    fn float(self, expected: &dyn Expected) -> Result<f64, Error> {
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
    MapDeserializer::new(pairs.iter().map(|(key, value)| (Reader(key), Reader(value))))
}

impl<'de> IntoDeserializer<'de> for Reader<'de> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

macro_rules! only {
    ($($pattern:pat => $($method:ident)*;)*) => {
        $($(fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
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
                SeqDeserializer::new(items.iter().map(Reader)).deserialize_any(visitor)
            }
            Value::Dict(pairs) => entries(pairs).deserialize_any(visitor),
            other => Err(mismatch(other, &visitor)),
        }
    }

    only! {
        Value::None => deserialize_unit;
        Value::Bool(_) => deserialize_bool;
        Value::Int(_) => deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128
            deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128;
        Value::Str(_) => deserialize_char deserialize_str deserialize_string deserialize_identifier;
        Value::Bytes(_) | Value::ByteArray(_) => deserialize_bytes deserialize_byte_buf;
        Value::Dict(_) => deserialize_map;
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
            other => Err(mismatch(other, &visitor)),
        }
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, Error> {
        match self.0 {
            Value::Set(_) | Value::FrozenSet(_) => Err(mismatch(self.0, &visitor)),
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
        match self.0 {
            Value::Object(object) if object.class == name => visitor.visit_unit(),
            other => Err(mismatch(other, &visitor)),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: Name, visitor: V) -> Result<V::Value, Error> {
        match name {
            VALUE if holds_handle(self.0) => Err(Error::custom("expected plain data, found an object")),
            VALUE => visitor.visit_bytes(&self.0.to_json()),
            _ => visitor.visit_newtype_struct(self),
        }
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: Name,
        _: &'static [Name],
        visitor: V,
    ) -> Result<V::Value, Error> {
        match self.0 {
            Value::Object(object)
                if let (true, State::Fields(fields)) = (object.class == name, &object.state) =>
            {
                let fields = fields.iter().map(|(name, value)| (name.as_str(), Reader(value)));
                MapDeserializer::new(fields).deserialize_any(visitor)
            }
            _ => self.deserialize_map(visitor),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: Name,
        _: &'static [Name],
        visitor: V,
    ) -> Result<V::Value, Error> {
        match self.0 {
            Value::Str(Text::Unicode(variant)) => visitor.visit_enum(variant.as_str().into_deserializer()),
            Value::Dict(pairs) if pairs.len() == 1 => {
                visitor.visit_enum(MapAccessDeserializer::new(entries(pairs)))
            }
            Value::Object(object) if let State::Member(variant, _) = &object.state => {
                visitor.visit_enum(variant.as_str().into_deserializer())
            }
            Value::Object(object) if let State::Fields(fields) = &object.state => {
                let fields = fields.iter().map(|(name, value)| (name.as_str(), Reader(value)));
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
