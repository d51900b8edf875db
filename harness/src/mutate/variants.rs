//! Fuzzes the oracle once, and keeps the inputs with its answers, so that every survivor can be tried on them.

use std::sync::{Arc, Mutex};

use tribunal_bridge::{Answer, Error, Implementation, Outcome, Request};

use crate::Result;
use crate::fuzz::{Plan, Stock, search};
use crate::party::Party;
use crate::suite::{Case, Suite};

/// The most bytes of inputs and answers that are kept. The longest are left out.
const KEPT: usize = 64 << 20;

/// The oracle in a candidate's place, noting what it is asked.
struct Recorder {
    oracle: Party,
    heard: Mutex<Vec<(Request, Outcome)>>,
}

impl Implementation for Recorder {
    fn run(&self, requests: &[Request], each: &mut dyn FnMut(usize, Answer)) -> Result<(), Error> {
        let mut note = |index: usize, answer: Answer| {
            if answer.outcome.is_answer() {
                self.heard.lock().unwrap().push((requests[index].clone(), answer.outcome.clone()));
            }
            each(index, answer);
        };
        self.oracle.run(false, requests, &mut note).map_err(|error| Error::Start(error.to_string()))
    }
}

/// Inputs derived from `published`, which must not be empty, as cases that belong to no manifest.
pub fn derive(suite: &Suite, oracle: &Party, published: &[&Case], plan: &Plan) -> Result<Vec<Case>> {
    let recorder = Arc::new(Recorder { oracle: Party::oracle(suite)?, heard: Mutex::default() });
    let twin = Party::new(suite, "oracle", format!("the oracle of {}", suite.name), || Ok(recorder.clone()))?;
    let stock = Stock::gather(suite, published.iter().copied())?;
    search(&stock, [oracle, &twin], plan, &|_| {}).failure.map_or(Ok(()), Err)?;

    // Threads noted them in any order.
    let mut heard = std::mem::take(&mut *recorder.heard.lock().unwrap());
    heard.sort_by(|(a, _), (b, _)| {
        (a.input.len(), &a.input, a.options.json()).cmp(&(b.input.len(), &b.input, b.options.json()))
    });
    heard.dedup_by(|(a, _), (b, _)| a == b);
    let (blank, mut size) = (Case { frozen: None, note: None, ..published[0].clone() }, 0);
    let kept = heard.into_iter().take_while(|(request, answer)| {
        size += request.input.len() + answer.output().map_or(0, <[u8]>::len);
        size <= KEPT
    });
    Ok(kept.map(|(request, answer)| Case { request, frozen: Some(answer), ..blank.clone() }).collect())
}
