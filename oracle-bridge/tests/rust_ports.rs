//! Rust functions and classes as ports for `io = "values"`, and the arranging of keywords for them.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::error::Error;
use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::json;
use tribunal_bridge::port::{
    ByteArray, Bytes, Class, Complex, Date, DateTime, Decimal, Dict, Fraction, FrozenSet, Int, Iter, Module,
    Raise, Rest, Set, Text, Time, TimeDelta, Tuple,
};
use tribunal_bridge::value::{Calls, Reply, Signatures, Value};
use tribunal_bridge::{Closure, Implementation, Options, Outcome, Request, Values};

fn run(port: &Closure, input: &[u8]) -> Outcome {
    port.run_all(&[Request::new(input, Options::default())]).unwrap().remove(0).outcome
}

fn describe(outcome: Outcome, restore: impl FnOnce(&mut Reply)) -> String {
    match outcome {
        Outcome::Output(json) => {
            let mut reply = Reply::from_json(&json).unwrap();
            restore(&mut reply);
            reply.to_string()
        }
        Outcome::Rejected(message) => format!("rejected: {message}"),
        Outcome::Raised(it) => format!("raised {} {:?}: {}", it.class, it.bases, it.message),
        Outcome::Abstained(why) => why,
        Outcome::Fault(fault) => format!("{}: {}", fault.kind.describe(), fault.message),
    }
}

/// Checks each case's answer. One that ends in `...` need only start so.
#[track_caller]
fn check_with(signatures: &Signatures, port: impl Into<Closure>, cases: &[(&str, &str)]) {
    let port = port.into();
    for (case, expected) in cases {
        let written = Calls::parse(case, None).unwrap();
        let mut calls = written.clone();
        signatures.arrange(&mut calls);
        let found =
            describe(run(&port, &calls.to_json()), |reply| signatures.restore_labels(&written, reply));
        match expected.strip_suffix("...") {
            Some(start) => assert!(found.starts_with(start), "{case} gave {found}"),
            None => assert_eq!(found, *expected, "{case}"),
        }
    }
}

#[track_caller]
fn check(port: impl Into<Closure>, cases: &[(&str, &str)]) {
    check_with(&Signatures::default(), port, cases);
}

const MISFIT: &str = "undecodable input: argument 1 of `f` does not fit its Rust type...";
const NOT_PORTED: &str = "not ported...";
const UNUSABLE: &str = "unusable output: the result is not a Python value...";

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
struct Point {
    x: i32,
    y: Option<i32>,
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

/// It has serde's traits too, which must not make it a plain value.
#[derive(Clone, PartialEq, PartialOrd, Serialize, Deserialize)]
struct Version(u32);

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "v{}", self.0)
    }
}

#[derive(Default)]
struct Stack(Vec<Version>);

impl Stack {
    fn top(&self) -> Option<&Version> {
        self.0.last()
    }
}

fn module() -> Closure {
    let version = Class::<Version>::new("Version", |text: &str| text.parse().map(Version))
        .attribute("major", |it: &Version| it.0)
        .setter("major", |it: &mut Version, major: u32| it.0 = major)
        .method("next", |it: Version| Version(it.0 + 1))
        .method("__radd__", |it: &Version, n: u32| Version(it.0 + n))
        .method("__call__", |it: &Version, n: u32| it.0 * n)
        .static_method("zero", || Version(0))
        .ordered()
        .displayed();
    let stack = Class::new("Stack", Stack::default)
        .using::<Version>()
        .method("push", |it: &mut Stack, item: Version| it.0.push(item))
        .method("pop", |it: &mut Stack| it.0.pop().ok_or(Raise::new("IndexError", "empty")))
        .method("drain", |it: &mut Stack, other: &mut Stack| it.0.append(&mut other.0))
        .method("top", Stack::top)
        .method("__len__", |it: &Stack| it.0.len())
        .method("__iter__", |it: &Stack| it.0.clone())
        .method("__repr__", |it: &Stack| format!("Stack of {}", it.0.len()));
    let module =
        Module::new().class(version).class(stack).constant("Order.UP", "up").constant("SIZES", [1, 2]);
    module.using::<Version>().function("last", |all: &[Version]| all.last().cloned()).into()
}

