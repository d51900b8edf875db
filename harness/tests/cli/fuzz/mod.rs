//! `tribunal fuzz`: what stops it from running, what it prints, and what it saves.

mod calls;
mod cost;
mod endings;
mod kept_queue;
mod known;
mod port_probes;
mod reach;
mod shapes;

use std::path::Path;

use crate::support::{Run, Sandbox};

/// The `shout` suite, whose port does `mistake` first.
fn with_mistake(mistake: &str) -> Sandbox {
    let sandbox = Sandbox::shout();
    sandbox.edit("shout/port.py", "    return", &format!("    {mistake}\n    return"));
    sandbox
}

/// The same for its oracle.
fn with_oracle(first: &str) -> Sandbox {
    let sandbox = Sandbox::shout();
    sandbox.edit("shout/oracle.py", "    return", &format!("    {first}\n    return"));
    sandbox.run("freeze shout --reason test").exits(0);
    sandbox
}

/// What follows the label on each line that has it.
fn fields<'a>(run: &'a Run, label: &str) -> Vec<&'a str> {
    let label = format!("  {label} ");
    run.stdout.lines().filter_map(|line| line.strip_prefix(&label)).map(str::trim).collect()
}

const DROPS_TABS: &str = r#"body = body.replace(b"\t", b"")"#;

#[test]
fn bad_limits_and_two_candidates_are_refused() {
    let sandbox = Sandbox::shout();
    sandbox.run("fuzz shout --runs 0").exits(2);
    sandbox.run("fuzz shout --time 0s").exits(2).says("more than zero");
    sandbox.run("fuzz shout --candidate port -- cat").exits(2).says("one candidate");
}

#[test]
fn a_candidate_that_does_not_start_is_an_error() {
    let sandbox = Sandbox::shout();
    sandbox.run("fuzz shout --runs 9 -- no-such-program").exits(2).says("no-such-program");
    sandbox.write("shout/port.py", "def shout(").run("fuzz shout --runs 9").exits(2).says("SyntaxError");
}

#[test]
fn a_suite_that_does_not_match_its_lock_is_not_fuzzed() {
    let sandbox = Sandbox::shout();
    sandbox.edit("shout/oracle.py", "upper", "lower");
    sandbox.run("fuzz shout --runs 9").exits(3).says("does not match its lock").never_says("agree");
}

