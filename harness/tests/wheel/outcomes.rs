//! What pytest makes of each thing that can be wrong. Above all, none of them may pass.

use crate::environment::{counts, pytest};
use crate::support::{BASICS, EDITS, Run, SHOUT, Sandbox, python};

const LIST: &str = "shout/known-failures/port.toml";

fn with_wrong_port() -> Sandbox {
    let sandbox = Sandbox::shout();
    sandbox.edit("shout/port.py", "2 if", "3 if");
    sandbox
}

fn with_known_failure() -> Sandbox {
    let sandbox = with_wrong_port();
    sandbox.run("check shout --record-failures 'No <doubling> yet'").exits(0);
    sandbox
}

#[test]
#[ignore = "needs maturin, uv, the package index and a long build"]
fn a_failure_reads_as_it_does_in_check() {
    let sandbox = with_wrong_port();
    let check = sandbox.run("check shout").exits(1).stdout;
    let (_, block) = check.split_once("FAIL shout::published::basics::doubled\n").unwrap();
    let (block, _) = block.split_once("\n\n").unwrap();
    assert!(block.contains("ABABAB") && block.contains("rerun"), "{block}");
    for flags in ["", "-n 2"] {
        let run = counts(pytest(&sandbox, flags).exits(1), "1 failed, 4 passed");
        run.says("_ shout::published::basics::doubled _").says(block).never_says("nodes.py");
    }
}

#[test]
#[ignore = "needs maturin, uv, the package index and a long build"]
fn a_known_failure_is_an_xfail_while_it_fails_as_listed() {
    let sandbox = with_known_failure();
    counts(pytest(&sandbox, "-rx").exits(0), "4 passed, 1 xfailed").says("No <doubling> yet");
    counts(pytest(&sandbox, "--runxfail").exits(1), "1 failed, 4 passed").says("the candidate is wrong");
    sandbox.edit("shout/port.py", "3 if", "44 if");
    counts(pytest(&sandbox, "").exits(1), "1 failed, 4 passed").says("does not excuse this failure");
    sandbox.write("shout/port.py", SHOUT);
    counts(pytest(&sandbox, "-k doubled").exits(1), "1 failed, 4 deselected")
        .says("it passes, but is listed");
}

#[test]
#[ignore = "needs maturin, uv, the package index and a long build"]
fn the_summary_counts_the_cases_that_each_rule_excused() {
    let sandbox = with_wrong_port();
    let rules = "[[rule]]\nsymptom = 'word'\nreason = 'Thrice'\n[[rule]]\ninput = '%'\nreason = 'Signs'\n";
    sandbox.write(LIST, rules);
    for flags in ["", "-n 2"] {
        let run = counts(pytest(&sandbox, flags).exits(0), "4 passed, 1 xfailed");
        run.says("shout: a rule excused 1 case: Thrice\nshout: a rule excused no case: Signs\n");
    }
}

#[test]
#[ignore = "needs maturin, uv, the package index and a long build"]
fn a_run_of_calls_ends_with_the_names_that_are_not_done() {
    let sandbox = Sandbox::new();
    sandbox.write("o.py", "def f(n): return n\ndef g(n): return n\ndef h(n): print(n)\n");
    sandbox
        .write("p.py", "def f(n): return abs(n)\ndef h(n): pass\n")
        .run("init s --oracle o.py --python p.py")
        .exits(0);
    sandbox.add_lines("s", "c", &["f(1)", "f(-1)", "f(-20)", "g(1)", "h(1)"]);
    let check = sandbox.run("check s").exits(1).stdout;
    let table = check.split_once("with only passes\n").unwrap().1.split_once("\n\n").unwrap().0;
    assert_eq!(table.lines().count(), 4);
    for flags in ["", "-n 2"] {
        let run = counts(pytest(&sandbox, flags).exits(1), "4 failed, 2 passed");
        assert!(run.stdout.rsplit_once("FAILED").unwrap().1.contains(table), "{}", run.stdout);
    }
}

#[test]
#[ignore = "needs maturin, uv, the package index and a long build"]
fn a_list_excuses_neither_a_changed_oracle_nor_an_entry_with_no_case() {
    let sandbox = with_known_failure();
    sandbox.write(LIST, sandbox.read(LIST) + "\"shout::published::basics::gone\" = \"Old\"\n");
    counts(pytest(&sandbox, "").exits(1), "1 failed, 3 passed, 1 xfailed").says("match no case");
    sandbox.edit("shout/oracle.py", "def ", "def  ");
    counts(pytest(&sandbox, "-k doubled").exits(1), "1 failed, 4 deselected").says("does not match its lock");
}

#[test]
#[ignore = "needs maturin, uv, the package index and a long build"]
fn each_edit_fails_the_lock_and_the_cases_that_it_touches() {
    for (edit, words) in EDITS {
        let sandbox = Sandbox::shout();
        edit(&sandbox);
        pytest(&sandbox, "shout/suite.toml::lock").exits(1).says(words);
        let touched = if words.contains("hidden") { "hidden" } else { "word" };
        pytest(&sandbox, &format!("-k {touched}")).exits(1).says(words);
    }
    let sandbox = Sandbox::shout();
    sandbox.edit(BASICS, "abc", "abC");
    counts(pytest(&sandbox, "").exits(1), "2 failed, 3 passed");
}

