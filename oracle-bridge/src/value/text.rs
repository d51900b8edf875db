//! Strings that may hold surrogates, as Python's can.

use super::{Text, Value};

impl Text {
    /// The text of these code points, or `None` if one is beyond U+10FFFF.
    pub fn from_code_points(points: Vec<u32>) -> Option<Self> {
        match points.iter().copied().map(char::from_u32).collect() {
            Some(text) => Some(Self::Unicode(text)),
            None => points.iter().all(|point| *point <= char::MAX.into()).then_some(Self::CodePoints(points)),
        }
    }

    /// The text of valid WTF-8, which is UTF-8 that may also encode surrogates.
    pub(super) fn from_wtf8(bytes: Vec<u8>) -> Self {
        let decode = |sequence: &[u8]| {
            let first = u32::from(sequence[0] & (0x7f >> sequence[0].leading_ones()));
            sequence[1..].iter().fold(first, |point, byte| point << 6 | u32::from(byte & 0x3f))
        };
        match String::from_utf8(bytes) {
            Ok(text) => Self::Unicode(text),
            Err(error) => {
                let sequences = error.as_bytes().chunk_by(|_, next| next & 0xc0 == 0x80);
                Self::CodePoints(sequences.map(decode).collect())
            }
        }
    }

    /// The text, unless it holds a surrogate.
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::Unicode(text) => Some(text),
            Self::CodePoints(_) => None,
        }
    }

    /// Its code points, in order.
    pub fn code_points(&self) -> impl Iterator<Item = u32> + Clone {
        let (text, points) = match self {
            Self::Unicode(text) => (text.as_str(), &[][..]),
            Self::CodePoints(points) => ("", points.as_slice()),
        };
        text.chars().map(u32::from).chain(points.iter().copied())
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Str(Text::Unicode(text.to_owned()))
    }
}

impl Value {
    /// The text of a `str` that holds no surrogate.
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::Str(text) => text.as_str(),
            _ => None,
        }
    }
}
