//! Passes the values that one function or method accepts or returns, and those of each finding, on to the others.
//!
//! The searches of all the names share one stock of values. They take turns, so a seed still repeats.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex};

use fastrand::Rng;
use tribunal_bridge::probe::Hint;
use tribunal_bridge::value::{Calls, Ending, Float, Reply, Text, Value};

use super::api::{Api, items};
use super::edit::slots;
use super::hints::hint_of;
use super::input::{integer_of, size_of};

/// A value below this power of two may travel at any time. A larger one goes when the ladder has come to its size.
pub const LONG: usize = 8;
/// How many values of one type and size are kept for each source: short ones, and long ones.
const KEPT: (usize, usize) = (16, 2);
/// No long value is added while the stock holds this many bytes and values.
const MAX_STOCK: usize = 1 << 21;
/// How many of an input's steps give values, and how many parts of each step's arguments and of its result do.
const MAX_STEPS: usize = 8;
const MAX_PARTS: usize = 6;
/// How many inputs in a hundred get another name's value: at first, and after so many have.
const SHARE: (u8, u8) = (12, 4);
const FIRST_TRIES: u32 = 1000;

/// How a name came by a value. The number says how much such a value is favoured.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Argument = 1,
    Result = 2,
    Finding = 8,
}

/// The values that one function or method has had in one role.
struct Source {
    key: Arc<str>,
    role: Role,
    /// By power of two and by type, the latest last.
    shelves: BTreeMap<(usize, String), Vec<Arc<Value>>>,
}

#[derive(Default)]
struct Sources {
    all: Vec<Source>,
    size: usize,
}

#[derive(Clone, Default)]
pub struct Stock(Arc<Mutex<Sources>>);

/// A value on its way to another name.
pub struct Traveller {
    /// The index of its source.
    pub source: usize,
    /// The function or method that it comes from, such as `Codec.encode`.
    pub key: Arc<str>,
    pub value: Arc<Value>,
}

/// One search's use of the stock.
#[derive(Default)]
pub struct Travel {
    pub stock: Stock,
    /// For each source, how many of its values have been chosen, and how many the oracle has accepted.
    counts: Vec<(u32, u32)>,
    tries: u32,
}

impl Travel {
    /// Whether there is any other function or method to pass values to.
    pub fn has_takers(&self, api: &Api) -> bool {
        Arc::strong_count(&self.stock.0) > 1 || api.signatures.len() > 1
    }

    /// Takes in the arguments and results of the steps that returned. For a finding, it takes every step's arguments.
    pub fn note(&self, api: &Api, calls: &Calls, reply: Option<&Reply>, is_finding: bool) {
        let (classes, mut sources) = (api.classes(calls, calls.0.len()), self.stock.0.lock().unwrap());
        for (index, step) in calls.0.iter().enumerate().rev().take(MAX_STEPS) {
            let key = step.value.as_operation().and_then(|operation| items::key_of(api, operation, &classes));
            let result = match reply.and_then(|reply| reply.0.get(index)).map(|step| &step.ending) {
                Some(Ending::Returned(value)) => Some(value),
                Some(Ending::Bound) => None,
                _ if is_finding => None,
                _ => continue,
            };
            let Some(key) = key else { continue };
            // What is made from a long argument stands for a long value, even if it is packed into a short one.
            let made_from = size_of(&step.value);
            for (role, whole, least) in
                [(Role::Argument, Some(&step.value), 0), (Role::Result, result, made_from)]
            {
                let parts = slots(whole).into_iter().take(MAX_PARTS).map(|(_, part)| part);
                for part in parts.filter(|part| part.walk().all(can_be_given)) {
                    let size = size_of(part).max(least);
                    sources.add(
                        &key,
                        if is_finding { Role::Finding } else { role },
                        part,
                        size.ilog2() as usize,
                    );
                }
            }
        }
    }

    /// Now and then, a short value of another name.
    pub fn short_value(&mut self, api: &Api, rng: &mut Rng) -> Option<Traveller> {
        let share = if self.tries < FIRST_TRIES { SHARE.0 } else { SHARE.1 };
        (self.has_takers(api) && rng.u8(..100) < share).then(|| self.choose(0..=LONG - 1, api, rng))?
    }

