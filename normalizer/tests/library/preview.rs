//! The preview through its Rust interface.

use proptest::prelude::*;
use serde_json::json;
use tribunal_normalizer::preview::{Cause, Gate, Normalizer, Record, html_text};
use unicode_normalization::UnicodeNormalization;

use crate::seeded;

#[test]
fn a_record_is_typed_and_its_title_is_plain_text() {
    let record = Normalizer::new().evaluate(br#"{"quantity":3,"\u0074itle":"<Cafe\u0301>"}"#).unwrap();
    assert_eq!(record, Record { title: "<Café>".to_owned(), quantity: 3 });
    assert_eq!(html_text(&record.title), "&lt;Café&gt;");
}

#[test]
fn a_rejection_names_its_gate_and_its_place() {
    let cases: [(&[u8], _, _, _); 8] = [
        (&[b' '; 129], Gate::Bytes, Cause::TooLarge, 128),
        (b"{,\xC3", Gate::Bytes, Cause::InvalidUtf8, 2),
        (br#"{"title":"a","title":"b"}"#, Gate::Parse, Cause::RepeatedKey, 13),
        (br#"[{"a":1,"a":1}]"#, Gate::Parse, Cause::RepeatedKey, 8),
        (br#"{"title":1,"x":1}"#, Gate::Schema, Cause::UnknownKey, 11),
        (br#" {"title":1}"#, Gate::Schema, Cause::MissingKey("quantity"), 1),
        (br#"{"title":"","quantity": 2.0}"#, Gate::Schema, Cause::QuantityNotInteger, 24),
        (br#"{"title":"a","quantity":-0}"#, Gate::Domain, Cause::QuantityOutOfRange, 24),
    ];
    for (input, gate, cause, offset) in cases {
        let rejection = Normalizer::new().evaluate(input).unwrap_err();
        assert_eq!((rejection.gate(), rejection.cause, rejection.offset), (gate, cause, offset));
    }
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn the_line_holds_the_nfc_title(title in "[a-e]{0,45}|[ae\u{301}\u{212B}世\"\n&]{0,25}", indent in 0..20_usize) {
        let input = format!("{}{}", " ".repeat(indent), json!({"title": title, "quantity": 1}));
        let mut out = Vec::new();
        let result = Normalizer::new().html(true).normalize(input.as_bytes(), &mut out);
        let line: serde_json::Value = serde_json::from_slice(&out).unwrap();
        let title: String = title.nfc().collect();
        let accepted = (1..=40).contains(&title.chars().count());
        prop_assert_eq!(result.is_ok(), accepted);
        prop_assert_eq!(&line["normalizedTitle"], &title);
        prop_assert_eq!(&line["previewRecord"], &json!(accepted.then(|| json!({"title": title, "quantity": 1}))));
        prop_assert_eq!(&line["htmlText"], &json!(accepted.then(|| html_text(&title))));
    }
}
