//! What an oracle compares one input with, and the constants of the code that the input runs.

use serde::{Deserialize, Deserializer};

/// The close look at one request.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Study {
    /// A sample in which every place in the source has its share.
    pub comparisons: Vec<Comparison>,
    /// What its regular expressions were tried on, and what their groups matched.
    pub matches: Vec<GroupMatch>,
    /// The expressions that this process has not reported before.
    pub patterns: Vec<Pattern>,
    /// The constants of the functions that this process has not reported before, in the order of the source.
    pub constants: Vec<Operand>,
    /// Those among them that stand together, as the items of a list or the keys of a dict do.
    pub families: Vec<Vec<Operand>>,
}

/// A value that was compared, or a constant.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Operand {
    /// Bytes, or a string as UTF-8.
    Text(#[serde(deserialize_with = "from_latin_1")] Vec<u8>),
    /// An integer.
    Int(i128),
    /// A finite float.
    Float(f64),
}

/// Python sends each byte as the character with its number.
fn from_latin_1<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
    let text = String::deserialize(deserializer)?;
    text.chars().map(u8::try_from).collect::<Result<_, _>>().map_err(serde::de::Error::custom)
}

/// Both operands are text, or both are numbers. Python sends the fields in this order, without their names.
#[derive(Clone, Debug, Deserialize)]
pub struct Comparison {
    /// The place in the source.
    pub site: u32,
    /// What was asked of them.
    pub relation: Relation,
    /// The one that more likely comes from the input.
    pub left: Operand,
    /// The other.
    pub right: Operand,
}

/// What a comparison asks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Relation {
    /// Whether they are equal, or which is greater. A look-up in a table gives a few of these, each with one key.
    Equal,
    /// Whether the left starts with the right.
    StartsWith,
    /// Whether it ends with it.
    EndsWith,
    /// Whether or where it holds it, as `in`, `find`, `split` and `replace` ask.
    Contains,
}

/// Some text, and the part of a regular expression that matched it. Python sends the fields in this order too.
#[derive(Clone, Debug, Deserialize)]
pub struct GroupMatch {
    /// The expression's [`Pattern::id`].
    pub pattern: u32,
    /// The group's number. It is 0 for the whole expression, and also where that did not match.
    pub group: usize,
    /// What it matched, or was tried on.
    pub text: Operand,
}

/// A regular expression of the oracle's.
#[derive(Clone, Debug, Deserialize)]
pub struct Pattern {
    /// The same in every process.
    pub id: u32,
    /// Whether it matches bytes, so that its code points are those.
    pub is_bytes: bool,
    /// What it matches.
    pub regex: Regex,
}

/// A regular expression, as far as making text from it needs. Anchors and look-arounds are empty sequences.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Regex {
    /// This code point.
    Literal(u32),
    /// A code point in one of these ranges, ends included. A class such as `\d` is given as a few typical ranges.
    Set(Vec<(u32, u32)>),
    /// Any code point that is in none of them. `.` is one of these.
    Except(Vec<(u32, u32)>),
    /// Each in turn.
    Sequence(Vec<Regex>),
    /// One of them.
    Either(Vec<Regex>),
    /// A group, with its number.
    Group(usize, Box<Regex>),
    /// What the group with this number matched.
    Backreference(usize),
    /// From the first number of times to the second, or without end.
    Repeat(usize, Option<usize>, Box<Regex>),
}
