//! An accepted context has the right hash, is NFC throughout, and normalizes to itself. A fault's pointer
//! leads to something in the input. Neither depends on how the input is spelt.
#![no_main]

use serde_json::Value;
use sha2::{Digest, Sha256};
use tribunal_normalizer::context::{Code, Normalizer};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut normalizer = Normalizer::new();
    let mut out = Vec::new();
    let result = normalizer.normalize(input, &mut out);
    let line: Value = serde_json::from_slice(&out).unwrap();
    assert_eq!(out.iter().position(|&byte| byte == b'\n'), Some(out.len() - 1));
    let parsed = serde_json::from_slice::<Value>(input.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(input));

    if let Err(rejection) = result {
        assert!(rejection.offset <= input.len() && line["pointer"] == rejection.pointer);
        let target = match rejection.code() {
            Code::Malformed => return assert_eq!(rejection.pointer, ""),
            Code::MissingRequired | Code::UnsupportedVersion => rejection.pointer.rsplit_once('/').unwrap().0,
            _ => &rejection.pointer,
        };
        match parsed {
            Ok(parsed) => assert!(parsed.pointer(target).is_some()),
            Err(error) => assert!(error.to_string().starts_with("number out of range"), "{error}"),
        }
        return;
    }

    let snapshot = normalizer.evaluate(input).unwrap();
    assert!(snapshot.hash[..] == Sha256::digest(snapshot.canonical)[..]);
    assert_eq!(line["input_snapshot_hash"], snapshot.hash_hex());
    assert!(out.ends_with(&[snapshot.canonical, b"}\n"].concat()));
    check_strings(&line["context"]);

    let same_line = |input: &[u8]| {
        let mut again = Vec::new();
        Normalizer::new().normalize(input, &mut again).unwrap();
        assert_eq!(again, out);
    };
    // serde_json would write the count `-0` as `-0.0`.
    if !input.windows(2).any(|pair| pair == b"-0") {
        same_line(&serde_json::to_vec_pretty(&parsed.unwrap()).unwrap());
    }
    // CTX-016: a second pass changes only a domain that is left ending in a dot or in padding.
    let domain = line["context"]["target"]["domain"].as_str().unwrap_or_default();
    if !domain.ends_with(|last: char| last == '.' || last.is_whitespace() || last.is_control()) {
        same_line(snapshot.canonical);
    }
});

fn check_strings(value: &Value) {
    match value {
        Value::String(text) => assert!(unicode_normalization::is_nfc(text) && text.trim_start() == text),
        Value::Array(items) => items.iter().for_each(check_strings),
        Value::Object(members) => {
            assert!(!members.values().any(Value::is_null));
            members.values().for_each(check_strings);
        }
        _ => {}
    }
}
