//! Works out the steps of one case with what a port has registered.

use std::collections::HashMap;

use super::call::Layout;
use super::names::Names;
use super::objects::Scope;
use super::operands::{Operands, Origin};
use super::raise::{Cause, Raise};
use crate::value::{
    Arguments, Calls, Ending, MAX_DEPTH, MAX_SIZE, Operation, Reply, Signatures, Step, StepResult, Text,
    Value,
};

/// Answers a request. A single step that raised and changed nothing is an `Err`.
///
/// The first argument that does not fit its Rust type is left in `misfit`. The reply is then what the case comes to
/// if each such step is taken to raise, provided that some other step has been answered.
pub(super) fn answer(names: &Names, request: &[u8], misfit: &mut Option<String>) -> Result<Reply, Raise> {
    let unreadable = |why: &dyn std::fmt::Display| {
        Raise::undecodable(format!("the input is not a call, as `io = \"values\"` would send: {why}"))
    };
    let (signatures, request) = Signatures::detach(request).map_err(|why| unreadable(&why))?;
    let calls = Calls::from_json(request).map_err(|why| unreadable(&why))?;
    if names.unnamed.is_some() && calls.names().len() > 1 {
        return Err(Raise::not_ported(
            "the case uses several names, and this is one function; use a `Module`",
        ));
    }
    let (_scope, signatures) = (Scope::open(), &signatures);
    let (variables, changed) = Default::default();
    Case { names, signatures, variables, changed, copied: 0, has_recipe: false, misfit }.run(calls)
}

/// The state of one case. No object outlives it.
pub(super) struct Case<'p> {
    pub names: &'p Names,
    /// The oracle's, if the calls have come as they are written.
    pub signatures: &'p Signatures,
    /// An iterator that has been handed on has no value, since how far it was read is not known.
    pub variables: HashMap<String, Option<Value>>,
    /// The arguments that the current step has changed so far.
    pub changed: Vec<(String, Value)>,
    /// About how many bytes the current step has copied out of variables.
    copied: usize,
    pub has_recipe: bool,
    pub misfit: &'p mut Option<String>,
}