#[test]
fn an_oracle_that_fails_a_seed_is_not_trusted() {
    let sandbox = Sandbox::shout();
    sandbox.write("seeds.json", r#"{"cases": [{"name": "a", "input": "a", "expected_output": "b"}]}"#);
    sandbox.run("fuzz shout --runs 9 --cases seeds.json").exits(3).says("frozen answer of shout::published");
}

#[test]
fn a_run_that_compares_nothing_is_an_error() {
    let sandbox = with_oracle("if not body.isalnum(): raise NotImplementedError");
    sandbox.write("seeds.json", r#"{"cases": [{"name": "a", "input": "?"}]}"#);
    let run = sandbox.run("fuzz shout --runs 1 --cases seeds.json").exits(2);
    run.says("0 agree, 0 differ, 1 passed over").says("no comparison was made");
}

#[test]
fn where_the_oracle_abstains_any_answer_is_passed_over_but_no_crash() {
    let sandbox = with_oracle("if not body.isalnum(): raise NotImplementedError");
    sandbox.run("fuzz shout --runs 60 --seed 1").exits(0).never_says(" 0 passed over").says(": 0 findings");
    sandbox.edit("shout/port.py", "    return", "    assert body.isalnum()\n    return");
    let run = sandbox.run("fuzz shout --runs 60 --seed 1").exits(1);
    run.says("candidate  <exception>").never_says("the oracle faults");
}

#[test]
fn a_crash_of_the_oracle_is_a_finding_though_the_candidate_abstains() {
    let sandbox = with_oracle("assert body.isalnum()");
    sandbox.edit(
        "shout/port.py",
        "    return",
        "    if not body.isalnum(): raise NotImplementedError\n    return",
    );
    sandbox.run("fuzz shout --runs 60 --seed 1").exits(1).says("oracle: AssertionError");
}

#[test]
fn a_right_port_passes_after_exactly_the_runs_asked_for() {
    let run = Sandbox::shout().run("fuzz shout --runs 777").exits(0).says("--seed ");
    run.ends_with("777 agree, 0 differ, 0 passed over: 0 findings");
}

#[test]
fn hidden_cases_never_reach_either_side() {
    let spy = r#"open("../seen", "ab").write(body.lower() + b"\n")"#;
    let sandbox = with_mistake(spy);
    // Nor by way of the oracle's files.
    sandbox
        .edit("shout/suite.toml", "fixtures/*", "cases/hidden/*")
        .run("freeze shout --reason test")
        .exits(0);
    for arguments in ["", "--reveal", "--cases shout/cases"] {
        sandbox
            .run(&format!("fuzz shout --runs 1500 --seed 1 -j1 --side-effects {arguments}"))
            .exits(0)
            .never_says("secret");
    }
    let seen = std::fs::read(sandbox.path("seen")).unwrap();
    let seen = String::from_utf8_lossy(&seen);
    assert!(seen.contains("abc") && !seen.contains("secr"));
    for path in ["shout/cases/hidden", "shout/cases/hidden/secretfile.json"] {
        sandbox.run(&format!("fuzz shout --runs 9 --cases {path}")).exits(2).says("no published case");
    }
}

#[test]
fn a_seed_gives_the_same_result_at_any_number_of_jobs() {
    let sandbox = with_mistake(r#"body = body.replace(b"\t", b"").replace(b"--", b"-")"#);
    let stdout = |arguments| sandbox.run(&format!("fuzz shout --runs 2000 {arguments}")).exits(1).stdout;
    let alone = stdout("--seed 5 -j1");
    assert_eq!(alone, stdout("--seed 5 -j2"));
    assert_eq!(alone, stdout("--seed 5 -j7"));
    assert_ne!(alone.lines().last(), stdout("--seed 6 -j1").lines().last());
}

#[test]
fn each_mistake_is_one_finding_shrunk_with_its_options() {
    let mistakes =
        format!("{DROPS_TABS}\n    if twice and b'%' in body: return b''\n    assert b'&' not in body");
    let run = with_mistake(&mistakes).run("fuzz shout --runs 4000 --seed 1").exits(1).says(": 3 findings");
    let mut inputs = fields(&run, "input");
    inputs.sort_unstable();
    assert_eq!(inputs, ["%  (1 byte)", "&  (1 byte)", r"\t  (1 byte)"], "{}", run.stdout);
    assert_eq!(fields(&run, "options"), ["twice=true"]);
    run.says("candidate: AssertionError");
}

#[test]
fn the_replay_command_shows_the_same_bytes_when_pasted() {
    let short = r#"if twice and b"\xff" in body and b"'" in body: return b"wrong""#;
    for (mistake, size) in [(short, "(2 bytes)"), ("body = body[:4095]", "(4096 bytes)")] {
        let sandbox = with_mistake(mistake);
        let mut fuzz =
            sandbox.command("fuzz shout --runs 200000 --seed 1 --first --python shout/port.py:shout");
        let run = Run::of(fuzz.env("TMPDIR", sandbox.path("."))).exits(1).says(size);
        let folder = Path::new(env!("CARGO_BIN_EXE_tribunal")).parent().unwrap();
        let path = format!("{}:{}", folder.display(), std::env::var("PATH").unwrap());
        let replay = Run::of(sandbox.program("sh").args(["-c", fields(&run, "replay")[0]]).env("PATH", path));
        for label in ["input", "options", "oracle", "candidate"] {
            assert_eq!(fields(&replay, label), fields(&run, label), "{}", replay.text());
        }
        replay.exits(1);
    }
}

#[test]
fn a_finding_that_depends_on_earlier_inputs_is_reported_as_such() {
    let sandbox =
        with_mistake("shout.calls = getattr(shout, 'calls', 0) + 1\n    if shout.calls == 40: return b''");
    sandbox.run("fuzz shout --runs 100 --seed 1 -j1").exits(1).says("earlier inputs or chance");
}

#[test]
fn saved_findings_are_ordinary_cases_with_the_oracles_answers() {
    let sandbox = with_mistake(DROPS_TABS);
    let before = sandbox.snapshot("shout");
    sandbox.run("fuzz shout --runs 2000 --seed 4").exits(1);
    assert_eq!(sandbox.snapshot("shout"), before);

    sandbox
        .run("fuzz shout --runs 2000 --seed 4 --save")
        .exits(1)
        .says("saved shout::published::fuzz::fuzz-");
    assert!(sandbox.read("shout/cases/published/fuzz.json").contains(r#""\t\n""#));
    sandbox.run("check shout").exits(1).ends_with("4 passed, 1 failed");
    sandbox.run("fuzz shout --runs 2000 --seed 2 --save").exits(1).says("1 failing case and 0 findings");
    sandbox.run("check shout --python shout/oracle.py:shout").exits(0).ends_with("5 passed, 0 failed");
}

#[test]
fn a_fault_of_the_oracle_is_a_finding_that_cannot_be_saved() {
    let sandbox = with_oracle("assert b'&' not in body");
    let before = sandbox.snapshot("shout");
    let run = sandbox.run("fuzz shout --runs 2000 --seed 1 --save").exits(1).says("oracle: AssertionError");
    run.says("not saved: finding 1, since the oracle gives no answer");
    assert_eq!(sandbox.snapshot("shout"), before);
}

#[test]
fn a_candidate_may_not_abstain_where_the_oracle_answers() {
    for condition in ["body != b'abc'", "not body.isalnum()"] {
        let sandbox = with_mistake(&format!("if {condition}: raise NotImplementedError"));
        sandbox.run("fuzz shout --runs 60 --seed 1").exits(1).says("FINDING 1").says(" 0 passed over");
    }
}

#[test]
fn a_limit_on_a_sum_of_numbers_in_plain_text_is_found() {
    let sandbox = Sandbox::new();
    let oracle = "import re\ndef f(text):\n    parts = re.findall('([0-9]{1,9})([hs])', text)\n    \
                  return str(sum(int(n) * (3600 if unit == 'h' else 1) for n, unit in parts) > 86400)\n";
    sandbox.write("f.py", oracle).write("port.py", oracle.replace("> 86400", ">= 86400"));
    sandbox.run("init s --oracle f.py:f --io text --python port.py:f").exits(0);
    sandbox.feed("add s seed --lines", "1h\n2h3s\n").exits(0);
    sandbox.run("fuzz s --runs 20000 --seed 1 --first").exits(1).says("candidate  True");
}

#[test]
fn full_shows_a_long_finding_whole() {
    let sandbox = with_mistake("if body == b'123': return b'a' * 500 + b'the end'");
    sandbox.run("fuzz shout --runs 3 --seed 1").exits(1).never_says("the end");
    sandbox.run("fuzz shout --runs 3 --seed 1 --full").exits(1).says("the end");
}
