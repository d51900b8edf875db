//! Tests of the `cargo test` runner. With `FIXTURE_SUITE` set, this program is a user's test file instead.

mod one_port;
#[path = "../support/mod.rs"]
mod support;

use std::process::{Command, ExitCode};

use one_port::*;
use support::{BASICS, EDITS, Run, Sandbox};
use tribunal::{Closure, Request, Runner};

const WORD: &str = "shout::published::basics::word";

fn main() -> ExitCode {
    if let Some(suite) = std::env::var_os("FIXTURE_SUITE") {
        return match std::env::var("FIXTURE_CLOSURE") {
            Ok(quirk) if quirk == "no-oracle" => {
                Runner::new().no_oracle().suite(suite, Closure::new(|request| shout(request, ""))).run()
            }
            Ok(quirk) if quirk == "stack" => Runner::new().suite(suite, unfinished_stack()).run(),
            Ok(quirk) if quirk == "two" => {
                let closure = || Closure::new(|request| shout(request, ""));
                Runner::new().suite(&suite, closure()).suite(&suite, closure()).run()
            }
            Ok(quirk) => {
                Runner::new().suite(suite, Closure::new(move |request| shout(request, &quirk))).run()
            }
            Err(_) => Runner::new().suites(suite).run(),
        };
    }
    let mut trials = trials! {
        each_case_is_a_test_and_so_is_the_rest_of_the_suite
        a_wrong_candidate_fails_its_case_with_the_details
        each_edit_fails_and_is_named
        a_file_that_the_oracle_loads_must_be_locked
        a_lock_in_another_order_gives_the_same_result
        a_filtered_run_cannot_pass_on_edited_material
        one_case_reads_only_its_own_manifest
        every_line_of_a_large_lock_is_found
        a_case_that_the_lock_lacks_fails_wherever_it_would_sort
        without_the_oracle_no_python_is_needed
        what_cannot_run_fails_whatever_the_filter
        a_surviving_control_and_a_gap_in_coverage_fail
        a_closure_that_panics_fails_one_case_and_reveals_nothing
        a_closure_that_hangs_ends_the_run_with_the_case
        known_failures_are_recorded_ignored_and_kept_true
        what_libtest_accepts_is_accepted
        failures_are_recorded_wherever_the_flag_stands_and_only_for_the_selection
        a_suites_workers_end_before_the_next_suite_starts
        a_closure_is_fuzzed
        a_search_takes_names_to_skip_and_keeps_its_queue
        a_failure_to_start_is_said_once
        many_failures_take_a_line_each_and_end_with_their_causes
        a_case_in_any_batch_fails_its_own_test
        every_verb_judges_the_closure_of_a_test_target
        both_doors_share_one_list_of_known_failures
        a_test_target_without_the_suites_closure_is_refused
        a_run_ends_with_the_names_that_are_not_done
        what_a_port_prints_is_compared
    };
    // It needs cargo-nextest.
    let ignored = trials!(a_wrong_candidate_fails_under_nextest);
    trials.extend(ignored.into_iter().map(|trial| trial.with_ignored_flag(true)));
    support::run_trials(trials)
}

fn shout(request: &Request, quirk: &str) -> Vec<u8> {
    let text = String::from_utf8_lossy(&request.input);
    match quirk {
        "panic" if text.len() > 9 || text == "123" => panic!("cannot shout {text}"),
        "hang" if text == "123" => std::thread::sleep(std::time::Duration::MAX),
        _ => {}
    }
    let times = if request.options.flag("twice") && quirk != "single" { 2 } else { 1 };
    let upper =
        if quirk == "ascii" { request.input.to_ascii_uppercase() } else { text.to_uppercase().into() };
    [upper.repeat(times), b"\n".into()].concat()
}

fn user_test(sandbox: &Sandbox, arguments: &str) -> Command {
    let mut command = sandbox.program(std::env::current_exe().unwrap());
    // Probes would take a second build of Tribunal itself.
    command.env("TRIBUNAL_NO_PORT_PROBES", "1");
    command.env("FIXTURE_SUITE", "shout").args(shlex::split(arguments).unwrap());
    command
}

fn run(sandbox: &Sandbox, arguments: &str) -> Run {
    Run::of(&mut user_test(sandbox, arguments))
}

fn run_closure(sandbox: &Sandbox, quirk: &str, arguments: &str) -> Run {
    Run::of(user_test(sandbox, arguments).env("FIXTURE_CLOSURE", quirk))
}

