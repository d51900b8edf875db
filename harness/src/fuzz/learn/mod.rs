//! Finds which types the oracle accepts for parameters that have no hint, default or seed. The candidate is not asked.

mod contexts;
mod forms;
mod required;
mod samples;

use std::cell::Cell;

use samples::Samples;
use tribunal_bridge::probe::ParameterKind;
use tribunal_bridge::value::{Calls, Value};
use tribunal_bridge::{Outcome, Request};

use super::api::arguments::Passing;
use super::api::items::{self, Item, Way};
use super::api::{Api, Parameter};
use super::checklist::steps::{self, StepEnd};
use super::contract::Contract;

/// In how many inputs an argument is tried at a time, for one in which the oracle uses it.
const CONTEXTS: usize = 6;

/// Gives the oracle's outcomes for some requests, as far as they go.
pub type Ask<'a> = &'a dyn Fn(&[Request]) -> Vec<Outcome>;

struct Learner<'a> {
    contract: &'a Contract<'a>,
    ask: Ask<'a>,
    samples: Samples,
    /// False while it learns how to make the module's objects, so that it does not start on that again.
    may_make_objects: bool,
    /// Whether time has run out before the oracle had answered.
    is_cut_short: Cell<bool>,
}

pub fn learn_types(api: &mut Api, contract: &Contract<'_>, ask: Ask<'_>) {
    let learner = Learner::new(api, contract, ask);
    for root in api.roots.clone() {
        learner.learn(api, &root, None);
        let making =
            api.accepted_calls(&root).last().cloned().or_else(|| learner.sample_call(api, &root, None, 2));
        if let Some(making) = making.filter(|_| api.signatures[&root].returns.is_some()) {
            learner.learn_methods(api, &making);
        }
    }
}

/// The same for one function that is no root, unless that has been done.
pub fn learn_function(api: &mut Api, contract: &Contract<'_>, name: &str, ask: Ask<'_>) {
    if !api.signatures[name].is_tried {
        Learner::new(api, contract, ask).learn(api, name, None);
    }
}

/// The same for the methods of the object that the last of these steps binds.
pub fn learn_methods(api: &mut Api, contract: &Contract<'_>, making: &Calls, ask: Ask<'_>) {
    Learner::new(api, contract, ask).learn_methods(api, making);
}

/// Looks again for the types that no call has shown yet. The oracle may use an argument in one of these `inputs`.
pub fn learn_from(api: &mut Api, contract: &Contract<'_>, inputs: &[&Calls], ask: Ask<'_>) {
    let learner = Learner::new(api, contract, ask);
    // The first object of a class may have had to wait for a value that is no sample.
    for first in inputs.iter().map(|calls| &calls.0[0]).filter(|step| step.binds.is_some()) {
        learner.learn_methods(api, &Calls(vec![first.clone()]));
    }
    let used = Vec::from_iter(inputs.iter().map(|calls| items::used(api, calls)));
    for (key, signature) in api.signatures.clone() {
        let has_call = |number: &usize| used[*number].iter().any(|(_, item)| *item.key == key);
        let whole = (0..inputs.len()).filter(has_call).map(|number| inputs[number].clone());
        let contexts = contexts::choose(api, &key, whole);
        for (index, parameter) in signature.parameters.iter().enumerate() {
            let given = Item::of(&key).with(index, Way::Given);
            if api.avoids(&given) {
                continue;
            } else if parameter.was_ignored || lacks_type(parameter) {
                learner.learn_in(api, (&key, index), &contexts);
            } else if parameter.has_guessed_type() && !parameter.is_widened && api.recipes.are_taken {
                let giving =
                    inputs.iter().zip(&used).filter(|(_, used)| used.iter().any(|(_, item)| *item == given));
                let giving = Vec::from_iter(giving.take(CONTEXTS).map(|(calls, _)| (*calls).clone()));
                learner.widen(api, (&key, index), &giving);
            }
        }
    }
}

/// Looks for the types of those parameters of `key` that the oracle has so far ignored, in one call of it.
pub fn learn_ignored(api: &mut Api, contract: &Contract<'_>, key: &str, context: &Calls, ask: Ask<'_>) {
    for index in 0..api.signatures.get(key).map_or(0, |signature| signature.parameters.len()) {
        if api.signatures[key].parameters[index].was_ignored
            && !api.avoids(&Item::of(key).with(index, Way::Given))
        {
            Learner::new(api, contract, ask).learn_in(api, (key, index), std::slice::from_ref(context));
        }
    }
}

