//! What is a case, what is an answer, and how a failure reads.

use super::{PRELUDE, pair, returning};
use crate::support::Sandbox;

const SAME: &str = "def f(*args, **kwargs): return args, kwargs";

#[test]
fn whatever_a_caller_could_tell_apart_differs() {
    let pairs = [
        ["[1]", "(1,)"],
        ["1", "1.0"],
        ["1", "True"],
        ["0.0", "-0.0"],
        ["0.1 + 0.2", "0.3"],
        ["None", "'None'"],
        ["'a'", "b'a'"],
        ["b'a'", "bytearray(b'a')"],
        ["{1}", "frozenset({1})"],
        ["{1: 2}", "{'1': 2}"],
        ["{'a': 1, 'b': 2}", "{'b': 2, 'a': 1}"],
        ["{'a': 1}", "collections.OrderedDict(a=1)"],
        ["'\\ud83d\\ude00'", "'\\U0001f600'"],
        ["Decimal('1.0')", "Decimal('1.00')"],
        ["Fraction(1, 2)", "0.5"],
        ["date(2024, 1, 1)", "datetime(2024, 1, 1)"],
        ["datetime(2024, 1, 1)", "datetime(2024, 1, 1, tzinfo=timezone.utc)"],
        ["Pair(1, 2)", "(1, 2)"],
        ["Pair(1, 2)", "Other(1, 2)"],
        ["Color.RED", "1"],
        ["iter([1])", "[1]"],
        ["iter([1])", "failing()"],
        ["{'$tuple': [1]}", "(1,)"],
        ["10 ** 5000", "10 ** 5000 + 1"],
        ["{}['a']", "[][0]"],
    ];
    let sandbox = returning(PRELUDE, &pairs);
    sandbox
        .run("check s")
        .exits(1)
        .ends_with(&format!("0 passed, {} failed", pairs.len()))
        .never_says("faults");
    sandbox.write("twin.py", sandbox.read("o.py")).run("check s --python twin.py:f").exits(0);
}

#[test]
fn a_failure_names_the_step_and_the_path() {
    let source = "import collections\nRow = collections.namedtuple('Row', 'name')\nclass f:\n    \
                  def rows(self, last): return [Row('a'), Row('b'), Row(last)]";
    let sandbox =
        pair(source, &source.replace("Row(last)", "Row(last[:1])"), &["it = f(); it.rows('a\\u0301\\n')"]);
    let run = sandbox.run("check s --html page.html --json report.json").exits(1);
    let line = r"in step 2, it.rows('a\u0301\n'), at [2].name, in the value: 'a' in place of 'a\u0301\n'";
    run.says(line)
        .says(r"bound; [Row(name='a'), Row(name='b'), Row(name='a\u0301\n')]")
        .never_says("to accept");
    sandbox.run("report report.json").exits(1).says(line);
    assert!(sandbox.read("page.html").contains("at [2].name"));
}

#[test]
fn a_changed_argument_and_a_subclass_of_the_exception() {
    let oracle = "def f(items):\n    items.sort()\n    if not items[0]: raise LookupError";
    let sandbox =
        pair(oracle, &oracle.replace("LookupError", "KeyError"), &["f([2, 1])", "f([0])", "f(items=[1, 0])"]);
    sandbox.run("check s").exits(0).never_says("[compare]");
    sandbox.write("p.py", oracle.replace("items.sort()", "items = sorted(items)"));
    sandbox
        .run("check s")
        .exits(1)
        .says("at arg1, in which arguments change: no change in place of [1, 2]")
        .ends_with("1 passed, 2 failed");
    sandbox
        .write("p.py", oracle.replace("LookupError", "Exception"))
        .run("check s")
        .exits(1)
        .ends_with("1 passed, 2 failed");
}

#[test]
fn a_call_has_one_spelling_however_it_is_typed() {
    let sandbox = pair(SAME, SAME, &["f(1, 'a')"]);
    sandbox
        .feed("add s again", "\u{feff}f( 0x1,\r\n  \"a\", )  # the same\r\n")
        .exits(2)
        .says("already has this input");
    sandbox.edit("s/cases/published/added.json", "f(1, 'a')", "f(1,'\\\\x61')").edit(
        "s/cases/published/added.json",
        "{})",
        "dict())",
    );
    sandbox.run("check s").exits(0);
}

