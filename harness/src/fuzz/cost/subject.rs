//! What one search leaves to be measured, and how its two sides are asked.

use std::cell::RefCell;
use std::time::Duration;

use tribunal_bridge::protocol::{Measure, Wishes};
use tribunal_bridge::{Answer, FaultKind, Request};

use super::Turn;
use crate::fuzz::api::Api;
use crate::fuzz::contract::Contract;
use crate::fuzz::generator::Generator;
use crate::fuzz::plan::Pair;
use crate::fuzz::queue::Entry;
use crate::target::Target;
use crate::util::{Stop, escape};

/// The most characters of an input that are shown.
const SHOWN: usize = 80;
/// The most differing requests that are kept.
const MAX_DIFFERING: usize = 32;

/// The time that each side took for one request.
pub type Times = Pair<Duration>;

impl Times {
    /// The port's over the oracle's.
    pub fn factor(&self) -> f64 {
        self.candidate.as_secs_f64() / self.oracle.as_secs_f64()
    }
}

pub struct Subject<'a> {
    pub(super) contract: &'a Contract<'a>,
    pub(super) api: &'a Api,
    /// They are confined, and have no probes.
    pub(super) sides: Pair<&'a Target>,
    /// The small inputs of the queue that the oracle accepts, shortest first.
    pub(super) accepted: Vec<&'a Entry>,
    /// Those that it does not.
    pub(super) rejected: Vec<&'a Entry>,
    /// The requests on which the port has not given the oracle's answer. They are for the search to judge.
    pub differing: RefCell<Vec<Request>>,
}

impl<'a> Subject<'a> {
    pub(in crate::fuzz) fn new(generator: &'a Generator<'a>, sides: Pair<&'a Target>) -> Self {
        let Generator { contract, api, queue, .. } = generator;
        // To make a class for an argument takes far more time and memory than most calls do.
        let is_usual = |entry: &&Entry| {
            entry
                .input
                .calls()
                .is_none_or(|calls| calls.recipes().all(|recipe| recipe.name() != Some("type")))
        };
        let shortest_first = |mut entries: Vec<&'a Entry>| {
            entries.retain(is_usual);
            entries.sort_by_key(|entry| entry.request.input.len());
            entries
        };
        let accepted = shortest_first(queue.accepted().map(|index| queue.get(index)).collect());
        let rejected = shortest_first(queue.rejected().collect());
        Self { contract, api, sides, accepted, rejected, differing: RefCell::default() }
    }

    /// Both sides' answers to each request, if they have both answered it.
    pub(super) fn ask_both(
        &self,
        measure: Measure,
        requests: &[Request],
        turn: &Turn,
    ) -> Vec<Option<Pair<Answer>>> {
        let is_answer = |answer: &Answer| answer.outcome.is_answer();
        let wanted = ask(self.sides.oracle, measure, requests, turn);
        let wanted = Vec::from_iter(wanted.into_iter().map(|answer| answer.filter(is_answer)));
        let asked = requests.iter().zip(&wanted).filter(|(_, answer)| answer.is_some());
        let asked = Vec::from_iter(asked.map(|(request, _)| request.clone()));
        let mut given = ask(self.sides.candidate, measure, &asked, turn).into_iter();
        let pair = |(request, oracle): (&Request, Option<Answer>)| {
            let answers = Pair { oracle: oracle?, candidate: given.next()?? };
            self.note_difference(request, &answers);
            is_answer(&answers.candidate).then_some(answers)
        };
        requests.iter().zip(wanted).map(pair).collect()
    }

    fn note_difference(&self, request: &Request, answers: &Pair<Answer>) {
        let mut differing = self.differing.borrow_mut();
        if differing.len() < MAX_DIFFERING && !self.agree(request, answers) && !differing.contains(request) {
            differing.push(request.clone());
        }
    }

    fn agree(&self, request: &Request, answers: &Pair<Answer>) -> bool {
        self.contract
            .judge
            .for_input(&request.input)
            .agrees(&answers.oracle.outcome, &answers.candidate.outcome)
    }

    /// The times of each side, if the oracle returned and the port gave the same.
    pub(super) fn valid_times(&self, request: &Request, answers: &Pair<Answer>) -> Option<Times> {
        let is_valid = answers.oracle.outcome.output().is_some() && self.agree(request, answers);
        times_of(answers).filter(|_| is_valid)
    }

    /// The start of an input, in a form that is safe to show.
    pub(super) fn show(&self, input: &[u8]) -> String {
        let io = self.contract.codec.io;
        let text = match () {
            _ if io.takes_calls() => escape::python(input),
            _ if io.takes_json() => format!("the input {}", escape::python(input)),
            _ => format!("the input \"{}\"", escape::data(input)),
        };
        match text.char_indices().nth(SHOWN) {
            Some((end, _)) => format!("{}...", &text[..end]),
            None => text,
        }
    }
}

/// One side's answer to each request, if it has come in time.
pub(super) fn ask(
    target: &Target,
    measure: Measure,
    requests: &[Request],
    turn: &Turn,
) -> Vec<Option<Answer>> {
    let mut answers = vec![None; requests.len()];
    if requests.is_empty() || turn.limit.has_come() || until(&turn.limit, || target.start()).is_err() {
        return answers;
    }
    let wishes = Wishes { measure: Some(measure), ..Wishes::default() };
    let is_in_time = |answer: &Answer| {
        !matches!(answer.outcome.fault_kind(), Some(FaultKind::Timeout | FaultKind::NotRun))
    };
    let mut keep = |index: usize, answer: Answer| answers[index] = Some(answer).filter(is_in_time);
    // An error leaves some requests unanswered, and has no other meaning here.
    _ = until(&turn.patience(), || target.run(wishes, requests, &mut keep));
    answers
}

fn until<T>(stop: &Stop, work: impl FnOnce() -> T) -> T {
    let end = stop.clone();
    stop.interrupting(move || end.is_late(), work)
}

pub(super) fn times_of(answers: &Pair<Answer>) -> Option<Times> {
    let time = |answer: &Answer| answer.observation.as_ref()?.time.filter(|time| !time.is_zero());
    Some(Pair { oracle: time(&answers.oracle)?, candidate: time(&answers.candidate)? })
}

/// At most so many of the items, evenly spread, with the last among them.
pub(super) fn spread<T: Clone>(items: &[T], count: usize) -> Vec<T> {
    let count = count.min(items.len());
    (1..=count).map(|number| items[number * items.len() / count - 1].clone()).collect()
}
