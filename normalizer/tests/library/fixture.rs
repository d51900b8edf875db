//! Fixture files: the forms that load, and the mistakes that are named.

use tribunal_normalizer::catalog::FixtureProblem::*;
use tribunal_normalizer::catalog::{Fixture, Lookup};

#[test]
fn a_file_loads_however_it_was_saved() {
    let clean = r#"{"note": [1], "ids": {
        "caf\u00e9\n": {"category_code": 9223372036854775807, "kind": "found"},
        "b": {"kind": "denied"}
    }}"#;
    for text in [clean.to_owned(), format!("\u{FEFF}{clean}"), clean.replace('\n', "\r\n")] {
        let fixture = Fixture::from_json(text.as_bytes()).unwrap();
        let found = ["café\n", "b", "widget-1"].map(|id| fixture.lookup(id));
        assert_eq!(found, [Lookup::Found(i64::MAX as u64), Lookup::Denied, Lookup::Missing]);
    }
}

#[test]
fn a_bad_entry_is_named() {
    let entries = [
        ("7", NotAnObject),
        ("{}", BadKind),
        (r#"{"kind": "Found"}"#, BadKind),
        (r#"{"kind": "found"}"#, BadCode),
        (r#"{"kind": "found", "category_code": -1}"#, BadCode),
        (r#"{"kind": "found", "category_code": 1.0}"#, BadCode),
        (r#"{"kind": "found", "category_code": "1"}"#, BadCode),
        (r#"{"kind": "found", "category_code": 9223372036854775808}"#, BadCode),
        (r#"{"kind": "missing", "category_code": 1}"#, StrayCode),
        (r#"{"kind": "missing", "kind": "denied"}"#, RepeatedKey("kind")),
        (r#"{"kind": "found", "code": 1}"#, UnknownKey("code".to_owned())),
        (r#"{"kind": "missing"}, "\u0078": {"kind": "missing"}"#, RepeatedId),
    ];
    for (entry, problem) in entries {
        let text = format!(r#"{{"ids": {{"fine": {{"kind": "timeout"}}, "x": {entry}}}}}"#);
        let error = Fixture::from_json(text.as_bytes()).unwrap_err();
        assert_eq!((error.entry.as_deref(), &error.problem), (Some("x"), &problem), "{entry}");
    }
}

#[test]
fn a_file_needs_one_table() {
    for (text, problem) in [
        ("[]", NoIds),
        ("{}", NoIds),
        (r#"{"ids":[]}"#, NoIds),
        (r#"{"ids":{},"ids":{}}"#, RepeatedKey("ids")),
    ] {
        assert_eq!(Fixture::from_json(text.as_bytes()).unwrap_err().problem, problem, "{text}");
    }
}
