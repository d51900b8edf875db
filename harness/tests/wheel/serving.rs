//! The program's side of the plugin, which needs no wheel.

use serde_json::Value;

use crate::support::{BASICS, Run, Sandbox};

#[test]
fn each_request_gets_a_report_with_the_lock_problems_that_touch_it() {
    let sandbox = Sandbox::shout();
    sandbox.edit("shout/port.py", "2 if", "3 if").edit(BASICS, "abc", "abC");
    let requests =
        "[\"shout::published::basics::doubled\"]\n[\"shout::published::basics::word\"]\n[]\n\n[]\n";
    let replies = sandbox.feed("serve-pytest shout", requests).exits(0).stdout;
    let [wrong, edited, whole] = Vec::from_iter(replies.lines())[..] else { panic!("{replies}") };
    let message = |reply: &str, path: &str| {
        let report: Value = serde_json::from_str(reply).unwrap();
        report.pointer(&format!("/suites/0{path}/message")).map(Value::to_string).unwrap_or_default()
    };
    assert!(message(wrong, "/cases/0/results/0").contains("the candidate is wrong"));
    assert_eq!(message(wrong, "/cases/0"), "");
    assert!(message(edited, "/cases/0").contains("changed: the input"));
    assert!(message(whole, "").contains("changed: the input"));
}

#[test]
fn such_a_report_opens_as_any_other_and_never_passes_for_a_whole_run() {
    let sandbox = Sandbox::shout();
    sandbox.remove("shout/cases/hidden").remove("shout/suite.lock").run("freeze shout").exits(0);
    sandbox.edit("shout/port.py", "2 if", "3 if");
    let report = |names: &[&str]| {
        let ids = Value::from_iter(names.iter().map(|name| format!("shout::published::basics::{name}")));
        let reply = sandbox.feed("serve-pytest shout", ids.to_string()).exits(0).stdout;
        sandbox.write("reply.json", reply).run("report reply.json")
    };
    report(&["word", "digits", "doubled"]).exits(1).ends_with("2 passed, 1 failed");
    report(&["word"]).exits(2).says("do not hold the 3 cases");
}

#[test]
fn a_request_names_cases_exactly_or_is_refused() {
    let sandbox = Sandbox::shout();
    for request in ["[\"word\"]", "[\"shout::published::basics::*\"]"] {
        sandbox.feed("serve-pytest shout", request).exits(2).says("has no case");
    }
    sandbox.feed("serve-pytest shout", "word").exits(2).says("a JSON array");
}

#[test]
fn a_listing_starts_nothing_and_keeps_hidden_cases_hidden() {
    let sandbox = Sandbox::shout();
    sandbox.remove("shout/port.py");
    let run = Run::of(sandbox.command("serve-pytest shout --list").env("TRIBUNAL_PYTHON", "absent"));
    run.exits(0).says("shout::published::basics::word").says("shout::hidden::").never_says("secret");
}