#[test]
fn a_mistake_in_a_call_is_named_and_nothing_runs() {
    let sandbox = pair(SAME, SAME, &["f(1)"]);
    for (call, cause) in [
        ("f(1,\n  2 3)", "line 2, column 5"),
        ("f(open('made', 'w'))", "uses a name other than `f`"),
        ("f(__import__('os'))", "line 1, column 3"),
        ("1 + 2", "does not call `f`"),
        ("", "line 1"),
    ] {
        sandbox.feed("add s more", call).exits(2).says(cause);
        sandbox.feed("diff s --input -", call).exits(2).says(cause);
    }
    assert!(!sandbox.path("made").exists() && !sandbox.path("s/made").exists());
    sandbox.write("s/cases/hidden/h.json", r#"{"cases": [{"name": "a", "input": "f(secret"}]}"#);
    sandbox
        .run("freeze s")
        .exits(2)
        .says(":1:35: this input is not a call: line 1, column")
        .never_says("secret");
}

#[test]
fn a_value_beyond_the_limits_is_a_fault_and_a_huge_integer_is_an_answer() {
    let oracle = "def f(n): return [10 ** 99999, 1 << 4_000_000][n]";
    let sandbox = pair(oracle, oracle, &["f(0)"]);
    sandbox.run("check s").exits(0);
    sandbox.feed("add s huge", "f(1)").exits(3).says("1,000,000 digits");
}

#[test]
fn a_ports_object_with_the_fields_of_a_record_is_that_record() {
    let oracle = "
import collections, dataclasses
Pair = collections.namedtuple('Pair', 'b a')
Point = dataclasses.make_dataclass('Point', ['x'])
class Vector:
    def __repr__(self): return 'Vector(1)'
def f(n): return [Pair(1, 2), Point(1), Vector(), Point(2), Point(3), Vector()][n]";
    let port = "
def made(name, text, **fields): return type(name, (), {'__repr__': lambda _: text, 'more': 0, **fields})()
def f(n): return [
    made('Pair', '<pair>', a=2, b=1), made('Point', '<point>', x=1), made('PyVector', 'PyVector(1)', x=1),
    made('Point', 'Point(x=2)', x=-2), made('Point', 'Point(x=3)', y=3), made('PyVector', 'PyVector(2)', x=1),
][n]";
    let sandbox = pair(oracle, port, &["f(0)", "f(1)", "f(2)", "f(3)", "f(4)", "f(5)"]);
    sandbox.run("check s").exits(1).says("-2 in place of 2").ends_with("2 passed, 4 failed");
    super::loosen(&sandbox, "ignore = ['class-name']");
    sandbox.run("check s").exits(1).ends_with("3 passed, 3 failed");
}

#[test]
fn functions_loops_coroutines_and_endless_iterators_are_compared() {
    let prelude = "
import itertools
async def later(n): return n
def ring(*words):
    nodes = [[word] for word in words]
    for node, other in zip(nodes, nodes[1:] + nodes): node.append(other)
    return nodes[0]";
    let same = [
        ["{'key': lambda: 1}", "{'key': abs}"],
        ["ring('a', 'b')", "ring('a', 'b')"],
        ["later(1)", "later(1)"],
        ["itertools.count()", "itertools.count(0)"],
    ];
    let wrong = [
        ["{'key': lambda: 1}", "{'key': None}"],
        ["abs", "lambda n: n"],
        ["ring('a', 'b')", "ring('a', 'b', 'a')"],
        ["later(1)", "later(2)"],
        ["later(1)", "1"],
        ["itertools.count()", "iter(range(100))"],
        ["itertools.count()", "itertools.cycle(range(99))"],
    ];
    let sandbox = super::returning(prelude, &[&same[..], &wrong].concat());
    sandbox.run("check s").exits(1).ends_with(&format!("{} passed, {} failed", same.len(), wrong.len()));
}

#[test]
fn a_name_that_the_port_lacks_fails_its_cases() {
    let sandbox = Sandbox::new();
    sandbox.write("o.py", "def one(): return 1\ndef two(): return 2").write("p.py", "def one(): return 1");
    sandbox.run("init s --oracle o.py --python p.py").exits(0).says("NAME(ARGUMENTS)");
    sandbox.feed("add s c --lines", "one()\ntwo()").exits(0);
    sandbox.run("check s").exits(1).says("not ported: it has no two").ends_with("1 passed, 1 failed");
}

#[test]
fn the_output_alone_may_be_values() {
    let sandbox = Sandbox::new();
    sandbox.write("p.py", "def f(text): return float(text.strip('_'))");
    sandbox.run("init s --oracle builtins:float --io text,values --python p.py:f --calls-oracle").exits(0);
    sandbox.feed("add s c --lines", "nan\n-0\nx\n1_").exits(0);
    sandbox.run("check s").exits(1).says("c-4").says("<rejected> ValueError").ends_with("3 passed, 1 failed");
}

#[test]
fn init_suggests_values_and_a_suite_with_no_case_changes_freely() {
    let sandbox = Sandbox::new();
    sandbox.write("o.py", "def f(a, b): return a, b\ndef g(text): return text");
    sandbox.run("init plain --oracle o.py:g --io text").exits(0).never_says("\"values\"");
    sandbox.run("init s --oracle o.py:f").exits(0).says("calls for io = \"values\"");
    sandbox
        .edit("s/suite.toml", "io = \"bytes\"", "io = \"values\"")
        .run("freeze s")
        .exits(0)
        .says("froze s v1");
    sandbox.feed("add s c", "f(1, 2)").exits(0).says("(1, 2)");
    sandbox.edit("o.py", "g(", "h(").run("freeze s").exits(3).says("--reason");
}

#[test]
fn the_fuzzer_calls_only_what_the_cases_do() {
    let oracle =
        "def f(text): return text.split()\ndef erase(text): open('erased', 'w')\nNAMES = ['erase', 'erase(']";
    let sandbox = Sandbox::new();
    sandbox.write("o.py", oracle).write("p.py", oracle.replace("split()", "split(' ')"));
    sandbox.run("init s --oracle o.py --python p.py").exits(0);
    sandbox.feed("add s c", "f('erase it')").exits(0);
    sandbox.run("fuzz s --seed 1 --runs 500 --save").exits(1).says("f('')");
    sandbox.run("fuzz s --seed 1 --runs 500 --python o.py").exits(0);
    assert!(!sandbox.path("s/erased").exists());
    sandbox.run("check s").exits(1).says("::fuzz::");
}
