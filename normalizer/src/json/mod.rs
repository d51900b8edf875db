//! JSON (RFC 8259) at the level of bytes: one pull reader and one writer, with no contract's policy.
//!
//! [`Reader`] is the cursor. [`Document`] runs it over a whole text, for callers that visit members in
//! an order of their own. Depth limits, byte-order marks and repeated keys are the caller's to rule on.

mod document;
mod error;
mod escape;
mod number;
mod reader;
mod scan;
mod string;
pub mod write;

pub use document::{Document, Member, Storage, Value};
pub use error::{Error, ErrorKind};
pub use number::Number;
pub use reader::{Container, Kind, Reader};
pub(crate) use scan::is_short_ascii;
pub use string::Span;

/// The length of the byte-order mark that `bytes` start with, or zero. It is not JSON, but editors write it.
#[inline]
pub fn bom_len(bytes: &[u8]) -> usize {
    if bytes.starts_with(b"\xEF\xBB\xBF") { 3 } else { 0 }
}

/// The offset of the lead byte of the first broken UTF-8 sequence, if there is one.
#[inline]
pub fn find_invalid_utf8(bytes: &[u8]) -> Option<usize> {
    if is_short_ascii(bytes) { None } else { utf8(bytes).err() }
}

/// What the reader decoded from valid UTF-8, as text.
#[inline]
pub(crate) fn decoded_text(decoded: &[u8]) -> &str {
    utf8(decoded).expect("pieces of UTF-8 and whole characters make UTF-8")
}

/// `bytes` as text, or the offset of the lead byte of the first broken sequence.
#[inline]
pub fn utf8(bytes: &[u8]) -> Result<&str, usize> {
    simdutf8::compat::from_utf8(bytes).map_err(|error| error.valid_up_to())
}