#[test]
#[ignore = "needs maturin, uv, the package index and a long build"]
fn a_file_that_the_oracle_loads_late_must_be_locked() {
    let sandbox = Sandbox::shout();
    let load =
        "    if body == b'123':\n        try: import tweak\n        except ImportError: pass\n    return";
    sandbox.edit("shout/oracle.py", "    return", load).run("freeze shout --reason Test").exits(0);
    sandbox.write("shout/tweak.py", "").run("check shout").exits(3);
    for flags in ["", "-k digits", "-n 1"] {
        pytest(&sandbox, flags).exits(1).says("added: the oracle's file tweak.py");
    }
}

#[test]
#[ignore = "needs maturin, uv, the package index and a long build"]
fn a_run_that_cannot_start_is_an_error() {
    let sandbox = Sandbox::shout();
    counts(pytest(&sandbox, "--tribunal-candidate=-typo").exits(1), "5 errors").says("-typo");
    sandbox.write("shout/port.py", "import absent_module");
    for flags in ["", "-n 2"] {
        pytest(&sandbox, flags).exits(1).says("absent_module").never_says("skipped");
    }
    counts(pytest(&sandbox, "").exits(1), "5 errors");
    sandbox.remove("shout/cases");
    pytest(&sandbox, "-n 2").exits(1).says("has no cases");
    counts(pytest(&sandbox, "").exits(2), "1 error").says("has no cases");
    sandbox.remove("shout/suite.toml");
    counts(pytest(&sandbox, "").exits(2), "1 error").says("cannot read shout/suite.toml");
}

#[test]
#[ignore = "needs maturin, uv, the package index and a long build"]
fn a_program_that_is_killed_is_an_error_and_a_candidate_that_dies_is_a_failure() {
    let sandbox = Sandbox::shout();
    let port = |action: &str| {
        SHOUT.replace("    return", &format!("    import os\n    if twice: {action}\n    return"))
    };
    sandbox.write("shout/port.py", port("os._exit(0)"));
    counts(pytest(&sandbox, "").exits(1), "1 failed, 4 passed").says("crash");
    // A worker's parent is the program that this test started.
    sandbox.write("shout/port.py", port("os.kill(os.getppid(), 9)"));
    counts(pytest(&sandbox, "").exits(1), "5 errors").says("ended with signal 9");
}

#[test]
#[ignore = "needs maturin, uv, the package index and a long build"]
fn cases_that_are_added_after_collection_are_not_passed_over() {
    let sandbox = Sandbox::shout();
    sandbox.copy(sandbox.path("shout"), ".later").feed("add .later new", "new").exits(0);
    let hook = "import shutil\ndef pytest_collection_finish(): shutil.copytree('.later', 'shout', dirs_exist_ok=True)";
    sandbox.write("conftest.py", hook);
    counts(pytest(&sandbox, "").exits(1), "5 errors").says("changed after pytest collected them");
}

#[test]
#[ignore = "needs maturin, uv, the package index and a long build"]
fn a_hidden_case_shows_nothing_of_itself() {
    let sandbox = Sandbox::shout();
    sandbox.write(
        "shout/port.py",
        "import sys\ndef shout(body, twice=False):\n    print(body, file=sys.stderr)\n    return body",
    );
    sandbox.write("shout/cases/hidden/test-secret.txt", ">>> 'secret'\n1\n");
    for flags in
        ["--collect-only", "-vv -rA --showlocals --full-trace --junitxml=out.xml -o junit_family=xunit1"]
    {
        pytest(&sandbox, flags).says("hidden").never_says("secret");
    }
    let xml = sandbox.read("out.xml");
    assert!(xml.contains("hidden; --reveal") && !xml.to_lowercase().contains("secret"), "{xml}");
}

#[test]
#[ignore = "needs maturin, uv, the package index and a long build"]
fn junit_has_each_test_with_its_text() {
    let sandbox = with_known_failure();
    sandbox.edit("shout/port.py", "body.upper()", r"body.upper().replace(b'2', b'<\x1b]]>&')");
    pytest(&sandbox, "--junitxml=out.xml").exits(1);
    let script = "import xml.etree.ElementTree as E
for case in E.parse('out.xml').iter('testcase'): print(case.get('name'), *[(it.tag, it.get('message'), it.text) for it in case])";
    let read = Run::of(sandbox.program(python()).args(["-c", script])).exits(0);
    assert_eq!(read.stdout.lines().count(), 5);
    read.says("word\n")
        .says("digits ('failure'")
        .says(r"<\\x1b]]>&")
        .says("doubled ('skipped', 'No <doubling> yet'");
}

#[test]
#[ignore = "needs maturin, uv, the package index and a long build"]
fn each_candidate_that_is_named_is_judged() {
    let sandbox = Sandbox::shout();
    sandbox.write("shout/other.py", SHOUT.replace("2 if", "3 if"));
    let settings = sandbox.read("shout/suite.toml") + "[candidates.other]\npython = 'other.py:shout'\n";
    sandbox.write("shout/suite.toml", settings);
    counts(pytest(&sandbox, "").exits(0), "5 passed");
    counts(pytest(&sandbox, "--tribunal-candidate other").exits(1), "1 failed, 4 passed");
    let both = pytest(&sandbox, "--tribunal-candidate other --tribunal-candidate port");
    counts(both.exits(1), "1 failed, 4 passed").says("judging    other");
}

#[test]
#[ignore = "needs maturin, uv, the package index and a long build"]
fn the_summary_names_a_loosening() {
    let sandbox = Sandbox::shout();
    sandbox.write(
        "shout/suite.toml",
        sandbox.read("shout/suite.toml") + "[compare]\nignore = ['exception-class']\n",
    );
    sandbox.run("freeze shout --reason Test").exits(0);
    for flags in ["-q", "-n 2"] {
        pytest(&sandbox, flags).exits(0).says("shout: [compare] ").says("exception-class");
    }
}
