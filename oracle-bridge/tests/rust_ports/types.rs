//! Which Python values each Rust type takes and gives, and what can be done with them.

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};
use tribunal_bridge::Closure;
use tribunal_bridge::port::{
    ByteArray, Bytes, Complex, Date, DateTime, Decimal, Dict, Fraction, FrozenSet, Int, Iter, Module, Set,
    Text, Time, TimeDelta, Tuple,
};
use tribunal_bridge::value::Value;

use crate::{MISFIT, NOT_PORTED, Point, UNUSABLE, check};

/// Checks that `T` gives back each of `kept` as it was, and does not take any of `refused`.
#[track_caller]
fn check_type<T: Serialize + for<'a> Deserialize<'a> + 'static>(kept: &[&str], refused: &[&str]) {
    let port = Closure::values(|it: T| it);
    for (value, expected) in kept.iter().map(|it| (it, *it)).chain(refused.iter().map(|it| (it, MISFIT))) {
        check(port.clone(), &[(&format!("f({value})"), expected)]);
    }
}

#[test]
fn an_argument_is_taken_as_it_is_or_not_at_all() {
    check_type::<bool>(&["True"], &["1", "None", "'True'"]);
    check_type::<u8>(&["0", "255"], &["256", "-1", "1.0", "True", "'1'"]);
    check_type::<i128>(&[&i128::MIN.to_string(), &i128::MAX.to_string()], &[&u128::MAX.to_string()]);
    check_type::<f64>(&["0.1", "-0.0", "float('nan')"], &["True", "Decimal('1')", &"9".repeat(309)]);
    check_type::<f32>(&["0.5", "float('inf')"], &["1e+300"]);
    check_type::<String>(&["'é'"], &["b'a'", "'\\ud800'", "['a']", "1"]);
    check_type::<char>(&["'é'"], &["'ab'", "''"]);
    check_type::<Vec<String>>(&["[]", "['a']"], &["'ab'", "{'a': 1}", "None"]);
    check_type::<(u8, String)>(&["(1, 'a')"], &["(1,)", "(1, 'a', 2)", "{1, 'a'}"]);
    check_type::<Option<u8>>(&["None", "1"], &["''"]);
    check_type::<BTreeMap<(u8, u8), u8>>(&["{(1, 2): 3}"], &["[((1, 2), 3)]", "{'a': 1}"]);
    check(Closure::values(|it: f64| it), &[("f(2)", "2.0"), ("f(9007199254740995)", "9007199254740996.0")]);
    check(Closure::values(|it: Vec<u8>| it), &[("f(b'a')", "[97]"), ("f((1,))", "[1]"), ("f({1})", "[1]")]);
}

#[test]
fn wrappers_say_what_serde_cannot() {
    check_type::<Bytes>(&["b'\\xff'"], &["'a'", "[1]"]);
    check_type::<ByteArray>(&["bytearray(b'a')"], &["b'a'"]);
    check_type::<Tuple<Vec<u8>>>(&["()", "(1, 2, 3)"], &["1"]);
    check_type::<Set<HashSet<u8>>>(&["set()", "{1, 2, 3}"], &["1"]);
    check_type::<FrozenSet<Vec<u8>>>(&["frozenset({1})"], &["1"]);
    check_type::<Int>(&[&"9".repeat(100)], &["1.0"]);
    check_type::<Complex>(&["complex(1.0, -0.0)"], &["1.0"]);
    check_type::<Decimal>(&["Decimal('1.10')"], &["'1.10'"]);
    check_type::<Fraction>(&["Fraction(1, 3)"], &["(1, 3)"]);
    check_type::<Date>(&["date(2024, 2, 29)"], &["datetime(2024, 2, 29, 1, 2)"]);
    check_type::<(Time, TimeDelta)>(&["(time(1, 2), timedelta(days=1))"], &["(1, 2)"]);
    check_type::<DateTime>(&["datetime(2024, 1, 2, 3, 4, tzinfo=timezone.utc)"], &["date(2024, 1, 2)"]);
    check_type::<Text>(&["'\\ud800'"], &["b''"]);
    check_type::<Vec<Value>>(&["[(1,), {2: b''}, {'$tuple': []}, -0.0, True]"], &["1"]);
    check(Closure::values(|| Iter(vec![1])), &[("f()", "iter([1])")]);
    check(Closure::values(|| Set(1)), &[("f()", UNUSABLE)]);
    check(Closure::values(|| Decimal("one".into())), &[("f()", UNUSABLE)]);
    check(Closure::values(|| Value::Variable("0".into())), &[("f()", UNUSABLE)]);
}

