//! Normalization Form C and lengths in code points, for the contracts that ask for them.

use std::borrow::Cow;

use icu_normalizer::ComposingNormalizerBorrowed;

static NFC: ComposingNormalizerBorrowed = ComposingNormalizerBorrowed::new_nfc();

/// `text` in NFC, borrowed if it is so already.
#[inline]
pub(crate) fn nfc(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { Cow::Borrowed(text) } else { NFC.normalize(text) }
}

/// Whether `text` has at most `limit` code points.
#[inline]
pub(crate) fn fits(text: &str, limit: usize) -> bool {
    text.len() <= limit || text.chars().count() <= limit
}
