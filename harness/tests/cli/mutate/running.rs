//! How mutants run: every kind of oracle, and mutants that crash, hang or leave state behind.

use super::{CONFIG, LIMIT, draft, freeze, suite};
use crate::support::Run;
use crate::support::with_short_timeout;

const ALL_KILLED: &str = "7 mutants: 7 killed, 0 crash only, 0 equivalent, 0 survived; score 100.0%";

#[test]
#[ignore = "a load test: its mutants use up time and memory"]
fn mutants_that_raise_hang_exit_or_eat_memory_are_counted_apart() {
    for mishap in [
        "raise KeyError",
        "while text: pass",
        "return re.match(pattern(), text * len(str(dir(re))))",
        "while text: HOARD.extend([bytes(os.sysconf('SC_PAGESIZE')) for _ in dir(os)])",
        "return os.abort()",
    ] {
        let oracle = format!(
            "import os, re, signal\nHOARD = []\ndef pattern(): return '(a*)*b'\ndef mishap(text):\n    {mishap}\n\
             def answer(text):\n    return text if text else mishap('a')\n",
        );
        // The suite would wait for an hour.
        let sandbox = suite(&oracle, &["a", "b", "c", "d", "e"]);
        let run = sandbox.run("mutate s --full --runs 0 --timeout 1h");
        run.says("CRASH ONLY oracle.py:7 in answer: dropped check").says(" 1 crash only");
    }
}

#[test]
#[ignore = "a load test: it times slow answers against deadlines"]
fn a_mutant_that_blocks_meets_the_suites_timeout() {
    with_short_timeout(|timeout| {
        let oracle = "import signal\ndef answer(text):\n    return text if text else signal.pause()\n";
        suite(oracle, &["a"])
            .run(&format!("mutate s --runs 0 --timeout {timeout}"))
            .says("1 killed, 1 crash only");
    });
}

#[test]
fn a_wrong_answer_counts_even_after_a_hang() {
    let oracle = "def answer(text):\n    if text:\n        return text\n    return spin(text)\n\
                  def spin(text):\n    while text.isdigit(): pass\n    return 'wrong'\n";
    suite(oracle, &["1", "word"])
        .run("mutate s --full --runs 0")
        .says("KILLED oracle.py:2 in answer: dropped check");
}

#[test]
fn no_state_passes_from_one_mutant_to_the_next() {
    // The first mutant spoils a library for good. The last must survive all the same.
    let oracle = r#"import string
def answer(text):
    string.digits = string.digits if text else "spoilt"
    return string.digits if text else ""
"#;
    let sandbox = suite(oracle, &["a"]);
    sandbox.run("mutate s -j 1 --runs 0").exits(1).says("3 killed, 0 crash only, 0 equivalent, 5 survived");
}

#[test]
fn a_case_that_meets_an_edit_through_a_cache_kills_it() {
    let oracle = r#"import functools
@functools.lru_cache(maxsize=9)
def limit():
    return 3
def answer(text):
    return str(len(text) > limit())
"#;
    suite(oracle, &["", "abc", "abcd"]).run("mutate s --runs 1000").exits(0).says("5 mutants: 5 killed");
}

