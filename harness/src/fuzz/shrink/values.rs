//! Lists the ways in which steps and values might be made fewer or plainer. Each keeps its type.

use tribunal_bridge::value::{Arguments, Calls, Date, Float, Operation, Recipe, Time, TimeDelta, Value};

use super::text::{Cut, apply, lesser_integers, runs};
use crate::fuzz::api::special;
use crate::fuzz::input::{Body, Input, integer_of, text_of, with_text};
use crate::fuzz::made;

/// Some simpler inputs, the boldest first.
pub type Proposals = Box<dyn Iterator<Item = Input>>;

/// How many cuts of one size are tried on a container.
const BREADTH: usize = 16;
/// With more integers than this, none is traded against another.
const MAX_TRADED: usize = 6;
/// How many values are looked at for twins.
const MAX_TWINS: usize = 64;

pub fn fewer_steps(input: &Input) -> Vec<Input> {
    let Body::Calls(Calls(steps)) = &input.body else { return Vec::new() };
    let fewer = without_runs(steps).filter(|steps| !steps.is_empty());
    fewer.map(|steps| Input { body: Body::Calls(Calls(steps)), options: input.options.clone() }).collect()
}

/// Each value in turn becomes a simpler one. The first `passed` proposals are left out.
pub fn simpler_values(input: &Input, passed: usize) -> Proposals {
    let changes_of = |(index, value)| simpler(value).into_iter().map(move |new| vec![(index, new)]);
    with_each(input, input.values().enumerate().flat_map(changes_of).skip(passed).collect())
}

/// The same for each text, by the cuts that `list` gives for it.
pub fn simpler_texts(input: &Input, list: impl Fn(&[u8]) -> Vec<Cut>, passed: usize) -> Proposals {
    let input = input.clone();
    if let Body::Raw(bytes) = input.body {
        let cuts = list(&bytes).into_iter().skip(passed);
        let bodies = cuts.map(move |cut| Body::Raw(apply(&bytes, &cut)));
        return Box::new(bodies.map(move |body| Input { body, options: input.options.clone() }));
    }
    let texts = input.values().enumerate().filter_map(|(index, value)| Some((index, text_of(value)?)));
    let cuts = Vec::from_iter(
        texts.flat_map(|(index, text)| list(text).into_iter().map(move |cut| (index, cut))).skip(passed),
    );
    // A cut that leaves no valid string still takes up its position, as the input itself.
    Box::new(cuts.into_iter().map(move |(index, cut)| {
        let new = input.values().nth(index).and_then(|old| with_text(old, apply(text_of(old)?, &cut)));
        replaced(&input, Vec::from_iter(new.map(|new| (index, new))))
    }))
}

/// Values that are equal may have to stay so, and become simpler together.
pub fn simpler_twins(input: &Input, passed: usize) -> Proposals {
    let values: Vec<_> = input.values().collect();
    let mut changes = Vec::new();
    for (first, value) in values.iter().enumerate().take(MAX_TWINS) {
        let twins: Vec<_> = (0..values.len()).filter(|index| values[*index] == *value).collect();
        if twins.len() > 1 && twins[0] == first && !matches!(value, Value::Operation(_)) {
            let text = text_of(value).unwrap_or_default();
            let plain =
                ["", "a", "b", "c"].map(|it| it.as_bytes().to_vec()).into_iter().chain(without_runs(text));
            let texts = plain.filter(|_| !text.is_empty()).filter_map(|text| with_text(value, text));
            changes.extend(
                texts
                    .chain(simpler(value))
                    .map(|new| Vec::from_iter(twins.iter().map(|index| (*index, new.clone())))),
            );
        }
    }
    with_each(input, changes.split_off(passed.min(changes.len())))
}

/// One integer becomes least while another takes any small value, since a large one may only make up for another.
pub fn traded_integers(input: &Input, passed: usize) -> Proposals {
    let integers: Vec<_> =
        input.values().enumerate().filter_map(|(index, value)| Some((index, integer_of(value)?))).collect();
    let mut changes = Vec::new();
    for (large, _) in integers.iter().filter(|(_, number)| number.abs() > 1 && integers.len() <= MAX_TRADED) {
        for (other, _) in integers.iter().filter(|(index, _)| index != large) {
            let pairs =
                [0, 1].into_iter().flat_map(|least| (0..=12).chain([-1]).map(move |small| (least, small)));
            changes.extend(pairs.map(|(least, small): (i32, i32)| {
                vec![(*large, Value::Int(least.into())), (*other, Value::Int(small.into()))]
            }));
        }
    }
    with_each(input, changes.split_off(passed.min(changes.len())))
}

/// New values, each with the index among [`Input::values`] of the one that it replaces.
type Change = Vec<(usize, Value)>;

fn with_each(input: &Input, changes: Vec<Change>) -> Proposals {
    let input = input.clone();
    Box::new(changes.into_iter().map(move |change| replaced(&input, change)))
}

