//! The treatments of strings. A string that they leave unchanged is never copied.

use std::borrow::Cow;

use super::Cause;
use super::field::Text;
use crate::unicode::{fits, nfc};

impl Text {
    /// The treated value of `raw`.
    #[inline]
    pub(super) fn apply(self, raw: &str) -> Result<Cow<'_, str>, Cause> {
        let (value, bound) = match self {
            Self::Plain(bound) | Self::Version(bound) => (plain(raw), bound),
            Self::Folded(bound) => (folded(raw), bound),
            // CTX-016
            Self::Domain(bound) => {
                (narrow(folded(raw), |name| name.strip_suffix('.').unwrap_or(name)), bound)
            }
            // CTX-015. Folding changes no listed word, so one that is spelt as listed is spared it.
            Self::Enum(words) => {
                let find = |value: &str| words.iter().find(|word| **word == value);
                let word = find(raw).or_else(|| find(&folded(raw))).ok_or(Cause::NotListed(words))?;
                return Ok(Cow::Borrowed(word));
            }
        };
        // CTX-014
        if !fits(&value, bound) {
            return Err(Cause::TooLong(bound));
        }
        // CTX-031
        if matches!(self, Self::Version(_)) && !is_supported_version(&value) {
            return Err(Cause::UnsupportedVersion);
        }
        Ok(value)
    }
}

fn is_supported_version(version: &str) -> bool {
    version
        .strip_prefix("2.")
        .is_some_and(|minor| !minor.is_empty() && minor.bytes().all(|b| b.is_ascii_digit()))
}

/// CTX-010
#[inline]
pub(super) fn plain(raw: &str) -> Cow<'_, str> {
    narrow(nfc(raw), |text| text.trim_matches(is_padding))
}

/// CTX-011
#[inline]
fn is_padding(character: char) -> bool {
    matches!(
        character,
        '\u{9}'..='\u{D}'
            | '\u{1C}'..='\u{20}'
            | '\u{85}'
            | '\u{A0}'
            | '\u{1680}'
            | '\u{2000}'..='\u{200A}'
            | '\u{2028}'
            | '\u{2029}'
            | '\u{202F}'
            | '\u{205F}'
            | '\u{3000}'
    )
}

/// CTX-012, CTX-013
fn folded(raw: &str) -> Cow<'_, str> {
    let text = plain(raw);
    if text.bytes().fold(true, |lower, byte| lower & byte.is_ascii() & !byte.is_ascii_uppercase()) {
        return text;
    }
    let lower = text.to_lowercase();
    match nfc(&lower) {
        Cow::Borrowed(_) => Cow::Owned(lower),
        Cow::Owned(composed) => Cow::Owned(composed),
    }
}

/// The part of `text` that `part` picks.
#[inline]
fn narrow<'a>(text: Cow<'a, str>, part: impl Fn(&str) -> &str) -> Cow<'a, str> {
    match text {
        Cow::Borrowed(text) => Cow::Borrowed(part(text)),
        Cow::Owned(text) if part(&text).len() == text.len() => Cow::Owned(text),
        Cow::Owned(text) => Cow::Owned(part(&text).to_owned()),
    }
}
