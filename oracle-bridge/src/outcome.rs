//! What an implementation gives back.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::protocol::{Effect, Observation};
use crate::{Lineage, MAX_OUTPUT};

/// How one request ended.
///
/// It has no `PartialEq`, because equal contents are not agreement: see [`Outcome::agrees_with`].
#[derive(Clone, Debug)]
pub enum Outcome {
    /// The answer's bytes.
    Output(Vec<u8>),
    /// The input was declined. The message is shown, never compared.
    Rejected(String),
    /// The input was declined with an exception, whose class is compared.
    Raised(Exception),
    /// The input is outside this implementation's domain.
    Abstained(String),
    /// The implementation broke.
    Fault(Fault),
}

impl Outcome {
    /// A fault of this kind.
    pub fn fault(kind: FaultKind, message: impl Into<String>) -> Self {
        Self::Fault(Fault::new(kind, message))
    }

    /// Whether `other` is right, given that this outcome is: both are the same bytes, or both are rejections.
    ///
    /// Where both name an exception, `other`'s must be of this one's class or of a subclass. A
    /// [mistake](Lineage::mistakes) agrees only with the same one. A fault or an abstention agrees with
    /// nothing.
    pub fn agrees_with(&self, other: &Self) -> bool {
        match (self, other) {
            (_, Self::Raised(theirs))
                if theirs.lineage().mistakes_beyond(self.lineage()).next().is_some() =>
            {
                false
            }
            (Self::Output(ours), Self::Output(theirs)) => ours == theirs,
            (Self::Raised(ours), Self::Raised(theirs)) => theirs.is_a(&ours.class),
            _ => self.is_rejection() && other.is_rejection(),
        }
    }

    /// Whether this is an output or a rejection, the two things that can be right or wrong.
    pub fn is_answer(&self) -> bool {
        self.output().is_some() || self.is_rejection()
    }

    /// Whether the input was declined, with an exception or without.
    pub fn is_rejection(&self) -> bool {
        matches!(self, Self::Rejected(_) | Self::Raised(_))
    }

    /// The exception's class and bases, if the input was declined with one.
    pub fn lineage(&self) -> Option<Lineage<'_>> {
        match self {
            Self::Raised(exception) => Some(exception.lineage()),
            _ => None,
        }
    }

    /// The bytes, if this is an output.
    pub fn output(&self) -> Option<&[u8]> {
        match self {
            Self::Output(bytes) => Some(bytes),
            _ => None,
        }
    }

    /// The fault, if this is one that [we imposed](FaultKind::is_imposed).
    pub fn imposed_fault(&self) -> Option<&Fault> {
        match self {
            Self::Fault(fault) if fault.kind.is_imposed() => Some(fault),
            _ => None,
        }
    }

    /// What it [comes to](Fault::if_refused) if the port turns down what does not fit its types.
    pub fn if_refused(&self) -> Option<&Self> {
        match self {
            Self::Fault(fault) => fault.if_refused.as_deref(),
            _ => None,
        }
    }

    /// The kind of fault, if this is one.
    pub fn fault_kind(&self) -> Option<FaultKind> {
        match self {
            Self::Fault(fault) => Some(fault.kind),
            _ => None,
        }
    }
}

/// An exception with which an input was declined.
#[derive(Clone, Debug)]
pub struct Exception {
    /// The name of its class, without its module.
    pub class: String,
    /// The names of the classes that it derives from.
    pub bases: Vec<String>,
    /// Its text, which is shown and never compared.
    pub message: String,
}

impl Exception {
    /// Whether it is of the class with this name, or of a subclass.
    pub fn is_a(&self, class: &str) -> bool {
        self.lineage().is_a(class)
    }
}

/// A failure to answer.
#[derive(Clone, Debug)]
pub struct Fault {
    /// What sort of failure.
    pub kind: FaultKind,
    /// What happened. It may quote the input.
    pub message: String,
    /// The name of the exception's class, without its module, if it is an exception and the worker has said.
    pub class: Option<String>,
    /// For an argument that does not fit the port's type: what the case comes to if the port turns it down, as
    /// Python would one of a wrong type. The port is right if that is the oracle's answer.
    pub if_refused: Option<Box<Outcome>>,
}

