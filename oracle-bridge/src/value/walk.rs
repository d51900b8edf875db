//! Walks over what a value holds.

use std::collections::HashSet;

use super::{Arguments, Calls, Operation, Recipe, State, Value};

/// The body of both `children` and `children_mut`, which differ only in how they borrow.
macro_rules! children {
    ($value:expr, $iter:ident $(, $mut:tt)?) => {
        match $value {
            Value::List(items)
            | Value::Tuple(items)
            | Value::Set(items)
            | Value::FrozenSet(items)
            | Value::Iterator(items, _) => items.$iter().collect(),
            Value::Dict(entries) => entries.$iter().flat_map(|(key, value)| [key, value]).collect(),
            Value::Object(object) => match &$($mut)? object.state {
                State::Fields(named) | State::Attributes(named) => named.$iter().map(|(_, value)| value).collect(),
                State::Member(_, value) | State::Base(value) => vec![value],
                State::Repr(_) => Vec::new(),
            },
            Value::Operation(operation) => {
                let (on, arguments) = match &$($mut)? **operation {
                    Operation::Call { on, arguments, .. } => (on.$iter().next(), arguments),
                    Operation::Get { on, .. } => return on.$iter().collect(),
                    Operation::Apply(_, arguments) => (None, arguments),
                };
                let keywords = arguments.keywords.$iter().map(|(_, value)| value);
                on.into_iter().chain(arguments.positional.$iter()).chain(keywords).collect()
            }
            Value::Recipe(recipe) => match &$($mut)? **recipe {
                // The arguments that make a subclass have one form, and are not values to edit.
                Recipe::Name(_) | Recipe::Call("type", _) => Vec::new(),
                Recipe::Call(_, Arguments { positional, keywords, .. }) => {
                    positional.$iter().chain(keywords.$iter().map(|(_, value)| value)).collect()
                }
                Recipe::Lambda { body, .. } => vec![body],
            },
            _ => Vec::new(),
        }
    };
}

impl Value {
    /// The values directly inside this one, in order: items, each key and then its value, fields, or operands.
    pub fn children(&self) -> Vec<&Value> {
        children!(self, iter)
    }

    /// The same values, to change.
    pub fn children_mut(&mut self) -> Vec<&mut Value> {
        children!(self, iter_mut, mut)
    }

    /// Whether this value of an answer is a function. Nothing of what a function does is written, so two such
    /// values can agree and still differ in use.
    pub fn is_opaque_function(&self) -> bool {
        matches!(self, Value::Object(object) if matches!(&*object.class, "function" | "method"))
    }

    /// This value and every value inside it, each before those that it holds.
    pub fn walk(&self) -> impl Iterator<Item = &Value> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let value = pending.pop()?;
            pending.extend(value.children().into_iter().rev());
            Some(value)
        })
    }
}

impl Calls {
    /// The implementation's top-level names that the steps use, each once. A case that uses none compares nothing.
    pub fn names(&self) -> Vec<&str> {
        let mut seen = HashSet::new();
        let values = self.0.iter().flat_map(|step| step.value.walk());
        values.filter_map(top_level_name).filter(|name| seen.insert(*name)).collect()
    }

    /// Those of the [`names`](Self::names) that are called, and not only read.
    pub fn called_names(&self) -> Vec<&str> {
        let values = self.0.iter().flat_map(|step| step.value.walk());
        let calls = values.filter(|value| matches!(value.as_operation(), Some(Operation::Call { .. })));
        calls.filter_map(top_level_name).collect()
    }
}

pub(super) fn top_level_name(value: &Value) -> Option<&str> {
    match value.as_operation()? {
        Operation::Call { on: None, name, .. } | Operation::Get { on: None, name } => Some(name),
        _ => None,
    }
}
