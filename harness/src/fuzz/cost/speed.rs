//! Times both sides on the ordinary inputs of a search.

use std::time::Duration;

use tribunal_bridge::protocol::Measure;
use tribunal_bridge::{Answer, Request};

use super::Turn;
use super::subject::{Subject, Times, spread, times_of};
use crate::fuzz::input::Input;
use crate::fuzz::queue::Entry;
use crate::report::Cost;

/// How many inputs are timed at most, and how many are sent at once until they are known to be quick.
const INPUTS: usize = 32;
const BATCH: usize = 8;
/// The sides take turns this often, so that what else the machine does falls on both alike.
const ROUNDS: u32 = 4;
/// The most calls of one input in one round.
const REPEATS: f64 = 32.0;
/// About how long the two sides take to decode a small call and encode its result.
const OVERHEAD: Duration = Duration::from_micros(30);

pub struct Sample<'a> {
    pub entry: &'a Entry,
    /// The least time of each side.
    pub least: Times,
    /// The oracle's first time, which no cache can have helped.
    pub oracles_first: Duration,
}

#[derive(Default)]
pub struct Timing<'a> {
    /// The inputs on which the oracle returned and the two agreed, shortest first.
    pub samples: Vec<Sample<'a>>,
    /// Whether they have been timed more than once. A first call does much that no later one does.
    is_repeated: bool,
    is_debug_build: bool,
}

impl<'a> Timing<'a> {
    pub fn inputs(&self) -> Vec<&'a Input> {
        self.samples.iter().map(|sample| &sample.entry.input).collect()
    }

    fn requests(&self) -> Vec<Request> {
        self.samples.iter().map(|sample| sample.entry.request.clone()).collect()
    }

    pub fn cost(&self) -> Cost {
        let total = Times {
            oracle: self.samples.iter().map(|sample| sample.least.oracle).sum(),
            candidate: self.samples.iter().map(|sample| sample.least.candidate).sum(),
        };
        let speed = (self.is_repeated && !self.is_debug_build).then(|| 1.0 / total.factor());
        Cost { speed, is_debug_build: self.is_debug_build, ..Cost::default() }
    }
}

pub fn time<'a>(subject: &Subject<'a>, turn: &Turn) -> Timing<'a> {
    let (mut timing, entries) = (Timing::default(), spread(&subject.accepted, INPUTS));
    // Each batch has inputs of all sizes, in case there is no time for the next.
    let (batches, half) = (entries.len().div_ceil(BATCH), turn.own.after_share(0.5));
    for first in 0..batches {
        let batch = Vec::from_iter(entries.iter().copied().skip(first).step_by(batches));
        let requests = Vec::from_iter(batch.iter().map(|entry| entry.request.clone()));
        for (entry, answers) in batch.into_iter().zip(subject.ask_both(Measure::Time(1), &requests, turn)) {
            let Some(answers) = answers else { continue };
            timing.is_debug_build |= answers.both().into_iter().any(is_debug_build);
            let times = subject.valid_times(&entry.request, &answers);
            timing.samples.extend(times.map(|least| Sample { entry, least, oracles_first: least.oracle }));
        }
        if half.has_come() {
            break;
        }
    }
    timing.samples.sort_by_key(|sample| sample.entry.request.input.len());
    if !timing.is_debug_build && !timing.samples.is_empty() {
        repeat(subject, &mut timing, turn);
    }
    timing
}

/// Times the samples again, as often as there is time for.
fn repeat(subject: &Subject<'_>, timing: &mut Timing<'_>, turn: &Turn) {
    let requests = timing.requests();
    for round in 0..ROUNDS {
        let time = turn.own.time_left().unwrap_or(Duration::MAX) / (ROUNDS - round);
        let one_pass =
            timing.samples.iter().map(|sample| sample.least.oracle + sample.least.candidate + OVERHEAD);
        let count = time.div_duration_f64(2 * one_pass.sum::<Duration>()).clamp(2.0, REPEATS) as u32;
        let answers = subject.ask_both(Measure::Time(count), &requests, turn);
        for (sample, answers) in timing.samples.iter_mut().zip(answers) {
            if let Some(times) = answers.as_ref().and_then(times_of) {
                sample.least.oracle = sample.least.oracle.min(times.oracle);
                sample.least.candidate = sample.least.candidate.min(times.candidate);
                timing.is_repeated = true;
            }
        }
        if turn.own.has_come() {
            return;
        }
    }
}

fn is_debug_build(answer: &Answer) -> bool {
    answer.observation.as_ref().is_some_and(|observation| observation.is_debug_build)
}
