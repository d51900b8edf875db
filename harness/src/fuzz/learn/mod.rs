//! Finds which types the oracle accepts for parameters that have no hint, default or seed. The candidate is not asked.

mod forms;
mod samples;

use std::cell::Cell;

use samples::Samples;
use tribunal_bridge::probe::{Hint, ParameterKind};
use tribunal_bridge::value::{Arguments, Calls, Operation, Step, Value};
use tribunal_bridge::{Outcome, Request};

use super::api::arguments::Passing;
use super::api::items::{self, Item, Way};
use super::api::{Api, Parameter, Signature, unused_name};
use super::checklist::steps::{self, StepEnd};
use super::contract::Contract;
use super::hints::{NOTHING, hint_of};

/// How many arguments a function with no signature may turn out to take.
const MAX_ARGUMENTS: usize = 3;

/// How many combinations with a function, a file or the like get a closer look.
const MAX_HOPEFUL: usize = 24;

/// After so many lessons in which an optional parameter has shown no type, it is given any.
const PATIENCE: u8 = 3;

/// In how many inputs an argument is tried at a time, for one in which the oracle uses it.
const CONTEXTS: usize = 6;

/// Gives the oracle's outcomes for some requests, as far as they go.
pub type Ask<'a> = &'a dyn Fn(&[Request]) -> Vec<Outcome>;

struct Learner<'a> {
    contract: &'a Contract<'a>,
    ask: Ask<'a>,
    samples: Samples,
    /// Whether time has run out before the oracle had answered.
    is_cut_short: Cell<bool>,
}

pub fn learn_types(api: &mut Api, contract: &Contract<'_>, ask: Ask<'_>) {
    let learner = Learner::new(api, contract, ask);
    for root in api.roots.clone() {
        learner.learn(api, &root, None);
        let signature = &api.signatures[&root];
        if let Some(arguments) = learner.arguments(signature, &[], 2).filter(|_| signature.returns.is_some())
        {
            learner.learn_methods(api, &call_of(signature, &root, None, arguments));
        }
    }
}

