//! The type of a port's parameter, and which arguments it has no room for.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::value::{BigInt, Recipe, Text, Value};

/// What one parameter of a port takes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum PortType {
    /// Nothing is said of it.
    Unknown,
    /// Any value that is not made by a recipe.
    Plain,
    /// `None`
    None,
    /// `bool`
    Bool,
    /// An `int` of any size.
    Int,
    /// An `int` that fits so many bits, of which one is its sign.
    Signed(u64),
    /// An `int` that is not negative, and fits so many bits.
    Unsigned(u64),
    /// A `float` or an `int`.
    Float,
    /// A `str` with no surrogate.
    Unicode,
    /// Any `str`.
    Str,
    /// `bytes` or a `bytearray`.
    Bytes,
    /// One of `pathlib`'s paths.
    Path,
    /// A file in memory.
    File,
    /// An object of one of the port's classes.
    Object,
    /// Any iterable but a `str` or a `dict`, with items of this type.
    List(Box<PortType>),
    /// A tuple or a list of this length.
    Tuple(Vec<PortType>),
    /// A mapping: its keys and its values.
    Dict(Box<PortType>, Box<PortType>),
    /// A mapping with no other keys than these.
    Record(BTreeMap<String, PortType>),
    /// Any of these.
    Union(Vec<PortType>),
    /// `*args`, with the type of each.
    Rest(Box<PortType>),
    /// `**kwargs`, with the type of the whole mapping.
    Keywords(Box<PortType>),
}

/// Why a [`PortType`] has no room for a value. Of several reasons, the least is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Misfit {
    /// It holds an integer that needs more bits than this, its sign aside.
    Wide(u64),
    /// It holds a negative integer.
    Negative,
    /// It holds text with a lone surrogate.
    Surrogate,
    /// It holds a recipe where only plain values will do.
    Recipe,
    /// Something inside it is of another type.
    Part,
    /// It is itself of another type.
    Type,
}

impl PortType {
    /// Why it has no room for an argument as a case spells it. What is yet to be worked out is taken to fit.
    pub fn misfit(&self, value: &Value) -> Option<Misfit> {
        match (self, value) {
            (Self::Unknown, _) | (_, Value::Variable(_) | Value::Operation(_)) => None,
            (Self::Union(members), _) => {
                let misfits: Option<Vec<_>> = members.iter().map(|member| member.misfit(value)).collect();
                misfits?.into_iter().min()
            }
            (Self::Plain, _) => value.walk().any(|part| part.as_recipe().is_some()).then_some(Misfit::Recipe),
            (_, Value::Recipe(recipe)) => self.misfit_of_recipe(recipe),
            (Self::Signed(bits), Value::Int(int)) => too_wide(int, bits.saturating_sub(1)),
            (Self::Unsigned(_), Value::Int(int)) if *int < BigInt::ZERO => Some(Misfit::Negative),
            (Self::Unsigned(bits), Value::Int(int)) => too_wide(int, *bits),
            (Self::Unicode, Value::Str(Text::CodePoints(_))) => Some(Misfit::Surrogate),
            (Self::None, Value::None)
            | (Self::Bool, Value::Bool(_))
            | (Self::Int | Self::Float, Value::Int(_))
            | (Self::Float, Value::Float(_))
            | (Self::Unicode | Self::Str, Value::Str(_))
            | (Self::Bytes, Value::Bytes(_) | Value::ByteArray(_)) => None,
            (Self::List(item), Value::Bytes(bytes) | Value::ByteArray(bytes)) => {
                let greatest = bytes.iter().max().map(|&byte| Value::Int(byte.into()));
                among(greatest.iter().map(|byte| (&**item, byte)))
            }
            (
                Self::List(item),
                Value::List(items) | Value::Tuple(items) | Value::Set(items) | Value::FrozenSet(items),
            ) => among(items.iter().map(|value| (&**item, value))),
            (Self::Tuple(types), Value::List(items) | Value::Tuple(items)) if types.len() == items.len() => {
                among(types.iter().zip(items))
            }
            (Self::Tuple(_), Value::List(_) | Value::Tuple(_)) => Some(Misfit::Part),
            (Self::Dict(key, item), Value::Dict(entries)) => {
                among(entries.iter().flat_map(|(name, value)| [(&**key, name), (&**item, value)]))
            }
            (Self::Record(fields), Value::Dict(entries)) => {
                let field = |(key, value)| Some((fields.get(Value::as_str(key)?)?, value));
                let parts: Option<Vec<_>> = entries.iter().map(|(key, value)| field((key, value))).collect();
                parts.map_or(Some(Misfit::Part), |parts| among(parts.into_iter()))
            }
            _ => Some(Misfit::Type),
        }
    }

    fn misfit_of_recipe(&self, recipe: &Recipe) -> Option<Misfit> {
        let Recipe::Call(name, arguments) = recipe else { return Some(Misfit::Type) };
        let unless = |fits: bool| (!fits).then_some(Misfit::Type);
        match (*name, &arguments.positional[..]) {
            ("io.BytesIO" | "io.StringIO", _) => unless(*self == Self::File),
            ("range", _) => self.misfit(&Value::List(arguments.positional.clone())),
            _ if name.starts_with("pathlib.") => unless(*self == Self::Path),
            ("iter" | "types.MappingProxyType", [inner]) => self.misfit(inner),
            (_, [.., inner]) if name.starts_with("collections.") => self.misfit(inner),
            _ => None,
        }
    }
}

fn too_wide(int: &BigInt, most: u64) -> Option<Misfit> {
    // The least integer of a width is one further from zero than the greatest.
    let bits = if *int < BigInt::ZERO { (int + 1u8).bits() } else { int.bits() };
    (bits > most).then_some(Misfit::Wide(most))
}

/// Why a container does not fit, given each of its parts with the type that is wanted there.
fn among<'v>(parts: impl Iterator<Item = (&'v PortType, &'v Value)>) -> Option<Misfit> {
    parts.filter_map(|(wanted, part)| wanted.misfit(part)).max().map(|misfit| misfit.min(Misfit::Part))
}
