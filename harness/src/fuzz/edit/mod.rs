//! Derives one request from another by a few random edits.

mod bytes;
mod material;
mod options;
mod strings;
mod structure;
mod text;

use std::ops::Range;

use fastrand::Rng;
use tribunal_bridge::{Encoding, Options, Request};

use super::budget::Budget;
use super::dictionary::MAX_LENGTH;
use super::outline::{Node, json_values, outline};
use super::pool::Pool;
use super::{SeedCorpus, pick};

const MAX_TRIES: usize = 64;

/// An edit and its weight. It gives `None` if the input has no place for it.
type Edit = (u8, fn(&mut Editor<'_>) -> Option<()>);

pub struct Editor<'a> {
    corpus: &'a SeedCorpus<'a>,
    pool: &'a Pool,
    rng: &'a mut Rng,
    budget: &'a Budget,
    data: Vec<u8>,
    options: Options,
    is_json: bool,
    /// Where the last edit was, or what the input was kept for.
    /// Many mistakes need two things in one place, such as a length and a blank.
    focus: Option<usize>,
    /// Whether the next edit must be at the focus, if it can.
    is_intent: bool,
    /// The greatest length that an edit chose, and whether it is at a limit that the oracle names.
    aim: (usize, bool),
}

impl<'a> Editor<'a> {
    pub fn new(corpus: &'a SeedCorpus<'a>, pool: &'a Pool, rng: &'a mut Rng, budget: &'a Budget) -> Self {
        let (parent, focus) = pool.choose(corpus, rng);
        let (data, options) = (parent.input.to_vec(), parent.options.clone());
        let is_json = corpus.codec.io.input == Encoding::Json
            || matches!(data.trim_ascii(), [b'{', .., b'}'] | [b'[', .., b']'] | [b'{', b'"', ..]);
        Self { corpus, pool, rng, budget, data, options, is_json, focus, is_intent: false, aim: (0, false) }
    }

    /// Also says whether the request owes its size to a limit that the oracle names.
    pub fn edit(mut self) -> (Request, bool) {
        if self.is_json && self.chance(10) && self.cross().is_some() {
            return (Request::new(self.data, self.options), false);
        }
        let is_binary = !self.is_json && str::from_utf8(&self.data).is_err() || self.data.contains(&0);
        // Of 16: structure, strings and text. The rest are edits of bytes.
        let shares = match (self.is_json, is_binary) {
            (true, _) => [7, 12, 15],
            (false, false) => [2, 3, 15],
            (false, true) => [1, 1, 6],
        };
        let mut edits_left = *pick(self.rng, &[1, 1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 4, 6]);
        // Broken JSON gets no further than the parser, so most inputs stay whole: one value, or lines of them.
        let values = (self.is_json && self.chance(60)).then(|| json_values(&self.data)).flatten();
        let most_values =
            values.map(|count| if count > 1 || self.corpus.has_json_lines { usize::MAX } else { 1 });
        if self.chance(25) && self.vary_options().is_some() && self.chance(20) {
            edits_left = 0;
        }
        let is_at_word = self
            .focus
            .is_some_and(|at| self.data[..at].ends_with(b"\"") && self.data[at].is_ascii_alphabetic());
        if self.is_json && is_at_word && edits_left > 0 && self.chance(30) {
            self.is_intent = true;
            edits_left -= i32::from(self.one_of(structure::AT_A_KEY).is_some());
            self.is_intent = false;
        }
        // The bound is for an input that few edits suit, such as `0` that must stay JSON.
        for _ in 0..MAX_TRIES {
            if edits_left == 0 {
                break;
            }
            let draw = self.rng.u8(..16);
            let table = [structure::EDITS, strings::EDITS, text::EDITS, bytes::EDITS];
            let edits = table[shares.partition_point(|share| *share <= draw)];
            let before = most_values.map(|most| (most, self.data.clone(), self.focus, self.aim));
            let is_done = self.one_of(edits).is_some();
            match before.filter(|(most, ..)| json_values(&self.data).is_none_or(|count| count > *most)) {
                Some((_, data, focus, aim)) => (self.data, self.focus, self.aim) = (data, focus, aim),
                None => edits_left -= i32::from(is_done),
            }
        }
        (Request::new(self.data, self.options), self.aim.1)
    }

    /// Starts afresh from two inputs that end differently. With both their faults, the order of checks shows.
    fn cross(&mut self) -> Option<()> {
        let [host, donor] = [self.pool.of_any_family(self.rng)?, self.pool.of_any_family(self.rng)?];
        let options = if host.options == self.corpus.defaults { donor } else { host }.options.clone();
        (self.data, self.options, self.focus) = (host.input.to_vec(), options, None);
        structure::graft_from(self, &donor.input)
    }

    fn one_of(&mut self, edits: &[Edit]) -> Option<()> {
        let mut draw = self.rng.u8(..edits.iter().map(|(weight, _)| weight).sum::<u8>());
        let is_drawn = |(weight, _): &&Edit| draw.checked_sub(*weight).map(|rest| draw = rest).is_none();
        edits.iter().find(is_drawn)?.1(self)
    }

    fn chance(&mut self, percent: u8) -> bool {
        self.rng.u8(..100) < percent
    }

    fn replace(&mut self, range: Range<usize>, with: impl AsRef<[u8]>) -> Option<()> {
        let with = with.as_ref();
        (with.len() <= range.len() + MAX_LENGTH).then(|| {
            self.focus = Some(range.start + with.len().min(1));
            self.data = [&self.data[..range.start], with, &self.data[range.end..]].concat();
        })
    }

    fn insert(&mut self, at: usize, text: impl AsRef<[u8]>) -> Option<()> {
        self.replace(at..at, text)
    }

    /// One of the nodes that are wanted: often the innermost at the focus.
    fn node_in(&mut self, nodes: &[Node], is_wanted: impl Fn(&Node) -> bool) -> Option<Node> {
        let wanted = || nodes.iter().filter(|node| is_wanted(node));
        let focus = self.focus.filter(|_| self.is_intent || self.chance(50));
        let near = focus.and_then(|at| wanted().rfind(|node| node.member().contains(&at)));
        near.or_else(|| wanted().nth(self.rng.usize(..wanted().count().max(1)))).cloned()
    }

    fn node(&mut self, is_wanted: impl Fn(&Node) -> bool) -> Option<Node> {
        self.node_in(&outline(&self.data), is_wanted)
    }

    /// A place between characters: often an end, or near the focus.
    fn place(&mut self) -> usize {
        let length = self.data.len();
        let mut at = match (self.rng.u8(..10), self.focus) {
            (0, _) => 0,
            (1, _) => length,
            (2..5, Some(focus)) => (focus + self.rng.usize(..4)).saturating_sub(1).min(length),
            _ => self.rng.usize(..=length),
        };
        let is_inside = |at: usize| self.data.get(at).is_some_and(|byte| byte & 0xc0 == 0x80);
        for _ in 0..3 {
            at -= usize::from(at > 0 && is_inside(at));
        }
        at
    }

    /// A stretch of a text of this length, more often short than long.
    fn stretch(&mut self, length: usize) -> Range<usize> {
        let start = self.rng.usize(..length.max(1));
        let most = *pick(self.rng, &[1, 2, 4, 16, length.max(1)]);
        start..length.min(start + self.rng.usize(1..=most))
    }

    /// Another input to take parts from, or now and then a frozen answer.
    fn donor(&mut self) -> &'a [u8] {
        let answer = pick(self.rng, &self.corpus.seeds).output();
        let answer = answer.filter(|answer| answer.len() <= 4 * self.corpus.usual_length && self.chance(10));
        answer.unwrap_or_else(|| {
            let (donor, _) = self.pool.choose(self.corpus, self.rng);
            // Its parts may mean something only under its options.
            if self.options == self.corpus.defaults && self.rng.bool() {
                self.options = donor.options.clone();
            }
            &donor.input
        })
    }
}
