//! Suites, lists of known failures and reports as version 0.2.0 wrote them.

use std::collections::BTreeSet;
use std::mem::discriminant;

use serde_json::Value;

use crate::support::{Run, Sandbox, workspace};

/// With the contents of a stored folder.
fn stored(folder: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy(workspace().join("harness/tests/stored/0.2.0").join(folder).join("."), ".");
    sandbox
}

fn json(sandbox: &Sandbox, file: &str) -> Value {
    serde_json::from_str(&sandbox.read(file)).unwrap()
}

#[track_caller]
fn freeze_changes_nothing(sandbox: &Sandbox, suite: &str) {
    let before = sandbox.snapshot(suite);
    sandbox.run(&format!("freeze {suite}")).exits(0).says("already frozen");
    assert!(sandbox.snapshot(suite) == before, "`freeze` changed {suite}");
}

#[track_caller]
fn passes(suite: &str) -> Run {
    let sandbox = stored(".");
    let run = sandbox.run(&format!("check {suite}")).exits(0);
    freeze_changes_nothing(&sandbox, suite);
    run
}

/// Each rule of the suite matches one whole symptom, and its reason is the name of the case that it must excuse.
#[track_caller]
fn each_rule_excuses_its_case(suite: &str, count: usize) {
    let sandbox = stored("symptoms");
    sandbox.run(&format!("check {suite} --json report.json")).exits(0);
    let report = json(&sandbox, "report.json");
    let cases = report["suites"][0]["cases"].as_array().unwrap();
    let list: toml::Table = sandbox.read(&format!("{suite}/known-failures/port.toml")).parse().unwrap();
    let rules = list["rule"].as_array().unwrap();
    assert_eq!(rules.len(), count);
    for rule in rules {
        let [symptom, name] = ["symptom", "reason"].map(|key| rule[key].as_str().unwrap());
        assert!(symptom.starts_with('^') && symptom.ends_with('$'), "{symptom} is not anchored");
        let case = cases.iter().find(|case| case["id"] == format!("{suite}::published::added::{name}"));
        let result = &case.unwrap()["results"][0];
        let mut reasons = result["known_reason"].as_str().unwrap_or_default().split("; ");
        assert!(reasons.any(|reason| reason == name), "{symptom} does not excuse {name}: {result:#}");
    }
    freeze_changes_nothing(&sandbox, suite);
}

#[test]
fn every_kind_of_answer_is_still_given() {
    passes("calls").ends_with("52 passed, 0 failed");
}

#[test]
fn each_setting_under_compare_still_accepts_its_case() {
    passes("compare").says("8 cases passed only through it").ends_with("8 passed, 0 failed");
    // This setting has a suite of its own, since it accepts all that `exceptions` does.
    passes("compare-any-exception").says("1 case passed only through it").ends_with("1 passed, 0 failed");
}

#[test]
fn sources_are_still_read_with_no_oracle() {
    passes("sources").says("no oracle").ends_with("4 passed, 0 failed");
}

/// The release passed one case whose rule is for a tuple in place of a list, though its item is wrong too.
#[test]
fn listed_failures_are_still_excused() {
    let sandbox = stored(".");
    let run = sandbox.run("check listed").exits(1).says("at issue   at [0], in the value: 2 in place of 1");
    run.says("the oracle is known to be wrong on 2 pinned cases")
        .ends_with("3 passed, 1 failed, 7 known to fail");
    freeze_changes_nothing(&sandbox, "listed");
    sandbox
        .edit("listed/port.py", "(2,)", "(1,)")
        .run("check listed --filter by-*")
        .exits(0)
        .says("a rule excused 1 case: by-input")
        .says("a rule excused 1 case: by-both");
}

#[test]
fn the_symptoms_of_bytes_keep_their_words() {
    each_rule_excuses_its_case("bytes", 45);
}

#[test]
fn the_symptoms_of_loosened_json_keep_their_words() {
    each_rule_excuses_its_case("json", 4);
}

#[test]
fn the_symptoms_of_values_keep_their_words() {
    each_rule_excuses_its_case("values", 38);
}

