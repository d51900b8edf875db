//! A function's arguments, its errors and its result.

use std::collections::BTreeSet;
use std::error::Error;
use std::path::Path;

use serde::Serialize;
use tribunal_bridge::port::{Bytes, Module, Raise, Rest};
use tribunal_bridge::{Closure, Values};

use crate::{MISFIT, NOT_PORTED, Point, UNUSABLE, check, describe, run};

#[test]
fn a_function_may_borrow_its_arguments_and_return_a_part_of_them() {
    fn first<'a>(text: &'a str, separator: Option<&str>) -> Result<Vec<&'a str>, &'a str> {
        separator.map(|it| text.split(it).collect()).ok_or(text)
    }
    fn tail(bytes: &[u8]) -> &[u8] {
        &bytes[1..]
    }
    check(Closure::values(first), &[("f('a b', ' ')", "['a', 'b']"), ("f('a')", "rejected: a")]);
    check(Closure::values(tail), &[("f(b'ab')", "[98]"), ("f('ab')", MISFIT), ("f(b'')", "exception...")]);
    let twelve = |a: &[f64],
                  b: &[&str],
                  c: Vec<&str>,
                  d: &Point,
                  e: Option<&Point>,
                  f: Option<&[u8]>,
                  g: Option<&[i8]>,
                  h: &Path,
                  i: &String,
                  j: &mut [u8],
                  k: u8,
                  l: Option<u8>| {
        format!("{a:?} {b:?} {c:?} {} {} {f:?} {g:?} {h:?} {i} {j:?} {k} {l:?}", d.x, e.is_some())
    };
    let case = "f([1], ['b'], ['c'], {'x': 4}, None, b'a', [7], 'h', 'i', [10], 11)";
    let answer = r#"'[1.0] ["b"] ["c"] 4 false Some([97]) Some([7]) "h" i [10] 11 None'"#;
    check(Closure::values(twelve), &[(case, answer)]);
}

#[test]
fn no_argument_is_ignored_or_made_up() {
    let port = Closure::values(|a: u8, b: Option<u8>| (a, b));
    check(
        port,
        &[
            ("f(1)", "(1, None)"),
            ("f()", "undecodable input: argument 1 of `f` is missing..."),
            ("f(1, 2, 3)", "not ported: the case sets argument 3 of `f`..."),
            ("f(1, b=2)", NOT_PORTED),
            ("f(1); g(1)", "not ported: the case uses several names..."),
            ("f.g(1)", NOT_PORTED),
        ],
    );
    let sum = |first: u8, rest: Rest<u8>| first + rest.0.iter().sum::<u8>();
    check(Closure::values(sum), &[("f(1)", "1"), ("f(1, 2, 3)", "6"), ("f(1, '')", "undecodable...")]);
    check(Closure::values(|_: Rest<u8>, _: u8| ()), &[("f(1, 2)", "undecodable input: `Rest` must be...")]);
    assert!(describe(run(&Closure::values(|| 1), b"f()"), |_| ()).starts_with("undecodable"));
}

#[test]
fn every_sort_of_error_is_a_rejection_and_only_ours_has_a_class() {
    #[derive(Serialize)]
    enum Data {
        Bad,
    }
    let port = Module::new()
        .function("std", str::parse::<u8>)
        .function("data", || Err::<u8, _>(Data::Bad))
        .function("boxed", || Err::<u8, Box<dyn Error>>("boxed".into()))
        .function("unit", || Err::<u8, _>(()))
        .function("converted", |text: &str| -> Result<u8, Raise> { Ok(text.parse()?) })
        .function("named", |class: &str| Err::<u8, _>(Raise::subclass(class, &["LookupError"], "why")))
        .function("later", || Err::<u8, _>(Raise::not_ported("later")));
    check(
        port,
        &[
            (
                "std('7'); std('x'); data(); boxed(); unit(); converted('')",
                "7; raises; raises; raises; raises; raises",
            ),
            ("data()", "rejected: Bad"),
            ("named('KeyError')", r#"raised KeyError ["LookupError"]: why"#),
            ("x = named('KeyError'); std('1')", "raises KeyError(LookupError)"),
            ("named('Key Error')", UNUSABLE),
            ("named('NotImplementedError')", "not ported: why"),
            ("std('1'); later()", "not ported: later"),
            ("std('x'); std(1)", "undecodable..."),
            ("std('x'); other()", "not ported: it has no other"),
        ],
    );
}

#[test]
fn a_changed_argument_is_part_of_the_answer() {
    let port = Module::new()
        .function("sort", |items: &mut Vec<u8>| items.sort())
        .function("look", |items: &mut [f64]| items.len())
        .function("add", |item: u8, items: &mut BTreeSet<u8>| items.insert(item))
        .function("shift", |point: &mut Point| point.x += 1)
        .function("spoil", |items: &mut Vec<u8>| items.pop().map_or(Ok(()), |_| Err("spoilt")));
    check(
        port,
        &[
            ("sort([2, 1])", "None with arg1=[1, 2]"),
            ("sort([1, 2])", "None"),
            ("look([1, float('nan')])", "2"),
            ("sort(bytearray(b'ba'))", "None with arg1=bytearray(b'ab')"),
            ("add(2, {1})", "True with arg2={1, 2}"),
            ("shift({'x': 1, 'y': 1})", "None with arg1={'x': 2, 'y': 1}"),
            ("spoil([1])", "raises with arg1=[]"),
            ("a = [2, 1]; sort(a); a", "bound; None with arg1=[1, 2]; [1, 2]"),
            ("not sort([2, 1])", "True with sort.arg1=[1, 2]"),
        ],
    );
}

#[test]
fn a_result_may_be_a_value_when_the_input_is_text() {
    let port = Closure::text(|text| match text {
        "" => Err(Raise::new("ValueError", "empty")),
        _ => Ok(Values((text.parse::<f64>()?, Bytes(vec![1])))),
    });
    let answers = ["nan", "", "x"].map(|text| describe(run(&port, text.as_bytes()), |_| ()));
    assert_eq!(
        answers,
        ["(float('nan'), b'\\x01')", "raised ValueError []: empty", "rejected: invalid float literal"]
    );
}

#[test]
#[should_panic(expected = "`f` is registered twice")]
fn a_name_cannot_be_registered_twice() {
    let _ = Module::new().function("f", || 1).function("f", || 2);
}
