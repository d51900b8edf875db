//! `check`: the verdict table, the exit codes, and a failure as it prints.

use crate::support::{Run, Sandbox};

const WORD: &str = "shout::published::basics::word";

/// A function that is right except on `abc`, where it gives `answer`.
fn except_on_abc(answer: &str) -> String {
    format!(
        "def shout(body, twice=False):\n    if body == b'abc':\n        {answer}\n    \
         return body.upper() * (2 if twice else 1) + b'\\n'\n"
    )
}

/// An oracle can drift with its lock intact, when something that is not locked changes under it.
fn with_drifting_oracle(answer: &str) -> Sandbox {
    let sandbox = Sandbox::shout();
    // A file in a dot-folder is taken for a cache or a setting of the machine's.
    sandbox
        .write("shout/oracle.py", "exec(open('.machine/code').read())\n")
        .write("shout/.machine/code", crate::support::SHOUT);
    sandbox.run("freeze shout --reason moved").exits(0);
    sandbox.write("shout/.machine/code", except_on_abc(answer));
    sandbox
}

#[test]
fn all_three_agree() {
    Sandbox::shout().run("check shout").exits(0).says("oracle: Python 3.").ends_with("4 passed, 0 failed");
}

#[test]
fn the_candidate_is_wrong() {
    let sandbox = Sandbox::shout();
    sandbox.write("shout/port.py", except_on_abc("print('thinking'); return b'ABX\\n'"));
    let run = sandbox.run("check shout").exits(1).ends_with("3 passed, 1 failed");
    let block = r"FAIL shout::published::basics::word
  verdict    the candidate is wrong
  covers     SH-1
  case       shout/cases/published/basics.json:3
  input      abc  (3 bytes)
  differs    at byte 2
  frozen     ABC\n  (4 bytes)
  oracle     ABC\n  (4 bytes)
  candidate  ABX\n  (4 bytes)
               ^
  stderr     of the candidate:
             | thinking
  in a rule  symptom = '^the first difference: another word or number$'
  rerun      tribunal check shout --filter shout::published::basics::word --candidate port
";
    run.says(block);
}

#[test]
fn the_oracle_has_drifted() {
    let run = with_drifting_oracle("return b'X'").run("check shout").exits(3);
    run.says("the oracle has drifted").never_says("lock").ends_with("3 passed, 1 failed");
}

#[test]
fn the_frozen_answer_is_stale() {
    let sandbox = with_drifting_oracle("return b'X'");
    sandbox.write("shout/port.py", except_on_abc("return b'X'"));
    sandbox.run("check shout").exits(3).says("the frozen answer is stale or was edited");
}

#[test]
fn all_three_disagree() {
    let sandbox = with_drifting_oracle("return b'X'");
    sandbox.write("shout/port.py", except_on_abc("return b'Y'"));
    sandbox.run("check shout").exits(3).says("all three disagree");
}

#[test]
fn two_faults_do_not_agree() {
    let sandbox = with_drifting_oracle("raise KeyError('boom')");
    sandbox.write("shout/port.py", except_on_abc("raise KeyError('boom')"));
    sandbox.run("check shout").exits(3).says("the oracle faults").says("KeyError: 'boom'");
}

#[test]
fn abstaining_on_a_frozen_case_fails_it() {
    let sandbox = with_drifting_oracle("raise NotImplementedError");
    sandbox.run("check shout").exits(3).says("the oracle faults or abstains");
    sandbox.write("shout/port.py", except_on_abc("raise NotImplementedError"));
    sandbox.run("check shout --no-oracle").exits(1).says("the candidate abstains");
}

#[test]
fn without_the_oracle_the_summary_says_so() {
    let run = with_drifting_oracle("return b'X'").run("check shout --no-oracle").exits(0);
    run.says("no oracle: only the frozen answers were replayed").ends_with("4 passed, 0 failed");
}

#[test]
fn a_missing_final_newline_fails_visibly() {
    let sandbox = Sandbox::shout();
    sandbox.write("shout/port.py", except_on_abc("return b'ABC'"));
    let run = sandbox.run("check shout").exits(1).says("differs    at byte 3");
    run.says(r"frozen     ABC\n  (4 bytes)").says("candidate  ABC  (3 bytes, ends here)");
}

