//! Rust functions of bytes, text and serde types as candidates.

use std::collections::BTreeMap;

use tribunal::{Closure, FaultKind, Implementation, Json, Options, Outcome, Request};

/// Each outcome in a word or two, or as its output.
fn outcomes<const N: usize>(closure: Closure, inputs: [&[u8]; N]) -> Vec<String> {
    let requests = inputs.map(|input| Request::new(input, Options::default()));
    let describe = |outcome| match outcome {
        Outcome::Output(bytes) => String::from_utf8(bytes).unwrap(),
        Outcome::Rejected(why) => format!("rejected: {why}"),
        Outcome::Raised(exception) => exception.class,
        Outcome::Abstained(_) => "abstained".to_owned(),
        Outcome::Fault(fault) => fault.kind.describe().to_owned(),
    };
    closure.run_all(&requests).unwrap().into_iter().map(|answer| describe(answer.outcome)).collect()
}

const UNDECODABLE: &str = "undecodable input";

#[test]
fn an_error_is_a_rejection_and_input_that_is_not_text_is_a_fault() {
    let closure = Closure::text(|text| text.parse::<bool>().map(|it| (!it).to_string()).or(Err("no")));
    assert_eq!(outcomes(closure, [b"true", b"", b"\xff"]), ["false", "rejected: no", UNDECODABLE]);
}

#[test]
fn a_panic_is_a_fault_of_that_one_case() {
    let closure = Closure::bytes(|bytes| vec![bytes[1]]);
    assert_eq!(outcomes(closure, [b"ab", b"a", b"cd"]), ["b", FaultKind::Exception.describe(), "d"]);
}

#[test]
fn a_struct_stands_for_named_arguments() {
    #[derive(serde::Deserialize)]
    struct Division {
        a: u8,
        b: u8,
    }
    let closure = Closure::json(|Division { a, b }| a.checked_div(b).map(|it| [it]).ok_or("by zero"));
    assert_eq!(
        outcomes(closure, [br#"{"b":2,"a":6}"#, br#"{"a":1,"b":0}"#, br#"{"a":256,"b":1}"#, b"{"]),
        ["[3]", "rejected: by zero", UNDECODABLE, UNDECODABLE]
    );
}

#[test]
fn a_result_that_json_cannot_hold_is_a_fault_and_never_null() {
    let floats = Closure::text(|text| text.parse::<f64>().map(|it| Json([Some(it)])));
    assert_eq!(outcomes(floats, [b"1", b"NaN", b"-inf"]), ["[1.0]", "unusable output", "unusable output"]);
    let keys = Closure::json(|pair: (u8, u8)| Ok::<_, String>(BTreeMap::from([(pair, 0)])));
    assert_eq!(outcomes(keys, [b"[1,2]"]), ["unusable output"]);
}
