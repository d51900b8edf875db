//! What stays unconfined, how confinement is lifted, and what is said where it is in the way.

use super::pair;
use crate::support::{Run, Sandbox, python};

const PLAIN: &str = "def f(n: int): return n";
const LOGGING: &str = "def f(n: int):\n    with open('HERE/log', 'a') as log:\n        log.write(f'{n} ')\n    return +n if n < 0 and type(n) is int else n";

fn logged(sandbox: &Sandbox) -> Vec<String> {
    let mut words = Vec::from_iter(sandbox.read("log").split_whitespace().map(str::to_owned));
    words.sort();
    words.dedup();
    words
}

#[test]
fn a_suite_that_needs_its_side_effects_is_told_how_to_have_them() {
    let sandbox = pair(LOGGING, PLAIN, "f(1)");
    for verb in ["fuzz suite --runs 20", "mutate suite --runs 0"] {
        let log = sandbox.path("log").display().to_string();
        sandbox.run(verb).exits(2).says(&log).says("--side-effects").says("side_effects = true");
        assert_eq!(logged(&sandbox), ["1"]);
    }
    sandbox.run("fuzz suite --runs 20 --side-effects").exits(0).says("20 agree");
    assert!(logged(&sandbox).len() > 1);

    let config = sandbox.read("suite/suite.toml") + "\n[fuzz]\nside_effects = true\n";
    sandbox.write("suite/suite.toml", config).run("fuzz suite --runs 20").exits(0).says("20 agree");
    sandbox.run("mutate suite --runs 0").says("killed").never_says("stopped");
    sandbox.write("test.py", "import oracle\noracle.f(-5)");
    sandbox.run(&format!("record suite -- {} test.py", python().display())).exits(0).says("added 1 case");
}

#[test]
fn a_case_with_a_side_effect_is_still_compared_but_given_to_no_mutant() {
    let oracle = LOGGING.replace("    with", "    if n > 0:\n        return n\n    with");
    let sandbox = pair(&oracle, "def f(n): return n or 7", "f(1)");
    sandbox.feed("add suite logs", "f(0)").exits(0);
    sandbox.run("fuzz suite --runs 30 --seed 1").exits(1).says("FAIL suite::published::added::logs");
    sandbox.run("mutate suite --runs 0").says("not given to mutants: 1 case").says("added::logs");
    assert_eq!(logged(&sandbox), ["0"]);
}

#[test]
fn with_side_effects_only_the_names_that_cases_use_are_called() {
    let sandbox =
        pair(&format!("import os\ndef purge(): os.remove('HERE/data.txt')\n{PLAIN}"), PLAIN, "f(1)");
    sandbox.run("init whole --oracle oracle.py --python port.py").exits(0);
    sandbox.feed("add whole first", "f(1)").exits(0);
    sandbox.run("fuzz whole --runs 300 --seed 1").exits(0).says("about to delete");
    sandbox.run("fuzz whole --runs 300 --seed 1 --side-effects").exits(0).says("300 agree");
    assert_eq!(sandbox.read("data.txt"), "precious");
}

#[test]
fn a_program_that_cannot_start_is_told_the_path_and_the_setting() {
    let careless = "open('HERE/state', 'w').close()\n".to_owned() + PLAIN;
    let careful = "try: open('HERE/state', 'w').close()\nexcept OSError: pass\n".to_owned() + PLAIN;
    for port in [careless, careful] {
        let sandbox = pair(PLAIN, &port, "f(1)");
        let run = sandbox.run("fuzz suite --runs 5").exits(2).says("cannot start under confinement");
        run.says(&sandbox.path("state").display().to_string()).says("side_effects = true");
    }
}

#[test]
fn a_generator_is_confined() {
    let sandbox = pair(PLAIN, PLAIN, "f(1)");
    let generator = format!("import os\ndef make(rng):\n    os.remove({:?})", sandbox.path("data.txt"));
    let config = sandbox.read("suite/suite.toml") + "\n[fuzz]\ngenerator = 'make.py:make'\n";
    sandbox.write("suite/make.py", generator).write("suite/suite.toml", config);
    sandbox.run("fuzz suite --runs 20").exits(2).says("about to delete").says("side_effects = true");
    assert_eq!(sandbox.read("data.txt"), "precious");
}

#[test]
fn a_descriptor_that_tribunal_was_given_is_not_passed_on() {
    let port =
        "import os\ndef f(n):\n    try: n == 1 or os.write(9, b'!')\n    except OSError: pass\n    return n";
    let sandbox = pair(PLAIN, port, "f(1)");
    let line = ["-c", "\"$0\" fuzz suite --runs 10 9>>data.txt", env!("CARGO_BIN_EXE_tribunal")];
    Run::of(sandbox.program("sh").args(line)).exits(0).says("10 agree");
    assert_eq!(sandbox.read("data.txt"), "precious");
}

