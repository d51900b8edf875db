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
    bytes.get(at..)?.first_chunk()
}

#[inline(always)]
fn special_lanes(chunk: &[u8; 16]) -> u8x16 {
    let lanes = u8x16::from(*chunk);
    // Flipping bit 1 moves `"` to 0x20 and keeps the controls below it, so one comparison finds both.
    let flipped = lanes ^ u8x16::splat(2);
    flipped.min(u8x16::splat(0x20)).simd_eq(flipped) | lanes.simd_eq(u8x16::splat(b'\\'))
}

#[inline(always)]
fn special_bits(block: &[u8; 32]) -> u64 {
    let [low, high] = [0, 1].map(|half| u64::from(special_lanes(&block.as_chunks().0[half]).to_bitmask()));
    low | high << 16
}

/// One bit for each of the 32 bytes from `at`, set where the byte is special.
#[inline(always)]
fn mask32(bytes: &[u8], at: usize) -> u32 {
    let Some(last) = bytes.len().checked_sub(32) else { return mask_of_tiny_text(bytes, at) };
    // Near the end the block is moved back to fit. In a short text, a branch on that would be a coin toss.
    let start = at.min(last);
    let block = chunk_at(bytes, start).expect("a block from `last` or before fits");
    ((special_bits(block) | u64::MAX << 32) >> (at - start).min(32)) as u32
}

#[inline(never)]
fn mask_of_tiny_text(bytes: &[u8], at: usize) -> u32 {
    let tail = bytes.get(at..).unwrap_or_default();
    let mut padded = [0; 32];
    padded[..tail.len()].copy_from_slice(tail);
    special_bits(&padded) as u32
}

/// One bit for each of the 64 bytes from `at`, set where the byte is special.
#[inline(always)]
pub(super) fn mask64(bytes: &[u8], at: usize) -> u64 {
    match chunk_at::<64>(bytes, at).map(|block| block.as_chunks().0) {
        Some([low, high]) => special_bits(low) | special_bits(high) << 32,
        _ => u64::from(mask32(bytes, at)) | u64::from(mask32(bytes, at + 32)) << 32,
    }
}

/// The offset of the first special byte at or after `at`, or the length if there is none.
#[inline(always)]
pub(super) fn find_special(bytes: &[u8], at: usize) -> usize {
    match mask32(bytes, at) {
        0 => find_distant_special(bytes, at + 32),
        mask => at + mask.trailing_zeros() as usize,
    }
}

#[inline(never)]
fn find_distant_special(bytes: &[u8], mut at: usize) -> usize {
    loop {
        match mask64(bytes, at) {
            0 => at += 64,
            mask => return at + mask.trailing_zeros() as usize,
        }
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
