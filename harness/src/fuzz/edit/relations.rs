//! Edits that keep two parts of an input related: one argument nearly like another, and a count with what it measures.

use super::Editor;
use super::slots::{Slot, at, is_alike, slots};
use crate::fuzz::hints::hint_of;
use crate::fuzz::input::Body;

/// The widths of a binary count, in bytes. One that fits in a wide field also fits in its low bytes.
const WIDTHS: [usize; 4] = [8, 4, 2, 1];
/// How far into a text counts are looked for.
const HEADER: usize = 64;

impl Editor<'_> {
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
        if self.chance(80) {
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
        let counts = if self.is_text {
            decimal_counts(old)
        } else {
            [binary_counts(old), decimal_counts(old)].concat()
        };
        let is_over_the_edit =
            |count: &&Count| count.end <= unchanged && unchanged <= count.end + count.value;
        // One that measures all the rest, or the whole, is hardly chance.
        let is_sure = |count: &&Count| count.end + count.value == old.len() || count.value == old.len();
        let counts = Vec::from_iter(counts.iter().filter(is_over_the_edit));
        let count = match counts.iter().copied().find(is_sure) {
            Some(count) => self.chance(80).then_some(count)?,
            None => self.rng.choice(counts).filter(|_| !self.is_text && self.chance(25))?,
        };
        let value = (count.value + self.data.len()).checked_sub(old.len())?;
        let width = count.digits.len();
        let spelled = match count.spelling {
            Spelling::Decimal => {
                format!("{value:0width$}", width = width * usize::from(old[count.digits.start] == b'0'))
                    .into_bytes()
            }
            _ if value.checked_shr(8 * width as u32).is_some_and(|high| high > 0) => return None,
            Spelling::LittleEndian => (value as u64).to_le_bytes()[..width].to_vec(),
            Spelling::BigEndian => (value as u64).to_be_bytes()[8 - width..].to_vec(),
        };
        self.data.splice(count.digits.clone(), spelled);
        Some(())
    }
}

/// A number in a text that may be the length of what follows it.
#[derive(Clone)]
struct Count {
    digits: std::ops::Range<usize>,
    /// Where the part that it would measure starts.
    end: usize,
    value: usize,
    spelling: Spelling,
}

#[derive(Clone, Copy)]
enum Spelling {
    Decimal,
    LittleEndian,
    BigEndian,
}

fn binary_counts(text: &[u8]) -> Vec<Count> {
    let mut counts = Vec::new();
    for width in WIDTHS {
        for (start, field) in text.windows(width).take(HEADER).enumerate() {
            let push = |value: u64, byte: &u8| value << 8 | u64::from(*byte);
            let readings = [
                (field.iter().fold(0, push), Spelling::BigEndian),
                (field.iter().rfold(0, push), Spelling::LittleEndian),
            ];
            for (value, spelling) in
                readings.into_iter().filter(|(value, _)| (1..=text.len() as u64).contains(value))
            {
                counts.push(Count {
                    digits: start..start + width,
                    end: start + width,
                    value: value as usize,
                    spelling,
                });
            }
        }
    }
    counts
}

/// Each run of digits that a separator follows.
fn decimal_counts(text: &[u8]) -> Vec<Count> {
    let runs = super::text::token_spans(&text[..text.len().min(HEADER)]).into_iter();
    let count = |digits: std::ops::Range<usize>| {
        let value =
            str::from_utf8(&text[digits.clone()]).ok()?.parse().ok().filter(|value| *value <= text.len())?;
        let separator = if text[digits.end..].starts_with(b"\r\n") { 2 } else { 1 };
        let end = Some(digits.end + separator).filter(|end| *end <= text.len())?;
        Some(Count { digits, end, value, spelling: Spelling::Decimal })
    };
    runs.filter_map(count).collect()
}
