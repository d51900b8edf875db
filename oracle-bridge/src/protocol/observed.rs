//! Reads the body of an `observed` reply.
//!
//! ```text
//! body = KIND SP TRACE-LENGTH SP STUDY-LENGTH LF TRACE STUDY BODY
//! ```
//!
//! The lengths count bytes. `TRACE` is little-endian 32-bit numbers, and `STUDY` is JSON or nothing.

use super::Kind;
use crate::Outcome;
use crate::probe::Observation;

pub(super) fn read(bytes: &[u8]) -> Option<(Outcome, Observation)> {
    let (line, rest) = bytes.split_at(memchr::memchr(b'\n', bytes)? + 1);
    let mut words = str::from_utf8(line).ok()?.split_ascii_whitespace();
    let kind = Kind::from_word(words.next()?.as_bytes())?;
    let (trace, rest) = rest.split_at_checked(words.next()?.parse().ok()?)?;
    let (study, body) = rest.split_at_checked(words.next()?.parse().ok()?)?;
    let observation = Observation {
        trace: trace.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect(),
        // A study that cannot be read, as one with a very deep expression, must not cost the outcome.
        study: (!study.is_empty()).then(|| serde_json::from_slice(study).unwrap_or_default()),
    };
    Some((kind.outcome(body.to_vec()), observation))
}
