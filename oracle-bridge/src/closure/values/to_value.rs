//! Turns any serde value into a [`Value`].

use std::cell::Cell;

use serde::de::value::Error;
use serde::ser::{self, Error as _, Serialize, Serializer};

use super::Raise;
use super::holders::HANDLE;
use super::wrappers::{DICT, FROZEN_SET, ITERATOR, PAIRS, SET, TUPLE, VALUE};
use crate::value::standard::{too_deep, too_large};
use crate::value::{Float, MAX_DEPTH, MAX_SIZE, Object, State, Text, Value};

/// A `Result` that is the whole value is not data: its `Err` is an exception with no class.
pub(super) fn to_value<T: Serialize + ?Sized>(value: &T) -> Result<Value, Raise> {
    let (size, is_error) = (&Cell::new(0), &Cell::new(false));
    let writer = Writer { depth: 0, are_structs_dicts: false, size, is_error };
    let value = value.serialize(writer).map_err(Raise::unencodable)?;
    match value {
        Value::Str(Text::Unicode(message)) if is_error.get() => Err(Raise::classless(message)),
        _ if is_error.get() => Err(Raise::classless(value)),
        _ => Ok(value),
    }
}

pub(super) fn string(text: impl Into<String>) -> Value {
    Value::Str(Text::Unicode(text.into()))
}

fn entry(pair: Value) -> Result<(Value, Value), Error> {
    let items = if let Value::Tuple(items) = pair { items } else { Vec::new() };
    <[Value; 2]>::try_from(items).map(Into::into).map_err(|_| Error::custom("an item of a `Dict` is no pair"))
}

#[derive(Clone, Copy)]
struct Writer<'a> {
    depth: usize,
    are_structs_dicts: bool,
    /// No more than the bytes that the wire needs for what has been written so far.
    size: &'a Cell<usize>,
    /// Whether the whole value has turned out to be an `Err`.
    is_error: &'a Cell<bool>,
}

impl<'a> Writer<'a> {
    fn count(self, bytes: usize) -> Result<(), Error> {
        self.size.set(self.size.get() + bytes);
        if self.size.get() > MAX_SIZE {
            return Err(Error::custom(too_large()));
        }
        Ok(())
    }

    fn open(self, shape: Shape) -> Result<Container<'a>, Error> {
        if self.depth == MAX_DEPTH {
            return Err(Error::custom(too_deep()));
        }
        let writer = Self { depth: self.depth + 1, ..self };
        Ok(Container { writer, shape, items: Vec::new(), names: Vec::new() })
    }
}

type Name = &'static str;

macro_rules! integers {
    ($($method:ident($type:ty))*) => {
        $(fn $method(self, value: $type) -> Result<Value, Error> { Ok(Value::Int(value.into())) })*
    };
}

impl<'a> Serializer for Writer<'a> {
    type Ok = Value;
    type Error = Error;
    type SerializeSeq = Container<'a>;
    type SerializeTuple = Container<'a>;
    type SerializeTupleStruct = Container<'a>;
    type SerializeTupleVariant = Container<'a>;
    type SerializeMap = Container<'a>;
    type SerializeStruct = Container<'a>;
    type SerializeStructVariant = Container<'a>;

