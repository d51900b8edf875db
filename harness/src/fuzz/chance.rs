//! Finds out whether the oracle's answer depends on chance, or on which process gives it. No port can match that.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use regex::bytes::Regex;
use tribunal_bridge::{Answer, Request};

use super::parts::Parts;
use super::watch::Limits;

/// A request is repeated in batches of this size, up to the most, for as long as that is quick.
const REPEATS: (usize, usize) = (16, 256);
const QUICK: Duration = Duration::from_millis(50);
/// Each look costs two new processes, so only this many are spent on differences that have gone away by themselves.
const IDLE_LOOKS: u32 = 4;

#[derive(Default)]
pub struct Chance {
    /// The first request whose answer was seen to depend on it.
    pub first: Option<Request>,
    idle_looks: u32,
}

impl Chance {
    /// Takes in an answer that another process of the oracle did not give.
    pub fn note(&mut self, request: &Request, answer: &Answer) {
        if !has_address(answer) {
            self.first.get_or_insert_with(|| request.clone());
        }
    }

    /// Takes in a request whose difference has not held, to see whether chance is why.
    pub fn look_into(&mut self, parts: Parts<'_>, request: &Request, limits: &Limits) {
        if self.first.is_none() && self.idle_looks < IDLE_LOOKS {
            self.idle_looks += 1;
            self.explains(parts, request, true, limits);
        }
    }

    /// Whether two new processes of the oracle answer the same calls in two ways. An oracle that only remembers
    /// earlier calls does not. Unless the request `is_suspect`, they are asked only if a used process wavers.
    pub fn explains(
        &mut self,
        parts: Parts<'_>,
        request: &Request,
        is_suspect: bool,
        limits: &Limits,
    ) -> bool {
        if !parts.contract.codec.io.takes_calls() {
            return false;
        }
        let (executor, judge) = (parts.executor, parts.contract.judge.for_input(&request.input));
        let differ = |(one, other): (&Answer, &Answer)| {
            one.outcome.is_answer()
                && other.outcome.is_answer()
                && !judge.is_repeat(&one.outcome, &other.outcome)
        };
        let (start, batch) = (Instant::now(), vec![request.clone(); REPEATS.0]);
        let mut used = executor.ask(executor.sides.oracle, &batch[..1], limits);
        for _ in 0..REPEATS.1 / REPEATS.0 {
            if start.elapsed() < QUICK {
                used.extend(executor.ask(executor.sides.oracle, &batch, limits));
            }
        }
        if !is_suspect && self.first.is_none() && !used.iter().zip(used.iter().skip(1)).any(differ) {
            return false;
        }
        // The one with probes has other files open, so the number of a file that a call opens is another there.
        let requests = vec![request.clone(); used.len().max(REPEATS.0 / 4)];
        let [plain, probed] = [executor.sides.oracle, executor.sides.copy(1)]
            .map(|oracle| executor.client.ask_afresh(oracle, &requests, limits));
        if let Some((answer, _)) = plain.iter().zip(&probed).find(|pair| differ(*pair)) {
            self.note(request, answer);
            return true;
        }
        // With no time to see, what is known of other requests decides.
        self.first.is_some() && limits.stop.has_come()
    }
}

/// Whether it seems to hold the address of an object. Any oracle that turns its argument into text gives one, if the
/// search passes it a function or the like. That call cannot be compared, but says nothing against the others.
pub fn has_address(answer: &Answer) -> bool {
    static ADDRESS: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("(?i-u)0x[0-9a-f]{8}").expect("it is sound"));
    answer.outcome.output().is_some_and(|output| ADDRESS.is_match(output))
}
