//! A port in progress, and its list of the cases that it still fails.

use crate::support::{SHOUT, Sandbox};

const LIST: &str = "shout/known-failures/port.toml";
const DOUBLED: &str = "\"shout::published::basics::doubled\"";

/// The port does `what` in place of doubling.
fn set_port(sandbox: &Sandbox, what: &str) {
    sandbox.write("shout/port.py", SHOUT.replace("2 if", &format!("{what} if")));
}

fn with_listed_wrong_answer() -> Sandbox {
    let sandbox = Sandbox::shout();
    set_port(&sandbox, "1");
    sandbox.run("check shout").exits(1);
    sandbox.run("check shout --record-failures 'No doubling yet'").exits(0).says(LIST);
    sandbox
}

#[test]
fn a_listed_failure_does_not_fail_the_run() {
    let sandbox = with_listed_wrong_answer();
    assert!(
        sandbox.read(LIST).starts_with(&format!("{DOUBLED} = {{ reason = \"No doubling yet\", answer = \""))
    );
    sandbox
        .run("check shout")
        .exits(0)
        .says("1 known to fail")
        .ends_with("3 passed, 0 failed, 1 known to fail");
    sandbox.run("check shout --python shout/port.py:shout").exits(1);
    sandbox
        .run("check shout --candidate port --candidate port")
        .exits(0)
        .ends_with("3 passed, 0 failed, 1 known to fail");
    sandbox
        .write("outside/basics.json", crate::support::SHOUT_PUBLISHED)
        .run("check shout --cases outside")
        .exits(1);
}

#[test]
fn new_failures_and_new_passes_are_reported_apart() {
    let sandbox = with_listed_wrong_answer();
    set_port(&sandbox, "2");
    sandbox
        .run("check shout")
        .exits(1)
        .says("NEW PASS")
        .never_says("FAIL shout")
        .ends_with("3 passed, 1 failed");
    sandbox.edit("shout/port.py", "body.upper()", "body.upper().strip(b'3')");
    let run = sandbox.run("check shout").exits(1).says("FAIL shout::published::basics::digits");
    run.says("1 newly failing, 1 newly passing");
}

#[test]
fn an_entry_that_matches_nothing_fails_the_run_whatever_the_filter() {
    let sandbox = with_listed_wrong_answer();
    sandbox.run("check shout --filter word").exits(0);
    sandbox.write(LIST, sandbox.read(LIST) + "\"shout::published::basics::gone\" = \"old\"\n");
    sandbox.run("check shout --filter word").exits(1).says("STALE").says("basics::gone");
}

#[test]
fn a_listed_wrong_answer_excuses_no_fault() {
    let sandbox = with_listed_wrong_answer();
    for (what, kind) in [("__import__('os').abort()", "crash"), ("1 / 0", "exception")] {
        set_port(&sandbox, what);
        sandbox.run("check shout").exits(1).says(&format!("faults ({kind})")).says("does not excuse");
    }
    set_port(&sandbox, "__import__('time').sleep(60)");
    crate::support::with_short_timeout(|timeout| {
        sandbox
            .run(&format!("check shout --timeout {timeout} --filter doubled"))
            .exits(1)
            .says("faults (timeout)");
    });
}

#[test]
fn a_listed_fault_excuses_only_its_own_kind() {
    let sandbox = with_listed_wrong_answer();
    set_port(&sandbox, "1 / 0");
    sandbox.run("check shout --record-failures unused").exits(0);
    assert_eq!(
        sandbox.read(LIST),
        format!("{DOUBLED} = {{ reason = \"No doubling yet\", fault = \"exception\" }}\n")
    );
    for what in ["__import__('os').abort()", "1"] {
        set_port(&sandbox, what);
        sandbox.run("check shout").exits(1);
    }
}

