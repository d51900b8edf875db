//! Runs the Python function that `normalize` under `[compare]` names.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex};

use tribunal_bridge::value::{Calls, Ending, Operation, Reply, State, Step, Text, Value, Zone};
use tribunal_bridge::{
    Facts, FaultKind, Implementation, JsonInput, Options, Outcome, PythonFunction, Request, Role,
};

use super::launch::function;
use crate::codec;
use crate::codec::Io;
use crate::codec::decoys::{self, CLASS_KEY};
use crate::judge::Normalizer;
use crate::suite::{Definition, Suite};
use crate::util::{Error, Result};

/// What the calls that are sent to it name it by.
const NAME: &str = "normalize";

/// How many frozen values of one type are tried, at most, for one that the function does not erase.
const WITNESSES: usize = 200;

struct PythonNormalizer {
    io: Io,
    workers: Box<dyn Implementation>,
    /// The suite, whose frozen answers are read only if the function has erased a value.
    suite: Suite,
    /// By the name of a type, whether the function erases every frozen value of that type too.
    erased_types: Mutex<HashMap<String, bool>>,
}

/// Why an output has no normal form.
enum Trouble {
    Fails(String),
    /// The function makes the same of it as of values that are quite unlike it.
    Erases(String),
}

impl Suite {
    /// A copy that is ready to judge: its `normalize` function is running, and ends with the last such copy.
    pub(crate) fn ready(&self) -> Result<Self> {
        let mut suite = self.clone();
        if let Some(target) =
            self.config.compare.normalize.as_ref().filter(|_| self.judge.normalizer.is_none())
        {
            let io = self.config.io;
            let function = PythonFunction {
                input: io.output,
                json_input: Some(JsonInput::Value),
                oracle_name: Some(NAME.to_owned()),
                options: Vec::new(),
                rejects: Vec::new(),
                role: Role::Oracle,
                confinement: self.in_place().confinement,
                ..function(self, &Definition::default(), target, &self.root, self.oracle_interpreter()?)
            };
            let workers = function.workers(self.deadlines());
            workers.run_all(&[]).map_err(Error::running(format!("the `normalize` of {}", self.name)))?;
            suite.judge.normalizer = Some(Arc::new(PythonNormalizer {
                io,
                workers,
                suite: self.clone(),
                erased_types: Mutex::default(),
            }));
        }
        Ok(suite)
    }
}

impl fmt::Debug for PythonNormalizer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("PythonNormalizer")
    }
}

impl Normalizer for PythonNormalizer {
    fn normalize(&self, output: &[u8]) -> Outcome {
        let message = match self.run(output) {
            Ok(outcome) => return outcome,
            Err(Trouble::Fails(why)) => format!("`normalize` fails on it\n{why}"),
            Err(Trouble::Erases(why)) => format!("`normalize` would let any answer pass\n{why}"),
        };
        Outcome::fault(FaultKind::BadOutput, message)
    }

    fn objection(&self, output: &[u8]) -> Option<String> {
        if let Err(Trouble::Erases(why)) = self.run(output) { Some(why) } else { None }
    }

    fn facts(&self) -> Facts {
        let mut all = Facts::default();
        self.workers.with_facts(&mut |facts| all = facts.clone());
        all
    }
}

impl PythonNormalizer {
    fn call(&self, input: Vec<u8>) -> Result<Vec<u8>, String> {
        match self
            .workers
            .run_one(&Request::new(input, Options::default()))
            .map_err(|error| error.to_string())?
            .outcome
        {
            Outcome::Output(bytes) => Ok(bytes),
            Outcome::Rejected(message) | Outcome::Abstained(message) => Err(message),
            Outcome::Raised(exception) => Err(format!("{}: {}", exception.class, exception.message)),
            Outcome::Fault(fault) => Err(fault.message),
        }
    }

    fn run(&self, output: &[u8]) -> Result<Outcome, Trouble> {
        if let Some(mut reply) = self.io.structure(output).filter(|_| self.io.gives_values()) {
            for value in values_in(&mut reply) {
                let result = self.apply(value).map_err(Trouble::Fails)?;
                self.require_content(value, &result)?;
                *value = result;
            }
            return Ok(codec::outcome_of(reply));
        }
        let outcome = self.apply_to_output(output.to_vec()).map_err(Trouble::Fails)?;
        if let Some((value, result)) =
            self.only_value(output).zip(outcome.output().and_then(|made| self.only_value(made)))
        {
            self.require_content(&value, &result)?;
        }
        Ok(outcome)
    }

    fn apply_to_output(&self, output: Vec<u8>) -> Result<Outcome, String> {
        self.call(output).map(|bytes| self.io.decode(Outcome::Output(bytes), |_| ()))
    }

    fn only_value(&self, output: &[u8]) -> Option<Value> {
        values_in(&mut self.io.as_steps(output)?).pop().cloned()
    }

