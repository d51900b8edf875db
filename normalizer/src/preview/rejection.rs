//! Why a preview is rejected: the precise cause, its gate and the contract's reason.

use super::{MAX_INPUT_BYTES, MAX_QUANTITY, MAX_TITLE_CHARS};
use crate::json::{self, ErrorKind};

/// The first gate that an input failed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{cause}")]
pub struct Rejection {
    /// The check.
    pub cause: Cause,
    /// The byte at fault.
    pub offset: usize,
    /// The title in NFC, if the input got as far as the domain gate (PREV-012).
    pub normalized_title: Option<String>,
}

/// The checks of the contract, in the order they are made (PREV-001).
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each variant's message says what it is")]
pub enum Cause {
    #[error("the input is over {MAX_INPUT_BYTES} bytes")]
    TooLarge,
    #[error("the input is not valid UTF-8")]
    InvalidUtf8,
    #[error("{0}")]
    Syntax(ErrorKind),
    #[error("the key is repeated")]
    RepeatedKey,
    #[error("the input is not a JSON object")]
    NotAnObject,
    #[error("unknown key; a preview has exactly `title` and `quantity`")]
    UnknownKey,
    #[error("the preview has no `{0}`")]
    MissingKey(&'static str),
    #[error("`title` must be a string")]
    TitleNotString,
    #[error("`quantity` must be an integer")]
    QuantityNotInteger,
    #[error("`title` must have 1 to {MAX_TITLE_CHARS} code points")]
    TitleLength,
    #[error("`quantity` must be from 1 to {MAX_QUANTITY}")]
    QuantityOutOfRange,
}

/// The stages of the contract, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gate {
    /// Size and encoding.
    Bytes,
    /// Syntax and repeated keys.
    Parse,
    /// Keys and types.
    Schema,
    /// Ranges.
    Domain,
}

impl Cause {
    #[cold]
    pub(super) fn at(self, offset: usize) -> Rejection {
        Rejection { cause: self, offset, normalized_title: None }
    }

    /// PREV-001
    fn row(self) -> (Gate, &'static str) {
        match self {
            Self::TooLarge => (Gate::Bytes, "byte-budget"),
            Self::InvalidUtf8 => (Gate::Bytes, "invalid-utf8"),
            Self::Syntax(_) => (Gate::Parse, "malformed-json"),
            Self::RepeatedKey => (Gate::Parse, "duplicate-member"),
            Self::NotAnObject | Self::UnknownKey | Self::MissingKey(_) => (Gate::Schema, "closed-shape"),
            Self::TitleNotString | Self::QuantityNotInteger => (Gate::Schema, "field-type"),
            Self::TitleLength | Self::QuantityOutOfRange => (Gate::Domain, "domain-range"),
        }
    }
}

impl Rejection {
    /// The gate that decided.
    pub fn gate(&self) -> Gate {
        self.cause.row().0
    }

    /// The `reason` in the line.
    pub fn reason(&self) -> &'static str {
        self.cause.row().1
    }
}

/// PREV-005, PREV-006
impl From<json::Error> for Rejection {
    fn from(error: json::Error) -> Self {
        Cause::Syntax(error.kind).at(error.offset)
    }
}
