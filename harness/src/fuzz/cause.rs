//! Guesses whether two disagreements come of one mistake: by their symptom, the oracle's path, and their inputs.

use tribunal_bridge::value::{Operation, Value};
use unicode_general_category::{GeneralCategory, get_general_category};

use super::input::{Input, rounded};
use super::needs::{Contents, Needs};
use super::random::hash;
use crate::report::{Place, SymptomKind};

/// What is known of why the two sides have one difference on one input.
#[derive(Clone)]
pub struct Cause {
    /// The kind of symptom, which shrinking keeps.
    pub symptom: SymptomKind,
    pub place: Place,
    /// The branches that the oracle took, in order of number.
    pub path: Vec<u32>,
    pub traits: Traits,
    pub contents: Contents,
    /// This is found out only for a listed case.
    pub needs: Needs,
}

impl Cause {
    /// A wrong value never has the symptom of a difference of interface, even where the two are at one place.
    pub fn has_symptom_of(&self, other: &Self) -> bool {
        self.symptom == other.symptom && self.place.habit == other.place.habit
    }

    /// Whether `other` has all that this one, which is shrunk, was found to need.
    pub fn explains(&self, other: &Self) -> bool {
        self.has_symptom_of(other) && self.is_possible_in(other) && is_part(&self.path, &other.path)
    }

    /// Whether the input of `other` has all that this one's was found to need.
    pub fn is_possible_in(&self, other: &Self) -> bool {
        other.traits.include(self.traits) && self.needs.are_met_by(&other.contents)
    }

    /// Whether two that are both shrunk are one. One path may be longer only because its input goes round a loop.
    pub fn is_same(&self, other: &Self) -> bool {
        self.traits == other.traits && (self.explains(other) || other.explains(self))
    }

    /// Whether the oracle takes all the branches for one that it takes for the other.
    pub fn shares_path_with(&self, other: &Self) -> bool {
        is_part(&self.path, &other.path) || is_part(&other.path, &self.path)
    }

    /// Whether `other` has nothing that this one lacks.
    pub fn covers(&self, other: &Self) -> bool {
        self.traits.include(other.traits) && is_part(&other.path, &self.path)
    }

    /// Takes in what `other` has. Gives whether any of that was new.
    pub fn absorb(&mut self, other: &Self) -> bool {
        let is_new = !self.covers(other);
        self.traits.ascii |= other.traits.ascii;
        self.traits.others |= other.traits.others;
        self.path.extend(&other.path);
        self.path.sort_unstable();
        self.path.dedup();
        is_new
    }
}

fn is_part(part: &[u32], whole: &[u32]) -> bool {
    part.iter().all(|branch| whole.binary_search(branch).is_ok())
}

/// What an input holds that is out of the ordinary. Shrinking makes the rest into small letters and digits.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Traits {
    /// A bit for each ASCII character.
    ascii: u128,
    /// A bit for each [`Trait`], and above those one for each name that is called, by its hash.
    others: u128,
}

#[derive(Clone, Copy)]
enum Trait {
    Empty,
    Long,
    VeryLong,
    Capital,
    NotUtf8,
    Space,
    Mark,
    Letter,
    Digit,
    Astral,
    OtherCharacter,
    Negative,
    Large,
    Fractional,
    NotFinite,
    Nothing,
}

/// The first bit that stands for a name.
const NAMES: u64 = 16;
const LONG: usize = 32;
const VERY_LONG: usize = 200;
const LARGE: f64 = 255.0;

fn bit_of(name: &str) -> u128 {
    1 << (NAMES + hash(name.as_bytes()) % (128 - NAMES))
}

impl Traits {
    pub fn of(input: &Input) -> Self {
        let mut all = Self::default();
        input.texts().for_each(|text| all.add_text(text));
        input.values().for_each(|value| all.add_value(value));
        all
    }

    fn add_if(&mut self, applies: bool, it: Trait) {
        self.others |= u128::from(applies) << it as u8;
    }

    fn add_length(&mut self, length: usize) {
        self.add_if(length == 0, Trait::Empty);
        self.add_if(length >= LONG, Trait::Long);
        self.add_if(length >= VERY_LONG, Trait::VeryLong);
    }

    fn add_text(&mut self, text: &[u8]) {
        self.add_length(text.len());
        for chunk in text.utf8_chunks() {
            self.add_if(!chunk.invalid().is_empty(), Trait::NotUtf8);
            for c in chunk.valid().chars() {
                let it = match c {
                    'a'..='z' | '0'..='9' => continue,
                    'A'..='Z' => Trait::Capital,
                    '\0'..='\x7f' => {
                        self.ascii |= 1 << u32::from(c);
                        continue;
                    }
                    '\u{10000}'.. => Trait::Astral,
                    _ if c.is_whitespace() => Trait::Space,
                    _ if c.is_numeric() => Trait::Digit,
                    _ if get_general_category(c) == GeneralCategory::NonspacingMark => Trait::Mark,
                    _ if c.is_alphabetic() => Trait::Letter,
                    _ => Trait::OtherCharacter,
                };
                self.add_if(true, it);
            }
        }
    }

    fn add_value(&mut self, value: &Value) {
        match value {
            Value::None => self.add_if(true, Trait::Nothing),
            Value::Int(integer) => self.add_number(rounded(integer)),
            Value::Float(float) => self.add_number(float.0),
            Value::List(items) | Value::Tuple(items) | Value::Set(items) | Value::FrozenSet(items) => {
                self.add_length(items.len())
            }
            Value::Dict(entries) => self.add_length(entries.len()),
            Value::Recipe(recipe) => self.others |= bit_of(recipe.name().unwrap_or("lambda")),
            _ => {
                if let Some(Operation::Call { name, .. } | Operation::Get { name, .. }) = value.as_operation()
                {
                    self.others |= bit_of(name);
                }
            }
        }
    }

    fn add_number(&mut self, number: f64) {
        self.add_if(number.is_sign_negative(), Trait::Negative);
        self.add_if(number.abs() > LARGE, Trait::Large);
        self.add_if(number.is_finite() && number.fract() != 0.0, Trait::Fractional);
        self.add_if(!number.is_finite(), Trait::NotFinite);
    }

    /// A bit for each name that is called. Where inputs are not calls, all have the same one.
    pub fn names(self) -> u128 {
        (self.others >> NAMES << NAMES).max(1)
    }

    /// Whether no function, method or attribute but these is used.
    pub fn uses_only<'n>(self, names: impl Iterator<Item = &'n String>) -> bool {
        names.fold(self.names(), |left, name| left & !bit_of(name)) == 0
    }

    pub fn without_names(self) -> Self {
        Self { others: self.others & ((1 << NAMES) - 1), ..self }
    }

    /// Shrinking leaves empty whatever does not matter, so beside another trait that one says little.
    pub fn without_emptiness(self) -> Self {
        let rest = Self { others: self.others & !(1 << Trait::Empty as u8), ..self };
        if rest.without_names() == Self::default() { self } else { rest }
    }

    pub fn include(self, other: Self) -> bool {
        self.ascii & other.ascii == other.ascii && self.others & other.others == other.others
    }

    /// A number for each.
    pub fn each(self) -> impl Iterator<Item = u32> {
        (0..256)
            .filter(move |bit| (if *bit < 128 { self.ascii } else { self.others }) >> (bit % 128) & 1 == 1)
    }
}
