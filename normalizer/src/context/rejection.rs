//! Why a context is rejected: the precise cause, the contract's code and pointer, and the error line.

use super::MAX_INPUT_BYTES;
use crate::json::{Document, ErrorKind, write};

/// The first fault in a context. It holds keys of the input, and never a value.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{cause}")]
pub struct Rejection {
    /// The check that failed.
    pub cause: Cause,
    /// The RFC 6901 pointer to the value, the unknown key or the missing field (CTX-086).
    pub pointer: String,
    /// The byte at fault; for a missing field, the start of its parent.
    pub offset: usize,
}

/// The checks of the contract. What a variant holds comes from the schema, not from the input.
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
    #[error("the version must be given, as `2.` and one or more digits")]
    UnsupportedVersion,
    #[error("the contract has no such field")]
    UnknownField,
    #[error("a required field is absent or null")]
    Missing,
    #[error("the value must be {0}")]
    WrongType(&'static str),
    #[error("the value must be one of: {}", .0.join(", "))]
    NotListed(&'static [&'static str]),
    #[error("the string is over {0} code points once normalized")]
    TooLong(usize),
    #[error("the array has more than {0} items")]
    TooManyItems(usize),
    #[error("the number must be from {0}")]
    OutOfRange(&'static str),
}

/// The codes of an error line (CTX-085).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names are the contract's")]
pub enum Code {
    Malformed,
    Oversized,
    UnsupportedVersion,
    UnknownField,
    MissingRequired,
    InvalidType,
    InvalidEnum,
    OutOfRange,
}

impl Code {
    /// The word in the error line.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Malformed => "malformed",
            Self::Oversized => "oversized",
            Self::UnsupportedVersion => "unsupported_version",
            Self::UnknownField => "unknown_field",
            Self::MissingRequired => "missing_required",
            Self::InvalidType => "invalid_type",
            Self::InvalidEnum => "invalid_enum",
            Self::OutOfRange => "out_of_range",
        }
    }
}

impl Rejection {
    /// The code in the error line.
    pub fn code(&self) -> Code {
        match self.cause {
            Cause::InvalidUtf8 | Cause::Syntax(_) | Cause::RepeatedKey | Cause::NotAnObject => {
                Code::Malformed
            }
            Cause::TooLarge | Cause::TooLong(_) | Cause::TooManyItems(_) => Code::Oversized,
            Cause::UnsupportedVersion => Code::UnsupportedVersion,
            Cause::UnknownField => Code::UnknownField,
            Cause::Missing => Code::MissingRequired,
            Cause::WrongType(_) => Code::InvalidType,
            Cause::NotListed(_) => Code::InvalidEnum,
            Cause::OutOfRange(_) => Code::OutOfRange,
        }
    }

    /// CTX-085
    pub(super) fn write_line(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(br#"{"status":"error","code":"#);
        write::string(out, self.code().as_str());
        out.extend_from_slice(br#","pointer":"#);
        write::string(out, &self.pointer);
        out.extend_from_slice(b"}\n");
    }
}

/// A fault that the walk has met. Only the one that is reported pays for a pointer.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fault {
    cause: Cause,
    offset: usize,
    /// The field that the object at `offset` lacks.
    missing: Option<&'static str>,
}

impl Fault {
    #[cold]
    pub fn new(cause: Cause, offset: usize) -> Self {
        Self { cause, offset, missing: None }
    }

    #[cold]
    pub fn missing(cause: Cause, parent: usize, name: &'static str) -> Self {
        Self { cause, offset: parent, missing: Some(name) }
    }

    /// CTX-086
    pub fn locate(self, document: &Document) -> Rejection {
        let mut pointer = document.pointer(self.offset);
        pointer.extend(self.missing.into_iter().flat_map(|name| ["/", name]));
        Rejection { cause: self.cause, pointer, offset: self.offset }
    }
}
