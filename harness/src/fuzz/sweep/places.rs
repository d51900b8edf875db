//! Finds the numbers, the texts and the runs of digits in an input, and changes them.

use std::ops::Range;

use tribunal_bridge::value::{Float, Operation, Value};

use super::changes::{Change, OF_DIGITS, OF_NUMBERS, OF_TEXTS};
use crate::fuzz::api::{Api, items};
use crate::fuzz::edit::{Slot, at, looks_like_json, slots};
use crate::fuzz::input::{Body, Input, rounded, text_of, with_text};
use crate::fuzz::outline::{Kind, digit_runs, outline};
use crate::fuzz::random::{hash, mix};

/// How many runs of digits in one text are places.
const MAX_RUNS: usize = 12;

pub struct Place {
    /// It is the same for the same place in another input, such as the second run of digits in one argument of `f`.
    pub name: u64,
    pub changes: &'static [Change],
    /// The value that it is, or is in. It is empty for raw bytes.
    slot: Slot,
    /// Where it is in that value's text. A number has none.
    span: Option<Range<usize>>,
    /// Whether it is inside a string of JSON.
    is_quoted: bool,
}

pub fn places(api: &Api, input: &Input) -> Vec<Place> {
    let (mut found, roots) = (Vec::new(), input.body.roots());
    if let Body::Raw(bytes) = &input.body {
        add_text(&mut found, bytes, &Slot::new(), 0);
    }
    let classes = input.calls().map(|calls| api.classes(calls, calls.0.len())).unwrap_or_default();
    for (slot, value) in slots(roots.iter().copied()) {
        let mut holder = roots[slot[0]];
        let key = holder.as_operation().and_then(|operation| items::key_of(api, operation, &classes));
        let mut name = hash(key.unwrap_or_default().as_bytes());
        for index in &slot[1..] {
            (name, holder) = (mix(name, label(holder, *index)), holder.children()[*index]);
        }
        if let Some(text) = text_of(value) {
            add_text(&mut found, text, &slot, name);
        } else if matches!(value, Value::Int(_) | Value::Float(_)) {
            found.push(Place { name, changes: &OF_NUMBERS, slot, span: None, is_quoted: false });
        }
    }
    found
}

/// What tells the child with this index from the others. The items of a list are all alike.
fn label(holder: &Value, index: usize) -> u64 {
    let word = match (holder, holder.as_operation()) {
        (Value::List(_), _) => Some(""),
        (Value::Dict(entries), _) => Some(entries[index / 2].0.as_str().unwrap_or_default()),
        (_, Some(Operation::Call { arguments, .. })) => {
            let later = holder.children().len() - 1 - index;
            arguments.keywords.iter().rev().nth(later).map(|(keyword, _)| keyword.as_str())
        }
        _ => None,
    };
    word.map_or(index as u64, |word| hash(word.as_bytes()))
}

/// Adds the text and its runs of digits. If it is JSON, each string in it is such a text, and goes by its key.
fn add_text(found: &mut Vec<Place>, text: &[u8], slot: &Slot, name: u64) {
    let mut add = |name, changes, span, is_quoted| {
        found.push(Place { name, changes, slot: slot.clone(), span: Some(span), is_quoted })
    };
    add(mix(name, 0), &OF_TEXTS[..], 0..text.len(), false);
    let mut parts = vec![(name, 0..text.len())];
    if looks_like_json(text) {
        parts.clear();
        for node in outline(text).iter().filter(|node| matches!(node.kind, Kind::String | Kind::Number)) {
            let name = mix(mix(name, hash(node.name(text))), node.kind as u64);
            if node.kind == Kind::String && !node.is_key {
                add(name, &OF_TEXTS[..], node.inside(), true);
            }
            // The digits of an escape are no number.
            if !node.is_key && !text[node.inside()].contains(&b'\\') {
                parts.push((name, node.inside()));
            }
        }
    }
    for (name, part) in parts {
        for (run, number) in digit_runs(&text[part.clone()]).take(MAX_RUNS).zip(1..) {
            add(mix(name, number), &OF_DIGITS[..], part.start + run.start..part.start + run.end, false);
        }
    }
}

/// The input with each change made in its place. `None` if two of them are in each other's way.
pub fn changed<'p>(input: &Input, changes: impl Iterator<Item = (&'p Place, &'p Change)>) -> Option<Input> {
    let (mut input, mut changes) = (input.clone(), Vec::from_iter(changes));
    // What comes later in a text is changed first, so that no place moves.
    changes.sort_by_key(|(place, change)| {
        std::cmp::Reverse(place.replaced(change).map(|span| (span.start, span.end)))
    });
    let mut last: Option<(&Slot, usize)> = None;
    for (place, change) in changes {
        let Some(span) = place.replaced(change) else {
            let (Change::Integer(integer), value) = (change, at(input.body.roots_mut(), &place.slot)?) else {
                return None;
            };
            let is_float = matches!(value, Value::Float(_));
            *value =
                if is_float { Value::Float(Float(rounded(integer))) } else { Value::Int(integer.clone()) };
            continue;
        };
        if last.is_some_and(|(slot, start)| *slot == place.slot && start < span.end) {
            return None;
        }
        last = Some((&place.slot, span.start));
        let edited = |text: &[u8]| {
            let (before, old, after) = (&text[..span.start], &text[span.clone()], &text[span.end..]);
            [before, place.spell(change, before, old).as_bytes(), after].concat()
        };
        if let Body::Raw(bytes) = &mut input.body {
            *bytes = edited(bytes);
        } else {
            let value = at(input.body.roots_mut(), &place.slot)?;
            *value = with_text(value, edited(text_of(value)?))?;
        }
    }
    Some(input)
}

impl Place {
    /// The part of the text that the change replaces.
    fn replaced(&self, change: &Change) -> Option<Range<usize>> {
        let span = self.span.clone()?;
        Some(if matches!(change, Change::Newline) { span.end..span.end } else { span })
    }

    /// What the change puts in place of the `old` text, which comes after that `before`.
    fn spell(&self, change: &Change, before: &[u8], old: &[u8]) -> String {
        match change {
            Change::Integer(integer) if before.ends_with(b"-") => integer.magnitude().to_string(),
            Change::Integer(integer) => integer.to_string(),
            Change::Plus => format!("+{}", old.escape_ascii()),
            Change::Script(digits) => {
                old.iter().filter_map(|digit| digits.chars().nth(usize::from(digit - b'0'))).collect()
            }
            Change::Newline => if self.is_quoted { r"\n" } else { "\n" }.to_owned(),
            Change::Empty => String::new(),
        }
    }
}
