//! Looks for a call that keeps more memory each time that the port runs it.
//!
//! One call is repeated, so a cache of its arguments does not grow. The calls come in windows that double, so a buffer
//! that doubles grows once in each, and anything that is bounded is seen to level off.

use std::time::{Duration, Instant};

use tribunal_bridge::Request;
use tribunal_bridge::protocol::{Kept, Measure};

use super::Turn;
use super::series::Series;
use super::speed::Timing;
use super::subject::{Subject, ask, spread};
use crate::report::Leak;
use crate::target::Target;

/// How many inputs are tried of those that were timed, of grown ones, and of those that the oracle rejects.
const INPUTS: (usize, usize, usize) = (8, 4, 4);
/// The size of the grown ones. Python shares its shortest texts, so to keep one of those takes no memory.
const GROWN_SIZE: usize = 12;
/// A longer call is not tried if there are quicker ones, since it could not be repeated often enough.
const QUICK: Duration = Duration::from_micros(200);
/// How often each is called, to see which are worth following, and how many are followed.
const FIRST_CALLS: u32 = 48;
const FOLLOWED: usize = 3;
const FIRST_WINDOW: u32 = 96;
/// After so many calls, a side whose memory is not growing is left alone.
const FEW_CALLS: u32 = 8 * FIRST_WINDOW;
/// Growth is a leak once it has lasted for so many calls, or has come to so many bytes.
const ENOUGH_CALLS: u32 = 128 * FIRST_WINDOW;
const ENOUGH_BYTES: u64 = 256 << 20;
/// While there is time it is followed this far, in case it levels off.
const MOST_CALLS: u32 = 2048 * FIRST_WINDOW;
/// Growth is steady if the last window has this share of the rate of the two before it.
const STEADY: f64 = 0.7;

/// One of the ways to tell how much a process holds.
#[derive(Clone, Copy)]
struct Gauge {
    read: fn(&Kept) -> u64,
    /// Less than this for each call is noise.
    least_rate: f64,
}

const HEAP: Gauge = Gauge { read: |kept| kept.heap, least_rate: 4.0 };
const RESIDENT: Gauge = Gauge { read: |kept| kept.resident, least_rate: 64.0 };
const REFERENCES: Gauge = Gauge { read: |kept| kept.references, least_rate: 0.25 };

/// What one side has kept over the repeats of one call.
#[derive(Default)]
struct History {
    /// The number of calls in each window, and what they kept.
    windows: Vec<(u32, Kept)>,
    /// How long a call of the last window took, with all that goes with it.
    pace: Duration,
}

impl History {
    fn calls(&self) -> u32 {
        self.windows.iter().map(|(calls, _)| calls).sum()
    }

    fn bytes(&self) -> u64 {
        self.windows.iter().map(|(_, kept)| kept.heap.max(kept.resident)).sum()
    }

    /// What each call kept in each of the last windows, if there are so many.
    fn rates<const N: usize>(&self, gauge: Gauge) -> Option<[f64; N]> {
        Some(self.windows.last_chunk()?.map(|(calls, kept)| (gauge.read)(&kept) as f64 / f64::from(calls)))
    }

    /// Whether the last two windows leave room for a leak. One step of the resident memory says nothing.
    fn is_growing(&self) -> bool {
        let count =
            |gauge| self.rates::<2>(gauge).iter().flatten().filter(|rate| **rate >= gauge.least_rate).count();
        count(HEAP) > 0 || count(REFERENCES) > 0 || count(RESIDENT) > 1
    }

    /// What each call keeps, if that shows no sign of levelling off.
    fn steady_rate(&self, gauge: Gauge) -> Option<f64> {
        let rates @ [first, second, last] = self.rates(gauge)?;
        let is_steady =
            rates.iter().all(|rate| *rate >= gauge.least_rate) && last >= STEADY * first.min(second);
        is_steady.then_some(last)
    }

    /// How many calls it takes to be sure, at the rate so far.
    fn calls_needed(&self) -> u32 {
        let to_fill = ENOUGH_BYTES * u64::from(self.calls()) / self.bytes().max(1);
        to_fill.min(ENOUGH_CALLS.into()) as u32
    }

    /// Adds a window. `None` if the side has not answered.
    fn extend(&mut self, target: &Target, request: &Request, turn: &Turn) -> Option<()> {
        let (calls, start) = (self.calls().max(FIRST_WINDOW), Instant::now());
        let kept = weigh(target, calls, std::slice::from_ref(request), turn).pop()??;
        self.windows.push((calls, kept));
        self.pace = start.elapsed() / calls;
        Some(())
    }
}

