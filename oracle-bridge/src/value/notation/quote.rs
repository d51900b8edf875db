//! Writes strings and bytes in quotes, as `repr` does.

use std::fmt::Write as _;

/// Whether a character is written as an escape: controls, format characters, separators, surrogates, private use,
/// noncharacters and the empty planes.
///
/// Python also escapes whatever its version of Unicode has not assigned. This set must never change, because frozen
/// answers are locked by their digest.
fn is_escaped(point: u32) -> bool {
    let is_noncharacter = point & 0xfffe == 0xfffe;
    is_noncharacter
        || matches!(point,
            0..=0x1f | 0x7f..=0xa0 | 0xad | 0x600..=0x605 | 0x61c | 0x6dd | 0x70f | 0x890 | 0x891 | 0x8e2
            | 0x1680 | 0x180e | 0x2000..=0x200f | 0x2028..=0x202f | 0x205f..=0x206f | 0x3000 | 0xd800..=0xf8ff
            | 0xfdd0..=0xfdef | 0xfeff | 0xfff0..=0xfffb | 0x110bd | 0x110cd | 0x13430..=0x1343f
            | 0x1bca0..=0x1bca3 | 0x1d173..=0x1d17a | 0x40000..=0xe00ff | 0xe01f0..)
}

pub fn string(out: &mut String, points: impl Iterator<Item = u32> + Clone) {
    quoted(out, quote_for(points.clone()), points, is_escaped);
}

pub fn bytes(out: &mut String, bytes: &[u8]) {
    let points = bytes.iter().copied().map(u32::from);
    out.push('b');
    quoted(out, quote_for(points.clone()), points, |point| !(0x20..0x7f).contains(&point));
}

/// A name that cannot be written bare goes in backticks, since a string would be joined to one before it.
pub fn name(out: &mut String, name: &str) {
    quoted(out, '`', name.chars().map(u32::from), is_escaped);
}

fn quote_for(points: impl Iterator<Item = u32> + Clone) -> char {
    let holds = |quote: char| points.clone().any(|point| point == u32::from(quote));
    if holds('\'') && !holds('"') { '"' } else { '\'' }
}

fn quoted(
    out: &mut String,
    quote: char,
    points: impl Iterator<Item = u32>,
    is_escaped: impl Fn(u32) -> bool,
) {
    out.push(quote);
    for point in points {
        match char::from_u32(point) {
            Some('\n') => out.push_str("\\n"),
            Some('\r') => out.push_str("\\r"),
            Some('\t') => out.push_str("\\t"),
            Some(character) if character == quote || character == '\\' => out.extend(['\\', character]),
            Some(character) if !is_escaped(point) => out.push(character),
            _ => match point {
                ..=0xff => write!(out, "\\x{point:02x}"),
                0x100..=0xffff => write!(out, "\\u{point:04x}"),
                _ => write!(out, "\\U{point:08x}"),
            }
            .expect("a string takes any text"),
        }
    }
    out.push(quote);
}
