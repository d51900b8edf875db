//! What each side ran as: merged across shards, shown on the page, and compared with a baseline.

use serde_json::{Value, json};

use crate::support::Sandbox;

/// Copies a report, with these fields for its oracle and its candidate.
fn ran_as(sandbox: &Sandbox, from: &str, to: &str, fields: Value) {
    let mut report = super::json(sandbox, from);
    for side in ["/suites/0/oracle", "/suites/0/candidates/0"] {
        let side = report.pointer_mut(side).unwrap().as_object_mut().unwrap();
        side.retain(|key, _| key == "name");
        side.extend(fields.as_object().unwrap().clone());
    }
    sandbox.write(to, report.to_string());
}

#[test]
fn shards_are_merged_and_shown() {
    let sandbox = Sandbox::shout();
    for index in [1, 2] {
        sandbox.run(&format!("check shout --shard {index}/2 --json {index}.json")).exits(0);
    }
    ran_as(&sandbox, "1.json", "1.json", json!({"packages": {"idna": "3.6", "six": "1.16"}}));
    ran_as(&sandbox, "2.json", "2.json", json!({"file": "lib/<a>.py", "packages": {"idna": "3.7"}}));
    sandbox.run("report 2.json 1.json --html r.html").exits(0);
    let page = sandbox.read("r.html");
    assert!(page.contains("idna 3.6; 3.7, six 1.16") && page.contains("lib/&#60;a&#62;.py"));
}

#[test]
fn a_baseline_names_each_change() {
    let sandbox = Sandbox::shout();
    sandbox.run("check shout --json r.json").exits(0);
    let old = json!({"runtime": "Python 3.11", "file": "a.py", "packages": {"idna": "3.6", "six": "1"}});
    let new = json!({"runtime": "Python 3.12", "file": "b.py", "packages": {"idna": "3.7", "attrs": "2"}});
    ran_as(&sandbox, "r.json", "old.json", old);
    ran_as(&sandbox, "r.json", "new.json", new);
    ran_as(&sandbox, "r.json", "bare.json", json!({"runtime": "Python 3.12"}));
    let run = sandbox.run("report new.json --baseline old.json --html r.html").exits(0);
    run.says("the oracle of shout: its runtime went from Python 3.11 to Python 3.12")
        .says("the candidate port of shout: its file went from a.py to b.py")
        .says("the package idna went from 3.6 to 3.7")
        .says("now imports the package attrs 2")
        .says("no longer imports the package six 1");
    assert!(sandbox.read("r.html").contains("went from a.py to b.py"));
    sandbox.run("report new.json --baseline bare.json").exits(0).never_says("What ran changed");
}
