//! Derives one input from another by a few random edits.

mod aim;
mod bytes;
mod growth;
mod json;
mod json_strings;
mod lines;
mod material;
mod numbers;
mod objects;
mod operands;
mod options;
mod receive;
mod recipes;
mod regex;
mod relations;
mod slots;
mod steps;
mod text;
mod values;

use std::ops::Range;

use fastrand::Rng;
pub use growth::{length_of, varied};
pub use slots::{Slot, at, slots};
use tribunal_bridge::Options;
use tribunal_bridge::probe::Study;

pub use self::numbers::is_vast;
use super::api::Api;
use super::budget::Budget;
use super::contract::Contract;
use super::dictionary::{Dictionary, MAX_LENGTH};
use super::input::{Body, Input};
use super::outline::{Node, outline};
use super::queue::{Entry, Queue};
use super::random::pick;
use crate::codec::edits::character_start;
use crate::codec::json::count_values;

/// How often an edit is drawn again, for an input that few edits suit.
const MAX_TRIES: usize = 16;
/// How many edits are made at once.
const STACKS: [usize; 10] = [1, 1, 1, 1, 1, 2, 2, 2, 3, 4];

/// How many inputs in a hundred have one argument made nearly like another, where two are of a kind.
const RELATED: u8 = 10;

/// An edit of a text, and its weight. It gives `None` if the text has no place for it.
type Edit = (u8, fn(&mut Editor<'_>) -> Option<()>);

/// What edits draw on.
#[derive(Clone, Copy)]
pub struct Sources<'a> {
    pub contract: &'a Contract<'a>,
    pub api: &'a Api,
    pub dictionary: &'a Dictionary,
    pub queue: &'a Queue,
    pub budget: &'a Budget,
    pub allows_vast_numbers: bool,
}

pub struct Edited {
    pub input: Input,
    /// Where in a text the last edit was.
    pub focus: Option<usize>,
    /// Whether it owes its size to a limit that the oracle names.
    pub is_aimed: bool,
}

pub struct Editor<'a> {
    sources: Sources<'a>,
    /// With none, an input is made from nothing.
    parent: Option<&'a Entry>,
    rng: &'a mut Rng,
    options: Options,
    /// The text that is being edited: the whole input, or one string in it.
    data: Vec<u8>,
    /// Whether it must stay UTF-8.
    is_text: bool,
    /// Whether it looks like JSON.
    is_json: bool,
    /// Where the last edit was. Many mistakes need two things in one place, such as a length and a blank.
    focus: Option<usize>,
    /// Whether the next edit must be at the focus, if it can.
    is_intent: bool,
    /// The greatest length that an edit chose, and whether it is at a limit that the oracle names.
    aim: (usize, bool),
}

impl<'a> Editor<'a> {
    pub fn new(sources: Sources<'a>, parent: Option<&'a Entry>, rng: &'a mut Rng) -> Self {
        let options = parent.map_or(sources.contract.defaults, |parent| &parent.input.options).clone();
        let focus = parent.and_then(|parent| parent.focus);
        Self {
            sources,
            parent,
            rng,
            options,
            data: Vec::new(),
            is_text: false,
            is_json: false,
            focus,
            is_intent: false,
            aim: (0, false),
        }
    }

    /// `None` if the edits led to an input of the wrong type.
    pub fn edit(mut self) -> Option<Edited> {
        let mut body = self.parent.map(|parent| parent.input.body.clone()).or_else(|| self.fresh_body())?;
        let has_varied_options = self.chance(25) && self.vary_options().is_some();
        let count = if has_varied_options && self.chance(20) { 0 } else { *pick(self.rng, &STACKS) };
        let is_related =
            !matches!(body, Body::Raw(_)) && self.chance(RELATED) && self.relate_any(&mut body).is_some();
        let (api, count) = (self.sources.api, count.saturating_sub(is_related.into()));
        match &mut body {
            Body::Raw(bytes) => {
                let is_text = self.sources.contract.codec.io.takes_unicode();
                *bytes = self.edit_text(std::mem::take(bytes), is_text, count);
            }
            Body::Json(value) => {
                let hint = api.json.as_ref()?;
                (0..count).for_each(|_| {
                    _ = self.substitute_among(vec![value]).or_else(|| self.edit_value(value, hint))
                });
            }
            Body::Calls(calls) => (0..count).for_each(|_| _ = self.edit_calls(calls)),
        }
        self.finish(body)
    }

    /// `None` if a search may not make this body up.
    fn finish(self, body: Body) -> Option<Edited> {
        self.sources.api.allows(&body).then_some(Edited {
            input: Input { body, options: self.options },
            focus: self.focus,
            is_aimed: self.aim.1,
        })
    }

    fn fresh_body(&mut self) -> Option<Body> {
        let io = self.sources.contract.codec.io;
        Some(match &self.sources.api.json {
            _ if io.takes_calls() => Body::Calls(self.fresh_calls()?),
            Some(hint) => Body::Json(self.fresh(hint, 0)?),
            None if io.takes_json() => Body::Raw(self.value(b"", 2)),
            None => Body::Raw(self.piece()),
        })
    }

