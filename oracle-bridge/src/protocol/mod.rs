//! The worker protocol: its frames, the harness's [`Decoder`] and the worker's [`serve`] loop.
//!
//! ```text
//! request = VERB SP MARK SP ID SP LENGTH SP OPTIONS LF BODY
//! reply   = "reply" SP MARK SP ID SP KIND SP LENGTH LF BODY "end" LF
//! ```
//!
//! `MARK` is random for each process, so no stray print and no echoed input can pass for a reply.

mod decoder;
mod serve;

pub use decoder::{Decoder, Event, Reply};
pub use serve::serve;

use crate::{FaultKind, Outcome};

/// Asks a worker to say that it is ready. It opens a conversation and closes every batch.
pub(crate) const HELLO: &str = "hello";
/// Asks a worker for an outcome.
pub(crate) const RUN: &str = "run";
const TRAILER: &[u8] = b"end\n";

/// What a reply says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The worker speaks this version of the protocol; the body names its runtime.
    Ready,
    /// The body is the output.
    Output,
    /// The input is declined; the body says why.
    Rejected,
    /// The input is outside the worker's domain.
    Abstained,
    /// The implementation raised an exception or panicked.
    Fault,
    /// The input could not be turned into what the implementation takes.
    Undecodable,
    /// The result could not be turned into bytes.
    Unencodable,
}

impl Kind {
    const ALL: [Self; 7] = [
        Self::Ready,
        Self::Output,
        Self::Rejected,
        Self::Abstained,
        Self::Fault,
        Self::Undecodable,
        Self::Unencodable,
    ];

    fn word(self) -> &'static str {
        match self {
            Self::Ready => "ready/1",
            Self::Output => "output",
            Self::Rejected => "rejected",
            Self::Abstained => "abstained",
            Self::Fault => "fault",
            Self::Undecodable => "undecodable",
            Self::Unencodable => "unencodable",
        }
    }

    pub(crate) fn from_word(word: &[u8]) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.word().as_bytes() == word)
    }

    /// What a reply of this kind means as the answer to `run`.
    pub(crate) fn outcome(self, body: Vec<u8>) -> Outcome {
        let text = || String::from_utf8_lossy(&body[..body.len().min(crate::MAX_LOG)]).into_owned();
        match self {
            Self::Output => Outcome::Output(body),
            Self::Rejected => Outcome::Rejected(text()),
            Self::Abstained => Outcome::Abstained(text()),
            Self::Fault => Outcome::fault(FaultKind::Exception, text()),
            Self::Undecodable => Outcome::fault(FaultKind::Undecodable, text()),
            Self::Unencodable => Outcome::fault(FaultKind::BadOutput, text()),
            Self::Ready => Outcome::fault(FaultKind::Protocol, "it replied `ready/1` to `run`"),
        }
    }

    fn of(outcome: &Outcome) -> (Self, &[u8]) {
        match outcome {
            Outcome::Output(bytes) => (Self::Output, bytes),
            Outcome::Rejected(message) => (Self::Rejected, message.as_bytes()),
            Outcome::Abstained(message) => (Self::Abstained, message.as_bytes()),
            Outcome::Fault(fault) => match fault.kind {
                FaultKind::Undecodable => (Self::Undecodable, fault.message.as_bytes()),
                FaultKind::BadOutput => (Self::Unencodable, fault.message.as_bytes()),
                _ => (Self::Fault, fault.message.as_bytes()),
            },
        }
    }
}

/// Appends a line of words, then a body: the part that requests and replies have in common.
fn write_frame(out: &mut Vec<u8>, words: [&str; 5], body: &[u8]) {
    for (word, after) in words.into_iter().zip(b"    \n") {
        out.extend_from_slice(word.as_bytes());
        out.push(*after);
    }
    out.extend_from_slice(body);
}

pub(crate) fn write_request(out: &mut Vec<u8>, verb: &str, mark: &str, id: u64, options: &str, body: &[u8]) {
    let (mut id_text, mut length) = (itoa::Buffer::new(), itoa::Buffer::new());
    write_frame(out, [verb, mark, id_text.format(id), length.format(body.len()), options], body);
}

fn write_reply(out: &mut Vec<u8>, mark: &str, id: &str, kind: Kind, body: &[u8]) {
    write_frame(out, ["reply", mark, id, kind.word(), itoa::Buffer::new().format(body.len())], body);
    out.extend_from_slice(TRAILER);
}
