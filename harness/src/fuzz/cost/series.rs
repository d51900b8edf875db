//! Makes inputs that are alike but for their size, so that their times can be set against each other.
//!
//! The search grows an input in a new way each time. A series keeps to one part and one way.

use std::collections::{HashMap, HashSet};

use tribunal_bridge::Request;
use tribunal_bridge::value::{Calls, Operation, Step, Value};

use super::subject::{Subject, spread};
use crate::fuzz::edit::{Slot, at, length_of, slots, varied};
use crate::fuzz::hints::fits;
use crate::fuzz::input::{Body, Input, text_of, with_text};
use crate::report::SizeUnit;

/// From how many inputs series are made, from how many parts of each, and how many in all.
const BASES: usize = 8;
const PARTS: usize = 6;
const MAX_SERIES: usize = 32;
/// An input of more steps than this has too much besides the part that is grown.
const BASE_STEPS: usize = 4;
/// How many series may differ only in the input that they are made from.
const ALIKE: usize = 2;
/// A series is kept only if it has an input of this size.
const CHECKED_SIZE: usize = 4;
const MAX_SIZE: usize = 1 << 16;
const MAX_STEPS: usize = 1 << 12;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Filling {
    /// Distinct values, or in a text distinct words.
    Rising,
    /// The same items from the last to the first.
    Falling,
    /// What it held, again and again.
    Cycled,
    /// A text with its middle character repeated, so that what is around that stays well formed.
    Stretched,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Part {
    /// The bytes of an input that is not made of values.
    Whole,
    /// These values, which all get the same size.
    Values(Vec<Slot>),
    /// The steps that follow the making of an object.
    Steps,
}

pub struct Series<'a> {
    subject: &'a Subject<'a>,
    base: Input,
    part: Part,
    filling: Filling,
    pub unit: SizeUnit,
}

/// The series that can be made from these inputs, which come shortest first.
pub fn all<'a>(subject: &'a Subject<'a>, inputs: &[&Input]) -> Vec<Series<'a>> {
    let (mut all, mut counts) = (Vec::new(), HashMap::new());
    // One of middling size has something in each part, and is still short enough to show.
    let is_short = |input: &&Input| input.calls().is_none_or(|calls| calls.0.len() <= BASE_STEPS);
    let mut bases = spread(&Vec::from_iter(inputs.iter().copied().filter(is_short)), BASES);
    let middle = bases.len() / 2;
    bases.rotate_left(middle);
    let lives = lives(inputs).into_iter().map(|base| (base, vec![(Part::Steps, SizeUnit::Steps)]));
    let others = bases.into_iter().map(|base| as_values(subject, base)).map(|base| {
        let parts = parts(subject, &base.body);
        (base, parts)
    });
    for (base, parts) in lives.chain(others) {
        for (part, unit) in parts {
            for filling in [Filling::Rising, Filling::Cycled, Filling::Falling, Filling::Stretched] {
                let count = counts.entry((part.clone(), unit, filling)).or_insert(0);
                let series = Series { subject, base: base.clone(), part: part.clone(), filling, unit };
                if (*count < ALIKE || part == Part::Steps) && series.request(CHECKED_SIZE).is_some() {
                    *count += 1;
                    all.push((if part == Part::Steps { count.div_ceil(BASES) } else { *count }, series));
                }
            }
        }
    }
    all.sort_by_key(|(count, _)| *count);
    all.into_iter().map(|(_, series)| series).take(MAX_SERIES).collect()
}

/// Short lives of an object: for each kind of step the first that has it, and last the one that has the most kinds.
fn lives(inputs: &[&Input]) -> Vec<Input> {
    let kind_of = |step: &Step| match step.value.as_operation().filter(|_| step.binds.is_none())? {
        Operation::Call { name, .. } | Operation::Get { name, .. } => Some(name.clone()),
        Operation::Apply(operator, _) => Some(format!("{operator:?}")),
    };
    let with_one_of_each = |input: &&Input| {
        let (mut steps, mut kinds) = (input.calls()?.0.clone(), HashSet::new());
        steps.first()?.binds.as_ref()?;
        steps.retain(|step| kind_of(step).is_none_or(|kind| kinds.insert(kind)));
        Some((Input { body: Body::Calls(Calls(steps)), options: input.options.clone() }, kinds))
    };
    let (all, mut seen) = (Vec::from_iter(inputs.iter().filter_map(with_one_of_each)), HashSet::new());
    let mut lives = Vec::new();
    for (life, kinds) in &all {
        if !kinds.is_subset(&seen) {
            seen.extend(kinds.iter().cloned());
            lives.push(life.clone());
        }
    }
    lives.extend(all.iter().rev().max_by_key(|(_, kinds)| kinds.len()).map(|(life, _)| life.clone()));
    lives
}

