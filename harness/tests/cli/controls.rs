//! `controls` and `coverage`: how strong the cases are.

use crate::support::{BASICS, Sandbox};

fn with_control(replace: &str) -> Sandbox {
    let sandbox = Sandbox::shout();
    let control = format!(
        "mistake = 'Never doubles.'\ncovers = ['SH-2']\n[[edit]]\nfind = '2 if'\nreplace = '''{replace}'''\n"
    );
    sandbox.write("shout/controls/single.toml", control);
    sandbox
}

#[test]
fn a_control_is_caught_until_its_catching_case_is_removed() {
    let sandbox = with_control("1 if");
    let run = sandbox
        .run("controls shout")
        .exits(0)
        .says("CAUGHT shout::control::single (SH-2)")
        .says("Never doubles.");
    run.says("caught by  shout::published::basics::doubled\n").ends_with("1 of 1 control caught");
    assert!(!sandbox.read("shout/oracle.py").contains("1 if"));
    sandbox.run("check shout --control single").exits(1).ends_with("3 passed, 1 failed");

    sandbox.edit(
        BASICS,
        "\"twice\": true, \"input\": \"ab\", \"expected_output\": \"ABAB",
        "\"input\": \"ab\", \"expected_output\": \"AB",
    );
    sandbox.run("controls shout").exits(3).says("NOT CAUGHT");
    sandbox.run("freeze shout --reason weaker").exits(0);
    sandbox.run("controls shout").exits(1).says("it survives").ends_with("0 of 1 control caught");
}

#[test]
fn a_fault_does_not_catch_a_control() {
    with_control("1 / 0 if").run("controls shout").exits(1).says("its 1 faults or abstentions do not count");
}

#[test]
fn a_control_must_pass_some_case() {
    with_control("0 if True else 0 if").run("controls shout").exits(1).says("it passes no case");
}

#[test]
fn an_edit_must_match_exactly_once() {
    let sandbox = with_control("1 if");
    let control = "shout/controls/single.toml";
    sandbox
        .edit(control, "'2 if'", "'3 if'")
        .run("controls shout")
        .exits(2)
        .says("single.toml:4:8: this text is not in");
    sandbox.edit(control, "'3 if'", "'twice'").run("controls shout").exits(2).says("more than once");
    with_control("((").run("controls shout").exits(2).says("SyntaxError");
}

#[test]
fn a_drifted_oracle_does_not_make_controls_look_caught() {
    let sandbox = with_control("2 if");
    sandbox.edit(
        "shout/oracle.py",
        "body.upper()",
        "body.upper() * (1 + (body == b'123' and __import__('os').path.exists('drift')))",
    );
    sandbox.run("freeze shout --reason r").exits(0);
    sandbox.write("shout/drift", "").run("controls shout").exits(3).says("does not give the frozen answer");
}

#[test]
fn a_candidate_is_judged_as_a_control() {
    let sandbox = Sandbox::shout();
    sandbox.run("controls shout").exits(2).says("has no controls");
    sandbox.run("controls shout --candidate port").exits(1).says("it survives");
    sandbox.run("controls shout -- sh -c 'echo ABC'").exits(0).says("caught by");
}

#[test]
fn coverage_lists_each_requirement_with_its_cases_and_controls() {
    let run =
        with_control("1 if").run("coverage shout").exits(0).says("SH-1  2 published, 1 hidden; no control");
    let run =
        run.says("SH-2  1 published, 0 hidden; controls: single\n    shout::published::basics::doubled\n");
    run.ends_with("shout: 2 of 2 requirements covered");
}

#[test]
fn coverage_finds_an_id_with_no_case_and_a_covers_with_no_id() {
    let sandbox = with_control("1 if");
    sandbox.edit(BASICS, "SH-2", "SH-22").run("freeze shout --reason typo").exits(0);
    sandbox.edit("shout/controls/single.toml", "['SH-2']", "['SH-2', 'SH-7']");
    let run = sandbox
        .run("coverage shout")
        .exits(1)
        .says("GAP SH-2 has no case")
        .says("the control single covers SH-7");
    run.says("basics::doubled covers SH-22, which is not in the SPEC");
}

#[test]
fn coverage_with_no_id_cannot_run() {
    let sandbox = Sandbox::shout();
    sandbox.edit("shout/suite.toml", "SH-", "XX-").run("coverage shout").exits(2).says("finds no id");
    sandbox.edit("shout/suite.toml", "spec = ", "# ").run("coverage shout").exits(2).says("needs `spec`");
}

#[test]
fn a_misplaced_control_is_not_passed_over() {
    let sandbox = with_control("1 if");
    for place in ["shout/controls/two.toml.txt", "shout/controls/deeper/two.toml"] {
        sandbox
            .write(place, sandbox.read("shout/controls/single.toml"))
            .run("controls shout")
            .exits(2)
            .says(place);
        sandbox.remove(place);
    }
}

/// A suite whose three controls change nothing, so that none may be caught, run one after another.
fn catches_no_harmless_control(sandbox: &Sandbox) {
    sandbox.run("init s --oracle oracle.py:f --io text").exits(0);
    sandbox.feed("add s c --lines", "a\nb\n").exits(0);
    for number in 2..5 {
        let control =
            format!("mistake = 'None.'\n[[edit]]\nfind = 'EDITED = 0'\nreplace = 'EDITED = {number}'");
        sandbox.write(&format!("s/controls/c{number}.toml"), control);
    }
    sandbox.run("controls s -j1").exits(1).never_says("do not count").ends_with("0 of 3 controls caught");
}

#[test]
fn every_control_gets_the_users_module_that_has_a_standard_name() {
    let sandbox = Sandbox::new();
    let oracle =
        "import random, bisect\nEDITED = 0\ndef f(t): return str(t == 'a' and hasattr(bisect, 'own'))";
    catches_no_harmless_control(sandbox.write("bisect.py", "own = bisect = 1").write("oracle.py", oracle));
}

#[test]
fn no_process_of_one_control_lives_on_beside_the_next() {
    // The lock is held for as long as a process that was started with it lives.
    let oracle = "import fcntl, subprocess
EDITED = 0
if EDITED:
    lock = open(__file__ + '.lock', 'w')
    fcntl.flock(lock, fcntl.LOCK_EX)
    subprocess.run('sleep 600 &', shell=True, pass_fds=[lock.fileno()])
def f(t): return t";
    catches_no_harmless_control(Sandbox::new().write("oracle.py", oracle));
}
