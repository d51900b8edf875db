//! The words, characters, numbers and lengths that mean something to one suite.

use std::collections::BTreeSet;

use fastrand::Rng;
use foldhash::HashMap;

use super::outline::{Kind, outline};
use super::{Seed, pick, tables};

/// No edit adds more bytes than this, nor is a greater number taken for a length.
pub const MAX_LENGTH: usize = (1 << 20) + 64;
/// A longer string is a message or a document, not a word.
const MAX_WORD: usize = 80;
/// How much is read of one of the oracle's files, and of a case's input or output.
const MAX_FILE: usize = 1 << 20;
const MAX_CASE: usize = 4096;

/// What a dictionary is drawn from.
pub struct Sources<'a> {
    /// The suite's own list.
    pub given: &'a [String],
    /// From the oracle's Python source.
    pub constants: &'a [Vec<u8>],
    /// The oracle's other files.
    pub files: &'a [Vec<u8>],
    pub seeds: Vec<Seed<'a>>,
}

impl Sources<'_> {
    pub fn file_starts(&self) -> impl Iterator<Item = &[u8]> {
        self.files.iter().map(|file| &file[..file.len().min(MAX_FILE)])
    }

    /// Each seed's input and output.
    pub fn seed_starts(&self) -> impl Iterator<Item = [&[u8]; 2]> {
        self.seeds.iter().map(|seed| {
            [&seed.request.input[..], seed.output().unwrap_or_default()]
                .map(|text| &text[..text.len().min(MAX_CASE)])
        })
    }
}

/// Items by where they came from. Each source is drawn on equally, so a long one drowns no other.
pub struct Shelves<T>(Vec<Vec<T>>);

impl<T: Ord> Shelves<T> {
    fn of<S: IntoIterator<Item = T>>(shelves: impl IntoIterator<Item = S>) -> Self {
        let distinct = |shelf: S| shelf.into_iter().collect::<BTreeSet<_>>().into_iter().collect::<Vec<_>>();
        Self(shelves.into_iter().map(distinct).filter(|shelf| !shelf.is_empty()).collect())
    }

    pub fn pick(&self, rng: &mut Rng) -> &T {
        let shelf = pick(rng, &self.0);
        pick(rng, shelf)
    }
}

/// Every kind has a built-in shelf, so none is empty.
pub struct Dictionary {
    pub words: Shelves<Vec<u8>>,
    pub characters: Shelves<char>,
    pub numbers: Shelves<i128>,
    /// The numbers in the oracle and the suite's own list that may be limits: on bytes, items or depth.
    pub limits: Vec<usize>,
    /// Other lengths worth trying.
    pub lengths: Shelves<usize>,
    /// The shortest keys in the seeds, for a shrunk input that needs some known key.
    pub short_keys: Vec<Vec<u8>>,
    /// The oracle's constants and its files' tokens in their order, and the places of each.
    sequence: Vec<Vec<u8>>,
    places: HashMap<Vec<u8>, Vec<usize>>,
}

