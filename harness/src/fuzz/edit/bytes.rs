//! Edits of raw bytes and of the integers that binary formats hold.

use super::{Edit, Editor};
use crate::fuzz::random::pick;

pub const EDITS: &[Edit] = &[(4, change_byte), (3, add_bytes), (3, delete), (2, copy), (4, write_integer)];

fn byte(editor: &mut Editor<'_>) -> u8 {
    if editor.rng.bool() {
        editor.rng.u8(..)
    } else {
        *pick(editor.rng, &[0, 0, 1, 2, 0x7f, 0x80, 0x81, 0xfe, 0xff])
    }
}

fn change_byte(editor: &mut Editor<'_>) -> Option<()> {
    let at = editor.stretch(editor.data.len()).start;
    let old = *editor.data.get(at)?;
    let new = match editor.rng.u8(..3) {
        0 => old ^ 1 << editor.rng.u8(..8),
        1 => old.wrapping_add_signed(*pick(editor.rng, &[-2, -1, -1, 1, 1, 2])),
        _ => byte(editor),
    };
    editor.replace(at..at + 1, [new])
}

fn add_bytes(editor: &mut Editor<'_>) -> Option<()> {
    let at = editor.rng.usize(..=editor.data.len());
    let bytes = if editor.chance(25) {
        vec![byte(editor); editor.length(1)]
    } else {
        (0..*pick(editor.rng, &[1, 1, 1, 2, 4, 8])).map(|_| byte(editor)).collect()
    };
    editor.insert(at, bytes)
}

fn delete(editor: &mut Editor<'_>) -> Option<()> {
    let range = editor.stretch(editor.data.len());
    editor.replace(range, "")
}

fn copy(editor: &mut Editor<'_>) -> Option<()> {
    let range = editor.stretch(editor.data.len());
    let at = if editor.rng.bool() { range.end } else { editor.rng.usize(..=editor.data.len()) };
    let copy = editor.data[range].to_vec();
    editor.insert(at, copy)
}

/// In 1, 2, 4 or 8 bytes, in either order.
fn encode(editor: &mut Editor<'_>, number: i128) -> Vec<u8> {
    let mut bytes = number.to_le_bytes()[..*pick(editor.rng, &[1, 1, 2, 2, 4, 4, 8])].to_vec();
    if editor.rng.bool() {
        bytes.reverse();
    }
    bytes
}

fn write_integer(editor: &mut Editor<'_>) -> Option<()> {
    let number = editor.integer();
    let (bytes, at) = (encode(editor, number), editor.rng.usize(..=editor.data.len()));
    let end = if editor.chance(75) { editor.data.len().min(at + bytes.len()) } else { at };
    editor.replace(at..end, bytes)
}
