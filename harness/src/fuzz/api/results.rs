//! Learns which objects the oracle's calls return, and where in the result, so that they can be used further.

use tribunal_bridge::probe::Interface;
use tribunal_bridge::value::{Calls, Ending, Operation, Operator, Reply, State, Step, Value};

use super::{Api, Classes, Signature, items};
use crate::fuzz::made::CALL;

/// How far into a result an object is followed, and how many items of each container are looked at.
const MAX_HOPS: usize = 3;
const MAX_ITEMS: usize = 8;
/// How many ways to an object of one class are kept for one function.
const MAX_ROUTES: usize = 3;

/// One step from a value to something that it holds.
#[derive(Clone, PartialEq)]
enum Hop {
    Item(Value),
    Attribute(String),
    /// From an iterator to a list of its items.
    List,
}

/// Where an object of some class has been found in a result.
#[derive(Clone, PartialEq)]
pub struct Route {
    hops: Vec<Hop>,
    pub class: String,
}

impl Route {
    /// Whether the object is the result itself.
    pub fn is_direct(&self) -> bool {
        self.hops.is_empty()
    }

    /// The object, given what makes the whole result.
    pub fn follow(&self, result: Value) -> Value {
        self.hops.iter().fold(result, |holder, hop| {
            Value::from(match hop.clone() {
                Hop::Item(key) => Operation::Apply(Operator::GetItem, vec![holder, key].into()),
                Hop::Attribute(name) => Operation::Get { on: Some(holder), name },
                Hop::List => Operation::Apply(Operator::List, vec![holder].into()),
            })
        })
    }
}

impl Api {
    /// Takes in the objects in the oracle's answer to some calls. Gives the classes among them that have no search of
    /// their own, and were not known before.
    pub fn learn_results(&mut self, calls: &Calls, reply: &Reply, interface: &Interface) -> Vec<String> {
        let (classes, mut adopted) = (self.classes(calls, calls.0.len()), Vec::new());
        // A function somewhere in a result is then most likely the one that was passed in.
        let has_lambda = calls.recipes().any(|recipe| recipe.name().is_none());
        for (index, (step, result)) in calls.0.iter().zip(&reply.0).enumerate() {
            let Ending::Returned(result) = &result.ending else { continue };
            let key =
                step.value.as_operation().and_then(|operation| items::key_of(self, operation, &classes));
            let is_call = matches!(step.value.as_operation(), Some(Operation::Call { on: None, .. }));
            for (hops, object) in objects_in(result) {
                let class = match interface.class_names.get(object.type_name()) {
                    Some(named) => named.clone(),
                    None if interface.other_classes.contains_key(object.type_name()) => {
                        object.type_name().to_owned()
                    }
                    // A function has no class of its own, so it goes by the name of what has returned it.
                    None if object.is_opaque_function()
                        && (!has_lambda || (is_call && hops.as_ref().is_some_and(Vec::is_empty)))
                        && let Some(key) = key.as_ref().filter(|key| !key.starts_with('.')) =>
                    {
                        key.replace('.', "_")
                    }
                    None => continue,
                };
                if !self.attributes.contains_key(&class) {
                    self.adopt(&class, object, interface);
                    adopted.push(class.clone());
                }
                if let Some((key, hops)) = key.as_ref().zip(hops).filter(|_| self.recipes.are_taken) {
                    self.add_route(key, Route { hops, class }, &calls.0[..=index]);
                }
            }
        }
        adopted
    }

    /// Makes a class's members known.
    fn adopt(&mut self, class: &str, object: &Value, interface: &Interface) {
        let Some(members) = interface.other_classes.get(object.type_name()) else {
            self.attributes.insert(class.to_owned(), Vec::new());
            self.signatures.insert(format!("{class}.{CALL}"), Signature::default());
            return;
        };
        for (name, callable) in &members.methods {
            let signature = self.declared(callable, None);
            self.signatures.insert(format!("{class}.{name}"), signature);
        }
        // Any other way of writing an object has its attributes.
        let hides_attributes =
            matches!(object, Value::Object(object) if matches!(object.state, State::Repr(_)));
        let attributes = if hides_attributes { members.attributes.clone() } else { Vec::new() };
        self.add_class(class, attributes, &members.operators, &members.special_methods);
    }

