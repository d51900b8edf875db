//! Cuts long outputs down to the part around their first difference.

use serde::{Deserialize, Serialize};

use super::Attributed;
use crate::codec::json;
use crate::util::escape;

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
    /// From there to where all the outputs end alike.
    pub differing: String,
    /// What follows.
    pub after: String,
    /// The whole output's length in bytes.
    pub length: usize,
}

/// Where outputs first differ.
pub struct Difference {
    pub offset: usize,
    /// The JSON path there, if they are JSON.
    pub path: Option<String>,
    /// The start of the character that holds that byte.
    start: usize,
    /// How many bytes after that all the outputs end with.
    common_end: usize,
}

impl Difference {
    pub fn of(sides: &[Attributed<'_>]) -> Option<Self> {
        let outputs: Vec<&[u8]> = sides.iter().filter_map(|side| side.outcome.output()).collect();
        let (first, others) = outputs.split_first()?;
        let differing = || others.iter().filter(|other| *other != first);
        let offset =
            differing().map(|other| first.iter().zip(*other).take_while(|(a, b)| a == b).count()).min()?;
        let start = outputs.iter().map(|output| boundary(output, offset)).min()?;
        let ends_alike = |other: &&[u8]| {
            first[offset..].iter().rev().zip(other[offset..].iter().rev()).take_while(|(a, b)| a == b).count()
        };
        let mut common_end = differing().map(ends_alike).min()?;
        while common_end > 0 && is_continuation(first[first.len() - common_end]) {
            common_end -= 1;
        }
        let path = outputs.iter().find_map(|output| json::path_at(output, offset));
        Some(Self { offset, path, start, common_end })
    }
}

impl Excerpt {
    /// `show` spells an output that has no byte to point at.
    pub(super) fn new(
        output: &[u8],
        difference: Option<&Difference>,
        extent: Extent,
        show: fn(&[u8]) -> String,
    ) -> Self {
        let length = output.len();
        let Some(&Difference { start, common_end, .. }) = difference else {
            let before = show_final_space(abridge(output, INPUT, extent, show));
            return Self { before, differing: String::new(), after: String::new(), length };
        };
        let (from, to) = match extent {
            Extent::Excerpt => {
                (boundary(output, start.saturating_sub(BEFORE)), boundary(output, start + AFTER))
            }
            Extent::Whole => (0, length),
        };
        let end = to.min(length - common_end);
        let after = escape::data(&output[end..to]);
        let [before, differing, after] = escape::join([
            &(if from > 0 { "…" } else { "" }.to_owned() + &escape::data(&output[from..start])),
            &show_final_space(escape::data(&output[start..end])),
            &if to < length { after + "…" } else { show_final_space(after) },
        ]);
        Self { before, differing, after, length }
    }
}

fn is_continuation(byte: u8) -> bool {
    byte & 0xc0 == 0x80
}

/// The start of the character at `at`, so that a window never cuts one in two.
fn boundary(bytes: &[u8], at: usize) -> usize {
    let at = at.min(bytes.len());
    let starts_here = |at: &usize| bytes.get(*at).is_none_or(|byte| !is_continuation(*byte));
    (at.saturating_sub(3)..=at).rev().find(starts_here).unwrap_or(at)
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
    format!(
        "{}…{}",
        show(&bytes[..boundary(bytes, head)]),
        show(&bytes[boundary(bytes, bytes.len() - tail)..])
    )
}

pub fn show_final_space(text: String) -> String {
    text.strip_suffix(' ').map_or(text.clone(), |rest| format!("{rest}\\x20"))
}

impl Extent {
    /// How many items of a list to show, where an excerpt shows `usual`.
    pub(crate) fn limit(self, usual: usize) -> usize {
        if self == Self::Whole { usize::MAX } else { usual }
    }
}
