//! Operators and built-in functions on a port's objects, by their special methods.

use super::call::{Call, Layout};
use super::evaluate::Case;
use super::names::Members;
use super::objects::{self, is_handle};
use super::operands::Operands;
use super::plain::on_plain_values;
use super::raise::{Cause, Raise};
use super::recipes::instance_of_subclass;
use crate::value::{Operator, Value};

pub(super) const COMPARISONS: [&str; 6] = ["__eq__", "__ne__", "__lt__", "__le__", "__gt__", "__ge__"];

/// Each special method that another can stand in for, and that other one.
const IMPLIED: [(&str, &str); 7] = [
    ("__ne__", "__eq__"),
    ("__str__", "__repr__"),
    ("__bool__", "__len__"),
    ("__lt__", "__gt__"),
    ("__gt__", "__lt__"),
    ("__le__", "__ge__"),
    ("__ge__", "__le__"),
];

/// The special methods that a class has by way of others.
pub(super) fn implied(members: &Members) -> impl Iterator<Item = String> {
    let is_had = |(_, source): &(&str, &str)| members.methods.contains_key(*source);
    IMPLIED.into_iter().filter(is_had).map(|(name, _)| name.to_owned())
}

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
        if let (Some(reflected), [left, right]) = (reflection(operator), values.as_slice()) {
            if let Some(result) = self.binary(operator, [(&name, left, right), (&reflected, right, left)])? {
                return Ok(result);
            }
        } else if let Some((members, method)) = members.and_then(|own| Some((own, own.methods.get(&name)?))) {
            return match operator {
                Operator::Call => {
                    self.call(method, ("call", self.signature_of(members, &name)), true, operands)
                }
                _ => finish(operator, self.send(method, &name, values)?),
            };
        }
        if members.is_none()
            && let Some(result) = self.look_up(operator, values)?
        {
            return Ok(result);
        }
        let has_equality = |value| {
            Ok::<_, Raise>(self.members(value)?.is_some_and(|own| own.methods.contains_key("__eq__")))
        };
        if operator == Operator::Ne && (has_equality(&values[0])? || has_equality(&values[1])?) {
            return self.apply(Operator::Eq, operands).and_then(negate);
        }
        let has = |name| members.is_some_and(|members| members.methods.contains_key(name));
        match (operator, members) {
            (Operator::Not, _) => self.apply(Operator::Bool, operands).and_then(negate),
            (Operator::Call, None) if let Some(instance) = instance_of_subclass(values) => Ok(instance),
            (Operator::Is, _) if is_handle(&values[0]) && values[0] == values[1] => Ok(Value::Bool(true)),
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
                Err(Raise::unanswered(
                    values,
                    format!("a Rust port cannot work out `{word}` for this {types}"),
                ))
            }),
            (_, Some(members)) => Err(members.lacks(&name)),
        }
    }

    /// Tries the left operand's method and then the right one's, each with its name and its two arguments. As in
    /// Python, a method that does not take the other operand leaves the answer to the next. `None` if there is none.
    fn binary(
        &mut self,
        operator: Operator,
        tries: [(&str, &Value, &Value); 2],
    ) -> Result<Option<Value>, Raise> {
        let mut misfit = None;
        for (name, own, other) in tries {
            let Some(members) = self.members(own)? else { continue };
            let Some(method) = members.methods.get(name) else { continue };
            let other = converted(members, name, own, other);
            match other
                .and_then(|other| self.send(method, name, &[own.clone(), other]))
                .map_err(|raise| *raise.0)
            {
                Ok(result) => return Ok(Some(result)),
                Err(Cause::Misfit(why)) => _ = misfit.get_or_insert(why),
                Err(cause) => return Err(Raise(Box::new(cause))),
            }
        }
        match (misfit, operator) {
            (None, _) => Ok(None),
            // What neither takes is unequal. That is only a guess at the oracle's answer, so the misfit is kept.
            (Some(why), Operator::Eq | Operator::Ne) => {
                self.misfit.get_or_insert(why);
                Ok(Some(Value::Bool(operator == Operator::Ne)))
            }
            (Some(why), _) => Err(Raise::misfit(why)),
        }
    }
}

/// The other operand of a comparison as an object of the class, if the class has a way to make one.
fn converted(members: &Members, method: &str, own: &Value, other: &Value) -> Result<Value, Raise> {
    let is_due = COMPARISONS.contains(&method) && objects::type_of(own) != objects::type_of(other);
    let Some(conversion) = members.conversion.as_ref().filter(|_| is_due) else { return Ok(other.clone()) };
    conversion.call(&mut Call::new(method, std::slice::from_ref(other), false, &Layout::of(1)))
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