fn each_case_is_a_test_and_so_is_the_rest_of_the_suite() {
    let sandbox = Sandbox::shout();
    sandbox.write("shout/controls/fixed.toml", "mistake = 'm'\ncommand = ['sh', '-c', 'echo ABC']");
    // Listing starts nothing.
    let list =
        Run::of(user_test(&sandbox, "--list").env("TRIBUNAL_PYTHON", "none")).exits(0).never_says("secret");
    list.says(&format!("{WORD}: test"))
        .says("shout::lock: test\nshout::coverage: test\nshout::control::fixed: test");
    run(&sandbox, "").exits(0).says("7 passed; 0 failed");
    run(&sandbox, "basics --skip word")
        .exits(0)
        .says("2 passed; 0 failed; 0 ignored; 0 measured; 5 filtered out");
    run_closure(&sandbox, "none", &format!("--exact {WORD}")).exits(0).says("1 passed; 0 failed");
}

fn a_wrong_candidate_fails_its_case_with_the_details() {
    let sandbox = Sandbox::shout();
    sandbox.edit("shout/port.py", "body.upper()", "(print(body) or body)");
    let run = run(&sandbox, "").exits(101).says("3 passed; 3 failed").says("the candidate is wrong");
    run.says(r"candidate  abc\n").says("| b'abc'").says(&format!(" -- --exact {WORD}")).never_says("secret");
}

fn many_failures_take_a_line_each_and_end_with_their_causes() {
    let sandbox = Sandbox::shout();
    sandbox.feed("add shout n --lines", (0..300).map(|n| format!("n{n}\n")).collect::<String>()).exits(0);
    sandbox.edit("shout/port.py", " + b\"\\n\"", " + b'' * (1 // (body != b'n299'))");
    let cause = "the candidate is wrong: they differ only in the final newline";
    let many = run(&sandbox, "").exits(101).says("ZeroDivisionError").never_says("secret");
    let many =
        many.says(&format!("::n-200 ----\n  {cause}\n\n")).says(&format!("\n    302  shout: {cause}\n"));
    assert_eq!(many.stdout.matches("\n  rerun").count(), 12);
    many.ends_with("304 failing cases, 12 shown in full");
    run(&sandbox, "--exact shout::published::added::n-200")
        .exits(101)
        .says("N199")
        .never_says("likely cause");
    // A program that reads the results gets each in full, and nothing else.
    let json = run(&sandbox, "--format json").exits(101);
    assert!(
        json.stdout.lines().all(|line| line.starts_with('{')) && json.stdout.matches("rerun").count() == 304
    );
}

fn a_case_in_any_batch_fails_its_own_test() {
    let sandbox = Sandbox::shout();
    let input = |number: usize| {
        if number.is_multiple_of(2047) { format!("é{number}") } else { format!("e{number}") }
    };
    let case = |number| serde_json::json!({"name": format!("n{number}"), "input": input(number), "expected_output": input(number).to_uppercase() + "\n"});
    let cases = serde_json::json!({"cases": Vec::from_iter((1..5000).map(case))});
    sandbox.write("shout/cases/published/all.json", cases.to_string());
    sandbox.edit("shout/oracle.py", "body.upper()", "body.decode().upper().encode()");
    sandbox.run("freeze shout --reason more").exits(0);
    let run = run_closure(&sandbox, "ascii", "").exits(101).says("5003 passed; 2 failed");
    run.says("failures:\n    shout::published::all::n2047\n    shout::published::all::n4094\n");
}

fn each_edit_fails_and_is_named() {
    for (edit, named) in EDITS {
        let sandbox = Sandbox::shout();
        edit(&sandbox);
        run(&sandbox, "--exact shout::lock").exits(101).says(named);
    }
}

fn a_file_that_the_oracle_loads_must_be_locked() {
    let sandbox = Sandbox::shout();
    sandbox.edit("shout/oracle.py", "def ", "try: import tweak\nexcept ImportError: pass\ndef ");
    sandbox.run("freeze shout --reason tweaks").exits(0);
    sandbox.write("shout/tweak.py", "");
    run(&sandbox, &format!("--exact {WORD}")).exits(101).says("added: the oracle's file tweak.py");
}

