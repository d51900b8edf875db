//! The reader, with serde_json as its witness.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::Value;
use tribunal_normalizer::json::{Error, ErrorKind, Reader, Storage, write};

use crate::{read, seeded};

/// A string token, often longer than the reader's blocks, with escapes of every kind.
fn string_token() -> impl Strategy<Value = String> {
    let escaped = |character: char| {
        character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!(r"\u{unit:04X}")).collect::<String>()
    };
    let piece = prop_oneof![
        3 => r#"\\["\\/bfnrt]"#,
        2 => Just(r"\\".to_owned()),
        2 => r"\\u00[0-7][0-9a-f]",
        2 => any::<char>().prop_map(escaped),
        3 => "[unt/é世😀 ]",
        1 => "[a-z]{0,70}",
    ];
    prop::collection::vec(piece, 0..30).prop_map(|pieces| format!("\"{}\"", pieces.concat()))
}

fn text() -> impl Strategy<Value = String> {
    let number = r"-?(0|[1-9][0-9]{0,24})(\.[0-9]{1,20})?([eE][+-]?[0-9]{1,2})?";
    let padded = |token: BoxedStrategy<String>| {
        ("[ \t\r\n]{0,2}", token, " ?").prop_map(|(before, token, after)| before + &token + &after)
    };
    padded(prop_oneof![string_token(), number, "true|false|null"].boxed()).prop_recursive(
        4,
        12,
        3,
        move |inner| {
            let member =
                (padded(string_token().boxed()), inner.clone()).prop_map(|(key, value)| key + ":" + &value);
            prop_oneof![
                prop::collection::vec(inner, 0..4).prop_map(|items| format!("[{}]", items.join(","))),
                prop::collection::vec(member, 0..4).prop_map(|members| format!("{{{}}}", members.join(","))),
            ]
        },
    )
}

fn with_doubles(value: Value) -> Value {
    match value {
        Value::Number(number) => number.as_f64().into(),
        Value::Array(items) => items.into_iter().map(with_doubles).collect(),
        Value::Object(members) => {
            members.into_iter().map(|(key, value)| (key, with_doubles(value))).collect()
        }
        other => other,
    }
}

fn skip(bytes: &[u8], depth: usize) -> Result<(), Error> {
    let mut reader: Reader = Reader::new(bytes, 0);
    reader.skip_value(depth, &mut Vec::new())?;
    reader.finish()
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn valid_texts_have_the_value_that_serde_json_gives(text in text()) {
        prop_assert_eq!(read(text.as_bytes()), Some(with_doubles(serde_json::from_str(&text).unwrap())));
    }

    #[test]
    fn damaged_texts_are_judged_as_serde_json_judges_them(
        text in text(),
        edits in prop::collection::vec((any::<Index>(), select(&b"\"\\u0dD-.e,:[]{} \n\0\xC3"[..])), 8),
    ) {
        for (place, byte) in edits {
            let (before, after) = text.as_bytes().split_at(place.index(text.len()));
            for damaged in [before.to_vec(), [before, &after[1..]].concat(), [before, &[byte], after].concat()] {
                match serde_json::from_slice(&damaged) {
                    Err(error) if error.to_string().starts_with("number out of range") => {}
                    theirs => prop_assert_eq!(read(&damaged), theirs.ok().map(with_doubles)),
                }
                if let Ok(damaged) = str::from_utf8(&damaged) {
                    prop_assert_eq!(skip(damaged.as_bytes(), 3), Storage::default().read(damaged, 0, 3).map(drop));
                }
            }
        }
    }

    #[test]
    fn a_canonical_string_is_spelt_as_serde_json_spells_its_value(token in string_token()) {
        let value: String = serde_json::from_str(&token).unwrap();
        let mut buffer = Vec::new();
        let span = Reader::<false>::new(token.as_bytes(), 0).canonical_string(&mut buffer).unwrap();
        let spelt = span.of(token.as_bytes(), &buffer);
        prop_assert_eq!(format!("\"{}\"", str::from_utf8(spelt).unwrap()), serde_json::to_string(&value).unwrap());
        prop_assert_eq!(write::decoded_len(spelt), value.len());
    }

    #[test]
    fn integers_are_exact(token in "0|[1-9][0-9]{0,21}", after in "(, {0,9})?") {
        let text = format!("{token}{after}");
        let number = Reader::<false>::new(text.as_bytes(), 0).number().unwrap();
        prop_assert_eq!(number.natural_up_to(i64::MAX as u64), token.parse::<i64>().ok().map(|value| value as u64));
    }
}

#[test]
fn faults_in_a_string_keep_their_offset_at_every_place_in_a_block() {
    use ErrorKind::*;
    let faults = [
        (r#"\x""#, BadEscape),
        (r#"\u12G4""#, BadEscape),
        (r#"\u12""#, BadEscape),
        ("\\", BadEscape),
        (r#"\udc00\udc00""#, LoneSurrogate),
        (r#"\ud800\n""#, LoneSurrogate),
        (r"\ud800\udc0", LoneSurrogate),
        ("\t\"", ControlInString),
        ("", UnclosedString),
    ];
    for (fault, kind) in faults {
        for before in (0..140)
            .flat_map(|len| ["", r"\\", r"\ud83d\ude00"].map(|end| format!("\"{}{end}", "a".repeat(len))))
        {
            let text = format!("{before}{fault}");
            assert_eq!(skip(text.as_bytes(), 0), Err(Error { kind, offset: before.len() }), "{text}");
        }
    }
}

#[test]
fn a_huge_exponent_is_weighed_against_a_huge_mantissa() {
    let zeros = "0".repeat(700_000);
    assert_eq!(read(format!("0.{zeros}25e700001").as_bytes()), Some(2.5.into()));
    assert_eq!(read(format!("-25{zeros}E-700001").as_bytes()), Some((-2.5).into()));
    assert_eq!(read(format!("0.{zeros}e{}", "9".repeat(30)).as_bytes()), Some(0.0.into()));
}

#[test]
fn the_leftmost_repeated_key_is_found_in_small_and_large_objects() {
    for count in [1, 11, 12, 13, 500] {
        let members: String = (0..count).map(|key| format!(r#""{key}":{{"a":0}},"#)).collect();
        let repeated = |text: &str| Storage::default().read(text, 0, 2).unwrap().repeated_key();
        assert_eq!(repeated(&format!(r#"{{{members}"a":0}}"#)), None);
        assert_eq!(repeated(&format!(r#"{{{members}"\u0030":{{"b":0,"b":0}}}}"#)), Some(1 + members.len()));
    }
}
