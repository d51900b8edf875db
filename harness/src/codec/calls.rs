//! The inputs of one suite: which are valid, and their one spelling.

use std::collections::BTreeSet;
use std::sync::Arc;

use tribunal_bridge::value::{Calls, Operation, Value};
use tribunal_bridge::{Encoding, PythonTarget};

use super::io::read_notation;
use super::{Io, OwnNames, json, uses};

/// A suite's `io`, with what is needed to read its inputs.
#[derive(Clone, Debug, Default)]
pub struct Codec {
    pub io: Io,
    /// What calls name the oracle by, if it is one function or class.
    pub own_name: Option<String>,
    /// Its names, if it is a whole module.
    pub own_names: OwnNames,
}

/// An input as it is locked, and as every implementation gets it if that is not the same.
pub struct Input {
    pub canonical: Vec<u8>,
    pub wire: Option<Arc<[u8]>>,
    /// The names that it uses, if it is made of calls.
    pub names: Vec<String>,
}

impl Codec {
    pub fn new(io: Io, oracle: Option<&PythonTarget>) -> Self {
        let name = oracle.and_then(|oracle| oracle.function.as_deref()?.rsplit('.').next());
        // No call can name what is private, so a private oracle goes by its name without the underscores.
        let own_name = name.map(|name| name.trim_start_matches('_').to_owned());
        Self { io, own_name, own_names: OwnNames::default() }
    }

    /// Whether a call means something of the oracle's by a word that also starts a standard name.
    pub fn is_own(&self, word: &str) -> bool {
        self.own_name.as_ref().map_or_else(|| self.own_names.contains(word), |own| own == word)
    }

    /// Whether the inputs are calls that may use any of a module's names.
    pub fn is_module(&self) -> bool {
        self.io.takes_calls() && self.own_name.is_none()
    }

    /// Whether implementations can decode this input.
    pub fn can_decode(&self, bytes: &[u8]) -> bool {
        match self.io.input {
            Encoding::Bytes => true,
            Encoding::Text => str::from_utf8(bytes).is_ok(),
            Encoding::Json => json::count_values(bytes) == Some(1),
            Encoding::Values => self.read_calls(bytes).is_ok(),
        }
    }

    /// The steps of an input, if it is of a kind that has any.
    pub fn calls_in(&self, bytes: &[u8]) -> Option<Calls> {
        self.io.takes_calls().then(|| self.read_calls(bytes).ok())?
    }

    /// An input as a manifest or a person spells it, or else what is wrong with it. That quotes nothing from it.
    /// Any bytes will do but for calls: what the other kinds cannot decode is for the implementation to say.
    pub fn read_input(&self, bytes: Vec<u8>) -> Result<Input, String> {
        match self.io.input {
            Encoding::Bytes | Encoding::Text | Encoding::Json => {
                Ok(Input { canonical: bytes, wire: None, names: Vec::new() })
            }
            Encoding::Values => {
                let calls = self.read_calls(&bytes)?;
                let wire = calls.recipes().next().is_none().then(|| calls.to_json().into());
                Ok(Input { canonical: calls.to_string().into_bytes(), wire, names: uses::names(&calls) })
            }
        }
    }

    /// The steps of a case. They must use the implementation, and no name that it cannot have.
    pub fn read_calls(&self, bytes: &[u8]) -> Result<Calls, String> {
        let own_name = self.own_name.as_deref();
        let calls = read_notation(bytes, |text| Calls::parse_with(text, own_name, &|word| self.is_own(word)))
            .map_err(|why| format!("is not a call: {why}"))?;
        match (&calls.names()[..], own_name) {
            ([], Some(own)) => Err(format!("does not call `{own}`; write it as {own}(...)")),
            ([], None) => {
                Err("uses none of the implementation's names, so it would compare nothing".to_owned())
            }
            (names, Some(own)) if names != [own] => Err(format!(
                "uses a name other than `{own}`, the oracle's, and the standard ones; it is never run as code, and for a module's other \
                 names the oracle must be the whole module"
            )),
            _ => Ok(calls),
        }
    }

    /// The names such as `version.parse` that these inputs use, if they are calls of a whole module.
    pub fn dotted_names<'i>(&self, inputs: impl Iterator<Item = &'i [u8]>) -> Vec<String> {
        let mut names = BTreeSet::new();
        let inputs = inputs.take_while(|_| self.own_name.is_none());
        for calls in inputs.filter_map(|input| self.calls_in(input)) {
            names.extend(calls.0.iter().flat_map(|step| step.value.walk()).filter_map(dotted_name));
        }
        names.into_iter().filter(|name| name.contains('.')).collect()
    }
}

/// What a value calls or reads, if that is one of the implementation's names or is reached from one by dots alone.
pub fn dotted_name(value: &Value) -> Option<String> {
    let Value::Operation(operation) = value else { return None };
    let (Operation::Call { on, name, .. } | Operation::Get { on, name }) = &**operation else { return None };
    match on {
        None => Some(name.clone()),
        Some(holder @ Value::Operation(inner)) if matches!(**inner, Operation::Get { .. }) => {
            Some(format!("{}.{name}", dotted_name(holder)?))
        }
        Some(_) => None,
    }
}
