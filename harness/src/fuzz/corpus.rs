//! What inputs are made from: seeds, and a dictionary.

use tribunal_bridge::{Options, Outcome, Request};

use super::behaviour::Vocabulary;
use super::dictionary::{Dictionary, Sources};
use super::outline::{json_values, lines};
use crate::codec::{Codec, Names};
use crate::judge::Judge;

/// Of more seeds than this, an even sample is taken.
const MAX_SEEDS: usize = 4096;

/// An input to start from.
#[derive(Clone, Copy)]
pub struct Seed<'a> {
    pub request: &'a Request,
    /// The id of its case and the answer that the oracle must give, if it has one.
    pub frozen: Option<(&'a str, &'a Outcome)>,
}

impl Seed<'_> {
    pub(super) fn output(&self) -> Option<&[u8]> {
        self.frozen.and_then(|(_, answer)| answer.output())
    }
}

/// All that a search knows of a contract.
pub struct SeedCorpus<'a> {
    pub(super) codec: Codec,
    /// What the seeds call, if they are calls.
    names: Names,
    /// Every option, at its default.
    pub(super) defaults: Options,
    pub(super) judge: Judge,
    /// Never empty.
    pub(super) seeds: Vec<Seed<'a>>,
    pub(super) dictionary: Dictionary,
    pub(super) vocabulary: Vocabulary,
    /// The length of an ordinary input, against which others count as large.
    pub(super) usual_length: usize,
    /// Whether the seeds look like JSON Lines.
    pub(super) has_json_lines: bool,
}

impl<'a> SeedCorpus<'a> {
    /// There must be one seed at least.
    pub fn new(mut sources: Sources<'a>, codec: Codec, defaults: Options, judge: Judge) -> Self {
        sources.seeds =
            sources.seeds.iter().copied().step_by(sources.seeds.len().div_ceil(MAX_SEEDS)).collect();
        let inputs = || sources.seeds.iter().map(|seed| &seed.request.input[..]);
        let mut lengths: Vec<_> = inputs().map(<[u8]>::len).collect();
        lengths.sort_unstable();
        let is_lines = |input: &&[u8]| {
            json_values(input) == Some(lines(input).len())
                && (input.ends_with(b"\n") || lines(input).len() > 1)
        };
        Self {
            names: Names::of(
                inputs().filter(|_| codec.takes_calls()).filter_map(|input| codec.read_calls(input).ok()),
            ),
            codec,
            defaults,
            judge,
            has_json_lines: inputs().filter(is_lines).count() * 4 >= lengths.len(),
            dictionary: Dictionary::new(&sources),
            vocabulary: Vocabulary::new(&sources),
            usual_length: lengths[lengths.len() / 2].max(64),
            seeds: sources.seeds,
        }
    }

    /// Whether an input may be tried at all. A call must be valid, and name only what some seed does: a module's
    /// other functions may well delete files.
    pub fn admits(&self, input: &[u8]) -> bool {
        !self.codec.takes_calls() || self.codec.read_calls(input).is_ok_and(|calls| self.names.cover(&calls))
    }
}
