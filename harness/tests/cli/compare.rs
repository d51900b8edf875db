//! `tribunal compare`, on small modules and on published ports.

use crate::published::PYTHON;
use crate::support::with_short_timeout;
use crate::support::{Run, Sandbox, python};

const ORIGINAL: &str = r#"from os.path import join

def double(number: int) -> int:
    return number * 2

def trim(text: str) -> str:
    return text.strip()

def _private(text: str) -> str:
    return text
"#;

fn compare(original: &str, port: &str, flags: &str) -> (Sandbox, Run) {
    let sandbox = Sandbox::new();
    let run = sandbox
        .write("original.py", original)
        .write("port.py", port)
        .run(&format!("compare original.py port.py --seed 1 --runs 1200 {flags}"));
    (sandbox, run)
}

/// The words in a name's row, after the name.
#[track_caller]
fn row(run: &Run, name: &str) -> String {
    let row = run.stdout.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix("  "));
    Vec::from_iter(row.unwrap_or_else(|| panic!("{name} has no row in:\n{}", run.text())).split_whitespace())
        .join(" ")
}

#[track_caller]
fn assert_rows(run: &Run, rows: &[(&str, &str)]) {
    rows.iter()
        .for_each(|(name, status)| assert!(row(run, name).starts_with(status), "{name}:\n{}", run.text()));
}

#[test]
fn a_copy_is_the_same_and_leaves_no_file() {
    let (sandbox, run) = compare(ORIGINAL, ORIGINAL, "");
    let run = run.exits(0).never_says("_private").never_says("join");
    assert_rows(&run, &[("double", "same"), ("trim", "same")]);
    assert_eq!(sandbox.snapshot("").len(), 2);
}

#[test]
fn a_difference_is_shown_as_a_call_and_a_missing_name_is_a_finding() {
    let run = compare(ORIGINAL, &ORIGINAL.replace("strip()", "strip(' ')"), "").1.exits(1).says("trim('");
    assert_rows(&run, &[("double", "same"), ("trim", "differs")]);
    let run = compare(ORIGINAL, &ORIGINAL.replace("def trim", "def cut"), "").1.exits(1);
    assert_rows(&run, &[("double", "same"), ("trim", "not ported")]);
}

const SHAPES: &str = r#"from dataclasses import dataclass

class Arrow:
    def __init__(self, size: int): self._size = size
    def __repr__(self): return f"{type(self).__name__}({self._size})"
    def turned(self): return type(self)(-self._size)

@dataclass
class Square:
    side: int
    area: int = 0
    def __post_init__(self): self.area = self.side * self.side

def arrow(size: int): return Arrow(size)
def square(side: int): return Square(side)
def zoomed(size: int): return Arrow(size * 2)
"#;

#[test]
fn a_mistake_of_a_class_is_shown_once_and_after_the_wrong_values() {
    let port = SHAPES
        .replace("{type(self).__name__}({self._size})", "<Arrow {self._size}>")
        .replace("self.side * self.side", "None")
        .replace("size * 2", "abs(size) * 2");
    let run = compare(SHAPES, &port, "--full").1.exits(1).says("also in");
    assert_rows(&run, &["Arrow", "Square", "arrow", "square", "zoomed"].map(|name| (name, "differs")));
    let calls = Vec::from_iter(run.stdout.lines().filter_map(|line| line.strip_prefix(">>> ")));
    assert!(
        matches!(calls[..], [field, "zoomed(-1)", "arrow(0)"] if field.contains("Square(0)")),
        "{}",
        run.text()
    );
}

#[test]
fn a_step_that_only_one_side_refuses_is_not_shown_again_with_what_follows() {
    let original = r#"class Log:
    def __init__(self): self._count = 0
    def count(self): return self._count
    def add(self, level: int, text: str):
        if level < 0: raise ValueError
        self._count += 1
"#;
    let run = compare(original, &original.replace("level < 0", "False"), "--full").1.exits(1);
    assert_eq!(run.stdout.matches(">>> ").count(), 1, "{}", run.text());
}

#[test]
fn a_renamed_class_can_be_accepted_in_the_search_and_in_the_saved_suite() {
    let port = SHAPES.replace("Arrow", "FastArrow") + "Arrow = FastArrow\n";
    let flags = "--ignore class-name --skip Square --skip square --save suite --example repr(Arrow(1))";
    let (sandbox, run) = compare(SHAPES, &port, flags);
    assert_rows(&run, &[("Arrow", "same"), ("arrow", "same")]);
    sandbox.run("check suite").exits(0);
}

#[test]
fn a_crash_or_a_hang_costs_the_other_names_nothing() {
    with_short_timeout(|timeout| {
        for mishap in ["__import__('os').abort()", "__import__('time').sleep(600)"] {
            let port = ORIGINAL.replace("number * 2", mishap).replace("strip()", "strip(' ')");
            assert_rows(
                &compare(ORIGINAL, &port, &format!("--timeout {timeout}")).1.exits(1),
                &[("double", "crashes"), ("trim", "differs")],
            );
        }
    });
}

