//! Measures what a port costs, once the searches are over: its [`speed`], any [`leak`], and any [`slowdown`].
//!
//! It uses the inputs that the searches have kept, and the two sides without probes. Nothing that happens here is a
//! finding or an error. A call that fails or differs is not measured, and is left for the search to judge.

mod leak;
mod series;
mod slowdown;
mod speed;
mod subject;

use std::time::Duration;

pub use subject::Subject;

use crate::report::Cost;
use crate::util::Stop;

/// Measuring takes this share of a search's time, at most.
const SHARE: f64 = 0.1;
/// In less time than this, too little could be measured to be of use.
const LEAST_TIME: Duration = Duration::from_millis(200);
/// The shares of the time that is left which the speeds may take, and then the first look for leaks.
const SPEED_SHARE: f64 = 0.25;
const LEAK_SHARE: f64 = 0.25;
/// The share that confirming leaks may take.
const LEAK_LIMIT: f64 = 0.9;
/// How long a request is waited for, at least, even if its name's turn is over. To give up on it costs a process.
const PATIENCE: Duration = Duration::from_millis(250);

/// The time for measuring in a search of this much time, if it has any. A search that is given a number of inputs has
/// none, since what it prints must not depend on a clock.
pub fn time_to_measure(time: Option<Duration>, runs: Option<u64>) -> Option<Duration> {
    let share = Duration::try_from_secs_f64(time?.as_secs_f64() * SHARE).ok()?;
    (runs.is_none() && share >= LEAST_TIME).then_some(share)
}

/// One name's part of a stage.
struct Turn {
    /// No more is begun after this, unless something has been seen.
    own: Stop,
    /// What has been seen may be confirmed until this.
    limit: Stop,
}

impl Turn {
    /// The turn of the first of so many names that are left.
    fn first_of(names: usize, stage: &Stop, limit: &Stop) -> Self {
        Self { own: stage.after_share(1.0 / names as f64), limit: limit.clone() }
    }

    /// When to give up on a request that may hang, if it is sent now.
    fn patience(&self) -> Stop {
        self.limit.within(self.own.time_left().map_or(Duration::MAX, |left| left.max(PATIENCE)))
    }
}

/// The cost of each subject, as far as there is time to see it. Their processes are then of no use for anything else.
pub fn measure(subjects: &[Subject<'_>], stop: &Stop) -> Vec<Cost> {
    let turn =
        |index: usize, stage: &Stop, limit: &Stop| Turn::first_of(subjects.len() - index, stage, limit);
    let stage = stop.after_share(SPEED_SHARE);
    let timings =
        subjects.iter().enumerate().map(|(index, subject)| speed::time(subject, &turn(index, &stage, stop)));
    let timings = Vec::from_iter(timings);
    let series =
        subjects.iter().zip(&timings).map(|(subject, timing)| series::all(subject, &timing.inputs()));
    let series = Vec::from_iter(series);
    let mut costs = Vec::from_iter(timings.iter().map(speed::Timing::cost));

    let (stage, limit) = (stop.after_share(LEAK_SHARE), stop.after_share(LEAK_LIMIT));
    for (index, subject) in subjects.iter().enumerate() {
        let requests = leak::inputs_to_try(subject, &timings[index], &series[index]);
        costs[index].leaks = leak::find(subject, &requests, &turn(index, &stage, &limit));
    }
    // Large inputs come last, since they are the likeliest to hang.
    for (index, subject) in subjects.iter().enumerate() {
        if costs[index].speed.is_some() {
            costs[index].slower =
                slowdown::find(subject, &timings[index], &series[index], &turn(index, stop, stop));
        }
    }
    costs
}