    /// The text after `count` edits.
    fn edit_text(&mut self, text: Vec<u8>, is_text: bool, count: usize) -> Vec<u8> {
        let must_be_json = self.sources.contract.codec.io.takes_json() && self.sources.api.json.is_none();
        self.is_json = must_be_json || looks_like_json(&text);
        (self.focus, self.data, self.is_text) = (self.focus.filter(|at| *at < text.len()), text, is_text);
        // Broken JSON gets no further than the parser, so most of it stays whole: one value, or lines of them.
        let stays_json =
            self.is_json && (must_be_json || self.chance(65)) && count_values(&self.data).is_some();
        let (mut left, old) = (count, self.data.clone());
        for _ in 0..count * MAX_TRIES {
            let before = (self.data.clone(), self.focus, self.aim);
            let is_done = self.edit_text_once().is_some() && self.data != before.0;
            if is_done
                && (!is_text || str::from_utf8(&self.data).is_ok())
                && (!stays_json || count_values(&self.data).is_some())
            {
                left -= 1;
            } else {
                (self.data, self.focus, self.aim) = before;
            }
            if left == 0 {
                break;
            }
        }
        if !std::mem::take(&mut self.is_json) {
            self.keep_count(&old);
        }
        std::mem::take(&mut self.data)
    }

    fn edit_text_once(&mut self) -> Option<()> {
        let is_whole_input =
            matches!(self.parent, Some(Entry { input: Input { body: Body::Raw(_), .. }, .. }));
        if is_whole_input && self.has_comparisons() && self.chance(20) {
            return self.substitute_in_text();
        } else if is_whole_input
            && self.is_json
            && self.sources.dictionary.has_constant(b"\n")
            && self.chance(12)
        {
            // The oracle may well read a value from each line.
            return self.one_of(lines::EDITS);
        } else if self.is_json && self.chance(80) {
            self.is_intent = self.focus.is_some() && self.chance(15);
            let table = if self.is_intent {
                json::AT_THE_FOCUS
            } else if self.chance(55) {
                json::EDITS
            } else {
                json_strings::EDITS
            };
            let result = self.one_of(table);
            self.is_intent = false;
            return result;
        }
        let is_binary = !self.is_text && (str::from_utf8(&self.data).is_err() || self.data.contains(&0));
        let share_of_bytes = if is_binary {
            55
        } else if self.is_text {
            0
        } else {
            5
        };
        let share_of_lines = if self.data.contains(&b'\n') { 18 } else { 3 };
        if self.chance(share_of_bytes) {
            self.one_of(bytes::EDITS)
        } else if self.chance(share_of_lines) {
            self.one_of(lines::EDITS)
        } else {
            self.edit_as_plain_text()
        }
    }

    fn edit_as_plain_text(&mut self) -> Option<()> {
        if !self.sources.dictionary.patterns.is_empty() && self.chance(15) {
            self.draw_from_regex()
        } else {
            self.one_of(text::EDITS)
        }
    }

    fn one_of(&mut self, edits: &[Edit]) -> Option<()> {
        let mut draw = self.rng.u8(..edits.iter().map(|(weight, _)| weight).sum::<u8>());
        let is_drawn = |(weight, _): &&Edit| draw.checked_sub(*weight).map(|rest| draw = rest).is_none();
        edits.iter().find(is_drawn)?.1(self)
    }

    fn chance(&mut self, percent: u8) -> bool {
        self.rng.u8(..100) < percent
    }

    fn study(&self) -> Option<&'a Study> {
        self.parent?.study.as_ref()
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
        let focus = self.focus.filter(|_| self.is_intent || self.chance(40));
        let near = focus.and_then(|at| wanted().rfind(|node| node.member().contains(&at)));
        near.or_else(|| wanted().nth(self.rng.usize(..wanted().count().max(1)))).cloned()
    }

    fn node(&mut self, is_wanted: impl Fn(&Node) -> bool) -> Option<Node> {
        self.node_in(&outline(&self.data), is_wanted)
    }

    /// A position between characters: now and then an end, or near the focus.
    fn position(&mut self) -> usize {
        let length = self.data.len();
        let at = match (self.rng.u8(..20), self.focus) {
            (0, _) => 0,
            (1, _) => length,
            (2..6, Some(focus)) => (focus + self.rng.usize(..4)).saturating_sub(1).min(length),
            _ => self.rng.usize(..=length),
        };
        character_start(&self.data, at)
    }

    /// A stretch of a text of this length, more often short than long.
    fn stretch(&mut self, length: usize) -> Range<usize> {
        let start = self.rng.usize(..length.max(1));
        let most = *pick(self.rng, &[1, 2, 4, 16, length.max(1)]);
        start..length.min(start + self.rng.usize(1..=most))
    }

    /// A text from the input that is being edited, as it was before any edit.
    fn sibling(&mut self) -> Option<&'a [u8]> {
        self.rng.choice(Vec::from_iter(self.parent?.input.texts().take(32)))
    }

    /// A text from another input.
    fn donor(&mut self) -> Option<&'a [u8]> {
        let donor = &self.sources.queue.donor(self.rng)?.input;
        // Its parts may mean something only under its options.
        if self.options == *self.sources.contract.defaults && self.rng.bool() {
            self.options = donor.options.clone();
        }
        self.rng.choice(Vec::from_iter(donor.texts().take(32)))
    }
}

pub fn looks_like_json(text: &[u8]) -> bool {
    matches!(text.trim_ascii(), [b'{', b'"', ..])
        || (matches!(text.trim_ascii(), [b'{' | b'[', ..]) && count_values(text).is_some())
}