fn replaced(input: &Input, mut change: Change) -> Input {
    let mut input = input.clone();
    // The last goes first, so that no index moves.
    change.sort_by_key(|(index, _)| std::cmp::Reverse(*index));
    for (index, new) in change {
        let mut pending: Vec<_> = input.body.roots_mut().into_iter().rev().collect();
        for _ in 0..index {
            let children = pending.pop().map(Value::children_mut).unwrap_or_default();
            pending.extend(children.into_iter().rev());
        }
        if let Some(old) = pending.pop() {
            *old = new;
        }
    }
    input
}

fn without_runs<T: Clone>(items: &[T]) -> impl Iterator<Item = Vec<T>> {
    runs(items.len(), BREADTH).map(|run| [&items[..run.start], &items[run.end..]].concat())
}

fn simpler(value: &Value) -> Vec<Value> {
    let parsed = |texts: &[&str]| texts.iter().filter_map(|text| Value::parse(text).ok()).collect();
    let dates =
        |old: Date| [Date { year: 2000, month: 1, day: 1 }, Date { day: 1, ..old }, Date { month: 1, ..old }];
    let times = |old: &Time| {
        [
            Time { zone: None, ..old.clone() },
            Time { second: 0, microsecond: 0, ..old.clone() },
            Time { hour: 0, minute: 0, ..old.clone() },
        ]
    };
    match value {
        Value::Bool(true) => vec![Value::Bool(false)],
        Value::Int(_) => {
            lesser_integers(integer_of(value).unwrap_or(1 << 99)).map(|it| Value::Int(it.into())).collect()
        }
        Value::Float(Float(old)) => {
            let rounded = (0..16).filter_map(|digits| format!("{old:.digits$e}").parse().ok());
            [0.0, 1.0, 0.5, -1.0, old.trunc(), old.abs()]
                .into_iter()
                .chain(rounded)
                .map(|it| Value::Float(Float(it)))
                .collect()
        }
        Value::Complex(real, imaginary) => {
            vec![Value::Complex(Float(0.0), *imaginary), Value::Complex(*real, Float(0.0))]
        }
        Value::Decimal(_) => parsed(&["Decimal('0')", "Decimal('1')", "Decimal('0.5')", "Decimal('-1')"]),
        Value::Fraction(..) => parsed(&["Fraction(0)", "Fraction(1)", "Fraction(1, 2)", "Fraction(-1, 2)"]),
        Value::Date(date) => dates(*date).map(Value::Date).into(),
        Value::Time(time) => times(time).map(Value::Time).into(),
        Value::DateTime(date, time) => {
            let times = times(time).map(|time| Value::DateTime(*date, time));
            times.into_iter().chain(dates(*date).map(|date| Value::DateTime(date, time.clone()))).collect()
        }
        Value::TimeDelta(old) => [
            TimeDelta { days: 0, ..*old },
            TimeDelta { seconds: 0, ..*old },
            TimeDelta { microseconds: 0, ..*old },
        ]
        .map(Value::TimeDelta)
        .into(),
        Value::List(items) => without_runs(items).map(Value::List).chain(inner(items)).collect(),
        Value::Tuple(items) => without_runs(items).map(Value::Tuple).collect(),
        Value::Set(items) => without_runs(items).map(Value::Set).collect(),
        Value::FrozenSet(items) => without_runs(items).map(Value::FrozenSet).collect(),
        Value::Dict(entries) => without_runs(entries)
            .map(Value::Dict)
            .chain(inner(entries.iter().map(|(_, value)| value)))
            .collect(),
        _ if let Some(plain) = made::in_subclass(value) => vec![plain.clone()],
        Value::Recipe(recipe) => match &**recipe {
            Recipe::Lambda { parameters, body } => {
                let bodies = body.children().into_iter().cloned().chain([Value::Int(0.into())]);
                bodies.map(|body| Recipe::Lambda { parameters: parameters.clone(), body }.into()).collect()
            }
            // What it is made from may do in its place, and so may the object that it is a copy of.
            _ => value.children().pop().into_iter().chain(special::original(value)).cloned().collect(),
        },
        _ if let Some((_, whole)) = made::maker(value) => vec![whole.clone()],
        Value::Operation(operation) => match &**operation {
            Operation::Call { on, name, arguments } => {
                let call =
                    |arguments| Operation::Call { on: on.clone(), name: name.clone(), arguments }.into();
                let keywords = without_runs(&arguments.keywords)
                    .map(|keywords| Arguments { keywords, ..arguments.clone() });
                let first = (1..arguments.positional.len()).map(|count| Arguments {
                    positional: arguments.positional[..count].to_vec(),
                    ..arguments.clone()
                });
                keywords.chain(first).map(call).collect()
            }
            _ => Vec::new(),
        },
        _ => Vec::new(),
    }
}

/// A container inside another may do in its place, where the type allows that.
fn inner<'v>(items: impl IntoIterator<Item = &'v Value>) -> impl Iterator<Item = Value> {
    items.into_iter().filter(|item| matches!(item, Value::List(_) | Value::Dict(_))).take(4).cloned()
}
