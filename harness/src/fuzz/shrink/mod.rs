//! Makes a request as short and plain as it can be while it still shows the same disagreement.

mod options;
mod text;
mod values;

use foldhash::HashSet;
use tribunal_bridge::{OptionValue, Request};

use super::executor::kills;
use super::hash_request;
use super::hints::fits;
use super::input::{Body, Input};
use super::triage::{Finding, Workbench};
use super::watch::Limits;

/// The most tries for one request, and the most bytes in them all.
const MAX_TRIES: usize = 8000;
const MAX_BYTES: usize = 96 << 20;
/// The most tries that are made at once, in case the first ones fail.
const WIDEST: usize = 64;

/// Some simpler inputs, the boldest first.
type Proposals = Box<dyn Iterator<Item = Input>>;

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
    bench: Workbench<'a>,
    limits: Limits,
    is_wanted: &'a dyn Fn(&Finding) -> bool,
    /// The requests that were tried in vain.
    useless: HashSet<u64>,
    pub tries: usize,
    bytes: usize,
    has_unanswered_try: bool,
}

impl<'a> Shrinker<'a> {
    pub fn new(bench: Workbench<'a>, limits: Limits, is_wanted: &'a dyn Fn(&Finding) -> bool) -> Self {
        Self {
            bench,
            limits,
            is_wanted,
            useless: HashSet::default(),
            tries: 0,
            bytes: 0,
            has_unanswered_try: false,
        }
    }

    /// The least finding that can be reached from `best` through findings that are wanted.
    pub fn shrink(&mut self, mut best: Finding) -> Finding {
        let (defaults, keys) = (self.bench.contract.defaults, &self.bench.dictionary.short_keys);
        loop {
            let before = best.request.clone();
            self.sweep(&mut best, &|input, passed| {
                Box::new(options::plainer(defaults, input).into_iter().skip(passed))
            });
            self.sweep(&mut best, &|input, passed| {
                Box::new(values::fewer_steps(input).into_iter().skip(passed))
            });
            self.sweep(&mut best, &values::simpler_values);
            for pass in text::PASSES {
                self.sweep(&mut best, &|input, passed| {
                    values::simpler_texts(input, |text| pass(text, keys), passed)
                });
            }
            self.sweep(&mut best, &values::simpler_twins);
            // This takes many tries, so it waits until nothing else helps.
            if best.request == before {
                self.sweep(&mut best, &values::traded_integers);
            }
            if best.request == before {
                best.is_shrunk = !self.must_stop() && (best.hangs() || !self.has_unanswered_try);
                return best;
            }
        }
    }

    fn must_stop(&self) -> bool {
        let executor = self.bench.executor;
        self.tries >= MAX_TRIES
            || self.bytes >= MAX_BYTES
            || executor.plan.cancel.is_requested()
            || executor.has_failed()
            || self.limits.is_late()
    }

    fn is_well_typed(&self, input: &Input) -> bool {
        match &input.body {
            Body::Raw(_) => true,
            Body::Json(value) => self.bench.api.json.as_ref().is_none_or(|hint| fits(value, hint)),
            Body::Calls(calls) => self.bench.api.is_well_typed(calls),
        }
    }

    /// Goes once through what `propose` lists after a given number of them, taking up each input that does better.
    fn sweep(&mut self, best: &mut Finding, propose: &dyn Fn(&Input, usize) -> Proposals) {
        let Workbench { contract, api, executor, .. } = self.bench;
        let read = |finding: &Finding| Input::read(contract, &finding.request, api.json.is_some());
        let Some(input) = read(best) else { return };
        let must_fit = self.is_well_typed(&input);
        // A try that ends in a dead process is dear, and the first of them makes the others needless.
        let widest = if best.answers.both().into_iter().any(kills) { 1 } else { WIDEST };
        let (mut proposals, mut width) = (propose(&input, 0).zip(0..), 1);
        while !self.must_stop() {
            let bar = size(&best.request);
            let worth_trying = |(input, position): (Input, usize)| {
                let request = input
                    .request(contract)
                    .filter(|it| size(it) < bar && !self.useless.contains(&hash_request(it)))?;
                (!must_fit || self.is_well_typed(&input)).then_some((request, position))
            };
            let (batch, positions): (Vec<_>, Vec<_>) =
                proposals.by_ref().filter_map(worth_trying).take(width).unzip();
            if batch.is_empty() {
                break;
            }
            self.tries += batch.len();
            self.bytes += batch.iter().map(|request| request.input.len()).sum::<usize>();
            width = widest.min(width * 2);
            let executions = executor.execute(&batch, self.limits);
            for ((request, position), execution) in batch.into_iter().zip(positions).zip(executions) {
                let Some(execution) = execution else {
                    self.has_unanswered_try = true;
                    break;
                };
                let sum = hash_request(&request);
                let finding = execution
                    .into_difference()
                    .map(|answers| self.bench.finding(request, answers, best.found_at));
                match finding.filter(self.is_wanted).and_then(|finding| Some((read(&finding)?, finding))) {
                    Some((input, finding)) => {
                        (*best, proposals, width) =
                            (finding, propose(&input, position).zip(position..), widest.min(2));
                        break;
                    }
                    None => _ = self.useless.insert(sum),
                }
            }
        }
    }
}