impl Case<'_> {
    fn run(&mut self, calls: Calls) -> Result<Reply, Raise> {
        let (is_single, mut results, mut has_answered) = (calls.0.len() == 1, Vec::new(), false);
        for step in calls.0 {
            let is_binding = step.binds.is_some();
            // A step that only prepares a plain value shows nothing of the port.
            let is_ours = step.value.walk().any(|part| {
                matches!(part.as_operation(), Some(Operation::Call { .. } | Operation::Get { .. }))
            });
            let ending = match self.step(step).map_err(|raise| *raise.0) {
                Ok(ending) => {
                    has_answered |= is_ours;
                    ending
                }
                Err(Cause::Error(mut class, message)) => {
                    for class in class.iter_mut().filter(|class| class.bases.is_empty()) {
                        class.bases = self.names.exceptions.get(&class.name).cloned().unwrap_or_default();
                    }
                    if is_single && self.changed.is_empty() {
                        return Err(Raise(Box::new(Cause::Error(class, message))));
                    }
                    has_answered = true;
                    Ending::Raised(class)
                }
                Err(Cause::Misfit(why)) => {
                    self.misfit.get_or_insert(why);
                    Ending::Raised(None)
                }
                Err(cause) => return Err(Raise(Box::new(cause))),
            };
            let is_last = is_binding && ending != Ending::Bound;
            results.push(StepResult { ending, changed: std::mem::take(&mut self.changed) });
            if is_last {
                break;
            }
        }
        match self.misfit.as_ref().filter(|_| !has_answered) {
            Some(why) => Err(Raise::misfit(why)),
            None => Ok(Reply(results)),
        }
    }

    fn step(&mut self, Step { binds, mut value }: Step) -> Result<Ending, Raise> {
        self.copied = 0;
        match value {
            Value::Operation(operation) => value = self.operate(*operation, true)?,
            _ => self.evaluate(&mut value)?,
        }
        let Some(name) = binds else { return self.show(&mut value, 0).map(|()| Ending::Returned(value)) };
        self.variables.insert(name, Some(value));
        Ok(Ending::Bound)
    }

    /// Replaces each variable, operation and recipe in `value` with what it stands for.
    pub fn evaluate(&mut self, value: &mut Value) -> Result<(), Raise> {
        self.evaluate_all(vec![value])
    }

    /// The same for each value in turn. Variables are copied last, because Python shares what we copy: in
    /// `f(a, sort(a))`, both arguments are sorted.
    fn evaluate_all(&mut self, mut values: Vec<&mut Value>) -> Result<(), Raise> {
        let (mut variables, mut has_computed_key) = (Vec::new(), false);
        let mut pending = Vec::from_iter(values.iter_mut().rev().map(|value| &mut **value));
        let is_computed = |key: &Value| key.walk().any(Value::is_computed);
        while let Some(value) = pending.pop() {
            match std::mem::replace(value, Value::None) {
                Value::Operation(operation) => *value = self.operate(*operation, false)?,
                Value::Variable(name) => variables.push((name, value)),
                Value::Recipe(recipe) => *value = self.make(*recipe)?,
                other => {
                    has_computed_key |= match &other {
                        Value::Set(items) | Value::FrozenSet(items) => items.iter().any(is_computed),
                        Value::Dict(entries) => {
                            entries.iter().any(|(key, _)| key.as_str().is_none() && is_computed(key))
                        }
                        _ => false,
                    };
                    *value = other;
                    pending.extend(value.children_mut().into_iter().rev());
                }
            }
        }
        for (name, value) in variables {
            *value = self.read_variable(&name)?;
        }
        values.into_iter().filter(|_| has_computed_key).try_for_each(|value| self.merge_keys(value))
    }

    fn read_variable(&mut self, name: &str) -> Result<Value, Raise> {
        let bound = self.variables.get_mut(name).expect("the wire's reader refuses an unbound name");
        let spent = || {
            Raise::out_of_reach(format!(
                "a Rust port cannot tell how far the iterator `{name}` has been read"
            ))
        };
        measure(bound.as_ref().ok_or_else(spent)?, 0, &mut self.copied)?;
        let iterator = bound.take_if(|value| matches!(value, Value::Iterator(..)));
        iterator.or_else(|| bound.clone()).ok_or_else(spent)
    }

    /// The next item of a variable, if that is an iterator.
    pub fn next_of(&mut self, variable: &str) -> Option<Result<Value, Raise>> {
        let Some(Value::Iterator(items, None)) = self.variables.get_mut(variable)? else { return None };
        Some(if items.is_empty() { Err(Raise::new("StopIteration", "")) } else { Ok(items.remove(0)) })
    }

    fn operate(&mut self, operation: Operation, is_outermost: bool) -> Result<Value, Raise> {
        match operation {
            Operation::Apply(operator, arguments) => {
                let starts_last = operator.starts_with_last_operand();
                let operands = self.operands(None, arguments, starts_last, is_outermost)?;
                self.apply(operator, operands)
            }
            Operation::Call { on, name, arguments } => self.call_named(on, &name, arguments, is_outermost),
            Operation::Get { on, name } => self.get(on, name),
        }
    }

    pub fn operands(
        &mut self,
        on: Option<Value>,
        Arguments { positional, keywords, defaults }: Arguments,
        starts_last: bool,
        is_outermost: bool,
    ) -> Result<Operands, Raise> {
        let mut values = positional;
        values.splice(0..0, on);
        let (count, given) = (values.len(), values.len() - defaults);
        let (keywords, named): (Vec<_>, Vec<_>) = keywords.into_iter().unzip();
        values.extend(named);
        let origin = |(place, value): (usize, &Value)| {
            let variable = if let Value::Variable(name) = value { Some(name.clone()) } else { None };
            let keyword = place.checked_sub(count).map(|index| keywords[index].clone());
            (!(given..count).contains(&place)).then_some(Origin { place, keyword, variable })
        };
        let origins = values.iter().enumerate().map(origin).collect();
        let mut in_order = Vec::from_iter(&mut values);
        in_order.rotate_right(usize::from(starts_last));
        self.evaluate_all(in_order)?;
        Ok(Operands { values, origins, layout: Layout { keywords, ..Layout::of(given) }, is_outermost })
    }
}

/// Adds a variable's size to `total`. Python shares what we copy, so `b = [a, a]; c = [b, b]` grows quickly.
fn measure(value: &Value, depth: usize, total: &mut usize) -> Result<(), Raise> {
    *total += size_of::<Value>()
        + match value {
            Value::Str(Text::Unicode(text)) | Value::Decimal(text) => text.len(),
            Value::Str(Text::CodePoints(points)) => size_of_val(points.as_slice()),
            Value::Bytes(bytes) | Value::ByteArray(bytes) => bytes.len(),
            Value::Int(int) => (int.bits() / 8) as usize,
            _ => 0,
        };
    if depth > MAX_DEPTH {
        return Err(Raise::undecodable(format!("a variable is nested more than {MAX_DEPTH} deep")));
    } else if *total > MAX_SIZE {
        return Err(Raise::undecodable(format!(
            "one step uses more than {} MiB of variables",
            MAX_SIZE >> 20
        )));
    }
    value.children().into_iter().try_for_each(|child| measure(child, depth + 1, total))
}
