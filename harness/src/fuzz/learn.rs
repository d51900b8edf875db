//! Finds which types the oracle accepts for parameters that have no hint, default or seed. The candidate is not asked.

use tribunal_bridge::probe::{Hint, ParameterKind};
use tribunal_bridge::value::{Arguments, Calls, Operation, Step, Value};
use tribunal_bridge::{Outcome, Request};

use super::api::arguments::Passing;
use super::api::items::{self, Item, Way};
use super::api::{Api, Parameter, Signature};
use super::checklist::steps::{self, StepEnd};
use super::contract::Contract;
use super::hints::{NOTHING, fits};

/// Some values of each type that is tried. Where several types do equally well, the earlier is taken.
const SAMPLES: [[&str; 3]; 9] = [
    ["'a'", "'12'", "'one Two'"],
    ["1", "2", "10"],
    ["0.5", "2.0", "10.25"],
    ["b'a'", "b'12'", "b'one Two'"],
    ["[1]", "[2, 1]", "[3, 1, 2]"],
    ["['a']", "['b', 'a']", "['one', 'Two']"],
    ["{'a': 1}", "{'a': 1, 'b': 2}", "{'one': 10}"],
    ["{'a': 'b'}", "{'a': 'b', 'c': 'd'}", "{'one': 'Two'}"],
    ["[(1, 2)]", "[(1, 2), (3, 4)]", "[(2, 1)]"],
];
/// How many combinations of types are tried for one function.
const MAX_COMBINATIONS: usize = 120;
/// How many arguments a function with no signature may turn out to take.
const MAX_ARGUMENTS: usize = 3;

/// In how many inputs an argument is tried at a time, for one in which the oracle uses it.
const CONTEXTS: usize = 6;

/// Gives the oracle's outcomes for some requests, as far as they go.
pub type Ask<'a> = &'a dyn Fn(&[Request]) -> Vec<Outcome>;

struct Learner<'a> {
    contract: &'a Contract<'a>,
    ask: Ask<'a>,
    samples: Vec<[Value; 3]>,
}

pub fn learn_types(api: &mut Api, contract: &Contract<'_>, ask: Ask<'_>) {
    let learner = Learner::new(contract, ask);
    for root in api.roots.clone() {
        learner.learn(api, &root, None);
        let signature = &api.signatures[&root];
        let Some(class) = signature.returns.clone() else { continue };
        let Some(arguments) = learner.arguments(signature, &[], 2) else { continue };
        let receiver = Operation::Call { on: None, name: root, arguments }.into();
        for method in
            Vec::from_iter(api.methods(&class).into_iter().map(|(name, _)| format!("{class}.{name}")))
        {
            learner.learn(api, &method, Some(&receiver));
        }
    }
}

/// Looks again for the types that no call has shown yet. The oracle may use an argument in one of these `inputs`.
pub fn learn_from(api: &mut Api, contract: &Contract<'_>, inputs: &[&Calls], ask: Ask<'_>) {
    let learner = Learner::new(contract, ask);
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
            if (parameter.was_ignored || lacks_type(parameter))
                && !api.avoids(&Item::of(&key).with(index, Way::Given))
            {
                learner.learn_in(api, (&key, index), &contexts);
            }
        }
    }
}

fn lacks_type(optional: &Parameter) -> bool {
    !optional.is_required && optional.is_untyped() && optional.kind != ParameterKind::Keywords
}

/// How well a combination of types did: how many calls returned, and how many were not refused for their types.
type Score = (usize, usize);

impl<'a> Learner<'a> {
    fn new(contract: &'a Contract<'a>, ask: Ask<'a>) -> Self {
        let samples = SAMPLES.map(|row| row.map(|text| Value::parse(text).expect("the samples are values")));
        Self { contract, ask, samples: samples.into() }
    }

