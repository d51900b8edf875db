//! Finds the numbers near the start of a text that may be the length of what follows them.

use std::ops::Range;

use super::outline::digit_runs;

/// The widths of a binary count, in bytes. One that fits in a wide field also fits in its low bytes.
const WIDTHS: [usize; 4] = [8, 4, 2, 1];
/// How far into a text counts are looked for.
const HEADER: usize = 64;

pub struct Count {
    pub digits: Range<usize>,
    /// Where the part that it would measure starts.
    pub end: usize,
    pub value: usize,
    spelling: Spelling,
}

#[derive(Clone, Copy)]
enum Spelling {
    Decimal,
    LittleEndian,
    BigEndian,
}

/// Those that end within the first `reach` bytes. If it `is_text`, they are only written in digits.
pub fn counts(text: &[u8], reach: usize, is_text: bool) -> impl Iterator<Item = Count> {
    let header = &text[..text.len().min(reach).min(HEADER)];
    let binary = WIDTHS.into_iter().filter(move |_| !is_text).flat_map(|width| binary_counts(header, width));
    let decimal = digit_runs(header).filter_map(|digits| decimal_count(text, digits));
    binary.chain(decimal).filter(move |count| count.value <= text.len() && count.end <= reach.min(text.len()))
}

fn binary_counts(header: &[u8], width: usize) -> impl Iterator<Item = Count> {
    let readings = header.windows(width).enumerate().flat_map(move |(start, field)| {
        let push = |value: usize, byte: &u8| value.saturating_mul(256).saturating_add(usize::from(*byte));
        [
            (field.iter().fold(0, push), Spelling::BigEndian),
            (field.iter().rfold(0, push), Spelling::LittleEndian),
        ]
        .map(|(value, spelling)| Count {
            digits: start..start + width,
            end: start + width,
            value,
            spelling,
        })
    });
    readings.filter(|count| count.value > 0)
}

/// A separator follows its digits.
fn decimal_count(text: &[u8], digits: Range<usize>) -> Option<Count> {
    let value = str::from_utf8(&text[digits.clone()]).ok()?.parse().ok()?;
    let end = digits.end + if text[digits.end..].starts_with(b"\r\n") { 2 } else { 1 };
    Some(Count { digits, end, value, spelling: Spelling::Decimal })
}

impl Count {
    /// One that measures all the rest of its text, or the whole, is hardly chance.
    pub fn is_sure(&self, text: &[u8]) -> bool {
        self.end + self.value == text.len() || self.value == text.len()
    }

    /// Another value, written as this one is in its text. `None` if there is no room for it.
    pub fn spell(&self, text: &[u8], value: usize) -> Option<Vec<u8>> {
        let width = self.digits.len();
        Some(match self.spelling {
            Spelling::Decimal if text[self.digits.start] == b'0' => format!("{value:0width$}").into_bytes(),
            Spelling::Decimal => value.to_string().into_bytes(),
            _ if value.checked_shr(8 * width as u32).is_some_and(|high| high > 0) => return None,
            Spelling::LittleEndian => (value as u64).to_le_bytes()[..width].to_vec(),
            Spelling::BigEndian => (value as u64).to_be_bytes()[8 - width..].to_vec(),
        })
    }
}
