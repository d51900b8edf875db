//! Edits of whole lines and of their ends.

use std::ops::Range;

use super::{Edit, Editor};
use crate::fuzz::outline::lines;
use crate::fuzz::random::pick;
use crate::fuzz::tables;

pub const EDITS: &[Edit] = &[
    (6, change_line_end),
    (1, |editor| editor.insert(0, "\u{feff}")),
    (3, add_twin_lines),
    (1, repeat_line),
    (8, graft_line),
    (3, delete_line),
    (2, swap_lines),
];

/// A line, without its end.
fn line_of(editor: &mut Editor<'_>, lines: &[Range<usize>], text: Option<&[u8]>) -> Option<Range<usize>> {
    let line = editor.rng.choice(lines)?;
    Some(line.start..line.end - usize::from(text.unwrap_or(&editor.data)[line.end - 1] == b'\n'))
}

fn line(editor: &mut Editor<'_>) -> Option<Range<usize>> {
    line_of(editor, &lines(&editor.data), None)
}

fn change_line_end(editor: &mut Editor<'_>) -> Option<()> {
    let (line, blank) = (line(editor).unwrap_or(0..0), pick(editor.rng, tables::BLANKS).as_bytes());
    let end = line.end..editor.data.len().min(line.end + 1);
    match editor.rng.u8(..8) {
        0 => editor.replace(end, ""),
        1 => editor.replace(end, blank),
        2 | 3 => editor.insert(line.start, blank),
        4 | 5 => editor.insert(line.end, blank),
        6 => editor.insert(end.end, [blank, b"\n"].concat()),
        _ => {
            let all = editor.data.split(|byte| *byte == b'\n').collect::<Vec<_>>().join(&b"\r\n"[..]);
            editor.replace(0..editor.data.len(), all)
        }
    }
}

fn add_twin_lines(editor: &mut Editor<'_>) -> Option<()> {
    let line = line(editor)?;
    editor.twins(line, b"\n")
}

fn repeat_line(editor: &mut Editor<'_>) -> Option<()> {
    let lines = lines(&editor.data);
    let line = line_of(editor, &lines, None)?;
    editor.multiply(line, b"\n", lines.len())
}

fn graft_line(editor: &mut Editor<'_>) -> Option<()> {
    let (ours, donor) = (line(editor)?, editor.donor()?);
    let theirs = &donor[line_of(editor, &lines(donor), Some(donor))?];
    if editor.chance(70) {
        editor.insert(ours.end, [b"\n", theirs].concat())
    } else {
        editor.insert(ours.start, [theirs, b"\n"].concat())
    }
}

fn delete_line(editor: &mut Editor<'_>) -> Option<()> {
    let line = editor.rng.choice(lines(&editor.data))?;
    editor.replace(line, "")
}

fn swap_lines(editor: &mut Editor<'_>) -> Option<()> {
    let (a, b) = (line(editor)?, line(editor)?);
    editor.exchange(a, b)
}

impl Editor<'_> {
    /// How many bytes the whole input, or the line at `at`, lacks to be at a limit.
    pub(super) fn shortfall(&mut self, at: usize) -> Option<usize> {
        let (before, after) = self.data.split_at(at);
        let start = memchr::memrchr(b'\n', before).map_or(0, |end| end + 1);
        let line = at - start + memchr::memchr(b'\n', after).unwrap_or(after.len());
        let present = if self.rng.bool() { line } else { self.data.len() };
        self.length(1).checked_sub(present)
    }

    /// Two parts change places, unless they overlap.
    pub(super) fn exchange(&mut self, a: Range<usize>, b: Range<usize>) -> Option<()> {
        let (a, b) = if a.start < b.start { (a, b) } else { (b, a) };
        let swapped = [&self.data[b.clone()], self.data.get(a.end..b.start)?, &self.data[a.clone()]].concat();
        self.replace(a.start..b.end, swapped)
    }
}
