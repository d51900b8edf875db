//! `tribunal record`, around plain scripts, unittest, and a published library's own tests.

use serde_json::Value;

use crate::published::{PACKAGING, PYTHON};
use crate::support::{Run, Sandbox, python};

const LIBRARY: &str = r#"def total(items):
    """Empties the list."""
    return items.pop() + total(items) if items else 0

def size(number):
    return "huge" if number == 987 else "usual"

class Stack:
    def __init__(self, *items):
        self._items = list(items)
    def push(self, item):
        self._items.append(item)
    def __len__(self):
        return len(self._items)
"#;

fn suite() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("library.py", LIBRARY).run("init s --oracle library.py").exits(0);
    sandbox
}

fn record(sandbox: &Sandbox, flags: &str, script: &str) -> Run {
    sandbox.write("script.py", format!("from library import *\n{script}\n"));
    sandbox.run(&format!("record s {flags} -- {} script.py", python().display()))
}

/// One field of each recorded case.
fn recorded(sandbox: &Sandbox, suite: &str, field: &str) -> Vec<String> {
    let text = sandbox.read(&format!("{suite}/cases/published/recorded.json"));
    let manifest: Value = serde_json::from_str(&text).unwrap();
    manifest["cases"]
        .as_array()
        .unwrap()
        .iter()
        .map(|case| case[field].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn a_call_is_recorded_once_as_it_was_before_it_ran_and_inner_calls_are_not() {
    let sandbox = suite();
    let run = record(&sandbox, "", "print(total([1, 2]))\ntotal([1, 2])").exits(0).says("added 1 case");
    assert_eq!(run.stdout, "3\n");
    assert_eq!(recorded(&sandbox, "s", "input"), ["total([1, 2])"]);
    assert_eq!(recorded(&sandbox, "s", "note"), ["Recorded from script.py:2"]);
    sandbox
        .write("port.py", LIBRARY)
        .run("check s --python port.py")
        .exits(0)
        .ends_with("1 passed, 0 failed");
    record(&sandbox, "", "total([1, 2])").exits(0);
    assert_eq!(recorded(&sandbox, "s", "input").len(), 1);
}

#[test]
fn an_objects_life_is_one_case() {
    let sandbox = suite();
    record(&sandbox, "", "stack = Stack(1)\nstack.push('x')\nlen(stack)").exits(0);
    assert_eq!(recorded(&sandbox, "s", "input"), ["a = Stack(1); a.push('x'); len(a)"]);
}

#[test]
fn a_call_has_the_name_that_the_package_exports() {
    let sandbox = Sandbox::new();
    let top = "from .core import Box, Side, twice as double\nfrom .hidden import hidden\nfrom . import core, a, extra\n\
               __all__ = ['Box', 'Side', 'double', 'hidden', 'late']\nUSUAL = Box(0).get()\n\
               def __getattr__(name):\n    if name != 'late': raise AttributeError(name)\n    from .slow import late\n    return late\n";
    let core = "import enum\nclass Side(enum.Enum): LEFT = 1\ndef twice(n): return n\ndef inner(n): return n\n\
                class Box:\n    def __init__(self, n): self._n = n\n    def get(self): return self._n\n\
                \x20   @staticmethod\n    def size(): return 1\n";
    for (file, text) in [
        ("__init__", top),
        ("core", core),
        ("a", "from .extra._native import fast"),
        ("extra/__init__", "from ._native import *"),
        ("extra/_native", "def fast(n): return n"),
        ("hidden", "def hidden(n): return n\ndef other(n): return n"),
        ("slow", "def late(n): return n"),
        ("tests/test_it", "import pack\ndef test(): pack.double(7)"),
    ] {
        sandbox.write(&format!("pack/{file}.py"), text);
    }
    let script = "import pack, pack.tests.test_it as tests\nfrom pack.core import *\nfrom pack.hidden import other\n\
                  Box(1).get(); Box.size(); twice(Side.LEFT); inner(float('-nan')); pack.a.fast(3)\n\
                  pack.hidden(4); other(5); pack.late(6); tests.test()";
    sandbox.write("script.py", script).run("init s --oracle pack/__init__.py").exits(0);
    sandbox.run(&format!("record s -- {} script.py", python().display())).exits(0).says("is hidden by");
    let mut inputs = recorded(&sandbox, "s", "input");
    inputs.sort();
    let expected = "Box(1).get(); Box.size(); core.inner(float('-nan')); double(7); double(Side.LEFT); extra.fast(3); \
                    hidden(4); late(6)";
    assert_eq!(inputs.join("; "), expected);
}

#[test]
fn an_oracle_that_a_test_runners_own_loader_runs_is_heard() {
    let script = "import importlib.util\nclass Loader:\n    def create_module(self, spec): pass\n\
                  \x20   def exec_module(self, module): exec(open('library.py').read(), vars(module))\n\
                  spec = importlib.util.spec_from_file_location('other', 'library.py', loader=Loader())\n\
                  module = importlib.util.module_from_spec(spec)\nspec.loader.exec_module(module)\nmodule.size(1)";
    let sandbox = suite();
    record(&sandbox, "", script).exits(0);
    assert_eq!(recorded(&sandbox, "s", "input"), ["size(1)"]);
}

#[test]
fn a_cancellation_after_the_command_has_ended_adds_nothing() {
    let sandbox = Sandbox::new();
    let replaying = sandbox.path("replaying");
    // Only the command sets `IS_COMMAND`. A replay says that it has begun, and then never ends.
    let oracle = format!(
        "import time\nIS_COMMAND = False\ndef f():\n    while not IS_COMMAND:\n        \
         open({replaying:?}, 'w').close()\n        time.sleep(1)\n"
    );
    sandbox.write("o.py", oracle).run("init s --oracle o.py").exits(0);
    sandbox.write("script.py", "import o\no.IS_COMMAND = True\no.f()");
    let (context, mut options) = (tribunal::Context::default(), tribunal::ops::RecordOptions::default());
    options.side_effects = true;
    let suite = tribunal::Suite::open_with(sandbox.path("s"), &context).unwrap();
    let command = [python().into(), sandbox.path("script.py").into()];
    let result = std::thread::scope(|scope| {
        let recording = scope.spawn(|| tribunal::ops::record(&suite, &command, &options));
        while !replaying.exists() && !recording.is_finished() {
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
        context.cancel.request();
        recording.join().unwrap()
    });
    assert!(matches!(result, Err(tribunal::Error::Cancelled)), "{result:?}");
    assert!(!sandbox.path("s/cases/published/recorded.json").exists());
}

#[test]
fn subprocesses_and_forks_are_heard() {
    let sandbox = suite();
    let script = "import os, subprocess, sys\nsubprocess.run([sys.executable, '-c', 'import library; library.size(1)'])\n\
                  if not os.fork():\n    size(2)\n    os._exit(0)\nos.wait()";
    record(&sandbox, "", script).exits(0);
    let mut inputs = recorded(&sandbox, "s", "input");
    inputs.sort();
    assert_eq!(inputs, ["size(1)", "size(2)"]);
}

#[test]
fn a_command_that_fails_keeps_its_exit_code_its_traceback_and_its_calls() {
    let (sandbox, script) = (suite(), "size(1)\ntotal(['x'])");
    let run = record(&sandbox, "", script).exits(1).says("the command failed");
    let alone = Run::of(sandbox.program(python()).arg("script.py")).exits(1);
    assert!(run.stderr.starts_with(&alone.stderr), "{}", run.stderr);
    assert_eq!(recorded(&sandbox, "s", "input")[0], "size(1)");
    record(&sandbox, "", "size(2)\nraise SystemExit(7)").exits(7);
    assert!(recorded(&sandbox, "s", "input").contains(&"size(2)".to_owned()));
}

#[test]
fn beyond_200_calls_only_those_that_reach_something_new_are_kept() {
    let (sandbox, script) = (suite(), "for number in range(1000):\n    size(number)");
    record(&sandbox, "", script).exits(0).says("--all keeps them");
    let inputs = recorded(&sandbox, "s", "input");
    assert!((200..210).contains(&inputs.len()) && inputs.contains(&"size(987)".to_owned()), "{inputs:?}");
    record(&sandbox, "--all", script).exits(0);
    assert_eq!(recorded(&sandbox, "s", "input").len(), 1000);
}

#[test]
fn calls_that_cannot_be_written_are_counted_by_reason() {
    let script = "import sys\nsize(1)\nsize(sys)\nsize(sys)\nsize(sys.stdin)";
    let run = record(&suite(), "", script).exits(0);
    run.says("3 calls cannot be kept").says("2  it uses an instance of module").says("added 1 case");
}

const TAKER: &str = "
def same(*values): return len(values)
def apply(function, *calls): return [function(*call) for call in calls]
def lazily(function, items): return (function(item) for item in items)
def guarded(function, item):
    try: return function(item)
    except Exception as error: return type(error).__name__
def take(count, *iterators): return [next(iterator) for iterator in iterators for _ in range(count)]
def read(file): return file.read()
def show(value): return str(value)
def is_same(first, second): return first is second
def sum(function): return function([1])
class Door:
    def __enter__(self): return 'in'
    def __exit__(self, *error): pass
    def __hash__(self): return len('door')
    def __abs__(self): return 1
    def __format__(self, spec): return 'door'
    def knock(self): return 'knock'
";

/// Each line of the program, and the case that it must give.
const WRITTEN: [[&str; 2]; 23] = [
    ["same(tuple, abs, str.lower, 'a'.join, same)", "same(tuple, abs, str.lower, 'a'.join, same)"],
    [
        "same(pathlib.Path('a'), range(1, 3), memoryview(b'a'))",
        "same(pathlib.Path('a'), range(1, 3), memoryview(b'a'))",
    ],
    [
        "same(collections.deque([1], 2), re.compile('a', re.I))",
        "same(collections.deque([1], 2), re.compile('a', 2))",
    ],
    ["same(functools.partial(max, 1, key=abs))", "same(functools.partial(max, 1, key=abs))"],
    ["same(type('Sub', (str,), {})('a'))", "same(type('Sub', (str,), {})('a'))"],
    ["show(type('Own', (int,), {'more': 1})(2))", "show(type('Own', (int,), {})(2))"],
    ["same({'$recipe': 1})", "same({'$recipe': 1})"],
    ["read(io.BytesIO(b'ab'))", "read(io.BytesIO(b'ab'))"],
    ["file = io.StringIO('ab'); file.read(1); read(file)", "a = io.StringIO('ab'); a.seek(1); read(a)"],
    ["items = iter([1, 2, 3]); next(items); take(1, items, items)", "a = iter([2, 3]); take(1, a, a)"],
    [
        "items = (n * n for n in itertools.count()); take(3, items); assert next(items) == 9",
        "take(3, iter([0, 1, 4]))",
    ],
    ["take(2, map(abs, itertools.count(-1)))", "take(2, map(abs, itertools.count(-1)))"],
    ["apply(lambda n: n % 2, [1], [2], [1])", "apply(lambda n: {1: 1, 2: 0}[n], [1], [2], [1])"],
    [
        "apply(lambda x, y: x + y, [[1], [2]])",
        "apply(lambda x, y: [[1, 2]][[([1], [2])].index((x, y))], [[1], [2]])",
    ],
    [
        "apply(lambda x: str(x), [1], [1.0])",
        "apply(lambda x: ['1', '1.0'][[repr(1), repr(1.0)].index(repr(x))], [1], [1.0])",
    ],
    ["list(lazily(lambda x: -x, [1, 2]))", "lazily(lambda x: {1: -1, 2: -2}[x], [1, 2])"],
    ["guarded(lambda x: 1 / x, 0)", "guarded(lambda x: {0: lambda: 1 / 0}[x](), 0)"],
    ["f = lambda: 1; assert is_same(f, f)", "a = lambda: {}[()]; is_same(a, a)"],
    ["apply(lambda x, y=2: x + y, [1])", "apply(lambda x, y=None: {(1, 2): 3, (1, None): 3}[(x, y)], [1])"],
    [
        "apply(functools.partial(lambda *a, b, **c: 0, b=2, d=3), [1])",
        "apply(functools.partial(lambda *a, b, **c: [0][[((1,), 2, {'d': 3})].index((a, b, c))], b=2, d=3), [1])",
    ],
    ["abs(Door())", "abs(Door())"],
    ["door = Door(); hash(door); door.knock()", "a = Door(); hash(a); a.knock()"],
    [
        "door = Door()\nwith door: door.knock()",
        "a = Door(); b = contextlib.ExitStack(); b.enter_context(a); a.knock(); b.close()",
    ],
];

/// Each line of the program, and why it can give no case.
const DROPPED: [[&str; 2]; 7] = [
    ["next(lazily(lambda x: x, [1, 2]))", "2  its replay calls a function in a way that the program did not"],
    // The replay's `KeyError` is caught, and would be frozen as the result.
    ["next(lazily(functools.partial(guarded, lambda x: x), [3, 4]))", "2  its replay calls"],
    ["items = [1, 2]; apply(lambda: items.pop(), [], [])", "has two results for the same arguments"],
    ["show(type('Own', (int,), {'__str__': lambda _: 'own'})(3))", "1  its replay, with stand-ins"],
    ["guarded(lambda x: exec('raise OSError'), 1)", "raises what a lambda cannot"],
    ["import builtins; sum(builtins.sum)", "needs the standard `sum`, which a name of the oracle's hides"],
    ["format(Door())", "cannot call `__format__`"],
];

#[test]
fn all_that_a_caller_can_pass_is_recorded_unless_its_replay_would_differ() {
    let sandbox = Sandbox::new();
    sandbox.write("library.py", TAKER).run("init s --oracle library.py").exits(0);
    let lines = Vec::from_iter(WRITTEN.iter().chain(&DROPPED).map(|[line, _]| *line));
    let script = format!("import collections, functools, io, itertools, pathlib, re\n{}", lines.join("\n"));
    let run = record(&sandbox, "", &script).exits(0);
    DROPPED.iter().fold(run, |run, [_, reason]| run.says(reason));
    let mut inputs = recorded(&sandbox, "s", "input");
    let mut expected = Vec::from_iter(WRITTEN.map(|[_, case]| case));
    inputs.sort();
    expected.sort();
    assert_eq!(inputs, expected);
}

#[test]
fn an_iterators_life_ends_after_100_items() {
    let sandbox = Sandbox::new();
    let library = "class Ones:\n    def __next__(self): return 1\n    def peek(self): return 1";
    sandbox.write("library.py", library).run("init s --oracle library.py").exits(0);
    record(&sandbox, "", "ones = Ones()\nfor _ in range(150): next(ones)\nones.peek()").exits(0);
    assert_eq!(recorded(&sandbox, "s", "input"), [format!("a = Ones(){}", "; next(a)".repeat(100))]);
}

#[test]
fn a_special_method_with_no_notation_is_counted_and_its_own_calls_are_left_out() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "library.py",
        format!("{LIBRARY}    def __format__(self, _):\n        return str(len(self))\n"),
    );
    sandbox.run("init s --oracle library.py").exits(0);
    record(&sandbox, "", "stack = Stack(1)\nformat(stack)\nstack.push(2)").exits(0).says("`__format__`");
    assert_eq!(recorded(&sandbox, "s", "input"), ["Stack(1).push(2)"]);
}

#[test]
fn a_class_in_a_suite_of_text_is_left_as_it_is() {
    let sandbox = Sandbox::new();
    sandbox.write("library.py", LIBRARY).run("init s --oracle library.py:Stack --io text").exits(0);
    record(&sandbox, "", "assert isinstance(Stack(), Stack)").exits(2).says("need io = \"values\"");
}

#[test]
fn a_check_that_is_recorded_gives_no_hidden_case_away() {
    let sandbox = suite();
    sandbox.feed("add s secret --hidden", "size('secret')").exits(0);
    sandbox.write("port.py", LIBRARY);
    let check = format!("record s -- {} check s --python port.py", env!("CARGO_BIN_EXE_tribunal"));
    sandbox.run(&check).exits(2).says("1 passed").says("nothing was recorded");
}

#[test]
fn a_mistake_in_code_loses_no_recording() {
    let sandbox = suite();
    sandbox.edit("s/suite.toml", "[oracle]\n", "[oracle]\ncode = ['mistyped']\n");
    record(&sandbox, "", "for number in range(300):\n    size(number)").exits(2).says("mistyped");
    assert_eq!(recorded(&sandbox, "s", "input").len(), 200);
}

#[test]
fn to_record_nothing_is_no_success() {
    record(&suite(), "", "pass").exits(2).says("nothing was recorded");
    suite().run("record s -- no-such-program").exits(2).says("no-such-program");
}

#[test]
fn a_stale_lock_is_refused_before_the_command_runs() {
    let sandbox = suite();
    record(&sandbox, "", "size(1)").exits(0);
    sandbox.edit("library.py", "987", "988");
    record(&sandbox, "", "print('it ran')").exits(3).never_says("it ran");
}

#[test]
fn a_case_notes_its_unittest_and_a_text_oracle_gets_text() {
    let sandbox = Sandbox::new();
    sandbox.run("init s --oracle shlex:quote --io text").exits(0);
    let tests = "import shlex, unittest\nclass Quoting(unittest.TestCase):\n    def test_blank(self):\n        shlex.quote('a b')\n";
    sandbox
        .write("test_it.py", tests)
        .run(&format!("record s -- {} -m unittest", python().display()))
        .exits(0);
    assert_eq!(recorded(&sandbox, "s", "input"), ["a b"]);
    assert_eq!(recorded(&sandbox, "s", "note"), ["Recorded from test_it.Quoting.test_blank"]);
}

#[test]
#[ignore = "installs packages with pip, and runs 50,000 of their tests"]
fn packagings_own_tests_give_a_suite_under_xdist() {
    let sandbox = Sandbox::new();
    let download = ["-m", "pip", "download", "-q", "--no-deps", "--no-binary=packaging", PACKAGING];
    Run::of(sandbox.program(&*PYTHON).args(download)).exits(0);
    let name = PACKAGING.replace("==", "-");
    Run::of(sandbox.program("tar").args(["-xzf", &format!("{name}.tar.gz"), "--strip-components=1"]))
        .exits(0);
    let run = |arguments: &str| Run::of(sandbox.command(arguments).env("TRIBUNAL_PYTHON", &*PYTHON));
    run("init s --oracle packaging").exits(0);
    let tests = "-m pytest -q -n 2 tests/test_version.py tests/test_specifiers.py";
    run(&format!("record s -- {} {tests}", PYTHON.display())).exits(0).says("53635 passed");
    let notes = recorded(&sandbox, "s", "note");
    assert!(notes.len() > 2000 && notes.iter().any(|it| it.contains("tests/test_specifiers.py::")));

    sandbox.copy(sandbox.path("src/packaging"), "port");
    run("check s --python port/__init__.py").exits(0).ends_with(&format!("{} passed, 0 failed", notes.len()));
    sandbox.edit("port/version.py", "\"alpha\": \"a\"", "\"alpha\": \"b\"");
    run("check s --python port/__init__.py").exits(1).says("the candidate is wrong");
}
