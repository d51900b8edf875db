//! Operators and built-in functions: on a port's objects by their methods, and on plain values where that is
//! simple. Anything else abstains, so that Tribunal never answers for the port with a guess.

use std::cmp::Ordering;

use super::Raise;
use super::evaluate::{Case, Operands};
use super::to_value::string;
use crate::value::{Operator, Text, Value};

/// The operator's name on the wire, which is also the middle of its method's name.
fn word(operator: Operator) -> String {
    format!("{operator:?}").to_lowercase()
}

/// The method that Python tries on the right operand, if the left one has none.
fn reflection(operator: Operator) -> Option<String> {
    use Operator::*;
    Some(match operator {
        Lt => "__gt__".to_owned(),
        Le => "__ge__".to_owned(),
        Gt => "__lt__".to_owned(),
        Ge => "__le__".to_owned(),
        Eq | Ne => format!("__{}__", word(operator)),
        Add | Sub | Mul | MatMul | TrueDiv | FloorDiv | Mod | Pow | And | Or | Xor | LShift | RShift => {
            format!("__r{}__", word(operator))
        }
        _ => return None,
    })
}

impl Case<'_> {
    pub(super) fn apply(&mut self, operator: Operator, operands: Operands) -> Result<Value, Raise> {
        let values = &operands.values;
        let name = match operator {
            Operator::List => "__iter__".to_owned(),
            _ => format!("__{}__", word(operator)),
        };
        let members = self.members(&values[0])?;
        if let Some(method) = members.and_then(|members| members.methods.get(&name)) {
            return match operator {
                Operator::Call => self.call(method, "call", true, operands),
                _ => finish(operator, self.send(method, &name, values)?),
            };
        }
        if let (Some(name), [left, right]) = (reflection(operator), values.as_slice())
            && let Some(method) = self.members(right)?.and_then(|members| members.methods.get(&name))
        {
            return self.send(method, &name, &[right.clone(), left.clone()]);
        }
        let has = |name| members.is_some_and(|members| members.methods.contains_key(name));
        match (operator, members) {
            (Operator::Not, _) => self.apply(Operator::Bool, operands).and_then(negate),
            (Operator::Ne, _) if has("__eq__") => self.apply(Operator::Eq, operands).and_then(negate),
            (Operator::Str, _) if has("__repr__") => self.apply(Operator::Repr, operands),
            (Operator::Bool, _) if has("__len__") => {
                self.apply(Operator::Len, operands).map(|length| Value::Bool(length != Value::Int(0.into())))
            }
            (Operator::SetAttr, Some(members)) => {
                let name = values[1].as_str().unwrap_or_default();
                let missing = || members.lacks(&format!("{name} that can be assigned to"));
                let setter = members.setters.get(name).ok_or_else(missing)?;
                self.send(setter, name, &[values[0].clone(), values[2].clone()]).map(|_| Value::None)
            }
            (Operator::Is, _) | (_, None) => on_plain_values(operator, values).unwrap_or_else(|| {
                let types: Vec<_> = values.iter().map(Value::type_name).collect();
                let (word, types) = (word(operator), types.join(" and "));
                Err(Raise::not_ported(format!("a Rust port cannot work out `{word}` for this {types}")))
            }),
            (_, Some(members)) => Err(members.lacks(&name)),
        }
    }
}

/// What an operator gives, from what its method returned.
fn finish(operator: Operator, result: Value) -> Result<Value, Raise> {
    match (operator, result) {
        (Operator::SetItem | Operator::DelItem, _) => Ok(Value::None),
        (Operator::List, Value::List(items) | Value::Iterator(items, None)) => Ok(Value::List(items)),
        (Operator::List, _) => Err(Raise::unencodable("`__iter__` must return a sequence")),
        (Operator::Len, result) if !matches!(result, Value::Int(_)) => {
            Err(Raise::unencodable("`__len__` must return an integer"))
        }
        (_, result) => Ok(result),
    }
}

fn negate(value: Value) -> Result<Value, Raise> {
    match value {
        Value::Bool(value) => Ok(Value::Bool(!value)),
        _ => Err(Raise::unencodable("`__bool__` and `__eq__` must return a bool")),
    }
}

/// Python's answer, where it is simple.
fn on_plain_values(operator: Operator, operands: &[Value]) -> Option<Result<Value, Raise>> {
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
        (List, [Value::List(items) | Value::Tuple(items)]) => Value::List(items.clone()),
        (List, [Value::Dict(entries)]) => Value::List(entries.iter().map(|(key, _)| key.clone()).collect()),
        (List, [Value::Iterator(items, None)]) => Value::List(items.clone()),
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
        _ => return None,
    }))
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
        let orders: Vec<_> = entries.iter().map(|(it, _)| order(it, key)).collect::<Option<_>>()?;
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
