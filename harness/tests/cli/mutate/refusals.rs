//! What stops a run before any mutant is judged.

use super::{CONFIG, LIMIT, draft, freeze, suite};

#[test]
fn a_lock_that_does_not_match_is_exit_3() {
    let sandbox = suite(LIMIT, &["a"]);
    sandbox.edit("s/oracle.py", "3", "4");
    sandbox.run("mutate s").exits(3).says("changed: the oracle's file oracle.py").never_says("killed");
    draft(CONFIG, LIMIT, &["a"]).run("mutate s").exits(3).says("suite.lock is missing");
}

#[test]
fn an_oracle_that_fails_a_frozen_case_is_exit_3() {
    let sandbox = draft(CONFIG, "exec(open('.machine/code').read())\n", &["abc"]);
    sandbox.write("s/.machine/code", LIMIT);
    let sandbox = freeze(sandbox);
    sandbox.edit("s/.machine/code", "3", "2");
    sandbox.run("mutate s").exits(3).says("does not give the frozen answer of s::published::all::case-0");
}

#[test]
fn a_suite_without_cases_is_exit_2() {
    draft(CONFIG, LIMIT, &[]).run("mutate s").exits(2).says("has no cases");
}

#[test]
fn an_oracle_without_mutants_is_exit_2() {
    let oracle = "answer = str.upper\n";
    suite(oracle, &["a"]).run("mutate s").exits(2).says("oracle.py:answer has no mutant");
}

#[test]
#[ignore = "a load test: it makes 50,000 mutants"]
fn an_oracle_with_too_many_mutants_is_exit_2() {
    let lines = String::from_iter((0..9000).map(|it| format!("    size = max(size, {it}) + 1\n")));
    let oracle = format!("def answer(text):\n    size = len(text)\n{lines}    return str(size)\n");
    suite(&oracle, &["a"]).run("mutate s").exits(2).says("has over 50,000 mutants");
}

#[test]
fn an_oracle_that_is_a_command_is_exit_2() {
    let sandbox = freeze(draft("[oracle]\ncommand = [\"cat\"]\n", "", &["a"]));
    sandbox.run("mutate s").exits(2).says("it is not given as python = \"FILE:FUNCTION\"");
}

#[test]
fn a_module_without_source_is_exit_2() {
    let sandbox = freeze(draft("[oracle]\npython = \"binascii:hexlify\"\n", "", &["a"]));
    sandbox.run("mutate s").exits(2).says("its module is native code, with no Python source");
}

#[test]
fn an_oracle_that_fails_where_mutants_run_does_not_score() {
    let oracle =
        "import signal\ndef answer(text):\n    return str(signal.getitimer(signal.ITIMER_PROF)[0] > 0)\n";
    suite(oracle, &["a"]).run("mutate s").exits(2).says("unchanged, it fails a case").never_says("killed");
}
