//! Works out the steps of one case with what a port has registered.

use std::collections::HashMap;

use super::function::{AnyFunction, Call};
use super::module::{Members, Names};
use super::objects::{Objects, holds_handle};
use super::raise::{Cause, Raise};
use crate::value::{
    Arguments, Calls, Ending, MAX_DEPTH, MAX_SIZE, Operation, Reply, State, StepResult, Text, Value,
};

/// Answers a request. A single step that raised and changed nothing is an `Err`.
pub(super) fn answer(names: &Names, request: &[u8]) -> Result<Reply, Raise> {
    let calls = Calls::from_json(request).map_err(|why| {
        Raise::undecodable(format!("the input is not a call, as `io = \"values\"` would send: {why}"))
    })?;
    let is_single = calls.0.len() == 1;
    if names.unnamed.is_some() && calls.names().len() > 1 {
        return Err(Raise::not_ported(
            "the case uses several names, and this is one function; use a `Module`",
        ));
    }
    let mut case = Case {
        names,
        objects: Objects::default(),
        variables: HashMap::new(),
        changed: Vec::new(),
        copied: 0,
    };
    let mut results = Vec::with_capacity(calls.0.len());
    for step in calls.0 {
        let is_binding = step.binds.is_some();
        let ending = match case.step(step.binds, step.value) {
            Ok(ending) => ending,
            Err(raise) => match &*raise.0 {
                Cause::Error(class, _) if !is_single || !case.changed.is_empty() => {
                    Ending::Raised(class.clone())
                }
                _ => return Err(raise),
            },
        };
        let is_last = is_binding && ending != Ending::Bound;
        results.push(StepResult { ending, changed: std::mem::take(&mut case.changed) });
        if is_last {
            break;
        }
    }
    Ok(Reply(results))
}

/// The state of one case. No object outlives it.
pub(super) struct Case<'p> {
    names: &'p Names,
    pub objects: Objects,
    variables: HashMap<String, Value>,
    /// The arguments that the current step has changed so far.
    changed: Vec<(String, Value)>,
    /// About how many bytes the current step has copied out of variables.
    copied: usize,
}

/// The arguments of a call, worked out.
pub(super) struct Operands {
    pub values: Vec<Value>,
    /// For each value, the variable that it came straight from.
    variables: Vec<Option<String>>,
    /// How many of the values the case itself gives.
    given: usize,
    /// Whether the call is the whole of its step.
    is_outermost: bool,
}

impl<'p> Case<'p> {
    fn step(&mut self, binds: Option<String>, mut value: Value) -> Result<Ending, Raise> {
        self.copied = 0;
        match value {
            Value::Operation(operation) => value = self.operate(*operation, true)?,
            _ => self.evaluate(&mut value)?,
        }
        let Some(name) = binds else { return self.show(&mut value, 0).map(|()| Ending::Returned(value)) };
        self.variables.insert(name, value);
        Ok(Ending::Bound)
    }

    /// Replaces each variable and each operation in `value` with what it stands for.
    fn evaluate(&mut self, value: &mut Value) -> Result<(), Raise> {
        self.evaluate_all(vec![value])
    }

    /// The same for each value in turn. Variables are copied last, because Python shares what we copy: in
    /// `f(a, sort(a))`, both arguments are sorted.
    fn evaluate_all(&mut self, mut pending: Vec<&mut Value>) -> Result<(), Raise> {
        let mut variables = Vec::new();
        pending.reverse();
        while let Some(value) = pending.pop() {
            match std::mem::replace(value, Value::None) {
                Value::Operation(operation) => *value = self.operate(*operation, false)?,
                Value::Variable(name) => variables.push((name, value)),
                Value::Recipe(_) => return Err(Raise::not_ported("it takes no recipe".to_owned())),
                other => {
                    *value = other;
                    pending.extend(value.children_mut().into_iter().rev());
                }
            }
        }
        for (name, value) in variables {
            let bound = self.variables.get(&name).expect("the wire's reader refuses an unbound name");
            measure(bound, 0, &mut self.copied)?;
            *value = bound.clone();
        }
        Ok(())
    }

    fn operate(&mut self, operation: Operation, is_outermost: bool) -> Result<Value, Raise> {
        let names = self.names;
        match operation {
            Operation::Apply(operator, arguments) => {
                let starts_last = operator.starts_with_last_operand();
                let operands = self.operands(None, arguments, starts_last, is_outermost)?;
                self.apply(operator, operands)
            }
            Operation::Call { on, name, arguments } => match self.own_name(on.as_ref(), &name) {
                Some(path) => {
                    let unnamed = names.unnamed.as_ref().filter(|_| on.is_none());
                    let function = names.functions.get(&path).or(unnamed).ok_or_else(|| lacks(&path))?;
                    let operands = self.operands(None, arguments, false, is_outermost)?;
                    self.call(function, &name, false, operands)
                }
                None => {
                    let operands = self.operands(on, arguments, false, is_outermost)?;
                    let members = self.members_for(&operands.values[0], &name)?;
                    let method = members.methods.get(&name).ok_or_else(|| members.lacks(&name))?;
                    self.call(method, &name, true, operands)
                }
            },
            Operation::Get { on, name } => match (self.own_name(on.as_ref(), &name), on) {
                (None, Some(mut on)) => self.evaluate(&mut on).and_then(|()| self.attribute(on, &name)),
                (path, _) => {
                    let path = path.unwrap_or(name);
                    let missing = || Raise::not_ported(format!("it has no constant {path}"));
                    names.constants.get(&path).ok_or_else(missing)?.clone()
                }
            },
        }
    }

