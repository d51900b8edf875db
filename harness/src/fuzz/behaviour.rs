//! Tells from an input and its answer alone what an implementation did, so that new behaviour is noticed.

use std::borrow::Cow;

use foldhash::HashMap;
use tribunal_bridge::{Outcome, Request};

use super::dictionary::Sources;
use super::hash;

/// An oracle with fewer words of its own than this keeps them somewhere that cannot be read.
const FEW_WORDS: usize = 12;
/// Words are told apart by one bit each, among this many times 64.
const WORD_SETS: usize = 8;
/// Where the marks for the answer's words start, and those for the words that are keys in it.
const WORDS: usize = 3;
const KEYS: usize = WORDS + WORD_SETS;
pub const MARK_SETS: usize = KEYS + WORD_SETS;

/// The words of an answer, such as an error's category.
#[derive(Clone, Copy, Default)]
pub struct Gist {
    is_output: bool,
    said: [u64; WORD_SETS],
    /// Those that are not in the input, and so cannot be an echo of it.
    own: [u64; WORD_SETS],
}

impl Gist {
    /// Whether the two say the same, but for what may be echoes.
    pub fn resembles(&self, other: &Self) -> bool {
        let is_alike =
            |set: usize| (self.own[set] & !other.said[set]) | (other.own[set] & !self.said[set]) == 0;
        self.is_output == other.is_output && (0..WORD_SETS).all(is_alike)
    }

    /// How far an implementation seems to have come: answers to accepted inputs say the most.
    pub fn depth(&self) -> (bool, u32) {
        (self.is_output, self.said.iter().map(|set| set.count_ones()).sum::<u32>().clamp(1, 16).ilog2())
    }

    /// Stands for its own words.
    pub fn key(&self) -> u64 {
        hash((self.is_output, self.own))
    }
}

/// What one answer shows.
pub struct Behaviour {
    pub gist: Gist,
    /// A bit for each trait. The first set is of the input, and the others are of the answer.
    pub marks: [u64; MARK_SETS],
}

impl Behaviour {
    /// Whether the mark is for a word that the answer may only have copied, as free text is.
    pub fn is_echo(&self, mark: usize) -> bool {
        (WORDS..KEYS).contains(&(mark / 64)) && self.gist.own[mark / 64 - WORDS] & 1 << (mark % 64) == 0
    }
}

/// The words that an oracle may say of its own accord. Without it, any long word may be one.
pub struct Vocabulary(Option<Numbers>);

/// A number for each word's hash.
type Numbers = HashMap<u64, usize>;

impl Vocabulary {
    pub fn new(sources: &Sources<'_>) -> Self {
        let own = sources.constants.iter().map(Vec::as_slice).chain(sources.file_starts());
        let mut known = Numbers::default();
        let mut learn = |word| {
            let number = known.len();
            known.entry(word_hash(word)).or_insert(number);
            known.len()
        };
        if own.flat_map(words).map(&mut learn).max().unwrap_or(0) < FEW_WORDS {
            return Self(None);
        }
        for word in sources.seed_starts().flat_map(|[input, output]| unheard(output, input)) {
            learn(word);
        }
        Self(Some(known))
    }

    /// Where the input has what earned it a mark, if that is a word or a class of byte.
    pub fn locate(&self, mark: usize, input: &[u8]) -> Option<usize> {
        let Some(bit) = mark.checked_sub(WORDS * 64).map(|bit| bit % (WORD_SETS * 64)) else {
            return input
                .iter()
                .rposition(|byte| mark < 128 && usize::from(CLASSES[usize::from(*byte)]) == mark % 64);
        };
        let word = words(input).find(|word| word_bit(word, self.0.as_ref()) == Some(bit))?;
        Some(word.as_ptr().addr() - input.as_ptr().addr())
    }

    /// Whether a gist may be no more than the input, reworked.
    pub fn is_guessed(&self) -> bool {
        self.0.is_none()
    }

    pub fn behaviour(&self, request: &Request, outcome: &Outcome) -> Behaviour {
        let (text, known) = match outcome {
            Outcome::Output(bytes) => (&bytes[..], self.0.as_ref()),
            Outcome::Rejected(message) | Outcome::Abstained(message) => (message.as_bytes(), None),
            Outcome::Raised(exception) => (exception.message.as_bytes(), None),
            Outcome::Fault(_) => (&[][..], None),
        };
        let said = word_set(words(text), known);
        let own = if known.is_some() {
            let heard = word_set(words(&unescaped(&request.input)), known);
            std::array::from_fn(|set| said[set] & !heard[set])
        } else {
            word_set(unheard(text, &request.input), known)
        };
        let mut marks = [0; MARK_SETS];
        marks[..WORDS].copy_from_slice(&[classes(&request.input), classes(text), sizes(request, text)]);
        marks[WORDS..KEYS].copy_from_slice(&said);
        let key_ends = memchr::memchr_iter(b':', text).filter_map(|colon| text[..colon].strip_suffix(b"\""));
        let keys = key_ends.filter_map(|before| before.rsplit(|byte| !is_letter(*byte)).next());
        marks[KEYS..].copy_from_slice(&word_set(keys, known));
        Behaviour { gist: Gist { is_output: outcome.output().is_some(), said, own }, marks }
    }
}

