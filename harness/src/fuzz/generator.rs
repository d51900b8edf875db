//! Makes the inputs of a round: seeds not yet tried, then edits that are new and worth their size.

use fastrand::Rng;

use tribunal_bridge::{Encoding, Request};

use super::budget::Budget;
use super::edit::Editor;
use super::outline::json_values;
use super::pool::Pool;
use super::{SeedCorpus, hash};

/// How many inputs are remembered, so as not to be made again.
const MEMORY: usize = 1 << 18;
/// After this many edits that will not do, one is taken that has been made before.
const TRIES: usize = 16;
/// A round ends short once its inputs hold this much.
const ROUND_BYTES: usize = 16 << 20;
const VAST: usize = 32 << 10;

pub struct Round {
    pub requests: Vec<Request>,
    /// The indices in the corpus of the seeds that the round starts with.
    pub seeds: std::ops::Range<usize>,
}

pub struct Generator<'a> {
    corpus: &'a SeedCorpus<'a>,
    rng: Rng,
    seeds_tried: usize,
    recent: Vec<u32>,
    budget: Budget,
}

impl<'a> Generator<'a> {
    pub fn new(corpus: &'a SeedCorpus<'a>, seed: u64) -> Self {
        let rng = Rng::with_seed(hash(seed));
        Self {
            corpus,
            rng,
            seeds_tried: 0,
            recent: vec![0; MEMORY],
            budget: Budget::new(corpus.usual_length),
        }
    }

    /// Seeds fill half a round at most, so that a slow or short run does more than repeat them.
    pub fn round(&mut self, size: usize, pool: &Pool) -> Round {
        let seeds = self.seeds_tried..self.corpus.seeds.len().min(self.seeds_tried + size.div_ceil(2));
        self.seeds_tried = seeds.end;
        let mut requests = Vec::with_capacity(size);
        requests.extend(self.corpus.seeds[seeds.clone()].iter().map(|seed| seed.request.clone()));
        let mut bytes = 0;
        while requests.len() < size && bytes < ROUND_BYTES {
            requests.push(self.next(pool));
            bytes += requests[requests.len() - 1].input.len();
        }
        Round { requests, seeds }
    }

    fn next(&mut self, pool: &Pool) -> Request {
        self.budget.earn();
        let mut tries = 0;
        loop {
            let (request, is_aimed) = Editor::new(self.corpus, pool, &mut self.rng, &self.budget).edit();
            if !self.corpus.admits(&request.input) {
                continue;
            }
            let length = request.input.len();
            // A vast limit is most often on the whole input, and few tries at it can be afforded.
            let is_whole = || self.corpus.dictionary.limits.iter().any(|limit| limit.abs_diff(length) <= 1);
            let is_aimed = is_aimed && (length < VAST || is_whole() || self.rng.u8(..8) == 0);
            tries += 1;
            let is_good = tries > TRIES || (self.suits_adapter(&request.input) && self.is_new(&request));
            if is_good && self.budget.spend(length, is_aimed) {
                return request;
            }
        }
    }

    /// Few inputs are let through that the suite's `io` cannot decode, since they are likely passed over.
    fn suits_adapter(&mut self, input: &[u8]) -> bool {
        let is_decodable = match self.corpus.codec.io.input {
            Encoding::Bytes | Encoding::Values => true,
            Encoding::Text => str::from_utf8(input).is_ok(),
            Encoding::Json => json_values(input) == Some(1),
        };
        is_decodable || self.rng.u8(..8) == 0
    }

    fn is_new(&mut self, request: &Request) -> bool {
        let sum = hash((&request.input, request.options.json()));
        let tag = (sum >> 32) as u32;
        std::mem::replace(&mut self.recent[sum as usize % MEMORY], tag) != tag
    }
}
