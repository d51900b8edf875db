//! The kinds of input and output, and the one spelling of each answer.

use serde::{Deserialize, Serialize};
use tribunal_bridge::value::{Ending, ExceptionClass, Reply, StepResult, SyntaxError, Value};
use tribunal_bridge::{Encoding, Exception, Fault, FaultKind, Lineage, Outcome};

use super::json;
use crate::util::Result;

/// What a suite's implementations take and give.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
#[serde(from = "WrittenIo")]
pub struct Io {
    /// What they take.
    pub input: Encoding,
    /// What they give.
    pub output: Encoding,
}

#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields)]
#[serde(
    expecting = "`io` is \"bytes\", \"text\", \"json\" or \"values\", or a pair such as { input = \"bytes\", output = \"json\" }"
)]
enum WrittenIo {
    Both(Encoding),
    Pair { input: Encoding, output: Encoding },
}

impl From<WrittenIo> for Io {
    fn from(written: WrittenIo) -> Self {
        match written {
            WrittenIo::Both(both) => Self { input: both, output: both },
            WrittenIo::Pair { input, output } => Self { input, output },
        }
    }
}

impl Io {
    pub(crate) const CALLS: Self = Self { input: Encoding::Values, output: Encoding::Values };

    /// Whether an input is the steps of a case, in Python's notation.
    pub(crate) fn takes_calls(self) -> bool {
        self.input == Encoding::Values
    }

    pub(crate) fn takes_json(self) -> bool {
        self.input == Encoding::Json
    }

    /// Whether an input must be UTF-8.
    pub(crate) fn takes_unicode(self) -> bool {
        self.input != Encoding::Bytes
    }

    /// Whether an output is values in Python's notation.
    pub(crate) fn gives_values(self) -> bool {
        self.output == Encoding::Values
    }

    /// Whether inputs and outputs are mere bytes or text, with no parts that we know of.
    pub(crate) fn is_plain(self) -> bool {
        [self.input, self.output].iter().all(|kind| matches!(kind, Encoding::Bytes | Encoding::Text))
    }

    /// The line break that ends a call is no part of it.
    pub(crate) fn without_line_end(self, input: &[u8]) -> &[u8] {
        if self.takes_calls() { input.trim_ascii_end() } else { input }
    }

    /// An answer as a manifest or a person spells it, or else what is wrong with it. That quotes nothing from it.
    pub(crate) fn read_answer(self, bytes: Vec<u8>) -> Result<Outcome, String> {
        match self.output {
            Encoding::Bytes | Encoding::Text => Ok(Outcome::Output(bytes)),
            Encoding::Json => {
                json::canonical(&bytes).map(Outcome::Output).map_err(|why| format!("is not JSON: {why}"))
            }
            Encoding::Values => read_notation(&bytes, Reply::parse)
                .map(outcome_of)
                .map_err(|why| format!("is not a value: {why}")),
        }
    }

    /// What an implementation gave, made ready to compare. `adjust` may change a reply of values first.
    pub(crate) fn decode(self, outcome: Outcome, adjust: impl FnOnce(&mut Reply)) -> Outcome {
        let bytes = match outcome {
            Outcome::Output(bytes) => bytes,
            Outcome::Fault(mut fault) if self.takes_calls() && fault.if_refused.is_some() => {
                fault.if_refused = fault.if_refused.map(|output| Box::new(self.decode(*output, adjust)));
                return Outcome::Fault(fault);
            }
            Outcome::Fault(fault) => return Outcome::Fault(Fault { if_refused: None, ..fault }),
            other => return other,
        };
        let unusable =
            |what, why| Outcome::fault(FaultKind::BadOutput, format!("the output is not {what}: {why}"));
        match self.output {
            Encoding::Bytes | Encoding::Text => Outcome::Output(bytes),
            Encoding::Json => {
                json::canonical(&bytes).map_or_else(|why| unusable("one JSON value", why), Outcome::Output)
            }
            Encoding::Values => match Reply::from_json(&bytes) {
                Ok(mut reply) => {
                    adjust(&mut reply);
                    outcome_of(reply)
                }
                Err(why) => unusable("a value as the protocol spells it", why),
            },
        }
    }

