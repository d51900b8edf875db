//! Puts what either side compares a part of the input with in the place of that part.

use tribunal_bridge::probe::{Comparison, Operand, Relation};
use tribunal_bridge::value::{Float, Value};

use super::Editor;
use super::slots::attribute_name;
use super::text::{find, token_spans};
use super::values::resize;
use crate::codec::edits::character_start;
use crate::fuzz::dictionary::MAX_LENGTH;
use crate::fuzz::input::{integer_of, text_of, with_text};
use crate::fuzz::outline::{Kind, lines, outline, units};
use crate::fuzz::port_probes::PORT_SITES;
use crate::fuzz::random::pick;

/// How many comparisons are tried before one is found whose operand is in the input.
const TRIES: usize = 3;
/// How many of a container's items are searched for it.
const MAX_SEARCHED: usize = 8;

impl Editor<'_> {
    pub(super) fn has_comparisons(&self) -> bool {
        self.study().is_some_and(|study| !study.comparisons.is_empty())
    }

    /// One whose place in its side's source is as likely as any other, however often it ran. Compiled code compares
    /// far more than Python does, so the two sides are as likely as each other.
    fn comparison(&mut self) -> Option<Comparison> {
        let all = &self.study()?.comparisons;
        let side = match all.split_at(all.partition_point(|comparison| comparison.site < PORT_SITES)) {
            (only, []) | ([], only) => only,
            (oracles, ports) => *pick(self.rng, &[oracles, ports]),
        };
        let sites = Vec::from_iter(side.chunk_by(|a, b| a.site == b.site));
        let site = self.rng.choice(sites)?;
        let mut comparison = pick(self.rng, site).clone();
        if comparison.relation == Relation::Equal && self.chance(20) {
            std::mem::swap(&mut comparison.left, &mut comparison.right);
        }
        if let Operand::Int(number) = &mut comparison.right {
            *number = (*number).clamp(-(1 << 100), 1 << 100) + pick(self.rng, &[-1, 0, 0, 1]);
        }
        Some(comparison)
    }

    pub(super) fn substitute_in_text(&mut self) -> Option<()> {
        (0..TRIES).find_map(|_| {
            let comparison = self.comparison()?;
            self.put_in_text(&comparison)
        })
    }

    /// Now and then makes such an edit in one of the values.
    pub(super) fn substitute_among(&mut self, mut values: Vec<&mut Value>) -> Option<()> {
        if !self.has_comparisons() || !self.chance(20) {
            return None;
        }
        for _ in 0..TRIES {
            let comparison = self.comparison()?;
            let put = |editor: &mut Self, value: &mut Value| editor.put_in_value(value, &comparison);
            if self.put_in_one_of(&mut values, &put).is_some() {
                return Some(());
            }
        }
        // The operand may be worked out from a number, and then moves with it.
        let Comparison { left: Operand::Int(left), right: Operand::Int(right), .. } = self.comparison()?
        else {
            return None;
        };
        let shift = right.checked_sub(left).filter(|shift| shift.unsigned_abs() < 1 << 64)?
            * pick(self.rng, &[1, -1]);
        self.put_in_one_of(&mut values, &|_, value| {
            integer_of(value).map(|old| *value = Value::Int((old + shift).into()))
        })
    }

    /// Tries `put` on values and on all inside them, from a random one on, until it succeeds.
    pub(super) fn put_in_one_of(
        &mut self,
        values: &mut [&mut Value],
        put: &dyn Fn(&mut Self, &mut Value) -> Option<()>,
    ) -> Option<()> {
        let first = self.rng.choice(0..values.len())?;
        (0..values.len().min(MAX_SEARCHED)).find_map(|offset| {
            let value = &mut *values[(first + offset) % values.len()];
            let name = attribute_name(value);
            let mut children = value.children_mut();
            if let Some(index) = name {
                children.remove(index);
            }
            self.put_in_one_of(&mut children, put).or_else(|| put(self, value))
        })
    }

    fn put_in_value(&mut self, value: &mut Value, comparison: &Comparison) -> Option<()> {
        let as_float = |operand: &Operand| match operand {
            Operand::Int(number) => Some(*number as f64),
            Operand::Float(number) => Some(*number),
            Operand::Text(_) => None,
        };
        match (&mut *value, &comparison.left, &comparison.right) {
            (Value::Int(old), Operand::Int(left), Operand::Int(right)) if *old == (*left).into() => {
                *old = (*right).into()
            }
            (Value::Float(old), left, right) if Some(old.0) == as_float(left) => {
                *old = Float(as_float(right)?)
            }
            (Value::List(items) | Value::Tuple(items), Operand::Int(left), Operand::Int(right))
                if items.len() as i128 == *left =>
            {
                let (index, length) = (self.rng.choice(0..items.len())?, self.affordable(*right)?);
                resize(items, index..index + 1, length);
            }
            _ => {
                self.data = text_of(value)?.to_vec();
                self.is_text = matches!(value, Value::Str(_));
                self.put_in_text(comparison)?;
                *value = with_text(value, std::mem::take(&mut self.data))?;
            }
        }
        Some(())
    }

    fn affordable(&mut self, length: i128) -> Option<usize> {
        let length = usize::try_from(length)
            .ok()
            .filter(|it| *it < MAX_LENGTH && self.sources.budget.affords(*it, true))?;
        self.aim = self.aim.max((length, true));
        Some(length)
    }

    fn put_in_text(&mut self, comparison: &Comparison) -> Option<()> {
        let (left, right) = match (&comparison.left, &comparison.right) {
            (Operand::Text(left), Operand::Text(right)) => (left, right),
            (Operand::Int(left), Operand::Int(right)) => return self.put_number(*left, *right),
            _ => return None,
        };
        let found = if left.is_empty() && self.rng.bool() {
            self.data.len()..self.data.len()
        } else {
            find(&self.data, left, self.rng)?
        };
        let overwritten = if self.rng.bool() { right.len().min(left.len()) } else { 0 };
        let span = match comparison.relation {
            Relation::Equal => found,
            Relation::StartsWith => {
                found.start..character_start(&self.data, found.start + overwritten).max(found.start)
            }
            Relation::EndsWith => character_start(&self.data, found.end - overwritten)..found.end,
            Relation::Contains => {
                let at = character_start(&self.data, self.rng.usize(found.start..=found.end));
                at..at
            }
        };
        self.replace(span, right)
    }

    /// A number may stand in a text as digits, as a character's code, or as a length.
    fn put_number(&mut self, old: i128, new: i128) -> Option<()> {
        let data = &self.data;
        let is_old = |span: &std::ops::Range<usize>| {
            data[span.start].is_ascii_digit()
                && str::from_utf8(&data[span.clone()]).ok().and_then(|it| it.parse().ok()) == Some(old)
        };
        if let Some(span) = self.rng.choice(Vec::from_iter(token_spans(data).into_iter().filter(is_old)))
            && self.chance(80)
        {
            let width = if self.data[span.start] == b'0' { span.len() } else { 0 };
            return self.replace(span, format!("{new:0width$}"));
        }
        let spell = |code: i128| match u8::try_from(code) {
            Ok(byte) if !self.is_text => Some(vec![byte]),
            _ => Some(char::from_u32(code.try_into().ok()?)?.to_string().into_bytes()),
        };
        if let Some((old, new)) = spell(old).zip(spell(new))
            && let Some(span) = find(&self.data, &old, self.rng)
            && self.chance(80)
        {
            return self.replace(span, new);
        }
        self.put_length(usize::try_from(old).ok()?, new)
    }

    /// The whole text, a line or a quoted string that is `old` bytes or characters long gets the `new` length.
    fn put_length(&mut self, old: usize, new: i128) -> Option<()> {
        let data = &self.data;
        let strings =
            outline(data).into_iter().filter(|node| node.kind == Kind::String).map(|node| node.inside());
        let lines = lines(data)
            .into_iter()
            .map(|line| line.start..line.end - usize::from(data[line.end - 1] == b'\n'));
        let parts = strings.chain(lines).chain(std::iter::once(0..data.len()));
        let is_as_long = |part: &std::ops::Range<usize>| {
            part.len() == old || (part.len() > old && units(data, part.clone()).take(old + 1).count() == old)
        };
        let part = self.rng.choice(Vec::from_iter(parts.filter(is_as_long)))?;
        let new = self.affordable(new)?;
        let Some(missing) = new.checked_sub(old) else {
            return self.replace(character_start(&self.data, part.start + new).max(part.start)..part.end, "");
        };
        let anywhere = character_start(&self.data, self.rng.usize(part.start..=part.end));
        let at = *pick(self.rng, &[part.end, anywhere, anywhere]);
        let filling = self.filling(missing);
        self.insert(at, filling)
    }
}
