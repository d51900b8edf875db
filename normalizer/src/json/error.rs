//! Syntax faults: a kind and a byte offset.

/// The first syntax fault in a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{kind} at byte {offset}")]
pub struct Error {
    /// What is wrong.
    pub kind: ErrorKind,
    /// Where, counted from the start of the reader's bytes. It is the offending byte, or the end of the
    /// text if that came first, unless the kind says otherwise.
    pub offset: usize,
}

/// What is wrong with a text. No message quotes the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
// As wide as the values that share a `Result` with it. A narrower one makes the compiler split them in memory.
#[repr(u64)]
pub enum ErrorKind {
    /// No value starts here.
    #[error("expected a JSON value")]
    ExpectedValue,
    /// No key starts here.
    #[error("expected a key in double quotes")]
    ExpectedKey,
    /// A key has no colon after it.
    #[error("expected `:` after the key")]
    ExpectedColon,
    /// An object neither goes on nor closes.
    #[error("expected `,` or `}}`")]
    ExpectedObjectEnd,
    /// An array neither goes on nor closes.
    #[error("expected `,` or `]`")]
    ExpectedArrayEnd,
    /// Reported at the first letter of the word.
    #[error("expected `true`, `false` or `null`")]
    BadLiteral,
    /// Reported at the minus.
    #[error("a minus sign needs a digit after it")]
    LoneMinus,
    /// A fraction or an exponent is empty.
    #[error("expected a digit")]
    ExpectedDigit,
    /// The text ends inside a string.
    #[error("the string has no closing quote")]
    UnclosedString,
    /// A byte below 0x20 stands unescaped in a string.
    #[error("a string holds a raw control character")]
    ControlInString,
    /// An unknown or cut-off escape, reported at its backslash.
    #[error("invalid escape in a string")]
    BadEscape,
    /// Half of a surrogate pair, reported at its backslash.
    #[error("a `\\u` escape is half of a surrogate pair")]
    LoneSurrogate,
    /// Reported at the bracket that opens one container too many.
    #[error("objects and arrays are nested too deeply")]
    TooDeep,
    /// More than blanks follow the value.
    #[error("unexpected text after the JSON value")]
    TrailingBytes,
}

impl ErrorKind {
    #[cold]
    #[inline]
    pub(super) fn at(self, offset: usize) -> Error {
        Error { kind: self, offset }
    }
}