    /// The `frozen` answer, in which each exception that the oracle's could stand for is replaced by the
    /// oracle's.
    pub(crate) fn with_exceptions_of(self, frozen: &Outcome, oracle: &Outcome) -> Option<Outcome> {
        let is_vaguer = |frozen: Option<Lineage<'_>>, oracle: Lineage<'_>| {
            frozen.is_none_or(|frozen| oracle.is_a(frozen.class))
        };
        if frozen.is_rejection() {
            return is_vaguer(frozen.lineage(), oracle.lineage()?).then(|| oracle.clone());
        }
        let steps = |outcome: &Outcome| self.structure(outcome.output().filter(|_| self.gives_values())?);
        let mut reply = steps(frozen)?;
        for (step, theirs) in reply.0.iter_mut().zip(steps(oracle)?.0) {
            if let (Ending::Raised(own), Ending::Raised(Some(class))) = (&mut step.ending, theirs.ending)
                && is_vaguer(own.as_ref().map(ExceptionClass::lineage), class.lineage())
            {
                *own = Some(class);
            }
        }
        Some(outcome_of(reply))
    }

    /// Whether an answer to calls has an exception for each step.
    pub(crate) fn rejects_every_step(self, answer: &Outcome) -> bool {
        let reply = answer.output().filter(|_| self.takes_calls()).and_then(|output| self.structure(output));
        reply.is_some_and(|reply| reply.0.iter().all(|step| matches!(step.ending, Ending::Raised(_))))
    }

    /// A canonical output as the steps that gave it. Text and bytes are one step's result.
    pub(crate) fn as_steps(self, output: &[u8]) -> Option<Reply> {
        let value = match self.output {
            Encoding::Bytes => Value::Bytes(output.to_vec()),
            Encoding::Text => Value::from(str::from_utf8(output).ok()?),
            Encoding::Json | Encoding::Values => return self.structure(output),
        };
        Some(Reply(vec![Ending::Returned(value).into()]))
    }

    /// The output that is this one value, for the kinds whose outputs are not values themselves.
    pub(crate) fn spell(self, value: &Value) -> Option<Vec<u8>> {
        match (self.output, value) {
            (Encoding::Bytes, Value::Bytes(bytes)) => Some(bytes.clone()),
            (Encoding::Text, _) => Some(value.as_str()?.into()),
            (Encoding::Json, _) => Some(plain_json(value)?.into()),
            _ => None,
        }
    }

    /// The values in a canonical output, if it is of a kind that has any.
    pub(crate) fn structure(self, output: &[u8]) -> Option<Reply> {
        match self.output {
            Encoding::Bytes | Encoding::Text => None,
            Encoding::Json => {
                Some(Reply(vec![Ending::Returned(Value::from_plain_json(output).ok()?).into()]))
            }
            Encoding::Values => read_notation(output, Reply::parse).ok(),
        }
    }
}

fn plain_json(value: &Value) -> Option<String> {
    let joined = |parts: Option<Vec<String>>| parts.map(|parts| parts.join(","));
    let member = |(key, item): &(Value, Value)| Some(format!("{}:{}", plain_json(key)?, plain_json(item)?));
    Some(match value {
        Value::None => "null".to_owned(),
        Value::Bool(flag) => flag.to_string(),
        Value::Int(_) | Value::Float(_) => value.to_string(),
        Value::List(items) => format!("[{}]", joined(items.iter().map(plain_json).collect())?),
        Value::Dict(entries) => format!("{{{}}}", joined(entries.iter().map(member).collect())?),
        _ => serde_json::json!(value.as_str()?).to_string(),
    })
}

/// A lone exception is a rejection, as it is for every other kind, however it was spelled.
pub(crate) fn outcome_of(mut reply: Reply) -> Outcome {
    match &mut reply.0[..] {
        [StepResult { ending: Ending::Raised(class), changed }] if changed.is_empty() => match class.take() {
            Some(ExceptionClass { name, bases }) => {
                Outcome::Raised(Exception { class: name, bases, message: String::new() })
            }
            None => Outcome::Rejected(String::new()),
        },
        _ => Outcome::Output(reply.to_string().into_bytes()),
    }
}

pub(super) fn read_notation<T>(
    bytes: &[u8],
    parse: impl FnOnce(&str) -> Result<T, SyntaxError>,
) -> Result<T, String> {
    if matches!(bytes, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) {
        return Err("it is UTF-16; save it as UTF-8".to_owned());
    }
    let text = str::from_utf8(bytes).map_err(|error| format!("byte {} is not UTF-8", error.valid_up_to()))?;
    parse(text).map_err(|error| error.to_string())
}
