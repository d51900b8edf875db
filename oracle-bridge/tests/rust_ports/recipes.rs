//! Paths, iterables, files and subclasses as arguments, and what a port says that it takes.

use std::collections::BTreeMap;
use std::io::{BufRead, Read, Write};
use std::path::PathBuf;

use serde_json::json;
use tribunal_bridge::port::{Class, Either, File, Int, Iter, Keywords, Module, Object, PosixPath, Rest};
use tribunal_bridge::protocol::Misfit;
use tribunal_bridge::value::{Calls, Value};
use tribunal_bridge::{Closure, Implementation};

use crate::{MISFIT, NOT_PORTED, Point, UNUSABLE, check};

#[test]
fn a_path_arrives_as_pathlib_spells_it() {
    check(
        Closure::values(|path: PathBuf| path),
        &[
            ("f(pathlib.Path('a/./b//')); f(pathlib.Path('')); f('a/./b')", "'a/b'; '.'; 'a/./b'"),
            ("f(pathlib.PurePosixPath('a', '/b', 'c')); f(pathlib.Path('//a'))", "'/b/c'; '//a'"),
            ("f(pathlib.PureWindowsPath('a'))", NOT_PORTED),
            ("p = pathlib.Path('a'); f(p); p", NOT_PORTED),
        ],
    );
    check(Closure::values(|text: String| text), &[("f(pathlib.Path('a'))", MISFIT)]);
    check(Closure::values(|path: PosixPath| path), &[("f('a/')", "<PosixPath \"PosixPath('a')\">")]);
}

#[test]
fn an_iterable_arrives_as_a_vec_and_a_subclass_as_its_base() {
    check(
        Closure::values(|items: Vec<i64>| Iter(items)),
        &[
            (
                "f(iter([1])); f(range(3, 0, -2)); f(collections.deque((2,)))",
                "iter([1]); iter([3, 1]); iter([2])",
            ),
            ("f(type('Sub', (list,), {})([type('Sub', (int,), {})(4)]))", "iter([4])"),
            ("x = f([1, 2]); next(x); list(x)", "bound; 1; [2]"),
            ("x = iter([1]); f(x); f(x)", NOT_PORTED),
            ("f(iter({1, 2}))", NOT_PORTED),
            ("f(map(abs, [1]))", NOT_PORTED),
            ("f(lambda: 1)", NOT_PORTED),
        ],
    );
    check(
        Closure::values(|items: &mut Vec<u8>| items.push(2)),
        &[("f(collections.deque([1]))", "None with arg1=deque([1, 2])")],
    );
    let mappings = "f(collections.OrderedDict([(1, 2)])); f(types.MappingProxyType({3: 4}))";
    check(Closure::values(|map: BTreeMap<u8, u8>| map), &[(mappings, "{1: 2}; {3: 4}")]);
    let cases = [
        ("f([type('Sub', (str,), {})('a')])", "['a']"),
        ("f(pathlib.Path('a'))", MISFIT),
        ("f(range(1))", MISFIT),
    ];
    check(Closure::values(|value: Value| value), &cases);
}

#[test]
fn a_file_is_read_and_written_and_shows_what_was_done() {
    let port = Module::new()
        .function("line", |file: File| file.lines().next().transpose())
        .function("put", |file: &mut File, text: &str| file.write_all(text.as_bytes()))
        .function("byte", |mut file: File| file.read_exact(&mut [0]))
        .function("spoil", |mut file: File| file.write_all(&[255]))
        .function("f", |_: File| ());
    check(
        port,
        &[
            ("line(io.StringIO('é\\nb'))", "'é' with arg1=StringIO(value='é\\nb', position=2)"),
            ("byte(io.BytesIO(b'ab'))", "None with arg1=BytesIO(value=b'ab', position=1)"),
            ("put(io.StringIO('é€c'), 'ab')", "None with arg1=StringIO(value='abc', position=2)"),
            ("put(io.StringIO('ab'), '€')", "None with arg1=StringIO(value='€b', position=1)"),
            (
                "x = io.BytesIO(); put(x, 'a'); x.getvalue(); x.seek(0); x.read(); x.tell()",
                "bound; None with arg1=BytesIO(value=b'a', position=1); b'a'; 0; b'a'; 1",
            ),
            ("f(io.BytesIO(b'a'))", "None"),
            ("f('a')", MISFIT),
            ("spoil(io.StringIO())", UNUSABLE),
            ("x = io.BytesIO(); f(x); x.close()", NOT_PORTED),
        ],
    );
}

