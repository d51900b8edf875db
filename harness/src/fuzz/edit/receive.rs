//! Puts a value that comes from another function or method into an input, wherever its type fits.

use tribunal_bridge::probe::ParameterKind;
use tribunal_bridge::value::{Calls, Value};

use super::numbers::is_vast;
use super::slots::{at, is_alike, slots};
use super::{Edited, Editor};
use crate::fuzz::api::items;
use crate::fuzz::hints::fits;
use crate::fuzz::input::Body;

/// How many inputs in a hundred are made from nothing, for the functions and methods that no kept input has.
const FRESH: u8 = 15;
/// How many get the value for any parameter of its type, though they hold a value of that type already.
const ANY_PARAMETER: u8 = 25;

impl Editor<'_> {
    /// The parent, with `value` in a step that is no call of `giver`.
    pub fn receive(mut self, giver: &str, value: &Value) -> Option<Edited> {
        if !self.sources.allows_vast_numbers && value.walk().any(is_vast) {
            return None;
        }
        let kept = self.parent.and_then(|parent| parent.input.calls()).filter(|_| !self.chance(FRESH));
        let mut calls = kept.cloned().or_else(|| self.fresh_calls())?;
        let api = self.sources.api;
        let classes = api.classes(&calls, calls.0.len());
        let key_of = |step: usize| items::key_of(api, calls.0[step].value.as_operation()?, &classes);
        let places = slots(calls.0.iter().map(|step| &step.value)).into_iter();
        let fitting =
            places.filter(|(slot, old)| is_alike(old, value) && key_of(slot[0]).as_deref() != Some(giver));
        let place = self.rng.choice(Vec::from_iter(fitting.map(|(slot, _)| slot)));
        let is_given =
            (place.is_none() || self.chance(ANY_PARAMETER)) && self.give(&mut calls, giver, value).is_some();
        let mut body = Body::Calls(calls);
        if !is_given {
            *at(body.roots_mut(), &place?)? = value.clone();
        }
        self.finish(body)
    }

    /// Gives the value to some parameter of its type, even one that has been left out or has had another type.
    fn give(&mut self, calls: &mut Calls, giver: &str, value: &Value) -> Option<()> {
        let (api, mut takers, mut number) = (self.sources.api, Vec::new(), 0);
        api.edit_arguments(calls, &mut |key, signature, arguments| {
            number += 1;
            for (index, parameter) in signature.parameters.iter().enumerate() {
                if key != giver && parameter.kind != ParameterKind::Keywords && fits(value, &parameter.hint) {
                    let passing = signature.usual_passing(arguments, index, value.clone());
                    takers
                        .extend(signature.with_argument(arguments, index, passing).map(|new| (number, new)));
                }
            }
        });
        let (mut left, new) = self.rng.choice(takers)?;
        api.edit_arguments(calls, &mut |_, _, arguments| {
            left -= 1;
            if left == 0 {
                arguments.clone_from(&new);
            }
        });
        Some(())
    }
}
