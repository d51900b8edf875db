//! Strings that have escapes, 64 bytes at a time: bit masks find the escapes, and only those that change are visited.

use std::hint::{cold_path, select_unpredictable};

use super::scan::{Masks, chunk_at};
use super::{Error, ErrorKind, write};

const BLOCK: usize = 64;

/// A block and what follows it. Any offset that a block's escapes reach is below `2 * BLOCK`, and a
/// whole block can be copied from there, so no access to a window needs a bounds check.
type Window = [u8; 3 * BLOCK];

/// Appends the content of the string at `start` to `buffer`, decoded or, if `CANONICAL`, as the writer
/// spells it. Returns the offset of the closing quote.
#[inline(never)]
pub(super) fn read<const CANONICAL: bool>(
    bytes: &[u8],
    start: usize,
    buffer: &mut Vec<u8>,
) -> Result<usize, Error> {
    let mut at = start;
    loop {
        let mut padded: Window;
        let window = match chunk_at(bytes, at) {
            Some(window) => window,
            None => {
                padded = [0; _];
                padded[..bytes.len() - at].copy_from_slice(&bytes[at..]);
                &padded
            }
        };
        let len = buffer.len();
        buffer.extend_from_slice(window);
        let out = buffer.last_chunk_mut().expect("a window was just appended");
        let step = block::<CANONICAL>(window, out).map_err(|error| error.kind.at(at + error.offset))?;
        buffer.truncate(len + step.written);
        at += step.read;
        if step.stopped {
            return match bytes.get(at) {
                Some(b'"') => Ok(at),
                None | Some(b'\n') => Err(ErrorKind::UnclosedString.at(at)),
                Some(_) => Err(ErrorKind::ControlInString.at(at)),
            };
        }
    }
}

/// How far one block got. It never ends inside an escape.
struct Step {
    read: usize,
    written: usize,
    /// Whether the next byte is a quote or a control.
    stopped: bool,
}

/// Rewrites the first block of `window` in `out`, which starts as a copy of it. No escape grows.
#[inline(always)]
fn block<const CANONICAL: bool>(window: &Window, out: &mut Window) -> Result<Step, Error> {
    let masks = Masks::of(window.first_chunk().expect("a window starts with a block"));
    // In a run of backslashes every other one starts an escape. The subtraction carries through each run,
    // and so flips the alternating pattern in those that start on an odd bit.
    const ODD: u64 = 0xAAAA_AAAA_AAAA_AAAA;
    let escapes = ((masks.backslashes << 1 | ODD).wrapping_sub(masks.backslashes) ^ ODD) & masks.backslashes;
    let stops = masks.quotes_and_controls & !(escapes << 1);
    // An escape that starts on the last byte is left to the next block.
    let limits = stops | escapes & 1 << 63;
    let unchanged = if CANONICAL { masks.usual_letters >> 1 } else { 0 };
    let mut rewrites = escapes & !unchanged & !limits & limits.wrapping_sub(1);

    let (mut read, mut written) = (0, 0);
    while rewrites != 0 {
        let at = rewrites.trailing_zeros() as usize;
        rewrites &= rewrites - 1;
        let (character, width) = escape(window, at)?;
        if width > 6 {
            rewrites &= !(1 << 6 << at);
        }
        let (spelling, len) = if CANONICAL { write::spelling(character) } else { write::utf8(character) };
        written = (written + at - read) % BLOCK;
        out[written..][..8].copy_from_slice(&spelling.to_le_bytes());
        (read, written) = (at + width, (written + len) % (2 * BLOCK));
        out[written..][..BLOCK].copy_from_slice(&window[read % (2 * BLOCK)..][..BLOCK]);
    }
    let end = read.max(limits.trailing_zeros() as usize);
    Ok(Step { read: end, written: written + end - read, stopped: stops != 0 })
}

/// Decodes the escape at `at`, and gives its width.
///
/// `escape = "\" ( %x22 / "\" / "/" / "b" / "f" / "n" / "r" / "t" / "u" 4HEXDIG )`
#[inline(always)]
fn escape(window: &Window, at: usize) -> Result<(char, usize), Error> {
    let letter = window[at + 1];
    let short = (i32::from(SHORT[usize::from(letter)]), 2);
    let (unit, width) = select_unpredictable(letter == b'u', (hex_value(window, at + 2), 6), short);
    if let Ok(unit @ (..0xD800 | 0xE000..)) = u16::try_from(unit)
        && let Some(character) = char::from_u32(unit.into())
    {
        return Ok((character, width));
    }
    cold_path();
    let high = u16::try_from(unit).map_err(|_| ErrorKind::BadEscape.at(at))?;
    let low = u16::try_from(hex_value(window, at + 8)).ok().filter(|_| window[at + 6..].starts_with(br"\u"));
    let pair = low.and_then(|low| char::decode_utf16([high, low]).next()?.ok());
    pair.map(|character| (character, 12)).ok_or_else(|| ErrorKind::LoneSurrogate.at(at))
}

/// The value of the four hex digits at `at`. Negative if they are anything else.
#[inline(always)]
fn hex_value(window: &Window, at: usize) -> i32 {
    window[at..at + 4].iter().fold(0, |unit, &digit| unit << 4 | i32::from(HEX[usize::from(digit)]))
}

/// What each two-byte escape stands for, by its second byte.
const SHORT: [i8; 256] = table(b"\"\\/bfnrt", b"\"\\/\x08\x0C\n\r\t");
const HEX: [i8; 256] = table(
    b"0123456789abcdefABCDEF",
    &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 10, 11, 12, 13, 14, 15],
);

/// Maps each of `keys` to its value, and every other byte to -1.
const fn table<const N: usize>(keys: &[u8; N], values: &[u8; N]) -> [i8; 256] {
    let mut table = [-1; 256];
    let mut index = 0;
    while index < N {
        table[keys[index] as usize] = values[index] as i8;
        index += 1;
    }
    table
}
