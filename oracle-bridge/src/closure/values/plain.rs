//! Operators on plain values, where Python's answer is simple. Anything else is left unanswered, so that Tribunal
//! never answers for the port with a guess.

use std::cmp::Ordering;

use super::Raise;
use super::recipes::items;
use super::to_value::string;
use crate::value::{BigInt, MAX_ITEMS, Operator, Text, Value};

/// The most bits that arithmetic gives an integer here.
const MAX_BITS: u64 = 1 << 16;

/// Python's answer, where it is simple.
pub(super) fn on_plain_values(operator: Operator, operands: &[Value]) -> Option<Result<Value, Raise>> {
    use Operator::*;
    Some(Ok(match (operator, operands) {
        (GetItem, [container, key]) => return item(container, key),
        (Len, [value]) => Value::Int(length(value)?.into()),
        (Bool, [Value::None]) => Value::Bool(false),
        (Bool, [value @ Value::Bool(_)]) | (Str, [value @ Value::Str(_)]) => value.clone(),
        (Bool, [Value::Int(int)]) => Value::Bool(int.bits() > 0),
        (Bool, [Value::Float(float)]) => Value::Bool(float.0 != 0.0),
        (Bool, [value]) => Value::Bool(length(value)? > 0),
        (Str | Repr, [Value::Int(int)]) => string(int.to_string()),
        (List, [iterable]) => Value::List(items(iterable)?),
        (
            Is,
            [one @ (Value::None | Value::Bool(_)), other] | [other, one @ (Value::None | Value::Bool(_))],
        ) => Value::Bool(one == other),
        (Lt, [left, right]) => Value::Bool(order(left, right)?.is_lt()),
        (Le, [left, right]) => Value::Bool(order(left, right)?.is_le()),
        (Gt, [left, right]) => Value::Bool(order(left, right)?.is_gt()),
        (Ge, [left, right]) => Value::Bool(order(left, right)?.is_ge()),
        (Eq, [left, right]) => Value::Bool(order(left, right)?.is_eq()),
        (Ne, [left, right]) => Value::Bool(order(left, right)?.is_ne()),
        (Neg, [Value::Int(int)]) => Value::Int(-int),
        (_, [Value::Int(left), Value::Int(right)]) => Value::Int(arithmetic(operator, left, right)?),
        (Mul, [sequence, Value::Int(count)] | [Value::Int(count), sequence]) => repeated(sequence, count)?,
        _ => return None,
    }))
}

/// What cases use to spell a large number, as in `2**63 - 1`.
fn arithmetic(operator: Operator, left: &BigInt, right: &BigInt) -> Option<BigInt> {
    let small = || u32::try_from(right).ok();
    Some(match operator {
        Operator::Add => left + right,
        Operator::Sub => left - right,
        Operator::Mul if left.bits() + right.bits() <= MAX_BITS => left * right,
        Operator::Pow => left.pow(small().filter(|power| left.bits() * u64::from(*power) <= MAX_BITS)?),
        Operator::LShift => left << small().filter(|shift| u64::from(*shift) <= MAX_BITS)?,
        _ => return None,
    })
}

/// What cases use to spell a long text, as in `'a' * 100`. Python would share the items of a list.
fn repeated(sequence: &Value, count: &BigInt) -> Option<Value> {
    let count = usize::try_from(count).ok()?;
    length(sequence)?.max(1).checked_mul(count).filter(|total| *total <= MAX_ITEMS)?;
    match sequence {
        Value::Str(Text::Unicode(text)) => Some(string(text.repeat(count))),
        Value::Bytes(bytes) => Some(Value::Bytes(bytes.repeat(count))),
        _ => None,
    }
}

fn length(value: &Value) -> Option<usize> {
    Some(match value {
        Value::Str(text) => text.code_points().count(),
        Value::Bytes(bytes) | Value::ByteArray(bytes) => bytes.len(),
        Value::List(items) | Value::Tuple(items) | Value::Set(items) | Value::FrozenSet(items) => items.len(),
        Value::Dict(entries) => entries.len(),
        _ => return None,
    })
}

/// The order of two scalars of one type.
fn order(left: &Value, right: &Value) -> Option<Ordering> {
    match (left, right) {
        (Value::Bool(left), Value::Bool(right)) => Some(left.cmp(right)),
        (Value::Int(left), Value::Int(right)) => Some(left.cmp(right)),
        (Value::Float(left), Value::Float(right)) => left.0.partial_cmp(&right.0),
        (Value::Str(left), Value::Str(right)) => Some(left.code_points().cmp(right.code_points())),
        (Value::Bytes(left), Value::Bytes(right)) => Some(left.cmp(right)),
        _ => None,
    }
}

fn item(container: &Value, key: &Value) -> Option<Result<Value, Raise>> {
    let missing = |class| Raise::subclass(class, &["LookupError"], "there is no such item");
    if let Value::Dict(entries) = container {
        // Keys of different types can be equal, as 1 and 1.0 are, so each one must be comparable.
        let orders: Vec<_> = entries.iter().map(|(own, _)| order(own, key)).collect::<Option<_>>()?;
        order(key, key)?;
        let found = orders.iter().position(|order| order.is_eq());
        return Some(found.map(|index| entries[index].1.clone()).ok_or_else(|| missing("KeyError")));
    }
    let Value::Int(index) = key else { return None };
    let (index, length) = (isize::try_from(index).ok()?, length(container)?);
    let index = if index < 0 { length.checked_add_signed(index).unwrap_or(length) } else { index as usize };
    let found = match container {
        Value::List(items) | Value::Tuple(items) => items.get(index).cloned(),
        Value::Bytes(bytes) | Value::ByteArray(bytes) => {
            bytes.get(index).map(|&byte| Value::Int(byte.into()))
        }
        Value::Str(Text::Unicode(text)) => text.chars().nth(index).map(string),
        _ => return None,
    };
    Some(found.ok_or_else(|| missing("IndexError")))
}
