//! Keeps a shrunk call in its usual form, which is the form that a listed case most likely has.

use tribunal_bridge::value::Calls;

use crate::fuzz::api::Api;
use crate::fuzz::input::{Body, Input};

/// For each call in turn, the input in which that call gives its next parameter by position and not by keyword.
pub fn by_position(api: &Api, input: &Input) -> Vec<Input> {
    let Some(calls) = input.calls() else { return Vec::new() };
    let with_change = |wanted: usize| {
        let (mut calls, mut count) = (calls.clone(), 0);
        api.edit_arguments(&mut calls, &mut |_, signature, arguments| {
            let next =
                signature.parameters.get(arguments.positional.len()).filter(|next| next.takes_position());
            let place =
                next.and_then(|next| arguments.keywords.iter().position(|(name, _)| *name == next.name));
            if let Some(place) = place {
                if count == wanted {
                    arguments.positional.push(arguments.keywords.remove(place).1);
                }
                count += 1;
            }
        });
        (wanted < count).then(|| Input { body: Body::Calls(calls), options: input.options.clone() })
    };
    (0..).map_while(with_change).collect()
}

/// Whether each call gives every parameter that is declared to be required.
pub fn are_complete(api: &Api, calls: &Calls) -> bool {
    let mut is_complete = true;
    api.edit_arguments(&mut calls.clone(), &mut |_, signature, arguments| {
        let (bound, mut parameters) = (signature.bind(arguments), signature.parameters.iter().enumerate());
        is_complete &= !signature.is_declared
            || parameters.all(|(index, parameter)| !parameter.is_required || bound.contains(&Some(index)));
    });
    is_complete
}
