//! Finds what a call names, calls that, and notes the arguments that it changes.

use super::call::{Call, Layout};
use super::evaluate::Case;
use super::function::AnyFunction;
use super::names::{Members, lacks};
use super::objects::{self, holds_handle};
use super::operands::Operands;
use super::{File, Raise};
use crate::Parameter;
use crate::value::{Arguments, Object, Operation, State, Text, Value};

/// A class itself, as an answer has it.
pub(super) fn class_value(name: &str) -> Value {
    let state = State::Repr(Text::Unicode(name.to_owned()));
    Value::Object(Box::new(Object { class: "type".to_owned(), state }))
}

impl<'p> Case<'p> {
    /// `name(...)` or `on.name(...)`
    pub(super) fn call_named(
        &mut self,
        on: Option<Value>,
        name: &str,
        arguments: Arguments,
        is_outermost: bool,
    ) -> Result<Value, Raise> {
        let Some(path) = self.own_name(on.as_ref(), name) else {
            let operands = self.operands(on, arguments, false, is_outermost)?;
            return self.call_method(name, operands);
        };
        let (names, signatures) = (self.names, self.signatures);
        let unnamed = names.unnamed.as_ref().filter(|_| on.is_none());
        let function = names.functions.get(&path).or(unnamed).ok_or_else(|| lacks(&path))?;
        let operands = self.operands(None, arguments, false, is_outermost)?;
        self.call(function, (name, signatures.get(&path)), false, operands)
    }

    fn call_method(&mut self, name: &str, mut operands: Operands) -> Result<Value, Raise> {
        if let Some(file) = File::at(&operands.values[0]).filter(|_| operands.layout.keywords.is_empty()) {
            return file.call(name, &operands.values[1..]);
        }
        let (names, members) = (self.names, self.members_for(&operands.values[0], name)?);
        let signature = (name, self.signature_of(members, name));
        if let Some(method) = members.methods.get(name) {
            return self.call(method, signature, true, operands);
        }
        let function = members.keys(name).find_map(|key| names.functions.get(&key));
        operands.drop_receiver();
        self.call(function.ok_or_else(|| members.lacks(name))?, signature, false, operands)
    }

