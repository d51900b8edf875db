//! JSON and JUnit XML.

use super::{assert_inert, hostile, json, many};
use crate::support::{Run, Sandbox, python, workspace};

/// A line for each test case, from a real XML parser, which also checks the counts.
fn junit(sandbox: &Sandbox) -> String {
    let script = "
import xml.etree.ElementTree as tree
root = tree.parse('r.xml').getroot()
for group in [root, *root]:
    counted = [len(group.findall('.//' + tag)) for tag in ('testcase', 'failure', 'skipped')]
    assert counted == [int(group.get(name)) for name in ('tests', 'failures', 'skipped')]
for case in root.iter('testcase'):
    print(case.get('name'), *[f'{child.tag}: {child.get(\"message\")}' for child in case], sep=' | ')
";
    Run::of(sandbox.program(python()).args(["-c", script])).exits(0).stdout
}

#[test]
fn hostile_text_stays_text_in_every_format() {
    let sandbox = hostile();
    let run =
        sandbox.run("check shout --json r.json --junit r.xml --html r.html").exits(1).says(r"\xff</script>");
    assert_inert(&run.says("| ::error::boo").text());
    for file in ["r.json", "r.xml", "r.html"] {
        // The stderr in a page is shown with its lines, where no runner reads it.
        assert_inert(&sandbox.read(file).replace("\n::error::boo\n", ""));
    }
    assert!(
        junit(&sandbox).contains(r"a,b\x3a<c>::</script><img src=x onerror=console.error(1)>]]>\x00\x1b[31m")
    );
    let page = sandbox.read("r.html");
    assert!(page.matches("</script>").count() == 1 && !page.contains("<img"));
    for command in [
        "report r.json",
        "coverage shout --full",
        "diff shout --input shout/cases/published",
        "controls shout --full -- cat",
    ] {
        assert_inert(&sandbox.run(command).text());
    }
}

#[test]
fn json_is_the_same_at_any_parallelism_and_names_the_lock_and_runtime() {
    let sandbox = many();
    sandbox.run("check shout -j1 --json out/one.json").exits(1);
    sandbox.run("check shout -j5 --json out/five.json").exits(1);
    assert_eq!(sandbox.read("out/one.json"), sandbox.read("out/five.json"));
    let report = json(&sandbox, "out/one.json");
    let suite = &report["suites"][0];
    assert_eq!((report["format"].as_u64(), suite["cases"].as_array().unwrap().len()), (Some(1), 64));
    assert!(suite["oracle"]["runtime"].as_str().unwrap().starts_with("Python 3."));
    sandbox.feed("add shout more", "more").exits(0);
    sandbox.run("check shout --json out/one.json").exits(1);
    assert_ne!(json(&sandbox, "out/one.json")["suites"][0]["digests"]["lock"], suite["digests"]["lock"]);
}

#[test]
fn junit_has_a_test_for_each_case_and_candidate() {
    let sandbox = Sandbox::shout();
    sandbox.run("check shout --junit r.xml --candidate port -- sh -c 'echo ABC'").exits(1);
    let tests = junit(&sandbox);
    assert_eq!(tests.lines().count(), 8);
    assert!(tests.contains("basics::digits [port]\nshout::published::basics::digits [sh -c echo ABC] | failure: the candidate is wrong: the first difference: another word or number\n"));
}

#[test]
fn what_fails_the_run_fails_in_junit_and_in_report() {
    let sandbox = Sandbox::shout();
    let list =
        "'shout::published::basics::word' = 'a'\n'shout::published::basics::doubled' = 'b'\n'gone' = 'c'\n";
    sandbox.write("shout/known-failures/port.toml", list).edit("shout/port.py", "2 if", "1 if").edit(
        "shout/SPEC.md",
        ".",
        "!",
    );
    sandbox.run("check shout --junit r.xml --json r.json --html r.html").exits(3);
    let tests = junit(&sandbox);
    for line in [
        "shout::lock | failure: the suite shout does not match its lock",
        "shout::known-failures | failure: these known failures of port match no case",
        "word | failure: it passes, but is listed",
        "doubled | skipped: known failure: b",
    ] {
        assert!(tests.contains(line), "{tests}");
    }
    assert!(sandbox.read("r.html").contains("<strong>Not to be trusted</strong>"));
    sandbox.run("report r.json").exits(3).says("changed: the SPEC").says("NEW PASS").says("STALE");
}

#[test]
fn a_run_that_stops_short_leaves_no_earlier_report() {
    let sandbox = Sandbox::shout();
    sandbox.run("check shout --json r.json --junit r.xml").exits(0);
    sandbox.run("report r.json --html r.json").exits(2).says("named twice");
    sandbox.run("check shout --json r.json --junit r.xml -- no-such-program").exits(2);
    assert!(!sandbox.path("r.json").exists() && !sandbox.path("r.xml").exists());
    sandbox.run("check shout --json shout/suite.toml/r.json").exits(2).says("cannot write");
}

