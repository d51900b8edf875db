//! Finds where two JSON texts differ as they are written, so that `1.0` is not `1`, nor `"\u00e9"` the same as `"é"`.

use std::iter::once_with;

use super::{Kind, Node, decode_string};
use crate::codec::mismatch::{
    Aspect, Comparison, Mismatch, Route, amend, at_one_of, differ, differ_in_type, gather, or_nothing,
    sequences,
};
use crate::codec::pairing::pair_twins;

/// The first `limit` differences. There is none unless both are JSON, or if they differ only between their tokens.
pub fn mismatches(expected: &[u8], actual: &[u8], limit: usize) -> Vec<Mismatch> {
    let compare = || {
        let (expected, actual) = (str::from_utf8(expected).ok()?, str::from_utf8(actual).ok()?);
        let (ours, theirs) = (Node::parse(expected).ok()?, Node::parse(actual).ok()?);
        Texts { expected, actual, limit }.values(&ours, &theirs).err()
    };
    compare().unwrap_or_default()
}

/// The punctuation and the white space between the tokens of a JSON text.
pub fn layout(text: &[u8]) -> impl Iterator<Item = &u8> {
    let (mut is_in_string, mut is_escaped) = (false, false);
    text.iter().filter(move |byte| {
        is_in_string ^= **byte == b'"' && !is_escaped;
        is_escaped = **byte == b'\\' && !is_escaped;
        !is_in_string && (byte.is_ascii_whitespace() || b"[]{}:,".contains(byte))
    })
}

struct Texts<'t> {
    expected: &'t str,
    actual: &'t str,
    limit: usize,
}

impl Texts<'_> {
    fn values(&self, ours: &Node, theirs: &Node) -> Comparison {
        let (expected, actual) = (ours.raw(self.expected), theirs.raw(self.actual));
        match (&ours.kind, &theirs.kind) {
            (Kind::Object(ours), Kind::Object(theirs)) => self.members(ours, theirs),
            (Kind::Array(ours), Kind::Array(theirs)) => sequences(
                self.limit,
                [ours, theirs],
                |ours, theirs| self.values(ours, theirs),
                [&|item| item.raw(self.expected).to_owned(), &|item| item.raw(self.actual).to_owned()],
            ),
            _ if expected == actual => Ok(()),
            (Kind::String, Kind::String) => match [expected, actual].map(decode_string) {
                [ours, theirs] if ours == theirs => differ(Aspect::Escapes, expected, actual, None),
                texts => {
                    amend(differ(Aspect::Value, expected, actual, None), |it| it.texts = Some(texts.clone()))
                }
            },
            (Kind::Number, Kind::Number)
                if exact_number(expected).is_some_and(|it| exact_number(actual) == Some(it)) =>
            {
                differ(Aspect::NumberSpelling, expected, actual, None)
            }
            _ if type_name(expected) == type_name(actual) => differ(Aspect::Value, expected, actual, None),
            _ => differ_in_type(expected, actual, [expected, actual].map(type_name)),
        }
    }

    fn members(&self, ours: &[(Node, Node)], theirs: &[(Node, Node)]) -> Comparison {
        let our_keys = Vec::from_iter(ours.iter().map(|(key, _)| key.raw(self.expected)));
        let their_keys = Vec::from_iter(theirs.iter().map(|(key, _)| key.raw(self.actual)));
        let (partners, extra) = if our_keys == their_keys {
            ((0..ours.len()).map(Some).collect(), Vec::new())
        } else {
            pair_twins(&our_keys, &their_keys, |key| *key)
        };
        let mut missing =
            our_keys.iter().zip(&partners).filter(|(_, partner)| partner.is_none()).map(|it| it.0);
        let mut extra = extra.into_iter().map(|index| &their_keys[index]);
        let keys = std::iter::from_fn(|| {
            let (missing, extra) = (missing.next(), extra.next());
            missing.or(extra).map(|_| differ(Aspect::Keys, or_nothing(missing), or_nothing(extra), None))
        });
        let values = partners.iter().enumerate().filter_map(|(index, partner)| {
            let comparison = self.values(&ours[index].1, &theirs[(*partner)?].1);
            Some(at_one_of(ours.len(), || Route::Member(our_keys[index].to_owned()), comparison))
        });
        let order = || match partners.iter().flatten().is_sorted() {
            true => Ok(()),
            false => differ(Aspect::KeyOrder, our_keys.join(","), their_keys.join(","), None),
        };
        gather(self.limit, keys.chain(values).chain(once_with(order)))
    }
}

fn type_name(value: &str) -> &'static str {
    match value.as_bytes()[0] {
        b'{' => "an object",
        b'[' => "an array",
        b'"' => "a string",
        b't' | b'f' => "a boolean",
        b'n' => "null",
        _ => "a number",
    }
}

/// A number's sign, its digits with no zero at either end, and the power of ten that they count. Nothing is rounded.
fn exact_number(text: &str) -> Option<(bool, String, i128)> {
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let all = format!("{whole}{fraction}");
    let (digits, zeros) = (
        all.trim_start_matches(['-', '0']).trim_end_matches('0'),
        all.len() - all.trim_end_matches('0').len(),
    );
    let power = i128::from(exponent.parse::<i64>().ok()?) + zeros as i128 - fraction.len() as i128;
    Some((text.starts_with('-'), digits.to_owned(), if digits.is_empty() { 0 } else { power }))
}