    /// What the function makes of one value.
    fn apply(&self, value: &Value) -> Result<Value, String> {
        if !self.io.gives_values() {
            let outcome = self.apply_to_output(self.io.spell(value).ok_or("it cannot be passed")?)?;
            return Ok(outcome
                .output()
                .and_then(|made| self.only_value(made))
                .ok_or("its result is unusable")?);
        }
        let call = Operation::Call { on: None, name: NAME.to_owned(), arguments: vec![value.clone()].into() };
        let answer = self.call(Calls(vec![Step { binds: None, value: call.into() }]).to_json())?;
        match Reply::from_json(&answer)?.0.remove(0).ending {
            Ending::Returned(normalized) => Ok(normalized),
            Ending::Raised(_) | Ending::Bound => Err("it raises an exception".to_owned()),
        }
    }

    /// Refuses a `result` that any value would give. The message quotes nothing of the value, which may be
    /// hidden.
    fn require_content(&self, value: &Value, result: &Value) -> Result<(), Trouble> {
        let kind = value.type_name();
        if result == value || !self.is_blind(value, result) {
            Ok(())
        } else if *result == Value::None {
            Err(Trouble::Erases(format!("it returns None whatever is in a {kind}; is a `return` missing?")))
        } else if self.erases_every(kind) {
            Err(Trouble::Erases(format!(
                "it gives one result whatever is in a {kind}; make it keep what matters, or add a case \
                 of whose answer it keeps something"
            )))
        } else {
            // A filter leaves nothing of some answers, and is still of use.
            Ok(())
        }
    }

    fn is_blind(&self, value: &Value, result: &Value) -> bool {
        decoys::is_blind(value, result, |decoy| self.apply(decoy).ok())
    }

    /// Whether the function is blind to all the frozen values of this type.
    fn erases_every(&self, kind: &str) -> bool {
        let mut known = self.erased_types.lock().expect("no thread panics with it");
        *known.entry(kind.to_owned()).or_insert_with(|| {
            let cases = self.suite.cases_unguarded().unwrap_or_default();
            let replies = cases.iter().filter_map(|case| self.io.as_steps(case.frozen.as_ref()?.output()?));
            let values = replies.flat_map(|mut reply| {
                Vec::from_iter(values_in(&mut reply).into_iter().map(|value| value.clone()))
            });
            let values = Vec::from_iter(values.filter(|value| value.type_name() == kind));
            let mut sample = values.iter().step_by(values.len().div_ceil(WITNESSES).max(1));
            sample.all(|value| self.apply(value).ok().is_none_or(|result| self.is_blind(value, &result)))
        })
    }
}

/// Each step's result, and each argument that it changed, as the function gets them.
fn values_in(reply: &mut Reply) -> Vec<&mut Value> {
    let mut values = Vec::new();
    for step in &mut reply.0 {
        if let Ending::Returned(value) = &mut step.ending {
            values.push(value);
        }
        values.extend(step.changed.iter_mut().map(|(_, value)| value));
    }
    values.iter_mut().for_each(|value| as_plain_data(value));
    values
}

/// An object or an iterator cannot be built again in another process, so it becomes a dict that says all of it.
fn as_plain_data(value: &mut Value) {
    let text = |text: &str| Value::Str(Text::Unicode(text.to_owned()));
    let (class, entries) = match std::mem::replace(value, Value::None) {
        Value::Iterator(items, raised) => {
            let raised = raised.map(|class| ("raises".to_owned(), text(&class.lineage().to_string())));
            (
                Some("iterator".to_owned()),
                [("items".to_owned(), Value::List(items))].into_iter().chain(raised).collect(),
            )
        }
        Value::Object(object) => (
            Some(object.class),
            match object.state {
                State::Fields(named) | State::Attributes(named) => named,
                State::Member(name, value) => {
                    vec![("name".to_owned(), text(&name)), ("value".to_owned(), value)]
                }
                State::Base(value) => vec![("value".to_owned(), value)],
                State::Repr(repr) => vec![("repr".to_owned(), Value::Str(repr))],
            },
        ),
        mut plain => match take_other_zone(&mut plain) {
            Some((class, zone)) => {
                (Some(class.to_owned()), vec![("value".to_owned(), plain), ("tzinfo".to_owned(), zone)])
            }
            None => {
                *value = plain;
                (None, Vec::new())
            }
        },
    };
    if let Some(class) = class {
        let entries = entries.into_iter().map(|(name, value)| (text(&name), value));
        *value = Value::Dict([(text(CLASS_KEY), text(&class))].into_iter().chain(entries).collect());
    }
    value.children_mut().into_iter().for_each(as_plain_data);
}

/// Takes a zone that a call cannot hold out of a time. Gives the class of the time too.
fn take_other_zone(value: &mut Value) -> Option<(&'static str, Value)> {
    let (class, time) = match value {
        Value::Time(time) => ("time", time),
        Value::DateTime(_, time) => ("datetime", time),
        _ => return None,
    };
    let Zone::Other(zone) = time.zone.take_if(|zone| matches!(zone, Zone::Other(_)))? else { return None };
    Some((class, zone.to_object()))
}
