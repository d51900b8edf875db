//! Makes a request as short and plain as it can be while it still shows a disagreement.

use std::time::Instant;

use foldhash::HashSet;
use tribunal_bridge::{OptionValue, Options, Request};

use super::cuts::{self, PASSES};
use super::executor::{Execution, Executor, Limits, kills};
use super::findings::Finding;
use super::{SeedCorpus, hash};

/// The most tries for one request, and the most bytes in them all.
const MAX_TRIES: usize = 8000;
const MAX_BYTES: usize = 96 << 20;
/// The most tries that are made at once, in case the first ones fail.
const WIDEST: usize = 64;

pub struct Shrinker<'a> {
    corpus: &'a SeedCorpus<'a>,
    executor: &'a Executor<'a>,
    limits: Limits,
    /// The requests that were found not to differ.
    useless: HashSet<u64>,
    pub tries: usize,
    bytes: usize,
}

/// Less is better.
pub fn size(corpus: &SeedCorpus<'_>, request: &Request) -> (usize, usize, u64, usize) {
    let chosen = || request.options.differing_from(&corpus.defaults);
    let weight = |(_, value): (_, &OptionValue)| match value {
        OptionValue::Boolean(_) => 0,
        OptionValue::Integer(number) => number.unsigned_abs(),
        OptionValue::String(text) => text.len() as u64,
    };
    let weights = chosen().map(weight).fold(0, u64::saturating_add);
    (request.input.len(), chosen().count(), weights, cuts::oddness(&request.input))
}

type Test<'t> = &'t dyn Fn(&Finding) -> bool;

impl<'a> Shrinker<'a> {
    pub fn new(corpus: &'a SeedCorpus<'a>, executor: &'a Executor<'a>, limits: Limits) -> Self {
        Self { corpus, executor, limits, useless: HashSet::default(), tries: 0, bytes: 0 }
    }

    /// The least finding that can be reached from `best` through findings that pass `is_wanted`.
    pub fn shrink(&mut self, mut best: Finding, is_wanted: Test<'_>) -> Finding {
        // Those that differ in a way that is not wanted here.
        let mut unwanted = HashSet::default();
        let defaults = &self.corpus.defaults;
        loop {
            let before = best.request.clone();
            self.sweep(&mut best, is_wanted, &mut unwanted, &|request, passed| {
                Box::new(plainer_options(defaults, request).into_iter().skip(passed))
            });
            for pass in PASSES {
                self.sweep(&mut best, is_wanted, &mut unwanted, &|request, passed| {
                    let Request { input, options } = request.clone();
                    let apply = move |cut| Request::new(cuts::apply(&input, &cut), options.clone());
                    Box::new(
                        pass(&request.input, &self.corpus.dictionary.short_keys)
                            .into_iter()
                            .skip(passed)
                            .map(apply),
                    )
                });
            }
            if best.request == before {
                best.is_shrunk = !self.must_stop();
                return best;
            }
        }
    }

    fn must_stop(&self) -> bool {
        self.tries >= MAX_TRIES
            || self.bytes >= MAX_BYTES
            || self.executor.plan.cancel.is_requested()
            || self.executor.has_failed()
            || self.limits.deadline.is_some_and(|deadline| Instant::now() > deadline)
    }

    /// Goes once through what `propose` lists after a given place, taking up each request that does better.
    fn sweep(
        &mut self,
        best: &mut Finding,
        is_wanted: Test<'_>,
        unwanted: &mut HashSet<u64>,
        propose: &dyn Fn(&Request, usize) -> Box<dyn Iterator<Item = Request>>,
    ) {
        // A try that ends in a dead process is dear, and the first of them makes the others needless.
        let widest = if best.answers.both().into_iter().any(kills) { 1 } else { WIDEST };
        let (mut passed, mut width) = (0, 1);
        let mut proposals = propose(&best.request, passed).zip(passed..);
        while !self.must_stop() {
            let bar = size(self.corpus, &best.request);
            let is_worth_trying = |(request, _): &(Request, usize)| {
                let sum = hash(request);
                size(self.corpus, request) < bar
                    && !self.useless.contains(&sum)
                    && !unwanted.contains(&sum)
                    && self.corpus.admits(&request.input)
            };
            let (batch, places): (Vec<_>, Vec<_>) =
                proposals.by_ref().filter(is_worth_trying).take(width).unzip();
            if batch.is_empty() {
                break;
            }
            self.tries += batch.len();
            self.bytes += batch.iter().map(|request| request.input.len()).sum::<usize>();
            width = widest.min(width * 2);
            let executions = self.executor.execute(&batch, self.limits, |_, _| ());
            for ((request, place), execution) in batch.into_iter().zip(places).zip(executions) {
                let Some((execution, ())) = execution else { break };
                let sum = hash(&request);
                let Execution::Differs(answers) = execution else {
                    self.useless.insert(sum);
                    continue;
                };
                let finding = Finding::new(self.corpus, request, *answers);
                if is_wanted(&finding) {
                    (*best, passed, width) = (finding, place, widest.min(2));
                    proposals = propose(&best.request, passed).zip(passed..);
                    break;
                }
                unwanted.insert(sum);
            }
        }
    }
}

/// Each option at its default, then at lesser values. A lesser number is also tried with less input, since
/// a width or a limit may matter only in proportion to it.
fn plainer_options(defaults: &Options, request: &Request) -> Vec<Request> {
    let mut requests = Vec::new();
    for (name, value) in request.options.values() {
        let with = |value| request.options.with(name, value);
        let mut options = vec![with(defaults.values()[name].clone())];
        match value {
            OptionValue::Boolean(_) => {}
            OptionValue::Integer(number) => {
                let lesser = [0, 1, 2, 3, 4, number / 2, number - number.signum()];
                for (lesser, less) in lesser.map(|it| (it, number.abs_diff(it) as usize)) {
                    options.push(with(OptionValue::Integer(lesser)));
                    let starts = (0..=request.input.len().saturating_sub(less)).take(32);
                    for start in starts.filter(|_| lesser < *number && less <= request.input.len()) {
                        let input = cuts::apply(&request.input, &vec![(start..start + less, Vec::new())]);
                        requests.push(Request::new(input, with(OptionValue::Integer(lesser))));
                    }
                }
            }
            OptionValue::String(text) => {
                let shorter = ["", "a", &text[..text.floor_char_boundary(text.len() / 2)]];
                options.extend(shorter.map(|text| with(OptionValue::String(text.to_owned()))));
            }
        }
        requests.splice(..0, options.into_iter().map(|options| Request::new(request.input.clone(), options)));
    }
    requests
}
