//! Looks for an input on which the port takes far longer than the oracle, mostly by growing inputs step by step.

use std::time::{Duration, Instant};

use tribunal_bridge::Request;
use tribunal_bridge::protocol::Measure;

use super::Turn;
use super::series::Series;
use super::speed::Timing;
use super::subject::{Subject, Times};
use crate::report::{Scaling, Slowdown};

/// The port must take so many times as long as the oracle, and so long in all.
const MARGIN: f64 = 10.0;
const LEAST_TIME: Duration = Duration::from_millis(1);
/// Confirming costs two processes, so the first sight must be beyond both of those by this factor.
const HEADROOM: f64 = 1.5;
const REPEATS: usize = 3;
const FIRST_SIZE: usize = 8;
/// While a call takes less than this, its size is doubled twice at once.
const QUICK: Duration = Duration::from_micros(200);
/// A time that grows with a higher exponent than this may be exponential, and then one doubling would hang.
const STEEP: f64 = 3.5;

fn is_far_slower(times: Times, headroom: f64) -> bool {
    times.candidate >= LEAST_TIME.mul_f64(headroom) && times.factor() >= MARGIN * headroom
}

/// The power of the size that a time goes as.
fn exponent((small, short): (usize, Duration), (large, long): (usize, Duration)) -> f64 {
    long.div_duration_f64(short).ln() / (large as f64 / small as f64).ln()
}

/// One series, and the times at each size so far.
struct Climb<'s> {
    series: &'s Series<'s>,
    rungs: Vec<(usize, Times)>,
    /// How long the last rung took, with all that goes with it.
    effort: Duration,
}

impl Climb<'_> {
    fn next_size(&self) -> usize {
        let slowest = |(size, times): (usize, Times)| (size, times.oracle.max(times.candidate));
        match self.rungs[..] {
            [] => FIRST_SIZE,
            [.., before, last] if exponent(slowest(before), slowest(last)) > STEEP => last.0 + last.0 / 4,
            [.., _, last] if slowest(last).1 < QUICK => (4 * last.0).min(self.series.largest()),
            [.., last] => 2 * last.0,
        }
    }

    /// Whether the last rungs point to a slowdown, so that it is worth more than its name's turn.
    fn is_falling_behind(&self) -> bool {
        let [.., (_, before), (_, last)] = self.rungs[..] else { return false };
        last.factor() >= (MARGIN / 3.0).max(1.4 * before.factor())
    }

    /// Small inputs come first, unless the port is falling behind on a large one.
    fn promise(&self) -> f64 {
        let factors = self.rungs.iter().map(|(_, times)| times.factor());
        let rise = factors
            .clone()
            .next_back()
            .zip(factors.reduce(f64::min))
            .map_or(1.0, |(last, least)| last / least);
        rise * rise / self.next_size() as f64
    }
}

pub fn find(
    subject: &Subject<'_>,
    timing: &Timing<'_>,
    series: &[Series<'_>],
    turn: &Turn,
) -> Option<Slowdown> {
    among_grown(subject, series, turn).or_else(|| among_ordinary(subject, timing, turn))
}

fn among_grown(subject: &Subject<'_>, series: &[Series<'_>], turn: &Turn) -> Option<Slowdown> {
    let start = |series| Climb { series, rungs: Vec::new(), effort: Duration::ZERO };
    // Of those that promise as much, the last is taken.
    let mut climbs = Vec::from_iter(series.iter().rev().map(start));
    while !turn.limit.has_come() {
        if turn.own.has_come() {
            climbs.retain(Climb::is_falling_behind);
        }
        let best = (0..climbs.len()).max_by(|a, b| climbs[*a].promise().total_cmp(&climbs[*b].promise()))?;
        let (mut climb, began) = (climbs.remove(best), Instant::now());
        let size = climb.next_size();
        let has_time = turn.limit.time_left().is_none_or(|left| 2 * climb.effort < left);
        let Some(request) = has_time.then(|| climb.series.request(size)).flatten() else { continue };
        let Some(&[times]) = time_each(subject, &[request], turn).as_deref() else { continue };
        if is_far_slower(times, HEADROOM) {
            match confirm_grown(subject, climb.series, size, turn) {
                None => continue,
                found => return found,
            }
        }
        climb.rungs.push((size, times));
        climb.effort = began.elapsed();
        if size < climb.series.largest() {
            climbs.insert(best, climb);
        }
    }
    None
}

/// Each repeat is of a slightly other size, so that a cache in either side is of no help.
fn confirm_grown(subject: &Subject<'_>, series: &Series<'_>, size: usize, turn: &Turn) -> Option<Slowdown> {
    let sizes = [size / 4, size].into_iter().flat_map(|size| size..size + REPEATS);
    let requests: Vec<_> = sizes.map(|size| series.request(size)).collect::<Option<_>>()?;
    let times = time_afresh(subject, &requests, turn)?;
    let [small, large] =
        [&times[..REPEATS], &times[REPEATS..]].map(|times| in_ports_favour(times, REPEATS / 2));
    let exponent = exponent((size / 4, small.candidate), (size, large.candidate));
    is_far_slower(large, 1.0).then(|| Slowdown {
        input: subject.show(&series.outline()),
        factor: large.factor(),
        growth: Some(Scaling { size, unit: series.unit, exponent }),
    })
}

/// The oracle is taken at its worst here, since it may have a cache for the repeats.
fn among_ordinary(subject: &Subject<'_>, timing: &Timing<'_>, turn: &Turn) -> Option<Slowdown> {
    let samples =
        timing.samples.iter().map(|sample| (sample, Times { oracle: sample.oracles_first, ..sample.least }));
    let suspects = samples.filter(|(_, times)| is_far_slower(*times, HEADROOM));
    let request = &suspects.max_by(|a, b| a.1.factor().total_cmp(&b.1.factor()))?.0.entry.request;
    let times = in_ports_favour(&time_afresh(subject, &vec![request.clone(); REPEATS], turn)?, REPEATS - 1);
    is_far_slower(times, 1.0).then(|| Slowdown {
        input: subject.show(&request.input),
        factor: times.factor(),
        growth: None,
    })
}

/// The port's least time, and the oracle's of this rank from its least.
fn in_ports_favour(times: &[Times], rank: usize) -> Times {
    let mut oracles = Vec::from_iter(times.iter().map(|times| times.oracle));
    oracles.sort();
    Times {
        oracle: oracles[rank],
        candidate: times.iter().map(|times| times.candidate).min().unwrap_or_default(),
    }
}

/// The times in new processes. The old ones have not seen the same calls, which may have left more in one than in the other.
fn time_afresh(subject: &Subject<'_>, requests: &[Request], turn: &Turn) -> Option<Vec<Times>> {
    subject.sides.both().into_iter().for_each(|side| side.reset());
    time_each(subject, requests, &Turn { own: turn.limit.clone(), limit: turn.limit.clone() })
}

/// `None` unless every request is valid.
fn time_each(subject: &Subject<'_>, requests: &[Request], turn: &Turn) -> Option<Vec<Times>> {
    let answers = subject.ask_both(Measure::Time(1), requests, turn);
    requests.iter().zip(answers).map(|(request, answers)| subject.valid_times(request, &answers?)).collect()
}