const PICKY: &str = r#"import hashlib
def unlock(key):
    """{}"""
    if hashlib.md5(key.encode()).hexdigest()[:8] != "900150" + "98":
        raise TypeError("wrong key")
    return 1
"#;

#[test]
fn a_name_with_no_valid_call_is_never_the_same() {
    let port = PICKY.replace("return 1", "return 2");
    let run = compare(&PICKY.replace("900150", "c0ffee"), &port.replace("900150", "c0ffee"), "").1.exits(2);
    assert_rows(&run, &[("unlock", "no valid call found")]);
}

#[test]
fn an_example_a_doctest_or_a_test_command_gives_the_valid_call() {
    // No search can guess the key, which is only known by its digest.
    let original = PICKY.replace("\"900150\" + \"98\"", "\"9e107d9d\"");
    let call = "unlock('The quick brown fox jumps over the lazy dog')";
    let (sandbox, port) = (Sandbox::new(), original.replace("return 1", "return 2"));
    sandbox
        .write("port.py", port)
        .write("original.py", &original)
        .write("use.py", format!("from original import *\n{call}\n"));
    let compare = || sandbox.command("compare original.py port.py --runs 50");
    Run::of(compare().args(["--example", call])).exits(1).says(call);
    Run::of(compare().arg("--").arg(python()).arg("use.py")).exits(1).says(call);
    sandbox.write("original.py", original.replace("{}", &format!("\n    >>> {call}\n    1\n    ")));
    Run::of(&mut compare()).exits(1).says(call);
}

#[test]
fn a_port_that_calls_the_original_is_never_the_same() {
    let run = compare(ORIGINAL, "from original import double, trim", "").1.exits(2);
    assert!(!run.stdout.contains("  same"), "{}", run.text());
}

#[test]
fn made_up_arguments_write_no_file_here() {
    let original = "def save(name: str):\n    open('made-up', 'w').write(name)\n";
    let (sandbox, _) = compare(original, original, "");
    assert_eq!(sandbox.snapshot("").len(), 2);
    sandbox.run("compare original.py:save port.py:save --runs 600").exits(0);
    assert_eq!(sandbox.snapshot("").len(), 2);
}

#[test]
fn an_example_with_a_side_effect_is_compared_and_stopped_calls_are_never_the_same() {
    let original = "def save(name: str):\n    if name:\n        open(__file__ + '.log', 'w').close()\n    return len(name)\n";
    let port = original.replace("len(name)", "2 * len(name)");
    assert_rows(&compare(original, &port, "--example \"save('a')\"").1.exits(1), &[("save", "differs")]);
    let run = compare(original, &port, "").1.exits(2).says("stopped before a side effect");
    assert_rows(&run, &[("save", "partly compared")]);
}

#[test]
fn a_class_is_not_the_same_while_a_method_has_never_returned() {
    let original = "class Box:\n    def size(self):\n        return 1\n    def open(self, key):\n        raise KeyError\n";
    let run = compare(original, original, "")
        .1
        .exits(2)
        .says("Box: `open` was never used in a way that the oracle accepts");
    assert_rows(&run, &[("Box", "partly compared")]);
}

#[test]
fn a_name_is_the_modules_own_whatever_home_it_claims() {
    let more = "import functools\nhalf = functools.partial(int.__rfloordiv__, 2)\ntrim.__module__ = 'json'\n";
    let run = compare(&format!("{ORIGINAL}{more}"), "", "--skip double")
        .1
        .exits(1)
        .says("skipped: double\n2 names");
    assert_rows(&run, &[("half", "not ported"), ("trim", "not ported")]);
}

#[test]
fn an_address_or_a_closed_stdin_is_no_difference() {
    let original = "import sys\nclass Box:\n    def drain(self):\n        with sys.stdin:\n            return sys.stdin.read()\n";
    compare(original, original, "--example 'repr(Box())' --example 'Box().drain()'").1.exits(0);
}

#[test]
fn a_skip_that_names_nothing_or_everything_is_refused() {
    compare(ORIGINAL, ORIGINAL, "--skip mistyped").1.exits(2).says("no `mistyped` to choose or skip");
    compare(ORIGINAL, ORIGINAL, "--skip double,trim").1.exits(2).says("leaves nothing to compare");
}

#[test]
fn a_private_function_can_be_named() {
    let sandbox = Sandbox::new();
    sandbox.write("original.py", ORIGINAL).write("port.py", "def _private(text): return text.lower()");
    sandbox
        .run("compare original.py:_private port.py:_private --seed 1 --runs 600")
        .exits(1)
        .says(">>> private('");
}

#[test]
fn a_difference_outlasts_a_later_call_of_the_original() {
    let port = "import original\ndef double(number):\n    return original.double(number) if number == 77777 else 0\n";
    let original = "def double(number: int):\n    return 1 if number == 77777 else 2 * number\n";
    assert_rows(&compare(original, port, "--example double(1)").1.exits(1), &[("double", "differs")]);
}

