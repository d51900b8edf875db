//! What the fuzzer may call, and with which types: from the oracle's hints and defaults, and from the seeds.

pub mod accepted;
pub mod arguments;
mod avoidance;
mod bindings;
pub mod items;
mod port;
pub mod results;
mod signature;
pub mod special;
mod variables;

use std::collections::{BTreeMap, BTreeSet};

pub use bindings::{unused_name, without_steps};
use foldhash::HashSet;
use items::Item;
use results::Route;
pub use signature::{Parameter, Signature, all_of};
use tribunal_bridge::JsonInput;
use tribunal_bridge::probe::{Callable, Hint, Interface, ParameterKind};
use tribunal_bridge::value::{Calls, Operation, Operator, Value};

use crate::fuzz::contract::Contract;
use crate::fuzz::hints::{NOTHING, fits, members};
use crate::fuzz::made::{self, Recipes};

#[derive(Default)]
pub struct Api {
    /// By names such as `f`, `Stack` and `Stack.push`.
    pub signatures: BTreeMap<String, Signature>,
    /// The top-level names that may be called.
    pub roots: Vec<String>,
    /// Each class, with its attributes.
    pub attributes: BTreeMap<String, Vec<String>>,
    pub operators: BTreeMap<String, Vec<Operator>>,
    /// The other special methods that each class's author has written.
    pub special_methods: BTreeMap<String, Vec<String>>,
    /// Where the results of each function, method or attribute have been seen to hold objects.
    pub routes: BTreeMap<String, Vec<Route>>,
    /// For each class that a result has shown: steps whose last one binds an object of it.
    pub examples: BTreeMap<String, Calls>,
    /// Each function that may leave something in the module, with one that may look at that. One of the two is a root.
    pub shared_state: Vec<(String, String)>,
    pub recipes: Recipes,
    /// Whether any parameter has a constrained type variable.
    pub has_type_variables: bool,
    /// Some calls of each name that have returned.
    accepted: BTreeMap<String, Vec<Calls>>,
    /// What no input is to use, since it is skipped or the port lacks it.
    avoided: HashSet<Item>,
    /// Those of them that no input can put before the port.
    pub unreachable: Vec<Item>,
    /// The type of a JSON input, if it has one.
    pub json: Option<Hint>,
}

/// How many operations in a chain are followed to find the class of what it gives.
const MAX_CHAIN: usize = 10;

/// The class of each variable that is known to hold one of the implementation's objects.
pub type Classes = BTreeMap<String, String>;

impl Api {
    pub fn new(contract: &Contract<'_>, interface: &Interface) -> Self {
        let mut api = Self { recipes: Recipes::new(contract.port.clone(), interface), ..Self::default() };
        for (class, attributes) in &interface.attributes {
            let special = interface.special_methods.get(class).map_or(&[][..], |methods| methods);
            let operators = interface.operators.get(class).map_or(&[][..], |operators| operators);
            api.add_class(class, attributes.clone(), operators, special);
        }
        for (name, callable) in &interface.callables {
            let signature = api.declared(callable, interface.attributes.contains_key(name).then_some(name));
            api.signatures.insert(name.clone(), signature);
        }
        // A seed that the oracle refuses may be there for its wrong types.
        let accepted = contract.seeds.iter().filter(|seed| seed.frozen.is_none() || seed.output().is_some());
        if contract.codec.io.takes_calls() {
            accepted.filter_map(|seed| contract.calls_in(seed.request)).for_each(|calls| api.observe(&calls));
            api.choose_roots(contract, interface);
            api.keep_to_scope(contract);
        } else if contract.codec.io.takes_json() {
            let values = accepted.filter_map(|seed| Value::from_plain_json(&seed.request.input).ok());
            api.type_json(contract.json_input, values);
        }
        api
    }

    /// `class` is what it makes, if it is a constructor.
    fn declared(&mut self, callable: &Callable, class: Option<&String>) -> Signature {
        let class_of = |hint: &Hint| if let Hint::Object(class) = hint { Some(class.clone()) } else { None };
        let parameters =
            callable.parameters.iter().flatten().map(|hinted| Parameter::declared(hinted, &self.recipes));
        let parameters = Vec::from_iter(parameters);
        self.has_type_variables |= parameters.iter().any(|parameter| !parameter.choices.is_empty());
        let returns = class.cloned().or_else(|| callable.returns.iter().flat_map(members).find_map(class_of));
        let returns_union =
            class.is_none() && callable.returns.as_ref().is_some_and(|hint| members(hint).len() > 1);
        Signature {
            parameters,
            is_declared: callable.parameters.is_some(),
            returns,
            returns_union,
            is_tried: false,
        }
    }