#[test]
fn recording_keeps_comments_and_entries_that_did_not_run() {
    let sandbox = with_listed_wrong_answer();
    let kept = format!("# Next week.\n{DOUBLED} = 'Mine' # soon\n");
    sandbox.write(LIST, format!("{kept}\"shout::published::basics::word\" = 'passes'\n\"gone\" = 'gone'\n"));
    sandbox.run("check shout --filter word --record-failures new").exits(0);
    assert_eq!(sandbox.read(LIST), kept);
}

#[test]
fn what_cannot_be_listed_is_refused() {
    let sandbox = with_listed_wrong_answer();
    sandbox.run("check shout --record-failures why -- cat").exits(2).says("one from suite.toml");
    sandbox.run("check shout --record-failures ''").exits(2).says("needs a reason");
    sandbox
        .write(LIST, format!("{DOUBLED} = ''\n"))
        .run("check shout")
        .exits(2)
        .says("port.toml:1:1: a known failure needs a reason");
    sandbox.remove(LIST).edit("shout/SPEC.md", ".", "!").run("check shout --record-failures why").exits(3);
    assert!(!sandbox.path(LIST).exists());
}

#[test]
fn a_list_does_not_excuse_the_suite() {
    let sandbox = with_listed_wrong_answer();
    sandbox
        .edit(crate::support::BASICS, "ABAB", "AB")
        .run("check shout")
        .exits(3)
        .says("the oracle has drifted");
}

#[test]
fn a_recorded_entry_excuses_that_wrong_answer_and_no_other() {
    let sandbox = with_listed_wrong_answer();
    for other in ["3", "exec('raise NotImplementedError')"] {
        set_port(&sandbox, other);
        sandbox.run("check shout").exits(1).says("does not excuse");
        sandbox.run("check shout --record-failures unused").exits(0);
        sandbox.run("check shout").exits(0);
    }
    assert!(sandbox.read(LIST).contains("No doubling yet"));
}

#[test]
fn no_comment_is_lost_when_entries_go_change_or_come() {
    let sandbox = with_listed_wrong_answer();
    for list in [
        "# one\n# two\n# three\n# four".to_owned(),
        format!("# one\n\n'gone' = 'a' # two\n# three\n{DOUBLED} = 'b' # four\n"),
        format!("\u{feff}# one\r\n{DOUBLED} = 'b' # two\r\n# three\r\n'gone' = 'a'\r\n# four\r\n"),
        format!(
            "# one\n[gone] # two\nreason = 'a'\nfault = 'crash'\n# three\n[{DOUBLED}]\nreason = 'b' # four\nfault = 'crash'"
        ),
    ] {
        sandbox.write(LIST, &list).run("check shout --record-failures new").exits(0);
        let written = sandbox.read(LIST);
        let places =
            ["# one", "# two", "# three", "# four"].map(|comment| written.find(comment).expect(&written));
        assert!(
            places.is_sorted() && places[0] < written.find(DOUBLED).unwrap() && !written.contains("gone"),
            "{written}"
        );
        assert_eq!(written.contains('\r'), list.contains('\r'));
        sandbox.run("check shout").exits(0);
    }
}

#[test]
#[ignore = "a load test: it times slow answers against deadlines"]
fn the_replay_of_a_listed_case_gives_no_other_case_more_time() {
    let sandbox = Sandbox::shout();
    sandbox.feed("add shout n --lines", (0..120).map(|n| format!("n{n}\n")).collect::<String>()).exits(0);
    let quirks = "    if body == b'n15': return b''\n    if body == b'n18': time.sleep(3)\n    return";
    sandbox.write(
        "shout/port.py",
        format!("import time\ntime.sleep(2.5)\n{}", SHOUT.replace("    return", quirks)),
    );
    sandbox.write(LIST, "'shout::published::added::n-16' = 'Not yet'");
    sandbox.run("check shout -j1 --timeout 2s --filter 'n-*'").exits(1).says("n-19\n").says("(timeout)");
}
