//! Which cases are collected, and which reach the candidate.

use serde_json::json;

use crate::environment::{SHARED, counts, pytest};
use crate::support::{Run, Sandbox};

/// It notes its process and each input in the file `calls`, and is wrong on the input `wrong`.
const PORT: &str = "import os
def same(text):
    with open('../calls', 'a') as calls: calls.write(f'{os.getpid()} {text}\\n')
    return text.replace('wrong', 'other')
";

/// A suite in `s/`, in which each case's input is its name.
fn suite(names: &[impl AsRef<str>]) -> Sandbox {
    let sandbox = Sandbox::new();
    let cases =
        Vec::from_iter(names.iter().map(|name| json!({"name": name.as_ref(), "input": name.as_ref()})));
    let settings =
        "io = 'text'\n[oracle]\npython = 'oracle.py:same'\n[candidates.port]\npython = 'port.py:same'\n";
    sandbox.write("s/suite.toml", settings).write("s/port.py", PORT);
    sandbox.write("s/oracle.py", "def same(text): return text");
    sandbox.write("s/cases/published/m.json", json!({"cases": cases}).to_string()).run("freeze s").exits(0);
    sandbox.write("calls", "");
    sandbox
}

fn numbers(count: usize) -> Vec<String> {
    (0..count).map(|number| format!("{number:04}")).collect()
}

/// The inputs that the candidate was given since the last look, sorted.
fn take_calls(sandbox: &Sandbox) -> Vec<String> {
    let calls = sandbox.read("calls");
    sandbox.write("calls", "");
    let mut inputs = Vec::from_iter(calls.lines().map(|line| line.split_once(' ').unwrap().1.to_owned()));
    inputs.sort();
    inputs
}

#[test]
#[ignore = "needs maturin, uv, the package index and a long build"]
fn each_node_id_runs_its_own_case_and_no_other() {
    let names = [
        "a",
        "a[1]",
        "a*",
        "?",
        "{a,b}",
        "m::a",
        ":a:",
        "a:::b",
        "two words",
        "ねじ é",
        "-x",
        r"a\x5b1]",
        "lock",
    ];
    let sandbox = suite(&names);
    let collected = pytest(&sandbox, "--collect-only -q").exits(0).stdout;
    let ids = Vec::from_iter(collected.lines().take_while(|line| !line.is_empty()));
    assert_eq!((ids.len(), ids[0]), (names.len() + 1, "s/suite.toml::published::m::a"));
    assert_eq!(take_calls(&sandbox), [""; 0]);
    for (id, name) in ids.iter().zip(names) {
        counts(Run::of(SHARED.command(&sandbox, "pytest").arg(id)).exits(0), "1 passed");
        assert_eq!(take_calls(&sandbox), [name]);
    }
    pytest(&sandbox, "s/suite.toml::published::m::absent").exits(4);
}

#[test]
#[ignore = "needs maturin, uv, the package index and a long build"]
fn only_what_pytest_selects_is_run() {
    let sandbox = suite(&["first", "wrong", "x[1]", "skipped"]);
    counts(pytest(&sandbox, "-k 's::published::m::x[1] or first'").exits(0), "2 passed, 3 deselected");
    assert_eq!(take_calls(&sandbox), ["first", "x[1]"]);
    let hook = "def pytest_itemcollected(item):\n    if item.name == 'skipped': item.add_marker('skip')";
    sandbox.write("conftest.py", hook);
    counts(pytest(&sandbox, "").exits(1), "1 failed, 3 passed, 1 skipped");
    assert!(!take_calls(&sandbox).contains(&"skipped".to_owned()));
    counts(pytest(&sandbox, "--lf").exits(1), "1 failed, 4 deselected");
    assert!(take_calls(&sandbox).iter().all(|input| input == "wrong"));
}

#[test]
#[ignore = "needs maturin, uv, the package index and a long build"]
fn the_first_failure_stops_the_run_early() {
    let mut names = numbers(3000);
    names[20] = "wrong".to_owned();
    let sandbox = suite(&names);
    counts(pytest(&sandbox, "-x").exits(1), "1 failed, 20 passed");
    let calls = take_calls(&sandbox).len();
    assert!((21..500).contains(&calls), "{calls}");
}

#[test]
#[ignore = "needs maturin, uv, the package index and a long build"]
fn a_run_that_stops_early_does_not_wait_for_the_next_batch() {
    let mut names = numbers(3000);
    names[0] = "wrong".to_owned();
    let sandbox = suite(&names);
    // Each case beyond the first batch would take until its deadline.
    let first_batch = "max(8, os.cpu_count())";
    let hang =
        format!("    if text != 'wrong' and int(text) >= {first_batch}: __import__('time').sleep(600)\n");
    sandbox.edit("s/port.py", "    return", &(hang + "    return"));
    let start = std::time::Instant::now();
    counts(pytest(&sandbox, "-x").exits(1), "1 failed");
    assert!(start.elapsed().as_secs() < 10, "{:?}", start.elapsed());
}

#[test]
#[ignore = "needs maturin, uv, the package index and a long build"]
fn each_result_goes_to_its_own_test_in_any_order() {
    let mut names = numbers(200);
    names[150] = "wrong".to_owned();
    let sandbox = suite(&names);
    sandbox.copy(sandbox.path("s"), "t").edit("t/port.py", "'wrong'", "'0007'");
    let hook = "import random\ndef pytest_collection_modifyitems(items): random.Random(1).shuffle(items)";
    sandbox.write("conftest.py", hook);
    for flags in ["", "-n 2"] {
        let run = counts(pytest(&sandbox, flags).exits(1), "2 failed, 400 passed");
        run.says("FAILED s/suite.toml::published::m::wrong").says("FAILED t/suite.toml::published::m::0007");
    }
}

#[test]
#[ignore = "needs maturin, uv, the package index and a long build"]
fn each_case_runs_once_in_workers_that_last() {
    // Together these ids are longer than one argument may be.
    let names = Vec::from_iter(numbers(600).iter().map(|number| number.repeat(100)));
    let sandbox = suite(&names);
    for flags in ["", "-n 2", "-n 2 --dist worksteal"] {
        counts(pytest(&sandbox, flags).exits(0), "601 passed");
        let calls = sandbox.read("calls");
        let processes: std::collections::HashSet<_> =
            calls.lines().map(|line| line.split(' ').next()).collect();
        assert!(processes.len() <= std::thread::available_parallelism().unwrap().get().max(2));
        assert_eq!(take_calls(&sandbox), names);
    }
}

#[test]
#[ignore = "needs maturin, uv, the package index and a long build"]
fn suites_run_among_other_tests_and_from_any_folder() {
    let sandbox = Sandbox::shout();
    sandbox.copy(sandbox.path("shout"), "-copy").copy(sandbox.path("-copy"), "shout/shout");
    sandbox.edit("shout/shout/port.py", "2 if", "3 if");
    sandbox.write(
        "a_test.py",
        "import os\ndef test_moves(): os.chdir('/'); os.environ['TRIBUNAL_PYTHON'] = 'absent'",
    );
    let run = counts(pytest(&sandbox, "").exits(1), "1 failed, 15 passed");
    run.says("FAILED shout/shout/suite.toml::published::basics::doubled");
    counts(
        Run::of(SHARED.command(&sandbox, "pytest").current_dir(sandbox.path("-copy"))).exits(0),
        "5 passed",
    );
    counts(pytest(&sandbox, "-p no:tribunal").exits(0), "1 passed");
}
