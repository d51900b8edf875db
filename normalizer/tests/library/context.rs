//! The context through its Rust interface, and inputs too large to be cases.

use tribunal_normalizer::context::{Code, MAX_INPUT_BYTES, Normalizer};

use crate::{canonical_in_open_object, context_with};

fn fault(input: &str) -> (Code, String) {
    let rejection = Normalizer::new().evaluate(input.as_bytes()).unwrap_err();
    (rejection.code(), rejection.pointer)
}

#[test]
fn the_fault_is_the_first_in_the_table_though_the_output_is_sorted() {
    let cases = [
        (r#""data":1,"tool":{"granted_scopes":1,"id":1}"#, Code::InvalidType, "/tool/id"),
        (r#""client_request_id":1,"data":{"classes":["pii","x"]}"#, Code::InvalidEnum, "/data/classes/1"),
        (r#""policy":{"id":1,"z/~":null,"a":1}"#, Code::UnknownField, "/policy/z~1~0"),
        (
            r#""signals":{"onchain":{"z":[null,{"":1e16}],"a":1e16}}"#,
            Code::OutOfRange,
            "/signals/onchain/z/1/",
        ),
    ];
    for (members, code, pointer) in cases {
        assert_eq!(fault(&context_with(members)), (code, pointer.to_owned()));
    }
    assert_eq!(
        fault(r#"{"tsc_version":"2.0","subject":{"id":1}}"#),
        (Code::MissingRequired, "/subject/kind".to_owned())
    );
}

#[test]
fn the_size_limit_is_inclusive() {
    let context = context_with(r#""tool":{}"#);
    let full = " ".repeat(MAX_INPUT_BYTES - context.len()) + &context;
    assert!(Normalizer::new().evaluate(full.as_bytes()).is_ok());
    assert_eq!(fault(&(full + " ")), (Code::Oversized, String::new()));
}

#[test]
fn a_hundred_thousand_keys_are_sorted() {
    let object = |keys: &mut dyn Iterator<Item = u32>| {
        format!("{{{}}}", keys.map(|key| format!(r#""{key:05}":0"#)).collect::<Vec<_>>().join(","))
    };
    let scrambled = object(&mut (0..100_000).map(|key| key * 7_919 % 100_000));
    assert!(canonical_in_open_object(&scrambled) == Ok(object(&mut (0..100_000))));
}

#[test]
fn a_long_run_of_marks_is_put_in_canonical_order() {
    let count = 50_000;
    let expected = format!("\"\u{1EA1}{}{}\"", "\u{323}".repeat(count - 1), "\u{301}".repeat(count));
    assert!(canonical_in_open_object(&format!("\"a{}\"", "\u{301}\u{323}".repeat(count))) == Ok(expected));
}
