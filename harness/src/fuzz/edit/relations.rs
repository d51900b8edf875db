//! Edits that keep two parts of an input related: one argument, object or part of a text nearly like another, and a
//! count with what it measures.

use std::ops::Range;

use tribunal_bridge::value::{Calls, Value};

use super::Editor;
use super::slots::{Slot, at, is_alike, slots};
use super::text::token_spans;
use crate::fuzz::api::unused_name;
use crate::fuzz::counts::{Count, counts};
use crate::fuzz::hints::hint_of;
use crate::fuzz::input::Body;
use crate::fuzz::made;

/// How many copies in a hundred get a small edit.
const EDITED: u8 = 80;
/// How many of the parts that one separator makes of a text are looked at.
const MAX_PARTS: usize = 16;

impl Editor<'_> {
    /// Relates two objects or two arguments.
    pub(super) fn relate_any(&mut self, body: &mut Body) -> Option<()> {
        if let Body::Calls(calls) = body
            && self.relate_objects(calls).is_some()
        {
            return Some(());
        }
        self.relate(body, None)
    }

    /// Most often, in a step that takes two objects of one class, makes one a near copy of the other. The copy is made
    /// as the other was, and goes through the same steps.
    fn relate_objects(&mut self, calls: &mut Calls) -> Option<()> {
        let api = self.sources.api;
        let (classes, mut pairs) = (api.classes(calls, calls.0.len()), Vec::new());
        for (index, step) in calls.0.iter().enumerate() {
            let of_operands = Vec::from_iter(
                step.value.children().into_iter().map(|operand| api.class_of(operand, &classes)),
            );
            for (from, class) in of_operands.iter().enumerate().filter(|(_, class)| class.is_some()) {
                let others = (0..of_operands.len()).filter(|to| *to != from && of_operands[*to] == *class);
                pairs.extend(others.map(|to| (index, from, to)));
            }
        }
        let (index, from, to) = self.rng.choice(pairs).filter(|_| self.chance(75))?;
        let (mut copy, mut history) = (calls.0[index].value.children()[from].clone(), Vec::new());
        if let Value::Variable(old) = copy.clone() {
            let (original, name) = (Value::Variable(old.clone()), unused_name(calls));
            copy = Value::Variable(name.clone());
            for step in &calls.0[..index] {
                let is_used = || step.value.walk().any(|part| *part == original);
                if step.binds.as_ref().map_or_else(is_used, |bound| *bound == old) {
                    let mut step = step.clone();
                    step.binds = step.binds.map(|_| name.clone());
                    made::fill(&mut step.value, &mut |part| (*part == original).then(|| copy.clone()));
                    history.push(step);
                }
            }
        }
        if self.chance(EDITED) {
            let making = self.rng.choice(&mut history).map_or(&mut copy, |step| &mut step.value);
            self.edit_operation(making, &classes);
        }
        *calls.0[index].value.children_mut().swap_remove(to) = copy;
        calls.0.splice(index..index, history);
        Some(())
    }

    /// Parts the text at some separator, and makes one of the parts a near copy of another.
    pub(super) fn relate_parts(&mut self) -> Option<()> {
        let mut marks = token_spans(&self.data);
        marks.retain(|span| !self.data[span.start].is_ascii_alphanumeric());
        // Each separator is as likely as any other, since the rarest often parts the largest pieces.
        marks.sort_by_key(|span| &self.data[span.clone()]);
        marks.dedup_by_key(|span| &self.data[span.clone()]);
        let mark = self.rng.choice(marks)?;
        let ends = memchr::memmem::find_iter(&self.data, &self.data[mark.clone()]).chain([self.data.len()]);
        let parts = ends.scan(0, |start, end| Some(std::mem::replace(start, end + mark.len())..end));
        let mut parts: Vec<Range<usize>> = parts.filter(|part| !part.is_empty()).take(MAX_PARTS).collect();
        self.rng.shuffle(&mut parts);
        let (from, to) = (parts.pop()?, parts.pop()?);
        let part = self.data[from].to_vec();
        let whole = std::mem::replace(&mut self.data, part);
        if self.chance(EDITED) {
            self.edit_as_plain_text();
        }
        let copy = std::mem::replace(&mut self.data, whole);
        self.replace(to, copy)
    }

    /// Makes some other place hold what `source` does, or any place if none is given, most often with a small edit.
    /// The two then tie, or nearly match.
    pub(super) fn relate(&mut self, body: &mut Body, source: Option<&Slot>) -> Option<()> {
        let slots = slots(body.roots());
        let (from, value) = match source {
            Some(source) => slots.iter().find(|(slot, _)| slot == source)?,
            None => self.rng.choice(&slots)?,
        };
        let is_apart = |slot: &Slot| !slot.starts_with(from) && !from.starts_with(slot);
        let others = slots.iter().filter(|(slot, other)| is_apart(slot) && is_alike(value, other));
        let (to, mut copy) = (self.rng.choice(Vec::from_iter(others))?.0.clone(), (*value).clone());
        if self.chance(EDITED) {
            let hint = hint_of(&copy);
            self.edit_value(&mut copy, &hint)?;
        }
        at(body.roots_mut(), &to).map(|place| *place = copy)
    }

    /// After an edit of `old`, changes a count near its start that measured the part which has grown or shrunk.
    pub(super) fn keep_count(&mut self, old: &[u8]) -> Option<()> {
        if self.data.len() == old.len() {
            return None;
        }
        let unchanged = old.iter().zip(&self.data).take_while(|(ours, theirs)| ours == theirs).count();
        let is_over_the_edit = |count: &Count| unchanged <= count.end + count.value;
        let counts = Vec::from_iter(counts(old, unchanged, self.is_text).filter(is_over_the_edit));
        let count = match counts.iter().find(|count| count.is_sure(old)) {
            Some(count) => self.chance(80).then_some(count)?,
            None => self.rng.choice(&counts).filter(|_| !self.is_text && self.chance(25))?,
        };
        let spelled = count.spell(old, (count.value + self.data.len()).checked_sub(old.len())?)?;
        self.data.splice(count.digits.clone(), spelled);
        Some(())
    }
}