fn a_lock_in_another_order_gives_the_same_result() {
    let sandbox = Sandbox::shout();
    let lock = sandbox.read("shout/suite.lock");
    sandbox.write("shout/suite.lock", String::from_iter(lock.split_inclusive('\n').rev()));
    for id in run(&sandbox, "--list").stdout.lines().filter_map(|line| line.strip_suffix(": test")) {
        run(&sandbox, &format!("--exact {id}")).exits(0).says("1 passed");
    }
    sandbox.edit(BASICS, "\"pinned\": true, ", "");
    run(&sandbox, &format!("--exact {WORD}")).exits(101).says("changed: `covers`");
}

fn a_filtered_run_cannot_pass_on_edited_material() {
    for (edit, named) in EDITS.iter().filter(|(_, named)| !named.contains("hidden")) {
        let sandbox = Sandbox::shout();
        edit(&sandbox);
        run(&sandbox, &format!("--exact {WORD}")).exits(101).says(named);
        run(&sandbox, "word").exits(101).says(named).says("0 passed; 1 failed");
    }
}

fn one_case_reads_only_its_own_manifest() {
    let sandbox = Sandbox::shout();
    let list = run(&sandbox, "--list hidden").stdout;
    sandbox.write("shout/cases/published/other.json", "not JSON").edit(BASICS, "\"123\"", "\"124\"");
    run(&sandbox, &format!("--exact {WORD}")).exits(0).says("1 passed");
    run(&sandbox, &format!("--exact {}", list.split_once(": ").unwrap().0)).exits(0).says("1 passed");
}

fn every_line_of_a_large_lock_is_found() {
    let sandbox = Sandbox::shout();
    let inputs: String = (0..20).map(|index| format!("{}\n", "x".repeat(index))).collect();
    sandbox.feed(&format!("add shout {} --lines", "long".repeat(150)), inputs).exits(0);
    sandbox.write(
        "shout/suite.lock",
        format!("\u{feff}{}", sandbox.read("shout/suite.lock").replace('\n', "\r\n")),
    );
    let list = run(&sandbox, "--list --skip ::lock --skip ::coverage").stdout;
    let ids: Vec<_> = list.lines().filter_map(|line| line.strip_suffix(": test")).collect();
    assert_eq!(ids.len(), 24);
    for id in ids {
        run_closure(&sandbox, "none", &format!("--exact {id}")).exits(0).says("1 passed");
    }
}

fn a_case_that_the_lock_lacks_fails_wherever_it_would_sort() {
    let sandbox = Sandbox::shout();
    for name in ["a", "dm", "z"] {
        let id = format!("shout::published::basics::{name}");
        sandbox.write(BASICS, support::SHOUT_PUBLISHED).edit(BASICS, "\"word\"", &format!("\"{name}\""));
        run(&sandbox, &format!("--exact {id}")).exits(101).says(&format!("added: the case {id}"));
    }
}

fn without_the_oracle_no_python_is_needed() {
    let sandbox = Sandbox::shout();
    sandbox.write("shout/controls/lower.toml", "mistake = 'm'\n[[edit]]\nfind = 'upper'\nreplace = 'lower'");
    let run = || {
        Run::of(user_test(&sandbox, "").env("FIXTURE_CLOSURE", "no-oracle").env("TRIBUNAL_PYTHON", "none"))
    };
    run().exits(0).says("no oracle").says("6 passed");
    sandbox.edit(BASICS, "ABC", "ABD");
    run().exits(101).says("the candidate is wrong").says("changed: the expected output");
}

fn what_cannot_run_fails_whatever_the_filter() {
    let sandbox = Sandbox::shout();
    Run::of(user_test(&sandbox, "word").env("TRIBUNAL_PYTHON", "none"))
        .exits(101)
        .says("`none` was not found");
    sandbox.remove("shout/port.py");
    run(&sandbox, "word").exits(101).says("port.py");
    sandbox.remove("shout/cases");
    run(&sandbox, "other-test").exits(2).says("has no cases");
    sandbox.remove("shout");
    run(&sandbox, "").exits(2).says("shout");
}

fn a_failure_to_start_is_said_once() {
    let sandbox = Sandbox::shout();
    sandbox.write("shout/port.py", "raise ImportError('not built')");
    let run = run(&sandbox, "published").exits(101).says("1 failed; 2 ignored");
    assert_eq!(run.text().matches("ImportError: not built").count(), 1, "{}", run.text());
}

