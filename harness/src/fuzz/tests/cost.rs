//! What is made of measurements. The two sides make theirs up, so no clock has a part.

use std::collections::HashSet;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use tribunal_bridge::protocol::{Kept, Measure};

use super::*;
use crate::fuzz::cost::{measure, time_to_measure};
use crate::report::{Cost, SizeUnit};

/// A side that gives its input back. It takes the nanoseconds that `time` gives for the input, and holds what `held`
/// gives for the number of calls so far.
#[derive(Clone)]
struct Side {
    time: Arc<dyn Fn(&str) -> u64 + Send + Sync>,
    held: fn(u64) -> Kept,
    is_debug_build: bool,
    /// What it gives in place of an input that is being measured, if anything.
    failure: fn(&str) -> Option<Outcome>,
}

fn taking(time: impl Fn(&str) -> u64 + Send + Sync + 'static) -> Side {
    Side { time: Arc::new(time), held: |_| Kept::default(), is_debug_build: false, failure: |_| None }
}

fn linear(text: &str) -> u64 {
    200 + 20 * text.len() as u64
}

fn quadratic(text: &str) -> u64 {
    200 + 5 * (text.len() as u64).pow(2)
}

fn holding(held: fn(u64) -> Kept) -> Side {
    Side { held, ..taking(linear) }
}

fn heap(heap: u64) -> Kept {
    Kept { heap, ..Kept::default() }
}

impl Side {
    fn target(self, suite: &Suite) -> Target {
        let calls = AtomicU64::new(0);
        target(suite, move |text, wishes| {
            let mut observation =
                Observation { is_debug_build: self.is_debug_build, ..Observation::default() };
            match wishes.measure {
                None => return output(text),
                Some(_) if let Some(outcome) = (self.failure)(text) => {
                    observation.time = Some(Duration::from_secs(1));
                    return Answer { observation: Some(Box::new(observation)), ..outcome.into() };
                }
                Some(Measure::Time(count)) => {
                    observation.time = (0..count).map(|_| Duration::from_nanos((self.time)(text))).min()
                }
                Some(Measure::Memory(count)) => {
                    let before = calls.fetch_add(count.into(), Relaxed);
                    let (old, new) = ((self.held)(before), (self.held)(before + u64::from(count)));
                    observation.kept = Some(Kept {
                        heap: new.heap - old.heap,
                        resident: new.resident - old.resident,
                        references: new.references - old.references,
                    });
                }
            }
            Answer { observation: Some(Box::new(observation)), ..output(text) }
        })
    }
}

fn cost(oracle: Side, port: Side) -> Cost {
    let mut fixture = Fixture::new(str::to_owned);
    fixture.targets = Pair { oracle: oracle.target(&fixture.suite), candidate: port.target(&fixture.suite) };
    let (search, _) = fixture.searched(&PLAN, 1);
    let cost = measure(&[search.subject().unwrap()], &fixture.stop).remove(0);
    assert!(fixture.stop.take_error().is_none() && found(&search).is_empty());
    cost
}

#[test]
fn only_a_search_that_is_bounded_by_time_alone_measures() {
    let seconds = |count| Some(Duration::from_secs(count));
    assert_eq!(time_to_measure(seconds(30), None), seconds(3));
    for (time, runs) in [(seconds(30), Some(1000)), (None, Some(1000)), (None, None), (seconds(1), None)] {
        assert_eq!(time_to_measure(time, runs), None);
    }
}

#[test]
fn speed_is_the_oracles_time_over_the_ports() {
    let cost = cost(taking(|text| 8 * linear(text)), taking(linear));
    assert!((cost.speed.unwrap() - 8.0).abs() < 1e-6);
    assert!(cost.slower.is_none() && cost.leaks.is_none());
}

#[test]
fn a_slowdown_says_how_the_time_grows() {
    let cubic = |text: &str| 200 + (text.len() as u64).pow(3);
    let exponential = |text: &str| {
        assert!(text.len() < 32, "this would hang");
        1 << text.len()
    };
    let ports = [(taking(|text| 100 * linear(text)), 1), (taking(quadratic), 2), (taking(cubic), 3)];
    for (port, exponent) in ports {
        let growth = cost(taking(linear), port).slower.unwrap().growth.unwrap();
        assert_eq!((growth.unit, growth.exponent.round() as u8), (SizeUnit::Characters, exponent));
    }
    assert!(cost(taking(linear), taking(exponential)).slower.unwrap().growth.unwrap().exponent > 3.5);
}

