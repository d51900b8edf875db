//! `freeze`: filling in answers, and the change procedure.

use crate::support::{BASICS, SHOUT_PUBLISHED, Sandbox};

/// An oracle that now answers `123` differently, and the pinned `abc` as before.
fn with_changed_oracle() -> Sandbox {
    let sandbox = Sandbox::shout();
    sandbox.edit("shout/oracle.py", "body.upper()", "body.upper().replace(b'2', b'two')");
    sandbox
}

#[test]
fn missing_answers_are_filled_in_and_no_other_byte_moves() {
    let sandbox = Sandbox::shout();
    let before = "\u{feff}{\"cases\":[\r\n\t{\r\n\t\t\"name\" : \"a\",\r\n\t\t\"input\" : \"\\u0061\"\r\n\t},\r\n\t{\"input_hex\":\"FF\",\"name\":\"b\"}]}";
    sandbox
        .write("shout/cases/published/more.json", before)
        .run("freeze shout")
        .exits(0)
        .says("v1: 6 cases, 2 answers");
    let after = before
        .replace("\\u0061\"", "\\u0061\",\r\n\t\t\"expected_output\" : \"A\\n\"")
        .replace("\"b\"}", "\"b\",\"expected_output_hex\":\"ff0a\"}");
    assert_eq!(sandbox.read("shout/cases/published/more.json"), after);
    assert_eq!(sandbox.read(BASICS), SHOUT_PUBLISHED);
    sandbox.run("check shout").exits(0);
    sandbox.run("freeze shout --reason none").exits(0).says("v1 is already frozen");
}

#[test]
fn a_change_needs_a_reason_and_then_bumps_the_version() {
    let sandbox = with_changed_oracle();
    let before = sandbox.snapshot("shout");
    let run =
        sandbox.run("freeze shout").exits(3).says("changed: the oracle's file oracle.py").says("--reason");
    let run =
        run.says("expected output of shout::published::basics::digits (SH-1)").says(r"oracle     1two3\n");
    assert_eq!(run.says("requirements touched: SH-1\n").stdout.matches("basics::digits").count(), 1);
    sandbox.run("freeze shout --reason ' '").exits(2);
    assert_eq!(sandbox.snapshot("shout"), before);

    let run = sandbox.run("freeze shout --reason 'Spell out 2'").exits(0);
    run.says("Change the shout contract to version 2\n\nReason: Spell out 2\n\nRequirements: SH-1\n");
    assert_eq!(sandbox.read(BASICS), SHOUT_PUBLISHED.replace("123\\n", "1two3\\n"));
    sandbox.run("check shout").exits(1).says("shout v2");
}

#[test]
fn a_stored_answer_is_guarded_even_with_no_lock() {
    let sandbox = with_changed_oracle();
    sandbox.remove("shout/suite.lock").run("freeze shout").exits(3).says("basics::digits");
    assert_eq!(sandbox.read(BASICS), SHOUT_PUBLISHED);
    assert!(!sandbox.path("shout/suite.lock").exists());
}

#[test]
fn deleting_an_answer_does_not_slip_a_new_one_past_the_lock() {
    let sandbox = Sandbox::shout();
    sandbox.edit(BASICS, "\"123\", \"expected_output\": \"123\\n\"", "\"124\"");
    sandbox.run("freeze shout").exits(3).says("the input or options and the expected output of");
}

#[test]
fn dropping_a_case_or_widening_rejects_needs_a_reason() {
    let sandbox = Sandbox::shout();
    sandbox.edit("shout/suite.toml", "[oracle]", "[oracle]\nrejects = [\"Exception\"]");
    sandbox.run("freeze shout").exits(3).says("added: `oracle.rejects`");
    sandbox.remove(BASICS).run("freeze shout").exits(3).says("removed: the case").says("touched: SH-1, SH-2");
}

#[test]
fn a_new_option_or_fixture_needs_none() {
    let sandbox = Sandbox::shout();
    sandbox
        .write("shout/fixtures/new.txt", "")
        .run("freeze shout")
        .exits(0)
        .says("added: the oracle's file")
        .says("v1");
}

#[test]
fn a_pinned_answer_is_never_rewritten() {
    let sandbox = Sandbox::shout();
    let before = sandbox.edit("shout/oracle.py", "upper", "lower").snapshot("shout");
    sandbox
        .run("freeze shout --reason quieter")
        .exits(3)
        .says("word: the oracle disagrees with the pinned answer");
    assert_eq!(sandbox.snapshot("shout"), before);
}