#[test]
fn the_symptoms_of_a_command_keep_their_words() {
    each_rule_excuses_its_case("command", 22);
}

#[test]
fn the_symptoms_of_a_worker_keep_their_words() {
    each_rule_excuses_its_case("worker", 20);
}

/// The candidate never answers and there is no oracle, so a busy machine gives the same result.
#[test]
fn the_symptom_of_a_timeout_keeps_its_words() {
    each_rule_excuses_its_case("timeout", 1);
}

#[test]
fn reports_of_check_are_still_rendered_and_merged() {
    let sandbox = stored("reports");
    for files in ["check.json", "report.json", "shard-1.json shard-2.json"] {
        sandbox
            .run(&format!("report {files} --html page.html --junit tests.xml"))
            .exits(1)
            .says("FAIL sign::published::added::minus")
            .ends_with("2 passed, 1 failed");
    }
    freeze_changes_nothing(&sandbox, "sign");
}

#[test]
fn reports_of_check_still_serve_as_baselines() {
    let sandbox = stored("reports");
    sandbox.edit("sign/port.py", r#""plus\n""#, r#""minus\n" if text[0] == "-" else "plus\n""#);
    sandbox.run("check sign --json fresh.json").exits(0);
    for baseline in ["check.json", "report.json"] {
        sandbox
            .run(&format!("report fresh.json --baseline {baseline}"))
            .exits(0)
            .says("The oracle, the SPEC and the frozen answers are as in the baseline.")
            .says("Newly passing: 1")
            .never_says("Added: ")
            .never_says("Removed: ");
    }
}

/// The paths in `old` that lead to no value of the same type in any of `new`. The items of an array share one path,
/// since a later search may find others, or find them in another order.
fn lost(path: &str, old: &Value, new: &[&Value]) -> BTreeSet<String> {
    let new = Vec::from_iter(new.iter().copied().filter(|it| discriminant(*it) == discriminant(old)));
    match old {
        _ if new.is_empty() => BTreeSet::from([path.to_owned()]),
        Value::Array(items) => {
            let new = Vec::from_iter(new.iter().filter_map(|it| it.as_array()).flatten());
            items.iter().flat_map(|item| lost(&format!("{path}[]"), item, &new)).collect()
        }
        Value::Object(members) => {
            let at = |key: &String| Vec::from_iter(new.iter().filter_map(|it| it.get(key)));
            members.iter().flat_map(|(key, value)| lost(&format!("{path}.{key}"), value, &at(key))).collect()
        }
        _ => BTreeSet::new(),
    }
}

/// Repeats the command that wrote a stored report, and gives the new report.
#[track_caller]
fn keeps_every_key(file: &str, command: &str) -> Value {
    let sandbox = stored("reports");
    sandbox.run(&format!("{command} --json fresh.json")).exits(1);
    let fresh = json(&sandbox, "fresh.json");
    let lost = lost("$", &json(&sandbox, file), &[&fresh]);
    assert!(lost.is_empty(), "these are gone, or have another type: {lost:#?}\n{fresh:#}");
    fresh
}

#[test]
fn check_and_report_still_write_every_key() {
    keeps_every_key("check.json", "check sign --controls");
    keeps_every_key("report.json", "report shard-1.json shard-2.json");
}

#[test]
fn fuzz_still_writes_every_key() {
    let report = keeps_every_key("fuzz.json", "fuzz sign --runs 200 --seed 1 --save");
    // The rule has a symptom that `check` never gives, in which the oracle rejects with no frozen answer beside it.
    assert!(report["rules"][0]["excused"].as_u64() > Some(0), "{report:#}");
}

#[test]
fn mutate_still_writes_every_key() {
    keeps_every_key("mutate.json", "mutate sign --runs 50 --seed 1");
    keeps_every_key("mutate-save.json", "mutate sign --runs 50 --seed 1 --save");
}

/// Every call differs, so the search ends at its limit on differences, long before its time is up.
#[test]
fn compare_still_writes_every_key() {
    keeps_every_key("compare.json", "compare original.py:pair ported.py:pair --runs 600 --seed 1");
}