    fn add_class(
        &mut self,
        class: &str,
        attributes: Vec<String>,
        operators: &[Operator],
        special: &[String],
    ) {
        self.attributes.insert(class.to_owned(), attributes);
        // The call of an object is known as a method.
        let operators = operators.iter().copied().filter(|operator| *operator != Operator::Call);
        self.operators.insert(class.to_owned(), operators.collect());
        self.special_methods.insert(class.to_owned(), special.to_vec());
    }

    fn choose_roots(&mut self, contract: &Contract<'_>, interface: &Interface) {
        let seeds =
            contract.seeds.iter().filter_map(|seed| contract.codec.read_calls(&seed.request.input).ok());
        let used: BTreeSet<_> =
            seeds.flat_map(|calls| Vec::from_iter(calls.names().into_iter().map(str::to_owned))).collect();
        if let Some(only) = &contract.only {
            self.roots.extend(self.signatures.contains_key(only).then(|| only.to_owned()));
        } else {
            let is_called = |name| {
                used.contains(name) || contract.codec.own_name.is_some() || contract.calls_unused_names
            };
            let names = self.signatures.keys().filter(|name| !name.contains('.') || used.contains(*name));
            self.roots.extend(names.filter(|name| is_called(*name)).cloned());
        }
        let is_shared = |(writer, reader): &&(String, String)| {
            (self.roots.contains(writer) || self.roots.contains(reader))
                && !contract.scope.skips(writer)
                && !contract.scope.skips(reader)
        };
        self.shared_state = interface.shared_state.iter().filter(is_shared).cloned().collect();
        if contract.only.is_some() {
            // Each name of a module has a search, so none keeps the functions that it cannot come to call.
            let mut kept = used;
            kept.extend(self.roots.iter().cloned());
            kept.extend(
                self.shared_state.iter().flat_map(|(writer, reader)| [writer.clone(), reader.clone()]),
            );
            self.signatures.retain(|name, _| {
                kept.contains(name) || name.contains('.') || self.attributes.contains_key(name)
            });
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
        matches!(operation, Operation::Call { .. }).then(|| items::key_of(self, operation, classes))?
    }

    pub fn class_of(&self, value: &Value, classes: &Classes) -> Option<String> {
        self.class_within(value, classes, MAX_CHAIN)
    }

    /// The same, looking through no more than `depth` operations.
    fn class_within(&self, value: &Value, classes: &Classes, depth: usize) -> Option<String> {
        let inner = depth.checked_sub(1)?;
        match (value, value.as_operation()) {
            (Value::Variable(name), _) => classes.get(name).cloned(),
            // A class's own methods and constants are reached through its name.
            (_, Some(Operation::Get { on: None, name })) => Some(name.clone()),
            (_, Some(call @ Operation::Call { .. })) => {
                let key = items::key_within(self, call, classes, inner)?;
                let learned = self.routes.get(&key).into_iter().flatten().find(|route| route.is_direct());
                learned
                    .map(|route| route.class.clone())
                    .or_else(|| self.signatures.get(&key)?.returns.clone())
            }
            (_, Some(_)) => self.learned_class(value, classes, inner),
            (_, None) => self.class_within(special::original(value)?, classes, inner),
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

    /// Whether a call of this name makes an object of the class of that name.
    pub fn is_constructor(&self, name: &str) -> bool {
        self.special_methods.contains_key(name) && self.signatures.contains_key(name)
    }

    /// A class's methods, by name.
    pub fn methods(&self, class: &str) -> Vec<(&str, &Signature)> {
        let prefix = format!("{class}.");
        let later = self.signatures.range(prefix.clone()..);
        let own = later.map_while(|(key, signature)| Some((key.strip_prefix(&prefix)?, signature)));
        own.filter(|(name, _)| !name.starts_with('_') || *name == made::CALL).collect()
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
        let values = || calls.0.iter().flat_map(|step| step.value.walk());
        // Nothing says what a special method takes, or what a function will be given.
        let is_guess = |value: &Value| {
            value.as_recipe().is_some_and(|recipe| !recipe.name().is_some_and(made::can_make))
        };
        values().any(is_guess)
            || values().filter_map(Value::as_operation).any(|operation| {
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