    /// `steps` end with one that gives such a result.
    fn add_route(&mut self, key: &str, route: Route, steps: &[Step]) {
        let routes = self.routes.entry(key.to_owned()).or_default();
        let alike = routes.iter().filter(|known| known.class == route.class).count();
        if alike >= MAX_ROUTES || routes.contains(&route) {
            return;
        }
        routes.push(route.clone());
        self.examples.entry(route.class.clone()).or_insert_with(|| {
            let mut example = Calls(steps.to_vec());
            let binds = Some(super::unused_name(&example));
            let last = example.0.pop().expect("there is such a step");
            example.0.retain(|step| step.binds.is_some());
            example.0.push(Step { binds, value: route.follow(last.value) });
            example
        });
    }

    /// The class of what an operation gives, if a result has shown it. `depth` bounds the work on a long chain.
    pub(super) fn learned_class(&self, mut value: &Value, classes: &Classes, depth: usize) -> Option<String> {
        for hops in 0..=MAX_HOPS.min(depth) {
            let operation = value.as_operation().filter(|_| !self.routes.is_empty())?;
            let key = items::key_within(self, operation, classes, depth.checked_sub(hops + 1)?);
            let mut routes = key.and_then(|key| self.routes.get(&key)).into_iter().flatten();
            if let Some(route) = routes.find(|route| route.hops.len() == hops) {
                return Some(route.class.clone());
            }
            value = match operation {
                Operation::Apply(Operator::GetItem | Operator::List, operands) => &operands.positional[0],
                Operation::Get { on, .. } => on.as_ref()?,
                _ => return None,
            };
        }
        None
    }
}

/// Each object in a result, with the way to it if a call can go that way.
fn objects_in(result: &Value) -> Vec<(Option<Vec<Hop>>, &Value)> {
    let (mut found, mut pending) = (Vec::new(), vec![(Some(Vec::new()), result)]);
    while let Some((hops, value)) = pending.pop() {
        let mut add = |more: &[Option<Hop>], inner, index: usize| {
            let more: Option<Vec<_>> = more.iter().cloned().collect();
            let longer = hops.as_ref().zip(more).map(|(hops, more)| [&hops[..], &more].concat());
            pending.push((longer.filter(|hops| hops.len() <= MAX_HOPS && index < MAX_ITEMS), inner));
        };
        let at = |index: usize| Some(Hop::Item(Value::Int(index.into())));
        match value {
            Value::List(items) | Value::Tuple(items) => {
                items.iter().enumerate().rev().for_each(|(index, item)| add(&[at(index)], item, index))
            }
            Value::Iterator(items, _) => items
                .iter()
                .enumerate()
                .rev()
                .for_each(|(index, item)| add(&[Some(Hop::List), at(index)], item, index)),
            Value::Dict(entries) => {
                for (index, (key, item)) in entries.iter().enumerate() {
                    let is_plain = key.children().is_empty() && !matches!(key, Value::Object(_));
                    add(&[is_plain.then(|| Hop::Item(key.clone()))], item, index);
                    add(&[None], key, index);
                }
            }
            Value::Object(object) => {
                match &object.state {
                    State::Fields(named) | State::Attributes(named) => {
                        for (name, inner) in named {
                            add(&[(!name.starts_with('_')).then(|| Hop::Attribute(name.clone()))], inner, 0);
                        }
                    }
                    State::Base(plain) => add(&[], plain, 0),
                    _ => {}
                }
                found.push((hops, value));
            }
            _ => value.children().into_iter().for_each(|inner| add(&[None], inner, 0)),
        }
    }
    found
}
