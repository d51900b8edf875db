//! What a worker may be asked to report beside its answers, and the `observed` reply that holds it.
//!
//! ```text
//! body = KIND *(SP NAME "=" LENGTH) LF *PART BODY
//! ```

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Kept, Kind, Measure, effects};
use crate::probe::Study;
use crate::{Answer, Outcome};

/// What the caller would like to be told of each request in a batch. An implementation may ignore it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Wishes {
    /// A [`Study`], for the search with this number. Each constant and pattern is reported once to each search.
    pub study: Option<u64>,
    /// The processor time.
    pub time: bool,
    /// What the implementation's own code costs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub measure: Option<Measure>,
}

/// What a worker has reported of one request, beside its outcome.
#[derive(Clone, Debug, Default)]
pub struct Observation {
    /// Each probe that fired, in order. A probe has the same number in every process.
    pub trace: Vec<u32>,
    /// What the input was compared with.
    pub study: Option<Study>,
    /// The processor time that it took.
    pub time: Option<Duration>,
    /// The memory that it kept, when it was repeated.
    pub kept: Option<Kept>,
    /// Whether the code that was timed is a debug build.
    pub is_debug_build: bool,
    /// Whether the worker has forked, so that a trace may lack what its children did.
    pub has_forked: bool,
    /// How many of the bytes that came on its stdout before the reply it knows of.
    pub written: usize,
}

pub(super) fn read(bytes: &[u8]) -> Option<Answer> {
    let (line, mut rest) = bytes.split_at(memchr::memchr(b'\n', bytes)? + 1);
    let mut words = str::from_utf8(line).ok()?.split_ascii_whitespace();
    let kind = Kind::from_word(words.next()?.as_bytes())?;
    let (mut observation, mut is_alive) = (Observation::default(), false);
    let (mut effects, mut if_refused, mut is_out_of_reach) = (None, None, false);
    for word in words {
        let (name, length) = word.split_once('=')?;
        let part = rest.split_off(..length.parse().ok()?)?;
        match name {
            "trace" => {
                observation.trace = part.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
            }
            // A study that cannot be read, as one with a very deep expression, must not cost the outcome.
            "study" => observation.study = Some(serde_json::from_slice(part).unwrap_or_default()),
            "time" => observation.time = Some(Duration::from_nanos(str::from_utf8(part).ok()?.parse().ok()?)),
            "kept" => observation.kept = Some(Kept::read(part)?),
            "debug" => observation.is_debug_build = true,
            "effects" => effects = Some(effects::read(part)?),
            "if-refused" => if_refused = Some(Box::new(Outcome::Output(part.to_vec()))),
            "written" => observation.written = str::from_utf8(part).ok()?.parse().ok()?,
            "forked" => observation.has_forked = true,
            "out-of-reach" => is_out_of_reach = kind == Kind::Abstained,
            "alive" => is_alive = true,
            // A later version may know it.
            _ => {}
        }
    }
    let mut answer = Answer::from(kind.outcome(rest.to_vec()));
    if let (Kind::Undecodable, Outcome::Fault(fault)) = (kind, &mut answer.outcome) {
        fault.if_refused = if_refused;
    }
    let is_process_lost = answer.is_process_lost && !is_alive;
    Some(Answer {
        observation: Some(Box::new(observation)),
        is_process_lost,
        is_out_of_reach,
        effects,
        ..answer
    })
}

/// The body of an `observed` reply, if there are `parts`, or if the answer says more than its outcome does.
pub(super) fn write(answer: &Answer, mut parts: Vec<(&str, Vec<u8>)>) -> Option<Vec<u8>> {
    match answer.outcome.if_refused().and_then(Outcome::output) {
        Some(output) => parts.push(("if-refused", output.to_vec())),
        None if answer.is_out_of_reach => parts.push(("out-of-reach", Vec::new())),
        None if parts.is_empty() => return None,
        None => {}
    }
    let (kind, body) = Kind::of(&answer.outcome);
    let lengths = String::from_iter(parts.iter().map(|(name, part)| format!(" {name}={}", part.len())));
    let mut bytes = format!("{}{lengths}\n", kind.word()).into_bytes();
    parts.iter().for_each(|(_, part)| bytes.extend_from_slice(part));
    bytes.extend_from_slice(&body);
    Some(bytes)
}
