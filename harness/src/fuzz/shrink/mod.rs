//! Makes a request as short and plain as it can be while a predicate says that it still fails.

mod arguments;
mod options;
mod text;
mod values;

use foldhash::HashSet;
use tribunal_bridge::{OptionValue, Request};
use values::Proposals;

use super::api::Api;
use super::contract::Contract;
use super::input::Input;
use super::random::hash_request;

/// The most tries that are made at once, in case the first ones pass.
const WIDEST: usize = 64;

#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    Fails,
    Passes,
    /// No answer came.
    Unknown,
}

/// Judges requests in order, up to the first that fails. To give no verdict at all ends the shrinking.
pub type Predicate<'a> = &'a mut dyn FnMut(&[Request]) -> Vec<Verdict>;

/// Less is better: the length, the options, the numbers in it, and then how odd its characters are.
pub fn size(request: &Request) -> (usize, u64, u64, usize) {
    let weight = |value: &OptionValue| match value {
        OptionValue::Boolean(flag) => u64::from(*flag),
        OptionValue::Integer(number) => number.unsigned_abs(),
        OptionValue::String(text) => text.len() as u64,
    };
    let options = request.options.values().values().map(weight).fold(0, u64::saturating_add);
    let number = |digits: &[u8]| {
        digits.iter().fold(0, |sum: u64, digit| sum.saturating_mul(10).saturating_add((digit - b'0').into()))
    };
    let numbers = request.input.split(|byte| !byte.is_ascii_digit()).map(number).fold(0, u64::saturating_add);
    (request.input.len(), options, numbers, text::oddness(&request.input))
}

pub struct Shrinker<'a> {
    contract: &'a Contract<'a>,
    api: &'a Api,
    /// Keys that the oracle knows, to put in place of longer ones.
    short_keys: &'a [Vec<u8>],
    predicate: Predicate<'a>,
    passing: HashSet<u64>,
    has_ended: bool,
}

impl<'a> Shrinker<'a> {
    pub fn new(
        contract: &'a Contract<'a>,
        api: &'a Api,
        short_keys: &'a [Vec<u8>],
        predicate: Predicate<'a>,
    ) -> Self {
        Self { contract, api, short_keys, predicate, passing: HashSet::default(), has_ended: false }
    }

    /// The least request that can be reached from this one through requests that fail.
    pub fn shrink(mut self, request: &Request) -> Request {
        let (defaults, keys, mut best) = (self.contract.defaults, self.short_keys, request.clone());
        let api = self.api;
        loop {
            let before = best.clone();
            self.sweep(&mut best, &|input, passed| {
                Box::new(options::plainer(defaults, input).into_iter().skip(passed))
            });
            self.sweep(&mut best, &|input, passed| {
                Box::new(values::fewer_steps(input).into_iter().skip(passed))
            });
            self.sweep(&mut best, &|input, passed| {
                Box::new(arguments::by_position(api, input).into_iter().skip(passed))
            });
            self.sweep(&mut best, &values::simpler_values);
            for pass in text::PASSES {
                self.sweep(&mut best, &|input, passed| {
                    values::simpler_texts(input, |text| pass(text, keys), passed)
                });
            }
            self.sweep(&mut best, &values::simpler_twins);
            // This takes many tries, so it waits until nothing else helps.
            if best == before {
                self.sweep(&mut best, &values::traded_integers);
            }
            if best == before {
                return best;
            }
        }
    }

    fn is_well_typed(&self, input: &Input) -> bool {
        self.api.allows(&input.body)
            && input.calls().is_none_or(|calls| arguments::are_complete(self.api, calls))
    }

    /// Goes once through what `propose` lists after a given number of them, taking up each input that does better.
    fn sweep(&mut self, best: &mut Request, propose: &dyn Fn(&Input, usize) -> Proposals) {
        let (contract, is_typed_json) = (self.contract, self.api.json.is_some());
        let Some(input) = Input::read(contract, best, is_typed_json) else { return };
        let must_fit = self.is_well_typed(&input);
        let (mut proposals, mut width) = (propose(&input, 0).zip(0..), 1);
        while !self.has_ended {
            let bar = size(best);
            let worth_trying = |(input, position): (Input, usize)| {
                let is_promising =
                    |new: &Request| size(new) < bar && !self.passing.contains(&hash_request(new));
                let request = input.request(contract).filter(is_promising)?;
                (!must_fit || self.is_well_typed(&input)).then_some((request, position))
            };
            let (batch, positions): (Vec<_>, Vec<_>) =
                proposals.by_ref().filter_map(worth_trying).take(width).unzip();
            if batch.is_empty() {
                break;
            }
            width = WIDEST.min(width * 2);
            let verdicts = (self.predicate)(&batch);
            self.has_ended = verdicts.is_empty();
            for ((request, position), verdict) in batch.into_iter().zip(positions).zip(verdicts) {
                match verdict {
                    Verdict::Passes => _ = self.passing.insert(hash_request(&request)),
                    Verdict::Unknown => {}
                    Verdict::Fails => {
                        *best = request;
                        let Some(input) = Input::read(contract, best, is_typed_json) else { return };
                        (proposals, width) = (propose(&input, position).zip(position..), 2);
                    }
                }
            }
        }
    }
}
