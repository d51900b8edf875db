//! Checks that all uses of a constrained type variable, such as `AnyStr`, have one of its types.

use std::collections::BTreeMap;

use tribunal_bridge::probe::Hint;
use tribunal_bridge::value::{Calls, Operation, Value};

use super::{Api, Classes, Parameter, all_of, special_method};
use crate::fuzz::hints::fits;
use crate::fuzz::made;

/// What one choice of a variable's type holds for.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Scope {
    /// One call of a function, by its position in the case.
    Call(usize),
    /// The constructor and the methods of a class, which may be generic, throughout the case.
    Class(String),
}

/// The callables whose arguments leave some variable with no type that fits them all.
pub fn mixing_callables(api: &Api, calls: &Calls, classes: &Classes) -> Vec<String> {
    if !api.has_type_variables {
        return Vec::new();
    }
    // For each variable: which of its types are still possible, and the callables that have used it.
    let mut uses = BTreeMap::<(Scope, &str), (Vec<bool>, Vec<String>)>::new();
    let operations = calls.0.iter().flat_map(|step| step.value.walk()).filter_map(Value::as_operation);
    for (position, operation) in operations.enumerate() {
        let Some((key, arguments)) = bound_arguments(api, operation, classes) else { continue };
        let owner = key.split_once('.').map_or(key.as_str(), |(class, _)| class);
        let is_class = api.attributes.contains_key(owner);
        let scope = if is_class { Scope::Class(owner.to_owned()) } else { Scope::Call(position) };
        for (parameter, value) in arguments {
            for (variable, hints) in &parameter.choices {
                let unused = || (vec![true; hints.len()], Vec::new());
                let (possible, keys) = uses.entry((scope.clone(), variable)).or_insert_with(unused);
                possible
                    .iter_mut()
                    .zip(hints)
                    .for_each(|(is_possible, hint)| *is_possible &= may_fit(value, hint));
                keys.push(key.clone());
            }
        }
    }
    uses.into_values().filter(|(possible, _)| !possible.contains(&true)).flat_map(|(_, keys)| keys).collect()
}

/// What the implementation works out may be of any type. An instance of a new subclass is of none that another has.
fn may_fit(value: &Value, hint: &Hint) -> bool {
    made::in_subclass(value).is_none() && (value.is_computed() || fits(value, hint))
}

/// The name of the callable that an operation runs, and each argument with its parameter.
fn bound_arguments<'a>(
    api: &'a Api,
    operation: &'a Operation,
    classes: &Classes,
) -> Option<(String, Vec<(&'a Parameter, &'a Value)>)> {
    match operation {
        Operation::Call { arguments, .. } => {
            let key = api.key_of(operation, classes)?;
            let signature = api.signatures.get(&key)?;
            let bound = signature.bind(arguments).into_iter().zip(all_of(arguments));
            Some((
                key,
                bound.filter_map(|(index, value)| Some((&signature.parameters[index?], value))).collect(),
            ))
        }
        Operation::Apply(operator, arguments) => {
            let (object, operands) = arguments.positional.split_first()?;
            let key = special_method(&api.class_of(object, classes)?, *operator);
            let bound = api.signatures.get(&key)?.parameters.iter().zip(operands).collect();
            Some((key, bound))
        }
        Operation::Get { .. } => None,
    }
}