    /// The oracle's parameters for a method, if they came with the request.
    pub(super) fn signature_of(&self, members: &Members, name: &str) -> Option<&'p [Parameter]> {
        let signatures = Some(self.signatures).filter(|signatures| !signatures.is_empty())?;
        let mut keys = members.keys(name).chain([format!(".{}.{name}", members.class)]);
        keys.find_map(|key| signatures.get(&key)).or_else(|| signatures.of_any_class(name))
    }

    /// `name` or `on.name`
    pub(super) fn get(&mut self, on: Option<Value>, name: String) -> Result<Value, Raise> {
        let path = match (self.own_name(on.as_ref(), &name), on) {
            (None, Some(mut on)) => return self.evaluate(&mut on).and_then(|()| self.attribute(on, &name)),
            (path, _) => path.unwrap_or(name),
        };
        if let Some(constant) = self.names.constants.get(&path) {
            return constant.value(&path);
        }
        let class = self.names.classes.values().find(|members| members.paths.contains(&path));
        let missing = || Raise::not_ported(format!("it has no constant {path}"));
        class.map(|members| class_value(&members.class)).ok_or_else(missing)
    }

    /// `name` or `Class.name`, if `on.name` is one of the port's own names and not a member of a value.
    fn own_name(&self, on: Option<&Value>, name: &str) -> Option<String> {
        let Some(on) = on else { return Some(name.to_owned()) };
        let Operation::Get { on, name: owner } = on.as_operation()? else { return None };
        let owner = self.own_name(on.as_ref(), owner)?;
        (!self.names.constants.contains_key(&owner)).then(|| format!("{owner}.{name}"))
    }

    fn attribute(&mut self, on: Value, name: &str) -> Result<Value, Raise> {
        if let Value::Object(object) = &on
            && let State::Fields(fields) = &object.state
            && let Some((_, field)) = fields.iter().find(|(field, _)| field == name)
        {
            return Ok(field.clone());
        }
        let members = self.members_for(&on, name)?;
        if let Some(getter) = members.attribute(name) {
            return self.send(getter, name, &[on]);
        }
        let constant = members.keys(name).find_map(|key| self.names.constants.get(&key));
        constant.ok_or_else(|| members.lacks(name))?.value(name)
    }

    /// Calls a function, and notes the arguments that it changes. A method's own object is not one of them.
    pub(super) fn call(
        &mut self,
        function: &AnyFunction,
        (name, parameters): (&str, Option<&[Parameter]>),
        is_method: bool,
        mut operands: Operands,
    ) -> Result<Value, Raise> {
        parameters.map_or(Ok(()), |parameters| operands.bind(parameters, name, is_method))?;
        let Operands { values, origins, layout, is_outermost } = operands;
        let given = origins.into_iter().enumerate().skip(usize::from(is_method));
        let mut given = Vec::from_iter(given.filter_map(|(index, origin)| Some((index, origin?))));
        given.sort_by_key(|(_, origin)| origin.place);
        let before = Vec::from_iter(given.iter().map(|(index, _)| self.snapshot(&values[*index])));
        let mut call = Call::new(name, &values, is_method, &layout);
        let result = function.call(&mut call);
        if result.as_ref().is_err_and(Raise::stops_the_case) {
            return result;
        }
        for ((index, origin), before) in given.into_iter().zip(before) {
            let changed = call.changed.iter().find(|(own, _)| *own == index).map(|(_, after)| after);
            let Some(after) = changed.or(before.as_ref().map(|_| &values[index])) else { continue };
            let variable = origin
                .variable
                .filter(|_| changed.is_some() && !matches!(values[index], Value::Iterator(..)));
            self.variables.extend(variable.map(|variable| (variable, Some(after.clone()))));
            let mut after = after.clone();
            self.show(&mut after, 0)?;
            if before.as_ref() != Some(&after) {
                let callee = if is_outermost { String::new() } else { format!("{name}.") };
                let label = || format!("arg{}", origin.place + 1 - usize::from(is_method));
                self.changed.push((callee + &origin.keyword.unwrap_or_else(label), after));
            }
        }
        result
    }

    /// How an argument that holds objects looks now, if they can be shown.
    fn snapshot(&mut self, value: &Value) -> Option<Value> {
        let mut shown = (!objects::are_none() && holds_handle(value)).then(|| value.clone())?;
        self.show(&mut shown, 0).ok().map(|()| shown)
    }

    /// Calls a method with no arguments but these, of which the first is its object.
    pub(super) fn send(&self, method: &AnyFunction, name: &str, arguments: &[Value]) -> Result<Value, Raise> {
        method.call(&mut Call::new(name, arguments, true, &Layout::of(arguments.len())))
    }

    /// The registered class of `value`, if it is a handle.
    pub(super) fn members(&self, value: &Value) -> Result<Option<&'p Members>, Raise> {
        let Some((type_id, type_name)) = objects::type_of(value) else { return Ok(None) };
        let missing = || Raise::not_ported(format!("no class is registered for the Rust type {type_name}"));
        self.names
            .classes
            .get(&type_id)
            .or_else(|| super::show::own_class(type_id))
            .ok_or_else(missing)
            .map(Some)
    }

    pub(super) fn members_for(&self, value: &Value, name: &str) -> Result<&'p Members, Raise> {
        self.members(value)?.ok_or_else(|| {
            Raise::unanswered(
                std::slice::from_ref(value),
                format!(
                    "it has no {}.{name}; if a function made this value from a registered class, put \
                 `.using::<TheClass>()` before that function",
                    value.type_name()
                ),
            )
        })
    }
}
