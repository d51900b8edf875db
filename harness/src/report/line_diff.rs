//! Shows two texts of several lines as the lines that differ, each with a few around it.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::excerpt::Extent;
use super::is_zero;
use super::marked::{Marked, Spelling};
use crate::codec::edits::{Change, Texts};

/// How many lines are shown before and after a change, of each side of one change, and in all.
const CONTEXT: usize = 2;
const PER_CHANGE: usize = 8;
const TOTAL: usize = 40;

/// The lines of two texts. Their numbers show where some are left out.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LineDiff {
    /// In order, and in each change the expected lines first.
    pub lines: Vec<DiffLine>,
    /// How many more lines differ.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub more: usize,
}

/// One line, without its line feed unless that is where it differs.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DiffLine {
    /// Its number in the expected text, from 1, if that has it.
    pub expected: Option<usize>,
    /// The same in the actual text.
    pub actual: Option<usize>,
    /// The line.
    pub text: Marked,
    /// Whether it ends one text with no line feed, while the other text ends with one.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub lacks_newline: bool,
}

/// Whether these are worth showing by the line: one has several, and they are not binary data.
pub fn has_lines(Texts { old, new }: Texts<'_>) -> bool {
    let is_text = |bytes: &[u8]| !bytes.contains(&0) && str::from_utf8(bytes).is_ok();
    let has_several = |bytes: &[u8]| bytes.split_last().is_some_and(|(_, rest)| rest.contains(&b'\n'));
    (has_several(old) || has_several(new)) && is_text(old) && !new.contains(&0)
}

impl LineDiff {
    /// `changes` are of whole lines.
    pub(super) fn new(texts: Texts<'_>, changes: &[Change], extent: Extent) -> Self {
        let mut builder = Builder { texts, extent, numbers: [1, 1], diff: Self::default() };
        let mut done = 0;
        for (index, change) in changes.iter().enumerate() {
            builder.same(done..change.old.start, index > 0, true);
            builder.changed(change);
            done = change.old.end;
        }
        builder.same(done..texts.old.len(), true, false);
        builder.diff
    }

    /// Each line, with true if some are left out between it and the one before.
    pub(crate) fn with_gaps(&self) -> impl Iterator<Item = (&DiffLine, bool)> {
        self.lines.iter().scan([None; 2], |last: &mut [Option<usize>; 2], line| {
            let mut follows_gap = false;
            for (last, number) in last.iter_mut().zip([line.expected, line.actual]) {
                follows_gap |= last.zip(number).is_some_and(|(last, number)| number.saturating_sub(last) > 1);
                *last = number.or(*last);
            }
            Some((line, follows_gap))
        })
    }
}

struct Builder<'t> {
    texts: Texts<'t>,
    extent: Extent,
    /// The number of the next line in the old text and in the new.
    numbers: [usize; 2],
    diff: LineDiff,
}

impl Builder<'_> {
    fn is_full(&self) -> bool {
        self.diff.lines.len() >= self.extent.limit(TOTAL)
    }

    /// Takes lines of the old text that the new one has too, and shows those next to a change.
    fn same(&mut self, range: Range<usize>, follows_change: bool, leads_to_change: bool) {
        let (old, context) = (self.texts.old, self.extent.limit(CONTEXT));
        let count = lines(old, range.clone()).count();
        for (index, line) in lines(old, range).enumerate() {
            let is_near =
                (follows_change && index < context) || (leads_to_change && count - index <= context);
            if is_near && !self.is_full() {
                let [expected, actual] = self.numbers.map(|first| Some(first + index));
                let text = Marked::new(old, line, [], self.extent, Spelling::Data);
                self.diff.lines.push(DiffLine { expected, actual, text, lacks_newline: false });
            }
        }
        self.numbers = self.numbers.map(|first| first + count);
    }

    fn changed(&mut self, change: &Change) {
        let (Texts { old, new }, has_room) = (self.texts, !self.is_full());
        let changes =
            Vec::from_iter(has_room.then(|| self.texts.changed_characters(change)).into_iter().flatten());
        let (old_marks, new_marks): (Vec<_>, Vec<_>) = changes.into_iter().map(|it| (it.old, it.new)).unzip();
        let sides = [(old, &change.old, old_marks, new), (new, &change.new, new_marks, old)];
        for (side, (text, range, marks, other)) in sides.into_iter().enumerate() {
            for (index, line) in lines(text, range.clone()).enumerate() {
                let number = Some(self.numbers[side]);
                self.numbers[side] += 1;
                if !has_room || index >= self.extent.limit(PER_CHANGE) {
                    self.diff.more += 1;
                    continue;
                }
                // A line feed is shown where a change starts with it, since nothing else would then be marked.
                let shows_feed = marks.iter().any(|mark| mark.start == line.end && !mark.is_empty());
                let shown = line.start..line.end + usize::from(shows_feed);
                self.diff.lines.push(DiffLine {
                    expected: number.filter(|_| side == 0),
                    actual: number.filter(|_| side == 1),
                    lacks_newline: line.end == text.len() && other.ends_with(b"\n"),
                    text: Marked::new(text, shown, marks.iter().cloned(), self.extent, Spelling::Data),
                });
            }
        }
    }
}

/// The lines in that part of a text, without their line feeds.
fn lines(text: &[u8], range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    text[range.clone()].split_inclusive(|byte| *byte == b'\n').scan(range.start, |next, line| {
        let start = std::mem::replace(next, *next + line.len());
        Some(start..*next - usize::from(line.ends_with(b"\n")))
    })
}
