//! A hidden case's digests say when it changes, and nothing else.

use super::json;
use crate::support::{Run, Sandbox};

const SAME: &str = "the frozen answers are as in the baseline";

/// Writes `old.json` as an earlier release did, with the lock's digests for every case.
fn report_unmasked(sandbox: &Sandbox) {
    sandbox.run("check shout --json old.json").exits(0);
    let (mut report, lock) = (json(sandbox, "old.json"), sandbox.read("shout/suite.lock"));
    for case in report["suites"][0]["cases"].as_array_mut().unwrap() {
        let line = lock.lines().find(|line| line.contains(case["id"].as_str().unwrap())).unwrap();
        let fields: Vec<_> = line.split('\t').collect();
        (case["request"], case["answer"]) = (fields[2].into(), fields[3].into());
        case.as_object_mut().unwrap().remove("masked");
    }
    sandbox.write("old.json", report.to_string());
}

#[test]
fn equal_inputs_and_answers_do_not_look_equal() {
    let sandbox = Sandbox::shout();
    let twins = r#"{"cases": [{"name": "one", "input": "abc"}, {"name": "two", "input": "abc"}]}"#;
    sandbox.write("shout/cases/hidden/twins.json", twins).run("freeze shout").exits(0);
    sandbox.run("check shout --json r.json").exits(0);
    let report = json(&sandbox, "r.json");
    let cases = report["suites"][0]["cases"].as_array().unwrap();
    let digests = cases.iter().flat_map(|case| [&case["request"], &case["answer"]]);
    assert_eq!(std::collections::HashSet::<_>::from_iter(digests).len(), cases.len() * 2);
}

#[test]
#[ignore = "a load test: it times slow answers against deadlines"]
fn a_baseline_of_either_kind_names_the_hidden_answer_that_changed() {
    let sandbox = Sandbox::shout();
    let far_away = Sandbox::new();
    let without_the_suite = || {
        let [new, old] = ["new.json", "old.json"].map(|name| sandbox.path(name));
        Run::of(far_away.command("report").arg(new).arg("--baseline").arg(old))
    };
    report_unmasked(&sandbox);
    sandbox.run("check shout --json new.json").exits(0);
    without_the_suite().says(SAME);

    sandbox.copy(sandbox.path("new.json"), "masked.json").feed("add shout more --hidden", "more").exits(0);
    sandbox.run("check shout --json new.json").exits(0);
    sandbox.run("report new.json --baseline old.json").says(SAME);

    sandbox.edit("shout/oracle.py", "upper()", "upper().strip(b'T')").run("freeze shout --reason T").exits(0);
    sandbox.run("check shout --json new.json").exits(1);
    for baseline in ["old.json", "masked.json"] {
        let run = sandbox.run(&format!("report new.json --baseline {baseline}")).never_says("secret");
        assert_eq!(
            run.says("the frozen answer of shout::hidden::").stdout.matches("frozen answer of").count(),
            1
        );
    }
    without_the_suite().says("the hidden cases of shout may have changed");
}
