//! Edits of any text: characters, tokens, words and numbers.

use std::ops::Range;

use fastrand::Rng;
use memchr::memmem;

use super::{Edit, Editor};
use crate::codec::edits::{character_start, is_continuation};
use crate::fuzz::random::pick;

pub const EDITS: &[Edit] = &[
    (17, add_piece),
    (11, replace_character),
    (12, delete),
    (4, repeat),
    (3, step_character),
    (8, splice),
    (8, change_number),
    (7, recase),
    (8, reuse),
    (3, |editor| editor.relate_parts()),
    (3, replace_everywhere),
    (7, put_word),
    (5, put_relative),
    (2, enclose),
    (1, add_jumble),
    (2, add_run),
    (2, fill_to_length),
];

/// Only the start of a long text is parted into tokens.
const MAX_SCANNED: usize = 512;

fn character_end(text: &[u8], at: usize) -> usize {
    text.len()
        .min(at + 1 + text.iter().skip(at + 1).take(3).take_while(|byte| is_continuation(**byte)).count())
}

/// Each run of letters, each run of digits, and each other character.
pub fn token_spans(text: &[u8]) -> Vec<Range<usize>> {
    let belong = |a: &u8, b: &u8| {
        is_continuation(*b) || [u8::is_ascii_alphabetic, u8::is_ascii_digit].iter().any(|is| is(a) && is(b))
    };
    let tokens = text[..character_start(text, text.len().min(MAX_SCANNED))].chunk_by(belong);
    tokens.scan(0, |end, token| Some(std::mem::replace(end, *end + token.len())..*end)).collect()
}

/// A few tokens or a few characters.
fn span_in(text: &[u8], rng: &mut Rng) -> Range<usize> {
    if !text.is_empty() && text.len() <= MAX_SCANNED && rng.bool() {
        let tokens = token_spans(text);
        let first = rng.usize(..tokens.len());
        return tokens[first].start..tokens[(first + *pick(rng, &[0, 0, 0, 1, 2])).min(tokens.len() - 1)].end;
    }
    let (start, most) =
        (character_start(text, rng.usize(..=text.len())), *pick(rng, &[1, 3, 8, text.len().max(1)]));
    start..character_end(text, character_start(text, text.len().min(start + rng.usize(..most))))
}

/// One of the places where `part` is in the text, in any case if it is nowhere as it stands.
pub fn find(text: &[u8], part: &[u8], rng: &mut Rng) -> Option<Range<usize>> {
    let from = character_start(text, rng.usize(..=text.len()));
    let exact = memmem::find(&text[from..], part).map(|at| from + at).or_else(|| memmem::find(text, part));
    let start = exact.or_else(|| memmem::find(&text.to_ascii_lowercase(), &part.to_ascii_lowercase()))?;
    Some(start..start + part.len())
}

pub fn other_case(text: &[u8]) -> Vec<u8> {
    let Ok(text) = str::from_utf8(text) else { return text.to_ascii_uppercase() };
    Some(text.to_uppercase())
        .filter(|upper| upper != text)
        .unwrap_or_else(|| text.to_lowercase())
        .into_bytes()
}

impl Editor<'_> {
    pub(super) fn span(&mut self) -> Range<usize> {
        span_in(&self.data, self.rng)
    }

    /// Puts the text before some span, or in its place.
    pub(super) fn put_somewhere(&mut self, text: impl AsRef<[u8]>) -> Option<()> {
        let span = self.span();
        if self.rng.bool() { self.insert(span.start, text) } else { self.replace(span, text) }
    }

    fn character_span(&mut self) -> Option<Range<usize>> {
        let start = self.position();
        (start < self.data.len()).then(|| start..character_end(&self.data, start))
    }
}

fn add_piece(editor: &mut Editor<'_>) -> Option<()> {
    let (at, piece) = (editor.position(), editor.piece());
    editor.insert(at, piece)
}

fn replace_character(editor: &mut Editor<'_>) -> Option<()> {
    let (span, piece) = (editor.character_span()?, editor.piece());
    editor.replace(span, piece)
}

fn delete(editor: &mut Editor<'_>) -> Option<()> {
    let span = editor.span();
    editor.replace(span, "")
}

fn repeat(editor: &mut Editor<'_>) -> Option<()> {
    let span = editor.span();
    let copy = editor.data[span.clone()].to_vec();
    editor.insert(span.end, copy)
}

/// A character becomes the next or the one before.
fn step_character(editor: &mut Editor<'_>) -> Option<()> {
    let last = editor.character_span()?.end - 1;
    let stepped = editor.data[last].wrapping_add_signed(*pick(editor.rng, &[-1, 1]));
    editor.replace(last..last + 1, [stepped])
}

