//! Vector search for the bytes that interrupt a string: `"`, `\` and the controls.
//!
//! Bytes past the end read as zero, which is a control, so every search stops at the end.

use wide::u8x16;

/// The byte at `at`, or zero past the end. No JSON token holds a zero.
#[inline(always)]
pub(super) fn byte_at(bytes: &[u8], at: usize) -> u8 {
    bytes.get(at).copied().unwrap_or(0)
}

/// The `N` bytes from `at`, if there are that many.
#[inline(always)]
pub(super) fn chunk_at<const N: usize>(bytes: &[u8], at: usize) -> Option<&[u8; N]> {
    bytes.get(at..at.wrapping_add(N))?.first_chunk()
}

/// The eight bytes from `at` as a word, the first lowest.
#[inline(always)]
pub(super) fn word_at(bytes: &[u8], at: usize) -> u64 {
    match (chunk_at(bytes, at), bytes.last_chunk()) {
        (Some(chunk), _) => u64::from_le_bytes(*chunk),
        (None, Some(last)) => u64::from_le_bytes(*last).unbounded_shr(8 * (at + 8 - bytes.len()) as u32),
        (None, None) => word_of_tiny_text(bytes, at),
    }
}

#[inline(never)]
fn word_of_tiny_text(bytes: &[u8], at: usize) -> u64 {
    bytes.iter().skip(at).rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
}

/// Flipping bit 1 moves `"` to 0x20 and keeps the controls below it, so one comparison finds both.
#[inline(always)]
fn flipped(chunk: &[u8; 16]) -> u8x16 {
    u8x16::from(*chunk) ^ u8x16::splat(2)
}

#[inline(always)]
fn quotes_and_controls(flipped: u8x16) -> u8x16 {
    flipped.min(u8x16::splat(b'"' ^ 2)).simd_eq(flipped)
}

#[inline(always)]
fn backslashes(flipped: u8x16) -> u8x16 {
    flipped.simd_eq(u8x16::splat(b'\\' ^ 2))
}

#[inline(always)]
fn special_bits(chunk: &[u8; 16]) -> u32 {
    let lanes = flipped(chunk);
    (quotes_and_controls(lanes) | backslashes(lanes)).to_bitmask()
}

/// Cheaper than asking where.
#[inline(always)]
fn has_special(block: &[u8; 64]) -> bool {
    let [a, b, c, d] = [0, 1, 2, 3].map(|index| flipped(&block.as_chunks().0[index]));
    let least = a.min(b).min(c.min(d));
    (quotes_and_controls(least) | backslashes(a) | backslashes(b) | backslashes(c) | backslashes(d)).any()
}

/// One bit for each of the 16 bytes from `at`, set where the byte is special.
#[inline(always)]
fn mask16(bytes: &[u8], at: usize) -> u32 {
    match chunk_at(bytes, at) {
        Some(chunk) => special_bits(chunk),
        None => mask_of_tail(bytes, at),
    }
}

#[inline(never)]
fn mask_of_tail(bytes: &[u8], at: usize) -> u32 {
    if let Some(last) = bytes.last_chunk() {
        return ((special_bits(last) | 0xFFFF_0000) >> (at + 16 - bytes.len()).min(16)) & 0xFFFF;
    }
    let words = u128::from(word_at(bytes, at)) | u128::from(word_at(bytes, at + 8)) << 64;
    special_bits(&words.to_le_bytes())
}

/// The offset of the first special byte at or after `at`, or the length if there is none.
#[inline(always)]
pub(super) fn find_special(bytes: &[u8], at: usize) -> usize {
    match mask16(bytes, at) {
        0 => match mask16(bytes, at + 16) {
            0 => find_distant_special(bytes, at + 32),
            mask => at + 16 + mask.trailing_zeros() as usize,
        },
        mask => at + mask.trailing_zeros() as usize,
    }
}

#[inline(never)]
fn find_distant_special(bytes: &[u8], at: usize) -> usize {
    let blocks = bytes[at..].as_chunks().0;
    let mut at = at + 64 * blocks.iter().take_while(|block| !has_special(block)).count();
    loop {
        match mask16(bytes, at) {
            0 => at += 16,
            mask => return at + mask.trailing_zeros() as usize,
        }
    }
}

/// Whether there are 16 to 64 bytes, all ASCII. Four overlapping loads tell, with no branch on the length.
#[inline(always)]
pub(crate) fn is_short_ascii(bytes: &[u8]) -> bool {
    let Some(last @ ..=48) = bytes.len().checked_sub(16) else { return false };
    let load = |at: usize| chunk_at(bytes, at.min(last)).map_or(u8x16::MAX, |chunk| u8x16::from(*chunk));
    (load(0) | load(16) | load(32) | load(last)).to_bitmask() == 0
}

/// A bit for each byte of a block, by class.
#[derive(Default)]
pub(super) struct Masks {
    pub backslashes: u64,
    pub quotes_and_controls: u64,
    /// `"`, `\`, `n` and `t`: the commonest escapes, which the writer spells the same way, end in these.
    pub usual_letters: u64,
}

impl Masks {
    #[inline(always)]
    pub fn of(block: &[u8; 64]) -> Self {
        let mut masks = Self::default();
        for (index, chunk) in block.as_chunks().0.iter().enumerate() {
            let lanes = flipped(chunk);
            let is = |byte: u8| lanes.simd_eq(u8x16::splat(byte ^ 2));
            let bits = |found: u8x16| u64::from(found.to_bitmask()) << (16 * index);
            masks.backslashes |= bits(backslashes(lanes));
            masks.quotes_and_controls |= bits(quotes_and_controls(lanes));
            masks.usual_letters |= bits(is(b'"') | is(b'\\') | is(b'n') | is(b't'));
        }
        masks
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_exactly_the_special_bytes_at_every_distance_from_both_ends() {
        for byte in 0..=u8::MAX {
            let special = byte < 0x20 || byte == b'"' || byte == b'\\';
            for len in [1, 31, 32, 33, 95, 96, 97, 170] {
                for at in 0..len {
                    let mut bytes = vec![b'a'; len];
                    bytes[at] = byte;
                    assert_eq!(find_special(&bytes, 0), if special { at } else { len });
                    assert_eq!(find_special(&bytes, at + 1), len);
                }
            }
        }
    }
}
