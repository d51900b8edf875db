//! Says when an input is to be grown to each power of two, so that each size takes a small and equal share of the work.
//!
//! Work is counted in bytes, values and probes, and never by the clock, so that a seed repeats. A size is tried only after
//! the one below it has shown what it costs.

use tribunal_bridge::{Answer, Request};

use super::answers::{is_imposed, is_timeout, trace_of};

/// The least and the greatest power of two.
const POWERS: (usize, usize) = (3, 17);
/// Each size has one part in this many of the work.
const SHARE: f64 = 64.0;
/// So many of each take about as long as the smallest call does.
const BYTES: f64 = 2000.0;
const VALUES: f64 = 30.0;
const PROBES: f64 = 300.0;
/// What a call costs that was too much for the oracle.
const EXCESS: f64 = 10_000.0;

/// An input that has been grown.
#[derive(Clone, Copy)]
pub struct Rung {
    pub power: usize,
    /// How many values it holds.
    pub values: usize,
}

pub struct Ladder {
    /// For each power, how many inputs must have been made before its next.
    due: [u64; POWERS.1 + 1],
    /// For each power, how long its last wait was.
    waits: [u64; POWERS.1 + 1],
    /// The work that the other inputs took, and their number.
    ordinary: (f64, f64),
}

impl Ladder {
    pub fn new() -> Self {
        let mut due = [u64::MAX; POWERS.1 + 1];
        due[POWERS.0] = SHARE as u64 / 2;
        Self { due, waits: [SHARE as u64; POWERS.1 + 1], ordinary: (1.0, 1.0) }
    }

    /// The power of two whose turn it is, once `made` inputs have been made.
    pub fn next(&mut self, made: u64) -> Option<usize> {
        let power = self.due.iter().position(|due| *due <= made)?;
        self.due[power] = made + self.waits[power];
        Some(power)
    }

    /// Takes in what an input has cost the oracle.
    pub fn charge(&mut self, made: u64, rung: Option<Rung>, request: &Request, oracle: &Answer) {
        let bytes = request.input.len();
        // Where the oracle's branches cannot be seen, it is taken to go through its input once.
        let probes = if oracle.observation.is_some() { trace_of(oracle).len() } else { bytes };
        let written = bytes + oracle.outcome.output().map_or(0, <[u8]>::len);
        let work = 1.0 + written as f64 / BYTES + probes as f64 / PROBES;
        let Some(Rung { power, values }) = rung else {
            return self.ordinary = (self.ordinary.0 + work, self.ordinary.1 + 1.0);
        };
        let work =
            if is_timeout(oracle) || is_imposed(oracle) { EXCESS } else { work + values as f64 / VALUES };
        let wait = (SHARE * (work * self.ordinary.1 / self.ordinary.0).max(1.0)) as u64;
        self.due[power] = self.due[power].saturating_sub(self.waits[power]) + wait;
        self.waits[power] = wait;
        if let Some(due @ &mut u64::MAX) = self.due.get_mut(power + 1) {
            (*due, self.waits[power + 1]) = (made + wait / 4, 2 * wait);
        }
    }
}

#[cfg(test)]
mod tests {
    use tribunal_bridge::{Options, Outcome};

    use super::*;

    /// How often each power comes up in 20,000 inputs, if an input of each size ends as `outcome` says.
    fn turns(outcome: impl Fn(usize) -> Outcome) -> Vec<usize> {
        let (mut ladder, mut turns) = (Ladder::new(), vec![0; POWERS.1 + 1]);
        for made in 0..20_000 {
            let rung = ladder.next(made).map(|power| Rung { power, values: 1 });
            let power = rung.map_or(0, |rung| rung.power);
            let answer = Answer { observation: Some(Box::default()), ..outcome(power).into() };
            ladder.charge(made, rung, &Request::new(vec![0; 1 << power], Options::default()), &answer);
            turns[power] += 1;
        }
        turns
    }

    #[test]
    fn a_cheap_function_gets_every_size_and_a_slow_one_no_more_than_it_can_take() {
        let cheap = turns(|_| Outcome::Output(Vec::new()));
        assert!(cheap[0] > 16_000 && (2..10).contains(&cheap[17]) && cheap[16] > cheap[17], "{cheap:?}");
        let late = || Outcome::fault(tribunal_bridge::FaultKind::Timeout, "");
        let slow = turns(|power| if power < 10 { Outcome::Output(Vec::new()) } else { late() });
        assert!(slow[9] > 100 && slow[10..] == [1, 0, 0, 0, 0, 0, 0, 0], "{slow:?}");
    }
}
