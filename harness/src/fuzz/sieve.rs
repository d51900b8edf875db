//! Sorts the inputs that come from elsewhere than a search by what they use: recorded ones, and those of earlier runs.

use std::collections::BTreeSet;

use tribunal_bridge::Request;
use tribunal_bridge::probe::Interface;
use tribunal_bridge::value::{Calls, Operation, Value};

use super::api::items::{self, Item, Way};
use super::api::{Api, all_of};
use super::contract::Contract;
use super::hints::fits;
use crate::codec::{Codec, Scope};

pub struct Sieve {
    api: Api,
    codec: Codec,
    scope: Scope,
    /// The classes that have a skipped member. An object whose class is not known may be of any of them.
    partly_skipped: BTreeSet<String>,
}

impl Sieve {
    pub fn new(contract: &Contract<'_>, interface: &Interface) -> Self {
        let (mut api, mut partly_skipped) = (Api::new(contract, interface), BTreeSet::new());
        for (class, member) in contract.scope.skip.iter().filter_map(|name| name.split_once('.')) {
            if interface.attributes.contains_key(class) || interface.other_classes.contains_key(class) {
                partly_skipped.insert(class.to_owned());
            }
            // The arguments of a call on such an object are then matched with the method's parameters.
            if let Some((method, _)) = member.split_once('.')
                && let Some(signature) = api.signatures.get(&format!("{class}.{method}")).cloned()
            {
                api.signatures.insert(format!(".{method}"), signature);
            }
        }
        Self { api, codec: contract.codec.clone(), scope: contract.scope.clone(), partly_skipped }
    }

    /// Whether it uses a name that is chosen, and nothing that is left out.
    pub fn is_in_scope(&self, request: &Request) -> bool {
        self.codec.calls_in(&request.input).is_none_or(|calls| self.steps_in_scope(&calls) == calls.0.len())
    }

    /// How many of the first steps are in scope by themselves.
    pub fn steps_in_scope(&self, calls: &Calls) -> usize {
        let used = items::used(&self.api, calls);
        let left_out = used.iter().find(|(_, item)| self.is_left_out(item)).map(|(step, _)| *step);
        let (mut count, mut has_chosen_name) = (0, false);
        for step in calls.0.iter().take(left_out.unwrap_or(usize::MAX)) {
            let operations = step.value.walk().filter_map(Value::as_operation);
            let names = Vec::from_iter(operations.filter_map(top_level_name));
            if names.iter().any(|name| self.scope.skips(name)) {
                break;
            }
            has_chosen_name |= names.iter().any(|name| self.scope.has(name));
            count += 1;
        }
        if has_chosen_name { count } else { 0 }
    }

    fn is_left_out(&self, item: &Item) -> bool {
        // A search also avoids some ways of giving an argument, which has nothing to do with the scope.
        if !matches!(item.argument, None | Some((_, Way::Given))) {
            return false;
        }
        let unknown = item.key.split_once('.').filter(|(class, _)| !self.api.attributes.contains_key(*class));
        let is_left_out_in = |class: &String| {
            let Some((_, member)) = unknown else { return false };
            let item = Item { key: format!("{class}.{member}").into(), ..item.clone() };
            self.scope.skips(&item.key) || self.api.avoids(&item)
        };
        self.api.avoids(item) || self.partly_skipped.iter().any(is_left_out_in)
    }

    /// Whether it keeps to the names, the parameters and the types that the oracle declares.
    pub fn fits(&self, request: &Request) -> bool {
        if let Some(hint) = &self.api.json {
            return Value::from_plain_json(&request.input).is_ok_and(|value| fits(&value, hint));
        }
        let Some(calls) = self.codec.calls_in(&request.input) else { return true };
        let classes = self.api.classes(&calls, calls.0.len());
        let mut operations =
            calls.0.iter().flat_map(|step| step.value.walk()).filter_map(Value::as_operation);
        operations.all(|operation| {
            let (Some(key), Operation::Call { arguments, .. }) =
                (self.api.key_of(operation, &classes), operation)
            else {
                return true;
            };
            let Some(signature) = self.api.signatures.get(&key) else {
                return key
                    .split_once('.')
                    .is_some_and(|(class, _)| !self.api.attributes.contains_key(class));
            };
            let (bound, parameters) = (signature.bind(arguments), &signature.parameters);
            let is_of_type = |(index, value): (&Option<usize>, &Value)| {
                index.map(|index| &parameters[index]).is_some_and(|parameter| {
                    parameter.has_guessed_type()
                        || matches!(value, Value::Variable(_) | Value::Operation(_))
                        || fits(value, &parameter.hint)
                })
            };
            let is_missing = |index: usize| parameters[index].is_required && !bound.contains(&Some(index));
            !signature.is_declared
                || (bound.iter().zip(all_of(arguments)).all(is_of_type)
                    && !(0..parameters.len()).any(is_missing))
        })
    }
}

fn top_level_name(operation: &Operation) -> Option<&String> {
    match operation {
        Operation::Call { on: None, name, .. } | Operation::Get { on: None, name } => Some(name),
        _ => None,
    }
}
