//! Measures what a call costs in a Rust worker: its time without our decoding and encoding, or the memory that it keeps.
//!
//! `cost.py` does the same for Python.

use std::cell::Cell;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::{Answer, platform, usage};

/// The processor's clock takes longer to read than a small call takes to run. So for less time than this, in which
/// another process can hardly have had a turn, the ordinary clock stands in for it.
const BRIEF: Duration = Duration::from_micros(30);

/// What a worker is to measure of each request, by working it out many times.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Measure {
    /// The least time that the implementation's own code takes, in so many tries.
    Time(u32),
    /// What so many calls keep, after a first one.
    Memory(u32),
}

/// How much more a process holds after some calls than before them. What it cannot tell is 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Kept {
    /// The bytes that it has from `malloc`. This is exact, but misses any other allocator.
    pub heap: u64,
    /// The bytes that it has written to. This misses no allocator, but grows in steps.
    pub resident: u64,
    /// Python's small objects, and the references to those that Python shares, such as `None`.
    pub references: u64,
}

impl Kept {
    pub(super) fn read(part: &[u8]) -> Option<Self> {
        let mut numbers = str::from_utf8(part).ok()?.split(' ').map(|number| number.parse().ok());
        Some(Self { heap: numbers.next()??, resident: numbers.next()??, references: numbers.next()?? })
    }
}

#[derive(Clone, Copy)]
struct Stopwatch {
    total: Duration,
    /// What the processor's clock and the ordinary one showed at one recent moment.
    clocks: (Duration, Instant),
    reading_time: Duration,
}

thread_local! {
    /// There is one only while a request is timed, and none within a timed call.
    static STOPWATCH: Cell<Option<Stopwatch>> = const { Cell::new(None) };
}

fn clocks() -> (Duration, Instant) {
    (platform::processor_time(), Instant::now())
}

/// Runs the implementation's own code, and counts its time if that has been asked for.
pub(crate) fn timed<T>(call: impl FnOnce() -> T) -> T {
    let start = begin();
    let result = call();
    start.into_iter().for_each(end);
    result
}

fn begin() -> Option<(Stopwatch, Instant)> {
    let mut stopwatch = STOPWATCH.take()?;
    if stopwatch.clocks.1.elapsed() > BRIEF {
        stopwatch.clocks = clocks();
    }
    Some((stopwatch, Instant::now()))
}

fn end((mut stopwatch, start): (Stopwatch, Instant)) {
    let (mut took, (processor, moment)) = (start.elapsed(), stopwatch.clocks);
    if took > BRIEF {
        took = platform::processor_time().saturating_sub(processor + (start - moment).min(BRIEF));
    }
    stopwatch.total += took.saturating_sub(stopwatch.reading_time).max(Duration::from_nanos(1));
    STOPWATCH.set(Some(stopwatch));
}

impl Measure {
    /// Works a request out as often as is asked. Gives one answer, and the parts to put beside it.
    pub(super) fn take(self, mut answer: impl FnMut() -> Answer) -> (Answer, Vec<(&'static str, Vec<u8>)>) {
        match self {
            Self::Time(count) => {
                let reading_time = (0..100).map(|_| Instant::now().elapsed()).min().unwrap_or_default();
                let stopwatch = Stopwatch { total: Duration::ZERO, clocks: clocks(), reading_time };
                let once = |_| {
                    STOPWATCH.set(Some(stopwatch));
                    // A panic takes the stopwatch with it.
                    (answer(), STOPWATCH.take().map(|stopwatch| stopwatch.total))
                };
                let (answer, time) =
                    (0..count.max(1)).map(once).min_by_key(|(_, time)| *time).expect("there is one at least");
                let time = time.map(|time| ("time", time.as_nanos().to_string().into_bytes()));
                let debug = cfg!(debug_assertions).then(|| ("debug", Vec::new()));
                (answer, time.into_iter().chain(debug).collect())
            }
            Self::Memory(count) => {
                let held = || [platform::heap_bytes(), usage::own_resident_bytes()];
                let (first, before) = (answer(), held());
                (0..count).for_each(|_| drop(answer()));
                let after = held();
                let [heap, resident] = [0, 1].map(|gauge| after[gauge].saturating_sub(before[gauge]));
                (first, vec![("kept", format!("{heap} {resident} 0").into_bytes())])
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Outcome;
    use crate::protocol::{Observation, observed};

    /// What the harness reads of a request that runs `work`, and how often that was run.
    fn observe(measure: Measure, work: fn()) -> (Observation, u32) {
        let mut calls = 0;
        let (answer, parts) = measure.take(|| {
            calls += 1;
            work();
            Outcome::Output(b"out".to_vec()).into()
        });
        let read = observed::read(&observed::write(&answer, parts).unwrap()).unwrap();
        assert_eq!(read.outcome.output(), Some(&b"out"[..]));
        (*read.observation.unwrap(), calls)
    }

    #[test]
    fn only_the_implementations_own_code_is_timed() {
        let (around, calls) = observe(Measure::Time(3), || _ = std::hint::black_box(vec![1; 1 << 16]));
        assert_eq!((around.time, calls), (Some(Duration::ZERO), 3));
        let (within, _) = observe(Measure::Time(3), || timed(|| timed(|| ())));
        assert!(within.time > Some(Duration::ZERO));
        assert_eq!(within.is_debug_build, cfg!(debug_assertions));
    }

    #[test]
    fn memory_is_weighed_after_a_first_call() {
        let (observation, calls) = observe(Measure::Memory(5), || ());
        assert_eq!((observation.kept.is_some(), observation.time, calls), (true, None, 6));
    }
}
