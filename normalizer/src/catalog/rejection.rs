//! Why a batch is rejected: the precise cause, the contract's category, and the error line.

use super::record::Fault;
use super::{MAX_ID_BYTES, MAX_INPUT_BYTES, MAX_LABEL_BYTES, MAX_LINE_BYTES, MAX_QUANTITY, MAX_RECORDS};
use crate::json::{ErrorKind, write};

/// The first check that a batch failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{cause}")]
pub struct Rejection {
    /// The check.
    pub cause: Cause,
    /// The line at fault, from zero. `None` if it is the size of the whole batch.
    pub record_index: Option<usize>,
    /// The byte at fault, counted in that line.
    pub byte_offset: usize,
    /// The same byte, counted in the whole input.
    pub input_offset: usize,
}

/// The checks of the contract, in the order they are made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each variant's message says what it is")]
pub enum Cause {
    #[error("the batch is over {MAX_INPUT_BYTES} bytes")]
    BatchTooLarge,
    #[error("the batch has more than {MAX_RECORDS} lines")]
    TooManyRecords,
    #[error("the line is empty")]
    EmptyLine,
    #[error("the line is over {MAX_LINE_BYTES} bytes")]
    LineTooLong,
    #[error("the line is not valid UTF-8")]
    InvalidUtf8,
    #[error("the line does not start with a JSON object")]
    NotAnObject,
    #[error("{0}")]
    Syntax(ErrorKind),
    #[error("unknown key; a record has exactly `id`, `label` and `quantity`")]
    UnknownKey,
    #[error("the key is repeated")]
    RepeatedKey,
    #[error("the record has no `{0}`")]
    MissingKey(&'static str),
    #[error("`id` must be a string")]
    IdNotString,
    #[error("`label` must be a string")]
    LabelNotString,
    #[error("`quantity` must be an integer")]
    QuantityNotInteger,
    #[error("`quantity` must be from 0 to {MAX_QUANTITY}")]
    QuantityOutOfRange,
    #[error("`id` is empty")]
    EmptyId,
    #[error("`id` is over {MAX_ID_BYTES} bytes")]
    IdTooLong,
    #[error("`label` is over {MAX_LABEL_BYTES} bytes before trimming")]
    LabelTooLong,
    /// `first` is the index of the earlier record.
    #[error("line {} has the same id", first + 1)]
    DuplicateId { first: usize },
    #[error("this record takes the total quantity over {MAX_QUANTITY}")]
    Overflow,
    #[error("the provider denied the lookup of this id")]
    ProviderDenied,
    #[error("the provider timed out on this id")]
    ProviderTimeout,
    #[error("the provider gave a malformed answer for this id")]
    ProviderMalformed,
}

/// The nine categories of an error line (CNORM-020).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names are the contract's")]
pub enum Category {
    OversizedInput,
    InvalidUtf8,
    MalformedJson,
    Schema,
    DuplicateId,
    Overflow,
    ProviderDenied,
    ProviderTimeout,
    ProviderMalformed,
}

impl Category {
    /// The name in the error line.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::OversizedInput => "oversized_input",
            Self::InvalidUtf8 => "invalid_utf8",
            Self::MalformedJson => "malformed_json",
            Self::Schema => "schema",
            Self::DuplicateId => "duplicate_id",
            Self::Overflow => "overflow",
            Self::ProviderDenied => "provider_denied",
            Self::ProviderTimeout => "provider_timeout",
            Self::ProviderMalformed => "provider_malformed",
        }
    }
}

impl Rejection {
    /// `fault` in the record at `index`, whose line starts at `start`.
    pub(super) fn new(fault: Fault, index: usize, start: usize) -> Self {
        let Fault { cause, offset } = fault;
        Self { cause, record_index: Some(index), byte_offset: offset - start, input_offset: offset }
    }

    pub(super) fn of_batch_size() -> Self {
        let offset = MAX_INPUT_BYTES;
        Self { cause: Cause::BatchTooLarge, record_index: None, byte_offset: offset, input_offset: offset }
    }

    /// The category in the error line (CNORM-020).
    pub fn category(&self) -> Category {
        use Cause::*;
        match self.cause {
            BatchTooLarge | TooManyRecords | LineTooLong | IdTooLong | LabelTooLong => {
                Category::OversizedInput
            }
            InvalidUtf8 => Category::InvalidUtf8,
            EmptyLine | NotAnObject | Syntax(_) => Category::MalformedJson,
            UnknownKey | RepeatedKey | MissingKey(_) | IdNotString | LabelNotString | QuantityNotInteger
            | QuantityOutOfRange | EmptyId => Category::Schema,
            DuplicateId { .. } => Category::DuplicateId,
            Overflow => Category::Overflow,
            ProviderDenied => Category::ProviderDenied,
            ProviderTimeout => Category::ProviderTimeout,
            ProviderMalformed => Category::ProviderMalformed,
        }
    }

    /// CNORM-042
    pub(super) fn write_line(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(br#"{"status":"error","category":""#);
        out.extend_from_slice(self.category().as_str().as_bytes());
        out.extend_from_slice(br#"","record_index":"#);
        match self.record_index {
            Some(index) => write::integer(out, index as u64),
            None => out.extend_from_slice(b"-1"),
        }
        out.extend_from_slice(br#","byte_offset":"#);
        write::integer(out, self.byte_offset as u64);
        out.extend_from_slice(b"}\n");
    }
}