#[test]
fn a_long_line_is_shown_as_a_window_with_its_json_path() {
    let sandbox = Sandbox::shout();
    let input =
        format!("{{\"A\":[\"{}\",{{\"B\":\"é\"}}],\"Z\":\"{}\"}}", "X".repeat(70_000), "Y".repeat(70_000));
    sandbox.feed("add shout long", input).exits(0);
    sandbox.edit("shout/port.py", "body.upper()", "body.upper().replace(b'\\xa9', b'\\xff')");
    let run =
        sandbox.run("check shout").exits(1).says("at byte 70016, in $.A[1].B").says(r#"{"B":"\xc3\xff"}"#);
    assert!(run.stdout.len() < 2000, "{}", run.stdout);
}

#[test]
fn the_rerun_command_runs_that_case_alone() {
    let sandbox = Sandbox::shout();
    sandbox.feed("add shout 'it'\\''s [a*] \\ name'", "x").exits(0);
    let run = sandbox.run("check shout -- sh -c 'echo \"$0\"' 'a b'").exits(1);
    let rerun = run.stdout.lines().find(|line| line.contains("rerun") && line.contains("[a*]")).unwrap();
    let again = sandbox.run(rerun.split_once("tribunal ").unwrap().1);
    again.exits(1).says(r"candidate  a b\n").ends_with("0 passed, 1 failed");
}

#[test]
fn filters_match_an_id_or_an_ending_of_it() {
    let sandbox = Sandbox::shout();
    sandbox.run(&format!("check shout --filter {WORD}")).exits(0).ends_with("1 passed, 0 failed");
    sandbox.run("check shout --filter word --filter basics::digits").exits(0).ends_with("2 passed, 0 failed");
    sandbox.run("check shout --filter 'd*'").exits(0).says(" passed, 0 failed");
    sandbox.run("check shout --filter '*::published::*'").exits(0).ends_with("3 passed, 0 failed");
}

#[test]
fn what_cannot_run_exits_2_and_names_the_cause() {
    let sandbox = Sandbox::shout();
    sandbox.run("check shout -- no-such-program").exits(2).says("`no-such-program` was not found");
    sandbox.run("check shout --python gone.py:f").exits(2).says("gone.py").says("No such file");
    sandbox.run("check shout --python shout/port.py:whisper").exits(2).says("no function called whisper");
    sandbox.run("check shout --candidate other").exits(2).says("no candidate `other`; it has: port");
    sandbox.run("check shout --filter wor").exits(2).says("`wor` matches no case").says("'*wor*'");
    sandbox.run("check shout --filter word --filter nothing").exits(2).says("`nothing` matches no case");
    sandbox.run("check nowhere").exits(2).says("nowhere");
    sandbox.run("check shout --shard 0/2").exits(2).says("K from 1 to N");
    Run::of(sandbox.command("check shout").env("TRIBUNAL_PYTHON", "python-1.0"))
        .exits(2)
        .says("`python-1.0` was not found");
    Run::of(sandbox.command("check shout").env_remove("TRIBUNAL_PYTHON").env("PATH", ""))
        .exits(2)
        .says("`python3`");
    sandbox.edit("shout/suite.toml", "[candidates.port]\npython = \"port.py:shout\"", "");
    sandbox.run("check shout").exits(2).says("has no candidate");
    sandbox.remove("shout/cases").run("check shout -- cat").exits(2).says("has no cases");
    Sandbox::new().run("check").exits(2).says("no suite.toml");
}

#[test]
fn a_package_that_does_not_build_exits_2() {
    let sandbox = Sandbox::shout();
    sandbox.write("Cargo.toml", "[package]\nname = \"port\"\nedition = \"2024\"\n[workspace]\n");
    sandbox.write("src/main.rs", "fn main() { undefined() }\n");
    sandbox.edit("shout/suite.toml", "python = \"port.py:shout\"", "cargo = \"port\"\ncommand = [\"port\"]");
    let check = || Run::of(sandbox.command("check shout").env("CARGO_TARGET_DIR", sandbox.path("target")));
    check().exits(2).says("cannot build the package `port`").says("undefined");
    sandbox.write("src/main.rs", "fn main() { println!(\"ABC\") }\n");
    check().exits(1).ends_with("1 passed, 3 failed");
}

#[test]
fn cannot_run_beats_untrusted_which_beats_a_finding() {
    let sandbox = Sandbox::shout();
    sandbox.run("check shout -- cat").exits(1);
    sandbox.remove("shout/suite.lock").run("check shout -- cat").exits(3);
    sandbox.run("check shout -- no-such-program").exits(2);
}

#[cfg(not(feature = "embed"))]
#[test]
fn embedding_without_the_feature_is_an_error() {
    let sandbox = Sandbox::shout();
    sandbox.run("check shout --embed").exits(2).says("--features embed");
    Run::of(sandbox.command("check shout").env("TRIBUNAL_EMBED", "1")).exits(2).says("--features embed");
    Run::of(sandbox.command("check shout").env("TRIBUNAL_EMBED", "yes")).exits(2).says("must be 1 or 0");
}

#[test]
fn suites_are_found_here_then_in_corpus_then_below() {
    let sandbox = Sandbox::shout();
    Run::of(sandbox.command("check").current_dir(sandbox.path("shout")))
        .exits(0)
        .ends_with("4 passed, 0 failed");
    for folder in ["target", ".cache", "deep"] {
        sandbox.write(&format!("{folder}/keep"), "").copy(sandbox.path("shout"), &format!("{folder}/copy"));
    }
    sandbox.run("check").exits(0).says("copy v1").ends_with("8 passed, 0 failed");
    sandbox.run("check deep/copy target/copy").exits(2).says("two suites are called copy");
    sandbox.write("corpus/keep", "").copy(sandbox.path("shout"), "corpus/only");
    sandbox.run("check").exits(0).says("only v1").ends_with("4 passed, 0 failed");
    sandbox.copy(sandbox.path("shout"), "corpus/broken").remove("corpus/broken/suite.toml");
    sandbox.run("check").exits(2).says("corpus/broken/suite.toml");
}

#[test]
fn outside_cases_need_no_lock_but_the_oracle_does() {
    let sandbox = Sandbox::shout();
    let manifest =
        r#"{"schema": "x", "cases": [{"name": "q", "input_file": "q.txt", "expected_output": "Q\n"}]}"#;
    sandbox.write("more/extra.json", manifest).write("more/q.txt", "q");
    sandbox.run("check shout --cases more").exits(0).ends_with("1 passed, 0 failed");
    sandbox
        .write("more/q.txt", "r")
        .run("check shout --cases more/extra.json")
        .exits(3)
        .says("frozen answer is stale");
    sandbox.write("more/q.txt", "q").edit("shout/oracle.py", "def", "\ndef");
    sandbox.run("check shout --cases more").exits(3).says("the oracle's file oracle.py");
    sandbox.write("more/extra.json", r#"{"cases": [{"name": "q", "input": "q"}]}"#);
    sandbox.run("check shout --cases more").exits(2).says("has no expected output");
    sandbox
        .write("more/extra.json", r#"{"cases": []}"#)
        .run("check shout --cases more")
        .exits(2)
        .says("no cases");
}

#[test]
fn a_loose_pattern_does_not_make_a_python_crash_a_rejection() {
    let sandbox = Sandbox::shout();
    sandbox.write("no.json", r#"{"cases": [{"name": "no", "input": "", "expected_reject": true}]}"#);
    sandbox.edit(
        "shout/suite.toml",
        "[options]",
        "reject_exit = [1]\nreject_stderr = '(?i)error|KeyError'\n[options]",
    );
    sandbox.run("freeze shout --reason rejects").exits(0);
    let check =
        |code| sandbox.run(&format!("check shout --cases no.json --no-oracle -- python3 -c '{code}'"));
    check("undefined").exits(1).says("faults (crash)");
    check("raise KeyError").exits(0);
    check("raise SystemExit(\"an error\")").exits(0);
}

#[test]
fn a_suites_workers_end_with_it() {
    let sandbox = Sandbox::shout();
    sandbox.write("many/.keep", "");
    (0..8).for_each(|index| _ = sandbox.copy(sandbox.path("shout"), &format!("many/s{index}")));
    let script = r#"ulimit -n 48; exec "$0" check many -j1"#;
    Run::of(sandbox.program("sh").args(["-c", script, env!("CARGO_BIN_EXE_tribunal")])).exits(0);
}