impl Dictionary {
    pub fn new(sources: &Sources<'_>) -> Self {
        let given: Vec<&[u8]> = sources.given.iter().map(String::as_bytes).collect();
        let whole = sources.constants.iter().map(Vec::as_slice).filter(|word| word.len() <= MAX_WORD);
        let is_sentence =
            |word: &[u8]| word.split(|byte| *byte == b' ').filter(|it| it.len() > 1).count() > 3;
        let constants: Vec<_> = whole.filter(|word| !is_sentence(word)).map(unquoted).collect();
        let files: Vec<_> = sources.file_starts().flat_map(tokens).collect();
        let seeds: Vec<_> = sources.seed_starts().flatten().flat_map(tokens).collect();
        let built_in: Vec<_> = tables::WORDS.iter().map(|word| word.as_bytes()).collect();

        let numbers = |words: &[&[u8]]| words.iter().filter_map(|word| number(word)).collect::<Vec<_>>();
        let lengths = |words: &[&[u8]]| {
            let lengths = numbers(words).into_iter().filter_map(|number| usize::try_from(number).ok());
            lengths.filter(|length| (3..MAX_LENGTH - 2).contains(length)).collect::<Vec<_>>()
        };
        let texts = |words: &Vec<&[u8]>| {
            let texts = words.iter().filter(|word| !word.is_empty() && number(word).is_none());
            texts.map(|word| word.to_vec()).collect::<Vec<_>>()
        };
        let code_points = numbers(&constants).into_iter().filter(|code| (0x7f..=0x10_ffff).contains(code));
        let edges =
            code_points.flat_map(|code| code - 1..=code + 1).filter_map(|it| char::from_u32(it as u32));
        let own = [&given[..], &constants].concat();
        let seed_lengths = sources.seeds.iter().map(|seed| seed.request.input.len());
        let seen = seed_lengths.chain(seeds.iter().map(|word| word.len())).filter(|it| *it < MAX_LENGTH - 2);
        let mentioned = lengths(&files).into_iter().chain(lengths(&seeds)).filter(|it| *it <= MAX_CASE);
        let mut short_keys: Vec<_> = sources.seed_starts().flat_map(|[input, _]| keys(input)).collect();
        short_keys.sort_unstable_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
        short_keys.dedup();
        short_keys.retain(|key| key.len() > 1);
        short_keys.truncate(4);
        let sequence: Vec<_> = constants.iter().chain(&files).map(|word| word.to_vec()).collect();
        let mut places: HashMap<_, Vec<_>> = HashMap::default();
        for (place, word) in sequence.iter().enumerate() {
            places.entry(word.clone()).or_default().push(place);
        }
        Self {
            sequence,
            places,
            short_keys,
            // The oracle's own come twice: they are the likeliest to matter.
            words: Shelves::of([&given, &constants, &constants, &files, &seeds, &built_in].map(texts)),
            characters: Shelves::of([
                marks(&own).chain(edges).collect(),
                marks(&seeds).collect(),
                (' '..='~').filter(|c| !c.is_alphanumeric()).collect::<Vec<_>>(),
            ]),
            numbers: Shelves::of([numbers(&own), numbers(&files), numbers(&seeds), tables::integers()]),
            limits: lengths(&own).into_iter().collect::<BTreeSet<_>>().into_iter().collect(),
            lengths: Shelves::of([mentioned.chain(seen).collect(), tables::LENGTHS.to_vec()]),
        }
    }

    /// A word that the oracle has soon after this one: with luck, a value for that key or a key beside it.
    pub fn neighbour(&self, word: &[u8], rng: &mut Rng) -> Option<&[u8]> {
        let (place, reach) = (*pick(rng, self.places.get(word)?), *pick(rng, &[1, 2, 4, 8, 16, 48]));
        self.sequence.get(place + rng.usize(1..=reach)).map(Vec::as_slice)
    }
}

fn number(word: &[u8]) -> Option<i128> {
    // Far enough from the type's ends for a neighbour to be worked out.
    str::from_utf8(word).ok()?.parse().ok().filter(|number: &i128| number.unsigned_abs() < 1 << 126)
}

fn unquoted(word: &[u8]) -> &[u8] {
    if let [b'"', inner @ .., b'"'] = word { inner } else { word }
}

/// The strings, numbers and bare words of any text.
fn tokens(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let leaves = outline(text).into_iter().filter(|node| !matches!(node.kind, Kind::Array | Kind::Object));
    leaves.map(|node| &text[node.inside()]).filter(|word| word.len() <= MAX_WORD)
}

fn keys(text: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    outline(text).into_iter().filter(|node| node.is_key).map(|node| text[node.inside()].to_vec())
}

/// The characters other than ASCII letters and digits.
fn marks<'a>(words: &'a [&[u8]]) -> impl Iterator<Item = char> + 'a {
    let characters = words.iter().flat_map(|word| word.utf8_chunks()).flat_map(|it| it.valid().chars());
    characters.filter(|c| !c.is_ascii_alphanumeric())
}
