//! Cuts long outputs down to the part around their first difference.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Attributed;
use super::marked::{Marked, Spelling};
use crate::codec::edits::character_start;
use crate::codec::json;

/// Bytes of output shown before the first difference, and from it on.
const BEFORE: usize = 32;
const AFTER: usize = 48;
/// Bytes shown of an input: from its start, and from its end.
pub const INPUT: (usize, usize) = (320, 80);

/// How much of each input, output and log a report keeps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Extent {
    /// The part that matters most.
    #[default]
    Excerpt,
    /// All of it.
    Whole,
}

/// A window on an output. `before` is the same on every side; `…` stands for what is left out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Excerpt {
    /// Up to the first difference.
    pub before: String,
    /// From there to the end of the window's last difference.
    pub differing: String,
    /// What follows.
    pub after: String,
    /// The whole output's length in bytes.
    pub length: usize,
    /// The same window with each difference marked, unless `differing` is the only one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub marks: Option<Marked>,
}

/// Where outputs first differ.
pub struct Difference {
    pub offset: usize,
    /// The JSON path there, if they are JSON.
    pub path: Option<String>,
    /// The start of the character that holds that byte.
    start: usize,
}

impl Difference {
    pub fn of(sides: &[Attributed<'_>]) -> Option<Self> {
        let outputs: Vec<&[u8]> = sides.iter().filter_map(|side| side.outcome.output()).collect();
        let (first, others) = outputs.split_first()?;
        let differing = others.iter().filter(|other| *other != first);
        let offset =
            differing.map(|other| first.iter().zip(*other).take_while(|(a, b)| a == b).count()).min()?;
        let start = outputs.iter().map(|output| character_start(output, offset)).min()?;
        let path = outputs.iter().find_map(|output| json::path_at(output, offset));
        Some(Self { offset, path, start })
    }

    /// The bytes of an output that its excerpt shows.
    pub fn window(&self, output: &[u8], extent: Extent) -> Range<usize> {
        match extent {
            Extent::Excerpt => {
                character_start(output, self.start.saturating_sub(BEFORE))
                    ..character_start(output, self.start + AFTER)
            }
            Extent::Whole => 0..output.len(),
        }
    }
}

impl Excerpt {
    /// `marks` are the parts of the output that differ, in order.
    pub(super) fn new(
        output: &[u8],
        difference: Option<&Difference>,
        marks: &[Range<usize>],
        extent: Extent,
        spelling: Spelling,
    ) -> Self {
        let length = output.len();
        let Some(difference @ &Difference { start, .. }) = difference else {
            let marks = (!marks.is_empty() && !is_abridged(output, extent))
                .then(|| Marked::new(output, 0..length, marks.iter().cloned(), Extent::Whole, spelling));
            let before = spelling.abridge(output, INPUT, extent);
            return Self { before, differing: String::new(), after: String::new(), length, marks };
        };
        // A diff may place a change a little earlier or later than the first byte that differs. The window has its
        // first mark at that byte, so that `before` is the same on every side.
        let (window, shift) = (difference.window(output, extent), |at: usize| at.max(start));
        let mut marks = Vec::from_iter(marks.iter().map(|mark| shift(mark.start)..shift(mark.end)));
        marks.retain(|mark| !mark.is_empty() || mark.start > start);
        if marks.first().is_none_or(|mark| mark.start > start) {
            marks.insert(0, start..start);
        }
        let marked = Marked::window(output, window, marks, Extent::Whole, Spelling::Data);
        let [before, differing, after] = marked.thirds();
        Self { before, differing, after, length, marks: (marked.pieces().count() > 3).then_some(marked) }
    }

    /// The window, with its differences marked.
    pub fn marked(&self) -> Marked {
        match &self.marks {
            Some(marks) => marks.clone(),
            None if self.differing.is_empty() && self.after.is_empty() => Marked::plain(&self.before),
            None => Marked::of_pieces([&self.before, &self.differing, &self.after]),
        }
    }
}

pub fn abridge(
    bytes: &[u8],
    (head, tail): (usize, usize),
    extent: Extent,
    show: impl Fn(&[u8]) -> String,
) -> String {
    if extent == Extent::Whole || bytes.len() <= head + tail {
        return show(bytes);
    }
    let (end, start) = (character_start(bytes, head), character_start(bytes, bytes.len() - tail));
    format!("{}…{}", show(&bytes[..end]), show(&bytes[start..]))
}

/// What stands at an end of a text, to say whether it was cut there.
pub fn ellipsis(is_cut: bool) -> &'static str {
    if is_cut { "…" } else { "" }
}

/// Whether an input, or an output with no byte to point at, is shown only in part.
pub fn is_abridged(bytes: &[u8], extent: Extent) -> bool {
    extent == Extent::Excerpt && bytes.len() > INPUT.0 + INPUT.1
}

impl Extent {
    pub(crate) fn whole_if(is_whole: bool) -> Self {
        if is_whole { Self::Whole } else { Self::Excerpt }
    }

    /// How many items of a list to show, where an excerpt shows `usual`.
    pub(crate) fn limit(self, usual: usize) -> usize {
        if self == Self::Whole { usize::MAX } else { usual }
    }
}
