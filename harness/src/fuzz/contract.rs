//! All that a search is told of the contract: its kind of input, its rules, and what to start from.

use std::sync::Arc;

use tribunal_bridge::probe::Study;
use tribunal_bridge::protocol::Abilities;
use tribunal_bridge::value::Calls;
use tribunal_bridge::{JsonInput, Options, Outcome, Request};

use super::made::name_calls;
use crate::codec::{Codec, Scope};
use crate::judge::Judge;

/// An input to start from.
#[derive(Clone, Copy)]
pub struct Seed<'a> {
    pub request: &'a Request,
    /// The id of its case and the answer that the oracle must give, if it has one.
    pub frozen: Option<(&'a str, &'a Outcome)>,
    /// Whether an earlier search made it up. It then shows nothing about which names and types may be used.
    pub is_made_up: bool,
}

impl<'a> Seed<'a> {
    /// One that a person or a test gave, with no answer.
    pub fn new(request: &'a Request) -> Self {
        Self { request, frozen: None, is_made_up: false }
    }

    pub(super) fn output(&self) -> Option<&[u8]> {
        self.frozen.and_then(|(_, answer)| answer.output())
    }
}

/// Text that may mean something to the oracle.
#[derive(Default)]
pub struct Words {
    /// The user's own list.
    pub given: Vec<String>,
    /// The constants and the patterns of Python source that has no probes.
    pub source: Study,
    /// The contents of the oracle's other files.
    pub files: Vec<Vec<u8>>,
}

pub struct Contract<'a> {
    pub codec: &'a Codec,
    pub json_input: Option<JsonInput>,
    /// Every option, at its default.
    pub defaults: &'a Options,
    pub judge: &'a Judge,
    pub words: &'a Words,
    /// In the order in which they are tried. There may be none.
    pub seeds: Vec<Seed<'a>>,
    /// The requests of the cases that the candidate is known to fail.
    pub known: Vec<&'a Request>,
    /// The one name of a whole module that new inputs are to call.
    pub only: Option<String>,
    /// The names that inputs may use.
    pub scope: &'a Scope,
    /// Whether new inputs may call the names of a whole module that no seed uses.
    pub calls_unused_names: bool,
    /// What the port can be sent, and what it says that it has.
    pub port: Arc<Abilities>,
}

impl Contract<'_> {
    /// The steps of an input as a search edits them, if it is of a kind that has any.
    pub(super) fn calls_in(&self, request: &Request) -> Option<Calls> {
        self.codec.calls_in(&request.input).map(name_calls)
    }

    /// The request for steps that a search has made up.
    pub(super) fn request_for(&self, calls: &Calls) -> Request {
        Request::new(calls.to_string().into_bytes(), self.defaults.clone())
    }

    /// False for an input that leaves out the one name that new inputs are to call.
    pub(super) fn is_about(&self, request: &Request) -> bool {
        let calls = || self.codec.calls_in(&request.input);
        self.only.as_deref().is_none_or(|only| calls().is_some_and(|calls| calls.names().contains(&only)))
    }
}