#[test]
fn a_standard_function_calls_the_special_method() {
    #[derive(Clone)]
    struct N(i8);
    let class = Class::new("N", N)
        .attribute("n", |own: &N| own.0)
        .method("__abs__", |own: &N| own.0.abs())
        .method("__add__", |own: &N, n: i8| N(own.0 + n))
        .method("__rdivmod__", |own: &N, n: i8| (n / own.0, n % own.0))
        .method("__format__", |_: &N, spec: String| spec)
        .chained("__isub__", |own: &mut N, n: i8| own.0 -= n);
    check(
        Module::new().class(class),
        &[
            ("abs(N(-1)); divmod(7, N(2)); format(N(1))", "1; (3, 1); ''"),
            ("x = N(5); operator.iadd(x, 1).n; operator.isub(x, 1) is x; x.n", "bound; 6; True; 4"),
            ("round(N(1))", "not ported: it has no N.__round__"),
        ],
    );
}

#[test]
fn a_port_says_its_names_and_types() {
    #[derive(Clone)]
    struct C;
    let function = |_: Option<u8>,
                    _: &[(String, Int)],
                    _: &Point,
                    _: Either<Object<C>, PathBuf>,
                    _: BTreeMap<String, Value>,
                    _: Rest<File>,
                    _: Keywords<BTreeMap<String, f64>>| ();
    let class = Class::new("C", || C).method("put", |_: &mut C, _: Vec<C>| ()).attribute("size", |_: &C| 0);
    let port = Closure::from(Module::new().class(class).alias("D", "C").function("f", function))
        .abilities()
        .unwrap();
    let expected = json!([
        {"union": ["none", {"unsigned": 8}]},
        {"list": {"tuple": ["unicode", "int"]}},
        {"record": {"x": {"signed": 32}, "y": {"union": ["none", {"signed": 32}]}}},
        {"union": ["object", "path", "unicode"]},
        {"dict": ["unicode", "plain"]},
        {"rest": "file"},
        {"keywords": {"dict": ["unicode", "float"]}},
    ]);
    assert_eq!(json!(port.parameters("f")), expected);
    assert_eq!(json!(port.parameters("D.put")), json!([{"list": "object"}]));
    assert!(port.has("C.size") && !port.has("C.pop") && !port.has("g"));
    assert!(port.takes_recipe("pathlib.Path") && !port.takes_recipe("lambda"));
    let misfits = [
        (0, "255", None),
        (0, "256", Some(Misfit::Wide(8))),
        (0, "-1", Some(Misfit::Negative)),
        (0, "''", Some(Misfit::Type)),
        (1, "iter([('\\ud800', 1)])", Some(Misfit::Surrogate)),
        (1, "[(1, 1)]", Some(Misfit::Part)),
        (2, "{'x': -2147483648}", None),
        (2, "{'z': 1}", Some(Misfit::Part)),
        (3, "pathlib.Path('a')", None),
        (4, "{'a': [range(1)]}", Some(Misfit::Recipe)),
    ];
    for (index, argument, misfit) in misfits {
        let call = Calls::parse_with(&format!("f({argument})"), None, &|_| false).unwrap().0.remove(0).value;
        assert_eq!(port.parameters("f").unwrap()[index].misfit(call.children()[0]), misfit, "{argument}");
    }
}
