//! The measurement: many short rounds in which every runner takes a turn, summed up by medians.
//!
//! A turn lasts about a millisecond, or one call if that is longer. It is timed on the thread's CPU clock, so
//! waiting for a busy machine does not count. A ratio is taken within each round, so slow drift cancels.

use std::hint::black_box;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use rustix::time::{ClockId, clock_gettime};

const MIN_ROUNDS: usize = 9;

/// Appends the answer for an input.
type Answer<'a> = Box<dyn FnMut(&[u8], &mut Vec<u8>) + 'a>;

/// One implementation and the inputs it rotates through.
pub struct Runner<'a> {
    pub name: &'static str,
    inputs: &'a [Vec<u8>],
    answer: Answer<'a>,
    next: usize,
    out: Vec<u8>,
}

impl<'a> Runner<'a> {
    pub fn new<T>(
        name: &'static str,
        inputs: &'a [Vec<u8>],
        mut answer: impl FnMut(&[u8], &mut Vec<u8>) -> T + 'a,
    ) -> Self {
        let answer = Box::new(move |input: &[u8], out: &mut Vec<u8>| drop(answer(input, out)));
        Self { name, inputs, answer, next: 0, out: Vec::new() }
    }

    /// Its answer to each of its inputs.
    pub fn answers(&mut self) -> Vec<Vec<u8>> {
        let answer = |input: &Vec<u8>| {
            let mut out = Vec::new();
            (self.answer)(input, &mut out);
            out
        };
        self.inputs.iter().map(answer).collect()
    }

    /// Nanoseconds a call, over the next `calls` inputs.
    fn turn(&mut self, calls: usize) -> f64 {
        let start = cpu_time();
        for _ in 0..calls {
            self.out.clear();
            (self.answer)(black_box(&self.inputs[self.next]), &mut self.out);
            black_box(&self.out);
            self.next = if self.next + 1 == self.inputs.len() { 0 } else { self.next + 1 };
        }
        (cpu_time() - start).as_nanos() as f64 / calls as f64
    }
}

fn cpu_time() -> Duration {
    clock_gettime(ClockId::ThreadCPUTime).try_into().expect("CPU time is not negative")
}

/// Fails unless every runner gives the bytes that the first one gives, for every input.
pub fn check_same_bytes(runners: &mut [Runner]) -> Result<()> {
    let expected = runners[0].answers();
    for runner in &mut runners[1..] {
        ensure!(runner.answers() == expected, "{} gives other bytes than the normalizer", runner.name);
    }
    Ok(())
}

/// Nanoseconds a call, by runner and then by round.
pub struct Times(Vec<Vec<f64>>);

pub fn run(runners: &mut [Runner], budget: Duration) -> Times {
    let calls_in_a_millisecond = |runner: &mut Runner| {
        let best = (0..3).map(|_| runner.turn(runner.inputs.len())).fold(f64::MAX, f64::min);
        (1e6 / best).ceil() as usize
    };
    let calls: Vec<usize> = runners.iter_mut().map(calls_in_a_millisecond).collect();
    let mut times = vec![Vec::new(); runners.len()];
    let mut order: Vec<usize> = (0..runners.len()).collect();
    let mut rng = fastrand::Rng::with_seed(1);
    let start = Instant::now();
    while times[0].len() < MIN_ROUNDS || start.elapsed() < budget {
        rng.shuffle(&mut order);
        for &index in &order {
            times[index].push(runners[index].turn(calls[index]));
        }
    }
    Times(times)
}

impl Times {
    /// The runner's median time for a call.
    pub fn nanos(&self, runner: usize) -> f64 {
        median(self.0[runner].clone())
    }

    /// For each runner after the first: the median, over the rounds, of its time divided by the first one's.
    pub fn ratios(&self) -> Vec<f64> {
        let ratio = |times: &Vec<f64>| {
            median(times.iter().zip(&self.0[0]).map(|(theirs, ours)| theirs / ours).collect())
        };
        self.0[1..].iter().map(ratio).collect()
    }
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
