//! The port of `lz_block.py`, which writes into one buffer and copies short matches at a fixed size.

use crate::{Checked, Mistake, need};

/// Room after the limit, for a copy of fixed size to run into.
const SLACK: usize = 32;

fn byte(data: &mut &[u8]) -> Checked<u8> {
    data.split_off_first().copied().ok_or("the block is cut short")
}

fn length(mistake: Mistake, data: &mut &[u8], nibble: u8) -> Checked<usize> {
    let mut length = usize::from(nibble);
    let mut more = nibble == 15;
    while more {
        let extra = byte(data)?;
        length = if mistake == Mistake::NarrowLength {
            usize::from((length as u16).wrapping_add(extra.into()))
        } else {
            length + usize::from(extra)
        };
        more = extra == 255;
    }
    Ok(length)
}

pub fn decompress(mistake: Mistake, mut data: &[u8], limit: i64) -> Checked<Vec<u8>> {
    let limit = usize::from(u16::try_from(limit).map_err(|_| "bad limit")?);
    let short_copy = if mistake == Mistake::ShortCopy { 16 } else { 18 };
    let mut out = vec![0; limit + SLACK];
    let mut end = 0;
    loop {
        let token = byte(&mut data)?;
        let count = length(mistake, &mut data, token >> 4)?;
        let literals = data.split_off(..count).ok_or("the block is cut short")?;
        need(end + count <= limit, "the output is too long")?;
        out[end..end + count].copy_from_slice(literals);
        end += count;
        if data.is_empty() {
            out.truncate(end);
            return Ok(out);
        }
        let offset = usize::from(u16::from_le_bytes([byte(&mut data)?, byte(&mut data)?]));
        let is_valid =
            if mistake == Mistake::ZeroOffset { offset <= end } else { (1..=end).contains(&offset) };
        need(is_valid, "bad offset")?;
        let count = length(mistake, &mut data, token & 15)? + 4;
        need(end + count <= limit, "the output is too long")?;
        let from = end - offset;
        if token & 15 < 15 && offset >= short_copy {
            out.copy_within(from..from + short_copy, end);
        } else if offset >= count {
            out.copy_within(from..from + count, end);
        } else if offset == 1 {
            let repeated = out[from];
            out[end..end + count].fill(repeated);
        } else {
            for step in 0..count {
                out[end + step] = out[from + step];
            }
        }
        end += count;
    }
}
