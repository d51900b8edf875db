//! Searches of calls: their types, their steps, and what equal functions must never lead to.

use super::fields;
use crate::support::{Run, Sandbox};

/// A suite `s` of calls on `name` in two files, with these cases.
fn pair(name: &str, oracle: &str, port: &str, calls: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("o.py", oracle).write("p.py", port);
    sandbox.run(&format!("init s --oracle o.py:{name} --io values --python p.py:{name}")).exits(0);
    if !calls.is_empty() {
        sandbox.add_lines("s", "c", calls);
    }
    sandbox
}

/// The input of each finding, without its size.
fn inputs(run: &Run) -> Vec<&str> {
    fields(run, "input").into_iter().map(|line| line.rsplit_once("  (").unwrap().0).collect()
}

#[test]
fn hints_are_enough_to_start_and_each_integer_is_shrunk() {
    let oracle = "def f(a: int, b: int, c: int, d: int): return a * 1000 + b + c + d";
    let port = "def f(a, b, c, d): return min(a * 1000 + b + c + d, 4001)";
    let run = pair("f", oracle, port, &[]).run("fuzz s --runs 3000 --seed 1 --first").exits(1);
    let numbers =
        inputs(&run)[0].split(|c: char| !c.is_ascii_digit()).filter_map(|it| it.parse::<u32>().ok());
    assert!(numbers.sum::<u32>() <= 6, "{}", run.stdout);
}

#[test]
fn without_hints_or_cases_the_types_are_learned_and_no_other_is_compared() {
    let oracle = "def f(words, n): return ' '.join(words[:n + 1]).upper()";
    let strict =
        "def f(words, n):\n    assert isinstance(n, int)\n    return ' '.join(words[:n + 1]).upper()";
    pair("f", oracle, strict, &[]).run("fuzz s --runs 2000 --seed 1").exits(0);
    let wrong = "def f(words, n): return ' '.join(words[:max(n, 0) + 1]).upper()";
    pair("f", oracle, wrong, &[]).run("fuzz s --runs 2000 --seed 1 --first").exits(1).says(", -1)");
}

#[test]
fn a_stub_gives_the_types() {
    let sandbox =
        pair("f", "def f(x): return repr(x)", "def f(x): return repr(x).replace('-0.0', '0.0')", &[]);
    sandbox.write("o.pyi", "def f(x: dict[str, float]) -> str: ...");
    sandbox.run("fuzz s --runs 3000 --seed 1 --first").exits(1).says(": -0.0})");
}

#[test]
fn steps_are_added_and_reuse_earlier_arguments() {
    let oracle = "class Bag:
    def __init__(self): self.items = []
    def add(self, item: str): self.items.append(item)
    def drop(self, item: str):
        if item in self.items: self.items.remove(item)
    def size(self): return len(self.items)";
    let port =
        oracle.replace("self.items.remove(item)", "self.items[:] = [it for it in self.items if it != item]");
    let run = pair("Bag", oracle, &port, &["b = Bag(); b.add('x'); b.size()"])
        .run("fuzz s --runs 20000 --seed 1 --first")
        .exits(1);
    let calls = inputs(&run)[0];
    assert_eq!((calls.matches(".add(").count(), calls.matches(".drop(").count()), (2, 1), "{calls}");
}

#[test]
fn what_the_oracle_compares_with_is_put_in_the_input() {
    let oracle = "def f(name: str, n: int):
    if name.startswith('zq' + 'x-') and name.endswith('.' + 'yw') and n - 17 == 31337 * 3: return 1
    return 0";
    let run = pair("f", oracle, "def f(name, n): return 0", &["f('a', 1)"])
        .run("fuzz s --runs 50000 --seed 1 --first");
    assert_eq!(inputs(&run), ["f('zqx-.yw', 94028)"], "{}", run.text());
}

#[test]
fn strings_are_drawn_from_the_oracles_patterns() {
    let oracle = "import re\nP = re.compile(r'[A-F]{3}-\\d{4}(?::(?:up|down))+')\ndef f(t: str): return bool(P.fullmatch(t))";
    pair("f", oracle, "def f(t): return False", &["f('a')"])
        .run("fuzz s --runs 2000 --seed 1 --first")
        .exits(1);
}

#[test]
#[ignore = "a load test: its inputs use up time and memory"]
fn equal_functions_have_no_finding_whatever_an_input_costs() {
    for body in [
        "return float(text) * n",
        "return f(text, n - 1) if n > 0 else 0",
        "return len(text * n)",
        "return sum(1 for _ in range(n))",
        "return object() if n < 0 else n",
    ] {
        let source = format!("def f(text: str, n: int): {body}");
        let sandbox = pair("f", &source, &source, &["f('1.5', 2)"]);
        sandbox.run("fuzz s --runs 1500 --seed 1").exits(0).says(": 0 findings");
    }
}

#[test]
fn a_crash_is_reported_though_the_oracle_runs_out_of_stack() {
    let oracle = "def f(n: int): return f(n - 1) if n > 0 else 0";
    let port = "import os\ndef f(n): return os.abort() if n > 5000 else 0";
    pair("f", oracle, port, &["f(2)"]).run("fuzz s --runs 3000 --seed 1 --first").exits(1).says("<crash>");
}