#[test]
#[ignore = "a load test: its call is stopped thousands of times"]
fn a_call_that_tries_again_for_ever_is_stopped_and_is_no_hang() {
    let port = "import os\ndef f(n):\n    while n == 0:\n        try: os.remove('HERE/data.txt')\n        except OSError: pass\n    return n";
    let sandbox = pair(PLAIN, port, "f(1)");
    sandbox
        .run("fuzz suite --runs 100 --seed 1 --first")
        .exits(1)
        .says("about to delete")
        .never_says("timeout");
}

#[test]
fn a_write_that_waits_in_a_buffer_keeps_its_call_from_being_saved() {
    let oracle = "_log = open('HERE/data.txt', 'a')\ndef f(n: int):\n    if n == 3:\n        _log.write('!')\n    return n";
    let sandbox = pair(oracle, PLAIN, "f(1)");
    sandbox.write(
        "test.py",
        "import io, oracle\noracle._log = io.StringIO()\nfor n in range(2, 6): oracle.f(n)",
    );
    let run = sandbox.run(&format!("record suite -- {} test.py", python().display())).exits(0);
    run.says("not saved: 1 call").says("added 3 cases");
    sandbox.run("check suite").exits(0);
    assert_eq!(sandbox.read("data.txt"), "precious");
}

#[test]
fn compare_runs_no_example_that_is_to_be_skipped() {
    let sandbox = pair(&format!("'>>> f(12345)  # doctest: +SKIP'\n{LOGGING}"), PLAIN, "f(1)");
    sandbox.run("compare oracle.py:f port.py:f --runs 600 --seed 1 --side-effects").never_says("stopped");
    let log = logged(&sandbox);
    assert!(log.len() > 1 && !log.contains(&"12345".to_owned()), "{log:?}");
}

#[test]
fn compare_counts_a_side_effect_of_the_port_alone_as_a_difference() {
    let sandbox = pair(PLAIN, LOGGING, "f(1)");
    let before = sandbox.snapshot("");
    sandbox.run("compare oracle.py port.py --runs 600").exits(1).says("about to write to").says("1 differs");
    assert_eq!(sandbox.snapshot(""), before);
}

#[test]
fn what_a_hidden_case_was_about_to_do_is_not_shown() {
    let oracle =
        "def f(n):\n    if isinstance(n, str):\n        open('HERE/' + n, 'w').close()\n    return n == 1";
    let sandbox = pair(oracle, PLAIN, "f(1)");
    sandbox.feed("add suite other --hidden", "f('secret')").exits(0);
    sandbox.run("mutate suite --runs 0 --full").says("not given to mutants: 1 case").never_says("secret");
}

#[test]
fn compare_confines_the_imports_too() {
    let sandbox = pair(PLAIN, PLAIN, "f(1)");
    sandbox.write("rash.py", format!("import os\nos.remove({:?})\n{PLAIN}", sandbox.path("data.txt")));
    for sides in ["rash.py port.py", "oracle.py rash.py", "rash.py:f port.py:f", "oracle.py:f rash.py:f"] {
        sandbox.run(&format!("compare {sides} --runs 600")).exits(2).says("about to delete");
        assert_eq!(sandbox.read("data.txt"), "precious");
    }
}

#[test]
fn an_answer_that_depends_on_the_folder_is_not_saved() {
    let source = "'''\n>>> here()\n>>> temporary()\n>>> listed()\n>>> plain()\n'''\nimport os, tempfile
def here(): return os.path.abspath('a')
def temporary(): return tempfile.gettempdir()
def listed(): return len(os.listdir())
def plain(): return 1";
    let sandbox = Sandbox::new();
    sandbox.write("oracle.py", source).write("port.py", source);
    sandbox.run("compare oracle.py port.py --runs 2000 --save suite").exits(0);
    sandbox.run("check suite").exits(0).ends_with("1 passed, 0 failed");
}

#[test]
fn a_side_effect_that_needs_earlier_calls_is_a_finding_and_later_calls_are_still_compared() {
    let port = "import itertools, os\n_calls = itertools.count()\ndef f(n):\n    if next(_calls) > 300:\n        os.remove('HERE/data.txt')\n    return n";
    let sandbox = pair(PLAIN, port, "f(1)");
    let run = sandbox.run("fuzz suite --runs 2000 --seed 1 -j1 --json report.json").exits(1);
    run.says("about to delete").says("earlier inputs or chance play a part");
    let report: serde_json::Value = serde_json::from_str(&sandbox.read("report.json")).unwrap();
    assert!(report["tally"]["same"].as_u64().unwrap() > 900, "{}", report["tally"]);
    assert_eq!(sandbox.read("data.txt"), "precious");
}
