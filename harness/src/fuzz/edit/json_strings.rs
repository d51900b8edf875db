//! Edits inside quoted strings and keys, and copies of a part that differ in one string.

use std::ops::Range;

use super::text::other_case;
use super::{Edit, Editor};
use crate::fuzz::outline::{Kind, Node, outline, units};
use crate::fuzz::random::pick;
use crate::fuzz::tables;

pub const EDITS: &[Edit] = &[
    (10, edit_as_text),
    (11, add_piece),
    (2, surround),
    (4, become_piece),
    (7, become_word),
    (9, set_length),
    (3, respell),
    (2, recase),
];

/// Keys are chosen less often, since most changes to one end the same way.
fn string(editor: &mut Editor<'_>) -> Option<Node> {
    let takes_keys = editor.chance(30);
    editor.node(|it| it.kind == Kind::String && (takes_keys || !it.is_key))
}

fn unit(editor: &mut Editor<'_>, inside: Range<usize>) -> Option<Range<usize>> {
    let count = units(&editor.data, inside.clone()).count();
    units(&editor.data, inside).nth(editor.rng.usize(..count.max(1)))
}

/// Gives what a string holds any edit that a plain text may get.
fn edit_as_text(editor: &mut Editor<'_>) -> Option<()> {
    let node = string(editor)?;
    let text: String = serde_json::from_slice(&editor.data[node.span.clone()]).ok()?;
    let whole = std::mem::replace(&mut editor.data, text.into_bytes());
    (editor.is_json, editor.focus) = (false, None);
    let result = editor.edit_as_plain_text();
    let text = std::mem::replace(&mut editor.data, whole);
    editor.is_json = true;
    let spelled = result.and(String::from_utf8(text).ok()).map(|text| editor.escape(&text, false))?;
    editor.replace(node.inside(), spelled)
}

fn add_piece(editor: &mut Editor<'_>) -> Option<()> {
    let inside = string(editor)?.inside();
    let range = match editor.rng.u8(..6) {
        0 => inside.start..inside.start,
        1 | 2 => inside.end..inside.end,
        3 => unit(editor, inside)?,
        _ => unit(editor, inside).map(|unit| unit.start..unit.start)?,
    };
    let piece = editor.piece();
    editor.replace(range, piece)
}

fn surround(editor: &mut Editor<'_>) -> Option<()> {
    let (inside, before) = (string(editor)?.inside(), editor.piece());
    let after = if editor.rng.bool() { before.clone() } else { editor.piece() };
    editor.insert(inside.end, after)?;
    editor.insert(inside.start, before)
}

fn become_piece(editor: &mut Editor<'_>) -> Option<()> {
    let inside = string(editor)?.inside();
    let piece = if editor.chance(15) { Vec::new() } else { editor.piece() };
    editor.replace(inside, piece)
}

fn become_word(editor: &mut Editor<'_>) -> Option<()> {
    let node = string(editor)?;
    let has_key = !node.key().is_empty() && editor.rng.bool();
    let near = if has_key { node.name(&editor.data) } else { &editor.data[node.inside()] }.to_vec();
    let word = if has_key { editor.word_for(&near) } else { editor.word_like(&near) };
    editor.replace(node.inside(), word)
}

fn set_length(editor: &mut Editor<'_>) -> Option<()> {
    let (inside, length) = (string(editor)?.inside(), editor.length(1));
    let kept = if inside.len() < length && editor.chance(30) { inside.len() } else { 0 };
    let filling = editor.filling(length - kept);
    editor.replace(inside.start + kept..inside.end, filling)
}

/// One character becomes its `\u` escape.
fn respell(editor: &mut Editor<'_>) -> Option<()> {
    let inside = editor.node(|it| it.kind == Kind::String)?.inside();
    let unit = unit(editor, inside)?;
    let text =
        str::from_utf8(&editor.data[unit.clone()]).ok().filter(|text| !text.starts_with('\\'))?.to_owned();
    let escaped = editor.escape(&text, true);
    editor.replace(unit, escaped)
}

fn recase(editor: &mut Editor<'_>) -> Option<()> {
    let inside = string(editor)?.inside();
    let range = if editor.rng.bool() { inside } else { unit(editor, inside)? };
    editor.replace(range.clone(), other_case(&editor.data[range]))
}

impl Editor<'_> {
    /// The part of `text` by which its copies are to differ: most often its first string value.
    fn name_in(&mut self, text: &[u8]) -> Range<usize> {
        let takes_keys = self.chance(40);
        let mut names = outline(text);
        names.retain(|it| !matches!(it.kind, Kind::Array | Kind::Object) && (takes_keys || !it.is_key));
        match names.len() {
            0 => text.len()..text.len(),
            _ if self.chance(70) => names[0].inside(),
            _ => pick(self.rng, &names).inside(),
        }
    }

    /// Makes two of a part, alike or nearly so: what uniqueness and order turn on.
    pub(super) fn twins(&mut self, part: Range<usize>, separator: &[u8]) -> Option<()> {
        let text = self.data[part.clone()].to_vec();
        let range = self.name_in(&text);
        let name = &text[range.clone()];
        let mut names = match self.rng.u8(..12) {
            0..2 => [name.to_vec(), name.to_vec()],
            2 => [name.to_vec(), other_case(name)],
            3 => [name.to_vec(), self.escape(&String::from_utf8_lossy(name), true).into_bytes()],
            4 => [name.to_vec(), [name, &self.piece()].concat()],
            5 => [name.to_vec(), self.word()],
            6 => [self.piece(), self.piece()],
            7..10 => pick(self.rng, tables::UNORDERED).map(|ending| [name, ending.as_bytes()].concat()),
            _ => {
                let family = *pick(self.rng, tables::AWKWARD);
                [(); 2].map(|()| {
                    let ending = pick(self.rng, family);
                    [name, self.spell(ending).as_bytes()].concat()
                })
            }
        };
        self.rng.shuffle(&mut names);
        let copies = names.map(|name| [&text[..range.start], &name, &text[range.end..]].concat());
        self.replace(part, copies.join(separator))
    }

    /// Repeats a part, of which there are `present` now, until their count is at a limit.
    pub(super) fn multiply(&mut self, part: Range<usize>, separator: &[u8], present: usize) -> Option<()> {
        let text = self.data[part.clone()].to_vec();
        let count = self.length(text.len() + 4).checked_sub(present)?;
        let (at, is_numbered) = (self.name_in(&text).end, self.chance(80));
        let mut copies = Vec::new();
        for number in 0..count {
            let number = if is_numbered { number.to_string() } else { String::new() };
            [separator, &text[..at], number.as_bytes(), &text[at..]].iter().for_each(|it| copies.extend(*it));
        }
        self.insert(part.end, copies)
    }
}