impl Fault {
    /// Whether the implementation ran out of stack, memory or time.
    pub fn is_exhaustion(&self) -> bool {
        matches!(self.kind, FaultKind::Timeout | FaultKind::OverLimit)
            || matches!(self.class.as_deref(), Some("RecursionError" | "MemoryError"))
    }

    /// A fault of this kind, with no class.
    pub fn new(kind: FaultKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), class: None, if_refused: None }
    }

    pub(crate) fn timeout(limit: Duration) -> Self {
        Self::new(FaultKind::Timeout, format!("no answer within {limit:?}"))
    }

    /// The action is on a line of its own, since the first line is what tells one symptom from another.
    pub(crate) fn stopped(action: &str) -> Self {
        Self::new(FaultKind::Stopped, format!("it has a side effect\nit was about to {action}"))
    }

    /// For a fault that we imposed: what the call was doing, in a sentence that starts with "it".
    pub fn reason(&self) -> &str {
        self.message.split_once('\n').map_or(&self.message, |(_, reason)| reason)
    }

    pub(crate) fn flood(stream: &str) -> Self {
        Self::new(FaultKind::TooMuchOutput, format!("more than {} MiB of {stream}", MAX_OUTPUT >> 20))
    }
}

/// The sorts of [`Fault`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum FaultKind {
    /// The process died, or exited with a code that means neither an answer nor a rejection.
    Crash,
    /// An exception or a panic.
    Exception,
    /// The deadline passed.
    Timeout,
    /// The output or the log passed [`MAX_OUTPUT`].
    TooMuchOutput,
    /// The process broke the worker protocol, or left a child holding its output.
    Protocol,
    /// An adapter could not turn the input into what the function takes.
    Undecodable,
    /// The output is not of the form that the suite's `io` asks for.
    BadOutput,
    /// The request was never sent, because the implementation had been given up on.
    NotRun,
    /// A [confined](crate::Confinement) call was about to have a side effect.
    Stopped,
    /// A made-up call needed more memory, threads or disk than it may use.
    OverLimit,
}

impl FaultKind {
    /// Whether the process that reported it goes on working.
    pub fn spares_process(self) -> bool {
        matches!(self, Self::Exception | Self::BadOutput | Self::Undecodable)
    }

    /// Whether it is we who ended the call, so that nothing is known of what it would have answered.
    pub fn is_imposed(self) -> bool {
        matches!(self, Self::Stopped | Self::OverLimit)
    }

    /// The kind in a few words.
    pub fn describe(self) -> &'static str {
        match self {
            Self::Crash => "crash",
            Self::Exception => "exception",
            Self::Timeout => "timeout",
            Self::TooMuchOutput => "too much output",
            Self::Protocol => "protocol error",
            Self::Undecodable => "undecodable input",
            Self::BadOutput => "unusable output",
            Self::NotRun => "not run",
            Self::Stopped => "stopped",
            Self::OverLimit => "over a limit",
        }
    }
}

/// An outcome and what came with it.
#[derive(Clone, Debug)]
pub struct Answer {
    /// How the request ended.
    pub outcome: Outcome,
    /// The end of what the implementation printed meanwhile, on stderr or astray on stdout.
    pub log: Vec<u8>,
    /// The outcome was different when the request ran alone in a fresh process.
    pub order_dependent: bool,
    /// What the implementation has reported beside the outcome, if anything.
    pub observation: Option<Box<Observation>>,
    /// What the call has done besides returning, if the implementation has told that.
    pub effects: Option<Vec<Effect>>,
    /// Whether the request has cost a process, which died or had to be killed.
    pub is_process_lost: bool,
    /// Whether it abstains only because the request cannot be put before a port of its kind, as a lambda cannot
    /// before one in Rust. A search passes over such an input.
    pub is_out_of_reach: bool,
    /// A digest of the files that a confined call has left in the folder that it ran in, if it has left any.
    pub files_left: Option<u64>,
}

impl Answer {
    pub(crate) fn new(outcome: Outcome, log: Vec<u8>) -> Self {
        let is_process_lost = outcome.fault_kind().is_some_and(|kind| !kind.spares_process());
        Self {
            outcome,
            log,
            order_dependent: false,
            observation: None,
            effects: None,
            is_process_lost,
            is_out_of_reach: false,
            files_left: None,
        }
    }
}

impl From<Outcome> for Answer {
    fn from(outcome: Outcome) -> Self {
        Self::new(outcome, Vec::new())
    }
}
