//! What a call does besides returning is compared with the live oracle.

use super::{loosen, pair};
use crate::support::Sandbox;

const PRELUDE: &str = "
import functools, os, sys, time, warnings
def bad(offset, base=ValueError, words='bad'):
    error = type('Bad', (base,), {})(words)
    error.offset = offset
    raise error
class Stack:
    def __init__(self): self._items = []
    def __repr__(self): return 'Stack()'
    def own(self): return self._items
    def copy(self): return list(self._items)
class Hiding:
    def __init__(self, items): self._items = items
    items = property(lambda self: self._items)
def showing(items):
    shown = type('Hiding', (), {})()
    shown.items = items
    return shown
@functools.lru_cache
def cached(): print('miss'); warnings.warn('miss')
";

/// A suite whose Nth case gives a list to the Nth pair of expressions, which call it `x`.
fn doing(pairs: &[[&str; 2]]) -> Sandbox {
    let [oracle, port] = [0, 1].map(|side| {
        let branches = Vec::from_iter(pairs.iter().map(|pair| format!("lambda: {}", pair[side])));
        format!("{PRELUDE}\ndef f(n, x): return [{}][n]()", branches.join(", "))
    });
    let calls = Vec::from_iter((0..pairs.len()).map(|index| format!("f({index}, [[1]])")));
    pair(&oracle, &port, &Vec::from_iter(calls.iter().map(String::as_str)))
}

#[test]
fn each_difference_has_its_symptom_and_names_what_accepts_it() {
    let rows = [
        (["bad(1)", "bad(2)"], "the exception's attributes, at .offset", "exception-details"),
        (
            ["bad(1)", "bad(1, Exception)"],
            "the exception's bases: nothing in place of ValueError",
            "exception-details",
        ),
        (["print('a')", "print('A')"], "what is printed, only in letter case", "printed"),
        (["print(1)", "print(1, file=sys.stderr)"], "what is printed: nothing in place of text", "printed"),
        (["2", "os.write(1, b'hi')"], "what is printed: text in place of nothing", "printed"),
        (
            ["warnings.warn('', DeprecationWarning)", "None"],
            "the warnings: nothing in place of DeprecationWarning",
            "warnings",
        ),
        (
            ["list(x)", "x"],
            "what is shared: one that an argument holds in place of a value of its own",
            "sharing",
        ),
        (
            ["[[0]] * 2", "[[0], [0]]"],
            "what is shared, at []: a value of its own in place of one that is in the result twice",
            "sharing",
        ),
    ];
    let sandbox = doing(&rows.map(|row| row.0));
    let run = sandbox.run("check s --json r.json --html r.html").exits(1).says("0 passed, 8 failed");
    run.says("at .offset, in the exception's attributes: 2 in place of 1");
    assert!(sandbox.read("r.html").contains("<code>in the warnings</code>"));
    let report: serde_json::Value = serde_json::from_str(&sandbox.read("r.json")).unwrap();
    for (index, (_, symptom, word)) in rows.iter().enumerate() {
        let detail = &report["suites"][0]["cases"][index]["results"][0]["detail"];
        assert_eq!(detail["symptom"], format!("they differ in {symptom}"), "{detail}");
        assert_eq!(detail["accepted_by"][0], format!("ignore = [\"{word}\"]"));
    }
    sandbox.run("check s --no-oracle").exits(0);
    loosen(&sandbox, "ignore = ['exception-class', 'printed']");
    sandbox.run("check s").exits(1).says("5 passed, 3 failed");
    loosen(&sandbox, "ignore = ['exception-details', 'printed', 'warnings', 'sharing']");
    sandbox.run("check s").exits(0).says("\"sharing\"]; 8 cases passed only through it");
}

#[test]
fn what_no_port_could_repeat_is_no_difference() {
    let same = |code| [code, code];
    let sandbox = doing(&[
        ["bad(1)", "bad(1, UnicodeError, 'other words')"],
        ["print('hi')", "os.write(1, b'hi\\n') and None"],
        ["warnings.warn(__file__)", "[warnings.warn('a'), warnings.warn('b')][0]"],
        ["showing(x)", "Hiding(x)"],
        // The port's cache is full by the second of these, and the oracle's is not.
        ["None", "[sys.modules.__setitem__('sink', 0), quietly(cached)][0]"],
        same("cached()"),
        same("print(object(), showing(x), Stack, f)"),
        same("print(time.time_ns())"),
        same("print(os.getpid())"),
    ]);
    let quietly = "def quietly(call):\n    import contextlib, io\n    \
                   with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(record=True): call()\n";
    sandbox.write("p.py", format!("{quietly}{}", sandbox.read("p.py")));
    sandbox.run("check s -j 1").exits(0);
}