#[test]
fn a_fault_or_an_unsteady_answer_is_never_frozen() {
    let sandbox = Sandbox::shout();
    for (answer, complaint) in
        [("1 / 0", "ZeroDivisionError"), ("str(__import__('os').getpid()).encode()", "not deterministic")]
    {
        let oracle =
            crate::support::SHOUT.replace("return ", &format!("return {answer} if body == b'123' else "));
        let before = sandbox.write("shout/oracle.py", oracle).snapshot("shout");
        sandbox.run("freeze shout --reason why").exits(3).says(complaint);
        assert_eq!(sandbox.snapshot("shout"), before);
    }
}

#[test]
fn an_answer_in_a_file_is_rewritten_there_unless_the_file_is_shared() {
    let sandbox = with_changed_oracle();
    let manifest = r#"{"cases": [{"name": "own", "input": "2", "expected_output_file": "data/own"},
        {"name": "shared", "input_file": "data/both", "expected_output_file": "data/both"}]}"#;
    sandbox
        .write("shout/cases/published/files.json", manifest)
        .write("shout/data/own", "")
        .write("shout/data/both", "22");
    sandbox.run("freeze shout --reason files").exits(0);
    assert_eq!([sandbox.read("shout/data/own"), sandbox.read("shout/data/both")], ["two\n", "22"]);
    let expected =
        manifest.replace(r#""expected_output_file": "data/both""#, r#""expected_output": "twotwo\n""#);
    assert_eq!(sandbox.read("shout/cases/published/files.json"), expected);
    sandbox.run("check shout --python shout/oracle.py:shout").exits(0);
}

#[test]
fn an_output_can_become_a_rejection_and_back() {
    let sandbox = Sandbox::shout();
    sandbox.edit(BASICS, "\"123\\n\"", "\"123\\n\", \"expected_reject\": false");
    sandbox.edit("shout/suite.toml", "[oracle]", "[oracle]\nrejects = [\"ValueError\"]");
    sandbox.edit("shout/oracle.py", "    return", "    if body == b'123': raise ValueError\n    return");
    sandbox.run("freeze shout --reason stricter").exits(0);
    assert!(sandbox.read(BASICS).contains(r#""input": "123", "expected_reject": "ValueError"}"#));
    sandbox
        .write("shout/oracle.py", crate::support::SHOUT)
        .run("freeze shout --reason back")
        .exits(0)
        .says("v3");
    assert_eq!(sandbox.read(BASICS), SHOUT_PUBLISHED);
}

#[test]
fn a_damaged_lock_is_replaced_only_with_a_reason_and_keeps_counting() {
    let sandbox = Sandbox::shout();
    sandbox.edit("shout/suite.lock", "version\t1\n", "<<<<<<< a\nversion\t4\n=======\nversion\t6\n");
    sandbox.run("freeze shout").exits(3).says("a merge conflict");
    sandbox.run("freeze shout --reason merged").exits(0).says("v7");
}

#[test]
fn a_name_that_stands_for_no_file_is_refused() {
    let sandbox = Sandbox::shout();
    sandbox
        .edit("shout/suite.toml", "fixtures/*", "fixture/*")
        .run("freeze shout --reason r")
        .exits(2)
        .says("matches no file");
    sandbox
        .remove("shout/SPEC.md")
        .run("freeze shout --reason r")
        .exits(2)
        .says("SPEC.md, which does not exist");
}

/// A suite in `s/` with no case, whose oracle's body is this.
fn with_oracle(body: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("ref.py", format!("seen = set()\ndef f(text):\n    {body}"));
    sandbox.run("init s --oracle ref.py:f --io text").exits(0);
    sandbox
}

#[test]
fn an_answer_that_depends_on_the_hash_seed_is_never_frozen() {
    let sandbox = with_oracle("return min(set(text), key=hash)");
    for input in ["ab", "cd", "ef", "gh"] {
        sandbox.feed("add s two", input).exits(3).says("under another hash seed");
    }
    sandbox.feed("add s one", "a").exits(0);
}

#[test]
fn an_answer_that_depends_on_other_cases_is_never_frozen() {
    let sandbox = with_oracle("seen.add(text)\n    return str(text == 'victim' and len(seen) > 1)");
    let others = |range: std::ops::Range<u32>| range.map(|n| format!("{n}\n")).collect::<String>();
    let list = format!("{}victim\n{}", others(0..50), others(50..99));
    sandbox
        .feed("add s n --lines", list)
        .exits(3)
        .says("n-51: the oracle is not deterministic")
        .says("alone");
    sandbox.feed("add s other", "other").exits(0);
    sandbox.feed("add s victim", "victim").exits(3).says("after the suite's other cases");
}