#[test]
fn objects_keep_their_state_for_one_case() {
    check(
        module(),
        &[
            (
                "s = Stack(); s.push(Version('1')); len(s); s.pop().major; s.pop()",
                "bound; None; 1; 1; raises IndexError",
            ),
            (
                "s = Stack(); t = s; t.push(Version('2')); list(s); not s",
                "bound; bound; None; [<Version major=2>]; False",
            ),
            ("s = Stack(); s.top(); bool(s); str(s)", "bound; None; False; 'Stack of 0'"),
            ("v = Version('1'); v.major = 5; str(v.next()); v(2); (1 + v).major", "bound; None; 'v6'; 10; 6"),
            ("v = Version('x'); v.major", "raises"),
            (
                "v = Version('1'); v < Version('2'); v >= v; v != v; v is None",
                "bound; True; True; False; False",
            ),
            ("last([Version.zero(), Version('3')]); last([])", "<Version major=3>; None"),
            ("Order.UP; SIZES[1]", "'up'; 2"),
            (
                "s = Stack(); s.push(Version('1')); Stack().drain(s)",
                "bound; None; None with arg1=<Stack 'Stack of 0'>",
            ),
        ],
    );
}

#[test]
fn what_a_class_lacks_is_never_an_answer() {
    check(
        module(),
        &[
            ("Stack().peek()", "not ported: it has no Stack.peek"),
            ("Stack().size", "not ported: it has no Stack.size"),
            ("Stack() == Stack()", "not ported: it has no Stack.__eq__"),
            ("bool(Version('1'))", "not ported: it has no Version.__bool__"),
            ("v = Version('1'); v.minor = 1", NOT_PORTED),
            ("Version('1') is Version('1')", NOT_PORTED),
            ("Version.one()", "not ported: it has no Version.one"),
            ("Order.DOWN", NOT_PORTED),
            ("Version('1') < 2", "undecodable..."),
            ("Stack().push(Stack())", "undecodable..."),
            ("s = Stack(); s.drain(s)", "undecodable..."),
        ],
    );
}

#[test]
fn an_object_is_shown_or_is_a_fault() {
    fn port<K>(class: Class<Cell<u8>, K>) -> Module {
        Module::new().class(class)
    }
    let bare = || Class::new("C", || Cell::new(1_u8));
    let fields = || bare().attribute("b", Cell::<u8>::get).attribute("a", |_: &Cell<u8>| 0);
    check(port(fields()), &[("C()", "<C a=0 b=1>")]);
    check(port(fields().dataclass()), &[("C()", "C(b=1, a=0)")]);
    check(port(bare()), &[("C()", UNUSABLE), ("c = C(); 1", "bound; 1")]);
    check(port(bare().method("__repr__", |_: &Cell<u8>| Err::<String, _>("no"))), &[("C()", UNUSABLE)]);
    check(port(bare().attribute("me", |it: Cell<u8>| it)), &[("C()", UNUSABLE)]);
    let bump = |_: &Cell<u8>, other: &Cell<u8>| other.set(2);
    check(port(fields().method("bump", bump)), &[("C().bump(C())", "None with arg1=<C a=0 b=2>")]);
    check(port(bare()).function("keep", |it: Value| it), &[("keep([C()])", "undecodable...")]);
}

#[test]
#[should_panic(expected = "`f` is registered twice")]
fn a_name_cannot_be_registered_twice() {
    let _ = Module::new().function("f", || 1).function("f", || 2);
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
            ("f(1) + 1", NOT_PORTED),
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

/// Each parameter is `KIND NAME`, and then its default, or `?` for one that is not known.
fn signatures(all: &[(&str, &[&str])]) -> Signatures {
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
