//! What the fuzzer may call, and with which types: from the oracle's hints and defaults, and from the seeds.

pub mod arguments;
mod avoidance;
pub mod items;
mod signature;
mod variables;

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;
use items::Item;
pub use signature::{Parameter, Signature, all_of};
use tribunal_bridge::JsonInput;
use tribunal_bridge::probe::{Hint, Interface, ParameterKind};
use tribunal_bridge::value::{Calls, Operation, Operator, Value};

use crate::fuzz::contract::Contract;
use crate::fuzz::hints::{NOTHING, fits, members};

#[derive(Default)]
pub struct Api {
    /// By names such as `f`, `Stack` and `Stack.push`.
    pub signatures: BTreeMap<String, Signature>,
    /// The top-level names that may be called.
    pub roots: Vec<String>,
    /// Each class, with its attributes.
    pub attributes: BTreeMap<String, Vec<String>>,
    pub operators: BTreeMap<String, Vec<Operator>>,
    /// Whether any parameter has a constrained type variable.
    pub has_type_variables: bool,
    /// What no input is to use, since it is skipped or the port lacks it.
    avoided: HashSet<Item>,
    /// The type of a JSON input, if it has one.
    pub json: Option<Hint>,
}

/// The class of each variable that is known to hold one of the implementation's objects.
pub type Classes = BTreeMap<String, String>;

impl Api {
    pub fn new(contract: &Contract<'_>, interface: &Interface) -> Self {
        let mut api = Self {
            attributes: interface.attributes.clone(),
            operators: interface.operators.clone(),
            ..Self::default()
        };
        for (name, callable) in &interface.callables {
            let class_of =
                |hint: &Hint| if let Hint::Object(class) = hint { Some(class.clone()) } else { None };
            let result = callable.returns.iter().flat_map(members).find_map(class_of);
            let signature = Signature {
                parameters: callable.parameters.iter().flatten().map(Parameter::declared).collect(),
                is_declared: callable.parameters.is_some(),
                returns: if interface.attributes.contains_key(name) { Some(name.clone()) } else { result },
            };
            api.has_type_variables |=
                signature.parameters.iter().any(|parameter| !parameter.choices.is_empty());
            api.signatures.insert(name.clone(), signature);
        }
        // A seed that the oracle refuses may be there for its wrong types.
        let accepted = contract.seeds.iter().filter(|seed| seed.frozen.is_none() || seed.output().is_some());
        if contract.codec.io.takes_calls() {
            accepted
                .filter_map(|seed| contract.codec.calls_in(&seed.request.input))
                .for_each(|calls| api.observe(&calls));
            api.choose_roots(contract);
            api.keep_to_scope(contract);
        } else if contract.codec.io.takes_json() {
            let values = accepted.filter_map(|seed| Value::from_plain_json(&seed.request.input).ok());
            api.type_json(contract.json_input, values);
        }
        api
    }

    fn choose_roots(&mut self, contract: &Contract<'_>) {
        let seeds =
            contract.seeds.iter().filter_map(|seed| contract.codec.read_calls(&seed.request.input).ok());
        let used: BTreeSet<_> =
            seeds.flat_map(|calls| Vec::from_iter(calls.names().into_iter().map(str::to_owned))).collect();
        if let Some(only) = &contract.only {
            self.roots.extend(self.signatures.contains_key(only).then(|| only.to_owned()));
            // Each name of a module has a search, so none keeps the functions that it cannot come to call.
            let is_of_class = |name: &str| name.contains('.') || self.attributes.contains_key(name);
            self.signatures.retain(|name, _| name == only || used.contains(name) || is_of_class(name));
            return;
        }
        for name in self.signatures.keys().filter(|name| !name.contains('.') || used.contains(*name)) {
            if used.contains(name) || contract.codec.own_name.is_some() || contract.calls_unused_names {
                self.roots.push(name.clone());
            }
        }
    }

    fn observe(&mut self, calls: &Calls) {
        let mut classes = Classes::new();
        for step in &calls.0 {
            if let (Some(_), Some(Operation::Call { on: None, name, .. })) =
                (&step.binds, step.value.as_operation())
            {
                // What is bound is an object, even if nothing says of which class.
                self.signatures.entry(name.clone()).or_default().returns.get_or_insert(name.clone());
            }
            for operation in step.value.walk().filter_map(Value::as_operation) {
                if let (Some(key), Operation::Call { arguments, .. }) =
                    (self.key_of(operation, &classes), operation)
                {
                    self.signatures.entry(key).or_default().observe(arguments);
                }
            }
            self.note_binding(&mut classes, step.binds.as_ref(), &step.value);
        }
        // What a seed mixes, the search may mix too.
        for key in variables::mixing_callables(self, calls, &classes) {
            let parameters =
                self.signatures.get_mut(&key).into_iter().flat_map(|found| &mut found.parameters);
            parameters.for_each(|parameter| parameter.choices.clear());
        }
    }