    integers! {
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64) serialize_i128(i128)
        serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64) serialize_u128(u128)
    }

    fn serialize_bool(self, value: bool) -> Result<Value, Error> {
        Ok(Value::Bool(value))
    }

    fn serialize_f32(self, value: f32) -> Result<Value, Error> {
        self.serialize_f64(value.into())
    }

    fn serialize_f64(self, value: f64) -> Result<Value, Error> {
        Ok(Value::Float(Float(value)))
    }

    fn serialize_char(self, value: char) -> Result<Value, Error> {
        Ok(string(value))
    }

    fn serialize_str(self, value: &str) -> Result<Value, Error> {
        self.count(value.len()).map(|()| string(value))
    }

    fn serialize_bytes(self, value: &[u8]) -> Result<Value, Error> {
        self.count(value.len()).map(|()| Value::Bytes(value.to_vec()))
    }

    fn serialize_none(self) -> Result<Value, Error> {
        Ok(Value::None)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<Value, Error> {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Result<Value, Error> {
        Ok(Value::None)
    }

    fn serialize_unit_struct(self, name: Name) -> Result<Value, Error> {
        self.open(Shape::Struct(name))?.finish()
    }

    fn serialize_unit_variant(self, _: Name, _: u32, variant: Name) -> Result<Value, Error> {
        self.serialize_str(variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: Name, value: &T) -> Result<Value, Error> {
        let are_structs_dicts = self.are_structs_dicts || matches!(name, DICT | PAIRS);
        match (name, value.serialize(Self { are_structs_dicts, ..self })?) {
            (VALUE, Value::Str(Text::Unicode(json))) => {
                Value::from_json(json.as_bytes()).map_err(Error::custom)
            }
            (HANDLE, Value::Str(Text::Unicode(name))) => Ok(Value::Variable(name)),
            (PAIRS, Value::List(pairs) | Value::Tuple(pairs)) => {
                pairs.into_iter().map(entry).collect::<Result<_, _>>().map(Value::Dict)
            }
            (TUPLE, Value::List(items) | Value::Tuple(items)) => Ok(Value::Tuple(items)),
            (SET, Value::List(items) | Value::Tuple(items)) => Ok(Value::Set(items)),
            (FROZEN_SET, Value::List(items) | Value::Tuple(items)) => Ok(Value::FrozenSet(items)),
            (ITERATOR, Value::List(items) | Value::Tuple(items)) => Ok(Value::Iterator(items, None)),
            (TUPLE | SET | FROZEN_SET | ITERATOR, _) => {
                Err(Error::custom("`Tuple`, `Set`, `FrozenSet` and `Iter` must each hold a sequence"))
            }
            (_, inner) => Ok(inner),
        }
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        name: Name,
        _: u32,
        variant: Name,
        value: &T,
    ) -> Result<Value, Error> {
        if let (0, "Result", "Ok" | "Err") = (self.depth, name, variant) {
            self.is_error.set(self.is_error.get() || variant == "Err");
            return value.serialize(self);
        }
        let mut map = self.open(Shape::Map)?;
        map.push(variant)?;
        map.push(value)?;
        map.finish()
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Container<'a>, Error> {
        self.open(Shape::List)
    }

    fn serialize_tuple(self, _: usize) -> Result<Container<'a>, Error> {
        self.open(Shape::Tuple)
    }

    fn serialize_tuple_struct(self, _: Name, _: usize) -> Result<Container<'a>, Error> {
        self.open(Shape::Tuple)
    }

    fn serialize_tuple_variant(self, _: Name, _: u32, name: Name, _: usize) -> Result<Container<'a>, Error> {
        self.open(Shape::TupleVariant(name))
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Container<'a>, Error> {
        self.open(Shape::Map)
    }

    fn serialize_struct(self, name: Name, _: usize) -> Result<Container<'a>, Error> {
        self.open(Shape::Struct(name))
    }

    fn serialize_struct_variant(self, _: Name, _: u32, name: Name, _: usize) -> Result<Container<'a>, Error> {
        self.open(Shape::StructVariant(name))
    }
}

enum Shape {
    List,
    Tuple,
    TupleVariant(Name),
    /// Its items are keys and values in turn.
    Map,
    Struct(Name),
    StructVariant(Name),
}

struct Container<'a> {
    writer: Writer<'a>,
    shape: Shape,
    items: Vec<Value>,
    /// The name of each item, if they are fields.
    names: Vec<Name>,
}

impl Container<'_> {
    fn push<T: Serialize + ?Sized>(&mut self, item: &T) -> Result<(), Error> {
        // An item takes at least one character, and a comma or a bracket after it.
        self.writer.count(2)?;
        self.items.push(item.serialize(self.writer)?);
        Ok(())
    }

    fn finish(self) -> Result<Value, Error> {
        let Self { writer, shape, items, names } = self;
        let tagged = |variant, inner| Value::Dict(vec![(string(variant), inner)]);
        let dict = |items| Value::Dict(names.iter().map(|&name| string(name)).zip(items).collect());
        Ok(match shape {
            Shape::List => Value::List(items),
            Shape::Tuple => Value::Tuple(items),
            Shape::TupleVariant(variant) => tagged(variant, Value::Tuple(items)),
            Shape::Map if items.len() % 2 == 1 => return Err(Error::custom("a map has a key with no value")),
            Shape::Map => {
                let mut items = items.into_iter();
                Value::Dict(std::iter::from_fn(|| items.next().zip(items.next())).collect())
            }
            Shape::Struct(_) if writer.are_structs_dicts => dict(items),
            Shape::StructVariant(variant) if writer.are_structs_dicts => tagged(variant, dict(items)),
            Shape::Struct(class) | Shape::StructVariant(class) => {
                let fields = names.iter().map(|&name| name.to_owned()).zip(items).collect();
                Value::Object(Box::new(Object { class: class.to_owned(), state: State::Fields(fields) }))
            }
        })
    }
}

macro_rules! containers {
    ($($container:ident { $($method:ident($($name:ident)?))* })*) => {$(
        impl ser::$container for Container<'_> {
            type Ok = Value;
            type Error = Error;

            $(fn $method<T: Serialize + ?Sized>(&mut self, $($name: Name,)? item: &T) -> Result<(), Error> {
                $(self.names.push($name);)?
                self.push(item)
            })*

            fn end(self) -> Result<Value, Error> {
                self.finish()
            }
        }
    )*};
}

containers! {
    SerializeSeq { serialize_element() }
    SerializeTuple { serialize_element() }
    SerializeTupleStruct { serialize_field() }
    SerializeTupleVariant { serialize_field() }
    SerializeMap { serialize_key() serialize_value() }
    SerializeStruct { serialize_field(name) }
    SerializeStructVariant { serialize_field(name) }
}
