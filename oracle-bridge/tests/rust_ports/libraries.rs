//! What a real library needs: special methods from traits, second names, submodules, unions and keywords.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};

use serde::Deserialize;
use tribunal_bridge::port::{Class, Dict, Either, Keywords, Module, Object, Raise, Rest, Set};

use crate::keywords::signatures;
use crate::{MISFIT, NOT_PORTED, Point, check, check_with};

#[derive(Clone, PartialEq, PartialOrd, Hash)]
struct Version(u32);

#[derive(Clone, Default)]
struct Log(Vec<u32>);

fn version() -> Class<Version, impl Sized> {
    Class::new("Version", Version)
        .attribute("major", |version: &Version| version.0)
        .static_method("twice", |n: u32| 2 * n)
        .alias("double", "twice")
        .alias("first", "major")
        .constant_with("ZERO", || Version(0))
        .compared_with(|text: &str| text.parse().map(Version))
        .ordered()
        .hashable()
        .cloneable()
}

fn log() -> Class<Log, impl Sized> {
    Class::new("Log", Log::default)
        .chained("add", |log: &mut Log, n: u32| log.0.push(n))
        .alias("append", "add")
        .attribute("size", |log: &Log| log.0.len())
        .constant("LIMIT", 9)
        .by_identity()
        .cloneable()
}

fn module() -> Module {
    Module::new().class(version()).class(log()).function("same", |n: i64| n)
}

#[test]
fn a_set_or_a_dict_keeps_one_of_equal_keys() {
    check(
        module(),
        &[
            ("len({Version(1), Version(1)}); len({Version(1), Version(2)})", "1; 2"),
            ("a = Version(1); b = Version(1); len({(a, 1), (b, 1), (b, 2)})", "bound; bound; 2"),
            ("d = {Version(1): 'a', Version(1): 'b'}; len(d); d[Version(1)]", "bound; 1; 'b'"),
            ("{Version(1): 0}[Version(2)]", "raised KeyError..."),
            ("Version(1) in {Version(1)}; Version(2) in [Version(1)]", "True; False"),
            ("{Version(1)} == {Version(1)}; [Version(1)] != [Version(2)]", "True; True"),
            ("len(set([Version(1), Version(1)])); len({same(1), same(1), 1.0})", "1; 1"),
            ("a = Log(); len({a, a.add(1), Log()}); a == Log(); a == a", "bound; 2; False; True"),
            ("{same(1), [1][:]}", NOT_PORTED),
            ("len({Version(1), '1'})", NOT_PORTED),
        ],
    );
}

#[test]
fn a_wrong_hash_or_equality_shows() {
    #[derive(Clone)]
    struct Wrong(u32, u32);
    impl PartialEq for Wrong {
        fn eq(&self, other: &Self) -> bool {
            self.0 == other.0
        }
    }
    impl Hash for Wrong {
        fn hash<H: Hasher>(&self, state: &mut H) {
            self.1.hash(state);
        }
    }
    let class = || Class::new("W", Wrong).equatable();
    let cases = [("len({W(1, 1), W(1, 2)}); hash(W(1, 1)) == hash(W(1, 2))", "2; False")];
    check(Module::new().class(class().hashable()), &cases);
    check(Module::new().class(class()), &[("len({W(1, 1), W(1, 2)})", "1"), ("hash(W(1, 1))", NOT_PORTED)]);
    check(Module::new().class(class().unhashable()), &[("len({W(1, 1)})", "raised TypeError...")]);
}

#[test]
fn copies_come_from_clone_unless_python_would_share() {
    check(
        module(),
        &[
            ("copy.copy(Version(1)).major; hash(Version(1)) == hash(copy.deepcopy(Version(1)))", "1; True"),
            ("a = Log(); b = copy.deepcopy(a); a.add(1).size; b.size", "bound; bound; 1; 0"),
            ("copy.copy(Log())", "not ported: it has no Log.__copy__"),
            ("pickle.loads(pickle.dumps(Version(1)))", NOT_PORTED),
        ],
    );
}

