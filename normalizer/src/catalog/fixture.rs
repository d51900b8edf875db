//! The fixture table that stands in for a provider: the built-in one, or one read from a file.

use super::MAX_QUANTITY;
use crate::json::{self, Storage, Value, write};

/// The most bytes in a fixture file: room for a few hundred thousand entries.
pub const MAX_FIXTURE_BYTES: usize = 16 << 20;

/// Far deeper than the three levels of a table, for whatever its ignored keys hold.
const MAX_DEPTH: usize = 128;

/// What the provider answers for an id (CNORM-061).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lookup {
    /// The id has this category code.
    Found(u64),
    /// The id has no category. This is no error.
    Missing,
    /// The provider refuses.
    Denied,
    /// The provider does not answer.
    Timeout,
    /// The provider's answer is unusable.
    Malformed,
}

/// A table of ids and their outcomes (CNORM-060). The default is the contract's table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fixture {
    /// Keyed by the id as the output spells it, which is how a batch holds its ids.
    entries: foldhash::HashMap<Vec<u8>, Lookup>,
}

/// Why a fixture file cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{problem}", entry.as_ref().map(|id| format!("entry {id:?}: ")).unwrap_or_default())]
pub struct FixtureError {
    /// The id of the entry at fault, if the fault is in one.
    pub entry: Option<String>,
    /// What is wrong.
    pub problem: FixtureProblem,
    /// The byte at fault.
    pub offset: usize,
}

/// The ways in which a fixture file can be wrong.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each variant's message says what it is")]
pub enum FixtureProblem {
    #[error("the file is over {MAX_FIXTURE_BYTES} bytes")]
    TooLarge,
    #[error("the file is not valid UTF-8")]
    InvalidUtf8,
    #[error("{0}")]
    Syntax(json::ErrorKind),
    #[error("the file must be an object whose `ids` is an object of entries")]
    NoIds,
    #[error("the id is listed twice")]
    RepeatedId,
    #[error("`{0}` is repeated")]
    RepeatedKey(&'static str),
    #[error("an entry must be an object with a `kind`")]
    NotAnObject,
    #[error("unknown key {0:?}; an entry has `kind` and `category_code`")]
    UnknownKey(String),
    #[error("`kind` must be found, missing, denied, timeout or malformed")]
    BadKind,
    #[error("`found` needs a `category_code`, an integer from 0 to {MAX_QUANTITY}")]
    BadCode,
    #[error("`category_code` goes only with the kind `found`")]
    StrayCode,
}

impl FixtureProblem {
    fn at(self, offset: usize) -> FixtureError {
        FixtureError { entry: None, problem: self, offset }
    }
}

impl Default for Fixture {
    fn default() -> Self {
        Self::from_iter([
            ("widget-1", Lookup::Found(7)),
            ("widget-2", Lookup::Found(42)),
            ("widget-zero", Lookup::Found(0)),
            ("widget-max", Lookup::Found(9999)),
            ("known-missing", Lookup::Missing),
            ("blocked-vendor", Lookup::Denied),
            ("slow-vendor", Lookup::Timeout),
            ("garbled-vendor", Lookup::Malformed),
        ])
    }
}

impl<'a> FromIterator<(&'a str, Lookup)> for Fixture {
    fn from_iter<I: IntoIterator<Item = (&'a str, Lookup)>>(entries: I) -> Self {
        Self { entries: entries.into_iter().map(|(id, lookup)| (spelt(id), lookup)).collect() }
    }
}

impl Fixture {
    /// Reads `{"ids": {ID: {"kind": KIND, "category_code": N}}}`. A byte-order mark and other top-level
    /// keys are ignored.
    ///
    /// # Errors
    ///
    /// The first thing that breaks that form. A repeated id does, since one of its entries would be lost.
    pub fn from_json(bytes: &[u8]) -> Result<Self, FixtureError> {
        if bytes.len() > MAX_FIXTURE_BYTES {
            return Err(FixtureProblem::TooLarge.at(MAX_FIXTURE_BYTES));
        }
        let text = json::utf8(bytes).map_err(|offset| FixtureProblem::InvalidUtf8.at(offset))?;
        let mut storage = Storage::default();
        let document = storage.read(text, json::bom_len(bytes), MAX_DEPTH);
        let document = document.map_err(|error| FixtureProblem::Syntax(error.kind).at(error.offset))?;
        let root = document.root();
        let ids = member(root, "ids")?.ok_or(FixtureProblem::NoIds.at(root.offset()))?;
        let members = ids.members().ok_or(FixtureProblem::NoIds.at(ids.offset()))?;

        let mut entries = foldhash::HashMap::default();
        for member in members {
            let named = |error| FixtureError { entry: Some(member.key.to_owned()), ..error };
            if entries.insert(spelt(member.key), entry(member.value).map_err(named)?).is_some() {
                return Err(named(FixtureProblem::RepeatedId.at(member.offset())));
            }
        }
        Ok(Self { entries })
    }

    /// The outcome for `id`. An id that is not in the table is missing.
    pub fn lookup(&self, id: &str) -> Lookup {
        self.lookup_spelt(&spelt(id))
    }

    pub(super) fn lookup_spelt(&self, id: &[u8]) -> Lookup {
        self.entries.get(id).copied().unwrap_or(Lookup::Missing)
    }
}

fn spelt(id: &str) -> Vec<u8> {
    let mut bytes = Vec::new();
    write::content(&mut bytes, id);
    bytes
}

/// The value of `key`, which `object` may have only once.
fn member<'d, 'a>(object: Value<'d, 'a>, key: &'static str) -> Result<Option<Value<'d, 'a>>, FixtureError> {
    let mut found = object.members().into_iter().flatten().filter(|member| member.key == key);
    match (found.next(), found.next()) {
        (_, Some(again)) => Err(FixtureProblem::RepeatedKey(key).at(again.offset())),
        (first, None) => Ok(first.map(|member| member.value)),
    }
}

fn entry(entry: Value) -> Result<Lookup, FixtureError> {
    let mut members = entry.members().ok_or(FixtureProblem::NotAnObject.at(entry.offset()))?;
    if let Some(stray) = members.find(|member| !matches!(member.key, "kind" | "category_code")) {
        return Err(FixtureProblem::UnknownKey(stray.key.to_owned()).at(stray.offset()));
    }
    let (kind, code) = (member(entry, "kind")?, member(entry, "category_code")?);
    let lookup = match kind.and_then(Value::as_str) {
        Some("found") => {
            let number = code.and_then(|code| code.as_number()?.natural_up_to(MAX_QUANTITY));
            return number
                .map(Lookup::Found)
                .ok_or(FixtureProblem::BadCode.at(code.unwrap_or(entry).offset()));
        }
        Some("missing") => Lookup::Missing,
        Some("denied") => Lookup::Denied,
        Some("timeout") => Lookup::Timeout,
        Some("malformed") => Lookup::Malformed,
        _ => return Err(FixtureProblem::BadKind.at(kind.unwrap_or(entry).offset())),
    };
    code.map_or(Ok(lookup), |code| Err(FixtureProblem::StrayCode.at(code.offset())))
}
