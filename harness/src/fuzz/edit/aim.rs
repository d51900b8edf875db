//! Makes an input use one item of the checklist.

use tribunal_bridge::value::Calls;

use super::{Edited, Editor};
use crate::fuzz::api::arguments::Passing;
use crate::fuzz::api::items::{self, Item, Way};
use crate::fuzz::input::{Body, Input};

impl Editor<'_> {
    /// The parent with as little changed as it takes. `None` if these random choices have not led there.
    pub fn aim(mut self, item: &Item) -> Option<Edited> {
        let (api, root) = (self.sources.api, item.key.split('.').next()?);
        let mut calls = match self.parent.map(|parent| &parent.input.body) {
            Some(Body::Calls(calls)) if calls.names().contains(&root) => calls.clone(),
            _ => Calls(Vec::new()),
        };
        let uses = |calls: &Calls, item: &Item| items::used(api, calls).iter().any(|(_, used)| used == item);
        if calls.0.is_empty() || (item.argument.is_none() && *item.key == *root) {
            self.add_call_of(root, &mut calls)?;
        }
        if *item.key != *root && (item.argument.is_none() || !uses(&calls, &Item::of(&item.key))) {
            self.add_step(&mut calls, Some(&item.key))?;
        }
        if let Some((index, way)) = item.argument {
            let (classes, mut is_done) = (api.classes(&calls, 0), false);
            api.edit_arguments(&mut calls, &mut |key, signature, arguments| {
                if *key != *item.key || std::mem::replace(&mut is_done, true) {
                    return;
                }
                let hint = item.hint(api).unwrap_or(&signature.parameters[index].hint);
                let present = signature.argument(arguments, index).cloned();
                let keeps_value = matches!(way, Way::ByPosition | Way::ByKeyword);
                let value =
                    present.filter(|_| keeps_value).or_else(|| self.fresh_argument(hint, &classes, 0));
                let passing = match way {
                    Way::LeftOut => Some(Passing::LeftOut),
                    Way::ByPosition => {
                        value.or(signature.parameters[index].default.clone()).map(Passing::ByPosition)
                    }
                    Way::ByKeyword => {
                        value.or(signature.parameters[index].default.clone()).map(Passing::ByKeyword)
                    }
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
