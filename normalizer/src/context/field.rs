//! The vocabulary that the schema is written in.

use super::verdict::Fact;

/// The most fields that an object of the schema may have.
pub(super) const MAX_FIELDS: usize = 12;

/// A member that an object may have.
#[derive(Clone, Copy, Debug)]
pub(super) struct Field {
    pub name: &'static str,
    pub treatment: Treatment,
    pub presence: Presence,
    /// What its value tells the verdict.
    pub fact: Option<Fact>,
}

/// A field's JSON type, and what is done to its value.
#[derive(Clone, Copy, Debug)]
pub(super) enum Treatment {
    String(Text),
    /// At most this many strings, which are sorted and lose their repeats.
    Set(usize, Text),
    Boolean,
    Count,
    Ratio,
    Open,
    Object(&'static Object),
}

/// What is done to a string. Each number is a bound in code points.
#[derive(Clone, Copy, Debug)]
pub(super) enum Text {
    Plain(usize),
    Folded(usize),
    Domain(usize),
    Version(usize),
    Enum(&'static [&'static str]),
}

/// What happens when a field is absent or null, and whether it is written.
#[derive(Clone, Copy, Debug)]
pub(super) enum Presence {
    Optional,
    Required,
    /// It is written with this JSON text.
    Default(&'static str),
    /// It is optional, checked, and never written.
    Discarded,
}

/// A closed object.
#[derive(Debug)]
pub(super) struct Object {
    /// In the order they are checked.
    pub fields: &'static [Field],
    /// The indices of `fields` in the order they are written.
    sorted: [usize; MAX_FIELDS],
}

/// An optional field.
pub(super) const fn field(name: &'static str, treatment: Treatment) -> Field {
    Field { name, treatment, presence: Presence::Optional, fact: None }
}

impl Field {
    pub const fn required(self) -> Self {
        Self { presence: Presence::Required, ..self }
    }

    pub const fn default(self, json: &'static str) -> Self {
        Self { presence: Presence::Default(json), ..self }
    }

    pub const fn discarded(self) -> Self {
        Self { presence: Presence::Discarded, ..self }
    }

    pub const fn tells(self, fact: Fact) -> Self {
        Self { fact: Some(fact), ..self }
    }
}

impl Object {
    /// Works out the canonical order of the keys at compile time (CTX-081).
    pub const fn new(fields: &'static [Field]) -> Self {
        let mut sorted = [0; MAX_FIELDS];
        let mut index = 0;
        while index < fields.len() {
            let mut place = index;
            while place > 0
                && precedes(fields[index].name.as_bytes(), fields[sorted[place - 1]].name.as_bytes())
            {
                sorted[place] = sorted[place - 1];
                place -= 1;
            }
            sorted[place] = index;
            index += 1;
        }
        Self { fields, sorted }
    }

    /// The indices of the fields in canonical order.
    pub fn sorted(&self) -> &[usize] {
        &self.sorted[..self.fields.len()]
    }
}

/// `left < right`, which is not `const`. The names are ASCII, so this is their UTF-16 order too.
const fn precedes(left: &[u8], right: &[u8]) -> bool {
    match (left, right) {
        ([a, left @ ..], [b, right @ ..]) => *a < *b || (*a == *b && precedes(left, right)),
        _ => !right.is_empty(),
    }
}
