//! Past a limit the refusal is quick and small: each run here is under a cap on memory and CPU time.

use std::fs::File;

use crate::support::{BASICS, Run, Sandbox};

const PAST_THE_LIMIT: u64 = (256 << 20) + 1;

/// Runs a shell command in which `$0` is `tribunal`, with this many MiB of memory for each process.
fn capped(sandbox: &Sandbox, mebibytes: usize, script: &str) -> Run {
    let script = format!("ulimit -c 0; ulimit -t 30; ulimit -d {}; {script}", mebibytes << 10);
    Run::of(sandbox.program("sh").args(["-c", &script, env!("CARGO_BIN_EXE_tribunal")]))
}

#[test]
fn a_file_past_the_limit_is_refused_unread() {
    let sandbox = Sandbox::shout();
    sandbox.write("shout/data", "abc").edit(BASICS, r#""input": "abc""#, r#""input_file": "data""#);
    for file in [
        BASICS,
        "shout/data",
        "shout/suite.toml",
        "shout/suite.lock",
        "shout/SPEC.md",
        "shout/fixtures/table.txt",
    ] {
        let clean = sandbox.read(file);
        File::create(sandbox.path(file)).unwrap().set_len(PAST_THE_LIMIT).unwrap();
        capped(&sandbox, 64, "$0 check shout -j1").exits(2).says("over the limit of 256 MiB");
        sandbox.write(file, clean);
    }
}

#[test]
fn an_endless_input_is_refused() {
    let sandbox = Sandbox::shout();
    let before = sandbox.snapshot("");
    for script in [
        "$0 add shout new < /dev/zero",
        "$0 add shout new --lines --input /dev/zero",
        "$0 diff shout --input - < /dev/zero",
    ] {
        capped(&sandbox, 600, script).exits(2).says("over the limit of 256 MiB");
    }
    assert!(sandbox.snapshot("") == before);
}

#[test]
#[ignore = "a load test: it reads 256 MiB"]
fn a_report_has_no_limit() {
    let sandbox = Sandbox::shout();
    sandbox.run("check shout --json r.json").exits(0);
    sandbox.write("r.json", sandbox.read("r.json") + &" ".repeat(PAST_THE_LIMIT as usize));
    sandbox.run("report r.json").exits(0).ends_with("4 passed, 0 failed");
}

#[test]
fn deep_nesting_is_refused() {
    let sandbox = Sandbox::shout();
    let nested = |depth: usize| "[".repeat(depth) + &"]".repeat(depth);
    let check = || capped(&sandbox, 64, "$0 check shout -j1");
    let manifest = sandbox.read(BASICS);
    let with_schema = |depth| manifest.replacen('{', &format!("{{\"schema\": {},", nested(depth)), 1);
    sandbox.write(BASICS, with_schema(1023));
    check().exits(0);
    for depth in [1024, 1_000_000] {
        sandbox.write(BASICS, with_schema(depth));
        check().exits(2).says("basics.json:1:1035: nested over 1024 deep");
    }
    sandbox.edit("shout/suite.toml", "false", &nested(100_000));
    check().exits(2).says("suite.toml:5:");
}

#[test]
fn a_huge_key_or_a_crowd_of_keys_gets_a_short_message() {
    let sandbox = Sandbox::shout();
    let crowd: String = (0..100_000).map(|at| format!("\"k{at}\": 0,")).collect();
    for (keys, cause) in
        [(format!("\"{}\": 0,", "k".repeat(4 << 20)), "unknown key"), (crowd, "over 256 keys")]
    {
        sandbox.write(BASICS, format!(r#"{{"cases": [{{{keys} "name": "n"}}]}}"#));
        assert!(capped(&sandbox, 64, "$0 check shout -j1").exits(2).says(cause).text().len() < 500);
    }
}

#[test]
#[ignore = "a load test: it moves 128 MiB"]
fn an_output_at_the_limit_is_compared_and_one_past_it_is_a_fault() {
    let sandbox = Sandbox::shout();
    for (size, verdict) in
        [(64 << 20, "the candidate is wrong"), ((64 << 20) + 1, "more than 64 MiB of output")]
    {
        sandbox.write("large.py", format!("def f(body, twice): return bytes({size})"));
        for candidate in ["--python large.py:f".to_owned(), format!("-- head -c {size} /dev/zero")] {
            let script = format!("$0 check shout -j1 --timeout 1m --no-oracle --filter word {candidate}");
            assert!(capped(&sandbox, 600, &script).exits(1).says(verdict).text().len() < 5000);
        }
    }
}

#[test]
fn only_the_end_of_a_long_log_is_kept() {
    let sandbox = Sandbox::shout();
    sandbox.write(
        "loud.py",
        "def f(body, twice):\n    print('first', 'line\\n' * (4 << 20), 'last')\n    return body",
    );
    let run =
        capped(&sandbox, 200, "$0 check shout -j1 --timeout 1m --no-oracle --filter word --python loud.py:f");
    assert!(
        run.exits(1).says("the candidate is wrong").says("last").never_says("first").text().len() < 100_000
    );
}
