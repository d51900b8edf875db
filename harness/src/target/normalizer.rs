//! Runs the Python function that `normalize` under `[compare]` names.

use std::fmt;
use std::sync::Arc;

use tribunal_bridge::value::{Calls, Ending, Operation, Reply, State, Step, Text, Value, Zone};
use tribunal_bridge::{
    Facts, FaultKind, Implementation, JsonInput, Options, Outcome, PythonFunction, Request, Role,
};

use super::launch::function;
use crate::codec;
use crate::codec::Io;
use crate::judge::Normalizer;
use crate::suite::{Definition, Suite};
use crate::util::{Error, Result};

/// What the calls that are sent to it name it by.
const NAME: &str = "normalize";

struct PythonNormalizer {
    io: Io,
    workers: Box<dyn Implementation>,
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
            suite.judge.normalizer = Some(Arc::new(PythonNormalizer { io, workers }));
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
        let result = match self.io.structure(output).filter(|_| self.io.gives_values()) {
            Some(reply) => self.each_value(reply),
            None => self.call(output.to_vec()).map(|bytes| self.io.decode(Outcome::Output(bytes), |_| ())),
        };
        result.unwrap_or_else(|why| {
            Outcome::fault(FaultKind::BadOutput, format!("`normalize` fails on it\n{why}"))
        })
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

    /// Puts each step's result, and each argument that it changed, through the function.
    fn each_value(&self, mut reply: Reply) -> Result<Outcome, String> {
        for step in &mut reply.0 {
            let returned = if let Ending::Returned(value) = &mut step.ending { Some(value) } else { None };
            for value in returned.into_iter().chain(step.changed.iter_mut().map(|(_, value)| value)) {
                as_plain_data(value);
                let call = Operation::Call {
                    on: None,
                    name: NAME.to_owned(),
                    arguments: vec![value.clone()].into(),
                };
                let answer = self.call(Calls(vec![Step { binds: None, value: call.into() }]).to_json())?;
                match Reply::from_json(&answer)?.0.remove(0).ending {
                    Ending::Returned(normalized) => *value = normalized,
                    Ending::Raised(_) | Ending::Bound => return Err("it raises an exception".to_owned()),
                }
            }
        }
        Ok(codec::outcome_of(reply))
    }
}

/// An object or an iterator cannot be built again in another process, so it becomes a dict that says all of it.
fn as_plain_data(value: &mut Value) {
    let text = |text: &str| Value::Str(Text::Unicode(text.to_owned()));
    let (class, entries) = match std::mem::replace(value, Value::None) {
        Value::Iterator(items, raised) => {
            let raised = raised.map(|class| ("raises".to_owned(), text(&class.name)));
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
        *value = Value::Dict([(text("__class__"), text(&class))].into_iter().chain(entries).collect());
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
