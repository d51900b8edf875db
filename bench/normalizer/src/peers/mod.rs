//! The contracts on general JSON libraries, each in the fastest form that we could find for it.
//!
//! A peer makes the checks that its library allows, but only says yes or no: it works out no category,
//! offset or pointer. So it does less than the normalizer, and is timed on accepted input alone.

pub mod catalog;
pub mod context;
pub mod preview;
mod treated;

use std::borrow::Cow;

use icu_normalizer::ComposingNormalizerBorrowed;

/// The normalizer's own NFC library, behind the usual test for ASCII.
fn nfc(text: &str) -> Cow<'_, str> {
    static NFC: ComposingNormalizerBorrowed = ComposingNormalizerBorrowed::new_nfc();
    if text.is_ascii() { Cow::Borrowed(text) } else { NFC.normalize(text) }
}

fn write_integer(out: &mut Vec<u8>, value: impl itoa::Integer) {
    out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
}