/// JSON of no known type is edited as text, but is grown as values.
fn as_values(subject: &Subject<'_>, input: &Input) -> Input {
    match &input.body {
        Body::Raw(bytes)
            if subject.contract.codec.io.takes_json()
                && let Ok(value) = Value::from_plain_json(bytes) =>
        {
            Input { body: Body::Json(value), options: input.options.clone() }
        }
        _ => input.clone(),
    }
}

fn parts(subject: &Subject<'_>, body: &Body) -> Vec<(Part, SizeUnit)> {
    if let Body::Raw(_) = body {
        let is_text = subject.contract.codec.io.takes_unicode();
        return vec![(Part::Whole, if is_text { SizeUnit::Characters } else { SizeUnit::Bytes })];
    }
    let unit_of = |slot: &Slot, value: &Value| match value {
        // That of a later step is more often a key than a size.
        Value::Int(_) => matches!(slot[..], [0] | [0, _]).then_some(SizeUnit::Value),
        _ if length_of(value)? == 0 => None,
        Value::Str(_) => Some(SizeUnit::Characters),
        Value::Bytes(_) | Value::ByteArray(_) => Some(SizeUnit::Bytes),
        _ => Some(SizeUnit::Items),
    };
    let places =
        slots(body.roots()).into_iter().filter_map(|(slot, value)| Some((unit_of(&slot, value)?, slot)));
    let mut places = Vec::from_iter(places);
    places.sort_by_key(|(unit, slot)| (slot.len(), *unit == SizeUnit::Value));
    places.truncate(PARTS);
    let mut parts =
        Vec::from_iter(places.iter().map(|(unit, slot)| (Part::Values(vec![slot.clone()]), *unit)));
    // The work of a function of two sequences often goes as the product of their lengths.
    if let [(unit, first), (other_unit, second), ..] = &places[..]
        && unit == other_unit
        && first.len() == second.len()
    {
        parts.push((Part::Values(vec![first.clone(), second.clone()]), *unit));
    }
    parts
}

impl Series<'_> {
    pub fn largest(&self) -> usize {
        if self.part == Part::Steps { MAX_STEPS } else { MAX_SIZE }
    }

    /// `None` if the search itself would not make such an input.
    pub fn request(&self, size: usize) -> Option<Request> {
        let (body, api) = (self.body(size)?, self.subject.api);
        let is_allowed = match &body {
            Body::Raw(_) => true,
            Body::Json(value) => api.json.as_ref().is_none_or(|hint| fits(value, hint)),
            // To check many steps takes quadratic time, and they are like the few that were checked at first.
            Body::Calls(_) if self.part == Part::Steps && size > CHECKED_SIZE => true,
            Body::Calls(calls) => api.is_allowed(calls),
        };
        is_allowed
            .then(|| Input { body, options: self.base.options.clone() }.request(self.subject.contract))?
    }

    /// The text of its inputs, with `...` for most of the part that grows, or with `n` for a number.
    pub fn outline(&self) -> Vec<u8> {
        let size = match self.unit {
            SizeUnit::Characters | SizeUnit::Bytes => 12,
            _ => 3,
        };
        let mut body = self.body(size).unwrap_or_else(|| self.base.body.clone());
        if let Part::Values(slots) = &self.part {
            for slot in slots {
                at(body.roots_mut(), slot)
                    .into_iter()
                    .for_each(|value| *value = Value::Variable(elided(value)));
            }
        }
        match body {
            Body::Raw(bytes) => [&bytes[..], b"..."].concat(),
            Body::Json(value) => value.to_string().into_bytes(),
            Body::Calls(calls) if self.part == Part::Steps => format!("{calls}; ...").into_bytes(),
            Body::Calls(calls) => calls.to_string().into_bytes(),
        }
    }

    fn body(&self, size: usize) -> Option<Body> {
        let mut body = self.base.body.clone();
        match (&self.part, &mut body) {
            (Part::Whole, Body::Raw(bytes)) => *bytes = text(bytes, self.unit, self.filling, size)?,
            (Part::Steps, Body::Calls(calls)) => *calls = steps(calls, self.filling, size)?,
            (Part::Values(slots), body) => {
                for slot in slots {
                    let place = at(body.roots_mut(), slot)?;
                    *place = value(place, self.unit, self.filling, size)?;
                }
            }
            _ => return None,
        }
        Some(body)
    }
}

fn elided(value: &Value) -> String {
    let mut text = value.to_string();
    match value {
        Value::Int(_) => return "n".to_owned(),
        _ if text_of(value).is_some() => text.insert_str(text.rfind(['\'', '"']).unwrap_or(0), "..."),
        Value::FrozenSet(_) => text.insert_str(text.len() - 2, ", ..."),
        _ => text.insert_str(text.len() - 1, ", ..."),
    }
    text
}