fn splice(editor: &mut Editor<'_>) -> Option<()> {
    let (donor, ours, end) = (editor.donor()?, editor.span(), editor.data.len());
    let theirs = span_in(donor, editor.rng);
    match editor.rng.u8(..4) {
        0 => editor.replace(ours.start..end, &donor[theirs.start..]),
        1 => editor.insert(end, donor),
        _ => editor.put_somewhere(&donor[theirs]),
    }
}

fn change_number(editor: &mut Editor<'_>) -> Option<()> {
    let numbers: Vec<_> = token_spans(&editor.data)
        .into_iter()
        .filter(|span| editor.data[span.start].is_ascii_digit())
        .collect();
    let Some(span) = editor.rng.choice(numbers) else {
        let number = editor.other_integer(0);
        return editor.put_somewhere(number.to_string());
    };
    let old = str::from_utf8(&editor.data[span.clone()]).ok()?.parse::<i64>().unwrap_or(0);
    let new = editor.other_integer(old.into());
    let width = if editor.chance(30) { span.len() + editor.rng.usize(..2) } else { 0 };
    // Alone with what follows it, the number is all that a total adds up.
    let start = if editor.chance(10) { 0 } else { span.start };
    editor.replace(start..span.end, format!("{new:0width$}"))
}

fn recase(editor: &mut Editor<'_>) -> Option<()> {
    let span = editor.span();
    editor.replace(span.clone(), other_case(&editor.data[span]))
}

/// Takes a part of the same input, since many mistakes need two parts to be equal.
fn reuse(editor: &mut Editor<'_>) -> Option<()> {
    let sibling = editor.sibling()?;
    if editor.chance(20) {
        return editor.replace(0..editor.data.len(), sibling);
    }
    let span = span_in(sibling, editor.rng);
    editor.put_somewhere(&sibling[span])
}

/// Replaces a separator or a name wherever it stands.
fn replace_everywhere(editor: &mut Editor<'_>) -> Option<()> {
    let tokens = token_spans(&editor.data);
    let (old, new) = (editor.data[editor.rng.choice(&tokens)?.clone()].to_vec(), editor.piece());
    tokens.into_iter().rev().try_for_each(|span| {
        if editor.data[span.clone()] == old { editor.replace(span, &new) } else { Some(()) }
    })
}

fn put_word(editor: &mut Editor<'_>) -> Option<()> {
    let word = editor.word();
    editor.put_somewhere(word)
}

/// A word gives way to one that stands with it in the oracle's source.
fn put_relative(editor: &mut Editor<'_>) -> Option<()> {
    let family = editor.rng.choice(&editor.sources.dictionary.families)?;
    let (first, new) = (editor.rng.usize(..family.len()), pick(editor.rng, family));
    let mut words =
        family.iter().cycle().skip(first).take(family.len().min(64)).filter(|word| !word.is_empty());
    let span = words.find_map(|word| find(&editor.data, word, editor.rng))?;
    editor.replace(span, new)
}

fn enclose(editor: &mut Editor<'_>) -> Option<()> {
    let (span, mark) = (editor.span(), editor.character());
    let pairs = [("\"", "\""), ("'", "'"), ("(", ")"), ("[", "]"), ("{", "}"), ("<", ">"), (&mark, &mark)];
    let (open, close) = *pick(editor.rng, &pairs);
    editor.insert(span.end, close)?;
    editor.insert(span.start, open)
}

/// A few characters in random order, which tries a tokenizer's states against one another.
fn add_jumble(editor: &mut Editor<'_>) -> Option<()> {
    let alphabet = [b"a".to_vec(), editor.piece(), editor.piece(), editor.piece()];
    let jumble: Vec<u8> =
        (0..editor.rng.u8(2..8)).flat_map(|_| pick(editor.rng, &alphabet).clone()).collect();
    editor.put_somewhere(jumble)
}

fn add_run(editor: &mut Editor<'_>) -> Option<()> {
    let span = editor.span();
    let unit =
        if editor.rng.bool() && span.len() < 8 { editor.data[span.clone()].to_vec() } else { editor.piece() };
    let count = editor.length(unit.len());
    editor.insert(span.start, unit.repeat(count))
}

fn fill_to_length(editor: &mut Editor<'_>) -> Option<()> {
    let at = editor.position();
    let missing = editor.shortfall(at)?;
    let filling = editor.filling(missing);
    editor.insert(at, filling)
}
