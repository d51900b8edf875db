//! The rules of Python's standard types: which values exist, and the one form that each has.
//!
//! The notation's reader and the wire's both build values through these, so each accepts what the other does.
//! No message quotes the value, because its case may be hidden.

mod calendar;
mod decimal;
mod number;

pub(super) use decimal::{Decimal, Form};
pub(crate) use number::nearest_float;
pub(super) use number::{Ratio, decimal_digits, float_repr, parse_integer};

use super::{ExceptionClass, MAX_DEPTH, MAX_ITEMS, MAX_SIZE, State, Value};

pub(crate) fn too_deep() -> String {
    format!("it is nested more than {MAX_DEPTH} deep")
}

pub(crate) fn too_large() -> String {
    format!("it is larger than {} MiB", MAX_SIZE >> 20)
}

pub(super) fn iterator(items: Vec<Value>, raised: Option<ExceptionClass>) -> Result<Value, String> {
    if items.len() > MAX_ITEMS {
        return Err(format!("an iterator has more than {MAX_ITEMS} items"));
    }
    Ok(Value::Iterator(items, raised))
}

impl State {
    /// The state of an object with these attributes, which are put in order of name.
    pub fn from_attributes(mut attributes: Vec<(String, Value)>) -> Self {
        attributes.sort_by(|(one, _), (other, _)| one.cmp(other));
        Self::Attributes(attributes)
    }
}