/// The calls with a sample of each type in the place of each argument of `key`, one at a time.
pub fn with_other_arguments(api: &Api, calls: &Calls, key: &str) -> Vec<Calls> {
    let (samples, mut others) = (Samples::new(&api.recipes), Vec::new());
    for index in 0..api.signatures.get(key).map_or(0, |signature| signature.parameters.len()) {
        for sample in samples.all().iter().map(|row| &row[0]) {
            let mut other = calls.clone();
            api.edit_arguments(&mut other, &mut |called, signature, arguments| {
                let position = signature.bind(arguments).iter().position(|bound| *bound == Some(index));
                let named = arguments.keywords.iter_mut().map(|(_, value)| value);
                let mut values = arguments.positional.iter_mut().chain(named);
                if let Some(value) =
                    position.filter(|_| called == key).and_then(|position| values.nth(position))
                {
                    *value = sample.clone();
                }
            });
            others.extend((other != *calls && !api.uses_avoided(&other)).then_some(other));
        }
    }
    others
}

fn lacks_type(optional: &Parameter) -> bool {
    !optional.is_required && optional.is_untyped() && optional.kind != ParameterKind::Keywords
}

/// How well a combination of types did: how many calls returned, and how many were not refused for their types.
type Score = (usize, usize);

impl<'a> Learner<'a> {
    fn new(api: &Api, contract: &'a Contract<'a>, ask: Ask<'a>) -> Self {
        Self {
            contract,
            ask,
            samples: Samples::new(&api.recipes),
            may_make_objects: true,
            is_cut_short: false.into(),
        }
    }

    fn learn_methods(&self, api: &mut Api, making: &Calls) {
        let variable = making.0.last().and_then(|step| step.binds.as_ref());
        let Some(class) = variable.and_then(|variable| api.classes(making, making.0.len()).remove(variable))
        else {
            return;
        };
        // A method often takes another object of its own class.
        let samples = self.samples.with_object(making.0[making.0.len() - 1].value.clone(), &class);
        let learner = Self { samples, is_cut_short: false.into(), ..*self };
        let untried = api.methods(&class).into_iter().filter(|(_, signature)| !signature.is_tried);
        for method in Vec::from_iter(untried.map(|(name, _)| format!("{class}.{name}"))) {
            learner.learn(api, &method, Some(making));
        }
    }

    fn ask(&self, inputs: &[Calls]) -> Vec<Outcome> {
        let outcomes =
            (self.ask)(&Vec::from_iter(inputs.iter().map(|calls| self.contract.request_for(calls))));
        self.is_cut_short.set(self.is_cut_short.get() || (outcomes.is_empty() && !inputs.is_empty()));
        outcomes
    }

    fn are_alike(&self, outcomes: &[Outcome]) -> bool {
        outcomes.iter().all(|outcome| self.contract.judge.is_repeat(&outcomes[0], outcome))
    }

    fn score(&self, outcomes: &[Outcome]) -> Score {
        let answers = outcomes.iter().filter(|outcome| outcome.is_answer());
        let ends = Vec::from_iter(answers.map(|outcome| steps::ends(self.contract.codec.io, outcome, 1)));
        let count = |test: fn(&StepEnd) -> bool| ends.iter().filter(|ends| ends.iter().all(test)).count();
        (count(|end| *end == StepEnd::Returned), count(|end| !end.is_type_error()))
    }
}

/// The name of a function or a method, and the index of one of its parameters.
type Place<'a> = (&'a str, usize);

/// The calls with this value for the parameter wherever its function is called, or with none.
fn with_argument(api: &Api, calls: &Calls, (key, index): Place<'_>, value: Option<&Value>) -> Calls {
    let mut calls = calls.clone();
    api.edit_arguments(&mut calls, &mut |called, signature, arguments| {
        if called == key {
            let passing =
                value.map_or(Passing::LeftOut, |it| signature.usual_passing(arguments, index, it.clone()));
            *arguments = signature.with_argument(arguments, index, passing).unwrap_or(arguments.clone());
        }
    });
    calls
}
