//! Edits of values by their types, and new values of a type.

use tribunal_bridge::probe::Hint;
use tribunal_bridge::value::{Float, Recipe, Value};

use super::Editor;
use crate::fuzz::api::Classes;
use crate::fuzz::hints::{field_of, fits, hint_of, members};
use crate::fuzz::input::{string, text_of, with_text};
use crate::fuzz::made;
use crate::fuzz::random::pick;

/// How deep a new value may be.
const MAX_DEPTH: usize = 4;
/// How many in a hundred of the values for a `float` are integers.
const INTEGERS: u8 = 5;
/// What else a parameter that takes anything is given. Their reprs are the same in every process.
const MADE: [&str; 6] = [
    "range",
    "collections.deque",
    "collections.OrderedDict",
    "pathlib.PurePosixPath",
    "types.MappingProxyType",
    "uuid.UUID",
];

impl Editor<'_> {
    /// A value of the type, inside `depth` others. It is often one that the input has already.
    pub(super) fn fresh(&mut self, hint: &Hint, depth: usize) -> Option<Value> {
        let is_json = self.sources.contract.codec.io.takes_json();
        let recipes = &self.sources.api.recipes;
        let is_reusable = |value: &&Value| {
            (!value.is_computed()
                || (*hint != Hint::Any && matches!(hint_of(value), Hint::Made(..) | Hint::Function(..))))
                && fits(value, hint)
                && (*hint != Hint::Float || matches!(value, Value::Float(_)))
        };
        let source = if self.chance(85) { self.parent } else { self.sources.queue.donor(self.rng) };
        let present: Vec<_> =
            source.iter().flat_map(|entry| entry.input.values().take(64)).filter(is_reusable).collect();
        if let Some(value) = self.rng.choice(present).filter(|_| self.chance(55)) {
            return Some(value.clone());
        }
        if *hint == Hint::Float && !is_json && self.chance(INTEGERS) {
            return self.fresh(&Hint::Int, depth);
        }
        let count = if depth < MAX_DEPTH { *pick(self.rng, &[0, 1, 1, 1, 2, 3]) } else { 0 };
        let mut items = |item: &Hint| {
            distinct_if(
                matches!(hint, Hint::Set(_) | Hint::FrozenSet(_)),
                (0..count).filter_map(|_| self.fresh(item, depth + 1)).collect(),
            )
        };
        let tuple = if is_json { Value::List } else { Value::Tuple };
        let plain = match hint {
            Hint::Opaque => return None,
            Hint::None => return Some(Value::None),
            Hint::Bool => return Some(Value::Bool(self.rng.bool())),
            Hint::Literal(values) => return self.rng.choice(values).cloned(),
            Hint::Object(class) => return self.construct(class, depth),
            Hint::Union(members) => {
                let possible = Vec::from_iter(members.iter().filter(|member| **member != Hint::Opaque));
                return self.rng.choice(possible).and_then(|member| self.fresh(member, depth));
            }
            Hint::Any => return self.any_type(is_json).and_then(|hint| self.fresh(&hint, depth)),
            Hint::Made(name, _) | Hint::Name(name) if !recipes.has(name) => return None,
            Hint::Made(name, contents) => return self.fresh_made(name, contents.as_deref(), depth),
            Hint::Name(name) => return Some(Recipe::Name(Recipe::standard_name(name)?).into()),
            Hint::Function(parameters, result) => {
                return self.fresh_function(parameters.as_deref(), result, depth);
            }
            Hint::List(item) => return Some(Value::List(items(item))),
            Hint::TupleOf(item) => return Some(tuple(items(item))),
            Hint::Set(item) => return Some(Value::Set(items(item))),
            Hint::FrozenSet(item) => return Some(Value::FrozenSet(items(item))),
            Hint::Tuple(hints) => {
                let items: Option<_> = hints.iter().map(|hint| self.fresh(hint, depth + 1)).collect();
                return items.map(tuple);
            }
            Hint::Dict(key, item) => {
                let keys = distinct_if(true, items(key));
                return Some(Value::Dict(
                    keys.into_iter().filter_map(|key| Some((key, self.fresh(item, depth + 1)?))).collect(),
                ));
            }
            Hint::Record(fields) => {
                let present: Vec<_> =
                    fields.iter().filter(|(.., is_required)| *is_required || self.chance(30)).collect();
                return present
                    .into_iter()
                    .map(|(name, hint, _)| Some((string(name), self.fresh(hint, depth + 1)?)))
                    .collect::<Option<_>>()
                    .map(Value::Dict);
            }
            Hint::Str => string(&self.rng.char('a'..='h').to_string()),
            Hint::Bytes => Value::Bytes(vec![self.rng.u8(b'a'..=b'h')]),
            Hint::ByteArray => Value::ByteArray(vec![self.rng.u8(b'a'..=b'h')]),
            Hint::Int => Value::Int(0.into()),
            Hint::Float => Value::Float(Float(0.0)),
            Hint::Complex => Value::parse("1j").ok()?,
            Hint::Decimal => Value::parse("Decimal('1')").ok()?,
            Hint::Fraction => Value::parse("Fraction(1, 2)").ok()?,
            Hint::Date => Value::parse("date(2000, 1, 1)").ok()?,
            Hint::Time => Value::parse("time(0, 0)").ok()?,
            Hint::DateTime => Value::parse("datetime(2000, 1, 1)").ok()?,
            Hint::TimeDelta => Value::parse("timedelta(0)").ok()?,
        };
        // A short name is what a key or an item most often needs to be.
        let stays_plain = text_of(&plain).is_some() && self.chance(if depth > 0 { 75 } else { 20 });
        if stays_plain { Some(plain) } else { self.other_scalar(&plain).or(Some(plain)) }
    }

    fn any_type(&mut self, is_json: bool) -> Option<Hint> {
        let any = || Box::new(Hint::Any);
        let common = [
            Hint::None,
            Hint::Bool,
            Hint::Int,
            Hint::Int,
            Hint::Float,
            Hint::Str,
            Hint::Str,
            Hint::List(any()),
            Hint::Dict(Box::new(Hint::Str), any()),
        ];
        if is_json || self.chance(80) {
            return self.rng.choice(common);
        }
        let any_of = |hints: &[Hint]| Box::new(Hint::Union(hints.to_vec()));
        let keys = any_of(&[
            Hint::Int,
            Hint::Int,
            Hint::None,
            Hint::Bool,
            Hint::Float,
            Hint::Bytes,
            Hint::Tuple(vec![Hint::Int]),
        ]);
        let made = MADE.into_iter().filter(|name| self.sources.api.recipes.has(name));
        let mut rarest = Vec::from_iter(made.map(|name| Hint::Made(name.to_owned(), None)));
        rarest.extend([
            Hint::Complex,
            Hint::ByteArray,
            Hint::Decimal,
            Hint::Fraction,
            Hint::Date,
            Hint::DateTime,
        ]);
        rarest.extend([Hint::Set, Hint::FrozenSet].map(|set| set(any_of(&[Hint::Int, Hint::Str]))));
        self.rng.choice([Hint::Bytes, Hint::TupleOf(any()), Hint::Dict(keys, any()), Hint::Union(rarest)])
    }

    fn other_scalar(&mut self, old: &Value) -> Option<Value> {
        match (old, text_of(old)) {
            (Value::Bool(flag), _) => Some(Value::Bool(!flag)),
            (_, Some(text)) => with_text(old, self.edit_text(text.to_vec(), matches!(old, Value::Str(_)), 1)),
            _ => self.other_number(old),
        }
    }

    /// Makes one edit, after which the value is still of the type.
    pub(super) fn edit_value(&mut self, value: &mut Value, hint: &Hint) -> Option<()> {
        if let Some(plain) = made::in_subclass(value) {
            let mut plain = plain.clone();
            self.edit_value(&mut plain, hint)?;
            *value = made::as_subclass(&plain).filter(|_| self.rng.bool()).unwrap_or(plain);
            return Some(());
        }
        let member = members(hint).iter().find(|member| fits(value, member));
        let has_other_types = *hint == Hint::Any || members(hint).len() > 1;
        let is_replaced = match (member, &*value) {
            (None | Some(Hint::Literal(_) | Hint::Name(_) | Hint::Function(..)), _)
            | (_, Value::None)
            | (Some(Hint::Float), Value::Int(_)) => true,
            _ => has_other_types && self.chance(12),
        };
        if is_replaced {
            *value = self.fresh(hint, 1)?;
            return Some(());
        }
        let (member, any) = (member?, Hint::Any);
        if let (Hint::Float, Value::Float(Float(number))) = (member, &*value)
            && !self.sources.contract.codec.io.takes_json()
            && self.chance(INTEGERS)
        {
            *value = Value::Int((*number as i64).into());
            return Some(());
        }
        match (member, &mut *value) {
            (Hint::Made(_, contents), _) => self.edit_made(value, contents.as_deref()),
            (Hint::Object(_), Value::Operation(_)) => self.edit_operation(value, &Classes::new()),
            (_, Value::Recipe(_)) => self.edit_made(value, None),
            (Hint::Tuple(hints), Value::Tuple(items) | Value::List(items)) => {
                let index = self.rng.choice(0..items.len())?;
                self.edit_value(&mut items[index], &hints[index])
            }
            (Hint::Record(fields), Value::Dict(entries)) => self.edit_record(entries, fields),
            (Hint::Dict(key, item), Value::Dict(entries)) => self.edit_entries(entries, key, item),
            (_, Value::Dict(entries)) => {
                self.edit_entries(entries, &entries.first().map_or(Hint::Str, |(key, _)| hint_of(key)), &any)
            }
            (_, Value::List(items) | Value::Tuple(items)) => self.edit_items(items, item_of(member, &any)),
            (_, Value::Set(items) | Value::FrozenSet(items)) => {
                self.edit_items(items, item_of(member, &any))?;
                *items = distinct_if(true, std::mem::take(items));
                Some(())
            }
            _ => self.other_scalar(value).map(|new| *value = new),
        }
    }

    fn edit_items(&mut self, items: &mut Vec<Value>, hint: &Hint) -> Option<()> {
        let (index, gap) = (self.rng.usize(..items.len().max(1)), self.rng.usize(..=items.len()));
        let most = *pick(self.rng, &[1, 1, 4]);
        let span = index..items.len().min(index + self.rng.usize(1..=most));
        match if items.is_empty() { 0 } else { self.rng.u8(..100) } {
            0..28 => {
                let new: Vec<_> =
                    (0..*pick(self.rng, &[1, 1, 1, 2, 4])).filter_map(|_| self.fresh(hint, 1)).collect();
                items.splice(gap..gap, new);
            }
            28..44 => self.edit_value(&mut items[index], hint)?,
            44..53 => items[index] = self.fresh(hint, 1)?,
            53..67 => _ = items.drain(span),
            67..75 => _ = items.splice(gap..gap, items[span].to_vec()),
            75..82 => items.swap(index, gap.saturating_sub(1)),
            82..96 => {
                // Another list of this input or of another, whole or as a new tail.
                let Value::List(other) = self.fresh(&Hint::List(Box::new(hint.clone())), 1)? else {
                    return None;
                };
                let (kept, skipped) =
                    if self.rng.bool() { (0, 0) } else { (gap, self.rng.usize(..=other.len())) };
                items.splice(kept.., other.into_iter().skip(skipped));
            }
            _ => {
                let length = self.length(items[index].walk().count());
                resize(items, span, length);
            }
        }
        Some(())
    }

    fn edit_entries(&mut self, entries: &mut Vec<(Value, Value)>, key: &Hint, item: &Hint) -> Option<()> {
        let (index, gap) = (self.rng.usize(..entries.len().max(1)), self.rng.usize(..=entries.len()));
        match if entries.is_empty() { 0 } else { self.rng.u8(..100) } {
            0..25 => entries.insert(gap, (self.fresh(key, 1)?, self.fresh(item, 1)?)),
            25..70 => self.edit_value(&mut entries[index].1, item)?,
            70..75 => self.edit_value(&mut entries[index].0, key)?,
            75..81 => entries[index].0 = self.fresh(key, 1)?,
            81..91 => _ = entries.remove(index),
            _ => entries[index..].rotate_left(1),
        }
        let mut seen = foldhash::HashSet::default();
        entries.retain(|(key, _)| seen.insert(key.to_string()));
        Some(())
    }

    fn edit_record(
        &mut self,
        entries: &mut Vec<(Value, Value)>,
        fields: &[(String, Hint, bool)],
    ) -> Option<()> {
        let (name, hint, is_required) = self.rng.choice(fields)?;
        match entries.iter().position(|(key, _)| key.as_str() == Some(name)) {
            Some(index) if !is_required && self.chance(15) => _ = entries.remove(index),
            Some(index) => self.edit_value(&mut entries[index].1, hint)?,
            None if self.chance(40) => entries.push((string(name), self.fresh(hint, 1)?)),
            None => {
                let (key, value) = self.rng.choice(entries)?;
                self.edit_value(value, field_of(fields, key)?)?;
            }
        }
        Some(())
    }
}

fn item_of<'h>(hint: &'h Hint, any: &'h Hint) -> &'h Hint {
    match hint {
        Hint::List(item) | Hint::TupleOf(item) | Hint::Set(item) | Hint::FrozenSet(item) => item,
        _ => any,
    }
}

fn distinct_if(is_wanted: bool, mut items: Vec<Value>) -> Vec<Value> {
    let mut seen = foldhash::HashSet::default();
    items.retain(|item| !is_wanted || seen.insert(item.to_string()));
    items
}

/// Cuts the items to `length`, or repeats those in `span` until there are so many.
pub fn resize<T: Clone>(items: &mut Vec<T>, span: std::ops::Range<usize>, length: usize) {
    let more: Vec<_> =
        items[span.clone()].iter().cycle().take(length.saturating_sub(items.len())).cloned().collect();
    items.splice(span.end..span.end, more);
    items.truncate(length);
}