#[test]
fn an_edited_report_is_refused() {
    let sandbox = many();
    sandbox.run("check shout --json r.json").exits(1);
    let text = sandbox.read("r.json");
    let mut without_failures = json(&sandbox, "r.json");
    let cases = without_failures["suites"][0]["cases"].as_array_mut().unwrap();
    cases.retain(|case| case["results"][0]["verdict"] == "pass");
    without_failures["suites"][0]["selected"] = 58.into();
    let edits = [
        (text.replace("\"failed\"", "\"passed\""), "edited or damaged"),
        (text.replace("\"port\"", "\"\\u001b[2J\""), "edited or damaged"),
        (text.replace("\"port\"", "\"\\n::error::x\""), "edited or damaged"),
        (text.replace("\"port\"", "\"\u{9b}\""), "edited or damaged"),
        (text.replace("\"candidates\": [", "\"candidates\": [{\"name\": \"x\"},"), "edited or damaged"),
        (without_failures.to_string(), "do not hold the 58 cases"),
        (r#"{"format": 1, "suites": []}"#.to_owned(), "edited or damaged"),
        (text.replace("\"format\": 1", "\"format\": 2"), "is in format 2"),
        (text[..text.len() / 2].to_owned(), "not a report"),
    ];
    for (edited, complaint) in edits {
        assert_inert(&sandbox.write("r.json", edited).run("report r.json").exits(2).says(complaint).text());
    }
    sandbox.write("r.json", format!("\u{feff}{}", text.replace('\n', "\r\n"))).run("report r.json").exits(1);
}

#[test]
fn a_report_is_read_whatever_its_suite_is_called() {
    let sandbox = hostile();
    sandbox.write("shout/controls/c.toml", "mistake = \"One,\\n##[two]\" \ncommand = ['cat']");
    for name in [" ", "##[x] a::b\n"] {
        std::fs::rename(sandbox.path("shout"), sandbox.path(name)).unwrap();
        let check = sandbox.run(&format!("check './{name}' --controls --json r.json")).exits(1);
        assert_eq!(sandbox.run("report r.json").exits(1).stdout, check.stdout);
        std::fs::rename(sandbox.path(name), sandbox.path("shout")).unwrap();
    }
}

#[test]
fn the_last_line_counts_known_failures() {
    let sandbox = many();
    sandbox
        .run("check shout --record-failures Sevens")
        .exits(0)
        .ends_with("58 passed, 0 failed, 6 known to fail");
}

#[test]
fn a_stored_report_of_format_1_opens_whole() {
    let sandbox = Sandbox::new();
    sandbox.copy(workspace().join("harness/tests/stored/format-1-report.json"), "old.json");
    sandbox.run("report old.json --json new.json --html r.html --junit r.xml").exits(1);
    assert_eq!(json(&sandbox, "new.json"), json(&sandbox, "old.json"));
}

#[test]
fn a_report_never_destroys_a_file_named_by_mistake() {
    let sandbox = Sandbox::shout();
    sandbox
        .write("notes.txt", "mine")
        .write("mine.json", crate::support::SHOUT_PUBLISHED)
        .write("other.xml", "<other/>");
    for index in [1, 2] {
        sandbox.run(&format!("check shout --shard {index}/2 --json {index}.json")).exits(0);
    }
    let before = sandbox.snapshot("");
    sandbox.run("report --json 1.json 2.json").exits(2).says("holds a shard's report");
    for flag in ["--html notes.txt", "--json mine.json", "--junit shout/oracle.py", "--json shout/suite.lock"]
    {
        sandbox.run(&format!("check shout {flag}")).exits(2).says("is not a report");
    }
    sandbox.run("check shout --junit other.xml").exits(2).says("is not a report");
    assert_eq!(sandbox.snapshot(""), before);
    for _ in 0..2 {
        sandbox.run("check shout --junit r.xml --html shout/r.html --json 1.json").exits(0);
    }
}

#[test]
fn a_control_that_cannot_run_does_not_stop_the_report() {
    let sandbox = many();
    sandbox.edit("shout/controls/no-ones.toml", "find = '", "find = 'gone ");
    sandbox.run("check shout --html r.html").exits(1).ends_with("58 passed, 6 failed");
    let page = sandbox.read("r.html");
    assert!(page.contains("not caught") && page.contains("It could not run: shout/controls/no-ones.toml:3"));
}

#[test]
fn junit_names_are_unique_even_among_candidates_of_one_name() {
    let sandbox = super::many();
    sandbox.write("shout/controls/port.toml", sandbox.read("shout/controls/no-ones.toml"));
    sandbox.run("check shout --candidate port --control port --junit r.xml").exits(1);
    let xml = sandbox.read("r.xml");
    let names = xml.split("<testcase name=\"").skip(1).map(|rest| rest.split('"').next());
    assert_eq!(std::collections::HashSet::<_>::from_iter(names).len(), 2 * 64);
}
