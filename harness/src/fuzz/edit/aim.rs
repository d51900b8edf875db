//! Makes an input use one item of the checklist.

use tribunal_bridge::probe::{Hint, ParameterKind};
use tribunal_bridge::value::{Calls, Value};

use super::{Edited, Editor};
use crate::fuzz::api::accepted::last_step_alone;
use crate::fuzz::api::arguments::Passing;
use crate::fuzz::api::items::{self, Item, Way};
use crate::fuzz::hints::members;
use crate::fuzz::input::{Body, Input, string};
use crate::fuzz::{made, tables};

/// How many inputs in a hundred are made from a call that has returned, how many go without the steps that bind
/// nothing, and how many have a well-known word for their text.
const FROM_ACCEPTED: u8 = 75;
const ALONE: u8 = 75;
const WELL_KNOWN: u8 = 30;

impl Editor<'_> {
    /// One call of `reader`, one of `writer` that has some of the same arguments, and the first call again.
    pub fn around(mut self, writer: &str, reader: &str) -> Option<Calls> {
        let (api, mut calls) = (self.sources.api, Calls(Vec::new()));
        self.add_call_of(reader, &mut calls)?;
        self.add_call_of(writer, &mut calls)?;
        calls.0.iter_mut().for_each(|step| step.binds = None);
        let read = calls.0[0].clone();
        for argument in calls.0[1].value.children_mut() {
            let alike =
                read.value.children().into_iter().filter(|other| other.type_name() == argument.type_name());
            if let Some(other) = self.rng.choice(Vec::from_iter(alike)).filter(|_| self.chance(70)) {
                *argument = other.clone();
            }
        }
        calls.0.push(read);
        api.is_allowed(&calls).then_some(calls)
    }

    /// Now and then, if the type has text, a word that an argument must often be.
    fn well_known_word(&mut self, hint: &Hint) -> Option<Value> {
        let is_wanted = members(hint).contains(&Hint::Str) && self.chance(WELL_KNOWN);
        self.rng.choice(tables::STANDARD_WORDS).filter(|_| is_wanted).map(|word| string(word))
    }

    /// The parent, or a call that the oracle has accepted, with as little changed as it takes.
    /// `None` if these random choices have not led there.
    pub fn aim(mut self, item: &Item) -> Option<Edited> {
        let (api, root) = (self.sources.api, item.key.split('.').next()?);
        // An object of a class that only results have comes from an example of such a result.
        let example = api.examples.get(root).filter(|_| *item.key != *root && !api.is_constructor(root));
        let has_root = |calls: &Calls| match example {
            Some(_) => api.classes(calls, calls.0.len()).values().any(|class| class == root),
            None => calls.names().contains(&root),
        };
        let accepted = self.rng.choice(api.accepted_calls(&item.key)).filter(|_| self.chance(FROM_ACCEPTED));
        let mut calls = match (accepted, self.parent.map(|parent| &parent.input.body)) {
            (Some(accepted), _) => accepted.clone(),
            (None, Some(Body::Calls(calls))) if has_root(calls) => calls.clone(),
            _ => example.cloned().unwrap_or(Calls(Vec::new())),
        };
        if self.chance(ALONE) {
            calls = last_step_alone(&calls);
        }
        let is_step_wanted = item.argument.is_none() && accepted.is_none();
        let uses = |calls: &Calls, item: &Item| items::used(api, calls).iter().any(|(_, used)| used == item);
        if !has_root(&calls) || (is_step_wanted && *item.key == *root) {
            self.add_call_of(root, &mut calls)?;
        }
        if *item.key != *root && (is_step_wanted || !uses(&calls, &Item::of(&item.key))) {
            self.add_step(&mut calls, Some(&item.key))?;
        }
        if let Some((index, way)) = item.argument {
            let (classes, mut is_done) = (api.classes(&calls, 0), false);
            api.edit_arguments(&mut calls, &mut |key, signature, arguments| {
                if *key != *item.key || std::mem::replace(&mut is_done, true) {
                    return;
                }
                let hint = item.hint(api).unwrap_or(&signature.parameters[index].hint);
                if signature.parameters[index].kind == ParameterKind::Keywords {
                    return self.add_keyword(arguments, hint).unwrap_or_default();
                }
                let present = signature.argument(arguments, index).cloned();
                let keeps_value = matches!(way, Way::ByPosition | Way::ByKeyword | Way::Subclass);
                let value = present
                    .filter(|_| keeps_value)
                    .or_else(|| self.well_known_word(hint))
                    .or_else(|| self.fresh_argument(hint, &classes, 0));
                let passing = match way {
                    Way::LeftOut => Some(Passing::LeftOut),
                    Way::ByPosition => {
                        value.or(signature.parameters[index].default.clone()).map(Passing::ByPosition)
                    }
                    Way::ByKeyword => {
                        value.or(signature.parameters[index].default.clone()).map(Passing::ByKeyword)
                    }
                    Way::Subclass => value
                        .and_then(|plain| made::as_subclass(&plain))
                        .map(|value| signature.usual_passing(arguments, index, value)),
                    _ => value.map(|value| signature.usual_passing(arguments, index, value)),
                };
                if let Some(new) =
                    passing.and_then(|passing| signature.with_argument(arguments, index, passing))
                {
                    *arguments = new;
                }
            });
        }
        (uses(&calls, item) && api.is_allowed(&calls)).then_some(Edited {
            input: Input { body: Body::Calls(calls), options: self.options },
            focus: None,
            is_aimed: false,
        })
    }
}
