//! Finds which characters and numbers a listed case needs in order to fail. An input that lacks them does not
//! show its mistake, even if shrinking could turn the one into the other.

use std::collections::BTreeSet;

use tribunal_bridge::value::{Float, Value};

use super::input::{Body, Input, rounded, text_of, with_text};

/// No more characters, and no more numbers, are tried than this. Any others are taken to be needed.
const MAX_TRIED: usize = 48;
/// A number is moved by each power of two up to this one, in both directions.
const MAX_POWER: u32 = 16;
/// How far letters and digits are moved along their alphabets, and all numbers together.
const SHIFTS: [u8; 2] = [2, 5];
/// What is tried in place of any other character. A new mistake is unlikely to be about these.
const STAND_INS: [char; 2] = ['k', 'w'];

/// The characters and the numbers in an input.
#[derive(Clone, Default)]
pub struct Contents {
    characters: BTreeSet<char>,
    numbers: Vec<f64>,
}

#[derive(Clone, Default)]
pub struct Needs {
    characters: Vec<char>,
    numbers: Vec<Span>,
}

/// A number, and the nearest on either side of it that do not show the mistake.
#[derive(Clone, Copy)]
struct Span {
    below: f64,
    number: f64,
    above: f64,
}

/// For each input, whether it still shows the mistake. `None` where the oracle does not accept it.
pub type Tries<'a> = &'a mut dyn FnMut(Vec<Input>) -> Vec<Option<bool>>;

impl Contents {
    pub fn of(input: &Input) -> Self {
        let chunks = input.texts().flat_map(<[u8]>::utf8_chunks);
        let mut numbers = Vec::from_iter(input.values().filter_map(number_of));
        numbers.sort_by(f64::total_cmp);
        numbers.dedup();
        Self { characters: chunks.flat_map(|chunk| chunk.valid().chars()).collect(), numbers }
    }
}

impl Needs {
    /// What is needed of an input for which no other can be tried: all that shrinking has not made plain.
    pub fn presumed(input: &Input) -> Self {
        let characters = Contents::of(input).characters.into_iter().filter(|c| !matches!(c, 'a' | '0'));
        Self { characters: characters.collect(), numbers: Vec::new() }
    }

    pub fn find(input: &Input, tries: Tries<'_>) -> Self {
        let Contents { characters, numbers } = Contents::of(input);
        let mut fails_with_all = |change: &dyn Fn(u8) -> Input| {
            tries(SHIFTS.map(change).into()).iter().all(|fails| *fails == Some(true))
        };
        // If they can all be moved together, it is only how they stand to each other that matters.
        let are_letters_free = characters.iter().any(char::is_ascii_alphanumeric)
            && fails_with_all(&|shift| with_characters(input, |c| shifted(c, shift).unwrap_or(c)));
        let are_numbers_free =
            numbers.len() > 1 && fails_with_all(&|shift| with_numbers(input, |_| i32::from(shift).pow(2)));
        let characters = characters.into_iter().filter(|c| !(are_letters_free && c.is_ascii_alphanumeric()));
        let is_needed = |(index, old): &(usize, char)| {
            let other = |at: usize| shifted(*old, SHIFTS[at]).unwrap_or(STAND_INS[at]);
            let replaced = [0, 1].map(|at| with_characters(input, |c| if c == *old { other(at) } else { c }));
            *index >= MAX_TRIED || !tries(replaced.into()).contains(&Some(true))
        };
        let characters = characters.enumerate().filter(is_needed).map(|(_, c)| c).collect();
        let span = |(index, number): (usize, f64)| {
            let [below, above] = [-1, 1]
                .map(|sign| if index < MAX_TRIED { bound(input, number, sign, tries) } else { number });
            Span { below, number, above }
        };
        let numbers = numbers.into_iter().filter(|_| !are_numbers_free).enumerate().map(span);
        let numbers = numbers.filter(|span| span.below.is_finite() || span.above.is_finite()).collect();
        Self { characters, numbers }
    }

    pub fn are_met_by(&self, contents: &Contents) -> bool {
        let has_number = |span: &Span| {
            contents.numbers.iter().any(|it| *it == span.number || (span.below < *it && *it < span.above))
        };
        self.characters.iter().all(|c| contents.characters.contains(c)) && self.numbers.iter().all(has_number)
    }
}

/// The nearest number in one direction that was tried and does not show the mistake.
fn bound(input: &Input, number: f64, sign: i32, tries: Tries<'_>) -> f64 {
    let offsets = Vec::from_iter((0..=MAX_POWER).map(|power| sign << power));
    let moved = |offset: &i32| with_numbers(input, |old| if old == number { *offset } else { 0 });
    let mut passes =
        Vec::from_iter(tries(offsets.iter().map(moved).collect()).iter().map(|it| *it == Some(false)));
    // A mistake may show at every other number.
    passes[0] &= passes[1];
    match passes.iter().position(|passes| *passes) {
        None => f64::INFINITY * f64::from(sign),
        // Zero is where shrinking leads, and often has a mistake of its own.
        Some(at) if (number + f64::from(offsets[at])) * number < 0.0 => 0.0,
        Some(at) => number + f64::from(offsets[at]),
    }
}

fn number_of(value: &Value) -> Option<f64> {
    match value {
        Value::Int(integer) => Some(rounded(integer)),
        Value::Float(float) => Some(float.0).filter(|it| it.is_finite()),
        _ => None,
    }
}

/// A letter or a digit so many places further on in its alphabet.
fn shifted(c: char, shift: u8) -> Option<char> {
    let (first, count) = match c {
        'a'..='z' => (b'a', 26),
        'A'..='Z' => (b'A', 26),
        '0'..='9' => (b'0', 10),
        _ => return None,
    };
    Some(char::from(first + (c as u8 - first + shift) % count))
}

fn with_characters(input: &Input, replace: impl Fn(char) -> char) -> Input {
    let replaced = |text: &[u8]| {
        let piece = |chunk: std::str::Utf8Chunk<'_>| {
            [String::from_iter(chunk.valid().chars().map(&replace)).as_bytes(), chunk.invalid()].concat()
        };
        Vec::from_iter(text.utf8_chunks().flat_map(piece))
    };
    let mut input = with_values(input, |value| with_text(value, replaced(text_of(value)?)));
    if let Body::Raw(text) = &mut input.body {
        *text = replaced(text);
    }
    input
}

/// `offset` says how far each number is to be moved.
fn with_numbers(input: &Input, offset: impl Fn(f64) -> i32) -> Input {
    with_values(input, |value| match (value, offset(number_of(value)?)) {
        (_, 0) => None,
        (Value::Int(integer), offset) => Some(Value::Int(integer + offset)),
        (Value::Float(float), offset) => Some(Value::Float(Float(float.0 + f64::from(offset)))),
        _ => None,
    })
}

fn with_values(input: &Input, replace: impl Fn(&Value) -> Option<Value>) -> Input {
    let mut input = input.clone();
    let mut values = input.body.roots_mut();
    while let Some(value) = values.pop() {
        match replace(value) {
            Some(other) => *value = other,
            None => values.extend(value.children_mut()),
        }
    }
    input
}
