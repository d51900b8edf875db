//! The writer: strings, numbers and key order as RFC 8785 has them, appended to a byte buffer.

use std::cmp::Ordering;
use std::hint::select_unpredictable;
use std::ops::Range;

use super::scan::{chunk_at, find_special};

/// Appends a range of `source` as it is. It is fastest for a range of up to `N` bytes.
#[inline(always)]
pub fn range<const N: usize>(out: &mut Vec<u8>, source: &[u8], Range { start, end }: Range<usize>) {
    // Copying a fixed size and dropping the excess is a few moves, where a copy of any size is a call.
    match chunk_at::<N>(source, start) {
        Some(chunk) if end - start <= chunk.len() => prefix(out, chunk, end - start),
        _ => out.extend_from_slice(&source[start..end]),
    }
}

#[inline(always)]
fn prefix<const N: usize>(out: &mut Vec<u8>, chunk: &[u8; N], len: usize) {
    let end = out.len() + len;
    out.extend_from_slice(chunk);
    out.truncate(end);
}

/// Appends `text` in quotes. Only `"`, `\` and the controls below U+0020 are escaped.
#[inline]
pub fn string(out: &mut Vec<u8>, text: &str) {
    out.push(b'"');
    content(out, text);
    out.push(b'"');
}

/// Appends what [`string`] puts between the quotes.
#[inline]
pub fn content(out: &mut Vec<u8>, text: &str) {
    let bytes = text.as_bytes();
    let mut copied = 0;
    loop {
        let special = find_special(bytes, copied);
        range::<32>(out, bytes, copied..special);
        let Some(&byte) = bytes.get(special) else { return };
        let (escape, len) = escape(byte);
        prefix(out, &escape.to_le_bytes(), len);
        copied = special + 1;
    }
}

/// One character of a string as it is written: the bytes in a word, the first lowest, and how many they are.
#[inline(always)]
pub(super) fn spelling(character: char) -> (u64, usize) {
    const ESCAPED: [bool; 256] = {
        let mut table = [false; 256];
        let mut byte = 0;
        while byte < 0x20 {
            table[byte] = true;
            byte += 1;
        }
        (table[b'"' as usize], table[b'\\' as usize]) = (true, true);
        table
    };
    if ESCAPED[u32::from(character).min(255) as usize] { escape(character as u8) } else { utf8(character) }
}

/// The same for plain UTF-8. Below U+10000 it does not branch on the length, which mixed text makes unpredictable.
#[inline(always)]
pub(super) fn utf8(character: char) -> (u64, usize) {
    let code = u64::from(character);
    let three = 0x80_8080 | (code >> 12) & 0x3F | (code << 2) & 0x3F00 | (code & 0x3F) << 16;
    if code >= 0x1_0000 {
        return (three << 8 | 0xF0 | code >> 18, 4);
    }
    let wide = select_unpredictable(code < 0x800, (three >> 8 | 0xC0, 2), (three | 0xE0, 3));
    select_unpredictable(code < 0x80, (code, 1), wide)
}

#[inline(never)]
fn escape(byte: u8) -> (u64, usize) {
    let letter = match byte {
        b'"' | b'\\' => byte,
        0x08 => b'b',
        b'\t' => b't',
        b'\n' => b'n',
        0x0C => b'f',
        b'\r' => b'r',
        _ => {
            let [high, low] = hex_digits(byte);
            return (u64::from_le_bytes([b'\\', b'u', b'0', b'0', high, low, 0, 0]), 6);
        }
    };
    (u16::from_le_bytes([b'\\', letter]).into(), 2)
}

/// The length of the text that [`content`] writes as `spelt`.
pub fn decoded_len(spelt: &[u8]) -> usize {
    let mut rest = spelt;
    std::iter::from_fn(|| {
        rest = match rest {
            [b'\\', b'u', _, _, _, _, rest @ ..] | [b'\\', _, rest @ ..] | [_, rest @ ..] => rest,
            [] => return None,
        };
        Some(())
    })
    .count()
}

/// A byte as two lower-case hex digits.
#[inline]
pub fn hex_digits(byte: u8) -> [u8; 2] {
    [byte >> 4, byte & 0xF].map(|digit| b"0123456789abcdef"[usize::from(digit)])
}

/// Appends a boolean, or `null` for `None`.
#[inline]
pub fn literal(out: &mut Vec<u8>, value: Option<bool>) {
    match value {
        Some(true) => out.extend_from_slice(b"true"),
        Some(false) => out.extend_from_slice(b"false"),
        None => out.extend_from_slice(b"null"),
    }
}

/// Appends an integer in decimal.
#[inline(always)]
pub fn integer(out: &mut Vec<u8>, value: u64) {
    if value < 10 {
        return out.push(b'0' + value as u8);
    }
    if value >= 100_000_000 {
        return out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
    }
    // Up to eight digits are split within one word, with no branch on how many there are.
    let fours = (value / 10_000) | (value % 10_000) << 32;
    let hundreds = ((fours * 10_486) >> 20) & 0x7F_0000_007F;
    let twos = hundreds | (fours - 100 * hundreds) << 16;
    let tens = ((twos * 103) >> 10) & 0x000F_000F_000F_000F;
    let digits = tens | (twos - 10 * tens) << 8;
    let zeros = (digits | 1 << 56).trailing_zeros() / 8;
    prefix(out, &((digits | 0x3030_3030_3030_3030) >> (8 * zeros)).to_le_bytes(), 8 - zeros as usize);
}

/// Appends a finite double as ECMAScript prints it: `1`, `0.00001`, `1e-7`, and `0` for either zero.
pub fn double(out: &mut Vec<u8>, value: f64) {
    out.extend_from_slice(ryu_js::Buffer::new().format(value).as_bytes());
}

/// Closes a container whose every item was followed by a comma.
#[inline(always)]
pub fn close(out: &mut Vec<u8>, bracket: u8) {
    match out.last_mut() {
        Some(last @ b',') => *last = bracket,
        _ => out.push(bracket),
    }
}

/// The order of keys in a canonical object: by UTF-16 code units.
#[inline]
pub fn key_order(left: &str, right: &str) -> Ordering {
    // UTF-8 sorts as UTF-16 does, but for U+E000 to U+FFFF (led by 0xEE or 0xEF), which belong after
    // the characters that take a surrogate pair (led by 0xF0 to 0xF4).
    let rank = |byte: u8| if matches!(byte, 0xEE | 0xEF) { byte + 0x10 } else { byte };
    match left.bytes().zip(right.bytes()).find(|(left, right)| left != right) {
        Some((left, right)) => rank(left).cmp(&rank(right)),
        None => left.len().cmp(&right.len()),
    }
}
