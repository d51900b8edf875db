//! The table of names that `fuzz` and `compare` share, with its rows for exceptions and constants.

use serde_json::{Value, json};

use crate::support::Sandbox;

/// Each row of the report in `r.json`, as its name and its result.
fn rows(sandbox: &Sandbox) -> Vec<String> {
    let report: Value = serde_json::from_str(&sandbox.read("r.json")).unwrap();
    let row = |row: &Value| format!("{} {}", row["name"].as_str().unwrap(), row["status"].as_str().unwrap());
    report["names"].as_array().unwrap().iter().map(row).collect()
}

#[test]
fn fuzz_gives_each_name_of_a_module_its_own_result() {
    let oracle = "SIZE = 1
def agrees(n: int): return n
def excused(n: int): return [n]
def lacking(n: int): return n
def left_out(n: int): return n
def partly(n: int, then: 'slice | None' = None): return n
def wrong(n: int): return n // 2";
    let port = oracle.replace("[n]", "(n,)").replace("def lacking", "def other").replace("n // 2", "0");
    let sandbox = Sandbox::new();
    sandbox.write("o.py", oracle).write("p.py", port).run("init s --oracle o.py --python p.py").exits(0);
    sandbox.write("s/known-failures/port.toml", "[[rule]]\nreason = 'tuples'\ninput = 'excused'\n");
    let run = sandbox.run("fuzz s --runs 1000 --seed 1 --skip left_out --json r.json --html r.html").exits(1);
    let expected = [
        "SIZE same",
        "agrees same",
        "excused known-to-differ",
        "lacking not-ported",
        "partly partly-compared",
        "wrong differs",
    ];
    assert_eq!(rows(&sandbox), expected, "{}", run.text());
    let run = run.says("the port lacks lacking").says("left open: partly: `then`").says("skipped: left_out");
    run.says("input      wrong(").never_says("input      lacking").never_says("--example");
    let report: Value = serde_json::from_str(&sandbox.read("r.json")).unwrap();
    assert_eq!(report["omissions"]["skipped"], json!(["left_out"]));
    assert!(sandbox.read("r.html").contains("known to differ"));
}

#[test]
fn with_side_effects_only_the_names_of_a_case_are_tried_and_they_are_tried_together() {
    let oracle =
        "def pack(n: int): return [n]\ndef unpack(items: list): return items[0]\ndef unused(n: int): 1 / 0";
    let sandbox = Sandbox::new();
    sandbox.write("o.py", oracle).write("p.py", oracle.replace("items[0]", "items[0] or 1"));
    sandbox.run("init s --oracle o.py --python p.py").exits(0);
    sandbox.add_lines("s", "c", &["unpack(pack(3))"]);
    let run = sandbox.run("fuzz s --runs 600 --seed 1 --side-effects --json r.json").exits(1);
    run.says("no case uses unused");
    assert_eq!(rows(&sandbox)[1..], ["unpack differs", "unused not-tried"]);
}

#[test]
fn a_listed_case_excuses_its_mistake_in_a_module_however_the_arguments_are_given() {
    let sandbox = Sandbox::new();
    sandbox.write("o.py", "SIZE = 1\ndef gone(n: int): return n\ndef up(text: str): return text.upper()");
    sandbox.write("p.py", "SIZE = 2\ndef up(text): return text.replace('ß', 'x').upper()");
    sandbox.run("init s --oracle o.py --python p.py").exits(0);
    sandbox.add_lines("s", "c", &["SIZE", "gone(1)", "up('ß')"]);
    sandbox.run("check s --record-failures later");
    sandbox.run("fuzz s --runs 400 --seed 1 --json r.json").exits(0);
    assert_eq!(rows(&sandbox), ["SIZE known-to-differ", "gone known-to-differ", "up known-to-differ"]);
}

const EXPORTS: &str = "import os, time, typing
from errno import ENOENT
__version__ = VERSION = '1'
Pair, T = tuple[int, int], typing.TypeVar('T')
HERE, STARTED, cache = os.path.dirname(__file__), time.time_ns(), {}
AGREES, LACKING, WRONG = (1, 'a'), 2, {'k': 0.0}
for index in range(3): pass
class Missing(ValueError): pass
class Ported(ValueError): pass
def f(n: int): return n
";

fn with_exports(more: &str) -> Sandbox {
    let port = "import time
__version__ = VERSION = HERE = ENOENT = index = cache = Pair = None
AGREES, WRONG, STARTED = (1, 'a'), {'k': -0.0}, time.time_ns()
class Ported(ValueError): pass
def f(n): return n";
    let sandbox = Sandbox::new();
    sandbox.write("o.py", format!("{EXPORTS}{more}")).write("p.py", port);
    sandbox
}

#[test]
fn a_modules_own_exceptions_and_constants_are_compared_and_saved() {
    let sandbox = with_exports("");
    let run = sandbox.run("compare o.py p.py --runs 1 --skip f --json r.json --save s").exits(1);
    assert_eq!(rows(&sandbox), ["AGREES same", "Missing not-ported", "Ported same", "WRONG differs"]);
    run.says("the constants LACKING\n").says("from run to run: STARTED\n");
    let saved = sandbox.read("s/cases/published/compare.json");
    assert!(["AGREES", "Missing", "Ported", "WRONG"].iter().all(|name| saved.contains(name)), "{saved}");
}

#[test]
fn a_listed_constant_is_required_and_an_ignored_exception_is_not() {
    let sandbox = with_exports("__all__ = ['LACKING', 'Missing', 'Pair', 'T', 'WRONG', '__version__']");
    sandbox.run("compare o.py p.py --runs 1 --skip WRONG --ignore exception-class --json r.json").exits(1);
    assert_eq!(rows(&sandbox), ["LACKING not-ported"]);
}
