//! Finds which other forms of an argument the oracle takes, where no annotation says: it is asked with each.

use tribunal_bridge::Outcome;
use tribunal_bridge::probe::Hint;
use tribunal_bridge::value::{Calls, MAX_PARAMETERS, Recipe, Value};

use super::{Learner, Place, with_argument};
use crate::fuzz::api::Api;
use crate::fuzz::hints::{NOTHING, hint_of, members, unite};
use crate::fuzz::made::{self, ARRAY};

/// What a function that is passed in may have to return.
const RESULTS: [&str; 6] = ["1", "'a'", "True", "[1]", "('a', 1)", "b'a'"];
/// A function that may return so many of those may return anything.
const MOST_RESULTS: usize = 5;

impl Learner<'_> {
    /// Widens a parameter's type in the first of the `contexts` in which the oracle is seen to use its argument.
    pub(super) fn widen(&self, api: &mut Api, place: Place<'_>, contexts: &[Calls]) {
        let found = contexts.iter().find_map(|context| self.other_forms(api, place, context));
        let Some(forms) = found else { return };
        let parameter = &mut api.signatures.get_mut(place.0).expect("it has a signature").parameters[place.1];
        if forms.iter().any(|form| matches!(form, Hint::Function(..))) {
            let others =
                members(&parameter.seen).iter().filter(|seen| !matches!(seen, Hint::Function(None, _)));
            parameter.seen = others.cloned().fold(NOTHING, unite);
        }
        // What is seen takes the place of a vague annotation, which must not be lost.
        if parameter.seen == NOTHING && !forms.is_empty() {
            parameter.seen = parameter.hint.clone();
        }
        forms.into_iter().for_each(|form| parameter.allow(form));
        parameter.is_widened = true;
    }

    fn other_forms(&self, api: &Api, place: Place<'_>, context: &Calls) -> Option<Vec<Hint>> {
        let mut given = None;
        api.edit_arguments(&mut context.clone(), &mut |key, signature, arguments| {
            given =
                given.take().or(signature.argument(arguments, place.1).filter(|_| key == place.0).cloned());
        });
        let given = given.filter(|value| *value != Value::None)?;
        let ask = |values: &[&Value]| {
            let outcomes = self.ask(&Vec::from_iter(
                values.iter().map(|value| with_argument(api, context, place, Some(value))),
            ));
            (outcomes.len() == values.len()).then_some(outcomes)
        };
        let has_returned = |outcome: &Outcome| self.score(std::slice::from_ref(outcome)).0 == 1;
        let mut tried = vec![&given];
        tried.extend(self.samples.plain().iter().map(|row| &row[1]));
        let outcomes =
            ask(&tried).filter(|outcomes| has_returned(&outcomes[0]) && !self.are_alike(outcomes))?;
        if outcomes.iter().all(has_returned) {
            // An object may only keep its argument for later, and whether a value is true says nothing of its type.
            let takes_anything = !api.is_constructor(place.0) && !self.are_alike(&outcomes[1..]);
            return Some(Vec::from_iter(takes_anything.then_some(Hint::Any)));
        }
        let own = hint_of(&given);
        if matches!(own, Hint::Function(..) | Hint::Name(_)) {
            return self.functions(&|values| Some(ask(values)?.iter().map(has_returned).collect()));
        }
        let mut forms = Vec::new();
        // Bytes may have been taken for the type only because they are a sequence of integers.
        let items = match &given {
            Value::List(items) => Some(items.clone()),
            Value::Bytes(bytes) => Some(bytes.iter().map(|byte| Value::Int((*byte).into())).collect()),
            _ => None,
        };
        if let Some(items) = items.filter(|_| api.recipes.has("iter")) {
            let list = Some(items).filter(|items| items.len() > 1).map(Value::List)?;
            let iterator = Recipe::Call("iter", vec![list.clone()].into()).into();
            if self.contract.judge.is_repeat(&outcomes[0], &ask(&[&iterator])?[0]) {
                let known = members(&api.signatures[place.0].parameters[place.1].hint);
                let hint = known.iter().find(|member| matches!(member, Hint::List(_))).cloned();
                forms.push(Hint::Made(
                    "iter".to_owned(),
                    Some(Box::new(hint.unwrap_or_else(|| hint_of(&list)))),
                ));
            }
        }
        // One kind of file may do for the other, and an array for a list or a number.
        let is_file = |hint: &Hint| matches!(hint, Hint::Made(name, _) if name.starts_with("io."));
        for row in self.samples.all() {
            let other = hint_of(&row[0]);
            let is_array = matches!(&other, Hint::Made(name, _) if name == ARRAY);
            let may_do = (is_file(&own) && is_file(&other))
                || (is_array && matches!(own, Hint::List(_) | Hint::Float));
            if may_do && ask(&row.each_ref())?.iter().filter(|outcome| has_returned(outcome)).count() > 1 {
                forms.push(other);
            }
        }
        Some(forms)
    }

    /// The functions that an argument may be. `accepts` says of each of some values whether the oracle returns.
    fn functions(&self, accepts: &dyn Fn(&[&Value]) -> Option<Vec<bool>>) -> Option<Vec<Hint>> {
        let mut forms = Vec::new();
        for count in 0..=MAX_PARAMETERS {
            let names = ["a", "b", "c", "d"][..count].join(", ");
            let functions = RESULTS.map(|result| made::expression(&format!("lambda {names}: {result}")));
            let accepted =
                RESULTS.iter().zip(accepts(&functions.each_ref())?).filter(|(_, is_accepted)| *is_accepted);
            let results = Vec::from_iter(accepted.map(|(result, _)| hint_of(&made::expression(result))));
            let result = if results.len() >= MOST_RESULTS {
                Some(Hint::Any)
            } else {
                results.into_iter().reduce(unite)
            };
            forms.extend(result.map(|result| Hint::Function(Some(vec![Hint::Any; count]), Box::new(result))));
        }
        // If any will do, this input never calls it.
        (forms.len() <= MAX_PARAMETERS).then_some(forms)
    }
}
