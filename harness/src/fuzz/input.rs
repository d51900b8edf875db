//! An input in the form in which it is edited.

use tribunal_bridge::value::{BigInt, Calls, Text, Value};
use tribunal_bridge::{Options, Request};

use super::contract::Contract;

#[derive(Clone)]
pub struct Input {
    pub body: Body,
    pub options: Options,
}

#[derive(Clone)]
pub enum Body {
    /// Bytes, text, or JSON of no known type.
    Raw(Vec<u8>),
    /// JSON whose type is known.
    Json(Value),
    Calls(Calls),
}

impl Body {
    /// Its outermost values. Raw bytes have none.
    pub fn roots(&self) -> Vec<&Value> {
        match self {
            Self::Raw(_) => Vec::new(),
            Self::Json(value) => vec![value],
            Self::Calls(calls) => calls.0.iter().map(|step| &step.value).collect(),
        }
    }

    pub fn roots_mut(&mut self) -> Vec<&mut Value> {
        match self {
            Self::Raw(_) => Vec::new(),
            Self::Json(value) => vec![value],
            Self::Calls(calls) => calls.0.iter_mut().map(|step| &mut step.value).collect(),
        }
    }
}

impl Input {
    /// `None` for what cannot be edited in the form that is asked for.
    pub fn read(contract: &Contract<'_>, request: &Request, is_typed_json: bool) -> Option<Self> {
        let body = match is_typed_json {
            true => Body::Json(Value::from_plain_json(&request.input).ok()?),
            _ if contract.codec.io.takes_calls() => Body::Calls(contract.calls_in(request)?),
            _ => Body::Raw(request.input.to_vec()),
        };
        Some(Self { body, options: request.options.clone() })
    }

    pub fn calls(&self) -> Option<&Calls> {
        if let Body::Calls(calls) = &self.body { Some(calls) } else { None }
    }

    /// `None` if it is no input of the contract's kind.
    pub fn request(&self, contract: &Contract<'_>) -> Option<Request> {
        let bytes = match &self.body {
            Body::Raw(bytes) => bytes.clone(),
            // What JSON lacks is written with a tag, and then does not read back as itself.
            Body::Json(value) => Some(value.to_json())
                .filter(|json| Value::from_plain_json(json).is_ok_and(|it| it == *value))?,
            Body::Calls(calls) => calls.to_string().into_bytes(),
        };
        contract.codec.can_decode(&bytes).then(|| Request::new(bytes, self.options.clone()))
    }

    /// The values that it is made of, outermost first. Raw bytes have none.
    pub fn values(&self) -> impl Iterator<Item = &Value> {
        self.body.roots().into_iter().flat_map(Value::walk)
    }

    /// The raw bytes, or else each string and each run of bytes in it.
    pub fn texts(&self) -> impl Iterator<Item = &[u8]> {
        let raw = if let Body::Raw(bytes) = &self.body { Some(&bytes[..]) } else { None };
        raw.into_iter().chain(self.values().filter_map(text_of))
    }

    /// How many bytes and values it holds.
    pub fn size(&self) -> usize {
        match &self.body {
            Body::Raw(bytes) => bytes.len(),
            body => body.roots().into_iter().map(size_of).sum(),
        }
    }
}

/// How many bytes and values it holds.
pub fn size_of(value: &Value) -> usize {
    let bytes = |part: &Value| match part {
        Value::Int(integer) => integer.bits() as usize / 8,
        _ => text_of(part).map_or(0, <[u8]>::len),
    };
    value.walk().map(|part| 1 + bytes(part)).sum()
}

/// The bytes of a string or of a run of bytes.
pub fn text_of(value: &Value) -> Option<&[u8]> {
    match value {
        Value::Bytes(bytes) | Value::ByteArray(bytes) => Some(bytes),
        _ => value.as_str().map(str::as_bytes),
    }
}

/// A value of the same type as `like` that holds these bytes, if it can.
pub fn with_text(like: &Value, bytes: Vec<u8>) -> Option<Value> {
    Some(match like {
        Value::Bytes(_) => Value::Bytes(bytes),
        Value::ByteArray(_) => Value::ByteArray(bytes),
        _ => Value::Str(Text::Unicode(String::from_utf8(bytes).ok()?)),
    })
}

pub fn integer_of(value: &Value) -> Option<i128> {
    // Far enough from the type's ends for sums and neighbours.
    if let Value::Int(integer) = value {
        i128::try_from(integer).ok().filter(|it| it.unsigned_abs() < 1 << 100)
    } else {
        None
    }
}

/// A float near an integer, or the furthest one with its sign.
pub fn rounded(integer: &BigInt) -> f64 {
    let furthest = if *integer < BigInt::default() { f64::MIN } else { f64::MAX };
    i128::try_from(integer).map_or(furthest, |integer| integer as f64)
}

pub fn string(text: &str) -> Value {
    Value::Str(Text::Unicode(text.to_owned()))
}
