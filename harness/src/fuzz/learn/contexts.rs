//! Finds a parameter's type by trying each sample in its place, in calls that the oracle has accepted.

use tribunal_bridge::Outcome;
use tribunal_bridge::probe::Hint;
use tribunal_bridge::value::{Calls, Step, Value};

use super::{CONTEXTS, Learner, Place, with_argument};
use crate::fuzz::api::accepted::last_step_alone;
use crate::fuzz::api::{Api, Parameter};
use crate::fuzz::hints::{NOTHING, hint_of};

/// After so many lessons in which an optional parameter has shown no type, it is given any.
const PATIENCE: u8 = 3;

/// The calls in which to try the arguments of `key`. `inputs` are those of the queue that use it.
pub fn choose(api: &Api, key: &str, inputs: impl Iterator<Item = Calls>) -> Vec<Calls> {
    let alone = api.accepted_calls(key).iter().rev().map(last_step_alone);
    // The argument of a constructor may show only in later steps, or in the object itself.
    if api.signatures[key].returns.is_some() {
        let unbound = |mut calls: Calls| {
            let last = calls.0.pop()?;
            calls.0.push(Step { binds: None, ..last });
            Some(calls)
        };
        return inputs.take(CONTEXTS).chain(alone.filter_map(unbound).take(CONTEXTS / 2)).collect();
    }
    alone.take(CONTEXTS).chain(inputs.take(CONTEXTS / 3)).collect()
}

impl Learner<'_> {
    /// Whether the oracle returns the same in each of the `contexts`, if the argument is of quite another type.
    pub(super) fn is_ignored(&self, api: &Api, place: Place<'_>, contexts: &[Calls]) -> bool {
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
    pub(super) fn learn_in(&self, api: &mut Api, place: Place<'_>, contexts: &[Calls]) {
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
    pub(super) fn give_anything(&self, parameter: &mut Parameter) {
        parameter.was_ignored = true;
        (0..self.samples.all().len()).for_each(|kind| self.samples.show(kind, parameter));
        parameter.allow(Hint::Any);
    }
}
