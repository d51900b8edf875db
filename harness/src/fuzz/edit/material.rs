//! Makes up what edits put in: lengths, characters, words, numbers and values.

use std::fmt::Write;

use super::Editor;
use crate::fuzz::outline::outline;
use crate::fuzz::random::pick;
use crate::fuzz::tables;

impl Editor<'_> {
    /// A limit or a neighbour of it, or just a small number. That many things of `unit` bytes can be afforded.
    pub(super) fn length(&mut self, unit: usize) -> usize {
        let is_option = self.chance(20);
        let options = self.options.values().keys().filter_map(|name| self.options.integer(name));
        let options: Vec<_> =
            options.filter(|_| is_option).filter_map(|it| usize::try_from(it).ok()).collect();
        let limits = &self.sources.dictionary.limits;
        let is_named = options.is_empty() && !limits.is_empty() && self.chance(60);
        let limit = self
            .rng
            .choice(options)
            .unwrap_or_else(|| *pick(self.rng, if is_named { limits } else { tables::LENGTHS }));
        let length = limit.saturating_add_signed(*pick(self.rng, &[-2, -1, -1, 0, 0, 0, 1, 1, 1, 2]));
        if !self.sources.budget.affords(length.saturating_mul(unit), is_named) || self.chance(12) {
            return self.rng.usize(1..12);
        }
        self.aim = self.aim.max((length, is_named));
        length
    }

    /// A character or a short sequence that is likely to be special to someone.
    pub(super) fn character(&mut self) -> String {
        // A parser of plain text turns on punctuation. In a JSON string that is seldom special.
        let share_of_ascii = if self.is_json { 25 } else { 76 };
        if self.chance(share_of_ascii) {
            let is_mark = self.chance(55);
            return if is_mark {
                char::from(*pick(self.rng, tables::MARKS))
            } else {
                self.rng.char(' '..='~')
            }
            .into();
        } else if self.chance(12) {
            let range = pick(self.rng, tables::RANGES).clone();
            return self.rng.char(range).into();
        }
        let family = *pick(self.rng, tables::AWKWARD);
        (*pick(self.rng, family)).to_owned()
    }

    /// The text as it could stand in a JSON string, with or without needless escapes.
    pub(super) fn spell(&mut self, text: &str) -> String {
        if !self.is_json || self.chance(5) {
            return text.to_owned();
        }
        let is_escaped = self.chance(20);
        self.escape(text, is_escaped)
    }

    pub(super) fn escape(&mut self, text: &str, is_all_escaped: bool) -> String {
        let mut out = String::new();
        for c in text.chars() {
            match c {
                _ if is_all_escaped || (c < ' ' && !matches!(c, '\n' | '\r' | '\t')) => {
                    for unit in c.encode_utf16(&mut [0; 2]) {
                        let _ = if self.chance(75) {
                            write!(out, "\\u{unit:04x}")
                        } else {
                            write!(out, "\\u{unit:04X}")
                        };
                    }
                }
                '"' | '\\' | '\n' | '\r' | '\t' => out.extend(c.escape_default()),
                _ => out.push(c),
            }
        }
        out
    }

    pub(super) fn word(&mut self) -> Vec<u8> {
        self.sources.dictionary.word(self.rng).map_or_else(|| self.character().into_bytes(), <[u8]>::to_vec)
    }

    /// A word that may go with another, such as a value with its key.
    pub(super) fn word_for(&mut self, other: &[u8]) -> Vec<u8> {
        let neighbour = self.sources.dictionary.neighbour(other, self.rng).filter(|_| self.chance(65));
        neighbour.map_or_else(|| self.word(), <[u8]>::to_vec)
    }

    /// A word that may do in place of another, or beside it.
    pub(super) fn word_like(&mut self, other: &[u8]) -> Vec<u8> {
        let relative = self.sources.dictionary.relative(other, self.rng).filter(|_| self.chance(60));
        relative.map_or_else(|| self.word_for(other), <[u8]>::to_vec)
    }

    /// Something short to put inside a string or a text.
    pub(super) fn piece(&mut self) -> Vec<u8> {
        let has_words = !self.sources.dictionary.words.is_empty();
        match self.rng.u8(..100) {
            0..3 if !self.is_text => pick(self.rng, tables::NOT_UTF8).to_vec(),
            3..13 if self.is_json => pick(self.rng, tables::ESCAPES).as_bytes().to_vec(),
            13..25 => self.word(),
            25..43 if has_words && !self.is_json => self.word(),
            43..56 if !self.is_json => {
                let characters = self
                    .sibling()
                    .map(|text| String::from_utf8_lossy(&text[..text.len().min(256)]))
                    .unwrap_or_default();
                self.rng.choice(Vec::from_iter(characters.chars())).unwrap_or('a').to_string().into_bytes()
            }
            _ => {
                let count = if self.is_json { *pick(self.rng, &[1, 1, 1, 1, 2, 3]) } else { 1 };
                let text: String = (0..count).map(|_| self.character()).collect();
                self.spell(&text).into_bytes()
            }
        }
    }

    /// Text that is `length` long by some measure: bytes, characters or UTF-16 units, as it is or after a
    /// change of case or normal form has made each filler one character or two.
    pub(super) fn filling(&mut self, length: usize) -> Vec<u8> {
        let filler = match self.rng.u8(..8) {
            0..2 => return vec![b'a'; length],
            2 => " ".to_owned(),
            3 => (*pick(self.rng, &["é", "€", "😀"])).to_owned(),
            4 | 5 => (*pick(self.rng, tables::RESIZED)).to_owned(),
            _ => self.character(),
        };
        let measures =
            [filler.len(), filler.len(), filler.chars().count(), filler.encode_utf16().count(), 1, 2];
        let measure = *pick(self.rng, &measures);
        let count = (length / measure).min(*pick(self.rng, &[1, 2, length, length]));
        let (special, plain) = (self.spell(&filler).repeat(count), "a".repeat(length - count * measure));
        if self.rng.bool() { special + &plain } else { plain + &special }.into_bytes()
    }

    pub(super) fn number(&mut self) -> Vec<u8> {
        let text = match self.rng.u8(..20) {
            0..7 => (*pick(self.rng, tables::NUMBERS)).to_owned(),
            7..15 => self.integer().to_string(),
            15 => self.rng.i8(-2..20).to_string(),
            16 => (self.rng.u64(..) >> self.rng.u8(..64)).to_string(),
            17 => format!("{:e}", f64::from_bits(self.rng.u64(..))),
            18 => {
                let digits = self.rng.u64(..) >> self.rng.u8(..64);
                format!("{}.{digits}e{}", self.rng.i8(-9..10), self.rng.i8(-25..25))
            }
            _ if self.rng.bool() => format!("{}.{}", self.rng.i8(-9..100), self.rng.u16(..1000)),
            _ => "9".repeat(self.length(1)),
        };
        text.into_bytes()
    }

    /// A JSON value for this key, or something close to one. Containers nest `depth` deep at most.
    pub(super) fn value(&mut self, key: &[u8], depth: u8) -> Vec<u8> {
        if self.chance(25) {
            return pick(self.rng, tables::PLAIN_VALUES).as_bytes().to_vec();
        }
        match self.rng.u8(..if depth == 0 { 9 } else { 13 }) {
            0..2 => pick(self.rng, tables::VALUES).as_bytes().to_vec(),
            2..4 => self.number(),
            4..7 => quoted(&self.word_for(key)),
            7 => quoted(&self.piece()),
            8 => {
                let donor = self.donor().unwrap_or_default();
                self.node_in(&outline(donor), |_| true).map_or(b"0".into(), |node| donor[node.span].to_vec())
            }
            choice => {
                let is_array = choice < 11;
                let count = *pick(self.rng, &[0, 0, 1, 1, 1, 1, 2, 3]);
                let item =
                    |_| if is_array { self.value(key, depth - 1) } else { self.member(key, depth - 1) };
                let items: Vec<_> = (0..count).map(item).collect();
                let [open, close] = if is_array { [b"[", b"]"] } else { [b"{", b"}"] };
                [open, &items.join(&b',')[..], close].concat()
            }
        }
    }

    /// A key and its value, to go under or beside the key `near`.
    pub(super) fn member(&mut self, near: &[u8], depth: u8) -> Vec<u8> {
        let key = if self.chance(85) { self.word_like(near) } else { self.piece() };
        [quoted(&key), self.value(&key, depth)].join(&b':')
    }
}

pub(super) fn quoted(text: &[u8]) -> Vec<u8> {
    [b"\"", text, b"\""].concat()
}