/// The same for one function that is no root.
pub fn learn_function(api: &mut Api, contract: &Contract<'_>, name: &str, ask: Ask<'_>) {
    Learner::new(api, contract, ask).learn(api, name, None);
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
        let mut contexts = Vec::from_iter(
            (0..inputs.len()).filter(has_call).take(CONTEXTS).map(|number| inputs[number].clone()),
        );
        // A constructor's argument that no method has used may still show in the object.
        let first = contexts.first().map(|calls| Step { binds: None, ..calls.0[0].clone() });
        contexts.extend(first.filter(|_| signature.returns.is_some()).map(|step| Calls(vec![step])));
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
        Self { contract, ask, samples: Samples::new(&api.recipes), is_cut_short: false.into() }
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

    /// For a method, the last of the steps of `receiver` binds its object.
    fn learn(&self, api: &mut Api, key: &str, receiver: Option<&Calls>) {
        if api.avoids(&Item::of(key)) {
            return;
        }
        let mut signature = api.signatures[key].clone();
        let name = key.rsplit('.').next().unwrap_or(key);
        let unknown = Vec::from_iter(untyped_required(&signature));
        if !signature.is_declared && signature.parameters.is_empty() {
            let with_count = |count| Signature {
                parameters: vec![Parameter::undeclared("", ParameterKind::Positional, true); count],
                ..signature.clone()
            };
            let tried = (0..=MAX_ARGUMENTS)
                .rev()
                .map(with_count)
                .map(|mut it| (self.choose(&mut it, name, receiver), it));
            // Of equal scores the last is taken, which has the fewest arguments.
            signature = tried.max_by_key(|(score, _)| *score).map_or(signature.clone(), |(_, best)| best);
        } else if !unknown.is_empty() && self.choose(&mut signature, name, receiver) == (0, 0) {
            // It may need one of its `*args` too.
            let is_rest =
                |parameter: &&mut Parameter| parameter.kind == ParameterKind::Rest && parameter.is_untyped();
            if let Some(rest) = signature.parameters.iter_mut().find(is_rest) {
                rest.is_required = true;
                self.choose(&mut signature, name, receiver);
            }
        }
        let call =
            |variant| Some(call_of(&signature, name, receiver, self.arguments(&signature, &[], variant)?));
        let contexts = Vec::from_iter((0..3).rev().filter_map(call));
        api.signatures
            .insert(key.to_owned(), Signature { is_tried: !self.is_cut_short.get(), ..signature.clone() });
        for (index, parameter) in signature.parameters.iter().enumerate() {
            if unknown.contains(&index) && self.is_ignored(api, (key, index), &contexts) {
                let parameter = &mut api.signatures.get_mut(key).expect("it was put there").parameters[index];
                self.give_anything(parameter);
            } else if lacks_type(parameter) && !api.avoids(&Item::of(key).with(index, Way::Given)) {
                self.learn_in(api, (key, index), &contexts);
            }
        }
    }

    /// Gives the best types to the required parameters that have none.
    fn choose(&self, signature: &mut Signature, name: &str, receiver: Option<&Calls>) -> Score {
        let unknown = Vec::from_iter(untyped_required(signature));
        // The scores of some combinations, each tried with these variants of its samples.
        let scores = |combinations: &[Vec<usize>], variants: &[usize]| {
            let call = |types: &Vec<usize>, variant: usize| {
                let samples = types.iter().map(|kind| &self.samples.all()[*kind][variant]);
                let given = Vec::from_iter(unknown.iter().copied().zip(samples));
                Some(call_of(signature, name, receiver, self.arguments(signature, &given, variant)?))
            };
            let calls =
                combinations.iter().flat_map(|types| variants.iter().map(|variant| call(types, *variant)));
            let outcomes = self.ask(&calls.collect::<Option<Vec<_>>>().unwrap_or_default());
            Vec::from_iter(outcomes.chunks(variants.len()).map(|outcomes| self.score(outcomes)))
        };
        let mut combinations = self.samples.plain_combinations(unknown.len());
        let mut all = scores(&combinations, &[0, 1, 2]);
        if all.len() == combinations.len() && !all.contains(&(3, 3)) {
            // There are many more of these, so most get only one call.
            let others = self.samples.other_combinations(unknown.len());
            let mut hopeful = Vec::from_iter(
                scores(&others, &[1]).into_iter().zip(others).filter(|(score, _)| score.1 > 0),
            );
            hopeful.sort_by_key(|(score, _)| std::cmp::Reverse(*score));
            let hopeful = Vec::from_iter(hopeful.into_iter().take(MAX_HOPEFUL).map(|(_, types)| types));
            all.extend(scores(&hopeful, &[0, 1, 2]));
            combinations.extend(hopeful);
        }
        let best = all.into_iter().zip(&combinations).rev().max_by_key(|(score, _)| *score);
        let Some((score, types)) = best.filter(|(score, _)| score.1 > 0) else { return (0, 0) };
        for (index, kind) in unknown.iter().zip(types) {
            self.samples.show(*kind, &mut signature.parameters[*index]);
        }
        score
    }

    /// Whether the oracle returns the same in each of the `contexts`, if the argument is of quite another type.
    fn is_ignored(&self, api: &Api, place: Place<'_>, contexts: &[Calls]) -> bool {
        let plain = self.samples.plain();
        let others = [&plain[1][0], &plain[plain.len() - 1][0]];
        !contexts.is_empty()
            && contexts.iter().all(|context| {
                let inputs = others.map(|value| with_argument(api, context, place, Some(value)));
                let outcomes = self.ask(&[&inputs[..], std::slice::from_ref(context)].concat());
                self.score(&outcomes).0 == 3 && self.are_alike(&outcomes)
            })
    }

    /// Gives a parameter the best type in the first of the `contexts` where its type is seen to matter.
    fn learn_in(&self, api: &mut Api, place: Place<'_>, contexts: &[Calls]) {
        let is_required = api.signatures[place.0].parameters[place.1].is_required;
        let shown = contexts.iter().find_map(|context| {
            let mut inputs = Vec::from_iter(
                self.samples.all().iter().flatten().map(|it| with_argument(api, context, place, Some(it))),
            );
            inputs.push(if is_required { context.clone() } else { with_argument(api, context, place, None) });
            let outcomes = Some(self.ask(&inputs)).filter(|outcomes| outcomes.len() == inputs.len())?;
            let (before, outcomes) = outcomes.split_last()?;
            let is_type_checked = self.score(outcomes).1 < outcomes.len();
            let has_effect = |outcome: &Outcome| !self.contract.judge.is_repeat(before, outcome);
            if !is_type_checked && (is_required || !outcomes.iter().any(has_effect)) {
                return None;
            } else if self.are_alike(outcomes) && self.score(outcomes).0 > 0 {
                // Only whether it is true has mattered.
                return Some(None);
            }
            // Of the sample functions, only one need return what is wanted. Any other type need not return at all.
            let is_function = |kind: usize| {
                matches!(hint_of(&self.samples.all()[kind][0]), Hint::Function(..) | Hint::Name(_))
            };
            let kinds = outcomes.chunks(3).map(|outcomes| self.score(outcomes)).enumerate();
            let accepted = kinds.filter(|(kind, score)| score.1 == 3 || (score.0 > 0 && is_function(*kind)));
            let (kind, score) = accepted.rev().max_by_key(|(_, score)| *score)?;
            (score.0 > 0 || is_type_checked).then_some(Some(kind))
        });
        let parameter = &mut api.signatures.get_mut(place.0).expect("it has a signature").parameters[place.1];
        let Some(kind) = shown else {
            parameter.fruitless_lessons =
                parameter.fruitless_lessons.saturating_add(u8::from(!contexts.is_empty()));
            if parameter.fruitless_lessons == PATIENCE {
                self.give_anything(parameter);
            }
            return;
        };
        (parameter.seen, parameter.was_ignored) = (NOTHING, false);
        match kind {
            Some(kind) => self.samples.show(kind, parameter),
            None => parameter.observe(&Value::Bool(true)),
        }
    }

    /// For a parameter that the oracle has not been seen to look at. Later lessons may still find its type.
    fn give_anything(&self, parameter: &mut Parameter) {
        parameter.was_ignored = true;
        (0..self.samples.all().len()).for_each(|kind| self.samples.show(kind, parameter));
        parameter.allow(Hint::Any);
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

    /// The `given` arguments, and a sample for each other one that is required.
    fn arguments(
        &self,
        signature: &Signature,
        given: &[(usize, &Value)],
        variant: usize,
    ) -> Option<Arguments> {
        let mut arguments = Arguments::default();
        for (index, parameter) in signature.parameters.iter().enumerate() {
            let own =
                given.iter().find(|(position, _)| *position == index).map(|(_, value)| (*value).clone());
            let Some(value) = own
                .map(Some)
                .or(parameter.is_required.then(|| self.samples.of_type(&parameter.hint, variant)))
            else {
                continue;
            };
            if parameter.kind == ParameterKind::Rest
                || (parameter.takes_position() && arguments.positional.len() == index)
            {
                arguments.positional.push(value?);
            } else {
                arguments.keywords.push((parameter.name.clone(), value?));
            }
        }
        Some(arguments)
    }
}

/// The name of a function or a method, and the index of one of its parameters.
type Place<'a> = (&'a str, usize);

fn untyped_required(signature: &Signature) -> impl Iterator<Item = usize> {
    let parameters = signature.parameters.iter().enumerate();
    parameters.filter(|(_, it)| it.is_required && it.is_untyped()).map(|(index, _)| index)
}

fn call_of(signature: &Signature, name: &str, receiver: Option<&Calls>, arguments: Arguments) -> Calls {
    let mut calls = receiver.cloned().unwrap_or(Calls(Vec::new()));
    let on = calls.0.last().and_then(|step| step.binds.clone()).map(Value::Variable);
    // An object need not be one that can be written.
    let binds = signature.returns.as_ref().map(|_| unused_name(&calls));
    calls.0.push(Step { binds, value: Operation::Call { on, name: name.to_owned(), arguments }.into() });
    calls
}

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
