//! `tribunal mutate`, on small suites and on the three real ones.

mod endings;
mod equivalents;
mod growth;
mod mutants;
mod own_code;
mod refusals;
mod running;

use serde_json::json;

use crate::support::{Sandbox, workspace};

const CONFIG: &str = "io = \"text\"\n[oracle]\npython = \"oracle.py:answer\"\n";

const LIMIT: &str = r#"LIMIT = 3

def answer(text):
    if len(text) > LIMIT:  # too long
        return "long"
    return "short"
"#;

fn manifest(inputs: &[&str]) -> String {
    let case = |(number, input)| json!({ "name": format!("case-{number}"), "input": input });
    json!({ "cases": inputs.iter().enumerate().map(case).collect::<Vec<_>>() }).to_string()
}

/// A suite in `s/` that is not frozen yet. It has no candidate.
fn draft(config: &str, oracle: &str, inputs: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("s/suite.toml", config).write("s/oracle.py", oracle);
    sandbox.write("s/cases/published/all.json", manifest(inputs));
    sandbox
}

fn freeze(sandbox: Sandbox) -> Sandbox {
    sandbox.freeze("s");
    sandbox
}

fn suite(oracle: &str, inputs: &[&str]) -> Sandbox {
    freeze(draft(CONFIG, oracle, inputs))
}

#[test]
fn a_survivor_is_shown_as_a_diff_with_an_input_that_tells_it() {
    let sandbox = suite(LIMIT, &["abc", "abcdefgh"]);
    let before = sandbox.snapshot("s");
    sandbox
        .run("mutate s --runs 1000")
        .exits(1)
        .says("SURVIVED oracle.py:1 in LIMIT: off by one\n  - LIMIT = 3\n  + LIMIT = 4\n  input ")
        .says("survived  of mutants  in\n       1           2  oracle.py LIMIT\n\nmutated oracle.py\n")
        .says("--save adds cases that catch 1 survivor")
        .never_says("[[equivalent]]")
        .ends_with("7 mutants: 6 killed, 0 crash only, 0 equivalent, 1 survived; score 85.7%");
    assert_eq!(sandbox.snapshot("s"), before);
}

#[test]
fn a_large_table_is_sampled_and_only_the_first_survivors_are_shown() {
    let table: Vec<_> = (0..3000).map(|number| number.to_string()).collect();
    let oracle =
        format!("TABLE = [{}]\ndef answer(text):\n    return str(len(text) in TABLE)\n", table.join(", "));
    let run = suite(&oracle, &["a"]).run("mutate s --runs 0").exits(1);
    let run =
        run.says("      24          24  oracle.py TABLE").says("and 20 more survivors").says("27 mutants: ");
    assert!(run.stdout.len() < 6000, "{}", run.stdout);
}

#[test]
fn hidden_cases_kill_but_never_show() {
    let oracle = "def answer(text):\n    return text.upper() if len(text) > 11 else str(len(text) < 3)\n";
    let sandbox = draft(CONFIG, oracle, &["a"]);
    let hidden = manifest(&["secretinput", "secretinputs"]).replace("case-", "secretname-");
    sandbox.write("s/cases/hidden/secretfile.json", hidden);
    let sandbox = freeze(sandbox);
    let run = sandbox.run("mutate s --full --save").exits(1).says("caught by  s::hidden::");
    run.never_says("secret").says("without them, 3 survived");
    assert!(!sandbox.read("s/cases/published/mutants.json").to_lowercase().contains("secret"));

    sandbox.remove("s/cases/published");
    freeze(sandbox).run("mutate s --runs 1000").exits(1).says("it was not fuzzed").never_says("secret");
}

#[test]
fn the_report_is_the_same_at_any_number_of_jobs() {
    let sandbox = suite(LIMIT, &["a", "abcdefgh"]);
    let [one, four] = [1, 4].map(|jobs| sandbox.run(&format!("mutate s --full -j {jobs}")).exits(1).stdout);
    assert_eq!(one, four);
}

#[test]
fn source_text_cannot_drive_the_terminal() {
    let oracle = "def answer(text):\n    return str(len(text) < 9 and '\x1b[2J ##[error]')\n";
    suite(oracle, &["a"])
        .run("mutate s --runs 0")
        .exits(1)
        .says(r"\x1b[2J")
        .never_says("\x1b")
        .never_says("##[");
}

#[test]
#[ignore = "slow: runs every mutant of the three oracles"]
fn the_three_suites_catch_every_mutant_that_is_not_listed() {
    for name in ["catalog", "context", "preview"] {
        let sandbox = Sandbox::new();
        sandbox.copy(workspace().join("corpus").join(name), name);
        sandbox.run(&format!("mutate {name}")).exits(0).says(" 0 survived; score 100.0%");
    }
}

#[test]
fn coverage_and_mutate_see_the_same_code_behind_globals() {
    let oracle = "def on_a(): return 'one'\ndef on_b(): return 'two'\ndef answer(text): return globals()['on_' + text]()\n";
    let sandbox = suite(oracle, &["a"]);
    sandbox.run("coverage s").says("on_b").says("66%");
    sandbox.run("mutate s --runs 0").exits(1).says("SURVIVED oracle.py:2 in on_b");
    let sandbox = suite(oracle, &["a", "b"]);
    sandbox.run("coverage s").says("100%");
    sandbox.run("mutate s --runs 0").exits(0);
}
