//! Normalization Form C and lengths in code points, for the contracts that ask for them.

use std::borrow::Cow;

use icu_normalizer::ComposingNormalizerBorrowed;

static NFC: ComposingNormalizerBorrowed = ComposingNormalizerBorrowed::new_nfc();

/// Common characters that are in NFC and never join or pass the one before them, so NFC can start afresh
/// at each. Leaving one out only costs time. A test checks every one against Unicode's tables.
const INERT: [(char, char); 9] = [
    ('\u{80}', '\u{2FF}'),      // Latin
    ('\u{388}', '\u{482}'),     // Greek, Cyrillic
    ('\u{48A}', '\u{58F}'),     // Cyrillic, Armenian
    ('\u{1E00}', '\u{1EFF}'),   // Latin with further accents
    ('\u{2040}', '\u{20BF}'),   // punctuation, currencies
    ('\u{3040}', '\u{307F}'),   // hiragana
    ('\u{30C0}', '\u{9FFF}'),   // katakana, Han
    ('\u{AC00}', '\u{D7BF}'),   // Hangul syllables
    ('\u{1F000}', '\u{1FFFF}'), // emoji
];

/// By a byte, and then a bit for the low six bits of the next: whether the two start a character that is
/// not in [`INERT`]. Two bytes tell apart blocks of 1, 64 or 4,096 characters, and the ranges end with blocks.
static SUSPECT: [u64; 256] = {
    let mut table = [0; 256];
    let mut lead = 0xC0;
    while lead < table.len() {
        table[lead] = u64::MAX;
        lead += 1;
    }
    let mut range = 0;
    while range < INERT.len() {
        let mut code = INERT[range].0 as u32;
        while code <= INERT[range].1 as u32 {
            let mut bytes = [0; 4];
            char::from_u32(code).unwrap().encode_utf8(&mut bytes);
            table[bytes[0] as usize] &= !(1 << (bytes[1] & 0x3F));
            code += if code < 0x800 { 1 } else { 64 };
        }
        range += 1;
    }
    table
};

/// `text` in NFC, borrowed if it plainly is so already.
#[inline]
pub(crate) fn nfc(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { Cow::Borrowed(text) } else { nfc_beyond_ascii(text) }
}

/// Gives the normalizer only the stretch that holds suspect characters. Finding it decodes nothing, and
/// so has no branch on a character's length, which is most of the normalizer's time in mixed text.
fn nfc_beyond_ascii(text: &str) -> Cow<'_, str> {
    let suspect = |&[lead, next]: &[u8; 2]| SUSPECT[usize::from(lead)] >> (next & 0x3F) & 1 == 1;
    let pairs = || text.as_bytes().array_windows();
    let Some(first) = pairs().position(suspect) else { return Cow::Borrowed(text) };
    let last = pairs().rposition(suspect).unwrap_or(first);
    // The character before the first suspect may compose with it.
    let (start, end) = (text.floor_char_boundary(first.saturating_sub(1)), text.ceil_char_boundary(last + 1));

    let mut composed = String::with_capacity(text.len());
    composed.push_str(&text[..start]);
    NFC.normalize_to(&text[start..end], &mut composed).expect("writing to a string cannot fail");
    composed.push_str(&text[end..]);
    Cow::Owned(composed)
}

/// Whether `text` has at most `limit` code points.
#[inline]
pub(crate) fn fits(text: &str, limit: usize) -> bool {
    text.len() <= limit || text.chars().count() <= limit
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use unicode_normalization::char::canonical_combining_class;
    use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

    use super::*;

    #[test]
    fn every_character_that_is_passed_over_is_inert() {
        let mut passed_over = 0;
        for character in '\u{80}'..=char::MAX {
            if matches!(nfc_beyond_ascii(character.encode_utf8(&mut [0; 4])), Cow::Borrowed(_)) {
                assert_eq!(is_nfc_quick([character].into_iter()), IsNormalized::Yes, "{character:?}");
                assert_eq!(canonical_combining_class(character), 0, "{character:?}");
                passed_over += 1;
            }
        }
        assert_eq!(passed_over, INERT.iter().map(|&(first, last)| (first..=last).count()).sum::<usize>());
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 2000, ..<_>::default() })]

        #[test]
        fn agrees_with_another_library(
            text in "[ae éệαЖか가世😀\u{301}\u{323}\u{344}\u{387}\u{1100}\u{1161}\u{11A8}\u{212B}\u{3099}\u{1D15E}]{0,8}"
        ) {
            prop_assert_eq!(nfc(&text), text.nfc().collect::<String>());
        }
    }
}