#[test]
fn a_name_is_reached_in_each_way_that_python_has() {
    let inner = module().exception("Bad", &["ValueError"]).constant("N", 1);
    let port = Module::new()
        .module("inner", inner)
        .alias("V", "inner.Version")
        .alias("twice", "V.twice")
        .function("fail", || Err::<(), _>(Raise::new("Bad", "why")));
    check(
        port,
        &[
            ("inner.Version(1).twice(2); V(1).double(3); V.double(4); twice(5)", "4; 6; 8; 10"),
            ("V.ZERO.first; V(3).ZERO.major; inner.N", "0; 0; 1"),
            ("inner.Log.LIMIT; inner.Log().LIMIT; inner.Log().append(1)", "9; 9; <Log LIMIT=9 size=1>"),
            ("inner.Bad; V", "<type 'Bad'>; <type 'Version'>"),
            ("fail()", r#"raised Bad ["ValueError"]: why"#),
            ("Version(1)", "not ported: it has no Version"),
            ("V(1).thrice(2)", "not ported: it has no Version.thrice"),
        ],
    );
}

#[test]
#[should_panic(expected = "`g` must be registered before its alias `f`")]
fn an_alias_needs_its_name() {
    let _ = Module::new().function("gg", || 1).alias("f", "g");
}

#[test]
fn an_object_may_be_anywhere_in_an_argument_or_a_result() {
    let major = |version: Either<Object<Version>, String>| match version {
        Either::Left(version) => version.0.0,
        Either::Right(text) => text.len() as u32,
    };
    let pairs = |all: Set<Vec<Object<Version>>>| Dict(Vec::from_iter(all.0.into_iter().map(|one| (one, 1))));
    let look = |all: &mut Vec<Object<Version>>| all.truncate(1);
    check(
        module().function("f", major).function("pairs", pairs).function("look", look),
        &[
            ("f(Version(7)); f('abc')", "7; 3"),
            ("f(1)", MISFIT),
            ("f(Log())", MISFIT),
            ("pairs({Version(1), Version(1)})", "{<Version first=1 major=1>: 1}"),
            ("look([Version(1)])", "None"),
            ("look([Version(1), Version(2)])", "None with arg1=[<Version first=1 major=1>]"),
            ("Version(1) < '2'; '1' == Version(1); Version(1) != '1'", "True; True; False"),
        ],
    );
}

#[test]
fn a_dict_of_pairs_is_a_dict_even_when_it_is_empty() {
    let port = Module::new()
        .function("f", |pairs: Dict<Vec<(String, (u8, u8))>>| pairs)
        .function("points", |points: Dict<Vec<Point>>| points)
        .function("triples", || Dict(vec![(1, 2, 3)]))
        .function("rows", || Dict(Vec::<Vec<(u8, u8)>>::new()))
        .function("add", |pairs: &mut Dict<Vec<(u8, u8)>>| pairs.0.push((0, 0)));
    check(
        port,
        &[
            ("f({'b': (1, 2), 'a': (3, 4)}); f({})", "{'b': (1, 2), 'a': (3, 4)}; {}"),
            ("points([]); triples(); rows()", "[]; [(1, 2, 3)]; []"),
            ("add({1: 2})", "None with arg1={1: 2, 0: 0}"),
            ("f({1: (1, 2)})", MISFIT),
        ],
    );
}

#[test]
fn every_kind_of_parameter_gets_its_argument() {
    #[derive(Deserialize)]
    struct Options {
        width: Option<u8>,
    }
    let signatures = signatures(&[
        ("f", &["either a 1", "rest rest", "keyword k 2", "keyword l []", "keywords others"]),
        ("short", &["either a 1", "rest rest", "keyword k 2"]),
        ("gap", &["either a", "either key ?", "either c 3"]),
        ("typed", &["keywords options"]),
        ("mapped", &["either a", "keywords options"]),
    ]);
    let all = |a: u8, rest: Rest<u8>, k: u8, l: &mut Vec<u8>, others: Keywords<Vec<(String, u8)>>| {
        l.push(0);
        (a, rest.0, k, others.0)
    };
    let port = Module::new()
        .function("f", all)
        .function("short", |a: u8, rest: Rest<u8>| (a, rest.0))
        .function("gap", |a: u8, key: Option<u8>, c: u8| (a, key, c))
        .function("typed", |options: Keywords<Options>| options.0.width)
        .function("mapped", |_: u8, options: Keywords<BTreeMap<String, u8>>| options.0);
    let cases = [
        ("f()", "(1, [], 2, [])"),
        ("f(5, 6, 7, z=1, k=8, y=2)", "(5, [6, 7], 8, [('z', 1), ('y', 2)])"),
        ("f(l=[], a=4)", "(4, [], 2, []) with l=[0]"),
        ("f(1, a=1)", NOT_PORTED),
        ("short(1, 2)", "(1, [2])"),
        ("short(1, k=3)", NOT_PORTED),
        ("gap(1); gap(1, c=5); gap(key=2, a=0)", "(1, None, 3); (1, None, 5); (0, 2, 3)"),
        ("typed(); typed(width=3); mapped(x=2, a=1)", "None; 3; {'x': 2}"),
        ("typed(height=3)", "undecodable input: `**kwargs` of `typed` does not fit its Rust type..."),
    ];
    check_with(&signatures, port, &cases);
}

#[test]
fn the_object_that_a_factory_returns_decides_whose_defaults_are_used() {
    struct A;
    struct B;
    struct Hidden;
    let signatures = signatures(&[
        ("A.get", &["either a 1", "either b 2"]),
        ("Second.get", &["either a 1", "either b 2"]),
        ("B.get", &["either b 3", "either a 4"]),
        ("B.make", &["either n 5"]),
        (".B.__call__", &["either n 6"]),
        ("._Hidden.get", &["either a 7"]),
    ]);
    let b = Class::<B>::named("B")
        .method("get", |_: &B, b: u8, a: u8| (a, b))
        .method("__call__", |_: &B, n: u8| n)
        .static_method("make", |n: u8| n);
    let port = Module::new()
        .class(Class::<A>::named("A").method("get", |_: &A, a: u8, b: u8| (a, b)))
        .class(b)
        .class(Class::<Hidden>::named("_Hidden").method("get", |_: &Hidden, a: u8| a))
        .using_both::<A, B>()
        .function("a", || A)
        .function("b", || B)
        .using::<Hidden>()
        .function("hidden", || Hidden);
    let cases = [
        ("a().get(); b().get(); hidden().get()", "(1, 2); (4, 3); 7"),
        ("x = a(); x.get(b=0); x = b(); x.get(a=0)", "bound; (1, 0); bound; (0, 3)"),
        ("b().make(); b().make(n=1); b()(); b()(n=2)", "5; 1; 6; 2"),
        ("hidden().get(b=1)", NOT_PORTED),
    ];
    check_with(&signatures, port, &cases);
}

#[test]
fn a_step_that_does_not_fit_is_a_fault_that_says_what_the_other_steps_give() {
    let port = module().into();
    let if_refused = |case: &str| {
        let outcome = crate::run(&port, &tribunal_bridge::value::Calls::parse(case, None).unwrap().to_json());
        assert_eq!(outcome.fault_kind(), Some(tribunal_bridge::FaultKind::Undecodable), "{case}");
        outcome.if_refused().map(|refused| crate::describe(refused.clone(), |_| ()))
    };
    assert_eq!(if_refused("a = Log(); a.add(-1); a.add(1).size").unwrap(), "bound; raises; 1");
    assert_eq!(if_refused("Version(1) == 1").unwrap(), "False");
    for case in ["same('')", "x = ''; same(x); same(None)", "same(1); same(''); other()"] {
        assert_eq!(if_refused(case), None, "{case}");
    }
}

#[test]
fn a_rust_enum_may_be_a_python_one() {
    let color = Class::<u8>::named("Color").enumeration([("RED", 0, "r"), ("GREEN", 1, "g")]);
    check(
        Module::new().class(color).using::<u8>().function("after", |color: u8| color + 1),
        &[
            ("after(Color.RED); Color.RED.name; Color.RED.value", "<Color.GREEN: 'g'>; 'RED'; 'r'"),
            ("after(Color.RED) == Color.GREEN; len({Color.RED, Color.RED, Color.GREEN})", "True; 2"),
            ("after(Color.GREEN)", crate::UNUSABLE),
            ("Color.BLUE", NOT_PORTED),
        ],
    );
}

#[test]
fn a_comparison_says_what_it_takes() {
    let port = tribunal_bridge::Closure::from(module());
    let abilities = tribunal_bridge::Implementation::abilities(&port).unwrap();
    let types = serde_json::json!(abilities.parameters("Version.__lt__"));
    assert_eq!(types, serde_json::json!([{"union": ["object", "unicode"]}]));
}

#[test]
fn a_method_that_changes_its_object_can_have_a_clone_of_it_too() {
    let class = Class::new("Log", || Log(vec![1]))
        .method("extend", |log: &mut Log, other: Object<Log>| log.0.extend(&other.0.0))
        .method("borrow", |_: &mut Log, _: &Log| ())
        .method("__len__", |log: &Log| log.0.len());
    let twice = "undecodable input: argument 1 of `borrow` does not fit its Rust type: the call has one object twice...";
    check(
        Module::new().class(class),
        &[("a = Log(); a.extend(a); len(a)", "bound; None; 2"), ("a = Log(); a.borrow(a)", twice)],
    );
}