    /// Only named arguments, and a value with a hint, have a type. Any other JSON is edited as text.
    fn type_json(&mut self, way: Option<JsonInput>, seeds: impl Iterator<Item = Value>) {
        let Some(signature) = self.signatures.values_mut().next() else { return };
        if way != Some(JsonInput::Arguments) {
            let is_one_value = way.is_some() || signature.parameters.len() == 1;
            let Some(parameter) = signature.parameters.first_mut() else { return };
            if !is_one_value || parameter.has_guessed_type() {
                return;
            }
            seeds.for_each(|value| parameter.observe(&value));
            self.json = Some(parameter.hint.clone());
            return;
        }
        for seed in seeds {
            let Value::Dict(entries) = seed else { continue };
            for (key, value) in &entries {
                let name = key.as_str().unwrap_or_default();
                if !signature.parameters.iter().any(|it| it.name == name) {
                    signature.parameters.push(Parameter::undeclared(name, ParameterKind::Keyword, false));
                }
                signature.parameters.iter_mut().filter(|it| it.name == name).for_each(|it| it.observe(value));
            }
        }
        let named = signature.parameters.iter().filter(|it| it.takes_position() || it.takes_keyword());
        let field = |it: &Parameter| {
            (it.name.clone(), if it.hint == NOTHING { Hint::Any } else { it.hint.clone() }, it.is_required)
        };
        self.json = Some(Hint::Record(named.map(field).collect()));
    }

    /// The name that a call's signature is filed under.
    pub fn key_of(&self, operation: &Operation, classes: &Classes) -> Option<String> {
        match operation {
            Operation::Call { on: None, name, .. } => Some(name.clone()),
            Operation::Call { on: Some(on), name, .. } => {
                Some(format!("{}.{name}", self.class_of(on, classes).unwrap_or_default()))
            }
            _ => None,
        }
    }

    pub fn class_of(&self, value: &Value, classes: &Classes) -> Option<String> {
        match (value, value.as_operation()) {
            (Value::Variable(name), _) => classes.get(name).cloned(),
            // A class's own methods and constants are reached through its name.
            (_, Some(Operation::Get { on: None, name })) => Some(name.clone()),
            (_, operation) => self.signatures.get(&self.key_of(operation?, classes)?)?.returns.clone(),
        }
    }

    fn note_binding(&self, classes: &mut Classes, name: Option<&String>, value: &Value) {
        if let Some((name, class)) = name.zip(self.class_of(value, classes)) {
            classes.insert(name.clone(), class);
        }
    }

    /// The variables that are bound by the first `count` steps.
    pub fn classes(&self, calls: &Calls, count: usize) -> Classes {
        let mut classes = Classes::new();
        for step in calls.0.iter().take(count) {
            self.note_binding(&mut classes, step.binds.as_ref(), &step.value);
        }
        classes
    }

    /// A class's methods, by name.
    pub fn methods(&self, class: &str) -> Vec<(&str, &Signature)> {
        let prefix = format!("{class}.");
        let later = self.signatures.range(prefix.clone()..);
        let own = later.map_while(|(key, signature)| Some((key.strip_prefix(&prefix)?, signature)));
        own.filter(|(name, _)| !name.starts_with('_')).collect()
    }

    /// Whether each argument of each call is of its parameter's type, and each type variable stands for one type.
    pub fn is_well_typed(&self, calls: &Calls) -> bool {
        let classes = self.classes(calls, calls.0.len());
        if !variables::mixing_callables(self, calls, &classes).is_empty() {
            return false;
        }
        calls.0.iter().flat_map(|step| step.value.walk()).filter_map(Value::as_operation).all(|operation| {
            let signature = self.key_of(operation, &classes).and_then(|key| self.signatures.get(&key));
            let (Some(signature), Operation::Call { arguments, .. }) = (signature, operation) else {
                return true;
            };
            let is_of_type = |(index, value): (Option<usize>, &Value)| {
                matches!(value, Value::Variable(_) | Value::Operation(_))
                    || index.is_some_and(|index| fits(value, &signature.parameters[index].hint))
            };
            signature.bind(arguments).into_iter().zip(all_of(arguments)).all(is_of_type)
        })
    }

    /// Whether the type of some argument is only a guess, so that a `TypeError` may say that the guess was wrong.
    pub fn has_guessed_type(&self, calls: &Calls) -> bool {
        let classes = self.classes(calls, calls.0.len());
        calls.0.iter().flat_map(|step| step.value.walk()).filter_map(Value::as_operation).any(|operation| {
            let signature = self.key_of(operation, &classes).and_then(|key| self.signatures.get(&key));
            let (Some(signature), Operation::Call { arguments, .. }) = (signature, operation) else {
                return !matches!(operation, Operation::Get { .. });
            };
            let is_guess = |index: usize| signature.parameters[index].has_guessed_type();
            signature.bind(arguments).into_iter().any(|index| index.is_none_or(is_guess))
        })
    }
}

/// The name that the signature of a class's method for an operator is filed under.
pub fn special_method(class: &str, operator: Operator) -> String {
    let name =
        if operator == Operator::List { "iter".to_owned() } else { format!("{operator:?}").to_lowercase() };
    format!("{class}.__{name}__")
}
