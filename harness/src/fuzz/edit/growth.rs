//! Makes one part of an input long and varied at once: a text, a container, or the steps that an object is taken through.
//!
//! All three are filled from a pool of distinct values. A small pool gives repeats, and a large one many live keys.

use tribunal_bridge::value::{Calls, Float, Value};

use super::slots::{Slot, at, is_alike, slots};
use super::{Edited, Editor, looks_like_json};
use crate::fuzz::input::{Body, integer_of, text_of, with_text};
use crate::fuzz::random::pick;

/// The most steps that are added.
const MAX_STEPS: usize = 1 << 10;

impl Editor<'_> {
    /// The parent, with a part of about `2^power` characters, items or steps.
    pub fn grow(mut self, power: usize) -> Option<Edited> {
        let (mut body, base) = (self.parent?.input.body.clone(), 1usize << power);
        let length = match self.rng.u8(..6) {
            0 => base - 1,
            1 => base,
            2 => base + 1,
            _ => base + self.rng.usize(..base),
        };
        let api = self.sources.api;
        match &mut body {
            Body::Raw(bytes) if looks_like_json(bytes) || self.sources.contract.codec.io.takes_json() => {
                return None;
            }
            Body::Raw(bytes) => {
                *bytes = self.long_text(bytes, self.sources.contract.codec.io.takes_unicode(), length)
            }
            Body::Calls(calls)
                if length <= MAX_STEPS
                    && !api.classes(calls, calls.0.len()).is_empty()
                    && self.chance(70) =>
            {
                self.add_many_steps(calls, length)?;
            }
            _ => self.grow_argument(&mut body, length)?,
        }
        self.finish(body).map(|edited| Edited { focus: None, ..edited })
    }

    fn grow_argument(&mut self, body: &mut Body, length: usize) -> Option<()> {
        let places = slots(body.roots());
        let sequences =
            Vec::from_iter(places.iter().filter_map(|(slot, value)| Some((slot, *value, length_of(value)?))));
        // An argument itself is likelier to be what a port has sized its buffers for.
        let outermost = sequences.iter().map(|(slot, ..)| slot.len()).min().filter(|_| self.chance(75));
        let fitting = sequences.iter().filter(|(slot, ..)| outermost.is_none_or(|depth| slot.len() == depth));
        let (slot, old, old_length) = *self.rng.choice(Vec::from_iter(fitting))?;
        let is_count = |value: &Value| integer_of(value) == Some(old_length as i128);
        let counts =
            Vec::from_iter(places.iter().filter(|(_, value)| is_count(value)).map(|(slot, _)| slot.clone()));
        let (slot, new): (Slot, _) = (slot.clone(), self.long_value(old, length)?);
        if let Some(count) = self.rng.choice(counts).filter(|_| self.rng.bool()) {
            *at(body.roots_mut(), &count)? = Value::Int(length_of(&new)?.into());
        }
        *at(body.roots_mut(), &slot)? = new;
        if self.rng.bool() {
            self.relate(body, Some(&slot));
        }
        Some(())
    }

    fn long_value(&mut self, old: &Value, length: usize) -> Option<Value> {
        if let Some(text) = text_of(old) {
            return with_text(old, self.long_text(text, matches!(old, Value::Str(_)), length));
        }
        Some(match old {
            Value::List(items) => Value::List(self.many_items(items, length)?),
            Value::Tuple(items) => Value::Tuple(self.many_items(items, length)?),
            Value::Set(items) => Value::Set(self.pool(items.first()?, length)),
            Value::FrozenSet(items) => Value::FrozenSet(self.pool(items.first()?, length)),
            Value::Dict(entries) => {
                let (key, value) = self.rng.choice(entries)?;
                let values = self.many_items(std::slice::from_ref(value), length)?;
                Value::Dict(self.pool(key, length).into_iter().zip(values).collect())
            }
            _ => return None,
        })
    }

    /// The text with a filling somewhere, so that it has `length` bytes or characters.
    fn long_text(&mut self, old: &[u8], is_text: bool, length: usize) -> Vec<u8> {
        (self.data, self.is_text) = (old.to_vec(), is_text);
        let size = self.pool_size(length).min(256);
        let own = || String::from_utf8_lossy(old).chars().map(|c| c.to_string().into_bytes()).collect();
        let mut pool: Vec<Vec<u8>> = match self.rng.u8(..4) {
            0 if is_text => own(),
            1 => (0..size.min(8)).map(|_| self.piece()).collect(),
            _ if is_text => {
                let first =
                    if self.rng.bool() { 'a' } else { self.character().chars().next().unwrap_or('a') };
                (first..=char::MAX).take(size).map(|c| c.to_string().into_bytes()).collect()
            }
            // From the top down, since sums and signs go wrong there first.
            2 => (0..=u8::MAX).rev().take(size).map(|byte| vec![byte]).collect(),
            _ => (0..size).map(|_| vec![self.rng.u8(..)]).collect(),
        };
        pool.retain(|piece| !piece.is_empty() && (!is_text || str::from_utf8(piece).is_ok()));
        pool.extend(pool.is_empty().then(|| b"a".to_vec()));
        let (mut filling, missing) = (Vec::new(), length.saturating_sub(old.len()));
        let counts_characters = is_text && self.rng.bool();
        for piece in self.take_from(&pool, missing) {
            let fits = counts_characters || filling.len() + piece.len() <= missing;
            filling.extend(if fits { &piece[..] } else { &b"a"[..usize::from(filling.len() < missing)] });
        }
        let at = if self.chance(40) { old.len() } else { self.position() };
        self.data.splice(at..at, filling);
        self.keep_count(old);
        let text = std::mem::take(&mut self.data);
        if self.chance(30) { self.edit_text(text, is_text, 1) } else { text }
    }

    /// Items like one of these, with these among them.
    fn many_items(&mut self, old: &[Value], length: usize) -> Option<Vec<Value>> {
        let (model, size) = (self.rng.choice(old)?, self.pool_size(length));
        // The model is copied for each item, so a large one stands for several.
        let count = (length / model.walk().count().div_ceil(4)).saturating_sub(old.len());
        let (pool, gap) = (self.pool(model, size), self.rng.usize(..=old.len()));
        let new = self.take_from(&pool, count).into_iter().cloned();
        Some(old[..gap].iter().cloned().chain(new).chain(old[gap..].iter().cloned()).collect())
    }

    /// Adds steps of a few forms. Their arguments come from one pool for each type, so that they meet again.
    fn add_many_steps(&mut self, calls: &mut Calls, count: usize) -> Option<()> {
        let mut forms = calls.clone();
        (0..self.rng.u8(2..10)).for_each(|_| _ = self.add_step(&mut forms, None));
        let bound = self.sources.api.classes(calls, calls.0.len());
        let is_usable = |part: &Value| !matches!(part, Value::Variable(name) if !bound.contains_key(name));
        forms.0.retain(|step| step.binds.is_none() && step.value.walk().all(is_usable));
        let (size, mut pools) = (self.pool_size(count / 2), Vec::<Vec<Value>>::new());
        for (_, value) in slots(forms.0.iter().map(|step| &step.value)) {
            if value.children().is_empty() && !pools.iter().any(|pool| is_alike(&pool[0], value)) {
                pools.push(self.pool(value, size));
            }
        }
        // A number that the object is made with may be how much it holds.
        let making = slots(calls.0.iter().map(|step| &step.value));
        let numbers = making
            .into_iter()
            .filter(|(slot, value)| calls.0[slot[0]].binds.is_some() && integer_of(value).is_some());
        if let Some((slot, _)) = self.rng.choice(Vec::from_iter(numbers)).filter(|_| self.chance(70)) {
            let roots = calls.0.iter_mut().map(|step| &mut step.value).collect();
            *at(roots, &slot)? = Value::Int(self.rng.usize(size.div_ceil(2)..=size).into());
        }
        for _ in 0..count {
            let mut step = self.rng.choice(&forms.0)?.clone();
            for slot in Vec::from_iter(slots([&step.value]).into_iter().map(|(slot, _)| slot)) {
                let Some(place) = at(vec![&mut step.value], &slot) else { continue };
                if let Some(pool) = pools.iter().find(|pool| is_alike(&pool[0], place)) {
                    *place = pick(self.rng, pool).clone();
                }
            }
            calls.0.push(step);
        }
        Some(())
    }

    fn pool_size(&mut self, length: usize) -> usize {
        let length = length.max(2);
        *pick(self.rng, &[1, 2, length.isqrt() + 1, length / 4 + 1, length / 2 + 1, length, length])
    }

    /// So many of the pool's values, in turn or by chance.
    fn take_from<'p, T>(&mut self, pool: &'p [T], count: usize) -> Vec<&'p T> {
        let is_in_turn = self.rng.bool();
        (0..count)
            .map(|index| if is_in_turn { &pool[index % pool.len()] } else { pick(self.rng, pool) })
            .collect()
    }

    /// `size` distinct values like `model`, or else that alone.
    fn pool(&mut self, model: &Value, size: usize) -> Vec<Value> {
        // Numbers a power of two apart fall into one bucket of a table.
        let stride = *pick(self.rng, &[1, 1, 1, -1, 1 << 8, 1 << 16, 1 << 32]);
        let stride = if self.chance(25) { self.rng.i128(2..1 << 20) } else { stride };
        let stride = if self.sources.allows_vast_numbers { stride } else { stride.signum() };
        let pool: Option<Vec<_>> = (0..size as i128).map(|index| varied(model, index, stride)).collect();
        pool.unwrap_or_else(|| vec![model.clone()])
    }
}

/// A value that differs for each `index`, and is `model` for 0.
pub fn varied(model: &Value, index: i128, stride: i128) -> Option<Value> {
    let with_first_varied =
        |items: &[Value]| Some([&[varied(items.first()?, index, stride)?], &items[1..]].concat());
    Some(match model {
        _ if index == 0 => model.clone(),
        Value::Int(number) => Value::Int(number + index * stride),
        Value::Float(Float(number)) if number.abs() < 1e9 => {
            Value::Float(Float(number + (index * stride) as f64 / 4.0))
        }
        Value::Tuple(items) => Value::Tuple(with_first_varied(items)?),
        Value::List(items) => Value::List(with_first_varied(items)?),
        _ => with_text(model, [text_of(model)?, index.to_string().as_bytes()].concat())?,
    })
}

pub fn length_of(value: &Value) -> Option<usize> {
    match value {
        Value::List(items) | Value::Tuple(items) | Value::Set(items) | Value::FrozenSet(items) => {
            Some(items.len())
        }
        Value::Dict(entries) => Some(entries.len()),
        _ => text_of(value).map(<[u8]>::len),
    }
}
