//! The worker protocol: its frames, the harness's [`Decoder`] and the worker's [`serve`] loop.
//!
//! ```text
//! request = VERB SP MARK SP ID SP LENGTH SP OPTIONS LF BODY
//! reply   = "reply" SP MARK SP ID SP KIND SP LENGTH LF BODY "end" LF
//! ```
//!
//! `MARK` is random for each process, so no stray print and no echoed input can pass for a reply.

pub(crate) mod abilities;
pub(crate) mod cost;
mod decoder;
pub(crate) mod effects;
mod observed;
mod port_type;
mod serve;

pub use abilities::Abilities;
pub use cost::{Kept, Measure};
pub use decoder::{Decoder, Event, Reply};
pub use effects::{Effect, EffectKind};
pub use observed::{Observation, Wishes};
pub use port_type::{Misfit, PortType};
pub use serve::serve;

use std::borrow::Cow;

use crate::{Answer, Exception, Fault, FaultKind, Outcome};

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
    /// The input is declined with an exception. The body's first line names its class and then that class's
    /// bases, and the rest says why.
    Raised,
    /// The input is outside the worker's domain.
    Abstained,
    /// The implementation raised an exception or panicked.
    Fault,
    /// The same, with the exception's class on the body's first line.
    Uncaught,
    /// A process that the worker had started for the request died.
    Crashed,
    /// Such a process ran out of time.
    TimedOut,
    /// The input could not be turned into what the implementation takes.
    Undecodable,
    /// The result could not be turned into bytes.
    Unencodable,
    /// No answer yet: the body says what the worker has loaded, and the reply itself follows.
    Facts,
    /// The body holds a reply of another kind, and an [`Observation`].
    Observed,
}

impl Kind {
    /// Every kind, with its word in a reply's first line.
    const WORDS: [(Self, &str); 13] = [
        (Self::Ready, "ready/1"),
        (Self::Output, "output"),
        (Self::Rejected, "rejected"),
        (Self::Raised, "raised"),
        (Self::Abstained, "abstained"),
        (Self::Fault, "fault"),
        (Self::Uncaught, "uncaught"),
        (Self::Crashed, "crashed"),
        (Self::TimedOut, "timed-out"),
        (Self::Undecodable, "undecodable"),
        (Self::Unencodable, "unencodable"),
        (Self::Facts, "facts"),
        (Self::Observed, "observed"),
    ];

    fn word(self) -> &'static str {
        Self::WORDS.iter().find(|(kind, _)| *kind == self).expect("every kind is listed").1
    }

    pub(crate) fn from_word(word: &[u8]) -> Option<Self> {
        Self::WORDS.iter().find(|(_, known)| known.as_bytes() == word).map(|(kind, _)| *kind)
    }

    /// What a reply of this kind means as the answer to `run`.
    pub(crate) fn answer(self, body: Vec<u8>, log: Vec<u8>) -> Answer {
        if self != Self::Observed {
            return Answer::new(self.outcome(body), log);
        }
        let unreadable = || {
            let message = "an `observed` reply must hold a line `KIND NAME=LENGTH...` and then those parts";
            Outcome::fault(FaultKind::Protocol, message).into()
        };
        Answer { log, ..observed::read(&body).unwrap_or_else(unreadable) }
    }

    fn outcome(self, body: Vec<u8>) -> Outcome {
        let text = || String::from_utf8_lossy(&body[..body.len().min(crate::MAX_LOG)]).into_owned();
        match self {
            Self::Output => Outcome::Output(body),
            Self::Rejected => Outcome::Rejected(text()),
            Self::Abstained => Outcome::Abstained(text()),
            Self::Fault => Outcome::fault(FaultKind::Exception, text()),
            Self::Raised | Self::Uncaught => match read_exception(&text()) {
                Some(exception) if self == Self::Raised => Outcome::Raised(exception),
                Some(Exception { class, message, .. }) => {
                    Outcome::Fault(Fault { class: Some(class), ..Fault::new(FaultKind::Exception, message) })
                }
                None => {
                    let message = format!("a `{}` reply must start with the name of a class", self.word());
                    Outcome::fault(FaultKind::Protocol, message)
                }
            },
            Self::Crashed => Outcome::fault(FaultKind::Crash, text()),
            Self::TimedOut => Outcome::fault(FaultKind::Timeout, text()),
            Self::Undecodable => Outcome::fault(FaultKind::Undecodable, text()),
            Self::Unencodable => Outcome::fault(FaultKind::BadOutput, text()),
            Self::Ready | Self::Facts | Self::Observed => {
                Outcome::fault(FaultKind::Protocol, format!("it replied `{}` to `run`", self.word()))
            }
        }
    }

    fn of(outcome: &Outcome) -> (Self, Cow<'_, [u8]>) {
        let (kind, text) = match outcome {
            Outcome::Output(bytes) => return (Self::Output, bytes.into()),
            Outcome::Raised(Exception { class, bases, message }) => {
                return (Self::Raised, format!("{class} {}\n{message}", bases.join(" ")).into_bytes().into());
            }
            Outcome::Rejected(message) => (Self::Rejected, message),
            Outcome::Abstained(message) => (Self::Abstained, message),
            Outcome::Fault(Fault { class: Some(class), message, .. }) => {
                return (Self::Uncaught, format!("{class}\n{message}").into_bytes().into());
            }
            Outcome::Fault(fault) => match fault.kind {
                FaultKind::Undecodable => (Self::Undecodable, &fault.message),
                FaultKind::BadOutput => (Self::Unencodable, &fault.message),
                _ => (Self::Fault, &fault.message),
            },
        };
        (kind, text.as_bytes().into())
    }
}

/// `CLASS *(SP BASE) LF MESSAGE`
fn read_exception(body: &str) -> Option<Exception> {
    let (classes, message) = body.split_once('\n').unwrap_or((body, ""));
    let mut classes = classes.split_whitespace().map(str::to_owned);
    Some(Exception { class: classes.next()?, bases: classes.collect(), message: message.to_owned() })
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