fn value(old: &Value, unit: SizeUnit, filling: Filling, size: usize) -> Option<Value> {
    let distinct = |models: &[Value]| items(models, filling, size).filter(|_| filling == Filling::Rising);
    Some(match old {
        Value::Int(_) if filling == Filling::Rising => Value::Int(size.into()),
        Value::List(old) => Value::List(items(old, filling, size)?),
        Value::Tuple(old) => Value::Tuple(items(old, filling, size)?),
        Value::Set(old) => Value::Set(distinct(old)?),
        Value::FrozenSet(old) => Value::FrozenSet(distinct(old)?),
        Value::Dict(entries) => {
            let keys = distinct(std::slice::from_ref(&entries.first()?.0))?;
            Value::Dict(
                keys.into_iter().zip(entries.iter().map(|(_, value)| value.clone()).cycle()).collect(),
            )
        }
        _ => with_text(old, text(text_of(old)?, unit, filling, size)?)?,
    })
}

fn items(old: &[Value], filling: Filling, size: usize) -> Option<Vec<Value>> {
    let model = old.first()?;
    let numbered = (0..size).map(|index| varied(model, index as i128, 1));
    match filling {
        Filling::Rising => numbered.collect(),
        Filling::Falling => numbered.rev().collect(),
        Filling::Cycled => Some(old.iter().cycle().take(size).cloned().collect()),
        Filling::Stretched => None,
    }
}

fn text(old: &[u8], unit: SizeUnit, filling: Filling, size: usize) -> Option<Vec<u8>> {
    let pieces: Vec<&[u8]> = match unit {
        SizeUnit::Bytes => old.chunks(1).collect(),
        _ => str::from_utf8(old).ok()?.split_inclusive(|_| true).map(str::as_bytes).collect(),
    };
    let (before, after) = pieces.split_at(pieces.len() / 2);
    let middle = after.first()?;
    Some(match filling {
        Filling::Rising => (0..).flat_map(|number| format!("w{number} ").into_bytes()).take(size).collect(),
        Filling::Cycled => pieces.iter().cycle().take(size).copied().flatten().copied().collect(),
        Filling::Stretched if pieces.len() > 1 => {
            [before.concat(), middle.repeat(size.saturating_sub(pieces.len())), after.concat()].concat()
        }
        Filling::Stretched | Filling::Falling => return None,
    })
}

/// Each step that binds no name is repeated where it stands, so that an object is filled before it is emptied.
fn steps(old: &Calls, filling: Filling, size: usize) -> Option<Calls> {
    let repeated = old.0.iter().filter(|step| step.binds.is_none()).count();
    let count = (repeated > 0 && matches!(filling, Filling::Rising | Filling::Cycled))
        .then(|| size.div_ceil(repeated))?;
    let mut steps = Vec::new();
    for step in &old.0 {
        let argument = slots([&step.value]).into_iter().next();
        let arguments = argument
            .and_then(|(slot, model)| Some((slot, items(std::slice::from_ref(model), filling, count)?)));
        for index in 0..if step.binds.is_some() { 1 } else { count } {
            let mut step = step.clone();
            if let Some((slot, arguments)) = arguments.as_ref().filter(|_| step.binds.is_none()) {
                *at(vec![&mut step.value], slot)? = arguments[index].clone();
            }
            steps.push(step);
        }
    }
    Some(Calls(steps))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn calls(text: &str) -> Calls {
        Calls::parse_with(text, None, &|_| false).unwrap()
    }

    #[test]
    fn each_filling_keeps_to_the_size() {
        let table = [
            ("[5, 9]", SizeUnit::Items, Filling::Rising, "[5, 6, 7, 8, ...]"),
            ("(5, 9)", SizeUnit::Items, Filling::Falling, "(8, 7, 6, 5, ...)"),
            ("[5, 9]", SizeUnit::Items, Filling::Cycled, "[5, 9, 5, 9, ...]"),
            ("{'k': 1}", SizeUnit::Items, Filling::Rising, "{'k': 1, 'k1': 1, 'k2': 1, 'k3': 1, ...}"),
            ("'(é)'", SizeUnit::Characters, Filling::Stretched, "'(éé)...'"),
            ("b'abc'", SizeUnit::Bytes, Filling::Cycled, "b'abca...'"),
        ];
        for (old, unit, filling, new) in table {
            let call = calls(&format!("f({old})"));
            let old = slots([&call.0[0].value])[0].1;
            assert_eq!(elided(&value(old, unit, filling, 4).unwrap()), new);
        }
    }

    #[test]
    fn an_object_is_filled_before_it_is_emptied() {
        let grown = steps(&calls("q = Queue(1); q.put(5); q.get()"), Filling::Rising, 4).unwrap();
        assert_eq!(grown, calls("q = Queue(1); q.put(5); q.put(6); q.get(); q.get()"));
    }
}
