//! Spells requests as an implementation gets them, and reads its answers back.

use tribunal_bridge::value::{Calls, Reply, Signatures};
use tribunal_bridge::{Answer, FaultKind, Outcome, Request};

use crate::codec::Codec;
use crate::suite::Case;

/// Some requests on their way to one implementation.
pub struct Outgoing<'a> {
    codec: &'a Codec,
    signatures: Option<&'a Signatures>,
    /// Says whether the implementation can be sent a recipe.
    takes_recipes: Box<dyn Fn() -> bool + 'a>,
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
        takes_recipes: impl Fn() -> bool + 'a,
    ) -> Self {
        let takes_recipes = Box::new(takes_recipes);
        Self {
            codec,
            signatures,
            takes_recipes,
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
            Ok(calls) if calls.recipes().next().is_some() && !(self.takes_recipes)() => {
                let why = "not ported: it takes only plain values, and no function, file or other recipe";
                self.refused.push((self.count(), Outcome::Abstained(why.to_owned()).into()));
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