fn a_closure_is_fuzzed() {
    let sandbox = Sandbox::shout();
    let fuzz = |quirk| run_closure(&sandbox, quirk, "--fuzz 1h --runs 2000 --seed 1 --save");
    // Rust changes the case of letters outside ASCII, and Python's bytes do not.
    fuzz("none").exits(1).says("FINDING 1").says("saved shout::published::fuzz::");
    run_closure(&sandbox, "none", "fuzz").exits(101).says("the candidate is wrong");
    fuzz("ascii").exits(0).says("2000 inputs compared");
    run_closure(&sandbox, "single", "--fuzz --runs 50 --first --full --json it.json --html it.html").exits(1);
    assert!(
        sandbox.read("it.json").contains(r#""verb": "fuzz""#) && sandbox.read("it.html").contains("<html")
    );
    for flag in ["--runs 5", "--json it.json"] {
        run_closure(&sandbox, "ascii", flag).exits(2).says("--fuzz");
    }
    run_closure(&sandbox, "ascii", "other --fuzz 1s").exits(2).says("nothing to fuzz");
}

fn a_search_takes_names_to_skip_and_keeps_its_queue() {
    let (sandbox, oracle) =
        (Sandbox::new(), "def up(n: int): return n + 1\ndef down(n: int): return n - 1\n");
    let config = "io = 'values'\n[oracle]\npython = 'oracle.py'\n[candidates.port]\npython = 'port.py'";
    sandbox.write("shout/suite.toml", config).write("shout/oracle.py", oracle).freeze("shout");
    sandbox.write("shout/port.py", oracle.replace("- 1", "- 2"));
    let fuzz = |flags| run(&sandbox, &format!("--fuzz --runs 200 --seed 1 {flags}"));
    fuzz("--skip up --corpus kept").exits(1).says("down(");
    fuzz("--skip down --corpus kept").exits(0).says("loaded 0 inputs");
    assert!(["up(", "down("].iter().all(|call| sandbox.read("kept/shout.queue").contains(call)));
    fuzz("--skip dwon").exits(2).says("did you mean `down`");
    fuzz("--skip shout").exits(2).says("nothing to fuzz");
}

fn a_surviving_control_and_a_gap_in_coverage_fail() {
    let sandbox = Sandbox::shout();
    sandbox.write(
        "shout/controls/right.toml",
        "mistake = 'None at all.'\ncovers = ['SH-3']\npython = 'port.py:shout'",
    );
    run(&sandbox, "").exits(101).says("5 passed; 2 failed").says("it survives").says("covers SH-3");
}

fn a_closure_that_panics_fails_one_case_and_reveals_nothing() {
    let run = run_closure(&Sandbox::shout(), "panic", "").exits(101).says("4 passed; 2 failed");
    run.says("the candidate faults (exception)").says("cannot shout 123").never_says("secret");
}

fn a_closure_that_hangs_ends_the_run_with_the_case() {
    support::with_short_timeout(|timeout| {
        let sandbox = Sandbox::shout();
        sandbox.edit("shout/suite.toml", "[options]", &format!("timeout = '{timeout}'\n[options]"));
        let run = run_closure(&sandbox, "hang", "--test-threads 1").exits(101);
        run.says("---- shout::published::basics::digits ----\n  verdict    the candidate faults (timeout)");
    });
}

fn known_failures_are_recorded_ignored_and_kept_true() {
    let sandbox = Sandbox::shout();
    run_closure(&sandbox, "single", "").exits(101);
    run_closure(&sandbox, "single", "--record-failures later").exits(0).says("known-failures/closure.toml");
    run_closure(&sandbox, "single", "").exits(0).says("6 passed; 0 failed; 1 ignored");
    run_closure(&sandbox, "none", "").exits(101).says("it passes, but is listed as a known failure");
    sandbox.edit("shout/known-failures/closure.toml", "doubled", "gone");
    run_closure(&sandbox, "none", "").exits(101).says("6 passed; 1 failed").says("basics::gone");
    sandbox.write("shout/known-failures/closure.toml", RULES);
    let run = run_closure(&sandbox, "single", "published").exits(0);
    run.says("shout: a rule excused 1 case: Once\nshout: a rule excused no case: Tabs\n");
}

const RULES: &str = "[[rule]]\nsymptom = 'word'\nreason = 'Once'\n[[rule]]\ninput = '\\t'\nreason = 'Tabs'\n";

fn what_libtest_accepts_is_accepted() {
    let sandbox = Sandbox::shout();
    let wrong = |arguments: &str| run_closure(&sandbox, "single", arguments);
    wrong("word doubled").exits(101).says("1 passed; 1 failed; 0 ignored; 0 measured; 4 filtered out");
    wrong(&format!("--exact {WORD} other::test shout::published::basics::doubled shout::lock"))
        .exits(101)
        .says("2 passed; 1 failed");
    wrong(&format!("--exact other::test {WORD} doubled")).exits(0).says("1 passed; 0 failed");
    wrong("--skip doubled --skip=word").exits(0).says("4 passed; 0 failed");
    wrong("--ignored").exits(0).says("0 passed; 0 failed");
    for flags in [
        "--no-capture --nocapture --show-output",
        "--include-ignored --test --bench",
        "-q --format pretty --color never --test-threads=3",
        "-- shout",
    ] {
        wrong(flags).exits(101).says("5 passed; 1 failed");
    }
    wrong("--test-threads 0").exits(2);
    wrong("--no-such-flag").exits(2);

    // Each worker leaves a line. With one thread there is one worker for published cases, and one for hidden.
    sandbox.edit("shout/port.py", "def ", "open('../starts', 'a').write('started\\n')\ndef ");
    Run::of(user_test(&sandbox, "").env("RUST_TEST_THREADS", "1")).exits(0);
    assert_eq!(sandbox.read("starts").lines().count(), 2);
    Run::of(user_test(&sandbox, "").env("RUST_TEST_THREADS", "many")).exits(2).says("RUST_TEST_THREADS");
    Run::of(user_test(&sandbox, "--test-threads 1").env("RUST_TEST_THREADS", "many")).exits(0);
}

fn failures_are_recorded_wherever_the_flag_stands_and_only_for_the_selection() {
    let sandbox = Sandbox::shout();
    let wrong = |arguments| run_closure(&sandbox, "single", arguments);
    wrong("--record-failures").exits(2);
    wrong("nothing --record-failures later").exits(2).says("select no case");
    wrong("--record-failures later word").exits(0);
    wrong("").exits(101);
    wrong("--nocapture doubled --record-failures=later").exits(0);
    wrong("").exits(0).says("0 failed; 1 ignored");
}

fn a_suites_workers_end_before_the_next_suite_starts() {
    let sandbox = Sandbox::shout();
    sandbox.write("shout/controls/quiet.toml", "mistake = 'm'\npython = 'quiet.py:shout'");
    sandbox.write("shout/quiet.py", "def shout(body, twice): return body + b'\\n'").write("many/.keep", "");
    for index in 0..12 {
        sandbox.copy(sandbox.path("shout"), &format!("many/suite{index}"));
    }
    // There are descriptors enough for the workers of one suite, and not for those of all.
    for (filter, result) in [("", "84 passed"), ("basics", "36 passed")] {
        let mut limited = sandbox.program("sh");
        limited.args(["-c", r#"ulimit -n 60; exec "$0" --test-threads 1 "$1""#]);
        limited.arg(std::env::current_exe().unwrap()).arg(filter);
        Run::of(limited.env("FIXTURE_SUITE", "many")).exits(0).says(result);
    }
}

fn a_wrong_candidate_fails_under_nextest() {
    let sandbox = Sandbox::shout();
    let nextest = |arguments: &str| {
        let mut command = sandbox.program(env!("CARGO"));
        command.args([
            "nextest",
            "run",
            "--workspace",
            "--test",
            "runner",
            "--no-fail-fast",
            "--color",
            "never",
        ]);
        command
            .args(cfg!(feature = "embed").then_some("--features=embed"))
            .args(arguments.split_whitespace());
        Run::of(command.current_dir(support::workspace()).env("FIXTURE_SUITE", sandbox.path("shout")))
    };
    nextest("").exits(0).says("6 passed");
    nextest("--partition count:1/2").exits(0).says("3 passed");
    sandbox.edit("shout/port.py", "2 if", "1 if");
    nextest("").exits(100).says("5 passed, 1 failed").says("basics::doubled").says("the candidate is wrong");
}

fn what_a_port_prints_is_compared() {
    let sandbox = Sandbox::new();
    sandbox.write("o.py", "def f(n): print(n)\n").write("p.py", "def f(n): print(abs(n))\n");
    sandbox.run("init shout --oracle o.py --python p.py").exits(0);
    sandbox.add_lines("shout", "c", &["f(1)", "f(-1)"]);
    run(&sandbox, "").exits(101).says("2 passed; 1 failed").says("ignore = [\"printed\"]");
}