#[test]
fn a_later_step_is_named_and_a_side_that_cannot_tell_is_not_failed() {
    let oracle = format!("{PRELUDE}\ndef f(): print('new'); return Stack()");
    let sandbox =
        pair(&oracle, &oracle.replace("list(self._items)", "self._items"), &["s = f(); s.own(); s.copy()"]);
    let line =
        "in step 3, s.copy(), in what is shared: one that the object holds in place of a value of its own";
    sandbox.run("check s").exits(1).says(line).never_says("step 2");
    sandbox.run("diff s c-1").exits(1).says(line);
    sandbox.feed("diff s --input -", "s = f(); s.own(); s.copy()").exits(1).says(line);
    sandbox.feed("add s new", "f().copy()").exits(0).says("set ignore = [\"sharing\"]");
    sandbox.run("check s --filter new -- echo []").exits(0);
    let worker = "import sys\nfor line in sys.stdin:\n    verb, mark, number, length, _ = line.split(' ', 4)\n    \
                  sys.stdin.read(int(length))\n    part = sys.argv[1]\n    \
                  kind, body = ('observed', f'output effects={len(part)}\\n{part}[]') if verb == 'run' else ('ready/1', '')\n    \
                  print('reply', mark, number, kind, len(body), end=f'\\n{body}end\\n', flush=True)";
    let check = |part| {
        sandbox.write("w.py", worker).run(&format!("check s --filter new --worker -- python3 w.py '{part}'"))
    };
    check(r#"[[0, "printed", null, "new\n"], [0, "of a later version", 1, 2]]"#).exits(0);
    check("[]").exits(1).says("in what is printed");
    check("[1]").exits(1).says("protocol error");
}

#[test]
fn a_part_that_differs_in_an_accepted_way_need_not_be_shared_and_the_others_must() {
    let port = "def f(d, x): return dict(sorted(d.items())), x";
    let sandbox = pair("def f(d, x): return d, x", port, &["f({'z': 1, 'a': 2}, [])"]);
    loosen(&sandbox, "ignore = ['key-order']");
    sandbox.run("check s").exits(0);
    sandbox.edit("p.py", "), x", "), list(x)").run("check s").exits(1).says("at [1], in what is shared");
}

#[test]
fn an_exit_is_an_answer_only_where_the_oracle_exits() {
    let sandbox = doing(&[
        ["sys.exit(2)", "sys.exit(0)"],
        ["sys.exit()", "sys.exit(0)"],
        ["sys.exit('words')", "sys.exit('other words')"],
        ["int('')", "sys.exit(1)"],
    ]);
    loosen(&sandbox, "ignore = ['exception-class']");
    let run = sandbox.run("check s").exits(1).says("2 passed, 2 failed").never_says("to accept");
    run.says("in the exit status: 0 in place of 2")
        .says("symptom = '^candidate: SystemExit$'")
        .says("fault = \"exception\"");
}

#[test]
fn a_list_excuses_one_effect_and_no_other_and_shows_nothing_of_a_hidden_case() {
    let sandbox = pair("def f(n): print(n + 1000)", "def f(n): print(n + 2000)", &["f(1)"]);
    sandbox.feed("add s secret --hidden", "f(77)").exits(0).never_says("1077").never_says("2077");
    let run = sandbox.run("check s --json r.json --html r.html").exits(1).says("2 failed").says("2001");
    for text in [run.text(), sandbox.read("r.json"), sandbox.read("r.html")] {
        assert!(!text.contains("077\\n"), "{text}");
    }
    sandbox.run("check s --record-failures Later").exits(0);
    sandbox.run("check s --no-oracle --record-failures Again").exits(0);
    sandbox.run("check s").exits(0).says("2 known");
    sandbox.edit("p.py", "2000", "3000").run("check s").exits(1).says("2 failed");

    // A rule for the value does not excuse what is printed.
    sandbox.write("s/known-failures/port.toml", "[[rule]]\nsymptom = 'the type'\nreason = 'Later'");
    sandbox.write("p.py", "def f(n): print(n + 1000); return 1").run("check s --filter c-1").exits(0);
    sandbox
        .write("p.py", "def f(n): return 1")
        .run("check s --filter c-1")
        .exits(1)
        .says("ignore = [\"printed\"]");
}

#[test]
fn a_search_reports_each_cause_once_and_nothing_in_a_copy() {
    let oracle = "import functools, time, warnings\n\
                  def a(n: int): warnings.warn('old', FutureWarning); return n\n\
                  def b(text: str): warnings.warn('old', FutureWarning); return text\n\
                  def stamped(n: int): print(time.time_ns()); return n\n\
                  @functools.cache\ndef _load(odd): print('loading')\n\
                  def cached(n: int): _load(n % 2); return n\n";
    let sandbox = Sandbox::new();
    sandbox.write("o.py", oracle).write("p.py", oracle.replace("Future", "User"));
    let run =
        sandbox.run("compare o.py p.py --seed 1 --runs 1000").exits(1).says("2 differ, 1 same, 1 partly");
    assert_eq!(run.text().matches("UserWarning in place of FutureWarning").count(), 1, "{}", run.text());
    run.says("stamped: 250 calls counted for nothing").says("also in").says("--ignore warnings");
    sandbox
        .run("compare o.py p.py --seed 1 --runs 300 --only a --ignore warnings")
        .exits(0)
        .says("[compare]");
}

#[test]
fn ignoring_the_names_of_parameters_holds_for_stored_cases() {
    let oracle = "def f(items, low=0, high=9, *, strict=False): items.append(1); return low, high, strict";
    let port = "def f(xs, a=0, b=8, *, strict=False): xs.append(1); return a, b, strict";
    let sandbox = pair(oracle, port, &["f(high=2, items=[], strict=True)", "f(items=[])"]);
    sandbox.run("check s").exits(1).says("2 failed");
    loosen(&sandbox, "ignore = ['parameter-names']");
    // The port's own default is still compared.
    sandbox.run("check s").exits(1).says("1 passed, 1 failed").says("8 in place of 9");
}
