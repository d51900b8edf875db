//! Finds types for the required parameters of a function, by trying combinations of samples until a call returns.

use tribunal_bridge::probe::ParameterKind;
use tribunal_bridge::value::{Arguments, Calls, Operation, Step, Value};

use super::samples::VARIANTS;
use super::{Learner, Score, lacks_type};
use crate::fuzz::api::items::{Item, Way};
use crate::fuzz::api::{Api, Parameter, Signature, unused_name};

/// How many arguments a function with no signature may turn out to take.
const MAX_ARGUMENTS: usize = 3;
/// How many combinations of plain types are tried before it is seen whether one of them will do.
const AT_ONCE: usize = 12;
/// How many combinations with a function, a file or the like get a closer look.
const MAX_HOPEFUL: usize = 24;
/// How many of the module's classes are tried as the type of a parameter.
const MAX_CLASSES: usize = 8;

impl<'a> Learner<'a> {
    /// For a method, the last of the steps of `receiver` binds its object.
    pub(super) fn learn(&self, api: &mut Api, key: &str, receiver: Option<&Calls>) {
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
            let score = self.choose(&mut signature, name, receiver);
            if score.0 == 0 && score.1 < VARIANTS && self.learn_with_objects(api, key, receiver) {
                return;
            }
            // It may need one of its `*args` too.
            let is_rest =
                |parameter: &&mut Parameter| parameter.kind == ParameterKind::Rest && parameter.is_untyped();
            if let Some(rest) = signature.parameters.iter_mut().find(is_rest).filter(|_| score == (0, 0)) {
                rest.is_required = true;
                self.choose(&mut signature, name, receiver);
            }
        }
        api.signatures
            .insert(key.to_owned(), Signature { is_tried: !self.is_cut_short.get(), ..signature.clone() });
        let contexts = Vec::from_iter(
            (0..VARIANTS).rev().filter_map(|variant| self.sample_call(api, key, receiver, variant)),
        );
        for (calls, outcome) in contexts.iter().zip(self.ask(&contexts)).rev() {
            if self.score(&[outcome]).0 == 1 {
                api.note_accepted(key, calls.clone());
            }
        }
        for (index, parameter) in signature.parameters.iter().enumerate() {
            if unknown.contains(&index) && self.is_ignored(api, (key, index), &contexts) {
                let parameter = &mut api.signatures.get_mut(key).expect("it was put there").parameters[index];
                self.give_anything(parameter);
            } else if lacks_type(parameter) && !api.avoids(&Item::of(key).with(index, Way::Given)) {
                self.learn_in(api, (key, index), &contexts);
            }
        }
    }

    /// Learns a function that takes no sample with objects of the module's own classes. False if those are no better.
    fn learn_with_objects(&self, api: &mut Api, key: &str, receiver: Option<&Calls>) -> bool {
        let contract = self.contract;
        if !self.may_make_objects || !contract.codec.is_module() || !contract.calls_unused_names {
            return false;
        }
        let is_usable =
            |class: &&String| *class != key && api.is_constructor(class) && !api.avoids(&Item::of(class));
        let classes = Vec::from_iter(api.attributes.keys().filter(is_usable).take(MAX_CLASSES).cloned());
        let mut learner = Self { may_make_objects: false, ..Self::new(api, contract, self.ask) };
        let mut samples = self.samples.clone();
        for class in classes {
            if !api.signatures[&class].is_tried {
                learner.learn(api, &class, None);
            }
            let made = api.accepted_calls(&class).iter().filter(|calls| calls.0.len() == 1);
            samples.add_objects(&Vec::from_iter(made.map(|calls| &calls.0[0].value)));
        }
        let has_objects = samples.all().len() > self.samples.all().len();
        learner.samples = samples;
        let name = key.rsplit('.').next().unwrap_or(key);
        let is_better = has_objects && learner.choose(&mut api.signatures[key].clone(), name, receiver).0 > 0;
        if is_better {
            learner.learn(api, key, receiver);
        }
        self.is_cut_short.set(self.is_cut_short.get() || learner.is_cut_short.get());
        is_better
    }

    /// A call that has a sample for each required parameter.
    pub(super) fn sample_call(
        &self,
        api: &Api,
        key: &str,
        receiver: Option<&Calls>,
        variant: usize,
    ) -> Option<Calls> {
        let (signature, name) = (&api.signatures[key], key.rsplit('.').next()?);
        Some(call_of(signature, name, receiver, self.arguments(signature, &[], variant)?))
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
        let (mut tried, mut is_done) = (Vec::new(), false);
        for combinations in self.samples.plain_combinations(unknown.len()).chunks(AT_ONCE) {
            let found = scores(combinations, &[0, 1, 2]);
            is_done = found.len() < combinations.len() || found.contains(&(VARIANTS, VARIANTS));
            tried.extend(found.into_iter().zip(combinations.to_vec()));
            if is_done {
                break;
            }
        }
        // There are many more of these, so most get only one call, unless that leaves none that is hopeful.
        let others = self.samples.other_combinations(unknown.len());
        for variant in [1, 0].into_iter().filter(|_| !is_done) {
            let mut hopeful = Vec::from_iter(
                scores(&others, &[variant]).into_iter().zip(&others).filter(|(score, _)| score.1 > 0),
            );
            hopeful.sort_by_key(|(score, _)| std::cmp::Reverse(*score));
            let hopeful =
                Vec::from_iter(hopeful.into_iter().take(MAX_HOPEFUL).map(|(_, types)| types.clone()));
            tried.extend(scores(&hopeful, &[0, 1, 2]).into_iter().zip(hopeful));
            if tried.iter().any(|(score, _)| score.1 > 0) {
                break;
            }
        }
        let best = tried.iter().rev().max_by_key(|(score, _)| *score);
        let Some((score, best)) = best.filter(|(score, _)| score.1 > 0) else { return (0, 0) };
        // One class is no sample of another, so each that does as well is taken.
        let is_as_good = |(other, types): &&(Score, Vec<usize>)| {
            let is_alike =
                |(kind, best): (&usize, &usize)| kind == best || self.samples.are_objects([*kind, *best]);
            other == score && types.iter().zip(best).all(is_alike)
        };
        for (index, kind) in tried.iter().filter(is_as_good).flat_map(|(_, types)| unknown.iter().zip(types))
        {
            self.samples.show(*kind, &mut signature.parameters[*index]);
        }
        *score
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
