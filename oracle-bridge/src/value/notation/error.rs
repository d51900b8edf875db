//! Where a mistake in the notation is, and what it is.

/// Why a text is not in the notation. The message quotes nothing from it, because its case may be hidden.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}, column {column}: {message}")]
pub struct SyntaxError {
    /// The line, from 1.
    pub line: usize,
    /// The character in that line, from 1.
    pub column: usize,
    /// The cause.
    pub message: String,
}

/// A [`SyntaxError`] that is still placed by its byte in the text.
pub struct Mistake {
    offset: usize,
    message: String,
}

pub type Result<T> = std::result::Result<T, Mistake>;

impl Mistake {
    pub fn at(offset: usize, message: impl Into<String>) -> Self {
        Self { offset, message: message.into() }
    }

    pub fn locate(self, text: &str) -> SyntaxError {
        let before = text[..self.offset].replace("\r\n", "\n");
        let lines = before.split(['\n', '\r']);
        let column = lines.clone().next_back().unwrap_or_default().chars().count() + 1;
        SyntaxError { line: lines.count(), column, message: self.message }
    }
}
