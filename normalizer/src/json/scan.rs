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

#[inline(always)]
fn special_lanes(chunk: &[u8; 16]) -> u8x16 {
    let lanes = u8x16::from(*chunk);
    // Flipping bit 1 moves `"` to 0x20 and keeps the controls below it, so one comparison finds both.
    let flipped = lanes ^ u8x16::splat(2);
    flipped.min(u8x16::splat(0x20)).simd_eq(flipped) | lanes.simd_eq(u8x16::splat(b'\\'))
}

/// One bit for each of the 16 bytes from `at`, set where the byte is special.
#[inline(always)]
fn mask16(bytes: &[u8], at: usize) -> u32 {
    if let Some(chunk) = chunk_at(bytes, at) {
        return special_lanes(chunk).to_bitmask();
    }
    let left = bytes.len().saturating_sub(at);
    match bytes.last_chunk() {
        Some(last) => ((special_lanes(last).to_bitmask() | 0xFFFF_0000) >> (16 - left)) & 0xFFFF,
        None => mask_of_tiny_input(&bytes[bytes.len() - left..]),
    }
}

#[inline(never)]
fn mask_of_tiny_input(tail: &[u8]) -> u32 {
    let mut padded = [0; 16];
    padded[..tail.len()].copy_from_slice(tail);
    special_lanes(&padded).to_bitmask()
}

/// One bit for each of the 64 bytes from `at`, set where the byte is special.
#[inline(always)]
pub(super) fn mask64(bytes: &[u8], at: usize) -> u64 {
    let join = |mask: u64, (index, part): (usize, u32)| mask | u64::from(part) << (16 * index);
    match chunk_at::<64>(bytes, at) {
        Some(block) => block
            .as_chunks()
            .0
            .iter()
            .map(|chunk| special_lanes(chunk).to_bitmask())
            .enumerate()
            .fold(0, join),
        None => (0..4).map(|index| mask16(bytes, at + 16 * index)).enumerate().fold(0, join),
    }
}

/// The offset of the first special byte at or after `at`, or the length if there is none.
#[inline(always)]
pub(super) fn find_special(bytes: &[u8], mut at: usize) -> usize {
    // Most strings end within one vector.
    let mask = mask16(bytes, at);
    if mask != 0 {
        return at + mask.trailing_zeros() as usize;
    }
    at += 16;
    loop {
        let mask = mask64(bytes, at);
        if mask != 0 {
            return at + mask.trailing_zeros() as usize;
        }
        at += 64;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_exactly_the_special_bytes_at_every_distance_from_both_ends() {
        for byte in 0..=u8::MAX {
            let special = byte < 0x20 || byte == b'"' || byte == b'\\';
            for len in [1, 15, 16, 17, 79, 80, 81, 150] {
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
