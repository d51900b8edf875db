//! `--save` grows the corpus, and `--time` bounds the run.

use super::{LIMIT, suite};
use crate::support::Sandbox;

const SAVED: &str = "s/cases/published/mutants.json";

#[test]
fn saved_cases_kill_the_survivors_and_the_new_score_is_given() {
    let (sandbox, score) =
        (suite(LIMIT, &["a"]), "7 mutants: 7 killed, 0 crash only, 0 equivalent, 0 survived; score 100.0%");
    sandbox
        .run("mutate s --save --runs 1000")
        .exits(1)
        .says("added 3 cases: s::published::mutants::")
        .says("reach 3 of the oracle's 3 branches (100%), up from 2")
        .says("without them, 6 survived and the score was 14.2%")
        .says(score)
        .ends_with("FAILED with exit code 1: mutants survived the cases that there were, and the new cases catch them");
    sandbox.run("mutate s --runs 1000").exits(0).ends_with(score);
    sandbox.run("check s --python s/oracle.py:answer").exits(0).ends_with("4 passed, 0 failed");
    sandbox.run("mutate s --save --runs 1000").exits(0).says("no case was added");
}

#[test]
#[ignore = "a load test: it takes thousands of inputs for each mutant"]
fn the_edges_of_a_character_class_get_their_cases() {
    let oracle = "import re\ndef answer(text):\n    return str(bool(re.fullmatch('colour=#[c-f];', text)))\n";
    let sandbox = suite(oracle, &["colour=#c;", "colour=#f;"]);
    sandbox.run("mutate s --save").exits(1);
    assert!(["colour=#b;", "colour=#g;"].iter().all(|input| sandbox.read(SAVED).contains(input)));
    sandbox.run("mutate s --runs 1000").exits(0);
}

#[test]
fn a_pattern_gets_a_case_beyond_ascii() {
    let oracle = "import re\ndef answer(text):\n    return re.sub(r'([a-z\\d])([A-Z])', r'\\1_\\2', text)\n";
    let sandbox = suite(oracle, &["aB", "1B"]);
    sandbox.run("mutate s --save --runs 1000");
    sandbox.write("port.py", oracle.replace("\\d", "0-9")).run("check s --python port.py:answer").exits(1);
}

#[test]
fn a_survivor_that_can_only_crash_gets_a_case_too() {
    let oracle =
        "def answer(text):\n    if not text:\n        return ''\n    return text[:len(text) // len(text)]\n";
    let sandbox = suite(oracle, &["abc"]);
    sandbox.run("mutate s --save --runs 1000").exits(1);
    sandbox
        .run("mutate s --full --runs 1000")
        .exits(0)
        .says("CRASH ONLY oracle.py:2 in answer: dropped check");
}

#[test]
fn a_mutant_that_the_cases_only_crash_gets_one_with_a_wrong_answer() {
    let oracle = "def answer(text):\n    if text.isdigit():\n        return f'{text}!'\n    return f'{text.index(\"x\") if len(text) < 2 else 0}'\n";
    let sandbox = suite(oracle, &["1", "x"]);
    let mutant = "oracle.py:2 in answer: dropped check";
    sandbox.run("mutate s --full --runs 1000").says(&format!("CRASH ONLY {mutant}"));
    sandbox.run("mutate s --save --runs 1000");
    sandbox.run("mutate s --full --runs 1000").says(&format!("KILLED {mutant}"));
}

#[test]
#[ignore = "a load test: it grows a suite and tries it on many ports"]
fn a_grown_suite_catches_ports_that_it_never_saw() {
    let oracle = "def price(count, unit):\n    if count >= 12:\n        return (count * unit * 9) // 10\n    return count * unit\n";
    let sandbox = Sandbox::new();
    sandbox.write("oracle.py", oracle).run("init s --oracle oracle.py:price --io values").exits(0);
    sandbox.feed("add s seed", "price(1, 1)").exits(0);
    sandbox.run("mutate s --save --runs 1000").exits(1);
    for (right, wrong, code) in [
        (">=", ">=", 0),
        (">=", ">", 1),
        ("(count * unit * 9) // 10", "0", 1),
        ("(count * unit * 9) // 10", "int(count * unit * 9 / 10)", 1),
    ] {
        sandbox
            .write("port.py", oracle.replace(right, wrong))
            .run("check s --python port.py:price")
            .exits(code);
    }
}

#[test]
#[ignore = "a load test: it times slow answers against deadlines"]
fn a_run_that_is_out_of_time_is_no_pass() {
    let checks = String::from_iter(
        (0..200).map(|it| format!("    if text == '{it}':\n        return f'{{{it}}}!'\n")),
    );
    let oracle =
        format!("import time\ndef answer(text):\n    assert not time.sleep(0.05)\n{checks}    return text\n");
    let run = suite(&oracle, &["a"]).run("mutate s --time 3s -j1").says("out of time, with a random ");
    assert!(matches!(run.code, Some(1 | 2)) && !run.stdout.contains("; score 100"), "{}", run.text());
}
