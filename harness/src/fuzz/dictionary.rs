//! The words, characters, numbers and patterns that mean something to the oracle. It grows as inputs reach more code.

use std::collections::BTreeMap;

use fastrand::Rng;
use foldhash::HashMap;
use tribunal_bridge::probe::{Operand, Pattern, Study};

use super::contract::Contract;
use super::outline::{Kind, outline};
use super::random::pick;

/// No edit adds more bytes than this, nor is a greater number taken for a length.
pub const MAX_LENGTH: usize = (1 << 20) + 64;
/// A longer string is a message or a document, not a word.
const MAX_WORD: usize = 80;
/// A string up to this long may be a set of characters.
const MAX_ALPHABET: usize = 16;
/// How much is read of one of the oracle's files, and of a seed's input or output.
const MAX_FILE: usize = 1 << 20;
const MAX_SEED: usize = 4096;

#[derive(Default)]
pub struct Dictionary {
    /// The user's own words.
    pub given: Vec<Vec<u8>>,
    /// The oracle's constants, and the characters of those that look like sets of them.
    pub words: Vec<Vec<u8>>,
    /// The words of the oracle's other files and of the seeds.
    pub others: Vec<Vec<u8>>,
    /// Words that stand together in the source, so that one may do in place of another.
    pub families: Vec<Vec<Vec<u8>>>,
    /// The indices of each word's families.
    homes: HashMap<Vec<u8>, Vec<usize>>,
    pub integers: Vec<i128>,
    pub floats: Vec<f64>,
    /// The oracle's numbers that may be limits: on bytes, items or depth.
    pub limits: Vec<usize>,
    pub patterns: BTreeMap<u32, Pattern>,
    /// The shortest keys in the seeds, for a shrunk input that needs some known key.
    pub short_keys: Vec<Vec<u8>>,
    /// The oracle's words in the order of its source, and the indices of each.
    sequence: Vec<Vec<u8>>,
    indices: HashMap<Vec<u8>, Vec<usize>>,
}

impl Dictionary {
    /// `seeds` are the texts in the seeds' inputs.
    pub fn new<'t>(contract: &Contract<'_>, seeds: impl Iterator<Item = &'t [u8]>) -> Self {
        let (mut this, words) = (Self::default(), contract.words);
        this.given =
            words.given.iter().filter(|word| !word.is_empty()).map(|word| word.clone().into()).collect();
        for word in &this.given.clone() {
            this.add(&integer(word).map_or_else(|| Operand::Text(word.clone()), Operand::Int));
        }
        this.learn(&mut words.source.clone());
        for word in words.files.iter().flat_map(|file| tokens(&file[..file.len().min(MAX_FILE)])) {
            this.others.push(word.to_vec());
            this.add_to_sequence(word);
        }
        for text in seeds.map(|text| &text[..text.len().min(MAX_SEED)]) {
            this.others.extend(tokens(text).map(<[u8]>::to_vec));
            this.short_keys.extend(
                outline(text).iter().filter(|node| node.is_key).map(|node| text[node.inside()].to_vec()),
            );
        }
        this.others.sort_unstable();
        this.others.dedup();
        this.short_keys.sort_unstable_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
        this.short_keys.dedup();
        this.short_keys.retain(|key| key.len() > 1);
        this.short_keys.truncate(4);
        this
    }

    /// Takes in what a study has brought to light, and leaves the rest of it.
    pub fn learn(&mut self, study: &mut Study) {
        std::mem::take(&mut study.constants).iter().for_each(|constant| self.add(constant));
        self.patterns.extend(study.patterns.drain(..).map(|pattern| (pattern.id, pattern)));
        for family in study.families.drain(..) {
            let words: Vec<_> = family
                .into_iter()
                .filter_map(|it| if let Operand::Text(word) = it { Some(word) } else { None })
                .collect();
            if words.len() > 1 && !self.families.contains(&words) {
                for word in &words {
                    self.homes.entry(word.clone()).or_default().push(self.families.len());
                }
                self.families.push(words);
            }
        }
    }

    fn add(&mut self, constant: &Operand) {
        match constant {
            Operand::Int(number) if number.unsigned_abs() < 1 << 100 && !self.integers.contains(number) => {
                self.integers.push(*number);
                self.limits.extend(
                    usize::try_from(*number).ok().filter(|length| (3..MAX_LENGTH - 2).contains(length)),
                );
            }
            Operand::Float(number) if !self.floats.contains(number) => self.floats.push(*number),
            Operand::Text(text) if !text.is_empty() && text.len() <= MAX_WORD && !is_sentence(text) => {
                let word = if let [b'"', inner @ .., _, b'"'] = &text[..] {
                    &text[1..inner.len() + 2]
                } else {
                    text
                };
                if !self.knows(word) {
                    self.words.push(word.to_vec());
                }
                self.add_to_sequence(word);
                let is_alphabet = word.len() <= MAX_ALPHABET
                    && !word.windows(2).any(|pair| pair.iter().all(u8::is_ascii_lowercase));
                for character in String::from_utf8_lossy(word).chars().filter(|_| is_alphabet) {
                    let character = character.to_string().into_bytes();
                    if !self.knows(&character) {
                        self.indices.insert(character.clone(), Vec::new());
                        self.words.push(character);
                    }
                }
            }
            _ => {}
        }
    }

    fn add_to_sequence(&mut self, word: &[u8]) {
        self.indices.entry(word.to_vec()).or_default().push(self.sequence.len());
        self.sequence.push(word.to_vec());
    }

    /// Whether the word is in the oracle's source or files.
    pub fn knows(&self, word: &[u8]) -> bool {
        self.indices.contains_key(word)
    }

    /// Whether it stands alone there, and not only in a set of characters.
    pub fn has_constant(&self, word: &[u8]) -> bool {
        self.indices.get(word).is_some_and(|indices| !indices.is_empty())
    }

    /// A word from any source that has one. The oracle's and the user's are the likeliest to matter.
    pub fn word(&self, rng: &mut Rng) -> Option<&[u8]> {
        let sources =
            [&self.given, &self.given, &self.words, &self.words, &self.words, &self.words, &self.others];
        let source = rng.choice(Vec::from_iter(sources.into_iter().filter(|source| !source.is_empty())))?;
        Some(pick(rng, source).as_slice())
    }

    /// A word that stands in one table or call with this one: another key, or another choice.
    pub fn relative(&self, word: &[u8], rng: &mut Rng) -> Option<&[u8]> {
        let family = &self.families[*rng.choice(self.homes.get(word)?)?];
        Some(pick(rng, family).as_slice())
    }

    /// A word that the oracle has soon after this one: with luck, a value for that key or a key beside it.
    pub fn neighbour(&self, word: &[u8], rng: &mut Rng) -> Option<&[u8]> {
        let (index, reach) = (*rng.choice(self.indices.get(word)?)?, *pick(rng, &[1, 2, 4, 8, 16, 48]));
        self.sequence.get(index + rng.usize(1..=reach)).map(Vec::as_slice)
    }
}

fn is_sentence(text: &[u8]) -> bool {
    text.split(|byte| *byte == b' ').filter(|word| word.len() > 1).count() > 3
}

fn integer(word: &[u8]) -> Option<i128> {
    str::from_utf8(word).ok()?.parse().ok()
}

/// The strings, numbers and bare words of any text.
pub fn tokens(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let leaves = outline(text).into_iter().filter(|node| !matches!(node.kind, Kind::Array | Kind::Object));
    leaves.map(|node| &text[node.inside()]).filter(|word| (1..=MAX_WORD).contains(&word.len()))
}
