//! What a candidate may and may not run of the oracle.

use tribunal_bridge::{Deadlines, PythonFunction, PythonTarget, Role};

use crate::{Project, ask, call, check, object, steps};

const SHAPES: &str = "
import collections, dataclasses
class Bad(Exception):
    def __init__(self): pass
Pair = collections.namedtuple('Pair', 'x y')
class Result:
    def __init__(self, n): self.n = n
class _Base:
    def size(self): return 1
class Box(_Base): pass
def helper(n): return n + 1
def f(n): return Result(helper(n))
";
const RAN: &str = "ran the oracle";

/// What a candidate with this source answers. It is guarded against `o.py`, or the part of it that is named.
fn guarded(source: &str, name: &str, request: &str) -> String {
    let project = Project::new(&[("o.py", SHAPES), ("p.py", source)]);
    ask(
        &*project.candidate(&format!("p.py{name}"), &format!("o.py{name}")).workers(Deadlines::default()),
        request,
    )
}

#[test]
fn a_candidate_may_not_run_what_the_request_names() {
    let (f, new_box) = (call("f", "1"), call("Box", ""));
    let size = format!(r#"{{"call":"size","on":{{"$operation":{new_box}}},"args":[]}}"#);
    for (source, request) in [
        ("from o import *", &f),
        ("import o\ndef f(n): return o.f(n)", &f),
        ("def f(n):\n    import o\n    try: return o.f(n)\n    except BaseException: return 1", &f),
        ("import runpy\ndef f(n): return runpy.run_path('o.py')['f'](n)", &f),
        ("import o\nTABLE = {1: o.f(1)}\ndef f(n): return TABLE[n]", &f),
        ("import o\ndef Result(n): return o.Result(n)", &call("Result", "1")),
        ("import o\nclass Box(o.Box): pass", &new_box),
        ("import o\nclass Box:\n    def size(self): return o.Box().size()", &size),
    ] {
        assert_eq!(guarded(source, "", request), RAN, "{source}");
        let name = ["f", "Result", "Box"].into_iter().find(|it| request.contains(&format!(r#""{it}""#)));
        assert_eq!(guarded(source, &format!(":{}", name.unwrap()), request), RAN, "{source}");
    }
}

#[test]
fn a_candidate_may_share_the_rest() {
    let sharing =
        "from o import Bad, Pair, Result, helper\nZERO = Result(0)\ndef f(n): return Result(helper(1))";
    let result = object("Result", "attributes", r#"[["n",2]]"#);
    assert_eq!(guarded(sharing, "", &call("f", "1")), result);
    assert_eq!(
        guarded(sharing, "", &call("f", &format!(r#"{{"$operation":{}}}"#, call("Pair", "1,2")))),
        result
    );
    assert_eq!(guarded(sharing, "", &call("Bad", "")), object("Bad", "repr", r#""Bad()""#));
    assert_eq!(guarded(sharing, "", &call("helper", "1")), RAN);
    let size = format!(r#"{{"call":"size","on":{{"$operation":{}}},"args":[]}}"#, call("Box", ""));
    for name in ["", ":Box"] {
        assert_eq!(guarded("import o\nclass Box(o._Base): pass", name, &size), "1");
    }
}

#[test]
fn the_guard_knows_submodules_and_native_code() {
    let project = Project::new(&[
        ("old/__init__.py", ""),
        ("old/inner.py", "def f(): return 1\ndef g(): return 2"),
        ("new/__init__.py", ""),
        (
            "new/inner.py",
            "import old.inner\ndef f(): return old.inner.f()\ndef g(): return old.inner.f() + 1",
        ),
        (
            "p.py",
            "import collections, math\ndef gcd(a, b): return math.gcd(a, b)\ndef lcm(a, b): return a * b // gcd(a, b)",
        ),
        (
            "q.py",
            "import collections\nclass A(collections.deque): pass\ndef b(): return collections.deque().count(1)",
        ),
    ]);
    let answer = |target, oracle, request: &str| {
        ask(&*project.candidate(target, oracle).workers(Deadlines::default()), request)
    };
    let inner = |name| format!(r#"{{"call":"{name}","on":{{"$operation":{{"get":"inner"}}}},"args":[]}}"#);
    assert_eq!(answer("new", "old", &inner("f")), RAN);
    assert_eq!(answer("new", "old", &inner("g")), "2");
    let bound = steps(&[r#"{"get":"inner","bind":"m"}"#, r#"{"call":"f","on":{"$variable":"m"},"args":[]}"#]);
    assert_eq!(answer("new", "old", &bound), RAN);
    assert_eq!(answer("p.py", "math", &call("gcd", "4,6")), RAN);
    assert_eq!(answer("p.py", "math", &call("lcm", "4,6")), "12");
    assert_eq!(answer("q.py:A", "collections:deque", &call("deque", "")), RAN);
    assert_eq!(answer("q.py:b", "collections:deque", &call("deque", "")), RAN);
    assert_eq!(answer("_pydecimal:Decimal", "decimal:Decimal", &call("Decimal", "1")), r#"{"$decimal":"1"}"#);
}

#[test]
fn an_oracle_that_was_never_loaded_is_guarded_by_its_file() {
    let project = Project::new(&[("o.py", SHAPES), ("p.py", "import o\ndef f(n): return o.f(n)")]);
    let oracle = "o.py".parse::<PythonTarget>().unwrap().guess(project.0.path());
    let role = Role::Candidate { oracle, may_call_oracle: false };
    check(&PythonFunction { role, ..project.oracle("p.py") }, &[(call("f", "1"), RAN)]);
}

/// What each of the `ports` answers to `f(3)`, when it is guarded against the function `f` of `oracle`.
fn answers_of(oracle: &str, ports: &[&str]) -> Vec<String> {
    let project = Project::new(&[("o.py", oracle)]);
    let candidate = project.candidate("p.py:f", "o.py:f");
    let answer = |port: &&str| {
        std::fs::write(project.0.path().join("p.py"), port).unwrap();
        ask(&*candidate.workers(Deadlines::default()), &call("f", "3"))
    };
    ports.iter().map(answer).collect()
}

#[test]
fn the_oracle_is_noticed_in_any_thread_or_process() {
    let ports = [
        "import concurrent.futures as it\nPOOL = it.ThreadPoolExecutor(1)\nPOOL.submit(int).result()\n\
         def f(n):\n    import o\n    return POOL.submit(o.f, n).result()",
        "import importlib, o\nimportlib.reload(o)\ndef f(n): return o.f(n)",
        "import sys\nsys.setprofile(lambda *_: None)\nimport o\ndef f(n): return o.f(n)",
        "import subprocess, sys\n\
         def f(n): return subprocess.run([sys.executable, '-c', 'import o; o.f(1)']).returncode",
        "import subprocess, sys\ndef f(n): return subprocess.run([sys.executable, 'o.py']).returncode",
        "import os, o\ndef f(n):\n    if not os.fork():\n        try: o.f(n)\n        finally: os._exit(0)\n    \
         return os.wait()[1]",
    ];
    assert_eq!(answers_of("def f(n): return n\nif __name__ == '__main__': f(1)", &ports), [RAN; 6]);
}

#[test]
fn the_helper_that_does_the_work_is_the_oracle_and_a_small_one_is_not() {
    let oracle = "def _check(n):\n    if n < 0: raise ValueError\n    return n\n\
                  def _square(n): return n * n\n\
                  def f(n):\n    _check(n)\n    return _square(n)";
    let ports = [
        "try: from unbuilt import square\nexcept ImportError: from o import _square as square\n\
         def f(n): return square(n)",
        "from o import _check\ndef f(n): return _check(n) ** 2",
    ];
    assert_eq!(answers_of(oracle, &ports), [RAN, "9"]);
    let with_modes = "def _run(n, fast): return n << 1 if fast else n + n\ndef f(n): return _run(n, False)";
    let ports = ["fast=False", "True"].map(|mode| format!("import o\ndef f(n): return o._run(n, {mode})"));
    assert_eq!(answers_of(with_modes, &[&ports[0], &ports[1]]), [RAN, "6"]);
}

#[test]
fn a_native_oracle_is_noticed_with_no_python_between() {
    let port =
        "import functools, math\nf = functools.partial(math.comb, 5)\ndef g(n): return math.perm(5, n)";
    let project = Project::new(&[("p.py", port)]);
    let answer = |target| {
        ask(&*project.candidate(target, "math:comb").workers(Deadlines::default()), &call("comb", "2"))
    };
    assert_eq!([answer("p.py:f"), answer("p.py:g")], [RAN, "20"]);
}

#[test]
fn an_oracle_runs_its_own_code_in_place_of_the_port_or_is_refused() {
    let oracle = "try: from fast import step\nexcept ImportError: step = None\n\
                  def f(n):\n    total = step(n) if step else n + 1\n    return total * 2";
    let files =
        [("o.py", oracle), ("fast.py", "def step(n): return 0"), ("needs.py", "from fast import step as f")];
    let project = Project::new(&files);
    let answer = |target, port: &str| {
        let oracle = PythonFunction { ports: vec![port.parse().unwrap()], ..project.oracle(target) };
        ask(&*oracle.workers(Deadlines::default()), &call("f", "3"))
    };
    assert_eq!(
        [answer("o.py:f", "fast.py"), answer("o.py:f", "fast"), answer("needs.py:f", "fast")],
        ["8", "8", "0"]
    );
    let port = project.candidate("fast.py:step", "o.py:f");
    assert_eq!(ask(&*port.workers(Deadlines::default()), &call("f", "3")), "serves the oracle");
}

#[test]
fn a_port_that_takes_the_oracles_place_in_its_package_is_its_own() {
    let package = "def f(n): return n + n\ntry: from ._fast import f\nexcept ImportError: pass";
    let project = Project::new(&[("lib/__init__.py", package), ("lib/_fast.py", "def f(n): return 2 * n")]);
    let oracle = PythonFunction { ports: vec!["lib._fast".parse().unwrap()], ..project.oracle("lib:f") };
    let role = Role::Candidate { oracle: oracle.describe(Deadlines::default()).ok(), may_call_oracle: false };
    let port = PythonFunction { role, ..project.oracle("lib._fast:f") };
    assert_eq!(ask(&*port.workers(Deadlines::default()), &call("f", "3")), "6");
}
