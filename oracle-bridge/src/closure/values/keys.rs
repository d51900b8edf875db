//! Sets, the keys of dicts and `in`, where what a port gives decides which items are equal.

use super::evaluate::Case;
use super::objects::{holds_handle, is_handle};
use super::operands::Operands;
use super::{Raise, made};
use crate::value::{Operator, Value};

fn unknown() -> Raise {
    Raise::out_of_reach("a Rust port cannot work out whether these two items are equal")
}

impl Case<'_> {
    /// Leaves one of each group of equal items in every set and dict in the value, as Python does in making them.
    pub(super) fn merge_keys(&mut self, value: &mut Value) -> Result<(), Raise> {
        value.children_mut().into_iter().try_for_each(|child| self.merge_keys(child))?;
        let is_settled =
            |keys: &[&Value]| !keys.iter().copied().any(holds_handle) && Value::are_distinct_keys(keys);
        match value {
            Value::Set(items) | Value::FrozenSet(items) if !is_settled(&Vec::from_iter(&*items)) => {
                for item in std::mem::take(items) {
                    if self.find_key(items.iter(), &item)?.is_none() {
                        items.push(item);
                    }
                }
            }
            Value::Dict(entries) if !is_settled(&Vec::from_iter(entries.iter().map(|(key, _)| key))) => {
                for (key, item) in std::mem::take(entries) {
                    match self.find_key(entries.iter().map(|(key, _)| key), &key)? {
                        Some(index) => entries[index].1 = item,
                        None => entries.push((key, item)),
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// What an operator gives for a set, a dict or a sequence, if it turns on which items are equal.
    pub(super) fn look_up(&mut self, operator: Operator, operands: &[Value]) -> Result<Option<Value>, Raise> {
        let [container, key] = operands else { return Ok(None) };
        let is_found = match (operator, container) {
            (Operator::Contains, Value::Set(items) | Value::FrozenSet(items))
                if !matches!(key, Value::Set(_)) =>
            {
                self.find_key(items.iter(), key)?.is_some()
            }
            (Operator::Contains, Value::Dict(entries)) => {
                self.find_key(entries.iter().map(|(key, _)| key), key)?.is_some()
            }
            (Operator::Contains, Value::List(items) | Value::Tuple(items)) => {
                self.find(items.iter(), key, false)?.is_some()
            }
            _ if !operands.iter().any(holds_handle) => return Ok(None),
            (Operator::GetItem, Value::Dict(entries)) => {
                let index = self.find_key(entries.iter().map(|(key, _)| key), key)?;
                let missing = || Raise::subclass("KeyError", &["LookupError"], "there is no such item");
                return index.map(|index| Some(entries[index].1.clone())).ok_or_else(missing);
            }
            (Operator::Eq | Operator::Ne, _) if !operands.iter().any(is_handle) => {
                self.are_equal(container, key, false)? == (operator == Operator::Eq)
            }
            _ => return Ok(None),
        };
        Ok(Some(Value::Bool(is_found)))
    }

    fn find_key<'v>(
        &mut self,
        keys: impl Iterator<Item = &'v Value>,
        key: &Value,
    ) -> Result<Option<usize>, Raise> {
        for part in key.walk() {
            if matches!(part, Value::List(_) | Value::Set(_) | Value::Dict(_) | Value::ByteArray(_)) {
                return Err(Raise::new("TypeError", format!("a {} is unhashable", part.type_name())));
            }
            self.hash_of(part)?;
        }
        self.find(keys, key, true)
    }

    fn find<'v>(
        &mut self,
        items: impl Iterator<Item = &'v Value>,
        wanted: &Value,
        are_keys: bool,
    ) -> Result<Option<usize>, Raise> {
        for (index, item) in items.enumerate() {
            if self.are_equal(item, wanted, are_keys)? {
                return Ok(Some(index));
            }
        }
        Ok(None)
    }

    /// What its `__hash__` gives, if it is an object that has one.
    fn hash_of(&mut self, value: &Value) -> Result<Option<Value>, Raise> {
        let method = self.members(value)?.and_then(|members| members.methods.get("__hash__"));
        method.map(|method| self.send(method, "__hash__", std::slice::from_ref(value))).transpose()
    }

    /// Whether a container takes the two for one item. Keys must also hash alike.
    fn are_equal(&mut self, left: &Value, right: &Value, are_keys: bool) -> Result<bool, Raise> {
        match (left, right) {
            _ if is_handle(left) || is_handle(right) => self.are_equal_objects(left, right, are_keys),
            (Value::List(ours), Value::List(theirs)) | (Value::Tuple(ours), Value::Tuple(theirs)) => {
                for (ours, theirs) in ours.iter().zip(theirs) {
                    if !self.are_equal(ours, theirs, are_keys)? {
                        return Ok(false);
                    }
                }
                Ok(ours.len() == theirs.len())
            }
            (Value::Set(ours) | Value::FrozenSet(ours), Value::Set(theirs) | Value::FrozenSet(theirs)) => {
                for item in ours {
                    if self.find(theirs.iter(), item, true)?.is_none() {
                        return Ok(false);
                    }
                }
                Ok(ours.len() == theirs.len())
            }
            _ if holds_handle(left) || holds_handle(right) => Err(unknown()),
            _ => made::plain(left).is_same_key(made::plain(right)).ok_or_else(unknown),
        }
    }

    fn are_equal_objects(&mut self, left: &Value, right: &Value, are_keys: bool) -> Result<bool, Raise> {
        let classes = [self.members(left)?, self.members(right)?];
        let has_equality = classes.iter().flatten().any(|members| members.methods.contains_key("__eq__"));
        // With no `__eq__`, an object equals only itself.
        if left == right || !has_equality {
            return Ok(left == right);
        }
        let is_of_one_class = matches!(classes, [Some(ours), Some(theirs)] if std::ptr::eq(ours, theirs));
        if are_keys && is_of_one_class && self.hash_of(left)? != self.hash_of(right)? {
            return Ok(false);
        }
        match self.apply(Operator::Eq, Operands::of(vec![left.clone(), right.clone()]))? {
            // Whether values of two types hash alike is known only in Python.
            Value::Bool(true) if are_keys && !is_of_one_class => Err(unknown()),
            Value::Bool(are_equal) => Ok(are_equal),
            _ => Err(Raise::unencodable("`__eq__` must return a bool")),
        }
    }
}
