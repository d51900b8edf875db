//! The list of equivalent mutants.

use super::{freeze, suite};
use crate::support::Sandbox;

const LIST: &str = "s/equivalent-mutants.toml";

/// At 2, both branches give the same. What is in an f-string has no mutants.
const CAPPED: &str = r#"def answer(text):
    size = f"{len(text)}"
    if size > f"{2}":  # the cap
        return f"{2}"
    return f"{size}"
"#;

/// With every entry that `mutate` prints pasted into the list.
fn pasted(oracle: &str, inputs: &[&str]) -> Sandbox {
    let sandbox = suite(oracle, inputs);
    let run = sandbox.run("mutate s --runs 0 --full").exits(1);
    let is_of_entry = |line: &&str| line.strip_prefix("    ").is_some_and(|it| !it.starts_with(' '));
    let entries: Vec<_> = run.stdout.lines().filter(is_of_entry).collect();
    sandbox.write(LIST, entries.join("\n").replace("reason = \"\"", "reason = \"Both give 2.\""));
    sandbox
}

#[test]
fn a_mistake_in_the_list_is_exit_2_with_its_place() {
    let sandbox = pasted(CAPPED, &["a", "abc"]);
    let list = sandbox.read(LIST);
    for (text, complaint) in [
        (list.replace("Both give 2.", " "), "equivalent-mutants.toml:6:14: give the reason"),
        (list.replace("within", "line"), "equivalent-mutants.toml:3:5: unknown field `line`"),
        (format!("{list}\n{list}"), "equivalent-mutants.toml:7:5: this mutant is listed already"),
    ] {
        sandbox.write(LIST, text).run("mutate s --runs 1000").exits(2).says(complaint);
    }
}

#[test]
fn an_entry_that_matches_no_mutant_is_a_finding() {
    let sandbox = pasted(CAPPED, &["a", "abc"]);
    sandbox.write("s/oracle.py", "def answer(text):\n    return str(min(len(text), 2))\n");
    freeze(sandbox)
        .run("mutate s --runs 1000")
        .exits(1)
        .says("NO SUCH MUTANT s/equivalent-mutants.toml:1")
        .says("0 survived");
}

#[test]
fn an_entry_whose_mutant_fuzzing_or_a_case_catches_is_a_finding() {
    let sandbox = pasted(CAPPED, &["a"]);
    let verdict = "NOT EQUIVALENT oracle.py:3 in answer: dropped check";
    sandbox
        .run("mutate s --save --runs 1000")
        .exits(1)
        .says(verdict)
        .says("2 wrong listings")
        .says("without them, 2 survived");
    sandbox.run("mutate s --runs 1000").exits(1).says(verdict).says("a case catches it").says("0 survived");
}

#[test]
fn a_listed_mutant_that_is_only_slower_stays_equivalent() {
    let oracle = "def answer(text):\n    if len(text) < 1:\n        exec(f'sum(range({20_000_000}))')\n    return text\n";
    let sandbox = suite(oracle, &["a"]);
    let entry = "[[equivalent]]\nfile = 'oracle.py'\nwithin = 'answer'\nreason = 'The sum is not used.'\n\
                 original = 'if len(text) < 1:'\nmutant = 'if len(text) <= 1:'\n";
    let run = sandbox.write(LIST, entry).run("mutate s --runs 0");
    run.says(" 1 equivalent").never_says("NOT EQUIVALENT");
}

#[test]
fn a_pasted_entry_outlasts_unrelated_edits() {
    let sandbox = pasted(CAPPED, &["a", "abc"]);
    let summary = "5 mutants: 4 killed, 0 crash only, 1 equivalent, 0 survived; score 100.0%";
    sandbox.run("mutate s --runs 1000").exits(0).ends_with(summary);
    let edited =
        format!("\u{feff}# é\n\nimport os\n{}", CAPPED.replace("the cap", "new").replace("    ", "\t"));
    sandbox.write("s/oracle.py", edited.replace('\n', "\r\n"));
    sandbox.write(LIST, format!("\u{feff}{}", sandbox.read(LIST).replace('\n', "\r\n")));
    freeze(sandbox)
        .run("mutate s --full --runs 1000")
        .exits(0)
        .says("EQUIVALENT oracle.py:6")
        .ends_with(summary);
}

#[test]
fn an_entry_excuses_only_one_of_two_lines_that_read_alike() {
    let check = "    if len(text) > len(f'{1}{2}'):\n        text = f'{1}{2}'\n";
    let oracle = format!("def answer(text):\n{check}    text += text\n{check}    return f'{{len(text)}}'\n");
    let sandbox = pasted(&oracle, &["", "a", "abc"]);
    sandbox.edit(LIST, "occurrence = 2", "occurrence = 3");
    sandbox.run("mutate s --runs 0").exits(1).says("SURVIVED oracle.py:5").says("1 survived");
}

#[test]
fn an_entry_that_there_was_no_time_to_check_is_no_pass() {
    let sandbox = pasted(CAPPED, &["a", "abc"]);
    sandbox.run("mutate s --runs 0").exits(0).says("not checked by a search: 1 listing");
    sandbox.run("mutate s --time 1ns").exits(2).says("the time ran out");
}

#[test]
fn a_list_that_is_a_broken_link_is_refused() {
    let sandbox = suite(super::LIMIT, &["a"]);
    std::os::unix::fs::symlink("nowhere", sandbox.path("s/equivalent-mutants.toml")).unwrap();
    sandbox.run("mutate s --runs 1000").exits(2).says("a link that leads nowhere");
}
