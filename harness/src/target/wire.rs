//! Spells requests as an implementation gets them, and reads its answers back.

use std::cell::LazyCell;
use std::sync::Arc;

use tribunal_bridge::protocol::Abilities;
use tribunal_bridge::value::{Calls, Reply, Signatures};
use tribunal_bridge::{Answer, FaultKind, Outcome, Request};

use crate::codec::Codec;
use crate::suite::Case;

/// Some requests on their way to one implementation.
pub struct Outgoing<'a> {
    codec: &'a Codec,
    signatures: Option<&'a Signatures>,
    /// What the implementation can be sent. It is asked only if that matters, since it must start to say.
    abilities: LazyCell<Arc<Abilities>, Box<dyn FnOnce() -> Arc<Abilities> + 'a>>,
    /// Whether our own Python worker gets them. It has defaults, and tells every effect that there is.
    is_python: bool,
    /// Those that can be sent.
    pub requests: Vec<Request>,
    /// For each of those: its index among all, and its calls as they were written if they have been rearranged.
    origins: Vec<(usize, Option<Calls>)>,
    /// The answers to the others, by index.
    pub refused: Vec<(usize, Answer)>,
}

impl<'a> Outgoing<'a> {
    /// With `signatures`, keywords are put in the oracle's order, and its defaults are filled in.
    pub fn new(
        codec: &'a Codec,
        signatures: Option<&'a Signatures>,
        is_python: bool,
        abilities: impl FnOnce() -> Arc<Abilities> + 'a,
    ) -> Self {
        Self {
            codec,
            signatures,
            abilities: LazyCell::new(Box::new(abilities)),
            is_python,
            requests: Vec::new(),
            origins: Vec::new(),
            refused: Vec::new(),
        }
    }

    pub fn push_case(&mut self, case: &Case) {
        match case.wire.as_ref().filter(|_| self.signatures.is_none()) {
            Some(wire) => self.send(Request::new(wire.clone(), case.request.options.clone()), None),
            None => self.push(&case.request),
        }
    }

    pub fn push(&mut self, request: &Request) {
        if !self.codec.io.takes_calls() {
            return self.send(request.clone(), None);
        }
        match self.codec.read_calls(&request.input) {
            Ok(calls) if let Some(answer) = self.objection(&calls) => {
                self.refused.push((self.count(), answer))
            }
            Ok(calls)
                if let Some(signatures) = self.signatures.filter(|_| !self.is_python)
                    && let Some(body) = signatures.attach_to(&calls)
                    && self.abilities.takes_signatures() =>
            {
                self.send(Request::new(body, request.options.clone()), None);
            }
            Ok(mut calls) => {
                let written = self.signatures.map(|signatures| {
                    let written = calls.clone();
                    let arrange =
                        if self.is_python { Signatures::arrange_given } else { Signatures::arrange };
                    arrange(signatures, &mut calls);
                    written
                });
                self.send(Request::new(calls.to_json(), request.options.clone()), written);
            }
            Err(why) => {
                let fault = Outcome::fault(FaultKind::Undecodable, format!("the input {why}"));
                self.refused.push((self.count(), fault.into()));
            }
        }
    }

    /// The answer for calls that hold a recipe which the implementation does not take.
    fn objection(&self, calls: &Calls) -> Option<Answer> {
        calls.recipes().next()?;
        let (name, is_out_of_reach) =
            (self.abilities.refused_recipe(calls)?, self.abilities.takes_some_recipe());
        let why = match is_out_of_reach {
            true => format!("not ported: `{name}` cannot reach this port"),
            false => {
                "not ported: it takes only plain values, and no function, file or other recipe".to_owned()
            }
        };
        Some(Answer { is_out_of_reach, ..Outcome::Abstained(why).into() })
    }

    fn count(&self) -> usize {
        self.requests.len() + self.refused.len()
    }

    fn send(&mut self, request: Request, written: Option<Calls>) {
        self.origins.push((self.count(), written));
        self.requests.push(request);
    }

    /// The answer to the one of `requests` at `position`, ready to compare, with its index among all.
    pub fn receive(&self, position: usize, answer: Answer) -> (usize, Answer) {
        let (index, written) = &self.origins[position];
        let restore = |reply: &mut Reply| {
            if let Some((signatures, written)) = self.signatures.zip(written.as_ref()) {
                signatures.restore_labels(written, reply);
            }
        };
        let effects =
            answer.effects.or(self.is_python.then(Vec::new)).filter(|_| self.codec.io.gives_values());
        (*index, Answer { outcome: self.codec.io.decode(answer.outcome, restore), effects, ..answer })
    }
}
