//! The writer: strings, numbers and key order as RFC 8785 has them, appended to a byte buffer.

use std::cmp::Ordering;
use std::hint::select_unpredictable;

use super::scan::{chunk_at, find_special};

/// Appends `source[start..end]` as it is. It is fastest for a range of up to `N` bytes.
#[inline(always)]
pub fn range<const N: usize>(out: &mut Vec<u8>, source: &[u8], start: usize, end: usize) {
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
        range::<32>(out, bytes, copied, special);
        let Some(&byte) = bytes.get(special) else { return };
        escape(out, byte);
        copied = special + 1;
    }
}

/// Appends one character of a string, escaped if it has to be. Returns its length in UTF-8.
#[inline(always)]
pub(super) fn escaped_char(out: &mut Vec<u8>, character: char) -> usize {
    const ESCAPED: u128 = u32::MAX as u128 | 1 << b'"' | 1 << b'\\';
    if (ESCAPED >> u32::from(character).min(127)) & 1 == 0 {
        return raw_char(out, character);
    }
    escape(out, character as u8);
    1
}

/// Appends one character as UTF-8 and returns its length. Unlike `char::encode_utf8`, this does not
/// branch on the length, which mixed text makes unpredictable.
#[inline(always)]
pub(super) fn raw_char(out: &mut Vec<u8>, character: char) -> usize {
    const MARKERS: [u32; 4] = [0, 0x80C0, 0x80_80E0, 0x8080_80F0];
    let code = u32::from(character);
    let extra = usize::from(code >= 0x80) + usize::from(code >= 0x800) + usize::from(code >= 0x1_0000);
    let sixes = code >> 18 | (code >> 4) & 0x3F00 | (code << 10) & 0x3F_0000 | (code & 0x3F) << 24;
    let encoded = select_unpredictable(extra == 0, code, sixes >> (24 - 8 * extra) | MARKERS[extra]);
    prefix(out, &encoded.to_le_bytes(), extra + 1);
    extra + 1
}

#[inline]
fn escape(out: &mut Vec<u8>, byte: u8) {
    let letter = match byte {
        b'"' | b'\\' => byte,
        0x08 => b'b',
        b'\t' => b't',
        b'\n' => b'n',
        0x0C => b'f',
        b'\r' => b'r',
        _ => {
            let [high, low] = hex_digits(byte);
            return out.extend_from_slice(&[b'\\', b'u', b'0', b'0', high, low]);
        }
    };
    out.extend_from_slice(&[b'\\', letter]);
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