#[test]
fn a_saved_suite_fails_until_the_port_is_mended() {
    let (sandbox, run) = compare(ORIGINAL, &ORIGINAL.replace("strip()", "strip(' ')"), "--save kept");
    run.exits(1);
    sandbox.run("check kept").exits(1).says("trim('");
    sandbox.write("port.py", ORIGINAL).run("check kept").exits(0);
    sandbox.run("compare original.py port.py --save kept").exits(2).says("kept");
}

#[test]
fn what_cannot_be_imported_is_named() {
    let sandbox = Sandbox::new();
    sandbox.run("compare no_such_module json").exits(2).says("no_such_module");
    sandbox.run("compare shlex no_such_port").exits(2).says("no_such_port");
    sandbox.run("compare shlex:no_such_name shlex:split").exits(2).says("no_such_name");
}

fn published(arguments: &str) -> Run {
    Run::of(Sandbox::new().command(&format!("compare {arguments}")).env("TRIBUNAL_PYTHON", &*PYTHON))
}

#[test]
#[ignore = "installs packages with pip"]
fn jellyfish_in_rust_differs_from_its_python() {
    let run = published("jellyfish._jellyfish jellyfish._rustyfish").exits(1);
    assert_rows(&run, &[("metaphone", "differs"), ("jaro_winkler_similarity", "differs")]);
}

#[test]
#[ignore = "installs packages with pip"]
fn cydifflib_crashes_in_find_longest_match() {
    let run =
        published("difflib:SequenceMatcher cydifflib:SequenceMatcher").exits(1).says(".find_longest_match(");
    assert_rows(&run, &[("SequenceMatcher", "crashes")]);
}

#[test]
#[ignore = "a load test: it searches two whole modules"]
fn a_standard_module_and_its_copy_do_not_differ() {
    for name in ["textwrap", "graphlib"] {
        let sandbox = Sandbox::new();
        let copy = format!("import {name}, shutil; shutil.copy({name}.__file__, 'port.py')");
        Run::of(sandbox.program(python()).args(["-c", &copy])).exits(0);
        sandbox.run(&format!("compare {name} port.py --seed 1 --runs 6000")).exits(0);
    }
}

#[test]
fn the_names_share_the_runs_and_a_seed_repeats_the_result() {
    let port = ORIGINAL.replace("strip()", "strip(' ')");
    let [one, other] = ["-j 1", "-j 3"].map(|jobs| compare(ORIGINAL, &port, jobs).1.exits(1));
    assert_eq!(one.stdout, other.stdout);
    assert_rows(&one, &[("double", "same 600"), ("trim", "differs 600")]);
}

#[test]
fn first_ends_the_run_at_one_difference() {
    let port = ORIGINAL.replace("number * 2", "0").replace("strip()", "upper()");
    let run = compare(ORIGINAL, &port, "--first").1.exits(1);
    assert_rows(&run, &[("double", "differs"), ("trim", "not tried")]);
}

#[test]
fn a_few_inputs_are_not_enough_to_be_the_same() {
    let sandbox = Sandbox::new();
    sandbox.write("original.py", ORIGINAL).write("port.py", ORIGINAL);
    let run = sandbox.run("compare original.py port.py --runs 20 --seed 7").exits(2).says("give more --runs");
    assert_rows(&run.says("--seed 7"), &[("double", "partly compared"), ("trim", "partly compared")]);
}

#[test]
fn each_side_is_loaded_only_a_few_times() {
    let counted = |side: &str| format!("open(__file__ + '.loads', 'a').write('{side}')\n{ORIGINAL}");
    let (sandbox, run) = compare(&counted("o"), &counted("p"), "--side-effects --skip trim");
    run.exits(0);
    let loads = ["original", "port"].map(|name| sandbox.read(&format!("{name}.py.loads")).len());
    assert!(loads[0] <= 6 && loads[1] <= 2, "{loads:?}");
}

#[test]
#[ignore = "a load test: it waits for slow imports"]
fn slow_imports_keep_to_the_time_and_are_named() {
    let slow = |source: &str| format!("import time\ntime.sleep(3)\n{source}");
    let (sandbox, start) = (Sandbox::new(), std::time::Instant::now());
    sandbox.write("original.py", slow(ORIGINAL)).write("port.py", slow(&ORIGINAL.replace("* 2", "* 3")));
    sandbox.run("compare original.py port.py --time 2s").exits(1).says("still loading the oracle");
    // Two loads, the time and the overtime, and as much again for a busy machine.
    assert!(start.elapsed().as_secs() < 2 * (6 + 2 + 8));
}

#[test]
fn saving_that_was_cut_short_is_finished_by_the_same_command() {
    let sandbox = Sandbox::new();
    sandbox.write("original.py", ORIGINAL).write("port.py", ORIGINAL).write("other.py", ORIGINAL);
    sandbox.run("init kept --oracle original.py --python port.py").exits(0);
    sandbox.run("compare original.py other.py --save kept").exits(2).says("is a suite already");
    sandbox.run("compare original.py port.py --save port.py").exits(2).says("port.py is a file");
    sandbox
        .run("compare original.py port.py --runs 500 --skip trim --save kept")
        .exits(0)
        .says("saved a suite");
}
