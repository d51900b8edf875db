//! How keywords and defaults are arranged for a port, which takes its arguments by position.

use std::collections::BTreeMap;

use serde_json::json;
use tribunal_bridge::Closure;
use tribunal_bridge::value::{Calls, Signatures};

use crate::{NOT_PORTED, check_with, describe, run};

/// Each parameter is `KIND NAME`, and then its default, or `?` for one that is not known.
pub fn signatures(all: &[(&str, &[&str])]) -> Signatures {
    let parameter = |text: &&str| {
        let words: Vec<_> = text.split(' ').collect();
        let (is_required, default) = (words.len() == 2, words.get(2).filter(|it| **it != "?"));
        json!({"kind": words[0], "name": words[1], "is_required": is_required, "default": default})
    };
    let all: BTreeMap<_, Vec<_>> =
        all.iter().map(|(name, it)| (name, it.iter().map(parameter).collect())).collect();
    serde_json::from_value(json!(all)).unwrap()
}

#[test]
fn keywords_are_put_in_order_only_where_that_changes_nothing() {
    let signatures = signatures(&[
        ("f", &["either a", "either b 2", "keyword c 3"]),
        ("gap", &["positional a 1", "either b ?", "either c 3"]),
        ("many", &["either a 1", "rest rest", "keyword k 2", "keywords others"]),
        ("A", &["either size 0"]),
        ("A.get", &["either a 1"]),
        ("A.only", &["either a 2"]),
        ("B.get", &["either a 3"]),
        ("SecondNameOfA.only", &["either a 2"]),
    ]);
    let arranged = [
        ("f(1)", "f(1, 2, 3)"),
        ("f(c=5, a=[f(b=0, a=1)])", "f([f(1, 0, 3)], 2, 5)"),
        ("f(a=g(), b=g())", "f(g(), g(), 3)"),
        ("gap(); gap(c=5); gap(b=4)", "gap(1); gap(1, c=5); gap(1, 4, 3)"),
        ("many(z=1, a=0); many(1, 2, 3, k=4)", "many(0, z=1); many(1, 2, 3, k=4)"),
        ("x = A(); y = x; y.get(); B().get(); B.get()", "x = A(0); y = x; y.get(1); B().get(3); B.get(3)"),
        ("x = A(); x = g(); x.get(); x.only()", "x = A(0); x = g(); x.get(); x.only(2)"),
    ];
    let kept = ["f()", "f(1, 2, 3)", "f(1, a=1)", "f(1, z=1)", "gap(a=1)", "g(a=1)", "f(b=g(), a=g())"];
    let kept = kept.into_iter().chain(["B().only()", "x = [g()]; x.only()"]);
    for (case, expected) in arranged.into_iter().chain(kept.map(|case| (case, case))) {
        let mut calls = Calls::parse(case, None).unwrap();
        signatures.arrange(&mut calls);
        assert_eq!(calls.to_string(), expected);
        assert_eq!(Calls::from_json(&calls.to_json()).unwrap(), calls);
    }
}

#[test]
fn a_port_with_fewer_parameters_abstains_when_a_case_sets_one_that_it_lacks() {
    let signatures = signatures(&[("f", &["either a", "either b 2", "keyword c 3"])]);
    let cases = [("f(1)", "(1, 2)"), ("f(b=5, a=1)", "(1, 5)"), ("f(1, c=4)", NOT_PORTED)];
    check_with(&signatures, Closure::values(|a: u8, b: u8| (a, b)), &cases);
    let cases = [("f(a=1)", "1"), ("f(1, 5)", NOT_PORTED), ("f(f(1, c=4))", NOT_PORTED)];
    check_with(&signatures, Closure::values(|a: u8| a), &cases);
    let too_many_defaults = br#"{"call":"f","args":[1],"defaults":2}"#;
    assert!(describe(run(&Closure::values(|| 1), too_many_defaults), |_| ()).starts_with("undecodable"));
}

#[test]
fn a_changed_argument_keeps_the_label_that_it_was_written_with() {
    let signatures = signatures(&[("f", &["either a", "either b []", "either c []"])]);
    let push = |a: &mut Vec<u8>, b: &mut Vec<u8>, c: &mut Vec<u8>| {
        for (list, item) in [(a, 1), (b, 2), (c, 3)] {
            list.push(item);
        }
    };
    let cases = [
        ("f([])", "None with arg1=[1]"),
        ("f(c=[], a=[])", "None with c=[3] with a=[1]"),
        ("f([], []); not f([], c=[])", "None with arg1=[1] with arg2=[2]; True with f.arg1=[1] with f.c=[3]"),
    ];
    check_with(&signatures, Closure::values(push), &cases);
}