    /// `name` or `Class.name`, if `on.name` is one of the port's own names and not a member of a value.
    fn own_name(&self, on: Option<&Value>, name: &str) -> Option<String> {
        let Some(on) = on else { return Some(name.to_owned()) };
        let Operation::Get { on, name: owner } = on.as_operation()? else { return None };
        let owner = self.own_name(on.as_ref(), owner)?;
        (!self.names.constants.contains_key(&owner)).then(|| format!("{owner}.{name}"))
    }

    fn operands(
        &mut self,
        on: Option<Value>,
        arguments: Arguments,
        starts_last: bool,
        is_outermost: bool,
    ) -> Result<Operands, Raise> {
        if let Some((keyword, _)) = arguments.keywords.first() {
            return Err(Raise::not_ported(format!(
                "Rust has no keywords, and the oracle's signature gives `{keyword}` no position in this call"
            )));
        }
        let mut values = arguments.positional;
        let given = usize::from(on.is_some()) + values.len() - arguments.defaults;
        values.splice(0..0, on);
        let variable =
            |value: &Value| if let Value::Variable(name) = value { Some(name.clone()) } else { None };
        let variables = values.iter().map(variable).collect();
        let mut in_order = Vec::from_iter(&mut values);
        in_order.rotate_right(usize::from(starts_last));
        self.evaluate_all(in_order)?;
        Ok(Operands { values, variables, given, is_outermost })
    }

    /// Calls a function, and notes the arguments that it changes. A method's own object is not one of them.
    pub(super) fn call(
        &mut self,
        function: &AnyFunction,
        name: &str,
        is_method: bool,
        operands: Operands,
    ) -> Result<Value, Raise> {
        let Operands { values, variables, given, is_outermost } = operands;
        let first = usize::from(is_method);
        let before: Vec<_> = (first..given).filter_map(|i| Some((i, self.snapshot(&values[i])?))).collect();
        let objects = &mut self.objects;
        let mut call = Call { name, arguments: &values, is_method, given, objects, changed: Vec::new() };
        let result = function(&mut call);
        let mut changed = call.changed;
        if result.as_ref().is_err_and(Raise::stops_the_case) {
            return result;
        }
        changed.retain(|(index, _)| (first..given).contains(index));
        for (index, after) in &changed {
            self.variables.extend(variables[*index].clone().map(|name| (name, after.clone())));
        }
        for (index, before) in before {
            let mut after = values[index].clone();
            self.show(&mut after, 0)?;
            changed.extend((after != before).then_some((index, after)));
        }
        changed.sort_by_key(|(index, _)| *index);
        for (index, after) in changed {
            let callee = if is_outermost { String::new() } else { format!("{name}.") };
            self.changed.push((format!("{callee}arg{}", index + 1 - first), after));
        }
        result
    }

    /// How an argument that holds objects looks now, if they can be shown.
    fn snapshot(&mut self, value: &Value) -> Option<Value> {
        let mut shown = (!self.objects.is_empty() && holds_handle(value)).then(|| value.clone())?;
        self.show(&mut shown, 0).ok().map(|()| shown)
    }

    /// Calls a method with no arguments but these, of which the first is its object.
    pub(super) fn send(
        &mut self,
        method: &AnyFunction,
        name: &str,
        arguments: &[Value],
    ) -> Result<Value, Raise> {
        let (given, objects) = (arguments.len(), &mut self.objects);
        method(&mut Call { name, arguments, is_method: true, given, objects, changed: Vec::new() })
    }

    fn attribute(&mut self, on: Value, name: &str) -> Result<Value, Raise> {
        if let Value::Object(object) = &on
            && let State::Fields(fields) = &object.state
            && let Some((_, field)) = fields.iter().find(|(field, _)| field == name)
        {
            return Ok(field.clone());
        }
        let members = self.members_for(&on, name)?;
        let (_, getter) =
            members.attributes.iter().find(|(it, _)| it == name).ok_or_else(|| members.lacks(name))?;
        self.send(getter, name, &[on])
    }

    /// The registered class of `value`, if it is a handle.
    pub(super) fn members(&self, value: &Value) -> Result<Option<&'p Members>, Raise> {
        let Some((type_id, type_name)) = self.objects.type_of(value) else { return Ok(None) };
        let missing = || Raise::not_ported(format!("no class is registered for the Rust type {type_name}"));
        self.names.classes.get(&type_id).ok_or_else(missing).map(Some)
    }

    pub(super) fn members_for(&self, value: &Value, name: &str) -> Result<&'p Members, Raise> {
        self.members(value)?.ok_or_else(|| {
            Raise::not_ported(format!(
                "it has no {}.{name}; if a function made this value from a registered class, put \
                 `.using::<TheClass>()` before that function",
                value.type_name()
            ))
        })
    }
}

impl Members {
    pub(super) fn lacks(&self, name: &str) -> Raise {
        lacks(&format!("{}.{name}", self.class))
    }
}

fn lacks(name: &str) -> Raise {
    Raise::not_ported(format!("it has no {name}"))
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
