//! Escaped text in which the parts that differ from another text are marked.

use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize, Serializer};

use super::WHOLE;
use super::excerpt::{Extent, abridge, ellipsis};
use crate::codec::edits::character_start;
use crate::util::escape;

/// A text of up to this many bytes is never shortened.
const SHORT: usize = 160;
/// In a longer one: the bytes kept on each side of a mark, those kept of a mark's start and end, and how many marks.
const CONTEXT: usize = 32;
const MARK: (usize, usize) = (80, 24);
const MARKS: usize = 4;

/// How bytes are spelled out.
#[derive(Clone, Copy)]
pub enum Spelling {
    Data,
    /// For text in Python's notation, in which a quote shows where spaces end.
    Python,
}

impl Spelling {
    fn spell(self, bytes: &[u8]) -> String {
        match self {
            Self::Data => escape::data(bytes),
            Self::Python => escape::python_piece(bytes),
        }
    }

    /// The start and the end of a text that nothing visible may follow.
    pub fn abridge(self, bytes: &[u8], kept: (usize, usize), extent: Extent) -> String {
        let text = abridge(bytes, kept, extent, |part| self.spell(part));
        match (self, text.strip_suffix(' ')) {
            (Self::Data, Some(rest)) => format!("{rest}\\x20"),
            _ => text,
        }
    }
}

/// Text in pieces, of which the second, the fourth and so on differ. Such a piece is empty where the other text has
/// something more. `…` stands for what is left out.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(from = "Vec<String>")]
pub struct Marked {
    /// The pieces are held together, since a report may have millions of them.
    text: Box<str>,
    /// Where each piece ends.
    ends: Box<[usize]>,
}

impl Marked {
    /// `marks` are in order. What they have outside `range` is passed over.
    pub(super) fn new(
        bytes: &[u8],
        range: Range<usize>,
        marks: impl IntoIterator<Item = Range<usize>>,
        extent: Extent,
        spelling: Spelling,
    ) -> Self {
        let extent = if range.len() <= SHORT { Extent::Whole } else { extent };
        let (mut pieces, mut done) = (Vec::new(), range.start);
        let marks = marks.into_iter().skip_while(|mark| mark.end <= range.start && mark.start < range.start);
        let is_inside = |mark: &Range<usize>| mark.start < range.end || mark.end == range.end;
        for mark in marks.take_while(is_inside).take(extent.limit(MARKS)) {
            let mark = mark.start.max(done)..mark.end.min(range.end);
            let kept = (if pieces.is_empty() { 0 } else { CONTEXT }, CONTEXT);
            let alike = &bytes[done..mark.start];
            // The first piece is the same on every side, so it is spelled alike even where it ends this one.
            pieces.push(match mark.start == range.end && !pieces.is_empty() {
                true => spelling.abridge(alike, kept, extent),
                false => abridge(alike, kept, extent, |part| spelling.spell(part)),
            });
            pieces.push(spelling.abridge(&bytes[mark.clone()], MARK, extent));
            done = mark.end;
        }
        let kept = if pieces.is_empty() { SHORT } else { CONTEXT };
        pieces.push(spelling.abridge(&bytes[done..range.end], (kept, 0), extent));
        pieces.into()
    }

    /// The same, with `…` at each end where `bytes` go on beyond `range`.
    pub(super) fn window(
        bytes: &[u8],
        range: Range<usize>,
        marks: impl IntoIterator<Item = Range<usize>>,
        extent: Extent,
        spelling: Spelling,
    ) -> Self {
        let (before, after) = (ellipsis(range.start > 0), ellipsis(range.end < bytes.len()));
        let Self { text, mut ends } = Self::new(bytes, range, marks, extent, spelling);
        ends.iter_mut().for_each(|end| *end += before.len());
        ends.last_mut().into_iter().for_each(|last| *last += after.len());
        Self { text: [before, &text, after].concat().into(), ends }
    }

    /// The first [`WHOLE`] bytes, with nothing else left out.
    pub(super) fn start_of(bytes: &[u8], marks: Vec<Range<usize>>, spelling: Spelling) -> Self {
        Self::window(bytes, 0..character_start(bytes, WHOLE), marks, Extent::Whole, spelling)
    }

    /// Text that is escaped already, in pieces as they are stored.
    pub(super) fn of_pieces<const N: usize>(pieces: [&str; N]) -> Self {
        Vec::from(pieces.map(str::to_owned)).into()
    }

    /// Text that is escaped already, and has no mark.
    pub(crate) fn plain(text: &str) -> Self {
        Self::of_pieces([text])
    }

    /// Each piece, with true if it differs.
    pub fn pieces(&self) -> impl Iterator<Item = (&str, bool)> {
        let starts = [0].iter().chain(&self.ends);
        starts
            .zip(&self.ends)
            .enumerate()
            .map(|(index, (start, end))| (&self.text[*start..*end], index % 2 == 1))
    }

    /// What is before the first mark, what is from there to the end of the last, and what follows.
    pub(super) fn thirds(&self) -> [String; 3] {
        let (start, end) = match self.ends[..] {
            [first, .., last_mark, _] => (first, last_mark),
            _ => (self.text.len(), self.text.len()),
        };
        [&self.text[..start], &self.text[start..end], &self.text[end..]].map(str::to_owned)
    }
}

#[doc(hidden)]
impl From<Vec<String>> for Marked {
    fn from(mut pieces: Vec<String>) -> Self {
        escape::join(&mut pieces);
        let ends = pieces.iter().scan(0, |end, piece| {
            *end += piece.len();
            Some(*end)
        });
        Self { ends: ends.collect(), text: pieces.concat().into() }
    }
}

impl Serialize for Marked {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.pieces().map(|(piece, _)| piece))
    }
}

impl fmt::Display for Marked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
