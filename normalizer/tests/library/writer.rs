//! The writer's strings, integers and key order, each against an independent witness.

use proptest::prelude::*;
use tribunal_normalizer::json::write;

use crate::seeded;

fn written(write: impl FnOnce(&mut Vec<u8>)) -> String {
    let mut out = Vec::new();
    write(&mut out);
    String::from_utf8(out).unwrap()
}

#[test]
fn integers_are_written_in_decimal() {
    // Digits are split in halves of four, so this takes each half through all its values.
    let halves = (0..10_000).flat_map(|half| [half, half * 10_000, half * 10_000 + 9_999]);
    for value in halves.chain([100_000_000, u64::MAX]) {
        assert_eq!(written(|out| write::integer(out, value)), value.to_string());
    }
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn strings_are_written_as_serde_json_writes_them(text in r#"([\x00-\x20"\\/\x7Fé\u2028😀]|[a-z]{0,100}){0,6}"#) {
        prop_assert_eq!(written(|out| write::string(out, &text)), serde_json::to_string(&text).unwrap());
    }

    #[test]
    fn keys_are_ordered_by_utf16(keys in prop::array::uniform2("[aé\u{D7FF}\u{E000}\u{FFFF}\u{10000}\u{10FFFF}]{0,3}")) {
        let [left, right] = keys;
        prop_assert_eq!(write::key_order(&left, &right), left.encode_utf16().cmp(right.encode_utf16()));
    }
}