/// A native port often forgets to free on its way out at an error, so rejected inputs are among them.
pub fn inputs_to_try(subject: &Subject<'_>, timing: &Timing<'_>, series: &[Series<'_>]) -> Vec<Request> {
    let grown = series.iter().filter_map(|series| series.request(GROWN_SIZE)).take(INPUTS.1);
    let rejected = subject.rejected.iter().take(INPUTS.2).map(|entry| entry.request.clone());
    let quickest = timing.samples.iter().map(|sample| sample.least.candidate).min().unwrap_or_default();
    let quick = timing.samples.iter().filter(|sample| sample.least.candidate <= QUICK.max(2 * quickest));
    let quick = Vec::from_iter(quick.map(|sample| sample.entry.request.clone()));
    spread(&quick, INPUTS.0).into_iter().chain(grown).chain(rejected).collect()
}

pub fn find(subject: &Subject<'_>, requests: &[Request], turn: &Turn) -> Option<Leak> {
    let first_look = weigh(subject.sides.candidate, FIRST_CALLS, requests, turn);
    let suspicion = |kept: Kept| {
        let rate = |gauge: Gauge| (gauge.read)(&kept) as f64 / f64::from(FIRST_CALLS) / gauge.least_rate;
        // Inputs that keep about as much are ranked alike, so that the shortest is shown.
        (rate(HEAP).max(rate(REFERENCES)).max(rate(RESIDENT) / 16.0) as u64).checked_ilog2()
    };
    let ranked =
        requests.iter().zip(first_look).filter_map(|(request, kept)| Some((suspicion(kept?), request)));
    let mut ranked = Vec::from_iter(ranked);
    ranked.sort_by_key(|(suspicion, _)| std::cmp::Reverse(*suspicion));
    // A leak that grows in large steps may not have shown yet, so one input is followed even without a sign.
    let followed = ranked.into_iter().take(FOLLOWED).enumerate();
    followed
        .filter(|(rank, (suspicion, _))| match suspicion {
            Some(_) => *rank == 0 || !turn.own.has_come(),
            None => *rank == 0 && !turn.own.has_come(),
        })
        .find_map(|(_, (_, request))| follow(subject, request, turn))
}

fn follow(subject: &Subject<'_>, request: &Request, turn: &Turn) -> Option<Leak> {
    let mut history = first_windows(subject.sides.candidate, request, turn).filter(History::is_growing)?;
    let leak = confirm(subject, request, &mut history, turn);
    if history.bytes() > ENOUGH_BYTES / 8 {
        subject.sides.candidate.reset();
    }
    leak
}

fn confirm(subject: &Subject<'_>, request: &Request, history: &mut History, turn: &Turn) -> Option<Leak> {
    // The request is known to be answered, so it is waited for as long as there is any time.
    let patient = &Turn { own: turn.limit.clone(), limit: turn.limit.clone() };
    if first_windows(subject.sides.oracle, request, patient)?.is_growing() {
        return None;
    }
    let is_enough =
        |history: &History| history.calls() >= history.calls_needed() && history.windows.len() >= 3;
    while history.is_growing() && !is_enough(history) {
        // Other names can use the time, if it is far too short for this one.
        let needed = history.pace * history.calls_needed().saturating_sub(history.calls());
        turn.limit.time_left().is_none_or(|left| needed / 4 < left).then_some(())?;
        history.extend(subject.sides.candidate, request, patient)?;
    }
    while history.is_growing()
        && history.calls() < MOST_CALLS
        && history.bytes() < ENOUGH_BYTES
        && turn.own.time_left().is_none_or(|left| history.pace * history.calls() < left)
        && history.extend(subject.sides.candidate, request, patient).is_some()
    {}
    let bytes = history.steady_rate(HEAP).into_iter().chain(history.steady_rate(RESIDENT)).reduce(f64::max);
    let (references, calls) = (history.steady_rate(REFERENCES), history.calls().into());
    bytes.or(references).map(|_| Leak { input: subject.show(&request.input), bytes, references, calls })
}

fn first_windows(target: &Target, request: &Request, turn: &Turn) -> Option<History> {
    let mut history = History::default();
    while history.calls() < FEW_CALLS && (history.bytes() < ENOUGH_BYTES || history.windows.len() < 3) {
        history.extend(target, request, turn)?;
        if history.windows.len() >= 2 && !history.is_growing() && turn.own.has_come() {
            break;
        }
    }
    Some(history)
}

fn weigh(target: &Target, calls: u32, requests: &[Request], turn: &Turn) -> Vec<Option<Kept>> {
    let answers = ask(target, Measure::Memory(calls), requests, turn);
    answers
        .into_iter()
        .map(|answer| answer.filter(|answer| answer.outcome.is_answer())?.observation?.kept)
        .collect()
}