#[test]
fn bytes_json_and_options_reach_a_mutant() {
    let bytes = LIMIT.replace("return \"", "return b\"");
    freeze(draft(&CONFIG.replace("text", "bytes"), &bytes, &["abc", "abcd"]))
        .run("mutate s --runs 1000")
        .ends_with(ALL_KILLED);

    // The keys are out of order, so the answers agree only in their canonical form.
    let oracle = "def answer(low, high, strict=False):\n    return dict(z=low < high, a=strict)\n";
    let config = CONFIG.replace("\"text\"", "\"json\"\n[options]\nstrict = true");
    let sandbox = freeze(draft(&config, oracle, &[r#"{"low": 1, "high": 2}"#]));
    sandbox.run("mutate s --runs 1000").exits(1).says("SURVIVED oracle.py:2 in answer: comparison");
    sandbox.run("mutate s --save --runs 1000").exits(1);
    sandbox.run("mutate s --runs 1000").exits(0).says(" 0 crash only, 0 equivalent, 0 survived");
}

#[test]
fn a_rejection_is_an_answer() {
    let oracle = LIMIT.replace("return \"long\"", "raise ValueError('long')");
    let sandbox = freeze(draft(&format!("{CONFIG}rejects = [\"ValueError\"]\n"), &oracle, &["abc", "abcd"]));
    sandbox.run("mutate s --runs 1000").exits(0).says("6 mutants: 6 killed");
}

#[test]
fn neighbouring_files_are_mutated_too() {
    // The last has the name of a module that finding mutants needs.
    for (import, file) in [
        ("from rules import answer", "rules.py"),
        ("from rules import *", "rules.py"),
        ("import deep.rules\nanswer = deep.rules.answer", "deep/rules.py"),
        ("def answer(text):\n    import ast as it\n    return it.answer(text)", "ast.py"),
    ] {
        let sandbox = draft(CONFIG, import, &["abc", "abcd"]);
        sandbox.write(&format!("s/{file}"), format!("{LIMIT}def unused(): return 1\n"));
        freeze(sandbox)
            .run("mutate s --full --runs 1000")
            .exits(0)
            .says(&format!("KILLED {file}:1 "))
            .says(&format!("0           5  {file} answer"))
            .never_says("unused");
    }
}

#[test]
fn a_neighbour_is_mutated_even_below_a_folder_on_the_search_path() {
    let sandbox = draft(CONFIG, "from rules import answer", &["abc", "abcd"]);
    sandbox.write("s/rules.py", LIMIT);
    let sandbox = freeze(sandbox);
    Run::of(sandbox.command("mutate s --runs 1000").env("PYTHONPATH", sandbox.path("")))
        .exits(0)
        .ends_with(ALL_KILLED);
}

#[test]
fn a_package_is_followed_through_relative_imports() {
    for target in ["pack", "pack.inner.rules", "pack/inner/rules.py"] {
        let sandbox = draft(&CONFIG.replace("oracle.py", target), "", &["abc", "abcd"]);
        sandbox
            .write("s/pack/__init__.py", "from .inner.rules import answer\n")
            .write("s/pack/inner/__init__.py", "");
        sandbox.write("s/pack/limits.py", "LIMIT = 3\n");
        sandbox.write("s/pack/inner/rules.py", LIMIT.replace("LIMIT = 3", "from ..limits import LIMIT"));
        freeze(sandbox)
            .run("mutate s --full --runs 1000")
            .exits(0)
            .says("KILLED pack/limits.py:1")
            .ends_with(ALL_KILLED);
    }
}

#[test]
fn an_installed_module_is_mutated_in_memory() {
    let sandbox = freeze(draft(&CONFIG.replace("oracle.py:answer", "html:escape"), "", &["'"]));
    sandbox
        .run("mutate s --runs 0 --full")
        .says("KILLED html/__init__.py:")
        .says("SURVIVED html/__init__.py:");
}

#[test]
fn a_case_that_meets_an_edit_in_another_thread_or_process_kills_it() {
    let oracle = r#"from running import elsewhere
def in_thread(): return "a"
def in_child(): return b"b"
def answer(text): return elsewhere(in_thread, in_child)
"#;
    let elsewhere = r#"import concurrent.futures, os
POOL = concurrent.futures.ThreadPoolExecutor(1)
POOL.submit(int).result()
def elsewhere(in_thread, in_child):
    reading, writing = os.pipe()
    if not os.fork():
        try: os.write(writing, in_child())
        finally: os._exit(0)
    os.close(writing)
    return POOL.submit(in_thread).result() + os.read(reading, 9).decode()
"#;
    let sandbox = draft(&format!("{CONFIG}code = ['oracle.py']\n"), oracle, &["a"]);
    sandbox.write("s/running.py", elsewhere);
    let run = freeze(sandbox).run("mutate s --full --runs 0");
    run.says("KILLED oracle.py:2 in in_thread").says("KILLED oracle.py:3 in in_child");
}
