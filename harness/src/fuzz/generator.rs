//! Makes the inputs of a round: seeds not yet tried, then edits that are new and worth their size.

use fastrand::Rng;
use serde::de::IgnoredAny;
use tribunal_bridge::{Encoding, Request};

use super::dictionary::MAX_LENGTH;
use super::edit::Editor;
use super::pool::Pool;
use super::{Stock, hash};

/// How many inputs are remembered, so as not to be made again.
const MEMORY: usize = 1 << 18;
/// An input is large from this many usual lengths on. Each tier of them ends at 4 times its start.
const LARGE: usize = 8;
/// For each input made, each tier earns this part of a usual length to spend on inputs of its own.
const INCOME: usize = 8;
/// After this many edits that will not do, one is taken that has been made before.
const TRIES: usize = 16;

pub struct Round {
    pub requests: Vec<Request>,
    /// The places in the stock of the seeds that the round starts with.
    pub seeds: std::ops::Range<usize>,
}

pub struct Generator<'a> {
    stock: &'a Stock<'a>,
    rng: Rng,
    seeds_tried: usize,
    made: usize,
    recent: Vec<u32>,
    /// For each tier, how many inputs must have been made before it has paid for its last.
    paid_at: [usize; 8],
}

impl<'a> Generator<'a> {
    pub fn new(stock: &'a Stock<'a>, seed: u64) -> Self {
        let rng = Rng::with_seed(hash(seed));
        Self { stock, rng, seeds_tried: 0, made: 0, recent: vec![0; MEMORY], paid_at: [0; _] }
    }

    /// Seeds fill half a round at most, so that a slow or short run does more than repeat them.
    pub fn round(&mut self, size: usize, pool: &Pool) -> Round {
        let seeds = self.seeds_tried..self.stock.seeds.len().min(self.seeds_tried + size.div_ceil(2));
        self.seeds_tried = seeds.end;
        let mut requests = Vec::with_capacity(size);
        requests.extend(self.stock.seeds[seeds.clone()].iter().map(|case| case.request.clone()));
        requests.resize_with(size, || self.next(pool));
        Round { requests, seeds }
    }

    fn next(&mut self, pool: &Pool) -> Request {
        self.made += 1;
        let is_open = |tier: &usize| self.paid_at[*tier] <= self.made;
        let widest =
            (0..self.paid_at.len()).rev().filter(is_open).find(|tier| self.start(*tier) < MAX_LENGTH);
        let room = self.start(widest.map_or(0, |tier| tier + 1)).min(MAX_LENGTH);
        for tries in 0.. {
            let request = Editor::new(self.stock, pool, &mut self.rng, room).edit();
            let length = request.input.len();
            let tier = (0..self.paid_at.len()).rev().find(|tier| length >= self.start(*tier));
            if tier.is_some_and(|tier| self.paid_at[tier] > self.made) {
                continue;
            } else if tries < TRIES && !(self.suits_adapter(&request.input) && self.is_new(&request)) {
                continue;
            } else if let Some(tier) = tier {
                self.paid_at[tier] = self.made + length * INCOME / self.stock.usual_length;
            }
            return request;
        }
        unreachable!("the range has no end")
    }

    fn start(&self, tier: usize) -> usize {
        (self.stock.usual_length * LARGE) << (2 * tier)
    }

    /// Few inputs are let through that the suite's `io` cannot decode, since they are likely passed over.
    fn suits_adapter(&mut self, input: &[u8]) -> bool {
        let is_text = || str::from_utf8(input).is_ok();
        let is_decodable = match self.stock.suite.config.io.input {
            Encoding::Bytes => true,
            Encoding::Text => is_text(),
            Encoding::Json => is_text() && serde_json::from_slice::<IgnoredAny>(input).is_ok(),
        };
        is_decodable || self.rng.u8(..8) == 0
    }

    fn is_new(&mut self, request: &Request) -> bool {
        let sum = hash((&request.input, request.options.json()));
        let tag = (sum >> 32) as u32;
        std::mem::replace(&mut self.recent[sum as usize % MEMORY], tag) != tag
    }
}