fn is_letter(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == b'_'
}

fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|byte| !is_letter(*byte)).filter(|word| word.len() > 1)
}

/// With each `\u00XX` written out, since an answer may echo it so.
fn unescaped(input: &[u8]) -> Cow<'_, [u8]> {
    let (mut out, mut done) = (Vec::new(), 0);
    for at in memchr::memchr_iter(b'\\', input) {
        if let [_, b'u', b'0', b'0', high, low, ..] = input[at..]
            && let Ok(byte) = hex::decode([high, low])
        {
            out.extend_from_slice(&input[done..at]);
            out.extend(byte);
            done = at + 6;
        }
    }
    if done == 0 { input.into() } else { [&out, &input[done..]].concat().into() }
}

/// The first words of an answer that the input does not spell, not even in pieces as `ec"ho"` does.
fn unheard<'a>(answer: &'a [u8], input: &[u8]) -> impl Iterator<Item = &'a [u8]> + use<'a> {
    let letters = |text: &[u8]| -> Vec<u8> {
        text.iter().filter(|byte| byte.is_ascii_alphabetic()).map(u8::to_ascii_lowercase).collect()
    };
    let heard = letters(input);
    words(answer).take(64).filter(move |word| memchr::memmem::find(&heard, &letters(word)).is_none())
}

/// FNV-1a, blind to case.
fn word_hash(word: &[u8]) -> u64 {
    word.iter()
        .fold(0xcbf2_9ce4_8422_2325, |sum, byte| (sum ^ u64::from(byte | 0x20)).wrapping_mul(0x100_0000_01b3))
}

fn word_bit(word: &[u8], known: Option<&Numbers>) -> Option<usize> {
    let sum = word_hash(word);
    let number = match known {
        Some(known) => known.get(&sum).copied(),
        None => (word.len() > 4).then_some((sum ^ sum >> 32) as usize),
    };
    Some(number? % (WORD_SETS * 64))
}

fn word_set<'a>(words: impl Iterator<Item = &'a [u8]>, known: Option<&Numbers>) -> [u64; WORD_SETS] {
    let mut set = [0; WORD_SETS];
    for bit in words.filter_map(|word| word_bit(word, known)) {
        set[bit / 64] |= 1 << (bit % 64);
    }
    set
}

/// Each ASCII punctuation mark has a class of its own, from 0 to 31.
const CLASSES: [u8; 256] = {
    let (mut classes, mut byte, mut punctuation) = ([0; 256], 0, 0);
    while byte < 256 {
        classes[byte] = match byte as u8 {
            b' ' => 32,
            b'\n' => 33,
            b'\r' => 34,
            b'\t' => 35,
            0 => 36,
            1..0x20 | 0x7f => 37,
            b'0'..=b'9' => 38,
            b'a'..=b'z' => 39,
            b'A'..=b'Z' => 40,
            0x80..0xc0 => 41,
            0xc0..0xcc | 0xce..0xe0 => 42,
            0xcc..0xce => 43,
            0xe0..0xee => 44,
            0xee..0xf0 => 45,
            0xf0.. => 46,
            _ => {
                punctuation += 1;
                punctuation - 1
            }
        };
        byte += 1;
    }
    classes
};

/// A bit for each class of byte in the text.
fn classes(text: &[u8]) -> u64 {
    text.iter().fold(0, |set, byte| set | 1 << CLASSES[usize::from(*byte)])
}

/// The sorts of character that a shrunk input could not do without: each punctuation mark, spaces, line
/// ends, other controls, characters outside ASCII, and bytes that are not UTF-8.
pub fn ingredients(input: &[u8]) -> u64 {
    let classes = classes(input);
    let sorts = [classes >> 34 & 0xf != 0, classes >> 41 != 0, str::from_utf8(input).is_err()];
    let sorts = if sorts[2] { [sorts[0], false, true] } else { sorts };
    sorts.into_iter().fold(classes & ((1 << 34) - 1), |set, is_there| set << 1 | u64::from(is_there))
}

/// Bits for the answer's length, the input's lines, the digits in each number of the answer, and the options.
fn sizes(request: &Request, text: &[u8]) -> u64 {
    let magnitude = |count: usize, most: u32| (count + 1).ilog2().min(most);
    let lines = memchr::memchr_iter(b'\n', &request.input).count();
    let numbers = text.split(|byte| !byte.is_ascii_digit()).map(|digits| 28 + digits.len().min(20) as u32);
    let options = 49 + (hash(request.options.json()) % 15) as u32;
    numbers
        .chain([magnitude(text.len(), 17), 18 + magnitude(lines, 9), options])
        .fold(0, |set, bit| set | 1 << bit)
}