#[test]
fn an_input_that_is_slow_only_as_it_stands_is_named() {
    let port = taking(|text| if text == "one, two" { 5_000_000 } else { linear(text) });
    let slowdown = cost(taking(linear), port).slower.unwrap();
    assert_eq!((slowdown.input.as_str(), slowdown.growth.is_none()), ("the input \"one, two\"", true));
}

#[test]
fn a_slowdown_needs_a_wide_margin_and_must_repeat() {
    let (calls, seen) = (AtomicU64::new(0), Mutex::new(HashSet::new()));
    let disturbed = move |text: &str| match calls.fetch_add(1, Relaxed) % 3 {
        0 => linear(text),
        _ => 1000 * linear(text),
    };
    let cached = move |text: &str| if seen.lock().unwrap().insert(text.to_owned()) { 5_000_000 } else { 100 };
    let pairs = [
        ("a narrow margin", taking(linear), taking(|text| 9 * linear(text))),
        ("too brief to matter", taking(|_| 100), taking(|_| 500_000)),
        ("the oracle's own growth", taking(quadratic), taking(quadratic)),
        ("a busy machine", taking(linear), taking(disturbed)),
        ("a cache in the oracle", taking(cached), taking(|_| 5_000_000)),
    ];
    for (what, oracle, port) in pairs {
        assert!(cost(oracle, port).slower.is_none(), "{what}");
    }
}

#[test]
fn a_call_that_fails_or_differs_is_not_measured() {
    let crash = |text: &str| (text.len() > 100).then(|| Outcome::fault(FaultKind::Crash, "it died"));
    let wrong = |text: &str| (text.len() > 100).then(|| Outcome::Output(Vec::new()));
    for failure in [crash as fn(&str) -> _, wrong] {
        let cost = cost(taking(linear), Side { failure, ..taking(linear) });
        assert_eq!((cost.speed, cost.slower.is_none()), (Some(1.0), true));
    }
}

#[test]
fn a_debug_build_gets_no_figure_but_may_leak() {
    let port = Side { is_debug_build: true, held: |calls| heap(100 * calls), ..taking(quadratic) };
    let cost = cost(taking(linear), port);
    assert!(cost.is_debug_build && cost.speed.is_none() && cost.slower.is_none() && cost.leaks.is_some());
}

#[test]
fn steady_growth_by_any_gauge_is_a_leak() {
    let leak = |held| cost(taking(linear), holding(held)).leaks.unwrap();
    assert_eq!(leak(|calls| heap(2000 * calls)).bytes, Some(2000.0));
    assert_eq!(leak(|calls| Kept { references: calls, ..Kept::default() }).references, Some(1.0));
    assert!(leak(|calls| heap(8 * calls.next_power_of_two())).bytes.is_some());
    assert!(leak(|calls| Kept { resident: (500 * calls) & !0xfff, ..Kept::default() }).bytes.is_some());
    // One so large is reported before it has filled the machine.
    assert!(leak(|calls| heap(calls << 20)).calls < 500);
}

#[test]
fn what_levels_off_or_the_oracle_keeps_too_is_no_leak() {
    let pairs = [
        ("a bounded cache", holding(|_| heap(0)), holding(|calls| heap(2000 * calls.min(4096)))),
        ("a larger one", holding(|_| heap(0)), holding(|calls| heap(200 * calls.min(65_536)))),
        ("a table made once", holding(|_| heap(0)), holding(|calls| heap(u64::from(calls > 400) << 20))),
        (
            "a log on both sides",
            holding(|calls| Kept { references: calls, ..Kept::default() }),
            holding(|calls| heap(2000 * calls)),
        ),
    ];
    for (what, oracle, port) in pairs {
        assert!(cost(oracle, port).leaks.is_none(), "{what}");
    }
}

#[test]
fn a_difference_that_only_measuring_meets_becomes_a_finding() {
    let mut fixture = Fixture::new(str::to_owned);
    let (right, suite) = (taking(linear).target(&fixture.suite), &fixture.suite);
    let wrong = target(suite, |text, wishes| {
        let time = wishes.measure.map(|_| Duration::from_nanos(linear(text)));
        let observation = Some(Box::new(Observation { time, ..Observation::default() }));
        Answer { observation, ..output(&text.chars().take(1000).collect::<String>()) }
    });
    fixture.targets = Pair { oracle: right, candidate: wrong };
    let (mut search, _) = fixture.searched(&PLAN, 1);
    let subjects = [search.subject().unwrap()];
    measure(&subjects, &fixture.stop);
    let differing = subjects[0].differing.take();
    assert!(found(&search).is_empty());
    search.try_next(differing);
    search.run(Some(1), &fixture.stop, &Hooks::NONE);
    assert_eq!(found(&search).len(), 1);
}
