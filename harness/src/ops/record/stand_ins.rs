//! Puts what was heard of a function or an iterator in its place, and checks that this does what the original did.

use std::collections::HashMap;

use tribunal_bridge::record::{End, Event, Recording};
use tribunal_bridge::value::{Arguments, Calls, Ending, Operation, Operator, Recipe, Step, Value};
use tribunal_bridge::{Outcome, Request};

use super::calls::calls_request;
use super::histories::{Case, replace_variables};
use crate::suite::Suite;
use crate::target::Target;
use crate::util::Result;

/// The list in which a trial notes each call of a stand-in that has not returned.
const UNANSWERED: &str = "unanswered_calls";
const ASKS_MORE: &str = "its replay calls a function in a way that the program did not";
const ENDS_OTHERWISE: &str =
    "its replay, with stand-ins for its functions and iterators, ends in another way";

/// The stand-in for each variable that a recording has in place of a function or an iterator.
pub struct Heard(HashMap<String, Result<Value, String>>);

impl Heard {
    /// They come after the steps that use them, so they are read first.
    pub fn read(recording: &Recording) -> std::io::Result<Self> {
        let mut heard = HashMap::new();
        recording.read_heard(|_, event| {
            if let Event::Heard(variable, value) = event {
                heard.insert(variable, value);
            }
        })?;
        Ok(Self(heard))
    }

    /// Says whether the step has a stand-in, or else why it cannot be written.
    pub fn fill_in(&self, step: &mut Value) -> Result<bool, String> {
        let mut result = Ok(false);
        replace_variables(step, &mut |name| {
            if !name.starts_with('w') {
                return Value::Variable(name.to_owned());
            }
            let lost =
                || Err("its process ended before all was heard of its functions and iterators".to_owned());
            let stand_in = self.0.get(name).cloned().unwrap_or_else(lost);
            match stand_in.and_then(|mut value| self.fill_in(&mut value).map(|_| value)) {
                Ok(value) => {
                    result = result.clone().and(Ok(true));
                    value
                }
                Err(reason) => {
                    result = Err(reason);
                    Value::None
                }
            }
        });
        result
    }
}

/// Those of the numbered cases whose replay cannot stand for the program's calls, each with the reason.
pub fn unfaithful(suite: &Suite, cases: &[(usize, &Case)]) -> Result<Vec<(usize, String)>> {
    let (mut found, mut trials) = (Vec::new(), Vec::new());
    let (mut requests, mut positions) = (Vec::new(), HashMap::<Request, usize>::new());
    for (number, case) in cases.iter().filter(|(_, case)| !case.ends.is_empty()) {
        match calls_request(suite, &trial(&case.calls)) {
            Ok(request) => {
                let position = *positions.entry(request.clone()).or_insert(requests.len());
                requests.extend((position == requests.len()).then_some(request));
                trials.push((*number, case, position));
            }
            Err(reason) => found.push((*number, reason)),
        }
    }
    if !requests.is_empty() {
        let answers = Target::oracle(&suite.in_place())?.run_all(&requests)?;
        let judged = |(number, case, position): (usize, &&Case, usize)| {
            Some((number, objection(suite, case, &answers[position].outcome)?.to_owned()))
        };
        found.extend(trials.into_iter().filter_map(judged));
    }
    Ok(found)
}

/// The same steps, and a last one that shows whether a stand-in has lacked a result. The oracle may have caught
/// the exception that this raises.
fn trial(calls: &Calls) -> Calls {
    let first = Step { binds: Some(UNANSWERED.to_owned()), value: Value::List(Vec::new()) };
    let last = Step { binds: None, value: Value::Variable(UNANSWERED.to_owned()) };
    let mut steps = calls.0.clone();
    steps.iter_mut().for_each(|step| note_unanswered(&mut step.value, false));
    Calls([first].into_iter().chain(steps).chain([last]).collect())
}

/// Makes each `TABLE[KEY]` in a lambda `(unanswered_calls.append(None), TABLE[KEY], unanswered_calls.pop())[1]`.
fn note_unanswered(value: &mut Value, is_in_lambda: bool) {
    let is_lambda = matches!(value.as_recipe(), Some(Recipe::Lambda { .. }));
    value.children_mut().into_iter().for_each(|child| note_unanswered(child, is_in_lambda || is_lambda));
    let Some(Operation::Apply(Operator::GetItem, operands)) = value.as_operation() else { return };
    // With a constant key, it is the stand-in's way to raise what the function did.
    if !is_in_lambda || !operands.positional[1].walk().any(|part| matches!(part, Value::Variable(_))) {
        return;
    }
    let arguments = |positional| Arguments { positional, ..Arguments::default() };
    let call = |name: &str, positional| {
        let on = Some(Value::Variable(UNANSWERED.to_owned()));
        Value::Operation(Box::new(Operation::Call {
            on,
            name: name.to_owned(),
            arguments: arguments(positional),
        }))
    };
    let parts = vec![
        call("append", vec![Value::None]),
        std::mem::replace(value, Value::None),
        call("pop", Vec::new()),
    ];
    let operands = arguments(vec![Value::Tuple(parts), Value::Int(1.into())]);
    *value = Value::Operation(Box::new(Operation::Apply(Operator::GetItem, operands)));
}

fn objection(suite: &Suite, case: &Case, outcome: &Outcome) -> Option<&'static str> {
    // A call with a side effect is reported as such when the cases are added.
    if outcome.fault_kind() == Some(tribunal_bridge::FaultKind::Stopped) {
        return None;
    }
    let Some(reply) = outcome.output().and_then(|output| suite.codec.io.structure(output)) else {
        return Some("the oracle gives no answer to its replay");
    };
    let [_, steps @ .., last] = &reply.0[..] else { return Some(ENDS_OTHERWISE) };
    if steps.len() != case.calls.0.len() {
        return Some(ENDS_OTHERWISE);
    } else if last.ending != Ending::Returned(Value::List(Vec::new())) {
        return Some(ASKS_MORE);
    }
    let is_faithful = steps.iter().zip(&case.ends).all(|(step, end)| match (end, &step.ending) {
        (Some(End::Raised(name)), Ending::Raised(class)) => {
            class.as_ref().is_none_or(|class| class.name == *name)
        }
        (Some(End::Raised(_)), _) | (Some(End::Returned(_)), Ending::Raised(_)) => false,
        (Some(End::Returned(Some(original))), Ending::Returned(value)) => original == value,
        _ => true,
    });
    (!is_faithful).then_some(ENDS_OTHERWISE)
}