#[test]
fn a_search_in_which_no_call_returns_is_an_error() {
    let source = "def f(text: str): raise ValueError";
    pair("f", source, source, &[]).run("fuzz s --runs 200 --seed 1").exits(2).says("ever returned");
}

#[test]
fn a_generator_adds_what_no_search_would_guess() {
    let oracle =
        "import hashlib\ndef f(text: str, sum: str): return hashlib.md5(text.encode()).hexdigest() == sum";
    let sandbox = pair("f", oracle, "def f(text, sum): return False", &["f('a', 'b')"]);
    let fuzz = "fuzz s --runs 100 --seed 1 --first";
    sandbox.write("s/suite.toml", sandbox.read("s/suite.toml") + "[fuzz]\ngenerator = 'gen.py:make'\n");
    let make = "import hashlib\ndef make(rng):\n    text = str(rng.random())\n    return ";
    sandbox.write("s/gen.py", format!("{make}text, hashlib.md5(text.encode()).hexdigest()"));
    sandbox.run(fuzz).exits(1).says("candidate  False");
    sandbox.write("s/gen.py", format!("{make}3")).run(fuzz).exits(2).says("the `generator` under [fuzz]");
}

#[test]
fn a_clean_result_says_how_much_of_the_oracle_it_reached() {
    let source = "import zlib\ndef f(n: int):\n    if zlib.crc32(b'%d' % n) < 0: return 1\n    return 2";
    let sandbox = pair("f", source, source, &["f(1)"]);
    let run = sandbox.run("fuzz s --runs 300 --seed 1 --json r.json --html r.html").exits(0);
    run.says("300 inputs compared, reaching 2 of the oracle's 3 branches (66%)");
    let report: serde_json::Value = serde_json::from_str(&sandbox.read("r.json")).unwrap();
    assert_eq!(report["tally"]["branches"], serde_json::json!({"reached": 2, "total": 3}));
    assert!(sandbox.read("r.html").contains("300 inputs compared"));
}

/// A suite `s` of two whole modules, with one case.
fn modules(oracle: &str, port: &str, call: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("o.py", oracle).write("p.py", port);
    sandbox.run("init s --oracle o.py --python p.py").exits(0);
    sandbox.feed("add s c", call).exits(0);
    sandbox
}

#[test]
fn a_modules_other_functions_are_called_but_change_nothing_outside() {
    let oracle = "import os, subprocess
def used(n: int): return n
def other(n: int): return n // 2
def write(n: int): open('../written', 'w')
def wipe(n: int):
    try: os.remove('../kept')
    except BaseException: return 0
def start(n: int): subprocess.run(['touch', '../written'])";
    let sandbox = modules(oracle, &oracle.replace("n // 2", "int(n / 2)"), "used(1)");
    let run = sandbox.write("kept", "").run("fuzz s --runs 3000 --seed 1").exits(1);
    assert_eq!(inputs(&run)[0], "other(-1)");
    assert!(sandbox.path("kept").exists() && !sandbox.path("written").exists());
}

#[test]
#[ignore = "a load test: it confirms hundreds of inputs in fresh processes"]
fn state_that_both_modules_keep_is_no_finding() {
    let source = "suffix = ''
def choose(n: int):
    global suffix
    if n % 50 == 7: suffix = str(n)
def show(n: int): return f'{n}{suffix}'";
    modules(source, source, "show(1)").run("fuzz s --runs 1000 --seed 1").exits(0).says(": 0 findings");
}

#[test]
fn a_type_error_is_compared_where_the_types_are_declared() {
    let oracle = "def g(x): return x\ndef f(n: int):\n    if n < 0: raise TypeError\n    return n";
    let sandbox = modules(oracle, "def g(x): return x\ndef f(n): return n", "f(1)");
    assert_eq!(inputs(&sandbox.run("fuzz s --runs 1000 --seed 1").exits(1)), ["f(-1)"]);
}

#[test]
fn an_input_that_is_slow_only_with_probes_is_still_compared() {
    let oracle =
        "def f(n: int):\n    for step in range(400_000 * (n < 0)):\n        if step < 0: break\n    return n";
    pair("f", oracle, "def f(n): return abs(n)", &["f(1)"])
        .run("fuzz s --runs 200 --seed 1 --first")
        .exits(1);
}

#[test]
fn the_name_of_an_attribute_that_is_assigned_to_is_never_edited() {
    let sandbox = Sandbox::new();
    let oracle = "class Box:\n    def __init__(self): self.size = 'size'\n    def is_big(self): return self.size == 'big'\n";
    sandbox.write("o.py", oracle).write("p.py", oracle.replace("Box:", "Box:\n    __slots__ = 'size',"));
    sandbox.run("init s --oracle o.py --python p.py").exits(0);
    sandbox.add_lines("s", "c", &["b = Box(); b.size = 'size'; b.is_big()"]);
    sandbox.run("fuzz s --runs 1500 --seed 1 --skip Box.__reduce__").exits(0);
}