#[derive(Serialize, Deserialize)]
enum Shape {
    Empty,
    Dot(u8),
    Line(u8, u8),
    Circle { radius: u8 },
}

#[test]
fn structs_and_enums_follow_the_table() {
    check_type::<Shape>(&["'Empty'", "{'Dot': 1}", "{'Line': (1, 2)}"], &["'Full'", "0", "{'Empty': 1}"]);
    check_type::<Dict<Vec<Point>>>(&["[{'x': 1, 'y': 2}]"], &["[{'x': 1, 'z': 2}]", "[(1, 2)]", "[{0: 1}]"]);
    let port = Module::new().function("point", |it: Point| it).function("shape", |it: Shape| it);
    check(
        port,
        &[
            ("p = point({'x': 1}); point(p); p.x", "bound; Point(x=1, y=None); 1"),
            ("shape(shape({'Circle': {'radius': 1}}))", "Circle(radius=1)"),
            ("point({'x': 1}).z", NOT_PORTED),
        ],
    );
}

#[test]
fn operators_on_plain_values_answer_as_python_does_or_abstain() {
    check(
        Closure::values(|it: Value| it),
        &[
            ("len(f('é€')); f([1, 2])[-1]; f('aé')[1]; f(b'a')[0]; f({'a': 1})['a']", "2; 2; 'é'; 97; 1"),
            ("f([1])[-2]; f((1,))[1]", "raises IndexError(LookupError); raises IndexError(LookupError)"),
            ("f({'a': 1})['b']; 0", "raises KeyError(LookupError); 0"),
            (
                "f(0.0) == -0.0; f('b') > 'a'; not f([]); list(f({1: 2})); str(f(7))",
                "True; True; True; [1]; '7'",
            ),
            ("f(1) == 1.0", NOT_PORTED),
            ("f({1: 2})[1.0]", NOT_PORTED),
            ("f({})[[]]", NOT_PORTED),
            ("f(2**63 - 1); f(-(1 << 8) * 2) + 1; f('ab' * 2)", "9223372036854775807; -511; 'abab'"),
            ("f(2**-1)", NOT_PORTED),
            ("f(9**9**9)", NOT_PORTED),
            ("f(1) // 1", NOT_PORTED),
            ("f('a').upper()", NOT_PORTED),
        ],
    );
}

#[test]
fn what_grows_without_end_is_refused() {
    #[derive(Serialize)]
    struct Nest(Vec<Nest>);
    let nest = |depth: usize| (1..depth).fold(Nest(vec![]), |inner, _| Nest(vec![inner]));
    check(Closure::values(nest), &[("f(256)", "[[[..."), ("f(257)", UNUSABLE)]);
    check(Closure::values(|| vec!["a".repeat(1 << 20).leak() as &str; 1 << 16]), &[("f()", UNUSABLE)]);
    let doubling = format!("a = f(); {}a", "a = [a, a]; ".repeat(60));
    let deepening = format!("a = f(); {}a", "a = [a]; ".repeat(300));
    let port = Closure::values(|| "a".repeat(1 << 16));
    check(
        port,
        &[(&doubling, "undecodable input: one step uses..."), (&deepening, "undecodable input: a var...")],
    );
}