    fn learn(&self, api: &mut Api, key: &str, receiver: Option<&Value>) {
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
        } else if !unknown.is_empty() {
            self.choose(&mut signature, name, receiver);
        }
        let call =
            |variant| Some(call_of(&signature, name, receiver, self.arguments(&signature, &[], variant)?));
        let contexts = Vec::from_iter((0..3).rev().filter_map(call));
        api.signatures.insert(key.to_owned(), signature.clone());
        for (index, parameter) in signature.parameters.iter().enumerate() {
            if unknown.contains(&index) && self.is_ignored(api, (key, index), &contexts) {
                let parameter = &mut api.signatures.get_mut(key).expect("it was put there").parameters[index];
                parameter.was_ignored = true;
                self.samples.iter().flatten().for_each(|sample| parameter.observe(sample));
            } else if lacks_type(parameter) && !api.avoids(&Item::of(key).with(index, Way::Given)) {
                self.learn_in(api, (key, index), &contexts);
            }
        }
    }

    /// Gives the best types to the required parameters that have none.
    fn choose(&self, signature: &mut Signature, name: &str, receiver: Option<&Value>) -> Score {
        let unknown = Vec::from_iter(untyped_required(signature));
        let combinations = combinations(unknown.len(), self.samples.len());
        let mut inputs = Vec::new();
        for (types, variant) in
            combinations.iter().flat_map(|types| (0..3).map(move |variant| (types, variant)))
        {
            let samples = types.iter().map(|kind| &self.samples[*kind][variant]);
            let given = Vec::from_iter(unknown.iter().copied().zip(samples));
            let Some(arguments) = self.arguments(signature, &given, variant) else { return (0, 0) };
            inputs.push(call_of(signature, name, receiver, arguments));
        }
        let outcomes = self.ask(&inputs);
        let scores = outcomes.chunks(3).map(|outcomes| self.score(outcomes));
        let best = scores.zip(&combinations).rev().max_by_key(|(score, _)| *score);
        let Some((score, types)) = best.filter(|(score, _)| score.1 > 0) else { return (0, 0) };
        for (index, kind) in unknown.iter().zip(types) {
            self.samples[*kind].iter().for_each(|sample| signature.parameters[*index].observe(sample));
        }
        score
    }

    /// Whether the oracle returns the same in each of the `contexts`, if the argument is of quite another type.
    fn is_ignored(&self, api: &Api, place: Place<'_>, contexts: &[Calls]) -> bool {
        let others = [&self.samples[1][0], &self.samples[self.samples.len() - 1][0]];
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
                self.samples.iter().flatten().map(|it| with_argument(api, context, place, Some(it))),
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
                return Some(vec![Value::Bool(true)]);
            }
            let kinds = outcomes.chunks(3).map(|outcomes| self.score(outcomes)).zip(&self.samples);
            let accepted = kinds.filter(|(score, _)| score.0 > 0 && score.1 == 3);
            Some(accepted.rev().max_by_key(|(score, _)| *score)?.1.to_vec())
        });
        if let Some(samples) = shown {
            let parameter =
                &mut api.signatures.get_mut(place.0).expect("it has a signature").parameters[place.1];
            (parameter.seen, parameter.was_ignored) = (NOTHING, false);
            samples.iter().for_each(|sample| parameter.observe(sample));
        }
    }

    fn ask(&self, inputs: &[Calls]) -> Vec<Outcome> {
        let request =
            |calls: &Calls| Request::new(calls.to_string().into_bytes(), self.contract.defaults.clone());
        (self.ask)(&Vec::from_iter(inputs.iter().map(request)))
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
            let Some(value) =
                own.map(Some).or(parameter.is_required.then(|| self.sample(&parameter.hint, variant)))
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

    fn sample(&self, hint: &Hint, variant: usize) -> Option<Value> {
        let plain = [Value::Bool(true), Value::None, Value::List(Vec::new()), Value::Dict(Vec::new())];
        let literals = if let Hint::Literal(values) = hint { &values[..] } else { &[] };
        let mut values = self.samples.iter().map(|row| &row[variant]).chain(&plain).chain(literals);
        values.find(|value| *hint != NOTHING && fits(value, hint)).cloned()
    }
}

/// The name of a function or a method, and the index of one of its parameters.
type Place<'a> = (&'a str, usize);

fn untyped_required(signature: &Signature) -> impl Iterator<Item = usize> {
    let parameters = signature.parameters.iter().enumerate();
    parameters.filter(|(_, it)| it.is_required && it.is_untyped()).map(|(index, _)| index)
}

fn call_of(signature: &Signature, name: &str, receiver: Option<&Value>, arguments: Arguments) -> Calls {
    let call = Operation::Call { on: receiver.cloned(), name: name.to_owned(), arguments };
    // An object need not be one that can be written.
    Calls(vec![Step { binds: signature.returns.as_ref().map(|_| "it".to_owned()), value: call.into() }])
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

/// Ways to give each of `count` parameters one of `kinds` types: all the same, and then the earliest types first.
fn combinations(count: usize, kinds: usize) -> Vec<Vec<usize>> {
    let mut mixed = vec![Vec::new()];
    for _ in 0..count {
        let longer = |start: Vec<usize>| (0..kinds).map(move |kind| [&start[..], &[kind]].concat());
        mixed = mixed.into_iter().flat_map(longer).collect();
        mixed.sort_by_key(|types: &Vec<usize>| types.iter().sum::<usize>());
        mixed.truncate(MAX_COMBINATIONS);
    }
    mixed.retain(|types| types.iter().any(|kind| *kind != types[0]));
    (0..if count == 0 { 1 } else { kinds }).map(|kind| vec![kind; count]).chain(mixed).collect()
}
