//! Shards, and the comparison with a baseline.

use super::{json, many};
use crate::support::{BASICS, SHOUT, Sandbox};

fn run_shards(sandbox: &Sandbox, flags: &str) {
    for index in 1..=3 {
        sandbox
            .run(&format!("check shout --shard {index}/3 --json {index}.json {flags}"))
            .says(&format!("shard {index}/3"));
    }
}

#[test]
fn three_shards_merged_are_the_whole_run() {
    let sandbox = many();
    run_shards(&sandbox, "--controls");
    for index in 1..=3 {
        let count = json(&sandbox, &format!("{index}.json"))["suites"][0]["cases"].as_array().unwrap().len();
        assert!((10..40).contains(&count), "{count}");
    }
    let whole = sandbox.run("check shout --controls --json whole.json").exits(1);
    let merged = sandbox
        .run("report 3.json 1.json 2.json --json merged.json")
        .exits(1)
        .ends_with("58 passed, 6 failed");
    assert_eq!(sandbox.read("merged.json"), sandbox.read("whole.json"));
    assert_eq!(merged.stdout, whole.stdout);
    assert_eq!(json(&sandbox, "merged.json")["suites"][0]["controls"][0]["caught_by"]["added"], 15);
}

#[test]
fn an_empty_shard_passes_and_writes_its_report() {
    let sandbox = Sandbox::shout();
    let runs = [1, 2, 3].map(|index| {
        sandbox.run(&format!("check shout --filter word --shard {index}/3 --json {index}.json")).exits(0)
    });
    assert_eq!(runs.iter().filter(|run| run.stdout.ends_with("\n0 passed, 0 failed\n")).count(), 2);
    sandbox
        .run("report 1.json 2.json 3.json")
        .exits(0)
        .says("(oracle: Python")
        .ends_with("1 passed, 0 failed");
}

#[test]
fn one_shard_is_shown_but_does_not_pass_for_the_run() {
    let sandbox = Sandbox::shout();
    let check = sandbox.run("check shout --shard 1/2 --json 1.json").exits(0);
    let report = sandbox.run("report 1.json --html r.html").exits(2).says("shard 2/2 of shout is missing");
    assert_eq!(report.stdout, check.stdout + "FAILED with exit code 2: it could not do all that was asked\n");
    assert!(sandbox.read("r.html").contains("shard 1/2"));
}

#[test]
fn shards_that_do_not_make_one_run_are_refused() {
    let sandbox = many();
    run_shards(&sandbox, "");
    sandbox.run("report 1.json 3.json").exits(2).says("shard 2/3 of shout is missing");
    sandbox.run("report 1.json").exits(2).says("shard 2/3 of shout is missing");
    sandbox.run("report 1.json 2.json 2.json 3.json").exits(2).says("shard 2/3 of shout is repeated");
    let with_third = |flags: &str| {
        sandbox.run(&format!("check shout --json 3.json {flags}"));
        sandbox.run("report 1.json 2.json 3.json").exits(2)
    };
    with_third("--shard 3/4").says("different splits");
    with_third("--shard 3/3 --filter 'n-*'").says("different selections");
    with_third("--shard 3/3 --no-oracle").says("with the oracle and without");
    with_third("--shard 3/3 -- cat").says("different candidates");
    sandbox.edit("shout/SPEC.md", ".", "!");
    with_third("--shard 3/3").says("different settings, SPECs or oracles");
    sandbox.run("freeze shout --reason louder").exits(0);
    with_third("--shard 3/3").says("different locks");
}

#[test]
fn a_baseline_says_first_whether_the_contract_moved() {
    let sandbox = Sandbox::shout();
    sandbox.edit("shout/port.py", "2 if", "1 if").run("check shout --json old.json").exits(1);
    let run = sandbox.run("report old.json --baseline old.json").exits(1).says("No case newly fails");
    assert!(run.stdout.starts_with("The oracle, the SPEC and the frozen answers are as in the baseline."));

    sandbox.write("shout/port.py", SHOUT).edit("shout/oracle.py", "upper()", "upper().strip(b'3')").edit(
        "shout/SPEC.md",
        ".",
        "!",
    );
    sandbox.edit(BASICS, "\"word\"", "\"renamed\"").run("freeze shout --reason threes").exits(0);
    sandbox.run("check shout --json new.json").exits(1);
    let run = sandbox.run("report new.json --baseline old.json --html r.html").exits(1);
    let expected = "The contract changed since the baseline:
  - the oracle of shout changed
  - the SPEC of shout changed
  - shout went from version 1 to 2
  - the frozen answer of shout::published::basics::digits changed

Newly failing: 1
  - shout::published::basics::digits: the candidate is wrong

Newly passing: 1
  - shout::published::basics::doubled

Renamed: 1
  - shout::published::basics::word to shout::published::basics::renamed
";
    assert!(run.stdout.starts_with(expected), "{}", run.stdout);
    assert!(sandbox.read("r.html").contains("the SPEC of shout changed"));
}

#[test]
fn a_baseline_names_whatever_now_fails_the_run() {
    let sandbox = super::many();
    sandbox.run("check shout --record-failures later --json old.json").exits(0);
    sandbox.edit(
        "shout/port.py",
        "    return",
        "    assert body != b'n57'\n    if body == b'n7': return b'N7\\n'\n    return",
    );
    sandbox.feed("add shout new", "77").exits(0);
    sandbox.edit("shout/SPEC.md", ".", "!").run("check shout --json new.json").exits(3);
    let run = sandbox.run("report new.json --baseline old.json").exits(3).never_says("No case newly fails");
    run.says("Newly failing: 4\n  - shout does not match its lock: changed: the SPEC")
        .says("n-58: the candidate faults (exception); before, as a known failure, the candidate is wrong\n")
        .says("n-8: it passes, but is listed as a known failure\n")
        .says("added::new: the candidate is wrong\n");
    sandbox
        .run("report new.json --baseline new.json")
        .exits(3)
        .says("Still failing: 4\n")
        .says("No case newly fails");
}

#[test]
fn a_baseline_puts_new_failures_first_and_takes_no_filter_for_a_removal() {
    let sandbox = super::many();
    sandbox.run("check shout --json old.json").exits(1);
    sandbox.edit("shout/port.py", "upper()", "upper().replace(b'59', b'5?')");
    sandbox.run("check shout --json new.json").exits(1);
    let run = sandbox.run("report new.json --baseline old.json").exits(1);
    assert_eq!(
        run.stdout.lines().find(|line| line.starts_with("FAIL")),
        Some("FAIL shout::published::added::n-60")
    );
    sandbox.run("check shout --filter word --json one.json").exits(0);
    let run = sandbox.run("report one.json --baseline old.json").exits(0).never_says("Removed");
    run.says("In this run, 1 of the 64 cases of shout ran.").says("Not run: 63");
}

#[test]
fn a_long_table_of_candidates_has_a_row_of_each_pattern() {
    let sandbox = super::many();
    sandbox.write("all.py", "def shout(body, twice): return body.upper() + b'\\n' * (body == b'n57')");
    sandbox
        .run("check shout --candidate port --python all.py:shout")
        .exits(1)
        .says("FAIL   ok            shout::");
}