    /// A value whose size is at one of these powers of two. A source is the likelier, the more often its values have
    /// been accepted.
    pub fn choose(&mut self, powers: RangeInclusive<usize>, api: &Api, rng: &mut Rng) -> Option<Traveller> {
        let sources = &self.stock.0.lock().unwrap().all;
        self.counts.resize(sources.len(), (0, 0));
        let (mut chosen, mut total) = (None, 0.0);
        for (index, (source, (tried, accepted))) in sources.iter().zip(&self.counts).enumerate() {
            let is_foreign = api.roots.iter().any(|root| *root != *source.key);
            if is_foreign && source.shelves.keys().any(|(power, _)| powers.contains(power)) {
                let weight = f64::from(source.role as u8) * f64::from(accepted + 1) / f64::from(tried + 1);
                total += weight;
                chosen = if rng.f64() * total <= weight { Some(index) } else { chosen };
            }
        }
        let (source, Source { key, shelves, .. }) = chosen.map(|index| (index, &sources[index]))?;
        let (_, shelf) =
            rng.choice(Vec::from_iter(shelves.iter().filter(|((power, _), _)| powers.contains(power))))?;
        self.counts[source].0 += 1;
        self.tries = self.tries.saturating_add(1);
        Some(Traveller { source, key: key.clone(), value: rng.choice(shelf)?.clone() })
    }

    pub fn note_accepted(&mut self, source: usize) {
        self.counts[source].1 += 1;
    }
}

impl Sources {
    fn add(&mut self, key: &str, role: Role, value: &Value, power: usize) {
        if power >= LONG && self.size >= MAX_STOCK {
            return;
        }
        let known = self.all.iter().position(|source| source.role == role && *source.key == *key);
        let index = known.unwrap_or_else(|| {
            self.all.push(Source { key: key.into(), role, shelves: BTreeMap::new() });
            self.all.len() - 1
        });
        let shelf = self.all[index].shelves.entry((power, value.type_name().to_owned())).or_default();
        if shelf.iter().all(|other| **other != *value) {
            shelf.push(Arc::new(value.clone()));
            self.size += size_of(value);
            if shelf.len() > if power < LONG { KEPT.0 } else { KEPT.1 } {
                self.size -= size_of(&shelf.remove(0));
            }
        }
    }
}

/// Whether a search could have made it up. A result may hold what no case can, or what a worker need not read.
fn can_be_given(value: &Value) -> bool {
    match value {
        Value::Int(_) => integer_of(value).is_some(),
        Value::Float(Float(number)) => !(number.is_nan() && number.is_sign_negative()),
        Value::Str(text) => matches!(text, Text::Unicode(_)),
        Value::List(_) | Value::Tuple(_) | Value::Set(_) | Value::FrozenSet(_) | Value::Dict(_) => true,
        _ => hint_of(value) != Hint::Opaque,
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use tribunal_bridge::value::StepResult;

    use super::*;

    #[test]
    fn only_valid_values_and_those_of_findings_travel_and_only_to_other_names() {
        let (mut travel, mut api, mut rng) = (Travel::default(), Api::default(), Rng::with_seed(1));
        let parse = |text| Calls::parse_with(text, None, &|_| false).unwrap();
        let returned = |text| Ending::Returned(Value::parse(text).unwrap());
        let endings = [returned(r"['out', '\ud800']"), Ending::Raised(None), returned("'own'")];
        let reply = Reply(endings.map(|ending| StepResult { ending, changed: Vec::new() }).into());
        travel.note(&api, &parse("f('in'); f('refused'); g('mine')"), Some(&reply), false);
        travel.note(&api, &parse("h('found')"), None, true);
        api.roots.push("g".to_owned());
        let chosen = (0..200).filter_map(|_| travel.choose(0..=LONG, &api, &mut rng));
        let values = BTreeSet::from_iter(chosen.map(|traveller| traveller.value.to_string()));
        assert_eq!(Vec::from_iter(values), ["'found'", "'in'", "'out'"]);
    }
}
