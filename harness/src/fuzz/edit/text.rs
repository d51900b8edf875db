//! Edits of any text: characters, words and lines.

use std::ops::Range;

use super::strings::other_case;
use super::{Edit, Editor};
use crate::fuzz::outline::{Kind, lines, units};
use crate::fuzz::{pick, tables};

pub const EDITS: &[Edit] = &[
    (14, add_piece),
    (4, replace_character),
    (5, delete),
    (3, add_jumble),
    (2, enclose),
    (4, change_word),
    (4, change_number),
    (3, add_run),
    (2, fill_to_length),
    (2, splice),
    (2, cut_short),
    (6, change_line_end),
    (4, add_twin_lines),
    (3, repeat_line),
    (4, graft_line),
    (2, delete_line),
    (2, swap_lines),
];

fn add_piece(editor: &mut Editor<'_>) -> Option<()> {
    let (at, piece) = (editor.place(), editor.piece());
    editor.insert(at, piece)
}

/// A few characters, from some place on.
fn characters(editor: &mut Editor<'_>, most: usize) -> Option<Range<usize>> {
    let (start, count) = (editor.place(), editor.rng.usize(1..=most));
    Some(start..units(&editor.data, start..editor.data.len()).take(count).last()?.end)
}

fn replace_character(editor: &mut Editor<'_>) -> Option<()> {
    let (range, character) = (characters(editor, 1)?, editor.character());
    editor.replace(range, character)
}

fn delete(editor: &mut Editor<'_>) -> Option<()> {
    let most = *pick(editor.rng, &[1, 1, 4, 20]);
    let range = characters(editor, most)?;
    editor.replace(range, "")
}

/// A few characters in random order, which tries a tokenizer's states against one another.
fn add_jumble(editor: &mut Editor<'_>) -> Option<()> {
    let alphabet =
        ["a".to_owned(), " ".to_owned(), editor.character(), editor.character(), editor.character()];
    let alphabet = &alphabet[..editor.rng.usize(3..=5)];
    let jumble: String = (0..editor.rng.u8(2..12)).map(|_| pick(editor.rng, alphabet).as_str()).collect();
    let at = editor.place();
    if editor.chance(25) { editor.replace(0..editor.data.len(), jumble) } else { editor.insert(at, jumble) }
}

fn enclose(editor: &mut Editor<'_>) -> Option<()> {
    let (range, mark) = (characters(editor, 12)?, editor.character());
    let pairs = [("\"", "\""), ("'", "'"), ("(", ")"), ("[", "]"), ("{", "}"), ("<", ">"), (&mark, &mark)];
    let (open, close) = *pick(editor.rng, &pairs);
    editor.insert(range.end, close)?;
    editor.insert(range.start, open)
}

fn change_number(editor: &mut Editor<'_>) -> Option<()> {
    let runs = editor.data.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let spans = runs.scan(0, |end, run| Some(std::mem::replace(end, *end + run.len())..*end));
    let numbers: Vec<_> = spans.filter(|span| editor.data[span.start].is_ascii_digit()).take(64).collect();
    let span = numbers.get(editor.rng.usize(..numbers.len().max(1)))?.clone();
    let old: i128 = str::from_utf8(&editor.data[span.clone()]).ok()?.parse().unwrap_or(0);
    let new = match editor.rng.u8(..4) {
        0 => old.saturating_add(*pick(editor.rng, &[-1, 1])),
        // A limit is often met in other units than it is written in.
        1 => editor.integer().checked_div(editor.integer())?,
        _ => editor.integer(),
    };
    // Alone with what follows it, the number is all that a total adds up.
    let start = if editor.chance(25) { 0 } else { span.start };
    editor.replace(start..span.end, new.unsigned_abs().to_string())
}

fn change_word(editor: &mut Editor<'_>) -> Option<()> {
    let range = editor.node(|it| matches!(it.kind, Kind::Word | Kind::Number))?.span;
    let new = match editor.rng.u8(..7) {
        0 => other_case(&editor.data[range.clone()]),
        1 => editor.number(),
        2 => return editor.twins(range, b" "),
        3 => return editor.multiply(range, b" ", 1),
        4 => {
            let length = editor.length(1);
            editor.filling(length)
        }
        _ => editor.word(),
    };
    editor.replace(range, new)
}

fn add_run(editor: &mut Editor<'_>) -> Option<()> {
    let (at, piece) = match characters(editor, 2).filter(|_| editor.rng.bool()) {
        Some(range) => (range.start, editor.data[range].to_vec()),
        None => (editor.place(), editor.piece()),
    };
    let count = editor.length(piece.len());
    editor.insert(at, piece.repeat(count))
}

fn fill_to_length(editor: &mut Editor<'_>) -> Option<()> {
    let at = editor.place();
    let missing = editor.shortfall(at)?;
    let filling = editor.filling(missing);
    editor.insert(at, filling)
}

fn splice(editor: &mut Editor<'_>) -> Option<()> {
    let (at, donor) = (editor.place(), editor.donor());
    let part = editor.stretch(donor.len());
    if editor.rng.bool() {
        editor.insert(at, &donor[part])
    } else {
        editor.replace(at..editor.data.len(), &donor[part.start..])
    }
}

fn cut_short(editor: &mut Editor<'_>) -> Option<()> {
    let at = editor.place();
    editor.replace(at..editor.data.len(), "")
}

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
    let (ours, donor) = (line(editor)?, editor.donor());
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
