//! The gate that decides, and the title, are those that serde_json and a second NFC library arrive at.
#![no_main]

use serde_json::{Value, json};
use tribunal_normalizer::preview::Normalizer;
use unicode_normalization::UnicodeNormalization;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut out = Vec::new();
    let result = Normalizer::new().html(true).normalize(input, &mut out);
    let line: Value = serde_json::from_slice(&out).unwrap();
    let reason = line["reason"].as_str().unwrap();
    assert_eq!(result.is_ok(), line["decision"] == "ACCEPT");
    assert_eq!(
        result.is_ok(),
        line["htmlText"].as_str().is_some_and(|html| !html.contains(['<', '>', '"', '\'']))
    );
    assert!(result.err().is_none_or(|rejection| rejection.offset <= input.len()));

    if input.len() > 128 {
        return assert_eq!(reason, "byte-budget");
    }
    let Ok(text) = str::from_utf8(input) else { return assert_eq!(reason, "invalid-utf8") };
    let value = match serde_json::from_str::<Value>(text.strip_prefix('\u{FEFF}').unwrap_or(text)) {
        Err(error) if error.to_string().starts_with("number out of range") => return,
        Err(_) => return assert_eq!(reason, "malformed-json"),
        // serde_json drops a repeated key, and a colon with it.
        Ok(value) if reason == "duplicate-member" => {
            let colons =
                |text: &str| text.matches(':').count() + text.to_lowercase().matches(r"\u003a").count();
            return assert!(colons(&value.to_string()) < colons(text));
        }
        Ok(value) => value,
    };
    let (Some(title), Some(quantity), Some(2)) =
        (value.get("title"), value.get("quantity"), value.as_object().map(|object| object.len()))
    else {
        return assert_eq!(reason, "closed-shape");
    };
    let (Some(title), true) = (title.as_str(), quantity.is_number()) else {
        return assert_eq!(reason, "field-type");
    };
    // serde_json reads `-0` and very long integers as floats too.
    if quantity.is_f64() {
        return assert!(matches!(reason, "field-type" | "domain-range"));
    }
    let title: String = title.nfc().collect();
    let valid = (1..=40).contains(&title.chars().count()) && matches!(quantity.as_u64(), Some(1..=3));
    assert_eq!(reason, if valid { "public-preview-valid" } else { "domain-range" });
    assert_eq!(line["normalizedTitle"], title);
    assert_eq!(line["previewRecord"], json!(valid.then(|| json!({"title": title, "quantity": quantity}))));
});
